use std::path::Path;

use teralife_core::geometry::{Grid, Point, Rect};
use teralife_core::testing::picture;
use teralife_session::{Ink, Request};

use crate::editor::tabs::tests::{quit, settle, tabs_in};
use crate::editor::tests::{cells, message, update_until};
use crate::editor::{Command, Stroke, TabCommand, Tabs};

const GLIDER: &str = ".O./..O/OOO";

fn glider() -> (Tabs, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (tabs_in(folder.path(), Some((Grid::Open, GLIDER)), true), folder)
}

fn apply(tabs: &mut Tabs, command: Command) {
    tabs.editor_mut().apply(command);
    tabs.send();
    settle(tabs);
}

fn start(tabs: &mut Tabs, folder: &Path, text: &str) {
    std::fs::write(folder.join("script.py"), format!("import golly as g\n{text}\n")).unwrap();
    apply(tabs, Command::RunScript(Some(folder.join("script.py"))));
}

fn wait_for_the_end(tabs: &mut Tabs) {
    update_until(tabs, Tabs::update, |tabs| tabs.script.is_none());
    settle(tabs);
}

#[track_caller]
fn run(tabs: &mut Tabs, folder: &Path, text: &str) {
    start(tabs, folder, text);
    wait_for_the_end(tabs);
    assert_eq!(tabs.traceback, None);
}

fn wait_for_a_message(tabs: &mut Tabs) {
    update_until(tabs, Tabs::update, |tabs| tabs.script.as_ref().is_some_and(|script| script.message.is_some()));
}

#[track_caller]
fn assert_one_undo_gives_the_glider(tabs: &mut Tabs) {
    apply(tabs, Command::Send(Request::Undo));
    assert_eq!(cells(tabs.editor_mut()), picture(GLIDER));
    let frame = tabs.editor().frame();
    assert_eq!((frame.generation, frame.rule.to_string(), frame.grid), (0, "B3/S23".into(), Grid::Open));
    assert!(!frame.can_undo && !frame.has_unsaved_edits);
}

#[test]
fn one_undo_takes_back_all_that_a_script_has_done() {
    let (mut tabs, folder) = glider();
    let camera = tabs.editor().camera();
    for (text, population) in [
        ("g.run(4); g.run(4)", 5),
        ("g.setcell(9, 9, 1); g.run(1); g.reset(); g.setrule('B36/S23:T40,40'); g.setgen('7')", 6),
        ("g.run(3); g.select(g.getrect()); g.rotate(0); g.setname('Turned'); g.advance(1, 2)", 5),
        ("for n in range(1, 30):\n g.new('Row'); g.putcells(g.parse(f'{n}o')); g.run(1); g.reset()", 29),
    ] {
        run(&mut tabs, folder.path(), text);
        assert_eq!(tabs.editor().frame().population, population, "{text}");
        assert_one_undo_gives_the_glider(&mut tabs);
        assert_eq!(tabs.editor().camera(), camera);
    }
}

#[test]
fn reset_goes_to_what_a_script_has_built_and_a_scripts_reset_to_before_the_users_run() {
    let (mut tabs, folder) = glider();
    apply(&mut tabs, Command::Send(Request::Step));
    run(&mut tabs, folder.path(), "g.run(5); g.reset(); g.show(g.getgen())");
    assert_eq!((cells(tabs.editor_mut()), message(tabs.editor())), (picture(GLIDER), "0"));
    run(&mut tabs, folder.path(), "g.new(''); g.putcells(g.parse('4o')); g.run(9)");
    apply(&mut tabs, Command::Send(Request::Reset));
    assert_eq!(cells(tabs.editor_mut()), picture("OOOO"));
}

#[test]
fn the_selection_the_step_and_the_view_go_both_ways() {
    let (mut tabs, folder) = glider();
    apply(&mut tabs, Command::Select(Some(Rect::at(Point::new(-1, 2), Point::new(3, 4)))));
    apply(&mut tabs, Command::SetStride(16));
    let text = "
assert g.getselrect() == [-1, 2, 3, 4] and g.getbase() ** g.getstep() == 16 and g.getmag() == 3
g.new(''); g.select([5, 6, 7, 8]); g.setbase(10); g.setstep(3); g.setpos('1,000', '-70'); g.setmag(-2)
assert g.getpos() == ('1000', '-70') and g.visrect([0, 0, 9, 9]) and not g.visrect([-900, 0, 9, 9])";
    run(&mut tabs, folder.path(), text);
    let editor = tabs.editor();
    assert_eq!((editor.selection(), editor.speed().stride), (Some(Rect::at(Point::new(5, 6), Point::new(7, 8))), 1000));
    assert_eq!((editor.camera().central_cell(), editor.camera().scale()), (Point::new(1000, -70), 0.25));
}

