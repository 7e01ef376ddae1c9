//! The views. Each reads what it needs, and fills a template.

pub mod changes;
pub mod file;
pub mod graph;
pub mod health;
pub mod history;
pub mod page;
pub mod proposals;
pub mod tree;
pub mod undo;
