//! Every engine, against the reference and against each other.

use pollster::FutureExt;
use teralife_core::colour::{Colouring, Rgb, Scheme};
use teralife_core::cpu::Cpu;
use teralife_core::digest::Digest;
use teralife_core::geometry::{Grid, GridSize, Point, Rect, Topology};
use teralife_core::gradient::Gradient;
use teralife_core::pattern::{Cell, CellFormat, Pattern};
use teralife_core::rule::Rule;
use teralife_core::soup::Soup;
use teralife_core::symmetry::Symmetry;
use teralife_core::task::{Stop, Task};
use teralife_core::testing::picture;
use teralife_cpu::{CpuBackend, HashLifeBackend};
use teralife_engine::trials::{other_rules, seeds_with, self_check, trial, two_state_rules};
use teralife_engine::{ReferenceBackend, SharedBackend, *};
use teralife_gpu::{DEEP_COLOUR, Variant, Work};
use teralife_world::testing::{backends, cpu, gpu, hashlife, shared_gpu};

fn assert_trials(backend: &SharedBackend, seeds: impl Iterator<Item = u64>) {
    for seed in seeds {
        // A GPU compiles kernels for each rule, so its trials share their rules.
        let rules = two_state_rules(if backend.adapter().is_some() { seed / 38 } else { seed }).unwrap();
        assert_eq!(trial(&**backend, &rules, seed).block_on().unwrap(), None, "on {backend}");
    }
}

#[test]
fn the_gpu_equals_the_reference() {
    assert_trials(&gpu(), 0..150);
}

#[test]
fn the_gpu_equals_the_reference_on_tiny_pages() {
    for (page_tiles, seeds) in [(1, 1000..1024), (3, 2000..2048)] {
        assert_trials(&shared_gpu().with_page_tiles(page_tiles).shared(), seeds);
    }
}

#[test]
fn every_kernel_variant_equals_the_reference() {
    for (variant, first) in
        Variant::all().into_iter().filter(|&variant| variant != DEEP_COLOUR).zip((3000..).step_by(6))
    {
        // Of every six seeds, the first three have no colour and the others have.
        let seeds = if variant.shape.depth == 1 { first..first + 6 } else { first..first + 3 };
        assert_trials(&shared_gpu().pinned_to(variant).shared(), seeds);
    }
}

#[test]
fn deep_colour_equals_the_reference() {
    let gpu = shared_gpu().pinned_to(DEEP_COLOUR);
    let seeds = || seeds_with(CellFormat::Coloured);
    assert_trials(&gpu.clone().shared(), seeds().take(54));
    assert_trials(&gpu.with_page_tiles(2).shared(), seeds().skip(54).take(18));
}

/// Full tiles have more births than the kernel can list, and then they fall asleep one by one.
#[test]
fn deep_colour_equals_the_cpu_from_a_soup_to_ash_and_takes_its_plane_only_where_it_fits() {
    let gpu = shared_gpu().pinned_to(DEEP_COLOUR).with_page_tiles(7).shared();
    let size = GridSize::new(300, 270).unwrap();
    for (topology, scheme, rule) in [
        (Topology::Wrap, Scheme::Hybrid, "B3/S23"),
        (Topology::Closed, Scheme::Rainbow, "B3/S23"),
        (Topology::Open, Scheme::Hybrid, "B35/S2"),
    ] {
        let config = EngineConfig { grid: Grid::new(topology, size).unwrap(), cell_format: CellFormat::Coloured };
        let params =
            StepParams { rule: rule.parse().unwrap(), colouring: Colouring { scheme, ..Colouring::default() } };
        let tasks = [Task::unlimited(), Task::within(24 << 20), Task::unlimited()];
        let mut engines = [(&gpu, &tasks[0]), (&gpu, &tasks[1]), (&cpu(), &tasks[2])].map(|(backend, task)| {
            let mut engine = backend.engine(config, &params, &task.ledger).unwrap();
            engine.edit(Edit::Soup(Soup::new(size.rect(), 5, 0.4, None)), task).block_on().unwrap();
            engine
        });
        let _most = tasks[1].ledger.claim(tasks[1].ledger.free() - (1 << 20), 1, "").unwrap();
        for count in [32, 21, 400, 64] {
            let [deep, cramped, expected] = engines.each_mut().map(|engine| after(engine, count));
            assert!(deep == expected && cramped == expected, "{topology}, {count}");
        }
        let freed = [0, 1].map(|index| {
            let before = tasks[index].ledger.free();
            engines[index].collect_garbage();
            tasks[index].ledger.free() > before
        });
        assert_eq!(freed, [true, false], "{topology}");
    }
}

