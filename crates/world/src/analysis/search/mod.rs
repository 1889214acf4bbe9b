//! Searching apgsearch's soups for rare objects.
//!
//! What a soup leaves depends on nothing but its seed and the rule, and tallies can be added in any order. So threads
//! and ranks share a batch of soups as they like, and a haul is always that of the soups from 0 up to some number.

mod classes;
mod escapes;
mod searcher;
mod soup;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use teralife_core::cpu::Cpu;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::platform::files::{self, AtomicFile, FileWriter, OutputLock};
use teralife_core::rule::Rule;
use teralife_format::SoupSymmetry;
use teralife_format::haul::{Haul, Sightings, Soups, md5};
use web_time::Instant;

pub use self::searcher::{Searcher, Tally};
use super::names::{Name, name_of_object};

/// Where in the data folder the hauls are that the user has named no file for.
const FOLDER: &str = "searches";
const EXTENSION: &str = "haul";
/// A kill loses no more than this.
const TIME_BETWEEN_SAVES: Duration = Duration::from_secs(2);
/// A still life, oscillator or ship counts as rare if this many soups have gone by without one.
const SOUPS_BEFORE_RARE: u64 = 10_000;

/// One kind of object that a search has found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Find {
    /// Its name in Catagolue, such as `xs4_33`, or that of a class, such as `methuselah_25k`.
    pub apgcode: String,
    /// Its name in the library, such as `Block`.
    #[serde(deserialize_with = "super::names::receive")]
    pub name: Name,
    /// How many there have been.
    pub count: u64,
    /// The seeds of the first soups that have it, ten at most.
    pub seeds: Vec<String>,
}

impl Find {
    fn new(code: &str, sightings: &Sightings, soups: &Soups) -> Self {
        let seeds = sightings.samples.iter().map(|&number| soups.seed(number)).collect();
        Self { apgcode: code.into(), name: name_of_object(code), count: sightings.count, seeds }
    }
}

/// What the user has said of the soups.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SearchOptions {
    pub root: Option<String>,
    pub rule: Option<Rule>,
    pub symmetry: Option<SoupSymmetry>,
}

impl SearchOptions {
    fn or(&self, others: Soups) -> Soups {
        let Self { root, rule, symmetry } = self.clone();
        let (root, rule) = (root.unwrap_or(others.root), rule.unwrap_or(others.rule).without_marks());
        Soups { root, rule, symmetry: symmetry.unwrap_or(others.symmetry) }
    }
}

/// A root that nobody has searched yet, in apgsearch's form.
fn fresh_root() -> String {
    "k_".chars().chain(std::iter::repeat_with(fastrand::alphanumeric).take(12)).collect()
}

/// A haul that grows by batches.
pub struct Search {
    pub haul: Haul,
    pub searcher: Searcher,
    /// Where the haul is kept. Two searches that shared a file would undo each other's work.
    file: Option<(PathBuf, OutputLock)>,
    last_save: Instant,
}

impl Search {
    /// If the file has a haul, the search goes on from that.
    pub fn new(options: &SearchOptions, file: Option<&Path>, cpu: Arc<Cpu>) -> Result<Self> {
        let open = |path: &Path| open_haul(path, options).map_err(|error| error.in_file(path.display()));
        let (haul, lock) = file.map(open).transpose()?.unzip();
        let fresh = Soups { root: fresh_root(), rule: Rule::LIFE, symmetry: SoupSymmetry::default() };
        let haul = haul.flatten().unwrap_or_else(|| Haul::new(options.or(fresh)));
        let file = file.map(PathBuf::from).zip(lock);
        Ok(Self { searcher: Searcher::new(haul.soups.clone(), cpu)?, haul, file, last_save: Instant::now() })
    }

    /// Has a new search keep its haul in the data folder after all, and go on from one that is there. Gives the file,
    /// unless that cannot be used or has gone past soup `end`.
    pub fn keep_in(&mut self, data_folder: &Path, end: u64) -> Option<PathBuf> {
        let Soups { root, rule, symmetry } = self.haul.soups.clone();
        let folder = data_folder.join(FOLDER);
        let path = folder.join(md5(&format!("{root} {rule} {symmetry}"))).with_extension(EXTENSION);
        files::make_folder(&folder).ok()?;
        let options = SearchOptions { root: Some(root), rule: Some(rule), symmetry: Some(symmetry) };
        let (haul, lock) = open_haul(&path, &options).ok()?;
        match haul {
            Some(haul) if haul.searched > end => return None,
            Some(haul) => self.haul = haul,
            None => {}
        }
        self.file = Some((path.clone(), lock));
        Some(path)
    }

