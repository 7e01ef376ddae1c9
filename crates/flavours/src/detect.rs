//! Finding a project's pages and their flavour. A new flavour gets a line in each `match` here.

use std::sync::Arc;

use wikismith_wiki::paths;

use crate::builder::Builder;
use crate::docusaurus::{self, Docusaurus};
use crate::flavour::Flavour;
use crate::github::GitHub;
use crate::hugo::{self, Hugo};
use crate::mdbook::{self, MdBook};
use crate::mkdocs::{self, MkDocs};
use crate::obsidian::{self, Obsidian};
use crate::project::{Marker, Project, ProjectFiles, own_children};
use crate::site::Site;

/// A site that is also opened as a vault is still read by its builder, so Obsidian comes last.
const BY_MARKER: [Flavour; 5] =
    [Flavour::MkDocs, Flavour::MdBook, Flavour::Docusaurus, Flavour::Hugo, Flavour::Obsidian];
/// What people call a folder of documents that has no builder.
const USUAL_NAMES: [&str; 5] = ["docs", "doc", "documentation", "wiki", "notes"];
/// Where a project keeps its site's configuration when the pages lie beside that.
const SITE_NAMES: [&str; 4] = ["website", "site", "www", "docusaurus"];

fn marker_in(flavour: Flavour, files: &dyn ProjectFiles, home: &str) -> Option<Marker> {
    match flavour {
        Flavour::GitHub => None,
        Flavour::Obsidian => obsidian::marker(files, home),
        Flavour::MkDocs => mkdocs::marker(files, home),
        Flavour::MdBook => mdbook::marker(files, home),
        Flavour::Docusaurus => docusaurus::marker(files, home),
        Flavour::Hugo => hugo::marker(files, home),
    }
}

/// The flavour's marker for `folder`: its pages are that folder, or lie around it or within it.
fn marker_for(flavour: Flavour, files: &dyn ProjectFiles, folder: &str) -> Option<Marker> {
    let above =
        std::iter::successors(Some(folder), |path| (!path.is_empty()).then(|| paths::folder(path)));
    let beside = SITE_NAMES.map(|name| paths::join(paths::folder(folder), name));
    let homes = above.chain(beside.iter().map(String::as_str).filter(|home| files.exists(home)));
    homes.filter_map(|home| marker_in(flavour, files, home)).find(|marker| {
        let holds_pages = paths::inside(folder, &marker.top).is_some() && files.exists(&marker.top);
        paths::inside(&marker.top, folder).is_some()
            || holds_pages && paths::inside(&marker.home, folder).is_some()
    })
}

/// The flavour of the pages in `folder`, which is a path from the project's root.
pub fn detect(files: &dyn ProjectFiles, folder: &str) -> Flavour {
    let folder = paths::join("", folder);
    let is_marked = |flavour: &Flavour| marker_for(*flavour, files, &folder).is_some();
    BY_MARKER.into_iter().find(is_marked).unwrap_or(Flavour::GitHub)
}

/// The folders that hold a project's documents, best first. The empty one is the project's root.
pub fn find_docs(files: &dyn ProjectFiles) -> Vec<String> {
    let children = own_children(files, "");
    let usual = || children.iter().filter(|name| USUAL_NAMES.contains(&&*name.to_lowercase()));
    let deeper: Vec<String> = usual().flat_map(|folder| own_children(files, folder)).collect();
    let homes = [""].into_iter().chain(children.iter().chain(&deeper).map(String::as_str));
    let markers = homes
        .filter_map(|home| BY_MARKER.iter().find_map(|flavour| marker_in(*flavour, files, home)));
    let marked = markers
        .map(|marker| marker.top)
        .filter(|top| !paths::is_above_top(top) && files.exists(top));
    let plain = usual().filter(|folder| has_markdown(files, folder, 3)).cloned();
    let mut found: Vec<String> = Vec::new();
    for folder in marked.chain(plain) {
        let overlaps = |other: &String| {
            paths::inside(other, &folder).or(paths::inside(&folder, other)).is_some()
        };
        if !found.iter().any(overlaps) {
            found.push(folder);
        }
    }
    found
}

fn has_markdown(files: &dyn ProjectFiles, folder: &str, depth: usize) -> bool {
    own_children(files, folder).iter().any(|path| match paths::extension(path) {
        "md" | "mdx" | "markdown" => true,
        _ => depth > 0 && has_markdown(files, path, depth - 1),
    })
}

/// The rules for the pages in `folder`. The builder's configuration is read now, and only now.
pub fn open(flavour: Flavour, files: Arc<dyn ProjectFiles>, folder: &str) -> Arc<Site> {
    let folder = paths::join("", folder);
    let unmarked = || Marker {
        home: paths::folder(&folder).to_owned(),
        top: folder.clone(),
        ..Marker::default()
    };
    let marker = marker_for(flavour, &*files, &folder).unwrap_or_else(unmarked);
    let project = Project { files, marker };
    let builder: Box<dyn Builder> = match flavour {
        Flavour::GitHub => Box::new(GitHub(project.clone())),
        Flavour::Obsidian => Box::new(Obsidian(project.clone())),
        Flavour::MkDocs => Box::new(MkDocs::new(project.clone())),
        Flavour::MdBook => Box::new(MdBook::new(project.clone())),
        Flavour::Docusaurus => Box::new(Docusaurus::new(project.clone())),
        Flavour::Hugo => Box::new(Hugo::new(project.clone())),
    };
    Arc::new(Site::new(flavour, builder, project, folder))
}