#[test]
fn blinkers_sleep_through_deep_colour_also_across_a_seam() {
    let config = EngineConfig { grid: Grid::Wrap(GridSize::square(300)), cell_format: CellFormat::Coloured };
    let cells = picture("OOO").moved(Point::new(-150, 149));
    let mut engine = engine_with(
        &shared_gpu().pinned_to(DEEP_COLOUR).shared(),
        config,
        Edit::Paste { cells, colour: Some(Rgb::RED) },
    );
    let hybrid = Colouring { scheme: Scheme::Hybrid, ..Colouring::default() };
    engine.configure(&StepParams { colouring: hybrid, ..StepParams::default() }, 0).unwrap();
    let (first, updates) = (after(&mut engine, 128), engine.status().updates);
    assert_eq!((after(&mut engine, 256), engine.status().updates), (first, updates));
}

#[test]
fn the_circuit_of_three_input_gates_equals_the_reference() {
    let gpu = shared_gpu().with_ternary_gates();
    for seed in 4000..4012 {
        assert_eq!(trial(&gpu, &[Rule::LIFE], seed).block_on().unwrap(), None);
    }
}

#[test]
fn the_cpu_equals_the_reference() {
    assert_trials(&cpu(), 0..300);
}

/// Of each family, and of each way to compute one.
const OTHER_RULES: [&str; 9] = [
    "B3/S2-i34q",
    "B2-a/S12",
    "B2/S34H",
    "B2/S013V",
    "W30",
    "B0123478/S01234678",
    "B017/S01",
    "B02a3/S1c4",
    "MAPgAAGZg",
];

#[test]
fn every_family_of_rules_equals_the_reference_on_every_grid() {
    for (rule, first) in OTHER_RULES.into_iter().zip((5000..).step_by(300)) {
        for (backend, count) in [(cpu(), 48), (hashlife(), 6), (gpu(), 12)] {
            for seed in first..first + count {
                assert_eq!(trial(&*backend, &[rule.parse().unwrap()], seed).block_on().unwrap(), None);
            }
        }
    }
}

#[test]
fn every_way_to_join_edges_equals_the_reference() {
    assert_trials(&cpu(), (1000..1600).filter(|seed| seed % 3 == 1));
    for seed in (1000..1300).filter(|seed| seed % 3 == 1) {
        let rules = [teralife_core::rule::Rule::LIFE, "B2/S34H".parse().unwrap()];
        assert_eq!(trial(&*gpu(), &rules, seed).block_on().unwrap(), None);
    }
}

/// Of each transition, with few planes and many, and with every kind of two-state rule under it.
const PLANE_RULES: [&str; 9] = [
    "345/2/4",
    "/2/3",
    "B2-a/S12/7",
    "B2/S34/25H",
    "B3/S23/256",
    "WireWorld",
    "LifeHistory",
    "LifeSuper",
    "B017/S01History",
];

#[test]
fn planes_of_states_equal_the_reference() {
    let backends = [(cpu(), 36), (gpu(), 6), (shared_gpu().with_page_tiles(2).shared(), 3)];
    for (rule, first) in PLANE_RULES.into_iter().zip((9000..).step_by(300)) {
        for (backend, count) in &backends {
            for seed in first..first + count {
                assert_eq!(trial(&**backend, &[rule.parse().unwrap()], seed).block_on().unwrap(), None, "{backend}");
            }
        }
    }
}

