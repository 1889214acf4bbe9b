mod unsaved;
mod worker;

use std::sync::mpsc::channel;
use std::time::Duration;

use pollster::FutureExt;
use teralife_core::colour::{Colouring, Rgb, Scheme};
use teralife_core::geometry::{Grid, GridSize, Isometry, Point, Rect};
use teralife_core::pattern::{Cell, CellFormat, Pattern};
use teralife_core::task::Task;
use teralife_core::testing::{picture, plenty};

use teralife_render::view::{Palette, Viewport, Zoom};
use teralife_world::testing::{Blocking, cpu, world_of};
use teralife_world::{PasteMode, WorldFactory};

use super::*;

const GLIDER: &str = ".O./..O/OOO";

fn session_of(world: World) -> Session {
    Session::for_editing(world, Renderer::new(Palette::LIGHT, None), WorldOptions::default()).block_on().unwrap()
}

fn session(rows: &str) -> Session {
    session_of(world_of(&cpu(), Grid::Open, picture(rows)))
}

fn soup(side: u32, task: Task) -> World {
    let options = WorldOptions { size: Some(GridSize::square(side)), seed: Some(1), ..WorldOptions::default() };
    WorldFactory::new(teralife_world::Scheduler::fixed(cpu()), task, options).soup().block_on().unwrap()
}

fn execute(session: &mut Session, request: Request) {
    session.execute(request).block_on().unwrap();
}

fn draw(session: &mut Session, x: i64, y: i64) {
    execute(session, Request::Stroke(picture("O").moved(Point::new(x, y)), Ink::Draw));
    execute(session, Request::EndStroke);
}

struct Headless;

impl FrontEnd for Headless {
    async fn after_turn(&mut self, _: &mut Session, outcome: Result<()>) -> Result<()> {
        outcome
    }
}

fn evolve(session: &mut Session, generations: u64) -> Result<()> {
    execute(session, Request::Start { limit: Some(generations) });
    session.run(&mut Headless).block_on()
}

fn state(session: &mut Session) -> (u64, String) {
    (session.world.generation(), session.world.digest().unwrap())
}

fn cells(session: &mut Session) -> Pattern {
    session.world.cells(None).block_on().unwrap()
}

#[test]
fn runs_are_undone_stepped_back_and_reset() {
    let mut session = session(GLIDER);
    let at = |generation: u64| {
        let mut world = world_of(&cpu(), Grid::Open, picture(GLIDER));
        world.step(generation).unwrap();
        (generation, world.digest().unwrap())
    };
    evolve(&mut session, 100).unwrap();
    evolve(&mut session, 50).unwrap();
    use Request::{Redo, Reset, Step, StepBack, Undo};
    for (request, generation) in [(Undo, 100), (Redo, 150), (StepBack, 149), (Step, 150), (Reset, 0), (Undo, 150)] {
        execute(&mut session, request);
        assert_eq!(state(&mut session), at(generation));
    }
    draw(&mut session, 0, 0);
    evolve(&mut session, 10).unwrap();
    execute(&mut session, Reset);
    assert_eq!((session.world.generation(), session.world.population()), (150, 6));
}

#[test]
fn history_keeps_within_its_limit() {
    let mut session = session(GLIDER);
    session.history = History::new(plenty().ledger.part(CellFormat::Plain.bytes(40, 0)));
    for x in 10..90 {
        draw(&mut session, x, 9);
    }
    let mut populations = Vec::new();
    while session.history.can_undo() {
        execute(&mut session, Request::Undo);
        populations.push(session.world.population());
    }
    // The world that the first Undo leaves takes one of the forty.
    assert!(populations.into_iter().eq((46..85).rev()));
}

