mod construction;

use egui::{CursorIcon, Event, Key, Modifiers, Pos2, ViewportCommand};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use teralife_core::colour::{Rgb, Scheme};
use teralife_core::geometry::{Grid, GridSize, Point};
use teralife_core::testing::picture;
use teralife_world::PasteMode;

use super::*;
use crate::editor::tabs::tests::{settle, tabs_in};
use crate::editor::tests::{cells, message, wait_until};
use crate::editor::{Editor, SCENES, Tool, ViewCommand};

const SIZE: [f32; 2] = [1280.0, 800.0];

type Window = Harness<'static, (Panels, Tabs, tempfile::TempDir)>;

fn window_at(size: [f32; 2], scale: f32, grid: Grid, rows: &str) -> Window {
    let folder = tempfile::tempdir().unwrap();
    let tabs = tabs_in(folder.path(), Some((grid, rows)), false);
    window_of(tabs, folder, size, scale)
}

fn window_of(tabs: Tabs, folder: tempfile::TempDir, size: [f32; 2], scale: f32) -> Window {
    tabs.editor().prefer(|preferences| preferences.has_chosen_keys = true);
    let builder = Harness::builder().with_size(size).with_pixels_per_point(scale).with_max_steps(30);
    let state = (Panels::new(Keymap::default()), tabs, folder);
    // Fonts that are installed in one frame are there from the next.
    let show = |ui: &mut Ui, (panels, tabs, _): &mut (Panels, Tabs, _)| match ui.ctx().cumulative_pass_nr() {
        0 => theme::install(ui.ctx()),
        _ => panels.show(ui, tabs),
    };
    let mut window = builder.build_ui_state(show, state);
    run(&mut window);
    window
}

fn window(rows: &str) -> Window {
    window_at(SIZE, 1.0, Grid::Wrap(GridSize::square(64)), rows)
}

fn editor(window: &mut Window) -> &mut Editor {
    window.state_mut().1.editor_mut()
}

/// Draws frames until the session has answered all that they asked of it.
fn run(window: &mut Window) {
    window.run_steps(2);
    settle(&mut window.state_mut().1);
    window.run_steps(3);
}

fn click(window: &mut Window, label: &str) {
    window.get_by_label(label).click();
    run(window);
}

fn press(window: &mut Window, modifiers: Modifiers, key: Key) {
    window.key_press_modifiers(modifiers, key);
    run(window);
}

fn enter(window: &mut Window, label: &str, text: &str) {
    window.get_by_label(label).focus();
    run(window);
    press(window, Modifiers::COMMAND, Key::A);
    window.get_by_label(label).type_text(text);
    press(window, Modifiers::NONE, Key::Enter);
}

/// Opens a dialog by its key, and types into it.
fn answer(window: &mut Window, modifiers: Modifiers, key: Key, text: &str) {
    press(window, modifiers, key);
    window.input_mut().events.push(Event::Text(text.into()));
    press(window, Modifiers::NONE, Key::Enter);
}

/// Gives a place just inside a cell's corner.
fn position_of(window: &mut Window, x: i64, y: i64) -> Pos2 {
    let pixel =
        editor(window).camera().pixel_of(Point::new(x, y)).as_vec2() + window.state().0.canvas.corner.as_vec2() + 0.5;
    egui::pos2(pixel.x, pixel.y) / window.ctx.pixels_per_point()
}

fn drag(window: &mut Window, from: Pos2, to: Pos2) {
    window.drag_at(from);
    window.hover_at(to);
    window.drop_at(to);
    run(window);
}

#[test]
fn buttons_and_keys_step_and_the_read_outs_follow() {
    let mut window = window("OOO");
    click(&mut window, "Step");
    press(&mut window, Modifiers::NONE, Key::N);
    window.get_by_label("Generation 2");
    window.get_by_label("Population 3");
    click(&mut window, "Back");
    window.get_by_label("Generation 1");
}

