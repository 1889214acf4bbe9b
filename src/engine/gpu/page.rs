//! The memory of one page of tiles, as `shaders/shared/page.wgsl` sees it.

use bytemuck::Zeroable;
use glam::UVec2;
use wgpu::BindingResource::TextureView;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::kernel::Kernels;
use super::program::Program;
use super::records::{CensusJob, Dispatch, LinkRecord, PASS_STRIDE, Queue, Status, TileCensus};
use super::seam::ghost_words;
use crate::engine::tiled::Slot;
use crate::error::Result;
use crate::gpu::{Gpu, view};
use crate::pattern::{AREA, Block, SIDE};

/// The width of a page's textures, which every adapter allows.
pub const PAGE_WIDTH: usize = 8192;
pub const SLOTS_ACROSS: usize = PAGE_WIDTH / SIDE;
/// A page is copied when it grows, so it stays small beside a card's memory.
const LARGEST_PAGE: usize = 512 << 20;
/// A page may grow only if this much memory is left afterwards, which is enough to save the world
/// and draw it. wgpu survives a resource that does not fit, but not an upload.
const HEADROOM: usize = 16 << 20;
/// Further, for each tile: its part of a census, with the staging for that.
const HEADROOM_PER_TILE: usize = 2 * (size_of::<CensusJob>() + size_of::<TileCensus>());
/// A page smaller than this is not worth testing the headroom for.
const SMALL_PAGE: usize = 1 << 20;

/// Edge tiles run kernels that also read ghosts and keep cells on the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Inner,
    Edge,
}

impl Kind {
    pub const BOTH: [Self; 2] = [Self::Inner, Self::Edge];
}

/// What a page has room for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Capacity {
    pub slots: usize,
    pub ghosts: usize,
}

/// What stays the same when a page grows.
#[derive(Clone, Copy)]
pub struct PageSetup<'a> {
    pub kernels: &'a Kernels,
    pub coloured: bool,
    /// An array of `Pass`.
    pub passes: &'a wgpu::Buffer,
    pub first_slot: Slot,
}

pub struct PageMemory {
    pub capacity: Capacity,
    /// The two sides, and the colours.
    textures: [wgpu::Texture; 3],
    links: wgpu::Buffer,
    status: wgpu::Buffer,
    queue: wgpu::Buffer,
    ghosts: wgpu::Buffer,
    pub dispatches: wgpu::Buffer,
    /// Bind group 0, by the side that is read.
    cells: [wgpu::BindGroup; 2],
    /// Bind group 1.
    pub tables: wgpu::BindGroup,
    /// Bind group 2 of `wake.wgsl`.
    pub waking: wgpu::BindGroup,
}

impl PageMemory {
    /// Makes the memory, with the contents of `old`. If it does not fit, `old` is as it was.
    pub fn new(setup: PageSetup<'_>, capacity: Capacity, old: Option<&Self>) -> Result<Self> {
        let gpu = &setup.kernels.gpu;
        let memory = gpu.allocating(|| {
            let textures = match old {
                Some(old) if old.capacity.slots == capacity.slots => old.textures.clone(),
                _ => textures(gpu, capacity.slots, setup.coloured),
            };
            let memory = Self::with_textures(setup, textures, capacity);
            if capacity.slots * cell_bytes(setup.coloured) >= SMALL_PAGE {
                drop(gpu.storage("headroom", HEADROOM + capacity.slots * HEADROOM_PER_TILE));
            }
            memory
        })?;

        let no_groups = [Dispatch { x: 0, y: 0, z: 1 }; 4];
        gpu.queue.write_buffer(&memory.dispatches, 0, bytemuck::cast_slice(&no_groups));
        let queue = Queue { first_slot: setup.first_slot, ..Zeroable::zeroed() };
        gpu.queue.write_buffer(&memory.queue, 0, bytemuck::bytes_of(&queue));
        if let Some(old) = old {
            memory.copy_from(gpu, old)?;
        }
        Ok(memory)
    }

