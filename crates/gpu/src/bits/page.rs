//! The memory of one page of tiles, as `shaders/shared/page.wgsl` sees it.

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::UVec2;
use teralife_core::error::Result;
use teralife_core::pattern::{CellFormat, Rows};
use teralife_engine::planes::planes_for;
use teralife_engine::tiled::Slot;
use wgpu::BindingResource::TextureView;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::kernel::Kernels;
use super::program::Program;
use super::records::{Dispatch, LinkRecord, PASS_STRIDE, Queue, StatsJob, Status, TileStats};
use super::seam::{DEEPEST_RING, GhostLayout};
use super::{TILE_AREA, TILE_SIDE};
use crate::device::Submission;
use crate::device::{Gpu, Owned, view};
use crate::device::{OUTPUT_WORDS, layout};
use crate::pool::{LARGEST_PAGE, test_headroom};

/// The width of a page's textures, which every adapter allows.
pub const PAGE_WIDTH: usize = 8192;
pub const SLOTS_ACROSS: usize = PAGE_WIDTH / TILE_SIDE;

/// Edge tiles run kernels that also read ghosts and keep cells on the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TileKind {
    Inner,
    Edge,
}

impl TileKind {
    pub const BOTH: [Self; 2] = [Self::Inner, Self::Edge];
}

/// What a page has room for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Capacity {
    pub slots: usize,
    pub ghosts: usize,
}

/// What a page needs to know of its pool.
#[derive(Clone, Copy)]
pub struct PageSetup<'a> {
    pub kernels: &'a Kernels,
    pub cell_format: CellFormat,
    pub ghost: GhostLayout,
    /// An array of `Pass`.
    pub passes: &'a wgpu::Buffer,
    pub first_slot: Slot,
    /// The tiles on all pages together.
    pub pool_tiles: usize,
}

/// The cells of each parity, and the colours. A page that grows only its tables keeps them.
type Textures = Arc<[Owned<wgpu::Texture>; 3]>;

struct Tables {
    links: wgpu::Buffer,
    status: wgpu::Buffer,
    queue: wgpu::Buffer,
    ghosts: wgpu::Buffer,
}

/// Bind group 1, by the plane of colours and then the parity that are read.
pub struct PageBindings(Vec<[wgpu::BindGroup; 2]>);

/// Deep passes read the colours from one plane and write them to the other. Between batches they are in the first.
struct SecondPlane {
    texture: Owned<wgpu::Texture>,
    /// Bind group 2 of `step_colour.wgsl`, by the plane that is read.
    outputs: [wgpu::BindGroup; 2],
}

impl PageBindings {
    fn new(setup: PageSetup<'_>, textures: &Textures, second_plane: Option<&SecondPlane>, tables: &Tables) -> Self {
        let by_parity = [view("cells 0", &textures[0]), view("cells 1", &textures[1])];
        let planes = [&textures[2]].into_iter().chain(second_plane.map(|plane| &plane.texture));
        let size = wgpu::BufferSize::new(PASS_STRIDE as u64);
        let of_plane = |colours: wgpu::TextureView| {
            [0, 1].map(|parity| {
                let resources = [
                    wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: setup.passes, offset: 0, size }),
                    TextureView(&by_parity[parity]),
                    TextureView(&by_parity[1 - parity]),
                    TextureView(&colours),
                    tables.links.as_entire_binding(),
                    tables.status.as_entire_binding(),
                    tables.queue.as_entire_binding(),
                    tables.ghosts.as_entire_binding(),
                ];
                setup.kernels.gpu.bind("page", &setup.kernels.page_layout, &resources)
            })
        };
        Self(planes.map(|texture| of_plane(view("colours", texture))).collect())
    }

    /// Binds them with `parity` to be read, and the `Pass` at index `record`.
    pub fn set(&self, submission: &mut Submission<'_>, parity: usize, record: usize) {
        self.set_with_plane(submission, 0, parity, record);
    }

    pub fn set_with_plane(&self, submission: &mut Submission<'_>, plane: usize, parity: usize, record: usize) {
        submission.bind_shared(&self.0[plane][parity], &[(record * PASS_STRIDE) as u32]);
    }
}

