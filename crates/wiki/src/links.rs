//! Links between pages: each wiki's rules, the graph that they give, and repairs after a move.

pub(crate) mod graph;
pub(crate) mod repair;
pub(crate) mod rules;
