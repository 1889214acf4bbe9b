//! Taking a pattern out of what a forum, a chat, a mail client or a web page has put around it.
//!
//! The steps run one after another until the text plainly holds a pattern. If it never does, the parsers get
//! it as it came, so that any picture stays what it is. A line that is left out becomes an empty comment, which
//! every format ignores, so errors still give the right line.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use crate::document::Format;
use crate::lines::{is_invisible, lines};
use crate::{detect, picture, rle};

/// Nobody pastes more bytes than this, and a larger file should not wait for markup to be taken off.
pub const LARGEST_TEXT: usize = 8 << 20;
/// How many times its size the steps may hold of a text.
pub const MOST_COPIES: u64 = 4;

/// Gives `None` if it has found nothing to undo.
type Remover = fn(&str) -> Option<String>;

/// Each has a notice, if what it does is a guess.
const STEPS: [(Remover, Option<&str>); 8] = [
    (typography, None),
    (code_block, None),
    (html_tags, None),
    (escapes, None),
    (quote_marks, None),
    (words_before_header, None),
    (only_quoted_lines, Some("only the quoted lines were read")),
    (cells_among_prose, Some("the words around the pattern were left out")),
];

/// What a word processor or a web page makes of plain characters.
const LOOK_ALIKES: [(&str, &str); 3] =
    [("\u{a0}\u{2002}\u{2003}\u{2007}\u{2009}\u{202f}", " "), ("\u{2010}\u{2011}\u{2013}\u{2212}", "-"), ("…", "...")];

/// What opens a block of code, what ends its opening tag, and what closes it.
const CODE_BLOCKS: [(&str, &str, &str); 7] = [
    ("[code", "]", "[/code]"),
    ("```", "", "```"),
    ("~~~", "", "~~~"),
    ("<code", ">", "</code>"),
    ("<pre", ">", "</pre>"),
    ("<textarea", ">", "</textarea>"),
    ("`", "", "`"),
];

/// Each is a sign of one kind of escaping, with what undoes it.
const ESCAPES: [(&str, Remover); 5] = [
    ("=3D", quoted_printable),
    (";", |html| Some(html_escape::decode_html_entities(html).replace('\u{a0}', " "))),
    ("\\n", |literal| Some(literal.replace("\\r", "").replace("\\n", "\n"))),
    ("\\", markdown_escapes),
    ("%24", |url| Some(percent_decode_str(url).decode_utf8_lossy().into())),
];

/// The text of the pattern, with notices of what was guessed.
pub fn remove(text: &str) -> (Cow<'_, str>, Vec<String>) {
    let mut current = Cow::Borrowed(text);
    let mut notices = Vec::new();
    let mut steps = STEPS.iter();
    while !is_plain(&current) {
        let Some((step, notice)) = steps.next() else { return (Cow::Borrowed(text), Vec::new()) };
        if let Some(changed) = step(&current) {
            current = Cow::Owned(changed);
            notices.extend(notice.map(String::from));
        }
    }
    (current, notices)
}

/// Whether a text is a pattern, and shows no sign of markup.
fn is_plain(text: &str) -> bool {
    match detect::by_marks(text) {
        Format::Picture | Format::Plaintext => picture::is_plain(text),
        Format::Index => true,
        // One line of comment may be a whole pattern that has lost its line breaks.
        _ if lines(text).all(|(_, line)| is_comment(line) || line.trim().is_empty()) => text.trim().contains('\n'),
        // Prose may stand before the header and after the end, but a comment can hold the position.
        Format::Rle => {
            let hides_comment =
                |line: &str| !is_comment(line) && ["#C", "#N", "#O", "#r"].iter().any(|tag| line.contains(tag));
            let mut before_header = lines(text).map(|(_, line)| line).take_while(|line| !rle::is_header(line));
            !before_header.any(hides_comment) && rle::cell_lines(text).all(is_free_of_markup)
        }
        _ => lines(text).all(|(_, line)| is_comment(line) || is_free_of_markup(line)),
    }
}

fn is_unmistakable(text: &str) -> bool {
    match detect::by_marks(text) {
        Format::Picture | Format::Plaintext => picture::is_unmistakable(text),
        Format::Life => text.trim().contains('\n'),
        Format::Index => false,
        _ => true,
    }
}

