//! Golly's `.rule` files. A `@TABLE` is turned into a tree, so that engines need to know only those.

mod expansion;
mod icons;
mod table;
#[cfg(test)]
mod tests;
mod tree;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub use self::icons::{IconSet, Icons};
use super::{RuleTree, ramp};
use crate::colour::Rgb;
use crate::error::{Error, Result, refuse};
use crate::memory::{Claim, Ledger};

pub const LARGEST_RULE_FILE: u64 = 64 << 20;

pub struct RuleFile {
    pub name: String,
    /// The file's text, under that name, and without any control characters.
    pub text: String,
    pub source: RuleSource,
    pub tree: Arc<RuleTree>,
    /// A colour for each state.
    pub(super) colours: Vec<Rgb>,
    /// A name for each state, or an empty one.
    pub(super) state_names: Vec<String>,
    pub(super) icons: Option<Icons>,
    _claim: Claim,
}

/// The rest follows from the text, which has the name too. Icons do not count, because older world files lack them.
impl PartialEq for RuleFile {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source && part_of(&self.text, false).eq(part_of(&other.text, false))
    }
}

impl Eq for RuleFile {}

impl Hash for RuleFile {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum RuleSource {
    /// Its name finds it again.
    Folder,
    /// It came with a pattern, or from a file that no name leads to. So it must go with the pattern.
    Attached,
}

/// A line without its comment, and its number.
#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    text: &'a str,
}

struct Section<'a> {
    title: &'a str,
    /// The number of the title's line.
    start: usize,
    /// Those that are not blank.
    lines: Vec<Line<'a>>,
}

impl Line<'_> {
    fn fault(self, cause: impl ToString) -> Error {
        Error::syntax(self.number, cause)
    }
}

impl RuleFile {
    pub(super) fn read(name: &str, text: &str, first_line: usize, source: RuleSource, ledger: &Ledger) -> Result<Self> {
        if name.is_empty()
            || name.contains(|symbol: char| symbol.is_whitespace() || symbol.is_control() || ":/\\=!$".contains(symbol))
        {
            refuse!("a rule file's name must be one word with no colon or slash, not {name:?}");
        }
        if text.len() as u64 > LARGEST_RULE_FILE {
            refuse!("a rule file may have {}", bytesize::ByteSize(LARGEST_RULE_FILE));
        }
        let what = format!("the rule file {name}");
        let mut claim = ledger.empty_claim();
        // The text is copied, and its list of lines grows to up to twice its length.
        let text_bytes = (2 * text.len() + 2 * lines(text).count() * size_of::<Line<'_>>()) as u64;
        claim.resize_unless_small(text_bytes, &what)?;
        let sections = sections(text, first_line);
        // As in Golly, the first of the two counts.
        let Some(definition) = sections.iter().find(|section| matches!(section.title, "@TABLE" | "@TREE")) else {
            refuse!("the rule file has no @TABLE and no @TREE");
        };
        let tree = if definition.title == "@TABLE" {
            table::read(definition, ledger)?
        } else {
            tree::read(definition, ledger)?
        };
        if tree.next([0; 9]) != 0 {
            let cause = "the rule fills empty space, as B0 does, which is not supported in a rule file";
            return Err(Error::syntax(definition.start, cause));
        }
        let mut colours = ramp::distinct(tree.states);
        if let Some(section) = sections.iter().find(|section| section.title == "@COLORS") {
            read_colours(section, &mut colours)?;
        }
        let state_names = read_names(sections.iter().find(|section| section.title == "@NAMES"), tree.states);
        drop(sections);
        let text = kept_text(name, text);
        let icons = Icons::read(part_of(&text, true));
        let bytes = text.len() + size_of_val(&tree.entries[..]) + icons.as_ref().map_or(0, Icons::bytes);
        claim.resize_unless_small(bytes as u64, what)?;
        Ok(Self { name: name.into(), text, source, tree: tree.into(), colours, state_names, icons, _claim: claim })
    }
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'))
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or_default().trim()
}

fn title_of(line: &str) -> Option<&str> {
    without_comment(line).split_whitespace().next().filter(|word| word.starts_with('@'))
}

fn sections(text: &str, first_line: usize) -> Vec<Section<'_>> {
    let mut sections: Vec<Section<'_>> = Vec::new();
    for (number, line) in (first_line..).zip(lines(text)) {
        let text = without_comment(line);
        if let Some(title) = title_of(text) {
            sections.push(Section { title, start: number, lines: Vec::new() });
        } else if let Some(section) = sections.last_mut().filter(|_| !text.is_empty()) {
            section.lines.push(Line { number, text });
        }
    }
    sections
}

/// The lines that are in `@ICONS`, or all the others.
fn part_of(text: &str, icons: bool) -> impl Iterator<Item = &str> {
    let mut is_in_icons = false;
    lines(text).filter(move |line| {
        is_in_icons = title_of(line).map_or(is_in_icons, |title| title == "@ICONS");
        is_in_icons == icons
    })
}

fn kept_text(name: &str, text: &str) -> String {
    let mut kept = format!("@RULE {name}\n");
    let mut is_first_title = true;
    for line in lines(text) {
        let title = title_of(line);
        let is_old_name = is_first_title && title == Some("@RULE");
        is_first_title &= title.is_none();
        if !is_old_name {
            kept.extend(line.chars().map(harmless));
            kept += "\n";
        }
    }
    kept
}

/// The text may be written to a terminal. A blank stays a blank and anything else does not, so it reads as it did.
fn harmless(symbol: char) -> char {
    match symbol {
        _ if symbol == '\t' || !symbol.is_control() => symbol,
        _ if symbol.is_whitespace() => ' ',
        _ => '?',
    }
}

/// A line is a state and its colour, or the two ends of a gradient. As in Golly, other lines and states are ignored.
fn read_colours(section: &Section<'_>, colours: &mut [Rgb]) -> Result<()> {
    for line in &section.lines {
        let words = line.text.split([' ', '\t', ',']).filter(|word| !word.is_empty());
        let numbers: Vec<usize> = words.map_while(|word| word.parse().ok()).take(6).collect();
        let colour = |channels: [usize; 3]| match channels.map(u8::try_from) {
            [Ok(red), Ok(green), Ok(blue)] => Ok(Rgb::new([red, green, blue])),
            _ => Err(line.fault("red, green and blue are each from 0 to 255")),
        };
        match numbers[..] {
            [red, green, blue, last_red, last_green, last_blue] => {
                let ends = [colour([red, green, blue])?, colour([last_red, last_green, last_blue])?];
                let steps = colours.len() - 2;
                for (step, colour) in colours[1..].iter_mut().enumerate() {
                    *colour = ramp::along(&ends, step, steps);
                }
            }
            [state, red, green, blue, ..] if state < colours.len() => colours[state] = colour([red, green, blue])?,
            _ => {}
        }
    }
    Ok(())
}

/// A line is a state and its name. Other lines are ignored.
fn read_names(section: Option<&Section<'_>>, states: u16) -> Vec<String> {
    const LONGEST: usize = 80;
    let mut names = vec![String::new(); states.into()];
    for (state, name) in
        section.iter().flat_map(|section| &section.lines).filter_map(|line| line.text.split_once([' ', '\t']))
    {
        if let Some(kept) = state.parse().ok().and_then(|state: usize| names.get_mut(state)) {
            *kept = name.trim().chars().take(LONGEST).map(harmless).collect();
        }
    }
    names
}
