//! Comparing two worlds, and tracing an object to its origin.

use serde_json::Value;

use crate::exports::{frames, picture};
use crate::sandbox::Sandbox;

const SOUP: &str = "-g 96x64 --seed 3";
const FIRST: [u8; 4] = [0x2f, 0x9c, 0xff, 255];
const SECOND: [u8; 4] = [0xff, 0x3d, 0x7f, 255];

fn coloured(image: &image::RgbaImage, colour: [u8; 4]) -> u64 {
    image.pixels().filter(|pixel| pixel.0 == colour).count() as u64
}

#[test]
fn the_report_the_statistics_and_the_pictures_agree_on_a_difference_on_every_engine() {
    let sandbox = Sandbox::new();
    let counts = ["cpu", "gpu", "hashlife", "reference"].map(|engine| {
        let outputs = "-o a.png -o a.apng --stats a.csv --stats-columns difference --every 30 --zoom 1 --force";
        let summary =
            sandbox.run(&format!("{SOUP} --topology open --flip 0,0 --flip -9,4 -n 90 --engine {engine} {outputs}"));
        let (count, rows) = (summary["difference"].as_u64().unwrap(), sandbox.read("a.csv"));
        let column: Vec<u64> =
            rows.lines().skip(1).map(|row| row.rsplit(',').next().unwrap().parse().unwrap()).collect();
        let shown = |image: &image::RgbaImage| coloured(image, FIRST) + coloured(image, SECOND);
        assert_eq!(frames(&sandbox, "a.apng").iter().map(|frame| shown(frame.buffer())).collect::<Vec<_>>(), column);
        assert_eq!((column[0], column[3], shown(&picture(&sandbox, "a.png"))), (2, count, count));
        count
    });
    assert!(counts[0] > 20 && counts == [counts[0]; 4], "{counts:?}");
    assert_eq!(sandbox.run("block")["difference"], Value::Null);
}

#[test]
fn a_comparison_counts_states_and_vast_trees_and_shows_one_cell_from_far_away() {
    let sandbox = Sandbox::new();
    for (name, cells) in [("a", "ABC.A"), ("b", "ACCB")] {
        sandbox.write(&format!("{name}.rle"), format!("#CXRLE Pos=0,0\nx = 5, y = 1, rule = 345/2/4\n{cells}!"));
    }
    assert_eq!(sandbox.run("a.rle --against b.rle -n 0")["difference"], 3);
    assert_eq!(sandbox.run("a.rle --against b.rle --flip 3,0 -n 0")["difference"], 2);

    // The block that is put beside the breeder is far from all that it does.
    let block = "--flip -900,900 --flip -901,900 --flip -900,901 --flip -901,901";
    let summary = sandbox.run(&format!("breeder -n 1e9 --engine hashlife {block} --size 64x64 -o a.png"));
    assert!(summary["difference"] == 4 && summary["population"].as_u64() > Some(1 << 40));
    sandbox.run("-g 2048 --seed 1 -n 0 --flip 700,700 --size 64x64 -o b.png");
    assert_eq!(picture(&sandbox, "b.png").pixels().filter(|pixel| pixel[0].abs_diff(pixel[2]) > 40).count(), 1);

    for (flags, cause) in [
        ("--flip 48,0", "--flip"),
        ("--stats a.csv --stats-columns difference", "--against"),
        ("--against lost.rle", "lost.rle"),
    ] {
        assert!(sandbox.refusal(&format!("run {SOUP} {flags}")).contains(cause), "{flags}");
    }
}

#[test]
fn the_second_world_keeps_its_file_and_stays_in_view() {
    let sandbox = Sandbox::new();
    sandbox.write("b.rle", "bo$2bo$3o!");
    assert!(sandbox.refusal("run block --against b.rle -o b.rle").contains("--against"));
    assert_eq!(sandbox.read("b.rle"), "bo$2bo$3o!");
    sandbox.run("block --against b.rle -n 400 --every 20 --follow --size 400x300 -o a.apng");
    let last = frames(&sandbox, "a.apng").pop().unwrap();
    assert!(coloured(last.buffer(), FIRST) > 0 && coloured(last.buffer(), SECOND) > 0);
}

fn objects(sandbox: &Sandbox, flags: &str) -> String {
    sandbox.run(&format!("{flags} --census census.csv"));
    sandbox.read("census.csv")
}

#[test]
fn a_reaction_is_a_part_of_the_soup_that_lacks_its_object_and_makes_it_alone() {
    let sandbox = Sandbox::new();
    for source in ["--soup k_test1", "--soup k_test2 --rule B36/S23", "-g 70 --seed 4"] {
        let ash = objects(&sandbox, &format!("{source} --until settled"));
        for apgcode in ash.lines().filter_map(|row| row.split(',').next()).filter(|code| code.starts_with('x')) {
            let report: Value =
                serde_json::from_str(&sandbox.stdout(&format!("trace {source} --object {apgcode} --json -o a.rle")))
                    .unwrap();
            assert!(
                report["generation"].as_u64() < report["formed"].as_u64() && report["population"].as_u64() <= Some(120),
                "{report}"
            );
            assert!(objects(&sandbox, "a.rle --until settled").contains(&format!("{apgcode},")), "{source}: {report}");
            if !source.contains("-g") {
                let summary = sandbox.run(&format!("{source} -n {} --force -o then.rle", report["generation"]));
                let [whole, part] = [&summary, &report].map(|json| json["population"].as_u64().unwrap());
                assert_eq!(
                    sandbox.run("then.rle --against a.rle -n 0")["difference"],
                    whole - part,
                    "{source}: {report}"
                );
            }
        }
    }
}

#[test]
fn a_reaction_takes_its_own_time_if_the_world_has_disturbed_its_object() {
    let sandbox = Sandbox::new();
    let report: Value =
        serde_json::from_str(&sandbox.stdout("trace -g 64 --seed 1 --object block -n 3000 --json -o a.rle")).unwrap();
    assert_eq!(report["formed"].as_u64().unwrap() - report["generation"].as_u64().unwrap(), 32);
    assert!(report["duration"] == 2 && sandbox.read("a.rle").contains("in 2 generations"));
    assert_eq!([1, 2].map(|count| sandbox.run(&format!("a.rle -n {count}"))["population"] == 4), [false, true]);
}

#[test]
fn a_trace_goes_as_far_back_as_it_is_asked_to_and_says_why_it_fails() {
    let sandbox = Sandbox::new();
    let report: Value = serde_json::from_str(&sandbox.stdout("trace acorn --object xs6_356 --back 60 --json")).unwrap();
    assert_eq!(report["formed"].as_u64().unwrap() - report["generation"].as_u64().unwrap(), 60);
    sandbox.write("a.rle", "3o$bo!");
    for (arguments, cause) in [
        ("block --object xs4_33", "was there already"),
        ("block --object xp2_7", "has no xp2_7"),
        ("block --object Bee-Hive", "has no xs6_696"),
        ("block --object hive", "apgcode"),
        ("a.rle --object xp2_7 -o a.rle", "a file of its own"),
        ("a.rle --object xp2_7 --rule 345/2/4", "two"),
    ] {
        let refusal = sandbox.refusal(&format!("trace {arguments}"));
        assert!(refusal.contains(cause), "{arguments}: {refusal}");
    }
}
