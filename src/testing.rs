//! What the tests of several modules share.

use pollster::FutureExt;

use std::sync::LazyLock;

use fastrand::Rng;

use crate::colour::Rgb;
use crate::cpu::Cpu;
use crate::engine::Backend;
use crate::engine::ReferenceBackend;
use crate::engine::SharedBackend;
use crate::engine::cpu::CpuBackend;
use crate::engine::gpu::GpuBackend;
use crate::engine::hashlife::HashLifeBackend;
use crate::error::Result;
use crate::format::{Cells, Document, Header};
use crate::geometry::{Grid, Point, Rect};
use crate::gpu::{self, AdapterChoice, Gpu};
use crate::pattern::Cell;
use crate::pattern::{BlockMap, Pattern};
use crate::rule::{Rule, TwoStateRule};
use crate::task::Task;
use crate::world::{Scheduler, World, WorldFactory, WorldOptions};

pub fn plenty() -> Task {
    Task::within(1 << 32)
}

pub fn seeds(count: u64) -> impl Iterator<Item = Rng> {
    (0..count).map(Rng::with_seed)
}

/// Rows with `O` for a live cell, parted by `/`.
pub fn picture(rows: &str) -> Pattern {
    let cells = (0..).zip(rows.split('/')).flat_map(|(y, row)| row.match_indices('O').map(move |(x, _)| (x, y)));
    cells.map(|(x, y)| (Point::new(x as i64, y), Cell::ALIVE)).collect()
}

/// A few clumps of cells, with long gaps and long runs among them.
pub fn random_pattern(random: &mut Rng, area: Rect, coloured: bool) -> Pattern {
    let mut pattern = BlockMap::default();
    for _ in 0..random.usize(1..5) {
        let corner = Point::new(random.i64(area.min.x..area.max.x), random.i64(area.min.y..area.max.y));
        let clump = Rect::at(corner, Point::new(random.i64(1..150), random.i64(1..12))).overlap(area).unwrap();
        let density = [0.2, 0.5, 1.0][random.usize(..3)];
        for cell in clump.points() {
            if cell == corner || random.f64() < density {
                pattern.set(cell, Cell::in_colour(Rgb(if coloured { random.u32(..1 << 24) } else { 0 })));
            }
        }
    }
    pattern.into()
}

pub fn random_rule(random: &mut Rng) -> Rule {
    crate::rule::random::random_two_state(random).unwrap()
}

/// The machine's adapter, held to WebGPU's default limits, with no cache. Without one, the test fails.
pub fn open_gpu() -> GpuBackend {
    let adapter = AdapterChoice::default().pick(&gpu::adapters()).unwrap();
    assert_ne!(adapter.get_info().backend, wgpu::Backend::Gl);
    let gpu = Gpu::open_with(wgpu::Limits::default(), adapter, None).block_on().unwrap();
    GpuBackend::new(gpu, Cpu::open(None).unwrap()).unwrap()
}

pub fn shared_gpu() -> GpuBackend {
    static GPU: LazyLock<GpuBackend> = LazyLock::new(open_gpu);
    GPU.clone()
}

pub fn gpu() -> SharedBackend {
    shared_gpu().shared()
}

pub fn cpu() -> SharedBackend {
    CpuBackend(Cpu::open(None).unwrap()).shared()
}

pub fn hashlife() -> SharedBackend {
    HashLifeBackend(Cpu::open(None).unwrap()).shared()
}

pub fn tiled_backends() -> [SharedBackend; 2] {
    [gpu(), cpu()]
}

pub fn backends() -> [SharedBackend; 3] {
    [gpu(), cpu(), ReferenceBackend.shared()]
}

pub fn world_of(backend: &SharedBackend, grid: Grid, cells: Pattern) -> World {
    scheduled_world(Scheduler::fixed(backend.clone()), grid, cells)
}

pub fn scheduled_world(scheduler: Scheduler, grid: Grid, cells: Pattern) -> World {
    let header = Header { grid: Some(grid), cell_format: cells.cell_format(), ..Header::default() };
    let document = Document { header, cells: Cells::Placed(cells), notices: Vec::new() };
    WorldFactory::new(scheduler, plenty(), WorldOptions::default()).load(document).block_on().unwrap()
}

/// Lets a test work on a world without awaiting.
pub trait Blocking {
    fn step(&mut self, generations: u64) -> Result<()>;
    fn bounds(&mut self) -> Result<Option<Rect>>;
    fn digest(&mut self) -> Result<String>;
}

impl Blocking for World {
    fn step(&mut self, generations: u64) -> Result<()> {
        self.run_for(generations).block_on()
    }

    fn bounds(&mut self) -> Result<Option<Rect>> {
        self.live_bounds().block_on()
    }

    fn digest(&mut self) -> Result<String> {
        Ok(self.live_digest().block_on()?.to_string())
    }
}

pub fn open_file(path: &std::path::Path) -> Result<World> {
    let document = crate::library::Location::Disk(path.into()).document(&Default::default(), &plenty())?;
    WorldFactory::new(Scheduler::fixed(cpu()), plenty(), WorldOptions::default()).load(document).block_on()
}

pub fn two_state(text: &str) -> TwoStateRule {
    text.parse::<Rule>().unwrap().for_analysis().unwrap()
}
