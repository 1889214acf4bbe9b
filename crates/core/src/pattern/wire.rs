//! A pattern as it is sent to another process: its distinct nodes, each after its children. So what a tree shares is
//! sent once, and is shared again when it arrives.

use std::sync::Arc;

use bytemuck::pod_collect_to_vec;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;

use super::{Block, Content, Node, Pattern, Rows, SIDE};
use crate::colour::Rgb;
use crate::geometry::{FARTHEST, Point};

#[derive(Serialize, Deserialize)]
enum SentNode {
    /// The rows are those of the cells, and then those of each plane of their states. Both lists go as they lie in
    /// memory, because number by number a large buffer would hold up a page.
    Leaf { rows: ByteBuf, colours: ByteBuf },
    /// The children are given by their places in the list.
    Branch([Option<usize>; 4]),
}

/// Adds a node to the list unless it is there, and gives its place.
fn list(node: &Node, nodes: &mut Vec<SentNode>, places: &mut FxHashMap<*const Node, usize>) -> usize {
    if let Some(&place) = places.get(&std::ptr::from_ref(node)) {
        return place;
    }
    let sent = match node.content() {
        Content::Leaf(block) => SentNode::Leaf {
            rows: ByteBuf::from([block.rows(), block.planes().as_flattened()].map(bytemuck::cast_slice).concat()),
            colours: ByteBuf::from(bytemuck::cast_slice(block.colours())),
        },
        Content::Branch(children) => {
            SentNode::Branch(children.each_ref().map(|child| Some(list(child.as_ref()?, nodes, places))))
        }
    };
    nodes.push(sent);
    places.insert(node, nodes.len() - 1);
    nodes.len() - 1
}

/// Gives nothing if no pattern has such a node.
fn rebuilt(sent: SentNode, earlier: &[Arc<Node>]) -> Option<Arc<Node>> {
    /// A node of this level holds the whole plane.
    const HIGHEST_LEVEL: u32 = FARTHEST.ilog2() + 2;
    match sent {
        SentNode::Leaf { rows, colours } => {
            let (rows, colours): (Vec<u128>, Vec<Rgb>) = (pod_collect_to_vec(&rows), pod_collect_to_vec(&colours));
            let ([cells, planes @ ..], []): (&[Rows], _) = rows.as_chunks::<SIDE>() else { return None };
            let population: u32 = cells.iter().map(|row| row.count_ones()).sum();
            let is_sound_row = |y: usize| {
                let past_last_state =
                    planes.len() == 8 && planes.iter().fold(u128::MAX, |all, plane| all & plane[y]) != 0;
                planes.iter().all(|plane| plane[y] & !cells[y] == 0) && !past_last_state
            };
            let is_sound =
                planes.len() <= 8 && (0..SIDE).all(is_sound_row) && [0, population as usize].contains(&colours.len());
            is_sound.then(|| Node::leaf(Block::with_planes(Box::new(*cells), planes.into(), colours)))?
        }
        SentNode::Branch(places) => {
            let level = earlier.get(places.into_iter().flatten().next()?)?.level();
            let is_sound = places
                .into_iter()
                .flatten()
                .all(|place| earlier.get(place).is_some_and(|child| child.level() == level));
            (is_sound && level < HIGHEST_LEVEL)
                .then(|| Node::branch(places.map(|place| Some(earlier[place?].clone()))))?
        }
    }
}

impl Serialize for Pattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut nodes = Vec::new();
        if let Some(root) = &self.root {
            list(root, &mut nodes, &mut FxHashMap::default());
        }
        (self.origin, nodes).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (origin, sent): (Point, Vec<SentNode>) = Deserialize::deserialize(deserializer)?;
        let damaged = || serde::de::Error::custom("the pattern is damaged");
        if !(-4 * FARTHEST..2 * FARTHEST).contains(&origin.x) || !(-4 * FARTHEST..2 * FARTHEST).contains(&origin.y) {
            return Err(damaged());
        }
        let mut nodes = Vec::new();
        for node in sent {
            nodes.push(rebuilt(node, &nodes).ok_or_else(damaged)?);
        }
        Ok(Self::from_tree(nodes.pop(), origin))
    }
}
