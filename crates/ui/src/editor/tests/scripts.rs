use teralife_session::Tracking;

use super::*;

fn open_scripted(script: &str) -> (Editor, tempfile::TempDir) {
    let (mut editor, folder) = editor_of(Grid::Open, Pattern::default());
    let text = format!("#CXRLE Pos=100,200\n#C [[ {script} ]]\nx = 3, y = 3\nbo$2bo$3o!");
    apply(&mut editor, Command::Send(Request::OpenText(text)));
    (editor, folder)
}

fn view_of(editor: &Editor) -> ([i64; 2], f64, f64) {
    (editor.camera().central_cell().into(), editor.camera().scale(), editor.camera().angle())
}

#[track_caller]
fn wait_for_view(editor: &mut Editor, expected: ([i64; 2], f64, f64)) {
    wait_until(editor, |editor| view_of(editor) == expected);
}

#[test]
fn a_pattern_opens_at_its_scripts_view_and_the_camera_keeps_to_the_generation() {
    let (mut editor, _folder) =
        open_scripted("THEME Fire STARS X 10 Y -5 Z 4 GPS 5 LABEL 0 0 4 \"At #G\" T 8 X 20 Z 16 ANGLE 30");
    assert!(message(&editor).contains("lacks STARS") && !editor.is_running(), "{}", message(&editor));
    assert_eq!((editor.palette().alive_colour(), editor.speed().delay_ms), (Rgb::of_hex(0xff9000), 200));
    wait_for_view(&mut editor, ([111, 196], 4.0, 0.0));
    apply(&mut editor, Command::Send(Request::GoTo(4)));
    wait_for_view(&mut editor, ([116, 196], 8.0, 15.0));
    assert_eq!(
        editor.captions().iter().map(|caption| (&*caption.text, caption.size)).collect::<Vec<_>>(),
        [("At 4", 36.0)]
    );

    apply_all(&mut editor, [Command::View(ViewCommand::LookAt(Point::ZERO)), Command::Send(Request::Step)]);
    wait_for_picture(&mut editor);
    assert!(!editor.plays_script() && view_of(&editor).0 == [0, 0]);
}

#[test]
fn a_script_starts_stops_and_loops_a_run_and_a_zoom_leaves_its_tracking_on() {
    let (mut editor, _folder) = open_scripted("AUTOSTART STEP 50 STOP 120 TRACK 1/4 1/4 X 0 Y 0 Z 8");
    wait_until(&mut editor, |editor| editor.frame().generation > 0 && !editor.is_running());
    assert_eq!(editor.frame().generation, 120);
    wait_for_view(&mut editor, ([131, 231], 8.0, 0.0));
    apply(&mut editor, Command::View(ViewCommand::Zoom(1)));
    assert!(matches!(editor.view.tracking, Some(Tracking::Velocity { .. })));

    let (mut editor, _folder) = open_scripted("AUTOSTART LOOP 12");
    wait_until(&mut editor, |editor| editor.frame().generation > 3);
    wait_until(&mut editor, |editor| editor.frame().generation < 3 && editor.is_running());
    assert!(editor.frame().timeline.last == 12 && !editor.frame().has_unsaved_edits);
}

#[test]
fn waypoints_make_a_script_that_is_filmed_at_any_size_as_frames() {
    let (mut editor, folder) = editor_of(Grid::Open, picture(GLIDER));
    for (generation, cell, scale) in [(20, 5, 8.0), (26, -7, 16.0)] {
        apply(&mut editor, Command::Send(Request::GoTo(generation)));
        wait_until(&mut editor, |editor| !editor.is_running());
        let look = [ViewCommand::LookAt(Point::splat(cell)), ViewCommand::SetScale(scale)].map(Command::View);
        apply_all(&mut editor, look);
        apply(&mut editor, Command::Send(Request::AddWaypoint));
    }
    let expected = [
        "[[ WIDTH 800 HEIGHT 600 X 4.5 Y 4.5 ZOOM 8 ANGLE 0 GPS 60 STARTFROM 20 T 20 ]]",
        "[[ T 26 X -7.5 Y -7.5 ZOOM 16 ANGLE 0 GPS 60 ]]",
    ];
    assert_eq!(editor.frame().notes.comments, expected);

    let film = Command::FilmScript(folder.path().join("%d.png"), Some(UVec2::new(400, 300)));
    apply(&mut editor, film.clone());
    wait_until(&mut editor, |editor| editor.frame().recorded.is_none() && !editor.is_running());
    assert!(message(&editor).ends_with("with 4 frames."), "{}", message(&editor));
    let first = image::open(folder.path().join("0.png")).unwrap().into_rgba8();
    assert_eq!((first.dimensions(), first.pixels().filter(|pixel| pixel[0] == 0).count()), ((400, 300), 5 * 16));
    assert_eq!(editor.frame().generation, 26);
    wait_for_view(&mut editor, ([-7, -7], 16.0, 0.0));

    apply(&mut editor, Command::Send(Request::Record(folder.path().join("%d.png"), None)));
    assert!(message(&editor).contains("exists"), "{}", message(&editor));
    apply_all(&mut editor, [Command::Send(Request::StepBack), Command::Send(Request::AddWaypoint)]);
    assert!(message(&editor).contains("the last is at generation 26"), "{}", message(&editor));
}
