//! What the editor does otherwise with Golly's keys.

use teralife_core::geometry::GridSize;
use teralife_session::Request::{Redo, Undo};

use super::*;

#[test]
fn with_gollys_habits_reset_brings_back_the_view_and_the_selection() {
    let mut editor = editor(GLIDER);
    editor.set_gollys_habits(true);
    let camera = editor.camera();
    go_to(&mut editor, 400);
    apply_all(&mut editor, [Command::Fit, Command::Send(Request::FindBounds), Command::Send(Request::Reset)]);
    assert_eq!((editor.camera(), editor.selection()), (camera, None));
}

#[test]
fn with_gollys_habits_going_back_shows_the_world_as_before_its_run() {
    let mut editor = editor(GLIDER);
    editor.set_gollys_habits(true);
    let mut cameras = Vec::new();
    for generation in [8, 16, 24] {
        cameras.push(editor.camera());
        go_to(&mut editor, generation);
        apply(&mut editor, Command::View(ViewCommand::Pan(IVec2::X)));
    }
    apply_all(&mut editor, [Command::Select(Some("0,0,9,9".parse().unwrap())), Command::Clear]);
    send(&mut editor, Request::Undo);
    assert_ne!(editor.camera(), cameras[2]);
    for (request, camera) in [(Request::Undo, cameras[2]), (Request::Reset, cameras[0])] {
        send(&mut editor, request);
        assert_eq!(editor.camera(), camera);
    }
}

#[test]
fn with_gollys_habits_a_new_world_keeps_the_grid() {
    let torus = Grid::Wrap(GridSize::square(16));
    let (mut editor, _folder) = editor_of(torus, picture(GLIDER));
    editor.set_gollys_habits(true);
    apply(&mut editor, Command::New);
    assert_eq!((editor.frame().grid, editor.frame().population), (torus, 0));
}

#[test]
fn with_gollys_habits_reset_undoes_the_runs_since_the_last_edit() {
    let mut editor = editor(GLIDER);
    editor.set_gollys_habits(true);
    drag(&mut editor, &[([20, 20], NONE)]);
    for generations in [&[8][..], &[4, 12]] {
        for &generation in generations {
            go_to(&mut editor, generation);
        }
        send(&mut editor, Request::Reset);
    }
    for (request, state) in [(Undo, (0, 5)), (Redo, (0, 6)), (Redo, (4, 5)), (Redo, (12, 5))] {
        send(&mut editor, request);
        assert_eq!((editor.frame().generation, editor.frame().population), state);
    }
}

#[test]
fn with_gollys_habits_reset_keeps_the_redo_of_an_edit_in_the_run() {
    let mut editor = editor(GLIDER);
    editor.set_gollys_habits(true);
    go_to(&mut editor, 8);
    drag(&mut editor, &[([20, 20], NONE)]);
    for (request, state) in [(Undo, (8, 5)), (Request::Reset, (0, 5)), (Redo, (8, 5)), (Redo, (8, 6))] {
        send(&mut editor, request);
        assert_eq!((editor.frame().generation, editor.frame().population), state);
    }
}

#[test]
fn with_gollys_habits_reset_and_open_bring_the_step_back() {
    let mut editor = editor(GLIDER);
    editor.set_gollys_habits(true);
    for command in [Command::SetStride(4), Command::Send(Request::Step), Command::SetStride(512)] {
        apply(&mut editor, command);
    }
    for (request, stride) in [(Request::Reset, 4), (Request::OpenText("3o!".into()), 1)] {
        send(&mut editor, request);
        assert_eq!(editor.speed().stride, stride);
    }
}

#[test]
fn with_gollys_habits_fitting_and_zooming_keep_to_powers_of_two() {
    let mut editor = editor(&"O".repeat(130));
    editor.set_gollys_habits(true);
    apply(&mut editor, Command::Fit);
    assert_eq!(editor.camera().scale(), 4.0);
    apply_all(&mut editor, [ViewCommand::SetScale(7.0), ViewCommand::Zoom(1)].map(Command::View));
    assert_eq!(editor.camera().scale(), 16.0);
    apply(&mut editor, Command::View(ViewCommand::ToggleAutoFit));
    update_until(&mut editor, Editor::update, |editor| editor.camera().scale() != 16.0);
    assert_eq!(editor.camera().scale(), 4.0);
}

