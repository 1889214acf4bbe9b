//! `identify`, `--until settled`, `--census`, more statistics, and arrays.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, succeeded, usable};

fn identify(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_str(&sandbox.stdout(&format!("identify {arguments} --json"))).unwrap()
}

#[test]
fn identify_reports_for_scripts_and_for_people() {
    let sandbox = Sandbox::new();
    let glider = json!({
        "kind": "spaceship", "period": 4, "dx": 1, "dy": 1, "speed": "c/4 diagonal", "apgcode": "xq4_153",
        "name": "Glider", "generation": 0, "heat": 4.0, "mod": 2, "volatility": null, "min_rule": "B3aijn/S2ae3jnr",
        "max_rule": "B2ikn34-r5-n678/S0234-k5678"
    });
    assert_eq!(identify(&sandbox, "glider"), glider);
    for (pattern, kind, generation) in [
        ("r-pentomino -n 5000", "settles", json!(1103)),
        ("diehard -n 5000", "dies", json!(130)),
        ("xs4_33", "still life", json!(0)),
        ("gosper-glider-gun -n 5000", "grows", json!(0)),
        ("acorn -n 1000", "unknown", Value::Null),
        ("glider --rule B/S", "dies", json!(1)),
    ] {
        let found = identify(&sandbox, pattern);
        assert_eq!((found["kind"].as_str(), &found["generation"]), (Some(kind), &generation), "{pattern}");
    }
    assert!(sandbox.stdout("identify pulsar").contains("Period      3\n"));
    assert!(sandbox.refusal("identify").contains("PATTERN"));
}

#[test]
fn a_run_ends_soon_after_it_has_settled_and_writes_that_world() {
    let sandbox = Sandbox::new();
    for engine in usable(["cpu", "gpu", "hashlife", "auto"]) {
        let found = sandbox.run(&format!("r-pentomino --until settled --engine {engine} -o a.rle --census a.csv"));
        assert_eq!((&found["settled_at"], &found["population"]), (&json!(1103), &json!(116)), "{engine}");
        assert!((1103..1400).contains(&found["generation"].as_u64().unwrap()));
        assert_eq!(sandbox.run("a.rle -n 0")["digest"], found["digest"]);
        let objects = "xs4_33,Block,8\nxq4_153,Glider,6\nxp2_7,Blinker,4\nxs6_696,Beehive,4\n";
        let rare = "xs5_253,Boat,1\nxs6_356,Ship,1\nxs7_2596,Loaf,1\n";
        assert_eq!(sandbox.read("a.csv"), format!("apgcode,name,count\n{objects}{rare},unsettled,0\n"));
    }
    assert_eq!(sandbox.run("acorn --until settled -n 5210")["settled_at"], 5206);
    for cap in ["acorn -n 5205", "spacefiller --for 300ms"] {
        assert!(sandbox.run(&format!("{cap} --until settled"))["settled_at"].is_null(), "{cap}");
    }
    assert_eq!(sandbox.run("glider --rule Life:T0,20 --until settled")["settled_at"], 0);
    assert!(sandbox.refusal("run glider --census -").contains("a file of its own"));
}

#[test]
fn identify_finds_long_periods_under_any_rule() {
    let sandbox = Sandbox::new();
    let bosco = "6bo$4b5o$2b5ob2o$b5o3b2o$b4o5bo$4o5b3o$b4o3b3o$b5ob4o$2b8o$3b7o$4b5o!";
    for (rule, cells, limit, kind, period) in [
        ("B36/S125", "44o$44o!", 4094, "oscillator", 4094),
        ("R5,C2,S33-57,B34-45", bosco, 1000, "oscillator", 166),
        ("/2/3", "AB$AB!", 10, "spaceship", 1),
        ("WireWorld", ".BACC$C4.C$.4C!", 100, "oscillator", 10),
        ("B3/S23:T40,40", "bo$2bo$3o!", 1000, "spaceship", 4),
    ] {
        sandbox.write("a.rle", format!("x = 0, y = 0, rule = {rule}\n{cells}"));
        let found = identify(&sandbox, &format!("a.rle -n {limit}"));
        assert_eq!((&found["kind"], &found["period"]), (&json!(kind), &json!(period)), "{rule}");
        assert!(found["heat"].as_f64().unwrap() > 0.0, "{rule}");
    }
}

