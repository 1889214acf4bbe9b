use std::collections::BTreeMap;

use pollster::FutureExt;
use teralife_core::geometry::{Grid, Point, Rect};
use teralife_core::pattern::Cell;
use teralife_core::rule::TwoStateRule;
use teralife_core::testing::{picture, plenty, random_rule, seeds};
use teralife_cpu::Universe;
use teralife_format::library::{Saved, find};

use super::soup::SoupRunner;
use super::*;
use crate::analysis::cycle::Stepper;
use crate::analysis::names::cells_of;
use crate::analysis::{Census, moved, sorted};
use crate::testing::{Blocking, hashlife, world_of};

fn searched(rule: &str, symmetry: &str, soups: u64, threads: usize) -> Haul {
    let options =
        SearchOptions { root: Some("k_teralife".into()), rule: rule.parse().ok(), symmetry: symmetry.parse().ok() };
    let mut search = Search::new(&options, None, Cpu::open(Some(threads)).unwrap()).unwrap();
    while search.haul.searched < soups {
        search.advance(soups, Duration::from_millis(threads as u64)).block_on();
    }
    search.haul
}

fn codes_of(rule: &str, cells: &[Point]) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::new();
    for code in SoupRunner::new(teralife_core::testing::two_state(rule)).run(cells) {
        *counts.entry(code.to_string()).or_default() += 1;
    }
    counts
}

fn soup(symmetry: &str, number: u64) -> Vec<Point> {
    symmetry.parse::<SoupSymmetry>().unwrap().cells(&format!("k_teralife{number}"))
}

fn named(name: &str) -> Vec<Point> {
    let document = find(name.as_ref(), &Default::default(), &plenty(), &Saved::none()).unwrap();
    cells_of(&document.cells.place(Grid::Open, &plenty()).unwrap())
}

#[test]
fn a_universe_steps_as_a_list_of_cells_does() {
    for cpu in Cpu::every_level(Some(1)).unwrap() {
        for (trial, mut random) in seeds(60).enumerate() {
            let rule = if trial % 4 == 0 { Rule::LIFE } else { random_rule(&mut random) };
            let Some(rule) = rule.for_analysis().ok().filter(|rule| !rule.has_b0()) else { continue };
            let (stepper, length) = (Stepper { rule, generation: 0 }, random.u32(1..=Universe::LONGEST_STEP));
            let mut cells = moved(&soup("C1", random.u64(..)), Point::new(random.i64(-60..60), random.i64(-60..60)));
            let mut universe = Universe::at_level(cpu.level(), rule, 0);
            universe.start(&cells, length);
            for _ in 0..if rule == TwoStateRule::LIFE { 100 } else { 6 } {
                universe.step();
                cells = (0..length).fold(cells, |cells, _| stepper.step(&cells, 0));
                let found = sorted(universe.cells());
                assert!(found == cells && universe.population() == cells.len() as u64, "trial {trial} on {cpu}");
            }
        }
    }
}

#[test]
fn counts_equal_apgsearchs_on_any_number_of_threads() {
    let count = |haul: &Haul, code: &str| haul.objects[code].count;
    let life = searched("B3/S23", "C1", 1000, 1);
    assert_eq!([life.object_count(), count(&life, "xs4_33"), count(&life, "xq4_153")], [21_940, 6671, 1879]);
    assert_eq!(life.objects["xp2_7e"].samples, [29, 106, 124, 190, 228, 229, 232, 234, 237, 249]);
    assert_eq!(searched("B3/S23", "C1", 1000, 5), life);

    // Some of these have rings of pulsars and of still lifes, with more islands than can all be tried.
    let symmetric = searched("B3/S23", "D8_1", 5000, 3);
    assert_eq!([symmetric.object_count(), count(&symmetric, "xs14_6970796")], [84_740, 44]);
    let tlife = searched("B3/S2-i34q", "C1", 5000, 2);
    assert_eq!([tlife.object_count(), count(&tlife, "xq5_27"), count(&tlife, "xp160_3v")], [20_999, 1327, 232]);
}