#[test]
fn every_kernel_variant_for_states_equals_the_reference() {
    for work in [Work::States, Work::ManyStates] {
        let variants = Variant::all().into_iter().filter(|variant| variant.suits(work));
        for (variant, first) in variants.zip((12_000..).step_by(3)) {
            for seed in first..first + 3 {
                let (gpu, rules) = (shared_gpu().pinned_to(variant), [work.typical_rule().rule()]);
                assert_eq!(trial(&gpu, &rules, seed).block_on().unwrap(), None, "{variant}");
            }
        }
    }
}

fn assert_state_trials(backend: &SharedBackend, rule_seeds: std::ops::Range<u64>, trials_a_rule: u64) {
    for rule_seed in rule_seeds {
        for (rule, first) in other_rules(rule_seed).unwrap().into_iter().zip((100 * rule_seed..).step_by(10)) {
            for seed in first..first + trials_a_rule {
                assert_eq!(
                    trial(&**backend, std::slice::from_ref(&rule), seed).block_on().unwrap(),
                    None,
                    "on {backend}"
                );
            }
        }
    }
}

#[test]
fn the_cpu_equals_the_reference_under_every_kind_of_rule() {
    assert_state_trials(&cpu(), 0..16, 3);
    for cpu in Cpu::every_level(Some(1)).unwrap() {
        assert_state_trials(&CpuBackend(cpu).shared(), 20..22, 2);
    }
}

#[test]
fn the_gpu_equals_the_reference_under_every_kind_of_rule() {
    assert_state_trials(&gpu(), 30..34, 6);
    for page_tiles in [1, 3] {
        assert_state_trials(&shared_gpu().with_page_tiles(page_tiles).shared(), 30..32, 3);
    }
    assert_state_trials(&shared_gpu().as_a_card().shared(), 34..36, 3);
}

/// The trials' soups are smaller than a tile, and seldom have every mark beside every other.
#[test]
fn full_tiles_of_states_equal_the_reference() {
    let size = GridSize::new(260, 135).unwrap();
    for (rule, topology, generations) in [
        ("B2-a/S12Super", Topology::Wrap, 3),
        ("B01/S12VSuper", Topology::Closed, 3),
        ("B36/S23History", Topology::Open, 5),
        ("WireWorld", Topology::Wrap, 18),
        ("2345/24/6", Topology::Open, 19),
        ("LifeSuper", Topology::Open, 17),
        ("R9,C2,S150-170,200-210,B90-140,NC", Topology::Wrap, 2),
    ] {
        let rule: Rule = rule.parse().unwrap();
        let config = EngineConfig {
            grid: Grid::new(topology, size).unwrap(),
            cell_format: CellFormat::up_to(rule.last_state()),
        };
        let soup = Soup { last_state: rule.last_state(), ..Soup::new(size.rect(), 5, 0.5, Some(Rgb::BLACK)) };
        let stats = |backend: SharedBackend| {
            let mut engine = backend
                .engine(config, &StepParams { rule: rule.clone(), ..StepParams::default() }, &Task::unlimited().ledger)
                .unwrap();
            engine.edit(Edit::Soup(soup), &Task::unlimited()).block_on().unwrap();
            after(&mut engine, generations)
        };
        let [on_gpu, on_cpu, expected] = backends().map(stats);
        assert!(
            on_gpu == expected && on_cpu == expected && expected.0 > 999,
            "{rule}: {on_gpu:?}, {on_cpu:?}, {expected:?}"
        );
    }
}

