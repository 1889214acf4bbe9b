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
    apply_all(
        &mut editor,
        [
            Command::Send(Request::Undo),
            Command::Send(Request::Undo),
            Command::Send(Request::Undo),
            Command::Send(Request::Undo),
        ],
    );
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
    let mut editor = editor("");
    apply(&mut editor, Command::PasteText("x = 3, y = 1, rule = WireWorld\nBAC!".into()));
    apply(&mut editor, Command::Land);
    assert!(message(&editor).contains("was not pasted") && cells(&mut editor).is_empty());
    let (_, use_rule) = editor.message.take().unwrap().offer.unwrap();
    apply_all(&mut editor, [use_rule, Command::Land]);
    assert_eq!(cells(&mut editor).placed_at(Point::ZERO), states("213"));
    apply_all(&mut editor, [Command::Send(Request::FindBounds), Command::Cut]);
    assert_eq!(editor.clipboard.as_deref(), Some("x = 3, y = 1, rule = WireWorld\nBAC!\n"));

    set_rule(&mut editor, "Life");
    apply(&mut editor, Command::PasteText("x = 3, y = 1, rule = LifeHistory\nABC!".into()));
    apply(&mut editor, Command::Land);
    assert_eq!(cells(&mut editor).placed_at(Point::ZERO), picture("O.O"));
    assert!(message(&editor).contains("marks"));
}
