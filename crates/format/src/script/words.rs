//! Telling the words of scripts from the prose around them.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Word<'a> {
    Prose(&'a str),
    /// A command, or one of its values.
    Bare(&'a str),
    /// What stands between quotes.
    Quoted(&'a str),
}

/// A quote that is not closed within so many bytes ends with its line.
const LONGEST_TEXT: usize = 4096;

pub(super) fn words(text: &str) -> Vec<Word<'_>> {
    let (mut words, mut is_script, mut rest) = (Vec::new(), false, text.trim());
    while !rest.is_empty() {
        if is_script && let Some(text) = rest.strip_prefix('"') {
            let end = closing_quote(&text[..text.floor_char_boundary(LONGEST_TEXT)]).or_else(|| text.find('\n'));
            words.push(Word::Quoted(&text[..end.unwrap_or(text.len())]));
            rest = end.map_or("", |end| text[end + 1..].trim_start());
            continue;
        }
        let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        match word {
            "[[" => is_script = true,
            "]]" if is_script => is_script = false,
            // A whole pattern file can serve as a script.
            "#C" | "#D" if is_script => {}
            _ => words.push(if is_script { Word::Bare(word) } else { Word::Prose(word) }),
        }
        rest = after.trim_start();
    }
    words
}

/// A quote within a word, or after a backslash, is a part of the text.
fn closing_quote(text: &str) -> Option<usize> {
    let ends_word = |at: usize| text[at + 1..].chars().next().is_none_or(char::is_whitespace);
    text.match_indices('"').map(|(at, _)| at).find(|&at| ends_word(at) && !text[..at].ends_with('\\'))
}

pub(crate) fn prose(text: &str) -> Vec<&str> {
    words(text).into_iter().filter_map(|word| if let Word::Prose(word) = word { Some(word) } else { None }).collect()
}
