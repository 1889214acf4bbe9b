//! Finding patterns: by file, by name in the built-in and saved collections, or through indexes.

mod folder;
mod index;
mod lexicon;
mod saved;
mod search;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use index::{Entry, Index};
pub use saved::{IfSaved, Saved};
pub use search::search;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::platform::IS_BROWSER;
use teralife_core::platform::files;
use teralife_core::task::Task;

use crate::archive::Archive;
use crate::document::{Document, Format, Hints};
use crate::read::Content;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Location {
    BuiltIn(PathBuf),
    Disk(PathBuf),
    /// A page of the Life Lexicon, and the label of one of its patterns.
    Lexicon(PathBuf, String),
}

impl Location {
    pub fn path(&self) -> &Path {
        let (Self::BuiltIn(path) | Self::Disk(path) | Self::Lexicon(path, _)) = self;
        path
    }

    fn content(&self, hints: &Hints, task: &Task) -> Result<Content> {
        let content = match self {
            Self::BuiltIn(path) => match teralife_patterns::FILES.iter().find(|(name, _)| path == Path::new(name)) {
                Some(&(_, bytes)) => crate::read(bytes, hints, task),
                None => Err(Error::Invalid("the library has no such file".into())),
            },
            Self::Disk(path) => match files::open(path) {
                Ok(file) => {
                    let rule_folders = hints.rule_folders.clone().beside(path);
                    let format = hints.format.or(Saved::has_named(path).then_some(Format::Tlife));
                    crate::read(file, &Hints { format, rule_folders, ..hints.clone() }, task)
                }
                Err(cause) => match Archive::on_the_way_to(path) {
                    Some(archive) => member(archive, path, hints, task),
                    None => Err(Error::Invalid(cause.to_string())),
                },
            },
            Self::Lexicon(page, label) => lexicon::read(page, label, task),
        };
        content.map_err(|error| error.in_file(self.path().display()))
    }

    /// A pattern, or an index with everything that it leads to.
    pub fn open(&self, hints: &Hints, task: &Task) -> Result<Opened> {
        Ok(match self.content(hints, task)? {
            Content::Pattern(document) => Opened::Pattern(document),
            Content::Index(listing) => Opened::Index(Index::resolve(self, listing)?),
            Content::RuleFile(text) => Opened::RuleFile(text),
        })
    }

    pub fn document(&self, hints: &Hints, task: &Task) -> Result<Document> {
        let shown = self.path().display();
        match self.open(hints, task)? {
            Opened::Pattern(document) => Ok(*document),
            Opened::Index(_) if IS_BROWSER => refuse!("{shown} is an index, not a pattern"),
            Opened::Index(_) => refuse!("{shown} is an index, not a pattern; `teralife patterns {shown}` lists it"),
            Opened::RuleFile(text) => Content::RuleFile(text).into_document().map_err(|error| error.in_file(shown)),
        }
    }

    /// The file's name up to its first dot.
    pub fn stem(&self) -> String {
        self.path().file_prefix().unwrap_or_default().to_string_lossy().into()
    }
}

pub enum Opened {
    Pattern(Box<Document>),
    Index(Index),
    /// The text that has it.
    RuleFile(String),
}

/// Reads the file that `path` leads to through an archive.
fn member(archive: &Path, path: &Path, hints: &Hints, task: &Task) -> Result<Content> {
    let hints = Hints { rule_folders: hints.rule_folders.clone().beside(archive), ..hints.clone() };
    let known = hints.archive.clone().filter(|known| known.is_at(archive));
    known.map_or_else(|| Archive::open(archive, task), Ok)?.member(
        path.strip_prefix(archive).unwrap_or(path),
        &hints,
        task,
    )
}

/// The built-in patterns, with the saved ones as its last entry.
pub fn main_index(saved: &Saved) -> Result<Index> {
    let Opened::Index(mut index) =
        Location::BuiltIn("main.index".into()).open(&Hints::default(), &Task::unlimited())?
    else {
        refuse!("the library has no index");
    };
    index.entries.push(("Saved Patterns...".into(), Entry::Index(saved.index())));
    Ok(index)
}

