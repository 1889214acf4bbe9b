use pollster::FutureExt;
use teralife_core::colour::Rgb;
use teralife_core::geometry::{Grid, GridSize, Isometry};
use teralife_core::pattern::{CellFormat, Pattern};
use teralife_core::rule::{Rule, parse_grid};
use teralife_core::soup::Soup;
use teralife_core::task::Progress;
use teralife_core::testing::{picture, plenty};
use teralife_format::library::{Saved, find, main_index};
use teralife_format::{Hints, read_text};

use super::cycle::Stepper;
use super::identity::{Kind, speed};
use super::names::cells_of;
use super::*;
use crate::testing::{Blocking, cpu, world_of};

/// Objects from soups in three rules, with the codes that python-lifelib gives them.
const APGCODES: &str = include_str!("apgcodes.tsv");

fn named(name: &str) -> Pattern {
    let document = find(name.as_ref(), &Hints::default(), &plenty(), &Saved::none()).unwrap();
    document.cells.place(Grid::Open, &plenty()).unwrap()
}

fn rle(text: &str) -> Pattern {
    let content = read_text(&format!("x = 0, y = 0\n{text}"), &Hints::default(), &plenty()).unwrap();
    content.into_document().unwrap().cells.place(Grid::Open, &plenty()).unwrap()
}

fn together(parts: &[(&str, [i64; 2])]) -> Pattern {
    let mut all = Pattern::default();
    for &(name, corner) in parts {
        all.paste(&named(name).placed_at(corner.into()));
    }
    all
}

fn identity_of(cells: Pattern, rule: Rule) -> Identity {
    let mut world = world_of(&cpu(), Grid::Open, cells);
    world.set_rule(rule).block_on().unwrap();
    identify(&mut world, Effort::of_generations(40_000)).block_on().unwrap()
}

fn census_of(grid: Grid, cells: Pattern, generations: u64) -> Vec<(String, u64)> {
    let mut world = world_of(&cpu(), grid, cells);
    world.step(generations).unwrap();
    let census = Census::of(&mut world, None).block_on().unwrap();
    let mut rows: Vec<_> = census.counts.iter().map(|(apgcode, &count)| (apgcode.to_string(), count)).collect();
    rows.extend((census.unsettled > 0).then(|| ("unsettled".into(), census.unsettled)));
    rows.sort();
    rows
}

fn rows(rows: &[(&str, u64)]) -> Vec<(String, u64)> {
    rows.iter().map(|&(apgcode, count)| (apgcode.into(), count)).collect()
}

#[test]
fn apgcodes_equal_lifelibs() {
    assert!(APGCODES.lines().count() > 300);
    for row in APGCODES.lines().skip(1) {
        let [rule, apgcode, cells] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let stepper = Stepper { rule: teralife_core::testing::two_state(rule), generation: 0 };
        assert_eq!(stepper.cycle(&cells_of(&rle(cells)), 100).unwrap().apgcode(stepper), apgcode);
    }
}

#[test]
fn the_library_is_identified_as_it_is_described() {
    for (name, location) in main_index(&Saved::none()).unwrap().patterns() {
        let document = location.document(&Hints::default(), &plenty()).unwrap();
        let description = document.header.notes.description() + " ";
        let cells = document.cells.place(Grid::Open, &plenty()).unwrap();
        // Circuits claim what they do to a signal, which the library's own test proves.
        if cells.cell_format() != CellFormat::Plain
            || description.contains("square of time")
            || description.contains(", shown with a")
        {
            continue;
        }
        let found = identity_of(cells, document.header.rule.unwrap());
        let (period, generation) = (found.period.unwrap_or(0), found.generation.unwrap_or(0));
        let claims = match found.kind {
            Kind::StillLife => vec!["still life of".into()],
            Kind::Oscillator => vec![format!("oscillator of period {period}")],
            Kind::Spaceship => vec![format!("spaceship of period {period}")],
            Kind::Dies => vec![format!("Settles at generation {generation} with 0")],
            Kind::Settles => vec![format!("Settles at generation {generation}")],
            Kind::Grows if found.speed.is_none() => vec![format!("a glider every {period}")],
            Kind::Grows => vec!["puffer that moves".into()],
            Kind::Unknown => panic!("{name} is unknown"),
        };
        let speed = found.speed.as_ref().map(|speed| speed.split_once(' ').unwrap());
        for claim in claims.into_iter().chain(speed.map(|(speed, way)| format!("{way}ly at {speed}"))) {
            let is_made = [" ", ".", ","].iter().any(|end| description.contains(&format!("{claim}{end}")));
            assert!(is_made, "{name} is {found:?}, and not: {description}");
        }
        assert_eq!(found.name, Some(name));
    }
}

