//! What a folder of Markdown means by a page, a heading and a link, for each program that builds
//! or shows one.
//!
//! Internal to Wikismith. Nothing here does I/O: a project is read through [`ProjectFiles`].

mod builder;
mod conventions;
mod detect;
mod docusaurus;
mod flavour;
mod github;
mod hugo;
mod listing;
mod mdbook;
mod mkdocs;
mod names;
mod new_page;
mod obsidian;
mod project;
mod settings;
mod site;

pub use detect::{detect, find_docs, open};
pub use flavour::{Flavour, UnknownFlavour};
pub use names::{SiteNames, backend};
pub use project::ProjectFiles;
pub use site::Site;
