//! The `@TREE` section, which lists the nodes of a tree.

use super::{Line, RuleTree, Section};
use crate::error::{Error, Result};
use crate::memory::Ledger;

/// A tree has an entry for each state in each node.
pub const MOST_ENTRIES: usize = 1 << 24;

/// The number that a line such as `num_states=4` gives, wherever among the first three it is.
fn setting<'a>(section: &Section<'a>, key: &str) -> Result<(usize, Line<'a>)> {
    for &line in section.lines.iter().take(3) {
        if let Some((_, value)) = line.text.split_once('=').filter(|(found, _)| found.trim() == key) {
            return Ok((value.trim().parse().map_err(|_| line.fault(format!("{key} needs a whole number")))?, line));
        }
    }
    Err(Error::syntax(section.start, format!("a @TREE begins with its three settings, and {key} is not among them")))
}

pub(super) fn read(section: &Section<'_>, ledger: &Ledger) -> Result<RuleTree> {
    let states = match setting(section, "num_states")? {
        (states @ 2..=256, _) => states,
        (_, line) => return Err(line.fault("num_states is from 2 to 256")),
    };
    let places = match setting(section, "num_neighbors")? {
        (4, _) => vec![1, 3, 5, 7, 4],
        (8, _) => vec![0, 2, 6, 8, 1, 3, 5, 7, 4],
        (_, line) => return Err(line.fault("num_neighbors is 4 or 8")),
    };
    let (count, count_line) = setting(section, "num_nodes")?;
    let nodes = &section.lines[3..];
    if count > MOST_ENTRIES / states {
        return Err(count_line.fault("a tree may have 2^24 entries, one for each state in each node"));
    }

    let mut claim = ledger.empty_claim();
    claim.resize_unless_small((count * (4 * states + 2 * size_of::<usize>())) as u64, "the rule's tree")?;
    let mut entries = Vec::with_capacity(count * states);
    let mut depths = Vec::new();
    for &line in nodes.iter().take(count + 1) {
        let numbers: Result<Vec<usize>, _> = line.text.split_whitespace().take(2 * states).map(str::parse).collect();
        let Some((&depth, children)) = numbers.as_deref().ok().and_then(<[usize]>::split_first) else {
            return Err(line.fault("a node is a line of whole numbers"));
        };
        if children.len() != states {
            return Err(line.fault(format!("a node has its depth and {states} entries, not {}", children.len())));
        }
        if !(1..=places.len()).contains(&depth) {
            return Err(line.fault(format!("a node's depth is from 1 to {}", places.len())));
        }
        for &child in children {
            entries.push(match depth {
                1 if child < states => child as u32,
                1 => return Err(line.fault(format!("there is no state {child}; the last is {}", states - 1))),
                _ if depths.get(child) == Some(&(depth - 1)) => (child * states) as u32,
                _ => return Err(line.fault(format!("{child} is not an earlier node of depth {}", depth - 1))),
            });
        }
        depths.push(depth);
    }
    if nodes.len() != count {
        return Err(count_line.fault(format!("num_nodes is {count}, and the tree has {}", nodes.len())));
    }
    if depths.last() != Some(&places.len()) {
        let last = nodes.last().unwrap_or(&count_line);
        return Err(last.fault(format!("the last node is the root, so its depth must be {}", places.len())));
    }
    Ok(RuleTree { states: states as u16, places, root: (entries.len() - states) as u32, entries })
}
