use image::AnimationDecoder;
use image::codecs::png::PngDecoder;
use teralife_session::{Export, Request, Subject};

use super::*;

fn export(editor: &mut Editor, subject: Subject, size: Option<UVec2>, has_water: bool) -> image::RgbaImage {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.png");
    apply(editor, Command::Send(Request::Export(Export { path: path.clone(), subject, size, has_water })));
    image::open(path).unwrap().into_rgba8()
}

fn dark_pixels(image: &image::RgbaImage) -> usize {
    image.pixels().filter(|pixel| pixel[0] < 128).count()
}

#[test]
fn an_export_is_of_the_view_or_the_world_at_a_size_and_on_water() {
    let mut editor = editor(GLIDER);
    let view = export(&mut editor, Subject::View, None, false);
    let cell_pixels = editor.camera().scale().powi(2);
    assert_eq!(view.dimensions(), (800, 600));
    assert!((dark_pixels(&view) as f64 / (5.0 * cell_pixels) - 1.0).abs() < 0.1);

    let larger = export(&mut editor, Subject::View, Some(UVec2::new(1600, 1200)), false);
    assert!((dark_pixels(&larger) as f64 / dark_pixels(&view) as f64 - 4.0).abs() < 0.4);

    let size = Some(UVec2::new(90, 30));
    let world = export(&mut editor, Subject::World, size, false);
    assert_eq!((world.dimensions(), dark_pixels(&world)), ((90, 30), 500));
    let wet = export(&mut editor, Subject::World, size, true);
    assert!(wet.pixels().any(|pixel| pixel[2] > pixel[0].saturating_add(50)) && !editor.frame().has_water);
}

#[test]
fn a_recording_has_a_frame_for_each_step_with_its_trails() {
    let (mut editor, folder) = editor_of(Grid::Open, picture("OOO"));
    let path = folder.path().join("a.apng");
    apply_all(&mut editor, [Command::Send(Request::SetTrails(3)), Command::Send(Request::Record(path.clone(), None))]);
    for _ in 0..2 {
        apply(&mut editor, Command::Send(Request::Step));
    }
    assert_eq!(editor.frame().recorded, Some(3));
    apply(&mut editor, Command::Send(Request::StopRecording));
    assert!(message(&editor).ends_with("with 3 frames.") && editor.frame().recorded.is_none());

    let file = std::io::BufReader::new(std::fs::File::open(path).unwrap());
    let frames = PngDecoder::new(file).unwrap().apng().unwrap().into_frames().collect_frames().unwrap();
    let marked = |frame: &image::Frame| frame.buffer().pixels().filter(|pixel| pixel[0] < 250).count() as f64;
    let shares: Vec<f64> = frames.iter().map(|frame| (3.0 * marked(frame) / marked(&frames[0])).round()).collect();
    assert_eq!(shares, [3.0, 5.0, 5.0]);
}

#[test]
fn a_film_that_cannot_be_made_is_refused_by_its_name() {
    let (mut editor, folder) = editor_of(Grid::Open, picture("OOO"));
    apply(&mut editor, Command::Send(Request::Record(folder.path().join("a.rle"), None)));
    assert!(message(&editor).contains(".mp4") && editor.frame().recorded.is_none());
}

fn shades(image: &image::RgbaImage) -> usize {
    std::collections::BTreeSet::from_iter(image.pixels().map(|pixel| pixel.0)).len()
}

#[test]
fn an_export_has_the_trails_that_the_window_shows_also_after_a_jump() {
    let mut editor = editor(GLIDER);
    apply_all(&mut editor, [Command::Send(Request::SetTrails(8)), Command::Send(Request::GoTo(12))]);
    wait_until(&mut editor, |editor| editor.frame().generation == 12 && !editor.is_running());
    for subject in [Subject::View, Subject::World] {
        assert!(shades(&export(&mut editor, subject, None, false)) > 3, "{subject:?}");
    }
}

#[test]
fn an_export_of_the_world_has_a_pixel_for_each_cell() {
    let mut editor = editor_of(Grid::Wrap(GridSize::new(4096, 64).unwrap()), picture(GLIDER)).0;
    assert_eq!(export(&mut editor, Subject::World, None, false).dimensions(), (4096, 64));
}

#[test]
fn trails_are_made_anew_for_a_paused_world_after_a_zoom() {
    let shown = |editor: &Editor| editor.frame().picture.as_ref()?.pixels.on_host().cloned();
    let [close, far] = [8.0, 1.0 / 8.0].map(|scale| {
        let mut editor = editor(GLIDER);
        let zoom = |scale| Command::View(ViewCommand::SetScale(scale));
        apply_all(&mut editor, [zoom(scale), Command::Send(Request::SetTrails(8))]);
        for _ in 0..12 {
            apply(&mut editor, Command::Send(Request::Step));
        }
        apply(&mut editor, zoom(8.0));
        wait_for_picture(&mut editor);
        editor
    });
    assert!(shades(&shown(&close).unwrap()) > 3);
    wait_until(&mut { far }, |editor| shown(editor) == shown(&close));
}

#[test]
fn a_palette_paints_the_selection_or_the_world_or_gives_the_dying_states_their_colours() {
    let mut editor = editor(&"O".repeat(60));
    let colours = |editor: &mut Editor| cells(editor).cells().map(|(_, cell)| cell.colour).collect::<Vec<_>>();
    select(&mut editor, "0,0,30,1");
    apply(&mut editor, Command::ApplyPalette);
    assert!(editor.frame().colouring.scheme == Scheme::Hybrid && editor.frame().has_unsaved_edits);
    let painted = colours(&mut editor);
    assert!(!painted[..30].contains(&Rgb::BLACK) && painted[30..] == [Rgb::BLACK; 30] && painted[0] != painted[15]);
    apply_all(&mut editor, [Command::Escape, Command::ApplyPalette]);
    assert!(!colours(&mut editor).contains(&Rgb::BLACK));
    apply_all(&mut editor, [Command::Send(Request::Undo), Command::Send(Request::Undo)]);
    assert_eq!(colours(&mut editor), [Rgb::BLACK; 60]);

    apply(&mut editor, Command::Send(Request::SetRule("345/2/4".parse().unwrap())));
    apply_all(&mut editor, [Command::SetGradient(palette_called("neon")), Command::ApplyPalette]);
    assert_eq!(editor.state_colours()[0], [0x14, 0xf0, 0xff, 255]);
}
