//! Posters and films, and soups from palettes and photographs.

use image::{ImageEncoder, Rgb, RgbImage, RgbaImage};
use serde_json::{Value, json};

use crate::exports::{frames, picture};
use crate::sandbox::Sandbox;

const SOUP: &str = "-g 200x120 --scheme hybrid --seed 1";

fn probe(sandbox: &Sandbox, name: &str) -> Value {
    let entries =
        "stream=codec_name,width,height,nb_read_frames,r_frame_rate,color_space,color_primaries,color_transfer";
    let command = format!("ffprobe -v error -count_frames -show_entries {entries} -of json {name}");
    serde_json::from_str::<Value>(&sandbox.other(&command)).unwrap()["streams"][0].take()
}

/// The corner and the size of the box around the pixels that are darker than white.
pub fn ink(image: &RgbaImage) -> [u32; 4] {
    let dark = || image.enumerate_pixels().filter(|(_, _, pixel)| pixel[0] < 200);
    let [left, top] = [dark().map(|(x, ..)| x).min().unwrap(), dark().map(|(_, y, _)| y).min().unwrap()];
    let [right, bottom] = [dark().map(|(x, ..)| x).max().unwrap(), dark().map(|(_, y, _)| y).max().unwrap()];
    [left, top, right + 1 - left, bottom + 1 - top]
}

#[test]
fn a_video_has_its_size_rate_and_frames() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{SOUP} -n 20 --every 2 --size 320x180 -o a.mp4 -o a.webm"));
    sandbox.run("-g 33x21 -n 3 --zoom 1 --fps 29.97 -o odd.mp4");
    for (name, codec, width, height, rate, count) in [
        ("a.mp4", "h264", 320, 180, "30/1", "11"),
        ("a.webm", "vp9", 320, 180, "30/1", "11"),
        ("odd.mp4", "h264", 34, 22, "2997/100", "4"),
    ] {
        let expected = json!({
            "codec_name": codec, "width": width, "height": height, "r_frame_rate": rate, "nb_read_frames": count,
            "color_space": "bt709", "color_primaries": "bt709", "color_transfer": "iec61966-2-1",
        });
        assert_eq!(probe(&sandbox, name), expected);
    }
}

#[test]
fn a_video_keeps_its_colours() {
    let sandbox = Sandbox::new();
    sandbox.run("block -n 1 --size 64x64 --region -1,-1,4,4 --alive-colour #e04010 --dead-colour #1030a0 -o a.mp4");
    sandbox.other("ffmpeg -v error -i a.mp4 -frames:v 1 a.png");
    let image = picture(&sandbox, "a.png");
    for (place, colour) in [((32, 32), [0xe0, 0x40, 0x10]), ((4, 4), [0x10, 0x30, 0xa0])] {
        assert!((0..3).all(|i| image[place][i].abs_diff(colour[i]) <= 4), "{:?}", image[place]);
    }
}

#[cfg(unix)]
#[test]
fn an_ffmpeg_that_is_missing_or_fails_is_named_and_leaves_no_film() {
    let sandbox = Sandbox::new();
    let missing = sandbox.command("run -n 1e15 --every 1e9 -o a.mp4").env("PATH", "/none").output().unwrap();
    assert_eq!(missing.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&missing.stderr).contains("the package ffmpeg"));

    sandbox.write("bin/ffmpeg", "#!/bin/sh\necho libx264; echo No space left >&2; exit 1\n");
    let failed = sandbox.shell("chmod +x bin/ffmpeg; PATH=bin $0 run -g 64 -n 9 -o a.mp4").output().unwrap();
    assert_eq!(failed.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&failed.stderr).contains("a.mp4: ffmpeg failed: No space left"), "{failed:?}");
    assert_eq!(sandbox.files(), ["bin"]);
}

/// Under Windows, nobody else can write to a file that is locked.
#[cfg(target_os = "linux")]
#[test]
fn the_file_that_ffmpeg_writes_is_not_locked() {
    let sandbox = Sandbox::new();
    let ffmpeg = r#"#!/bin/bash
        [[ $2 == -encoders ]] && echo libx264 && exit
        file=${!#}
        cat > /dev/null
        flock --nonblock "${file#file:}" echo film > "${file#file:}""#;
    sandbox.write("bin/ffmpeg", ffmpeg);
    let output = sandbox.shell("chmod +x bin/ffmpeg; PATH=$PWD/bin:$PATH $0 run -g 64 -n 9 -o a.mp4").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!((sandbox.read("a.mp4"), sandbox.files()), ("film\n".into(), vec!["a.mp4".into(), "bin".into()]));
}

#[cfg(unix)]
#[test]
fn ctrl_c_at_the_terminal_ends_a_video_in_good_order() {
    use std::os::unix::process::CommandExt;

    use rustix::process::{Pid, Signal, kill_process_group};

    use crate::sandbox::{Running, eventually};
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&format!("run {SOUP} -n 1e9 --size 64x48 -o a.mp4 --checkpoint 0 -o a.tlife"));
    let mut running = Running(command.process_group(0).stdout(std::process::Stdio::null()).spawn().unwrap());
    eventually(|| sandbox.path("a.tlife").exists());
    kill_process_group(Pid::from_child(&running.0), Signal::INT).unwrap();
    assert_eq!(running.0.wait().unwrap().code(), Some(130));
    let generation = sandbox.run("a.tlife -n 0")["generation"].as_u64().unwrap();
    assert_eq!(probe(&sandbox, "a.mp4")["nb_read_frames"], (generation + 1).to_string());
}

