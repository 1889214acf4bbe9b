//! The memory of one page of tiles, as `shaders/shared/page.wgsl` sees it.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use wgpu::BindingResource::TextureView;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::device::Gpu;
use super::program::Program;
use super::resources::view;
use super::seam::GHOST_WORDS;
use crate::error::Result;
use crate::pattern::{AREA, SIDE};

/// The width of a page's textures, which every adapter allows.
pub const PAGE_WIDTH: usize = 8192;
pub const SLOTS_ACROSS: usize = PAGE_WIDTH / SIDE;
/// The distance between `Pass` records, which every adapter allows.
pub const PASS_STRIDE: usize = 256;

/// Edge tiles run kernels that also read ghosts and keep cells on the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Inner,
    Edge,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Pass {
    pub side: u32,
    pub born: u32,
    pub rouse: u32,
    pub tiles_per_group: u32,
    pub padding: [u8; PASS_STRIDE - 16],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct LinkRecord {
    pub around: [u32; 9],
    pub kind: u32,
    pub ghost: u32,
    pub seamed: u32,
    pub cells: [i32; 4],
    pub walls: [i32; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Status {
    pub awake: u32,
    pub version: u32,
    pub reports: [u32; 2],
}

/// What a page has room for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Capacity {
    pub slots: usize,
    pub ghosts: usize,
}

pub struct PageMemory {
    pub capacity: Capacity,
    /// The two sides, and the colours.
    textures: [wgpu::Texture; 3],
    links: wgpu::Buffer,
    pub status: wgpu::Buffer,
    pub ghosts: wgpu::Buffer,
    pub dispatches: wgpu::Buffer,
    /// By the side that is read.
    pub sides: [wgpu::BindGroup; 2],
    pub waking: wgpu::BindGroup,
}

impl PageMemory {
    /// Makes the memory, with the contents of `old`. `passes` is an array of `Pass`.
    pub fn new(
        gpu: &Gpu,
        capacity: Capacity,
        coloured: bool,
        passes: &wgpu::Buffer,
        old: Option<&Self>,
    ) -> Result<Self> {
        let kept = old.filter(|old| old.capacity.slots == capacity.slots);
        let memory = gpu.allocating(|| {
            let textures = kept.map_or_else(|| textures(gpu, capacity.slots, coloured), |old| old.textures.clone());
            Self::around(gpu, textures, capacity, passes)
        })?;
        gpu.queue.write_buffer(&memory.dispatches, 0, bytemuck::cast_slice(&[[0u32, 1, 1]; 8]));
        if let Some(old) = old {
            let mut encoder = gpu.encoder();
            for (from, to) in old.textures.iter().zip(&memory.textures).filter(|(from, to)| from != to) {
                encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
            }
            for (from, to) in
                [(&old.links, &memory.links), (&old.status, &memory.status), (&old.ghosts, &memory.ghosts)]
            {
                encoder.copy_buffer_to_buffer(from, 0, to, 0, from.size());
            }
            // Waiting frees the old memory before another page can grow.
            gpu.wait(gpu.submit(encoder))?;
        }
        Ok(memory)
    }

    fn around(gpu: &Gpu, textures: [wgpu::Texture; 3], capacity: Capacity, passes: &wgpu::Buffer) -> Self {
        let links = gpu.storage(capacity.slots * size_of::<LinkRecord>());
        let status = gpu.storage(capacity.slots * size_of::<Status>());
        let queue = gpu.storage((4 + capacity.slots) * 4);
        let ghosts = gpu.storage(capacity.ghosts * GHOST_WORDS * 4);
        let dispatches = gpu.buffer(8 * 12, BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_DST);

        let views = textures.each_ref().map(view);
        let pass = wgpu::BufferBinding { buffer: passes, offset: 0, size: wgpu::BufferSize::new(PASS_STRIDE as u64) };
        let sides = [0, 1].map(|side| {
            let mut resources = vec![wgpu::BindingResource::Buffer(pass.clone())];
            resources.extend([side, 1 - side, 2].map(|texture| TextureView(&views[texture])));
            resources.extend([&links, &status, &queue, &ghosts].map(wgpu::Buffer::as_entire_binding));
            gpu.bind(&gpu.page_layout, &resources)
        });
        let waking = gpu.bind(&gpu.kernel(Program::Wake).layout, &[dispatches.as_entire_binding()]);
        Self { capacity, textures, links, status, ghosts, dispatches, sides, waking }
    }

    /// Where `dispatches` holds the size of a step or a painting.
    pub fn dispatch_offset(side: usize, kind: Kind, paint: bool) -> u64 {
        ((side * 2 + kind as usize) * 2 + usize::from(paint)) as u64 * 12
    }
}

fn textures(gpu: &Gpu, slots: usize, coloured: bool) -> [wgpu::Texture; 3] {
    // lavapipe compiles each shader again for a height that is a power of two, so none is.
    let size = |texels: usize| UVec2::new(PAGE_WIDTH as u32, (texels.div_ceil(PAGE_WIDTH) as u32 | 1).max(3));
    let side = || gpu.texture(size(slots * SIDE), TextureFormat::Rgba32Uint, TextureUsages::STORAGE_BINDING);
    [side(), side(), gpu.words(if coloured { size(slots * AREA) } else { UVec2::ONE })]
}

/// The most slots that the adapter's limits allow a page, were every tile to have a ghost.
pub fn most_slots(limits: &wgpu::Limits, coloured: bool) -> usize {
    let by_ghosts = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) as usize / (GHOST_WORDS * 4);
    // A page is copied when it grows, so it stays small beside the whole pool: 512 MiB of colour.
    let rows = limits.max_texture_dimension_2d.min(1 << 14) as usize - 1;
    by_ghosts.min(rows * PAGE_WIDTH / if coloured { AREA } else { SIDE })
}
