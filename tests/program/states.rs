//! Rules of many states, from the command line: files, marks, and rule files.

use serde_json::Value;

use crate::sandbox::{Sandbox, usable};

/// A glider, a marked cell, a history cell and a boundary that is far from them.
const HISTORY: &str = "x = 9, y = 3, rule = LifeHistory\n.A4.D$2.C4.B$3A!";
const WALLED: &str = "x = 9, y = 9, rule = LifeHistory\n.A$2.A$3A6$9F!";
const LIFE: &str = "x = 9, y = 3\n.o$2.o$3o!";
/// Each state takes the next one's place.
const CYCLE: &str = "@RULE Cycle\n@TABLE\nn_states:4\nneighborhood:oneDimensional\nsymmetries:none\n\
    var a={0,1,2,3}\nvar b={a}\n1,a,b,2\n2,a,b,3\n3,a,b,1\n@COLORS\n0 0 0 40\n1 255 0 0\n2 0 255 0\n3 0 0 255\n";

fn cells(sandbox: &Sandbox, arguments: &str) -> String {
    let rle = sandbox.stdout(&format!("run {arguments} -o -"));
    rle.lines()
        .skip_while(|line| line.starts_with(['#', 'x']))
        .collect::<String>()
        .split_inclusive('!')
        .next()
        .unwrap()
        .into()
}

fn facts(report: &Value) -> [&Value; 4] {
    ["population", "bounds", "digest", "rule"].map(|key| &report[key])
}

#[test]
fn states_survive_every_format_that_has_them() {
    let sandbox = Sandbox::new();
    for rule in ["345/2/4", "2/13/256", "WireWorld", "LifeSuper", "R2,C30,S6-9,B7-8,NC", "Bosco", "Codd"] {
        let world = format!("--rule {rule} -g 150x140 --seed 1 --engine cpu");
        sandbox.run(&format!("{world} -n 3 -o a.rle -o a.mc -o a.tlife -o a.npy -o a.png --zoom 2 --force"));
        let expected = cells(&sandbox, &format!("{world} -n 40"));
        assert!(expected.len() > 99, "{rule}");
        for name in ["a.rle", "a.mc", "a.tlife", "a.png"] {
            assert!(cells(&sandbox, &format!("{name} --until 40")) == expected, "{name} under {rule}");
        }
        assert!(cells(&sandbox, &format!("a.npy --rule {rule} -g 150x140 -n 37")) == expected, "{rule}");
    }
    sandbox.run("--rule 2/13/256 -g 20 --seed 1 -n 255 -o high.rle");
    assert!(sandbox.read("high.rle").contains("yO"));
    assert!(sandbox.notices("run a.tlife -n 0 -o a.cells").contains("the states"));
    assert!(sandbox.refusal("run a.npy --rule /2/3").contains("not one of the rule's states"));
    assert!(sandbox.refusal("run a.tlife --rule /2/3").contains("cells in state 7, and the last state of /2/3 is 2"));
}

#[test]
fn pictures_show_states_in_their_colours_on_every_engine() {
    let sandbox = Sandbox::new();
    sandbox.write("Cycle.rule", CYCLE);
    sandbox.write("a.rle", "x = 5, y = 1, rule = Cycle\nAB.CC!");
    for engine in usable(["cpu", "gpu", "reference"]) {
        sandbox.run(&format!("a.rle -n 0 --zoom 1 -o a.png --engine {engine}"));
        let pixels = image::open(sandbox.path("a.png")).unwrap().into_rgb8().into_raw();
        assert_eq!(pixels, [255, 0, 0, 0, 255, 0, 0, 0, 40, 0, 0, 255, 0, 0, 255], "{engine}");
    }
}

#[test]
fn a_black_state_is_drawn_black_and_read_back() {
    let sandbox = Sandbox::new();
    sandbox.write("Cycle.rule", CYCLE.replace("2 0 255 0", "2 0 0 0"));
    sandbox.write("a.rle", "x = 3, y = 1, rule = Cycle\nABC!");
    for engine in usable(["cpu", "gpu", "reference"]) {
        sandbox.run(&format!("a.rle -n 0 --zoom 1 -o a.png --engine {engine}"));
        let pixels = image::open(sandbox.path("a.png")).unwrap().into_rgb8().into_raw();
        assert_eq!(pixels, [255, 0, 0, 0, 0, 0, 0, 0, 255], "{engine}");
        assert_eq!(cells(&sandbox, "a.png -n 0"), "ABC!");
    }
}

