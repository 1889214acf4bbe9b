//! A set that numbers its items, so that equal items get one number. Many threads can add to it at once.
//!
//! A thread writes a new item at an id that it has reserved, and then puts that id in a free slot of the table by
//! compare-and-swap. Nothing else needs to be agreed on, and no search waits. Only growing takes `&mut`.

use std::ops::Range;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

use bytemuck::Zeroable;
use crossbeam_utils::CachePadded;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16};

use super::EMPTY;
use super::shared::spin_until;
use crate::platform::Pages;

/// The number of an item in its set.
pub type Id = u32;

const SLOTS: usize = 12;
/// The table doubles when its buckets hold more than this on average.
const MOST_LOAD: usize = 9;

/// The default item is all zeros. Its id is `EMPTY`, and the table leaves it out.
pub trait Item: Copy + Default {
    /// The item in atomic words.
    type Stored: Zeroable;

    fn load(stored: &Self::Stored) -> Self;

    fn store(&self, stored: &Self::Stored);

    fn hash(&self) -> u32;

    fn is_same(&self, stored: &Self::Stored) -> bool;
}

/// One cache line of the table.
#[derive(Zeroable)]
#[repr(C, align(64))]
struct Bucket {
    /// A byte of the hash of each slot's item, so that a search passes other items without touching them. It is 0 in
    /// a free slot, and may stay 0 when two threads write tags at once.
    tags: [AtomicU64; 2],
    /// A free slot has `EMPTY`. Slots fill in order.
    ids: [AtomicU32; SLOTS],
}

impl Bucket {
    #[inline(always)]
    fn tags(&self) -> Tags {
        Tags(bytemuck::cast([self.tags[0].load(Relaxed).to_le(), self.tags[1].load(Relaxed).to_le()]))
    }

    #[inline(always)]
    fn set_tag(&self, slot: usize, tag: u8) {
        let tags = &self.tags[slot / 8];
        tags.store(tags.load(Relaxed) | u64::from(tag) << (slot % 8 * 8), Relaxed);
    }

    /// Says whether it had room.
    #[inline(always)]
    fn add(&self, id: Id, tag: u8) -> bool {
        let mut free = self.tags().slots_with(0);
        while free != 0 {
            let slot = free.trailing_zeros() as usize;
            if self.ids[slot].compare_exchange(EMPTY, id, Relaxed, Relaxed).is_ok() {
                self.set_tag(slot, tag);
                return true;
            }
            free &= free - 1;
        }
        false
    }

    #[inline(always)]
    fn clear(&self) {
        for tags in &self.tags {
            tags.store(0, Relaxed);
        }
        for id in &self.ids {
            id.store(EMPTY, Relaxed);
        }
    }
}

/// A bucket's tags at one moment. Between two looks at the bucket, a slot could change and be missed by both.
struct Tags([u8; 16]);

impl Tags {
    /// A bit for each slot that has this tag. It takes no branch, which could not be predicted.
    #[inline(always)]
    fn slots_with(&self, tag: u8) -> u32 {
        let slots = dispatch!(Level::baseline(), simd => u8x16::from_slice(simd, &self.0).simd_eq(tag).to_bitmask());
        slots as u32 % (1 << SLOTS)
    }
}

/// The set must grow before it takes another item.
#[derive(Debug)]
pub(super) struct Full;

pub struct Set<T: Item> {
    /// Ids that are not in use have the default item.
    items: Pages<T::Stored>,
    /// What does not fit in a bucket goes to the next.
    buckets: Pages<Bucket>,
    /// How many ids are in use or reserved.
    count: CachePadded<AtomicU32>,
    filling: Filling,
}

impl<T: Item> Default for Set<T> {
    fn default() -> Self {
        let (items, buckets, filling) = Default::default();
        let mut set = Self { items, buckets, count: CachePadded::new(1.into()), filling };
        set.make_room(0);
        set
    }
}

impl<T: Item> Set<T> {
    /// All ids are below this.
    pub fn count(&self) -> usize {
        self.count.load(Relaxed) as usize
    }

    #[inline(always)]
    pub fn items(&self) -> &[T::Stored] {
        &self.items
    }

    #[inline(always)]
    pub fn get(&self, id: Id) -> T {
        T::load(self.stored(id))
    }

    #[inline(always)]
    pub fn stored(&self, id: Id) -> &T::Stored {
        &self.items[id as usize]
    }

