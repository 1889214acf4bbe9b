//! Every built-in pattern does what its description says.

use pollster::FutureExt;
use teralife_core::geometry::{Grid, Isometry, Point, Rect};
use teralife_core::pattern::Pattern;
use teralife_core::testing::{picture, plenty};
use teralife_format::Hints;
use teralife_format::library::*;
use teralife_world::testing::{Blocking, cpu, world_of};
use teralife_world::{World, WorldFactory, WorldOptions};

/// The word after `phrase` in a description.
fn after<'a>(description: &'a str, phrase: &str) -> Option<&'a str> {
    Some(description.split_once(phrase)?.1.split_whitespace().next()?.trim_end_matches(['.', ',']))
}

fn number(description: &str, phrase: &str) -> Option<u64> {
    after(description, phrase)?.parse().ok()
}

/// How far a pattern has moved after some generations, along each axis, by its description.
fn travel(description: &str, generations: u64) -> [i64; 2] {
    let (cells, per) = after(description, "ly at ").unwrap().split_once("c/").unwrap();
    let distance = |cells: &str| (generations * cells.parse().unwrap_or(1) / per.parse::<u64>().unwrap()) as i64;
    match cells.trim_matches(['(', ')']).split_once(',') {
        Some((long, short)) => [distance(short), distance(long)],
        None => [if description.contains("diagonally") { distance(cells) } else { 0 }, distance(cells)],
    }
}

fn sorted(offset: Point) -> [i64; 2] {
    [offset.abs().min_element(), offset.abs().max_element()]
}

fn run(world: &mut World, generations: u64) -> Pattern {
    world.step(generations).unwrap();
    world.uncoloured_cells(None).block_on().unwrap()
}

/// The first generation at which the pattern has its shape again, and how far it has moved.
fn recurrence(world: &mut World) -> (u64, [i64; 2]) {
    let start = run(world, 0);
    let corner = start.bounds().unwrap().min;
    let period = (1..100).find(|_| run(world, 1).placed_at(corner) == start).unwrap();
    (period, sorted(world.bounds().unwrap().unwrap().min - corner))
}

/// For each of the next generations, its population and how many of its cells are alive 12 later.
/// Ash and gliders repeat both every 12 generations.
fn pulse(world: &mut World) -> Vec<(u64, usize)> {
    let cells = |steps| run(world, steps).cells().map(|(cell, _)| cell).collect::<std::collections::HashSet<_>>();
    let generations: Vec<_> = [0].into_iter().chain([1; 200]).map(cells).collect();
    generations.iter().zip(&generations[12..]).map(|(now, later)| (now.len() as u64, (now & later).len())).collect()
}

fn evolved(cells: &Pattern, generations: u64) -> Pattern {
    run(&mut world_of(&cpu(), Grid::Open, cells.clone()), generations)
}

/// Which way these cells go, if they are a glider.
fn heading(cells: &Pattern) -> Option<Point> {
    let later = evolved(cells, 4);
    let way = later.bounds()?.min - cells.bounds()?.min;
    (cells.population() == 5 && way.abs() == Point::ONE && later == cells.clone().moved(way)).then_some(way)
}

/// The Herschel among the cells that no other cell touches.
fn herschel_in(cells: &Pattern) -> Pattern {
    let turned = Isometry::ALL.map(|isometry| picture("O/O.O/OOO/..O").transformed(isometry));
    let mut places =
        cells.bounds().unwrap().points().flat_map(|corner| turned.clone().map(|one| one.placed_at(corner)));
    let is_alone = |herschel: &Pattern| {
        let mut around = herschel.cells().flat_map(|(cell, _)| Rect::spanning(cell, cell).grown(1).points());
        around.all(|cell| cells.get(cell) == herschel.get(cell))
    };
    places.find(is_alone).unwrap_or_default()
}