#[test]
fn marks_are_kept_and_count_for_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("history.rle", HISTORY);
    sandbox.write("life.rle", LIFE);
    let life = sandbox.run("life.rle -n 4");
    assert_eq!(life["marks"], Value::Null);
    for flags in usable(["", "-o a.rle --engine cpu", "-o a.rle --engine gpu", "-o a.rle --engine reference"]) {
        let found = sandbox.run(&format!("history.rle -n 4 {flags}"));
        assert_eq!((facts(&found), &found["marks"]), (facts(&life), &"History".into()), "{flags}");
    }
    assert_eq!(cells(&sandbox, "history.rle -n 4"), ".B4.D$2BC4.B$3BA$.3A!");
    assert_eq!(sandbox.run("history.rle --rule B36/S23Super")["marks"], "Super");
}

#[test]
fn marks_are_dropped_with_a_notice_where_they_cannot_be_kept_but_a_boundary_takes_the_flag() {
    let sandbox = Sandbox::new();
    sandbox.write("history.rle", HISTORY);
    sandbox.write("walled.rle", WALLED);
    sandbox.write("life.rle", LIFE);
    assert_eq!(sandbox.run("walled.rle --topology klein -g 40")["marks"], "History");
    for flags in ["--scheme hybrid", "-o a.cells"] {
        let found = sandbox.run(&format!("history.rle {flags}"));
        assert_eq!((facts(&found), &found["marks"]), (facts(&sandbox.run(&format!("life.rle {flags}"))), &Value::Null));
        assert!(sandbox.notices(&format!("run history.rle {flags}")).contains("cannot keep the marks"), "{flags}");
        assert!(sandbox.refusal(&format!("run walled.rle {flags}")).contains("--rule B3/S23 drops them"), "{flags}");
        assert!(sandbox.notices(&format!("run walled.rle --rule Life {flags}")).contains("boundary cells"), "{flags}");
    }
    assert!(sandbox.stdout("identify history.rle").contains("xq4_153"));
    for flags in ["--census c.csv", "--until settled"] {
        assert!(sandbox.refusal(&format!("run walled.rle {flags}")).contains("--rule B3/S23 drops them"), "{flags}");
    }
    assert_eq!(sandbox.run("history.rle -n 1e12")["marks"], "History");
    // The glider dies on the wall, also when no output shows that.
    assert_ne!(sandbox.run("walled.rle -n 100")["population"], 5);
    assert_eq!(sandbox.run("walled.rle -n 100 --rule Life")["population"], 5);
    assert!(sandbox.notices("run history.rle -n 0 -o a.rle -o a.lif").contains("a.lif cannot hold the marks"));
    assert_eq!(facts(&sandbox.run("a.lif -n 0")), facts(&sandbox.run("life.rle -n 0")));
}

#[test]
fn what_other_rules_cannot_do_is_refused_with_the_reason() {
    let sandbox = Sandbox::new();
    for (flags, reason) in [
        ("--scheme hybrid", "the scheme hybrid is not supported under 345/2/4"),
        ("--census c.csv", "analysis is not supported under 345/2/4"),
        ("--until settled", "analysis"),
    ] {
        assert!(sandbox.refusal(&format!("run --rule 345/2/4 -g 50 {flags}")).contains(reason), "{flags}");
    }
    assert!(sandbox.refusal("run --rule Bosco -g 50 --topology klein").contains("twisted grid"));
    assert!(sandbox.refusal("run --rule Bosco -g 50 --topology open --engine hashlife").contains("rule with a range"));
    assert!(sandbox.refusal("run --rule Bosco -g 9").contains("each side needs 10 cells"));
    // A scheme in the settings is for the rules that can have one.
    sandbox.write("config/teralife/config.toml", "scheme = 'hybrid'");
    assert_eq!(sandbox.run("--rule 345/2/4 -g 50")["scheme"], "black");
}

