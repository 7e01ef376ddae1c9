//! Finding the flavour of a folder of pages. A new flavour gets a line in each `match` here.

use std::sync::Arc;

use wikismith_wiki::{Result, paths};

use crate::builder::Builder;
use crate::docusaurus::{self, Docusaurus};
use crate::evidence;
use crate::flavour::Flavour;
use crate::generic::Generic;
use crate::github::GitHub;
use crate::hugo::{self, Hugo};
use crate::jekyll::{self, Jekyll};
use crate::mdbook::{self, MdBook};
use crate::mkdocs::{self, MkDocs};
use crate::obsidian::{self, Obsidian};
use crate::project::{Marker, Project};
use crate::project_files::ProjectFiles;
use crate::sphinx::{self, Sphinx};
use crate::starlight::{self, Starlight};
use crate::vitepress::{self, VitePress};
use crate::watched::Files;

/// A site that is also opened as a vault is still read by its builder, so Obsidian comes last.
pub(crate) const BY_MARKER: [Flavour; 10] = [
    Flavour::Zensical,
    Flavour::MkDocs,
    Flavour::MdBook,
    Flavour::Docusaurus,
    Flavour::Hugo,
    Flavour::Sphinx,
    Flavour::VitePress,
    Flavour::Starlight,
    Flavour::Jekyll,
    Flavour::Obsidian,
];
/// Where a project keeps its site's configuration when the pages lie beside that.
pub(crate) const SITE_NAMES: [&str; 4] = ["website", "site", "www", "docusaurus"];

/// One for each folder of pages that a builder in `home` has.
pub(crate) fn markers_in(flavour: Flavour, files: &Files, home: &str) -> Result<Vec<Marker>> {
    match flavour {
        Flavour::GitHub | Flavour::Generic => Ok(Vec::new()),
        Flavour::Obsidian => Ok(obsidian::markers(files, home)),
        Flavour::MkDocs => mkdocs::markers(files, home, mkdocs::FILES),
        Flavour::Zensical => mkdocs::markers(files, home, &mkdocs::ZENSICAL_FILES[..1]),
        Flavour::Sphinx => Ok(sphinx::markers(files, home)),
        Flavour::VitePress => vitepress::markers(files, home),
        Flavour::Starlight => starlight::markers(files, home),
        Flavour::Jekyll => jekyll::markers(files, home),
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
    let mut marked =
        marked(given.as_ref().map_or(&BY_MARKER, std::slice::from_ref), &files, &folder)?;
    let mut certain = given.or(marked.as_ref().map(|(flavour, _)| *flavour));
    let may_be_vault = given.is_none() && certain == Some(Flavour::Jekyll);
    let evidence = (may_be_vault || matches!(certain, None | Some(Flavour::Generic)))
        .then(|| evidence::of(&files, &folder));
    // Jekyll knows no `[[links]]`, so such notes are a vault that a plugin publishes.
    if may_be_vault && evidence.as_ref().is_some_and(|found| found.links_by_name) {
        marked = marker_for(Flavour::Obsidian, &files, &folder)?
            .map(|marker| (Flavour::Obsidian, marker));
        certain = marked.as_ref().map(|(flavour, _)| *flavour);
    }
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
        Flavour::MkDocs => Box::new(MkDocs::new(project.clone(), mkdocs::FILES)?),
        Flavour::Zensical => Box::new(MkDocs::new(project.clone(), mkdocs::ZENSICAL_FILES)?),
        Flavour::Sphinx => Box::new(Sphinx::new(project.clone())?),
        Flavour::VitePress => Box::new(VitePress::new(project.clone())?),
        Flavour::Starlight => Box::new(Starlight::new(project.clone())?),
        Flavour::Jekyll => Box::new(Jekyll::new(project.clone())?),
        Flavour::MdBook => Box::new(MdBook::new(project.clone())?),
        Flavour::Docusaurus => Box::new(Docusaurus::new(project.clone())?),
        Flavour::Hugo => Box::new(Hugo::new(project.clone())?),
        Flavour::Generic => Box::new(generic()),
    };
    let fallback = (certain.is_none() && flavour != Flavour::Generic).then(generic);
    Ok(Rules { flavour, builder, fallback, project })
}