#[test]
fn every_engine_makes_the_same_film() {
    let sandbox = Sandbox::new();
    for flags in [
        "--size 97x61 --trails 5 --palette sunset",
        "--size 150x100 --to-region -9,-9,30,20 --trails 3 --water",
        "--size 80x50 --topology open --follow --exposure 3",
        "--zoom 0.3 --ramp 5",
    ] {
        let films = ["reference", "cpu", "gpu"].map(|engine| {
            sandbox.run(&format!("{SOUP} -n 12 {flags} --engine {engine} -o a.apng"));
            frames(&sandbox, "a.apng").into_iter().map(image::Frame::into_buffer).collect::<Vec<_>>()
        });
        assert!(films[0] == films[1] && films[0] == films[2], "{flags}");
        assert!(films[0][0] != films[0][4], "{flags}");
    }
}

#[test]
fn a_size_fits_the_region_in_its_middle_and_any_zoom_scales_it() {
    let sandbox = Sandbox::new();
    for (flags, size, block) in [
        ("--size 100x40", (100, 40), [40, 10, 20, 20]),
        ("--size 100x40 --zoom 3", (100, 40), [47, 17, 6, 6]),
        ("--zoom 5", (20, 20), [5, 5, 10, 10]),
        ("--zoom 2.5", (10, 10), [2, 2, 6, 6]),
    ] {
        sandbox.run(&format!("block -n 0 --region -1,-1,4,4 {flags} -o a.png"));
        let image = picture(&sandbox, "a.png");
        assert_eq!((image.dimensions(), ink(&image)), (size, block), "{flags}");
    }
}

#[test]
fn a_picture_at_any_whole_zoom_reads_back() {
    let sandbox = Sandbox::new();
    let written = sandbox.run(&format!("{SOUP} -n 5 --zoom 3 -o a.png"));
    assert_eq!(sandbox.run("a.png -n 0")["digest"], written["digest"]);
}

#[test]
fn trails_are_the_same_however_seldom_frames_are_taken() {
    let sandbox = Sandbox::new();
    let run = format!("{SOUP} -n 40 --zoom 1");
    sandbox.run(&format!("{run} --trails 6 -o each.apng"));
    sandbox.run(&format!("{run} --trails 6 --every 20 -o few.apng"));
    sandbox.run(&format!("{run} --trails 6 -o end.png"));
    sandbox.run(&format!("{run} -o plain.png"));
    let last = frames(&sandbox, "each.apng").remove(40).into_buffer();
    assert!(last == *frames(&sandbox, "few.apng")[2].buffer() && last == picture(&sandbox, "end.png"));
    assert!(last != picture(&sandbox, "plain.png"));
}

#[test]
fn a_flight_goes_from_one_region_to_the_other() {
    let sandbox = Sandbox::new();
    sandbox.run("block -n 8 --size 64x64 --region -1,-1,4,4 --to-region -28,-4,32,32 -o a.apng");
    let boxes: Vec<_> = frames(&sandbox, "a.apng").iter().map(|frame| ink(frame.buffer())).collect();
    assert_eq!([boxes[0], boxes[8]], [[16, 16, 32, 32], [56, 8, 4, 4]]);
    assert!(boxes.is_sorted_by(|a, b| a[0] <= b[0] && a[2] >= b[2]), "{boxes:?}");
}

#[test]
fn the_camera_follows_a_glider_and_a_breeder_to_any_generation() {
    let sandbox = Sandbox::new();
    for pattern in ["glider -n 400 --every 8", "breeder -n 1e9 --ramp 51"] {
        sandbox.run(&format!("{pattern} --follow --size 96x64 -o a.apng"));
        let frames = frames(&sandbox, "a.apng");
        assert_eq!(frames.len(), 51);
        for [x, y, width, height] in frames.iter().map(|frame| ink(frame.buffer())) {
            assert!(x > 0 && y > 0 && x + width < 96 && y + height < 64 && width >= 8, "{pattern}");
        }
    }
}

