//! The panels for building and comparing: keys, tabs, comments, folders and the timeline.

use super::*;

#[test]
fn the_help_lists_every_action_and_a_key_is_changed_there() {
    let mut window = window("OOO");
    press(&mut window, Modifiers::NONE, Key::F1);
    for action in actions::all() {
        window.get_by_label(&format!("Key for {}", action.label));
    }
    click(&mut window, "Key for Step");
    press(&mut window, Modifiers::NONE, Key::B);
    window.get_by_label("That was the key of \"Back\".");
    press(&mut window, Modifiers::NONE, Key::Escape);
    for key in [Key::B, Key::B, Key::N] {
        press(&mut window, Modifiers::NONE, key);
    }
    window.get_by_label("Generation 2");
}

#[test]
fn the_first_start_offers_gollys_keys_once_and_tab_then_steps_and_moves_no_focus() {
    let mut window = window("OOO");
    editor(&mut window).prefer(|preferences| preferences.has_chosen_keys = false);
    run(&mut window);
    click(&mut window, "Use Golly's keys");
    assert!(window.query_by_label("No thanks").is_none());
    for key in [Key::Space, Key::Tab, Key::Tab, Key::Tab, Key::Tab] {
        press(&mut window, Modifiers::NONE, key);
        wait_until(editor(&mut window), |editor| !editor.is_running());
    }
    assert_eq!((editor(&mut window).frame().generation, window.ctx.memory(|memory| memory.focused())), (5, None));
}

#[test]
fn tabs_are_added_chosen_shown_side_by_side_and_closed_with_the_mouse() {
    let mut window = window("OOO");
    click(&mut window, "New tab");
    window.get_by_label("Population 0");
    click(&mut window, "Side by side");
    // The press that chooses the world on the left draws nothing in it.
    drag(&mut window, egui::pos2(200.0, 400.0), egui::pos2(200.0, 400.0));
    window.get_by_label("Population 3");
    click(&mut window, "Step");
    assert!(window.state().1.editors().all(|editor| editor.frame().generation == 1));
    click(&mut window, "Close Untitled");
    assert!(window.query_by_label("Close Untitled").is_none() && window.query_by_label("Population 0").is_some());
}

#[test]
fn comments_are_edited_and_saved_with_the_world() {
    let mut window = window("OOO");
    click(&mut window, "Comments…");
    for (label, text) in [("Name", "Row"), ("Author", "Me"), ("The comments", "One\n[[ ZOOM 4 ]]")] {
        window.get_by_label(label).focus();
        run(&mut window);
        window.get_by_label(label).type_text(text);
        run(&mut window);
    }
    press(&mut window, Modifiers::NONE, Key::Escape);
    press(&mut window, Modifiers::NONE, Key::Escape);
    click(&mut window, "Apply");
    let path = window.state().2.path().join("row.rle");
    answer(&mut window, Modifiers::COMMAND, Key::S, path.to_str().unwrap());
    assert!(std::fs::read_to_string(path).unwrap().contains("#N Row\n#O Me\n#C One\n#C [[ ZOOM 4 ]]\n"));
}

#[test]
fn the_world_steps_beside_its_comments_until_they_are_edited() {
    let mut window = window("OOO");
    click(&mut window, "Comments…");
    press(&mut window, Modifiers::NONE, Key::N);
    window.get_by_label("Generation 1");
    window.get_by_label("Author").focus();
    run(&mut window);
    window.get_by_label("Author").type_text("Me");
    run(&mut window);
    press(&mut window, Modifiers::NONE, Key::Escape);
    press(&mut window, Modifiers::NONE, Key::N);
    click(&mut window, "Step");
    click(&mut window, "Apply");
    window.get_by_label("Generation 1");
}