#[test]
fn what_grows_faster_than_a_gun_or_is_about_to_break_is_not_called_one() {
    let mut world = world_of(&cpu(), Grid::Open, named("spacefiller"));
    assert_eq!(identify(&mut world, Effort::of_generations(600)).block_on().unwrap().kind, Kind::Unknown);

    // The first glider of the gun takes 4000 generations to reach the block.
    let doomed = together(&[("gosper-glider-gun", [0, 0]), ("block", [1014, 1000])]);
    let mut world = world_of(&cpu(), Grid::Open, doomed);
    assert_eq!(identify(&mut world, Effort::of_generations(3000)).block_on().unwrap().kind, Kind::Unknown);
    let clear = identity_of(together(&[("gosper-glider-gun", [0, 0]), ("block", [1100, 1000])]), Rule::LIFE);
    assert_eq!((clear.kind, clear.period, clear.generation), (Kind::Grows, Some(30), Some(0)));
}

#[test]
fn a_ship_that_will_hit_something_has_not_settled() {
    let glider = picture(".O./..O/OOO");
    for (block, settles_at_once) in [([2000, 2000], false), ([2020, 2000], true), ([-2000, -2000], true)] {
        let mut cells = together(&[("block", block)]);
        cells.paste(&glider);
        let generation = identity_of(cells, Rule::LIFE).generation.unwrap();
        assert!(if settles_at_once { generation == 0 } else { generation > 7900 }, "{block:?}: {generation}");
    }
}

#[test]
fn a_predecessor_is_what_it_becomes_from_then_on() {
    let found = identity_of(picture("OO/O."), Rule::LIFE);
    assert_eq!((found.kind, found.generation, found.name), (Kind::StillLife, Some(1), Some("Block")));
}

#[test]
fn speeds_are_in_lowest_terms() {
    let speeds =
        [([2, 0], 4), ([-1, 1], 4), ([0, 2], 5), ([1, -2], 6), ([3, 0], 3)].map(|(way, time)| speed(way.into(), time));
    assert_eq!(speeds, ["c/2 orthogonal", "c/4 diagonal", "2c/5 orthogonal", "(2,1)c/6 oblique", "c orthogonal"]);
}

#[test]
fn each_object_of_the_library_is_counted_once_in_every_phase() {
    for (name, location) in main_index(&Saved::none()).unwrap().patterns() {
        let document = location.document(&Hints::default(), &plenty()).unwrap();
        let cells = document.cells.place(Grid::Open, &plenty()).unwrap();
        let stepper = Stepper { rule: teralife_core::rule::TwoStateRule::LIFE, generation: 0 };
        let is_wanted = cells.cell_format() == CellFormat::Plain && document.header.rule == Some(Rule::LIFE);
        let Some(cycle) = stepper.cycle(&cells_of(&cells), 64).filter(|_| is_wanted) else { continue };
        for phase in 0..cycle.period() as u64 {
            // It lies across the corner of four regions.
            let found = census_of(Grid::Open, cells.clone().placed_at(Point::splat(-3)), phase);
            assert_eq!(found, [(cycle.apgcode(stepper), 1)], "{name} at {phase}");
        }
    }
}

#[test]
fn pseudo_objects_are_split_and_true_ones_are_not() {
    for (cells, expected) in [
        ("2ob2o$2ob2o!", &[("xs4_33", 2)][..]),
        ("2b3o2$o5bo$o5bo$o5bo2$2b3o!", &[("xp2_7", 4)]),
        ("2o$o$3bo$2b2o!", &[("xp2_318c", 1)]),
        ("o2bo$4o2$4o$o2bo!", &[("xs12_raar", 1)]),
        ("b2o$2o$bo18b2o$20b2o!", &[("unsettled", 1), ("xs4_33", 1)]),
    ] {
        assert_eq!(census_of(Grid::Open, rle(cells), 0), rows(expected), "{cells}");
    }
}

#[test]
fn objects_across_the_edges_of_any_grid_are_counted_once() {
    for suffix in [":T40,30", ":T40+7,30", ":K40*,30", ":K40,30*+1", ":C40,30", ":S36", ":T0,30"] {
        let grid = parse_grid(suffix).unwrap().unwrap();
        for generations in (0..160).step_by(3) {
            let glider = picture(".O./..O/OOO").moved(Point::new(-9, 2));
            assert_eq!(census_of(grid, glider, generations), rows(&[("xq4_153", 1)]), "{suffix} at {generations}");
        }
    }
}

