//! The views. Each takes its arguments as a type, reads what it needs, and fills a template.

pub mod changes;
pub mod file;
pub mod folder;
pub mod graph;
pub mod health;
pub mod history;
pub mod page;
pub mod proposals;
pub mod search;
pub mod undo;