#[test]
fn space_toggles_the_run_even_when_a_button_has_the_focus() {
    let mut window = window("OOO");
    editor(&mut window).apply(Command::SetDelay(60_000));
    window.get_by_label("Step").focus();
    press(&mut window, Modifiers::NONE, Key::Space);
    click(&mut window, "Stop");
    assert!(!editor(&mut window).is_running() && editor(&mut window).frame().generation <= 1);
}

#[test]
fn a_side_that_is_no_size_leaves_the_grid_and_says_so() {
    let mut window = window("OOO");
    click(&mut window, "World");
    enter(&mut window, "Height", "3e1");
    for text in ["3000q", "200x100", "2"] {
        enter(&mut window, "Width", text);
        assert_eq!(editor(&mut window).frame().grid, Grid::Wrap(GridSize::new(64, 30).unwrap()));
        window.get_by_label_contains("so it stays 64");
    }
}

#[test]
fn topology_rule_and_scheme_change_from_the_panel() {
    let mut window = window("OOO");
    click(&mut window, "World");
    click(&mut window, "Edges");
    click(&mut window, "open");
    click(&mut window, "hybrid");
    enter(&mut window, "Rule, such as B36/S23", "highlife");
    enter(&mut window, "Rule, such as B36/S23", "B9/S");
    let editor = editor(&mut window);
    assert_eq!((editor.frame().grid, editor.frame().colouring.scheme), (Grid::Open, Scheme::Hybrid));
    assert_eq!(editor.frame().rule.to_string(), "B36/S23");
    assert!(message(editor).contains("only 8 neighbours"));
}

#[test]
fn a_pattern_is_loaded_through_the_indexes_saved_and_deleted() {
    let mut window = window("");
    for label in ["Oscillators", "Toad"] {
        click(&mut window, label);
    }
    window.get_by_label_contains("An oscillator of period 2");
    window.get_by_label("Buffer preview").click();
    run(&mut window);
    assert!(message(editor(&mut window)).contains("as a picture"));

    click(&mut window, "Save pattern…");
    enter(&mut window, "Name", "My toad");
    click(&mut window, "Up");
    window.get_by_label("Saved Patterns").scroll_to_me();
    run(&mut window);
    for label in ["Saved Patterns", "Delete this pattern", "Delete"] {
        click(&mut window, label);
    }
    window.get_by_label("Nothing is here yet.");
}

#[test]
fn the_question_on_closing_offers_to_save_and_closes_only_once_that_is_done() {
    let mut window = window("OOO");
    editor(&mut window).apply(Command::SetScheme(Scheme::Hybrid));
    press(&mut window, Modifiers::COMMAND, Key::Q);
    click(&mut window, "Save");
    for (name, closes) in [("missing/a.tlife", false), ("a.tlife", true)] {
        let path = window.state().2.path().join(name);
        window.input_mut().events.push(Event::Text(path.to_str().unwrap().into()));
        press(&mut window, Modifiers::NONE, Key::Enter);
        run(&mut window);
        assert_eq!((path.exists(), window.state().1.is_closed()), (closes, closes));
    }
}

#[test]
fn a_click_lands_on_the_cell_under_it_at_any_pixel_density() {
    for scale in [1.0, 1.5, 2.0] {
        let mut window = window_at(SIZE, scale, Grid::Open, "");
        run(&mut window);
        let position = position_of(&mut window, 3, 2);
        window.drag_at(position);
        window.drop_at(position);
        run(&mut window);
        assert_eq!(cells(editor(&mut window)), picture("//...O"), "at {scale}");
    }
}

