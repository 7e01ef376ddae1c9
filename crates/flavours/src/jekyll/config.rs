//! What `_config.yml` says.

use wikismith_markup::front_matter::has_block;
use wikismith_wiki::{Result, paths};

use crate::builder::SiteUrl;
use crate::languages::{Language, Languages};
use crate::patterns::Patterns;
use crate::project::{Marker, Project};
use crate::settings::{Document, Layers, Node};
use crate::watched::Files;
use wikismith_wiki::language_codes::is_language;

const FILES: [&str; 3] = ["_config.yml", "_config.yaml", "_config.toml"];
const ALWAYS_EXCLUDED: [&str; 3] = ["node_modules", "vendor", "_site"];

#[derive(Debug)]
pub(super) struct Config {
    /// The builder's path of the file.
    pub file: Option<String>,
    pub url: SiteUrl,
    /// The pattern for the addresses of posts, whose end is that of pages too.
    pub permalink: String,
    pub collections: Vec<Collection>,
    pub languages: Option<Languages>,
    /// Those that set a permalink, the narrowest last.
    pub defaults: Vec<Scope>,
    pub excluded: Patterns,
    pub included: Vec<String>,
    pub includes_folder: String,
    pub data_folder: String,
    pub has_theme: bool,
    pub has_redirects: bool,
    /// GitHub Pages turns on plugins that follow links to `.md` files and need no front matter.
    pub follows_source_links: bool,
    pub builds_plain_files: bool,
    /// Whether the home page has no front matter, which shows that a new page needs none.
    pub has_plain_home: bool,
    pub makes_pages: bool,
    /// The settings whose values are the addresses of other sites.
    other_sites: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Collection {
    pub label: String,
    pub folder: String,
    pub is_output: bool,
    pub permalink: Option<String>,
}

#[derive(Debug)]
pub(super) struct Scope {
    pub folder: String,
    /// `pages`, or a collection's label. It is empty for all.
    pub kind: String,
    pub permalink: String,
}

/// Hexo and Jupyter Book have a file of the same name.
fn main_file(files: &Files, home: &str) -> Result<Option<Document>> {
    let is_other = |file: &Document| {
        file.root.get("source_dir").is_some()
            || ["_toc.yml", "scaffolds"].iter().any(|name| files.exists(&paths::join(home, name)))
    };
    Ok(files.first_settings(home, &FILES)?.filter(|file| !is_other(file)))
}

pub(crate) fn markers(files: &Files, home: &str) -> Result<Vec<Marker>> {
    let marker = |file: Document| {
        Marker::new(home, file.root.get("source").and_then(Node::text).unwrap_or_default())
    };
    Ok(Vec::from_iter(main_file(files, home)?.map(marker)))
}

impl Config {
    pub fn read(project: &Project) -> Result<Self> {
        let file = main_file(&project.files, &project.marker.home)?;
        let settings = Layers(file.iter().map(|file| file.root.clone()).collect());
        let text = |key| settings.text(&[key]);
        let plugins = [settings.texts(&["plugins"]), settings.texts(&["gems"])].concat();
        let gemfile = ["Gemfile", "../Gemfile"]
            .iter()
            .find_map(|name| project.read(&project.below_home(name)));
        let gems = gemfile
            .iter()
            .flat_map(|all| all.lines())
            .filter(|line| line.trim_start().starts_with("gem"));
        let has =
            |name: &str| plugins.iter().copied().chain(gems.clone()).any(|one| one.contains(name));
        let is_on_github = has("github-pages") || gemfile.is_none();
        let url = SiteUrl {
            host: SiteUrl::parse(text("url").unwrap_or_default()).host,
            path: paths::join("", text("baseurl").unwrap_or_default()),
        };
        let is_elsewhere =
            |value: &str| value.contains("://") && SiteUrl::parse(value).host != url.host;
        let leaves = settings
            .0
            .iter()
            .flat_map(Node::leaves)
            .filter(|leaf| !leaf.is_key && is_elsewhere(leaf.text));
        let builds_plain_files = is_on_github || has("optional-front-matter");
        let home =
            || ["index.md", "index.html", "README.md"].iter().find_map(|name| project.read(name));
        let collections = collections(&settings);
        let excluded = settings.texts(&["exclude"]).into_iter().chain(ALWAYS_EXCLUDED);
        Ok(Self {
            file: file.as_ref().map(|file| project.below_root(&file.path)),
            permalink: pattern(text("permalink").unwrap_or("date")),
            languages: languages(project, &collections),
            collections,
            defaults: defaults(&settings),
            excluded: Patterns::new(
                excluded
                    .map(|glob| format!("/{}", glob.trim_start_matches(['.', '/'])))
                    .filter(|glob| glob.len() > 1),
                "exclude",
            )?,
            included: settings
                .texts(&["include"])
                .into_iter()
                .map(|path| paths::join("", path))
                .collect(),
            includes_folder: paths::join("", text("includes_dir").unwrap_or("_includes")),
            data_folder: paths::join("", text("data_dir").unwrap_or("_data")),
            has_theme: text("theme").or(text("remote_theme")).is_some(),
            has_redirects: has("redirect-from") || has("github-pages"),
            follows_source_links: is_on_github || has("relative-links"),
            builds_plain_files,
            has_plain_home: builds_plain_files && home().is_some_and(|text| !has_block(&text)),
            makes_pages: ["paginate", "archives", "polyglot", "languages", "datapage"]
                .into_iter()
                .any(has)
                || project.exists("_plugins"),
            other_sites: leaves.map(|leaf| format!("site.{}", leaf.keys().join("."))).collect(),
            url,
        })
    }

