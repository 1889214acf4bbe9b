use std::path::Path;

use glam::{IVec2, UVec2};
use pollster::FutureExt;
use teralife_core::colour::Rgb;
use teralife_core::geometry::{Grid, Point};
use teralife_core::platform::files::list;
use teralife_core::testing::picture;
use teralife_session::{Draft, Ink};
use teralife_world::PasteMode;
use teralife_world::testing::{cpu, world_of};

use super::*;
use crate::editor::tests::{cells, message, opening_of, shared_in, update_until};
use crate::editor::{Stroke, ViewCommand};

const GLIDER: &str = ".O./..O/OOO";

/// With no first world, the tabs are those that were kept. Drafts and tabs are kept only if `is_kept`.
pub fn tabs_in(folder: &Path, first: Option<(Grid, &str)>, is_kept: bool) -> Tabs {
    let drafts = is_kept.then(|| Draft::folder_in(folder));
    let opening = move |(grid, rows): (Grid, &str)| opening_of(world_of(&cpu(), grid, picture(rows)), drafts.clone());
    let launch = Launch {
        first: opening(first.unwrap_or((Grid::Open, "O"))),
        is_asked_for: first.is_some(),
        blank: Box::new(move || opening((Grid::Open, ""))),
        kept_in: is_kept.then(|| folder.into()),
    };
    let mut tabs = Tabs::new(launch, shared_in(folder)).unwrap();
    tabs.editor_mut().resize_view(UVec2::new(800, 600), 1.0);
    settle(&mut tabs);
    tabs
}

fn start(folder: &Path, rows: Option<&str>) -> Tabs {
    tabs_in(folder, rows.map(|rows| (Grid::Open, rows)), true)
}

#[track_caller]
fn wait_until(tabs: &mut Tabs, holds: impl Fn(&Tabs) -> bool) {
    update_until(tabs, Tabs::update, holds);
}

/// Waits for the answers to all commands, or for a question.
#[track_caller]
pub fn settle(tabs: &mut Tabs) {
    wait_until(tabs, |tabs| tabs.editors().all(|editor| editor.is_idle() || editor.question.is_some()));
}

fn wait_for_the_end(tabs: &mut Tabs) {
    wait_until(tabs, |tabs| {
        tabs.run.is_none() && tabs.editors().all(|editor| editor.is_idle() && !editor.is_running())
    });
}

fn change(tabs: &mut Tabs, command: TabCommand) {
    tabs.apply(command);
    wait_for_the_end(tabs);
}

fn apply(tabs: &mut Tabs, command: Command) {
    tabs.editor_mut().apply(command);
    wait_for_the_end(tabs);
}

fn draw(tabs: &mut Tabs, x: i64, y: i64) {
    apply(tabs, Command::Stroke(Stroke { cells: vec![Point::new(x, y)], ink: Ink::Draw }));
    apply(tabs, Command::Send(Request::EndStroke));
}

pub fn quit(mut tabs: Tabs) {
    tabs.apply(TabCommand::Quit);
    wait_until(&mut tabs, Tabs::is_closed);
    tabs.finish(false).block_on().unwrap();
}

fn generations(tabs: &Tabs) -> Vec<u64> {
    tabs.editors().map(|editor| editor.frame().generation).collect()
}

fn names(tabs: &Tabs) -> Vec<String> {
    tabs.labels()
        .into_iter()
        .map(|label| if label.has_unsaved_edits { format!("*{label}") } else { label.to_string() })
        .collect()
}

#[test]
fn a_duplicate_has_the_cells_and_the_view_and_goes_its_own_way() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    apply(&mut tabs, Command::Send(Request::GoTo(4)));
    apply(&mut tabs, Command::View(ViewCommand::LookAt(Point::new(30, -7))));
    let camera = tabs.editor().camera();
    change(&mut tabs, TabCommand::Duplicate);
    assert_eq!((tabs.arrangement.current, tabs.editor().camera()), (1, camera));
    draw(&mut tabs, 9, 9);
    assert_eq!((generations(&tabs), tabs.editor().frame().population), (vec![4, 4], 6));
    change(&mut tabs, TabCommand::Cycle(1));
    assert_eq!(cells(tabs.editor_mut()), picture(GLIDER).moved(Point::ONE));
}

/// What each pane's picture has in the middle.
fn pictured_cells(tabs: &mut Tabs) -> Vec<Option<Point>> {
    let mut middles = Vec::new();
    tabs.show_panes(|_, editor, picture| {
        let is_right = picture.is_some_and(|picture| {
            (picture.viewport.sample_grid, picture.generation)
                == (editor.camera().viewport().sample_grid, editor.frame().generation)
        });
        middles.push(is_right.then(|| editor.camera().central_cell()));
    });
    middles
}

#[track_caller]
fn wait_for_pictures(tabs: &mut Tabs, middles: [Point; 2]) {
    let mut state = (tabs, Vec::new());
    let update = |(tabs, pictured): &mut (&mut Tabs, Vec<_>)| {
        tabs.update();
        *pictured = pictured_cells(tabs);
    };
    update_until(&mut state, update, |(_, pictured)| *pictured == middles.map(Some));
}

#[test]
fn clones_share_a_world_and_keep_their_views_also_through_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    let (near, far) = (Point::new(3, 4), Point::new(-900, 70));
    apply(&mut tabs, Command::View(ViewCommand::LookAt(near)));
    change(&mut tabs, TabCommand::Clone);
    apply(&mut tabs, Command::View(ViewCommand::LookAt(far)));
    draw(&mut tabs, 9, 9);
    apply(&mut tabs, Command::Send(Request::GoTo(4)));
    wait_for_pictures(&mut tabs, [near, far]);
    change(&mut tabs, TabCommand::Show(0));
    assert_eq!((names(&tabs), generations(&tabs)), (vec!["*Untitled".into(), "*Untitled (2)".into()], vec![4]));
    wait_for_pictures(&mut tabs, [near, far]);
    quit(tabs);

    let mut tabs = start(folder.path(), None);
    wait_for_the_end(&mut tabs);
    wait_for_pictures(&mut tabs, [near, far]);
    // The edits stay in the other, so nothing is asked.
    change(&mut tabs, TabCommand::Close(None));
    assert_eq!((names(&tabs), tabs.editor().camera().central_cell()), (vec!["*Untitled (2)".into()], far));
    assert_eq!(cells(tabs.editor_mut()), picture(GLIDER).moved(Point::ONE));
}