#[test]
fn a_rule_file_is_found_wherever_it_may_be_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("patterns/a.rle", "x = 3, y = 1, rule = Cycle\nABC!");
    assert!(sandbox.refusal("run patterns/a.rle").contains("there is no Cycle.rule"));
    for (path, flags) in [
        ("patterns/Cycle.rule", ""),
        ("rules/Cycle.rule", "--rule-folder rules"),
        ("data/teralife/rules/Cycle.rule", ""),
        ("elsewhere/Cycle.rule", "--rule elsewhere/Cycle.rule"),
    ] {
        sandbox.write(path, CYCLE);
        assert_eq!(cells(&sandbox, &format!("patterns/a.rle -n 1 {flags}")), "BCA!", "{path}");
        sandbox.run(&format!("patterns/a.rle -n 1 {flags} -o a.tlife --force"));
        std::fs::remove_file(sandbox.path(path)).unwrap();
        // A world file has its rule in it.
        assert_eq!(cells(&sandbox, "a.tlife -n 1"), "CAB!", "{path}");
    }

    sandbox.write("patterns/Cycle.rule", CYCLE.replace("3,a,b,1", "3,a,c,1"));
    assert!(sandbox.refusal("run patterns/a.rle").contains("Cycle.rule: line 10: \"c\" is neither"));
    sandbox.write("patterns/b.rle", "x = 3, y = 1, rule = ../Cycle\nABC!");
    sandbox.write("Cycle.rule", CYCLE);
    sandbox.refusal("run patterns/b.rle");
}

#[test]
fn a_users_rule_file_beats_a_name_unless_it_says_the_same() {
    let sandbox = Sandbox::new();
    sandbox.write("Maze.rule", CYCLE.replace(":4\nneighborhood", "=4\nneighbourhood"));
    sandbox.write("a.rle", "x = 3, y = 1, rule = Maze\nABC!");
    assert_eq!(cells(&sandbox, "a.rle -n 1"), "BCA!");
    assert_eq!(sandbox.run("--rule Maze -g 9 --seed 1")["rule"], "Maze");
    let table = "@TABLE\nn_states:2\nneighborhood:Moore\nsymmetries:permute\n";
    let deaths = (0..=8).map(|count| format!("1{:0<8}0\n", "1".repeat(count)));
    sandbox.write("Seeds.rule", format!("{table}0110000001\n{}", String::from_iter(deaths)));
    assert_eq!(sandbox.run("--rule Seeds -g 9 --seed 1 --scheme hybrid")["rule"], "B2/S");
}

#[test]
fn a_diagram_of_marks_alone_can_be_converted() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", "x = 3, y = 1, rule = LifeHistory\n3D!");
    assert_eq!(cells(&sandbox, "a.rle -n 0"), "3D!");
}

#[test]
fn a_letter_after_x_is_skipped_as_in_golly_with_a_notice() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", "x = 4, y = 1, rule = LifeSuper\nAYXpA!");
    assert_eq!(cells(&sandbox, "a.rle -n 0"), "AXpA!");
    assert!(sandbox.notices("run a.rle -n 0").contains("line 2: Y and Z are not states"));
}

#[test]
fn a_rule_that_comes_in_an_rle_file_goes_with_it() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", format!("x = 3, y = 1, rule = Cycle:T9,9\nABC!\n\n{CYCLE}"));
    sandbox.run("a.rle -n 1 -o b.rle");
    sandbox.stdout("patterns save Mine b.rle");
    assert_eq!([cells(&sandbox, "b.rle -n 1"), cells(&sandbox, "Mine -n 1")], ["CAB!"; 2]);
    for name in ["a.mc", "c.rle.gz"] {
        assert!(sandbox.notices(&format!("run a.rle -n 1 -o {name}")).contains("which Golly finds only"));
        assert_eq!(cells(&sandbox, &format!("{name} -n 1")), "CAB!");
    }
    sandbox.write("b.rle", format!("x = 3, y = 1, rule = Cycle\nABC!\n{CYCLE}@NAMES\n\x1b]0;title\x07"));
    assert!(!sandbox.stdout("run b.rle -o -").replace('\n', "").contains(char::is_control));
    sandbox.write("rules/Cycle.RULE", CYCLE);
    assert_eq!(sandbox.run("--rule rules/Cycle.RULE -g 9")["rule"], "Cycle");
    sandbox.write("a.rle", format!("x = 3, y = 1, rule = Cycle\nABC!\n\n{}", CYCLE.replace(":4", ":3")));
    assert!(sandbox.refusal("run a.rle").contains("a.rle: line 9: there is no state 3"));
}