fn soup(side: i64, seed: u64) -> Pattern {
    let soup = Soup::new(Rect::centred(Point::splat(side)), seed, 0.5, Some(Rgb::BLACK));
    soup.area.coarse(7).points().map(|coord| (coord, soup.block(coord))).collect()
}

#[test]
fn a_census_does_not_depend_on_where_the_world_lies_or_how_it_is_turned() {
    let mut world = world_of(&cpu(), Grid::Open, soup(700, 1));
    world.step(20_000).unwrap();
    let ash = world.uncoloured_cells(None).block_on().unwrap();
    let expected = census_of(Grid::Open, ash.clone(), 0);
    assert!(expected.len() > 10 && expected.iter().all(|(apgcode, _)| apgcode != "unsettled"));
    let turned = ash.transformed(Isometry::CLOCKWISE).moved(Point::new(333, -(1 << 50)));
    assert_eq!(census_of(Grid::Open, turned, 7), expected);
}

/// Finds, with no help from the analysis, the first generation that is the same `period` later.
fn first_recurrence(grid: Grid, cells: &Pattern, period: u64) -> u64 {
    let [mut early, mut late] = [(); 2].map(|()| world_of(&cpu(), grid, cells.clone()));
    late.step(period).unwrap();
    while early.digest().unwrap() != late.digest().unwrap() {
        early.step(1).unwrap();
        late.step(1).unwrap();
    }
    early.generation()
}

#[test]
fn a_finite_world_settles_when_it_first_recurs() {
    let size = GridSize::new(40, 24).unwrap();
    for (seed, grid) in (0..18).zip([Grid::Wrap(size), Grid::Closed(size), Grid::CrossSurface(size)].iter().cycle()) {
        let cells = if seed == 0 { picture(".O./..O/OOO") } else { soup(20, seed) };
        let mut world = world_of(&cpu(), *grid, cells.clone());
        let mut watch = Watch::new(&mut world).block_on().unwrap();
        let settled = loop {
            match watch.look(&mut world, false, &Progress::default()).block_on().unwrap() {
                Some(Fate::Settled(settled)) => break settled,
                _ => world.go_to(watch.next_look(), &Progress::default()).block_on().unwrap(),
            }
        };
        assert_eq!(settled.generation, first_recurrence(*grid, &cells, 4 * 240), "seed {seed}");
        assert!(seed != 0 || settled.period == 4 * 120);
    }
}

#[test]
fn a_flotilla_is_the_same_objects_in_every_phase() {
    let stepper = Stepper { rule: teralife_core::rule::TwoStateRule::LIFE, generation: 0 };
    let ships = ["xq4_6frc", "xq4_27dee6", "xq4_27deee6"].map(named);
    let mut whole_ones = 0;
    for mut random in teralife_core::testing::seeds(4000) {
        let mut cells = Pattern::default();
        for place in 0..random.i64(2..4) {
            let ship = cells_of(&ships[random.usize(..3)]);
            let ship = (0..random.i64(0..4)).fold(ship, |ship, time| stepper.step(&ship, time));
            let corner = Point::new(random.i64(-4..5), place * random.i64(4..8));
            cells.paste(&ship.into_iter().map(|cell| (cell + corner, teralife_core::pattern::Cell::ALIVE)).collect());
        }
        if stepper.cycle(&cells_of(&cells), 4).is_none() {
            continue;
        }
        let first = census_of(Grid::Open, cells.clone(), 0);
        for phase in 1..4 {
            assert_eq!(census_of(Grid::Open, cells.clone(), phase), first, "{:?}", cells_of(&cells));
        }
        whole_ones += usize::from(first.iter().any(|(apgcode, _)| apgcode.contains('z') && apgcode.len() > 16));
    }
    assert!(whole_ones > 0);
    for phase in 0..4 {
        let code = "xq4_27dee6z4eb776";
        assert_eq!(census_of(Grid::Open, named(code), phase), rows(&[(code, 1)]));
    }
}

#[test]
fn a_long_row_of_still_lifes_is_counted_and_settles() {
    for count in [42, 1000] {
        let row = format!("{0}${0}", "2ob".repeat(count));
        assert_eq!(census_of(Grid::Open, rle(&format!("{row}!")), 0), rows(&[("xs4_33", count as u64)]));
        assert_eq!(identity_of(rle(&format!("{row}10$bo$2bo$3o!")), Rule::LIFE).kind, Kind::Settles);
    }
}

