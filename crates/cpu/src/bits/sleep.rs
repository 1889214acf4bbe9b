//! Which tiles a pass must compute.
//!
//! A cell has *changed* if it differs from what it was two generations before. If none has within `MARGIN` of a
//! tile, then the tile repeats its last two generations for `MARGIN` more. It holds both, so it can sleep through
//! a pass of any depth. `Pass` finds which tiles can see a change, and this is only the countdown.

use teralife_engine::tiled::{Links, Slot};

#[derive(Default)]
pub struct AwakeTiles {
    /// By slot, the passes that the tile must still run.
    passes: Vec<u8>,
    /// The slots for which that is not zero.
    awake: Vec<Slot>,
}

impl AwakeTiles {
    /// Wakes the tiles that can see a change in the one with these links. `watchers` has a bit for each of the 3×3.
    pub fn wake_watchers(&mut self, links: &Links, watchers: u16) {
        for (direction, slot) in links.around.iter().enumerate() {
            if let Some(slot) = slot.filter(|_| watchers >> direction & 1 == 1) {
                self.wake_for(slot, 1);
            }
        }
        // The tiles that it reads through the seam are those that read it.
        for piece in &links.seam {
            self.wake_for(piece.source, 1);
        }
    }

    /// After an edit or a new rule, the present does not follow from the past. So a first pass may find no change
    /// by chance, and only a second can be believed.
    pub fn restart(&mut self, slot: Slot) {
        self.wake_for(slot, 2);
    }

    fn wake_for(&mut self, slot: Slot, passes: u8) {
        self.passes.resize(self.passes.len().max(slot as usize + 1), 0);
        let left = &mut self.passes[slot as usize];
        if *left == 0 {
            self.awake.push(slot);
        }
        *left = passes.max(*left);
    }

    /// The tiles of the next pass, in order, so that neighbours meet in the cache.
    pub fn next_pass(&mut self) -> Vec<Slot> {
        self.awake.sort_unstable();
        let pass = self.awake.clone();
        for &slot in &pass {
            self.passes[slot as usize] -= 1;
        }
        self.awake.retain(|&slot| self.passes[slot as usize] > 0);
        pass
    }
}
