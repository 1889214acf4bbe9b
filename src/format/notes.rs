//! The words that go with a pattern.

use serde::{Deserialize, Serialize};

use super::strip_prefix_ignoring_case;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notes {
    pub name: Option<String>,
    pub author: Option<String>,
    pub comments: Vec<String>,
}

/// One line of text that can do nothing to a terminal or a file's structure.
pub fn plain(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ").trim_end().into()
}

impl Notes {
    /// Takes the rest of a line after `#N`, `#O`, `#C` or `#D`. Other tags are not notes.
    pub(super) fn add_tagged(&mut self, line: &str) {
        match line.split_at_checked(2).map(|(tag, text)| (tag, text.trim().to_string())) {
            Some(("#N", name)) if self.name.is_none() => self.name = Some(name).filter(|name| !name.is_empty()),
            Some(("#O", author)) if self.author.is_none() => self.author = Some(author),
            Some(("#C" | "#c" | "#D" | "#N" | "#O" | "# ", comment)) => self.comments.push(comment),
            _ => {}
        }
    }

    /// Takes a comment, which may be labelled `Name:` or `Author:`.
    pub(super) fn add_labelled(&mut self, text: &str) {
        let labelled = |label: &str| strip_prefix_ignoring_case(text.trim(), label).map(|rest| rest.trim().to_string());
        match (labelled("Name:"), labelled("Author:")) {
            (Some(name), _) if self.name.is_none() => self.name = Some(name),
            (_, Some(author)) if self.author.is_none() => self.author = Some(author),
            _ => self.comments.push(text.trim().into()),
        }
    }

    /// Lines to write, each after the prefix for its kind: name, author or comment.
    pub(super) fn lines(&self, [name, author, comment]: [&str; 3]) -> String {
        let comments = self.comments.iter().flat_map(|text| text.split('\n')).map(|text| (comment, text));
        let named = [(name, &self.name), (author, &self.author)];
        let named = named.into_iter().filter_map(|(prefix, text)| Some((prefix, text.as_deref()?)));
        named.chain(comments).map(|(prefix, text)| plain(&format!("{prefix}{text}")) + "\n").collect()
    }

    /// The comments, as one line.
    pub fn description(&self) -> String {
        plain(self.comments.join(" ").trim())
    }
}