/// These take the most turns of a shader's loops.
#[test]
fn the_gpu_equals_the_cpu_at_long_ranges() {
    for rule in [
        "R65,C3,S5000-6900,B3000-6850",
        "R130,C2,S9000-13650,B9000-13600,NN",
        "R40,C2,S2000-3900,B2000-3850,NL",
        "R500,C4,S500-800,B500-790,N+",
    ] {
        self_check(&shared_gpu().with_page_tiles(5), &*cpu(), &rule.parse().unwrap()).block_on().unwrap();
    }
    let odd_counts: Vec<String> = (0..2500).map(|count| (2 * count + 1).to_string()).collect();
    for shape in ["M", "N", "C"] {
        for counts in ["1000-2000".into(), odd_counts.join(",")] {
            let rule = &format!("R50,C2,S{counts},B{counts},N{shape}").parse().unwrap();
            self_check(&*gpu(), &*cpu(), rule).block_on().unwrap();
        }
    }
}

#[test]
fn tiles_of_states_sleep_until_a_change_reaches_them() {
    assert_blinkers_sleep("LifeInvestigator", 99);
    // On a GPU, blinkers in planes sleep only through deep passes.
    assert_blinkers_sleep("LifeHistory", 96);
}

fn assert_blinkers_sleep(rule: &str, generations: u64) {
    let rule: Rule = rule.parse().unwrap();
    let config =
        EngineConfig { grid: Grid::Wrap(GridSize::square(512)), cell_format: CellFormat::up_to(rule.last_state()) };
    let blinkers: Pattern = (-200..200i64).filter(|x| x & 63 < 3).map(|x| (Point::new(x, 127), Cell::ALIVE)).collect();
    let paste = |engine: &mut Box<dyn Engine>, cells| {
        engine.edit(Edit::Paste { cells, colour: None }, &Task::unlimited()).block_on()
    };
    let [on_gpu, on_cpu, expected] = backends().map(|backend| {
        let mut engine = backend
            .engine(config, &StepParams { rule: rule.clone(), ..StepParams::default() }, &Task::unlimited().ledger)
            .unwrap();
        paste(&mut engine, blinkers.clone()).unwrap();
        after(&mut engine, 64);
        let updates = engine.status().updates;
        let asleep = after(&mut engine, generations);
        assert!(engine.status().updates == updates || backend.kind() == EngineKind::Reference, "{backend}");
        paste(&mut engine, picture(".O/..O/OOO").moved(Point::new(-140, -12))).unwrap();
        (asleep, after(&mut engine, 700))
    });
    assert!(on_gpu == expected && on_cpu == expected);
}

#[test]
fn the_cpu_equals_the_reference_at_the_longest_range() {
    let params = StepParams { rule: "R500,C3,S2-3,B3".parse().unwrap(), ..StepParams::default() };
    let config =
        EngineConfig { grid: Grid::Wrap(GridSize::new(1100, 1001).unwrap()), cell_format: CellFormat::States(2) };
    let places = [[0, 0], [499, -480], [-520, 300], [130, 499]];
    let cells: Pattern = places.into_iter().map(|place| (Point::from(place), Cell::ALIVE)).collect();
    let [found, expected] = [cpu(), ReferenceBackend.shared()].map(|backend| {
        let mut engine = backend.engine(config, &params, &Task::unlimited().ledger).unwrap();
        engine.edit(Edit::Paste { cells: cells.clone(), colour: None }, &Task::unlimited()).block_on().unwrap();
        after(&mut engine, 1)
    });
    assert!(found == expected && expected.0 > 10_000);
}

#[test]
fn hashlife_equals_the_reference() {
    assert_trials(&hashlife(), 0..100);
}

#[test]
fn hashlife_equals_the_reference_under_every_rule_with_states() {
    let random_ones = (1..8).flat_map(|seed| other_rules(seed).unwrap()).filter(|rule| !matches!(rule, Rule::Range(_)));
    for (rule, first) in
        PLANE_RULES.into_iter().map(|rule| rule.parse().unwrap()).chain(random_ones).zip((0..).step_by(3))
    {
        for seed in first..first + 3 {
            assert_eq!(trial(&*hashlife(), std::slice::from_ref(&rule), seed).block_on().unwrap(), None);
        }
    }
}

