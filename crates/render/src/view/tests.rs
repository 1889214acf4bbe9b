use glam::{IVec2, UVec2};
use pollster::FutureExt;
use teralife_core::colour::Rgb;
use teralife_core::geometry::{Grid, Lattice, Point, Rect};
use teralife_core::pattern::Cell;
use teralife_core::rule::Rule;
use teralife_core::testing::{picture, random_pattern, seeds};
use teralife_engine::{SampleGrid, SharedBackend};
use teralife_world::World;
use teralife_world::testing::{Blocking, backends, shared_gpu, tiled_backends, world_of};

use super::*;

fn image(renderer: &mut Renderer, world: &mut World, viewport: Viewport) -> RgbaImage {
    let samples = renderer.sample(world, viewport.sample_grid).block_on().unwrap();
    renderer.image(samples, viewport, world.generation()).block_on().unwrap()
}

#[test]
fn every_engine_draws_the_same_pixels() {
    let paints = [Paint::Transparent, Paint::Named(2), Paint::Exact(0x102030), Paint::Exact(0xffffff)];
    for (case, mut random) in seeds(40).enumerate() {
        let pattern = random_pattern(&mut random, Rect::centred(Point::splat(300)), case % 2 == 0);
        let palette = Palette { alive: paints[random.usize(..4)], dead: paints[random.usize(..4)], ..Palette::LIGHT };
        let mut camera = Camera::new(Zoom(0), UVec2::new(random.u32(1..200), random.u32(1..200)));
        let cell = pattern.cells().next().unwrap().0;
        camera.fit(Rect::spanning(cell, cell), Zoom(0));
        camera.zoom_by(case as i32 / 2 - 14);
        camera.zoom_at([1.0, 1.3, 0.8][case % 3], IVec2::ZERO);
        let [gpu, cpu, reference] = backends().map(|backend| {
            image(
                &mut Renderer::new(palette, None),
                &mut world_of(&backend, Grid::Open, pattern.clone()),
                camera.viewport(),
            )
        });
        assert!(gpu == reference && cpu == reference, "case {case}");
        assert!(reference == image_of_pattern(&pattern, &Rule::LIFE, camera.viewport(), palette));
    }
}

/// Two renderers with the same look, of which the first works on the GPU.
fn on_gpu_and_on_cpu(make: impl Fn() -> Renderer) -> [Renderer; 2] {
    [Renderer { card: Card::OfTheWindow(shared_gpu().gpu().clone()), ..make() }, make()]
}

fn on_host(pixels: Pixels) -> Vec<u8> {
    match pixels {
        Pixels::Gpu(pixels) => pixels.to_host().block_on().unwrap(),
        Pixels::Host(_) => panic!("the GPU has not shaded it"),
    }
}

