//! The peak memory of the whole process: what a cell costs, and that limits hold.

use std::io::Write;

use crate::sandbox::Sandbox;

const MIB: f64 = (1 << 20) as f64;

/// The status of `teralife run`, its messages, and its peak in bytes.
///
/// It runs a copy that must be read from the disk. Of a file that has just been linked, Linux maps megabytes of code
/// that never runs, and counts them in the peak.
fn measure(sandbox: &Sandbox, arguments: &str) -> (i32, String, f64) {
    let copy = "test -e cold || { cp $0 cold; sync cold; dd if=cold iflag=nocache count=0 status=none; }";
    let output = sandbox.shell(&format!("{copy}; command time -f %M ./cold run {arguments}")).output().unwrap();
    let messages = String::from_utf8(output.stderr).unwrap();
    let peak = messages.lines().last().unwrap().parse::<f64>().expect("GNU time is installed") * 1024.0;
    (output.status.code().unwrap(), messages, peak)
}

fn peak_bytes(sandbox: &Sandbox, arguments: &str) -> f64 {
    let (status, messages, peak) = measure(sandbox, &format!("--seed 1 -n 2 {arguments}"));
    assert_eq!(status, 0, "{messages}");
    peak
}

/// The difference between two worlds leaves out what the program and the driver take for themselves.
fn bits_a_cell(engine: &str, scheme: &str, side: u32) -> f64 {
    let sandbox = Sandbox::new();
    let peak = |side: u32| peak_bytes(&sandbox, &format!("-g {side} --scheme {scheme} --engine {engine} --threads 2"));
    // A first run fills the driver's cache, because compiling takes memory too.
    peak(side / 2);
    8.0 * (peak(side) - peak(side / 2)) / (0.75 * f64::from(side).powi(2))
}

#[test]
fn a_cell_costs_about_two_bits() {
    for engine in ["cpu", "gpu"] {
        let bits = bits_a_cell(engine, "black", 16_384);
        assert!((1.8..2.6).contains(&bits), "{bits} on the {engine}");
    }
}

#[test]
fn colour_costs_four_bytes_for_every_cell_on_the_gpu_and_for_a_live_one_on_the_cpu() {
    let on_gpu = bits_a_cell("gpu", "hybrid", 6144);
    assert!((24.0..36.0).contains(&on_gpu), "{on_gpu}");
    // A pass holds the colours of the old cells and of the new.
    let on_cpu = bits_a_cell("cpu", "hybrid --random 0.1", 12_288);
    assert!((4.0..9.0).contains(&on_cpu), "{on_cpu}");
}

#[test]
fn the_limit_bounds_the_whole_process() {
    let sandbox = Sandbox::new();
    sandbox.write("comments.gz", gzip(&[&b"#C\n".repeat(6 << 20)[..], b"x = 3, y = 1\n3o!"].concat()));
    for (arguments, limit, expected) in [
        ("-g 3x1000000 -n 2", 75.0, 2),
        ("-g 3x200000 -n 2", 40.0, 0),
        ("-g 3000 -n 0 -o b.mc", 4.0, 0),
        ("-g 11000 --random 0.02 -n 0 -o b.rle.gz -o b.png", 36.0, 0),
        ("-g 2000 --topology open --scheme hybrid -n 8 --every 8 --zoom 1/2 -o b.gif", 90.0, 0),
        ("-g 4096 --random 0.002 --rule B1/S012345678 --scheme hybrid -n 64 -o b.tlife", 75.0, 1),
        ("comments.gz", 40.0, 0),
    ] {
        let flags = format!("{arguments} --seed 1 --engine cpu --threads 2 --max-memory {limit}MiB");
        let (status, messages, peak) = measure(&sandbox, &flags);
        assert_eq!(status, expected, "{flags}: {messages}");
        assert!(peak / MIB <= 1.1 * limit + 24.0, "{flags} took {} MiB", peak / MIB);
    }
}

#[test]
fn memory_does_not_grow_with_the_frames_of_a_film() {
    let sandbox = Sandbox::new();
    // GNU time gives the peak of the largest process, which for a video would be ffmpeg.
    sandbox.write("bin/ffmpeg", "#!/bin/sh\necho libx264; cat > /dev/null\n");
    let peak = |frames: u32| {
        let flags = "-g 512 --scheme hybrid --engine cpu --size 640x360 --trails 4 --to-region 0,0,99,99";
        let run = format!("PATH=bin:$PATH command time -f %M $0 run {flags} -n {frames} -o a.mp4 -o a.apng 2>&1");
        let output = crate::sandbox::succeeded(sandbox.shell(&format!("chmod +x bin/ffmpeg; {run}")).output().unwrap());
        output.lines().last().unwrap().parse::<f64>().unwrap() / 1024.0
    };
    // A frame is nearly 1 MiB. What one takes depends on its zoom, so even the short film passes through all zooms.
    let [short, long] = [200, 500].map(peak);
    assert!(long < short + 6.0, "{short} and {long} MiB");
}