pub struct PageMemory {
    pub capacity: Capacity,
    textures: Textures,
    second_plane: Option<SecondPlane>,
    tables: Tables,
    pub dispatches: wgpu::Buffer,
    pub bindings: PageBindings,
    /// Bind group 2 of `wake.wgsl`.
    pub waking: wgpu::BindGroup,
}

impl PageMemory {
    /// Makes the memory, with the contents of `old`. If it does not fit, `old` is as it was.
    pub async fn new(setup: PageSetup<'_>, capacity: Capacity, old: Option<&Self>) -> Result<Self> {
        let gpu = &setup.kernels.gpu;
        let memory = gpu
            .allocating(|| {
                let textures = match old {
                    Some(old) if old.capacity.slots == capacity.slots => old.textures.clone(),
                    _ => textures(gpu, capacity.slots, setup.cell_format),
                };
                let memory = Self::with_textures(setup, textures, capacity);
                let tile_bytes = cell_bytes(setup.cell_format);
                // Each of these is staged, and so held twice.
                let for_stats = capacity.slots * 2 * (size_of::<StatsJob>() + size_of::<TileStats>());
                test_headroom(gpu, capacity.slots * tile_bytes, setup.pool_tiles * tile_bytes, for_stats);
                memory
            })
            .await?;

        let one_group = [Dispatch { x: 1, y: 1, z: 1 }; 4];
        gpu.queue.write_buffer(&memory.dispatches, 0, bytemuck::cast_slice(&one_group));
        let queue = Queue { first_slot: setup.first_slot, ..Zeroable::zeroed() };
        gpu.queue.write_buffer(&memory.tables.queue, 0, bytemuck::bytes_of(&queue));
        if let Some(old) = old {
            memory.copy_from(gpu, old).await?;
        }
        Ok(memory)
    }

    fn with_textures(setup: PageSetup<'_>, textures: Textures, capacity: Capacity) -> Self {
        let gpu = &setup.kernels.gpu;
        let tables = Tables {
            links: gpu.storage("links", capacity.slots * size_of::<LinkRecord>()),
            status: gpu.storage("status", capacity.slots * size_of::<Status>()),
            queue: gpu.storage("queue", size_of::<Queue>() + capacity.slots * size_of::<Slot>()),
            ghosts: gpu.storage("ghosts", capacity.ghosts * setup.ghost.words() * size_of::<u32>()),
        };
        let usage = BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_DST;
        let dispatches = gpu.buffer("dispatches", 4 * size_of::<Dispatch>(), usage);
        let bindings = PageBindings::new(setup, &textures, None, &tables);
        let waking = gpu.bind("wake", &setup.kernels.get(Program::Wake).own_layout, &[dispatches.as_entire_binding()]);
        Self { capacity, textures, second_plane: None, tables, dispatches, bindings, waking }
    }

    async fn copy_from(&self, gpu: &Gpu, old: &Self) -> Result<()> {
        let mut submission = Submission::new(gpu, "grow page");
        let encoder = submission.encoder();
        for (from, to) in old.textures.iter().zip(self.textures.iter()) {
            if from != to {
                encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
            }
        }
        let old = &old.tables;
        let new = &self.tables;
        for (from, to) in [(&old.links, &new.links), (&old.status, &new.status), (&old.ghosts, &new.ghosts)] {
            encoder.copy_buffer_to_buffer(from, 0, to, 0, from.size());
        }
        // Waiting frees the old memory before another page can grow.
        gpu.wait(submission.submit()).await
    }

    /// Binds the textures of `source` with this page's tables, as the seam needs.
    pub fn bindings_reading(&self, setup: PageSetup<'_>, source: &Self) -> PageBindings {
        PageBindings::new(setup, &source.textures, source.second_plane.as_ref(), &self.tables)
    }

    /// If it does not fit, nothing changes.
    pub async fn add_second_plane(&mut self, setup: PageSetup<'_>) -> Result<()> {
        let (gpu, first) = (&setup.kernels.gpu, &self.textures[2]);
        let create = || {
            let texture = Owned(gpu.word_texture("second colours", UVec2::new(first.width(), first.height())));
            let tile_bytes = cell_bytes(setup.cell_format);
            test_headroom(gpu, self.capacity.slots * tile_bytes, 2 * setup.pool_tiles * tile_bytes, 0);
            let layout = layout(&gpu.device, "next colours", &[OUTPUT_WORDS]);
            let outputs = [&texture, first]
                .map(|plane| gpu.bind("next colours", &layout, &[TextureView(&view("colours", plane))]));
            let plane = SecondPlane { texture, outputs };
            (PageBindings::new(setup, &self.textures, Some(&plane), &self.tables), Some(plane))
        };
        (self.bindings, self.second_plane) = gpu.allocating(create).await?;
        Ok(())
    }

