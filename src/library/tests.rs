use pollster::FutureExt;

use std::fs;

use super::*;
use crate::colour::Rgb;
use crate::format::{Header, Hints};
use crate::geometry::{Grid, Isometry, Point, Rect};
use crate::pattern::Cell;
use crate::pattern::Pattern;
use crate::testing::{Blocking, cpu, picture, plenty, random_pattern, seeds, world_of};
use crate::world::{World, WorldFactory, WorldOptions};

/// The word after `phrase` in a description.
fn after<'a>(description: &'a str, phrase: &str) -> Option<&'a str> {
    Some(description.split_once(phrase)?.1.split_whitespace().next()?.trim_end_matches(['.', ',']))
}

fn number(description: &str, phrase: &str) -> Option<u64> {
    after(description, phrase)?.parse().ok()
}

/// How far a pattern has moved after some generations, along each axis, by its description.
fn travel(description: &str, generations: u64) -> [i64; 2] {
    let (cells, per) = after(description, "ly at ").unwrap().split_once("c/").unwrap();
    let distance = |cells: &str| (generations * cells.parse().unwrap_or(1) / per.parse::<u64>().unwrap()) as i64;
    match cells.trim_matches(['(', ')']).split_once(',') {
        Some((long, short)) => [distance(short), distance(long)],
        None => [if description.contains("diagonally") { distance(cells) } else { 0 }, distance(cells)],
    }
}

fn sorted(offset: Point) -> [i64; 2] {
    [offset.abs().min_element(), offset.abs().max_element()]
}

fn run(world: &mut World, generations: u64) -> Pattern {
    world.step(generations).unwrap();
    world.uncoloured_cells(None).block_on().unwrap()
}

/// The first generation at which the pattern has its shape again, and how far it has moved.
fn recurrence(world: &mut World) -> (u64, [i64; 2]) {
    let start = run(world, 0);
    let corner = start.bounds().unwrap().min;
    let period = (1..100).find(|_| run(world, 1).placed_at(corner) == start).unwrap();
    (period, sorted(world.bounds().unwrap().unwrap().min - corner))
}

/// For each of the next generations, its population and how many of its cells are alive 12 later.
/// Ash and gliders repeat both every 12 generations.
fn pulse(world: &mut World) -> Vec<(u64, usize)> {
    let cells = |steps| run(world, steps).cells().map(|(cell, _)| cell).collect::<rustc_hash::FxHashSet<_>>();
    let generations: Vec<_> = [0].into_iter().chain([1; 200]).map(cells).collect();
    generations.iter().zip(&generations[12..]).map(|(now, later)| (now.len() as u64, (now & later).len())).collect()
}

fn evolved(cells: &Pattern, generations: u64) -> Pattern {
    run(&mut world_of(&cpu(), Grid::Open, cells.clone()), generations)
}

/// Which way these cells go, if they are a glider.
fn heading(cells: &Pattern) -> Option<Point> {
    let later = evolved(cells, 4);
    let way = later.bounds()?.min - cells.bounds()?.min;
    (cells.population() == 5 && way.abs() == Point::ONE && later == cells.clone().moved(way)).then_some(way)
}

/// The Herschel among the cells that no other cell touches.
fn herschel_in(cells: &Pattern) -> Pattern {
    let turned = Isometry::ALL.map(|isometry| picture("O/O.O/OOO/..O").transformed(isometry));
    let mut places =
        cells.bounds().unwrap().points().flat_map(|corner| turned.clone().map(|one| one.placed_at(corner)));
    let is_alone = |herschel: &Pattern| {
        let mut around = herschel.cells().flat_map(|(cell, _)| Rect::spanning(cell, cell).grown(1).points());
        around.all(|cell| cells.get(cell) == herschel.get(cell))
    };
    places.find(is_alone).unwrap_or_default()
}

/// For an eater, a reflector or a conduit, which comes with a signal on its way in.
fn prove_circuit(description: &str, start: &Pattern) -> bool {
    // A multiple of every period, and long enough for gliders to leave.
    const WHILE: u64 = 840;
    let site = start.bounds().unwrap().grown(4);
    let mut late = evolved(start, WHILE);
    if let Some(generations) = number(description, "passes on in") {
        let passed = evolved(start, generations);
        let output = herschel_in(&passed);
        late = evolved(&passed.without(&output), WHILE);
        let conduit = start.without(&herschel_in(start));
        let gliders = late.without(&conduit).population();
        return !output.is_empty()
            && late.cropped(site) == conduit
            && Some(gliders) == number(description, "lets off").map(|count| 5 * u128::from(count));
    }
    let device = late.clone().cropped(site);
    let glider = start.without(&device);
    let period = recurrence(&mut world_of(&cpu(), Grid::Open, device.clone())).0;
    let Some(way_in) = heading(&glider) else { return false };
    if !device.without(start).is_empty() || period != number(description, "of period").unwrap_or(1) {
        return false;
    }
    if let Some(cells) = number(description, "eater of") {
        return late == device && cells == device.cell_count();
    }
    let degrees = heading(&late.without(&device)).map(|way_out| (90 - 45 * way_in.dot(way_out)) as u64);
    let gap = number(description, "follow after").unwrap();
    let mut two = evolved(start, gap);
    two.paste(&glider);
    let both_out = evolved(&two, WHILE - gap);
    degrees == number(description, "turns by")
        && both_out.population() == late.population() + 5
        && both_out.cropped(site) == device
}

