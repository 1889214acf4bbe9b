//! A set that numbers its items, so that equal items get one number.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x8};

/// The number of an item in its set.
pub type Id = u32;

const SLOTS: usize = 8;
/// The table doubles when its buckets hold more than this on average.
const MOST_LOAD: usize = 6;

pub trait Item: Copy {
    /// Its high bits must be well mixed.
    fn hash(&self) -> u32;

    fn is_same(&self, other: &Self) -> bool;
}

/// One cache line of the table. With the hashes here, a search passes other items, and the table grows,
/// without touching any.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
struct Bucket {
    /// Each is odd, or 0 in a free slot.
    hashes: [u32; SLOTS],
    ids: [Id; SLOTS],
}

impl Bucket {
    /// A bit for each slot that has this hash. It takes no branch, which could not be predicted.
    #[inline(always)]
    fn slots_with(&self, hash: u32) -> u32 {
        dispatch!(Level::baseline(), simd => u32x8::from_slice(simd, &self.hashes).simd_eq(hash).to_bitmask() as u32)
    }
}

pub struct Set<T> {
    items: Vec<T>,
    /// A power of two long. What does not fit in a bucket goes to the next.
    buckets: Vec<Bucket>,
}

impl<T: Item> Set<T> {
    /// The items must be distinct. Their places are their ids.
    pub fn new(items: Vec<T>) -> Self {
        let buckets = bytemuck::zeroed_vec(items.len().div_ceil(MOST_LOAD).next_power_of_two());
        let mut set = Self { items, buckets };
        for id in 0..set.items.len() {
            set.place(set.items[id].hash() | 1, id as Id);
        }
        set
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }

    pub fn into_items(self) -> Vec<T> {
        self.items
    }

    #[inline(always)]
    pub fn get(&self, id: Id) -> &T {
        &self.items[id as usize]
    }

    /// What makes the item the same as another must stay as it is.
    #[inline(always)]
    pub fn get_mut(&mut self, id: Id) -> &mut T {
        &mut self.items[id as usize]
    }

    /// The id of the item, which is added if it is new.
    #[inline(always)]
    pub fn intern(&mut self, item: &T) -> Id {
        let hash = item.hash() | 1;
        let mut index = self.home(hash);
        loop {
            let bucket = &self.buckets[index];
            let mut slots = bucket.slots_with(hash);
            while slots != 0 {
                let id = bucket.ids[slots.trailing_zeros() as usize % SLOTS];
                if self.get(id).is_same(item) {
                    return id;
                }
                slots &= slots - 1;
            }
            if bucket.hashes[SLOTS - 1] == 0 {
                break;
            }
            index = self.after(index);
        }
        let id = self.items.len() as Id;
        if self.items.len() == self.items.capacity() {
            // Doubling would take more addresses than `ulimit -v` is sure to leave.
            self.items.reserve_exact(self.items.len() / 4 + 16);
        }
        self.items.push(*item);
        self.place(hash, id);
        if self.items.len() > MOST_LOAD * self.buckets.len() {
            self.grow();
        }
        id
    }

    /// The same for many. A search waits for memory twice, for its bucket and then for its item. Asking for
    /// all the buckets first, and then for all the likely items, lets those waits overlap.
    pub fn intern_all(&mut self, items: &[T], ids: &mut Vec<Id>) {
        // Each place in `ids` holds the hash, then the likely id, and then the id.
        ids.resize(items.len(), 0);
        let ids = ids.as_mut_slice();
        for (item, hash) in items.iter().zip(&mut *ids) {
            *hash = item.hash() | 1;
            prefetch(&self.buckets[self.home(*hash)]);
        }
        for id in &mut *ids {
            let bucket = &self.buckets[self.home(*id)];
            let slots = bucket.slots_with(*id);
            *id = std::hint::select_unpredictable(slots == 0, 0, bucket.ids[slots.trailing_zeros() as usize % SLOTS]);
            prefetch(self.get(*id));
        }
        // Which items are new cannot be predicted, so they are first picked out with no branch.
        for (items, ids) in items.chunks(64).zip(ids.chunks_mut(64)) {
            let mut wrong = 0u64;
            for (index, (item, &id)) in items.iter().zip(&*ids).enumerate() {
                wrong |= u64::from(!self.get(id).is_same(item)) << index;
            }
            while wrong != 0 {
                let index = wrong.trailing_zeros() as usize;
                ids[index] = self.intern(&items[index]);
                wrong &= wrong - 1;
            }
        }
    }

    /// Where the search for a hash starts. Buckets lie in the order of their hashes, so growing goes straight through.
    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn after(&self, index: usize) -> usize {
        (index + 1) & (self.buckets.len() - 1)
    }

    #[inline(always)]
    fn place(&mut self, hash: u32, id: Id) {
        let mut index = self.home(hash);
        while self.buckets[index].hashes[SLOTS - 1] != 0 {
            index = self.after(index);
        }
        let bucket = &mut self.buckets[index];
        let slot = bucket.slots_with(0).trailing_zeros() as usize % SLOTS;
        (bucket.hashes[slot], bucket.ids[slot]) = (hash, id);
    }

    #[cold]
    fn grow(&mut self) {
        let larger = bytemuck::zeroed_vec(2 * self.buckets.len());
        for bucket in std::mem::replace(&mut self.buckets, larger) {
            for (hash, id) in bucket.hashes.into_iter().zip(bucket.ids) {
                if hash != 0 {
                    self.place(hash, id);
                }
            }
        }
    }
}

/// Asks for memory that will soon be read, and does not wait for it.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    cfg_select! {
        target_arch = "x86_64" => {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            const CACHE_LINE: usize = 64;
            let start: *const i8 = std::ptr::from_ref(value).cast();
            // It may lie across the end of a line.
            let last = size_of::<T>() - align_of::<T>();
            for line in 0..last.div_ceil(CACHE_LINE) + 1 {
                // SAFETY: every x86-64 has SSE, and a prefetch changes nothing.
                unsafe { _mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(last.min(line * CACHE_LINE))) }
            }
        }
        _ => {
            let _ = value;
        }
    }
}