    pub fn is_other_site(&self, variable: &str) -> bool {
        variable.starts_with("site.github.") || self.other_sites.iter().any(|own| own == variable)
    }
}

/// That of a style's name, or else the text itself.
fn pattern(style: &str) -> String {
    match style {
        "date" => "/:categories/:year/:month/:day/:title:output_ext",
        "pretty" => "/:categories/:year/:month/:day/:title/",
        "ordinal" => "/:categories/:year/:y_day/:title:output_ext",
        "weekdate" => "/:categories/:year/W:week/:short_day/:title:output_ext",
        "none" => "/:categories/:title:output_ext",
        own => own,
    }
    .to_owned()
}

fn collections(settings: &Layers) -> Vec<Collection> {
    let all = settings.at(&["collections"]);
    let named = all
        .into_iter()
        .flat_map(|all| all.keys().chain(all.texts()))
        .filter(|label| *label != "posts");
    let collection = |label: &str| Collection {
        label: label.to_owned(),
        folder: paths::join(
            settings.text(&["collections_dir"]).unwrap_or_default(),
            &format!("_{label}"),
        ),
        is_output: label == "posts"
            || settings.switch(&["collections", label, "output"]) == Some(true),
        permalink: settings.text(&["collections", label, "permalink"]).map(str::to_owned),
    };
    named.chain(["posts"]).map(collection).collect()
}

/// Jekyll has no setting for them. One or two such folders may be named for something else, as `hr` is.
fn languages(project: &Project, collections: &[Collection]) -> Option<Languages> {
    collections.iter().map(|one| &*one.folder).chain([""]).find_map(|above| {
        let entries = project.files.unwatched.entries(&project.in_project(above)?, usize::MAX);
        let names = entries.into_iter().map(|entry| entry.name).filter(|name| is_language(name));
        let mut all: Vec<Language> = names
            .map(|name| Language { code: name.to_lowercase(), folder: paths::join(above, &name) })
            .collect();
        all.sort_by(|a, b| a.code.cmp(&b.code));
        if all.len() < 3 {
            return None;
        } else if all.iter().all(|one| one.code != "en") {
            all.insert(0, Language { code: String::new(), folder: above.to_owned() });
        }
        Some(Languages::new(all, "en"))
    })
}

fn defaults(settings: &Layers) -> Vec<Scope> {
    let read = |one: &Node| {
        let scope = |key| one.at(&["scope", key]).and_then(Node::text).unwrap_or_default();
        let permalink = one.at(&["values", "permalink"])?.text()?.to_owned();
        Some(Scope {
            folder: paths::join("", scope("path").split('*').next()?),
            kind: scope("type").to_owned(),
            permalink,
        })
    };
    let mut all: Vec<Scope> =
        settings.at(&["defaults"]).into_iter().flat_map(Node::items).filter_map(read).collect();
    all.sort_by_key(|one| (one.folder.len(), !one.kind.is_empty()));
    all
}
