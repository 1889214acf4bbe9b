//! Zip archives of patterns and rule files. A member is known by a path through the archive, as `all.zip/guns/p46.rle`.
//!
//! Members are only read, into memory. So no name in an archive can lead anywhere else, and no script in one is run.

use std::fmt;
use std::io::{Cursor, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use teralife_core::error::{Error, Result, refuse};
use teralife_core::memory::Claim;
use teralife_core::platform::files;
use teralife_core::rule::{Rule, RuleSource};
use teralife_core::task::Task;
use zip::ZipArchive;

use crate::document::{Hints, damaged};
use crate::index::Listing;
use crate::read::{Content, read, read_bytes};
use crate::rule_folders::read_rule;

pub const MAGIC: &[u8] = b"PK\x03\x04";
/// Archives also hold scripts, notes and pictures, which must not pass for patterns.
const EXTENSIONS: [&str; 8] = ["rle", "mc", "cells", "lif", "life", "l", "mcl", "tlife"];

/// Cloning it is cheap.
#[derive(Clone)]
pub struct Archive {
    zip: ZipArchive<Cursor<Arc<[u8]>>>,
    /// Each member's number and name, in the order of the names.
    members: Arc<[(usize, String)]>,
    /// Where it was read from, if that was a file.
    path: Option<PathBuf>,
    _claim: Arc<Claim>,
}

impl Archive {
    pub fn open(path: &Path, task: &Task) -> Result<Self> {
        let file = files::open(path).map_err(|cause| Error::Invalid(cause.to_string()))?;
        Ok(Self { path: Some(path.into()), ..Self::read(file, task)? })
    }

    pub(crate) fn read(source: impl Read, task: &Task) -> Result<Self> {
        let (bytes, claim) = read_bytes(source, task)?;
        let zip = ZipArchive::new(Cursor::new(Arc::from(bytes))).map_err(damaged)?;
        if zip.len() > Listing::MOST_FILES {
            refuse!("the archive has more than {} files", Listing::MOST_FILES);
        }
        let names =
            (0..zip.len()).filter_map(|number| Some((number, zip.name_for_index(number)?.ok()?.replace('\\', "/"))));
        let mut members: Vec<(usize, String)> = names.filter(|(_, name)| is_plain_path(name)).collect();
        members.sort_by(|one, other| one.1.cmp(&other.1));
        Ok(Self { zip, members: members.into(), path: None, _claim: claim.into() })
    }

    /// The file that a path leads through, if there is one.
    pub(crate) fn on_the_way_to(path: &Path) -> Option<&Path> {
        path.ancestors().skip(1).find(|ancestor| files::is_file(ancestor))
    }

    pub(crate) fn is_at(&self, path: &Path) -> bool {
        self.path.as_deref() == Some(path)
    }

    /// Its only pattern, or else a list of them.
    pub(crate) fn content(&self, hints: &Hints, task: &Task) -> Result<Content> {
        let patterns: Vec<&String> =
            self.members.iter().map(|(_, name)| name).filter(|name| is_pattern(name)).collect();
        match patterns[..] {
            [] => refuse!("the archive has no pattern, in a file that ends in .{}", EXTENSIONS.join(", .")),
            [name] => self.member(Path::new(name), hints, task).map_err(|error| error.in_file(name)),
            _ => {
                let files = patterns.into_iter().map(|name| (name.clone(), name.clone())).collect();
                Ok(Content::Index(Listing { title: None, files, is_archive: true }))
            }
        }
    }

    pub(crate) fn member(&self, name: &Path, hints: &Hints, task: &Task) -> Result<Content> {
        let Some(&(number, _)) = self.members.iter().find(|(_, own)| Path::new(own) == name) else {
            refuse!("the archive has no such file");
        };
        let (bytes, _claim) = read_bytes(self.zip.clone().by_index(number).map_err(unsupported)?, task)?;
        let format = hints.format.filter(|&format| format != crate::Format::Zip);
        let hints = Hints { format, archive: Some(self.clone()), ..hints.clone() };
        Ok(Content::Pattern(Box::new(read(Cursor::new(bytes), &hints, task)?.into_document()?)))
    }

    /// The rule file of this name, in whichever of its folders.
    pub(crate) fn rule(&self, name: &str, task: &Task) -> Option<Result<Rule>> {
        let file_name = format!("{name}.rule");
        let (number, member) = self.members.iter().find(|(_, own)| own.rsplit('/').next() == Some(&file_name))?;
        let mut zip = self.zip.clone();
        let file = zip.by_index(*number).map_err(unsupported);
        let rule = file.and_then(|file| read_rule(file, name, RuleSource::Attached, &task.ledger));
        let built_in = name.parse::<Rule>().ok();
        Some(
            rule.map(|rule| built_in.filter(|own| rule.is_file_of(own)).unwrap_or(rule))
                .map_err(|error| error.in_file(member)),
        )
    }
}

impl fmt::Debug for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Archive({:?})", self.path)
    }
}