#[test]
fn checkpoints_share_the_blocks_that_an_edit_leaves_alone() {
    let task = plenty();
    let mut session = session_of(soup(2048, task.clone()));
    execute(&mut session, Request::SetColouring(Colouring { scheme: Scheme::Hybrid, rgb: Rgb::RED }));
    let mut states = vec![state(&mut session)];
    draw(&mut session, 0, 0);
    let free = task.ledger.free();
    for at in (-1000..1000).step_by(100) {
        states.push(state(&mut session));
        execute(&mut session, Request::Clear(Rect::at(Point::new(at, -at), Point::splat(20))));
    }
    let one_copy = session.world.bytes_of_copy(None);
    assert!(free - task.ledger.free() < one_copy / 4, "{}", free - task.ledger.free());
    for expected in states.into_iter().rev() {
        execute(&mut session, Request::Undo);
        assert_eq!(state(&mut session), expected);
    }
}

#[test]
fn any_number_of_small_edits_leaves_some_to_undo() {
    let mut session = session_of(soup(2048, Task::within(4 << 20)));
    for x in 0..200 {
        draw(&mut session, x, 0);
        assert!(session.history.can_undo(), "after {x}");
    }
}

#[test]
fn a_new_soup_takes_the_place_of_one_that_leaves_no_room_for_it() {
    let mut session = session_of(soup(1024, Task::within(400_000)));
    execute(
        &mut session,
        Request::NewSoup(WorldOptions { size: Some(GridSize::square(1024)), ..WorldOptions::default() }.into()),
    );
    assert!(session.world.population() > 500_000 && session.world.seed() != Some(1));
}

#[test]
fn a_soup_too_large_for_history_is_reset_from_its_seed() {
    // There is room for two of these worlds, and then for only one.
    for limit in [750_000, 400_000] {
        let mut session = session_of(soup(1024, Task::within(limit)));
        assert!(!session.history.can_hold(&session.world));
        let start = state(&mut session);
        evolve(&mut session, 29).unwrap();
        let before_last = state(&mut session);
        evolve(&mut session, 1).unwrap();
        execute(&mut session, Request::StepBack);
        assert_eq!(state(&mut session), before_last);
        execute(&mut session, Request::Reset);
        assert_eq!(state(&mut session), start);
    }
}

#[test]
fn a_world_that_outgrows_its_memory_takes_that_of_its_history_and_can_then_be_reset() {
    let reach = |edits: i64| {
        let options = WorldOptions { rule: Some("B1/S012345678".parse().unwrap()), ..WorldOptions::default() };
        let mut world = WorldFactory::new(teralife_world::Scheduler::fixed(cpu()), Task::within(200_000), options)
            .empty()
            .block_on()
            .unwrap();
        world.set_grid(Grid::Open).block_on().unwrap();
        let mut session = session_of(world);
        for _ in 0..edits {
            draw(&mut session, 64, 64);
        }
        assert!(matches!(evolve(&mut session, 5000), Err(Error::OutOfMemory(_))));
        let generation = session.world.generation();
        execute(&mut session, Request::Reset);
        assert_eq!(cells(&mut session), picture("O").moved(Point::splat(64)));
        generation
    };
    assert_eq!(reach(45), reach(1));
}

#[test]
fn what_is_cancelled_leaves_the_world_and_its_files_as_they_were() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let save = |name: &str| Request::Save { path: path(name), region: None };
    let task = plenty();
    let mut session = session_of(soup(256, task.clone()));
    let names = ["a.tlife", "a.rle", "a.png"];
    for name in names {
        execute(&mut session, save(name));
    }
    let files = || names.map(|name| std::fs::read(path(name)).unwrap());
    evolve(&mut session, 50).unwrap();
    let before = (state(&mut session), files());

    task.progress.cancel.request();
    let others = [Request::StepBack, Request::Reset, Request::Undo, Request::SetGrid(Grid::Open)];
    let open = |name| Request::Open(teralife_format::library::Location::Disk(path(name)), Box::default());
    for request in others.into_iter().chain(names.map(save)).chain(names.map(open)) {
        assert!(matches!(session.execute(request).block_on(), Err(Error::Interrupted)));
        assert!((state(&mut session), files()) == before);
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), names.len());
}

