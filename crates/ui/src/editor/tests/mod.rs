mod construction;
mod habits;
mod links;
mod pictures;
mod scripts;
mod selection;
mod states;
mod tools;
mod view;

use std::path::Path;
use std::sync::mpsc::channel;

use glam::{IVec2, UVec2};
use pollster::FutureExt;
use teralife_core::colour::{Rgb, Scheme};
use teralife_core::geometry::{Grid, Isometry, Point};
use teralife_core::pattern::{Cell, Pattern};
use teralife_core::testing::picture;
use teralife_format::library::{Location, Saved};
use teralife_render::view::{Renderer, Zoom};
use teralife_session::{Ink, Request, Reshape};
use teralife_world::World;
use teralife_world::testing::{cpu, world_of};

use super::*;

const NONE: Keys = Keys { shift: false, command: false };
const SHIFT: Keys = Keys { shift: true, command: false };
const CTRL: Keys = Keys { shift: false, command: true };
const CLOCKWISE: Reshape = Reshape::Transform(Isometry::CLOCKWISE);
const UPSIDE_DOWN: Reshape = Reshape::Transform(Isometry::UPSIDE_DOWN);
const GLIDER: &str = ".O./..O/OOO";

/// A paused editor, with the folder that holds its Saved Patterns.
pub fn editor_of(grid: Grid, cells: Pattern) -> (Editor, tempfile::TempDir) {
    editor_on(world_of(&cpu(), grid, cells), 1.0)
}

/// It keeps its drafts in this folder, if there is one.
pub async fn session_of(world: World, drafts: Option<std::path::PathBuf>) -> Result<Session> {
    let mut session = Session::for_editing(world, Renderer::new(Palette::LIGHT, None), WorldOptions::default()).await?;
    session.keep_drafts_in(drafts);
    Ok(session)
}

pub fn paused(start: impl FnOnce(Wake) -> Result<Handle> + 'static) -> Opening {
    Opening {
        rule_folders: Default::default(),
        start: Box::new(start),
        ledger: Ledger::new(u64::MAX),
        options: WorldOptions::default(),
        palette: PaletteChoice::default(),
        generations: None,
        delay_ms: 0,
        paused: true,
        has_own_trails: false,
    }
}

pub fn opening_of(world: World, drafts: Option<std::path::PathBuf>) -> Opening {
    let progress = world.task().progress.clone();
    paused(|wake| Handle::spawn(progress, async move || session_of(world, drafts).await, move || wake()))
}

pub fn shared_in(folder: &Path) -> Rc<Shared> {
    Shared::new(Saved::at(folder.join("saved")), None, Preferences::default(), std::sync::Arc::new(|| {})).unwrap()
}

pub fn editor_on(world: World, pixels_per_point: f32) -> (Editor, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let mut editor = Editor::new(opening_of(world, None), shared_in(folder.path())).unwrap();
    editor.resize_view(UVec2::new(800, 600), pixels_per_point);
    settle(&mut editor);
    (editor, folder)
}

fn editor(rows: &str) -> Editor {
    editor_of(Grid::Open, picture(rows)).0
}

#[track_caller]
pub fn update_until<T>(subject: &mut T, update: fn(&mut T), holds: impl Fn(&T) -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    update(subject);
    while !holds(subject) {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_micros(200));
        update(subject);
    }
}

#[track_caller]
pub fn wait_until(editor: &mut Editor, holds: impl Fn(&Editor) -> bool) {
    update_until(editor, Editor::update, holds);
}

/// Pauses, and returns once the picture of the world as it stands is there.
fn wait_for_picture(editor: &mut Editor) {
    let look = editor.session.send(Request::Pause);
    wait_until(editor, |editor| editor.session.is_pictured(look));
}

/// Waits for the answers to all commands, or for a question.
#[track_caller]
pub fn settle(editor: &mut Editor) {
    wait_until(editor, |editor| editor.is_idle() || editor.question.is_some());
}

fn apply(editor: &mut Editor, command: Command) {
    editor.apply(command);
    settle(editor);
}

