use pollster::FutureExt;
use teralife_core::colour::{Rgb, Scheme};
use teralife_core::error::Error;
use teralife_core::geometry::{GridSize, Point, Topology};
use teralife_core::pattern::{Cell, CellFormat};
use teralife_core::testing::{picture, plenty, random_pattern, seeds};
use teralife_engine::{Backend, ReferenceBackend, SharedBackend};
use teralife_format::{Cells, Document};

use super::*;
use crate::testing::{Blocking, backends, cpu, open_gpu, tiled_backends, world_of};

fn after(world: &mut World, generations: u64) -> Pattern {
    world.step(generations).unwrap();
    world.cells(None).block_on().unwrap()
}

fn soup(backend: SharedBackend, side: u32, topology: Topology, scheme: Scheme) -> World {
    let size = Some(GridSize::square(side));
    let edges = Some(Edges::Named(topology));
    let scheme = Some(scheme);
    WorldFactory::new(
        crate::Scheduler::fixed(backend),
        plenty(),
        WorldOptions { size, edges, scheme, seed: Some(1), ..WorldOptions::default() },
    )
    .soup()
    .block_on()
    .unwrap()
}

#[test]
fn the_four_rules_of_life_hold() {
    let around: Vec<Point> = Rect::centred(Point::splat(3)).points().filter(|&cell| cell != Point::ZERO).collect();
    for backend in backends() {
        for (alive, neighbours) in [false, true].into_iter().flat_map(|alive| (0..=8).map(move |count| (alive, count)))
        {
            let cells = around[..neighbours].iter().copied().chain(alive.then_some(Point::ZERO));
            let mut world = world_of(&backend, Grid::Open, cells.map(|cell| (cell, Cell::ALIVE)).collect());
            let expected = match (alive, neighbours) {
                (true, ..2) => false,
                (true, 2 | 3) => true,
                (true, 4..) => false,
                (false, _) => neighbours == 3,
            };
            assert_eq!(after(&mut world, 1).cells().any(|(cell, _)| cell == Point::ZERO), expected);
        }
    }
}

#[test]
fn still_lifes_stay_and_oscillators_alternate() {
    let phases = [
        ("OO/OO", "OO/OO"),
        (".OO./O..O/.OO.", ".OO./O..O/.OO."),
        (".O./O.O/.O.", ".O./O.O/.O."),
        (".../OOO", ".O/.O/.O"),
        ("..../.OOO/OOO.", "..O./O..O/O..O/.O.."),
        ("OO../OO../..OO/..OO", "OO../O.../...O/..OO"),
    ];
    for backend in backends() {
        for (even, odd) in phases {
            let mut world = world_of(&backend, Grid::Open, picture(even));
            for (generations, phase) in
                [(1, odd), (1, even), (99, odd), (1, even), (1, odd), (1, even), (1, odd), (1, even)]
            {
                assert_eq!(after(&mut world, generations), picture(phase), "{even} on {backend}");
                assert_eq!(world.population(), picture(phase).population());
            }
        }
    }
}

#[test]
fn a_glider_goes_round_a_torus_and_across_its_corner() {
    for backend in backends() {
        for side in [8, 65, 256] {
            let grid = GridSize::square(side);
            let glider = picture(".O./..O/OOO").moved(grid.rect().max - 3);
            let mut world = world_of(&backend, Grid::Wrap(grid), glider.clone());
            assert_eq!(after(&mut world, 4).bounds(), Some(grid.rect()), "it is split over the corner");
            assert_eq!(after(&mut world, 8), glider.clone().placed_at(grid.rect().min));
            assert_eq!(after(&mut world, 4 * u64::from(side) - 12), glider);
        }
    }
}

#[test]
fn famous_methuselahs_have_their_populations() {
    let lidka = ".O/O.O/.O////////........O/......O.O/.....OO.O//....OOO";
    for backend in tiled_backends() {
        for (cells, generation, population) in
            [(".OO/OO/.O", 1103, 116), (".O/...O/OO..OOO", 5206, 633), (lidka, 30_000, 1623)]
        {
            assert_eq!(after(&mut world_of(&backend, Grid::Open, picture(cells)), generation).population(), population);
        }
    }
    assert_eq!(
        after(&mut world_of(&ReferenceBackend.shared(), Grid::Open, picture(".OO/OO/.O")), 1103).population(),
        116
    );
}

