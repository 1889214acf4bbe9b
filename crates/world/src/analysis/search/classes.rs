//! apgsearch's names for what has no apgcode. They go by populations alone.

use teralife_format::haul::md5;

pub const PATHOLOGICAL: &str = "PATHOLOGICAL";

/// The `yl` code of a gun or a puffer, from the population of each generation over three periods or more.
pub fn linear_growth(populations: &[i64]) -> Option<String> {
    let gains_in = |period: usize| populations.iter().zip(&populations[period..]).map(|(then, now)| now - then);
    let gains_recur = |period: usize, after: usize| {
        gains_in(period).zip(gains_in(period).skip(after)).all(|(one, other)| one == other)
    };
    let period = (1..=populations.len() / 3).find(|&period| gains_recur(period, period))?;
    // What it leaves behind may oscillate.
    let ash_period = (1..=period).find(|&after| gains_recur(period, after))?;
    let [gain, squares, cubes] = [1, 2, 3].map(|power| {
        gains_in(ash_period).take(period).fold(0i32, |sum, gain| sum.wrapping_add((gain as i32).wrapping_pow(power)))
    });
    (gain > 0).then(|| format!("yl{period}_{ash_period}_{gain}_{}", md5(&format!("{squares}#{cubes}"))))
}

/// The class of something that has shown no period, from its populations at equal intervals.
pub fn by_rate_of_growth(populations: &[i64]) -> &'static str {
    // If the population goes as time to the power p, its sum goes as that to p + 1.
    let sum = |count: usize| populations[..count].iter().sum::<i64>().max(1) as f64;
    let (half, all) = (populations.len().div_ceil(2), populations.len());
    match (sum(all) / sum(half)).log(all as f64 / half as f64) {
        1.15..1.65 => "zz_REPLICATOR",
        1.65..2.1 => "zz_LINEAR",
        2.1..2.9 => "zz_EXPLOSIVE",
        2.9.. => "zz_QUADRATIC",
        _ => PATHOLOGICAL,
    }
}

/// Soups of Life that live or die at these generations, or leave this many cells, are counted beside their objects.
pub const SHORTEST_METHUSELAH: u64 = 25_000;
pub const SHORTEST_MESSLESS: u64 = 500;
const SMALLEST_MEGASIZED: usize = 3000;

pub fn by_lifespan(generations: u64, has_died: bool) -> Option<String> {
    match generations {
        SHORTEST_MESSLESS.. if has_died => Some(format!("messless_{}h", generations / 100)),
        SHORTEST_METHUSELAH.. => Some(format!("methuselah_{}k", generations / 1000)),
        _ => None,
    }
}

pub fn by_size(population: usize) -> Option<String> {
    (population >= SMALLEST_MEGASIZED).then(|| format!("megasized_{}h", population / 100))
}