#[test]
fn a_clone_follows_a_ship_while_the_user_works_in_the_other() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    let start = tabs.editor().camera().central_cell();
    change(&mut tabs, TabCommand::Clone);
    apply(&mut tabs, Command::Send(Request::FindBounds));
    apply(&mut tabs, Command::ToggleFollow);
    change(&mut tabs, TabCommand::Show(0));
    apply(&mut tabs, Command::Send(Request::GoTo(400)));
    wait_for_pictures(&mut tabs, [start, start + 100]);
}

#[test]
fn a_view_comes_back_to_the_pixel_with_its_ground_and_goes_on_following() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    apply(&mut tabs, Command::View(ViewCommand::PanByPixels([3, -5].into())));
    tabs.editor_mut().choose_palette(true);
    let camera = tabs.editor().camera();
    change(&mut tabs, TabCommand::Duplicate);
    quit(tabs);
    let mut tabs = start(folder.path(), None);
    assert_eq!((tabs.editor().camera(), tabs.editor().is_dark()), (camera, true));

    apply(&mut tabs, Command::Send(Request::FindBounds));
    apply(&mut tabs, Command::ToggleFollow);
    let first = tabs.editor().camera().central_cell();
    for quarter in [10, 20] {
        apply(&mut tabs, Command::Send(Request::GoTo(4 * quarter as u64)));
        wait_until(&mut tabs, |tabs| tabs.editor().camera().central_cell() == first + quarter);
        quit(tabs);
        tabs = start(folder.path(), None);
        wait_for_the_end(&mut tabs);
    }
}

#[test]
fn a_clone_is_shown_beside_another_world_while_its_original_is_hidden() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    change(&mut tabs, TabCommand::Clone);
    change(&mut tabs, TabCommand::Show(0));
    change(&mut tabs, TabCommand::New);
    change(&mut tabs, TabCommand::Show(1));
    apply(&mut tabs, Command::Send(Request::Step));
    assert_eq!((tabs.panes(), generations(&tabs)), (vec![1, 2], vec![1, 1]));
    change(&mut tabs, TabCommand::CloseOthers);
    assert_eq!((tabs.labels().len(), tabs.editor().frame().population), (1, 5));
}

#[test]
fn a_duplicate_can_undo_and_redo_what_was_done_in_its_original() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    draw(&mut tabs, 9, 9);
    apply(&mut tabs, Command::Send(Request::GoTo(4)));
    draw(&mut tabs, -9, -9);
    apply(&mut tabs, Command::Save(folder.path().join("saved.tlife")));
    apply(&mut tabs, Command::Send(Request::GoTo(8)));
    draw(&mut tabs, 20, 20);
    apply(&mut tabs, Command::Send(Request::Undo));
    change(&mut tabs, TabCommand::Duplicate);
    let states = [(0, 5, true), (0, 6, true), (4, 5, true), (4, 6, false), (8, 5, false), (8, 6, true)];
    for (request, state) in
        [3, 2, 1, 0].map(|to| (Request::Undo, to)).into_iter().chain((1..6).map(|to| (Request::Redo, to)))
    {
        apply(&mut tabs, Command::Send(request));
        let frame = tabs.editor().frame();
        assert_eq!((frame.generation, frame.population, frame.has_unsaved_edits), states[state]);
        assert_eq!((frame.can_undo, &*tabs.labels()[1].name, generations(&tabs)[0]), (state > 0, "saved", 8));
    }
}

#[test]
fn the_buffer_and_the_colours_of_a_copy_go_to_every_tab() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(""));
    change(&mut tabs, TabCommand::New);
    apply(&mut tabs, Command::SetColour(Rgb::RED));
    draw(&mut tabs, 0, 0);
    apply(&mut tabs, Command::Send(Request::FindBounds));
    apply(&mut tabs, Command::Copy);
    let text = tabs.take_clipboard().unwrap();
    for command in [TabCommand::Show(0), TabCommand::New] {
        change(&mut tabs, command);
        apply(&mut tabs, Command::PasteText(text.clone()));
        apply(&mut tabs, Command::PasteAt(Point::ZERO, PasteMode::Or));
        assert_eq!(cells(tabs.editor_mut()).only_colour(), Some(Rgb::RED));
    }
}

#[test]
fn two_that_are_shown_share_the_view_and_never_get_out_of_step() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    change(&mut tabs, TabCommand::Toggle(Layout::SideBySide));
    change(&mut tabs, TabCommand::ToggleSteppingTogether);
    apply(&mut tabs, Command::Send(Request::Step));
    change(&mut tabs, TabCommand::ToggleSteppingTogether);
    apply(&mut tabs, Command::View(ViewCommand::Pan(IVec2::X)));
    assert!(tabs.editors().all(|editor| editor.camera() == tabs.editor().camera()));

    apply(&mut tabs, Command::SetStride(3));
    apply(&mut tabs, Command::Stride);
    apply(&mut tabs, Command::Send(Request::StepBack));
    assert_eq!(generations(&tabs), [2, 3]);
    tabs.editor_mut().apply(Command::ToggleRun);
    wait_until(&mut tabs, |tabs| generations(tabs)[0] > 20);
    assert!(tabs.editor().is_running());
    apply(&mut tabs, Command::ToggleRun);
    let [first, second] = generations(&tabs)[..] else { panic!() };
    assert_eq!((second - first, first % 3), (1, 2));
    apply(&mut tabs, Command::Send(Request::Undo));
    assert_eq!(generations(&tabs), [2, 3]);
    apply(&mut tabs, Command::Send(Request::Reset));
    assert_eq!(generations(&tabs), [0, 0]);
}