#[test]
fn each_scheme_colours_births_and_keeps_survivors() {
    let parents = [[255, 0, 1], [0, 10, 1], [0, 0, 0]].map(Rgb::new);
    let chosen = Rgb::new([7, 8, 9]);
    let births = [
        (Scheme::Black, Rgb::BLACK),
        (Scheme::Rainbow, Rgb::hue(6)),
        (Scheme::Rgb, chosen),
        (Scheme::Hybrid, Rgb::new([85, 3, 1])),
    ];
    for backend in backends() {
        for (scheme, born) in births {
            let mut world = world_of(
                &backend,
                Grid::Open,
                (-1..).map(|x| Point::X * x).zip(parents.map(Cell::in_colour)).collect(),
            );
            world.set_colouring(Colouring { scheme, rgb: chosen }).block_on().unwrap();
            let expected = [(Point::NEG_Y, born), (Point::ZERO, parents[1]), (Point::Y, born)];
            assert_eq!(
                after(&mut world, 1),
                expected.into_iter().map(|(point, colour)| (point, Cell::in_colour(colour))).collect(),
                "{scheme} on {backend}"
            );
        }
    }
}

#[test]
fn a_snapshot_of_an_area_has_just_its_cells() {
    for (mut random, backend) in seeds(12).zip(backends().into_iter().cycle()) {
        let pattern = random_pattern(&mut random, Rect::centred(Point::splat(300)), true);
        let corner = Point::new(random.i64(-150..150), random.i64(-150..150));
        let area = Rect::spanning(corner, -corner / 2);
        let inside: Pattern = pattern.cells().filter(|&(cell, _)| area.contains(cell)).collect();
        assert_eq!(world_of(&backend, Grid::Open, pattern).cells(Some(area)).block_on().unwrap(), inside);
    }
}

#[test]
fn a_world_that_has_outgrown_its_memory_can_be_cut_back_and_go_on() {
    for backend in tiled_backends() {
        let flags = WorldOptions { rule: Some("B1/S012345678".parse().unwrap()), ..WorldOptions::default() };
        let document = Document { header: Header::default(), cells: Cells::Placed(picture("O")), notices: Vec::new() };
        let mut world = WorldFactory::new(crate::Scheduler::fixed(backend), Task::within(200_000), flags)
            .load(document)
            .block_on()
            .unwrap();
        assert!(matches!(world.step(5000), Err(Error::OutOfMemory(_))));
        world.clear_area(Rect::centred(Point::splat(9999))).block_on().unwrap();
        world.add_cells(picture("O")).block_on().unwrap();
        assert_eq!(after(&mut world, 1).population(), 9);
    }
}

/// Users rely on these never changing.
#[test]
fn soups_and_digests_are_frozen() {
    for backend in backends() {
        let digests = [Scheme::Black, Scheme::Hybrid]
            .map(|scheme| soup(backend.clone(), 300, Topology::Wrap, scheme).digest().unwrap());
        assert_eq!(digests, ["4d8e56a057ed3bcf", "c875d4895ab70f94"]);
    }
}

#[test]
fn soups_of_many_states_are_frozen() {
    for backend in tiled_backends() {
        let digests = ["WireWorld", "345/2/4"].map(|rule| {
            let (size, rule) = (Some(GridSize::square(300)), rule.parse().ok());
            let options = WorldOptions { size, rule, seed: Some(1), ..WorldOptions::default() };
            let mut world = WorldFactory::new(crate::Scheduler::fixed(backend.clone()), Task::unlimited(), options)
                .soup()
                .block_on()
                .unwrap();
            world.step(2).unwrap();
            world.digest().unwrap()
        });
        assert_eq!(digests, ["8b400e84bae0e4bb", "f2959580faf81768"]);
    }
}

#[test]
fn the_colours_of_a_palette_are_frozen() {
    use teralife_core::gradient::Gradient;
    for (palette, width, digest) in [("aurora", 300, "98146d4c94cf27c9"), ("aurora:160", 700, "676b9c7473b28ad9")] {
        let gradient = Gradient::parse(palette, |name| Ok(Gradient::named(name).unwrap())).ok();
        let options =
            WorldOptions { size: GridSize::new(width, 300).ok(), seed: Some(1), gradient, ..WorldOptions::default() };
        for backend in backends() {
            let factory = WorldFactory::new(crate::Scheduler::fixed(backend), Task::unlimited(), options.clone());
            assert_eq!(factory.soup().block_on().unwrap().digest().unwrap(), digest);
        }
    }
}

