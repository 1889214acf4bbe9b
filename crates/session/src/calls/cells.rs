//! Cells and rectangles as Golly's scripts have them, in flat lists of numbers.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::{FARTHEST, Point, Rect};
use teralife_core::pattern::{Cell, Pattern};
use teralife_core::rule::Rule;
use teralife_core::task::Task;
use teralife_world::World;

use super::Value;
use crate::Session;
use crate::edit::Scope;

/// `_world.py` has the same.
const BLOCK_SHIFT: u32 = 5;
/// A listed cell takes about this much here, in its JSON and in Python together.
const LISTED_CELL_BYTES: u64 = 128;

/// x, y, width and height.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[i64; 4]", into = "[i64; 4]")]
pub struct Area(Rect);

impl TryFrom<[i64; 4]> for Area {
    type Error = Error;

    fn try_from([x, y, width, height]: [i64; 4]) -> Result<Self> {
        if width < 1 || height < 1 {
            refuse!("a rectangle has sides of at least 1");
        }
        Rect::from_corner(x, y, width as u64, height as u64).map(Self)
    }
}

impl From<Area> for [i64; 4] {
    fn from(Area(rect): Area) -> Self {
        [rect.min.x, rect.min.y, rect.size().x, rect.size().y]
    }
}

impl From<Area> for Rect {
    fn from(area: Area) -> Self {
        area.0
    }
}

impl From<Rect> for Area {
    fn from(rect: Rect) -> Self {
        Self(rect)
    }
}

/// It has x and y for each cell, and if its length is odd also the state. A last 0 may make it so.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CellList(Vec<i64>);

/// A row for x and one for y, each with the shift and then the factors of x and y.
type Transform = [[i64; 3]; 2];

const IDENTITY: Transform = [[0, 1, 0], [0, 0, 1]];

impl CellList {
    fn has_states(&self) -> bool {
        self.0.len() % 2 == 1
    }

    fn cells(&self, transform: Transform, rule: &Rule) -> Result<Vec<(Point, u8)>> {
        let cell = |numbers: &[i64]| {
            let coordinate = |[shift, across, down]: [i64; 3]| {
                let sum = across.checked_mul(numbers[0])?.checked_add(down.checked_mul(numbers[1])?)?;
                sum.checked_add(shift).filter(|sum| (-FARTHEST..FARTHEST).contains(sum))
            };
            let [Some(x), Some(y)] = transform.map(coordinate) else { refuse!("a cell must be within ±2^60") };
            match numbers.get(2).copied().unwrap_or(1) {
                state if (0..=rule.last_state().into()).contains(&state) => Ok((Point::new(x, y), state as u8)),
                state => refuse!("there is no state {state}; the last of {rule} is {}", rule.last_state()),
            }
        };
        self.0.chunks_exact(2 + usize::from(self.has_states())).map(cell).collect()
    }

    pub(super) fn pattern(&self, rule: &Rule) -> Result<Pattern> {
        let cells = self.cells(IDENTITY, rule)?.into_iter().filter(|&(_, state)| state > 0);
        Ok(cells.map(|(place, state)| (place, Cell::in_state(state))).collect())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Put {
    cells: CellList,
    mode: Mode,
    transform: Option<Transform>,
    /// These are cleared first, in the same call, so that no stop can come between.
    #[serde(default)]
    cleared: Vec<Area>,
}

/// Unlike a paste, none of these touches a cell that is not in the list.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Or,
    Copy,
    Not,
    And,
    Xor,
}

impl Put {
    /// The state that a listed cell gets, unless it stays as it is.
    fn outcome(&self, old: u8, listed: u8, last_state: u8) -> Option<u8> {
        match self.mode {
            Mode::Or => (listed > 0).then_some(listed),
            Mode::Copy => Some(listed),
            Mode::Not => Some(if self.cells.has_states() { last_state - listed } else { 0 }),
            Mode::And => (old != listed).then_some(0),
            Mode::Xor => Some(old ^ listed).filter(|&state| state <= last_state),
        }
    }
}

/// Scripts count on the reading order.
fn in_order(cells: &Pattern, task: &Task) -> Result<Vec<(Point, u8)>> {
    task.ledger.empty_claim().allow(cells.cell_count(), LISTED_CELL_BYTES, "a list of the cells")?;
    let mut listed: Vec<(Point, u8)> = cells.cells().map(|(place, cell)| (place, cell.state)).collect();
    listed.sort_unstable_by_key(|(place, _)| (place.y, place.x));
    Ok(listed)
}

pub(super) fn listed(cells: &Pattern, has_states: bool, task: &Task) -> Result<Value> {
    let width = 2 + usize::from(has_states);
    let numbers_of = |(place, state): (Point, u8)| [place.x, place.y, state.into()].into_iter().take(width);
    let mut numbers: Vec<i64> = in_order(cells, task)?.into_iter().flat_map(numbers_of).collect();
    if has_states && !numbers.is_empty() && numbers.len().is_multiple_of(2) {
        numbers.push(0);
    }
    Ok(Value::Numbers(numbers))
}

impl Session {
    pub(super) async fn bounds_in(&mut self, area: Option<Area>) -> Result<Value> {
        let bounds = match area {
            Some(Area(area)) => self.world.claimed_uncoloured_cells(Some(area)).await?.0.bounds(),
            None => self.world.bounds_with_marks().await?,
        };
        Ok(Value::Numbers(bounds.into_iter().flat_map(|bounds| <[i64; 4]>::from(Area(bounds))).collect()))
    }

