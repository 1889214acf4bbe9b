//! Finding the file of a rule that goes by name.

use std::io::Read;
use std::path::{Path, PathBuf};

use teralife_core::error::{Error, Result};
use teralife_core::geometry::Grid;
use teralife_core::memory::Ledger;
use teralife_core::platform::files;
use teralife_core::rule::{LARGEST_RULE_FILE, Rule, RuleSource, parse_grid, rule_named};
use teralife_core::task::{Progress, Task};

use crate::read::with_bytes;

/// The folders to look in, each list in order.
#[derive(Clone, Debug, Default)]
pub struct RuleFolders {
    own: Vec<PathBuf>,
    /// These have a file for some rules that are built in, and so far faster.
    of_golly: Vec<PathBuf>,
}

impl RuleFolders {
    /// The folders that were chosen, the one in the user's data folder, and those of an installed Golly.
    pub fn of_this_user(chosen: &[PathBuf]) -> Self {
        let mut own = chosen.to_vec();
        own.extend(files::data_folder().map(|folder| folder.join("rules")));
        let mut of_golly = Vec::new();
        if let Some(folders) = directories::BaseDirs::new() {
            of_golly.extend([folders.home_dir().join(".golly/Rules"), folders.data_dir().join("Golly/Rules")]);
        }
        of_golly.extend(["/usr/local/share/golly/Rules", "/usr/share/golly/Rules"].map(PathBuf::from));
        Self { own, of_golly }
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
        let is_name = !name.is_empty() && !name.contains(['/', '\\', ',', ':', ' ']);
        let mut paths = self.own.iter().chain(of_golly).map(|folder| folder.join(format!("{name}.rule")));
        match paths.find(|path| is_name && files::is_file(path)) {
            Some(path) => {
                let of_file = read(&path, name, RuleSource::Folder, ledger)?;
                // The built-in form is faster, and with two states has colour.
                Ok(parsed.ok().filter(|built_in| of_file.is_file_of(built_in)).unwrap_or(of_file))
            }
            None if is_name => {
                parsed.map_err(|error| Error::UnknownRule { name: name.into(), cause: error.to_string() })
            }
            None => parsed,
        }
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
    let parse = |bytes: &[u8]| Rule::from_file(name, &encoding_rs::UTF_8.decode(bytes).0, 1, source, ledger);
    let file = files::open(path).map_err(|cause| Error::Invalid(cause.to_string()));
    let task = Task { ledger: ledger.clone(), progress: Progress::default() };
    let rule = file.and_then(|file| with_bytes(file.take(LARGEST_RULE_FILE + 1), &task, parse));
    rule.map_err(|error| error.in_file(path.display()))
}
