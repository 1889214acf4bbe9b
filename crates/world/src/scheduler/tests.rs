use std::time::Duration;

use fastrand::Rng;
use pollster::FutureExt;
use teralife_core::colour::{Colouring, Rgb, Scheme};
use teralife_core::geometry::{GridSize, Point, Rect};
use teralife_core::pattern::Cell;
use teralife_core::rule::Rule;
use teralife_core::testing::{picture, random_pattern, random_rule, seeds};
use teralife_engine::ReferenceBackend;

use super::*;
use crate::World;
use crate::testing::{Blocking, cpu, gpu, hashlife, scheduled_world, world_of};

const FIELD: Rect = Rect::new(Point::splat(-150), Point::splat(150));

fn without_gpu() -> Scheduler {
    Scheduler::among(vec![cpu(), hashlife()])
}

fn with_gpu() -> Scheduler {
    Scheduler::among(vec![gpu(), cpu(), hashlife()])
}

/// Makes the change that the seed stands for.
async fn change(world: &mut World, seed: u64) -> Result<()> {
    let random = &mut Rng::with_seed(seed);
    let area = Rect::at(Point::new(random.i64(-150..100), random.i64(-150..100)), Point::splat(50));
    let scheme = [Scheme::Black, Scheme::Black, Scheme::Hybrid, Scheme::Rgb, Scheme::Rainbow][random.usize(..5)];
    match random.u32(..12) {
        0..3 => world.add_cells(random_pattern(random, FIELD, false)).await,
        3 => world.add_cells(random_pattern(random, area, true)).await,
        4 => world.erase(random_pattern(random, FIELD, false)).await,
        5 | 6 => world.clear_area(area).await,
        7 | 8 => world.fill_random(area, 0.3, None, seed).await,
        9 => world.set_rule(if random.bool() { Rule::LIFE } else { random_rule(random) }).await.map(drop),
        10 => world.set_colouring(Colouring { scheme, rgb: Rgb::RED }).await.map(drop),
        _ => world.set_grid(if random.bool() { Grid::Open } else { Grid::Wrap(GridSize::square(400)) }).await.map(drop),
    }
}

#[test]
fn handing_over_among_edits_and_changes_equals_the_reference() {
    let mut steps_on_hashlife = 0;
    for (seed, mut random) in (0..).zip(seeds(40)) {
        // The GPU compiles kernels for each rule, so it joins only a few trials.
        let scheduler = if seed < 3 { with_gpu() } else { without_gpu() };
        let start = random_pattern(&mut random, FIELD, false);
        let mut worlds = [scheduler, Scheduler::fixed(ReferenceBackend.shared())]
            .map(|scheduler| scheduled_world(scheduler, Grid::Open, start.clone()));
        for _ in 0..8 {
            // A move to an engine that cannot run the world fails, and changes nothing.
            let kind =
                [EngineKind::HashLife, EngineKind::HashLife, EngineKind::Cpu, EngineKind::Gpu][random.usize(..4)];
            let World { scheduler, simulation, task, .. } = &mut worlds[0];
            if let Some(backend) = scheduler.backends.iter().find(|backend| backend.kind() == kind).cloned() {
                scheduler.move_to(simulation, backend, "the test says so", task).block_on().ok();
            }
            let (edit, generations) = (random.u64(..), random.u64(1..12));
            for world in &mut worlds {
                change(world, edit).block_on().unwrap();
                world.step(generations).unwrap();
            }
            steps_on_hashlife += u32::from(worlds[0].backend().kind() == EngineKind::HashLife);
            let [found, expected] = worlds.each_mut().map(|world| world.cells(None).block_on().unwrap());
            assert!(found == expected, "seed {seed}");
        }
    }
    assert!(steps_on_hashlife > 50);
}

#[test]
fn hashlife_alone_refuses_what_it_cannot_run_and_is_unchanged() {
    let mut world = world_of(&hashlife(), Grid::Open, picture("OOO"));
    let before = world.digest().unwrap();
    let red = [(Point::splat(9), Cell::in_colour(Rgb::RED))].into_iter().collect();
    let refusals = [
        (world.add_cells(red).block_on(), "cells of 255,0,0 would join cells of 0,0,0"),
        (
            world.set_colouring(Colouring { scheme: Scheme::Rgb, rgb: Rgb::RED }).block_on().map(drop),
            "would be born among",
        ),
        (world.set_colouring(Colouring { scheme: Scheme::Rainbow, rgb: Rgb::RED }).block_on().map(drop), "rainbow"),
        (world.set_grid(Grid::Wrap(GridSize::square(9))).block_on().map(drop), "needs an open grid"),
    ];
    for (outcome, cause) in refusals {
        assert!(outcome.unwrap_err().to_string().contains(cause), "{cause}");
    }
    world.step(2).unwrap();
    assert_eq!(world.digest().unwrap(), before);
}