#[test]
fn a_text_that_is_written_in_bands_and_short_of_memory_reads_back_whole() {
    let sandbox = Sandbox::new();
    let written = sandbox
        .run("-g 700x30000 --topology open --random 0.02 --seed 1 -n 0 --max-memory 10MiB -o a.mc -o a.rle -o a.lif");
    for name in ["a.mc", "a.rle", "a.lif"] {
        assert_eq!(sandbox.run(&format!("{name} -n 0 --engine cpu"))["digest"], written["digest"], "{name}");
    }
}

#[test]
fn under_ulimit_a_run_works_or_is_refused_or_stops_and_saves() {
    let sandbox = Sandbox::new();
    for (arguments, expected) in [
        ("-g 16000 -n 2", 0),
        ("-g 16000 -n 2 --engine cpu --threads 4", 0),
        ("-g 3000 -n 0 -o x.mc", 0),
        ("-g 3x2200000 -n 16 --engine cpu", 2),
        ("-g 40000 -n 2 --max-memory 8G", 2),
        ("-g 64 --engine gpu", 1),
        ("-g 20x400000 --topology open --rule B1/S --random 0.01 -n 1e6 --max-memory 8G --engine hashlife", 1),
        ("-g 20x400000 --topology open --rule B1/S --random 0.01 -n 1e6 --max-memory 8G -o grown.tlife", 1),
    ] {
        let output = sandbox.shell(&format!("ulimit -v 300000; $0 run --seed 1 {arguments}")).output().unwrap();
        assert_eq!(output.status.code(), Some(expected), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    }
    assert!(sandbox.run("grown.tlife -n 0 --engine cpu")["generation"].as_u64() > Some(0));
}

#[test]
fn hashlife_holds_gollys_largest_patterns_in_little_and_keeps_to_a_limit() {
    let sandbox = Sandbox::new();
    let folder = "/usr/share/golly/Patterns/HashLife";
    for (arguments, most) in [
        (format!("{folder}/metapixel-p216-gun.mc.gz -n 2^16 -o a.png -o a.mc"), 300.0),
        (format!("{folder}/metapixel-parity64.mc.gz -n 2^16 -o a.tlife"), 300.0),
        // With no limit it takes 90 MiB.
        (format!("{folder}/unlimited-novelty.mc -n 2^18 --engine hashlife --max-memory 16MiB"), 16.0 + 24.0),
    ] {
        let (status, messages, peak) = measure(&sandbox, &arguments);
        assert!(status == 0 && peak < most * MIB, "{arguments}: {messages}");
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

#[test]
fn the_limit_covers_headers_comments_and_rule_files() {
    let sandbox = Sandbox::new();
    let facts = r#"{"rule":"B3/S23","coloured":false,"blocks":0,"#;
    for (name, rest) in [
        ("numbers.tlife", format!(r#""comments":[],"x":[{}0]}}"#, "0,".repeat(5 << 20))),
        ("comments.tlife", format!(r#""comments":[{}""]}}"#, "\"\",".repeat(5 << 20))),
    ] {
        sandbox.write(
            name,
            [b"\x89TLIFE\r\n\x03\0\0\0".into(), gzip(format!("{facts}{rest}").as_bytes()), gzip(b"")].concat(),
        );
    }
    for (name, lines) in [("long.png", 3 << 20), ("longer.png", 20 << 20)] {
        let mut encoder = png::Encoder::new(std::fs::File::create(sandbox.path(name)).unwrap(), 1, 1);
        encoder.add_text_chunk("Description".into(), "\n".repeat(lines)).unwrap();
        encoder.write_header().unwrap().write_image_data(&[0]).unwrap();
    }
    let numbers: Vec<String> = (0..256).map(|state| state.to_string()).collect();
    let table = format!(
        "@TABLE\nn_states:256\nneighborhood:Moore\nsymmetries:rotate8reflect\nvar a={{{}}}\nvar b={{a}}\n",
        numbers.join(",")
    );
    sandbox.write("Wide.rule", format!("{table}1,a,b,a,b,1,2,3,4,2\n2,a,b,a,b,1,2,3,5,3\n"));
    sandbox.write("Long.rule", format!("{table}@NAMES\n{}", "a\n".repeat(10 << 20)));
    sandbox.write("Nested.rule", format!("{table}var c={{{}a}}\n", "a,".repeat(1 << 20)));
    for (arguments, expected) in [
        ("numbers.tlife", 2),
        ("comments.tlife", 2),
        ("long.png", 0),
        ("longer.png", 2),
        ("glider --rule Wide.rule", 2),
        ("glider --rule Long.rule", 2),
        ("glider --rule Nested.rule", 0),
        ("-g 4800 --rule 345/2/4 --seed 1 -o a.mc", 0),
    ] {
        let (status, messages, peak) =
            measure(&sandbox, &format!("{arguments} -n 0 --engine cpu --threads 2 --max-memory 64MiB"));
        assert_eq!(status, expected, "{arguments}: {messages}");
        assert!(peak / MIB <= 1.1 * 64.0 + 24.0, "{arguments} took {} MiB", peak / MIB);
    }
}
