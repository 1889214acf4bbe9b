//! Work on a selection in place, and on a floating paste.

use strum::VariantArray;
use teralife_core::pattern::Cell;
use teralife_session::{Findings, Request};

use super::*;

const RIGHT: Command = Command::Nudge(IVec2::X);

#[test]
fn the_arrows_nudge_a_selection_and_else_pan() {
    let mut editor = editor("OO/O");
    let camera = editor.view.camera;
    select(&mut editor, "0,0,2,2");
    apply_all(&mut editor, [RIGHT, RIGHT, Command::Nudge(IVec2::Y)]);
    assert_eq!((cells(&mut editor), editor.view.camera), (picture("/..OO/..O"), camera));
    for (command, x, y) in [
        (Command::Send(Request::Undo), 2, 0),
        (Command::Send(Request::Undo), 1, 0),
        (Command::Send(Request::Redo), 2, 0),
        (Command::Send(Request::Redo), 2, 1),
    ] {
        apply(&mut editor, command);
        assert_eq!(cells(&mut editor).bounds(), editor.selection);
        assert_eq!(editor.selection.unwrap().min, Point::new(x, y));
    }
    apply_all(&mut editor, [Command::Escape]);
    apply(&mut editor, RIGHT);
    assert!(editor.view.camera != camera && cells(&mut editor) == picture("/..OO/..O"));
}

#[test]
fn a_selection_passes_over_other_cells_and_leaves_them_in_their_colours() {
    let cell = |x: i64, colour: Rgb| (Point::new(x, 0), Cell::in_colour(colour));
    let mut editor = editor_of(Grid::Open, Pattern::from_iter([cell(0, Rgb::RED), cell(2, Rgb(1)), cell(3, Rgb(2))])).0;
    select(&mut editor, "0,0,2,1");
    apply_all(&mut editor, [RIGHT; 5]);
    assert_eq!(cells(&mut editor), Pattern::from_iter([cell(5, Rgb::RED), cell(2, Rgb(1)), cell(3, Rgb(2))]));
}

#[test]
fn the_select_tool_selects_drags_as_one_edit_and_deselects() {
    let mut editor = editor("OO/O");
    editor.apply(Command::SetTool(Tool::Select));
    drag(&mut editor, &[([0, 0], NONE), ([2, 2], NONE)]);
    point(&mut editor, Pointer::Press, [1, 1], NONE);
    for cell in [[2, 1], [9, 9], [4, 2]] {
        point(&mut editor, Pointer::Move, cell, NONE);
        settle(&mut editor);
    }
    point(&mut editor, Pointer::Release, [4, 2], NONE);
    assert_eq!((cells(&mut editor), editor.selection), (picture("/...OO/...O"), "3,1,3,3".parse().ok()));
    apply(&mut editor, Command::Send(Request::Undo));
    assert_eq!((cells(&mut editor), editor.selection), (picture("OO/O"), "0,0,3,3".parse().ok()));
    drag(&mut editor, &[([9, 9], NONE)]);
    assert_eq!(editor.selection(), None);
}

#[test]
fn a_selection_is_turned_flipped_shrunk_and_advanced_alone() {
    let mut editor = editor("OO....OOO/O");
    select(&mut editor, "0,0,3,3");
    for (isometry, rows) in [
        (Isometry::CLOCKWISE, ".OO...OOO/..O"),
        (Isometry::ANTICLOCKWISE, "OO....OOO/O"),
        (Isometry::UPSIDE_DOWN, "......OOO/O/OO"),
        (Isometry::MIRRORED, "......OOO/..O/.OO"),
    ] {
        apply(&mut editor, Command::Reshape(Reshape::Transform(isometry)));
        assert_eq!(cells(&mut editor), picture(rows));
    }
    apply_all(&mut editor, [Command::Shrink, Command::Reshape(Reshape::Advance)]);
    assert_eq!((cells(&mut editor), editor.selection), (picture("......OOO/.OO/.OO"), "1,1,2,2".parse().ok()));

    select(&mut editor, "6,0,3,1");
    apply_all(&mut editor, [Command::Reshape(Reshape::Advance), Command::ClearOutside]);
    assert_eq!((cells(&mut editor), editor.frame().generation), (picture("O/O/O").moved(Point::new(7, -1)), 0));
    apply_all(&mut editor, [Command::SetColour(Rgb::RED), Command::Recolour]);
    assert_eq!(cells(&mut editor).only_colour(), Some(Rgb::RED));
}

