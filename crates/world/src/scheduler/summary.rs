//! What the scheduler is told of a world that it is to find an engine for.

use teralife_core::colour::Rgb;
use teralife_core::geometry::Grid;
use teralife_core::pattern::{CellFormat, FEW_BLOCKS, Pattern};
use teralife_core::rule::Rule;
use teralife_engine::planes::PlaneRule;
use teralife_engine::{EngineConfig, StepParams};

/// How long a new world is to run.
#[derive(Clone, Copy)]
pub enum RunLength {
    Generations(u64),
    Until(u64),
    /// It is watched for as long as the user likes.
    Endless,
}

/// What the cells of a new world are like.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Regularity {
    /// Nothing suggests that they repeat, as in a soup.
    None,
    /// They are a small pattern, or one that repeats in several colours. Somebody may have built it.
    Likely,
    /// They are thin wires over many blocks, under a rule that tiles step cell by cell.
    Wired,
    /// Most of their blocks are repeats, in one colour. They may fit only on an engine that keeps those once.
    Repetitive,
}

/// On tiles, one generation of such a machine takes longer than HashLife needs to learn it.
fn is_wired(rule: &Rule, cells: &Pattern) -> bool {
    const MANY_BLOCKS: u64 = 256;
    const FEW_CELLS_A_BLOCK: u128 = 1024;
    PlaneRule::of(rule).is_none()
        && cells.block_count() > MANY_BLOCKS
        && cells.population() < u128::from(cells.block_count()) * FEW_CELLS_A_BLOCK
}

#[derive(Clone)]
pub struct WorldSummary {
    pub config: EngineConfig,
    pub params: StepParams,
    pub generation: u64,
    /// About how many blocks have cells.
    pub blocks: u64,
    pub regularity: Regularity,
}

impl WorldSummary {
    /// Describes a soup, or cells that have yet to be read.
    pub fn of_blocks(config: EngineConfig, params: StepParams, generation: u64, blocks: u64) -> Self {
        Self { config, params, generation, blocks, regularity: Regularity::None }
    }

    /// Describes these cells, which get `paint` if there is any.
    pub fn of_cells(
        config: EngineConfig,
        params: StepParams,
        generation: u64,
        cells: &Pattern,
        paint: Option<Rgb>,
    ) -> Self {
        let born = params.colouring.born(generation);
        let is_one_colour = paint.or(cells.tree_colour()).is_some_and(|colour| born.is_none_or(|born| born == colour));
        let regularity = match cells.is_repetitive() {
            true if is_one_colour => Regularity::Repetitive,
            _ if is_wired(&params.rule, cells) => Regularity::Wired,
            is_repetitive if is_repetitive || cells.block_count() <= FEW_BLOCKS => Regularity::Likely,
            _ => Regularity::None,
        };
        Self { config, params, generation, blocks: cells.block_count(), regularity }
    }

    /// Describes a large world of plain Life.
    pub fn large() -> Self {
        let config = EngineConfig { grid: Grid::Open, cell_format: CellFormat::Plain };
        Self::of_blocks(config, StepParams::default(), 0, u64::MAX)
    }

    /// Whether the CPU would be through with the run in about ten milliseconds, if the world does not grow.
    /// Opening a GPU takes longer than that.
    pub(super) fn is_brief(&self, length: RunLength) -> bool {
        const BRIEF_BLOCK_GENERATIONS: u64 = 1 << 16;
        /// Making a block and taking its digest cost as much as this many generations.
        const SETTING_UP: u64 = 64;
        /// Colours, more states or a wider range make a generation about this many times as slow.
        const SLOWDOWN: u64 = 16;

        let generations = match length {
            RunLength::Generations(count) => count,
            RunLength::Until(end) => end.saturating_sub(self.generation),
            RunLength::Endless => return false,
        };
        let is_fast = self.params.rule.allows_colours() && !self.config.cell_format.has_colours();
        let work = generations.saturating_add(SETTING_UP).saturating_mul(self.blocks);
        work.saturating_mul(if is_fast { 1 } else { SLOWDOWN }) < BRIEF_BLOCK_GENERATIONS
    }
}
