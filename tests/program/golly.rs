//! Comparisons with `bgolly`, from Debian's `golly` package, and on the patterns installed with it.

use std::path::{Path, PathBuf};
use std::process::Command;

use teralife::World;

use crate::sandbox::{Sandbox, succeeded};

const GOLLY: &str = "/usr/share/golly";
/// On tiles each takes over a gigabyte, so they are compared by population, on HashLife.
const LARGEST: [&str; 2] = ["metapixel-p216-gun.mc.gz", "metapixel-parity64.mc.gz"];

fn bgolly(algorithm: &str, generation: u64) -> Command {
    let mut command = Command::new("bgolly");
    command.args(["-a", algorithm, "-s", &format!("{GOLLY}/Rules/"), "-m", &generation.to_string()]);
    command
}

/// The cells of an RLE text as (y, x, state), from the corner of their box, because Golly writes no position.
pub type Shape = Vec<(i64, i64, u32)>;

pub fn shape(rle: &str) -> Shape {
    let body = rle.lines().filter(|line| !line.starts_with(['#', 'x']) || !line.contains(['#', '=']));
    let mut cells = Vec::new();
    let [mut x, mut y, mut count, mut prefix] = [0; 4];
    for symbol in body.flat_map(str::bytes).take_while(|&symbol| symbol != b'!') {
        match symbol {
            b'0'..=b'9' => count = 10 * count + i64::from(symbol - b'0'),
            b'p'..=b'y' => prefix = 24 * i64::from(symbol - b'o'),
            b'$' => [x, y, count] = [0, y + count.max(1), 0],
            b'b' | b'.' => [x, count] = [x + count.max(1), 0],
            _ => {
                let state = if symbol == b'o' { 1 } else { prefix as u32 + u32::from(symbol - b'@') };
                cells.extend((x..x + count.max(1)).map(|x| (y, x, state)));
                [x, count, prefix] = [x + count.max(1), 0, 0];
            }
        }
    }
    at_corner(cells)
}

fn at_corner(cells: Shape) -> Shape {
    let top = cells.iter().map(|cell| cell.0).min().unwrap_or(0);
    let left = cells.iter().map(|cell| cell.1).min().unwrap_or(0);
    cells.into_iter().map(|(y, x, state)| (y - top, x - left, state)).collect()
}

pub fn by_golly(sandbox: &Sandbox, input: &Path, algorithm: &str, generation: u64) -> Shape {
    succeeded(
        bgolly(algorithm, generation)
            .args(["-q", "-q", "-o"])
            .arg(sandbox.path("golly.rle"))
            .arg(input)
            .output()
            .expect("bgolly is installed"),
    );
    shape(&sandbox.read("golly.rle"))
}

#[test]
fn soups_on_every_topology_evolve_as_in_golly() {
    let sandbox = Sandbox::new();
    for (seed, world) in
        ["-g 300x200 --topology open", "-g 257x130 --topology closed", "-g 256", "-g 131x65 --rule B36/S23"]
            .iter()
            .enumerate()
    {
        sandbox.run(&format!("{world} --seed {seed} -n 0 -o start.rle"));
        let expected = by_golly(&sandbox, &sandbox.path("start.rle"), "QuickLife", 333);
        assert!(expected.len() > 100);
        for engine in ["gpu", "cpu"] {
            assert_eq!(
                shape(&sandbox.stdout(&format!("run {world} --seed {seed} -n 333 --engine {engine} -o -"))),
                expected,
                "{world}"
            );
        }
    }
}

#[test]
fn soups_of_many_states_evolve_as_in_golly() {
    let sandbox = Sandbox::new();
    let rules = [
        "JvN29:T200,200",
        "Nobili32:K200*,200",
        "Hutton32:S200",
        "345/2/4:C140,131",
        "/2/3:K20,140*+1",
        "WireWorld:S131",
    ];
    for rule in rules {
        let algorithm = algorithm_for(rule.split(':').next().unwrap(), Path::new("start.rle"));
        // Crossings need cells on all four sides.
        let density = if algorithm == "JvN" { 0.9 } else { 0.3 };
        sandbox.run(&format!("--rule {rule} --random {density} --seed 1 -n 0 -o start.rle --force"));
        let expected = by_golly(&sandbox, &sandbox.path("start.rle"), algorithm, 12);
        assert!(expected.len() > 100, "{rule}");
        for engine in ["gpu", "cpu"] {
            assert!(
                shape(&sandbox.stdout(&format!("run start.rle -n 12 --engine {engine} -o -"))) == expected,
                "{rule}"
            );
        }
    }
}