fn is_free_of_markup(line: &str) -> bool {
    let is_mark = |byte: u8| !byte.is_ascii() || matches!(byte, b'<' | b'>' | b'`' | b'~' | b'\\' | b'%' | b';');
    !line.bytes().any(is_mark) && !line.contains("[/") && !line.contains("=3D")
}

/// Whether a line opens a block of code, as in a post or a web page. Any prose may quote a word in backticks.
pub fn opens_code(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    !is_comment(&line) && CODE_BLOCKS.iter().any(|&(opening, ..)| opening != "`" && line.contains(opening))
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with(['#', '!'])
}

/// Changes each line. Gives nothing if none has changed.
fn map_lines<'a>(text: &'a str, mut change: impl FnMut(&'a str) -> Cow<'a, str>) -> Option<String> {
    let mut changed = String::new();
    let mut has_changed = false;
    for (_, line) in lines(text) {
        let new = change(line);
        has_changed |= new != line;
        changed += &new;
        changed.push('\n');
    }
    has_changed.then_some(changed)
}

/// A part of the text, on the line where it was.
fn keep_only(text: &str, start: usize, end: usize) -> String {
    "#\n".repeat(text[..start].matches('\n').count()) + &text[start..end]
}

/// Comments are the user's own words, and stay as they are.
fn typography(text: &str) -> Option<String> {
    map_lines(text, |line| {
        if line.is_ascii() || is_comment(line) {
            return line.into();
        }
        let mut line = line.replace(is_invisible, "");
        for (look_alikes, plain) in LOOK_ALIKES {
            line = line.replace(|symbol| look_alikes.contains(symbol), plain);
        }
        line.into()
    })
}

/// The first block of code that holds a pattern. Any others in RLE follow it, so that the user hears of them.
fn code_block(text: &str) -> Option<String> {
    let lower = text.to_ascii_lowercase();
    for (opening, tag_end, closing) in CODE_BLOCKS {
        let mut patterns = String::new();
        let mut from = 0;
        while let Some(at) = lower[from..].find(opening) {
            let (before, after_opening) = (&text[..from + at], from + at + opening.len());
            let Some(tag_length) = lower[after_opening..].find(tag_end) else { break };
            let mut start = after_opening + tag_length + tag_end.len();
            let end = lower[start..].find(closing).map_or(text.len(), |length| start + length);
            from = text.len().min(end + closing.len());
            // The rest of the opening line is no row. After a fence it may name a language.
            if let Some((rest, _)) = text[start..end].split_once('\n')
                && rest.trim().chars().all(|symbol| symbol.is_ascii_lowercase())
                && !rest.contains("oo")
            {
                start += rest.len() + 1;
            }
            let mut block = text[start..end].to_string();
            for step in [html_tags, escapes, quote_marks] {
                // In HTML, comments are escaped too.
                if opening.starts_with('<') || !is_plain(&block) {
                    block = step(&block).unwrap_or(block);
                }
            }
            // Prose has many a short piece of code that would pass for a picture, or for a list of cells.
            let is_alone = before.trim().is_empty() && text[from..].trim().is_empty();
            if is_plain(&block) && (is_alone || is_unmistakable(&block)) && patterns.is_empty() {
                patterns = keep_only(text, start, start) + &block;
            } else if is_plain(&block) && lines(&block).any(|(_, line)| rle::is_header(line)) {
                patterns = patterns + "\n" + &block;
            }
        }
        if !patterns.is_empty() {
            return Some(patterns);
        }
    }
    None
}

pub fn html_tags(text: &str) -> Option<String> {
    let mut changed = String::new();
    let mut rest = text;
    while let Some((before, tag_and_after)) = rest.split_once('<') {
        changed += before;
        let is_tag = tag_and_after.starts_with(|symbol: char| symbol.is_ascii_alphabetic() || "/!".contains(symbol));
        let Some((tag, after)) = tag_and_after.split_once('>').filter(|_| is_tag) else {
            changed.push('<');
            rest = tag_and_after;
            if is_tag {
                break;
            }
            continue;
        };
        let name = tag.split([' ', '\n']).next().unwrap_or_default().trim_end_matches('/').to_ascii_lowercase();
        if ["br", "/p", "/div"].contains(&name.as_str()) && !after.starts_with(['\r', '\n']) {
            changed.push('\n');
        }
        rest = after;
    }
    changed += rest;
    (changed != text).then_some(changed)
}

