//! What `mkdocs.yml` or `zensical.toml` says, with the files that it inherits from.

use wikismith_markup::Directive;
use wikismith_markup::markdown::{Extension, HeadingIds, Markdown};
use wikismith_wiki::{Result, paths};

use super::navigation::Navigation;
use crate::builder::SiteUrl;
use crate::languages::{Language, Languages};
use crate::patterns::Patterns;
use crate::project::{Marker, Project};
use crate::settings::{Document, Layers, Node};
use crate::watched::Files;

pub(crate) const FILES: &[&str] = &["mkdocs.yml", "mkdocs.yaml"];
pub(crate) const ZENSICAL_FILES: &[&str] = &["zensical.toml", "mkdocs.yml", "mkdocs.yaml"];
const MOST_PARENTS: usize = 10;
const PAGE_MAKERS: [&str; 7] =
    ["gen-files", "monorepo", "multirepo", "api-autonav", "autoapi", "mkapi", "simple"];
/// The settings need not name the aliases that a site gives to its versions.
const USUAL_ALIASES: [&str; 3] = ["latest", "stable", "dev"];
/// These find a link's target by its name alone.
const NAME_FINDERS: [&str; 3] = ["autolinks", "ezlinks", "roamlinks"];
/// The extensions and plugins that include files.
const INCLUDERS: [(&str, Directive); 5] = [
    ("snippets", Directive::Snippet),
    ("markdown_include_variants", Directive::Variants),
    ("mdx_include", Directive::Braces),
    ("include", Directive::Braces),
    ("include-markdown", Directive::Template),
];

#[derive(Debug)]
pub(super) struct Config {
    pub markdown: Markdown,
    /// Zensical reads every relative link from the page's source, one in raw HTML too.
    pub is_zensical: bool,
    pub url: SiteUrl,
    /// With mike, each version has a folder on the site, and so has an alias such as `latest`.
    pub version_aliases: Vec<String>,
    pub has_directory_urls: bool,
    /// Whether `/a.md` names a source file.
    pub has_absolute_file_links: bool,
    pub excluded: Patterns,
    pub languages: Languages,
    /// For each kind of include, the folders that its paths start at. `None` is the page's own.
    pub includes: Vec<(Directive, Vec<Option<String>>)>,
    pub makes_pages: bool,
    /// The scripts that make them.
    pub scripts: Vec<String>,
    pub finds_by_name: bool,
    pub blogs: Vec<String>,
    pub theme_folder: Option<String>,
    /// The sources whose addresses are redirected.
    pub redirected: Vec<String>,
    pub navigation: Navigation,
    /// With the plugin literate-nav, the page that may hold the navigation.
    pub navigation_page: Option<String>,
}

/// The file in `home`, and then those that it inherits from.
fn documents(files: &Files, home: &str, names: &[&str]) -> Result<Vec<Document>> {
    let mut all = Vec::from_iter(files.first_settings(home, names)?);
    while let Some(last) = all.last().filter(|_| all.len() <= MOST_PARENTS) {
        let parent = last.root.get("INHERIT").and_then(Node::text);
        let parent = parent.map(|path| paths::join(paths::folder(&last.path), path));
        let is_new =
            |path: &String| !paths::is_above_top(path) && all.iter().all(|one| one.path != *path);
        match parent.filter(is_new).map(|path| files.settings(&path)).transpose()?.flatten() {
            Some(parent) => all.push(parent),
            None => break,
        }
    }
    Ok(all)
}

pub(crate) fn markers(files: &Files, home: &str, names: &[&str]) -> Result<Vec<Marker>> {
    let settings = Layers(documents(files, home, names)?.into_iter().map(|one| one.root).collect());
    let pages = settings.text(&["docs_dir"]).unwrap_or("docs");
    Ok(Vec::from_iter((!settings.0.is_empty()).then(|| Marker::new(home, pages))))
}

/// The plugins or the extensions: each name without its package, and its options.
struct Parts<'a>(Vec<(&'a str, &'a Node)>);