    /// Searches the next soups, for about this time and up to soup `end`. Gives the rare objects that are new.
    pub async fn advance(&mut self, end: u64, time: Duration) -> Vec<Find> {
        let (count, tally) = self.searcher.tally(self.haul.searched..end, time).await;
        self.add(count, tally)
    }

    /// The same, with the tally of so many soups from elsewhere.
    pub fn add(&mut self, count: u64, tally: Tally) -> Vec<Find> {
        let Haul { soups, searched, objects } = &mut self.haul;
        *searched += count;
        let mut new = Vec::new();
        for (code, sightings) in tally {
            new.extend((!objects.contains_key(&code)).then(|| code.clone()));
            objects.entry(code).or_default().add(sightings);
        }
        new.retain(|code| !teralife_format::is_apgcode(code) || objects[code].samples[0] >= SOUPS_BEFORE_RARE);
        new.sort_by_key(|code| (objects[code].samples[0], code.clone()));
        new.iter().map(|code| Find::new(code, &objects[code], soups)).collect()
    }

    pub fn finds(&self) -> Vec<Find> {
        finds(&self.haul)
    }

    pub fn rarest_first(&self) -> Vec<Find> {
        rarest_first(&self.haul)
    }

    /// The text that opens a seed's soup as a pattern.
    pub fn pattern(&self, seed: &str) -> String {
        self.haul.soups.symmetry.pattern(seed)
    }

    /// Says whether it is time to write the results again, and if so starts the time until the next.
    pub fn take_due_save(&mut self) -> bool {
        let is_due = self.last_save.elapsed() >= TIME_BETWEEN_SAVES;
        if is_due {
            self.last_save = Instant::now();
        }
        is_due
    }

    /// Writes the haul to its file, if it has one.
    pub fn save(&self) -> Result<()> {
        self.file.as_ref().map_or(Ok(()), |(path, _)| write_whole(path, |output| self.haul.write(output)))
    }

    pub fn save_census(&self, path: &Path) -> Result<()> {
        write_whole(path, |output| {
            writeln!(output, "apgcode,name,count,seeds")?;
            for Find { apgcode, name, count, seeds } in self.finds() {
                writeln!(output, "{apgcode},{},{count},{}", name.unwrap_or_default(), seeds.join(" "))?;
            }
            Ok(())
        })
    }
}

/// A row for each kind of object, the commonest first.
fn finds(haul: &Haul) -> Vec<Find> {
    haul.commonest_first().into_iter().map(|(code, sightings)| Find::new(code, sightings, &haul.soups)).collect()
}

/// Of those that are as rare, still lifes come last, and larger things before smaller ones.
pub fn rarest_first(haul: &Haul) -> Vec<Find> {
    let mut finds = finds(haul);
    finds.sort_by_key(|Find { apgcode, count, .. }| (*count, apgcode.starts_with("xs"), Reverse(apgcode.len())));
    finds
}

/// The haul that was last written by a search that is kept in the data folder.
pub fn newest_haul(data_folder: &Path) -> Option<Haul> {
    let is_haul = |path: &PathBuf| path.extension().is_some_and(|extension| extension == EXTENSION);
    let hauls = files::list(&data_folder.join(FOLDER)).into_iter().filter(is_haul);
    let newest = hauls.max_by_key(|path| path.metadata().and_then(|facts| facts.modified()).ok())?;
    Haul::read(files::open(&newest).ok()?).ok()?
}

/// Gives no haul if the file is new.
fn open_haul(path: &Path, options: &SearchOptions) -> Result<(Option<Haul>, OutputLock)> {
    let cannot_write = |cause: io::Error| Error::Invalid(format!("it cannot be written: {cause}"));
    AtomicFile::new(path).map_err(cannot_write)?;
    let Some(lock) = OutputLock::acquire(path).map_err(cannot_write)? else { refuse!("another search is writing it") };
    let haul = if files::is_file(path) { Haul::read(files::open(path)?)? } else { None };
    if let Some(Haul { soups, .. }) = haul.as_ref().filter(|haul| options.or(haul.soups.clone()) != haul.soups) {
        refuse!("it has another search, of {} in {} and {}", soups.root, soups.rule, soups.symmetry);
    }
    Ok((haul, lock))
}

fn write_whole(path: &Path, write: impl FnOnce(&mut BufWriter<FileWriter>) -> io::Result<()>) -> Result<()> {
    let written = || AtomicFile::new(path)?.fill(|output| Ok(write(output)?))?.finish_or_set_aside();
    written().map_err(|error| error.in_file(path.display()))
}
