//! A rule with a range, as `range.wgsl` takes it.

use teralife_core::pattern::SIDE;
use teralife_core::rule::RangeRule;
use teralife_engine::sliding::{SHORT_RANGE, Sliding, Term};

use crate::device::Prelude;

/// An invocation of `range_parts.wgsl` takes terms of about this many words.
const WORDS_A_JOB: usize = 4096;

/// Adds the shaders' constants. Gives the words of their array `rule`, and under a long range the number of jobs.
pub fn words(rule: &RangeRule, prelude: &mut Prelude) -> (Vec<u32>, Option<usize>) {
    let is_long = rule.reach() > SHORT_RANGE;
    let sliding = if is_long { Sliding::by_terms(rule) } else { Sliding::of(rule) };
    prelude.constant("LONG", is_long);
    prelude.constant("RANGE", rule.reach());
    prelude.unsigned("LAST_STATE", rule.states - 1);
    prelude.constant("SQUARE", sliding.is_square);
    prelude.constant("STRIDE", sliding.stride);
    prelude.constant("TRIANGULAR", rule.is_triangular());
    prelude.constant("ALTERNATES", rule.alternates());
    prelude.constant("WEIGHS_STATES", rule.state_weights().is_some());
    prelude.unsigned("BIAS", sliding.bias);
    prelude.unsigned("PARTS", if sliding.most < 1 << 15 && !is_long { 2 } else { 4 });

    let mut words = Vec::new();
    for generation in 0..2 {
        let fates = rule.fates_at(generation);
        for (name, intervals) in [("BIRTHS", &fates.birth), ("SURVIVALS", &fates.survival)] {
            let limits = sliding.limits(intervals);
            // No count is from 1 to 0.
            let [first, last] = limits.first().copied().unwrap_or([1, 0]);
            let start = words.len();
            words.extend(limits.iter().skip(1).flatten());
            let list = format!("vec4<u32>({first}, {last}, {start}, {})", words.len());
            prelude.constant(&format!("{name}_{generation}"), list);
        }
    }
    prelude.unsigned("STATE_WEIGHTS", words.len());
    words.extend((0..=u8::MAX).take(rule.states.into()).map(|state| rule.state_weight(state) as u32));
    let mut jobs = Vec::new();
    let stride = sliding.stride as usize;
    for (name, terms, rows) in [("WHOLE", &sliding.whole, 0..stride), ("CHANGE", &sliding.change, stride..SIDE)] {
        let start = words.len();
        let mut cuts = vec![start];
        for Term { weight, offsets, parity } in terms {
            words.extend([*weight as u32, (words.len() + 3 + offsets.len()) as u32, parity.unwrap_or(0) as u32]);
            words.extend(offsets.iter().map(|offset| u32::from(offset.x as u16) | (offset.y as u32) << 16));
            if words.len() >= start + cuts.len() * WORDS_A_JOB {
                cuts.push(words.len());
            }
        }
        cuts.push(words.len());
        jobs.extend(
            rows.flat_map(|y| cuts.array_windows().map(move |&[first, end]| [y, first, end].map(|word| word as u32))),
        );
        prelude.constant(name, format_args!("vec2<u32>({start}, {})", words.len()));
    }
    prelude.unsigned("JOBS", words.len());
    prelude.unsigned("JOB_COUNT", jobs.len());
    words.extend(jobs.as_flattened());
    (words, is_long.then_some(jobs.len()))
}

/// At most how many turns the shader's loops take, all told, for a strip of so many rows.
pub fn loop_turns(rule: &RangeRule) -> impl Fn(usize) -> usize {
    let sliding = Sliding::of(rule);
    let turns_for = |terms: &[Term]| terms.iter().map(|term| term.offsets.len() + 8).sum::<usize>();
    let (whole, change) = (turns_for(&sliding.whole), turns_for(&sliding.change));
    let intervals =
        [0, 1].map(|generation| rule.fates_at(generation)).map(|fates| fates.birth.len() + fates.survival.len());
    let to_decide = intervals[0].max(intervals[1]) + 16;
    let range = rule.reach();
    move |rows| {
        let in_full = rows.min(sliding.stride as usize);
        let to_count = if range > SHORT_RANGE {
            8 * SIDE
        } else if sliding.is_square {
            (2 * range + rows) * (2 * range + 8)
        } else {
            in_full * whole + (rows - in_full) * change
        };
        to_count + rows * to_decide
    }
}
