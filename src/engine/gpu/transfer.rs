//! The work on tiles between steps: filling, writing, reading, counting and sampling them.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, UVec2};
use wgpu::BindingResource::TextureView;

use super::pool::{Pool, corners};
use super::program::{Job, Program};
use super::resources::view;
use crate::colour::Rgb;
use crate::digest::{Census, Digest};
use crate::engine::sample::{THUMBNAIL_SHIFT, THUMBNAIL_SIDE, Thumbnail};
use crate::engine::tiled::{Outline, Placed, Slot};
use crate::engine::{Lattice, Sample};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::pattern::{Block, Rows, SIDE, block_rect};
use crate::soup::Soup;

/// The tiles' worth of bytes for one submission, which bounds its time and its staging memory.
const CHUNK_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct TileCensus {
    columns: [u32; 4],
    digest: [u32; 2],
    top: u32,
    bottom: u32,
    population: u32,
    padding: [u32; 3],
}

/// A pool with the side that holds its present generation.
#[derive(Clone, Copy)]
pub struct Present<'a>(pub &'a Pool, pub usize);

/// Tiles of one page: each one's position in the caller's list, and its index on the page.
type Chunk = (usize, Vec<(usize, u32)>);

impl Present<'_> {
    fn chunks(self, slots: impl Iterator<Item = Slot>) -> Vec<Chunk> {
        let mut pages = vec![Vec::new(); self.0.pages.len()];
        for (position, (page, index)) in slots.map(|slot| self.0.locate(slot)).enumerate() {
            pages[page].push((position, index));
        }
        let most = (CHUNK_BYTES / Block::bytes(self.0.coloured)) as usize;
        let pages = pages.iter().enumerate();
        pages.flat_map(|(page, tiles)| tiles.chunks(most).map(move |chunk| (page, chunk.to_vec()))).collect()
    }

    /// Records a job on a list of records, each of which takes `each` invocations.
    fn record<T: Pod>(
        self,
        job: Job,
        page: usize,
        list: &[T],
        each: usize,
        rest: &[wgpu::BindingResource<'_>],
    ) -> wgpu::CommandEncoder {
        let Self(pool, present) = self;
        // A shader writes to the side that it does not read.
        let side = if matches!(job, Job::Upload | Job::Soup) { 1 - present } else { present };
        let (jobs, mut encoder) = (pool.gpu.filled(list), pool.gpu.encoder());
        let resources = [&[jobs.as_entire_binding()], rest].concat();
        pool.run(&mut encoder, Program::Job(job, pool.coloured), (page, side), &resources, list.len() * each);
        encoder
    }

    pub fn sow(self, soup: &Soup, tiles: &[Placed]) -> Result<()> {
        let (gpu, [first_key, second_key]) = (&self.0.gpu, soup.keys);
        let colour = soup.colour.unwrap_or_default().0;
        let recipe =
            gpu.filled(&[first_key, second_key, soup.chance, soup.patch_shift, soup.colour.is_none().into(), colour]);
        for (page, chunk) in self.chunks(tiles.iter().map(|tile| tile.0)) {
            let job = |&(position, index): &(usize, u32)| {
                let tile = block_rect(tiles[position].1);
                let part = soup.area.overlap(tile).map_or([0; 4], |part| corners(part.moved(-tile.min)));
                [part, [tile.min.x as i32, tile.min.y as i32, index as i32, 0]]
            };
            let jobs: Vec<_> = chunk.iter().map(job).collect();
            gpu.wait(gpu.submit(self.record(Job::Soup, page, &jobs, SIDE, &[recipe.as_entire_binding()])))?;
        }
        Ok(())
    }

    pub fn write(self, tiles: &[(Slot, &Block)]) -> Result<()> {
        let (gpu, block_bytes) = (&self.0.gpu, Block::bytes(self.0.coloured) as usize);
        for (page, chunk) in self.chunks(tiles.iter().map(|tile| tile.0)) {
            let (mut jobs, mut bytes) = (Vec::new(), Vec::with_capacity(chunk.len() * block_bytes));
            for (position, index) in chunk {
                let block = tiles[position].1;
                jobs.push([index, (block.population() as u32) << 8 | u32::from(Outline::around(block.bounds()).0)]);
                bytes.extend_from_slice(bytemuck::bytes_of(&*block.rows));
                bytes.extend_from_slice(block.colours.as_deref().map_or(&[], bytemuck::bytes_of));
                bytes.resize(jobs.len() * block_bytes, 0);
            }
            let blocks = gpu.filled(&bytes);
            gpu.wait(gpu.submit(self.record(Job::Upload, page, &jobs, SIDE, &[blocks.as_entire_binding()])))?;
        }
        Ok(())
    }

    pub fn read(self, slots: &[Slot]) -> Result<Vec<Block>> {
        let (gpu, block_bytes) = (&self.0.gpu, Block::bytes(self.0.coloured) as usize);
        let mut blocks = vec![Block::default(); slots.len()];
        for (page, chunk) in self.chunks(slots.iter().copied()) {
            let (jobs, output): (Vec<u32>, _) =
                (chunk.iter().map(|tile| tile.1).collect(), gpu.storage(chunk.len() * block_bytes));
            let encoder = self.record(Job::Download, page, &jobs, SIDE, &[output.as_entire_binding()]);
            gpu.read_buffer(encoder, &output, |bytes: &[u8]| {
                for (&(position, _), bytes) in chunk.iter().zip(bytes.chunks(block_bytes)) {
                    let (block, (rows, colours)) = (&mut blocks[position], bytes.split_at(size_of::<Rows>()));
                    bytemuck::bytes_of_mut(&mut *block.rows).copy_from_slice(rows);
                    if colours.iter().any(|&byte| byte != 0) {
                        bytemuck::bytes_of_mut(&mut **block.colours.insert(bytemuck::zeroed_box()))
                            .copy_from_slice(colours);
                    }
                }
            })?;
        }
        Ok(blocks)
    }

    pub fn census(self, tiles: &[Placed]) -> Result<Census> {
        let gpu = &self.0.gpu;
        let count = |(page, chunk): Chunk| {
            let corner = |position: usize| block_rect(tiles[position].1).min;
            let job = |&(position, index): &(usize, u32)| [corner(position).x, corner(position).y, index.into()];
            let (jobs, output): (Vec<_>, _) =
                (chunk.iter().map(job).collect(), gpu.storage(chunk.len() * size_of::<TileCensus>()));
            let encoder = self.record(Job::Census, page, &jobs, 1, &[output.as_entire_binding()]);
            gpu.read_buffer(encoder, &output, |results: &[TileCensus]| {
                chunk.iter().zip(results).map(|(&(position, _), tile)| tile.placed_at(corner(position))).sum::<Census>()
            })
        };
        self.chunks(tiles.iter().map(|tile| tile.0)).into_iter().map(count).sum()
    }

    /// Draws tiles' samples into a new texture, each tile from the corner given for its position in the list.
    fn draw(
        self,
        slots: impl Iterator<Item = Slot>,
        corner: impl Fn(usize) -> IVec2,
        size: UVec2,
        shift: u32,
        ink: Rgb,
    ) -> wgpu::Texture {
        let gpu = &self.0.gpu;
        let (texture, lattice) = (gpu.words(size), gpu.filled(&[shift, ink.0, 0, 0]));
        let samples = view(&texture);
        for (page, chunk) in self.chunks(slots) {
            let jobs: Vec<_> =
                chunk.iter().map(|&(position, index)| [corner(position), IVec2::new(index as i32, 0)]).collect();
            let outputs = [lattice.as_entire_binding(), TextureView(&samples)];
            gpu.submit(self.record(Job::Sample, page, &jobs, (SIDE >> shift).pow(2) / 4, &outputs));
        }
        texture
    }

    pub fn sample(self, tiles: &[Placed], Lattice { area, shift }: Lattice, ink: Rgb) -> wgpu::Texture {
        let corner = |position: usize| ((block_rect(tiles[position].1).min >> shift) - area.min).as_ivec2();
        self.draw(tiles.iter().map(|tile| tile.0), corner, area.size().as_uvec2(), shift, ink)
    }

    pub fn thumbnails(self, slots: &[Slot], ink: Rgb) -> Result<Vec<Thumbnail>> {
        const ACROSS: usize = 256;
        let corner = |position: usize| (position % ACROSS * THUMBNAIL_SIDE, position / ACROSS * THUMBNAIL_SIDE);
        let mut thumbnails = Vec::with_capacity(slots.len());
        for sheet in slots.chunks(ACROSS * ACROSS) {
            let size = UVec2::new(ACROSS as u32, sheet.len().div_ceil(ACROSS) as u32) * THUMBNAIL_SIDE as u32;
            let on_sheet = |position: usize| IVec2::new(corner(position).0 as i32, corner(position).1 as i32);
            let texture = self.draw(sheet.iter().copied(), on_sheet, size, THUMBNAIL_SHIFT, ink);
            let samples: Vec<Sample> = self.0.gpu.read_texture(&texture)?;
            thumbnails.extend((0..sheet.len()).map(corner).map(|(x, y)| -> Thumbnail {
                std::array::from_fn(|i| samples[(y + i / THUMBNAIL_SIDE) * size.x as usize + x + i % THUMBNAIL_SIDE])
            }));
        }
        Ok(thumbnails)
    }
}

impl TileCensus {
    fn placed_at(&self, corner: Point) -> Census {
        let columns: u128 = bytemuck::cast(self.columns);
        let first = Point::new(columns.trailing_zeros().into(), self.top.into());
        let last = columns.checked_ilog2().map(|right| Point::new(right.into(), self.bottom.into()));
        let bounds = last.map(|last| Rect::spanning(corner + first, corner + last));
        Census { population: self.population.into(), bounds, digest: Digest(self.digest) }
    }
}
