//! What Hugo's settings say, whether they are in one file or in `config/_default/`.

use regex::RegexSet;
use wikismith_markup::markdown::HeadingIds;
use wikismith_wiki::{Error, Result, paths};

use super::addresses::{Addresses, start_if_unknown};
use super::menus::Menus;
use crate::builder::SiteUrl;
use crate::languages::{Language, Languages};
use crate::project::{Marker, Project};
use crate::settings::{Document, Layers, Node};
use crate::watched::Files;

const TYPES: [&str; 4] = ["toml", "yaml", "yml", "json"];
const LINK_HOOKS: [&str; 2] =
    ["layouts/_markup/render-link.html", "layouts/_default/_markup/render-link.html"];

#[derive(Debug)]
pub(super) struct Config {
    pub url: SiteUrl,
    pub addresses: Addresses,
    pub languages: Languages,
    pub heading_ids: HeadingIds,
    pub has_smart_dashes: bool,
    pub has_term_ids: bool,
    /// The source of the site's own hook for links. It is empty if there is none.
    pub link_hook: String,
    /// Whether a render hook lets an ordinary link name a source file.
    pub has_link_hook: bool,
    /// Whether that is Hugo's own, which tries the source before the address.
    pub has_builtin_hook: bool,
    /// Whether it has a theme or a module whose files are not in the project.
    pub has_unseen_theme: bool,
    /// The starts of the addresses that taxonomies, mounts and unknown permalinks fill.
    pub generated: Vec<String>,
    /// The folders whose files are served from the site's root.
    pub static_folders: Vec<String>,
    pub ignored: Option<RegexSet>,
    pub menus: Menus,
}

/// It is empty unless `home` is a Hugo site's.
fn documents(files: &Files, home: &str) -> Result<Vec<Document>> {
    let names = |stem: &str| TYPES.map(|end| format!("{stem}.{end}"));
    // Many programs have a `config.yaml`, but only Hugo's has this setting.
    let has_base_url = |name: &String| {
        files.read(&paths::join(home, name)).is_some_and(|text| {
            text.contains("baseURL") || text.contains("baseurl") || text.contains("baseUrl")
        })
    };
    let general = Vec::from_iter(names("config").into_iter().find(has_base_url));
    let has_hugos_folders = || {
        ["content", "layouts", "archetypes"]
            .iter()
            .any(|name| files.exists(&paths::join(home, name)))
    };
    let main = match files.first_settings(home, &names("hugo"))? {
        None => match files.first_settings(home, &general) {
            Err(_) if !has_hugos_folders() => None,
            found => found?.filter(|file| file.root.get("baseURL").is_some()),
        },
        own => own,
    };
    let folder = paths::join(home, "config/_default");
    let mut nested = if files.exists(&folder) { files.list(&folder) } else { Vec::new() };
    nested.retain(|name| TYPES.contains(&paths::extension(name)));
    if main.is_none() && !nested.iter().any(|name| is_main(name)) {
        return Ok(Vec::new());
    }
    let nested =
        nested.iter().filter_map(|name| files.settings(&paths::join(&folder, name)).transpose());
    nested.chain(main.map(Ok)).collect()
}

fn is_main(path: &str) -> bool {
    matches!(paths::without_extension(paths::name(path)), "hugo" | "config")
}

/// Any file but a main one holds the settings below its own name.
fn layers(documents: &[Document]) -> Layers {
    let mut layers = Layers::default();
    for Document { path, root, .. } in documents {
        let key = paths::without_extension(paths::name(path));
        if is_main(path) || root.get(key).is_some() {
            layers.0.push(root.clone());
        } else {
            layers.add_below(key, root.clone());
        }
    }
    layers
}

/// The source and the target of each of these mounts.
fn mounts(module: Option<&Node>) -> impl Iterator<Item = (&str, &str, &Node)> {
    let all = module.and_then(|module| module.get("mounts")).map_or(&[][..], Node::items);
    all.iter().filter_map(|mount| {
        Some((mount.get("source")?.text()?, mount.get("target")?.text()?.trim_matches('/'), mount))
    })
}