#[test]
fn identify_measures_a_period_and_gives_the_rules_in_which_it_holds() {
    let sandbox = Sandbox::new();
    for (pattern, heat, modulus, volatility) in [
        ("block", json!(0.0), 1, json!(0.0)),
        ("blinker", json!(4.0), 1, json!(0.8)),
        ("beacon", json!(2.0), 2, json!(0.25)),
        ("pentadecathlon", json!(22.4), 15, json!(1.0)),
        ("lwss", json!(11.0), 2, Value::Null),
    ] {
        let found = identify(&sandbox, pattern);
        assert_eq!((&found["heat"], &found["mod"], &found["volatility"]), (&heat, &json!(modulus), &volatility));
        for rule in [&found["min_rule"], &found["max_rule"]] {
            let there = identify(&sandbox, &format!("{pattern} --rule {}", rule.as_str().unwrap()));
            assert_eq!((&there["apgcode"], &there["min_rule"]), (&found["apgcode"], &found["min_rule"]), "{rule}");
        }
    }
    for (cells, apgcode) in [("o14bo$o14bo!", Value::Null), ("2o$2o!", json!("xs4_33"))] {
        sandbox.write("a.rle", format!("#CXRLE Pos=-8,0\nx = 16, y = 2, rule = B3/S23:T16,16\n{cells}"));
        let found = identify(&sandbox, "a.rle");
        assert_eq!((&found["kind"], &found["apgcode"]), (&json!("still life"), &apgcode));
    }
    assert_eq!(identify(&sandbox, "block")["min_rule"], "B/S3a");
    assert_eq!(identify(&sandbox, "xs2_3 --rule B2/S1V")["max_rule"], "B234/S01234V");
}

#[test]
fn each_object_is_listed_with_its_place() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", "#CXRLE Pos=-2,1020\nx = 0, y = 0\n2o6b3o$2o5$bo$2bo$3o!");
    sandbox.run("a.rle -n 0 --objects a.csv --census b.csv");
    let rows = "xs4_33,Block,-2,1020,2,2\nxp2_7,Blinker,6,1020,3,1\nxq4_153,Glider,-2,1026,3,3\n";
    assert_eq!(sandbox.read("a.csv"), format!("apgcode,name,x,y,width,height\n{rows}"));
    sandbox.run("a.rle -n 0 --objects a.csv --region 5,1000,99,99");
    assert_eq!(sandbox.read("a.csv").lines().count(), 2);
    assert!(sandbox.refusal("run a.rle --objects b.csv").contains("is a census"));
    assert!(sandbox.refusal("run a.rle --objects c.csv --census c.csv").contains("a file of its own"));
}

#[test]
fn births_and_deaths_lead_to_the_next_population() {
    let sandbox = Sandbox::new();
    let rows = |world: &str| -> Vec<Vec<i128>> {
        let text = sandbox.stdout(&format!("run {world} --stats - --stats-columns deaths,births"));
        assert!(text.starts_with("generation,population,births,deaths\n"));
        text.lines().skip(1).map(|row| row.split(',').map(|value| value.parse().unwrap()).collect()).collect()
    };
    assert_eq!(rows("blinker -n 1"), [[0, 3, 2, 2], [1, 3, 2, 2]]);
    let levels: String = (4..=30).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3)).collect();
    sandbox.write("vast.mc", format!("[M2]\n$.***$\n{levels}"));
    assert_eq!(rows("vast.mc -n 0"), [[0, 3 << 54, 2 << 54, 2 << 54]]);
    for flags in
        usable(["--scheme hybrid --engine gpu", "--rule 345/2/4", "--rule LifeHistory -o a.rle", "--region 5,5,20,20"])
    {
        let rows = rows(&format!("-g 200 --seed 1 -n 5 {flags}"));
        assert!(rows.windows(2).all(|two| two[0][2] > 0 && two[1][1] == two[0][1] + two[0][2] - two[0][3]), "{flags}");
    }
}

#[test]
fn statistics_take_more_columns_and_go_to_standard_output() {
    let sandbox = Sandbox::new();
    let output =
        sandbox.command("run blinker -g 10 -n 1 --stats - --stats-columns bounds,density --json").output().unwrap();
    let report: Value = serde_json::from_slice(&output.stderr).unwrap();
    assert_eq!((&report["version"], &report["density"]), (&json!(env!("CARGO_PKG_VERSION")), &Value::Null));
    assert_eq!(
        succeeded(output),
        "generation,population,density,x,y,width,height\n0,3,0.03,-1,0,3,1\n1,3,0.03,0,-1,1,3\n"
    );
    assert_eq!(sandbox.run("-g 20 --random 0.25")["density"], 0.25);

    sandbox.run("diehard -n 130 --every 130 --stats a.csv --stats-columns bounds -o a.tlife");
    assert!(sandbox.read("a.csv").ends_with("\n130,0,,,,\n"));
    assert!(sandbox.refusal("run a.tlife --stats a.csv").contains("does not start with"));
    assert!(sandbox.refusal("run glider --stats-columns bounds").contains("needs --stats"));
    assert!(sandbox.refusal("run glider --stats - -o -").contains("a file of its own"));
}

