//! The tools and the colours.

use teralife_core::pattern::Cell;
use teralife_session::Request;

use super::*;

const BLUE: Rgb = Rgb::new([0, 0, 255]);

#[test]
fn a_click_toggles_a_cell_and_a_drag_always_draws() {
    let mut editor = editor("OO.O");
    drag(&mut editor, &[([0, 0], NONE)]);
    assert_eq!(cells(&mut editor), picture(".O.O"));
    drag(&mut editor, &[([1, 0], NONE), ([3, 0], NONE)]);
    assert_eq!(cells(&mut editor), picture(".OOO"));
    // It comes back to where it began, and is a drag all the same.
    drag(&mut editor, &[([1, 0], NONE), ([2, 0], NONE), ([1, 0], NONE)]);
    assert_eq!(cells(&mut editor), picture(".OOO"));
    apply_all(&mut editor, [Command::Send(Request::Undo), Command::Send(Request::Undo)]);
    assert_eq!((cells(&mut editor), editor.frame().can_undo), (picture("OO.O"), false));
}

#[test]
fn the_brush_sweeps_a_disc_and_its_spray_does_not_thicken_along_a_stroke() {
    let mut editor = editor("");
    apply_all(&mut editor, [Command::SetTool(Tool::Brush), Command::SetBrush(Brush { size: 5, spray: 1.0 })]);
    drag(&mut editor, &[([2, 2], NONE), ([4, 2], NONE)]);
    assert_eq!(cells(&mut editor), picture(".OOOOO/OOOOOOO/OOOOOOO/OOOOOOO/.OOOOO"));
    drag(&mut editor, &[([2, 2], SHIFT), ([4, 2], SHIFT)]);
    assert!(cells(&mut editor).is_empty());

    fastrand::seed(1);
    let populations = [1.0, 0.25].map(|spray| {
        apply(&mut editor, Command::SetBrush(Brush { size: 24, spray }));
        drag(&mut editor, &[([-30, -20], NONE), ([30, 11], NONE)]);
        let population = cells(&mut editor).population();
        apply(&mut editor, Command::Send(Request::Undo));
        population as f64
    });
    assert!((0.21..0.29).contains(&(populations[1] / populations[0])), "{populations:?}");
}

#[test]
fn the_pan_tool_drags_the_view_and_draws_nothing() {
    let mut editor = editor("");
    editor.apply(Command::SetTool(Tool::Pan));
    let under = editor.view.camera.cell_at(IVec2::new(100, 100));
    for (event, x) in [(Pointer::Press, 100), (Pointer::Move, 420), (Pointer::Release, 420)] {
        editor.point(event, IVec2::new(x, 100), NONE);
    }
    assert_eq!((editor.view.camera.cell_at(IVec2::new(420, 100)), cells(&mut editor).population()), (under, 0));
}

#[test]
fn the_eyedropper_takes_a_colour_and_hands_back_to_the_brush() {
    let mut editor = editor_of(Grid::Open, Pattern::from_iter([(Point::ZERO, Cell::in_colour(BLUE))])).0;
    apply_all(
        &mut editor,
        [Command::SetScheme(Scheme::Hybrid), Command::SetTool(Tool::Brush), Command::SetTool(Tool::Eyedropper)],
    );
    for (cell, tool, rgb) in [([5, 5], Tool::Eyedropper, Rgb::RED), ([0, 0], Tool::Brush, BLUE)] {
        drag(&mut editor, &[(cell, NONE)]);
        settle(&mut editor);
        assert_eq!((editor.tool(), editor.frame().colouring.rgb), (tool, rgb));
    }
    assert_eq!(editor.frame().colouring.scheme, Scheme::Hybrid);
}

#[test]
fn a_chosen_colour_is_drawn_in_and_remembered_once() {
    let mut editor = editor("");
    for (x, colour) in [(0, BLUE), (1, Rgb::RED), (2, BLUE)] {
        editor.apply(Command::SetColour(colour));
        drag(&mut editor, &[([x, 0], NONE)]);
    }
    assert_eq!(cells(&mut editor).cells().map(|(_, cell)| cell.colour).collect::<Vec<_>>(), [BLUE, Rgb::RED, BLUE]);
    assert_eq!(editor.preferences().recent_colours, [BLUE.channels(), Rgb::RED.channels()]);
}

#[test]
fn what_changes_nothing_is_no_edit() {
    let mut editor = editor("OO/OO");
    drag(&mut editor, &[([0, 0], NONE), ([1, 1], NONE)]);
    drag(&mut editor, &[([5, 5], SHIFT)]);
    select(&mut editor, "7,7,3,3");
    apply_all(&mut editor, [Command::Clear, Command::Nudge(IVec2::X), Command::Recolour, Command::Send(Request::Undo)]);
    apply_all(&mut editor, [Command::Send(Request::FindBounds), Command::Copy, Command::Paste, Command::ClearOutside]);
    apply_all(
        &mut editor,
        [Command::Reshape(CLOCKWISE), Command::Reshape(Reshape::Advance), Command::Send(Request::Redo)],
    );
    let rule = editor.frame().rule.clone();
    apply_all(
        &mut editor,
        [
            Command::Send(Request::SetRule(rule)),
            Command::SetScheme(Scheme::Black),
            Command::Send(Request::SetGrid(Grid::Open)),
        ],
    );
    assert!(!editor.frame().can_undo && !editor.frame().has_unsaved_edits, "{}", message(&editor));
}

#[test]
fn choosing_a_colour_leaves_redo_and_the_way_back() {
    let mut editor = editor(GLIDER);
    drag(&mut editor, &[([9, 9], NONE)]);
    apply_all(&mut editor, [Command::Send(Request::Undo), Command::SetColour(BLUE)]);
    assert!(editor.frame().can_redo && !editor.frame().has_unsaved_edits);
    apply_all(&mut editor, [Command::Send(Request::Step), Command::SetColour(Rgb::RED), Command::Send(Request::Step)]);
    apply(&mut editor, Command::Send(Request::StepBack));
    assert_eq!(editor.frame().generation, 1);
    apply(&mut editor, Command::Send(Request::Reset));
    assert_eq!((editor.frame().colouring.rgb, cells(&mut editor)), (Rgb::RED, picture(GLIDER)));
}

#[test]
fn the_pencil_paints_over_live_cells_and_black_is_black() {
    let mut editor = editor("OOO");
    apply(&mut editor, Command::SetColour(BLUE));
    drag(&mut editor, &[([0, 0], NONE), ([1, 0], NONE)]);
    apply(&mut editor, Command::SetColour(Rgb::BLACK));
    drag(&mut editor, &[([1, 0], NONE), ([2, 0], NONE)]);
    let colours = Vec::from_iter(cells(&mut editor).cells().map(|(_, cell)| cell.colour));
    assert_eq!(colours, [BLUE, Rgb::DARKEST, Rgb::DARKEST]);
}

#[test]
fn a_cancelled_stroke_leaves_nothing() {
    let mut editor = editor("O");
    point(&mut editor, Pointer::Press, [3, 3], NONE);
    apply(&mut editor, Command::Send(Request::CancelStroke));
    assert_eq!((editor.frame().can_undo, editor.frame().can_redo, editor.frame().population), (false, false, 1));
}
