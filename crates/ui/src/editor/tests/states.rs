//! Rules of many states.

use teralife_core::pattern::Cell;
use teralife_core::rule::Rule;
use teralife_session::{Request, Reshape};

use super::*;

/// Rows of digits, parted by `/`.
fn states(rows: &str) -> Pattern {
    let cells =
        (0..).zip(rows.split('/')).flat_map(|(y, row)| (0..).zip(row.bytes()).map(move |(x, digit)| (x, y, digit)));
    cells.filter(|cell| cell.2 != b'.').map(|(x, y, digit)| (Point::new(x, y), Cell::in_state(digit - b'0'))).collect()
}

fn set_rule(editor: &mut Editor, rule: &str) {
    apply(editor, Command::Send(Request::SetRule(rule.parse().unwrap())));
}

#[test]
fn a_wire_is_drawn_picked_run_moved_and_undone() {
    let mut editor = editor("");
    set_rule(&mut editor, "WireWorld");
    apply(&mut editor, Command::CycleState(-1));
    drag(&mut editor, &[([0, 0], NONE), ([4, 0], NONE)]);
    for (state, x) in [(2, 0), (1, 1), (3, 4)] {
        apply(&mut editor, Command::Send(Request::SetState(state)));
        drag(&mut editor, &[([x, 0], NONE)]);
    }
    // A click on a cell that is in the chosen state already has erased it.
    assert_eq!(cells(&mut editor), states("2133"));
    apply(&mut editor, Command::Send(Request::Step));
    assert_eq!(cells(&mut editor), states("3213"));

    apply(&mut editor, Command::SetTool(Tool::Eyedropper));
    drag(&mut editor, &[([1, 0], NONE)]);
    settle(&mut editor);
    assert_eq!((editor.frame().state, editor.drawing_colour()), (2, [255; 4]));
    apply(&mut editor, Command::Send(Request::FindBounds));
    apply_all(&mut editor, [Command::Reshape(Reshape::Advance), Command::Nudge(IVec2::Y)]);
    assert_eq!(cells(&mut editor), states("/3321"));
    apply(&mut editor, Command::Recolour);
    assert_eq!(cells(&mut editor), states("/2222"));
    // These are three edits, the selection and the run.
    apply_all(&mut editor, [(); 5].map(|()| Command::Send(Request::Undo)));
    assert_eq!((cells(&mut editor), editor.frame().generation), (states("2133"), 0));
}

#[test]
fn a_new_rule_drops_what_it_has_no_place_for_and_undo_brings_that_back() {
    let mut editor = editor_of(Grid::Open, (0..3).map(|x| (Point::new(x, 1), Cell::in_colour(Rgb::RED))).collect()).0;
    set_rule(&mut editor, "LifeHistory");
    assert!(message(&editor).contains("colours"));
    apply(&mut editor, Command::Send(Request::Step));
    assert_eq!((cells(&mut editor), editor.frame().population), (states(".1/212/.1"), 3));
    apply(&mut editor, Command::SetScheme(Scheme::Hybrid));
    assert!(message(&editor).contains("cannot keep the marks"));
    assert_eq!((cells(&mut editor), editor.frame().rule.clone()), (picture(".O/.O/.O"), Rule::LIFE));

    apply_all(&mut editor, [Command::Send(Request::Undo), Command::Send(Request::SetState(6))]);
    drag(&mut editor, &[([3, 0], NONE)]);
    apply(&mut editor, Command::SetScheme(Scheme::Hybrid));
    assert!(message(&editor).contains("boundary cells"));
    assert_eq!(cells(&mut editor), states(".1.6/212/.1"));
    set_rule(&mut editor, "/2/3");
    apply_all(&mut editor, [Command::Send(Request::Step), Command::SetScheme(Scheme::Rainbow)]);
    assert!(message(&editor).contains("not supported under /2/3"));
    assert_eq!((cells(&mut editor), editor.frame().state), (states("121/.2/121"), 1));
}

#[test]
fn a_paste_in_states_that_the_rule_lacks_waits_for_its_rule() {
    let mut editor = editor("O");
    select(&mut editor, "0,0,1,1");
    apply(&mut editor, Command::PasteText("x = 3, y = 1, rule = WireWorld\nBAC!".into()));
    apply(&mut editor, Command::Land);
    assert!(message(&editor).contains("was not pasted") && cells(&mut editor) == picture("O"));
    let (_, use_rule) = editor.message.take().unwrap().offer.unwrap();
    apply_all(&mut editor, [use_rule, Command::Land]);
    assert_eq!(cells(&mut editor), states("213"));
    apply_all(&mut editor, [Command::Send(Request::FindBounds), Command::Cut]);
    assert_eq!(editor.clipboard.as_deref(), Some("x = 3, y = 1, rule = WireWorld\nBAC!\n"));
}

