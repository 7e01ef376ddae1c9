//! Finding a project's pages and their flavour. A new flavour gets a line in each `match` here.

use std::sync::Arc;

use wikismith_wiki::{Result, paths};

use crate::builder::Builder;
use crate::docusaurus::{self, Docusaurus};
use crate::evidence;
use crate::flavour::Flavour;
use crate::generic::Generic;
use crate::github::GitHub;
use crate::hugo::{self, Hugo};
use crate::mdbook::{self, MdBook};
use crate::mkdocs::{self, MkDocs};
use crate::obsidian::{self, Obsidian};
use crate::project::{Marker, Project, own_children};
use crate::project_files::ProjectFiles;
use crate::watched::Files;

/// A site that is also opened as a vault is still read by its builder, so Obsidian comes last.
const BY_MARKER: [Flavour; 5] =
    [Flavour::MkDocs, Flavour::MdBook, Flavour::Docusaurus, Flavour::Hugo, Flavour::Obsidian];
/// What people call a folder of documents that has no builder.
const USUAL_NAMES: [&str; 5] = ["docs", "doc", "documentation", "wiki", "notes"];
/// Where a project keeps its site's configuration when the pages lie beside that.
const SITE_NAMES: [&str; 4] = ["website", "site", "www", "docusaurus"];

/// One for each folder of pages that a builder in `home` has.
fn markers_in(flavour: Flavour, files: &Files, home: &str) -> Result<Vec<Marker>> {
    match flavour {
        Flavour::GitHub | Flavour::Generic => Ok(Vec::new()),
        Flavour::Obsidian => Ok(obsidian::markers(files, home)),
        Flavour::MkDocs => mkdocs::markers(files, home),
        Flavour::MdBook => mdbook::markers(files, home),
        Flavour::Docusaurus => docusaurus::markers(files, home),
        Flavour::Hugo => hugo::markers(files, home),
    }
}

/// The flavour's marker for `folder`: its pages are that folder, or lie around it or within it.
fn marker_for(flavour: Flavour, files: &Files, folder: &str) -> Result<Option<Marker>> {
    let above =
        std::iter::successors(Some(folder), |path| (!path.is_empty()).then(|| paths::folder(path)));
    let beside = SITE_NAMES.map(|name| paths::join(paths::folder(folder), name));
    for home in above.chain(beside.iter().map(String::as_str).filter(|home| files.exists(home))) {
        let markers = match markers_in(flavour, files, home) {
            Err(_) if !may_own(files, home, folder) => continue,
            markers => markers?,
        };
        let around = markers.iter().filter(|marker| paths::inside(&marker.top, folder).is_some());
        let is_within = |marker: &&Marker| {
            paths::inside(folder, &marker.top).is_some()
                && paths::inside(&marker.home, folder).is_some()
                && files.exists(&marker.top)
        };
        if let Some(marker) =
            around.max_by_key(|marker| marker.top.len()).or(markers.iter().find(is_within))
        {
            return Ok(Some(marker.clone()));
        }
    }
    Ok(None)
}

/// Whether a builder in `home` whose settings cannot be parsed may take its pages from `folder`.
fn may_own(files: &Files, home: &str, folder: &str) -> bool {
    let way = paths::relative(home, folder);
    let first = way.trim_start_matches("../").split('/').next().unwrap_or_default();
    ["", "..", "docs", "src", "content", "i18n"].contains(&first) || files.have_named(first)
}

/// The first of these flavours that has a marker for `folder`.
fn marked(flavours: &[Flavour], files: &Files, folder: &str) -> Result<Option<(Flavour, Marker)>> {
    let mut found = flavours
        .iter()
        .map(|one| Ok(marker_for(*one, files, folder)?.map(|marker| (*one, marker))));
    found.find_map(Result::transpose).transpose()
}

/// Whether the project has a builder's settings for `folder`, or some that cannot be read.
pub fn has_marker(files: Arc<dyn ProjectFiles>, folder: &str) -> bool {
    !matches!(marked(&BY_MARKER, &Files::new(files), &paths::join("", folder)), Ok(None))
}

/// The folders that hold a project's documents, best first. The empty one is the project's root.
pub fn find_docs(files: Arc<dyn ProjectFiles>) -> Vec<String> {
    let watched = Files::new(files);
    let files = &*watched.unwatched;
    let children = own_children(files, "");
    let usual = || children.iter().filter(|name| USUAL_NAMES.contains(&&*name.to_lowercase()));
    let deeper: Vec<String> = usual().flat_map(|folder| own_children(files, folder)).collect();
    let homes = [""].into_iter().chain(children.iter().chain(&deeper).map(String::as_str));
    // Settings that cannot be read are reported once their folder is opened.
    let first_marker =
        |flavour: &Flavour, home| markers_in(*flavour, &watched, home).ok()?.into_iter().next();
    let markers =
        homes.filter_map(|home| BY_MARKER.iter().find_map(|flavour| first_marker(flavour, home)));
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
    let has_it = |path: &String| {
        paths::is_markdown(path) || depth > 0 && has_markdown(files, path, depth - 1)
    };
    own_children(files, folder).iter().any(has_it)
}

/// A folder's flavour, with the rules that its settings give it.
#[derive(Debug)]
pub(crate) struct Rules {
    pub flavour: Flavour,
    pub builder: Box<dyn Builder>,
    /// Where only the links themselves have shown the flavour, the common rules of other sites.
    pub fallback: Option<Generic>,
    pub project: Project,
}

/// `given` is the flavour that the user's settings name. `folder` starts at the project's root.
pub(crate) fn rules(given: Option<Flavour>, files: Files, folder: &str) -> Result<Rules> {
    let folder = paths::join("", folder);
    let marked = marked(given.as_ref().map_or(&BY_MARKER, std::slice::from_ref), &files, &folder)?;
    let certain = given.or(marked.as_ref().map(|(flavour, _)| *flavour));
    let evidence =
        matches!(certain, None | Some(Flavour::Generic)).then(|| evidence::of(&files, &folder));
    let flavour =
        certain.or(evidence.as_ref().map(|found| found.flavour)).unwrap_or(Flavour::GitHub);
    let unmarked = || Marker { home: paths::folder(&folder).to_owned(), top: folder.clone() };
    let project =
        Project { files, marker: marked.map_or_else(unmarked, |(_, marker)| marker), folder };
    let habits = evidence.as_ref().map(|found| found.habits).unwrap_or_default();
    let generic = || Generic::new(project.clone(), habits);
    let builder: Box<dyn Builder> = match flavour {
        Flavour::GitHub => Box::new(GitHub(project.clone())),
        Flavour::Obsidian => Box::new(Obsidian(project.clone())),
        Flavour::MkDocs => Box::new(MkDocs::new(project.clone())?),
        Flavour::MdBook => Box::new(MdBook::new(project.clone())?),
        Flavour::Docusaurus => Box::new(Docusaurus::new(project.clone())?),
        Flavour::Hugo => Box::new(Hugo::new(project.clone())?),
        Flavour::Generic => Box::new(generic()),
    };
    let fallback = (certain.is_none() && flavour != Flavour::Generic).then(generic);
    Ok(Rules { flavour, builder, fallback, project })
}