/// The world as it would be saved. That leaves the editor's message alone, and it is for tests of other things than saving.
pub fn cells(editor: &mut Editor) -> Pattern {
    settle(editor);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.tlife");
    let message = editor.message.take();
    editor.session.send(Request::Save { path: path.clone(), region: None });
    settle(editor);
    editor.message = message;
    match teralife_world::testing::open_file(&path) {
        Err(Error::NoLiveCells) => Pattern::default(),
        world => world.unwrap().cells(None).block_on().unwrap(),
    }
}

pub fn message(editor: &Editor) -> &str {
    editor.message.as_ref().map_or("", |message| &message.text)
}

/// Starts a run whose second step is a minute away.
fn run_one_generation(editor: &mut Editor) {
    editor.apply(Command::SetDelay(60_000));
    editor.apply(Command::ToggleRun);
    wait_until(editor, |editor| editor.frame().generation == 1);
}

fn apply_all<const N: usize>(editor: &mut Editor, commands: [Command; N]) {
    for command in commands {
        editor.apply(command);
    }
    settle(editor);
}

fn send(editor: &mut Editor, request: Request) {
    apply(editor, Command::Send(request));
}

fn go_to(editor: &mut Editor, generation: u64) {
    send(editor, Request::GoTo(generation));
    wait_until(editor, |editor| !editor.is_running() && editor.frame().generation == generation);
}

fn select(editor: &mut Editor, area: &str) {
    apply(editor, Command::Select(Some(area.parse().unwrap())));
}

fn point(editor: &mut Editor, event: Pointer, cell: [i64; 2], keys: Keys) {
    editor.point(event, (editor.view.camera.pixel_of(cell.into()) + editor.view.camera.scale() / 2.0).as_ivec2(), keys);
}

fn drag(editor: &mut Editor, path: &[([i64; 2], Keys)]) {
    point(editor, Pointer::Press, path[0].0, path[0].1);
    for &(cell, keys) in &path[1..] {
        point(editor, Pointer::Move, cell, keys);
    }
    point(editor, Pointer::Release, path[path.len() - 1].0, NONE);
}

#[test]
fn a_click_draws_a_cell_and_shift_erases_it() {
    let mut editor = editor("");
    drag(&mut editor, &[([2, 1], NONE)]);
    assert_eq!(cells(&mut editor), picture("/..O"));
    point(&mut editor, Pointer::Move, [5, 5], NONE);
    drag(&mut editor, &[([2, 1], SHIFT)]);
    assert!(cells(&mut editor).is_empty());
}

#[test]
fn a_drag_draws_a_gapless_line_that_is_undone_as_one() {
    let mut editor = editor("");
    drag(&mut editor, &[([0, 0], NONE), ([6, 2], NONE), ([6, 0], NONE)]);
    assert_eq!(cells(&mut editor), picture("OO....O/..OOO.O/.....OO"));
    apply(&mut editor, Command::Send(Request::Undo));
    assert!(cells(&mut editor).is_empty());
    apply(&mut editor, Command::Send(Request::Redo));
    assert_eq!(editor.frame().population, 9);
}

#[test]
fn shift_may_go_down_and_up_in_a_drag() {
    let mut editor = editor("...OOOO");
    drag(&mut editor, &[([0, 0], NONE), ([2, 0], NONE), ([5, 0], SHIFT), ([8, 0], NONE)]);
    assert_eq!(cells(&mut editor), picture("OOO...OOO"));
}

#[test]
fn drawing_lands_under_the_cursor_far_from_the_origin_at_any_zoom() {
    let far = Point::new(1_000_000_000, -1_000_000_000);
    for zoom in [6, 3, 0, -4] {
        let mut editor = editor("");
        editor.view.camera.fit(Rect::spanning(far, far), Zoom(zoom));
        drag(&mut editor, &[((far + 32).into(), NONE)]);
        assert_eq!(cells(&mut editor), picture("O").moved(far + 32));
    }
}

