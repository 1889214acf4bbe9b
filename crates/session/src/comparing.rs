//! Comparing the world with another session's.
//!
//! The other session puts its cells into its frames, and the front end hands them on to this one. Its pictures then show
//! the last comparison that was of the right two generations.

use teralife_core::error::Result;
use teralife_world::LiveCells;

use super::{Local, Session};

/// A world's cells, on their way to another session.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct SharedCells {
    pub generation: u64,
    /// It changes with every edit.
    revision: u64,
    cells: Local<LiveCells>,
}

impl PartialEq for SharedCells {
    fn eq(&self, other: &Self) -> bool {
        (self.generation, self.revision) == (other.generation, other.revision)
    }
}

/// A session's part in a comparison.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Comparing {
    #[default]
    Not,
    /// It gives its cells.
    Giving,
    With {
        cells: SharedCells,
        /// The generation of this world that they are for, unless any will do.
        generation: Option<u64>,
        /// Whether this world has the second of the two colours.
        is_second: bool,
    },
}

#[derive(Default)]
pub struct Comparer {
    role: Comparing,
    pub given: Option<SharedCells>,
    /// The generation and the revision of this world that the renderer's comparison is of, if that is with the latest cells.
    compared: Option<(u64, u64)>,
    /// The generations of both in that comparison.
    pub generations: Option<[u64; 2]>,
}

impl Session {
    pub(super) fn set_comparing(&mut self, role: Comparing) {
        if !matches!(role, Comparing::With { .. }) {
            (self.renderer.comparison, self.comparer.generations) = (None, None);
        }
        (self.comparer.role, self.comparer.given, self.comparer.compared) = (role, None, None);
        self.is_picture_stale = true;
    }

    /// Call before a picture. A failure ends the comparison, so that it is told only once.
    pub(super) async fn keep_comparing(&mut self) -> Result<()> {
        self.compare().await.inspect_err(|_| self.set_comparing(Comparing::Not))
    }

    async fn compare(&mut self) -> Result<()> {
        let (now, revision, comparer) = (self.world.generation(), self.edits.revision, &mut self.comparer);
        match &comparer.role {
            Comparing::Giving
                if comparer
                    .given
                    .as_ref()
                    .is_none_or(|given| (given.generation, given.revision) != (now, revision)) =>
            {
                let cells = Local::new(self.world.cells_to_compare(None).await?);
                comparer.given = Some(SharedCells { generation: now, revision, cells });
            }
            Comparing::With { cells: SharedCells { cells: Local::Here(other), .. }, generation, is_second }
                if generation.is_none_or(|generation| generation == now)
                    && comparer.compared != Some((now, revision)) =>
            {
                self.renderer.comparison = Some((self.world.compare(&other.cells, None).await?.into(), *is_second));
                (comparer.compared, comparer.generations) = (Some((now, revision)), Some([now, other.generation]));
            }
            _ => {}
        }
        Ok(())
    }
}