#[test]
fn all_tabs_can_be_shown_and_step_together_and_go_on_when_one_is_closed() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    for _ in 0..3 {
        change(&mut tabs, TabCommand::Duplicate);
        apply(&mut tabs, Command::Send(Request::Step));
    }
    change(&mut tabs, TabCommand::ToggleAllTabs);
    change(&mut tabs, TabCommand::Show(1));
    apply(&mut tabs, Command::SetStride(10));
    apply(&mut tabs, Command::Stride);
    assert_eq!((tabs.shown(), generations(&tabs)), (vec![0, 1, 2, 3], vec![10, 11, 12, 13]));
    apply(&mut tabs, Command::Send(Request::Undo));
    assert_eq!(generations(&tabs), [0, 1, 2, 3]);
    change(&mut tabs, TabCommand::Close(Some(3)));
    apply(&mut tabs, Command::Stride);
    assert_eq!(generations(&tabs), [10, 11, 12]);
    change(&mut tabs, TabCommand::ToggleAllTabs);
    assert_eq!(tabs.shown(), [1, 2]);
    change(&mut tabs, TabCommand::Close(Some(0)));
    assert_eq!(names(&tabs), ["Untitled (2)", "Untitled (3)"]);
    change(&mut tabs, TabCommand::CloseOthers);
    assert_eq!(names(&tabs), ["Untitled (2)"]);
}

#[test]
fn a_refusal_to_close_one_of_the_other_tabs_keeps_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    for _ in 0..2 {
        change(&mut tabs, TabCommand::New);
        draw(&mut tabs, 20, 20);
    }
    change(&mut tabs, TabCommand::Show(0));
    change(&mut tabs, TabCommand::Clone);
    for (answers, left) in [(&[false][..], 4), (&[true, false], 3), (&[true], 1)] {
        tabs.apply(TabCommand::CloseOthers);
        for &answer in answers {
            wait_until(&mut tabs, |tabs| tabs.editor().question().is_some());
            tabs.editor_mut().confirm(answer);
        }
        wait_until(&mut tabs, |tabs| tabs.labels().len() == left && tabs.closing.others.is_none());
        assert_eq!(tabs.labels()[tabs.arrangement.current].to_string(), "Untitled (4)");
    }
}

#[test]
fn undoing_a_reset_takes_worlds_that_were_apart_each_to_its_own_generation() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    change(&mut tabs, TabCommand::Duplicate);
    for (place, generation) in [(0, 100), (1, 10)] {
        change(&mut tabs, TabCommand::Show(place));
        apply(&mut tabs, Command::Send(Request::GoTo(generation)));
    }
    change(&mut tabs, TabCommand::Toggle(Layout::SideBySide));
    for (request, expected) in [(Request::Reset, [0, 0]), (Request::Undo, [100, 10])] {
        apply(&mut tabs, Command::Send(request));
        wait_until(&mut tabs, |tabs| generations(tabs) == expected);
    }
}

#[test]
fn a_tab_that_was_only_shown_gets_its_view_back() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    let own = tabs.editor().camera();
    change(&mut tabs, TabCommand::New);
    apply(&mut tabs, Command::View(ViewCommand::LookAt(Point::new(900, 0))));
    for camera in [tabs.editor().camera(), own] {
        change(&mut tabs, TabCommand::Toggle(Layout::SideBySide));
        assert_eq!(tabs.editors().next().unwrap().camera(), camera);
    }
}

#[test]
fn a_tab_that_was_only_shown_keeps_its_view_through_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    let own = tabs.editor().camera().central_cell();
    change(&mut tabs, TabCommand::Duplicate);
    wait_until(&mut tabs, |tabs| tabs.editors().count() == 2);
    apply(&mut tabs, Command::View(ViewCommand::LookAt(Point::new(900, 0))));
    change(&mut tabs, TabCommand::Toggle(Layout::SideBySide));
    quit(tabs);

    let mut tabs = start(folder.path(), None);
    wait_for_the_end(&mut tabs);
    change(&mut tabs, TabCommand::Toggle(Layout::SideBySide));
    assert_eq!(tabs.editors().next().unwrap().camera().central_cell(), own);
}

#[test]
fn with_gollys_habits_reset_moves_no_clones_view_and_a_camera_that_follows_only_with_its_ship() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    let (start, far) = (tabs.editor().camera().central_cell(), Point::new(-900, 70));
    change(&mut tabs, TabCommand::Clone);
    apply(&mut tabs, Command::View(ViewCommand::LookAt(far)));
    change(&mut tabs, TabCommand::Show(0));
    apply(&mut tabs, Command::Send(Request::FindBounds));
    apply(&mut tabs, Command::ToggleFollow);
    for place in [0, 1] {
        change(&mut tabs, TabCommand::Show(0));
        apply(&mut tabs, Command::Send(Request::GoTo(400)));
        wait_for_pictures(&mut tabs, [start + 100, far]);
        change(&mut tabs, TabCommand::Show(place));
        tabs.editor_mut().set_gollys_habits(true);
        apply(&mut tabs, Command::Send(Request::Reset));
        wait_for_pictures(&mut tabs, [start, far]);
    }
}

#[test]
fn a_reset_past_an_edit_keeps_the_comments() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    apply(&mut tabs, Command::Send(Request::GoTo(40)));
    draw(&mut tabs, -9, -9);
    let notes = teralife_format::Notes::new(Some("Ship".into()), Some("Me".into()), vec!["It flies.".into()]);
    apply(&mut tabs, Command::Send(Request::SetNotes(notes.clone())));
    apply(&mut tabs, Command::Send(Request::Reset));
    assert_eq!((generations(&tabs), &*tabs.editor().frame().notes), (vec![0], &notes));
}

#[test]
fn a_reset_never_takes_back_the_edits_of_another_tab() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    apply(&mut tabs, Command::Send(Request::GoTo(4)));
    change(&mut tabs, TabCommand::Toggle(Layout::SideBySide));
    draw(&mut tabs, 20, 20);
    change(&mut tabs, TabCommand::Show(0));
    apply(&mut tabs, Command::Send(Request::GoTo(8)));
    for expected in [[4, 4], [0, 4], [0, 4]] {
        apply(&mut tabs, Command::Send(Request::Reset));
        assert_eq!((generations(&tabs), tabs.editors().last().unwrap().frame().population), (expected.into(), 6));
    }
}

