//! What is benchmarked, and the digest that each run must end on.

use std::path::Path;

use pollster::FutureExt;
use teralife_core::colour::Scheme::{self, Black, Hybrid};
use teralife_core::error::Result;
use teralife_core::geometry::Topology::{self, Open, Wrap};
use teralife_core::geometry::{GridSize, Point, Rect, TileCoord};
use teralife_core::pattern::{Block, Pattern, SIDE};
use teralife_core::task::Task;
use teralife_engine::SharedBackend;
use teralife_format::Hints;
use teralife_format::library::{self, Saved};
use teralife_world::{Edges, World, WorldFactory, WorldOptions};

const TURING_MACHINE: &str = "/usr/share/golly/Patterns/Life/Signal-Circuitry/Turing-Machine-3-state.rle";
/// Each letter was taken or left at even odds.
const RANDOM_ISOTROPIC: &str = "B1c2cei3aciknr4ceknqrtwyz5aceijr6ce7c/S02ik3ackn4aceiqr5ckny7e8";

#[derive(Clone, Copy)]
enum Subject {
    Soup(u32, Topology, Scheme),
    /// An open soup of 4096² under this rule.
    Rule(&'static str),
    /// A soup with this side under this rule, which has more states or a longer range.
    States(&'static str, u32, Topology),
    Pattern(&'static str),
    /// A torus of this side with blocks and blinkers all over, and one glider.
    Ash(u32),
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Tier {
    Quick,
    Full,
    /// Only a real GPU is through with it in seconds.
    Hardware,
}

#[derive(Clone, Copy)]
pub struct Workload {
    pub name: &'static str,
    subject: Subject,
    /// The generation at which the clock starts.
    pub(super) from: u64,
    pub(super) generations: u64,
    pub(super) digest: &'static str,
    pub(super) beside_golly: bool,
    tier: Tier,
}

const fn workload(
    tier: Tier,
    name: &'static str,
    subject: Subject,
    [from, generations]: [u64; 2],
    digest: &'static str,
) -> Workload {
    // QuickLife is three times slower on a torus, which would flatter.
    let beside_golly = matches!(
        subject,
        Subject::Soup(_, Open, _) | Subject::Rule(_) | Subject::States(.., Open) | Subject::Pattern(_)
    );
    Workload { name, subject, from, generations, digest, beside_golly, tier }
}

#[rustfmt::skip]
const WORKLOADS: [Workload; 28] = {
    use Subject::{Ash, Pattern, Rule, Soup, States};
    use Tier::{Full, Hardware, Quick};
    [
        workload(Full,     "256² torus",                   Soup(256, Wrap, Black),     [0, 1024],    "64b798de34affce2"),
        workload(Quick,    "1024² torus",                  Soup(1024, Wrap, Black),    [0, 1024],    "0b62daf9ea6a3ada"),
        workload(Quick,    "4096² torus",                  Soup(4096, Wrap, Black),    [0, 512],     "668a9de432482a6d"),
        workload(Hardware, "4096² torus, longer",          Soup(4096, Wrap, Black),    [0, 4096],    "0896faab4f5ef052"),
        workload(Full,     "8192² torus",                  Soup(8192, Wrap, Black),    [0, 256],     "84e463ab6085347e"),
        workload(Full,     "16384² torus",                 Soup(16384, Wrap, Black),   [0, 64],      "8fba52f3c21d8b97"),
        workload(Hardware, "65536² torus",                 Soup(65536, Wrap, Black),   [0, 512],     "e3bd7a9670a679be"),
        workload(Quick,    "4096² open",                   Soup(4096, Open, Black),    [0, 256],     "5bb40fbb493d3594"),
        workload(Full,     "4096² open, B3/S2-i34q",       Rule("B3/S2-i34q"),         [0, 256],     "6e24bcf276604eaf"),
        workload(Full,     "4096² open, random isotropic", Rule(RANDOM_ISOTROPIC),     [0, 256],     "0a4bf5082d8e0f8d"),
        workload(Full,     "1024² states, 345/2/4",        States("345/2/4", 1024, Open),     [0, 64],      "698987e2f9f82272"),
        workload(Full,     "1024² states, Bosco's rule",   States("Bosco", 1024, Open),       [0, 64],      "da1f8ad8817cb1d6"),
        workload(Full,     "1024² states, WireWorld",      States("WireWorld", 1024, Open),   [0, 64],      "b90fc4f6588f03bc"),
        workload(Full,     "1024² states, LifeHistory",    States("LifeHistory", 1024, Open), [0, 64], "b5093a6e0d95a07d"),
        workload(Full,     "4096² torus, 345/2/4",         States("345/2/4", 4096, Wrap),     [0, 512], "8c9043aa91a0b56d"),
        workload(Full,     "4096² torus, Brian's Brain",   States("/2/3", 4096, Wrap),        [0, 512], "728d4d5f29c02f6f"),
        workload(Full,     "4096² torus, WireWorld",       States("WireWorld", 4096, Wrap),   [0, 512], "a25a09214508cda9"),
        workload(Full,     "4096² torus, LifeHistory",     States("LifeHistory", 4096, Wrap), [0, 512], "668a9de432482a6d"),
        workload(Quick,    "1024² hybrid torus",           Soup(1024, Wrap, Hybrid),   [0, 128],     "ce4a7df18b49fa61"),
        workload(Full,     "4096² hybrid torus from 1000", Soup(4096, Wrap, Hybrid),   [1000, 64],   "8812bee939a3c232"),
        workload(Full,     "4096² hybrid open",            Soup(4096, Open, Hybrid),   [0, 256],     "8730289b2110d4ec"),
        workload(Hardware, "16384² hybrid torus",          Soup(16384, Wrap, Hybrid),  [0, 256],     "ecfbc507d9d36e5c"),
        workload(Hardware, "16384² hybrid torus from 1000", Soup(16384, Wrap, Hybrid), [1000, 256],  "19c2f50418c0646e"),
        workload(Full,     "8192² ash, one glider",        Ash(8192),                  [0, 4096],    "77a5c970b2dac966"),
        workload(Full,     "breeder",                      Pattern("breeder"),         [0, 10_000],  "c672e5543392ad63"),
        workload(Full,     "Turing machine",               Pattern(TURING_MACHINE),    [0, 10_000],  "785f711a1c302f41"),
        workload(Full,     "1024² open, to ash",           Soup(1024, Open, Black),    [0, 20_000],  "740981f63f643b72"),
        workload(Quick,    "acorn",                        Pattern("acorn"),           [0, 30_000],  "172e6e239c577d2a"),
    ]
};

/// A card shows what it can do only on these, so its short benchmark has them too.
const FOR_A_CARD: [&str; 2] = ["16384² torus", "16384² hybrid torus"];

/// Those up to the tier `last`. The Turing machine is Golly's file, so it runs only where that is installed.
pub fn workloads(last: Tier) -> impl Iterator<Item = Workload> {
    let is_missing = |workload: &Workload| {
        matches!(workload.subject, Subject::Pattern(TURING_MACHINE)) && !Path::new(TURING_MACHINE).exists()
    };
    WORKLOADS.into_iter().filter(move |workload| workload.tier <= last && !is_missing(workload))
}

pub fn soup(backend: SharedBackend, side: u32, topology: Topology, scheme: Scheme) -> Result<World> {
    let size = Some(GridSize::square(side));
    let edges = Some(Edges::Named(topology));
    let scheme = Some(scheme);
    WorldFactory::new(
        teralife_world::Scheduler::fixed(backend),
        Task::on_this_machine(),
        WorldOptions { size, edges, scheme, seed: Some(1), ..WorldOptions::default() },
    )
    .soup()
    .block_on()
}

/// Opens a pattern of the library, or a file.
pub fn pattern(backend: SharedBackend, name: &str) -> Result<World> {
    let factory =
        WorldFactory::new(teralife_world::Scheduler::fixed(backend), Task::on_this_machine(), WorldOptions::default());
    factory.load(library::find(name.as_ref(), &Hints::default(), &factory.task, &Saved::none())?).block_on()
}

impl Workload {
    /// Whether every tile stays awake, so that a rate of cell updates means something.
    pub fn is_dense(&self) -> bool {
        matches!(self.subject, Subject::Soup(..) | Subject::Rule(_) | Subject::States(..)) && self.generations <= 4096
    }

    /// Whether to run it on one thread and on each instruction set too.
    pub fn compares_cpus(&self) -> bool {
        matches!(self.subject, Subject::Soup(4096, Wrap, _))
    }

    /// Whether the short benchmark has it, of those that suit the machine.
    pub fn is_usual(&self, has_card: bool) -> bool {
        self.tier == Tier::Quick || (has_card && FOR_A_CARD.contains(&self.name))
    }

    pub fn needs_hardware(&self) -> bool {
        self.tier == Tier::Hardware
    }

    pub(super) fn world(&self, backend: SharedBackend) -> Result<World> {
        let mut factory = WorldFactory::new(
            teralife_world::Scheduler::fixed(backend.clone()),
            Task::on_this_machine(),
            WorldOptions::default(),
        );
        match self.subject {
            Subject::Soup(side, topology, scheme) => soup(backend, side, topology, scheme),
            Subject::Rule(rule) => {
                let mut world = soup(backend, 4096, Open, Black)?;
                world.set_rule(rule.parse()?).block_on().map(|_| world)
            }
            Subject::States(rule, side, topology) => {
                factory.flags = WorldOptions {
                    size: Some(GridSize::square(side)),
                    edges: Some(Edges::Named(topology)),
                    rule: Some(rule.parse()?),
                    seed: Some(1),
                    ..WorldOptions::default()
                };
                factory.soup().block_on()
            }
            Subject::Pattern(name) => pattern(backend, name),
            Subject::Ash(side) => {
                factory.flags.size = Some(GridSize::square(side));
                let mut world = factory.empty().block_on()?;
                world.add_cells(ash(GridSize::square(side).rect())).block_on()?;
                Ok(world)
            }
        }
    }
}

/// The glider flies down the diagonal, which is kept clear.
fn ash(grid: Rect) -> Pattern {
    let block = |coord: TileCoord| {
        let mut block = Block::default();
        for (x, y) in (0..SIDE).step_by(16).flat_map(|y| (0..SIDE).step_by(16).map(move |x| (x, y))) {
            let from_diagonal = ((coord.x - coord.y) * SIDE as i64 + x as i64 - y as i64).rem_euclid(grid.size().x);
            let shape: &[u128] = match (from_diagonal, (x + y) % 32) {
                (0, _) if (coord, x) == (Point::ZERO, 0) => &[0b010, 0b100, 0b111],
                (0, _) => &[],
                (_, 0) => &[0b11, 0b11],
                _ => &[0, 0b111],
            };
            for (y, row) in (y..).zip(shape) {
                block.add_plain(y, row << x);
            }
        }
        (coord, block)
    };
    grid.coarse(teralife_core::pattern::SIDE_SHIFT).points().map(block).collect()
}
