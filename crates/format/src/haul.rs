//! What a soup search has found, and the file in which apgsearch keeps that.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Read, Write};

use md5::{Digest, Md5};
use serde::{Deserialize, Serialize};
use teralife_core::error::{Error, Result, refuse, shortened};
use teralife_core::rule::Rule;

use crate::SoupSymmetry;
use crate::lines::lines;

/// It has room for a million kinds of object.
const LARGEST_FILE: u64 = 1 << 27;
const MOST_SAMPLES: usize = 10;
const CENSUS: &str = "@CENSUS TABLE";
const SAMPLES: &str = "@SAMPLE_SOUPIDS";

/// Which soups a search runs. Soup n's seed is the root followed by n.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Soups {
    pub root: String,
    pub rule: Rule,
    pub symmetry: SoupSymmetry,
}

impl Soups {
    pub fn seed(&self, number: u64) -> String {
        format!("{}{number}", self.root)
    }
}

/// How often an object has been seen.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sightings {
    pub count: u64,
    /// The numbers of the first soups that have it, in order.
    pub samples: Vec<u64>,
}

impl Sightings {
    /// Counts one more. Soups must come in order.
    #[inline]
    pub fn see(&mut self, soup: u64) {
        self.count += 1;
        if self.samples.len() < MOST_SAMPLES && self.samples.last() != Some(&soup) {
            self.samples.push(soup);
        }
    }

    /// Adds those of any other soups.
    pub fn add(&mut self, other: Self) {
        self.count = self.count.saturating_add(other.count);
        self.samples.extend(other.samples);
        self.samples.sort_unstable();
        self.samples.truncate(MOST_SAMPLES);
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Haul {
    pub soups: Soups,
    /// The soups from 0 up to this have been searched.
    pub searched: u64,
    /// The objects, by their codes.
    pub objects: BTreeMap<String, Sightings>,
}

impl Haul {
    pub fn new(soups: Soups) -> Self {
        Self { soups, searched: 0, objects: BTreeMap::new() }
    }

    pub fn object_count(&self) -> u64 {
        self.objects.values().fold(0, |sum, sightings| sum.saturating_add(sightings.count))
    }

    pub fn commonest_first(&self) -> Vec<(&String, &Sightings)> {
        let mut objects = Vec::from_iter(&self.objects);
        objects.sort_unstable_by_key(|&(code, sightings)| Reverse((sightings.count, code)));
        objects
    }

    pub fn write(&self, output: &mut impl Write) -> io::Result<()> {
        let Soups { root, rule, symmetry } = &self.soups;
        // An upload would have its proof of work in the first line.
        writeln!(output, "testing\n@VERSION teralife-{}", env!("CARGO_PKG_VERSION"))?;
        writeln!(output, "@MD5 {}\n@ROOT {root}", md5(root))?;
        writeln!(output, "@RULE {}\n@SYMMETRY {symmetry}", catagolue_name(rule))?;
        writeln!(output, "@NUM_SOUPS {}\n@NUM_OBJECTS {}", self.searched, self.object_count())?;
        let objects = self.commonest_first();
        writeln!(output, "\n{CENSUS}")?;
        for (code, sightings) in &objects {
            writeln!(output, "{code} {}", sightings.count)?;
        }
        writeln!(output, "\n{SAMPLES}")?;
        for (code, sightings) in &objects {
            let samples: Vec<String> = sightings.samples.iter().map(u64::to_string).collect();
            writeln!(output, "{code} {}", samples.join(" "))?;
        }
        Ok(())
    }

    /// Gives nothing for an empty file.
    pub fn read(file: impl Read) -> Result<Option<Self>> {
        let mut bytes = Vec::new();
        file.take(LARGEST_FILE).read_to_end(&mut bytes)?;
        (!bytes.is_empty()).then(|| Self::parse(&encoding_rs::UTF_8.decode(&bytes).0)).transpose()
    }

    fn parse(text: &str) -> Result<Self> {
        let filled = lines(text).map(|(number, line)| (number, line.trim())).filter(|(_, line)| !line.is_empty());
        let value = |key: &str| {
            let found = filled.clone().find_map(|(number, line)| Some((number, line.strip_prefix(key)?.trim())));
            found.ok_or_else(|| Error::Invalid(format!("this is no haul, or not a whole one: it has no {key}")))
        };
        let whole = |(line, text): (usize, &str)| {
            text.parse().map_err(|_| Error::syntax(line, format!("{:?} is not a whole number", shortened(text))))
        };
        let root = value("@ROOT")?.1.into();
        let (rule, symmetry) = (value("@RULE")?.1.parse()?, value("@SYMMETRY")?.1.parse()?);
        let mut haul = Self { searched: whole(value("@NUM_SOUPS")?)?, ..Self::new(Soups { root, rule, symmetry }) };
        let (census, samples) = (value(CENSUS)?.0, value(SAMPLES)?.0);
        for (number, line) in filled.clone().filter(|&(number, _)| number > census && number != samples) {
            let mut words = line.split_whitespace();
            let code = words.next().unwrap_or_default();
            let numbers: Vec<u64> = words.map(|word| whole((number, word))).collect::<Result<_>>()?;
            match (haul.objects.get_mut(code), &numbers[..]) {
                (None, &[count]) if number < samples => {
                    haul.objects.insert(code.into(), Sightings { count, samples: Vec::new() });
                }
                (Some(sightings), _) if number > samples => sightings.add(Sightings { count: 0, samples: numbers }),
                _ => return Err(Error::syntax(number, "the census needs one line for each object, with its count")),
            }
        }
        let stated: u64 = whole(value("@NUM_OBJECTS")?)?;
        if stated != haul.object_count() {
            refuse!("this haul is damaged: it states {stated} objects, and its census has {}", haul.object_count());
        }
        if !value("@MD5")?.1.eq_ignore_ascii_case(&md5(&haul.soups.root)) {
            refuse!("this haul is damaged: its @MD5 is not that of its root");
        }
        let has_samples = |samples: &[u64]| samples.last().is_some_and(|&last| last < haul.searched);
        if let Some((code, _)) = haul.objects.iter().find(|(_, sightings)| !has_samples(&sightings.samples)) {
            refuse!("this haul is damaged or cut short: none of its soups is given for {}", shortened(code));
        }
        Ok(haul)
    }
}

/// The MD5 of a text, in hexadecimal.
pub fn md5(text: &str) -> String {
    format!("{:032x}", u128::from_be_bytes(Md5::digest(text).into()))
}

/// It is `b3s23` for `B3/S23`. A MAP has no other name.
fn catagolue_name(rule: &Rule) -> String {
    let name = rule.to_string();
    if name.starts_with('B') { name.replace('/', "").to_lowercase() } else { name }
}
