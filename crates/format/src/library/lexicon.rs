//! The patterns of the Life Lexicon, as an installed Golly has it among its help: a page of HTML for each letter.

use std::path::Path;

use rustc_hash::FxHashMap;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::platform::files;
use teralife_core::rule::Rule;
use teralife_core::task::Task;

use super::{Entry, Index, Location};
use crate::document::Hints;
use crate::markup::html_tags;
use crate::notes::Notes;
use crate::read::{Content, read_text, with_bytes};

const TITLE: &str = "Life Lexicon";
const CREDIT: &str = "From the Life Lexicon of Stephen A. Silver and others, under CC BY-SA 3.0.";
const LETTERS: &str = "1abcdefghijklmnopqrstuvwxyz";
const MOST_PAGE_BYTES: u64 = 16 << 20;

const TERM_START: &str = ">:</a><b>";
const PATTERN_START: &str = "<a href=\"lexpatt:\">";

struct Term<'a> {
    name: String,
    /// The HTML before, between and after the patterns.
    prose: Vec<&'a str>,
    patterns: Vec<&'a str>,
}

impl<'a> Term<'a> {
    fn all_in(page: &'a str) -> impl Iterator<Item = Self> {
        page.split(TERM_START).skip(1).filter_map(|entry| {
            let (name, rest) = entry.split_once("</b>")?;
            // The next term begins with its anchor, and the page's foot with a rule.
            let body = rest.split("<p><a name=").next()?.split("<hr>").next()?;
            let mut pieces = body.split(PATTERN_START);
            let first = pieces.next();
            let (patterns, later): (_, Vec<_>) = pieces.filter_map(|piece| piece.split_once("</a>")).unzip();
            Some(Self { name: text_of(name), prose: first.into_iter().chain(later).collect(), patterns })
        })
    }

    fn label(&self, place: usize) -> String {
        if place == 0 { self.name.clone() } else { format!("{} ({})", self.name, place + 1) }
    }

    /// The term for which it is only another name.
    fn synonym(&self) -> Option<String> {
        Some(text_of(self.prose.first()?).strip_prefix("= ")?.into())
    }

    fn notes(&self, place: usize) -> Notes {
        let mut lines = Vec::new();
        for (index, prose) in self.prose.iter().enumerate() {
            lines.extend(text_of(prose).lines().map(String::from));
            if index < self.patterns.len() && self.patterns.len() > 1 {
                lines.push(if index == place { "(This pattern.)".into() } else { format!("({}.)", self.label(index)) });
            }
        }
        Notes::limited(Some(self.label(place)), None, lines.into_iter().chain([CREDIT.into()]))
    }
}

fn text_of(html: &str) -> String {
    let html = html.replace("<sup>", "^");
    html_escape::decode_html_entities(html_tags(&html).as_ref().unwrap_or(&html).trim()).into()
}

fn with_page<T>(path: &Path, task: &Task, take: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let file = files::open(path).map_err(|cause| Error::Invalid(cause.to_string()))?;
    with_bytes(file, task, |bytes| take(&String::from_utf8_lossy(bytes)))
}

/// Gives nothing if the folder does not have the Lexicon.
pub(super) fn index(folder: &Path) -> Option<Index> {
    // Each row has its label, and that of the pattern which it leads to.
    let (mut rows, mut locations) = (Vec::new(), FxHashMap::default());
    for page in LETTERS.chars().map(|letter| folder.join(format!("lex_{letter}.htm"))) {
        // One that cannot be read leaves the others listed.
        _ = with_page(&page, &Task::within(MOST_PAGE_BYTES), |text| {
            for term in Term::all_in(text) {
                rows.extend(term.synonym().map(|other| (format!("{} = {other}", term.name), other)));
                for label in (0..term.patterns.len()).map(|place| term.label(place)) {
                    rows.push((label.clone(), label.clone()));
                    locations.insert(label.clone(), Location::Lexicon(page.clone(), label));
                }
            }
            Ok(())
        });
    }
    let entry = |(label, pattern): (String, String)| Some((label, Entry::Pattern(locations.get(&pattern)?.clone())));
    (!locations.is_empty())
        .then(|| Index { title: TITLE.into(), entries: rows.into_iter().filter_map(entry).collect() })
}

/// The pattern has its term's text as its comments.
pub(super) fn read(page: &Path, label: &str, task: &Task) -> Result<Content> {
    with_page(page, task, |text| {
        let has_it = |term: &Term<'_>| (0..term.patterns.len()).find(|&place| term.label(place) == label);
        let found = Term::all_in(text).find_map(|term| Some((has_it(&term)?, term)));
        let Some((place, term)) = found else { refuse!("it has no pattern called {label:?}") };
        // A picture may point out some live cells by other letters. Only RLE and macrocell have dollars.
        let cells = term.patterns[place].trim_start();
        let cells = if cells.contains('$') { cells.into() } else { cells.replace(char::is_alphabetic, "O") };
        let mut document = read_text(&cells, &Hints::default(), task)?.into_document()?;
        document.header.notes = term.notes(place);
        document.header.rule.get_or_insert(Rule::LIFE);
        Ok(Content::Pattern(document.into()))
    })
}

#[cfg(test)]
mod tests {
    use teralife_core::testing::{picture, plenty};

    use super::*;
    use crate::library::search;

    const PAGE: &str = r#"<body><a href="lex_b.htm">B</a><hr>
<p><a name=bar>:</a><b>bar</b> = <a href="lex_r.htm#row">row &amp; column</a>
<p><a name=idea>:</a><b>idea</b> It has no pattern.
<p><a name=notion>:</a><b>notion</b> = <a href="lex_i.htm#idea">idea</a>
<p><a name=row>:</a><b>row &amp; column</b> (p2) One <i>lies</i> for 2<sup>0</sup> ticks,
<pre><a href="lexpatt:">
Oab
</a></pre>
and one stands.
<pre><a href="lexpatt:">
x = 1, y = 3
o$o$o!
</a></pre>
<hr>The foot."#;

    #[test]
    fn each_pattern_is_listed_by_its_term_and_its_synonyms_and_has_the_terms_text() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("lex_r.htm"), PAGE).unwrap();
        let index = Index::of_folder(folder.path()).unwrap();
        let labels: Vec<&str> = index.patterns().into_iter().map(|(label, _)| label).collect();
        assert_eq!(labels, ["bar = row & column", "row & column", "row & column (2)"]);

        let open = |text: &str| search(&index, text)[0].1.document(&Hints::default(), &plenty()).unwrap();
        assert_eq!(*open("bar").cells.pattern(&plenty()).unwrap(), picture("OOO"));
        let mut second = open("column (2)");
        assert_eq!(*second.cells.pattern(&plenty()).unwrap(), picture("O/O/O"));
        assert_eq!(second.header.rule, Some(Rule::LIFE));
        let comments =
            ["(p2) One lies for 2^0 ticks,", "(row & column.)", "and one stands.", "(This pattern.)", CREDIT];
        assert_eq!(second.header.notes.comments, comments);
    }
}