#[test]
fn strokes_go_through_while_the_colours_are_open_and_take_the_swatch_or_the_typed_colour() {
    let mut window = window("");
    let [left, middle, right] = [0, 1, 2].map(|x| position_of(&mut window, x, 0));
    click(&mut window, "Colours");
    click(&mut window, "#00a8ff");
    drag(&mut window, left, middle);
    enter(&mut window, "Colour in hex", "green");
    assert!(message(editor(&mut window)).contains("#ff8800"));
    // The stroke itself leaves the field.
    window.get_by_label("Colour in hex").focus();
    press(&mut window, Modifiers::COMMAND, Key::A);
    window.get_by_label("Colour in hex").type_text("F80");
    drag(&mut window, middle, right);
    let colours: Vec<_> = cells(editor(&mut window)).cells().map(|(_, cell)| cell.colour.channels()).collect();
    assert_eq!(colours, [[0, 0xa8, 0xff], [0xff, 0x88, 0], [0xff, 0x88, 0]]);

    click(&mut window, "#ff0000");
    assert_eq!(editor(&mut window).frame().colouring.rgb, Rgb::RED);
    click(&mut window, "#ff8800");
    assert_eq!(editor(&mut window).frame().colouring.rgb, Rgb::new([0xff, 0x88, 0]));
}

#[test]
fn escape_closes_each_popup_and_leaves_the_selection() {
    let mut window = window("OOO");
    press(&mut window, Modifiers::COMMAND, Key::A);
    click(&mut window, "World");
    let popups = [
        ("Menu", "Recent files"),
        ("Colours", "#ff0000"),
        ("Speed", "Delay between steps"),
        ("Edges", "closed"),
        ("Gallery", "Maze"),
    ];
    for (button, content) in popups {
        click(&mut window, button);
        assert!(window.query_all_by_label_contains(content).next().is_some(), "{button}");
        press(&mut window, Modifiers::NONE, Key::Escape);
        assert!(window.query_all_by_label_contains(content).next().is_none(), "{button}");
    }
    assert!(editor(&mut window).selection().is_some());
}

#[test]
fn the_click_that_closes_a_menu_draws_nothing() {
    let mut window = window("OOO");
    click(&mut window, "Menu");
    for population in [3, 4] {
        let pos = position_of(&mut window, 9, 9);
        let button = egui::PointerButton::Primary;
        let modifiers = Modifiers::NONE;
        let click = [true, false].map(|pressed| Event::PointerButton { pos, button, pressed, modifiers });
        window.input_mut().events.extend(click);
        run(&mut window);
        assert_eq!(editor(&mut window).frame().population, population);
    }
}

#[test]
fn a_drag_on_the_world_closes_a_popup_and_only_the_next_one_draws() {
    let mut window = window("OOO");
    click(&mut window, "Speed");
    for population in [3, 9] {
        let [from, to] = [4, 9].map(|x| position_of(&mut window, x, 9));
        drag(&mut window, from, to);
        assert!(window.query_by_label("Delay between steps").is_none());
        assert_eq!(editor(&mut window).frame().population, population);
    }
}

#[test]
fn each_tool_has_a_key_a_button_and_a_cursor() {
    let mut window = window("OOO");
    let position = position_of(&mut window, 9, 9);
    for (key, label, tool, cursor) in [
        (Key::Num2, "Brush", Tool::Brush, CursorIcon::Crosshair),
        (Key::Num3, "Select", Tool::Select, CursorIcon::Cell),
        (Key::Num4, "Pan", Tool::Pan, CursorIcon::Grab),
        (Key::Num5, "Eyedropper", Tool::Eyedropper, CursorIcon::Crosshair),
    ] {
        window.hover_at(position);
        press(&mut window, Modifiers::NONE, key);
        assert_eq!((editor(&mut window).tool(), window.output().platform_output.cursor_icon), (tool, cursor));
        assert_eq!(window.query_all_by_label("Spray").next().is_some(), tool == Tool::Brush);
        press(&mut window, Modifiers::NONE, Key::Num1);
        assert_eq!(editor(&mut window).tool(), Tool::Draw);
        click(&mut window, label);
        assert_eq!(editor(&mut window).tool(), tool);
    }
}

#[test]
fn the_bars_come_with_a_selection_and_with_a_floating_paste() {
    let mut window = window("OO/O");
    assert!(window.query_by_label("Rotate clockwise").is_none());
    press(&mut window, Modifiers::COMMAND, Key::A);
    click(&mut window, "Rotate clockwise");
    press(&mut window, Modifiers::NONE, Key::ArrowRight);
    assert_eq!(cells(editor(&mut window)), picture(".OO/..O"));

    window.input_mut().events.push(Event::Paste("OO".into()));
    run(&mut window);
    click(&mut window, "copy");
    press(&mut window, Modifiers::NONE, Key::M);
    press(&mut window, Modifiers::NONE, Key::M);
    assert_eq!(editor(&mut window).paste_mode(), PasteMode::Xor);
    press(&mut window, Modifiers::NONE, Key::Enter);
    assert_eq!(cells(editor(&mut window)), picture("/..O"));
}

