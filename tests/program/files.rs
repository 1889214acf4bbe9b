use std::fs;

use serde_json::json;

use crate::sandbox::{CASES, Sandbox, succeeded, usable};

#[test]
fn every_case_gives_its_expected_result() {
    assert_cases(CASES);
}

#[test]
fn every_pasted_case_gives_its_expected_result() {
    assert_cases(&format!("{CASES}-pasted"));
}

#[test]
fn every_case_that_golly_reads_in_its_own_way_gives_gollys_result() {
    assert_cases(&format!("{CASES}-misread"));
}

fn assert_cases(folder: &str) {
    let sandbox = Sandbox::new();
    let table = fs::read_to_string(format!("{folder}/expected.tsv")).unwrap();
    assert_eq!(table.lines().count(), fs::read_dir(folder).unwrap().count());
    for row in table.lines().skip(1) {
        let [file, generations, population, width, height, cause, _] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!()
        };
        // Without its name, which must make no difference.
        sandbox.write("pattern", fs::read(format!("{folder}/{file}")).unwrap());
        if population == "refuse" {
            assert!(sandbox.refusal("run pattern").contains(cause), "{file}");
            continue;
        }
        for engine in usable(["cpu", "gpu"]) {
            let report = sandbox.run(&format!("pattern -n {generations} --engine {engine}"));
            let found = [&report["population"], &report["bounds"]["width"], &report["bounds"]["height"]];
            assert_eq!(found.map(ToString::to_string), [population, width, height], "{file} on {engine}");
        }
    }
}

#[test]
fn standard_input_and_output_carry_a_pattern() {
    let sandbox = Sandbox::new();
    sandbox.write("in", "#N Glider\n#O Someone\n#C Moves.\nx = 3, y = 3\nbo$2bo$3o!");
    let output =
        sandbox.command("run - -n 4 -o -").stdin(fs::File::open(sandbox.path("in")).unwrap()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("Population"));
    assert_eq!(
        succeeded(output),
        "#CXRLE Pos=1,1 Gen=4\n#N Glider\n#O Someone\n#C Moves.\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"
    );
}

#[test]
fn every_written_format_opens_as_the_same_world() {
    let sandbox = Sandbox::new();
    let world = "-g 150x70 --topology closed --rule B36/S23 --seed 3 -n 9";
    let names = ["a.rle", "a.RLE.gz", "a.lif", "a.mc", "a.mc.gz", "a.tlife", "a.png"];
    sandbox.run(&format!("{world} -o {}", names.join(" -o ")));
    let expected = sandbox.run(&format!("{world} -n 20"));
    for name in names {
        assert_eq!(sandbox.run(&format!("{name} -n 11"))["digest"], expected["digest"], "{name}");
    }
    sandbox.run(&format!("{world} --scheme hybrid -o dark.png -o b.tlife"));
    sandbox.run("b.tlife -n 0 --zoom 1 --dead-colour transparent -o clear.png");
    let expected = sandbox.run(&format!("{world} --scheme hybrid -n 20"));
    for name in ["dark.png", "clear.png", "b.tlife"] {
        assert_eq!(sandbox.run(&format!("{name} --until 20"))["digest"], expected["digest"], "{name}");
    }
    sandbox.run("b.tlife -n 0 --zoom 1/2 -o far.png");
    assert!(sandbox.refusal("run far.png").contains("zoomed out"));
}

#[test]
fn a_png_reads_back_whatever_its_colours_and_its_background_can_be_named() {
    let sandbox = Sandbox::new();
    for look in [
        "--rgb 0,0,0",
        "--alive-colour transparent",
        "--rgb 255,0,0 --alive-colour red",
        "--rgb 0,0,0 --dead-colour transparent",
    ] {
        let written = sandbox.run(&format!("acorn -n 30 -o a.png {look}"));
        assert_eq!(sandbox.run("a.png -n 0")["digest"], written["digest"], "{look}");
    }
    let mut image = image::GrayImage::new(9, 9);
    image[(4, 4)] = [255].into();
    image.save(sandbox.path("night.png")).unwrap();
    assert_eq!(sandbox.run("night.png -n 0 --dead-colour black")["population"], 1);
    assert_eq!(sandbox.run("night.png -n 0 --dead-colour blue")["population"], 80);
}

#[test]
fn a_notice_says_what_will_be_misread() {
    let sandbox = Sandbox::new();
    sandbox.write("wide.lif", "#Life 1.06\n0 0\n3000000000 0");
    sandbox.write("far.rle", format!("#CXRLE Pos={},0\nx = 3, y = 3\nbo$2bo$3o!", (1u64 << 60) - 3));
    for (job, caution) in [
        ("wide.lif -n 0 -o a.rle", "Golly misreads"),
        ("glider -o a.txt", "Golly takes for cells"),
        ("far.rle -o a.mc", "past ±2^60"),
    ] {
        assert!(sandbox.notices(&format!("run {job}")).contains(caution), "{job}");
    }
    assert_eq!(sandbox.notices("run glider -n 0 -o a.rle -o a.cells -o a.mc -o a.lif"), "");
}

#[test]
fn a_notice_names_what_a_format_cannot_hold() {
    let output = Sandbox::new().command("run -g 9 --rule B36/S23 --scheme rgb -n 0 -o a.cells").output().unwrap();
    let notices = String::from_utf8(output.stderr).unwrap();
    assert!(notices.contains("a.cells cannot hold the rule B36/S23 or the 9×9 torus grid or the colours"), "{notices}");
    let output = Sandbox::new().command("run block --alive-colour white -o a.png").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("live cells will have the dead colour"));
}

#[test]
fn saved_patterns_are_listed_run_and_deleted() {
    let sandbox = Sandbox::new();
    succeeded(sandbox.command("patterns save ../Mine toad -d").arg("Two\nlines\x1b[31m").output().unwrap());
    assert!(sandbox.refusal("patterns save ../Mine block").contains("--force"));
    assert!(sandbox.stdout("patterns").ends_with("Saved Patterns\n  ../Mine                   Two lines [31m\n"));
    assert_eq!(sandbox.run("../Mine")["population"], json!(6));
    sandbox.stdout("patterns save ../Mine block --force");
    assert_eq!(sandbox.run("../Mine")["population"], json!(4));
    sandbox.stdout("patterns delete ../Mine");
    assert!(sandbox.stdout("patterns").ends_with("Saved Patterns\n"));
    assert!(sandbox.notices("patterns save glider acorn").contains("not the library's"));
    assert_eq!(sandbox.notices("patterns save seed acorn"), "");
}

#[test]
fn an_index_is_listed_and_not_run() {
    let sandbox = Sandbox::new();
    sandbox.write("index", "# index: Mine\n# file: Pair = pair.txt");
    sandbox.write("pair.txt", "# description: Two cells\nOO");
    assert_eq!(sandbox.stdout("patterns index"), "Mine\n  Pair                      Two cells\n");
    assert!(sandbox.refusal("run index").contains("is an index"));
}

#[test]
fn comments_keep_their_indentation_in_every_format() {
    let sandbox = Sandbox::new();
    let comments = "#C Periods:\n#C      p30\n#C   Name: gun\n";
    sandbox.write("a.rle", format!("{comments}3o!"));
    for name in ["b.rle", "b.mc", "b.cells", "b.lif", "b.txt", "b.tlife"] {
        sandbox.run(&format!("a.rle -n 0 -o {name}"));
        assert!(sandbox.stdout(&format!("run {name} -n 0 -o -")).contains(comments), "{name}");
    }
}