#[test]
fn a_visit_to_every_layer_leaves_the_same_two_shown() {
    let (mut tabs, folder) = glider();
    for command in [TabCommand::New, TabCommand::New, TabCommand::Show(1), TabCommand::Show(0)] {
        tabs.apply(command);
        settle(&mut tabs);
    }
    tabs.apply(TabCommand::Toggle(crate::editor::Layout::Stacked));
    run(&mut tabs, folder.path(), "for layer in (1, 2, 0): g.setlayer(layer)");
    assert_eq!(tabs.shown(), [0, 1]);
}

#[test]
fn a_script_finds_a_tab_from_an_earlier_run_at_the_generation_that_it_had() {
    let folder = tempfile::tempdir().unwrap();
    let mut tabs = tabs_in(folder.path(), Some((Grid::Open, ".OO/OO./.O.")), true);
    apply(&mut tabs, Command::Send(Request::GoTo(300_000)));
    update_until(&mut tabs, Tabs::update, |tabs| !tabs.editor().is_running());
    tabs.apply(TabCommand::New);
    settle(&mut tabs);
    quit(tabs);
    let mut tabs = tabs_in(folder.path(), None, true);
    run(&mut tabs, folder.path(), "g.setlayer(0); g.show(g.getgen())");
    assert_eq!(message(tabs.editor()), "300000");
}

#[test]
fn layers_are_tabs() {
    let (mut tabs, folder) = glider();
    tabs.apply(TabCommand::New);
    settle(&mut tabs);
    let text = "
assert (g.getlayer(), g.numlayers()) == (1, 2)
g.setlayer(0); g.setrule('B36/S23')
assert g.addlayer() == 1 and g.getrule() == 'B36/S23' and g.empty()
g.setname('Added'); g.setcell(0, 0, 1)
g.setlayer(0); g.duplicate(); g.setname('Copy'); g.run(4); g.movelayer(1, 3)
g.clone(); g.setcell(20, 20, 1); g.dellayer()
g.addlayer(); g.setcell(1, 1, 1); g.dellayer()
g.setlayer(1)";
    run(&mut tabs, folder.path(), text);
    let names: Vec<String> = tabs.labels().into_iter().map(|label| label.name).collect();
    assert_eq!((names.join(" ").as_str(), tabs.arrangement.current), ("Untitled Added Untitled Copy", 1));
    let worlds: Vec<_> = tabs.editors().map(|editor| (editor.frame().generation, editor.frame().population)).collect();
    assert_eq!(worlds, [(0, 5), (0, 1), (0, 0), (4, 6)]);
}

#[test]
fn the_users_edits_are_kept_if_a_script_closes_their_tab_or_the_user_quits() {
    for ending in ["g.addlayer(); g.setlayer(0); g.dellayer()", "pass"] {
        let (mut tabs, folder) = glider();
        apply(&mut tabs, Command::Stroke(Stroke { cells: vec![Point::new(9, 9)], ink: Ink::Draw }));
        apply(&mut tabs, Command::Send(Request::EndStroke));
        start(
            &mut tabs,
            folder.path(),
            &format!("g.setcell(-9, 0, 1); g.getpop(); {ending}; g.show('waiting')\nwhile True: g.getevent()"),
        );
        wait_for_a_message(&mut tabs);
        quit(tabs);
        let mut tabs = tabs_in(folder.path(), None, true);
        let mut populations = vec![tabs.editor().frame().population];
        for draft in tabs.editor().frame().drafts.clone() {
            apply(&mut tabs, Command::Send(Request::Restore(draft)));
            populations.push(tabs.editor().frame().population);
        }
        assert!(populations.contains(&6) && populations.contains(&7), "{ending}: {populations:?}");
    }
}

#[test]
fn a_world_that_a_script_saves_keeps_its_own_file_and_one_from_a_temporary_file_is_unsaved() {
    let (mut tabs, folder) = glider();
    apply(&mut tabs, Command::Save(folder.path().join("mine.rle")));
    run(&mut tabs, folder.path(), "g.setcell(9, 9, 1); g.save('snap.rle', 'rle')");
    assert_eq!(tabs.editor().title(), "*mine.rle – Teralife");
    run(&mut tabs, folder.path(), "path = g.getdir('temp') + 'a.rle'; g.save(path, 'rle'); g.new(''); g.open(path)");
    let frame = tabs.editor().frame();
    assert!(frame.population == 6 && frame.has_unsaved_edits && frame.file.is_none());
}

#[test]
fn a_script_that_fails_or_is_killed_leaves_the_world_whole() {
    let (mut tabs, folder) = glider();
    start(&mut tabs, folder.path(), "g.setcell(9, 9, 1)\ng.overlay('create')");
    wait_for_the_end(&mut tabs);
    let traceback = tabs.traceback.take().unwrap();
    assert!(traceback.contains("script.py\", line 3") && traceback.contains("golly.overlay"), "{traceback}");
    assert_eq!(tabs.editor().frame().population, 6);
    assert_one_undo_gives_the_glider(&mut tabs);

    run(&mut tabs, folder.path(), "import os\ng.run(8)\nos._exit(3)");
    assert!(message(tabs.editor()).contains("broke off"));
    assert_one_undo_gives_the_glider(&mut tabs);

    // This run would take for ever on the tests' engine.
    start(&mut tabs, folder.path(), "g.show('running'); g.run(10**15)");
    update_until(&mut tabs, Tabs::update, |tabs| {
        tabs.script
            .as_ref()
            .is_some_and(|script| script.message.is_some() && script.process.board.lock().called.is_some())
    });
    tabs.script.as_mut().unwrap().process.child.kill().unwrap();
    wait_for_the_end(&mut tabs);
    assert_one_undo_gives_the_glider(&mut tabs);
}