/// With a mirror, ships that have left a soup often meet each other far from it.
#[test]
fn a_soup_leaves_what_the_census_of_a_world_finds() {
    for (rule, symmetry, numbers) in
        [("B3/S23", "D2_+1", 30..110), ("B3/S23", "C1", 4780..4790), ("B38/S23", "D2_x", 0..30)]
    {
        for number in numbers {
            let cells = soup(symmetry, number);
            let mut world = world_of(&hashlife(), Grid::Open, cells.iter().map(|&cell| (cell, Cell::ALIVE)).collect());
            world.set_rule(rule.parse().unwrap()).block_on().unwrap();
            world.step(1 << 16).unwrap();
            let rows = Census::of(&mut world, None).block_on().unwrap().rows();
            let expected: BTreeMap<String, u64> = rows.into_iter().map(|row| (row.apgcode, row.count)).collect();
            assert_eq!(codes_of(rule, &cells), expected, "soup {number} in {rule}");
        }
    }
}

#[test]
fn a_ship_that_has_left_is_put_back_for_what_catches_up() {
    let stepper = Stepper { rule: TwoStateRule::LIFE, generation: 0 };
    let glider = cells_of(&picture(".O./..O/OOO"));
    // This flotilla flies east, and is too large to be taken out.
    let ship = cells_of(&picture("O..O./....O/O...O/.OOOO"));
    let flotilla = sorted([0, 9, 18].into_iter().flat_map(|y| moved(&ship, Point::new(-100, 100 + y))));
    let cells = sorted(glider.into_iter().chain(flotilla));
    let later = (0..3000).fold(cells.clone(), |cells, _| stepper.step(&cells, 0));
    assert_ne!(codes_of("Life", &cells), [("xq4_153".into(), 1), ("xq4_6frc".into(), 3)].into());
    assert_eq!(codes_of("Life", &cells), codes_of("Life", &later));
}

#[test]
fn a_ship_on_its_way_to_a_slow_oscillator_is_waited_for() {
    // This bar has period 4094, and the ship comes to it after about 60,000 generations.
    let bar = Vec::from_iter(Rect::at(Point::ZERO, Point::new(44, 2)).points());
    assert!(codes_of("B36/S125", &bar).keys().all(|code| code.starts_with("xp4094_")));
    let ship = named("xq8_2je4");
    let cycle = Stepper { rule: teralife_core::testing::two_state("B36/S125"), generation: 0 }.cycle(&ship, 8).unwrap();
    let both = sorted(bar.into_iter().chain(moved(&ship, Point::new(20, 0) - cycle.shift * 7500)));
    assert!(codes_of("B36/S125", &both).keys().all(|code| !code.starts_with("xp4094_")));
}

#[test]
fn what_has_no_apgcode_gets_its_class() {
    for (rule, cells, class) in [
        ("Life", soup("C1", 21_786), "yl144_1_16_afb5f3db909e60548f086e22ee3353ac"),
        ("Life", soup("C1", 160_080), "yl384_1_59_7aeb1999980c43b4945fb7fcdb023326"),
        ("Life", soup("C4_4", 1412), "megasized_42h"),
        ("Life", named("lidka"), "methuselah_29k"),
        ("B2/S", soup("C1", 0), "zz_QUADRATIC"),
        ("HighLife", cells_of(&picture("..OOO/.O..O/O...O/O..O/OOO")), "zz_REPLICATOR"),
    ] {
        let codes = codes_of(rule, &cells);
        assert!(codes.contains_key(class), "{class}: {codes:?}");
    }
    let guns = sorted([0, 500].into_iter().flat_map(|y| moved(&named("gosper-glider-gun"), Point::new(0, y))));
    let codes = codes_of("Life", &guns);
    assert!(codes.iter().any(|(code, &count)| code.starts_with("yl30_1_5_") && count == 2), "{codes:?}");

    // Two gliders meet head on after about 660 generations, and leave nothing.
    let vanishing = (0..4).map(|lane| {
        let (one, other) = (cells_of(&picture(".O./..O/OOO")), cells_of(&picture("OOO/O../.O.")));
        codes_of("Life", &sorted(one.into_iter().chain(moved(&other, Point::new(330 + lane, 330)))))
    });
    assert!(Vec::from_iter(vanishing).contains(&[("messless_6h".into(), 1)].into()));
}
