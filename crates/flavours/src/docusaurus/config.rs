//! What `docusaurus.config.js` says. It is a program, so its settings are known by their shapes.

use wikismith_wiki::{Result, paths};

use super::ids::Ids;
use super::sidebars::Sidebars;
use crate::builder::SiteUrl;
use crate::languages::{Language, Languages};
use crate::project::{Marker, Project};
use crate::settings::modules::{self, module_at, with_imports};
use crate::settings::{Document, Node};
use crate::watched::Files;

#[derive(Debug)]
pub(super) struct Config {
    /// Where the site serves these docs. `None` if its settings do not show that.
    pub route: Option<String>,
    /// Where it serves its blog, its other docs and their released versions.
    pub other_routes: Vec<String>,
    /// The addresses of its redirects, and of the index pages that it generates.
    pub served: Vec<String>,
    pub url: SiteUrl,
    pub ids: Ids,
    pub languages: Languages,
    pub static_folders: Vec<String>,
    pub sidebars: Sidebars,
}

fn main_file(files: &Files, home: &str) -> Result<Option<Document>> {
    files.first_settings(home, &modules::TYPES.map(|end| format!("docusaurus.config.{end}")))
}

/// The options of each plugin or preset whose name has `name` in it.
fn options_of<'a>(root: &'a Node, name: &str) -> Vec<&'a Node> {
    let options = |node: &'a Node| match node.items() {
        [own, options] if own.text().is_some_and(|own| own.contains(name)) => Some(options),
        _ => None,
    };
    root.descendants().into_iter().filter_map(options).collect()
}

/// The options of each set of docs that the site has.
fn instances(root: &Node) -> Vec<&Node> {
    let of_presets =
        options_of(root, "classic").into_iter().filter_map(|preset| preset.get("docs"));
    of_presets
        .chain(options_of(root, "content-docs"))
        .filter(|docs| docs.switch() != Some(false))
        .collect()
}

/// A path may be put together by a call, as in `join(__dirname, '..', 'docs')`.
fn path_in(options: &Node, key: &str) -> Option<String> {
    Some(options.get(key)?.texts().join("/")).filter(|path| !path.is_empty())
}

fn marker_of(home: &str, docs: &Node) -> Marker {
    Marker::new(home, path_in(docs, "path").as_deref().unwrap_or("docs"))
}

pub(crate) fn markers(files: &Files, home: &str) -> Result<Vec<Marker>> {
    let Some(main) = main_file(files, home)? else { return Ok(Vec::new()) };
    let is_there = |marker: &Marker| !paths::is_above_top(&marker.top) && files.exists(&marker.top);
    let named: Vec<Marker> = instances(&main.root)
        .into_iter()
        .map(|docs| marker_of(home, docs))
        .filter(is_there)
        .collect();
    let guess =
        || ["docs", "../docs"].into_iter().map(|pages| Marker::new(home, pages)).find(is_there);
    Ok(if named.is_empty() { Vec::from_iter(guess()) } else { named })
}

impl Config {
    pub fn read(project: &Project) -> Result<Self> {
        let (files, home) = (&project.files, &project.marker.home);
        let main = main_file(files, home)?;
        let root = main.as_ref().map(|main| main.root.clone());
        let options = Options::new(root.as_ref(), &project.marker);

        let sidebars = options.sidebar_files(project)?;
        let of_all_docs = (options.all_docs.iter()).filter_map(|docs| {
            module_at(files, &paths::join(home, &path_in(docs, "sidebarPath")?))
        });
        let sidebar_paths: Vec<String> =
            of_all_docs.chain(sidebars.iter().map(|one| one.path.clone())).collect();
        let settings = with_imports(files, main, &sidebar_paths)?;

        let (route, other_routes) = options.routes(project)?;
        let ids = Ids {
            drops_numbers: options.of_docs("numberPrefixParser").and_then(Node::switch)
                != Some(false),
        };
        let text = |key| options.of_site(&[key]).and_then(Node::text).unwrap_or_default();
        let static_folders =
            options.of_site(&["staticDirectories"]).map_or(vec!["static"], Node::texts);
        let names = (options.id(), route.as_deref().unwrap_or("docs"));
        Ok(Self {
            other_routes,
            served: Sidebars::served(settings.iter().chain(&sidebars)),
            url: SiteUrl {
                host: SiteUrl::parse(text("url")).host,
                path: paths::join("", text("baseUrl")),
            },
            languages: options.languages(project),
            static_folders: static_folders.iter().map(|one| project.below_home(one)).collect(),
            sidebars: Sidebars::new(project, (&settings, &sidebars), names, ids),
            route,
            ids,
        })
    }
}

