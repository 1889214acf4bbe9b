//! One account of the memory that engines, history, readers and writers take.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::{Error, Result};
pub use crate::platform::memory::{address_space_left, default_limit, release_gaps};

/// The process has room for a few things of this many bytes beside its limit.
pub const SMALL_BYTES: u64 = 4 << 20;

/// Counts bytes against a limit. Its clones share the count.
#[derive(Clone, Debug)]
pub struct Ledger(Arc<Account>);

#[derive(Debug)]
struct Account {
    limit: u64,
    used: AtomicU64,
    /// A larger account, which everything here counts against too.
    whole: Option<Ledger>,
    /// The account of a graphics card's own memory. That one has no other.
    card: Option<Ledger>,
}

/// Bytes that count against a ledger until this is dropped. It is taken before the memory is.
#[derive(Debug)]
pub struct Claim {
    ledger: Ledger,
    bytes: u64,
}

impl Ledger {
    /// The limit holds for the host's memory, and apart from that for a card's.
    pub fn new(limit: u64) -> Self {
        Self::with_card(limit, limit)
    }

    /// The default for a host that can spare so much. A card says by itself when it is full.
    pub fn for_host(limit: u64) -> Self {
        Self::with_card(limit, u64::MAX)
    }

    pub fn with_card(limit: u64, card_limit: u64) -> Self {
        let account = |limit, card| Self(Arc::new(Account { limit, used: AtomicU64::new(0), whole: None, card }));
        account(limit, Some(account(card_limit, None)))
    }

    pub fn card(&self) -> Self {
        self.0.card.as_ref().unwrap_or(self).clone()
    }

    /// A share of this ledger, with a limit of its own.
    pub fn part(&self, limit: u64) -> Self {
        Self(Arc::new(Account { limit, used: AtomicU64::new(0), whole: Some(self.clone()), card: self.0.card.clone() }))
    }

    pub fn limit(&self) -> u64 {
        self.0.limit
    }

    /// The bytes that can still be claimed.
    pub fn free(&self) -> u64 {
        let own = self.0.limit.saturating_sub(self.0.used.load(Ordering::Relaxed));
        self.0.whole.as_ref().map_or(own, |whole| own.min(whole.free()))
    }

    /// A claim on nothing, which can grow.
    pub fn empty_claim(&self) -> Claim {
        Claim { ledger: self.clone(), bytes: 0 }
    }

    /// Claims `count` things of `bytes_each`, or refuses `what` they make up.
    pub fn claim(&self, count: u64, bytes_each: u64, what: impl ToString) -> Result<Claim> {
        let mut claim = self.empty_claim();
        claim.resize(count, bytes_each, what)?;
        Ok(claim)
    }

    fn replace(&self, old: u64, new: u64) {
        self.0.used.fetch_add(new.wrapping_sub(old), Ordering::Relaxed);
        if let Some(whole) = &self.0.whole {
            whole.replace(old, new);
        }
    }
}

impl Claim {
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The most that it could be.
    pub fn most(&self) -> u64 {
        self.bytes.saturating_add(self.ledger.free())
    }

    pub fn shrink_to(&mut self, bytes: u64) {
        debug_assert!(bytes <= self.bytes);
        self.ledger.replace(self.bytes, bytes);
        self.bytes = bytes;
    }

    /// Refuses what `resize` would, and changes nothing.
    pub fn allow(&self, count: u64, bytes_each: u64, what: impl ToString) -> Result<()> {
        let needed = count.saturating_mul(bytes_each);
        let allowed = self.most();
        if needed > allowed { Err(Error::TooLarge { what: what.to_string(), needed, allowed }) } else { Ok(()) }
    }

    /// Makes it `count` things of `bytes_each`. If they do not fit, it stays as it was.
    pub fn resize(&mut self, count: u64, bytes_each: u64, what: impl ToString) -> Result<()> {
        self.allow(count, bytes_each, what)?;
        let bytes = count.saturating_mul(bytes_each);
        self.ledger.replace(self.bytes, bytes);
        self.bytes = bytes;
        Ok(())
    }

    /// The same, but something small is free. So a world at its limit can still be edited, and a low limit still has
    /// room for an ordinary header or rule file.
    pub fn resize_unless_small(&mut self, bytes: u64, what: impl ToString) -> Result<()> {
        self.resize(if bytes <= SMALL_BYTES { 0 } else { bytes }, 1, what)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.ledger.replace(self.bytes, 0);
    }
}

/// The highest limit under which a world on this many threads stays within `ulimit -v`, past which a process aborts.
pub fn highest_limit(threads: usize) -> u64 {
    /// A thread's stack and its working memory.
    const THREAD_BYTES: u64 = 3 << 20;
    /// What no ledger counts.
    const FIXED_BYTES: u64 = 24 << 20;
    let Some(left) = address_space_left() else { return u64::MAX };
    // Lists take addresses for up to twice what they hold.
    left.saturating_sub(FIXED_BYTES + threads as u64 * THREAD_BYTES) / 3 * 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claims_add_up_until_they_are_dropped() {
        let ledger = Ledger::new(100);
        let mut first = ledger.claim(6, 10, "first").unwrap();
        assert!(matches!(ledger.claim(5, 10, "second"), Err(Error::TooLarge { needed: 50, allowed: 40, .. })));
        assert!(matches!(first.resize(11, 10, "first"), Err(Error::TooLarge { needed: 110, allowed: 100, .. })));
        assert_eq!(ledger.free(), 40);
        first.resize(1, 10, "first").unwrap();
        assert_eq!(ledger.free(), 90);
        drop(first);
        assert_eq!(ledger.free(), 100);
    }

    #[test]
    fn a_part_is_bound_by_its_own_limit_and_by_the_whole() {
        let whole = Ledger::new(100);
        let part = whole.part(50);
        let _in_part = part.claim(1, 20, "").unwrap();
        assert_eq!((part.free(), whole.free()), (30, 80));
        let _elsewhere = whole.claim(1, 70, "").unwrap();
        assert_eq!((part.free(), whole.free()), (10, 10));
    }
}
