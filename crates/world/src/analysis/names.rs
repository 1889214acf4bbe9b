//! The names that the built-in library has for objects and patterns.

use std::sync::LazyLock;

use teralife_core::geometry::{Grid, Point};
use teralife_core::pattern::{CellFormat, Pattern};
use teralife_core::rule::TwoStateRule;
use teralife_core::task::Task;
use teralife_format::Hints;
use teralife_format::library::{Saved, main_index};

use super::cycle::{Stepper, shortest_code};
use super::sorted;

/// No pattern of the library has a longer one, or a longer side.
const LONGEST_PERIOD: u64 = 64;
const LONGEST_SIDE: i64 = 1 << 10;

struct Known {
    name: String,
    rule: TwoStateRule,
    /// The same however it is turned.
    shape: Option<String>,
    apgcode: Option<String>,
}

static KNOWN: LazyLock<Vec<Known>> = LazyLock::new(|| {
    let task = Task::unlimited();
    let Ok(index) = main_index(&Saved::none()) else { return Vec::new() };
    let mut known = Vec::new();
    for (name, location) in index.patterns() {
        let Ok(document) = location.document(&Hints::default(), &task) else { continue };
        let Ok(pattern) = document.cells.place(Grid::Open, &task) else { continue };
        // Those with colours or marks are other patterns again.
        if pattern.cell_format() == CellFormat::Plain
            && let Ok(rule) = document.header.rule.unwrap_or_default().for_analysis()
        {
            let stepper = Stepper { rule, generation: 0 };
            let cycle = stepper.cycle(&cells_of(&pattern), LONGEST_PERIOD);
            let apgcode = cycle.map(|cycle| cycle.apgcode(stepper));
            known.push(Known {
                name: name.into(),
                rule: stepper.rule,
                shape: shape_of(&pattern, stepper.rule),
                apgcode,
            });
        }
    }
    known
});

pub fn cells_of(pattern: &Pattern) -> Vec<Point> {
    sorted(pattern.cells().map(|(cell, _)| cell))
}

fn shape_of(pattern: &Pattern, rule: TwoStateRule) -> Option<String> {
    let is_small = pattern.bounds()?.size().max_element() <= LONGEST_SIDE;
    is_small.then(|| shortest_code(&cells_of(pattern), &rule.isometries()))
}

/// A block is a block under any rule in which it is a still life.
pub fn name_of_object(apgcode: &str) -> Option<&'static str> {
    KNOWN.iter().find(|known| known.apgcode.as_deref() == Some(apgcode)).map(|known| known.name.as_str())
}

/// The apgcode for a name, in any case and with any punctuation.
pub fn object_called(name: &str) -> Option<&'static str> {
    let letters = |name: &str| name.to_lowercase().replace(|symbol: char| !symbol.is_alphanumeric(), "");
    KNOWN.iter().find(|known| letters(&known.name) == letters(name))?.apgcode.as_deref()
}

pub fn name_of_pattern(pattern: &Pattern, rule: TwoStateRule) -> Option<&'static str> {
    let shape = Some(shape_of(pattern, rule)?);
    KNOWN.iter().find(|known| known.rule == rule && known.shape == shape).map(|known| known.name.as_str())
}

/// A name from the library, if there is one.
pub type Name = Option<&'static str>;

/// Names are the library's own, so one that is received is looked up there.
pub fn receive<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Name, D::Error> {
    let name: Option<String> = serde::Deserialize::deserialize(deserializer)?;
    Ok(name.and_then(|name| KNOWN.iter().map(|known| known.name.as_str()).find(|&known| known == name)))
}
