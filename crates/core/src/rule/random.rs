//! Random rules of every kind, for trials and tests.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::{Rule, RuleSource, hensel};
use crate::error::Result;
use crate::memory::Ledger;

pub fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

/// A two-state rule of any family. Some have B0.
pub fn random_two_state(random: &mut Rng) -> Result<Rule> {
    let first_birth = u32::from(random.bool());
    let (most, suffix) = pick(random, &[(8, ""), (8, ""), (8, ""), (8, ""), (6, "H"), (4, "V")]);
    let has_letters = most == 8 && random.bool();
    let text = match random.u8(..8) {
        0 => format!("W{}", random.u8(..) & !1),
        // The first bit is B0.
        1 => {
            let length = pick(random, &[85, 85, 21, 5]);
            let first = if first_birth == 0 { random.char('g'..='z') } else { random.char('A'..='Z') };
            format!("MAP{first}{}", (0..length).map(|_| random.alphanumeric()).collect::<String>())
        }
        _ => {
            let birth = random_counts(random, first_birth..=most, has_letters);
            format!("B{birth}/S{}{suffix}", random_counts(random, 0..=most, has_letters))
        }
    };
    text.parse()
}

fn random_counts(random: &mut Rng, counts: RangeInclusive<u32>, has_letters: bool) -> String {
    let mut text = String::new();
    for count in counts {
        if random.bool() {
            text += &count.to_string();
            text.extend(hensel::letters(count).map(|(letter, _)| letter).filter(|_| has_letters && random.bool()));
        }
    }
    text
}

pub fn random_generations(random: &mut Rng) -> Result<Rule> {
    let states = pick(random, &[3, 3, 4, 9, 25, 200, 256]);
    loop {
        // This is refused for Wolfram's rules, and under B0.
        if let Ok(rule) = format!("{}/{states}", random_two_state(random)?).parse() {
            return Ok(rule);
        }
    }
}

pub fn random_range(random: &mut Rng, range: u16) -> Result<Rule> {
    let shape = pick(random, &["M", "M", "N", "C"]);
    let states = pick(random, &[2, 2, 3, 20]);
    // Every shape has this many neighbours, and the trials' soups fill a few hundred cells.
    let most = (2 * range * (range + 1)).min(600);
    let mut intervals = |first: u16| {
        let mut bounds: Vec<u16> = (0..4).map(|_| random.u16(first..=most)).collect();
        bounds.sort_unstable();
        format!("{}-{},{}-{}", bounds[0], bounds[1], bounds[2], bounds[3])
    };
    format!("R{range},C{states},S{},B{},N{shape}", intervals(0), intervals(most / 3)).parse()
}

/// The text of a `@TABLE`, with variables that are bound and that are not.
pub fn random_table_text(random: &mut Rng, neighbourhood: &str, inputs: usize, symmetries: &str) -> String {
    let states = random.u8(3..7);
    let mut text = format!("@TABLE\nn_states:{states}\nneighborhood:{neighbourhood}\nsymmetries:{symmetries}\n");
    const VARIABLES: usize = 20;
    for variable in 0..VARIABLES {
        let mut members: Vec<String> = (0..states).map(|state| state.to_string()).collect();
        random.shuffle(&mut members);
        members.truncate(usize::from(states - u8::from(variable % 4 == 0)));
        text += &format!("var v{variable}={{{}}}\n", members.join(","));
    }
    for _ in 0..12 {
        let mut entries: Vec<String> = (0..VARIABLES).map(|variable| format!("v{variable}")).collect();
        random.shuffle(&mut entries);
        entries.truncate(inputs);
        entries[random.usize(..inputs)] = entries[random.usize(..inputs)].clone();
        // Empty space must stay empty.
        entries[random.usize(..inputs)] = random.u8(1..states).to_string();
        let output =
            if random.bool() { random.u8(..states).to_string() } else { entries[random.usize(..inputs)].clone() };
        text += &format!("{},{output}\n", entries.join(","));
    }
    text
}

pub fn random_table(random: &mut Rng) -> Result<Rule> {
    let (neighbourhood, inputs) = pick(random, &[("Moore", 9), ("vonNeumann", 5), ("hexagonal", 7)]);
    Rule::from_file(
        "Random",
        &random_table_text(random, neighbourhood, inputs, "none"),
        1,
        RuleSource::Attached,
        &Ledger::new(u64::MAX),
    )
}