#[test]
fn an_edit_that_fails_leaves_what_could_be_redone() {
    let mut session = session_of(world_of(&cpu(), Grid::Closed(GridSize::square(16)), picture(GLIDER)));
    draw(&mut session, 5, 5);
    execute(&mut session, Request::Undo);
    execute(&mut session, Request::LoadText("OOO".into()));
    assert!(session.execute(Request::Paste(Point::splat(7), PasteMode::Or)).block_on().is_err());
    execute(&mut session, Request::Redo);
    assert_eq!(session.world.population(), 6);
}

#[test]
fn black_cells_from_a_world_with_colours_stay_black_when_they_are_pasted() {
    let mut session = session("OO");
    execute(&mut session, Request::SetColouring(Colouring { scheme: Scheme::Rgb, rgb: Rgb::RED }));
    execute(&mut session, Request::Copy(Rect::centred(Point::splat(9))));
    execute(&mut session, Request::Paste(Point::new(3, 0), PasteMode::Or));
    assert_eq!(cells(&mut session), picture("OO.OO"));
}

#[test]
fn speed_follows_the_clock_not_the_frames() {
    for frame in [5, 40, 150].map(Duration::from_millis) {
        let mut session = session(GLIDER);
        let start = Instant::now() + Duration::from_secs(1);
        execute(&mut session, Request::SetSpeed(Speed { interval: Duration::from_millis(50), stride: 1 }));
        execute(&mut session, Request::Start { limit: None });
        for now in (0..).map(|frames| start + frame * frames).take_while(|&now| now <= start + Duration::from_secs(3)) {
            while session.playback.due().is_some_and(|due| due <= now) {
                session.run_batch(now).block_on().unwrap();
            }
        }
        assert!((57..=61).contains(&session.world.generation()), "{}", session.world.generation());
    }
}

#[test]
fn a_run_is_seen_and_stopped_only_at_the_end_of_a_step() {
    for request in [Request::Pause, Request::Step] {
        let mut session = session(GLIDER);
        // Each batch is then as short as can be.
        session.playback.batch_time = Duration::ZERO;
        let interval = Duration::from_millis(20);
        execute(&mut session, Request::SetSpeed(Speed { interval, stride: 30 }));
        execute(&mut session, Request::Start { limit: None });
        // No deadline passes, however slow the machine is.
        let start = Instant::now() + Duration::from_secs(3600);
        for late in [0, 1, 5, 6, 20] {
            session.run_batch(start + interval * late).block_on().unwrap();
            assert!(session.world.generation().is_multiple_of(30), "{}", session.world.generation());
        }
        let before = session.world.generation();
        execute(&mut session, request);
        assert_eq!((session.world.generation(), session.playback.is_running()), (before, false));
        assert!(before >= 5 * 30);
    }
}

#[test]
fn a_stop_finishes_a_step_whose_rest_is_quick_and_breaks_off_another() {
    for (stride, is_finished) in [(30, true), (1 << 50, false)] {
        let mut session = session(GLIDER);
        session.playback.batch_time = Duration::ZERO;
        // A step at full speed is left after a batch.
        execute(&mut session, Request::SetSpeed(Speed { interval: Duration::ZERO, stride }));
        execute(&mut session, Request::Start { limit: None });
        session.run_batch(Instant::now()).block_on().unwrap();
        assert!((1..30).contains(&session.world.generation()));
        execute(&mut session, Request::SetSpeed(Speed { interval: Duration::from_millis(20), stride }));
        execute(&mut session, Request::Pause);
        assert_eq!((session.world.generation() == stride, session.playback.is_running()), (is_finished, false));
    }
}