#[test]
fn the_gpu_shades_as_the_cpu_does_with_any_look_trails_and_water_under_a_moving_camera() {
    let paints = [Paint::Transparent, Paint::Named(2), Paint::Exact(0x102030), Paint::Exact(0xffffff)];
    for (case, mut random) in seeds(24).enumerate() {
        let cells = random_pattern(&mut random, Rect::centred(Point::splat(300)), case % 3 == 0);
        let mut world = world_of(&tiled_backends()[case % 2], Grid::Open, cells);
        if case % 3 == 1 {
            world.set_rule("345/2/4".parse().unwrap()).block_on().unwrap();
        }
        let palette = Palette { alive: paints[random.usize(..4)], dead: paints[random.usize(..4)], ..Palette::LIGHT };
        let (length, has_water) = (random.u32(0..9), random.bool());
        let glow = if case % 4 == 3 { random.f32() * 2.0 } else { 0.0 };
        let look = Look { cells: [CellShape::Square, CellShape::Round, CellShape::Gap][case / 2 % 3], glow };
        let mut renderers = on_gpu_and_on_cpu(|| Renderer {
            trails: Trails::new(length),
            look,
            ..Renderer::new(palette, has_water.then(|| Water::new(7)))
        });
        let mut camera = Camera::new(
            Zoom(random.i32(if look == Look::default() { -9..3 } else { -1..4 })),
            UVec2::new(random.u32(1..200), random.u32(1..200)),
        );
        for frame in 0..12 {
            camera.pan(IVec2::new(random.i32(-3..4), random.i32(-3..4)));
            camera.zoom_at([1.0, 1.0, 1.3, 0.6][random.usize(..4)], IVec2::ZERO);
            world.step(random.u64(1..3)).unwrap();
            let viewport = if frame % 3 == 0 { camera.viewport().magnified(1) } else { camera.viewport() };
            let generation = world.generation();
            let mut samples = || world.sample(viewport.sample_grid, &palette.states(world.rule())).block_on().unwrap();
            for renderer in &mut renderers {
                renderer.observe(samples(), viewport.sample_grid, generation).block_on().unwrap();
            }
            let [on_gpu, on_cpu] = &mut renderers;
            let expected = on_cpu.image(samples(), viewport, generation).block_on().unwrap().into_raw();
            // A still brings the trails and the water to the host, and they go back with the next frame.
            let (found, tolerance) = match frame {
                7 => (on_gpu.image(samples(), viewport, generation).block_on().unwrap().into_raw(), 0),
                _ => (
                    on_host(on_gpu.pixels(samples(), viewport, generation).block_on().unwrap()),
                    u8::from(!viewport.is_sharp() || look.shaping(viewport.scale()) > 0.0) + u8::from(glow > 0.0),
                ),
            };
            let most = found.iter().zip(&expected).map(|(found, expected)| found.abs_diff(*expected)).max();
            assert!(
                found.len() == expected.len() && most <= Some(tolerance),
                "{most:?} in frame {frame} of case {case}"
            );
        }
    }
}

#[test]
fn a_far_view_of_more_cells_than_a_word_can_sum_is_the_same_on_the_gpu() {
    let row: Pattern = Rect::at(Point::ZERO, Point::splat(128)).points().map(|cell| (cell, Cell::ALIVE)).collect();
    let block = row.into_blocks().next().unwrap().1;
    let full: Pattern = Rect::at(Point::ZERO, Point::splat(70)).points().map(|coord| (coord, block.clone())).collect();
    let [on_gpu, on_cpu] = tiled_backends().map(|backend| {
        let mut world = world_of(&backend, Grid::Open, full.clone());
        [14, 20, 40].map(|shift| {
            let grid = SampleGrid { area: Rect::centred(Point::splat(2)), shift };
            world
                .sample(grid, &teralife_engine::StateColours::two_state(Rgb::new([255, 254, 1])))
                .block_on()
                .unwrap()
                .into_host()
                .block_on()
                .unwrap()
        })
    });
    assert!(on_gpu == on_cpu && on_cpu[0][3].coverage() > 70);
}

#[test]
fn a_cell_is_a_square_of_its_colour() {
    let image = image_of_pattern(
        &picture("O./.O"),
        &Rule::LIFE,
        Viewport::of_region("0,0,2,2".parse().unwrap(), Zoom(1)),
        Palette::LIGHT,
    );
    let rows: Vec<Vec<u8>> = image.rows().map(|row| row.map(|pixel| pixel[0]).collect()).collect();
    assert_eq!(rows, [[0, 0, 255, 255], [0, 0, 255, 255], [255, 255, 0, 0], [255, 255, 0, 0]]);
}