#[test]
fn a_new_tab_has_the_rule_the_zoom_and_the_ground_of_the_last_and_no_edits() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    apply(&mut tabs, Command::Send(Request::ToggleMarks));
    apply(&mut tabs, Command::View(ViewCommand::SetScale(16.0)));
    for is_dark in [true, false] {
        tabs.editor_mut().choose_palette(is_dark);
        change(&mut tabs, TabCommand::New);
        assert_eq!(tabs.editor().is_dark(), is_dark);
    }
    let (frame, scale) = (tabs.editor().frame(), tabs.editor().camera().scale());
    assert_eq!(
        (frame.rule.to_string(), scale, frame.can_undo, frame.has_unsaved_edits),
        ("LifeHistory".into(), 16.0, false, false)
    );
}

#[test]
fn closing_a_tab_asks_about_its_edits_and_the_last_leaves_an_empty_world() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    draw(&mut tabs, 9, 9);
    change(&mut tabs, TabCommand::Toggle(Layout::Stacked));
    change(&mut tabs, TabCommand::MoveTo(0));
    assert_eq!((names(&tabs), tabs.shown()), (vec!["*Untitled (2)".into(), "*Untitled".into()], vec![0, 1]));
    for agrees in [false, true] {
        change(&mut tabs, TabCommand::Close(Some(1)));
        assert_eq!(tabs.arrangement.current, 1);
        tabs.editor_mut().confirm(agrees);
        settle(&mut tabs);
    }
    assert_eq!((tabs.labels().len(), tabs.shown(), tabs.editor().frame().population), (1, vec![0], 6));
    change(&mut tabs, TabCommand::Close(None));
    assert_eq!(tabs.editor().question().unwrap().text, "Untitled (2) has edits that are not saved.");
    tabs.editor_mut().confirm(true);
    settle(&mut tabs);
    assert_eq!((tabs.labels().len(), tabs.editor().frame().population, tabs.is_closed()), (1, 0, false));
}

#[test]
fn tabs_come_back_with_their_edits_files_generations_views_and_layout() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, file) = (folder.path(), folder.path().join("kept.tlife"));
    let mut tabs = start(folder, Some(GLIDER));
    apply(&mut tabs, Command::Save(file.clone()));
    apply(&mut tabs, Command::Send(Request::GoTo(40)));
    change(&mut tabs, TabCommand::New);
    change(&mut tabs, TabCommand::New);
    draw(&mut tabs, 5, 5);
    apply(&mut tabs, Command::View(ViewCommand::LookAt(Point::new(30, -7))));
    apply(&mut tabs, Command::Select(Some("1,2,3,4".parse().unwrap())));
    change(&mut tabs, TabCommand::Toggle(Layout::Stacked));
    let (arrangement, place) = (tabs.arrangement, tabs.editor().place());
    quit(tabs);

    // The first tab is not opened in this run, and must come back all the same.
    let tabs = start(folder, None);
    assert!(tabs.editor().frame().drafts.is_empty(), "{}", message(tabs.editor()));
    assert_eq!(names(&start(folder, None)), ["Untitled"], "a second window leaves them alone");
    quit(tabs);

    let mut tabs = start(folder, None);
    assert_eq!(names(&tabs), ["kept.tlife", "Untitled", "*Untitled (2)"]);
    assert_eq!((tabs.arrangement, tabs.editor().place(), tabs.editor().frame().population), (arrangement, place, 1));
    change(&mut tabs, TabCommand::Toggle(Layout::Stacked));
    change(&mut tabs, TabCommand::Show(0));
    assert_eq!((tabs.editor().frame().generation, tabs.editor().frame().file.clone().unwrap().path), (40, file));
    apply(&mut tabs, Command::Send(Request::Reset));
    assert_eq!(cells(tabs.editor_mut()), picture(GLIDER));
}

#[test]
fn a_tab_follows_its_file_and_keeps_the_world_if_the_file_has_gone() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, file) = (folder.path(), folder.path().join("row.rle"));
    let mut tabs = start(folder, Some("OOO"));
    apply(&mut tabs, Command::Save(file.clone()));
    std::fs::write(&file, "5o!").unwrap();
    std::fs::File::options().write(true).open(&file).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    quit(tabs);
    for name in ["row.rle", "*row.rle"] {
        let tabs = start(folder, None);
        assert_eq!((names(&tabs), tabs.editor().frame().population), (vec![name.into()], 5));
        // What it had saved is nowhere else.
        assert_eq!(tabs.editor().frame().drafts.len(), 1);
        quit(tabs);
        _ = std::fs::remove_file(&file);
    }
}

#[test]
fn worlds_from_the_command_line_do_not_pile_up_unless_they_are_edited() {
    let folder = tempfile::tempdir().unwrap();
    for (is_edited, count) in [(false, 1), (false, 1), (true, 1), (false, 2), (false, 2)] {
        let mut tabs = start(folder.path(), Some(GLIDER));
        assert_eq!((tabs.labels().len(), tabs.arrangement.current), (count, count - 1));
        if is_edited {
            draw(&mut tabs, 9, 9);
        }
        quit(tabs);
    }
    assert_eq!(list(&Draft::folder_in(folder.path())).len(), 2);
}

#[test]
fn a_damaged_list_of_tabs_loses_no_edits() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(""));
    draw(&mut tabs, 0, 0);
    quit(tabs);
    std::fs::write(folder.path().join("tabs.json"), "{\"tabs\": [").unwrap();
    let mut tabs = start(folder.path(), None);
    let (_, restore) = tabs.editor().message().unwrap().offer.clone().unwrap();
    apply(&mut tabs, restore);
    assert_eq!(cells(tabs.editor_mut()), picture("O"));
}

#[test]
fn quitting_asks_only_about_edits_that_cannot_be_kept() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(Draft::folder_in(folder.path()), "a file is in the way").unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    draw(&mut tabs, 9, 9);
    change(&mut tabs, TabCommand::New);
    for agrees in [false, true] {
        change(&mut tabs, TabCommand::Quit);
        assert!(tabs.editor().question().unwrap().is_about_closing() && !tabs.is_closed());
        tabs.editor_mut().confirm(agrees);
        settle(&mut tabs);
    }
    wait_until(&mut tabs, Tabs::is_closed);
}

