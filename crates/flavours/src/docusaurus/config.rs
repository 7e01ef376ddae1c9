//! What `docusaurus.config.js` says. It is a program, so its settings are known by their shapes.

use wikismith_wiki::{Result, paths};

use super::ids::Ids;
use super::sidebars::Sidebars;
use crate::builder::SiteUrl;
use crate::languages::{Language, Languages};
use crate::project::{Marker, Project};
use crate::settings::{Document, Node};
use crate::watched::Files;

const SCRIPT_TYPES: [&str; 6] = ["js", "ts", "mjs", "cjs", "mts", "cts"];
const MOST_MODULES: usize = 200;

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
    files.first_settings(home, &SCRIPT_TYPES.map(|end| format!("docusaurus.config.{end}")))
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

/// `first`, and the project's modules that it imports, directly or not. Those in `others` are left out.
fn with_imports(
    files: &Files,
    first: Option<Document>,
    others: &[String],
) -> Result<Vec<Document>> {
    let (mut all, mut next) = (Vec::from_iter(first), 0);
    while let Some(file) = all.get(next).filter(|_| all.len() < MOST_MODULES) {
        let leaves = file.root.leaves();
        let imports = leaves.iter().filter(|leaf| {
            leaf.text.starts_with('.') && leaf.trail.last().is_some_and(|step| step.is_in_code())
        });
        let imports: Vec<String> =
            imports.map(|leaf| paths::join(paths::folder(&file.path), leaf.text)).collect();
        for path in imports.iter().filter_map(|path| module_at(files, path)) {
            if !others.contains(&path) && all.iter().all(|known| known.path != path) {
                all.extend(files.settings(&path)?);
            }
        }
        next += 1;
    }
    Ok(all)
}

fn module_at(files: &Files, path: &str) -> Option<String> {
    let is_module = |path: &String| {
        SCRIPT_TYPES.contains(&paths::extension(path)) || paths::extension(path) == "json"
    };
    let endings = ["", ".js", ".ts", ".json", "/index.js", "/index.ts"];
    let all = endings.iter().map(|ending| format!("{path}{ending}")).filter(is_module);
    all.filter(|path| !paths::is_above_top(path)).find(|path| files.exists(path))
}

impl Config {
    pub fn read(project: &Project) -> Result<Self> {
        let (files, home) = (&project.files, &project.marker.home);
        let main = main_file(files, home)?;
        let root = main.as_ref().map(|main| main.root.clone());
        let all = root.as_ref().map(instances).unwrap_or_default();
        let docs = all.iter().copied().find(|docs| marker_of(home, docs).top == project.marker.top);
        let option = |key| docs.and_then(|docs| docs.get(key));
        let site =
            root.iter().flat_map(Node::descendants).find(|node| node.get("baseUrl").is_some());
        let setting = |path: &[&str]| site.and_then(|site| site.at(path));
        let id = option("id").and_then(Node::text).filter(|id| *id != "default");

        // Where the settings are too clever to be read, the sidebars most likely have their usual name.
        let sidebars =
            docs.map_or_else(|| Some("sidebars".to_owned()), |docs| path_in(docs, "sidebarPath"));
        let sidebars = sidebars.and_then(|path| module_at(files, &paths::join(home, &path)));
        let sidebars = with_imports(
            files,
            sidebars.map(|path| files.settings(&path)).transpose()?.flatten(),
            &[],
        )?;
        let sidebar_paths = all.iter().filter_map(|docs| {
            module_at(files, &paths::join(home, &path_in(docs, "sidebarPath")?))
        });
        let sidebar_paths: Vec<String> =
            sidebar_paths.chain(sidebars.iter().map(|one| one.path.clone())).collect();
        let settings = with_imports(files, main, &sidebar_paths)?;

        let route_of = |docs: &Node| {
            docs.get("routeBasePath")
                .map_or(Some("docs"), Node::text)
                .map(|route| paths::join("", route))
        };
        let versions = files.settings(&paths::join(
            home,
            &id.map_or("versions.json".to_owned(), |id| format!("{id}_versions.json")),
        ))?;
        let versions = versions.as_ref().map(|file| file.root.texts()).unwrap_or_default();
        let is_latest =
            versions.is_empty() || option("lastVersion").and_then(Node::text) == Some("current");
        let version_path = docs.and_then(|docs| docs.at(&["versions", "current", "path"])?.text());
        let base = docs.and_then(route_of);
        let route = base.as_ref().map(|base| {
            paths::join(base, version_path.unwrap_or(if is_latest { "" } else { "next" }))
        });
        let version_paths = option("versions")
            .into_iter()
            .flat_map(Node::pairs)
            .filter_map(|(_, version)| version.get("path")?.text());
        let of_versions = versions
            .into_iter()
            .chain(version_paths)
            .map(|version| paths::join(base.as_deref().unwrap_or("docs"), version));
        let routed = root
            .iter()
            .flat_map(Node::descendants)
            .filter(|node| node.get("routeBasePath").is_some());
        let other_routes = routed
            .filter_map(route_of)
            .chain(of_versions)
            .chain(["blog".to_owned(), "search".to_owned()]);
        let is_below =
            |other: &String| paths::inside(other, route.as_deref().unwrap_or("docs")).is_none();

        let plugin = id.map_or("docusaurus-plugin-content-docs".to_owned(), |id| {
            format!("docusaurus-plugin-content-docs-{id}")
        });
        let default = setting(&["i18n", "defaultLocale"]).and_then(Node::text).unwrap_or("en");
        let locales =
            project.list(&project.below_home("i18n")).into_iter().filter(|code| code != default);
        let translated = locales.map(|code| Language {
            folder: project.below_home(&format!("i18n/{code}/{plugin}/current")),
            code: code.to_lowercase(),
        });
        let original = Language { code: default.to_lowercase(), folder: String::new() };

        let ids = Ids {
            drops_numbers: option("numberPrefixParser").and_then(Node::switch) != Some(false),
        };
        let host = SiteUrl::parse(setting(&["url"]).and_then(Node::text).unwrap_or_default()).host;
        let static_folders = setting(&["staticDirectories"]).map_or(vec!["static"], Node::texts);
        Ok(Self {
            other_routes: other_routes.filter(is_below).collect(),
            served: Sidebars::served(settings.iter().chain(&sidebars)),
            url: SiteUrl {
                host,
                path: paths::join(
                    "",
                    setting(&["baseUrl"]).and_then(Node::text).unwrap_or_default(),
                ),
            },
            languages: Languages::new([original].into_iter().chain(translated).collect(), default),
            static_folders: static_folders
                .into_iter()
                .map(|folder| project.below_home(folder))
                .collect(),
            sidebars: Sidebars::new(
                project,
                (&settings, &sidebars),
                (id, route.as_deref().unwrap_or("docs")),
                ids,
            ),
            route,
            ids,
        })
    }
}