    fn with_textures(setup: PageSetup<'_>, textures: [wgpu::Texture; 3], capacity: Capacity) -> Self {
        let PageSetup { kernels, coloured, passes, .. } = setup;
        let gpu = &kernels.gpu;
        let links = gpu.storage("links", capacity.slots * size_of::<LinkRecord>());
        let status = gpu.storage("status", capacity.slots * size_of::<Status>());
        let queue = gpu.storage("queue", size_of::<Queue>() + capacity.slots * size_of::<Slot>());
        let ghosts = gpu.storage("ghosts", capacity.ghosts * ghost_words(coloured) * size_of::<u32>());
        let usage = BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_DST;
        let dispatches = gpu.buffer("dispatches", 4 * size_of::<Dispatch>(), usage);

        let sides = [view("side 0", &textures[0]), view("side 1", &textures[1])];
        let colours = view("colours", &textures[2]);
        let pass = wgpu::BufferBinding { buffer: passes, offset: 0, size: wgpu::BufferSize::new(PASS_STRIDE as u64) };
        let cells = [0, 1].map(|side| {
            let pass = wgpu::BindingResource::Buffer(pass.clone());
            let resources = [pass, TextureView(&sides[side]), TextureView(&sides[1 - side]), TextureView(&colours)];
            gpu.bind("page cells", &kernels.cells_layout, &resources)
        });
        let buffers = [&links, &status, &queue, &ghosts].map(wgpu::Buffer::as_entire_binding);
        let tables = gpu.bind("page tables", &kernels.tables_layout, &buffers);
        let waking = gpu.bind("wake", &kernels.get(Program::Wake).own_layout, &[dispatches.as_entire_binding()]);
        Self { capacity, textures, links, status, queue, ghosts, dispatches, cells, tables, waking }
    }

    fn copy_from(&self, gpu: &Gpu, old: &Self) -> Result<()> {
        let mut encoder = gpu.encoder("grow page");
        for (from, to) in old.textures.iter().zip(&self.textures) {
            if from != to {
                encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
            }
        }
        for (from, to) in [(&old.links, &self.links), (&old.status, &self.status), (&old.ghosts, &self.ghosts)] {
            encoder.copy_buffer_to_buffer(from, 0, to, 0, from.size());
        }
        // Waiting frees the old memory before another page can grow.
        gpu.wait(gpu.submit(encoder))
    }

    /// Binds group 0, with `side` to be read and the `Pass` at index `record`.
    pub fn bind_cells(&self, pass: &mut wgpu::ComputePass<'_>, side: usize, record: usize) {
        pass.set_bind_group(0, &self.cells[side], &[(record * PASS_STRIDE) as u32]);
    }

    /// Binds groups 0 and 1.
    pub fn bind(&self, pass: &mut wgpu::ComputePass<'_>, side: usize, record: usize) {
        self.bind_cells(pass, side, record);
        pass.set_bind_group(1, &self.tables, &[]);
    }

    /// Where `dispatches` holds the size of the step for a list's tiles of a kind.
    pub fn dispatch_offset(list: u32, kind: Kind) -> u64 {
        (u64::from(list) * 2 + kind as u64) * size_of::<Dispatch>() as u64
    }
}

fn textures(gpu: &Gpu, slots: usize, coloured: bool) -> [wgpu::Texture; 3] {
    let tallest = gpu.device.limits().max_texture_dimension_2d;
    let size = |texels: usize| {
        // lavapipe compiles each shader again for a height that is a power of two, so it is odd if it can be.
        let height = (texels.div_ceil(PAGE_WIDTH) as u32 | 1).clamp(3, tallest);
        UVec2::new(PAGE_WIDTH as u32, height)
    };
    let side =
        |label| gpu.texture(label, size(slots * SIDE), TextureFormat::Rgba32Uint, TextureUsages::STORAGE_BINDING);
    let colours = if coloured { size((slots - 1) * AREA) } else { UVec2::ONE };
    [side("side 0"), side("side 1"), gpu.word_texture("colours", colours)]
}

/// What a tile takes in a page's textures: two sides, and one plane of any colours.
pub fn cell_bytes(coloured: bool) -> usize {
    (Block::bytes(coloured) + Block::bytes(false)) as usize
}

/// The most tiles that the adapter's limits allow a page, even if each has a ghost. It is a power of
/// two, so that a grid whose sides are powers of two fills whole pages.
pub fn most_tiles(limits: &wgpu::Limits, coloured: bool) -> usize {
    let largest_buffer = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) as usize;
    let by_ghosts = largest_buffer / (ghost_words(coloured) * size_of::<u32>()) - 1;
    let texels = limits.max_texture_dimension_2d as usize * PAGE_WIDTH;
    let by_textures = if coloured { texels / AREA } else { texels / SIDE - 1 };
    let by_size = LARGEST_PAGE / if coloured { AREA * size_of::<u32>() } else { cell_bytes(false) };
    1 << by_ghosts.min(by_textures).min(by_size).ilog2()
}