fn prove(description: &str, world: &mut World) -> bool {
    if description.contains(", shown with a") {
        prove_circuit(description, &run(world, 0))
    } else if let Some(cells) = number(description, "still life of") {
        (world.population(), recurrence(world)) == (u128::from(cells), (1, [0, 0]))
    } else if let Some(period) = number(description, "oscillator of period") {
        recurrence(world) == (period, [0, 0])
    } else if let Some(period) = number(description, "spaceship of period") {
        recurrence(world) == (period, travel(description, period))
    } else if let Some(period) = number(description, "a glider every") {
        let gun = world.bounds().unwrap().unwrap();
        let [early, late] = [10 * period, period].map(|generations| run(world, generations));
        late.population() == early.population() + 5 && late.cropped(gun) == early.cropped(gun)
    } else if description.contains("puffer that moves") {
        // Far from the start, the front looks the same as it did, and leaves more behind it.
        const WHILE: u64 = 10_080;
        let [early, late] = [WHILE, WHILE].map(|generations| run(world, generations));
        let [side, ahead] = travel(description, WHILE);
        let turns = [[1, 1], [1, -1], [-1, 1], [-1, -1]].map(Point::from);
        let mut offsets =
            turns.into_iter().flat_map(|turn| [Point::new(side, ahead) * turn, Point::new(ahead, side) * turn]);
        let front = |pattern: &Pattern, at: Point| {
            pattern.clone().cropped(Rect::centred(Point::splat(100)).moved(at)).moved(-at)
        };
        late.population() > early.population()
            && offsets
                .any(|offset| !front(&early, offset).is_empty() && front(&early, offset) == front(&late, 2 * offset))
    } else if description.contains("square of time") {
        let [a, b, c] = [1024, 1024, 2048].map(|generations| run(world, generations).population() as f64);
        (3.0..4.5).contains(&((c - b) / (b - a)))
    } else if let Some(lifespan) = number(description, "Settles at generation") {
        world.step(lifespan - 1).unwrap();
        let counts = pulse(world);
        let is_steady = |counts: &[(u64, usize)]| counts.iter().zip(&counts[12..]).all(|(a, b)| a == b);
        Some(counts[1].0) == number(description, " with ") && is_steady(&counts[1..]) && !is_steady(&counts)
    } else {
        false
    }
}

#[test]
fn every_built_in_pattern_does_what_its_description_says() {
    let index = main_index(&Saved::none()).unwrap();
    let factory = WorldFactory::new(crate::world::Scheduler::fixed(cpu()), plenty(), WorldOptions::default());
    assert!(index.patterns().len() >= 120);
    assert_eq!(index.patterns().len(), BUILT_IN.dirs().map(|folder| folder.files().count() - 1).sum::<usize>());
    let mut false_claims = Vec::new();
    for (label, location) in index.patterns() {
        let document = location.document(&Hints::default(), &plenty()).unwrap();
        assert_eq!(document.header.notes.name.as_deref(), Some(label));
        let description = document.header.notes.description();
        if !prove(&description, &mut factory.load(document).block_on().unwrap()) {
            false_claims.push(label);
        }
    }
    assert_eq!(false_claims, [""; 0]);
}

#[test]
fn a_pattern_is_found_by_name_and_a_near_miss_gets_a_suggestion() {
    let find = |name: &str| {
        find(name.as_ref(), &Hints::default(), &plenty(), &Saved::none()).map(|found| found.header.notes.name.unwrap())
    };
    for name in ["gosper-glider-gun", "Gosper glider gun", "GOSPER_GLIDER_GUN"] {
        assert_eq!(find(name).unwrap(), "Gosper glider gun");
    }
    assert_eq!(find("lwss").unwrap(), "Lightweight spaceship");
    assert_eq!(find("xq4_153").unwrap(), "xq4_153");
    assert!(find("acron").unwrap_err().to_string().to_lowercase().contains("did you mean \"acorn\""));
    assert!(find("zzzzzz").unwrap_err().to_string().contains("teralife patterns"));
}

#[test]
fn a_search_takes_a_part_of_a_name_an_alias_a_period_or_a_discoverer() {
    let index = main_index(&Saved::none()).unwrap();
    let found = |text: &str| search(&index, text).into_iter().map(|(label, _)| label).collect::<Vec<_>>();
    assert_eq!(found(" LWSS"), ["Lightweight spaceship"]);
    assert_eq!(found("p30"), ["Eureka", "Buckaroo", "Two-tone gun", "Queen bee shuttle", "Gosper glider gun"]);
    assert_eq!(found("eater")[..2], ["Eater", "Eater 1"]);
    assert_eq!(found("playle"), ["AK-94", "Snark"]);
    assert_eq!(found("p8 bum"), ["P8 bumper"]);

    let mut all: Vec<String> = names(&index)
        .chain(aliases(&index))
        .map(|(name, location)| simplified(&name) + " " + &location.stem())
        .collect();
    all.sort();
    all.dedup();
    let name = |line: &String| line.split(' ').next().map(String::from);
    assert_eq!(all.windows(2).find(|pair| name(&pair[0]) == name(&pair[1])), None, "one name for two patterns");
}