    pub fn drop_second_plane(&mut self) {
        self.bindings.0.truncate(1);
        self.second_plane = None;
    }

    /// Where a deep pass that reads `plane` writes its colours.
    pub fn colour_output(&self, plane: usize) -> Option<&wgpu::BindGroup> {
        self.second_plane.as_ref().map(|second| &second.outputs[plane])
    }

    /// Where `dispatches` holds the size of the step for a list's tiles of a kind.
    pub fn dispatch_offset(list: u32, kind: TileKind) -> u64 {
        (u64::from(list) * 2 + kind as u64) * size_of::<Dispatch>() as u64
    }
}

fn textures(gpu: &Gpu, slots: usize, cell_format: CellFormat) -> Textures {
    let tallest = gpu.device.limits().max_texture_dimension_2d;
    let size = |rows: usize| {
        // lavapipe compiles each shader again for a height that is a power of two, so it is odd if it can be.
        let height = (rows as u32 | 1).clamp(3, tallest);
        UVec2::new(PAGE_WIDTH as u32, height)
    };
    let rows = slots.div_ceil(SLOTS_ACROSS) * planes(cell_format);
    let cells = |label| gpu.texture(label, size(rows), TextureFormat::Rgba32Uint, TextureUsages::STORAGE_BINDING);
    let colours =
        if cell_format.has_colours() { size(((slots - 1) * TILE_AREA).div_ceil(PAGE_WIDTH)) } else { UVec2::ONE };
    Arc::new([cells("cells 0"), cells("cells 1"), gpu.word_texture("colours", colours)].map(Owned))
}

pub fn planes(cell_format: CellFormat) -> usize {
    if let CellFormat::States(last_state) = cell_format { planes_for(last_state) } else { 1 }
}

/// What a tile takes on its way to or from the GPU: its planes, and a place for each colour if it has any.
pub fn block_bytes(cell_format: CellFormat) -> usize {
    planes(cell_format) * size_of::<Rows>() + usize::from(cell_format.has_colours()) * TILE_AREA * size_of::<u32>()
}

/// What a tile takes in a page's textures, which have the planes of a second generation too.
pub fn cell_bytes(cell_format: CellFormat) -> usize {
    block_bytes(cell_format) + planes(cell_format) * size_of::<Rows>()
}

/// The most tiles that the adapter's limits allow a page, even if each has a ghost. It is a power of
/// two, so that a grid whose sides are powers of two fills whole pages.
pub fn most_tiles(limits: &wgpu::Limits, cell_format: CellFormat) -> usize {
    let largest_buffer = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) as usize;
    let ring_depth = if cell_format.has_colours() { DEEPEST_RING } else { 0 };
    let ghost = GhostLayout { planes: planes(cell_format), ring_depth };
    let by_ghosts = largest_buffer / (ghost.words() * size_of::<u32>()) - 1;
    let texels = limits.max_texture_dimension_2d as usize / ghost.planes * PAGE_WIDTH;
    let by_textures = if cell_format.has_colours() { texels / TILE_AREA } else { texels / TILE_SIDE - 1 };
    let by_size =
        LARGEST_PAGE / if cell_format.has_colours() { TILE_AREA * size_of::<u32>() } else { cell_bytes(cell_format) };
    1 << by_ghosts.min(by_textures).min(by_size).ilog2()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grid_of_powers_of_two_fills_whole_pages() {
        let mut limits = wgpu::Limits::default();
        assert_eq!(CellFormat::BITS.map(|cell_format| most_tiles(&limits, cell_format)), [128 * 128, 64 * 64]);
        limits.max_texture_dimension_2d = 32_768;
        limits.max_buffer_size = 1 << 31;
        limits.max_storage_buffer_binding_size = 1 << 31;
        assert_eq!(CellFormat::BITS.map(|cell_format| most_tiles(&limits, cell_format)), [512 * 256, 128 * 64]);
    }
}
