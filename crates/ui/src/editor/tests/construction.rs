//! The tools for building: the timeline, marks, notes, objects, and work across the edges of a torus.

use teralife_core::geometry::GridSize;
use teralife_format::Notes;
use teralife_session::Request::{Redo, Undo};

use super::*;

fn paste(editor: &mut Editor, text: String, mode: PasteMode) {
    apply(editor, Command::PasteText(text));
    apply_all(editor, [Command::SetPasteMode(mode), Command::Land]);
}

fn states(editor: &mut Editor) -> Vec<u8> {
    cells(editor).cells().map(|(_, cell)| cell.state).collect()
}

fn torus(cells: Pattern) -> Editor {
    editor_of(Grid::Wrap(GridSize::square(16)), cells).0
}

fn cells_at<const N: usize>(places: [[i64; 2]; N]) -> Pattern {
    places.into_iter().map(|place| (Point::from(place), Cell::ALIVE)).collect()
}

#[test]
fn a_drag_along_the_timeline_goes_both_ways_and_is_undone_as_one() {
    let mut editor = editor(GLIDER);
    go_to(&mut editor, 400);
    for (sought, reached) in [(100, 100), (300, 300), (0, 0), (999, 400), (40, 40)] {
        send(&mut editor, Request::Seek(sought));
        assert_eq!((editor.frame().generation, editor.frame().timeline.last), (reached, 400));
        assert_eq!(cells(&mut editor), picture(GLIDER).moved(Point::splat(reached as i64 / 4)));
    }
    apply(&mut editor, Command::EndSeek);
    send(&mut editor, Request::Undo);
    assert_eq!(editor.frame().generation, 400);

    send(&mut editor, Request::Seek(40));
    drag(&mut editor, &[([-9, -9], NONE)]);
    settle(&mut editor);
    assert_eq!((editor.frame().timeline.first, editor.frame().timeline.last), (40, 40));
}

#[test]
fn a_second_reset_goes_back_past_the_edits_of_a_run() {
    let mut editor = editor(GLIDER);
    go_to(&mut editor, 8);
    drag(&mut editor, &[([-9, -9], NONE)]);
    go_to(&mut editor, 12);
    for (request, state) in [(Request::Reset, (8, 6)), (Request::Reset, (0, 5)), (Request::Undo, (8, 6))] {
        send(&mut editor, request);
        assert_eq!((editor.frame().generation, editor.frame().population), state);
    }
}

#[test]
fn a_pencil_that_toggles_goes_by_the_first_cell_of_a_drag() {
    let mut editor = editor("OO.O");
    editor.set_gollys_habits(true);
    drag(&mut editor, &[([1, 0], NONE), ([4, 0], NONE)]);
    assert_eq!(cells(&mut editor), picture("O"));
    drag(&mut editor, &[([2, 0], NONE), ([0, 0], NONE)]);
    assert_eq!(cells(&mut editor), picture("OOO"));
}

#[test]
fn marks_are_switched_on_set_cleared_and_switched_off() {
    let mut editor = editor("OOO....OO/.......OO");
    select(&mut editor, "7,0,2,1");
    apply(&mut editor, Command::Mark);
    assert_eq!(editor.frame().rule.to_string(), "LifeHistory");
    send(&mut editor, Request::Step);
    assert_eq!(states(&mut editor), [1, 2, 1, 2, 3, 3, 1, 1, 1]);
    apply_all(&mut editor, [Command::Escape, Command::ClearHistory]);
    assert_eq!(states(&mut editor), [1, 1, 3, 3, 1, 1, 1]);
    select(&mut editor, "7,0,1,1");
    apply(&mut editor, Command::Mark);
    assert_eq!(states(&mut editor), [1, 1, 1, 3, 1, 1, 1]);
    send(&mut editor, Request::ToggleMarks);
    assert_eq!((editor.frame().rule.clone(), states(&mut editor)), (teralife_core::rule::Rule::LIFE, vec![1; 7]));

    apply_all(&mut editor, [Command::Send(Request::SetRule("/2/3".parse().unwrap())), Command::Mark]);
    assert_eq!(message(&editor), "Only a rule of two states can have marks, and /2/3 has 3.");
}