#[test]
fn a_handle_is_answered_and_given_pictures_while_the_world_runs_without_end() {
    let (wake, woken) = channel();
    let task = plenty();
    let open = {
        let task = task.clone();
        async move || Ok(session_of(soup(256, task)))
    };
    let mut handle = Handle::spawn(task.progress, open, move || _ = wake.send(())).unwrap();
    let wait_until = |handle: &mut Handle, holds: &dyn Fn(&Handle) -> bool| {
        while !holds(handle) {
            woken.recv_timeout(Duration::from_secs(60)).unwrap();
            handle.receive();
        }
    };
    handle.send(Request::Start { limit: None });
    wait_until(&mut handle, &|handle| handle.frame.generation > 100);
    let viewport = Viewport::of_region(Rect::centred(Point::splat(256)), Zoom(0));
    handle.send(Request::Pause);
    let look = handle.send(Request::Look(View::Fixed(viewport), Box::new(Palette::LIGHT)));
    wait_until(&mut handle, &|handle| handle.is_pictured(look));

    let frame = handle.frame.clone();
    let black = frame.picture.unwrap().pixels.on_host().unwrap().pixels().filter(|pixel| pixel[0] == 0).count();
    assert_eq!((black as u128, frame.is_running), (frame.population, false));
    let mut expected = soup(256, plenty());
    expected.step(frame.generation).unwrap();
    assert_eq!(handle.finish().block_on().unwrap().world.digest().unwrap(), expected.digest().unwrap());
}

#[test]
fn the_way_to_a_generation_has_progress_and_a_time_left() {
    let mut session = session_of(soup(64, plenty()));
    execute(&mut session, Request::GoTo(1000));
    assert!(session.playback.journey().is_some_and(|way| way.fraction == 0.0 && way.seconds_left.is_none()));
    // The first batch on tiles is one pass.
    session.playback.advance(&mut session.world, web_time::Instant::now(), &Default::default()).block_on().unwrap();
    session.playback.rates.generations = 10.0;
    let (way, done) = (session.playback.journey().unwrap(), session.world.generation() as f64);
    assert!(done > 0.0 && (way.fraction - done / 1000.0).abs() < 1e-9);
    assert_eq!(way.seconds_left, Some((1000.0 - done) / 10.0));
    session.run(&mut Headless).block_on().unwrap();
    assert!(session.playback.journey().is_none());
}

#[test]
fn a_vast_world_with_marks_is_drawn_in_and_undone() {
    let scheduler = teralife_world::Scheduler::among(vec![cpu(), teralife_world::testing::hashlife()]);
    let options = WorldOptions { rule: Some("LifeHistory".parse().unwrap()), ..WorldOptions::default() };
    let saved = teralife_format::library::Saved::none();
    let gun = teralife_format::library::find("gosper-glider-gun".as_ref(), &Default::default(), &plenty(), &saved);
    let mut session =
        session_of(WorldFactory::new(scheduler, plenty(), options).load(gun.unwrap()).block_on().unwrap());
    execute(&mut session, Request::GoTo(1 << 40));
    session.run(&mut Headless).block_on().unwrap();
    let population = session.world.population();
    assert!(session.world.rule().marks().is_some() && population > 1 << 37);
    draw(&mut session, -999, 999);
    assert_eq!(session.world.population(), population + 1);
    execute(&mut session, Request::Undo);
    assert_eq!((session.world.generation(), session.world.population()), (1 << 40, population));
}

