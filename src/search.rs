//! Searching soups for rare objects.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use pollster::FutureExt;
use teralife_core::cpu::Cpu;
use teralife_core::error::Result;
use teralife_core::task::Stop;
use teralife_world::analysis::search::{self, Find, SearchOptions};

use super::Rule;

/// An interruption waits for the end of a batch.
const BATCH_TIME: Duration = Duration::from_millis(200);

/// A search of apgsearch's soups, on the CPU. What it finds does not depend on the machine or its threads.
///
/// ```
/// use teralife::{Search, World};
///
/// let mut search = Search::builder().root("k_teralife").start()?;
/// search.run_to(300)?;
/// let pulsar = search.finds().into_iter().find(|find| find.name == Some("Pulsar")).unwrap();
/// assert_eq!(pulsar.seeds, ["k_teralife217"]);
/// let soup = World::builder().rule(search.rule()).open(search.pattern(&pulsar.seeds[0]))?;
/// # Ok::<(), teralife::Error>(())
/// ```
pub struct Search {
    search: search::Search,
    interrupt: Stop,
}

/// Describes a [`Search`]. What is not set here comes from the haul, or has the default of `teralife search`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SearchBuilder {
    options: SearchOptions,
    haul: Option<PathBuf>,
    threads: u16,
    interrupt: Stop,
}

impl SearchBuilder {
    /// Sets the text that each seed starts with. By default it is a fresh one.
    pub fn root(mut self, root: impl Into<String>) -> Self {
        self.options.root = Some(root.into());
        self
    }

    /// Sets the rule, which needs two states, range 1 and no B0.
    pub fn rule(mut self, rule: Rule) -> Self {
        self.options.rule = Some(rule.0);
        self
    }

    /// Sets the symmetry by apgsearch's name for it, such as `D8_1`.
    pub fn symmetry(mut self, name: &str) -> Result<Self> {
        self.options.symmetry = Some(name.parse()?);
        Ok(self)
    }

    /// Keeps the results in this file, in apgsearch's format. If it exists, the search goes on from it.
    pub fn haul(self, path: impl Into<PathBuf>) -> Self {
        Self { haul: Some(path.into()), ..self }
    }

    /// Sets the number of threads. With 0, the default, there is one for each core.
    pub fn threads(self, threads: u16) -> Self {
        Self { threads, ..self }
    }

    /// Ends [`Search::run_to`] with [`Error::Interrupted`](crate::Error::Interrupted) whenever `condition` holds.
    pub fn interrupt_when(self, condition: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { interrupt: Stop::when(condition), ..self }
    }

    /// Makes the search.
    pub fn start(self) -> Result<Search> {
        let cpu = Cpu::open((self.threads > 0).then_some(self.threads.into()))?;
        Ok(Search { search: search::Search::new(&self.options, self.haul.as_deref(), cpu)?, interrupt: self.interrupt })
    }
}

impl Search {
    /// Starts to describe one.
    pub fn builder() -> SearchBuilder {
        SearchBuilder::default()
    }

    /// Goes on until it has done this many soups in all. It writes any haul as it goes, and also if it is interrupted.
    pub fn run_to(&mut self, soups: u64) -> Result<()> {
        while self.soups() < soups && !self.interrupt.is_requested() {
            self.search.advance(soups, BATCH_TIME).block_on();
            if self.search.take_due_save() {
                self.search.save()?;
            }
        }
        self.search.save()?;
        if self.soups() < soups { Err(crate::Error::Interrupted) } else { Ok(()) }
    }

    /// How many soups it has done.
    pub fn soups(&self) -> u64 {
        self.search.haul.searched
    }

    /// Soup n has this followed by n as its seed.
    pub fn root(&self) -> &str {
        &self.search.haul.soups.root
    }

    /// The rule that it searches.
    pub fn rule(&self) -> Rule {
        Rule(self.search.haul.soups.rule.clone())
    }

    /// apgsearch's name for the symmetry of its soups.
    pub fn symmetry(&self) -> String {
        self.search.haul.soups.symmetry.to_string()
    }

    /// A row for each kind of object, the commonest first.
    pub fn finds(&self) -> Vec<Find> {
        self.search.finds()
    }

    /// The name under which [`WorldBuilder::open`](crate::WorldBuilder::open) finds a seed's soup.
    pub fn pattern(&self, seed: &str) -> String {
        self.search.pattern(seed)
    }
}

impl fmt::Debug for Search {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Search({}, {}, {}, {} soups)", self.root(), self.rule(), self.symmetry(), self.soups())
    }
}