#[test]
fn the_generation_and_the_notes_are_edits_like_any_other() {
    let mut editor = editor(GLIDER);
    go_to(&mut editor, 8);
    send(&mut editor, Request::SetGeneration(1 << 40));
    assert_eq!((editor.frame().generation, editor.frame().has_unsaved_edits), (1 << 40, true));
    assert_eq!(cells(&mut editor), picture(GLIDER).moved(Point::splat(2)));

    let notes = Notes::new(Some("Käfer".into()), None, vec!["It crawls.".into()]);
    send(&mut editor, Request::SetNotes(notes.clone()));
    assert_eq!((&*editor.frame().notes, editor.frame().has_unsaved_edits), (&notes, true));
    send(&mut editor, Request::Undo);
    send(&mut editor, Request::Undo);
    assert_eq!((&*editor.frame().notes, editor.frame().generation), (&Notes::default(), 8));

    send(&mut editor, Request::SetRule("B03/S23".parse().unwrap()));
    send(&mut editor, Request::SetGeneration(1));
    assert!(message(&editor).contains("only by an even count") && editor.frame().generation == 8);
}

#[test]
fn a_click_with_the_select_tool_selects_the_object_under_it() {
    let mut editor = editor(".O..O...OO/O.......OO/O...O/OOOO");
    editor.apply(Command::SetTool(Tool::Select));
    for (cell, selected) in [([0, 2], Some("0,0,5,4")), ([10, 1], Some("8,0,2,2")), ([14, 9], None)] {
        drag(&mut editor, &[(cell, NONE)]);
        settle(&mut editor);
        assert_eq!(editor.selection(), selected.map(|area| area.parse().unwrap()));
    }
}

#[test]
fn shift_stretches_a_selection_and_all_else_can_be_advanced_without_it() {
    let mut editor = editor("OOO...OOO");
    editor.apply(Command::SetTool(Tool::Select));
    select(&mut editor, "0,0,2,1");
    drag(&mut editor, &[([2, 1], SHIFT)]);
    apply(&mut editor, Command::AdvanceOutside);
    assert_eq!((editor.selection(), editor.frame().generation), (Some("0,0,3,2".parse().unwrap()), 0));
    assert_eq!(cells(&mut editor), cells_at([[0, 0], [1, 0], [2, 0], [7, -1], [7, 0], [7, 1]]));
}

#[test]
fn a_floating_paste_knows_where_it_overlaps() {
    let mut editor = editor("OOO");
    select(&mut editor, "0,0,3,1");
    apply_all(&mut editor, [Command::Copy, Command::Escape, Command::Paste]);
    for (pointer, overlap) in [([2, 0], &[[1, 0], [2, 0]][..]), ([2, 1], &[])] {
        point(&mut editor, Pointer::Move, pointer, NONE);
        settle(&mut editor);
        assert_eq!(Vec::from_iter(editor.overlap().iter().map(|cell| cell.to_array())), overlap);
    }
}

#[test]
fn a_paste_crosses_the_corner_of_a_torus_and_is_undone_as_one() {
    let mut editor = torus(picture("OO/OO"));
    select(&mut editor, "0,0,2,2");
    apply_all(&mut editor, [Command::Cut, Command::PasteAt(Point::splat(8), PasteMode::Or)]);
    assert_eq!(cells(&mut editor), cells_at([[7, 7], [-8, 7], [7, -8], [-8, -8]]));
    editor.apply(Command::SetTool(Tool::Select));
    drag(&mut editor, &[([7, 7], NONE)]);
    settle(&mut editor);
    assert_eq!(editor.selection(), Some("7,7,2,2".parse().unwrap()));
    send(&mut editor, Request::Undo);
    assert_eq!((editor.selection(), editor.frame().population), (Some("0,0,2,2".parse().unwrap()), 4));
    send(&mut editor, Request::Undo);
    assert_eq!(editor.frame().population, 0);
}

#[test]
fn a_selection_goes_round_a_torus_and_is_whole_while_it_lies_across_the_edge() {
    let mut editor = torus(picture("OO.O//O").moved(Point::new(4, 0)));
    select(&mut editor, "4,0,4,1");
    apply_all(&mut editor, [Command::Nudge(IVec2::X), Command::Nudge(IVec2::X)]);
    let across = cells_at([[6, 0], [7, 0], [-7, 0], [4, 2]]);
    assert_eq!(cells(&mut editor), across);

    apply(&mut editor, Command::Copy);
    assert!(editor.clipboard.take().unwrap().ends_with("2obo!\n"));
    for (command, left) in [(Command::Clear, 1), (Command::ClearOutside, 3)] {
        apply(&mut editor, command);
        assert_eq!(editor.frame().population, left);
        send(&mut editor, Request::Undo);
    }
    apply(&mut editor, Command::Identify);
    assert!(message(&editor).contains("across an edge"));

    apply_all(&mut editor, [Command::Nudge(IVec2::X), Command::Nudge(IVec2::X)]);
    assert_eq!(editor.selection(), Some("-8,0,4,1".parse().unwrap()));
    assert_eq!(cells(&mut editor), cells_at([[-8, 0], [-7, 0], [-5, 0], [4, 2]]));
}

