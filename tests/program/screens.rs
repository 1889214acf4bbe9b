//! The window's main screens, against the pictures in `tests/screens`.
//!
//! After a change that is meant, run these with `TERALIFE_NEW_SCREENS=1`, and look at the new pictures.

use std::path::Path;
use std::time::{Duration, Instant};

use image::RgbImage;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};

use crate::window::{Desktop, at};

/// Drivers round differently, and a text cursor blinks.
const MOST_DIFFERENCE: u8 = 12;
const MOST_DIFFERING_PIXELS: usize = 40;

/// It has a Golly of its own, so that one which is installed plays no part.
fn desktop(settings: &str) -> Desktop {
    let desktop = Desktop::new();
    desktop.sandbox.write("config/teralife/config.toml", format!("engine = 'cpu'\npaused = true\n{settings}"));
    desktop.sandbox.write("data/Golly/Patterns/Life/row.rle", "7o!");
    desktop
}

/// It leaves out the corner that names this machine's processor, which is also where the pointer is put.
fn look(desktop: &Desktop) -> RgbImage {
    let mut screen = desktop.screen();
    image::imageops::replace(&mut screen, &RgbImage::new(400, 26), 880, 774);
    screen
}

fn are_alike(one: &RgbImage, other: &RgbImage) -> bool {
    let differs = |(one, other): &(&image::Rgb<u8>, &image::Rgb<u8>)| {
        one.0.iter().zip(other.0).any(|(one, other)| one.abs_diff(other) > MOST_DIFFERENCE)
    };
    one.pixels().zip(other.pixels()).filter(differs).count() <= MOST_DIFFERING_PIXELS
}

/// Waits until the screen is as its picture has it.
#[track_caller]
fn assert_screen(desktop: &Desktop, name: &str) {
    desktop.xdotool("mousemove 900 790");
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/screens/{name}.png"));
    if std::env::var_os("TERALIFE_NEW_SCREENS").is_some() {
        std::thread::sleep(Duration::from_secs(6));
        let file = std::fs::File::create(&path).unwrap();
        look(desktop)
            .write_with_encoder(PngEncoder::new_with_quality(file, CompressionType::Best, FilterType::NoFilter))
            .unwrap();
    }
    let (expected, deadline) = (image::open(path).unwrap().into_rgb8(), Instant::now() + Duration::from_secs(90));
    while !are_alike(&look(desktop), &expected) {
        if Instant::now() > deadline {
            let seen = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.png"));
            look(desktop).save(&seen).unwrap();
            panic!("the screen {name} has changed: see {}", seen.display());
        }
        std::thread::sleep(Duration::from_millis(200));
    }
}

#[test]
fn the_first_start_the_help_and_the_comments() {
    let desktop = desktop("");
    let _program = desktop.launch("gosper-glider-gun");
    assert_screen(&desktop, "first-start");
    desktop.work(&["key F1"]);
    assert_screen(&desktop, "help");
    desktop.work(&["key Escape", "key ctrl+i"]);
    assert_screen(&desktop, "comments");
}

#[test]
fn two_worlds_side_by_side_and_stacked() {
    let desktop = desktop("keys = 'teralife'");
    let _program = desktop.launch("gosper-glider-gun");
    desktop.work(&["key ctrl+shift+d"]);
    desktop.wait_for_tabs();
    desktop.wait_for("0 36 paused");
    desktop.work(&["key 3", "mousemove 632 404 click 1", "key Delete", "key Escape", "key backslash"]);
    desktop.work(&["key ctrl+g", "type 38", "key Return"]);
    desktop.wait_for("38 68 paused");
    assert_screen(&desktop, "side-by-side");
    desktop.work(&["key bar"]);
    assert_screen(&desktop, "stacked");
}

#[test]
fn a_blended_stack_shows_the_marks_of_both_worlds() {
    let desktop = desktop("keys = 'teralife'");
    let _program = desktop.launch("gosper-glider-gun --rule LifeHistory");
    desktop.work(&["key ctrl+shift+d"]);
    desktop.wait_for_tabs();
    desktop.wait_for("0 36 paused");
    desktop.work(&["key ctrl+a", "key y", "key Escape", "key bar", "key ctrl+g", "type 60", "key Return"]);
    desktop.wait_for("60 46 paused");
    desktop.work(&["key slash", "type blend", "key Return"]);
    assert_screen(&desktop, "blended");
}

#[test]
fn a_paste_across_the_edge_of_a_torus_with_marks_on_the_light_theme() {
    let desktop = desktop("keys = 'teralife'");
    let _program = desktop.launch("pulsar -g 40 --topology wrap");
    desktop.work(&[
        "key d",
        "key d",
        "key alt+h",
        "key n",
        "mousemove 1105 65 click 1",
        "key ctrl+l",
        "type snark",
        "key Return",
    ]);
    desktop.work(&["mousemove 1105 65 click 1", "key v", &at(0, 19)]);
    assert_screen(&desktop, "paste");
}
