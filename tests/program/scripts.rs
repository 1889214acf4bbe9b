//! Films that go by a `[[ … ]]` script, and the flags that place and turn a picture.

use image::RgbaImage;

use crate::exports::picture;
use crate::films::ink;
use crate::sandbox::Sandbox;

const BLOCK: &str = "x = 2, y = 2\n2o$2o!";

fn frames(sandbox: &Sandbox, name: &str) -> Vec<RgbaImage> {
    crate::exports::frames(sandbox, name).into_iter().map(image::Frame::into_buffer).collect()
}

#[test]
fn a_script_holds_slows_turns_and_labels_a_film() {
    let sandbox = Sandbox::new();
    sandbox.write("camera.txt", "\u{feff}ZOOM 10 X -3 Y 0\r\nPAUSE 1\r\nT 2 GPS 2\r\nPAUSE 1 ANGLE 90 \"Turn\"\r\n");
    let summary = sandbox.run("blinker --camera camera.txt --size 200x200 --fps 10 -o %02d.png");
    assert_eq!((summary["generation"].as_u64(), sandbox.files().len()), (Some(2), 32));
    let frame = |number: u32| picture(&sandbox, &format!("{number:02}.png"));
    assert_eq!((ink(&frame(0)), frame(10), frame(20)), ([120, 100, 30, 10], frame(0), frame(0)));
    assert_eq!(ink(&frame(15)), [130, 90, 10, 30]);
    // Two fifths of the way through a generation, a dying cell has faded that far.
    assert_eq!(frame(12)[(125, 105)][0], 102);
    assert!(ink(&frame(25))[1] < 25, "the message is at the top");
    assert_eq!(ink(&frame(30)), [90, 120, 10, 30]);
}

#[test]
fn a_patterns_own_script_is_for_films_that_no_flag_frames() {
    let sandbox = Sandbox::new();
    sandbox.write("plain.rle", "x = 3, y = 3\nbo$2bo$3o!");
    sandbox.write("ship.rle", "#C [[ STARS ZOOM 4 GPS 20 TRACKLOOP 8 1/4 1/4 SNOW ]]\nx = 3, y = 3\nbo$2bo$3o!");
    let notices = sandbox.notices("run ship.rle --size 64x64 -o a.apng");
    assert_eq!(notices.trim(), "note: a part of the script is skipped: Teralife lacks STARS, SNOW");
    let film = frames(&sandbox, "a.apng");
    assert!(film.len() == 8 && film[0] == film[4] && film[0] != film[1]);
    for flags in ["-o b.png", "--zoom 2 -o b.apng", "--camera none -o b.apng", "-o b.apng --stats b.csv"] {
        let [plain, ship] = ["plain", "ship"].map(|name| {
            sandbox.run(&format!("{name}.rle -n 9 --force {flags}"));
            if flags == "-o b.png" { vec![picture(&sandbox, "b.png")] } else { frames(&sandbox, "b.apng") }
        });
        assert!(plain == ship, "{flags}");
    }
    for (flags, count) in [("-n 20", 21), ("--duration 2s", 40), ("--every 4", 3), ("--start 3", 5)] {
        sandbox.run(&format!("ship.rle --size 64x64 --force -o a.apng {flags}"));
        assert_eq!(frames(&sandbox, "a.apng").len(), count, "{flags}");
    }
}

#[test]
fn a_script_for_a_view_of_a_stated_size_shows_the_same_in_a_larger_film() {
    let sandbox = Sandbox::new();
    sandbox.write("block.rle", BLOCK);
    sandbox.write("camera.txt", "WIDTH 40 HEIGHT 20 ZOOM 4 X 2");
    for (flags, expected) in [("", [8, 6, 8, 8]), ("--size 120x60", [24, 18, 24, 24])] {
        sandbox.run(&format!("block.rle --camera camera.txt --force -o a.png {flags}"));
        assert_eq!(ink(&picture(&sandbox, "a.png")), expected);
    }
}

#[test]
fn labels_stay_text_and_a_wrong_script_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("camera.txt", "ZOOM 8 LABEL 0 -3 8 \"<script>&#G ##G\"");
    sandbox.run("block -n 7 --camera camera.txt -o a.svg");
    assert!(sandbox.read("a.svg").contains(">&lt;script&gt;&amp;7 #G</text>"));
    for (script, cause) in
        [("ZOOM 0", "ZOOM needs pixels a cell"), ("T 9 T 8", "a later generation"), ("[[X]]", "spaces")]
    {
        sandbox.write("camera.txt", if script == "[[X]]" { script.into() } else { format!("[[ {script} ]]") });
        assert!(sandbox.refusal("run block --camera camera.txt -o b.gif").contains(cause), "{script}");
    }
    assert!(sandbox.refusal("run block --camera lost.txt -o b.gif").contains("lost.txt"));
}

#[test]
fn a_picture_has_its_centre_angle_shapes_and_glow_however_it_is_cut_into_strips() {
    let sandbox = Sandbox::new();
    sandbox.write("block.rle", format!("#CXRLE Pos=0,0\n{BLOCK}"));
    sandbox.run("block.rle --centre -1.5,1 --angle 90 --zoom 8 --size 64x64 -o a.png");
    assert_eq!(ink(&picture(&sandbox, "a.png")), [24, 44, 16, 16]);
    let poster = "-g 300 --seed 1 -n 9 --zoom 4.5 --cells round --glow --engine cpu";
    sandbox.run(&format!("{poster} -o b.png"));
    sandbox.run(&format!("{poster} --max-memory 4M -o c.png"));
    let [whole, cut] = ["b.png", "c.png"].map(|name| picture(&sandbox, name));
    assert!(whole.iter().zip(cut.iter()).all(|(whole, cut)| whole.abs_diff(*cut) <= 1));
    assert!(sandbox.refusal("run block --glow --dead-colour transparent -o d.png").contains("ground"));
}