#[test]
fn messages_are_sentences_and_only_remarks_pass() {
    let mut editor = editor(GLIDER);
    editor.report(&Error::NoLiveCells);
    assert!(message(&editor).starts_with(char::is_uppercase) && message(&editor).ends_with('.'));
    assert_eq!(sentence("glider.rle: line 2: it is bad"), "glider.rle: line 2: it is bad.");

    let folder = tempfile::tempdir().unwrap();
    go_to(&mut editor, 4);
    for (name, passes) in [("whole.tlife", true), ("partial.cells", false)] {
        apply(&mut editor, Command::Save(folder.path().join(name)));
        assert_eq!(editor.message().unwrap().end().is_some(), passes, "{}", message(&editor));
    }
}

#[test]
fn a_traced_object_takes_the_world_back_to_its_reaction_and_further() {
    use teralife_session::Traced;
    let mut editor = editor(".OO/OO./.O.");
    apply(&mut editor, Command::Send(Request::GoTo(1200)));
    wait_until(&mut editor, |editor| !editor.is_running());
    apply_all(&mut editor, [Command::TakeCensus, Command::FindObject("xs6_356".into()), Command::Trace]);
    let formed = |editor: &Editor| match &editor.study().unwrap().findings {
        Findings::Origin(reaction) => reaction.formed,
        _ => panic!("{}", message(editor)),
    };
    let (first, world) = (formed(&editor), cells(&mut editor));
    assert!((first - 32..first).contains(&editor.frame().generation) && editor.origin_cells().len() > 4);
    assert!(editor.origin_cells().iter().all(|&cell| world.get(cell).is_some()));

    apply(&mut editor, Command::Send(Request::Trace(Traced::Again(50))));
    assert_eq!((formed(&editor), editor.frame().generation), (first, first - 50));
    apply_all(&mut editor, [Command::Send(Request::Undo), Command::Send(Request::Undo)]);
    assert!(editor.frame().generation == 1200 && editor.origin_cells().is_empty());
    apply_all(
        &mut editor,
        [Command::Send(Request::Reset), Command::Send(Request::Trace(Traced::InAsh("xs6_356".into())))],
    );
    assert_eq!(formed(&editor), first);
}

#[test]
fn a_paste_is_held_by_each_corner_in_turn_and_stays_under_a_pointer_that_rests() {
    let mut editor = editor("OOO/OOO");
    editor.set_gollys_habits(true);
    send(&mut editor, Request::FindBounds);
    apply_all(&mut editor, [Command::Cut, Command::Select(None)]);
    for corner in [[10, 20], [8, 20], [8, 19], [10, 19], [9, 19]] {
        editor.note_pointer(Some(Point::ZERO));
        apply(&mut editor, Command::Paste);
        editor.note_pointer(Some(Point::new(10, 20)));
        apply(&mut editor, Command::Land);
        assert_eq!(cells(&mut editor), picture("OOO/OOO").moved(corner.into()));
        apply_all(&mut editor, [Command::Send(Request::Undo), Command::NextPasteLocation]);
    }
}

#[test]
fn the_clipboard_keeps_empty_margins_both_ways() {
    let mut editor = editor(GLIDER);
    select(&mut editor, "-1,-2,6,9");
    apply(&mut editor, Command::Cut);
    assert_eq!(editor.clipboard.take().unwrap(), "x = 6, y = 9, rule = B3/S23\n2$2bo$3bo$b3o4$!\n");
    paste(&mut editor, "x = 7, y = 9\n2$2bo$3bo$b3o4$!".into(), PasteMode::Or);
    assert_eq!(editor.frame().buffer.as_ref().unwrap().cutout.area.size(), Point::new(7, 9));
    assert_eq!(cells(&mut editor), picture(GLIDER));
    assert!(editor.message().is_none());
}