#[test]
fn a_click_near_the_corner_of_a_hexagon_or_a_triangle_draws_that_cell() {
    for rule in ["B2/S34H", "R1,C2,S3,B4,NL"] {
        let mut editor = editor("");
        apply(&mut editor, Command::Send(Request::SetRule(rule.parse().unwrap())));
        let far = Point::new(1_000_000_000, -1_000_000_000);
        editor.view.camera.fit(Rect::spanning(far, far), Zoom(5));
        let (camera, mut expected) = (editor.view.camera, Pattern::default());
        let lattice = camera.shown_lattice();
        assert_ne!(lattice, teralife_core::geometry::Lattice::Square);
        for (corner, cell) in Rect::at(far - 2, Point::new(3, 4)).points().enumerate() {
            let corners = lattice.corners(cell);
            let place = corners[corner % corners.len()].lerp(lattice.middle(cell), 0.2);
            let pixel = (camera.pixel_of(cell) + lattice.to_screen() * place * camera.scale()).as_ivec2();
            editor.point(Pointer::Press, pixel, NONE);
            editor.point(Pointer::Release, pixel, NONE);
            expected.paste(&picture("O").moved(cell));
            assert_eq!(cells(&mut editor), expected, "{rule}");
        }
    }
}

#[test]
fn drawing_stops_at_the_edge_of_a_grid_and_goes_on_while_running() {
    let mut editor = editor_of(Grid::Closed(GridSize::square(8)), Pattern::default()).0;
    run_one_generation(&mut editor);
    point(&mut editor, Pointer::Press, [1, 0], NONE);
    point(&mut editor, Pointer::Move, [9, 0], NONE);
    assert_eq!(cells(&mut editor), picture(".OOO"));
    editor.apply(Command::SetDelay(0));
    wait_until(&mut editor, |editor| editor.frame().generation > 1);
    point(&mut editor, Pointer::Release, [9, 0], NONE);
    assert!(editor.is_running());
    apply(&mut editor, Command::ToggleRun);
    let phases = [picture("O/O/O").moved(Point::new(2, -1)), picture(".OOO")];
    assert_eq!(cells(&mut editor), phases[editor.frame().generation as usize % 2]);
}

#[test]
fn ctrl_drag_selects_and_other_buttons_pan() {
    let mut editor = editor(GLIDER);
    drag(&mut editor, &[([4, 3], CTRL), ([-1, 1], NONE)]);
    assert_eq!(editor.selection, "-1,1,6,3".parse().ok());
    let under = editor.view.camera.cell_at(IVec2::new(100, 100));
    editor.point(Pointer::Grab, IVec2::new(100, 100), NONE);
    editor.point(Pointer::Move, IVec2::new(333, 41), NONE);
    editor.point(Pointer::Release, IVec2::new(333, 41), NONE);
    assert_eq!(editor.view.camera.cell_at(IVec2::new(333, 41)), under);
    assert_eq!(cells(&mut editor), picture(GLIDER));
}

#[test]
fn cut_rotate_flip_and_paste_at_the_selection() {
    let mut editor = editor("OOO..O/O");
    drag(&mut editor, &[([0, 0], CTRL), ([2, 1], CTRL)]);
    for command in [
        Command::Cut,
        Command::Send(Request::ReshapeBuffer(CLOCKWISE)),
        Command::Send(Request::ReshapeBuffer(UPSIDE_DOWN)),
    ] {
        apply(&mut editor, command);
    }
    assert_eq!(cells(&mut editor), picture(".....O"));
    assert!(editor.clipboard.take().unwrap().ends_with("3o$o!\n"));
    drag(&mut editor, &[([5, 0], CTRL)]);
    apply(&mut editor, Command::Paste);
    assert_eq!(cells(&mut editor), picture(".....OO/......O/.....OO"));
}

#[test]
fn a_floating_paste_survives_a_pan_and_lands_on_a_click() {
    let mut editor = editor("O");
    apply(&mut editor, Command::PasteText("x = 3, y = 1, rule = B36/S23\n3o!".into()));
    point(&mut editor, Pointer::Grab, [0, 0], NONE);
    point(&mut editor, Pointer::Release, [0, 0], NONE);
    drag(&mut editor, &[([3, 1], NONE), ([9, 9], NONE)]);
    assert_eq!(cells(&mut editor), picture("O/..OOO"));
    let offer = editor.message.as_ref().unwrap().offer.clone().unwrap().1;
    apply(&mut editor, offer);
    assert_eq!(editor.frame().rule.to_string(), "B36/S23");

    apply(&mut editor, Command::Paste);
    apply(&mut editor, Command::Escape);
    assert_eq!(editor.tools.floating, None);
}