#[test]
fn a_cell_of_any_lattice_and_at_any_angle_is_drawn_where_the_camera_finds_it_and_with_its_area() {
    for (case, mut random) in seeds(40).enumerate() {
        let lattice = [Lattice::Hexagonal, Lattice::Triangular, Lattice::Square][case % 3];
        let cell = Point::new(random.i64(-1 << 50..1 << 50), random.i64(-99..99));
        let mut camera = Camera::new(Zoom(4), UVec2::new(random.u32(120..200), random.u32(120..200)));
        camera.lattice = lattice;
        camera.set_angle(if case % 2 == 0 { 0.0 } else { 360.0 * random.f64() });
        camera.look_at(Rect::spanning(cell, cell));
        camera.zoom_at(1.0 + random.f64(), (camera.size / 2).as_ivec2());
        camera.pan(IVec2::new(random.i32(-30..30), random.i32(-30..30)));
        let image = image_of_pattern(&picture("O").moved(cell), &Rule::LIFE, camera.viewport(), Palette::LIGHT);
        let mut area = 0.0;
        for (x, y, pixel) in image.enumerate_pixels() {
            let is_on_cell = camera.cell_at(UVec2::new(x, y).as_ivec2()) == cell;
            assert!(pixel[0] != if is_on_cell { 255 } else { 0 }, "case {case}");
            area += f64::from(255 - pixel[0]) / 255.0;
        }
        let expected = lattice.to_screen().determinant() * camera.scale().powi(2);
        assert!((area / expected - 1.0).abs() < 0.04, "{area} for {expected}");
    }
}

#[test]
fn a_quarter_turn_is_clockwise_and_as_sharp_as_none() {
    let (cells, region) = (picture("OO../O..O"), "0,0,4,2".parse().unwrap());
    for scale in [0.5, 1.0, 3.0] {
        let [upright, turned] = [0.0, 90.0].map(|angle| {
            let framing = crate::export::Framing { scale: Some(Scale(scale)), angle, ..Default::default() };
            image_of_pattern(
                &cells,
                &Rule::LIFE,
                framing.viewport(Some(region), Lattice::Square).unwrap(),
                Palette::LIGHT,
            )
        });
        assert_eq!(turned, image::imageops::rotate90(&upright));
    }
}

#[test]
fn a_shape_has_its_area_wherever_it_lies_among_the_pixels_and_a_glow_keeps_the_light() {
    let mut world = world_of(&tiled_backends()[1], Grid::Open, picture("O"));
    let mut random = fastrand::Rng::with_seed(1);
    for (cells, share) in [(CellShape::Gap, 1.0), (CellShape::Round, std::f64::consts::FRAC_PI_4)] {
        for glow in [0.0, 0.5] {
            let (scale, centre) = (9.0 + 4.0 * random.f64(), Place::at(Point::ZERO).moved([random.f64(), 0.3].into()));
            let viewport = Shot { centre, scale, lattice: Lattice::Square, angle: 0.0 }.viewport(UVec2::splat(200));
            let palette = Palette { alive: Paint::Exact(0xc0c0c0), dead: Paint::Exact(0), ..Palette::LIGHT };
            let mut renderer = Renderer { look: Look { cells, glow }, ..Renderer::new(palette, None) };
            let pixels = crate::export::draw_frame(&mut world, &mut renderer, viewport).block_on().unwrap();
            let area = pixels.chunks(4).map(|pixel| f64::from(pixel[0]) / 192.0).sum::<f64>();
            let expected = share * (scale * 7.0 / 8.0).powi(2) * f64::from(1.0 + glow);
            assert!((area / expected - 1.0).abs() < 0.06, "{area} for {expected}");
        }
    }
}

#[test]
fn denser_is_darker_and_a_lone_glider_shows_at_any_zoom_also_beside_a_dense_world() {
    let viewport = Viewport::of_region("0,0,10,1".parse().unwrap(), Zoom(-1));
    let steps = image_of_pattern(&picture("..O.OOOOOO/......O.OO"), &Rule::LIFE, viewport, Palette::LIGHT);
    assert!(steps.pixels().map(|pixel| pixel[0]).is_sorted_by(|a, b| a > b) && steps[(4, 0)][0] == 0);

    let glider = picture(".O./..O/OOO");
    for zoom in -60..0 {
        let viewport = Viewport::of_region("0,0,1,1".parse().unwrap(), Zoom(zoom));
        assert!(image_of_pattern(&glider, &Rule::LIFE, viewport, Palette::LIGHT)[(0, 0)][0] <= 160);
    }
    let mut both: Pattern =
        Rect::at(Point::X * 256, Point::splat(256)).points().map(|cell| (cell, Cell::ALIVE)).collect();
    both.paste(&glider);
    let viewport = Viewport::of_region("0,0,512,256".parse().unwrap(), Zoom(-8));
    assert!(image_of_pattern(&both, &Rule::LIFE, viewport, Palette::LIGHT)[(0, 0)][0] <= 180);
}