#[test]
fn a_world_of_states_that_outgrows_its_memory_stops_whole() {
    let sandbox = Sandbox::new();
    let world = "--rule /2/3 -g 64 --topology open --seed 1";
    for engine in usable(["cpu", "gpu"]) {
        let flags = format!("run {world} -n 9999 --max-memory 2M --engine {engine} -o a.tlife --force");
        assert_eq!(sandbox.command(&flags).output().unwrap().status.code(), Some(1));
        let stopped = sandbox.run("a.tlife -n 0");
        assert!(stopped["generation"].as_u64().unwrap() > 99);
        assert_eq!(stopped["digest"], sandbox.run(&format!("{world} -n {}", stopped["generation"]))["digest"]);
    }
}

#[test]
fn gollys_files_of_built_in_rules_leave_them_built_in() {
    let sandbox = Sandbox::new();
    for rule in ["WireWorld", "Life"] {
        sandbox.run(&format!("--rule {rule} --rule-folder /usr/share/golly/Rules -g 9 -n 0 -o a.rle"));
        assert!(!sandbox.read("a.rle").contains("@RULE"), "{rule}");
    }
}

#[test]
fn marks_stay_wherever_an_output_can_hold_them() {
    let sandbox = Sandbox::new();
    sandbox.write("block.rle", "x = 5, y = 2, rule = LifeHistory\n2C2.D$2C!");
    sandbox.write("config/teralife/config.toml", "scheme = 'hybrid'");
    for flags in ["-n 1100000", "--until settled", "--census c.csv"] {
        assert_eq!(cells(&sandbox, &format!("block.rle {flags}")), "2C2.D$2C!", "{flags}");
    }
    assert!(sandbox.read("c.csv").ends_with("xs4_33,Block,1\n,unsettled,0\n"));
    let levels: String = (4..=14).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 1)).collect();
    sandbox.write("vast.mc", format!("[M2]\n#R LifeHistory\n1 3 3 3 3\n2 1 0 0 0\n3 2 0 0 0\n{levels}"));
    assert_eq!(sandbox.run("vast.mc -n 0 -o a.tlife")["marks"], "History");
}

#[test]
fn pictures_of_hexagons_and_triangles_read_back_at_any_close_zoom() {
    let sandbox = Sandbox::new();
    for (rule, scheme) in [("B2/S34H", "hybrid"), ("34/2/5H", "black"), ("R1,C3,S3-5,B4,NL", "black")] {
        let world = format!("--rule {rule} --scheme {scheme} -g 42x31 --topology open --seed 3 -n 2");
        for framing in ["", "--zoom 4", "--zoom 5.3", "--size 700x300", "--zoom 2"] {
            let expected = sandbox.run(&format!("{world} {framing} -o a.png --force"));
            assert_eq!(facts(&sandbox.run("a.png -n 0")), facts(&expected), "{rule} {framing}");
        }
    }
}

#[test]
fn icons_tell_states_of_one_colour_apart_and_go_with_the_world() {
    let sandbox = Sandbox::new();
    let icons = "@COLORS\n0 0 0 40\n1 9 200 9\n2 9 200 9\n@ICONS\nXPM\n\"2 4 2 1\"\n\". c #000000\"\n\"A c #FFFFFF\"\n\"A.\"\n\"..\"\n\"..\"\n\".A\"\n";
    sandbox
        .write("a.rle", format!("x = 2, y = 1, rule = Cycle\nAB!\n{}{icons}", CYCLE.split("@COLORS").next().unwrap()));
    sandbox.run("a.rle -n 0 -o a.tlife");
    let lit = |flags: &str| {
        sandbox.run(&format!("a.tlife -n 0 {flags} -o a.png --force"));
        let picture = image::open(sandbox.path("a.png")).unwrap().into_rgba8();
        let quarter = picture.width() / 4;
        let row = |y: u32| {
            (0..4).map(|x| if picture[(x * quarter + 1, y * quarter + 1)][1] == 200 { 'O' } else { '.' }).collect()
        };
        [0, 1].map::<_, String>(row).join("/")
    };
    assert_eq!(
        [lit("--zoom 8"), lit("--zoom 6 --icons"), lit("--zoom 8 --icons")],
        ["OOOO/OOOO", "OOOO/OOOO", "O.../...O"]
    );
}