fn unsupported(cause: zip::result::ZipError) -> Error {
    Error::Invalid(format!("it cannot be unpacked: {cause}"))
}

/// A name that begins with a dot leads elsewhere, or is one of the twins that macOS adds.
fn is_plain_path(name: &str) -> bool {
    let is_plain =
        |part: Component<'_>| matches!(part, Component::Normal(part) if !part.as_encoded_bytes().starts_with(b"."));
    Path::new(name).components().all(is_plain)
}

fn is_pattern(name: &str) -> bool {
    let name = name.to_lowercase();
    name.trim_end_matches(".gz").rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use teralife_core::testing::plenty;

    use super::*;
    use crate::library::{Location, Opened};

    const GLIDER: &[u8] = b"x = 3, y = 3\nbo$2bo$3o!";
    const FADE: &[u8] = b"@RULE Fade\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n1,0,0,2\n";

    fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in members {
            zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(bytes).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    fn only_pattern(members: &[(&str, &[u8])], task: &Task) -> Result<crate::Document> {
        read(Cursor::new(zip(members)), &Hints::default(), task)?.into_document()
    }

    #[test]
    fn an_archive_with_one_pattern_is_that_pattern_with_its_rule() {
        let members: [(&str, &[u8]); 5] = [
            ("init.lua", b"local g = golly()"),
            ("__MACOSX/demo/._a.rle", b"\0"),
            ("demo/a.RLE", b"x = 1, y = 1, rule = Fade\nB!"),
            ("README.txt", b"Hello."),
            ("rules/Fade.rule", FADE),
        ];
        let rule = only_pattern(&members, &plenty()).unwrap().header.rule.unwrap();
        assert_eq!(rule.attached_file().unwrap().name, "Fade");
    }

    #[test]
    fn an_archive_with_more_is_an_index_that_leads_nowhere_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("all.zip");
        let names = ["b/two.rle", "../out.rle", "/tmp/out.rle", "b/../../out.rle", "..\\out.rle", "a\\one.rle"];
        std::fs::write(&path, zip(&names.map(|name| (name, GLIDER)))).unwrap();
        let Ok(Opened::Index(index)) = Location::Disk(path.clone()).open(&Hints::default(), &plenty()) else {
            panic!()
        };
        assert_eq!(index.patterns().iter().map(|(label, _)| *label).collect::<Vec<_>>(), ["a/one.rle", "b/two.rle"]);
        for (_, location) in index.patterns() {
            let mut document = location.document(&Hints::default(), &plenty()).unwrap();
            assert_eq!(document.cells.pattern(&plenty()).unwrap().cell_count(), 5);
        }
        let missing = Location::Disk(path.join("three.rle")).document(&Hints::default(), &plenty());
        assert!(missing.err().unwrap().to_string().ends_with("three.rle: the archive has no such file"));
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn a_bad_archive_is_refused_with_the_cause() {
        let inner = zip(&[("a.rle", GLIDER)]);
        for (member, cause) in [
            (("a.rle", &inner[..]), "inside another"),
            (("a.rle", &vec![b'\n'; 20 << 20]), "a.rle: it unpacks to more than"),
            (("a.rle", b"x = 3, y = 3\nbo$2?!"), "a.rle: line 2"),
            (("Fade.rule", FADE), "has no pattern"),
        ] {
            let message = only_pattern(&[member], &Task::within(16 << 20)).err().unwrap().to_string();
            assert!(message.contains(cause), "{message}");
        }
        for length in 4..inner.len() - 2 {
            let cut = read(Cursor::new(inner[..length].to_vec()), &Hints::default(), &plenty());
            assert!(cut.err().unwrap().is_bad_input());
        }
    }
}
