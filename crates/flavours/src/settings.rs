//! A builder's settings, in YAML, TOML, JSON, JavaScript or Python. They are parsed and never run, and are
//! changed by splices, so that comments and layout stay.

mod document;
mod edit;
pub(crate) mod modules;
mod node;
mod python;
mod script;
mod toml;
mod yaml;

pub(crate) use document::{Document, Format, Layers};
pub(crate) use edit::Editor;
pub(crate) use node::{Leaf, Node, Step, Value};
