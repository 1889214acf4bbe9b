//! A soup search across the ranks. Each takes an equal part of every batch.

use std::time::{Duration, Instant};

use teralife_core::error::Result;
use teralife_world::analysis::search::{Find, Search};

use super::job;
use super::message::Request;

/// A batch is at most this many times the last.
const MOST_GROWTH: f64 = 4.0;

/// Rank 0's handle on the others' searchers.
pub struct SharedSearch {
    threads: Option<usize>,
    /// Each rank's soups in the last batch, and the time that it took.
    last_batch: (u64, Duration),
}

impl SharedSearch {
    /// Gives nothing outside an MPI job.
    pub fn join(threads: Option<usize>) -> Option<Self> {
        (job::size() > 1).then_some(Self { threads, last_batch: (0, Duration::ZERO) })
    }

    /// Works like `Search::advance`. A haul can have no gaps, so every rank finishes its part, however long it takes.
    pub fn advance(&mut self, search: &mut Search, end: u64, time: Duration) -> Result<Vec<Find>> {
        let ((last_length, last_time), first, started) = (self.last_batch, search.haul.searched, Instant::now());
        let each = (last_length as f64 * time.div_duration_f64(last_time).min(MOST_GROWTH)) as u64;
        let each = each.max(1).min((end - first).div_ceil(job::size() as u64));
        let start_of = |rank: usize| first.saturating_add(each * rank as u64).min(end);
        let part = |rank: usize| start_of(rank)..start_of(rank + 1);
        let ((_, mut tally), replies) = job::call(
            |rank| Request::Search { soups: search.haul.soups.clone(), threads: self.threads, numbers: part(rank) },
            |rank| Ok(pollster::block_on(search.searcher.tally(part(rank), Duration::MAX))),
        )?;
        tally.extend(replies.into_iter().flat_map(|reply| reply.tally));
        self.last_batch = (each, started.elapsed());
        Ok(search.add(start_of(job::size()) - first, tally))
    }
}
