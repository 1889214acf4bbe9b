//! Writes a rule's circuit as WGSL, by running it on wires that record each gate.

use std::cell::RefCell;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use teralife_core::rule::Table;
use teralife_engine::circuit::{Circuit, Life, Multiplexer, Sum, Ternary, TernaryLife};

use teralife_engine::planes::{PlaneRule, Transition};

use super::diagram::Diagram;
use crate::device::{Gpu, NVIDIA};

/// Line n of the list defines wire n.
#[derive(Clone, Copy)]
struct Wire<'a>(usize, &'a RefCell<Vec<String>>);

impl<'a> Wire<'a> {
    /// The same gate on the same wires gives the same wire.
    fn define(lines: &'a RefCell<Vec<String>>, expression: String) -> Self {
        let mut known = lines.borrow_mut();
        let index = known.iter().position(|line| *line == expression).unwrap_or_else(|| {
            known.push(expression);
            known.len() - 1
        });
        Self(index, lines)
    }
}

macro_rules! gate {
    ($operator:ident, $method:ident, $symbol:literal) => {
        impl $operator for Wire<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self::define(self.1, format!("w{} {} w{}", self.0, $symbol, other.0))
            }
        }
    };
}

gate!(BitAnd, bitand, "&");
gate!(BitOr, bitor, "|");
gate!(BitXor, bitxor, "^");

impl Not for Wire<'_> {
    type Output = Self;

    fn not(self) -> Self {
        Self::define(self.1, format!("~w{}", self.0))
    }
}

impl Ternary for Wire<'_> {
    /// WGSL has no such operator, so the driver's compiler must fold the formula into one instruction.
    fn fused<const TABLE: i32>(_: [Self; 3], formula: impl FnOnce() -> Self) -> Self {
        formula()
    }
}

/// How many inputs a GPU's logic instructions take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gates {
    Binary,
    Ternary,
}

impl Gates {
    pub fn of(gpu: &Gpu) -> Self {
        if gpu.adapter.get_info().vendor == NVIDIA { Self::Ternary } else { Self::Binary }
    }
}

const PARAMETERS: &str = "a: Triple, b: Triple, c: Triple, d: Triple";

/// The function `next_pair` that `shaders/shared/rows.wgsl` asks for, under two tables that take turns.
pub fn next_pair([first, second]: [Table; 2], gates: Gates) -> String {
    let head = format!("fn next_pair(turn: i32, {PARAMETERS}) -> vec2<u32>");
    if first == second {
        return format!("{head} {{\n{}}}\n", body(first, gates));
    }
    format!("{head} {{\n    if turn % 2 == 0 {{\n{}    }}\n{}}}\n", body(first, gates), body(second, gates))
}

fn body(table: Table, gates: Gates) -> String {
    let lines = RefCell::default();
    let input = |row: &str, field: &str| Wire::define(&lines, format!("{row}.{field}"));
    let rows = ["a", "b", "c", "d"];
    // The shader compiler folds this constant away.
    let none = || Wire::define(&lines, "0u".into());
    let [upper, lower] = if let Some(counts) = table.counts() {
        let sums = rows.map(|row| Sum { ones: input(row, "ones"), twos: input(row, "twos") });
        let cells = ["b", "c"].map(|row| input(row, "centre"));
        match gates {
            _ if table != Table::LIFE => Multiplexer::new(counts, none()).next(sums, cells),
            Gates::Binary => Life.next(sums, cells),
            Gates::Ternary => TernaryLife.next(sums, cells),
        }
    } else {
        let diagram = Diagram::new(table);
        let cell = |index: usize| input(rows[index / 3], ["west", "centre", "east"][index % 3]);
        [0, 3].map(|first| diagram.next(std::array::from_fn(|index| cell(first + index)), none()))
    };
    format!("{}    return vec2(w{}, w{});\n", statements(&lines), upper.0, lower.0)
}

fn statements(lines: &RefCell<Vec<String>>) -> String {
    (0..).zip(lines.take()).map(|(wire, gate): (u32, _)| format!("    let w{wire} = {gate};\n")).collect()
}

/// The function that gives one word of a newly loaded row its live cells, in `shaders/step.wgsl`.
pub fn find_live(transition: Transition) -> String {
    let lines = RefCell::default();
    let input = |plane: usize| Wire::define(&lines, format!("generations[0][{plane}][row + 2][word]"));
    let live = transition.live(&(0..transition.planes()).map(input).collect::<Vec<_>>());
    let gates = statements(&lines);
    format!("fn find_live(word: i32, row: i32) {{\n{gates}    generations[0][LIVE][row + 2][word] = w{};\n}}\n", live.0)
}

/// The function that takes one word of each plane through a stage there, once the two-state rule has said what lives.
pub fn change_states(PlaneRule { base, transition, .. }: PlaneRule) -> String {
    let lines = RefCell::default();
    let planes_at = |place: usize| -> Vec<Wire<'_>> {
        let (across, down) = (place as i32 % 3 - 1, place / 3);
        let word = |plane: usize| format!("word_at(stage, {plane}u, word + {across}, row + {down})");
        (0..transition.planes()).map(|plane| Wire::define(&lines, word(plane))).collect()
    };
    let lives = Wire::define(&lines, "generations[stage + 1][LIVE][row + 2][word]".into());
    let signals_at = |place: usize| {
        let mut signals = vec![lives; transition.signal_count()];
        transition.signal(&planes_at(place), &mut signals);
        signals
    };
    let places = (0..9).filter(|place| transition.signal_count() > 0 && base.neighbours() >> place & 1 == 1);
    let near =
        places.map(signals_at).reduce(|near, signals| near.into_iter().zip(signals).map(|(a, b)| a | b).collect());

    let mut planes = planes_at(4);
    let live = transition.next(&mut planes, lives, &near.unwrap_or_default());
    planes.push(live);
    let store = |(plane, wire): (usize, &Wire<'_>)| {
        format!("    generations[stage + 1][{plane}][row + 2][word] = w{};\n", wire.0)
    };
    let stores: String = planes.iter().enumerate().map(store).collect();
    format!("fn change_states(stage: i32, word: i32, row: i32) {{\n{}{stores}}}\n", statements(&lines))
}