#[test]
fn under_marks_each_paste_mode_goes_by_the_live_cells() {
    // The columns have each pair of nothing, a live cell and a trail.
    let text = |row: &str| format!("x = 9, y = 1, rule = LifeHistory\n{row}!");
    for (mode, alive) in [
        (PasteMode::Or, ".O.OOO.O."),
        (PasteMode::Copy, ".O..O..O."),
        (PasteMode::Xor, ".O.O.O.O."),
        (PasteMode::And, "....O...."),
    ] {
        let mut editor = editor("");
        select(&mut editor, "0,0,9,1");
        paste(&mut editor, text("3.3A3B"), PasteMode::Or);
        paste(&mut editor, text(".AB.AB.AB"), mode);
        assert_eq!(cells(&mut editor).without_marks(), picture(alive), "{mode}");
    }
}

#[test]
fn xor_and_and_tell_states_apart_and_treat_equal_marks_as_a_match() {
    for (rule, [under, pasted], xor, and) in [
        ("WireWorld", ["ABCC.A", "ACAC2B"], &[1, 2, 2, 3][..], &[1, 3][..]),
        // The bits of 1 and 2 make a state that this rule lacks.
        ("B2/S/C3", ["ABA", "BAA"], &[1, 2], &[1]),
        ("LifeHistory", ["BFACBE", "BFCBC."], &[3, 3, 5], &[2, 6, 1]),
    ] {
        for (mode, expected) in [(PasteMode::Xor, xor), (PasteMode::And, and)] {
            let mut editor = editor("");
            select(&mut editor, "0,0,6,1");
            paste(&mut editor, format!("x = 6, y = 1, rule = {rule}\n{under}!"), PasteMode::Or);
            paste(&mut editor, format!("x = 6, y = 1, rule = {rule}\n{pasted}!"), mode);
            assert_eq!(states(&mut editor), expected, "{mode} under {rule}");
        }
    }
}

#[test]
fn a_trail_that_is_moved_onto_a_live_cell_leaves_it_alive() {
    let mut editor = editor("");
    select(&mut editor, "0,0,3,1");
    paste(&mut editor, "x = 3, y = 1, rule = LifeHistory\n2BA!".into(), PasteMode::Or);
    select(&mut editor, "0,0,2,1");
    apply(&mut editor, Command::Nudge(IVec2::X));
    assert_eq!(states(&mut editor), [2, 1]);
    apply(&mut editor, Command::Nudge(IVec2::Y));
    assert_eq!(states(&mut editor), [1, 2, 2]);
}

#[test]
fn undo_and_redo_go_through_the_selections_of_keys_and_leave_the_cells() {
    let mut editor = editor(GLIDER);
    select(&mut editor, "0,0,9,9");
    apply(&mut editor, Command::Reshape(UPSIDE_DOWN));
    let (first, flipped) = (editor.selection(), cells(&mut editor));
    apply(&mut editor, Command::Shrink);
    let shrunk = editor.selection();
    apply(&mut editor, Command::Escape);
    for (request, selection) in
        [(Request::Undo, shrunk), (Request::Undo, first), (Request::Redo, shrunk), (Request::Redo, None)]
    {
        send(&mut editor, request);
        assert_eq!(editor.selection(), selection);
    }
    assert_eq!(cells(&mut editor), flipped);
}

#[test]
fn escape_takes_back_a_drag_that_is_under_way() {
    for (tool, start) in [(Tool::Select, Point::ONE), (Tool::Select, Point::splat(-5)), (Tool::Draw, Point::splat(-5))]
    {
        let mut editor = editor(GLIDER);
        select(&mut editor, "0,0,3,3");
        apply(&mut editor, Command::SetTool(tool));
        for (event, way) in [(Pointer::Press, 0), (Pointer::Move, 3), (Pointer::Move, 6), (Pointer::Release, 6)] {
            editor.point(event, editor.camera().pixel_of(start + Point::X * way).as_ivec2() + 1, NONE);
            settle(&mut editor);
            if way == 3 {
                apply(&mut editor, Command::Escape);
            }
        }
        assert_eq!((cells(&mut editor), editor.selection()), (picture(GLIDER), "0,0,3,3".parse().ok()));
        assert!(editor.message().is_none());
    }
}

