//! Worlds that only HashLife can reach or hold.

use std::process::Command;

use teralife::{EngineKind, World};

use crate::sandbox::{Sandbox, succeeded};

const PATTERNS: &str = "/usr/share/golly/Patterns";
/// The breeder after 2^40 generations, as Golly counts it.
const VAST_POPULATION: u128 = 1_574_122_161_887_697_318_401;

/// JSON numbers past 64 bits are read from the text.
fn population(report: &str) -> u128 {
    report.split_once("\"population\":").unwrap().1.split(',').next().unwrap().parse().unwrap()
}

#[test]
fn a_vast_world_is_counted_drawn_saved_and_resumed() {
    let sandbox = Sandbox::new();
    let outputs = "-o a.mc -o a.tlife -o a.png -o a.gif --stats a.csv --every 2^39";
    let report = sandbox.stdout(&format!("run breeder -n 2^40 --json {outputs}"));
    assert_eq!(population(&report), VAST_POPULATION);
    assert!(report.contains("\"engine\":\"hashlife\"") && report.contains("\"digest\":null"), "{report}");
    assert!(sandbox.read("a.csv").ends_with(&format!("\n{},{VAST_POPULATION}\n", 1u64 << 40)));
    let picture = image::open(sandbox.path("a.png")).unwrap().into_luma8();
    let inked = picture.pixels().filter(|pixel| pixel.0[0] < 250).count();
    assert!(inked > picture.len() / 4 && inked < picture.len() * 3 / 4);

    let later = sandbox.stdout("run breeder -n 1099511628776 -o later.mc --json");
    for file in ["a.mc", "a.tlife"] {
        assert!(sandbox.path(file).metadata().unwrap().len() < 1 << 20);
        let resumed = sandbox.stdout(&format!("run {file} -n 1000 -o resumed.mc --json"));
        assert_eq!(population(&resumed), population(&later));
        assert!(sandbox.read("resumed.mc") == sandbox.read("later.mc"), "{file}");
    }
    let end = (1u64 << 40) + 1000;
    let golly =
        Command::new("bgolly").args(["-a", "HashLife", "-m", &end.to_string()]).arg(sandbox.path("a.mc")).output();
    assert!(succeeded(golly.unwrap()).replace(',', "").ends_with(&format!("{end}: {}\n", population(&later))));

    let summary = sandbox.stdout("run a.tlife -n 0");
    assert!(summary.contains("1,574,122,161,887,697,318,401") && !summary.contains("Digest"), "{summary}");
}

#[test]
fn a_vast_world_of_states_is_counted_drawn_saved_and_resumed() {
    let sandbox = Sandbox::new();
    let loops = format!("{PATTERNS}/Loops/Langtons-Loops.rle --rule-folder {PATTERNS}/../Rules");
    let report = sandbox.stdout(&format!("run {loops} -n 2^30 -o a.mc -o a.tlife -o a.png --json"));
    // This is Golly's count.
    assert_eq!(population(&report), 8_090_317_991_244_028);
    let picture = image::open(sandbox.path("a.png")).unwrap().into_rgb8();
    assert_ne!(picture.get_pixel(0, 0), picture.get_pixel(picture.width() / 2, picture.height() / 2));
    sandbox.stdout(&format!("run {loops} -n {} -o later.mc", (1 << 30) + 100));
    for file in ["a.mc", "a.tlife"] {
        sandbox.stdout(&format!("run {file} --rule-folder {PATTERNS}/../Rules -n 100 -o resumed.mc"));
        assert!(sandbox.read("resumed.mc") == sandbox.read("later.mc"), "{file}");
    }
}

#[test]
fn a_tree_in_a_file_has_the_cells_and_colour_that_tiles_have() {
    let sandbox = Sandbox::new();
    let world = "breeder --scheme rgb --rgb 1,2,3 -n 40000";
    let expected = sandbox.run(&format!("{world} --engine hashlife -o a.tlife -o a.mc"));
    assert_eq!(std::fs::read(sandbox.path("a.tlife")).unwrap()[8], 3);
    assert_eq!(sandbox.run("a.tlife -n 0 --engine cpu")["digest"], expected["digest"]);
    assert_eq!(sandbox.run("a.mc --scheme rgb --rgb 1,2,3 -n 0 --engine cpu")["digest"], expected["digest"]);
}

