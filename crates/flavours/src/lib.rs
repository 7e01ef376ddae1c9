//! What a folder of Markdown means by a page, a heading and a link, for each program that builds
//! or shows one.
//!
//! Internal to Wikismith. Nothing here does I/O: a project is read through [`ProjectFiles`].

mod builder;
mod conventions;
mod detect;
mod docusaurus;
mod evidence;
mod flavour;
mod generic;
mod github;
mod hugo;
mod includes;
mod languages;
mod link_rules;
mod listing;
mod mdbook;
mod mkdocs;
mod names;
mod navigation;
mod new_page;
mod obsidian;
mod project;
mod project_files;
mod settings;
mod site;
mod site_files;
mod surroundings;
mod watched;

pub use detect::{find_docs, has_marker};
pub use flavour::{Flavour, UnknownFlavour};
pub use names::{SiteNames, backend};
pub use project_files::{Entry, ProjectFiles};
pub use site::Site;