#[test]
fn with_gollys_habits_undo_stops_at_the_opened_world_unless_that_was_the_last_step() {
    let mut editor = editor(GLIDER);
    editor.set_gollys_habits(true);
    for (steps, population) in [(0, 5), (1, 3)] {
        send(&mut editor, Request::OpenText("3o!".into()));
        for request in [vec![Request::Step; steps], vec![Undo; 3]].concat() {
            send(&mut editor, request);
        }
        assert_eq!(editor.frame().population, population);
    }
}

#[test]
fn with_gollys_habits_reset_gives_the_start_its_file_back_and_knows_if_that_has_it() {
    let (mut editor, folder) = editor_of(Grid::Open, picture(GLIDER));
    editor.set_gollys_habits(true);
    let save = |name: &str| Request::Save { path: folder.path().join(name), region: None };
    send(&mut editor, save("start.rle"));
    for (names, title) in
        [(["a.rle", "b.rle"], "start.rle – Teralife"), (["start.rle", "a.rle"], "*start.rle – Teralife")]
    {
        for request in [Request::Step, save(names[0]), Request::Step, save(names[1]), Request::Reset] {
            send(&mut editor, request);
        }
        assert_eq!(editor.title(), title);
    }
}

#[test]
fn with_gollys_habits_a_paste_keeps_its_mode_and_floats_at_the_pointer() {
    let mut editor = editor(GLIDER);
    editor.set_gollys_habits(true);
    apply_all(&mut editor, [Command::SetPasteMode(PasteMode::Xor), Command::Send(Request::FindBounds), Command::Copy]);
    editor.note_pointer(Some(Point::new(5, 4)));
    apply(&mut editor, Command::PasteText("OOO".into()));
    assert_eq!((editor.paste_mode(), editor.floating().unwrap().held_at), (PasteMode::Xor, Point::new(5, 4)));
}

#[test]
fn with_gollys_habits_one_key_checks_a_copy_against_the_selection() {
    let mut editor = editor(GLIDER);
    editor.set_gollys_habits(true);
    apply_all(&mut editor, [Command::Send(Request::FindBounds), Command::Copy]);
    apply(&mut editor, Command::NextPasteMode);
    assert_eq!(message(&editor), "The mode of a paste is xor.");
    apply(&mut editor, Command::Paste);
    assert!(editor.floating().is_none() && cells(&mut editor).is_empty());
}

#[test]
fn with_gollys_habits_only_a_drag_with_ctrl_moves_the_selection() {
    let mut editor = editor(GLIDER);
    apply_all(&mut editor, [Command::SetTool(Tool::Select), Command::Send(Request::FindBounds)]);
    for has_gollys_habits in [false, true] {
        editor.set_gollys_habits(has_gollys_habits);
        let grips = [NONE, CTRL].map(|keys| editor.grip_at(Point::ONE, keys).is_some());
        assert_eq!(grips, [!has_gollys_habits, has_gollys_habits]);
    }
}

#[test]
fn with_gollys_habits_shrinking_also_fits_the_view() {
    let mut editor = editor("O.........O");
    editor.set_gollys_habits(true);
    select(&mut editor, "-50,-50,55,100");
    let before = editor.camera().in_view();
    apply(&mut editor, Command::Shrink);
    let after = editor.camera().in_view();
    assert!(after.area() < before.area() && after.contains(Point::ZERO));
}

#[test]
fn with_gollys_habits_a_copy_is_pasted_at_the_selection_at_once_and_a_named_pattern_floats_first() {
    let mut editor = editor(GLIDER);
    editor.set_gollys_habits(true);
    apply_all(&mut editor, [Command::Send(Request::FindBounds), Command::Cut]);
    apply(&mut editor, Command::Paste);
    assert_eq!(cells(&mut editor), picture(GLIDER));
    apply_all(&mut editor, [Command::Clear, Command::Send(Request::LoadText("#N Glider\nbo$2bo$3o!".into()))]);
    for (command, population) in [(Command::Paste, 0), (Command::Land, 5)] {
        apply(&mut editor, command);
        assert_eq!(editor.frame().population, population);
    }
    assert_eq!(cells(&mut editor), picture(GLIDER));
}