#[test]
fn the_wheel_glides_to_a_sharp_zoom_and_a_pinch_follows_the_fingers() {
    let mut window = window_at(SIZE, 1.0, Grid::Open, "O");
    let position = position_of(&mut window, 20, 10) + egui::vec2(3.0, 3.0);
    window.hover_at(position);
    run(&mut window);
    let notch = Event::MouseWheel {
        unit: egui::MouseWheelUnit::Line,
        delta: egui::Vec2::Y,
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Wheel,
        modifiers: Modifiers::NONE,
    };
    for (events, scale) in [(vec![Event::Zoom(1.125)], 9.0), (vec![notch.clone(), notch], 16.0)] {
        window.input_mut().events.extend(events);
        run(&mut window);
        assert_eq!(
            (editor(&mut window).camera().scale(), window.state().0.canvas.cursor),
            (scale, Some(Point::new(20, 10)))
        );
    }
}

#[test]
fn go_to_cell_and_the_overview_move_the_view() {
    let mut window = window_at(SIZE, 1.0, Grid::Closed(GridSize::square(1_000_000)), "O");
    let centre =
        |window: &mut Window| editor(window).camera().in_view().min + editor(window).camera().in_view().size() / 2;
    editor(&mut window).apply(Command::View(ViewCommand::SetScale(1.0)));
    for text in ["(1e5, -2000)", "1,000, 5", "2^61 0"] {
        answer(&mut window, Modifiers::COMMAND | Modifiers::SHIFT, Key::G, text);
        assert_eq!(centre(&mut window), Point::new(100_000, -2000));
    }
    window.get_by_label_contains("two whole numbers");
    press(&mut window, Modifiers::NONE, Key::Escape);

    wait_until(editor(&mut window), |editor| editor.frame().overview.is_some());
    run(&mut window);
    let map = window.get_by_label("Overview").rect();
    let quarter = map.lerp_inside(egui::vec2(0.25, 0.75));
    drag(&mut window, map.center(), quarter);
    assert!((centre(&mut window) - Point::new(-250_000, 250_000)).abs().max_element() < 10_000);
    for command in [Command::View(ViewCommand::ToggleOverview), Command::PasteText("OOO".into())] {
        editor(&mut window).apply(command);
        run(&mut window);
        assert!(window.query_by_label("Overview").is_none());
        editor(&mut window).prefer(|preferences| preferences.hides_overview = false);
    }
}

#[test]
fn the_controls_hide_and_the_window_asks_for_the_full_screen() {
    let mut window = window("OOO");
    let before = editor(&mut window).camera().size;
    press(&mut window, Modifiers::NONE, Key::P);
    assert!(editor(&mut window).camera().size.x > before.x + 250 && window.query_by_label("Step").is_some());
    press(&mut window, Modifiers::NONE, Key::H);
    assert!(editor(&mut window).camera().size.y > before.y + 60 && window.query_by_label("Draw").is_none());
    window.key_down(Key::F11);
    window.step();
    assert!(
        window.output().viewport_output[&egui::ViewportId::ROOT].commands.contains(&ViewportCommand::Fullscreen(true))
    );
}

#[test]
fn enter_in_the_limit_field_runs_that_far_and_the_field_grows_with_its_text() {
    let mut window = window("OOO");
    enter(&mut window, "Generations to evolve", "0.5e1");
    wait_until(editor(&mut window), |editor| editor.frame().generation == 5 && !editor.is_running());
    let width = |window: &Window| window.get_by_label("Generations to evolve").rect().width();
    let narrow = width(&window);
    enter(&mut window, "Generations to evolve", "123456789012345");
    assert!(width(&window) > 1.5 * narrow);
}

