//! Outlines, edits and front matter, through the crate's public interface.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod anchors;
mod corpus;
mod edits;
mod front_matter;
mod mdx;
mod meaning;
mod properties;
mod protected;
mod render;
mod rst;
mod support;
mod survey;
mod wikitext;