/// Pastes with its corner at the origin.
fn paste(editor: &mut Editor, text: &str) {
    select(editor, "0,0,1,1");
    apply(editor, Command::PasteText(text.into()));
    apply(editor, Command::Land);
}

#[test]
fn an_empty_world_takes_the_rule_of_a_paste_and_one_undo_gives_it_back() {
    for rule in ["LifeHistory", "WireWorld"] {
        let mut editor = editor("");
        paste(&mut editor, &format!("x = 3, y = 1, rule = {rule}\nABC!"));
        assert_eq!((cells(&mut editor), editor.frame().rule.to_string()), (states("123"), rule.into()));
        apply(&mut editor, Command::Send(Request::Undo));
        assert_eq!((editor.frame().population, &editor.frame().rule), (0, &Rule::LIFE));
    }
}

#[test]
fn pasted_marks_come_back_when_their_rule_is_taken_and_stay_dead() {
    let mut editor = editor("....O");
    paste(&mut editor, "x = 3, y = 1, rule = LifeHistory\nABC!");
    assert_eq!((cells(&mut editor), editor.frame().buffer.as_ref().unwrap().population), (picture("O.O.O"), 2));
    let (_, use_rule) = editor.message.take().unwrap().offer.unwrap();
    apply(&mut editor, use_rule);
    assert_eq!(cells(&mut editor), states("123.1"));
    apply_all(&mut editor, [Command::Send(Request::FindBounds), Command::Recolour]);
    assert_eq!(editor.frame().population, 3);
    paste(&mut editor, "x = 1, y = 1, rule = B3/S23\no!");
    assert_eq!(message(&editor), "");
}

#[test]
fn pasted_marks_also_come_back_when_their_rule_is_typed_with_a_grid() {
    let mut editor = editor("....O");
    paste(&mut editor, "x = 3, y = 1, rule = LifeHistory\nABC!");
    apply(&mut editor, Command::SetRule("LifeHistory:T40,40".into(), None));
    assert_eq!(cells(&mut editor), states("123.1"));
}

#[test]
fn state_0_is_picked_from_an_empty_cell_and_erases_until_the_rule_has_two_states() {
    let mut editor = editor("");
    paste(&mut editor, "x = 4, y = 1, rule = LifeHistory\nABCD!");
    apply_all(&mut editor, [Command::Escape, Command::SetTool(Tool::Eyedropper)]);
    for stroke in [&[([9, 9], NONE)][..], &[([0, 0], NONE), ([1, 0], NONE)], &[([5, 0], NONE)]] {
        drag(&mut editor, stroke);
        settle(&mut editor);
    }
    assert_eq!((cells(&mut editor), editor.frame().state), (states("..34"), 0));
    apply(&mut editor, Command::Send(Request::ToggleMarks));
    assert_eq!(editor.frame().state, 1);
}

#[test]
fn the_state_under_the_pointer_is_replaced_in_the_selection_or_else_everywhere() {
    let mut editor = editor("");
    paste(&mut editor, "x = 5, y = 1, rule = LifeHistory\nDBD.D!");
    select(&mut editor, "0,0,2,1");
    editor.note_pointer(Some(Point::new(2, 0)));
    apply(&mut editor, Command::ReplaceState);
    assert_eq!(cells(&mut editor), states("124.4"));
    apply_all(&mut editor, [Command::Escape, Command::Send(Request::SetState(0)), Command::ReplaceState]);
    assert_eq!(cells(&mut editor), states("12"));
    apply(&mut editor, Command::ReplaceState);
    assert!(message(&editor).contains("empty"));
}

#[test]
fn the_states_go_round_and_with_gollys_habits_through_0() {
    let mut editor = editor("");
    set_rule(&mut editor, "WireWorld");
    for (has_gollys_habits, by, state) in [(true, -1, 0), (false, -1, 3), (true, 1, 0), (false, 1, 1), (false, -1, 3)] {
        editor.set_gollys_habits(has_gollys_habits);
        apply(&mut editor, Command::CycleState(by));
        assert_eq!(editor.frame().state, state);
    }
}

#[test]
fn a_paste_at_the_other_parity_is_refused_under_b0() {
    let mut editor = editor("OO/O");
    set_rule(&mut editor, "B03/S23");
    apply_all(&mut editor, [Command::Send(Request::FindBounds), Command::Copy, Command::Send(Request::Step)]);
    let before = cells(&mut editor);
    apply(&mut editor, Command::PasteAt(Point::splat(20), PasteMode::Or));
    assert!(message(&editor).contains("odd") && cells(&mut editor) == before, "{}", message(&editor));
}