#[test]
fn cells_count_from_the_users_origin_until_another_world_comes() {
    let mut editor = editor(GLIDER);
    editor.note_pointer(Some(Point::new(7, -3)));
    apply_all(&mut editor, [ViewCommand::SetOrigin, ViewCommand::GoToCell(Point::new(100, 1))].map(Command::View));
    assert_eq!(editor.camera().central_cell(), Point::new(107, -2));
    apply(&mut editor, Command::New);
    assert_eq!(editor.origin(), Point::ZERO);
}

#[test]
fn a_copy_of_all_cells_names_the_grid() {
    let mut editor = torus(picture("OOO"));
    for (area, header) in
        [("0,0,3,1", "x = 3, y = 1, rule = B3/S23:T16,16"), ("0,0,2,1", "x = 2, y = 1, rule = B3/S23")]
    {
        select(&mut editor, area);
        apply(&mut editor, Command::Copy);
        assert_eq!(editor.clipboard.take().unwrap().lines().next(), Some(header));
    }
}

#[test]
fn speeding_up_again_comes_to_the_chosen_step() {
    let mut editor = editor(GLIDER);
    apply_all(&mut editor, [Command::SetStride(30), Command::Slower, Command::Slower, Command::Faster]);
    let strides = [(); 3].map(|()| {
        editor.apply(Command::Faster);
        editor.speed().stride
    });
    assert_eq!(strides, [28, 30, 60]);
}

#[test]
fn a_later_world_has_the_density_and_the_symmetry_that_were_chosen() {
    let mut first = editor(GLIDER);
    let symmetry = "D8_1".parse().unwrap();
    apply_all(&mut first, [Command::SetDensity(0.3), Command::SetSymmetry(symmetry)]);
    let later =
        Editor::new(opening_of(world_of(&cpu(), Grid::Open, picture("O")), None), first.shared.clone()).unwrap();
    assert_eq!((later.density(), later.symmetry()), (0.3, symmetry));
}

#[test]
fn selections_have_their_turns_among_edits_and_runs() {
    let mut editor = editor(GLIDER);
    editor.set_gollys_habits(true);
    let [row, cell] = ["0,2,3,1", "9,9,1,1"].map(|area| area.parse().ok());
    drag(&mut editor, &[([0, 2], CTRL), ([2, 2], CTRL)]);
    apply(&mut editor, Command::Clear);
    drag(&mut editor, &[([9, 9], CTRL)]);
    go_to(&mut editor, 8);
    apply_all(&mut editor, [Command::Escape, Command::Send(Request::Reset)]);
    let states = [(cell, 2), (row, 2), (row, 5), (None, 5)];
    for (request, place) in [(Undo, 1), (Undo, 2), (Undo, 3), (Redo, 2), (Redo, 1), (Redo, 0)] {
        send(&mut editor, request);
        assert_eq!((editor.selection(), editor.frame().population), states[place]);
    }
}

#[test]
fn an_edit_ends_the_redo_of_a_selection() {
    let mut editor = editor(GLIDER);
    drag(&mut editor, &[([9, 9], CTRL)]);
    send(&mut editor, Undo);
    drag(&mut editor, &[([20, 20], NONE)]);
    apply_all(&mut editor, [Undo, Redo].map(Command::Send));
    assert_eq!((editor.selection(), editor.frame().population, editor.can_redo()), (None, 6, false));
}

#[test]
fn a_pattern_that_runs_from_the_clipboard_or_the_buffer_is_where_its_file_puts_it() {
    let glider = "rule = B3/S23:P20,20\nbo$2bo$3o!";
    for (text, corner) in [
        (format!("#CXRLE Pos=5,-8\nx = 3, y = 3, {glider}"), Point::new(5, -8)),
        (format!("x = 20, y = 20, {glider}"), Point::splat(-10)),
        ("#CXRLE Pos=100,200\nx = 3, y = 3\nbo$2bo$3o!".into(), Point::new(100, 200)),
    ] {
        let mut editor = editor("O");
        send(&mut editor, Request::OpenText(text));
        assert_eq!(cells(&mut editor), picture(GLIDER).moved(corner));
        apply_all(&mut editor, [Command::Send(Request::FindBounds), Command::Copy, Command::Send(Request::OpenBuffer)]);
        assert_eq!(cells(&mut editor), picture(GLIDER).moved(corner));
    }
}

