//! What `conf.py` says, as far as that shows without running it.

use wikismith_markup::{Link, LinkRole, LinkStyle, Syntax};
use wikismith_wiki::{Result, paths};

use super::patterns;
use crate::builder::SiteUrl;
use crate::project::{Marker, Project};
use crate::settings::{Document, Leaf, Node, Value};
use crate::site_files::SiteFiles;
use crate::watched::Files;

const FILE: &str = "conf.py";
/// Parts of the names of the extensions that write pages, or labels, during a build.
const PAGE_MAKERS: [&str; 10] = [
    "autosummary",
    "autoapi",
    "apidoc",
    "automodapi",
    "autodoc2",
    "gallery",
    "exhale",
    "ablog",
    "collections",
    "sphinx_tags",
];
/// The same for those that take text from source code.
const CODE_READERS: [&str; 6] =
    ["autodoc", "autosummary", "autoapi", "numpydoc", "breathe", "click"];

#[derive(Debug)]
pub(super) struct Config {
    project: Project,
    /// The path of the page at which the navigation starts.
    pub root: String,
    /// Those of pages, with the one for new pages first.
    pub extensions: &'static [&'static str],
    pub has_myst: bool,
    pub slug_levels: u8,
    excluded: Vec<String>,
    pub has_intersphinx: bool,
    /// Whether intersphinx is kept from supplying a label.
    pub has_own_labels_only: bool,
    pub reads_code: bool,
    pub makes_pages: bool,
    /// With autosectionlabel, every heading is a label. This says whether its page's name comes first.
    pub prefixes_headings: Option<bool>,
    /// The names that `rst_prolog` and `rst_epilog` give every page. `None` if code makes those.
    pub shared_names: Option<Vec<String>>,
    pub static_folders: Vec<String>,
    pub url: SiteUrl,
}

/// Other programs have a `conf.py` too.
pub(crate) fn markers(files: &Files, home: &str) -> Vec<Marker> {
    let Some(text) = files.read(&paths::join(home, FILE)) else { return Vec::new() };
    let is_ours = ["sphinx", "Sphinx", "html_theme", "myst_", "root_doc", "master_doc"]
        .iter()
        .any(|word| text.contains(word))
        || files.exists(&paths::join(home, "index.rst"));
    // The pages may lie in a folder of their own beside it.
    let has_index = |folder: &&str| {
        ["index.rst", "index.md"]
            .iter()
            .any(|name| files.exists(&paths::join(&paths::join(home, folder), name)))
    };
    let pages = ["", "source"].into_iter().find(has_index).unwrap_or_default();
    Vec::from_iter(is_ours.then(|| Marker::new(home, pages)))
}

impl Config {
    pub fn read(project: &Project) -> Result<Self> {
        let file = project.files.first_settings(&project.marker.home, &[FILE])?;
        let pairs = file.iter().flat_map(|file| file.root.pairs());
        let values = |name: &'static str| {
            pairs.clone().filter(move |(key, _)| key.text() == Some(name)).map(|(_, value)| value)
        };
        let texts =
            |name| values(name).flat_map(Node::leaves).map(|leaf| leaf.text).collect::<Vec<_>>();
        let last = |name| values(name).next_back();
        let text = |name| last(name).and_then(Node::text);

        let names = texts("extensions");
        let has_any =
            |parts: &[&str]| names.iter().any(|name| parts.iter().any(|part| name.contains(part)));
        // Settings that another module supplies may name any extension.
        let is_opaque = values("extensions")
            .any(|all| !matches!(all.value, Value::List(_) | Value::Text(_)))
            || file.as_ref().is_some_and(|file| file.text.contains("import *"));
        let name = text("root_doc").or(text("master_doc")).unwrap_or("index");
        let has_root = |extension: &str| project.exists(&format!("{name}.{extension}"));
        let extensions: &[&str] = match texts("source_suffix").contains(&".txt") {
            true if has_root("txt") => &["txt", "rst", "md"],
            true => &["rst", "md", "txt"],
            false if has_root("md") && !has_root("rst") => &["md", "rst"],
            false => &["rst", "md"],
        };
        let folders = |name| texts(name).into_iter().map(|folder| project.below_home(folder));
        let shared = values("rst_prolog").chain(values("rst_epilog")).map(|value| {
            let anchors = Syntax::Rst
                .survey(value.text().filter(|text| !text.contains(".. include::"))?)
                .anchors;
            Some(
                anchors
                    .into_iter()
                    .map(|anchor| anchor.name.unwrap_or(anchor.id))
                    .collect::<Vec<_>>(),
            )
        });
        Ok(Self {
            project: project.clone(),
            root: format!("{name}.{}", extensions[0]),
            extensions,
            has_myst: has_any(&["myst", "recommonmark", "m2r", "mdinclude"])
                || is_opaque
                || extensions[0] == "md",
            slug_levels: text("myst_heading_anchors")
                .and_then(|depth| depth.parse().ok())
                .unwrap_or(if is_opaque { 6 } else { 0 }),
            excluded: (texts("exclude_patterns").into_iter().map(str::to_owned))
                .chain(
                    ["templates_path", "html_static_path", "html_extra_path"]
                        .into_iter()
                        .flat_map(folders),
                )
                .collect(),
            has_intersphinx: has_any(&["intersphinx"])
                || last("intersphinx_mapping").is_some()
                || is_opaque,
            has_own_labels_only: texts("intersphinx_disabled_reftypes")
                .iter()
                .any(|kind| ["*", "std:*", "std:label"].contains(kind)),
            reads_code: has_any(&CODE_READERS) || is_opaque,
            makes_pages: has_any(&PAGE_MAKERS),
            prefixes_headings: has_any(&["autosectionlabel"]).then(|| {
                last("autosectionlabel_prefix_document").and_then(Node::switch) == Some(true)
            }),
            shared_names: shared
                .collect::<Option<Vec<_>>>()
                .map(|all| all.concat())
                .filter(|_| !is_opaque),
            static_folders: folders("html_static_path").collect(),
            url: SiteUrl::parse(text("html_baseurl").unwrap_or_default()),
        })
    }

    pub fn excludes(&self, path: &str) -> bool {
        paths::with_folders(path)
            .any(|path| self.excluded.iter().any(|pattern| patterns::matches(pattern, path)))
    }
}

impl SiteFiles for Config {
    fn paths(&self) -> Vec<String> {
        let is_fragment = |name: &str| name.ends_with(".inc") || name.ends_with(".rst_");
        [self.project.below_home(FILE)]
            .into_iter()
            .chain(self.project.find("", &is_fragment))
            .collect()
    }

    fn references(&self, file: &Document) -> Vec<Link> {
        let link = |leaf: &Leaf<'_>| {
            let is_first_of_tuple = leaf.trail.len() == 3 && leaf.trail[2].position == 0;
            let style = match *leaf.keys().first()? {
                "html_logo" | "html_favicon" | "latex_logo" | "html_static_path"
                | "html_extra_path" | "templates_path" | "exclude_patterns"
                    if !leaf.is_key =>
                {
                    LinkStyle::Path
                }
                "latex_documents" | "man_pages" | "texinfo_documents" if is_first_of_tuple => {
                    LinkStyle::Doc
                }
                _ => return None,
            };
            // An entry that is only a part of a path cannot be written anew.
            (!leaf.trail.iter().any(|step| step.is_in_code()))
                .then(|| leaf.link(style, LinkRole::Setting))
        };
        file.root.leaves().iter().filter_map(link).collect()
    }

    fn without(&self, _file: &Document, _link: &Link) -> Option<String> {
        None
    }
}