#[test]
fn every_instruction_set_equals_the_reference() {
    for cpu in Cpu::every_level(Some(1)).unwrap() {
        assert_trials(&HashLifeBackend(cpu.clone()).shared(), 300..312);
        assert_trials(&CpuBackend(cpu).shared(), 300..336);
    }
}

/// The trials' soups are smaller than a tile, and the CPU takes short cuts where tiles are full.
#[test]
fn a_soup_of_many_full_tiles_equals_the_reference() {
    let size = GridSize::new(272, 400).unwrap();
    let black = Some(Rgb::BLACK);
    for (topology, scheme, rule, colour) in [
        (Topology::Open, Scheme::Black, "B3/S23", black),
        (Topology::Open, Scheme::Hybrid, "B3/S23", None),
        (Topology::Wrap, Scheme::Hybrid, "B368/S245", None),
        (Topology::Closed, Scheme::Rainbow, "B36/S23", None),
        (Topology::Open, Scheme::Black, "B02a3/S1c4", black),
        (Topology::Klein, Scheme::Hybrid, "B3/S2-i34q", None),
    ] {
        let config =
            EngineConfig { grid: Grid::new(topology, size).unwrap(), cell_format: CellFormat::Plain.suiting(scheme) };
        let params =
            StepParams { rule: rule.parse().unwrap(), colouring: Colouring { scheme, ..Colouring::default() } };
        let stats = |backend: SharedBackend| {
            let mut engine = engine_with(&backend, config, Edit::Soup(Soup::new(size.rect(), 5, 0.4, colour)));
            engine.configure(&params, 0).unwrap();
            after(&mut engine, 35)
        };
        let expected = stats(ReferenceBackend.shared());
        for backend in Cpu::every_level(None).unwrap().into_iter().map(|cpu| CpuBackend(cpu).shared()).chain([gpu()]) {
            assert_eq!(stats(backend.clone()), expected, "{scheme}, {rule}, {topology} on {backend}");
        }
    }
}

fn engine_with(backend: &SharedBackend, config: EngineConfig, cells: Edit) -> Box<dyn Engine> {
    let mut engine = backend.engine(config, &StepParams::default(), &Task::unlimited().ledger).unwrap();
    engine.edit(cells, &Task::unlimited()).block_on().unwrap();
    engine
}

fn after(engine: &mut Box<dyn Engine>, generations: u64) -> (u128, Option<Rect>, Digest) {
    engine.advance(generations, &Stop::default()).block_on().unwrap();
    (
        engine.status().population,
        engine.bounds().block_on().unwrap(),
        engine.digest(&Task::unlimited()).block_on().unwrap(),
    )
}

#[test]
fn soups_with_a_palette_or_a_symmetry_are_made_on_the_gpu_as_on_the_cpu() {
    let palettes: Vec<_> = Gradient::all_named().map(|(_, gradient)| Some(gradient)).chain([None, None]).collect();
    let extremes = Gradient::new(&[Rgb::BLACK, Rgb::new([255; 3])].repeat(8)).ok();
    let symmetries = ["C1", "C2_2", "C4_1", "D2_x", "D2_+1", "D4_+4", "D4_x1", "D8_4"];
    for (case, mut random) in teralife_core::testing::seeds(24).enumerate() {
        let symmetry: Symmetry = symmetries[case % symmetries.len()].parse().unwrap();
        let size = Point::new(random.i64(3..400), random.i64(3..400));
        let area = symmetry.area_within(size).moved(Point::new(-1, 1) * [0, 1 << 40][case % 2]);
        let mut gradient = if case % 8 == 0 { extremes } else { palettes[random.usize(..palettes.len())] };
        if let Some(gradient) = &mut gradient {
            gradient.region_size = std::num::NonZeroU32::new([0, 1, 50, 0, 160][case % 5]);
        }
        let (colour, cell_format) =
            if case % 5 == 4 { (Some(Rgb::BLACK), CellFormat::Plain) } else { (None, CellFormat::Coloured) };
        let soup = Soup { gradient, symmetry, ..Soup::new(area, random.u64(..), 0.37, colour) };
        // A rank makes only its own part of a soup.
        let soup =
            if case % 3 == 0 { Soup { area: Rect::new(area.min + area.size() / 2, area.max), ..soup } } else { soup };
        let config = EngineConfig { grid: Grid::Open, cell_format };
        let [on_gpu, on_cpu] =
            [gpu(), cpu()].map(|backend| after(&mut engine_with(&backend, config, Edit::Soup(soup)), 0));
        assert_eq!(on_gpu, on_cpu, "{soup:?}");
    }
}