fn escapes(text: &str) -> Option<String> {
    let mut changed = text.to_string();
    for (sign, unescape) in ESCAPES {
        if changed.contains(sign) {
            changed = unescape(&changed).unwrap_or(changed);
        }
    }
    (changed != text).then_some(changed)
}

/// Mail escapes as a URL does, with `=` for `%`. A text with any other `=`, as in `x = 3`, was not encoded so.
fn quoted_printable(text: &str) -> Option<String> {
    let joined = text.replace("=\r\n", "").replace("=\n", "");
    let is_escape = |after: &str| after.get(..2).is_some_and(|code| u8::from_str_radix(code, 16).is_ok());
    let url = joined.replace('%', "%25").replace('=', "%");
    joined.split('=').skip(1).all(is_escape).then(|| percent_decode_str(&url).decode_utf8_lossy().into())
}

/// A chat puts a backslash before each mark that it would take for formatting.
fn markdown_escapes(text: &str) -> Option<String> {
    let marks = ["$", "*", "!", "#", ".", "-"];
    Some(marks.iter().fold(text.to_string(), |text, mark| text.replace(&format!("\\{mark}"), mark)))
}

/// A line without the marks by which a reply quotes it, if it has any.
fn unquoted(line: &str) -> Option<&str> {
    let mut rest = line.trim_start().strip_prefix('>')?;
    while let Some(deeper) = rest.trim_start().strip_prefix('>') {
        rest = deeper;
    }
    Some(rest.strip_prefix(' ').unwrap_or(rest))
}

/// RLE can have prose around it, and a mail client that wraps a line leaves the rest of it unmarked.
fn quote_marks(text: &str) -> Option<String> {
    let changed = map_lines(text, |line| unquoted(line).unwrap_or(line).into())?;
    (!changed.contains('>') && is_plain(&changed) || detect::by_marks(&changed) == Format::Rle).then_some(changed)
}

fn only_quoted_lines(text: &str) -> Option<String> {
    map_lines(text, |line| unquoted(line).unwrap_or("#").into())
        .filter(|quoted| !quoted.contains('>') && is_plain(quoted))
}

/// Such as a chat's name and time, or comments whose line breaks are lost.
fn words_before_header(text: &str) -> Option<String> {
    if lines(text).any(|(_, line)| rle::is_header(line)) {
        return None;
    }
    let has_only_comments = lines(text).all(|(_, line)| line.trim().is_empty() || is_comment(line));
    let mut starts = text.match_indices(['x', 'X']).map(|(at, _)| at);
    let start = starts.find(|&at| rle::has_size(&text[at..]))?;
    let line_start = text[..start].rfind('\n').map_or(0, |end| end + 1);
    (has_only_comments || !is_comment(&text[line_start..])).then(|| keep_only(text, start, text.len()))
}

/// The first lines that are plainly cells, or else a word that is, in a text that has words too.
fn cells_among_prose(text: &str) -> Option<String> {
    let is_word =
        |word: &str| word.chars().filter(|letter| letter.is_alphabetic() && !"OoXxbA".contains(*letter)).count() > 1;
    if !text.split_whitespace().any(is_word) {
        return None;
    }
    let all: Vec<&str> = lines(text).map(|(_, line)| line).collect();
    for symbols in [".O*oX", "0123456789bo$!"] {
        let are_cells =
            |line: &str| !line.trim().is_empty() && line.trim().chars().all(|symbol| symbols.contains(symbol));
        let mut first = 0;
        for run in all.chunk_by(|above, below| are_cells(above) == are_cells(below)) {
            let cells = run.join("\n");
            let is_enough = cells.contains('$') || (run.len() > 1 && cells.contains('.'));
            if are_cells(run[0]) && is_enough && is_plain(&cells) {
                return Some("#\n".repeat(first) + &cells);
            }
            first += run.len();
        }
    }
    let mut words = text.split(|symbol: char| symbol.is_whitespace() || "\"'():[]".contains(symbol));
    words.find(|word| word.contains('$') && word.contains('!') && rle::is_bare([*word].into_iter())).map(String::from)
}