#[test]
fn the_summary_gives_the_zoom_of_a_picture_unless_it_is_one() {
    let sandbox = Sandbox::new();
    assert!(sandbox.stdout("run -g 4096 -n 0 -o a.png").contains("1/2 pixels a cell"));
    assert!(!sandbox.stdout("run glider -o a.png --zoom 1").contains("Zoom"));
}

fn array(description: &str, values: &[u8]) -> Vec<u8> {
    let header = format!("{{{description}}}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), values].concat()
}

#[test]
fn arrays_are_written_and_read_in_any_layout() {
    let sandbox = Sandbox::new();
    for (world, bytes_each) in [("-g 300x131 --seed 1", 1), ("-g 300x131 --seed 1 --scheme hybrid", 4)] {
        let expected = sandbox.run(&format!("{world} -n 30 -o a.npy"));
        assert_eq!(sandbox.path("a.npy").metadata().unwrap().len(), 128 + 300 * 131 * bytes_each);
        assert_eq!(sandbox.run("a.npy -g 300x131 -n 0")["digest"], expected["digest"]);
    }

    let floats = [1.0f32, 0.5, -0.0, 0.0, 0.0, 2.0].map(f32::to_be_bytes);
    for (description, values) in [
        ("'descr': '|b1', 'fortran_order': False, 'shape': (2, 3)", &[1, 1, 0, 0, 0, 1][..]),
        ("'descr': '<i2', 'fortran_order': True, 'shape': (2, 3)", &[0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 255, 255]),
        ("'descr': '>f4', 'fortran_order': False, 'shape': (2, 3)", floats.as_flattened()),
    ] {
        sandbox.write("b", array(description, values));
        assert!(sandbox.stdout("run b -n 0 -o -").ends_with("\n2o$2bo!\n"), "{description}");
    }
    for (description, cause) in [
        ("'descr': '|u1', 'fortran_order': False, 'shape': (2, 4)", "cut short"),
        ("'descr': '|u1', 'fortran_order': False, 'shape': (6,)", "H×W"),
        ("'descr': '<U1', 'fortran_order': False, 'shape': (1, 1)", "not numbers"),
        ("'descr': '|u1', 'fortran_order': False, 'shape': (9999999999999, 9999999999999)", "damaged"),
    ] {
        sandbox.write("b", array(description, &[1; 6]));
        assert!(sandbox.refusal("run b").contains(cause), "{description}");
    }
    assert!(sandbox.refusal("run glider -g 1000000 -o a.npy").contains("--region"));
}

#[test]
fn waiting_for_a_world_to_settle_ends_for_a_gun_and_for_a_vast_still_life() {
    let sandbox = Sandbox::new();
    let gun = sandbox.run("gosper-glider-gun --until settled");
    assert_eq!((&gun["settled_at"], &gun["growth_period"]), (&Value::Null, &json!(30)));
    assert!(sandbox.stdout("run gosper-glider-gun --until settled").contains("never: it grows"));
    let levels: String = (4..=50).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3)).collect();
    sandbox.write("vast.mc", format!("[M2]\n**$**$\n{levels}"));
    let vast = sandbox.run("vast.mc --until settled");
    assert_eq!((&vast["settled_at"], &vast["generation"]), (&json!(0), &json!(0)));
}

#[cfg(unix)]
#[test]
fn a_signal_and_the_clock_end_a_census_and_a_last_picture_but_not_a_world_file() {
    let sandbox = Sandbox::new();
    let young = "run -g 8192 --seed 1 -n 30 --engine cpu --threads 1 -o a.tlife --force";
    for slow in ["--census c.csv", "--zoom 16 -o c.png"] {
        _ = std::fs::remove_file(sandbox.path("a.tlife"));
        let mut program = crate::sandbox::Running(sandbox.command(&format!("{young} {slow}")).spawn().unwrap());
        crate::sandbox::eventually(|| sandbox.path("a.tlife").exists());
        rustix::process::kill_process(rustix::process::Pid::from_child(&program.0), rustix::process::Signal::TERM)
            .unwrap();
        assert_eq!((program.0.wait().unwrap().code(), sandbox.files()), (Some(130), vec!["a.tlife".into()]));
    }
    let output = sandbox.command(&format!("{young} --census c.csv --for 1s")).output().unwrap();
    assert!(
        output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("c.csv was not written")
    );
}