#[test]
fn with_gollys_habits_a_typed_step_is_the_base_of_faster_and_slower() {
    let mut editor = editor(GLIDER);
    editor.set_gollys_habits(true);
    editor.apply(Command::SetStride(30));
    let strides =
        [Command::Faster, Command::Slower, Command::Slower, Command::Slower, Command::Faster, Command::Faster].map(
            |command| {
                editor.apply(command);
                (editor.speed().stride, editor.speed().delay_ms)
            },
        );
    assert_eq!(strides, [(900, 0), (30, 0), (1, 0), (1, 32), (1, 0), (30, 0)]);
}

#[test]
fn with_gollys_habits_a_run_waits_for_the_end_of_a_stroke() {
    let mut editor = editor("");
    editor.set_gollys_habits(true);
    apply(&mut editor, Command::ToggleRun);
    for (event, x, is_running) in [(Pointer::Press, 0, false), (Pointer::Move, 2, false), (Pointer::Release, 2, true)] {
        editor.point(event, editor.camera().pixel_of(Point::new(x, 0)).as_ivec2() + 1, NONE);
        settle(&mut editor);
        assert_eq!(editor.is_running(), is_running);
    }
    assert_eq!(editor.frame().population, 3);
}

#[test]
fn with_gollys_habits_selecting_nothing_can_be_undone_and_leaves_a_run_alone() {
    let mut editor = editor(GLIDER);
    editor.set_gollys_habits(true);
    apply_all(&mut editor, [Command::Send(Request::FindBounds), Command::SelectNothing, Command::Send(Undo)]);
    assert!(editor.selection().is_some());
    apply_all(&mut editor, [Command::ToggleRun, Command::SelectNothing]);
    assert!(editor.is_running() && editor.selection().is_none());
}

#[test]
fn with_gollys_habits_fit_shows_the_cells_of_a_torus_and_a_new_world_starts_afresh() {
    let (mut editor, _folder) = editor_of(Grid::Wrap(GridSize::square(3000)), picture(GLIDER));
    editor.set_gollys_habits(true);
    apply_all(&mut editor, [Command::SetStride(46), Command::SetTool(Tool::Select), Command::Fit]);
    assert!(editor.camera().scale() >= 32.0);
    apply_all(&mut editor, [Command::New, Command::Fit]);
    assert_eq!((editor.speed().stride, editor.tool(), editor.camera().scale()), (1, Tool::Draw, 0.125));
}

#[test]
fn with_gollys_habits_shift_and_the_pencil_pick_a_state() {
    let mut editor = editor(GLIDER);
    editor.set_gollys_habits(true);
    apply_all(&mut editor, [Request::ToggleMarks, Request::SetState(4)].map(Command::Send));
    drag(&mut editor, &[([1, 0], SHIFT)]);
    settle(&mut editor);
    assert_eq!((editor.frame().state, editor.frame().population, editor.tool()), (1, 5, Tool::Draw));
}

#[test]
fn with_gollys_habits_reset_brings_back_no_selection_of_an_undone_edit() {
    let mut editor = editor(GLIDER);
    editor.set_gollys_habits(true);
    let [go, reset] = [Request::Step, Request::Reset].map(Command::Send);
    apply_all(&mut editor, [Command::Send(Request::FindBounds), Command::Move(Point::Y), go.clone(), reset.clone()]);
    let comment = Command::Send(Request::SetNotes(editor.frame().notes.with_name("Name".into())));
    apply_all(&mut editor, [Command::Send(Undo), Command::SelectNothing, go, comment, reset]);
    assert_eq!((editor.frame().generation, editor.selection()), (0, None));
}

#[test]
fn with_gollys_habits_a_pattern_opens_paused_whatever_its_script_says() {
    let mut editor = editor("");
    editor.set_gollys_habits(true);
    apply(&mut editor, Command::Send(Request::OpenText("#C [[ AUTOSTART ]]\nx = 3, y = 1\n3o!".into())));
    assert!(editor.frame().stage.is_some() && !editor.is_running());
}