#[test]
fn the_budget_counts_two_bits_for_a_cell_and_a_few_bytes_for_a_colour() {
    for backend in tiled_backends() {
        let [black, hybrid] =
            [Scheme::Black, Scheme::Hybrid].map(|scheme| soup(backend.clone(), 1024, Topology::Wrap, scheme));
        let bits = black.status().memory as f64 * 8.0 / 1024.0 / 1024.0;
        assert!((2.0..2.15).contains(&bits), "{bits}");
        let colour_bytes = if backend.adapter().is_some() { 4 * 1024 * 1024 } else { 5 * hybrid.population() };
        assert_eq!(u128::from(hybrid.status().memory - black.status().memory), colour_bytes);
    }
}

#[test]
fn tiles_exist_only_near_live_cells() {
    for backend in tiled_backends() {
        let mut gliders = picture(".O./..O/OOO");
        gliders.paste(&gliders.clone().moved(Point::new(400_000, -300_000)));
        for grid in [Grid::Open, Grid::Wrap(GridSize::square(1_000_000))] {
            let mut world = world_of(&backend, grid, gliders.clone());
            assert_eq!(after(&mut world, 4000), gliders.clone().moved(Point::splat(1000)));
            assert!(world.status().memory < CellFormat::Plain.bytes(30 * 2, 0));
        }
        let mut diehard = world_of(&backend, Grid::Open, picture("......O/OO/.O...OOO"));
        assert!(after(&mut diehard, 300).is_empty());
        assert_eq!(diehard.status().memory, 0);
    }
}

#[test]
fn a_small_grid_counts_only_its_own_cells_as_updates() {
    for backend in tiled_backends() {
        let mut world = world_of(&backend, Grid::Wrap(GridSize::square(16)), picture(".O./..O/OOO"));
        world.step(10).unwrap();
        assert_eq!(world.updates(), 16 * 16 * 10, "{backend}");
    }
}

#[test]
fn blocks_and_blinkers_sleep_but_in_rainbow() {
    let mut field = Pattern::default();
    for corner in Rect::centred(Point::splat(8)).points() {
        field.paste(&picture("OO/OO////OOO").moved(corner * 127));
    }
    for backend in tiled_backends() {
        let schemes = [Scheme::Black, Scheme::Rgb, Scheme::Hybrid, Scheme::Rainbow];
        for (scheme, stride) in schemes.into_iter().flat_map(|scheme| [(scheme, 1), (scheme, 16)]) {
            let mut world = world_of(&backend, Grid::Wrap(GridSize::square(1100)), field.clone());
            world.set_colouring(Colouring { scheme, rgb: Rgb::RED }).block_on().unwrap();
            for _ in 0..8 {
                world.step(stride).unwrap();
            }
            let before = world.updates();
            for _ in 0..4 {
                world.step(stride).unwrap();
            }
            assert_eq!(world.updates() == before, scheme != Scheme::Rainbow, "{scheme} on {backend}");
            assert_eq!(world.uncoloured_cells(None).block_on().unwrap(), field);
        }
    }
}

#[test]
fn ash_sleeps_through_steps_of_any_size() {
    let mut field = Pattern::default();
    for corner in Rect::centred(Point::splat(20)).points() {
        field.paste(&picture("OO/OO////OOO").moved(corner * 127));
    }
    for backend in tiled_backends() {
        for scheme in [Scheme::Black, Scheme::Hybrid] {
            let mut world = world_of(&backend, Grid::Open, field.clone());
            world.set_colouring(Colouring { scheme, rgb: Rgb::RED }).block_on().unwrap();
            for _ in 0..6 {
                world.step(17).unwrap();
            }
            let before = world.updates();
            for stride in [25, 100, 1, 16, 7, 2, 33] {
                world.step(stride).unwrap();
            }
            assert_eq!(world.updates(), before, "{scheme} on {backend}");
            assert_eq!(world.uncoloured_cells(None).block_on().unwrap(), field);
        }
    }
}

