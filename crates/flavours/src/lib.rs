//! What a folder of Markdown means by a page, a heading and a link, for each program that builds
//! or shows one.
//!
//! Internal to Wikismith. Nothing here does I/O: a project is read through [`ProjectFiles`].

mod builder;
mod conventions;
mod coverage;
mod detect;
mod discovery;
mod docusaurus;
mod evidence;
mod flavour;
mod generic;
mod github;
mod hugo;
mod includes;
mod jekyll;
mod languages;
mod link_rules;
mod listing;
mod manual;
mod mdbook;
mod mkdocs;
mod names;
mod navigation;
mod new_page;
mod obsidian;
mod patterns;
mod project;
mod project_files;
mod recent;
mod settings;
mod site;
mod site_files;
mod sphinx;
mod starlight;
mod surroundings;
mod toctree;
mod vitepress;
mod watched;

pub use detect::has_marker;
pub use discovery::{Docs, find_docs};
pub use flavour::{Flavour, UnknownFlavour};
pub use manual::reference;
pub use names::{SiteNames, backend};
pub use project_files::{Entry, ProjectFiles};
pub use site::Site;
pub use wikismith_wiki::language_codes::is_language;
