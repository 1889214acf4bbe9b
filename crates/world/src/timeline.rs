//! The checkpoints along the run since the last edit, from which any of its generations is a short replay.

use std::sync::Arc;

use super::checkpoint::Checkpoint;

const MOST_WAYPOINTS: u64 = 32;

/// The generations that a world can be taken back and forth through.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Timeline {
    /// That of the last edit.
    pub first: u64,
    /// The furthest that the world has been since.
    pub last: u64,
    pub checkpoints: Vec<u64>,
}

#[derive(Default)]
pub(super) struct Waypoints {
    /// They are in the order of their generations.
    pub checkpoints: Vec<Arc<Checkpoint>>,
    /// The furthest generation that the world has gone back from.
    pub furthest: u64,
}

impl Waypoints {
    /// Keeps this one, and as many of the others as fit in `room` bytes.
    pub fn add(&mut self, checkpoint: Arc<Checkpoint>, room: u64) {
        let (generation, most) = (checkpoint.generation, (room / checkpoint.bytes().max(1)).clamp(1, MOST_WAYPOINTS));
        self.checkpoints.retain(|other| other.generation != generation);
        while self.checkpoints.len() as u64 >= most {
            self.thin();
        }
        let place = self.checkpoints.partition_point(|other| other.generation < generation);
        self.checkpoints.insert(place, checkpoint);
    }

    /// Drops the one that leaves the shortest gap, and the latest only if it is alone. Gives false if there is none.
    pub fn thin(&mut self) -> bool {
        let generation = |index: usize| self.checkpoints.get(index).map(|checkpoint| checkpoint.generation);
        let gap = |&index: &usize| {
            let before = generation(index.saturating_sub(1)).unwrap_or(0);
            // The first has only one neighbour here, and is taken to be as far from the edit.
            generation(index + 1)
                .map_or(u64::MAX, |after| (after - before).saturating_mul(if index == 0 { 2 } else { 1 }))
        };
        (0..self.checkpoints.len()).min_by_key(gap).map(|index| self.checkpoints.remove(index)).is_some()
    }
}