#[test]
fn colours_that_do_not_fit_stop_the_world_at_a_whole_generation() {
    let sparks = |task: Task| {
        let options = WorldOptions {
            size: Some(GridSize::square(700)),
            scheme: Some(Scheme::Hybrid),
            rule: Some("B1/S012345678".parse().unwrap()),
            density: Some(0.0002),
            seed: Some(1),
            ..WorldOptions::default()
        };
        WorldFactory::new(crate::Scheduler::fixed(cpu()), task, options).soup().block_on().unwrap()
    };
    let mut stopped = sparks(Task::within(1 << 20));
    assert!(stopped.step(200).unwrap_err().is_out_of_memory());
    assert!(stopped.step(200).is_err() && stopped.generation() > 0);

    let mut free = sparks(Task::unlimited());
    free.step(stopped.generation()).unwrap();
    assert_eq!(stopped.digest().unwrap(), free.digest().unwrap());
}

fn assert_as_the_reference(start: &Pattern, scheme: Scheme, generations: u64) {
    let [gpu, cpu, reference] = backends().map(|backend| {
        let mut world = world_of(&backend, Grid::Open, start.clone());
        world.set_colouring(Colouring { scheme, rgb: Rgb::RED }).block_on().unwrap();
        after(&mut world, generations)
    });
    assert!(gpu == reference && cpu == reference);
}

#[test]
fn a_glider_wakes_a_tile_through_its_corner() {
    let mut gliders = Pattern::default();
    for (index, start) in Rect::at(Point::ZERO, Point::new(4, 3)).points().enumerate() {
        for (row, turn) in [[1, 1], [1, -1], [-1, 1], [-1, -1]].map(Point::from).into_iter().enumerate() {
            // Each flies at a corner of its own, and is near enough from the start for all four tiles to exist.
            let corner = Point::new(index as i64, row as i64) * 512;
            let glider = picture(".O./..O/OOO").moved(Point::new(start.x + start.y, start.x + 1) - 28);
            let mirrored = |cell: Point| corner + cell * turn + turn.min(Point::ZERO);
            gliders.paste(&glider.cells().map(|(cell, colour)| (mirrored(cell), colour)).collect());
        }
    }
    assert_as_the_reference(&gliders, Scheme::Black, 160);
}

#[test]
fn colour_alone_wakes_a_tile_as_it_seeps_along_an_oscillator() {
    let mut poles = Pattern::default();
    for shift in 3..9 {
        let pole = picture("OO/O.O//..O.O//....O.O//......O.O/.......OO");
        let corner = Point::new(512 * shift - shift, 40);
        poles.paste(
            &pole
                .cells()
                .map(|(cell, _)| (corner + cell, Cell::in_colour(if cell.x < 2 { Rgb::RED } else { Rgb::BLACK })))
                .collect(),
        );
    }
    assert_as_the_reference(&poles, Scheme::Hybrid, 60);
}

/// Old soups are mostly asleep, with gliders that wake them: more than the reference could run in a test.
#[test]
fn the_two_stores_agree_on_old_soups() {
    for (side, topology, scheme) in [
        (700, Topology::Wrap, Scheme::Black),
        (300, Topology::Open, Scheme::Black),
        (270, Topology::Closed, Scheme::Hybrid),
    ] {
        let mut worlds = tiled_backends().map(|backend| soup(backend, side, topology, scheme));
        for generations in [1001, 2000, 1, 1, 1, 333] {
            let [gpu, cpu] = worlds.each_mut().map(|world| after(world, generations));
            assert!(gpu == cpu, "{topology} {scheme}");
        }
    }
}

#[test]
fn a_world_that_outgrows_its_memory_stops_whole() {
    for backend in tiled_backends() {
        let rule = Some("B1/S012345678".parse().unwrap());
        let seed = || Document {
            header: Header { rule: rule.clone(), ..Header::default() },
            cells: Cells::Placed(picture("O")),
            notices: Vec::new(),
        };
        let mut world =
            WorldFactory::new(crate::Scheduler::fixed(backend), Task::within(200_000), WorldOptions::default())
                .load(seed())
                .block_on()
                .unwrap();
        assert!(matches!(world.step(5000), Err(Error::OutOfMemory(_))));
        let generation = world.generation();
        assert!((100..1000).contains(&generation));
        let mut unlimited = WorldFactory::new(crate::Scheduler::fixed(cpu()), plenty(), WorldOptions::default())
            .load(seed())
            .block_on()
            .unwrap();
        assert_eq!(world.cells(None).block_on().unwrap(), after(&mut unlimited, generation));
        assert!(world.step(1).is_err() && world.generation() == generation);
    }
}

