//! Every family of rules and every grid, against Golly.

use serde_json::{Value, json};

use crate::golly::{by_golly, shape};
use crate::sandbox::{Sandbox, usable};

/// Random squares, centred on the origin, and what Golly 5.1 makes of them.
const KNOWN: &str = include_str!("../rules.tsv");

#[test]
fn known_results_hold_on_every_engine() {
    let sandbox = Sandbox::new();
    for row in KNOWN.lines().skip(1) {
        let [rule, side, generations, start, end] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let corner = -side.parse::<i64>().unwrap() / 2;
        sandbox.write(
            "start.rle",
            format!("#CXRLE Pos={corner},{corner}\nx = {side}, y = {side}, rule = {rule}\n{start}"),
        );
        for engine in usable(["reference", "cpu", "gpu", "hashlife"]) {
            let job = format!("run start.rle -n {generations} --engine {engine} -o -");
            if engine == "hashlife" && (rule.starts_with('R') || rule.contains(':')) {
                assert!(sandbox.refusal(&job).contains("HashLife cannot run this world"));
                continue;
            }
            let found = sandbox.stdout(&job);
            assert_eq!(shape(&found), shape(end), "{rule} on {engine}");
        }
    }
}

fn random_counts(random: &mut fastrand::Rng, counts: std::ops::RangeInclusive<usize>, has_letters: bool) -> String {
    const LETTERS: [&str; 5] = ["", "ce", "aceikn", "aceijknqry", "aceijknqrtwyz"];
    let mut text = String::new();
    for count in counts {
        if random.bool() {
            let letters: String =
                LETTERS[count.min(8 - count)].chars().filter(|_| has_letters && random.bool()).collect();
            let minus = if !letters.is_empty() && random.bool() { "-" } else { "" };
            text += &format!("{count}{minus}{letters}");
        }
    }
    text
}

fn random_rule(random: &mut fastrand::Rng, family: usize) -> String {
    let (most, suffix) = [(8, ""), (8, ""), (6, "H"), (4, "V"), (0, ""), (0, "")][family];
    match family {
        4 => format!("W{}", random.u8(..) & !1),
        5 => {
            let length = random.choice([85, 85, 21, 5]).unwrap();
            format!("MAP{}A", (0..length).map(|_| random.alphanumeric()).collect::<String>())
        }
        _ => {
            let [birth, survival] = [(); 2].map(|()| random_counts(random, 0..=most, family == 1));
            format!("B{birth}/S{survival}{suffix}")
        }
    }
}

#[test]
fn random_rules_on_random_grids_evolve_and_are_spelled_as_in_golly() {
    let sandbox = Sandbox::new();
    let grids = ["", ":Pw,h", ":Tw,h", ":Tw+s,h", ":Tw,h-s", ":T0,h", ":Tw,0", ":P0,h", ":Kw*,h", ":Kw,h*"];
    let grids = [&grids[..], &[":Kw*+1,h", ":Kw,h*+1", ":Cw,h", ":Sw"]].concat();
    let mut alive = 0;
    for (seed, (grid, family)) in (0..).zip(grids.iter().flat_map(|grid| (0..6).map(move |family| (grid, family)))) {
        let random = &mut fastrand::Rng::with_seed(seed);
        let [width, height] = [(); 2].map(|()| 2 * random.choice([2, 3, 8, 20, 67, 131]).unwrap());
        // Golly shifts a twisted edge only if its length is even.
        let odd = if grid.contains("+1") { 0 } else { random.u32(..2) };
        let (width, height) = (width + odd, height - odd);
        let shift = random.u32(1..width.min(height)).to_string();
        let suffix = grid.replace('w', &width.to_string()).replace('h', &height.to_string()).replace('s', &shift);
        let rule = random_rule(random, family) + &suffix;
        let size = if *grid == ":Sw" { width.to_string() } else { format!("{width}x{height}") };
        let topology = if grid.is_empty() { "--topology open" } else { "" };
        let world = format!("--rule {rule} -g {size} {topology} --seed {seed} --engine cpu");
        let generations = random.u64(20..50);

        sandbox.run(&format!("{world} -n 0 -o start.rle"));
        let expected = by_golly(&sandbox, &sandbox.path("start.rle"), "QuickLife", generations);
        assert_eq!(shape(&sandbox.stdout(&format!("run {world} -n {generations} -o -"))), expected, "{world}");
        let rule_in = |name: &str| sandbox.read(name).split_once("rule = ").unwrap().1.lines().next().map(String::from);
        assert_eq!(rule_in("start.rle"), rule_in("golly.rle"));
        alive += usize::from(!expected.is_empty());
    }
    assert!(alive > 5 * grids.len());
}