#[test]
fn the_rule_menu_the_search_the_seed_and_the_gallery_work() {
    let mut window = window("OOO");
    enter(&mut window, "Find a pattern", "lwss");
    window.get_by_label("Lightweight spaceship");
    for label in ["World", "Rule", "Amoeba"] {
        click(&mut window, label);
    }
    assert_eq!(editor(&mut window).frame().rule.to_string(), "B357/S1358");

    for label in ["Gallery", SCENES[0].title, "Stop"] {
        click(&mut window, label);
    }
    click(&mut window, "Seed 1");
    assert_eq!(message(editor(&mut window)), "The seed 1 is on the clipboard. Its palette is spectrum:160.");
    editor(&mut window).apply(Command::CopySeed);
    settle(&mut window.state_mut().1);
    assert_eq!(window.state_mut().1.take_clipboard().unwrap(), "1");
}

#[test]
fn identify_and_census_open_their_tab() {
    let mut window = window("OOO");
    press(&mut window, Modifiers::NONE, Key::I);
    window.get_by_label("xp2_7");
    press(&mut window, Modifiers::NONE, Key::C);
    window.get_by_label("Objects: 1. Unsettled islands: 0.");
    window.get_by_label("Blinker").click_secondary();
    run(&mut window);
    assert!(editor(&mut window).floating().is_some());
}

#[test]
fn a_row_of_the_census_leads_to_each_such_object_in_turn() {
    let mut window = window("OO......OOO/OO///.....OO/.....OO");
    press(&mut window, Modifiers::NONE, Key::C);
    let mut visit = |name: &str| {
        click(&mut window, name);
        editor(&mut window).selection().unwrap()
    };
    let [first, second, again] = ["Block"; 3].map(&mut visit);
    assert_eq!((first.size(), second.min - first.min, again), ([2, 2].into(), [5, 4].into(), first));
    assert_eq!(visit("Blinker").size(), [3, 1].into());
}

#[test]
fn a_find_of_the_search_opens_its_soup() {
    let mut window = window("OOO");
    click(&mut window, "Search");
    window.get_by_role_and_label(egui::Role::TextInput, "Root").focus();
    run(&mut window);
    window.get_by_role_and_label(egui::Role::TextInput, "Root").type_text("k_teralife");
    run(&mut window);
    window.get_by_label("Start searching").click();
    while window.query_by_label("Block").is_none() {
        window.step();
    }
    window.get_by_label("Stop searching").click();
    while window.query_by_label("Search on").is_none() {
        window.step();
    }
    window.get_by_label("Block").click_accesskit();
    while !editor(&mut window).frame().is_running {
        window.step();
    }
    editor(&mut window).apply(Command::Send(Request::GoTo(0)));
    run(&mut window);
    assert_eq!(editor(&mut window).frame().population, 126);
}

#[test]
fn a_search_is_there_after_a_restart_and_goes_on() {
    let (mut folder, mut searched) = (tempfile::tempdir().unwrap(), 0);
    for start in ["Start searching", "Search on"] {
        let mut window = window_of(tabs_in(folder.path(), Some((Grid::Open, "OOO")), true), folder, SIZE, 1.0);
        click(&mut window, "Search");
        assert_eq!(window.query_by_label("Block").is_some(), searched > 0);
        let haul = |window: &Window| teralife_world::analysis::search::newest_haul(window.state().2.path());
        window.get_by_label(start).click();
        while haul(&window).is_none_or(|haul| haul.searched <= searched) {
            window.step();
        }
        window.get_by_label("Stop searching").click();
        while window.query_by_label("Search on").is_none() {
            window.step();
        }
        searched = haul(&window).unwrap().searched;
        window.get_by_label_contains(&format!("Soups: {}.", teralife_core::count::grouped(searched.into())));
        folder = window.into_state().2;
    }
    let files = std::fs::read_dir(folder.path().join("searches")).unwrap().map(|file| file.unwrap().path());
    assert_eq!(files.filter(|path| path.extension().is_some_and(|extension| extension == "haul")).count(), 1);
}

