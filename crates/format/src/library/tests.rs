use std::fs;

use teralife_core::colour::Rgb;
use teralife_core::geometry::{Grid, Point, Rect};
use teralife_core::pattern::{Cell, Pattern};
use teralife_core::testing::{picture, plenty, random_pattern, seeds};

use super::*;
use crate::{Header, Hints};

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
    assert!(found("reflectors").contains(&"Snark"));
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

#[test]
fn a_folder_lists_its_patterns_at_every_depth_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["b.RLE", "A v1.2.mc.gz", "notes.pdf", ".hidden.rle", "guns/p30.rle", "scripts/run.lua"] {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "3o!").unwrap();
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder.path(), folder.path().join("guns/back")).unwrap();
    let index = Index::of_folder(folder.path()).unwrap();
    assert_eq!(Vec::from_iter(index.entries.iter().map(|(label, _)| label)), ["guns", "A v1.2", "b"]);
    assert_eq!(search(&index, "p30"), [("p30", &Location::Disk(folder.path().join("guns/p30.rle")))]);
    assert_eq!((index.patterns().len(), search(&index, "guns").len()), (3, 1));
    assert_eq!(search(&index, "p30 guns"), search(&index, "p30"));
    assert!(Index::of_folder(&folder.path().join("scripts")).unwrap_err().to_string().contains("no pattern files"));
    assert!(Index::of_folder(&folder.path().join("gone")).unwrap_err().to_string().contains("gone"));
}