#[test]
fn shift_moves_one_edge_of_a_selection_from_beside_it() {
    let mut editor = editor("O");
    editor.apply(Command::SetTool(Tool::Select));
    for (cell, stretched) in
        [([11, 1], "0,0,12,9"), ([4, -2], "0,-2,9,11"), ([7, 4], "0,0,8,9"), ([7, 7], "0,0,8,8"), ([3, 4], "3,0,6,9")]
    {
        select(&mut editor, "0,0,9,9");
        drag(&mut editor, &[(cell, SHIFT)]);
        assert_eq!(editor.selection(), Some(stretched.parse().unwrap()));
    }
    drag(&mut editor, &[([11, 4], SHIFT), ([14, 20], SHIFT)]);
    assert_eq!(editor.selection(), "3,0,12,9".parse().ok());
}

#[test]
fn a_study_is_old_after_an_edit_but_not_after_a_run() {
    let mut editor = editor(GLIDER);
    apply(&mut editor, Command::Identify);
    for (request, is_old) in [(Request::Step, false), (Request::Clear("0,0,2,3".parse().unwrap()), true)] {
        send(&mut editor, request);
        assert_eq!(editor.is_study_old(), is_old);
    }
}

#[test]
fn a_marked_pattern_cancels_its_twin() {
    let mut editor = editor("");
    select(&mut editor, "0,0,6,1");
    for mode in [PasteMode::Or, PasteMode::Xor] {
        paste(&mut editor, "x = 6, y = 1, rule = LifeHistory\nABCDEF!".into(), mode);
    }
    assert_eq!(states(&mut editor), [0; 0]);
}

#[test]
fn the_arrows_pan_along_a_diagonal() {
    let mut editor = editor(GLIDER);
    for (has_gollys_habits, scale, cells) in [(false, 8.0, 13), (true, 8.0, 1), (true, 4.0, 8), (true, 0.25, 120)] {
        editor.set_gollys_habits(has_gollys_habits);
        apply(&mut editor, Command::View(ViewCommand::SetScale(scale)));
        let before = editor.camera().central_cell();
        apply_all(&mut editor, [IVec2::X, IVec2::Y].map(Command::Nudge));
        assert_eq!(editor.camera().central_cell() - before, Point::splat(cells));
    }
}

#[test]
fn after_any_work_redo_takes_back_an_undo_and_undo_leads_to_the_start() {
    let state = |editor: &mut Editor| (cells(editor), editor.frame().generation, editor.selection());
    for seed in 0..16 {
        let (mut editor, mut random) = (editor(GLIDER), fastrand::Rng::with_seed(seed));
        editor.set_gollys_habits(seed % 2 == 0);
        for _ in 0..30 {
            let [from, to] = [(); 2].map(|()| [random.i64(-4..8), random.i64(-4..8)]);
            let commands = [Command::Escape, Command::Clear, Command::Reshape(CLOCKWISE), Command::Move(to.into())];
            let requests = [Request::FindBounds, Request::Step, Request::StepBack, Request::Reset, Undo, Redo];
            match random.usize(..4) {
                0 => drag(&mut editor, &[(from, if random.bool() { CTRL } else { NONE }), (to, NONE)]),
                1 => editor.apply(random.choice(commands).unwrap()),
                _ => editor.apply(Command::Send(random.choice(requests).unwrap())),
            }
            let before = state(&mut editor);
            if editor.can_undo() && random.bool() {
                apply_all(&mut editor, [Undo, Redo].map(Command::Send));
                assert!(state(&mut editor) == before, "seed {seed}");
            }
        }
        while editor.can_undo() {
            send(&mut editor, Undo);
        }
        assert!(cells(&mut editor) == picture(GLIDER) && editor.frame().generation == 0, "seed {seed}");
    }
}

#[test]
fn undo_and_redo_say_what_they_are_about() {
    use Request::{FindBounds, Redo, Step, Undo};
    let mut editor = editor(GLIDER);
    for (command, names) in [
        (Command::Send(Step), [Some("step"), None]),
        (Command::Send(FindBounds), [Some("selection"), None]),
        (Command::Cut, [Some("cut"), None]),
        (Command::Send(Undo), [Some("selection"), Some("cut")]),
        (Command::Send(Undo), [Some("step"), Some("selection")]),
        (Command::Send(Undo), [None, Some("step")]),
        (Command::Send(Redo), [Some("step"), Some("selection")]),
    ] {
        apply(&mut editor, command);
        assert_eq!(editor.step_names(), names);
    }
}
