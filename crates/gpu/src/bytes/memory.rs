//! The textures of one page of tiles of bytes, and copying tiles to and from them.
//!
//! A pass reads and writes the same texture, which only those of one 32-bit channel allow. Buffers would do too, but
//! lavapipe loads from them several times slower.

use glam::UVec2;
use teralife_core::error::Result;
use teralife_core::geometry::Rect;
use teralife_core::pattern::{SIDE, States};
use teralife_engine::tiled::Slot;
use wgpu::BindingResource::TextureView;

use super::program::{CELLS_A_TEXEL, Programs, TileLayout};
use super::records::{Piece, Status, Tally, Tile};
use crate::device::Submission;
use crate::device::{Gpu, Owned, view};
use crate::pool::test_headroom;

const TILE_TEXELS: UVec2 = UVec2::new(SIDE as u32 / CELLS_A_TEXEL, SIDE as u32);

pub struct Memory {
    layout: TileLayout,
    pub slots: usize,
    /// There is one for each parity.
    pub cells: [Owned<wgpu::Texture>; 2],
    status: wgpu::Buffer,
    pub tallies: wgpu::Buffer,
    pub gains: Owned<wgpu::Buffer>,
}

fn at(texture: &wgpu::Texture, corner: UVec2) -> wgpu::TexelCopyTextureInfo<'_> {
    wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: corner.x, y: corner.y, z: 0 }, ..texture.as_image_copy() }
}

fn extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}

impl Memory {
    /// Makes at least `wanted` slots, with the contents of `old`. If they do not fit, `old` is as it was.
    pub async fn new(
        gpu: &Gpu,
        layout: TileLayout,
        wanted: u32,
        pool_tiles: usize,
        old: Option<&Self>,
    ) -> Result<Self> {
        let down = wanted.min(layout.most_slots().y);
        let shape = UVec2::new(wanted.div_ceil(down), down);
        let slots = shape.element_product() as usize;
        let create = || {
            let memory = Self {
                layout,
                slots,
                cells: ["bytes 0", "bytes 1"].map(|label| Owned(gpu.word_texture(label, shape * layout.texels()))),
                status: gpu.storage("status", slots * size_of::<Status>()),
                tallies: gpu.storage("tallies", slots * size_of::<Tally>()),
                gains: Owned(gpu.storage("gains", (slots * layout.gains_bytes()).max(size_of::<u32>()))),
            };
            test_headroom(gpu, slots * 2 * layout.bytes(), pool_tiles * 2 * layout.bytes(), 0);
            memory
        };
        let new = gpu.allocating(create).await?;
        if let Some(old) = old {
            let mut submission = Submission::new(gpu, "grow");
            let encoder = submission.encoder();
            for (from, to) in old.cells.iter().zip(&new.cells) {
                encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
            }
            encoder.copy_buffer_to_buffer(&old.status, 0, &new.status, 0, old.status.size());
            gpu.wait(submission.submit()).await?;
        }
        Ok(new)
    }

    /// Binds the page for each parity as the present. With a `source`, that page's present takes the place of this one's
    /// other generation, as `margin.wgsl` explains. `pieces` must not be empty.
    pub fn bindings(
        &self,
        gpu: &Gpu,
        programs: &Programs,
        clock: &wgpu::Buffer,
        source: Option<&Self>,
        (tiles, pieces): (Vec<Tile>, Vec<Piece>),
    ) -> [wgpu::BindGroup; 2] {
        let tiles = gpu.buffer_from("tiles", &tiles);
        let pieces = gpu.buffer_from("pieces", &pieces);
        [0, 1].map(|parity| {
            let other = source.map_or(&self.cells[1 - parity], |source| &source.cells[parity]);
            let views = [view("present", &self.cells[parity]), view("other", other)];
            let mut resources = Vec::from(views.each_ref().map(TextureView));
            let buffers = [clock, &tiles, &pieces, &self.status, &self.tallies, &programs.rule, &self.gains];
            resources.extend(buffers.map(wgpu::Buffer::as_entire_binding));
            gpu.bind("bytes", &programs.layout, &resources)
        })
    }

    /// Writes to both generations. The next submission carries that out.
    fn write_texels(&self, gpu: &Gpu, corner: UVec2, size: UVec2, bytes: &[u8]) {
        let rows = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(size.x * CELLS_A_TEXEL), ..Default::default() };
        for cells in &self.cells {
            gpu.queue.write_texture(at(cells, corner), bytes, rows, extent(size));
        }
    }

    /// Empties these tiles and their borders.
    pub fn clear(&self, gpu: &Gpu, slots: &[Slot]) {
        let zeros = vec![0; self.layout.bytes()];
        for &slot in slots {
            self.write_texels(gpu, self.layout.corner(slot), self.layout.texels(), &zeros);
        }
    }

    pub fn write(&self, gpu: &Gpu, slot: Slot, states: &States) {
        self.write_texels(gpu, self.layout.inner_corner(slot), TILE_TEXELS, states.as_flattened());
    }

    /// Reads the given part of each tile, from its page. The rest of a tile can hold its margin.
    pub async fn read(gpu: &Gpu, parity: usize, tiles: &[(&Self, Slot, Rect)]) -> Result<Vec<Box<States>>> {
        const ROW_BYTES: usize = wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize;
        const TILE_BYTES: usize = SIDE * ROW_BYTES;
        let buffer = gpu.allocating(|| Owned(gpu.storage("read tiles", tiles.len() * TILE_BYTES))).await?;
        let mut submission = Submission::new(gpu, "read tiles");
        let encoder = submission.encoder();
        for (offset, &(page, slot, _)) in (0..).step_by(TILE_BYTES).zip(tiles) {
            let layout =
                wgpu::TexelCopyBufferLayout { offset, bytes_per_row: Some(ROW_BYTES as u32), rows_per_image: None };
            let from = at(&page.cells[parity], page.layout.inner_corner(slot));
            encoder.copy_texture_to_buffer(
                from,
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                extent(TILE_TEXELS),
            );
        }
        let unpack = |(bytes, &(_, _, cells)): (&[u8], &(&Self, Slot, Rect))| {
            let mut states: Box<States> = bytemuck::zeroed_box();
            let columns = cells.min.x as usize..cells.max.x as usize;
            for y in cells.min.y as usize..cells.max.y as usize {
                states[y][columns.clone()].copy_from_slice(&bytes[y * ROW_BYTES..][columns.clone()]);
            }
            states
        };
        submission.read(&buffer, |bytes: &[u8]| bytes.chunks(TILE_BYTES).zip(tiles).map(unpack).collect()).await
    }
}
