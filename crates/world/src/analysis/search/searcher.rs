//! Sharing a batch of soups among threads.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rustc_hash::FxHashMap;
use teralife_core::cpu::Cpu;
use teralife_core::error::{Result, refuse, shortened};
use teralife_core::rule::Rule;
use teralife_format::haul::{Sightings, Soups};
use web_time::Instant;

use super::soup::SoupRunner;

/// The objects of some soups, by their codes. A code can come more than once.
pub type Tally = Vec<(String, Sightings)>;

/// This process's threads, ready to run the soups of one search.
pub struct Searcher {
    soups: Soups,
    cpu: Arc<Cpu>,
    workers: Vec<Worker>,
}

/// The alignment keeps two threads out of one cache line.
#[repr(align(128))]
struct Worker {
    runner: SoupRunner,
    found: FxHashMap<Arc<str>, Sightings>,
}

impl Searcher {
    pub fn new(soups: Soups, cpu: Arc<Cpu>) -> Result<Self> {
        let Soups { root, rule, .. } = &soups;
        let rule = match *rule {
            Rule::TwoState(rule) if !rule.has_b0() => rule,
            _ => refuse!("{rule} cannot be searched: that needs two states, the notation of B/S or MAP, and no B0"),
        };
        // Seeds stand between spaces in a haul, and between commas and colons elsewhere.
        if root.is_empty() || root.contains(|symbol: char| !symbol.is_alphanumeric() && !"_-.+".contains(symbol)) {
            refuse!("{:?} cannot be a root: that is made of letters, digits and _ - . +", shortened(root));
        }
        let worker = |_: usize| Worker { runner: SoupRunner::new(rule), found: FxHashMap::default() };
        Ok(Self { workers: (0..cpu.threads().current_num_threads()).map(worker).collect(), soups, cpu })
    }

    /// Searches these soups in order, but begins none besides the first after `time`. Gives how many it has done.
    pub async fn tally(&mut self, numbers: Range<u64>, time: Duration) -> (u64, Tally) {
        let (soups, next, started) = (&self.soups, AtomicU64::new(0), Instant::now());
        let length = numbers.end.saturating_sub(numbers.start);
        let take = |index: u64| (index < length && (index == 0 || started.elapsed() < time)).then_some(index + 1);
        let work = |Worker { runner, found }: &mut Worker| {
            while let Ok(index) = next.fetch_update(Relaxed, Relaxed, take) {
                let number = numbers.start + index;
                for code in runner.run(&soups.symmetry.cells(&soups.seed(number))) {
                    match found.get_mut(code) {
                        Some(sightings) => sightings.see(number),
                        None => found.entry(code.clone()).or_default().see(number),
                    }
                }
            }
        };
        self.cpu.share(self.workers.iter_mut(), work).await;
        let found = self.workers.iter_mut().flat_map(|worker| worker.found.drain());
        (next.into_inner(), found.map(|(code, sightings)| (code.to_string(), sightings)).collect())
    }
}