#[test]
fn frame_files_are_numbered_by_generation_or_without_gaps() {
    let sandbox = Sandbox::new();
    sandbox.run("glider -n 15 --ramp 5 --zoom 1 -o a%02d.png");
    sandbox.run("glider -n 20 --every 10 --number-by frame -o b%02d.rle");
    let names = ["a00.png", "a01.png", "a03.png", "a07.png", "a15.png", "b00.rle", "b01.rle", "b02.rle"];
    assert_eq!(sandbox.files(), names);
    assert_eq!(sandbox.run("b02.rle -n 0")["generation"], 20);
}

#[test]
fn a_small_worlds_gif_is_small_and_keeps_the_pace_of_its_rate() {
    let sandbox = Sandbox::new();
    sandbox.run("glider -g 32 -n 2 --fps 30 -o a.gif");
    let frames = frames(&sandbox, "a.gif");
    assert_eq!(frames[0].buffer().dimensions(), (512, 512));
    assert_eq!(frames.iter().map(|frame| frame.delay().numer_denom_ms().0).collect::<Vec<_>>(), [30, 40, 30]);
}

#[test]
fn a_palette_changes_the_colours_of_a_soup_and_not_its_cells() {
    let sandbox = Sandbox::new();
    sandbox.run("-g 200x120 --seed 1 -n 0 -o plain.txt");
    let report = sandbox.run("-g 200x120 --seed 1 -n 0 --palette ff0000,#0000ff --zoom 1 -o a.png -o a.txt");
    assert_eq!(report["scheme"], "hybrid");
    assert!(sandbox.read("a.txt") == sandbox.read("plain.txt"));
    let image = picture(&sandbox, "a.png");
    let live: Vec<_> = image.pixels().filter(|pixel| pixel[1] == 0).collect();
    assert_eq!(report["population"], live.len());
    assert!(live.iter().any(|pixel| pixel[0] > 250) && live.iter().any(|pixel| pixel[2] > 250));
}

/// Red on the left and blue on the right.
fn photograph() -> RgbImage {
    RgbImage::from_fn(96, 64, |x, _| Rgb(if x < 48 { [220, 30, 30] } else { [30, 30, 220] }))
}

#[test]
fn a_photograph_is_thinned_to_a_soup_in_its_colours_and_only_then_scaled() {
    let sandbox = Sandbox::new();
    for name in ["a.jpg", "a.webp", "a.png"] {
        photograph().save(sandbox.path(name)).unwrap();
        assert_eq!(sandbox.run(&format!("{name} -n 0 -g 300"))["population"], 96 * 64);
        assert!(sandbox.notices(&format!("run {name} -n 0")).contains("every pixel is a live cell"));

        let report = sandbox.run(&format!("{name} -n 0 -g 300 --random 0.4 --seed 1 --zoom 1 -o out.png"));
        assert!((report["population"].as_f64().unwrap() / (300.0 * 200.0) - 0.4).abs() < 0.01);
        let image = picture(&sandbox, "out.png");
        for (x, _, pixel) in
            image.enumerate_pixels().filter(|(x, _, pixel)| x.abs_diff(150) > 30 && pixel != &&image[(0, 0)])
        {
            assert!(pixel[if x < 150 { 0 } else { 2 }] > 200, "{name}: {pixel:?} at {x}");
        }
        assert!(sandbox.run(&format!("{name} -n 50 --random 0.4 --seed 1"))["population"].as_u64() > Some(300));
    }
}

#[test]
fn a_photograph_from_a_phone_is_upright_and_a_damaged_one_is_refused() {
    let sandbox = Sandbox::new();
    let mut bytes = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut bytes);
    // Its one entry is the orientation, 6: a quarter turn.
    encoder.set_exif_metadata(b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".to_vec()).unwrap();
    encoder.encode_image(&photograph()).unwrap();
    sandbox.write("a.jpg", &bytes);
    let bounds = &sandbox.run("a.jpg -n 0")["bounds"];
    assert_eq!([&bounds["width"], &bounds["height"]], [64, 96]);
    sandbox.write("b.jpg", &bytes[..100]);
    assert!(sandbox.refusal("run b.jpg").contains("damaged"));
}

