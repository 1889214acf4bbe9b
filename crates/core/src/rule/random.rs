//! Random rules of every kind, for trials and tests.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::two_state::Neighbourhood;
use super::{LONGEST_RANGE, Rule, RuleSource};
use crate::error::Result;
use crate::memory::Ledger;

pub fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

/// A two-state rule of any family. Some have B0.
pub fn random_two_state(random: &mut Rng) -> Result<Rule> {
    let first_birth = u32::from(random.bool());
    let (most, suffix) = pick(random, &[(8, ""), (8, ""), (8, ""), (8, ""), (6, "H"), (4, "V")]);
    let lettered = if most == 6 { Neighbourhood::Hexagonal } else { Neighbourhood::Moore };
    let lettered = (most > 4 && random.bool()).then_some(lettered);
    let text = match random.u8(..8) {
        0 => format!("W{}", random.u8(..) & !1),
        // The first bit is B0.
        1 => {
            let length = pick(random, &[85, 85, 21, 5]);
            let first = if first_birth == 0 { random.char('g'..='z') } else { random.char('A'..='Z') };
            format!("MAP{first}{}", (0..length).map(|_| random.alphanumeric()).collect::<String>())
        }
        _ => {
            let birth = random_counts(random, first_birth..=most, lettered);
            format!("B{birth}/S{}{suffix}", random_counts(random, 0..=most, lettered))
        }
    };
    text.parse()
}

fn random_counts(random: &mut Rng, counts: RangeInclusive<u32>, lettered: Option<Neighbourhood>) -> String {
    let mut text = String::new();
    for count in counts {
        if random.bool() {
            text += &count.to_string();
            let letters = lettered.into_iter().flat_map(|neighbourhood| neighbourhood.letters(count));
            text.extend(letters.map(|(letter, _)| letter).filter(|_| random.bool()));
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

pub fn random_investigator(random: &mut Rng) -> Result<Rule> {
    loop {
        // This is refused under most rules with B0.
        if let Ok(rule) = format!("{}Investigator", random_two_state(random)?).parse() {
            return Ok(rule);
        }
    }
}

/// A rule with any neighbourhood. Some have B0.
pub fn random_range(random: &mut Rng, range: u16) -> Result<Rule> {
    let states = pick(random, &[2, 2, 3, 20]);
    let cells = (2 * usize::from(range) + 1).pow(2);
    let digits = |random: &mut Rng, count: usize| (0..count).map(|_| random.digit(16)).collect::<String>();
    let length = cells * random.usize(1..=2);
    let grid = pick(random, &["", "", "H", "L"]);
    let shape = match char::from(pick(random, b"MMMMNC2BD+X*#HA3LG@WS")) {
        'L' if 2 * range > LONGEST_RANGE => "H".into(),
        '@' => format!("@{}{grid}", digits(random, cells / 4)),
        'W' => format!("W{}{grid}", digits(random, length)),
        'S' => format!("W{},{}{grid}", digits(random, length), digits(random, states)),
        letter => letter.to_string(),
    };
    let spelled = |counts: &str| format!("R{range},C{states},{counts},N{shape}").parse::<Rule>();
    let Rule::Range(plain) = spelled("S,B")? else { return spelled("S,B") };
    // The trials' soups fill a few hundred cells, or at a long range some dozens, and weights of both signs mostly cancel.
    let places = plain.weights().count() as i32;
    let filled = if range > 64 { 40 } else { 600 };
    let share =
        if *plain.possible_counts().start() < 0 { places.isqrt().min(filled) } else { (places / 2).min(filled) };
    let most = (i64::from(*plain.possible_counts().end()) * i64::from(share) / i64::from(places.max(1))) as i32;
    for _ in 0..100 {
        let first_birth = if random.u8(..5) == 0 { 0 } else { most / 3 };
        let mut intervals = |first: i32| {
            let mut bounds: Vec<i32> = (0..4).map(|_| random.i32(first..=most)).collect();
            bounds.sort_unstable();
            format!("{}-{},{}-{}", if first == 0 { 0 } else { bounds[0] }, bounds[1], bounds[2], bounds[3])
        };
        // Some rules cannot have B0.
        if let Ok(rule) = spelled(&format!("S{},B{}", intervals(most / 9), intervals(first_birth))) {
            return Ok(rule);
        }
    }
    spelled("S0,B")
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