#[test]
fn golly_reads_what_is_written() {
    let sandbox = Sandbox::new();
    sandbox.run("-g 200x150 --topology open --seed 1 -n 0 -o soup.rle");
    for (source, names) in [
        ("soup.rle", &["a.rle", "a.cells", "a.lif", "a.mc"][..]),
        ("gosper-glider-gun", &["a.rle", "a.cells", "a.lif", "a.mc"]),
        ("soup.rle --rule B36/S23", &["a.rle", "a.lif", "a.mc"]),
    ] {
        let expected = shape(&sandbox.stdout(&format!("run {source} -n 50 -o -")));
        for name in names {
            sandbox.run(&format!("{source} -n 0 -o {name}"));
            assert_eq!(by_golly(&sandbox, &sandbox.path(name), "HashLife", 50), expected, "{name} of {source}");
        }
    }
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().expect("golly is installed").map(|file| file.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

/// Of those that `bgolly` has, the one for a rule as Teralife spells it.
fn algorithm_for(rule: &str, path: &Path) -> &'static str {
    match rule {
        "JvN29" | "Nobili32" | "Hutton32" => "JvN",
        _ if rule.contains(',') => "Larger than Life",
        _ if rule.matches('/').count() == 2 && !rule.starts_with("MAP") => "Generations",
        _ if name(path).starts_with("Banks") || !(rule.contains('/') || rule.starts_with("W2")) => "RuleLoader",
        _ if name(path).contains(".mc") && !name(path).ends_with(".mcl") => "HashLife",
        _ => "QuickLife",
    }
}

#[test]
fn gollys_patterns_evolve_as_in_golly_or_are_refused_by_name() {
    let sandbox = Sandbox::new();
    let [mut of_two_states, mut of_more] = [0, 0];
    let mut refusals = Vec::new();
    let files = files_under(&Path::new(GOLLY).join("Patterns"));
    let is_pattern = |name: &str| !name.ends_with(".lua") && !name.ends_with(".zip") && !LARGEST.contains(&name);
    for path in files.iter().filter(|path| is_pattern(name(path))) {
        let run = |generations: u64| {
            let flags = format!("run --engine cpu --max-memory 1G -n {generations} -o ours.rle --json");
            sandbox.command(&flags).arg(path).output().unwrap()
        };
        let output = run(30);
        let notices = String::from_utf8_lossy(&output.stderr).into_owned();
        if output.status.code() == Some(2) {
            refusals.push(notices);
            continue;
        }
        let mut report: serde_json::Value = serde_json::from_str(&succeeded(output)).unwrap();
        let is_history = report["marks"] == "History" || notices.contains("LifeHistory");
        let algorithm = algorithm_for(if is_history { "LifeHistory" } else { report["rule"].as_str().unwrap() }, path);
        if matches!(algorithm, "QuickLife" | "HashLife") {
            report = serde_json::from_str(&succeeded(run(100))).unwrap();
            of_two_states += 1;
        } else {
            of_more += 1;
        }
        let mut expected = by_golly(&sandbox, path, algorithm, report["generation"].as_u64().unwrap());
        if notices.contains("cannot keep the marks") {
            expected =
                at_corner(expected.into_iter().filter(|cell| cell.2 % 2 == 1).map(|(y, x, _)| (y, x, 1)).collect());
        }
        assert!(shape(&sandbox.read("ours.rle")) == expected, "{}", path.display());
    }
    let count =
        |causes: &[&str]| refusals.iter().filter(|text| causes.iter().any(|cause| text.contains(cause))).count();
    assert_eq!(count(&["--max-memory"]), refusals.len(), "{refusals:#?}");
    assert_eq!((of_two_states + LARGEST.len(), of_more, refusals.len()), (201, 139, 1));
}

#[test]
fn gollys_archives_hold_what_unpacking_them_gives() {
    let sandbox = Sandbox::new();
    let mut compared = 0;
    for path in files_under(&Path::new(GOLLY).join("Patterns")).iter().filter(|path| name(path).ends_with(".zip")) {
        let folder = sandbox.path(name(path));
        zip::ZipArchive::new(std::fs::File::open(path).unwrap()).unwrap().extract(&folder).unwrap();
        let files = files_under(&folder);
        let rules =
            files.iter().find(|file| name(file).ends_with(".rule")).map_or(&*folder, |file| file.parent().unwrap());
        let digest = |pattern: &Path, rules: &Path| {
            let output = sandbox.command("run -n 8 --json --rule-folder").args([rules, pattern]).output().unwrap();

            serde_json::from_str::<serde_json::Value>(&succeeded(output)).unwrap()["digest"].clone()
        };
        for file in files.iter().filter(|file| [".rle", ".mc"].iter().any(|end| name(file).ends_with(end))) {
            let member = path.join(file.strip_prefix(&folder).unwrap());
            assert_eq!(digest(&member, &sandbox.path("")), digest(file, rules), "{}", member.display());
            compared += 1;
        }
    }
    assert!(compared > 10);
}

#[test]
fn gollys_largest_patterns_have_its_populations() {
    for name in LARGEST {
        let path = Path::new(GOLLY).join("Patterns/HashLife").join(name);
        let mut world = World::builder().open(&path).unwrap();
        world.step(100).unwrap();
        let report = succeeded(bgolly("HashLife", world.generation()).args(["-i", "100"]).arg(&path).output().unwrap())
            .replace(',', "");
        assert_eq!(report.lines().last().unwrap(), format!("{}: {}", world.generation(), world.population()));
    }
}
