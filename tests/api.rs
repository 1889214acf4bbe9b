//! The library, as a program sees it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use teralife::{Backend, EngineKind, Error, Kind, Pattern, Rect, Scheme, Topology, Transform, World, WorldBuilder};

fn on_each_engine() -> Vec<WorldBuilder> {
    let mut engines = vec![EngineKind::Auto, EngineKind::Cpu, EngineKind::Reference, EngineKind::HashLife];
    engines.extend(cfg!(feature = "gpu").then_some(EngineKind::Gpu));
    engines.into_iter().map(|engine| World::builder().backend(&Backend::open(engine).unwrap())).collect()
}

fn rect(x: i64, y: i64, width: u64, height: u64) -> Rect {
    Rect::from_corner(x, y, width, height).unwrap()
}

fn refusal<T>(outcome: Result<T, Error>) -> String {
    outcome.err().expect("it is refused").to_string()
}

#[test]
fn values_can_go_to_other_threads() {
    fn shared<T: Send + Sync + Clone>() {}
    shared::<WorldBuilder>();
    shared::<Pattern>();
    let backend = Backend::with_threads(EngineKind::Cpu, 1).unwrap();
    assert!(backend.to_string().ends_with("1 thread"));
    let digest = || World::builder().backend(&backend).grid_size(300, 300).soup(0.5, 1).unwrap().digest().unwrap();
    std::thread::scope(|scope| {
        for thread in [scope.spawn(digest), scope.spawn(digest)] {
            assert_eq!(thread.join().unwrap(), "4d8e56a057ed3bcf");
        }
    });
}

#[test]
fn a_pattern_goes_to_and_from_cells_and_text() {
    let cells = [(-200, -3), (5, -3), (-1, 0), (1 << 40, 7)];
    let pattern = Pattern::from_cells(cells.into_iter().rev().chain(cells)).unwrap();
    assert_eq!(pattern.to_cells().unwrap(), cells);
    assert_eq!(pattern.to_rle().unwrap().parse::<Pattern>().unwrap(), pattern);
    assert_eq!([pattern.get(5, -3), pattern.get(5, -2), pattern.get(i64::MIN, i64::MAX)], [1, 0, 0]);
    assert_eq!(Pattern::open("glider").unwrap(), ".O\n..O\nOOO".parse().unwrap());
    assert!(refusal(Pattern::from_cells([(i64::MAX, 0)])).contains("2^60"));
    assert!(refusal(pattern.moved(i64::MIN, 0)).contains("2^60"));
    assert!(matches!("x = 3, y = 1\n3 o!".parse::<Pattern>(), Err(Error::Syntax { line: 2, .. })));
}

#[test]
fn each_transform_does_what_it_is_called() {
    let shape: Pattern = "OOO\nO..".parse().unwrap();
    let expected = ["OOO/O..", "OO/.O/.O", "..O/OOO", "O./O./OO", "OOO/..O", "O../OOO", "OO/O./O.", ".O/.O/OO"];
    for (transform, picture) in Transform::ALL.into_iter().zip(expected) {
        let expected: Pattern = picture.replace('/', "\n").parse().unwrap();
        assert_eq!(shape.moved(7, 9).unwrap().transformed(transform).unwrap(), expected.moved(7, 9).unwrap());
    }
}

#[test]
fn states_are_kept_through_pastes_and_refused_where_they_have_no_place() {
    let mut pattern = Pattern::from_cells([(3, 0)]).unwrap();
    pattern.paste(&"x = 3, y = 1, rule = WireWorld\nBAC!".parse().unwrap()).unwrap();
    assert!(pattern.to_rle().unwrap().ends_with("rule = WireWorld\nBACA!\n"));
    assert!(refusal(pattern.paste(&"x = 1, y = 1, rule = /2/3\nB!".parse().unwrap())).contains("different rules"));

    let mut world = World::builder().pattern(&pattern).unwrap();
    world.set(3, 0, 3).unwrap();
    world.step(1).unwrap();
    assert_eq!([0, 1, 2, 3].map(|x| world.get(x, 0).unwrap()), [3, 2, 1, 3]);
    assert!(refusal(world.set(0, 0, 4)).contains("the last of WireWorld is 3"));
    assert!(refusal(World::builder().empty().unwrap().paste(&pattern)).contains("states up to 3"));
}