#[test]
fn a_typed_seed_makes_its_soup_in_the_chosen_symmetry() {
    let mut window = window("OOO");
    click(&mut window, "World");
    window.get_by_role_and_label(egui::Role::ComboBox, "Symmetry").click();
    run(&mut window);
    click(&mut window, "C2_4");
    enter(&mut window, "The seed of a soup to make", "1e3");
    assert_eq!(editor(&mut window).frame().seed, Some(1000));
    let soup = cells(editor(&mut window));
    assert!(soup.population() > 1000 && soup.cells().all(|(cell, _)| soup.get(-1 - cell).is_some()));
    enter(&mut window, "The seed of a soup to make", "many");
    assert!(message(editor(&mut window)).contains("a whole number"));
    assert_eq!(editor(&mut window).frame().seed, Some(1000));
}

#[test]
fn keys_take_a_step_of_the_present_speed_and_fit_the_selection() {
    let mut window = window("OOO");
    editor(&mut window).apply(Command::SetStride(64));
    for generation in [64, 128] {
        press(&mut window, Modifiers::SHIFT, Key::Space);
        wait_until(editor(&mut window), |editor| !editor.is_running());
        assert_eq!(editor(&mut window).frame().generation, generation);
    }
    let (area, before) =
        (teralife_core::geometry::Rect::at(Point::new(9, 9), Point::splat(5)), editor(&mut window).camera());
    editor(&mut window).apply(Command::Select(Some(area)));
    press(&mut window, Modifiers::SHIFT, Key::Home);
    let camera = editor(&mut window).camera();
    assert!(camera.central_cell() == Point::splat(11) && camera.scale() > 2.0 * before.scale());
}

#[test]
fn any_action_is_found_by_its_words() {
    let mut window = window("OOO");
    let mut find = |words: &str, keys: &[Key]| {
        window.input_mut().events.push(Event::Key {
            key: Key::Slash,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: Modifiers::NONE,
        });
        window.input_mut().events.push(Event::Text("/".into()));
        run(&mut window);
        window.event(Event::Text(words.into()));
        for &key in keys {
            press(&mut window, Modifiers::NONE, key);
        }
        (editor(&mut window).frame().generation, editor(&mut window).tool())
    };
    assert_eq!(find("STEP", &[Key::Enter]), (1, Tool::Draw));
    assert_eq!(find("generation one", &[Key::ArrowDown, Key::Enter]), (0, Tool::Draw));
    assert_eq!(find("spray", &[Key::Escape]), (0, Tool::Draw));
    assert_eq!(find("spray", &[Key::Enter]), (0, Tool::Brush));
}

#[test]
fn a_dialog_stays_open_on_bad_input_and_says_why() {
    let mut window = window("OOO");
    answer(&mut window, Modifiers::COMMAND, Key::G, "soon");
    window.get_by_label_contains("is not a whole number");
    window.event(Event::Text("7".into()));
    press(&mut window, Modifiers::NONE, Key::Enter);
    wait_until(editor(&mut window), |editor| editor.frame().generation == 7);
}

#[test]
fn in_a_small_window_every_button_is_in_sight_or_scrolls_there() {
    for size in [[900.0, 600.0], crate::desktop::SMALLEST_SIZE] {
        let mut window = window_at(size, 1.0, Grid::Wrap(GridSize::square(64)), "OOO");
        press(&mut window, Modifiers::COMMAND, Key::A);
        press(&mut window, Modifiers::NONE, Key::Num2);
        let screen = window.ctx.content_rect();
        click(&mut window, "Analysis");
        let is_scrolled = |label: &str| ["Identify", "Census"].contains(&label);
        let buttons = window
            .query_all_by_role(egui::Role::Button)
            .map(|button| (button.accesskit_node().label().unwrap(), button.rect()));
        let buttons: Vec<_> = buttons.filter(|(label, _)| !is_scrolled(label)).collect();
        for (index, (label, place)) in buttons.iter().enumerate() {
            assert!(screen.contains_rect(*place), "{label} at {size:?}");
            let covered = buttons[..index].iter().find(|(_, other)| other.shrink(1.0).intersects(*place));
            assert_eq!(covered, None, "{label} at {size:?}");
        }
        click(&mut window, "World");
        window.get_by_label("Random fill").scroll_to_me();
        run(&mut window);
        assert!(screen.contains_rect(window.get_by_label("Random fill").rect()));
        assert!(!window.ctx.global_style().spacing.scroll.floating);
    }
}