#[test]
fn a_sparse_world_is_bright_and_keeps_its_hue_however_far_out() {
    let orange = Rgb::new([255, 128, 0]);
    let area = Rect::at(Point::ZERO, Point::splat(512));
    let ash: Pattern = area
        .points()
        .filter(|cell| cell.x % 8 == 0 && cell.y % 4 == 0)
        .map(|cell| (cell, Cell::in_colour(orange)))
        .collect();
    let palette = Palette { dead: Paint::Exact(0), ..Palette::DARK };
    for zoom in [-2, -4, -7] {
        let [red, green, blue, _] =
            image_of_pattern(&ash, &Rule::LIFE, Viewport::of_region(area, Zoom(zoom)), palette)[(0, 0)].0;
        assert!(red > 215 && (red / 2).abs_diff(green) <= 1 && blue == 0, "{red},{green} at {zoom}");
    }
}

#[test]
fn the_exposure_of_a_film_follows_a_jump_in_density_by_degrees() {
    let viewport = Viewport::of_region("0,0,16,16".parse().unwrap(), Zoom(-4));
    let meter_of = |coverage| {
        let mut meter = Meter::default();
        meter.add(&[Sample::default().with_coverage(coverage)]);
        meter
    };
    let mut exposure = Exposure::default();
    exposure.is_steady = true;
    exposure.adapt(&meter_of(128), 0);
    let mut strengths = Vec::new();
    for generation in 0..80 {
        exposure.adapt(&meter_of(8), generation);
        strengths.push(exposure.strengths(viewport)[8 * 16]);
    }
    assert!(strengths.is_sorted() && strengths.windows(2).all(|pair| pair[1] - pair[0] < 12));
    assert!(strengths[0] < 110 && strengths[79] > 215, "{strengths:?}");
}

#[test]
fn at_any_scale_a_pixel_is_the_mean_of_the_area_under_it() {
    for mut random in seeds(60) {
        let pattern = random_pattern(&mut random, Rect::at(Point::ZERO, Point::splat(24)), false);
        let side = 1.0 + 3.0 * random.f64();
        let offset = glam::DVec2::new(random.f64(), random.f64()) * 5.0;
        let image = image_of_pattern(
            &pattern,
            &Rule::LIFE,
            Viewport::new(Point::ZERO, 0, side, offset, UVec2::splat(24)),
            Palette::LIGHT,
        );
        for (x, y, pixel) in image.enumerate_pixels() {
            let corner = UVec2::new(x, y).as_dvec2() + offset;
            let overlap = |cell: Point| {
                let from = cell.as_dvec2() * side;
                ((from + side).min(corner + 1.0) - from.max(corner)).max(glam::DVec2::ZERO).element_product()
            };
            let covered: f64 = pattern.cells().map(|(cell, _)| overlap(cell)).sum();
            assert!((f64::from(255 - pixel[0]) - 255.0 * covered).abs() < 2.0, "{x}, {y} at {side}");
        }
    }
}