#[test]
fn colours_survive_a_trip_through_the_clipboard() {
    let red: Pattern = [(Point::ZERO, Cell::in_colour(Rgb::RED))].into_iter().collect();
    let mut editor = editor_of(Grid::Open, red).0;
    for command in [Command::Send(Request::FindBounds), Command::Copy] {
        apply(&mut editor, command);
    }
    let text = editor.clipboard.take().unwrap();
    for command in [Command::PasteText(text), Command::PasteAt(Point::X * 4, PasteMode::Or)] {
        apply(&mut editor, command);
    }
    assert_eq!(cells(&mut editor).cells().map(|(_, cell)| cell.colour).collect::<Vec<_>>(), [Rgb::RED; 2]);
}

#[test]
fn a_smaller_grid_drops_cells_and_undo_brings_them_back() {
    let mut editor = editor("OO......OO/OO......OO");
    run_one_generation(&mut editor);
    apply(&mut editor, Command::Send(Request::SetGrid(Grid::Wrap(GridSize::square(8)))));
    apply(&mut editor, Command::SetScheme(Scheme::Rainbow));
    editor.apply(Command::SetDelay(0));
    wait_until(&mut editor, |editor| editor.frame().generation > 1);
    assert_eq!(cells(&mut editor), picture("OO/OO"));
    for command in [Command::Send(Request::Undo), Command::Send(Request::Undo)] {
        apply(&mut editor, command);
    }
    assert_eq!((editor.frame().grid, editor.frame().population), (Grid::Open, 8));
    apply(&mut editor, Command::Send(Request::SetGrid(Grid::Closed(GridSize::square(8)))));
    assert!(message(&editor).starts_with("4 cells fell outside"));
}

#[test]
fn what_fails_says_so_and_leaves_the_world_as_it_was() {
    let (mut editor, folder) = editor_of(Grid::Closed(GridSize::square(16)), picture(GLIDER));
    let damaged = folder.path().join("damaged.rle");
    std::fs::write(&damaged, "x = 1, y = 1\n?").unwrap();
    apply(&mut editor, Command::PasteText("OOO".into()));
    for (command, cause) in [
        (Command::Open(Location::Disk(damaged.clone())), "line 2"),
        (Command::Send(Request::Load(Location::Disk(damaged))), "line 2"),
        (Command::Save(folder.path().join("missing/world.tlife")), "missing"),
        (Command::PasteAt(Point::new(8, 7), PasteMode::Or), "past the edge of the grid"),
        (Command::Copy, "Nothing is selected"),
    ] {
        apply(&mut editor, command);
        assert!(message(&editor).contains(cause), "{}", message(&editor));
        assert_eq!((cells(&mut editor), editor.frame().can_undo), (picture(GLIDER), false));
    }
}

#[test]
fn closing_with_unsaved_edits_asks_first() {
    let (mut editor, folder) = editor_of(Grid::Open, picture(GLIDER));
    let path = folder.path().join("world.tlife");
    drag(&mut editor, &[([5, 5], NONE)]);
    apply(&mut editor, Command::Close);
    editor.confirm(false);
    assert!(!editor.is_closed);
    for command in [Command::New, Command::Send(Request::Undo), Command::Close] {
        apply(&mut editor, command);
    }
    assert!(editor.question.is_some(), "Undo has brought the edit back");
    editor.confirm(false);

    apply(&mut editor, Command::Save(path.clone()));
    let saved = cells(&mut editor);
    for command in [Command::New, Command::Open(Location::Disk(path)), Command::Close] {
        apply(&mut editor, command);
    }
    assert_eq!((cells(&mut editor), editor.is_closed), (saved, true));
}

#[test]
fn a_random_fill_keeps_to_the_selection() {
    let mut editor = editor("OO/OO");
    editor.apply(Command::SetDensity(1.0));
    drag(&mut editor, &[([4, 0], CTRL), ([6, 1], CTRL)]);
    apply(&mut editor, Command::RandomFill);
    assert_eq!(cells(&mut editor), picture("OO..OOO/OO..OOO"));
}