#[test]
fn escape_stops_a_script_which_may_tidy_up_and_ends_one_that_hangs() {
    let (mut tabs, folder) = glider();
    for (waiting, population) in [
        ("while True: g.getevent()", 7),
        ("g.run(10**15)", 7),
        ("g.getstring('?')", 7),
        ("while True: pass", 7),
        ("while True: g.getcell(0, 0)", 7),
        ("import time; time.sleep(1000)", 8),
        ("while True:\n  try: g.getevent()\n  except BaseException: pass", 8),
    ] {
        let block = "g.putcells([-90, 0, -89, 0, -90, 1, -89, 1]); g.setcell(-90, 0, 0); g.getpop()";
        let text =
            format!("{block}\ntry:\n g.show('waiting')\n {waiting}\nfinally:\n g.new(''); g.putcells(g.parse('7o'))");
        start(&mut tabs, folder.path(), &text);
        wait_for_a_message(&mut tabs);
        apply(&mut tabs, Command::Escape);
        wait_for_the_end(&mut tabs);
        assert_eq!(tabs.editor().frame().population, population, "{waiting}");
        assert!(message(tabs.editor()).starts_with("script.py was stopped."));
        assert_one_undo_gives_the_glider(&mut tabs);
    }
}

#[test]
fn while_a_script_runs_the_user_changes_no_world_and_can_quit() {
    let (mut tabs, folder) = glider();
    start(&mut tabs, folder.path(), "g.setcell(9, 9, 1); g.update(); g.show('waiting')\nwhile True: g.getevent()");
    wait_for_a_message(&mut tabs);
    for command in [Command::New, Command::Send(Request::Undo), Command::ToggleRun, Command::RunScript(None)] {
        apply(&mut tabs, command);
    }
    tabs.apply(TabCommand::Close(None));
    assert_eq!(message(tabs.editor()), "A script is running. Esc stops it.");
    quit(tabs);
    let tabs = tabs_in(folder.path(), None, true);
    assert_eq!((tabs.editor().frame().generation, tabs.editor().frame().population), (0, 6));
}

#[test]
fn the_window_has_every_file_of_the_module_but_those_for_the_terminal() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../python/package/teralife/golly");
    for entry in std::fs::read_dir(folder).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let is_needed = name.ends_with(".py") && !["__main__.py", "_terminal.py"].contains(&name.as_str());
        assert_eq!(teralife_golly::FILES.iter().any(|&(known, _)| known == name), is_needed, "{name}");
    }
}

#[test]
fn one_undo_takes_back_a_scripts_cells_and_its_selection() {
    let (mut tabs, folder) = glider();
    apply(&mut tabs, Command::Send(Request::FindBounds));
    run(&mut tabs, folder.path(), "g.select([5, 5, 1, 1]); g.setcell(5, 5, 1)");
    for (request, area, population) in [(Request::Undo, "0,0,3,3", 5), (Request::Redo, "5,5,1,1", 6)] {
        apply(&mut tabs, Command::Send(request));
        assert_eq!((tabs.editor().selection(), tabs.editor().frame().population), (area.parse().ok(), population));
    }
}

#[test]
fn a_script_from_the_clipboard_runs_and_runs_again_unless_it_is_lua() {
    let (mut tabs, _folder) = glider();
    for command in [Command::RunText("import golly as g\r\ng.run(4)\r\n".into()), Command::RunScript(None)] {
        apply(&mut tabs, command);
        wait_for_the_end(&mut tabs);
    }
    apply(&mut tabs, Command::RunText("local g = golly()\ng.run(4)".into()));
    assert_eq!(tabs.editor().frame().generation, 8);
    assert!(message(tabs.editor()).contains("Lua"));
}

#[test]
fn a_scripts_colours_show_under_any_rule_until_that_changes() {
    let (mut tabs, folder) = glider();
    run(&mut tabs, folder.path(), "g.setcolors([1, 9, 8, 7])");
    assert_eq!(tabs.editor().state_colours(), [[9, 8, 7, 255]]);
    run(&mut tabs, folder.path(), "g.setrule('WireWorld'); g.setcolors([0, 1, 2, 3, 3, 4, 5, 6])");
    assert_eq!((tabs.editor().background(), tabs.editor().state_colours()[2]), ([1, 2, 3, 255], [4, 5, 6, 255]));
    apply(&mut tabs, Command::Send(Request::SetRule("LifeHistory".parse().unwrap())));
    assert_eq!(tabs.editor().state_colours()[2], [0xd8, 0xff, 0xd8, 255]);
}