#[test]
fn colours_that_were_chosen_during_a_run_come_back_in_its_cells() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(".OO/OO./.O."));
    for (colour, generation) in [(Rgb::RED, 20), (Rgb::new([0, 0, 255]), 23)] {
        apply(&mut tabs, Command::SetColour(colour));
        apply(&mut tabs, Command::Send(Request::GoTo(generation)));
    }
    quit(tabs);
    quit(start(folder.path(), None));
    let mut tabs = start(folder.path(), None);
    wait_for_the_end(&mut tabs);
    let colours = cells(tabs.editor_mut()).cells().map(|(_, cell)| cell.colour.channels()).collect::<Vec<_>>();
    assert!(generations(&tabs) == [23] && colours.contains(&[255, 0, 0]) && colours.contains(&[0, 0, 255]));
}

fn as_a_crash_leaves(folder: &Path) -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    std::fs::create_dir(Draft::folder_in(copy.path())).unwrap();
    for path in [folder.into(), Draft::folder_in(folder)].iter().flat_map(|folder: &PathBuf| list(folder)) {
        std::fs::copy(&path, copy.path().join(path.strip_prefix(folder).unwrap())).unwrap();
    }
    copy
}

#[test]
fn a_tab_that_has_followed_its_file_outlives_a_crash() {
    let (folder, own) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let path = own.path().join("row.rle");
    std::fs::write(&path, "3o!").unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    apply(&mut tabs, Command::Open(teralife_format::library::Location::Disk(path.clone())));
    quit(tabs);
    std::fs::write(&path, "7o!").unwrap();
    std::fs::File::options().write(true).open(&path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let tabs = start(folder.path(), None);
    let after_crash = as_a_crash_leaves(folder.path());
    quit(tabs);
    for folder in [folder, after_crash] {
        let tabs = start(folder.path(), None);
        assert!(tabs.editor().frame().population == 7 && tabs.editor().frame().drafts.is_empty());
        quit(tabs);
    }
}

#[test]
fn a_tab_outlives_a_crash_and_a_quit_on_its_way_back() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    tabs.editor_mut().apply(Command::Send(Request::GoTo(1 << 50)));
    quit(tabs);
    let tabs = start(folder.path(), None);
    assert!(tabs.editor().is_running());
    let after_crash = as_a_crash_leaves(folder.path());
    quit(tabs);
    for folder in [folder, after_crash] {
        let tabs = start(folder.path(), None);
        assert!(tabs.editor().frame().journey.is_some() && tabs.editor().frame().population == 5);
        quit(tabs);
    }
}

#[test]
fn a_tab_whose_world_cannot_come_back_offers_another_try_and_can_be_closed_for_good() {
    let folder = tempfile::tempdir().unwrap();
    quit(start(folder.path(), Some(GLIDER)));
    let [draft] = &list(&Draft::folder_in(folder.path()))[..] else { panic!() };
    let whole = std::fs::read(draft).unwrap();
    for is_mended in [true, false] {
        std::fs::write(draft, &whole[..whole.len() / 2]).unwrap();
        let mut tabs = start(folder.path(), None);
        let (_, again) = tabs.editor().message().unwrap().offer.clone().unwrap();
        if is_mended {
            std::fs::write(draft, &whole).unwrap();
            apply(&mut tabs, again);
            assert_eq!(tabs.editor().frame().population, 5);
        } else {
            change(&mut tabs, TabCommand::Close(None));
        }
        quit(tabs);
    }
    assert_eq!(start(folder.path(), None).labels().len(), 1);
}

#[test]
fn a_step_that_is_broken_off_leaves_both_at_one_generation() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    change(&mut tabs, TabCommand::New);
    apply(&mut tabs, Command::PasteText(".OO\nOO.\n.O.".into()));
    apply(&mut tabs, Command::Land);
    change(&mut tabs, TabCommand::Toggle(Layout::Stacked));
    apply(&mut tabs, Command::SetStride(1 << 50));
    tabs.editor_mut().apply(Command::ToggleRun);
    wait_until(&mut tabs, |tabs| generations(tabs).iter().all(|&generation| generation > 0));
    apply(&mut tabs, Command::ToggleRun);
    assert!(matches!(generations(&tabs)[..], [first, second] if first == second && first > 0));
}

#[test]
fn a_duplicate_can_go_back_as_far_as_its_original_and_two_go_only_as_far_as_both_can() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    apply(&mut tabs, Command::Send(Request::GoTo(100)));
    change(&mut tabs, TabCommand::Toggle(Layout::Stacked));
    apply(&mut tabs, Command::Send(Request::GoTo(40)));
    assert_eq!((generations(&tabs), tabs.editor().frame().has_unsaved_edits), (vec![40, 40], false));
    assert_eq!(cells(tabs.editor_mut()), picture(GLIDER).moved(Point::splat(10)));

    draw(&mut tabs, -9, -9);
    use Request::{GoTo, Reset, Seek, StepBack};
    for (request, generation) in [(StepBack, 40), (GoTo(60), 60), (Seek(7), 40), (Seek(99), 60), (Reset, 40)] {
        apply(&mut tabs, Command::Send(request));
        assert_eq!(generations(&tabs), [generation; 2]);
    }
}

#[test]
fn the_start_of_a_run_outlives_a_comment_later_edits_and_restarts() {
    let folder = tempfile::tempdir().unwrap();
    let notes = teralife_format::Notes::new(Some("Try".into()), None, Vec::new());
    let mut tabs = start(folder.path(), Some(GLIDER));
    apply(&mut tabs, Command::Send(Request::GoTo(20)));
    apply(&mut tabs, Command::Send(Request::SetNotes(notes.clone())));
    assert_eq!(tabs.editor().frame().timeline.first, 0);
    for generation in [30, 40] {
        apply(&mut tabs, Command::Send(Request::GoTo(generation)));
        draw(&mut tabs, -9, -9);
    }
    quit(tabs);
    quit(start(folder.path(), None));
    assert_eq!(list(&Draft::folder_in(folder.path())).len(), 2);

    let mut tabs = start(folder.path(), None);
    assert!(tabs.editor().frame().drafts.is_empty() && generations(&tabs) == [40]);
    apply(&mut tabs, Command::Send(Request::Reset));
    assert_eq!((generations(&tabs), &*tabs.editor().frame().notes), (vec![0], &notes));
    assert_eq!(cells(tabs.editor_mut()), picture(GLIDER));
}