    /// The id of the item, which is added if it is new.
    pub fn intern(&mut self, item: &T) -> Id {
        self.make_room(1);
        let count = *self.count.get_mut();
        let id = self.find_or_add(item, &mut (count..count + 1)).expect("it has an id to give");
        *self.count.get_mut() = count.max(id + 1);
        id
    }

    /// The same for many, which take their ids from the thread's `reserved` ones. A search waits for memory twice, for
    /// its bucket and then for its item. Asking for all the buckets first, and then for all the likely items, lets
    /// those waits overlap.
    pub(super) fn intern_all(&self, items: &[T], ids: &mut [Id], reserved: &mut Range<Id>) -> Result<(), Full> {
        let (stored, buckets) = (&*self.items, &*self.buckets);
        // Each place in `ids` holds the hash, then the likely id, and then the id.
        for (item, hash) in items.iter().zip(&mut *ids) {
            *hash = item.hash();
            prefetch(&buckets[home(*hash, buckets.len())]);
        }
        for id in &mut *ids {
            let index = home(*id, buckets.len());
            let slots = buckets[index].tags().slots_with(tag(*id));
            let first = buckets[index].ids[(slots | 1 << (SLOTS - 1)).trailing_zeros() as usize].load(Acquire);
            // Without a match, `first` is from the last slot. If that is taken, the search will go on.
            let overflows = (slots == 0) & (first != EMPTY);
            prefetch(&buckets[after(index, buckets.len()) * usize::from(overflows)]);
            *id = std::hint::select_unpredictable(slots == 0, EMPTY, first);
            prefetch(&stored[*id as usize]);
        }
        // Which items are new cannot be predicted, so they are first picked out with no branch.
        for (items, ids) in items.chunks(64).zip(ids.chunks_mut(64)) {
            let mut wrong = 0u64;
            for (index, (item, &id)) in items.iter().zip(&*ids).enumerate() {
                wrong |= u64::from(!item.is_same(&stored[id as usize])) << index;
            }
            while wrong != 0 {
                let index = wrong.trailing_zeros() as usize;
                ids[index] = self.find_or_add(&items[index], reserved)?;
                wrong &= wrong - 1;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn find_or_add(&self, item: &T, reserved: &mut Range<Id>) -> Result<Id, Full> {
        if item.is_same(self.stored(EMPTY)) {
            return Ok(EMPTY);
        }
        let (hash, buckets) = (item.hash(), &*self.buckets);
        let mut index = home(hash, buckets.len());
        loop {
            let bucket = &buckets[index];
            let tags = bucket.tags();
            let mut slots = tags.slots_with(tag(hash)) | tags.slots_with(0);
            while slots != 0 {
                let slot = slots.trailing_zeros() as usize;
                let mut id = bucket.ids[slot].load(Acquire);
                if id == EMPTY {
                    if Range::is_empty(reserved) {
                        *reserved = self.reserve()?;
                    }
                    let new = reserved.start;
                    item.store(self.stored(new));
                    let Err(rival) = bucket.ids[slot].compare_exchange(EMPTY, new, AcqRel, Acquire) else {
                        bucket.set_tag(slot, tag(hash));
                        reserved.start += 1;
                        // A compare-and-swap waits for the writes before it.
                        prefetch(self.stored((new + 8).min(reserved.end - 1)));
                        return Ok(new);
                    };
                    T::default().store(self.stored(new));
                    id = rival;
                }
                if item.is_same(self.stored(id)) {
                    return Ok(id);
                }
                slots &= slots - 1;
            }
            index = after(index, buckets.len());
        }
    }

    fn reserve(&self) -> Result<Range<Id>, Full> {
        let capacity = self.items.len().min(MOST_LOAD * self.buckets.len());
        let after = |first: Id| first + ids_at_once(first as usize) as Id;
        let if_room = |first: Id| Some(after(first)).filter(|&end| end as usize <= capacity);
        self.count.fetch_update(Relaxed, Relaxed, if_room).map(|first| first..after(first)).map_err(|_| Full)
    }

    /// Makes sure that a thread can add this many items.
    #[inline]
    pub(super) fn make_room(&mut self, items: usize) {
        if self.start_to_grow(items) {
            self.fill_table();
        }
    }

    /// The part of that which needs `&mut`. Says whether `fill_table` must follow, before the set is used again.
    #[inline]
    pub(super) fn start_to_grow(&mut self, items: usize) -> bool {
        /// A short list doubles. A long one that did would take more addresses than `ulimit -v` is sure to leave.
        const SHORT: usize = 1 << 14;
        let needed = self.count() + items + ids_at_once(self.count());
        if needed > self.items.len() {
            self.items.resize(needed + (needed / 2).max(needed.min(SHORT)));
        }
        let is_too_full = needed > MOST_LOAD * self.buckets.len();
        if is_too_full {
            self.buckets.resize(needed.div_ceil(MOST_LOAD).next_power_of_two());
            self.filling = Filling { items: self.count(), ..Filling::default() };
        }
        is_too_full
    }

    /// Drops the items from `count` on, after those before have been rewritten. They must still be distinct.
    pub(super) fn rebuild(&mut self, count: usize) {
        *self.count.get_mut() = count as Id;
        self.items.resize(count);
        self.buckets = Pages::default();
        self.make_room(0);
    }

    /// Clears a table that has grown, and puts the items in. Any number of threads can share that, and each returns
    /// when all of it is done.
    #[cold]
    pub(super) fn fill_table(&self) {
        const CHUNK: usize = 1024;
        let Filling { items, taken, done } = &self.filling;
        let (buckets, ids) = (self.buckets.chunks(CHUNK), items.div_ceil(CHUNK));
        let (to_clear, all) = (buckets.len(), buckets.len() + ids);
        while let Ok(task) = taken.fetch_update(Relaxed, Relaxed, |task| (task < all).then_some(task + 1)) {
            // A new page that was read before it was written would be replaced then, which interrupts every other thread.
            for bucket in buckets.clone().nth(task).unwrap_or_default() {
                bucket.clear();
            }
            if let Some(chunk) = task.checked_sub(to_clear) {
                spin_until(|| done.load(Acquire) >= to_clear);
                self.put_in_table(chunk * CHUNK..(*items).min((chunk + 1) * CHUNK));
            }
            done.fetch_add(1, Release);
        }
        spin_until(|| done.load(Acquire) == all);
    }

    fn put_in_table(&self, ids: Range<usize>) {
        /// A bucket is asked for this many items before it is needed.
        const AHEAD: usize = 32;
        let (items, buckets) = (&self.items[..ids.end], &*self.buckets);
        let mut hashes = [None; AHEAD];
        for next in ids.start..ids.end + AHEAD {
            let coming = items.get(next).filter(|item| !T::default().is_same(item)).map(|item| T::load(item).hash());
            if let Some(hash) = coming {
                prefetch(&buckets[home(hash, buckets.len())]);
            }
            let Some(hash) = std::mem::replace(&mut hashes[next % AHEAD], coming) else { continue };
            let mut index = home(hash, buckets.len());
            while !buckets[index].add((next - AHEAD) as Id, tag(hash)) {
                index = after(index, buckets.len());
            }
        }
    }
}

/// How far the filling of a table has come. Its tasks are chunks of buckets to clear, and then chunks of items.
#[derive(Default)]
struct Filling {
    items: usize,
    taken: AtomicUsize,
    done: AtomicUsize,
}

/// A thread reserves many ids at once, so that threads seldom write to the same cache line. Those that stay unused
/// are a small part of any set.
fn ids_at_once(count: usize) -> usize {
    (count / 64).clamp(4, 256)
}

/// Where the search for a hash starts.
#[inline(always)]
fn home(hash: u32, buckets: usize) -> usize {
    ((u64::from(hash) * buckets as u64) >> 32) as usize
}

/// The number of buckets is a power of two.
#[inline(always)]
fn after(index: usize, buckets: usize) -> usize {
    (index + 1) & (buckets - 1)
}

#[inline(always)]
fn tag(hash: u32) -> u8 {
    (hash as u8).max(1)
}

/// Asks for memory that will soon be read, and does not wait for it.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    const CACHE_LINE: usize = 64;
    // It may lie across the end of a line.
    let last = size_of::<T>() - align_of::<T>();
    for line in 0..last.div_ceil(CACHE_LINE) + 1 {
        let address = std::ptr::from_ref(value).cast::<i8>().wrapping_add(last.min(line * CACHE_LINE));
        cfg_select! {
            target_arch = "x86_64" => {
                // SAFETY: every x86-64 has SSE, and a prefetch changes nothing.
                unsafe { std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address) }
            }
            target_arch = "aarch64" => {
                // SAFETY: a prefetch changes nothing. Its intrinsic is not stable.
                unsafe { std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags)) }
            }
            _ => {
                let _ = address;
            }
        }
    }
}