    pub(super) async fn list_cells(&mut self, area: Rect) -> Result<Value> {
        let (cells, _claim) = self.world.claimed_uncoloured_cells(Some(area)).await?;
        listed(&cells, self.world.rule().states() > 2, self.world.task())
    }

    /// Gives two hexadecimal digits for each cell, or no text if all are in state 0.
    pub(super) async fn read_block(&mut self, place: Point) -> Result<Value> {
        let (side, corner) = (1 << BLOCK_SHIFT, place.saturating_mul(Point::splat(1 << BLOCK_SHIFT)));
        let cells = self.world.uncoloured_cells(Some(Rect::from_corner(corner.x, corner.y, side, side)?)).await?;
        let mut digits = vec![b'0'; if cells.is_empty() { 0 } else { 2 << (2 * BLOCK_SHIFT) }];
        for (place, cell) in cells.cells() {
            let at = 2 * ((place.y - corner.y) << BLOCK_SHIFT | (place.x - corner.x)) as usize;
            digits[at..at + 2].copy_from_slice(
                &[cell.state / 16, cell.state % 16].map(|digit| b"0123456789abcdef"[usize::from(digit)]),
            );
        }
        Ok(Value::Text(String::from_utf8_lossy(&digits).into()))
    }

    /// Scripts carry tables of Golly's hashes, so this is the same number.
    pub(super) async fn hash_cells(&mut self, area: Rect) -> Result<Value> {
        let (cells, _claim) = self.world.claimed_uncoloured_cells(Some(area)).await?;
        let width = 2 + usize::from(self.world.rule().states() > 2);
        let terms = |(place, state): (Point, u8)| [place.y - area.min.y, place.x - area.min.x, state.into()];
        let terms =
            in_order(&cells, self.world.task())?.into_iter().flat_map(|cell| terms(cell).into_iter().take(width));
        Ok(Value::Number(terms.fold(31_415_962, |hash: i32, term| hash.wrapping_mul(1_000_003) ^ term as i32)))
    }

    pub(super) async fn put_cells(&mut self, put: &Put) -> Result<()> {
        let cells = put.cells.cells(put.transform.unwrap_or(IDENTITY), self.world.rule())?;
        let area = cells.iter().map(|&(place, _)| Rect::spanning(place, place)).reduce(Rect::union);
        area.map_or(Ok(()), |area| self.world.grid().admit(area))?;
        for &Area(cleared) in &put.cleared {
            self.clear(cleared).await?;
        }
        let Some(area) = area else { return Ok(()) };
        let under = match put.mode {
            Mode::And | Mode::Xor => self.world.claimed_uncoloured_cells(Some(area)).await?.0,
            Mode::Or | Mode::Copy | Mode::Not => Pattern::default(),
        };
        // A cell may be in the list twice.
        let mut changed = FxHashMap::default();
        for (place, listed) in cells {
            let old = changed.get(&place).copied().unwrap_or_else(|| under.get(place).map_or(0, |cell| cell.state));
            changed.extend(put.outcome(old, listed, self.world.rule().last_state()).map(|state| (place, state)));
        }
        let (added, erased): (Vec<_>, Vec<_>) = changed.into_iter().partition(|&(_, state)| state > 0);
        let pattern = |cells: Vec<(Point, u8)>| {
            cells.into_iter().map(|(place, state)| (place, Cell::in_state(state.max(1)))).collect()
        };
        self.take_up_pen().await?;
        if !erased.is_empty() {
            self.edit(Scope::Cells(area), async |world| world.erase(pattern(erased)).await).await?;
        }
        if !added.is_empty() {
            let add = async |world: &mut World| world.add_cells(pattern(added)).await;
            self.edit(Scope::Cells(area), add).await?;
        }
        Ok(())
    }
}
