//! Forgejo and Gitea wikis, on a real Gitea.

#[cfg(unix)]
mod access;
mod behaviour;
mod demo;
mod names;
mod network;
mod outages;
mod pushes;
mod resource;
mod rest;
mod sections;
mod site;
mod undo;
mod updates;
mod writers;

pub use site::{Site, append, assert_says};
pub use writers::race_on_one_page;