#[test]
fn speed_doubles_past_the_slider_and_go_to_takes_a_power_of_ten() {
    let mut window = window("OOO");
    for _ in 0..60 {
        editor(&mut window).apply(Command::Faster);
    }
    run(&mut window);
    assert!(editor(&mut window).speed().stride > 1 << 50);
    editor(&mut window).apply(Command::SetDelay(60_000));
    editor(&mut window).apply(Command::SetStride(1));
    answer(&mut window, Modifiers::COMMAND, Key::G, "1e3");
    while editor(&mut window).is_running() {
        run(&mut window);
    }
    window.get_by_label("Generation 1,000");
    answer(&mut window, Modifiers::COMMAND, Key::G, "7");
    window.get_by_label("Generation 7");
}

#[test]
fn the_export_dialog_takes_a_size_and_the_record_key_starts_and_ends_a_film() {
    let mut window = window("OOO");
    let [still, film] = ["a.png", "a.gif"].map(|name| window.state().2.path().join(name));
    press(&mut window, Modifiers::COMMAND, Key::E);
    press(&mut window, Modifiers::COMMAND, Key::A);
    window.input_mut().events.push(Event::Text(still.display().to_string()));
    click(&mut window, "This view");
    window.get_by_label("Size in pixels").focus();
    run(&mut window);
    window.get_by_label("Size in pixels").type_text("300x200");
    click(&mut window, "Export");
    assert_eq!(image::image_dimensions(still).unwrap(), (300, 200));

    let record = Modifiers::COMMAND | Modifiers::SHIFT;
    press(&mut window, record, Key::E);
    enter_text(&mut window, &film.display().to_string());
    press(&mut window, Modifiers::NONE, Key::N);
    press(&mut window, record, Key::E);
    assert!(message(editor(&mut window)).ends_with("with 2 frames.") && film.exists());
}

/// Types text in place of what the field with the focus holds.
fn enter_text(window: &mut Window, text: &str) {
    press(window, Modifiers::COMMAND, Key::A);
    window.input_mut().events.push(Event::Text(text.into()));
    press(window, Modifiers::NONE, Key::Enter);
}

#[test]
fn a_new_soup_takes_the_palette_that_is_chosen() {
    let mut window = window("OOO");
    click(&mut window, "World");
    click(&mut window, "hybrid");
    click(&mut window, "Palette");
    click(&mut window, "ember");
    press(&mut window, Modifiers::COMMAND, Key::D);
    let soup = cells(editor(&mut window));
    assert!(soup.population() > 1000 && soup.cells().all(|(_, cell)| cell.colour.channels()[0] > 200));
}

#[test]
fn escape_leaves_a_field_as_it_was_and_brings_hidden_controls_back() {
    let mut window = window("OOO");
    click(&mut window, "World");
    window.get_by_label("Width").focus();
    run(&mut window);
    window.get_by_label("Width").type_text("8");
    run(&mut window);
    press(&mut window, Modifiers::NONE, Key::Escape);
    assert_eq!(editor(&mut window).frame().grid, Grid::Wrap(GridSize::square(64)));

    press(&mut window, Modifiers::NONE, Key::H);
    assert!(window.query_by_label("Step").is_none());
    press(&mut window, Modifiers::NONE, Key::Escape);
    window.get_by_label("Step");
}

#[test]
fn under_a_rule_of_many_states_the_colours_give_way_to_states() {
    let mut window = window("OOO");
    click(&mut window, "World");
    enter(&mut window, "Rule, such as B36/S23", "LifeHistory");
    click(&mut window, "Colours");
    click(&mut window, "State 6");
    window.get_by_label("State 6: boundary");
    press(&mut window, Modifiers::NONE, Key::Num8);
    window.get_by_label("State 1: alive");
}