#[test]
fn a_dead_cell_fades_in_its_colour_for_so_many_generations_and_stays_put_when_the_view_moves() {
    let mut world = world_of(
        &teralife_world::testing::cpu(),
        Grid::Open,
        Pattern::from_iter([(Point::ZERO, Cell::in_colour(Rgb::new([0, 200, 0])))]),
    );
    let palette = Palette { dead: Paint::Exact(0), ..Palette::DARK };
    let mut renderer = Renderer { trails: Trails::new(4), ..Renderer::new(palette, None) };
    let mut greens = Vec::new();
    for left in 0..7 {
        let viewport = Viewport::of_region(Rect::at(Point::new(-left, 0), Point::new(8, 1)), Zoom(0));
        let [red, green, blue, _] = image(&mut renderer, &mut world, viewport)[(left as u32, 0)].0;
        assert_eq!([red, blue], [0, 0]);
        greens.push(green);
        world.step(1).unwrap();
    }
    assert_eq!(greens, [200, 120, 67, 30, 8, 0, 0]);
}

#[test]
fn a_far_view_follows_steps_and_edits() {
    let viewport = Viewport::of_region(Rect::centred(Point::splat(2048)), Zoom(-5));
    for backend in tiled_backends() {
        let mut start = picture("OO../OO../..OO/..OO").moved(Point::splat(-500));
        start.paste(&picture(".O./..O/OOO").moved(Point::splat(120)));
        let mut world = world_of(&backend, Grid::Open, start);
        let mut renderer = Renderer::new(Palette::DARK, None);
        for round in 0..24 {
            world.step([1, 1, 1, 1, 1, 64][round % 6]).unwrap();
            if round % 7 == 6 {
                world.add_cells(picture("OO/OO").moved(Point::new(-490, round as i64 * 3 - 490))).block_on().unwrap();
            }
            let expected =
                image_of_pattern(&world.cells(None).block_on().unwrap(), &Rule::LIFE, viewport, Palette::DARK);
            assert!(image(&mut renderer, &mut world, viewport) == expected, "round {round} on {backend}");
        }
    }
}

#[test]
fn zooming_keeps_the_cell_under_the_cursor_anywhere() {
    for mut random in seeds(200) {
        let mut camera = Camera::new(Zoom(0), UVec2::new(801, 600));
        let cell = Point::new(-1, 1) << random.u32(0..60);
        camera.fit(Rect::spanning(cell, cell), Zoom(random.i32(0..=6)));
        let pixel = IVec2::new(random.i32(0..801), random.i32(0..600));
        let under = camera.cell_at(pixel);
        camera.zoom_at(Zoom(random.i32(0..4)).scale() / camera.scale(), pixel);
        assert_eq!(camera.cell_at(pixel), under);
        assert_eq!(camera.cell_at(camera.pixel_of(under).as_ivec2()), under);
        let viewport = camera.viewport();
        assert_eq!(
            viewport.corner()
                + ((pixel.as_uvec2() + viewport.offset.as_uvec2()) >> camera.zoom().magnify()).as_i64vec2(),
            under
        );
    }
}

#[test]
fn at_any_scale_the_samples_cover_the_view_and_a_pixel_lies_on_its_cell() {
    for mut random in seeds(500) {
        let mut camera = Camera::new(Zoom(0), UVec2::new(random.u32(1..2000), random.u32(1..2000)));
        let corner = Point::new(-1, 1) << random.u32(0..59);
        let region = Rect::at(corner, Point::new(random.i64(1..9), random.i64(1..9)) << random.u32(0..40));
        camera.fill(region, Camera::CLOSEST);
        let taken = region.size().as_dvec2() * camera.scale() / camera.size.as_dvec2();
        assert!(taken.max_element() <= 1.0 && (taken.max_element() > 0.85 || camera.scale() == Camera::CLOSEST));

        let SampleGrid { area, shift } = camera.viewport().sample_grid;
        assert!(camera.pixel_of_square(area.min, shift).max_element() <= 1e-6);
        assert!((camera.pixel_of_square(area.max, shift) - camera.size.as_dvec2()).min_element() >= -1e-3);
        let pixel = IVec2::new(random.i32(0..2000), random.i32(0..2000));
        let within = pixel.as_dvec2() + 0.5 - camera.pixel_of(camera.cell_at(pixel));
        assert!(within.min_element() > -1e-6 && within.max_element() < camera.scale().max(1.5));
        if camera.scale().fract() == 0.0 {
            assert_eq!(camera.pixel_of(corner).fract(), glam::DVec2::ZERO);
        }
    }
}