#[test]
fn what_cannot_be_done_is_refused_at_once_with_the_reason() {
    let sandbox = Sandbox::new();
    sandbox.run("breeder -n 2^40 -o vast.mc");
    for (arguments, cause) in [
        ("-g 100 --engine hashlife", "needs an open grid"),
        ("glider --scheme rainbow --engine hashlife", "rainbow"),
        ("-g 300 --topology open --scheme hybrid --engine hashlife", "one colour"),
        ("primary-blinker --engine hashlife", "one colour"),
        ("vast.mc -o a.rle", "only as .mc or .tlife"),
        ("vast.mc -o -", "only as .mc or .tlife"),
        ("vast.mc -o a.png --zoom 1", "beyond the limit"),
        ("vast.mc --engine cpu", "the pattern needs"),
        ("vast.mc --scheme rainbow", "the pattern needs"),
        ("glider -n 1e12 -o a.gif", "--every"),
    ] {
        let message = sandbox.refusal(&format!("run {arguments}"));
        assert!(message.contains(cause), "{arguments}: {message}");
    }
}

#[test]
fn a_run_ends_in_good_order_at_the_limits() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("block -n 18446744073709551615")["generation"], u64::MAX);
    let output = sandbox.command("run glider -n 1e19 -o a.tlife").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("edge of the plane"));
    assert_eq!(sandbox.run("a.tlife -n 0")["population"], 5);
    assert!(sandbox.notices("run glider --for 1h").contains("edge of the plane"));
    // Its text could not hold what HashLife would make of it.
    assert_eq!(sandbox.run("gosper-glider-gun --for 1s -o a.rle")["engine"], "cpu");
}

#[test]
fn the_library_saturates_and_refuses_where_a_world_is_vast() {
    let mut world = World::builder().engine(EngineKind::HashLife).open("breeder").unwrap();
    world.step(1 << 40).unwrap();
    assert_eq!(world.population(), VAST_POPULATION);
    assert!(world.bounds().unwrap().unwrap().width() > 1 << 38);
    assert!(matches!(world.digest(), Err(teralife::Error::Invalid(_))));
    assert!(matches!(world.to_rle(), Err(teralife::Error::Invalid(_))));
}

#[test]
fn gollys_long_runs_end_on_its_populations() {
    for (file, exponent, expected) in [
        ("HashLife/metapixel-p216-gun.mc.gz", 20, 122_028_190),
        ("HashLife/demonoid-c512-hashlife-friendly.mc.gz", 20, 106_639),
        ("HashLife/metacatacryst.mc", 34, 1_459_969_370_579),
        ("HashLife/unlimited-novelty.mc", 18, 1_066_698),
        ("Life/Signal-Circuitry/Turing-Machine-3-state.rle", 40, 36_550),
        ("Life/Guns/7-in-a-row-Cordership-V-gun.rle", 40, 35_145),
        ("Life/Miscellaneous/twinprimes.rle", 20, 3_898_612_u64),
    ] {
        let mut world = World::builder().engine(EngineKind::HashLife).open(format!("{PATTERNS}/{file}")).unwrap();
        world.step(1 << exponent).unwrap();
        assert_eq!(world.population(), u128::from(expected), "{file}");
    }
}

#[test]
fn a_tree_that_outgrows_its_memory_is_saved() {
    for world in
        ["blinker --rule W30 --max-memory 16M", "-g 32 --topology open --seed 1 --rule B2/SHistory --max-memory 2M"]
    {
        let sandbox = Sandbox::new();
        let job = format!("run {world} --engine hashlife -n 1e6 -o a.tlife --json");
        let output = sandbox.command(&job).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_eq!(std::fs::read(sandbox.path("a.tlife")).unwrap()[8], 3);
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(sandbox.run("a.tlife -n 0")["digest"], report["digest"]);
    }
}
