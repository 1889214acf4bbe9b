//! The `@TABLE` section: transitions with variables and symmetries, of which the first that matches decides.

use std::collections::{BTreeMap, BTreeSet};

use super::expansion::{Expansion, Order, StateSet};
use super::{Line, RuleTree, Section};
use crate::error::{Error, Result};
use crate::memory::Ledger;

const SETTINGS: [&str; 3] = ["n_states", "neighborhood", "symmetries"];

struct Neighbourhood {
    name: &'static str,
    /// The centre and then the ring of its neighbours, by their places in the 3×3 square.
    places: &'static [usize],
    /// Besides `none` and `permute`.
    symmetries: &'static [&'static str],
}

const NEIGHBOURHOODS: [Neighbourhood; 4] = [
    Neighbourhood {
        name: "Moore",
        places: &[4, 1, 2, 5, 8, 7, 6, 3, 0],
        symmetries: &["rotate4", "rotate8", "rotate4reflect", "rotate8reflect", "reflect_horizontal"],
    },
    Neighbourhood {
        name: "vonNeumann",
        places: &[4, 1, 5, 7, 3],
        symmetries: &["rotate4", "rotate4reflect", "reflect_horizontal"],
    },
    Neighbourhood {
        name: "hexagonal",
        places: &[4, 1, 5, 8, 7, 3, 0],
        symmetries: &["rotate2", "rotate3", "rotate6", "rotate6reflect"],
    },
    Neighbourhood { name: "oneDimensional", places: &[4, 3, 5], symmetries: &["reflect"] },
];

struct Table<'a> {
    states: u16,
    /// The entries of a transition, without its last.
    inputs: usize,
    /// The ways to turn or mirror the ring of neighbours.
    arrangements: Vec<Vec<usize>>,
    /// Their states are in the order listed.
    variables: BTreeMap<&'a str, Vec<u8>>,
    expansion: Expansion,
}

/// The key and the value of a line such as `n_states:4`.
fn setting(line: Line<'_>) -> Option<(&'static str, &str)> {
    let (found, value) = line.text.split_once([':', '='])?;
    let found = found.trim().to_ascii_lowercase().replace("neighbour", "neighbor");
    Some((SETTINGS.into_iter().find(|&key| key == found)?, value.trim()))
}

pub(super) fn read(section: &Section<'_>, ledger: &Ledger) -> Result<RuleTree> {
    let (head, body) =
        section.lines.split_at(section.lines.iter().take_while(|&&line| setting(line).is_some()).count());
    let value_of = |key: &str| {
        let found = head.iter().rev().find_map(|&line| Some((setting(line).filter(|found| found.0 == key)?.1, line)));
        let number = body.first().map_or(section.start, |line| line.number);
        found.ok_or_else(|| Error::syntax(number, format!("`{key}:` must come before any variable or transition")))
    };

    let (text, line) = value_of("n_states")?;
    let states = text.parse().ok().filter(|states| (2..=256).contains(states));
    let states = states.ok_or_else(|| line.fault("n_states is a whole number from 2 to 256"))?;
    let (name, line) = value_of("neighborhood")?;
    let Some(neighbourhood) = NEIGHBOURHOODS.iter().find(|known| known.name.eq_ignore_ascii_case(name)) else {
        let names = NEIGHBOURHOODS.map(|known| known.name).join(", ");
        return Err(line.fault(format!("the neighborhood {name:?} is not supported; there are {names}")));
    };
    let (symmetry, line) = value_of("symmetries")?;
    if !["none", "permute"].contains(&symmetry) && !neighbourhood.symmetries.contains(&symmetry) {
        let names = neighbourhood.symmetries.join(", ");
        return Err(line.fault(format!("{name} has no symmetries {symmetry:?}; it has none, permute, {names}")));
    }

    let inputs = neighbourhood.places.len();
    let order = if symmetry == "permute" { Order::Any } else { Order::AsListed };
    let mut table = Table {
        states,
        inputs,
        arrangements: arrangements(symmetry, inputs - 1),
        variables: BTreeMap::new(),
        expansion: Expansion::new(states, neighbourhood.places, order, ledger),
    };
    for &line in body {
        match line.text.split_once([' ', '\t']) {
            _ if setting(line).is_some() => {
                return Err(line.fault("a setting must come before any variable or transition"));
            }
            Some((word, definition)) if word.eq_ignore_ascii_case("var") => table.define(definition, line)?,
            _ if line.text.contains('=') => return Err(line.fault("a variable begins with var, as in var a={0,1}")),
            _ if line.text.contains('{') => {
                return Err(line.fault("a set of states needs a variable, as in var a={0,1}"));
            }
            _ => table.add_transition(line)?,
        }
    }
    table.expansion.into_tree().map_err(|error| error.on_line(section.start))
}

/// Says, for each image of a ring of neighbours, which one comes at each place.
fn arrangements(symmetry: &str, ring: usize) -> Vec<Vec<usize>> {
    let turns = match symmetry.strip_prefix("rotate") {
        Some(rest) => rest[..1].parse().unwrap_or(1),
        // Two neighbours change places by half a turn.
        None if symmetry == "reflect" => 2,
        None => 1,
    };
    let mut arrangements = Vec::new();
    for turn in 0..turns {
        let first = turn * ring / turns;
        arrangements.push((0..ring).map(|place| (first + place) % ring).collect());
        if symmetry.contains("reflect") {
            arrangements.push((0..ring).map(|place| (first + ring - place) % ring).collect());
        }
    }
    arrangements
}