impl<'a> Parts<'a> {
    /// They are a list, which replaces an inherited one, or a map, which adds to that.
    fn of(settings: &'a Layers, key: &str) -> Self {
        let mut parts = Vec::new();
        for all in settings.0.iter().filter_map(|root| root.get(key)) {
            let pairs = all.items().iter().chain([all]).flat_map(Node::pairs);
            // In TOML, a name with a dot is a table within another.
            let pairs = pairs.flat_map(|pair| {
                if pair.0.text() == Some("pymdownx") {
                    pair.1.pairs()
                } else {
                    std::slice::from_ref(pair)
                }
            });
            parts.extend(pairs.filter_map(|(name, options)| Some((name.text()?, options))));
            parts.extend(all.items().iter().filter_map(|name| Some((name.text()?, name))));
            if !all.items().is_empty() {
                break;
            }
        }
        let short = |name: &'a str| {
            name.rsplit(['.', '/']).next().unwrap_or(name).trim_start_matches("mkdocs-")
        };
        Self(parts.into_iter().map(|(name, options)| (short(name), options)).collect())
    }

    fn all(&self, name: &str) -> impl Iterator<Item = &'a Node> {
        self.0.iter().filter(move |(own, _)| *own == name).map(|(_, options)| *options)
    }

    fn has(&self, name: &str) -> bool {
        self.all(name).next().is_some()
    }

    fn option(&self, name: &str, key: &str) -> Option<&'a Node> {
        self.all(name).find_map(|options| options.get(key))
    }
}

impl Config {
    /// Whether this folder at the top of the published site holds one of mike's versions.
    pub fn is_version(&self, folder: &str) -> bool {
        let is_numbered = folder.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
        let aliases = &self.version_aliases;
        !aliases.is_empty() && (is_numbered || aliases.iter().any(|alias| alias == folder))
    }

    pub fn read(project: &Project, names: &[&str]) -> Result<Self> {
        let documents = documents(&project.files, &project.marker.home, names)?;
        let file_with = |has: &dyn Fn(&Node) -> bool| {
            documents.iter().find(|one| has(&one.root)).map(|one| project.below_root(&one.path))
        };
        let settings = Layers(documents.iter().map(|one| one.root.clone()).collect());
        let [plugins, extensions] =
            ["plugins", "markdown_extensions"].map(|key| Parts::of(&settings, key));
        let blog_folder = |blog: &Node| {
            paths::join("", blog.get("blog_dir").and_then(Node::text).unwrap_or("blog"))
        };
        let blogs: Vec<String> = plugins.all("blog").map(blog_folder).collect();
        let languages = languages(&plugins);
        let redirects = plugins.option("redirects", "redirect_maps");
        let absolute_links =
            [&["validation", "links", "absolute_links"][..], &["validation", "absolute_links"]];
        let navigation = Navigation {
            project: project.clone(),
            settings: documents.iter().map(|one| project.below_root(&one.path)).collect(),
            nav_file: file_with(&|root| root.get("nav").is_some()),
            lists_all: settings.at(&["nav"]).is_some_and(Navigation::is_explicit),
            redirects_file: file_with(&|root| {
                Parts::of(&Layers(vec![root.clone()]), "plugins").has("redirects")
            })
            .filter(|_| plugins.has("redirects"))
            // Zensical has that plugin built in.
            .or_else(|| file_with(&|_| true).filter(|file| file.ends_with(".toml"))),
            has_folder_files: plugins.has("awesome-pages")
                || plugins.has("awesome-nav")
                || Navigation::FOLDER_FILES.iter().any(|name| project.exists(name)),
            exempt: Patterns::of(&settings, &["not_in_nav"])?,
            blogs: blogs.clone(),
            languages: languages.clone(),
        };
        Ok(Self {
            markdown: markdown(
                &extensions,
                names == ZENSICAL_FILES && settings.at(&["markdown_extensions"]).is_none(),
            ),
            is_zensical: names == ZENSICAL_FILES,
            url: SiteUrl::parse(settings.text(&["site_url"]).unwrap_or_default()),
            version_aliases: version_aliases(&settings, &plugins),
            has_directory_urls: settings.switch(&["use_directory_urls"]) != Some(false),
            has_absolute_file_links: absolute_links
                .iter()
                .any(|path| settings.text(path) == Some("relative_to_docs")),
            excluded: Patterns::of(&settings, &["exclude_docs", "draft_docs"])?,
            includes: includes(project, &extensions, &plugins),
            makes_pages: PAGE_MAKERS.iter().any(|name| plugins.has(name)),
            scripts: (plugins
                .option("gen-files", "scripts")
                .map(Node::texts)
                .unwrap_or_default()
                .into_iter())
            .map(|script| project.below_home(script))
            .collect(),
            finds_by_name: NAME_FINDERS.iter().any(|name| plugins.has(name)),
            theme_folder: settings
                .text(&["theme", "custom_dir"])
                .map(|folder| project.below_home(folder)),
            redirected: redirects.into_iter().flat_map(Node::keys).map(str::to_owned).collect(),
            navigation_page: plugins.has("literate-nav").then(|| {
                let named = plugins.option("literate-nav", "nav_file").and_then(Node::text);
                named.unwrap_or("SUMMARY.md").to_owned()
            }),
            blogs,
            languages,
            navigation,
        })
    }
}

