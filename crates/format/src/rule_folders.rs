//! Finding the file of a rule that goes by name, and installing one.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::Grid;
use teralife_core::memory::Ledger;
use teralife_core::platform::files;
use teralife_core::rule::{LARGEST_RULE_FILE, Rule, RuleSource, parse_grid, rule_named};
use teralife_core::task::{Progress, Task};

use crate::attachment::Attachment;
use crate::read::{read_bytes, with_bytes};

/// No file system takes a longer one, with `.rule` after it.
const LONGEST_NAME: usize = 250;

/// The folders to look in, each list in order.
#[derive(Clone, Debug, Default)]
pub struct RuleFolders {
    own: Vec<PathBuf>,
    /// These have a file for some rules that are built in, and so far faster.
    of_golly: Vec<PathBuf>,
    /// The one of `own` that rule files are installed in.
    for_new: Option<PathBuf>,
}

pub struct Installed {
    pub rule: Rule,
    /// Where another file of that name has been moved to.
    pub older: Option<PathBuf>,
}

impl RuleFolders {
    pub fn only(folder: &Path) -> Self {
        Self { own: vec![folder.into()], of_golly: Vec::new(), for_new: Some(folder.into()) }
    }

    /// The folders that were chosen, the one in the user's data folder, and those of an installed Golly.
    pub fn of_this_user(chosen: &[PathBuf]) -> Self {
        let Self { mut own, for_new, .. } =
            files::data_folder().map(|folder| Self::only(&folder.join("rules"))).unwrap_or_default();
        own.splice(..0, chosen.iter().cloned());
        Self { own, of_golly: crate::golly::folders("Rules"), for_new }
    }

    /// Gives these, with the folder of this pattern before all others.
    pub fn beside(mut self, pattern: &Path) -> Self {
        self.own.splice(..0, pattern.parent().map(PathBuf::from));
        self
    }

    /// Reads a rule in any notation, or finds the file of that name.
    pub fn rule(&self, text: &str, ledger: &Ledger) -> Result<Rule> {
        let name = text.trim();
        let parsed = name.parse::<Rule>();
        let of_golly: &[PathBuf] = match &parsed {
            Err(_) => &self.of_golly,
            Ok(_) if rule_named(name).is_some() => &[],
            Ok(_) => return parsed,
        };
        // A name from a pattern must not lead out of the folders.
        let is_name = (1..=LONGEST_NAME).contains(&name.len()) && !name.contains(['/', '\\', ',', ':', ' ']);
        let mut paths = self.own.iter().chain(of_golly).map(|folder| folder.join(format!("{name}.rule")));
        match paths.find(|path| is_name && files::is_file(path)) {
            Some(path) => {
                let of_file = read(&path, name, RuleSource::Folder, ledger)?;
                // The built-in form is faster, and with two states has colour.
                Ok(parsed.ok().filter(|built_in| of_file.is_file_of(built_in)).unwrap_or(of_file))
            }
            None if is_name => parsed.map_err(|error| self.missing(name, &error)),
            None => parsed,
        }
    }

    fn missing(&self, name: &str, as_notation: &Error) -> Error {
        let mut places: Vec<String> = self.own.iter().map(|folder| folder.display().to_string()).collect();
        for place in places.iter_mut().filter(|place| matches!(place.as_str(), "" | ".")) {
            *place = "the working folder".into();
        }
        places.dedup();
        let (places, golly) = (places.join(", "), if self.of_golly.is_empty() { "" } else { " or an installed Golly" });
        let search =
            if places.is_empty() { String::new() } else { format!("; and there is no {name}.rule in {places}{golly}") };
        let cause =
            format!("{as_notation}{search}; rule files are published at https://conwaylife.com/wiki/Rule:{name}");
        Error::UnknownRule { name: name.into(), cause }
    }