fn open_index(files: &[(&str, &str)]) -> Result<Vec<String>> {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("sub")).unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let Opened::Index(index) = Location::Disk(folder.path().join(files[0].0)).open(&Hints::default(), &plenty())?
    else {
        panic!()
    };
    let cells = |location: &Location| {
        location
            .document(&Hints::default(), &plenty())
            .unwrap()
            .cells
            .place(Grid::Open, &plenty())
            .unwrap()
            .population()
    };
    Ok(index
        .patterns()
        .iter()
        .map(|(label, location)| format!("{}/{label}/{}", index.title, cells(location)))
        .collect())
}

#[test]
fn indexes_nest_and_name_files_relative_to_themselves() {
    let top = ("top", "\u{feff}# index: Mine\r\n# a comment\r\n#file: a.txt\r\n# file: More... = sub\\more\r\n");
    let files =
        [top, ("a.txt", "OO"), ("sub/more", "# file: E = mc² = b=é.txt\n# file: ../a.txt"), ("sub/b=é.txt", "OOO")];
    assert_eq!(open_index(&files).unwrap(), ["Mine/a.txt/2", "Mine/E = mc²/3", "Mine/../a.txt/2"]);
}

#[test]
fn a_cycle_or_a_missing_entry_is_named() {
    let cycle = open_index(&[("top", "# file: sub/inner"), ("sub/inner", "# file: ../top")]).unwrap_err().to_string();
    assert!(cycle.contains("top leads back to itself"), "{cycle}");
    let missing = open_index(&[("top", "# file: Lost = lost.rle")]).unwrap_err().to_string();
    assert!(missing.contains("\"lost.rle\""), "{missing}");
}

#[test]
fn indexes_that_multiply_are_refused() {
    let texts = ["b", "c", "d", "e", "f", "end"].map(|next| format!("# file: {next}\n").repeat(30));
    let mut files: Vec<_> = ["a", "b", "c", "d", "e", "f"].into_iter().zip(texts.iter().map(String::as_str)).collect();
    files.push(("end", "O"));
    assert!(open_index(&files).unwrap_err().to_string().contains("limit"));
}

#[test]
fn any_name_stays_text_and_in_its_folder() {
    let home = tempfile::tempdir().unwrap();
    let saved = Saved::at(home.path().join("saved"));
    let long = "é".repeat(500);
    let mut names =
        vec!["../../escape", "/etc/passwd", "..", "CON", "a\\b:c", "two\nlines", "Glider", "glider", "日本語", &long];
    for (name, mut random) in names.iter().zip(seeds(99)) {
        let pattern = random_pattern(&mut random, Rect::centred(Point::splat(300)), true);
        saved.save(name, "one\n\u{1b}[2Jtwo", &Header::default(), &pattern, IfSaved::Refuse).unwrap();
        let found = saved.locate(name).unwrap().document(&Hints::default(), &plenty()).unwrap();
        assert_eq!(found.header.notes.comments, ["one", "\u{1b}[2Jtwo"]);
        assert_eq!(found.cells.place(Grid::Open, &plenty()).unwrap(), pattern.placed_at(Point::ZERO));
    }
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 1);
    let mut listed: Vec<String> = saved.index().entries.into_iter().map(|(name, _)| name).collect();
    listed.sort();
    names.sort();
    assert_eq!(listed, names);
    for name in &names {
        saved.delete(name).unwrap();
    }
    assert_eq!(fs::read_dir(home.path().join("saved")).unwrap().count(), 0);
}

#[test]
fn a_saved_pattern_is_replaced_only_when_asked() {
    let home = tempfile::tempdir().unwrap();
    let saved = Saved::at(home.path().into());
    let cells = || {
        saved
            .locate("mine")
            .unwrap()
            .document(&Hints::default(), &plenty())
            .unwrap()
            .cells
            .place(Grid::Open, &plenty())
            .unwrap()
    };
    let red = Pattern::from_iter([(Point::ZERO, Cell::in_colour(Rgb::RED))]);
    saved.save("mine", "", &Header::default(), &picture("OOO"), IfSaved::Refuse).unwrap();
    assert!(
        saved.save("mine", "", &Header::default(), &red, IfSaved::Refuse).unwrap_err().to_string().contains("already")
    );
    assert_eq!(cells(), picture("OOO"));
    saved.save("mine", "", &Header::default(), &red, IfSaved::Replace).unwrap();
    assert_eq!(cells(), red);
    assert!(saved.delete("other").is_err());
}