const POND: usize = 128;

fn water_frames(backend: &SharedBackend, cells: Pattern, frames: usize) -> Vec<Vec<bool>> {
    let viewport = Viewport::of_region(Rect::at(Point::ZERO, Point::splat(POND as i64)), Zoom(0));
    let mut world = world_of(backend, Grid::Open, cells);
    let renderers = on_gpu_and_on_cpu(|| Renderer::new(Palette::LIGHT, Some(Water::new(5))));
    let mut renderer = renderers.into_iter().nth(backend.adapter().is_none().into()).unwrap();
    let frame = |_| {
        world.step(1).unwrap();
        let samples = world.sample(viewport.sample_grid, &Palette::LIGHT.states(&Rule::LIFE)).block_on().unwrap();
        renderer.observe(samples, viewport.sample_grid, world.generation()).block_on().unwrap();
        image(&mut renderer, &mut world, viewport).pixels().map(|pixel| pixel.0 == water::COLOURS[1]).collect()
    };
    (0..frames).map(frame).collect()
}

/// The original, which takes its picks one after another.
fn sequential_frames(frames: usize) -> Vec<Vec<bool>> {
    let mut random = fastrand::Rng::with_seed(5);
    let mut white = vec![false; POND * POND];
    let frame = |_| {
        for _ in 0..water::PICKS {
            let x = random.usize(..POND);
            let y = random.usize(..POND);
            let writes: &[(isize, isize, bool)] = match (white[y * POND + x], random.u32(..water::SPARKLE_ODDS)) {
                (true, _) => &[(-1, 0, true), (1, 0, true)],
                (false, 0) => &[(0, -1, false), (0, 1, false), (-1, 0, true), (0, 0, true), (1, 0, true)],
                (false, _) => &[(0, -1, false), (0, 1, false), (-1, 0, false), (1, 0, false)],
            };
            for &(right, down, is_white) in writes {
                let x = x.wrapping_add_signed(right);
                let y = y.wrapping_add_signed(down);
                if x < POND && y < POND {
                    white[y * POND + x] = is_white;
                }
            }
        }
        white.clone()
    };
    (0..frames).map(frame).collect()
}

#[test]
fn water_is_the_same_everywhere_and_settles_as_the_original_does() {
    let [gpu, cpu] = tiled_backends().map(|backend| water_frames(&backend, Pattern::default(), 1500));
    assert!(gpu == cpu);
    for frames in [cpu, sequential_frames(1500)] {
        let count = |counts: &dyn Fn(&[bool], usize) -> bool| {
            frames[200..]
                .iter()
                .map(|white| (0..white.len()).filter(|&at| white[at] && counts(white, at)).count())
                .sum::<usize>() as f64
        };
        let white = count(&|_, _| true);
        let width = white / count(&|white, at| at % POND == 0 || !white[at - 1]);
        let height = white / count(&|white, at| at < POND || !white[at - POND]);
        let share = white / (1300 * POND * POND) as f64;
        assert!((share / 0.0076 - 1.0).abs() < 0.1, "{share}");
        assert!((width - 1.9).abs() < 0.1 && (height - 1.0).abs() < 0.03, "{width} by {height}");
    }
}

#[test]
fn a_live_cell_makes_ripples_beside_it() {
    let [gpu, cpu] =
        tiled_backends().map(|backend| water_frames(&backend, picture("OO/OO").moved(Point::splat(64)), 600));
    assert!(gpu == cpu);
    let whiteness = |x: usize| cpu.iter().filter(|white| white[64 * POND + x] || white[65 * POND + x]).count();
    assert!(whiteness(63).min(whiteness(66)) > 120 && whiteness(20) < 40);
}