fn words<'a>(text: &'a str, marks: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(move |symbol: char| symbol.is_whitespace() || marks.contains(symbol)).filter(|word| !word.is_empty())
}

impl<'a> Table<'a> {
    /// The states that a number or a variable stands for.
    fn states_of(&self, word: &str, line: Line<'_>) -> Result<Vec<u8>> {
        if let Some(states) = self.variables.get(word) {
            return Ok(states.clone());
        }
        // As in Golly, anything after a number is ignored. Some published rules have such slips.
        let digits = word.find(|symbol: char| !symbol.is_ascii_digit()).unwrap_or(word.len());
        match word[..digits].parse::<u64>() {
            Ok(state) if state < self.states.into() => Ok(vec![state as u8]),
            Ok(state) => Err(line.fault(format!("there is no state {state}; the last is {}", self.states - 1))),
            Err(_) => Err(line.fault(format!("{word:?} is neither a state nor a variable from an earlier line"))),
        }
    }

    fn define(&mut self, definition: &'a str, line: Line<'_>) -> Result<()> {
        let mut words = words(definition, "={,}");
        let name = words.next().unwrap_or_default();
        let mut states = Vec::new();
        let mut seen = StateSet::default();
        let mut named = BTreeSet::new();
        let mut work = 0;
        for word in words.filter(|&word| !self.variables.contains_key(word) || named.insert(word)) {
            let more = self.states_of(word, line)?;
            work += more.len();
            states.extend(more.into_iter().filter(|&state| seen.insert(state)));
        }
        self.expansion.count_variable(states.len(), work).map_err(|error| error.on_line(line.number))?;
        if states.is_empty() {
            return Err(line.fault("a variable needs a name and states, as in var a={0,1}"));
        }
        self.variables.insert(name, states);
        Ok(())
    }

    fn entries<'l>(&self, line: Line<'l>) -> Result<Vec<&'l str>> {
        /// More than any transition has.
        const MOST: usize = 100;
        let mut entries: Vec<&str> = words(line.text, ",;").take(MOST).collect();
        // With up to ten states, a transition can be a row of digits.
        if let Some(&digits) = entries.first().filter(|first| first.len() > 1 && !line.text.contains(','))
            && self.states <= 10
            && digits.bytes().all(|byte| byte.is_ascii_digit())
        {
            entries = (0..digits.len().min(MOST)).map(|at| &digits[at..=at]).collect();
        }
        // Words after a transition are a comment. A further state or variable is a slip.
        let needed = self.inputs + 1;
        let is_entry = |word: &&str| {
            self.variables.contains_key(word) || word.parse::<u16>().is_ok_and(|state| state < self.states)
        };
        if entries.len() < needed || entries.get(needed).is_some_and(is_entry) {
            let cause = match entries.len() {
                1 => format!("a transition in this neighborhood has {needed} entries, with commas between them"),
                count => format!("a transition in this neighborhood has {needed} entries, not {count}"),
            };
            return Err(line.fault(cause));
        }
        entries.truncate(needed);
        Ok(entries)
    }

    /// A variable that comes twice in a transition has one state throughout, so each of its states makes a transition.
    fn add_transition(&mut self, line: Line<'_>) -> Result<()> {
        let entries = self.entries(line)?;
        let choices = entries.iter().map(|word| self.states_of(word, line)).collect::<Result<Vec<_>>>()?;
        let is_repeated = |word: &&str| entries.iter().filter(|&other| other == word).count() > 1;
        let bound: BTreeSet<&str> =
            entries.iter().copied().filter(|word| self.variables.contains_key(word) && is_repeated(word)).collect();
        let output = entries[self.inputs];
        if choices[self.inputs].len() > 1 && !bound.contains(output) {
            return Err(line.fault(format!("the new state is the variable {output}, which no other entry fixes")));
        }
        let count = bound.iter().fold(1, |count: usize, name| count.saturating_mul(self.variables[name].len()));
        self.expansion.allow(count).map_err(|error| error.on_line(line.number))?;

        let mut sets: Vec<StateSet> = choices.iter().map(|states| StateSet::of(states)).collect();
        let mut new_state = choices[self.inputs][0];
        for combination in 0..count {
            // As in Golly, the first name in the alphabet changes fastest. That decides between symmetric matches.
            let mut rest = combination;
            for &name in &bound {
                let states = &self.variables[name];
                let state = states[rest % states.len()];
                rest /= states.len();
                for (set, _) in sets.iter_mut().zip(&entries).filter(|&(_, &word)| word == name) {
                    *set = StateSet::of(&[state]);
                }
                if name == output {
                    new_state = state;
                }
            }
            for arrangement in &self.arrangements {
                let ring = arrangement.iter().map(|&neighbour| sets[1 + neighbour]);
                self.expansion.add(sets[0], ring, new_state).map_err(|error| error.on_line(line.number))?;
            }
        }
        Ok(())
    }
}