#[test]
fn what_if_compares_an_edited_copy_cell_by_cell_as_both_run() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    let wait_for_difference =
        |tabs: &mut Tabs, count| wait_until(tabs, |tabs| tabs.editor().frame().difference == count);
    change(&mut tabs, TabCommand::WhatIf);
    wait_for_difference(&mut tabs, Some(0));
    for x in 20..23 {
        draw(&mut tabs, x, -20);
    }
    draw(&mut tabs, 30, -30);
    wait_for_difference(&mut tabs, Some(4));

    tabs.editor_mut().apply(Command::ToggleRun);
    wait_until(&mut tabs, |tabs| {
        let frame = tabs.editor().frame();
        assert!(matches!(frame.difference, Some(3 | 4)), "the gliders have been compared out of step");
        frame.generation > 20
    });
    apply(&mut tabs, Command::ToggleRun);
    change(&mut tabs, TabCommand::Show(0));
    wait_for_difference(&mut tabs, Some(3));
    change(&mut tabs, TabCommand::Toggle(Layout::SideBySide));
    wait_for_difference(&mut tabs, None);
}

#[test]
fn with_gollys_habits_a_joint_reset_brings_back_the_step_and_undo_then_takes_back_the_edit() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    change(&mut tabs, TabCommand::Toggle(Layout::SideBySide));
    tabs.editor_mut().set_gollys_habits(true);
    draw(&mut tabs, 20, 20);
    for command in [Command::SetStride(2), Command::Stride, Command::SetStride(64), Command::Send(Request::Reset)] {
        apply(&mut tabs, command);
    }
    assert_eq!(tabs.editor().speed().stride, 2);
    for request in [Request::GoTo(4), Request::Reset, Request::Undo] {
        apply(&mut tabs, Command::Send(request));
    }
    assert_eq!((generations(&tabs), tabs.editor().frame().population), (vec![0, 0], 5));
}

#[test]
fn a_linked_view_goes_along_from_tab_to_tab() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    change(&mut tabs, TabCommand::Duplicate);
    for is_linked in [false, true] {
        apply(&mut tabs, Command::View(ViewCommand::PanByPixels(IVec2::new(90, 0))));
        let left = tabs.editor().camera();
        change(&mut tabs, TabCommand::Cycle(1));
        assert_eq!(tabs.editor().camera() == left, is_linked);
        change(&mut tabs, TabCommand::Cycle(1));
        change(&mut tabs, TabCommand::ToggleLinkedViews);
    }
}

#[test]
fn worlds_that_reset_has_brought_together_stay_so_when_a_selection_is_undone() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    change(&mut tabs, TabCommand::Duplicate);
    apply(&mut tabs, Command::Send(Request::GoTo(12)));
    change(&mut tabs, TabCommand::Toggle(Layout::SideBySide));
    apply(&mut tabs, Command::Send(Request::Reset));
    change(&mut tabs, TabCommand::Show(0));
    for request in [Request::FindBounds, Request::Undo] {
        apply(&mut tabs, Command::Send(request));
    }
    assert_eq!((generations(&tabs), tabs.editor().selection()), (vec![0, 0], None));
}

#[test]
fn worlds_are_lined_up_at_the_present_generation_or_the_first_that_all_can_reach() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    change(&mut tabs, TabCommand::Duplicate);
    apply(&mut tabs, Command::Send(Request::GoTo(12)));
    draw(&mut tabs, 20, 20);
    apply(&mut tabs, Command::Send(Request::GoTo(20)));
    change(&mut tabs, TabCommand::Toggle(Layout::SideBySide));
    for command in [TabCommand::Show(0), TabCommand::LineUp] {
        change(&mut tabs, command);
    }
    assert_eq!(generations(&tabs), [12, 12]);
    apply(&mut tabs, Command::Send(Request::GoTo(30)));
    assert_eq!(generations(&tabs), [30, 30]);
}

#[test]
fn edits_that_reset_has_gone_back_past_are_listed_by_their_last_name_but_no_news() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    apply(&mut tabs, Command::Send(Request::GoTo(12)));
    draw(&mut tabs, 20, 20);
    let notes = teralife_format::Notes::new(Some("Trial".into()), None, Vec::new());
    for request in [Request::SetNotes(notes), Request::Reset] {
        apply(&mut tabs, Command::Send(request));
    }
    assert!(tabs.editor().frame().drafts[0].label().starts_with("Trial, from "));
    let crashed = teralife_session::Draft("crashed".into());
    let drafts = [tabs.editor().frame().drafts[0].clone(), crashed.clone()];
    for news in [Some(crashed), None] {
        assert_eq!(tabs.editor().prefer(|preferences| preferences.take_news(&drafts)), news);
    }
}

#[test]
fn a_world_follows_an_undo_to_a_generation_that_it_has_never_had() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    for request in [Request::GoTo(12), Request::Reset] {
        apply(&mut tabs, Command::Send(request));
    }
    for command in [TabCommand::New, TabCommand::Toggle(Layout::SideBySide)] {
        change(&mut tabs, command);
    }
    draw(&mut tabs, 0, 0);
    for x in 0..2 {
        draw(&mut tabs, x, 1);
    }
    change(&mut tabs, TabCommand::Show(0));
    apply(&mut tabs, Command::Send(Request::Undo));
    wait_until(&mut tabs, |tabs| generations(tabs) == [12, 12]);
}

#[test]
fn a_duplicates_undo_takes_the_selection_back_with_its_cells() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    for command in [Command::Send(Request::FindBounds), Command::Nudge(IVec2::X)] {
        apply(&mut tabs, command);
    }
    change(&mut tabs, TabCommand::Duplicate);
    for selection in ["0,0,3,3".parse().ok(), None] {
        apply(&mut tabs, Command::Send(Request::Undo));
        assert_eq!((tabs.editor().selection(), cells(tabs.editor_mut())), (selection, picture(GLIDER)));
    }
}

#[test]
fn a_duplicate_comes_right_after_its_original() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    for command in [TabCommand::New, TabCommand::Show(0), TabCommand::Duplicate, TabCommand::Toggle(Layout::SideBySide)]
    {
        change(&mut tabs, command);
    }
    let populations: Vec<u128> = tabs.editors().map(|editor| editor.frame().population).collect();
    assert_eq!((populations, tabs.shown()), (vec![5, 5, 0], vec![0, 1]));
}

