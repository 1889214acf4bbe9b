//! HashLife's base case under rules with states: the middle of four patches, up to two generations on.

use std::sync::Arc;

use teralife_core::forest::Patch;
use teralife_core::rule::{RuleTree, Table};
use teralife_engine::circuit::{Circuit, Life, Multiplexer, Sum, add};
use teralife_engine::planes::{MOST_PLANES, MOST_SIGNALS, PlaneRule};

/// The states of 8×8 cells, row by row. Those near the edge go wrong, but never those of the middle.
type Cells = [u8; 64];

pub enum StateKernel {
    Tree(Arc<RuleTree>),
    /// The two-state rule's tables take turns.
    Planes(PlaneRule, Box<[Lives; 2]>),
}

/// A two-state table, on a word that has a bit for each of the 64 cells.
pub enum Lives {
    Life,
    Totalistic(Multiplexer<u64>),
    Any(Table),
}

impl StateKernel {
    pub fn of_planes(rule: PlaneRule) -> Self {
        let lives = |table: Table| match table.counts() {
            _ if table == Table::LIFE => Lives::Life,
            Some(counts) => Lives::Totalistic(Multiplexer::new(counts, 0)),
            None => Lives::Any(table),
        };
        Self::Planes(rule, Box::new(rule.base.tables_from(0).map(lives)))
    }

    /// `is_odd` says whether it starts with the second table.
    #[inline(always)]
    pub fn middle(&self, four: [Patch; 4], generations: usize, is_odd: bool) -> Patch {
        let mut cells: [[[u8; 4]; 2]; 8] = Default::default();
        for (y, row) in cells.iter_mut().enumerate() {
            *row = [four[y / 4 * 2][y % 4], four[y / 4 * 2 + 1][y % 4]];
        }
        let mut cells: Cells = bytemuck::cast(cells);
        match self {
            _ if generations == 0 => {}
            Self::Tree(tree) => {
                if generations == 2 {
                    cells = walk::<6>(tree, &cells);
                }
                cells = walk::<4>(tree, &cells);
            }
            Self::Planes(rule, lives) => cells = by_planes(*rule, lives, &cells, generations, is_odd),
        }
        std::array::from_fn(|y| std::array::from_fn(|x| cells[8 * y + x + 18]))
    }
}

/// Steps the square of this side in the middle. All its cells go down a level before any goes further, so that their
/// look-ups overlap.
#[inline(always)]
fn walk<const SIDE: usize>(tree: &RuleTree, cells: &Cells) -> Cells {
    let first = 9 * (8 - SIDE) / 2;
    let mut nodes = [[tree.root; SIDE]; SIDE];
    for &place in &tree.places {
        let seen = &cells[first - 9 + place % 9 / 3 * 8 + place % 3..];
        for (y, nodes) in nodes.iter_mut().enumerate() {
            for (node, &state) in nodes.iter_mut().zip(&seen[8 * y..][..SIDE]) {
                *node = tree.entries[*node as usize + usize::from(state)];
            }
        }
    }
    let mut next = [0; 64];
    for (y, nodes) in nodes.iter().enumerate() {
        for (x, &state) in nodes.iter().enumerate() {
            next[first + 8 * y + x] = state as u8;
        }
    }
    next
}

#[inline(always)]
fn by_planes(mut rule: PlaneRule, lives: &[Lives; 2], cells: &Cells, generations: usize, is_odd: bool) -> Cells {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    rule.admit(cells.iter().fold(0, |last, &state| state.max(last)));
    let transition = rule.transition;
    let mut planes = [0u64; MOST_PLANES];
    let planes = &mut planes[..transition.planes()];
    for (y, &row) in cells.as_chunks().0.iter().enumerate() {
        for (bit, plane) in planes.iter_mut().enumerate() {
            // The multiplication gathers the lowest bits of eight bytes in the top one.
            *plane |= (u64::from_le_bytes(row) >> bit & EACH_BYTE).wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * y);
        }
    }

    let mut near = [0; MOST_SIGNALS];
    let near = &mut near[..transition.signal_count()];
    for generation in 0..generations {
        transition.signal(planes, near);
        for signal in near.iter_mut() {
            let neighbours = (0..9).filter(|place| rule.base.neighbours() >> place & 1 == 1);
            *signal =
                neighbours.fold(0, |any, place| any | signal.rotate_left(9).rotate_right(place / 3 * 8 + place % 3));
        }
        let lives = lives[(generation + usize::from(is_odd)) % 2].next(transition.live(planes));
        transition.next(planes, lives, near);
    }

    let mut next = [0; 64];
    for y in 2..6 {
        // Here it spreads four bits over as many bytes.
        let spread = |bit: usize| (((planes[bit] >> (8 * y + 2)) as u32 % 16 * 0x0020_4081) & EACH_BYTE as u32) << bit;
        next[8 * y + 2..][..4].copy_from_slice(&(0..planes.len()).map(spread).sum::<u32>().to_le_bytes());
    }
    next
}

impl Lives {
    #[inline(always)]
    fn next(&self, live: u64) -> u64 {
        let own = add(live << 1, live, live >> 1);
        let [above, below] =
            [Sum { ones: own.ones << 8, twos: own.twos << 8 }, Sum { ones: own.ones >> 8, twos: own.twos >> 8 }];
        let sums = [above, own, below, below];
        match self {
            Self::Life => Life.next(sums, [live; 2])[0],
            Self::Totalistic(multiplexer) => multiplexer.next(sums, [live; 2])[0],
            Self::Any(table) => {
                let square = |corner: u64| (corner & 7 | corner >> 5 & 0o70 | corner >> 10 & 0o700) as usize;
                (9..55).fold(0, |next, cell| next | u64::from(table.lives(square(live >> (cell - 9)))) << cell)
            }
        }
    }
}
