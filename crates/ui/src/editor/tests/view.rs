//! The camera, the theme, the gallery, and what is remembered.

use teralife_core::task::Task;
use teralife_session::Request;
use teralife_world::WorldFactory;

use super::*;

/// Returns once the picture of that generation is there.
fn go_to(editor: &mut Editor, generation: u64) {
    apply(editor, Command::Send(Request::GoTo(generation)));
    wait_until(editor, |editor| editor.frame().generation == generation && !editor.is_running());
    wait_for_picture(editor);
}

fn centre(editor: &Editor) -> Point {
    editor.view.camera.cell_at((editor.view.camera.size / 2).as_ivec2())
}

#[test]
fn fit_fills_the_view_between_the_controls_and_cells_start_at_the_same_size_at_any_pixel_density() {
    for side in [35, 70, 700, 2048, 1 << 40] {
        let mut editor = editor_of(Grid::Closed(GridSize::new(side, side).unwrap()), picture("O")).0;
        apply(&mut editor, Command::Fit);
        assert!(
            (0.9..=1.0).contains(&(side as f64 * editor.view.camera.scale() / (600.0 - 2.0 * 52.0) - 1e-9)),
            "{side}"
        );
    }
    for (density, scale) in [(1.0, 8.0), (1.5, 12.0), (2.0, 16.0)] {
        assert_eq!(editor_on(world_of(&cpu(), Grid::Open, picture(GLIDER)), density).0.view.camera.scale(), scale);
    }
}

#[test]
fn a_new_soup_has_a_palette_and_trails_at_a_zoom_that_shows_cells_and_a_pattern_has_no_trails() {
    let mut editor = editor_of(Grid::Wrap(GridSize::square(1024)), picture("O")).0;
    apply_all(&mut editor, [Command::SetScheme(Scheme::Hybrid), Command::RandomFill]);
    assert_eq!((editor.frame().soup_palette, editor.camera().scale()), (usual_palette(), 3.0));
    assert!(editor.frame().trails > 0);
    apply(&mut editor, Command::New);
    assert_eq!(editor.frame().trails, 0);
    apply_all(&mut editor, [Command::Send(Request::SetTrails(3)), Command::RandomFill]);
    assert_eq!(editor.frame().trails, 3);
}

#[test]
fn a_selected_ship_is_followed_at_any_zoom_until_the_user_pans() {
    let mut editor = editor(".O......OO/..O.....OO/OOO");
    select(&mut editor, "7,0,4,2");
    apply(&mut editor, Command::ToggleFollow);
    assert!(message(&editor).contains("no spaceship") && !editor.is_following());

    select(&mut editor, "0,0,3,3");
    apply(&mut editor, Command::ToggleFollow);
    go_to(&mut editor, 400);
    apply(&mut editor, Command::View(ViewCommand::ZoomAt(1.3, IVec2::ZERO)));
    go_to(&mut editor, 4000);
    assert_eq!((centre(&editor), editor.view.camera.scale()), (Point::splat(1001), 8.0 * 1.3));
    apply(&mut editor, Command::Nudge(IVec2::X));
    assert!(!editor.is_following());
}

#[test]
fn with_no_selection_the_view_follows_all_the_cells() {
    let mut editor = editor(GLIDER);
    apply(&mut editor, Command::ToggleFollow);
    go_to(&mut editor, 4000);
    assert!((centre(&editor) - 1001).abs().max_element() <= 2);
}

#[test]
fn auto_fit_keeps_a_growing_pattern_in_view_until_the_user_zooms() {
    let mut editor = editor(".OO/OO/.O");
    apply(&mut editor, Command::View(ViewCommand::ToggleAutoFit));
    for generation in [300, 3000] {
        go_to(&mut editor, generation);
        let bounds = cells(&mut editor).bounds().unwrap();
        let seen = editor.view.camera.in_view();
        assert!(seen.encloses(bounds) && (seen.size() / bounds.size()).min_element() == 1);
    }
    apply(&mut editor, Command::View(ViewCommand::Zoom(1)));
    assert!(!editor.is_auto_fitting());
}

#[test]
fn there_is_an_overview_only_when_much_of_the_world_is_out_of_sight() {
    let mut editor = editor_of(Grid::Closed(GridSize::square(4096)), picture(GLIDER)).0;
    assert!(editor.frame().overview.is_none());
    apply(&mut editor, Command::View(ViewCommand::SetScale(4.0)));
    let marks = |editor: &Editor| {
        editor
            .frame()
            .overview
            .as_ref()
            .map(|map| map.pixels.on_host().unwrap().pixels().filter(|pixel| pixel[0] < 255).count())
    };
    wait_until(&mut editor, |editor| marks(editor) == Some(1));
    drag(&mut editor, &[([40, 40], NONE)]);
    wait_until(&mut editor, |editor| marks(editor) == Some(2));
    apply(&mut editor, Command::Fit);
    wait_until(&mut editor, |editor| marks(editor).is_none());
}

#[test]
fn a_chosen_theme_outlasts_other_worlds_and_files_are_remembered() {
    let (mut editor, folder) = editor_of(Grid::Open, picture(GLIDER));
    let [first, second] = ["a.rle", "b.tlife"].map(|name| folder.path().join(name));
    apply_all(
        &mut editor,
        [Command::Save(first.clone()), Command::Save(second.clone()), Command::Save(folder.path().join("c.png"))],
    );
    apply_all(
        &mut editor,
        [
            Command::View(ViewCommand::ToggleDark),
            Command::Open(Location::Disk(first.clone())),
            Command::Open(Location::Disk("missing.rle".into())),
        ],
    );
    assert_eq!((editor.view.palette, &editor.preferences().recent_files), (Palette::DARK, &vec![first, second]));
    apply(&mut editor, Command::View(ViewCommand::ForgetTheme));
    assert_eq!((editor.view.palette, editor.preferences().is_dark), (Palette::LIGHT, None));
}

#[test]
fn each_scene_has_a_picture_and_opens_in_one_command() {
    for scene in &SCENES {
        let image = scene.thumbnail(UVec2::new(240, 128)).block_on().unwrap();
        let others = image.pixels().filter(|&pixel| *pixel != image[(0, 0)]).count();
        assert!(others > 1000, "{} has {others}", scene.title);

        // The largest does not fit, which must leave the world as it was.
        let factory = WorldFactory::new(
            teralife_world::Scheduler::among(vec![cpu(), teralife_world::testing::hashlife()]),
            Task::within(256 << 20),
            WorldOptions::default(),
        );
        let mut editor = editor_on(factory.empty().block_on().unwrap(), 1.0).0;
        apply(&mut editor, Command::Show(scene));
        if scene.description.contains("GiB") {
            assert!(
                editor.message().unwrap().weight == Weight::Error
                    && !editor.is_running()
                    && editor.frame().population == 0
            );
            continue;
        }
        let generation = if scene.title.contains("billion") { 1_000_000_000 } else { 2 };
        wait_until(&mut editor, |editor| editor.frame().generation >= generation);
        assert_eq!((editor.frame().has_water, message(&editor)), (scene.title == "Water", ""));
    }
}