#[test]
fn cells_are_set_pasted_cleared_and_copied_on_every_engine() {
    let glider = Pattern::open("glider").unwrap().moved(126, -2).unwrap();
    for builder in on_each_engine() {
        let mut world = builder.empty().unwrap();
        world.paste(&glider).unwrap();
        world.set(-900, 4, 1).unwrap();
        assert_eq!((world.get(-900, 4).unwrap(), world.population()), (1, 6));
        world.set(-900, 4, 0).unwrap();
        let before = world.snapshot().unwrap();
        world.step(4).unwrap();
        assert_eq!((before, world.snapshot().unwrap()), (glider.clone(), glider.moved(1, 1).unwrap()));

        let mut states = [9; 8];
        world.read_states(rect(126, 0, 4, 2), &mut states).unwrap();
        assert_eq!(states, [0, 0, 0, 1, 0, 1, 1, 1]);
        assert_eq!(world.snapshot_of(rect(126, 0, 4, 2)).unwrap().population(), 4);
        world.clear(rect(126, 0, 4, 2)).unwrap();
        assert_eq!(world.snapshot().unwrap().to_cells().unwrap(), [(128, -1)]);
    }
}

#[test]
fn nothing_is_put_off_the_grid() {
    let mut world = World::builder().rule_text("Life:K8*,6").unwrap().empty().unwrap();
    assert_eq!(world.grid_bounds(), Some(rect(-4, -3, 8, 6)));
    assert!(matches!(world.set(4, 0, 1), Err(Error::CellsOutsideGrid { .. })));
    assert!(matches!(world.paste(&Pattern::open("pulsar").unwrap()), Err(Error::CellsOutsideGrid { .. })));
    assert_eq!((world.get(4, 0).unwrap(), world.population()), (0, 0));
    assert!(refusal(world.read_states(rect(0, 0, 2, 2), &mut [0; 3])).contains("need 4 states, not 3"));
    assert!(refusal(World::builder().array(3, 3, &[1; 8], None)).contains("need 9 states, not 8"));
}

#[test]
fn colours_are_kept_in_snapshots_arrays_and_files() {
    let mut world = World::builder().grid_size(150, 131).scheme(Scheme::Hybrid).soup(0.5, 5).unwrap();
    let grid = world.grid_bounds().unwrap();
    let (mut states, mut colours) = (vec![0; 150 * 131], vec![[0; 3]; 150 * 131]);
    world.read_states(grid, &mut states).unwrap();
    world.read_colours(grid, &mut colours).unwrap();
    let folder = tempfile::tempdir().unwrap();
    world.save(folder.path().join("a.tlife")).unwrap();
    for copy in [
        World::builder().grid_size(150, 131).pattern(&world.snapshot().unwrap()),
        World::builder().array(150, 131, &states, Some(&colours)),
        World::builder().open(folder.path().join("a.tlife")),
    ] {
        let mut copy = copy.unwrap();
        copy.step(37).unwrap();
        assert_eq!(copy.digest().unwrap(), "0ef9be69be1d0a2d");
    }
    let picture = world.picture(None, 150, 131).unwrap();
    for ((pixel, colour), state) in picture.pixels().zip(colours).zip(states) {
        assert!(state == 0 || pixel.0[..3] == colour);
    }
    assert!(refusal(world.picture(None, 0, 9)).contains("at least one pixel"));
    assert!(refusal(world.picture(None, u32::MAX, u32::MAX)).contains("beyond the limit"));
}

#[test]
fn a_world_stays_within_its_memory() {
    let small = World::builder().engine(EngineKind::Cpu).memory_limit(1 << 20);
    assert!(matches!(small.clone().soup(0.5, 1), Err(Error::TooLarge { .. })));
    let mut breeder = small.open("breeder").unwrap();
    assert!(matches!(breeder.step(1_000_000), Err(Error::OutOfMemory(_))));
    assert!(matches!(breeder.picture(None, 2000, 2000), Err(Error::TooLarge { .. })));
    let mut unlimited = World::builder().open("breeder").unwrap();
    unlimited.step(breeder.generation()).unwrap();
    assert_eq!(breeder.population(), unlimited.population());
}

