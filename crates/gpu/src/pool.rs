//! The pool of pages in which a store keeps its tiles.
//!
//! A texture has a largest size, and is copied when it grows. So tiles are spread over *pages*, each with textures of
//! its own, which grow one at a time. What a page holds besides its slots is up to the store.

use teralife_engine::tiled::{Slot, Slots};

use crate::device::{Gpu, Owned};

/// A page is copied when it grows, so it stays small beside a card's memory.
pub const LARGEST_PAGE: usize = 512 << 20;

/// Tiles are numbered within a page from 1. Index 0 stays empty, and stands in for missing tiles.
#[derive(Default)]
pub struct Page<T> {
    slots: Slots,
    /// The indexes that have been released, and may still hold something.
    vacated: Vec<u32>,
    pub contents: T,
}

pub struct Pool<T> {
    pub pages: Vec<Page<T>>,
    /// Slot s is at index s % this of page s / this.
    page_slots: usize,
}

impl<T> Page<T> {
    pub fn tiles(&self) -> usize {
        self.slots.in_use()
    }

    /// The length of an array that has a place for each of its tiles.
    pub fn indexes(&self) -> usize {
        self.slots.capacity()
    }

    /// The indexes that must be emptied before they are used again, in a page with memory for `slots`.
    pub fn take_vacated(&mut self, slots: usize) -> Vec<u32> {
        // Slots that were refused their memory are released too.
        self.vacated.drain(..).filter(|&index| (index as usize) < slots).collect()
    }
}

impl<T: Default> Pool<T> {
    pub fn new(page_tiles: usize) -> Self {
        Self { pages: Vec::new(), page_slots: page_tiles + 1 }
    }

    pub fn tiles(&self) -> usize {
        self.pages.iter().map(Page::tiles).sum()
    }

    /// Gives a slot's page, and its index there.
    pub fn locate(&self, slot: Slot) -> (usize, u32) {
        self.locator()(slot)
    }

    /// The same as a function that does not borrow the pool.
    pub fn locator(&self) -> impl Fn(Slot) -> (usize, u32) + Copy + use<T> {
        let page_slots = self.page_slots as u32;
        move |slot| ((slot / page_slots) as usize, slot % page_slots)
    }

    pub fn first_slot(&self, page: usize) -> Slot {
        (page * self.page_slots) as Slot
    }

    /// Takes a slot on the page of `near` if that has room, or else on the first that has.
    pub fn allocate(&mut self, near: Option<Slot>) -> Slot {
        let mut candidates = near.map(|slot| self.locate(slot).0).into_iter().chain(0..self.pages.len());
        let number = candidates.find(|&page| self.pages[page].tiles() + 1 < self.page_slots).unwrap_or_else(|| {
            self.pages.push(Page::default());
            self.pages.len() - 1
        });
        self.first_slot(number) + self.pages[number].slots.allocate()
    }

    /// Gives the contents of the slot's page, and its index there.
    pub fn release(&mut self, slot: Slot) -> (&mut T, u32) {
        let (number, index) = self.locate(slot);
        let page = &mut self.pages[number];
        page.slots.release(index);
        page.vacated.push(index);
        (&mut page.contents, index)
    }

    /// Takes the contents out of the pages that have no tiles left.
    pub fn take_empty_pages(&mut self) -> Vec<T> {
        self.pages.iter_mut().filter(|page| page.tiles() == 0).map(|page| std::mem::take(page).contents).collect()
    }

    /// The numbers of the pages that have tiles.
    pub fn pages_in_use(&self) -> Vec<usize> {
        (0..self.pages.len()).filter(|&number| self.pages[number].tiles() > 0).collect()
    }

    /// How many slots a page that has room for `has` should get, in multiples of `unit`, if it `needs` so many.
    /// It grows by at least a quarter, so that it is not copied often.
    pub fn grown(&self, has: usize, needs: usize, unit: usize) -> usize {
        if needs <= has { has } else { needs.max(has + has / 4).next_multiple_of(unit).min(self.page_slots) }
    }
}

/// Takes memory and gives it back, so that making a page of `page_bytes` fails unless some would be left. wgpu survives
/// a resource that does not fit, but not an upload. `for_jobs` is what work on the page takes at times.
pub fn test_headroom(gpu: &Gpu, page_bytes: usize, pool_bytes: usize, for_jobs: usize) {
    const SMALL_PAGE: usize = 1 << 20;
    const FOR_SAVING: usize = 16 << 20;
    const MOST_SLACK: usize = 192 << 20;
    if page_bytes >= SMALL_PAGE {
        // A window may be enlarged, and other programs may take some of the card.
        let slack = (pool_bytes / 16).min(MOST_SLACK);
        drop(Owned(gpu.storage("headroom", FOR_SAVING + for_jobs + slack)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tile_joins_its_neighbour_unless_that_page_is_full() {
        let mut pool = Pool::<()>::new(2);
        let slots = [(); 3].map(|()| pool.allocate(None));
        assert_eq!(slots.map(|slot| pool.locate(slot)), [(0, 1), (0, 2), (1, 1)]);
        pool.release(slots[0]);
        let placed = [(); 2].map(|()| pool.allocate(Some(slots[2])));
        assert_eq!(placed.map(|slot| pool.locate(slot)), [(1, 2), (0, 1)]);
        assert_eq!(pool.pages[0].take_vacated(3), [1]);
    }
}