/// Opens what a user typed: `-`, a file, an apgcode, a soup or the name of a pattern.
pub fn find(name: &Path, hints: &Hints, task: &Task, saved: &Saved) -> Result<Document> {
    let text = name.to_string_lossy();
    if text == "-" {
        let document = crate::read(std::io::stdin(), hints, task).and_then(Content::into_document);
        return document.map_err(|error| error.in_file("standard input"));
    }
    if (name.exists() && !name.is_dir()) || Archive::on_the_way_to(name).is_some() {
        return Location::Disk(name.into()).document(hints, task);
    }
    if crate::is_apgcode(&text) {
        return crate::read_text(&text, &Format::Apgcode.into(), task)?.into_document();
    }
    if crate::hash_soup::is_soup(&text) {
        return crate::hash_soup::read(&text);
    }

    // A saved pattern is found by its exact name first, so that a built-in one cannot hide it.
    if let Some(location) = saved.locate(&text) {
        return location.document(&Hints::default(), task);
    }
    let index = main_index(saved)?;
    match nearest(&index, &text) {
        Some((name, location)) if simplified(&name) == simplified(&text) => location.document(&Hints::default(), task),
        _ if name.is_dir() => refuse!("{text} is a folder, not a pattern"),
        Some((near, _)) => refuse!("there is no file or pattern called {text:?}; did you mean {near:?}?"),
        None if IS_BROWSER => refuse!("there is no pattern called {text:?}"),
        None => refuse!("there is no file or pattern called {text:?}; `teralife patterns` lists the library"),
    }
}

/// The pattern whose name or alias is most like `text`, if any is much like it.
fn nearest<'a>(index: &'a Index, text: &str) -> Option<(String, &'a Location)> {
    const LEAST_LIKENESS: f64 = 0.55;
    let wanted = simplified(text);
    // Aliases take every file to be read, so they come second.
    let is_known = names(index).any(|(name, _)| simplified(&name) == wanted);
    let aliases = if is_known { Vec::new() } else { aliases(index) };
    let rate = |name: &str| strsim::normalized_damerau_levenshtein(&wanted, &simplified(name));
    let rated = aliases.into_iter().chain(names(index)).map(|(name, location)| (rate(&name), name, location));
    let (likeness, name, location) = rated.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (likeness >= LEAST_LIKENESS && !wanted.is_empty()).then_some((name, location))
}

/// Whether a text is a few words, and none of the formats.
pub fn looks_like_name(text: &str) -> bool {
    const LONGEST: usize = 100;
    let is_words =
        text.len() <= LONGEST && text.chars().all(|symbol| symbol.is_alphanumeric() || " -_'".contains(symbol));
    is_words && !crate::is_apgcode(text) && !crate::picture::is_plain(text)
}

/// The error for a name that the library lacks.
pub fn not_built_in(name: &str) -> Error {
    let index = main_index(&Saved::none());
    let near = index.as_ref().ok().and_then(|index| nearest(index, name));
    let advice = near.map_or(String::new(), |(near, _)| format!("; did you mean {near:?}?"));
    Error::Invalid(format!("the library has no pattern called {name:?}{advice}"))
}

/// Whether the library has a pattern that this name finds.
pub fn is_built_in(name: &str) -> bool {
    built_in(name).is_some()
}

/// The library's pattern of this name or alias.
pub fn built_in(name: &str) -> Option<Location> {
    let index = main_index(&Saved::none()).ok()?;
    let wanted = simplified(name);
    let found = names(&index).chain(aliases(&index)).find(|(known, _)| simplified(known) == wanted);
    found.map(|(_, location)| location.clone())
}

fn names(index: &Index) -> impl Iterator<Item = (String, &Location)> {
    index.patterns().into_iter().flat_map(|(label, location)| match location {
        Location::BuiltIn(_) => vec![(label.to_string(), location), (location.stem(), location)],
        Location::Disk(_) | Location::Lexicon(..) => vec![(label.to_string(), location)],
    })
}

fn aliases(index: &Index) -> Vec<(String, &Location)> {
    let mut aliases = Vec::new();
    for (_, location) in index.patterns() {
        aliases.extend(search::aliases(location).iter().map(|alias| (alias.clone(), location)));
    }
    aliases
}

fn simplified(name: &str) -> String {
    name.to_lowercase().replace([' ', '-', '_', '\''], "")
}
