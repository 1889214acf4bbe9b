use teralife_session::Request;

use super::*;

fn copied(editor: &mut Editor) -> String {
    apply(editor, Command::CopyLink);
    editor.take_link().unwrap_or_else(|| panic!("{}", message(editor)))
}

/// Opens it in another window, whose screen has twice the pixels.
fn opened(fragment: &str) -> Editor {
    let mut editor = editor_on(world_of(&cpu(), Grid::Open, picture("OO/OO")), 2.0).0;
    apply(&mut editor, Command::OpenLink(fragment.into()));
    editor
}

fn stopped(mut editor: Editor) -> Editor {
    wait_until(&mut editor, |editor| editor.is_idle() && !editor.frame().is_running);
    editor
}

#[track_caller]
fn round_trip(editor: &mut Editor) -> String {
    let link = copied(editor);
    let mut other = stopped(opened(&link));
    assert_eq!(message(&other), "", "{link}");
    assert!(cells(&mut other) == cells(editor), "{link}");
    let facts = |editor: &Editor| {
        let frame = editor.frame();
        (frame.generation, frame.rule.clone(), frame.grid, frame.colouring, editor.speed().stride)
    };
    assert_eq!(facts(&other), facts(editor), "{link}");
    assert_eq!(copied(&mut other), link);
    link
}

#[test]
fn a_soup_is_linked_by_its_seed_until_it_is_edited_or_run_under_another_rule() {
    let typed = "seed=7&size=60x40&scheme=hybrid&density=0.35&generation=9&view=5,-3,12&step=4";
    let mut editor = stopped(opened(typed));
    assert_eq!(editor.camera().scale(), 24.0);
    let link = round_trip(&mut editor);
    let expected =
        "view=5,-3,12&generation=9&step=4&rule=B3/S23:T60,40&size=60x40&scheme=hybrid&rgb=255,0,0&density=0.35&seed=7";
    assert_eq!(link, expected);

    apply(&mut editor, Command::Send(Request::Step));
    apply(&mut editor, Command::Send(Request::StepBack));
    select(&mut editor, "-30,-20,60,40");
    apply_all(&mut editor, [Command::ClearOutside, Command::Select(None)]);
    assert_eq!(copied(&mut editor), expected);
    drag(&mut editor, &[([0, 0], NONE), ([9, 0], NONE)]);
    assert!(round_trip(&mut editor).contains("world="));
    apply(&mut editor, Command::Send(Request::Undo));
    assert_eq!(copied(&mut editor), expected);
    let rule = |text: &str| Command::Send(Request::SetRule(text.parse().unwrap()));
    apply_all(&mut editor, [rule("B36/S23"), Command::Send(Request::Step), rule("B3/S23")]);
    assert!(round_trip(&mut editor).contains("world="));
}

#[test]
fn every_kind_of_world_comes_back_from_its_link() {
    for typed in [
        "seed=1&size=31&topology=open&symmetry=D8_1&scheme=rainbow&rule=Coral",
        "seed=2&palette=ocean&rule=B3/S23:K40*,30",
        "seed=3&size=50x30&rule=B3/S23:T0,30",
        "seed=4&rule=345/2/4:T40+3,30",
        "seed=5&size=40&rule=R2,C0,S6-9,B7-8&rgb=0,0,0&scheme=black",
        "pattern=Gosper%20glider%20gun&scheme=rgb&rgb=0,200,100",
        "pattern=xq4_153&view=1099511627776,-5,0.001",
        "pattern=x=3,y=1,rule=WireWorld%0ABAC!",
        "pattern=bo$2bo$3o!&rule=B36/S23&size=20",
    ] {
        let mut editor = stopped(opened(&format!("{typed}&generation=2")));
        assert_eq!((editor.frame().generation, message(&editor)), (2, ""), "{typed}");
        round_trip(&mut editor);
    }
}

#[test]
fn a_link_with_no_generation_runs_and_is_made_from_a_running_world() {
    let mut editor = opened("seed=7&size=64");
    wait_until(&mut editor, |editor| editor.frame().generation > 2);
    assert!(!copied(&mut editor).contains("generation"));
}

#[test]
fn a_link_with_no_view_shows_the_cells_where_they_are_at_its_generation() {
    let mut editor = stopped(opened("pattern=bo$2bo$3o!&generation=4000"));
    wait_for_picture(&mut editor);
    assert!(editor.view.camera.in_view().encloses(Rect::at(Point::splat(1000), Point::splat(3))));
}

#[test]
fn a_pasted_link_opens() {
    let mut editor = editor("OO/OO");
    apply(&mut editor, Command::PasteText(" https://example.org/life/#pattern=glider&generation=4\n".into()));
    let editor = stopped(editor);
    assert_eq!((editor.frame().generation, editor.frame().population, editor.floating()), (4, 5, None));
}

#[test]
fn a_bad_link_says_what_is_wrong_and_leaves_the_world() {
    let whole = copied(&mut editor(GLIDER));
    let long = format!("pattern={}", "o".repeat(500_000));
    for (link, cause) in [
        (&whole[..whole.len() - 24], "cut short"),
        (&long, "limit of 500,000 characters"),
        ("sede=1", "no such key"),
        ("seed=1&seed=2", "seed twice"),
        ("seed=-1", "whole number"),
        ("density=NaN", "from 0 to 1"),
        ("view=0,0,0", "a cell and a zoom"),
        ("view=9223372036854775807,0,1", "a cell and a zoom"),
        ("scheme=<b>", "expected one of"),
        ("rule=/etc/a.rule", "rule"),
        ("seed=1&size=100000000", "is allowed"),
        ("pattern=o!&world=AAAA", "not both"),
        ("world=%FF%00", "damaged"),
        ("pattern=gosper-glider-gunn", "did you mean \"gosper-glider-gun\""),
        (whole.split_once("world=").unwrap().0, "cut short"),
    ] {
        let mut editor = opened(link);
        assert!(
            editor.message().is_some_and(|said| said.weight == Weight::Error && said.text.contains(cause)),
            "{}",
            message(&editor)
        );
        assert_eq!(cells(&mut editor), picture("OO/OO"));
    }
}

#[test]
fn a_world_that_no_link_can_hold_is_refused() {
    let mut editor = stopped(opened("seed=1&size=2048&generation=0"));
    select(&mut editor, "0,0,4,4");
    apply_all(&mut editor, [Command::Clear, Command::CopyLink]);
    assert!(editor.take_link().is_none() && message(&editor).contains("too large for a link"));
}
