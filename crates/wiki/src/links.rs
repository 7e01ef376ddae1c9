//! References to pages: where they lead, what is wrong with them, and how they are repaired.

pub(crate) mod addresses;
mod anchors;
pub(crate) mod faults;
pub(crate) mod files;
pub(crate) mod graph;
mod incoming;
pub(crate) mod mentions;
pub(crate) mod namesakes;
pub(crate) mod overlay;
pub(crate) mod partials;
pub mod paths;
pub(crate) mod referrers;
pub(crate) mod relink;
pub(crate) mod relocations;
pub(crate) mod repair;
pub(crate) mod rules;
pub(crate) mod served;
pub(crate) mod suggest;
pub(crate) mod symlinks;
pub(crate) mod target;
pub(crate) mod warnings;
