use std::sync::atomic::{AtomicU64, Ordering};

use pollster::FutureExt;
use teralife_core::cpu::Cpu;
use teralife_core::geometry::{FARTHEST, Point};
use teralife_core::soup::Soup;
use teralife_core::testing::{picture, plenty, random_rule, seeds};
use teralife_engine::trials::other_rules;
use teralife_engine::{Backend, SharedBackend};

use super::*;

fn cpu() -> SharedBackend {
    crate::CpuBackend(Cpu::open(None).unwrap()).shared()
}

fn hashlife() -> SharedBackend {
    HashLifeBackend(Cpu::open(None).unwrap()).shared()
}

const GLIDER: &str = ".O./..O/OOO";

fn engine_with(backend: &SharedBackend, task: &Task, cells: Edit) -> Box<dyn Engine> {
    let config = EngineConfig { grid: Grid::Open, cell_format: CellFormat::Plain };
    let mut engine = backend.engine(config, &StepParams::default(), &task.ledger).unwrap();
    engine.edit(cells, task).block_on().unwrap();
    engine
}

fn pasted(cells: Pattern) -> Edit {
    Edit::Paste { cells, colour: None }
}

fn soup(side: i64, seed: u64) -> Edit {
    Edit::Soup(Soup::new(Rect::centred(Point::splat(side)), seed, 0.4, Some(Rgb::BLACK)))
}

fn advance(engine: &mut Box<dyn Engine>, generations: u64) -> Result<()> {
    engine.advance(generations, &Stop::default()).block_on()
}

fn state(engine: &mut Box<dyn Engine>) -> (u64, u128, Digest) {
    (engine.status().generation, engine.status().population, engine.digest(&Task::unlimited()).block_on().unwrap())
}

#[test]
fn long_uneven_runs_under_any_rule_equal_the_cpu() {
    for (seed, mut random) in (0..).zip(seeds(12)) {
        let mut engines = [hashlife(), cpu()].map(|backend| engine_with(&backend, &plenty(), soup(40, seed)));
        for (rule, most) in [
            (teralife_core::rule::Rule::LIFE, 5000),
            (random_rule(&mut random), 60),
            (teralife_core::rule::Rule::LIFE, 300),
        ] {
            let count = random.u64(..most);
            for engine in &mut engines {
                engine
                    .configure(&StepParams { rule: rule.clone(), ..StepParams::default() }, engine.status().generation)
                    .unwrap();
                advance(engine, count).unwrap();
            }
            assert_eq!(state(&mut engines[0]), state(&mut engines[1]), "seed {seed}");
        }
    }
}

#[test]
fn collecting_in_the_middle_of_steps_changes_nothing() {
    const LIMIT: u64 = 600_000;
    for seed in 0..3 {
        let mut free = engine_with(&hashlife(), &plenty(), soup(360, seed));
        let task = Task::within(LIMIT);
        let mut tight = engine_with(&hashlife(), &task, soup(360, seed));
        let mut tiles = engine_with(&cpu(), &plenty(), soup(360, seed));
        for engine in [&mut free, &mut tight, &mut tiles] {
            advance(engine, 4096).unwrap();
        }
        assert!(free.status().memory > 5 * LIMIT, "{}", free.status().memory);
        assert!(tight.status().memory <= LIMIT);
        assert_eq!(LIMIT - task.ledger.free(), tight.status().memory);
        assert_eq!(state(&mut tight), state(&mut tiles));
    }
}

#[test]
fn collecting_in_the_middle_of_steps_keeps_every_state() {
    const LIMIT: u64 = 600_000;
    for (seed, rule) in (0..).zip(["LifeHistory", "B3/S23Super", "23/3/3", "LifeInvestigator"]) {
        let params = StepParams { rule: rule.parse().unwrap(), ..StepParams::default() };
        let config = EngineConfig { grid: Grid::Open, cell_format: CellFormat::States(params.rule.last_state()) };
        let [free, tight, tiles] =
            [(hashlife(), plenty()), (hashlife(), Task::within(LIMIT)), (cpu(), plenty())].map(|(backend, task)| {
                let mut engine = backend.engine(config, &params, &task.ledger).unwrap();
                engine.edit(soup(120, seed), &task).block_on().unwrap();
                advance(&mut engine, 512).unwrap();
                (engine.status().memory, state(&mut engine))
            });
        assert!(free.0 > LIMIT && tight.0 <= LIMIT, "{rule}: {} and {} bytes", free.0, tight.0);
        assert_eq!([free.1, tight.1], [tiles.1; 2], "{rule}");
    }
}

