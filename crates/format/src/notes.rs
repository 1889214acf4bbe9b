//! The words that go with a pattern.

use serde::{Deserialize, Serialize};

use crate::lines::{is_invisible, strip_prefix_ignoring_case};
use crate::script::{self, Script};

/// Notes are copied with a world and its checkpoints, so a file's are kept only up to this limit.
const MOST_BYTES: usize = 1 << 20;
/// What a line takes besides its text.
const LINE_BYTES: usize = 64;

/// Where a comment can be labelled, one that begins with one of these words gets the last before it.
const LABELS: [&str; 4] = ["Name:", "Author:", "Rule", "Comment:"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Notes {
    pub name: Option<String>,
    pub author: Option<String>,
    pub comments: Vec<String>,
    /// The bytes of all the lines that a reader has offered.
    #[serde(skip)]
    offered_bytes: usize,
}

impl PartialEq for Notes {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.author, &self.comments) == (&other.name, &other.author, &other.comments)
    }
}

/// One line of text that can do nothing to a terminal or a file's structure.
pub fn plain(text: &str) -> String {
    // These break a line, or reverse the order of what follows.
    let is_layout = |symbol: char| matches!(symbol, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(|symbol: char| symbol.is_control() || is_layout(symbol), " ").trim_end().into()
}

/// A comment without the one blank that parts it from its tag. Any more are its indentation.
fn after_tag(text: &str) -> String {
    text.strip_prefix([' ', '\t']).unwrap_or(text).trim_end().into()
}

/// Whether a comment was written for people, and is no row of cells or a field for some program.
pub(super) fn has_words(comment: &str) -> bool {
    let is_of_word = |letter: char| letter.is_alphabetic() && !letter.is_uppercase() && !"ox".contains(letter);
    comment.chars().filter(|&letter| is_of_word(letter)).nth(1).is_some()
}

impl Notes {
    pub fn new(name: Option<String>, author: Option<String>, comments: Vec<String>) -> Self {
        Self { name, author, comments, offered_bytes: 0 }
    }

    pub fn with_name(&self, name: String) -> Self {
        Self { name: Some(name), ..self.clone() }
    }

    /// Keeps as much of these as the limit allows.
    pub(super) fn limited(
        name: Option<String>,
        author: Option<String>,
        comments: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        let mut notes = Self::default();
        notes.name = name.filter(|name| notes.admit(name));
        notes.author = author.filter(|author| notes.admit(author));
        for comment in comments {
            if !notes.admit(comment.as_ref()) {
                break;
            }
            notes.comments.push(comment.as_ref().into());
        }
        notes
    }

    /// Counts a line against the limit, and says whether it is within it.
    fn admit(&mut self, line: &str) -> bool {
        self.offered_bytes += line.len() + LINE_BYTES;
        self.offered_bytes <= MOST_BYTES
    }

    pub(super) fn notice(&self) -> Option<String> {
        (self.offered_bytes > MOST_BYTES)
            .then(|| "the file has more than 1 MiB of comments, and the rest were left out".into())
    }

    pub(super) fn add_comment(&mut self, text: &str) {
        if self.admit(text) {
            self.comments.push(after_tag(text));
        }
    }

    /// Takes a line that has no mark of a comment. A gap before it parts it from earlier ones.
    pub(super) fn add_prose(&mut self, line: &str, follows_gap: bool) {
        if !plain(line).is_empty() && self.admit(line) {
            self.comments.extend((follows_gap && !self.comments.is_empty()).then(String::new));
            self.comments.push(line.trim_end().into());
        }
    }

    /// Takes the rest of a line after `#N`, `#O`, `#C` or `#D`. Other tags are notes only if they have words.
    pub(super) fn add_tagged(&mut self, line: &str) {
        if line.starts_with("#@") || !self.admit(line) {
            return;
        }
        match line.split_at_checked(2) {
            Some(("#N", name)) if self.name.is_none() => {
                self.name = Some(name.trim().to_string()).filter(|name| !name.is_empty());
            }
            Some(("#O", author)) if self.author.is_none() => self.author = Some(author.trim().into()),
            Some(("#C" | "#c" | "#D" | "#N" | "#O", comment)) => self.comments.push(after_tag(comment)),
            Some(("# ", comment)) => self.comments.push(comment.trim_end().into()),
            _ if has_words(line) && strip_prefix_ignoring_case(line, "#Life 1").is_none() => {
                self.comments.push(after_tag(&line[1..]));
            }
            _ => {}
        }
    }

    /// Takes a comment, which may be labelled `Name:` or `Author:`.
    pub(super) fn add_labelled(&mut self, text: &str) {
        if !self.admit(text) {
            return;
        }
        let labelled = |label: &str| strip_prefix_ignoring_case(text.trim(), label);
        match (labelled("Name:"), labelled("Author:")) {
            (Some(name), _) if self.name.is_none() => self.name = Some(name.trim().into()),
            (_, Some(author)) if self.author.is_none() => self.author = Some(author.trim().into()),
            _ => self.comments.push(after_tag(labelled("Comment:").unwrap_or(text))),
        }
    }

    /// Lines to write, each after the prefix for its kind: name, author or comment.
    pub(super) fn lines(&self, [name, author, comment]: [&str; 3]) -> String {
        let comments = self.comments.iter().flat_map(|text| text.split('\n')).map(|text| (comment, text));
        let named = [(name, &self.name), (author, &self.author)];
        let named = named.into_iter().filter_map(|(prefix, text)| Some((prefix, text.as_deref()?)));
        named.chain(comments).map(|(prefix, text)| plain(&format!("{prefix}{text}")) + "\n").collect()
    }

    /// The same as `add_labelled` reads them, each after `prefix`.
    pub(super) fn labelled_lines(&self, prefix: &str) -> String {
        let escaped = |text: &str| {
            let start = plain(text).replace(is_invisible, "");
            let has_label = LABELS.iter().any(|label| strip_prefix_ignoring_case(start.trim(), label).is_some());
            match text {
                _ if has_label => format!("Comment: {text}"),
                _ if plain(text).starts_with(' ') && !prefix.ends_with(' ') => format!(" {text}"),
                _ => text.into(),
            }
        };
        let comments = self.comments.iter().flat_map(|text| text.split('\n')).map(escaped).collect();
        Self { comments, ..self.clone() }.lines([&format!("{prefix}Name: "), &format!("{prefix}Author: "), prefix])
    }

    /// The comments as one line, without any script.
    pub fn description(&self) -> String {
        plain(&script::prose(&self.comments.join("\n")).join(" ")).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn script(&self) -> Option<Script> {
        Script::within(&self.comments.join("\n"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_viewer_script_is_no_part_of_a_description() {
        let lines = ["A gun. [[ ZOOM 4", "GPS 20 ]] See [[Gun]].", "[[ THEME Book ]]"];
        assert_eq!(Notes::new(None, None, lines.map(String::from).into()).description(), "A gun. See [[Gun]].");
    }
}
