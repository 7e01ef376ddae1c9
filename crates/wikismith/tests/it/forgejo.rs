//! Forgejo and Gitea wikis, on a real Gitea.

#[cfg(unix)]
mod access;
mod behaviour;
mod demo;
mod faults;
mod names;
mod network;
mod pushes;
mod resource;
mod rest;
mod sections;
mod site;
mod undo;
mod writers;

pub use site::{append, assert_says};
pub use writers::race_on_one_page;