#[test]
fn a_clone_shows_beside_its_original_alone_although_all_tabs_were_shown_before() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    for command in
        [TabCommand::New, TabCommand::ToggleAllTabs, TabCommand::Toggle(Layout::SideBySide), TabCommand::Clone]
    {
        change(&mut tabs, command);
    }
    assert_eq!(tabs.shown(), [1, 2]);
}

#[test]
fn a_world_whose_file_is_replaced_while_it_is_open_is_among_the_unsaved_ones_after_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let (mut tabs, path) = (start(folder.path(), Some("")), folder.path().join("row.rle"));
    std::fs::write(&path, "3o!").unwrap();
    std::fs::File::options().write(true).open(&path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    apply(&mut tabs, Command::Open(Location::Disk(path.clone())));
    std::fs::write(&path, "4o!").unwrap();
    quit(tabs);
    let mut tabs = start(folder.path(), None);
    assert_eq!(tabs.editor().frame().population, 4);
    let draft = tabs.editor().frame().drafts[0].clone();
    apply(&mut tabs, Command::Send(Request::Restore(draft)));
    assert_eq!(tabs.editor().frame().population, 3);
}

#[test]
fn after_a_restart_an_undo_past_the_edits_of_a_run_leaves_them_among_the_unsaved_worlds() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    for generation in [4, 8] {
        apply(&mut tabs, Command::Send(Request::GoTo(generation)));
        draw(&mut tabs, 20, 20);
    }
    quit(tabs);
    let mut tabs = start(folder.path(), None);
    for (request, drafts) in [(Request::Undo, 1), (Request::Redo, 0), (Request::Undo, 1), (Request::Step, 1)] {
        apply(&mut tabs, Command::Send(request));
        // Drafts are seen to after a frame has gone out.
        apply(&mut tabs, Command::Send(Request::Pause));
        assert_eq!(tabs.editor().frame().drafts.len(), drafts);
    }
    quit(tabs);
    let mut tabs = start(folder.path(), None);
    let draft = tabs.editor().frame().drafts[0].clone();
    apply(&mut tabs, Command::Send(Request::Restore(draft)));
    assert_eq!((generations(&tabs), tabs.editor().frame().population), (vec![8], 6));
}

#[test]
fn the_timeline_the_typed_step_and_the_state_to_draw_in_outlive_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    for request in [Request::ToggleMarks, Request::SetState(4), Request::GoTo(40), Request::GoTo(8)] {
        apply(&mut tabs, Command::Send(request));
    }
    apply(&mut tabs, Command::SetStride(30));
    apply(&mut tabs, Command::Slower);
    apply(&mut tabs, Command::Slower);
    quit(tabs);
    let mut tabs = start(folder.path(), None);
    for stride in [14, 28, 30] {
        apply(&mut tabs, Command::Faster);
        assert_eq!(tabs.editor().speed().stride, stride);
    }
    assert_eq!((generations(&tabs), tabs.editor().frame().state), (vec![8], 4));
    apply(&mut tabs, Command::Send(Request::Seek(99)));
    assert_eq!(generations(&tabs), [40]);
}

/// A glider and a drawn cell, which have run to generation 8 and been edited there.
fn edited_in_its_run(folder: &Path) -> Tabs {
    let mut tabs = start(folder, Some(GLIDER));
    draw(&mut tabs, 20, 20);
    apply(&mut tabs, Command::Send(Request::GoTo(8)));
    draw(&mut tabs, 30, 30);
    tabs
}

/// The generations of the unsaved worlds, each opened in a tab.
fn unsaved_generations(tabs: &mut Tabs) -> Vec<u64> {
    let mut found = Vec::new();
    for draft in tabs.editor().frame().drafts.clone() {
        apply(tabs, Command::RestoreInTab(draft));
        found.push(tabs.editor().frame().generation);
    }
    found.sort();
    found
}

#[test]
fn the_start_of_a_run_is_among_the_unsaved_worlds_once_its_world_is_replaced() {
    for restarts_first in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let mut tabs = edited_in_its_run(folder.path());
        if restarts_first {
            quit(tabs);
            tabs = start(folder.path(), None);
        }
        for (command, drafts) in [(Command::New, 2), (Command::Send(Request::Undo), 0), (Command::New, 2)] {
            apply(&mut tabs, Command::Send(Request::PrepareToQuit));
            apply(&mut tabs, command);
            apply(&mut tabs, Command::Send(Request::PrepareToQuit));
            assert_eq!(tabs.editor().frame().drafts.len(), drafts);
        }
        quit(tabs);
        assert_eq!(unsaved_generations(&mut start(folder.path(), None)), [0, 8]);
    }
}

#[test]
fn the_start_of_a_run_outlives_a_crash_and_goes_when_its_world_is_discarded() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = edited_in_its_run(folder.path());
    apply(&mut tabs, Command::Send(Request::PrepareToQuit));
    let crashed = as_a_crash_leaves(folder.path());
    assert_eq!(unsaved_generations(&mut start(crashed.path(), None)), [0, 8]);

    tabs.apply(TabCommand::Close(None));
    settle(&mut tabs);
    tabs.editor_mut().confirm(true);
    wait_until(&mut tabs, |tabs| tabs.editor().is_open() && !tabs.editor().frame().has_unsaved_edits);
    quit(tabs);
    assert!(start(folder.path(), None).editor().frame().drafts.is_empty());
}

#[test]
fn a_world_that_comes_back_after_a_crash_goes_by_the_name_of_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    apply(&mut tabs, Command::Save(folder.path().join("track.rle")));
    draw(&mut tabs, 20, 20);
    apply(&mut tabs, Command::Send(Request::PrepareToQuit));
    let crashed = as_a_crash_leaves(folder.path());
    let mut tabs = start(crashed.path(), None);
    unsaved_generations(&mut tabs);
    assert_eq!(names(&tabs)[1..], ["*track"]);
}

#[test]
fn what_was_cut_can_be_pasted_after_restarts() {
    for first in [Command::SetColour(Rgb::RED), Command::Send(Request::ToggleMarks), Command::Escape] {
        let folder = tempfile::tempdir().unwrap();
        let mut tabs = start(folder.path(), Some(GLIDER));
        for command in [first, Command::Send(Request::Step), Command::Send(Request::FindBounds), Command::Recolour] {
            apply(&mut tabs, command);
        }
        let before = cells(tabs.editor_mut());
        apply(&mut tabs, Command::Cut);
        quit(tabs);
        quit(start(folder.path(), None));
        let mut tabs = start(folder.path(), None);
        apply(&mut tabs, Command::Paste);
        assert_eq!(cells(tabs.editor_mut()), before);
    }
}

