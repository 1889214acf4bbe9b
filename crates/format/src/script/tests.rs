use super::*;

fn script(text: &str) -> Script {
    Script::within(text).unwrap()
}

#[test]
fn waypoints_take_their_times_from_pauses_and_speeds_and_keep_what_they_do_not_change() {
    let script = script("A gun. [[ X 5 Z -4 GPS 10\nPAUSE 2 \"Wait\" ]] and [[ T 30 y 7 T 32 GPS 1/2 T 152 STEP 2 ]]");
    let legs: Vec<_> = script.waypoints.iter().map(|it| (it.time, it.generation, it.view, &*it.message)).collect();
    let [before, after] = [None, Some(7.0)].map(|y| [Some(5.0), y, Some(0.25)]);
    let expected = [
        (0.0, 0, before, ""),
        (2.0, 0, before, "Wait"),
        (5.0, 30, after, ""),
        (9.0, 32, after, ""),
        (10.0, 152, after, ""),
    ];
    assert_eq!((legs, script.end(), script.notice()), (expected.into(), Some(152), None));
    let generations = [1.9, 2.5, 5.5, 9.0, 11.0].map(|time| script.generation_at(time));
    assert_eq!(generations, [(0, 0.0), (5, 0.0), (30, 0.25), (32, 0.0), (272, 0.0)]);
    assert_eq!([script.time_of(0), script.time_after(0), script.time_after(31)], [0.0, 2.0, 7.0]);
    assert!((0..999).all(|generation| script.generation_at(script.time_of(generation)) == (generation, 0.0)));
}

#[test]
fn an_angle_turns_the_shorter_way_unless_it_is_beyond_a_turn() {
    let script = script("[[ ANGLE 10 T 1 ANGLE 350 T 2 ANGLE 170 T 3 ANGLE 720 T 4 ANGLE -5 ]]");
    assert_eq!(script.waypoints.iter().map(|it| it.angle).collect::<Vec<_>>(), [10.0, -10.0, 170.0, 720.0, -5.0]);
}

#[test]
fn a_label_takes_the_style_before_it_and_its_text_is_only_text() {
    let script = script(
        r#"[[ COLOR LABEL SkyBlue LABELSIZE 30 FIXED LABEL 1 -2 8 FIXED "a "b"c ]] \"T 5\"\n<i>" COLOUR LABEL 1 2 3 LABEL 0 0 1 "" ]]"#,
    );
    let [first, second] = &script.labels[..] else { panic!("{script:?}") };
    assert_eq!((&*first.text, first.colour), ("a \"b\"c ]] \"T 5\"\n<i>", Some(Rgb::of_hex(0x87ceeb))));
    assert_eq!(
        (first.keeps_place, second.keeps_place, second.size, second.colour),
        (true, false, 30.0, Some(Rgb::new([1, 2, 3])))
    );
    assert!(!script.has_camera && script.waypoints.len() == 1);
    assert_eq!(super::tests::script("[[ \"Two\nlines\" ]]").waypoints[0].message, "Two lines");
}

#[test]
fn what_is_unknown_or_wrong_is_skipped_with_its_values_and_told_once() {
    let script = script(
        "[[ STARS ARROW 1 2 3 4 5 FIXED PASTE 3o! 0 0 PASTEMODE X TITLE \"Not a message\" STARS COLOR GRID Red X 3 ZOOM big
        POI X 99 Z 4 \"Nor this\" TRACK 1/2 0 ]]",
    );
    assert_eq!((script.waypoints[0].view, &*script.waypoints[0].message), ([Some(3.0), None, None], ""));
    assert_eq!(script.track, [DVec2::new(0.5, 0.0); 2]);
    let notice = script.notice().unwrap();
    assert!(
        notice.contains("lacks STARS, ARROW, PASTE, PASTEMODE, TITLE, COLOR GRID, POI, and ZOOM needs pixels"),
        "{notice}"
    );
    assert_eq!(Script::within("See [[Gun]]. [[ ]]"), None);
}

#[test]
fn any_words_give_a_script_whose_clock_never_goes_back() {
    let words: Vec<&str> =
        "[[ T PAUSE GPS STEP X Z ANGLE LOOP POI LABEL \" \"é\" 0 1 -1 7 1e15 1e308 1/0 nan 0.001 2^63 18446744073709551615".split(' ').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let text: Vec<&str> = (0..40).map(|_| words[random.usize(..words.len())]).collect();
        let Some(script) = Script::within(&text.join(" ")) else { continue };
        let mut times: Vec<f64> = script.waypoints.iter().flat_map(|it| [it.time, 1.5 * it.time + 0.1]).collect();
        times.sort_by(f64::total_cmp);
        assert!(times.iter().all(|time| time.is_finite()), "{text:?}");
        assert!(times.into_iter().map(|time| script.generation_at(time).0).is_sorted(), "{text:?}");
    }
}