/// Holds the session in a load until the result is dropped, as a slow disk would.
#[cfg(unix)]
fn stall(editor: &mut Editor, folder: &Path) -> std::fs::File {
    let path = folder.join("pipe");
    rustix::fs::mkfifoat(rustix::fs::CWD, &path, rustix::fs::Mode::RWXU).unwrap();
    editor.apply(Command::Send(Request::Load(Location::Disk(path.clone()))));
    let mut pipe = std::fs::File::create(path).unwrap();
    std::io::Write::write_all(&mut pipe, b"x = 3, y = 1\n3o!").unwrap();
    pipe
}

#[cfg(unix)]
#[test]
fn input_is_taken_and_shown_while_the_session_is_busy_and_is_carried_out_in_order() {
    let (mut editor, folder) = editor_of(Grid::Open, picture("O"));
    let pipe = stall(&mut editor, folder.path());
    let scale = editor.view.camera.scale();
    editor.apply(Command::View(ViewCommand::Zoom(1)));
    drag(&mut editor, &[([2, 0], NONE)]);
    for command in [Command::PasteAt(Point::X, PasteMode::Or), Command::Send(Request::FindBounds), Command::Copy] {
        editor.apply(command);
    }
    drag(&mut editor, &[([0, 2], NONE)]);
    editor.update();
    assert_eq!(editor.view.camera.scale(), 2.0 * scale);
    assert_eq!(editor.busy().unwrap().activity, Activity::Loading);
    let drawn = |x, y| Stroke { cells: vec![Point::new(x, y)], ink: Ink::Draw };
    assert_eq!(editor.pending_strokes(), [&drawn(2, 0), &drawn(0, 2)]);

    drop(pipe);
    wait_until(&mut editor, |editor| editor.is_idle() && editor.pending_strokes().is_empty());
    assert!(editor.clipboard.take().unwrap().ends_with("\n3o!\n"));
    assert_eq!(cells(&mut editor), picture("OOO//O"));
}

#[cfg(unix)]
#[test]
fn escape_cancels_a_long_load_and_what_waited_for_it_but_keeps_strokes() {
    let (mut editor, folder) = editor_of(Grid::Open, picture("O"));
    let pipe = stall(&mut editor, folder.path());
    editor.apply(Command::Send(Request::OpenBuffer));
    drag(&mut editor, &[([2, 0], NONE)]);
    std::thread::sleep(NOTICEABLE_WAIT);
    editor.apply(Command::Escape);
    drop(pipe);
    assert_eq!(cells(&mut editor), picture("O.O"));
    assert!(message(&editor).ends_with("has not been done. Cancelled.") && editor.frame().buffer.is_none());
}

#[cfg(unix)]
#[test]
fn a_command_that_waits_keeps_the_selection_and_the_tool_that_it_was_given_with() {
    let (mut editor, folder) = editor_of(Grid::Open, picture("O.O"));
    let pipe = stall(&mut editor, folder.path());
    editor.apply(Command::Paste);
    drag(&mut editor, &[([1, 2], NONE)]);
    drag(&mut editor, &[([0, 0], CTRL)]);
    editor.apply(Command::Clear);
    drag(&mut editor, &[([2, 0], CTRL)]);
    assert_eq!(editor.selection(), "2,0,1,1".parse().ok());
    drop(pipe);
    assert_eq!(cells(&mut editor), picture("..O//OOO"));
}

#[test]
fn there_is_an_editor_before_there_is_a_world_and_it_closes_with_the_error_if_none_comes() {
    let (fail, failure) = channel();
    let start = |_| Handle::spawn(Default::default(), async move || Err(failure.recv().unwrap()), || {});
    let opening = Opening { paused: false, ..paused(start) };
    let mut editor = Editor::new(opening, shared_in(Path::new("nowhere"))).unwrap();
    editor.resize_view(UVec2::new(800, 600), 1.0);
    editor.update();
    assert!(editor.is_running() && !editor.is_open());
    editor.apply(Command::ToggleRun);
    assert!(!editor.is_running());
    fail.send(Error::NoLiveCells).unwrap();
    wait_until(&mut editor, Editor::is_closed);
    assert!(matches!(editor.finish()().block_on(), Err(Error::NoLiveCells)));
}