#[test]
fn with_gollys_habits_a_new_tab_looks_where_the_last_did_and_a_new_world_at_the_origin() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    tabs.editor().set_gollys_habits(true);
    apply(&mut tabs, Command::View(ViewCommand::LookAt(Point::splat(900))));
    apply(&mut tabs, Command::View(ViewCommand::SetScale(0.25)));
    change(&mut tabs, TabCommand::New);
    assert_eq!(tabs.editor().camera().central_cell(), Point::splat(900));
    apply(&mut tabs, Command::New);
    assert_eq!((tabs.editor().camera().central_cell(), tabs.editor().camera().scale()), (Point::ZERO, 8.0));
}

#[test]
fn a_slow_step_is_never_cut_short_by_time_or_by_the_next() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = tabs_in(folder.path(), Some((Grid::Open, ".OO/OO./.O.")), false);
    let stride = 100_003;
    apply(&mut tabs, Command::SetStride(stride));
    for worlds in [1, 2] {
        let start = tabs.editor().frame().generation;
        tabs.editor_mut().apply(Command::Stride);
        tabs.send();
        // To worlds that step together, this one has taken long, however fast the machine is.
        wait_until(&mut tabs, |tabs| tabs.run.as_ref().is_none_or(|run| run.step.is_some()));
        if let Some((_, since)) = tabs.run.as_mut().and_then(|run| run.step.as_mut()) {
            *since -= 2 * teralife_session::PATIENCE;
        }
        tabs.send();
        wait_until(&mut tabs, |tabs| tabs.editor().frame().generation > start);
        apply(&mut tabs, Command::Stride);
        assert_eq!(generations(&tabs), vec![start + 2 * stride; worlds]);
        change(&mut tabs, TabCommand::Toggle(Layout::SideBySide));
    }
}

#[test]
fn a_tab_with_a_file_keeps_a_name_of_its_own_until_it_has_another_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    apply(&mut tabs, Command::Save(folder.path().join("one.rle")));
    apply(&mut tabs, Command::Rename("Lane 3".into()));
    assert_eq!(names(&tabs), ["Lane 3"]);
    quit(tabs);
    let mut tabs = start(folder.path(), None);
    wait_for_the_end(&mut tabs);
    assert_eq!((names(&tabs), tabs.editor().title()), (vec!["Lane 3".into()], "one.rle – Teralife".into()));
    apply(&mut tabs, Command::Save(folder.path().join("two.rle")));
    assert_eq!(names(&tabs), ["two.rle"]);
}

#[test]
fn a_step_only_stops_worlds_that_run_together() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = tabs_in(folder.path(), Some((Grid::Open, GLIDER)), false);
    apply(&mut tabs, Command::SetStride(4));
    change(&mut tabs, TabCommand::Toggle(Layout::SideBySide));
    tabs.editor_mut().apply(Command::ToggleRun);
    wait_until(&mut tabs, |tabs| tabs.editor().frame().generation > 0);
    // The last step must not count as slow, however slow the machine is.
    wait_until(&mut tabs, |tabs| tabs.run.as_ref().is_some_and(|run| run.step.is_some()));
    tabs.run.as_mut().unwrap().step.as_mut().unwrap().1 += std::time::Duration::from_secs(3600);
    apply(&mut tabs, Command::Send(Request::Step));
    assert!(generations(&tabs).iter().all(|generation| generation % 4 == 0), "{:?}", generations(&tabs));
}

#[test]
fn the_unsaved_world_that_was_changed_last_is_listed_first_whenever_it_was_begun() {
    let folder = tempfile::tempdir().unwrap();
    let unsaved = Draft::folder_in(folder.path());
    std::fs::create_dir_all(&unsaved).unwrap();
    let drafts = [("1-0000-early", 20), ("2-0000-late", 10)].map(|(name, changed)| {
        let draft = Draft(unsaved.join(name));
        let changed = std::time::UNIX_EPOCH + std::time::Duration::from_secs(changed);
        std::fs::File::create(draft.whole()).unwrap().set_modified(changed).unwrap();
        draft
    });
    assert_eq!(start(folder.path(), Some(GLIDER)).drafts(), drafts);
}

#[test]
fn every_tab_lists_all_unsaved_worlds_and_opens_each_once() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = start(folder.path(), Some(GLIDER));
    // For a moment, a draft that one tab is removing can be listed by another.
    let listed = |tabs: &mut Tabs, count: usize| {
        update_until(tabs, |tabs| change(tabs, TabCommand::ListDrafts), |tabs| tabs.drafts().len() == count);
        tabs.drafts()
    };
    // One tab replaces a world, and another goes back past an edit.
    draw(&mut tabs, 9, 9);
    apply(&mut tabs, Command::New);
    change(&mut tabs, TabCommand::New);
    let [replaced] = listed(&mut tabs, 1).try_into().unwrap();
    draw(&mut tabs, 0, 0);
    apply(&mut tabs, Command::Send(Request::Step));
    draw(&mut tabs, 5, 5);
    apply(&mut tabs, Command::Send(Request::Reset));
    change(&mut tabs, TabCommand::Show(0));
    let set_aside = listed(&mut tabs, 2).into_iter().find(|draft| *draft != replaced).unwrap();

    apply(&mut tabs, Command::RestoreInTab(set_aside));
    assert_eq!((generations(&tabs), listed(&mut tabs, 1)), (vec![0, 0, 1], vec![replaced.clone()]));
    apply(&mut tabs, Command::RestoreInTab(replaced));
    assert_eq!((tabs.arrangement.current, tabs.editor().frame().population, listed(&mut tabs, 0)), (0, 6, vec![]));

    apply(&mut tabs, Command::New);
    change(&mut tabs, TabCommand::Show(1));
    apply(&mut tabs, Command::Send(Request::DiscardDrafts));
    tabs.editor_mut().confirm(true);
    wait_until(&mut tabs, |tabs| tabs.drafts().is_empty());
}