/// Empty unless the site is published with mike.
fn version_aliases(settings: &Layers, plugins: &Parts<'_>) -> Vec<String> {
    if !plugins.has("mike") && settings.text(&["extra", "version", "provider"]) != Some("mike") {
        return Vec::new();
    }
    let own = settings.at(&["extra", "version", "default"]).map(Node::texts).unwrap_or_default();
    own.into_iter().chain(USUAL_ALIASES).map(str::to_owned).collect()
}

/// Zensical `has_defaults` where the settings name no extension.
fn markdown(extensions: &Parts<'_>, has_defaults: bool) -> Markdown {
    let slugify = extensions.option("toc", "slugify");
    let rule = slugify.map_or("", |slugify| {
        slugify
            .get("object")
            .unwrap_or(slugify)
            .text()
            .filter(|name| !name.is_empty())
            .unwrap_or(&slugify.tag)
    });
    let case = slugify.and_then(|slugify| slugify.at(&["kwds", "case"])?.text());
    let ids = if rule.contains("slugify_unicode") {
        HeadingIds::PythonUnicode
    } else if rule.contains("pymdownx.slugs") {
        HeadingIds::PyMdown {
            lower_case: case.is_some_and(|case| case != "none")
                || rule.contains("uslugify") && !rule.contains("cased")
                || rule.contains("gfm"),
        }
    } else {
        HeadingIds::PythonAscii
    };
    let separator = extensions.option("toc", "separator").and_then(Node::text);
    Markdown {
        ids,
        separator: separator.and_then(|text| text.chars().next()).unwrap_or('-'),
        explicit_ids: has_defaults || extensions.has("attr_list") || extensions.has("extra"),
        smart_dashes: extensions.has("smarty"),
        emoji: has_defaults || extensions.has("emoji"),
        extension: Extension::PythonMarkdown,
        ..Markdown::GITHUB
    }
}

fn includes(
    project: &Project,
    extensions: &Parts<'_>,
    plugins: &Parts<'_>,
) -> Vec<(Directive, Vec<Option<String>>)> {
    let base = |node: &Node| {
        let path = node.text().unwrap_or_default();
        match (&*node.tag, path.strip_prefix("$docs_dir")) {
            ("!relative", _) if path.is_empty() => None,
            (_, Some(rest)) => Some(paths::join("", rest)),
            _ => Some(project.below_home(path.trim_start_matches("$config_dir"))),
        }
    };
    let configured =
        INCLUDERS.into_iter().filter(|(name, _)| extensions.has(name) || plugins.has(name));
    let with_bases = |(name, directive)| {
        let bases = match extensions.option(name, "base_path") {
            Some(all) if !all.items().is_empty() => all.items().iter().map(base).collect(),
            Some(one) => vec![base(one)],
            None if directive == Directive::Template => vec![Some(String::new())],
            None => vec![Some(project.below_home(""))],
        };
        (directive, bases)
    };
    configured.map(with_bases).collect()
}

/// Those of the plugin `i18n`.
fn languages(plugins: &Parts<'_>) -> Languages {
    let option = |key| plugins.option("i18n", key);
    let locale = |one: &'_ Node| Some(one.get("locale")?.text()?.to_owned());
    let listed = option("languages").map_or(&[][..], Node::items);
    let codes = listed
        .iter()
        .filter_map(locale)
        .chain(option("languages").into_iter().flat_map(Node::keys).map(str::to_owned));
    let has_folders = option("docs_structure").and_then(Node::text) == Some("folder");
    let language = |code: String| Language {
        code: code.to_lowercase(),
        folder: if has_folders { code } else { String::new() },
    };
    let default = listed
        .iter()
        .find(|one| one.get("default").and_then(Node::switch) == Some(true))
        .and_then(locale);
    let default = default.as_deref().or(option("default_language").and_then(Node::text));
    Languages::new(codes.map(language).collect(), default.unwrap_or_default())
}