#[test]
fn random_generations_and_ranges_evolve_and_are_spelled_as_in_golly() {
    let sandbox = Sandbox::new();
    let mut alive = 0;
    for seed in 0..36 {
        let random = &mut fastrand::Rng::with_seed(seed as u64);
        let states = random.choice([3, 4, 30, 256]).unwrap();
        let (rule, algorithm) = if seed % 2 == 0 {
            let (most, suffix) = [(8, ""), (8, ""), (6, "H"), (4, "V")][seed / 2 % 4];
            let has_letters = seed / 2 % 4 == 1;
            let [survival, birth] = [0, 1].map(|first| random_counts(random, first..=most, has_letters));
            (format!("{survival}/{birth}/{states}{suffix}"), "Generations")
        } else {
            let range: u32 = random.choice([1, 2, 7, 16, 17, 50]).unwrap();
            let [low, high] = [range * range / 4 + 1, 2 * range * (range + 1)];
            let shape = ["M", "N", "C"][seed / 2 % 3];
            let states = random.choice([0, 0, states]).unwrap();
            (
                format!("R{range},C{states},M{},S{low}..{},B{low}..{},N{shape}", seed / 2 % 2, high / 2, high / 2),
                "Larger than Life",
            )
        };
        let grid = ["--topology open -g 90x70", "--topology closed -g 141x130", "-g 131x259"][seed / 6 % 3];
        let world = format!("--rule {rule} {grid} --seed {seed} --random 0.2");
        sandbox.run(&format!("{world} -n 0 -o start.rle"));
        let expected = by_golly(&sandbox, &sandbox.path("start.rle"), algorithm, 5);
        for engine in usable(["cpu", "gpu"]) {
            assert!(
                shape(&sandbox.stdout(&format!("run {world} -n 5 --engine {engine} -o -"))) == expected,
                "{world} on {engine}"
            );
        }
        let rule_in = |name: &str| sandbox.read(name).split_once("rule = ").unwrap().1.lines().next().map(String::from);
        assert_eq!(rule_in("start.rle"), rule_in("golly.rle"));
        alive += usize::from(!expected.is_empty());
    }
    assert!(alive > 27, "{alive}");
}

#[test]
fn a_world_under_b0_resumes_from_an_odd_generation() {
    let sandbox = Sandbox::new();
    let world = "--rule B02a3/S1c4 -g 40 --topology open --seed 1";
    let expected = sandbox.run(&format!("{world} -n 50"));
    sandbox.run(&format!("{world} -n 7 -o a.tlife -o a.rle -o a.mc -o a.png --zoom 1"));
    for name in ["a.tlife", "a.rle", "a.mc", "a.png"] {
        for engine in usable(["cpu", "gpu", "hashlife"]) {
            let found = sandbox.run(&format!("{name} --until 50 --engine {engine}"));
            assert_eq!(found["digest"], expected["digest"], "{name} on {engine}");
        }
    }
    assert!(sandbox.refusal("run a.tlife -n 0 -o a.lif").contains("cannot hold an odd generation"));
    assert!(sandbox.notices("patterns save Odd a.tlife").contains("its generation, 7"));
    assert!(!sandbox.notices("run a.tlife -n 1 -o a.lif").contains("odd"));
}

#[test]
fn every_grid_is_reported_and_kept_in_a_world_file() {
    let sandbox = Sandbox::new();
    for (flags, topology, size) in [
        ("--rule Life:K30*+1,20", "klein", json!([30, 20])),
        ("--rule Life:K30*+1,20 -g 40x10", "klein", json!([40, 10])),
        ("--topology klein -g 30x20", "klein", json!([30, 20])),
        ("--rule Life:C30,20", "cross-surface", json!([30, 20])),
        ("--rule Life:S30", "sphere", json!([30, 30])),
        ("--rule Life:T30-5,20", "wrap", json!([30, 20])),
        ("--rule Life:T20,0", "tube", json!([20, null])),
        ("--rule Life:T20,0 --topology tube", "tube", json!([20, null])),
        ("--topology tube -g 50x20", "tube", json!([null, 20])),
        ("--rule Life:P0,20", "closed", json!([null, 20])),
    ] {
        let world = format!("{flags} --seed 1 --scheme hybrid");
        sandbox.run(&format!("{world} -n 9 -o a.tlife -o a.png -o a.gif --force"));
        let found = sandbox.run("a.tlife -n 31");
        let sides: Value = json!([found["grid_size"]["width"], found["grid_size"]["height"]]);
        assert_eq!((found["topology"].as_str(), sides), (Some(topology), size), "{flags}");
        assert_eq!(found["digest"], sandbox.run(&format!("{world} -n 40 --engine reference"))["digest"], "{flags}");
    }
    assert!(sandbox.refusal("run --topology sphere -g 30x20").contains("square"));
}

#[test]
fn a_map_survives_a_file_with_its_case_and_padding() {
    let sandbox = Sandbox::new();
    for (rule, expected) in
        [("MAPa+/Zbw==", "MAPa+/Zbw"), ("MAPa+/Zbw==:T9,9", "MAPa+/Zbw"), ("MAPbo3boA", "MAPbo3boA")]
    {
        sandbox.write("a.rle", format!("x = 3, y = 1, rule = {rule}\n3o!"));
        assert_eq!(sandbox.run("a.rle -n 0 -o a.mc -o a.lif")["rule"], expected);
        assert!(["a.mc", "a.lif"].iter().all(|name| sandbox.run(&format!("{name} -n 0"))["rule"] == expected));
    }
}