/// Each language, the default one first, with the folder of its pages from where Hugo runs.
fn content_folders(settings: &Layers) -> Vec<(String, &str)> {
    let mounted = |code: Option<&str>| {
        let is_for = |mount: &Node| {
            let languages = mount.get("lang").or(mount.at(&["sites", "matrix", "languages"]));
            languages.and_then(|all| all.texts().first().copied()) == code
        };
        mounts(settings.at(&["module"]))
            .find(|(_, target, mount)| *target == "content" && is_for(mount))
            .map(|(source, ..)| source)
    };
    let shared = mounted(None).or(settings.text(&["contentDir"])).unwrap_or("content");
    let default = settings.text(&["defaultContentLanguage"]).unwrap_or("en");
    let codes = settings.at(&["languages"]).into_iter().flat_map(Node::keys);
    let folder = |code| {
        mounted(Some(code)).or(settings.text(&["languages", code, "contentDir"])).unwrap_or(shared)
    };
    let mut all: Vec<_> = codes.map(|code| (code.to_lowercase(), folder(code))).collect();
    all.sort_by_key(|(code, _)| !code.eq_ignore_ascii_case(default));
    if all.is_empty() { vec![(default.to_lowercase(), shared)] } else { all }
}

pub(crate) fn markers(files: &Files, home: &str) -> Result<Vec<Marker>> {
    let settings = layers(&documents(files, home)?);
    let folders = content_folders(&settings).into_iter().filter(|_| !settings.0.is_empty());
    Ok(folders.map(|(_, folder)| Marker::new(home, folder)).collect())
}

impl Config {
    /// Whether the link hook finds a page in another folder by its name alone, as `ref` does. Hugo's
    /// own hook does not. A module's hook cannot be read, so it may.
    pub fn hook_finds_names(&self) -> bool {
        const BY_NAME: [&str; 6] =
            ["relref", "RelRef", " ref ", ".Ref ", "site.GetPage", "Site.GetPage"];
        let is_unseen = self.link_hook.is_empty() && !self.has_builtin_hook;
        is_unseen || BY_NAME.iter().any(|call| self.link_hook.contains(call))
    }

    pub fn read(project: &Project) -> Result<Self> {
        let documents = documents(&project.files, &project.marker.home)?;
        let settings = layers(&documents);
        let languages = content_folders(&settings).into_iter().map(|(code, folder)| Language {
            code,
            folder: if documents.is_empty() { String::new() } else { project.below_home(folder) },
        });
        let default = settings.text(&["defaultContentLanguage"]).unwrap_or("en");
        let languages = Languages::new(languages.collect(), default);

        let themes = theme_folders(&settings, project);
        let homes = [&[project.below_home("")][..], &themes].concat();
        let mut hooks =
            homes.iter().flat_map(|home| LINK_HOOKS.map(|hook| paths::join(home, hook)));
        let own_hook = hooks.find_map(|path| project.read(&path));
        let has_own_hook = own_hook.is_some();
        let has_link_hook = has_own_hook || has_hook_by_setting(&settings);

        let addresses = addresses(&settings, &languages);
        let prefixes = languages.all().iter().map(|one| addresses.prefix(one).to_owned());

        Ok(Self {
            url: SiteUrl::parse(settings.text(&["baseURL"]).unwrap_or_default()),
            heading_ids: heading_ids(&settings),
            has_term_ids: settings.switch(&[
                "markup",
                "goldmark",
                "parser",
                "autoDefinitionTermID",
            ]) == Some(true),
            link_hook: own_hook.unwrap_or_default(),
            has_smart_dashes: has_smart_dashes(&settings),
            has_unseen_theme: themes.iter().any(|theme| project.list(theme).is_empty()),
            static_folders: static_folders(&settings, project, &homes),
            ignored: ignored(&settings)?,
            menus: Menus {
                languages: languages.clone(),
                files: documents.iter().map(|one| project.below_root(&one.path)).collect(),
                prefixes: prefixes.filter(|code| !code.is_empty()).collect(),
            },
            generated: generated(&settings, &addresses),
            addresses,
            has_builtin_hook: has_link_hook && !has_own_hook && imports(&settings).is_empty(),
            has_link_hook,
            languages,
        })
    }
}

fn imports(settings: &Layers) -> &[Node] {
    settings.at(&["module", "imports"]).map_or(&[][..], Node::items)
}

/// Where each theme or module would be, if its files are in the project.
fn theme_folders(settings: &Layers, project: &Project) -> Vec<String> {
    let modules = imports(settings).iter().filter_map(|one| one.get("path")?.text());
    let names = settings.texts(&["theme"]).into_iter().chain(modules);
    let folder = settings.text(&["themesDir"]).unwrap_or("themes");
    names.map(|name| project.below_home(&paths::join(folder, name))).collect()
}