/// Runs a world on the GPU and on the CPU, and compares them after each step.
fn assert_stores_agree(grid: Grid, cells: impl Fn() -> Edit, steps: &[u64]) {
    let config = EngineConfig { grid, cell_format: CellFormat::Plain };
    let mut engines = [gpu(), cpu()].map(|backend| engine_with(&backend, config, cells()));
    for &count in steps {
        let [gpu, cpu] = engines.each_mut().map(|engine| after(engine, count));
        assert_eq!(gpu, cpu, "{grid}, after a step of {count}");
    }
}

#[test]
fn an_endless_advance_is_stopped_from_another_thread_at_a_whole_generation() {
    let config = EngineConfig { grid: Grid::Wrap(GridSize::square(64)), cell_format: CellFormat::Plain };
    let glider = || Edit::Paste { cells: picture(".O./..O/OOO"), colour: None };
    for backend in backends() {
        let mut engine = engine_with(&backend, config, glider());
        let stop = Stop::default();
        while engine.status().generation == 0 {
            stop.withdraw();
            std::thread::scope(|threads| {
                threads.spawn(|| {
                    std::thread::sleep(std::time::Duration::from_millis(20));
                    stop.request();
                });
                engine.advance(1 << 60, &stop).block_on().unwrap();
            });
        }
        // The glider is back where it began every 256 generations.
        let expected = after(&mut engine_with(&cpu(), config, glider()), engine.status().generation % 256);
        assert_eq!(after(&mut engine, 0), expected, "{backend}");
    }
}

#[test]
fn a_cancelled_edit_changes_nothing() {
    let config = EngineConfig { grid: Grid::Open, cell_format: CellFormat::Plain };
    let area = Rect::centred(Point::splat(300));
    let cancelled = Task::unlimited();
    cancelled.progress.cancel.request();
    for backend in backends() {
        for start in ["", "OOO"] {
            let mut engine = engine_with(&backend, config, Edit::Paste { cells: picture(start), colour: None });
            let before = after(&mut engine, 0);
            let paste = Edit::Paste { cells: picture("//OO"), colour: None };
            for edit in [Edit::Soup(Soup::new(area, 1, 0.5, Some(Rgb::BLACK))), paste] {
                assert!(matches!(engine.edit(edit, &cancelled).block_on(), Err(teralife::Error::Interrupted)));
                assert_eq!(after(&mut engine, 2), before, "{backend}");
            }
        }
    }
}

/// Batches are long while the gliders keep all of the torus's tiles, and must stop being so before one is freed.
#[test]
fn long_batches_are_exact_while_tiles_come_and_go() {
    let mut gliders = picture(".O./..O/OOO");
    gliders.paste(&gliders.transformed(teralife_core::geometry::Isometry::UPSIDE_DOWN).moved(Point::new(-150, 40)));
    for (width, height) in [(256, 256), (512, 256), (300, 420), (512, 512)] {
        let grid = Grid::Wrap(GridSize::new(width, height).unwrap());
        let cells = || Edit::Paste { cells: gliders.clone().moved(Point::new(50, 0)), colour: None };
        assert_stores_agree(grid, cells, &[5000, 1, 3001]);
    }
}

#[test]
fn a_report_of_more_changes_than_were_expected_is_read_whole() {
    let size = GridSize::square(9000);
    let soup = Soup::new(size.rect(), 3, 0.5, Some(Rgb::BLACK));
    assert_stores_agree(Grid::Open, || Edit::Soup(soup), &[40]);
}
