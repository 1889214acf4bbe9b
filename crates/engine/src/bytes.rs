//! What the two stores that keep a byte a cell have in common.
//!
//! Their passes are of one generation, which overwrites the one before the present. A cell has *changed* if that
//! alters it. Where none has within the rule's range, the next pass would write what is there already, so it is skipped.
//! All of a tile's margin comes through its seam.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use teralife_core::colour::Scheme;
use teralife_core::error::{Error, Result};
use teralife_core::geometry::TileCoord;
use teralife_core::pattern::{Block, SIDE, States};
use teralife_core::rule::{RangeRule, Rule, RuleTree};

use super::sample::sample_block;
use super::tiled::{Lookahead, OccupancyMask, PATCH, Report};
use super::{Sample, SampleGrid, StateColours, StepParams};

/// The two kernels that each of them has.
#[derive(Clone)]
pub enum ByteRule {
    Tree(Arc<RuleTree>),
    Range(Arc<RangeRule>),
}

/// After an edit the present does not follow from the past, so this many passes are computed whatever they change.
pub const RESTART_PASSES: u8 = 2;

/// A store of bytes is made for one rule, and has no colours.
pub fn check_params(own_rule: &Rule, params: &StepParams) -> Result<()> {
    if params.rule != *own_rule || params.colouring.scheme != Scheme::Black {
        return Err(Error::unsupported("this store of bytes", format!("it runs only {own_rule}, without colours")));
    }
    Ok(())
}

pub fn lookahead(rule: &Rule, margin: usize) -> Lookahead {
    // A longer reach would keep more empty tiles, and a longer batch saves little.
    let batch = (2 * PATCH / rule.range()).clamp(1, PATCH);
    Lookahead { margin: margin as i64, batch: batch as u64, reach: (batch * rule.range()) as i64 }
}

/// Reports on a tile's two generations. The version is left for the store to set.
pub fn report(phases: [&States; 2]) -> Report {
    let mut report = Report::default();
    dispatch!(Level::new(), _ => {
        for (parity, states) in phases.into_iter().enumerate() {
            count(states, parity, &mut report);
        }
    });

    report
}

#[inline(always)]
fn count(states: &States, parity: usize, report: &mut Report) {
    let mut occupancy = 0;
    for (band, rows) in states.chunks(PATCH).enumerate() {
        // The counts go by column, as bytes add up fastest.
        let mut filled = [0u8; SIDE];

        for row in rows {
            for x in 0..SIDE {
                filled[x] += u8::from(row[x] != 0);
            }
        }
        let sum = |counts: &[u8]| counts.iter().map(|&count| u32::from(count)).sum::<u32>();
        for (quarter, columns) in filled.chunks(PATCH).enumerate() {
            if sum(columns) > 0 {
                occupancy |= 1 << quarter | 16 << band;
            }
        }
        report.populations[parity] += sum(&filled);
    }
    report.occupancy = OccupancyMask(report.occupancy.0 | occupancy);
}

pub fn block(states: &States) -> Block {
    dispatch!(Level::new(), _ => Block::from_states(states))
}

/// Fills in the samples that a tile touches.
pub fn sample(coord: TileCoord, states: &States, grid: SampleGrid, colours: &StateColours, samples: &mut [Sample]) {
    dispatch!(Level::new(), _ => sample_block(coord, &Block::from_states(states), grid, colours, samples));
}