/// Sends what a system does: the touch, and the first finger also as the mouse.
fn touch(window: &mut Window, finger: u64, phase: egui::TouchPhase, pos: Pos2) {
    let button = |pressed| Event::PointerButton {
        pos,
        button: egui::PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    let mouse = match phase {
        egui::TouchPhase::Start => button(true),
        egui::TouchPhase::Move => Event::PointerMoved(pos),
        _ => button(false),
    };
    let events = &mut window.input_mut().events;
    events.extend((finger == 0).then_some(mouse));
    events.push(Event::Touch { device_id: egui::TouchDeviceId(0), id: egui::TouchId(finger), phase, pos, force: None });
    run(window);
}

#[test]
fn one_finger_draws_and_two_pan_and_pinch_without_drawing() {
    use egui::TouchPhase::{End, Move, Start};
    let mut window = window_at([390.0, 700.0], 1.0, Grid::Open, "O");
    let [first, last, tapped] = [(-4, 3), (4, 3), (0, 0)].map(|(x, y)| position_of(&mut window, x, y));
    for (phase, place) in [(Start, first), (Move, last), (End, last), (Start, tapped), (End, tapped)] {
        touch(&mut window, 0, phase, place);
    }
    let drawn = picture("OOOOOOOOO").moved(Point::new(-4, 3));
    assert_eq!(cells(editor(&mut window)), drawn, "the tap erases the live cell");

    let scale = editor(&mut window).camera().scale();
    let held = position_of(&mut window, -4, -6);
    let right = |points: f32| held + egui::vec2(points, 0.0);
    touch(&mut window, 0, Start, held);
    touch(&mut window, 0, Move, right(3.0));
    touch(&mut window, 0, Move, held);
    touch(&mut window, 1, Start, right(60.0));
    touch(&mut window, 1, Move, right(120.0));
    assert_eq!(editor(&mut window).camera().scale(), 2.0 * scale);
    assert!(position_of(&mut window, -4, -6).distance(held) < 2.0, "the cell stays under its finger");
    touch(&mut window, 1, End, right(120.0));
    touch(&mut window, 0, Move, right(40.0));
    touch(&mut window, 0, End, right(40.0));
    assert!(position_of(&mut window, -4, -6).distance(right(40.0)) < 2.0);
    assert_eq!(cells(editor(&mut window)), drawn);
}

#[test]
fn every_button_fits_a_phone() {
    let size = [360.0, 640.0];
    let mut window = window_at(size, 1.0, Grid::Open, "OOO");
    let keys = [
        (Modifiers::COMMAND, Key::A),
        (Modifiers::NONE, Key::Num2),
        (Modifiers::NONE, Key::P),
        (Modifiers::COMMAND, Key::E),
    ];
    for (modifiers, key) in keys {
        press(&mut window, modifiers, key);
        for button in window.get_all_by_role(egui::Role::Button) {
            let place = button.rect();
            assert!(
                place.left() >= 0.0 && place.right() <= size[0],
                "{:?} after {key:?}",
                button.accesskit_node().label()
            );
        }
    }
}

#[test]
fn ctrl_s_asks_for_a_file_only_once_and_the_title_follows() {
    let mut window = window("OOO");
    let path = window.state().2.path().join("mine.rle");
    answer(&mut window, Modifiers::COMMAND, Key::S, path.to_str().unwrap());
    assert_eq!(editor(&mut window).title(), "mine.rle – Teralife");
    let position = position_of(&mut window, 3, 0);
    drag(&mut window, position, position);
    assert_eq!(editor(&mut window).title(), "*mine.rle – Teralife");
    press(&mut window, Modifiers::COMMAND, Key::S);
    assert!(std::fs::read_to_string(path).unwrap().ends_with("4o!\n"));
    assert_eq!(editor(&mut window).title(), "mine.rle – Teralife");
}
