use std::fs::File;
use std::io::BufReader;

use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::{AnimationDecoder, Frame, RgbaImage};

use crate::sandbox::{Sandbox, succeeded, usable, without_gpu};

pub fn picture(sandbox: &Sandbox, name: &str) -> RgbaImage {
    image::open(sandbox.path(name)).unwrap().into_rgba8()
}

pub fn frames(sandbox: &Sandbox, name: &str) -> Vec<Frame> {
    let file = BufReader::new(File::open(sandbox.path(name)).unwrap());
    let frames = if name.ends_with(".gif") {
        GifDecoder::new(file).unwrap().into_frames()
    } else {
        PngDecoder::new(file).unwrap().apng().unwrap().into_frames()
    };
    frames.collect_frames().unwrap()
}

#[test]
fn a_png_shows_the_region_at_the_zoom_in_the_colours() {
    let sandbox = Sandbox::new();
    sandbox.run("blinker -n 1 --region -1,-1,4,3 --zoom 2 --alive-color #010203 --dead-colour red -o a.png");
    let image = picture(&sandbox, "a.png");
    assert_eq!(image.dimensions(), (8, 6));
    assert!(
        image
            .enumerate_pixels()
            .all(|(x, _, pixel)| pixel.0 == if x / 2 == 2 { [1, 2, 3, 255] } else { [255, 0, 0, 255] })
    );
}

#[test]
fn a_png_has_the_largest_zoom_that_fits_2048_pixels() {
    let sandbox = Sandbox::new();
    for (world, size) in [
        ("-g 100x50", (1600, 800)),
        ("-g 4096x64", (2048, 32)),
        ("glider", (1536, 1536)),
        ("diehard -n 200", (2048, 2048)),
    ] {
        sandbox.run(&format!("-n 0 {world} -o a.png"));
        assert_eq!(picture(&sandbox, "a.png").dimensions(), size, "{world}");
    }
}

#[test]
fn a_png_is_the_same_with_no_adapter() {
    let sandbox = Sandbox::new();
    for zoom in ["4", "1", "1/4", "1/64"] {
        let world = format!("run -g 300x200 --scheme hybrid --seed 1 -n 30 --zoom {zoom}");
        sandbox.stdout(&format!("{world} --engine gpu -o gpu.png"));
        succeeded(without_gpu(sandbox.command(&format!("{world} -o cpu.png"))).output().unwrap());
        assert!(picture(&sandbox, "gpu.png") == picture(&sandbox, "cpu.png"), "at {zoom}");
    }
}

#[test]
fn a_png_wider_than_any_texture_is_drawn_in_pieces() {
    let sandbox = Sandbox::new();
    let report = sandbox.run("-g 10001x131 --seed 1 -n 3 --engine gpu --zoom 2 -o wide.png");
    assert_eq!(picture(&sandbox, "wide.png").dimensions(), (20_002, 262));
    assert_eq!(sandbox.run("wide.png -n 0")["digest"], report["digest"]);
}

#[test]
fn frames_equal_the_references_and_share_one_region() {
    let sandbox = Sandbox::new();
    for world in ["glider --scheme rainbow", "-g 40x30 --topology open --seed 2 --scheme hybrid --random 0.5 --water"] {
        let run = format!("{world} -n 13 --every 4 --zoom 2 --delay 70");
        sandbox.run(&format!("{run} --engine reference -o expected-%03d.png"));
        let expected = [0, 4, 8, 12].map(|generation| picture(&sandbox, &format!("expected-{generation:03}.png")));
        assert!(
            expected.iter().all(|frame| frame.dimensions() == expected[0].dimensions()) && expected[0] != expected[1]
        );
        for engine in usable(["gpu", "cpu"]) {
            sandbox.run(&format!("{run} --engine {engine} -o a.gif -o a.apng -o found-%d.png"));
            assert!([0, 4, 8, 12].map(|generation| picture(&sandbox, &format!("found-{generation}.png"))) == expected);
            for name in ["a.gif", "a.apng"] {
                let frames = frames(&sandbox, name);
                assert!(frames.iter().map(Frame::buffer).eq(&expected), "{name} of {world} on {engine}");
                assert!(frames.iter().all(|frame| frame.delay().numer_denom_ms() == (70, 1)));
            }
        }
    }
}

#[test]
fn every_frame_of_an_open_world_holds_all_its_cells() {
    let sandbox = Sandbox::new();
    sandbox.run("glider -n 40 --zoom 1 -o a.apng");
    let frames = frames(&sandbox, "a.apng");
    assert_eq!((frames.len(), frames[0].buffer().dimensions()), (41, (13, 13)));
    assert!(frames.iter().all(|frame| frame.buffer().pixels().filter(|pixel| pixel[0] == 0).count() == 5));
}

#[test]
fn water_runs_alone_on_a_small_grid() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("--water --seed 1 --zoom 1 -o a.png")["population"], 0);
    let image = picture(&sandbox, "a.png");
    let count = |colour: [u8; 4]| image.pixels().filter(|pixel| pixel.0 == colour).count();
    let blue = count([0x29, 0xad, 0xff, 255]);
    let white = count([0xff, 0xf1, 0xe8, 255]);
    assert!(blue + white == 128 * 128 && (40..300).contains(&white));
}

#[test]
fn a_resumed_run_continues_its_statistics() {
    let sandbox = Sandbox::new();
    sandbox.run("acorn -n 30 --every 10 --stats whole.csv");
    assert_eq!(sandbox.read("whole.csv"), "generation,population\n0,7\n10,30\n20,32\n30,57\n");
    sandbox.run("acorn -n 10 -o a.tlife");
    for rows in ["0,7\n10,30\n20,32\n3", "0,7\n1", "0,7"] {
        sandbox.write("cut.csv", format!("generation,population\n{rows}"));
        sandbox.run("a.tlife --until 30 --every 10 --stats cut.csv");
        assert_eq!(sandbox.read("cut.csv"), sandbox.read("whole.csv"));
    }
    // The same run finds its own rows there. No other run changes them unasked.
    sandbox.run("acorn -n 30 --every 10 --stats cut.csv");
    sandbox.run("-g 64 --seed 1 -n 10 -o other.tlife");
    for other in ["glider", "acorn -n 20 --every 10", "other.tlife -n 2"] {
        assert!(sandbox.refusal(&format!("run {other} --stats cut.csv")).contains("another run"), "{other}");
    }
    let late = sandbox.command("run acorn --rule B36/S23 -n 90 --every 10 --stats cut.csv").output().unwrap();
    assert_eq!((late.status.code(), sandbox.read("cut.csv")), (Some(1), sandbox.read("whole.csv")));
    sandbox.run("glider -n 0 --stats cut.csv --force");
    assert_eq!(sandbox.read("cut.csv"), "generation,population\n0,5\n");
    assert!(sandbox.refusal("run acorn --stats a.tlife").contains("does not start with"));
    assert_eq!(sandbox.run("a.tlife -n 0")["generation"], 10);
}

#[test]
fn a_world_that_outgrows_its_zoom_is_fitted_and_one_that_starts_too_large_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("r-pentomino -n 2000 --zoom 2048 -o a.png");
    assert!(picture(&sandbox, "a.png").width() <= 2048);
    sandbox.write("far.rle", "2o$2o1000000000000$2o$2o!");
    for output in ["-o b.txt", "--zoom 1 -o b.png"] {
        assert!(sandbox.refusal(&format!("run far.rle {output}")).contains("limit"));
    }
}