    /// Keeps the rule file that is in this text, so that its name finds it from now on.
    pub fn install(&self, text: &str, ledger: &Ledger) -> Result<Installed> {
        let Some(file) = Attachment::alone(text) else { refuse!("a rule file begins with @RULE and its name") };
        let Some(folder) = &self.for_new else { refuse!("there is no folder to keep rule files in") };
        let attached = file.rule(ledger)?;
        files::make_folder(folder)?;
        let path = folder.join(format!("{}.rule", file.name));
        let mut older = None;
        if files::is_file(&path) {
            let (old, _claim) = read_bytes(files::open(&path)?, &task_of(ledger))?;
            let mut others = (1..).map(|number| path.with_extension(format!("rule.{number}")));
            older = others.find(|other| !files::is_file(other)).filter(|_| old != file.text.as_bytes());
            if let Some(older) = &older {
                write(older, &old)?;
            }
        }
        write(&path, file.text.as_bytes())?;
        // The name may find something else first: a notation, or a file in a folder that was chosen.
        let found = self.rule(file.name, ledger).ok().filter(|found| match (found, &attached) {
            (Rule::File(found), Rule::File(attached)) => found.text == attached.text,
            _ => attached.is_file_of(found),
        });
        Ok(Installed { rule: found.unwrap_or(attached), older })
    }

    /// The same for what a user has typed, which can be the path of a rule file, and can end in a grid. A name is
    /// first looked for in the working folder.
    pub fn typed_rule(&self, text: &str, ledger: &Ledger) -> Result<(Rule, Option<Grid>)> {
        let text = text.trim();
        // A path can have a colon of its own.
        let is_path_end = |end: usize| text[end..].is_empty() || text[end..].starts_with(':');
        if let Some(end) =
            text.to_ascii_lowercase().rfind(".rule").map(|at| at + ".rule".len()).filter(|&end| is_path_end(end))
        {
            let path = Path::new(&text[..end]);
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            return Ok((read(path, &name, RuleSource::Attached, ledger)?, parse_grid(&text[end..])?));
        }
        let folders = Self { own: [&[".".into()], &self.own[..]].concat(), ..self.clone() };
        Ok((folders.rule(text.split(':').next().unwrap_or_default(), ledger)?, parse_grid(text)?))
    }
}

fn read(path: &Path, name: &str, source: RuleSource, ledger: &Ledger) -> Result<Rule> {
    let file = files::open(path).map_err(|cause| Error::Invalid(cause.to_string()));
    file.and_then(|file| read_rule(file, name, source, ledger)).map_err(|error| error.in_file(path.display()))
}

pub(crate) fn read_rule(file: impl Read, name: &str, source: RuleSource, ledger: &Ledger) -> Result<Rule> {
    if !cfg!(feature = "rule-files") {
        refuse!("this build reads no rule files");
    }
    let parse = |bytes: &[u8]| Rule::from_file(name, &encoding_rs::UTF_8.decode(bytes).0, 1, source, ledger);
    with_bytes(file.take(LARGEST_RULE_FILE + 1), &task_of(ledger), parse)
}

fn task_of(ledger: &Ledger) -> Task {
    Task { ledger: ledger.clone(), progress: Progress::default() }
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let file = files::AtomicFile::new(path)?;
    file.writer()?.write_all(bytes)?;
    file.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    const FADE: &str = "@RULE Fade\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n1,0,0,2\n";

    #[test]
    fn an_installed_rule_is_found_by_name_and_replaces_nothing() {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("rules");
        let folders = RuleFolders::only(&folder);
        let ledger = &Ledger::new(u64::MAX);
        let missing = folders.rule("Fade", ledger).unwrap_err().to_string();
        assert!(missing.contains(&format!("no Fade.rule in {}", folder.display())) && missing.ends_with("/Rule:Fade"));

        assert!(folders.install(&FADE.replace("1,0,0,2", "1,0,2"), ledger).is_err() && !folder.exists());
        for text in [&format!("Try this:\n[code]\n{FADE}[/code]\nIt fades."), FADE] {
            let installed = folders.install(text, ledger).unwrap();
            assert!(installed.older.is_none() && installed.rule == folders.rule("Fade", ledger).unwrap());
        }
        let installed = folders.install(&FADE.replace(":3", ":4"), ledger).unwrap();
        assert_eq!(folders.rule("Fade", ledger).unwrap().states(), 4);
        assert_eq!(std::fs::read_to_string(installed.older.unwrap()).unwrap(), FADE);
        assert!(folders.install(&FADE.replace("Fade", "../Fade"), ledger).is_err());
    }
}
