//! Totalistic rules as logic circuits on whole words of cells. The CPU runs them, and the GPU gets them as text.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use teralife_core::rule::Counts;

/// Any word of independent bits.
pub trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

impl<T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>> Bits for T {}

/// A count from 0 to 3 for each bit.
#[derive(Clone, Copy)]
pub struct Sum<T> {
    pub ones: T,
    pub twos: T,
}

#[inline(always)]
pub fn add<T: Bits>(a: T, b: T, c: T) -> Sum<T> {
    Sum { ones: a ^ b ^ c, twos: (a & b) | ((a ^ b) & c) }
}

/// Steps two rows at once, so that they share the work on the two rows that both see.
pub trait Circuit<T>: Copy {
    /// Counts three cells in a line.
    #[inline(always)]
    fn add(self, a: T, b: T, c: T) -> Sum<T>
    where
        T: Bits,
    {
        add(a, b, c)
    }

    /// `sums` counts each cell with its left and right neighbours, in four rows. `cells` are the middle two.
    fn next(self, sums: [Sum<T>; 4], cells: [T; 2]) -> [T; 2];
}

/// B3/S23 in 12 gates a row, found by simulated annealing over circuits. Its wires have no plain
/// meaning; the test over every neighbourhood is its proof.
#[derive(Clone, Copy)]
pub struct Life;

impl<T: Bits> Circuit<T> for Life {
    #[inline(always)]
    fn next(self, [above, a, b, below]: [Sum<T>; 4], cells: [T; 2]) -> [T; 2] {
        [life(a, b, above, cells[0]), life(a, b, below, cells[1])]
    }
}

#[inline(always)]
fn life<T: Bits>(a: Sum<T>, b: Sum<T>, outer: Sum<T>, cell: T) -> T {
    let ones = a.ones ^ b.ones;
    let twos = a.twos ^ b.twos;
    let odd_twos = twos ^ outer.twos;
    let may = (a.twos & b.twos) ^ ((a.ones ^ twos) | odd_twos);
    let may_not = ((a.ones ^ outer.ones) | ones) ^ odd_twos;
    // This clears the bits of `may_not`, in a form that GPUs fuse into one instruction less.
    (((cell | (ones ^ outer.ones)) & may) | may_not) ^ may_not
}

/// A word on hardware that computes any function of three inputs in one instruction, as NVIDIA's `LOP3` and AVX-512's
/// `vpternlog` do.
pub trait Ternary: Bits {
    /// Computes `formula`. With inputs x, y and z, its result is bit x + 2y + 4z of the table.
    fn fused<const TABLE: i32>(inputs: [Self; 3], formula: impl FnOnce() -> Self) -> Self;
}

/// One gate on words of the type `T`. The formula gives the table too, by running on all eight cases at once.
macro_rules! gate {
    ($x:ident, $y:ident, $z:ident => $formula:expr) => {
        T::fused::<
            {
                let [$x, $y, $z] = [0xaa, 0xcc, 0xf0];
                ($formula) & 0xff
            },
        >([$x, $y, $z], || $formula)
    };
}

/// B3/S23 in eight gates of three inputs a row: two for its sum, half of four that two rows share, and four of its own.
/// A SAT solver found them. On hardware with two-input gates it costs more than `Life`.
///
/// Mesa's compiler for NVIDIA folds a formula only if each operator's left side has at most two of the inputs.
#[derive(Clone, Copy)]
pub struct TernaryLife;

impl<T: Ternary> Circuit<T> for TernaryLife {
    #[inline(always)]
    fn add(self, a: T, b: T, c: T) -> Sum<T> {
        Sum { ones: gate!(a, b, c => a ^ b ^ c), twos: gate!(a, b, c => (a & b) | (c & (a | b))) }
    }

    #[inline(always)]
    fn next(self, [above, a, b, below]: [Sum<T>; 4], cells: [T; 2]) -> [T; 2] {
        let (Sum { ones: a_ones, twos: a_twos }, Sum { ones: b_ones, twos: b_twos }) = (a, b);
        let first = gate!(a_ones, a_twos, b_twos => (a_ones ^ a_twos) & (a_ones ^ b_twos));
        let second = gate!(a_ones, b_ones, first => (a_ones ^ b_ones) | (a_ones ^ first));
        let differs = a_ones ^ b_ones;
        let shared = [a_twos, second, differs, gate!(b_twos, first, differs => b_twos ^ (first & !differs))];
        [ternary_life(shared, above, cells[0]), ternary_life(shared, below, cells[1])]
    }
}

