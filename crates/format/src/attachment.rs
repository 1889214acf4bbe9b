//! A rule file that goes with a pattern in one text.
//!
//! In RLE it follows the cells, as in Golly 5. The other formats have it in comments, which Golly skips.

use std::borrow::Cow;
use std::io::{self, Write};

use teralife_core::error::Result;
use teralife_core::memory::Ledger;
use teralife_core::rule::{Rule, RuleSource};

use crate::document::Header;
use crate::lines::{lines, strip_prefix_ignoring_case};
use crate::rle;

/// What each line of a rule file begins with among comments.
const COMMENT: &str = "#@ ";
/// What opens a block of code in a forum or a chat, and what closes it.
const CODE_BLOCKS: [(&str, &str); 2] = [("[code", "[/code]"), ("```", "```")];

pub struct Attachment<'a> {
    pub pattern: &'a str,
    pub name: &'a str,
    pub text: Cow<'a, str>,
    first_line: usize,
}

/// The name in a line that opens a rule file.
fn name_in(line: &str) -> Option<&str> {
    strip_prefix_ignoring_case(line.trim(), "@RULE ")?.split_whitespace().next()
}

impl<'a> Attachment<'a> {
    pub fn of(whole: &'a str) -> Option<Self> {
        whole.contains('@').then(|| Self::after_cells(whole).or_else(|| Self::among_comments(whole)))?
    }

    fn after_cells(whole: &'a str) -> Option<Self> {
        // A forum's tag can stand before the header.
        let is_header = |line: &str| {
            rle::is_header(line.rsplit([']', '`']).next().unwrap_or(line).trim()) || rle::is_header(line.trim())
        };
        Self::among(whole, lines(whole).skip_while(|(_, line)| !is_header(line)))
    }

    /// A rule file with no pattern, but perhaps with the words of a post around it.
    pub fn alone(whole: &'a str) -> Option<Self> {
        Self::among(whole, lines(whole).take(500))
    }

    /// The rule file that begins at one of these lines.
    fn among(whole: &'a str, mut candidates: impl Iterator<Item = (usize, &'a str)>) -> Option<Self> {
        let (first_line, line, name) = candidates.find_map(|(number, line)| Some((number, line, name_in(line)?)))?;
        let (pattern, mut text) = whole.split_at(line.as_ptr().addr() - whole.as_ptr().addr());
        // A block of code that is open here ends with the rule file.
        for (opening, closing) in CODE_BLOCKS {
            let opens = |(_, line): (usize, &str)| !line.starts_with('#') && line.contains(opening);
            if lines(pattern).any(opens) {
                text = text.rsplit_once(closing).map_or(text, |(inside, _)| inside);
            }
        }
        Some(Self { pattern, name, text: text.into(), first_line })
    }

    fn among_comments(whole: &'a str) -> Option<Self> {
        let own = lines(whole).filter_map(|(number, line)| Some((number, line.strip_prefix(COMMENT.trim_end())?)));
        let (first_line, title) = own.clone().next()?;
        let name = name_in(title)?;
        let text: String = own.flat_map(|(_, line)| [line.strip_prefix(' ').unwrap_or(line), "\n"]).collect();
        Some(Self { pattern: whole, name, text: text.into(), first_line })
    }

    pub fn rule(&self, ledger: &Ledger) -> Result<Rule> {
        Rule::from_file(self.name, &self.text, self.first_line, RuleSource::Attached, ledger)
    }
}

pub fn write_as_comments(output: &mut impl Write, header: &Header) -> io::Result<()> {
    for line in header.rule.iter().filter_map(Rule::attached_file).flat_map(|file| file.text.lines()) {
        writeln!(output, "{COMMENT}{line}")?;
    }
    Ok(())
}
