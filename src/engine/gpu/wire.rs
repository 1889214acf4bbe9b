//! Writes a rule's circuit as WGSL, by running it on wires that record each gate.

use std::cell::RefCell;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::engine::circuit::{Circuit, Life, Sum, Table};
use crate::rule::Rule;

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

/// `Circuit::next` as a function on the types of `shaders/shared/rows.wgsl`.
pub fn next_pair(rule: Rule) -> String {
    let lines = RefCell::default();
    let input = |name: String| Wire::define(&lines, name);
    let sums =
        ["a", "b", "c", "d"].map(|row| Sum { ones: input(format!("{row}.ones")), twos: input(format!("{row}.twos")) });
    let cells = ["upper", "lower"].map(|row| input(row.into()));
    let [upper, lower] = match rule {
        Rule::LIFE => Life.next(sums, cells),
        // The shader compiler folds the table's constants away.
        _ => Table::new(rule, input("0u".into())).next(sums, cells),
    };
    let gates: String =
        (0..).zip(lines.take()).map(|(wire, gate): (u32, _)| format!("    let w{wire} = {gate};\n")).collect();
    let inputs = "a: Sum, b: Sum, c: Sum, d: Sum, upper: u32, lower: u32";
    format!("fn next_pair({inputs}) -> vec2<u32> {{\n{gates}    return vec2(w{}, w{});\n}}\n", upper.0, lower.0)
}