/// Tells the scheduler of batches that are made up, so that no test depends on a clock.
fn report(world: &mut World, generations: u64, milliseconds: u64, left: u64) -> EngineKind {
    let timing = Timing { generations, time: Duration::from_millis(milliseconds) };
    let batch = Batch { most: left.max(1), time: None, goal: Goal::Finish(left + generations) };
    world.scheduler.review(&mut world.simulation, timing, batch, &world.task).block_on().unwrap();
    world.backend().kind()
}

#[test]
fn hashlife_is_tried_when_much_is_left_and_stays_only_if_it_keeps_up() {
    let mut world = scheduled_world(without_gpu(), Grid::Open, picture("OOO"));
    assert_eq!(report(&mut world, 1000, 10, 100), EngineKind::Cpu);
    assert_eq!(report(&mut world, 1000, 10, 1 << 30), EngineKind::HashLife);
    assert_eq!(report(&mut world, 1, 5000, 1 << 30), EngineKind::Cpu);
    // The tiles have their turn before the next trial.
    assert_eq!(report(&mut world, 1000, 10, 1 << 30), EngineKind::Cpu);
    assert_eq!(report(&mut world, 300_000, 3000, 1 << 30), EngineKind::HashLife);
    assert_eq!(report(&mut world, 1 << 40, 10, 1 << 50), EngineKind::HashLife);
    // No tiles win a race against that, and all do against a generation a minute. It then has one more trial.
    assert_eq!(report(&mut world, 1 << 50, 10_000, 1 << 60), EngineKind::HashLife);
    assert_eq!(report(&mut world, 1, 60_000, 1 << 50), EngineKind::HashLife);
    assert_eq!(report(&mut world, 1, 60_000, 1 << 50), EngineKind::Cpu);
}

#[test]
fn a_world_that_is_slow_to_move_gets_a_trial_in_a_long_run() {
    let blocks = Rect::centred(Point::splat(80)).points().map(|coord| (coord * 128 + 64, Cell::ALIVE));
    let mut world = world_of(&cpu(), Grid::Open, blocks.collect());
    world.scheduler = without_gpu();
    assert_eq!(report(&mut world, 10, 10, 400), EngineKind::Cpu);
    assert_eq!(report(&mut world, 10, 10, 1 << 20), EngineKind::HashLife);
}

#[test]
fn a_gpu_that_is_slow_loses_its_world_to_the_cpu() {
    let mut world = scheduled_world(with_gpu(), Grid::Wrap(GridSize::square(64)), picture("OOO"));
    assert_eq!(report(&mut world, 1, 1000, 1 << 30), EngineKind::Cpu);
}

#[test]
fn a_gpu_that_lags_gets_a_world_only_while_its_batches_can_be_long() {
    let mut lagging = crate::testing::shared_gpu();
    lagging.lag = Some(Duration::from_secs(10));
    let scheduler = Scheduler::among(vec![lagging.shared(), cpu()]);
    let mut world = scheduled_world(scheduler, Grid::Wrap(GridSize::square(64)), picture("OOO"));
    let mut report = |generations, seconds, most| {
        let timing = Timing { generations, time: Duration::from_secs(seconds) };
        let batch = Batch { most, time: None, goal: Goal::Endless };
        world.scheduler.review(&mut world.simulation, timing, batch, &world.task).block_on().unwrap();
        world.backend().kind()
    };
    // Each but the last is at a generation a second.
    assert_eq!(report(10, 10, 1000), EngineKind::Cpu);
    assert_eq!(report(200, 200, 1), EngineKind::Cpu);
    assert_eq!(report(400, 400, 1000), EngineKind::Gpu);
    assert_eq!(report(1, 10, 1), EngineKind::Cpu);
}

#[test]
fn a_series_of_short_runs_has_races_and_no_trial() {
    let mut world = scheduled_world(with_gpu(), Grid::Open, picture("OOO"));
    let engines = [1, 1, 1 << 40, 1 << 40].map(|generations| report(&mut world, generations, 1000, 0));
    assert_eq!(engines, [EngineKind::Gpu, EngineKind::Cpu, EngineKind::Cpu, EngineKind::Cpu]);
}