#[test]
fn what_cannot_be_done_to_a_selection_says_why_and_changes_nothing() {
    let mut editor = editor_of(Grid::Closed(GridSize::square(8)), picture(".OOO")).0;
    apply_all(
        &mut editor,
        [Command::Send(Request::SetRule("B03/S23".parse().unwrap())), Command::Send(Request::FindBounds)],
    );
    for (command, cause) in [(RIGHT, "edge of the grid"), (Command::Reshape(Reshape::Advance), "odd and even")] {
        apply(&mut editor, command);
        assert!(message(&editor).contains(cause), "{}", message(&editor));
        assert_eq!((cells(&mut editor), editor.selection), (picture(".OOO"), "1,0,3,1".parse().ok()));
    }
}

#[test]
fn cut_then_paste_puts_cells_back_exactly_and_the_text_has_no_position() {
    let mut editor = editor(GLIDER);
    select(&mut editor, "-4,-1,12,5");
    apply_all(&mut editor, [Command::Cut, Command::Paste]);
    assert_eq!(cells(&mut editor), picture(GLIDER));

    apply(&mut editor, Command::Cut);
    let text = editor.clipboard.take().unwrap();
    assert_eq!(text, "x = 12, y = 5, rule = B3/S23\n$5bo$6bo$4b3o$!\n");
    apply(&mut editor, Command::PasteText(text));
    apply(&mut editor, Command::Land);
    assert_eq!(cells(&mut editor), picture(GLIDER));
}

#[test]
fn a_floating_paste_is_nudged_turned_and_advanced_and_the_world_waits() {
    let mut editor = editor("");
    point(&mut editor, Pointer::Move, [1, 1], NONE);
    apply(&mut editor, Command::PasteText(".O.\n..O\nOOO".into()));
    apply_all(&mut editor, [const { Command::Reshape(Reshape::Advance) }; 4]);
    assert!(cells(&mut editor).is_empty());
    apply(&mut editor, RIGHT);
    drag(&mut editor, &[([1, 2], NONE)]);
    assert_eq!(cells(&mut editor), picture(GLIDER).moved(Point::new(2, 2)));

    apply_all(
        &mut editor,
        [Command::Send(Request::Undo), Command::PasteText("OOO".into()), Command::Reshape(CLOCKWISE), Command::Land],
    );
    assert_eq!(cells(&mut editor), picture("/.O/.O/.O"));
}

#[test]
fn each_paste_mode_combines_cells_as_golly_does() {
    let expected = ["OOOO.O", ".O.O.O", "O.O..O", "O.OO.O"];
    for (&mode, rows) in PasteMode::VARIANTS.iter().zip(expected) {
        let mut editor = editor("OOO..O");
        select(&mut editor, "0,0,1,1");
        apply_all(&mut editor, [Command::PasteText("O.OO".into()), Command::SetPasteMode(mode), Command::Paste]);
        assert_eq!(cells(&mut editor), picture(rows), "{mode}");
        apply(&mut editor, Command::Send(Request::Undo));
        assert_eq!(cells(&mut editor), picture("OOO..O"), "{mode}");
    }
}

#[test]
fn the_selection_or_the_world_is_identified_and_counted_and_does_not_run() {
    let rows = ".O......OO...OO/..O.....OO...OO/OOO";
    let mut editor = editor(rows);
    let census = |editor: &mut Editor| {
        apply(editor, Command::TakeCensus);
        let Findings::Census { rows, .. } = &editor.study().unwrap().findings else { panic!() };
        rows.iter().map(|row| (row.name.unwrap(), row.count)).collect::<Vec<_>>()
    };
    assert_eq!(census(&mut editor), [("Block", 2), ("Glider", 1)]);
    select(&mut editor, "0,0,4,4");
    assert_eq!(census(&mut editor), [("Glider", 1)]);
    apply(&mut editor, Command::Identify);
    let Findings::Identity(identity) = &editor.study().unwrap().findings else { panic!() };
    assert_eq!((identity.name, identity.speed.as_deref()), (Some("Glider"), Some("c/4 diagonal")));
    assert_eq!((cells(&mut editor), editor.frame().generation), (picture(rows), 0));
}

#[test]
fn an_old_paste_mode_does_not_spoil_a_cut_and_undo_only_drops_a_floating_paste() {
    let mut editor = editor(GLIDER);
    let mode = Command::SetPasteMode(teralife_world::PasteMode::And);
    apply_all(&mut editor, [mode, Command::Send(Request::FindBounds), Command::Cut]);
    apply(&mut editor, Command::Paste);
    apply(&mut editor, Command::Escape);
    apply(&mut editor, Command::Paste);
    assert!(editor.floating().is_some());
    apply(&mut editor, Command::Send(Request::Undo));
    assert!(editor.floating().is_none() && cells(&mut editor) == picture(GLIDER));
}