#[test]
fn a_change_beyond_memory_leaves_the_world_as_it_was() {
    for backend in tiled_backends() {
        let options = WorldOptions {
            size: Some(GridSize::square(256)),
            edges: Some(Edges::Named(Topology::Open)),
            seed: Some(1),
            ..WorldOptions::default()
        };
        let mut world = WorldFactory::new(crate::Scheduler::fixed(backend), Task::within(200_000), options.clone())
            .soup()
            .block_on()
            .unwrap();
        let mut twin = WorldFactory::new(crate::Scheduler::fixed(cpu()), plenty(), options).soup().block_on().unwrap();
        let scattered: Pattern = (0..99).map(|i| (Point::splat(i * 1000), Cell::ALIVE)).collect();
        assert!(matches!(world.add_cells(scattered).block_on(), Err(Error::TooLarge { .. })));
        assert!(matches!(
            world.set_colouring(Colouring { scheme: Scheme::Hybrid, rgb: Rgb::RED }).block_on().map(drop),
            Err(Error::TooLarge { .. })
        ));
        assert_eq!(after(&mut world, 50), after(&mut twin, 50));
    }
}

#[test]
fn a_lost_device_and_a_failed_allocation_are_typed_errors() {
    let backend = open_gpu();
    let gpu = backend.gpu().clone();
    let mut world = soup(backend.shared(), 200, Topology::Open, Scheme::Black);
    world.step(10).unwrap();
    assert!(gpu.allocating(|| gpu.word_texture("too large", glam::UVec2::splat(1 << 20))).block_on().is_err());
    world.step(10).unwrap();
    gpu.device.destroy();
    assert!(matches!(world.step(100), Err(Error::Gpu(_))));
    assert!(matches!(world.digest(), Err(Error::Gpu(_))));
    assert!(matches!(world.cells(None).block_on(), Err(Error::Gpu(_))));
}

#[test]
fn a_symmetric_soup_has_its_symmetry_and_no_other_on_every_engine() {
    use strum::VariantArray;
    use teralife_core::geometry::Isometry;
    use teralife_core::symmetry::Symmetry;

    for (&symmetry, size) in Symmetry::VARIANTS.iter().flat_map(|kind| [(kind, [41, 41]), (kind, [140, 43])]) {
        let size = GridSize::new(size[0], size[1]).ok();
        let scheme = Some(Scheme::Hybrid);
        let options = WorldOptions { size, scheme, seed: Some(1), symmetry: Some(symmetry), ..WorldOptions::default() };
        let [cells, others @ ..] = backends().map(|backend| {
            let mut world = WorldFactory::new(crate::Scheduler::fixed(backend), plenty(), options.clone())
                .soup()
                .block_on()
                .unwrap();
            world.cells(None).block_on().unwrap()
        });
        assert!(others.iter().all(|other| *other == cells), "{symmetry}");
        let bounds = cells.bounds().unwrap();
        assert!((0.4..0.6).contains(&(cells.population() as f64 / bounds.area() as f64)));
        for isometry in &Isometry::ALL[1..] {
            let image = |cell: Point| bounds.min + isometry.within(cell - bounds.min, bounds.size());
            let is_kept = cells.cells().all(|(cell, colour)| cells.get(image(cell)) == Some(colour));
            assert_eq!(is_kept, symmetry.isometries().contains(isometry), "{symmetry} under {isometry:?}");
        }
        // The number in a name is that of the cells that meet at the centre.
        let at_centre = |side: u64| 2 - side % 2;
        let name = symmetry.to_string();
        if let Some(number) = name.chars().skip(2).find_map(|symbol| symbol.to_digit(10)) {
            let across = if name.starts_with("D2") { 1 } else { at_centre(bounds.width()) };
            assert_eq!(across * at_centre(bounds.height()), u64::from(number), "{symmetry}");
        }
    }
}