#[test]
fn a_save_asks_if_the_file_has_changed_and_with_gollys_keys_the_first_time() {
    let mut window = window("");
    let path = window.state().2.path().join("row.rle");
    std::fs::write(&path, "3o!").unwrap();
    answer(&mut window, Modifiers::COMMAND, Key::O, path.to_str().unwrap());
    window.state_mut().0.keys = Keymap::default().with_set(KeySet::Golly).unwrap();
    for question in ["exists", "has changed since"] {
        press(&mut window, Modifiers::COMMAND, Key::S);
        press(&mut window, Modifiers::NONE, Key::Enter);
        window.get_by_label_contains(question);
        press(&mut window, Modifiers::NONE, Key::Enter);
        press(&mut window, Modifiers::COMMAND, Key::S);
        assert!(window.state().0.sheet.is_none());
        std::fs::File::options().write(true).open(&path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
}

#[test]
fn comments_that_are_being_typed_are_kept_when_the_window_closes() {
    let mut window = window("OOO");
    click(&mut window, "Comments…");
    window.get_by_label("Author").focus();
    run(&mut window);
    window.get_by_label("Author").type_text("Me");
    run(&mut window);
    let (panels, tabs, _) = window.state_mut();
    panels.finish_typing(tabs);
    run(&mut window);
    assert_eq!(editor(&mut window).frame().notes.author.as_deref(), Some("Me"));
}

#[test]
fn typed_comments_are_kept_by_the_cross_and_by_a_save_but_not_by_cancel() {
    let mut window = window("OOO");
    let type_author = |window: &mut Window, text: &str| {
        click(window, "Comments…");
        window.get_by_label("Author").focus();
        run(window);
        window.get_by_label("Author").type_text(text);
        run(window);
    };
    for (button, author) in [("Cancel", None), ("Close", Some("M"))] {
        type_author(&mut window, "M");
        click(&mut window, button);
        assert_eq!(editor(&mut window).frame().notes.author.as_deref(), author);
    }
    type_author(&mut window, "M");
    let path = window.state().2.path().join("row.rle");
    // A last letter comes in the same frame as the key.
    let save =
        Event::Key { key: Key::S, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::COMMAND };
    window.input_mut().events.extend([Event::Text("e".into()), save]);
    run(&mut window);
    enter(&mut window, "File", path.to_str().unwrap());
    assert!(std::fs::read_to_string(path).unwrap().contains("#O MMe\n"));
    window.get_by_label("Author");
}

#[test]
fn a_generation_with_a_sign_is_set_from_the_present_one() {
    let mut window = window("OOO");
    for (typed, generation) in [("100", 100), ("+20", 120), ("-50", 70)] {
        answer(&mut window, Modifiers::NONE, Key::Slash, "set-generation");
        enter(&mut window, "Generation", typed);
        assert_eq!(editor(&mut window).frame().generation, generation);
    }
}

#[test]
fn enter_sets_a_typed_step_and_closes_the_speed() {
    let mut window = window("OOO");
    click(&mut window, "Speed");
    window.get_by_role_and_label(egui::accesskit::Role::SpinButton, "Generations a step").focus();
    run(&mut window);
    press(&mut window, Modifiers::COMMAND, Key::A);
    window.input_mut().events.push(Event::Text("30".into()));
    press(&mut window, Modifiers::NONE, Key::Enter);
    assert_eq!(editor(&mut window).speed().stride, 30);
    assert!(window.query_by_label("Delay between steps").is_none());
}

#[test]
fn a_folder_is_listed_searched_opened_from_and_unlisted() {
    let mut window = window("");
    let folder = window.state().2.path().join("mine");
    std::fs::create_dir_all(folder.join("rows")).unwrap();
    std::fs::write(folder.join("rows/seven.rle"), "#N Another name\n7o!").unwrap();
    click(&mut window, "Add a folder…");
    enter(&mut window, "Folder", "no such place");
    window.get_by_label_contains("is not a folder");
    enter(&mut window, "Folder", folder.to_str().unwrap());
    wait_until(editor(&mut window), |editor| !editor.browser().search("seven").is_empty());
    assert_eq!(editor(&mut window).preferences().folders, [folder]);
    answer(&mut window, Modifiers::COMMAND, Key::L, "seven");
    window.get_by_label("7×1, 7 alive");

    window.get_by_label("Oscillators").scroll_down();
    run(&mut window);
    window.get_by_label("mine").scroll_to_me();
    run(&mut window);
    for label in ["mine", "rows"] {
        click(&mut window, label);
    }
    window.get_by_label("seven").click_button(egui::PointerButton::Middle);
    run(&mut window);
    window.get_by_label("Close seven.rle");
    for label in ["Up", "Unlist"] {
        click(&mut window, label);
    }
    assert!(window.query_by_label("mine").is_none() && editor(&mut window).preferences().folders.is_empty());
}

#[test]
fn the_timeline_is_dragged_and_a_right_click_offers_what_suits() {
    let mut window = window("OOO");
    answer(&mut window, Modifiers::COMMAND, Key::G, "100");
    wait_until(editor(&mut window), |editor| editor.frame().generation == 100);
    run(&mut window);
    let track = window.get_by_label("Timeline").rect();
    drag(&mut window, track.right_center() - egui::vec2(20.0, 0.0), track.center());
    window.get_by_label("Generation 50");
    for (text, generation) in [("-10", 40), ("+ 1e2", 140)] {
        answer(&mut window, Modifiers::COMMAND, Key::G, text);
        wait_until(editor(&mut window), |editor| editor.frame().generation == generation);
    }

    for item in ["Select all", "Clear outside"] {
        let pos = position_of(&mut window, 1, 0);
        let button = |pressed| Event::PointerButton {
            pos,
            button: egui::PointerButton::Secondary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        window.hover_at(pos);
        run(&mut window);
        window.input_mut().events.extend([button(true), button(false)]);
        run(&mut window);
        window.get_all_by_label(item).last().unwrap().click();
        run(&mut window);
    }
    window.get_by_label("Selected 3×1");
}

#[test]
fn a_run_neither_replaces_its_pattern_unasked_nor_makes_its_start_count_as_saved() {
    let mut window = window("");
    let path = window.state().2.path().join("row.rle");
    std::fs::write(&path, "x = 3, y = 1\n3o!").unwrap();
    answer(&mut window, Modifiers::COMMAND, Key::O, path.to_str().unwrap());
    press(&mut window, Modifiers::NONE, Key::N);
    press(&mut window, Modifiers::COMMAND, Key::S);
    assert!(std::fs::read_to_string(&path).unwrap().ends_with("3o!"));
    for label in ["Save", "Replace"] {
        click(&mut window, label);
    }
    assert!(
        std::fs::read_to_string(&path).unwrap().contains("o$o$o!") && !editor(&mut window).frame().has_unsaved_edits
    );
    click(&mut window, "Reset");
    assert!(editor(&mut window).frame().has_unsaved_edits);
}

#[test]
fn page_down_opens_the_patterns_of_a_list_in_turn_and_keeps_them_in_view() {
    let mut window = window("");
    click(&mut window, "Still Lifes");
    let names: Vec<String> =
        editor(&mut window).browser().index().entries.iter().map(|(name, _)| name.clone()).collect();
    for key in [Key::PageDown; 22].into_iter().chain([Key::PageUp]) {
        press(&mut window, Modifiers::NONE, key);
    }
    assert_eq!(editor(&mut window).name().as_ref(), Some(&names[20]));
    assert!(window.get_by_label(&names[20]).rect().bottom() < SIZE[1]);
}

#[test]
fn the_mixer_takes_a_hue_and_a_shade() {
    let mut window = window("");
    for label in ["Colours", "Mix a colour"] {
        click(&mut window, label);
    }
    let (shade, hue) = (window.get_by_label("Shade").rect(), window.get_by_label("Hue").rect());
    drag(&mut window, shade.center(), shade.right_top() + egui::vec2(9.0, -9.0));
    drag(&mut window, hue.left_center() + egui::vec2(9.0, 0.0), hue.center());
    assert_eq!(editor(&mut window).frame().colouring.rgb, Rgb::new([0, 255, 255]));
}

#[test]
fn the_view_follows_a_selection_that_is_dragged_out_of_it() {
    let mut window = window_at(SIZE, 1.0, Grid::Open, "O");
    click(&mut window, "Select");
    let (from, seen) = (position_of(&mut window, 0, 0), editor(&mut window).camera().in_view());
    window.drag_at(from);
    window.hover_at(egui::pos2(from.x, SIZE[1] - 1.0));
    window.run_steps(10);
    assert!(editor(&mut window).selection().unwrap().max.y > seen.max.y + 20);
}

#[test]
fn the_controls_keep_their_theme_when_the_world_changes_and_an_empty_buffer_takes_no_room() {
    let mut window = window("OOO");
    let theme = window.ctx.theme();
    assert!(!editor(&mut window).palette().is_dark() && window.query_by_label("Buffer preview").is_none());
    for label in ["Gallery", SCENES[0].title, "Stop"] {
        click(&mut window, label);
    }
    assert_eq!((editor(&mut window).palette().is_dark(), window.ctx.theme()), (true, theme));
}

#[test]
fn a_bare_name_is_saved_and_opened_beside_the_last_file() {
    let mut window = window("");
    let folder = window.state().2.path().to_owned();
    std::fs::write(folder.join("row.rle"), "3o!").unwrap();
    answer(&mut window, Modifiers::COMMAND, Key::O, folder.join("row.rle").to_str().unwrap());
    for item in ["Menu", "File", "Save as…"] {
        click(&mut window, item);
    }
    enter(&mut window, "File", "variant.rle");
    assert!(folder.join("variant.rle").exists());
    press(&mut window, Modifiers::COMMAND, Key::N);
    answer(&mut window, Modifiers::COMMAND, Key::O, "row.rle");
    assert_eq!(editor(&mut window).frame().population, 3);
}

#[test]
fn a_selection_moves_by_a_typed_distance_unless_that_leaves_the_plane() {
    let mut window = window_at(SIZE, 1.0, Grid::Open, "OOO");
    press(&mut window, Modifiers::COMMAND, Key::A);
    for distance in ["1e9, -7", "1152921504606846975 0"] {
        answer(&mut window, Modifiers::SHIFT, Key::S, distance);
        assert_eq!(cells(editor(&mut window)), picture("OOO").moved(Point::new(1_000_000_000, -7)));
        if window.query_by_label("Cancel").is_some() {
            click(&mut window, "Cancel");
        }
    }
}

#[test]
fn a_click_on_the_rule_sets_it_with_its_grid() {
    let mut window = window("OOO");
    for (shown, typed) in [("B3/S23:T64,64", "B36/S23:P20,30"), ("B36/S23:P20,30", "life")] {
        click(&mut window, &format!("Rule {shown}"));
        enter(&mut window, "Rule", "nonsense");
        enter(&mut window, "Rule", typed);
    }
    window.get_by_label("Rule B3/S23");
    click(&mut window, "Undo");
    window.get_by_label("Rule B36/S23:P20,30");
}

#[test]
fn new_panels_have_the_tool_and_the_open_panels_of_the_last() {
    let mut window = window("OOO");
    for label in ["Select", "World", "Comments…"] {
        click(&mut window, label);
    }
    window.state_mut().0 = Panels::new(Keymap::default());
    run(&mut window);
    assert_eq!(editor(&mut window).preferences().hand.tool, Tool::Select);
    window.get_by_label("Edges");
    window.get_by_label("The comments");
}

#[test]
fn find_sees_a_file_that_another_program_has_added() {
    let mut window = window("OOO");
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("first.rle"), "3o!").unwrap();
    editor(&mut window).apply(Command::AddFolder(folder.path().into()));
    wait_until(editor(&mut window), |editor| !editor.preferences().folders.is_empty());
    std::fs::write(folder.path().join("newcomer.rle"), "3o!").unwrap();
    press(&mut window, Modifiers::COMMAND, Key::L);
    wait_until(editor(&mut window), |editor| editor.browser().search("newcomer").len() == 1);
}

#[test]
fn enter_names_a_world_in_the_comments_and_in_the_dialog() {
    let mut window = window("OOO");
    click(&mut window, "Comments…");
    enter(&mut window, "Name", "First");
    assert_eq!(editor(&mut window).title(), "*First – Teralife");
    answer(&mut window, Modifiers::NONE, Key::Slash, "rename");
    enter(&mut window, "Name", "Second");
    assert_eq!(editor(&mut window).title(), "*Second – Teralife");
}

#[test]
fn with_gollys_keys_a_world_without_colours_is_saved_as_rle() {
    let mut window = window("OOO");
    window.state_mut().0.keys = Keymap::default().with_set(KeySet::Golly).unwrap();
    for (scheme, name) in [(Scheme::Black, "plain.rle"), (Scheme::Hybrid, "coloured.tlife")] {
        editor(&mut window).apply(Command::SetScheme(scheme));
        let path = window.state().2.path().join(name);
        answer(&mut window, Modifiers::NONE, Key::Slash, "save as");
        enter(&mut window, "File", path.with_extension("").to_str().unwrap());
        assert!(path.is_file(), "{name}");
    }
}

#[test]
fn many_tabs_get_a_list() {
    let mut window = window("OOO");
    for _ in 0..5 {
        click(&mut window, "New tab");
    }
    click(&mut window, "List the tabs");
    window.get_all_by_label("Untitled (3)").last().unwrap().click();
    run(&mut window);
    assert_eq!(window.state().1.arrangement().current, 2);
}

#[test]
fn of_a_large_paste_only_what_is_near_the_view_is_pictured() {
    let mut window = window("OOO");
    editor(&mut window).apply(Command::View(ViewCommand::SetScale(8.0)));
    let (camera, cells) = (editor(&mut window).camera(), "0,0,1000000,3".parse().unwrap());
    let part = |x: i64| overlay::part_in_view(camera, cells, Point::new(x, 0));
    assert_eq!([part(0), part(-128_000), part(9999)], ["0,0,128,3".parse().ok(), "127872,0,256,3".parse().ok(), None]);
}

#[test]
fn a_paste_of_an_empty_clipboard_says_so() {
    let mut window = window("OOO");
    answer(&mut window, Modifiers::NONE, Key::Slash, "paste-clipboard");
    run(&mut window);
    window.get_by_label("The clipboard has no text.");
}

#[test]
fn enter_repeats_the_last_way_to_go() {
    let mut window = window("OOO");
    press(&mut window, Modifiers::COMMAND, Key::G);
    press(&mut window, Modifiers::NONE, Key::Enter);
    window.input_mut().events.push(Event::Text("+3".into()));
    press(&mut window, Modifiers::NONE, Key::Enter);
    wait_until(editor(&mut window), |editor| editor.frame().generation == 3 && !editor.is_running());
    press(&mut window, Modifiers::COMMAND, Key::G);
    press(&mut window, Modifiers::NONE, Key::Enter);
    wait_until(editor(&mut window), |editor| editor.frame().generation == 6);
}

#[test]
fn two_arrows_that_are_held_move_along_a_diagonal() {
    let mut window = window("OOO");
    press(&mut window, Modifiers::COMMAND, Key::A);
    for key in [Key::ArrowRight, Key::ArrowDown, Key::ArrowDown, Key::ArrowDown] {
        window.key_down(key);
        run(&mut window);
    }
    assert_eq!(cells(editor(&mut window)), picture("OOO").moved(Point::splat(3)));
}

#[test]
fn a_pan_button_that_is_held_goes_on_along_its_diagonal() {
    let mut window = window("OOO");
    click(&mut window, "Pan");
    let start = editor(&mut window).camera().central_cell();
    click(&mut window, "Pan down and right");
    let step = editor(&mut window).camera().central_cell() - start;
    window.drag_at(window.get_by_label("Pan down and right").rect().center());
    window.run_steps(8);
    let moved = editor(&mut window).camera().central_cell() - start;
    assert!(step.x > 0 && moved.x == moved.y && moved.x > 3 * step.x, "{step} {moved}");
}

#[test]
fn with_gollys_keys_the_pan_tool_scrolls_on_at_45_degrees_past_a_corner() {
    let mut window = window("OOO");
    window.state_mut().0.keys = Keymap::default().with_set(KeySet::Golly).unwrap();
    click(&mut window, "Pan");
    window.drag_at(egui::pos2(400.0, 400.0));
    window.hover_at(egui::pos2(1270.0, 795.0));
    run(&mut window);
    let start = editor(&mut window).camera().central_cell();
    window.run_steps(4);
    let moved = editor(&mut window).camera().central_cell() - start;
    assert!(moved.x < -100 && moved.x.abs_diff(moved.y) <= 1, "{moved}");
}

#[test]
fn a_paste_is_put_down_through_a_message() {
    let mut window = window_at(SIZE, 1.0, Grid::Open, "O");
    editor(&mut window).apply(Command::PasteText("3o!".into()));
    press(&mut window, Modifiers::COMMAND, Key::C);
    let place = window.get_by_label_contains("Nothing is selected").rect().center();
    drag(&mut window, place, place);
    assert_eq!(editor(&mut window).frame().population, 4);
}

#[test]
fn a_state_takes_another_colour_in_all_rules_with_its_marks() {
    let mut window = window("OOO");
    let set_rule = |window: &mut Window, rule: &str| {
        editor(window).apply(Command::Send(Request::SetRule(rule.parse().unwrap())));
        run(window);
    };
    set_rule(&mut window, "LifeHistory");
    for label in ["Step", "Colours", "State 2", "Change its colour"] {
        click(&mut window, label);
    }
    enter(&mut window, "Colour in hex", "#123456");
    let is_shown = |editor: &Editor| {
        let pixels = editor.frame().picture.as_ref().and_then(|picture| picture.pixels.on_host());
        pixels.is_some_and(|pixels| pixels.pixels().any(|pixel| pixel.0 == [0x12, 0x34, 0x56, 255]))
    };
    wait_until(editor(&mut window), is_shown);
    for (rule, colour) in [("WireWorld", [255; 4]), ("B36/S23History", [0x12, 0x34, 0x56, 255])] {
        set_rule(&mut window, rule);
        assert_eq!(editor(&mut window).state_colours()[1], colour);
    }
    click(&mut window, "The rule's own colours");
    assert_eq!(editor(&mut window).state_colours()[1], [0, 0, 0x80, 255]);
}