/// For an eater, a reflector or a conduit, which comes with a signal on its way in.
fn prove_circuit(description: &str, start: &Pattern) -> bool {
    // A multiple of every period, and long enough for gliders to leave.
    const WHILE: u64 = 840;
    let site = start.bounds().unwrap().grown(4);
    let mut late = evolved(start, WHILE);
    if let Some(generations) = number(description, "passes on in") {
        let passed = evolved(start, generations);
        let output = herschel_in(&passed);
        late = evolved(&passed.without(&output), WHILE);
        let conduit = start.without(&herschel_in(start));
        let gliders = late.without(&conduit).population();
        return !output.is_empty()
            && late.cropped(site) == conduit
            && Some(gliders) == number(description, "lets off").map(|count| 5 * u128::from(count));
    }
    let device = late.clone().cropped(site);
    let glider = start.without(&device);
    let period = recurrence(&mut world_of(&cpu(), Grid::Open, device.clone())).0;
    let Some(way_in) = heading(&glider) else { return false };
    if !device.without(start).is_empty() || period != number(description, "of period").unwrap_or(1) {
        return false;
    }
    if let Some(cells) = number(description, "eater of") {
        return late == device && cells == device.cell_count();
    }
    let degrees = heading(&late.without(&device)).map(|way_out| (90 - 45 * way_in.dot(way_out)) as u64);
    let gap = number(description, "follow after").unwrap();
    let mut two = evolved(start, gap);
    two.paste(&glider);
    let both_out = evolved(&two, WHILE - gap);
    degrees == number(description, "turns by")
        && both_out.population() == late.population() + 5
        && both_out.cropped(site) == device
}

fn prove(description: &str, world: &mut World) -> bool {
    if description.contains(", shown with a") {
        prove_circuit(description, &run(world, 0))
    } else if let Some(cells) = number(description, "still life of") {
        (world.population(), recurrence(world)) == (u128::from(cells), (1, [0, 0]))
    } else if let Some(period) = number(description, "oscillator of period") {
        recurrence(world) == (period, [0, 0])
    } else if let Some(period) = number(description, "spaceship of period") {
        recurrence(world) == (period, travel(description, period))
    } else if let Some(period) = number(description, "a glider every") {
        let gun = world.bounds().unwrap().unwrap();
        let [early, late] = [10 * period, period].map(|generations| run(world, generations));
        late.population() == early.population() + 5 && late.cropped(gun) == early.cropped(gun)
    } else if description.contains("puffer that moves") {
        // Far from the start, the front looks the same as it did, and leaves more behind it.
        const WHILE: u64 = 10_080;
        let [early, late] = [WHILE, WHILE].map(|generations| run(world, generations));
        let [side, ahead] = travel(description, WHILE);
        let turns = [[1, 1], [1, -1], [-1, 1], [-1, -1]].map(Point::from);
        let mut offsets =
            turns.into_iter().flat_map(|turn| [Point::new(side, ahead) * turn, Point::new(ahead, side) * turn]);
        let front = |pattern: &Pattern, at: Point| {
            pattern.clone().cropped(Rect::centred(Point::splat(100)).moved(at)).moved(-at)
        };
        late.population() > early.population()
            && offsets
                .any(|offset| !front(&early, offset).is_empty() && front(&early, offset) == front(&late, 2 * offset))
    } else if description.contains("square of time") {
        let [a, b, c] = [1024, 1024, 2048].map(|generations| run(world, generations).population() as f64);
        (3.0..4.5).contains(&((c - b) / (b - a)))
    } else if let Some(lifespan) = number(description, "Settles at generation") {
        world.step(lifespan - 1).unwrap();
        let counts = pulse(world);
        let is_steady = |counts: &[(u64, usize)]| counts.iter().zip(&counts[12..]).all(|(a, b)| a == b);
        Some(counts[1].0) == number(description, " with ") && is_steady(&counts[1..]) && !is_steady(&counts)
    } else {
        false
    }
}

#[test]
fn every_built_in_pattern_does_what_its_description_says() {
    let index = main_index(&Saved::none()).unwrap();
    let factory = WorldFactory::new(teralife_world::Scheduler::fixed(cpu()), plenty(), WorldOptions::default());
    assert!(index.patterns().len() >= 120);
    assert_eq!(
        index.patterns().len(),
        teralife_patterns::FILES.iter().filter(|(name, _)| !name.ends_with(".index")).count()
    );
    let mut false_claims = Vec::new();
    for (label, location) in index.patterns() {
        let document = location.document(&Hints::default(), &plenty()).unwrap();
        assert_eq!(document.header.notes.name.as_deref(), Some(label));
        let description = document.header.notes.description();
        if !prove(&description, &mut factory.load(document).block_on().unwrap()) {
            false_claims.push(label);
        }
    }
    assert_eq!(false_claims, [""; 0]);
}