#[inline(always)]
fn ternary_life<T: Ternary>([a_twos, second, differs, third]: [T; 4], Sum { ones, twos }: Sum<T>, cell: T) -> T {
    let low = gate!(ones, cell, differs => (ones ^ cell) | (ones ^ differs));
    let high = gate!(a_twos, twos, third => (a_twos | twos) ^ ((a_twos & twos) | third));
    let both = gate!(second, low, high => (low & !second) | (high & !low));
    gate!(ones, high, both => (high | both) & (ones ^ high ^ both))
}

/// Any totalistic rule: the fate of a dead and a live cell for each count of its 3×3 square.
#[derive(Clone, Copy)]
pub struct Multiplexer<T>([[T; 2]; 10]);

impl<T: Bits> Multiplexer<T> {
    #[inline(always)]
    pub fn new(counts: Counts, none: T) -> Self {
        let fate = |alive: bool, square: u32| {
            let lives = square.checked_sub(alive.into()).is_some_and(|neighbours| counts.lives(alive, neighbours));
            if lives { !none } else { none }
        };
        Self(std::array::from_fn(|square| [fate(false, square as u32), fate(true, square as u32)]))
    }

    #[inline(always)]
    fn look_up(&self, a: Sum<T>, b: Sum<T>, c: Sum<T>, cell: T) -> T {
        let low = add(a.ones, b.ones, c.ones);
        let high = add(a.twos, b.twos, c.twos);
        let twos = low.twos ^ high.ones;
        let carry = low.twos & high.ones;
        let fours = high.twos ^ carry;
        let eights = high.twos & carry;
        let under_four = choose(twos, self.pair(0, low.ones, cell), self.pair(2, low.ones, cell));
        let from_four = choose(twos, self.pair(4, low.ones, cell), self.pair(6, low.ones, cell));
        choose(eights, choose(fours, under_four, from_four), self.pair(8, low.ones, cell))
    }

    /// The fate at the count `even`, or where `odd` is set at the next.
    #[inline(always)]
    fn pair(&self, even: usize, odd: T, cell: T) -> T {
        let [low, high] = [self.0[even], self.0[even + 1]];
        choose(odd, choose(cell, low[0], low[1]), choose(cell, high[0], high[1]))
    }
}

#[inline(always)]
pub fn choose<T: Bits>(by: T, if_clear: T, if_set: T) -> T {
    if_clear ^ (by & (if_clear ^ if_set))
}

impl<T: Bits> Circuit<T> for &Multiplexer<T> {
    #[inline(always)]
    fn next(self, [above, a, b, below]: [Sum<T>; 4], cells: [T; 2]) -> [T; 2] {
        [self.look_up(a, b, above, cells[0]), self.look_up(a, b, below, cells[1])]
    }
}

#[cfg(test)]
mod tests {
    use teralife_core::rule::Table;
    use teralife_core::testing::seeds;

    use super::*;

    impl Ternary for bool {
        fn fused<const TABLE: i32>([x, y, z]: [Self; 3], _: impl FnOnce() -> Self) -> Self {
            TABLE >> (i32::from(x) + 2 * i32::from(y) + 4 * i32::from(z)) & 1 == 1
        }
    }

    /// Two stacked cells see a 3×4 patch, so this covers all 512 neighbourhoods of each.
    fn assert_computes(circuit: impl Circuit<bool>, counts: Counts) {
        for patch in 0u32..1 << 12 {
            let cell = |x: u32, y: u32| patch >> (3 * y + x) & 1 == 1;
            let sums = [0, 1, 2, 3].map(|y| circuit.add(cell(0, y), cell(1, y), cell(2, y)));
            let expected = [1, 2].map(|y| counts.lives(cell(1, y), (patch >> (3 * y - 3) & 0o757).count_ones()));
            assert_eq!(circuit.next(sums, [cell(1, 1), cell(1, 2)]), expected, "{counts:?} on {patch:o}");
        }
    }

    #[test]
    fn every_circuit_is_right_on_every_neighbourhood() {
        assert_computes(Life, Table::LIFE.counts().unwrap());
        assert_computes(TernaryLife, Table::LIFE.counts().unwrap());
        for mut random in seeds(200) {
            let counts = Counts { birth: random.u16(..512), survival: random.u16(..512) };
            assert_computes(&Multiplexer::new(counts, false), counts);
        }
    }
}
