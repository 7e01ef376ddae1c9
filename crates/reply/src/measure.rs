//! How much of the budget the parts of a reply take.

use serde::Serialize;

use crate::cut::{self, cut};
use crate::tree::Node;

/// The length of a value's JSON in a reply.
pub fn size(value: &impl Serialize) -> usize {
    Node::of(value).map_or(usize::MAX / 2, |node| cut::size(&node))
}

/// The length of a value's JSON once it has been cut to `room`, as far as that is possible.
pub fn size_when_cut(value: &impl Serialize, room: usize) -> usize {
    Node::of(value).map_or(usize::MAX / 2, |mut node| {
        cut(&mut node, room);
        cut::size(&node)
    })
}
