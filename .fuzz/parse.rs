//! Feeds one parser, which the variable `PARSER` names: a format, `rule` for rule files, `values`, or `detect`.
//!
//! Nothing may panic, and whatever is read must come back whole from every format that can hold it.
#![no_main]

use std::io::{Cursor, Read};
use std::sync::LazyLock;

use flate2::Compression;
use flate2::read::GzEncoder;
use strum::VariantArray;
use teralife_core::memory::Ledger;

use teralife_core::error::Result;
use teralife_core::geometry::{GridSize, Rect};
use teralife_core::pattern::{Cell, Pattern};
use teralife_core::rule::{Rule, RuleSource};
use teralife_core::task::Task;
use teralife_format::{Format, Header, Hints, TextFormat, tlife};

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").unwrap_or("detect".into()));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match PARSER.as_str() {
    "values" => values(&String::from_utf8_lossy(bytes)),
    "rule" => rule_file(&String::from_utf8_lossy(bytes)),
    "detect" => file(bytes.into(), None),
    "tlife" => file(packed(bytes), None),
    format => file(bytes.into(), Some(format.parse().unwrap())),
});

fn values(text: &str) {
    _ = (text.parse::<GridSize>(), text.parse::<Rect>(), text.parse::<teralife_core::colour::Rgb>());
    if let Ok((rule, grid)) = Rule::parse_with_grid(text) {
        let grid = grid.unwrap_or_default();
        let (again, grid_again) = Rule::parse_with_grid(&rule.spelled_with(grid)).unwrap();
        assert_eq!((again, grid_again.unwrap_or_default()), (rule, grid));
    }
}

/// What a world file keeps of a rule file must give the same rule.
fn rule_file(text: &str) {
    let read = |text: &str| Rule::from_file("Name", text, 1, RuleSource::Attached, &Ledger::new(1 << 30));
    let Ok(Rule::File(file)) = read(text) else { return };
    file.tree.next([(file.tree.states - 1) as u8; 9]);
    assert!(matches!(read(&file.text), Ok(Rule::File(again)) if again.tree == file.tree));
}

/// A world file of a line of JSON and the blocks after it. Mutating packed bytes would only break checksums.
fn packed(bytes: &[u8]) -> Vec<u8> {
    let mut file = [&tlife::MAGIC[..], &3u32.to_le_bytes()].concat();
    for member in bytes.splitn(2, |&byte| byte == b'\n') {
        GzEncoder::new(member, Compression::none()).read_to_end(&mut file).unwrap();
    }
    file
}

fn read(bytes: Vec<u8>, format: Option<Format>, limit: u64) -> Result<(Header, Pattern)> {
    let document =
        teralife_format::read(Cursor::new(bytes), &Hints { format, ..Hints::default() }, &Task::within(limit))?
            .into_document()?;
    let grid = document.header.grid.unwrap_or_default();
    let pattern = document.cells.place(grid, &Task::within(limit))?;
    pattern.check_on(grid)?;
    Ok((document.header, pattern))
}

fn file(bytes: Vec<u8>, format: Option<Format>) {
    let Ok((header, pattern)) = read(bytes, format, 1 << 18) else { return };
    let Some(bounds) = pattern.bounds().filter(|_| pattern.population() < 1000) else { return };
    let black = |pattern: Pattern| Pattern::from_iter(pattern.cells().map(|(cell, _)| (cell, Cell::ALIVE)));
    for format in TextFormat::VARIANTS.iter().filter(|format| !format.is_drawn() || bounds.area() < 10_000) {
        if header.rule.as_ref().is_some_and(|rule| !matches!(rule, Rule::TwoState(_)))
            && !format.losses(&header).is_empty()
        {
            continue;
        }
        let text = format.text(&header, &pattern).unwrap();
        let (again, cells) = read(text.clone().into(), None, 1 << 30).expect(&text);
        let cells = if format.is_drawn() { cells.moved(bounds.min) } else { cells };
        let expected = if header.cell_format.has_states() { pattern.clone() } else { black(pattern.clone()) };
        assert!(cells == expected, "{text}");
        let [rule, rule_again] = [&header, &again].map(|header| header.rule.clone().unwrap_or_default().to_string());
        assert!(format.is_drawn() || rule_again == rule, "{text}");
    }
}
