//! A builder's settings, in YAML, TOML, JSON or JavaScript. They are parsed and never run, and are
//! changed by splices, so that comments and layout stay.

mod document;
mod edit;
mod node;
mod script;
mod toml;
mod yaml;

pub(crate) use document::{Document, Layers};
pub(crate) use edit::Editor;
pub(crate) use node::{Leaf, Node, Step, Value};
