//! Looking at tiles of bytes without reading them back: their samples, and the box around their cells.

use std::collections::BTreeMap;

use glam::IVec2;
use teralife_core::error::Result;
use teralife_core::geometry::{Point, Rect};
use teralife_core::pattern::{SIDE, block_rect};
use teralife_engine::StateColours;
use teralife_engine::tiled::{Slot, SlotAndCoord};
use teralife_shaders::{bytes, shared};

use super::pages::ByteTiles;
use super::records::{StateParams, TileJob};
use crate::bits::records::corners;
use crate::device::{Gpu, INPUT, OUTPUT, Shader, Submission, WORDS, view};
use crate::samples::Drawing;

pub(super) const SAMPLE: Shader = Shader {
    name: "bytes-sample",
    constants: |prelude| prelude.unsigned("SIDE", SIDE),
    files: &[shared::SAMPLE, bytes::JOB, bytes::SAMPLE],
    bindings: &[WORDS, INPUT, INPUT, OUTPUT],
};

const BOUNDS: Shader = Shader {
    name: "bytes-bounds",
    constants: |prelude| prelude.unsigned("SIDE", SIDE),
    files: &[bytes::JOB, bytes::BOUNDS],
    bindings: &[WORDS, INPUT, OUTPUT],
};

/// Some tiles of one page.
struct PageJobs {
    states: wgpu::TextureView,
    jobs: Vec<TileJob>,
    /// Their places in the caller's list.
    positions: Vec<usize>,
}

impl ByteTiles {
    fn jobs(&self, tiles: impl Iterator<Item = (Slot, IVec2)>) -> impl Iterator<Item = PageJobs> {
        let mut pages = BTreeMap::new();
        for (position, (slot, corner)) in tiles.enumerate() {
            let (memory, index, cells) = self.find(slot);
            let page = pages.entry(self.pool.locate(slot).0).or_insert_with(|| PageJobs {
                states: view("states", &memory.cells[self.parity()]),
                jobs: Vec::new(),
                positions: Vec::new(),
            });
            page.jobs.push(TileJob {
                cells: corners(cells),
                texel: self.layout.inner_corner(index).into(),
                corner: corner.into(),
            });
            page.positions.push(position);
        }
        pages.into_values()
    }

    pub fn draw(&self, submission: &mut Submission<'_>, drawing: Drawing<'_>, colours: &StateColours) {
        let Drawing { tiles, shift, samples, size } = drawing;
        let params = StateParams { size: size.into(), shift, colours: colours.0.map(|colour| colour.0), padding: 0 };
        let params = samples.gpu.buffer_from("sample params", &[params]);
        for PageJobs { states, jobs, .. } in self.jobs(tiles.into_iter()) {
            let list = samples.gpu.buffer_from("jobs", &jobs);
            let states = wgpu::BindingResource::TextureView(&states);
            let resources = [states, list.as_entire_binding(), params.as_entire_binding(), samples.binding()];
            submission.run(&SAMPLE, &resources, jobs.len() * (SIDE >> shift).pow(2));
        }
    }

    pub async fn bounds(&self, gpu: &Gpu, tiles: &[SlotAndCoord]) -> Result<Option<Rect>> {
        let mut boxes = Vec::new();
        for PageJobs { states, jobs, positions } in self.jobs(tiles.iter().map(|&(slot, _)| (slot, IVec2::ZERO))) {
            let list = gpu.buffer_from("jobs", &jobs);
            let reaches = gpu.storage("reaches", jobs.len() * size_of::<[i32; 4]>());
            let mut submission = Submission::new(gpu, "bounds");
            let states = wgpu::BindingResource::TextureView(&states);
            submission.run(
                &BOUNDS,
                &[states, list.as_entire_binding(), reaches.as_entire_binding()],
                jobs.len() * SIDE,
            );
            let reaches = submission.read(&reaches, <[[i32; 4]]>::to_vec).await?;
            for (position, reach) in positions.into_iter().zip(reaches).filter(|&(_, reach)| reach != [0; 4]) {
                let tile = block_rect(tiles[position].1);
                let [left, up, right, down] = reach.map(i64::from);
                boxes.push(Rect::new(tile.max - Point::new(left, up), tile.min + Point::new(right, down)));
            }
        }
        Ok(boxes.into_iter().reduce(Rect::union))
    }
}