#[test]
fn an_interrupted_world_is_whole_and_goes_on() {
    for builder in on_each_engine() {
        // The condition holds from the question that takes this to 0.
        let questions_left = Arc::new(AtomicU32::new(u32::MAX));
        let counter = questions_left.clone();
        let condition =
            move || counter.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_err();
        let soup = |builder: WorldBuilder| builder.grid_size(100, 100).topology(Topology::Open).soup(0.5, 3).unwrap();
        let mut world = soup(builder.interrupt_when(condition));
        questions_left.store(5, Ordering::Relaxed);
        assert!(matches!(world.step(1 << 50), Err(Error::Interrupted)));
        assert!(matches!(world.identify(100), Err(Error::Interrupted)));

        questions_left.store(u32::MAX, Ordering::Relaxed);
        world.step(3).unwrap();
        let mut unbroken = soup(World::builder());
        unbroken.step(world.generation()).unwrap();
        assert_eq!(world.digest().unwrap(), unbroken.digest().unwrap());
    }
}

#[test]
fn analysis_sees_past_marks_and_leaves_the_world_as_it_is() {
    let mut world = World::builder().parse("x = 9, y = 3, rule = LifeHistory\n.C4.3D$2.A$3A!").unwrap();
    let identity = world.identify(100).unwrap();
    assert_eq!((identity.kind, identity.period, identity.name), (Kind::Spaceship, Some(4), Some("Glider")));
    let census = world.census().unwrap();
    assert_eq!((census.objects(), census.unsettled(), census.rows()[0].apgcode.as_str()), (1, 0, "xq4_153"));
    assert_eq!((world.generation(), world.get(6, 0).unwrap()), (0, 4));
}

#[test]
fn the_three_typed_errors_name_their_numbers() {
    let builder = || World::builder().engine(EngineKind::Reference);
    let small = builder().grid_size(2, 40).soup(0.5, 1).err().unwrap();
    assert!(matches!(small, Error::GridTooSmall { width: 2, height: 40 }) && small.to_string().contains("2×40"));
    let outside = builder().grid_size(8, 9).parse("12o!").err().unwrap();
    assert!(matches!(outside, Error::CellsOutsideGrid { .. }));
    assert!(outside.to_string().contains("12×1") && outside.to_string().contains("8×9"));
    assert!(matches!(builder().parse("x = 3, y = 3\n3b!"), Err(Error::NoLiveCells)));
    assert!(matches!(builder().grid_size(9, 9).soup(0.0, 1), Err(Error::NoLiveCells)));
}

#[test]
fn an_error_keeps_its_type_inside_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let open = |text: &str| {
        std::fs::write(folder.path().join("a.rle"), text).unwrap();
        World::builder().open(folder.path().join("a.rle")).unwrap_err()
    };
    let typo = open("x = 3, y = 1\n3 o!");
    assert!(typo.to_string().contains("a.rle: line 2") && matches!(typo.cause(), Error::Syntax { line: 2, .. }));
    let unknown = open("x = 3, y = 1, rule = Nonesuch\n3o!");
    assert!(matches!(unknown.cause(), Error::UnknownRule { name, .. } if name == "Nonesuch"));
    let torus = World::builder().engine(EngineKind::HashLife).soup(0.5, 1).unwrap_err();
    assert!(matches!(torus, Error::Unsupported { .. }));
    assert!(matches!(World::builder().empty().unwrap().save(folder.path().join("no/a.rle")), Err(Error::Io(_))));
}

#[test]
fn a_population_never_saturates() {
    let mut breeder = World::builder().open("breeder").unwrap();
    breeder.step(1 << 40).unwrap();
    assert_eq!(breeder.population(), 1_574_122_161_887_697_318_401);
}