#[test]
fn a_vast_world_is_drawn_in_pasted_into_and_undone() {
    let breeder = teralife_format::library::find(
        "breeder".as_ref(),
        &Default::default(),
        &plenty(),
        &teralife_format::library::Saved::none(),
    );
    let factory = WorldFactory::new(
        teralife_world::Scheduler::among(vec![cpu(), teralife_world::testing::hashlife()]),
        plenty(),
        WorldOptions::default(),
    );
    let mut session = session_of(factory.load(breeder.unwrap()).block_on().unwrap());
    execute(&mut session, Request::SetSpeed(Speed { interval: Duration::from_secs(60), stride: 1 }));
    execute(&mut session, Request::GoTo(1_000_000_000_000));
    session.run(&mut Headless).block_on().unwrap();
    let population = session.world.population();
    assert!(session.world.generation() == 1_000_000_000_000 && population > 10u128.pow(20));

    draw(&mut session, -999, -999);
    assert_eq!(session.world.population(), population + 1);
    let bounds = session.world.bounds().unwrap().unwrap();
    execute(&mut session, Request::Copy(bounds));
    execute(&mut session, Request::ReshapeBuffer(Reshape::Transform(Isometry::CLOCKWISE)));
    execute(&mut session, Request::Paste(2 * bounds.max + Point::new(5, 77), PasteMode::Or));
    assert_eq!(session.world.population(), 2 * (population + 1));

    execute(&mut session, Request::SetColour(Rgb::RED));
    let red = [(Point::splat(-2000), Cell::ALIVE)].into_iter().collect();
    let refusal = session.execute(Request::Stroke(red, Ink::Draw)).block_on().unwrap_err();
    assert!(refusal.to_string().contains("No other engine can hold it"), "{refusal}");

    for expected in [population + 1, population] {
        execute(&mut session, Request::Undo);
        assert_eq!(session.world.population(), expected);
    }
    execute(&mut session, Request::GoTo(0));
    assert_eq!((session.world.generation(), session.world.population()), (0, 4060));
}

/// Gives what arrives when a message is sent as JSON.
fn sent<T: serde::Serialize + serde::de::DeserializeOwned>(message: &T) -> T {
    serde_json::from_str(&serde_json::to_string(message).unwrap()).unwrap()
}

#[test]
fn a_vast_pattern_is_sent_as_its_distinct_nodes_and_a_damaged_one_is_refused() {
    use teralife_core::pattern::Node;
    let mut node = Node::leaf(picture(GLIDER).into_blocks().next().unwrap().1);
    for _ in 0..40 {
        node = Node::branch([node.clone(), node.clone(), node.clone(), node]);
    }
    let vast = Pattern::from_tree(node, Point::ONE);
    let text = serde_json::to_string(&vast).unwrap();
    assert!(text.len() < 2 * size_of::<teralife_core::pattern::Rows>() + 2000);
    assert_eq!((sent(&vast).population(), sent(&vast).bounds()), (5 << 80, vast.bounds()));
    for (right, wrong) in [
        ("[0,0,0,0]", "[0,0,0,7]"),
        ("[1,1,1,1]", "[1,0,1,1]"),
        ("\"colours\":[]", "\"colours\":[1]"),
        ("[2,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,4,", "[4,"),
    ] {
        assert!(serde_json::from_str::<Pattern>(&text.replacen(right, wrong, 1)).is_err(), "{wrong}");
    }
}

#[test]
fn a_world_with_cells_takes_a_new_version_of_its_rule_file() {
    let folder = tempfile::tempdir().unwrap();
    let text =
        |to: u8| format!("@RULE Turn\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n1,0,0,{to}\n");
    let mut session = session(".");
    session.rule_folders = RuleFolders::only(folder.path());
    execute(&mut session, Request::LoadText(text(2)));
    draw(&mut session, 0, 0);
    for request in [Request::LoadText(text(0)), Request::Step] {
        assert_eq!(session.world.status().cell_count(), 1);
        execute(&mut session, request);
    }
    assert_eq!(session.world.status().cell_count(), 0);
}

#[test]
fn a_pasted_rule_file_is_installed_and_only_an_empty_world_takes_its_rule() {
    let folder = tempfile::tempdir().unwrap();
    let text = "@RULE Fade\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n1,0,0,2\n";
    for (rows, rule) in [(GLIDER, "B3/S23"), (".", "Fade")] {
        let mut session = session(rows);
        session.rule_folders = RuleFolders::only(folder.path());
        execute(&mut session, Request::LoadText(text.into()));
        assert_eq!(session.world.rule().to_string(), rule);
        let is_offered = |event: &Event| matches!(event, Event::InstalledRule(Some(_)));
        assert_eq!(session.events.iter().any(is_offered), rule != "Fade");
        execute(&mut session, Request::LoadText("x = 1, y = 1, rule = Fade\nB!".into()));
    }
}