/// The objects of the main file that hold settings, as far as they can be found.
struct Options<'a> {
    root: Option<&'a Node>,
    site: Option<&'a Node>,
    all_docs: Vec<&'a Node>,
    /// Those of the docs that the wiki holds.
    docs: Option<&'a Node>,
}

impl<'a> Options<'a> {
    fn new(root: Option<&'a Node>, marker: &Marker) -> Self {
        let all_docs = root.map(instances).unwrap_or_default();
        let is_ours = |docs: &&Node| marker_of(&marker.home, docs).top == marker.top;
        let mut nodes = root.into_iter().flat_map(Node::descendants);
        let site = nodes.find(|node| node.get("baseUrl").is_some());
        Self { root, site, docs: all_docs.iter().copied().find(is_ours), all_docs }
    }

    fn of_site(&self, path: &[&str]) -> Option<&'a Node> {
        self.site?.at(path)
    }

    fn of_docs(&self, key: &str) -> Option<&'a Node> {
        self.docs?.get(key)
    }

    /// `None` for the site's main docs.
    fn id(&self) -> Option<&'a str> {
        self.of_docs("id").and_then(Node::text).filter(|id| *id != "default")
    }

    fn sidebar_files(&self, project: &Project) -> Result<Vec<Document>> {
        let (files, home) = (&project.files, &project.marker.home);
        let named = match self.docs {
            Some(docs) => path_in(docs, "sidebarPath"),
            // Where the settings are too clever to be read, the file most likely has its usual name.
            None => Some("sidebars".to_owned()),
        };
        let path = named.and_then(|path| module_at(files, &paths::join(home, &path)));
        with_imports(files, path.map(|path| files.settings(&path)).transpose()?.flatten(), &[])
    }

    /// Where the site serves these docs, and where it serves all else.
    fn routes(&self, project: &Project) -> Result<(Option<String>, Vec<String>)> {
        let name = self.id().map_or("versions.json".to_owned(), |id| format!("{id}_versions.json"));
        let released = project.files.settings(&paths::join(&project.marker.home, &name))?;
        let released = released.as_ref().map(|file| file.root.texts()).unwrap_or_default();
        let is_latest = released.is_empty()
            || self.of_docs("lastVersion").and_then(Node::text) == Some("current");
        let versions = self.of_docs("versions");
        let own_path = versions.and_then(|all| all.at(&["current", "path"])?.text());
        let own_path = own_path.unwrap_or(if is_latest { "" } else { "next" });
        let base = self.docs.and_then(route_of);
        let route = base.as_ref().map(|base| paths::join(base, own_path));

        let with_path = (versions.into_iter().flat_map(Node::pairs))
            .filter_map(|(_, version)| version.get("path")?.text());
        let of_versions = (released.into_iter().chain(with_path))
            .map(|version| paths::join(base.as_deref().unwrap_or("docs"), version));
        let plugins = (self.root.into_iter().flat_map(Node::descendants))
            .filter(|node| node.get("routeBasePath").is_some());
        let others = (plugins.filter_map(route_of).chain(of_versions))
            .chain(["blog".to_owned(), "search".to_owned()])
            .filter(|other| paths::inside(other, route.as_deref().unwrap_or("docs")).is_none())
            .collect();
        Ok((route, others))
    }

    fn languages(&self, project: &Project) -> Languages {
        let suffix = self.id().map(|id| format!("-{id}")).unwrap_or_default();
        let plugin = format!("docusaurus-plugin-content-docs{suffix}");
        let default = self.of_site(&["i18n", "defaultLocale"]).and_then(Node::text).unwrap_or("en");
        let codes = project.list(&project.below_home("i18n"));
        let translated = codes.into_iter().filter(|code| code != default).map(|code| Language {
            folder: project.below_home(&format!("i18n/{code}/{plugin}/current")),
            code: code.to_lowercase(),
        });
        let original = Language { code: default.to_lowercase(), folder: String::new() };
        Languages::new([original].into_iter().chain(translated).collect(), default)
    }
}

fn route_of(options: &Node) -> Option<String> {
    let route = options.get("routeBasePath").map_or(Some("docs"), Node::text)?;
    Some(paths::join("", route))
}