/// Whether Hugo's own link hook is on, or a module may bring one.
fn has_hook_by_setting(settings: &Layers) -> bool {
    let hook = |key| settings.at(&["markup", "goldmark", "renderHooks", "link", key]);
    match hook("useEmbedded").and_then(Node::text) {
        Some("always" | "fallback") => true,
        Some("never") => false,
        _ if !imports(settings).is_empty() => true,
        _ => hook("enableDefault")
            .and_then(Node::switch)
            .unwrap_or(settings.at(&["languages"]).is_some()),
    }
}

/// `homes` are the site's own folder, and those of its themes.
fn static_folders(settings: &Layers, project: &Project, homes: &[String]) -> Vec<String> {
    let mounted = mounts(settings.at(&["module"])).filter(|(_, target, _)| *target == "static");
    let named = settings.texts(&["staticDir"]).into_iter().chain(mounted.map(|(from, ..)| from));
    let usual = homes.iter().map(|home| paths::join(home, "static"));
    named.map(|folder| project.below_home(folder)).chain(usual).collect()
}

fn addresses(settings: &Layers, languages: &Languages) -> Addresses {
    let is_on = |key| settings.switch(&[key]) == Some(true);
    let patterns = settings.at(&["permalinks", "page"]).or(settings.at(&["permalinks"]));
    let permalinks = (patterns.into_iter().flat_map(Node::pairs))
        .filter_map(|(key, pattern)| Some((key.text()?.to_owned(), pattern.text()?.to_owned())));
    Addresses {
        keeps_case: is_on("disablePathToLower"),
        has_ugly_urls: is_on("uglyURLs"),
        root_language: (!is_on("defaultContentLanguageInSubdir"))
            .then(|| languages.default_one().code.clone()),
        permalinks: permalinks.collect(),
    }
}

/// The starts of the addresses that taxonomies, mounts and unknown permalinks fill.
fn generated(settings: &Layers, addresses: &Addresses) -> Vec<String> {
    let taxonomies = settings.at(&["taxonomies"]).map_or(vec!["tags", "categories"], |all| {
        all.pairs().iter().filter_map(|(_, plural)| plural.text()).collect()
    });
    let of_modules = imports(settings).iter().flat_map(|one| mounts(Some(one)));
    let mounted = (mounts(settings.at(&["module"])).chain(of_modules))
        .filter_map(|(_, to, _)| to.strip_prefix("content/").or(to.strip_prefix("static/")));
    let by_rule = (settings.at(&["permalinks"]).into_iter().flat_map(Node::items))
        .filter_map(|rule| rule.get("pattern")?.text());
    let by_section = (settings.at(&["permalinks", "section"]).into_iter().flat_map(Node::pairs))
        .filter_map(|(_, pattern)| pattern.text());
    // These two forms are not followed, so each gets a placeholder that is not known.
    let patterns = (by_rule.chain(by_section).map(|pattern| format!("{pattern}:?")))
        .chain(addresses.permalinks.iter().map(|(_, pattern)| pattern.clone()));
    let unknown = patterns.filter_map(|pattern| start_if_unknown(&pattern));
    taxonomies.into_iter().chain(mounted).map(str::to_owned).chain(unknown).collect()
}

/// The typographer can be off, or be told to leave `--` as it is.
fn has_smart_dashes(settings: &Layers) -> bool {
    let Some(own) = settings.at(&["markup", "goldmark", "extensions", "typographer"]) else {
        return true;
    };
    own.switch() != Some(false)
        && own.get("disable").and_then(Node::switch) != Some(true)
        && own.get("enDash").and_then(Node::text) != Some("--")
}

fn heading_ids(settings: &Layers) -> HeadingIds {
    let parser = |key| settings.text(&["markup", "goldmark", "parser", key]);
    match parser("autoIDType").or(parser("autoHeadingIDType")) {
        Some("github-ascii") => HeadingIds::HugoAscii,
        Some("blackfriday") => HeadingIds::Blackfriday,
        _ => HeadingIds::Hugo,
    }
}

fn ignored(settings: &Layers) -> Result<Option<RegexSet>> {
    let patterns = Some(settings.texts(&["ignoreFiles"])).filter(|all| !all.is_empty());
    patterns.map(RegexSet::new).transpose().map_err(|cause| {
        let message = format!("Hugo's setting ignoreFiles cannot be read: {cause}");
        Error::invalid(message, "Correct that pattern.")
    })
}