#[test]
fn what_no_film_can_be_is_refused_before_the_run() {
    let sandbox = Sandbox::new();
    for (flags, cause) in [
        ("--size 0x5 -o a.png", "1920x1080"),
        ("--size 9999999x9 -o a.png", "limit"),
        ("--size 101x100 -o a.mp4", "even"),
        ("--size 20000x2 -o a.webm", "limit"),
        ("--dead-colour transparent -o a.mp4", "transparent"),
        ("--zoom 0 -o a.png", "zoom"),
        ("--zoom nan -o a.png", "zoom"),
        ("--fps 0 -o a.mp4", "frames a second"),
        ("--exposure -1 -o a.png", "exposure"),
        ("--trails 1e9 -o a.png", "trails"),
        ("--ramp 500 -o a.gif", "499 generations"),
        ("--ramp 5 --every 2 -o a.gif", "--every"),
        ("--follow --to-region 0,0,9,9 -o a.gif", "--follow"),
        ("--palette mauve", "sunset"),
    ] {
        let message = sandbox.refusal(&format!("run -g 64 {flags}"));
        assert!(message.contains(cause), "{flags}: {message}");
    }
}

fn pictures(sandbox: &Sandbox, name: &str) -> Vec<RgbaImage> {
    frames(sandbox, name).into_iter().map(image::Frame::into_buffer).collect()
}

#[test]
fn slow_motion_fades_from_each_generation_into_the_next() {
    let sandbox = Sandbox::new();
    let blinker = "blinker -n 1 --region -1,-2,5,5 --zoom 1 --every 0.25";
    sandbox.run(&format!("{blinker} -o f%d.png -o a.apng --number-by frame"));
    let numbered: Vec<RgbaImage> = (0..5).map(|frame| picture(&sandbox, &format!("f{frame}.png"))).collect();
    let grays = |x: u32, y: u32| Vec::from_iter(numbered.iter().map(|frame| frame.get_pixel(x, y)[0]));
    assert_eq!([grays(1, 2), grays(2, 2), grays(2, 1)], [[0, 64, 128, 191, 255], [0; 5], [255, 191, 128, 64, 0]]);
    assert_eq!(pictures(&sandbox, "a.apng"), numbered);
    assert!(sandbox.refusal(&format!("run {blinker} -o g%d.png")).contains("--number-by frame"));

    // The frames that fall on whole generations are those of a plain film, with the same trails.
    sandbox.run(&format!("{SOUP} -n 6 --trails 4 --every 1/3 -o slow.apng"));
    sandbox.run(&format!("{SOUP} -n 6 --trails 4 -o plain.apng"));
    assert_eq!(
        Vec::from_iter(pictures(&sandbox, "slow.apng").into_iter().step_by(3)),
        pictures(&sandbox, "plain.apng")
    );
}

#[test]
fn a_film_starts_at_a_generation_and_lasts_a_duration() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{SOUP} -n 100 --start 60 --duration 1s --fps 5 --trails 3 -o a.apng --stats a.csv"));
    let rows = sandbox.read("a.csv");
    assert_eq!(
        Vec::from_iter(rows.lines().skip(1).map(|row| row.split(',').next().unwrap())),
        ["60", "70", "80", "90", "100"]
    );
    sandbox.run(&format!("{SOUP} -n 60 --trails 3 --zoom 2 -o first.png"));
    let film = pictures(&sandbox, "a.apng");
    assert_eq!((film.len(), &film[0]), (5, &picture(&sandbox, "first.png")));

    sandbox.run(&format!("{SOUP} -n 0 --duration 0.5 --size 64x64 --to-region 0,0,8,8 -o flight.mp4"));
    assert_eq!(probe(&sandbox, "flight.mp4")["nb_read_frames"], "15");
    for (flags, cause) in [
        ("--start 200 -o b.gif", "after the run's end"),
        ("--duration 1ms -o b.gif", "too short"),
        ("--duration 1s -o b.gif -o b.mp4", "give --fps"),
        ("--duration 1s --for 1s -o b.gif", "where the run ends"),
        ("--every 0 -o b.gif", "at least 1"),
    ] {
        assert!(sandbox.refusal(&format!("run {SOUP} {flags}")).contains(cause), "{flags}");
    }
}

#[test]
fn a_drawing_for_print_has_the_cells_in_their_colours_and_a_size_on_paper() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        sandbox.run("glider -n 0 --rgb 1,2,3 --zoom 100 --dpi 300 --dead-colour transparent -o a.svg -o a.png");
    }
    let drawing = sandbox.read("a.svg");
    for part in [
        r#"width="1in" height="1in""#,
        r#"fill="none""#,
        r##"fill="#010203" d="M1 0h1v1h-1zM2 1h1v1h-1zM0 2h3v1h-3z""##,
    ] {
        assert!(drawing.contains(part), "{drawing}");
    }
    let reader = png::Decoder::new(std::io::Cursor::new(std::fs::read(sandbox.path("a.png")).unwrap())).read_info();
    assert_eq!(reader.unwrap().info().pixel_dims.unwrap().xppu, 11_811);
    let output = sandbox.command("run -g 2048 -n 0 -o large.svg").output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("up to 1,000,000 cells"));
}