#[test]
fn a_new_world_says_that_the_last_had_unsaved_edits() {
    let mut editor = editor(GLIDER);
    apply_all(&mut editor, [Command::Send(Request::FindBounds), Command::Reshape(CLOCKWISE), Command::New]);
    assert!(message(&editor).contains("Undo brings it back"));
    apply(&mut editor, Command::New);
    assert_eq!(message(&editor), "");
}

#[test]
fn a_paste_mode_that_can_erase_is_shown_before_it_is_used() {
    let mut editor = editor(GLIDER);
    apply_all(&mut editor, [Command::PasteText("OOO".into()), Command::SetPasteMode(PasteMode::And), Command::Escape]);
    apply_all(&mut editor, [Command::Send(Request::FindBounds), Command::Paste]);
    assert!(editor.floating().is_some() && cells(&mut editor) == picture(GLIDER));
}

#[test]
fn the_clipboard_is_pasted_as_it_was_copied() {
    let mut editor = editor("OOO/O");
    apply_all(&mut editor, [Command::Send(Request::FindBounds), Command::Cut]);
    let text = editor.clipboard.take().unwrap();
    apply(&mut editor, Command::Send(Request::ReshapeBuffer(CLOCKWISE)));
    apply(&mut editor, Command::PasteText(text));
    apply(&mut editor, Command::Land);
    assert_eq!(cells(&mut editor), picture("OOO/O"));
}

#[test]
fn after_an_undo_a_moved_selection_still_carries_only_its_own_cells() {
    let mut editor = editor("O.O");
    select(&mut editor, "0,0,2,1");
    apply_all(&mut editor, [RIGHT, RIGHT]);
    apply(&mut editor, Command::Send(Request::Undo));
    apply(&mut editor, Command::Nudge(IVec2::Y));
    assert_eq!(cells(&mut editor), picture("..O/.O"));
}

#[test]
fn a_floating_paste_and_a_limit_end_with_their_world() {
    let mut editor = editor(GLIDER);
    apply_all(&mut editor, [Command::SetLimit(Some(9)), Command::PasteText("OOO".into())]);
    apply(&mut editor, Command::New);
    assert_eq!((editor.floating(), editor.limit()), (None, None));
}

#[test]
fn one_undo_brings_back_the_world_and_the_view_that_a_scene_or_a_link_replaced() {
    for command in [Command::Show(&SCENES[0]), Command::OpenLink("seed=1&size=300&generation=9".into())] {
        let mut editor = editor(GLIDER);
        editor.apply(Command::View(ViewCommand::LookAt(Point::splat(77))));
        let camera = editor.camera();
        editor.apply(command);
        wait_until(&mut editor, |editor| editor.frame().generation > 1);
        apply(&mut editor, Command::Send(Request::Undo));
        assert_eq!((cells(&mut editor), editor.camera()), (picture(GLIDER), camera));
    }
}

#[test]
fn a_scene_keeps_the_chosen_colour() {
    let mut editor = editor(GLIDER);
    apply_all(&mut editor, [Command::SetColour(Rgb(0x123456)), Command::Show(&SCENES[0])]);
    assert_eq!(editor.frame().colouring.rgb, Rgb(0x123456));
}

#[test]
fn a_paste_does_not_float_to_a_selection_that_is_out_of_sight() {
    let mut editor = editor(GLIDER);
    select(&mut editor, "9000,0,3,3");
    apply(&mut editor, Command::PasteText("OOO".into()));
    assert!(editor.camera().in_view().contains(editor.floating().unwrap().held_at));
}

#[test]
fn undo_after_a_command_that_has_changed_nothing_brings_back_the_selection_and_leaves_the_cells() {
    for idle in [Command::Copy, Command::Clear, Command::Identify] {
        let mut editor = editor("OO....OO");
        select(&mut editor, "0,0,1,1");
        apply(&mut editor, Command::Clear);
        let before = editor.selection();
        apply(&mut editor, Command::Escape);
        select(&mut editor, if idle == Command::Clear { "3,0,2,2" } else { "6,0,2,2" });
        apply(&mut editor, idle);
        apply(&mut editor, Command::Send(Request::Undo));
        assert_eq!((editor.frame().population, editor.selection()), (3, before));
    }
}