/// A diagonal of two rails, which is still however long it is.
fn long_boat(length: i64) -> Pattern {
    let rails = (0..length).flat_map(|along| [[along + 1, along], [along, along + 1]]);
    rails.chain([[0, 0]]).map(|cell| (Point::from(cell), teralife_core::pattern::Cell::ALIVE)).collect()
}

/// A barber's pole, which has period 2 however long it is.
fn pole(length: i64) -> Pattern {
    let stripes = (0..length).flat_map(|along| [[2 * along + 2, 2 * along + 1], [2 * along + 2, 2 * along + 3]]);
    let end = 2 * length + 2;
    let ends = [[0, 0], [1, 0], [0, 1], [end, end - 1], [end, end], [end - 1, end]];
    stripes.chain(ends).map(|cell| (Point::from(cell), teralife_core::pattern::Cell::ALIVE)).collect()
}

#[test]
fn an_object_of_any_length_is_counted_and_settles() {
    for (object, code) in
        [(long_boat(150), "xs301_"), (long_boat(3000), "ov_s6001"), (pole(80), "xp2_"), (pole(700), "ov_p2")]
    {
        let mut cells = object.moved(Point::new(-70, 1000));
        cells.paste(&together(&[("block", [-50, 1010]), ("glider", [900, -20])]));
        for generations in [0, 1] {
            let found = census_of(Grid::Open, cells.clone(), generations);
            let is_found = |code: &str| found.iter().any(|(own, count)| own.starts_with(code) && *count == 1);
            assert!(found.len() == 3 && [code, "xs4_33", "xq4_153"].into_iter().all(is_found), "{found:?}");
        }
        let identity = identity_of(cells, Rule::LIFE);
        assert_eq!((identity.kind, identity.generation), (Kind::Settles, Some(0)), "{code}");
    }
}

#[test]
fn a_period_that_the_guess_misses_is_still_found() {
    // Its population is not the same 120 generations later.
    let found = identity_of(together(&[("tumbler", [-200, 0]), ("r-pentomino", [0, 0])]), Rule::LIFE);
    assert_eq!((found.kind, found.period, found.generation), (Kind::Settles, Some(28), Some(1103)));
}

#[test]
fn a_ship_on_a_torus_has_its_speed() {
    let mut world = world_of(&cpu(), Grid::Wrap(GridSize::square(32)), picture(".O./..O/OOO"));
    let found = identify(&mut world, Effort::USUAL).block_on().unwrap();
    assert_eq!((found.kind, found.period, found.speed.as_deref()), (Kind::Spaceship, Some(4), Some("c/4 diagonal")));
}

#[test]
fn the_usual_effort_ends_at_the_same_generation_on_every_engine() {
    let reached = [cpu(), crate::testing::hashlife()].map(|backend| {
        let mut world = world_of(&backend, Grid::Open, named("spacefiller"));
        let effort = Effort { cells: 1 << 24, ..Effort::USUAL };
        assert_eq!(identify(&mut world, effort).block_on().unwrap().kind, Kind::Unknown);
        world.generation()
    });
    assert!(reached[0] == reached[1] && reached[0] < 1000);
}

#[test]
fn a_pattern_with_boundary_cells_gets_its_period() {
    use teralife_core::pattern::Cell;
    let identity = |mut cells: Pattern, wall: Rect, generation: u64| {
        let mut world = world_of(&cpu(), Grid::Open, Pattern::default());
        world.set_rule("LifeHistory".parse().unwrap()).block_on().unwrap();
        cells.paste(&wall.points().map(|cell| (cell, Cell::in_state(6))).collect());
        world.add_cells(cells).block_on().unwrap();
        world.run_for(generation).block_on().unwrap();
        let mut specimen = world.specimen(None).block_on().unwrap();
        let found = identify(&mut specimen, Effort::of_generations(500)).block_on().unwrap();
        (found.kind, found.period, found.generation)
    };
    let gun = || together(&[("gosper-glider-gun", [0, 0])]);
    let (across, beside) = ("0,30,80,1".parse().unwrap(), "-20,0,1,1".parse().unwrap());
    assert_eq!(identity(gun(), across, 0), (Kind::Oscillator, Some(30), None));
    assert_eq!(identity(gun(), across, 300), (Kind::Oscillator, Some(30), Some(300)));
    assert_eq!(identity(gun(), beside, 0), (Kind::Unknown, None, None));
    assert_eq!(identity(picture("OO/OO"), beside, 0), (Kind::StillLife, Some(1), Some(0)));
    assert_eq!(identity(picture("OO/OO"), "-1,0,1,2".parse().unwrap(), 0).0, Kind::Dies);
}