#[test]
fn any_number_of_threads_equals_the_cpu_through_stops_and_collections() {
    const LIMIT: u64 = 3 << 20;
    let (mut helped, mut collected) = (0, 0);
    for (seed, mut random) in (0..).zip(seeds(3)) {
        let mut rules = other_rules(seed).unwrap();
        rules.retain(|rule| !matches!(rule, Rule::Range(_)));
        for rule in rules.into_iter().chain([Rule::LIFE, random_rule(&mut random)]) {
            let (side, generations) = if rule.allows_colours() { (700, 400) } else { (110, 80) };
            let generations = generations + random.u64(..generations);
            let config = EngineConfig { grid: Grid::Open, cell_format: CellFormat::up_to(rule.last_state()) };
            let params = StepParams { rule: rule.clone(), ..StepParams::default() };
            let area = Rect::centred(Point::splat(side));
            let soup = Soup { last_state: rule.last_state(), ..Soup::new(area, seed, 0.4, Some(Rgb::BLACK)) };
            let mut tiles = cpu().engine(config, &params, &plenty().ledger).unwrap();
            tiles.edit(Edit::Soup(soup), &plenty()).block_on().unwrap();
            advance(&mut tiles, generations).unwrap();

            for (threads, task) in [(random.usize(1..=6), plenty()), (random.usize(2..=6), Task::within(LIMIT))] {
                let mut engine = HashLife::new(Cpu::open(Some(threads)).unwrap(), config, &rule, &task.ledger).unwrap();
                engine.apply(&Edit::Soup(soup), &task).unwrap();
                let (caller, asked) = (std::thread::current().id(), AtomicU64::new(0));
                let now_and_then = Stop::when(move || {
                    assert_eq!(std::thread::current().id(), caller);
                    asked.fetch_add(1, Ordering::Relaxed) % 61 == 60
                });
                while let left @ 1.. = generations - engine.generation {
                    engine.advance(left, &now_and_then).block_on().unwrap();
                }
                helped += usize::from(engine.helped > 0);
                collected += usize::from(engine.forest.bytes() > LIMIT);
                let mut engine: Box<dyn Engine> = Box::new(engine);
                assert_eq!(state(&mut engine), state(&mut tiles), "{rule} on {threads} threads, seed {seed}");
            }
        }
    }
    assert!(helped > 10 && collected > 5, "{helped} had help, and {collected} needed collections");
}

#[test]
fn a_world_that_outgrows_its_memory_stands_whole() {
    let params = StepParams { rule: "B2/S".parse().unwrap(), ..StepParams::default() };
    let mut tight = engine_with(&hashlife(), &Task::within(400_000), soup(20, 1));
    let mut tiles = engine_with(&cpu(), &plenty(), soup(20, 1));
    tight.configure(&params, 0).unwrap();
    tiles.configure(&params, 0).unwrap();
    assert!(advance(&mut tight, 1 << 20).unwrap_err().is_out_of_memory());
    assert!(tight.status().generation > 100);
    advance(&mut tiles, tight.status().generation).unwrap();
    assert_eq!(state(&mut tight), state(&mut tiles));
}

#[test]
fn a_step_that_is_stopped_again_and_again_is_taken_up_where_it_was() {
    let config = EngineConfig { grid: Grid::Open, cell_format: CellFormat::Plain };
    let mut stopped = HashLife::new(Cpu::open(None).unwrap(), config, &Rule::LIFE, &plenty().ledger).unwrap();
    stopped.apply(&soup(200, 1), &plenty()).unwrap();
    let stop = Stop::default();
    stop.request();
    let mut halts = 0;
    while !stopped.step(9, &stop).unwrap() {
        halts += 1;
    }
    let mut tiles = engine_with(&cpu(), &plenty(), soup(200, 1));
    advance(&mut tiles, 512).unwrap();
    assert!(halts > 20);
    assert_eq!(stopped.digest(&Task::unlimited()).block_on().unwrap(), state(&mut tiles).2);
}

#[test]
fn a_glider_flies_to_the_edge_of_the_plane_and_stops_there() {
    for (glider, corner) in [(GLIDER, Point::splat(FARTHEST - 3)), ("OOO/O../.O.", Point::splat(-FARTHEST))] {
        let mut engine = engine_with(&hashlife(), &plenty(), pasted(picture(glider)));
        let error = advance(&mut engine, u64::MAX).unwrap_err();
        let Status { generation, population, .. } = engine.status();
        assert!(matches!(error, Error::AtTheEdge(last) if last == generation));
        assert_eq!((population, generation.div_ceil(1 << 32)), (5, 1 << 30));
        assert_eq!(engine.bounds().block_on().unwrap(), Some(Rect::at(corner, Point::splat(3))));
    }
}

#[test]
fn a_blinker_reaches_the_last_generation() {
    let mut engine = engine_with(&hashlife(), &plenty(), pasted(picture("OOO")));
    advance(&mut engine, u64::MAX).unwrap();
    assert_eq!(engine.status().generation, u64::MAX);
    assert_eq!(engine.bounds().block_on().unwrap(), Some(Rect::at(Point::new(1, -1), Point::new(1, 3))));
}

#[test]
fn samples_of_any_size_equal_those_of_tiles() {
    let far = picture(GLIDER).moved(Point::new(-(1 << 45), 1 << 59));
    let mut engines = [hashlife(), cpu()].map(|backend| engine_with(&backend, &plenty(), soup(700, 1)));
    for engine in &mut engines {
        engine.edit(pasted(far.clone()), &plenty()).block_on().unwrap();
    }
    for shift in 0..=60 {
        let sample_grid = SampleGrid { area: Rect::centred(Point::new(151, 9)), shift };
        let [tree, tiles] = engines.each_mut().map(|engine| {
            engine
                .sample(sample_grid, &StateColours::two_state(Rgb::RED))
                .block_on()
                .unwrap()
                .into_host()
                .block_on()
                .unwrap()
        });
        assert!(tree == tiles && tree.iter().any(|sample| sample.coverage() > 0), "at 2^{shift}");
    }
}
