//! Memory for large tables that are read at random.

use std::ops::Deref;

use bytemuck::Zeroable;

/// A list whose new items are zero. On Linux a long one is a mapping of its own. So it grows without being copied,
/// leaves no gaps in the heap, and takes no memory where it has not been written.
pub enum Pages<T> {
    Heap(Vec<T>),
    /// The mapping, and how many items it has. Past those it is all zeros.
    #[cfg(target_os = "linux")]
    Mapped(memmap2::MmapMut, usize),
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self::Heap(Vec::new())
    }
}

impl<T: Zeroable> Pages<T> {
    pub fn resize(&mut self, len: usize) {
        match self {
            #[cfg(target_os = "linux")]
            Self::Heap(_) if len * size_of::<T>() >= linux::FEWEST_BYTES => linux::resize(self, len),
            Self::Heap(list) => {
                list.reserve_exact(len.saturating_sub(list.len()));
                list.resize_with(len, T::zeroed);
                list.shrink_to_fit();
            }
            #[cfg(target_os = "linux")]
            Self::Mapped(..) => linux::resize(self, len),
        }
    }
}

impl<T> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match self {
            Self::Heap(list) => list,
            // SAFETY: the mapping starts at a page, and has room for `len` items. Each was moved there or is zero.
            #[cfg(target_os = "linux")]
            Self::Mapped(mapping, len) => unsafe { std::slice::from_raw_parts(mapping.as_ptr().cast(), *len) },
        }
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::alloc::{Layout, handle_alloc_error};

    use memmap2::{Advice, MmapMut, RemapOptions};

    use super::{Pages, Zeroable};

    /// A process can have only so many mappings.
    pub const FEWEST_BYTES: usize = 128 << 10;
    const HUGE_PAGE: usize = 2 << 20;
    /// Huge pages spare the TLB. For less than this that is not worth the part of one that stays unused.
    const FEWEST_HUGE_BYTES: usize = 16 << 20;

    pub fn resize<T: Zeroable>(pages: &mut Pages<T>, len: usize) {
        const { assert!(!std::mem::needs_drop::<T>()) };
        let bytes = len * size_of::<T>();
        let is_huge = bytes > FEWEST_HUGE_BYTES;
        // The kernel aligns a mapping to huge pages if it is a whole number of them.
        let size = bytes.max(1).next_multiple_of(if is_huge { HUGE_PAGE } else { FEWEST_BYTES });
        let out_of_memory =
            || -> ! { handle_alloc_error(Layout::from_size_align(size, 1).expect("it is not that large")) };
        match pages {
            Pages::Heap(list) => {
                let mut mapping = MmapMut::map_anon(size).unwrap_or_else(|_| out_of_memory());
                // SAFETY: the mapping is new, aligned and longer than the list, whose items have nothing to drop.
                unsafe { list.as_ptr().copy_to_nonoverlapping(mapping.as_mut_ptr().cast(), list.len()) };
                *pages = Pages::Mapped(mapping, len);
            }
            Pages::Mapped(mapping, old_len) => {
                if len < *old_len {
                    mapping[bytes..size.min(*old_len * size_of::<T>())].fill(0);
                }
                // SAFETY: no file lies behind the mapping, so all of its new length can be read.
                unsafe { mapping.remap(size, RemapOptions::new().may_move(true)) }.unwrap_or_else(|_| out_of_memory());
                *old_len = len;
            }
        }
        if let (true, Pages::Mapped(mapping, _)) = (is_huge, pages) {
            // If the system has none, it is only slower.
            _ = mapping.advise(Advice::HugePage);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

    use super::*;

    #[test]
    fn items_stay_and_new_ones_are_zero_at_any_length() {
        let mut pages = Pages::<AtomicU32>::default();
        for len in [5, 900, 20, 40_000, 700_000, 699_000, 5_000_000, 3, 0, 600_000] {
            let kept = pages.len().min(len);
            pages.resize(len);
            assert_eq!(pages.len(), len);
            for (index, item) in pages.iter().enumerate() {
                assert_eq!(item.swap(index as u32 + 1, Relaxed), if index < kept { index as u32 + 1 } else { 0 });
            }
        }
    }
}
