//! Hugo: a link is an address on the site, and `ref` and `relref` name a page's source.

use regex::RegexSet;
use wikismith_markup::front_matter::Metadata;
use wikismith_markup::markdown::{Extension, HeadingIds, Markdown};
use wikismith_markup::{Link, LinkStyle};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{Destination, IfMissing, LinkTarget, Node, TargetKind};

use self::refs::Refs;
use crate::builder::{
    AttachmentPlace, Builder, TitlePlace, aim_of, served_at, source_path, url_key,
};
use crate::project::{Marker, Project, ProjectFiles};
use crate::settings::{Settings, site_path};

mod refs;

/// What Hugo serves without a source.
const GENERATED: [&str; 5] = ["", "tags", "categories", "index.xml", "sitemap.xml"];

pub(crate) fn marker(files: &dyn ProjectFiles, home: &str) -> Option<Marker> {
    let names = |stem: &str| ["toml", "yaml", "yml", "json"].map(|end| format!("{stem}.{end}"));
    let read = |stem| Marker::read(files, home, &names(stem));
    // Many programs have a `config.yaml`, but only Hugo's has this setting.
    let general = || read("config").filter(|marker| Settings(&marker.config).has("baseURL"));
    let nested = || read("config/_default/hugo").or_else(|| read("config/_default/config"));
    let marker = read("hugo").or_else(general).or_else(nested)?;
    Some(marker.with_pages_in("contentDir", "content"))
}

pub(crate) struct Hugo {
    project: Project,
    refs: Refs,
    site_path: String,
    keeps_case: bool,
    has_ugly_urls: bool,
    /// Whether a render hook lets an ordinary link name a source file.
    has_link_hook: bool,
    /// Whether languages, permalinks or modules give the site addresses that we cannot work out.
    has_unknown_addresses: bool,
    /// The folders whose files are served from the site's root.
    static_folders: Vec<String>,
    ignored: Option<RegexSet>,
}

impl Hugo {
    pub fn new(project: Project) -> Self {
        let settings = Settings(&project.marker.config);
        let has = |name: &str| {
            let own_files = project.list(&project.below_home("config/_default"));
            settings.has(name) || own_files.iter().any(|file| file.starts_with(name))
        };
        let themes = project.list(&project.below_home("themes"));
        let homes = themes.iter().map(|theme| format!("themes/{theme}/")).chain([String::new()]);
        let homes: Vec<String> = homes.collect();
        let in_homes = |path: &'static str| homes.iter().map(move |home| format!("{home}{path}"));
        let hooks =
            ["layouts/_markup/render-link.html", "layouts/_default/_markup/render-link.html"];
        let has_own_hook = hooks
            .into_iter()
            .flat_map(in_homes)
            .any(|hook| project.exists(&project.below_home(&hook)));
        let (is_multilingual, has_modules) = (has("languages"), settings.has("imports"));
        let patterns: Vec<String> = settings
            .list("ignoreFiles")
            .iter()
            .map(|pattern| pattern.replace("\\\\", "\\"))
            .collect();
        Self {
            refs: Refs { is_multilingual },
            site_path: site_path(settings.get("baseURL").unwrap_or_default()),
            keeps_case: settings.is("disablePathToLower", "true"),
            has_ugly_urls: settings.is("uglyURLs", "true"),
            has_link_hook: has_own_hook
                || is_multilingual
                || has_modules
                || settings.is("useEmbedded", "always")
                || settings.is("enableDefault", "true"),
            has_unknown_addresses: is_multilingual || has_modules || has("permalinks"),
            static_folders: in_homes("static")
                .rev()
                .map(|folder| project.below_home(&folder))
                .collect(),
            ignored: Some(patterns)
                .filter(|patterns| !patterns.is_empty())
                .and_then(|patterns| RegexSet::new(patterns).ok()),
            project,
        }
    }

    fn as_address(&self, path: &str) -> String {
        let path = path
            .trim()
            .replace(' ', "-")
            .replace(|c: char| c.is_ascii_punctuation() && !"-_./~+@#".contains(c), "");
        if self.keeps_case { path } else { path.to_lowercase() }
    }

    /// With a render hook, a link that ends like a source is looked up as a `ref` is.
    fn is_ref(&self, link: &Link) -> bool {
        let names_a_source =
            |href: Href<'_>| self.extensions().contains(&paths::extension(&href.path));
        let is_hooked = self.has_link_hook && link.style == LinkStyle::Markdown;
        link.style == LinkStyle::Ref
            || is_hooked && Href::parse(&link.target).is_some_and(names_a_source)
    }
}

impl Builder for Hugo {
    /// Only a bundle's index page is served from the folder that its files are in.
    fn attachment_place(&self, page_path: &str) -> Option<AttachmentPlace> {
        Some(match paths::without_extension(paths::name(page_path)) {
            "index" | "_index" => AttachmentPlace::Folder(paths::folder(page_path).to_owned()),
            _ => AttachmentPlace::Served(self.project.below_home("static")),
        })
    }

    fn markdown(&self) -> Markdown {
        Markdown {
            ids: HeadingIds::Hugo,
            explicit_ids: true,
            smart_dashes: true,
            extension: Extension::Shortcodes,
            ..Markdown::GITHUB
        }
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md", "markdown", "mdown"]
    }

    fn address(&self, path: &str, metadata: &Metadata) -> String {
        if let Some(url) = metadata.text("url") {
            let end = if paths::extension(url).is_empty() { "/" } else { "" };
            return format!("{}{end}", url.trim_matches('/'));
        }
        let page = self.refs.logical_path(path);
        let is_section = paths::name(path).starts_with("_index.");
        let slug = metadata.text("slug").filter(|_| !is_section);
        let address = self.as_address(
            &slug.map_or_else(|| page.to_owned(), |slug| paths::join(paths::folder(page), slug)),
        );
        address + if self.has_ugly_urls && !is_section { ".html" } else { "/" }
    }

    fn keys(&self, page: Node<'_>, metadata: &Metadata) -> Vec<String> {
        let parent = paths::folder(page.address.trim_end_matches('/'));
        let aliases = metadata.list("aliases").iter().map(|alias| {
            let address = paths::join(if alias.starts_with('/') { "" } else { parent }, alias);
            format!("alias {}", url_key(&address))
        });
        aliases.chain([url_key(page.address)]).chain(self.refs.page_keys(page.path)).collect()
    }

    fn is_published(&self, path: &str, metadata: &Metadata) -> bool {
        let is_index =
            ["index.", "_index."].iter().any(|index| paths::name(path).starts_with(index));
        let is_in_bundle =
            !is_index && self.project.exists(&paths::join(paths::folder(path), "index.md"));
        let whole_path = || format!("/{}", self.project.in_project(path).unwrap_or_default());
        let is_ignored =
            self.ignored.as_ref().is_some_and(|patterns| patterns.is_match(&whole_path()));
        let is_draft = metadata.text("draft") == Some("true");
        !is_draft && !is_ignored && !is_in_bundle && !paths::name(path).starts_with('#')
    }

    fn base<'a>(&self, from: Node<'a>, link: &Link) -> Option<&'a str> {
        if !self.is_ref(link) {
            return Some(paths::folder(from.address));
        }
        link.target.starts_with('.').then(|| self.refs.base(from.path, &link.target))
    }

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        let href = Href::parse(&link.target)?;
        let parsed = aim_of(link, &href);
        if self.is_ref(link) && parsed.kind != TargetKind::OwnPage {
            let keys = self.refs.link_keys(from.path, &href.path);
            // A top folder is a section even without an `_index.md`.
            let section = Some(href.from("")).filter(|path| !path.contains(['/', '.']));
            let is_doubtful = self.has_unknown_addresses && !href.path.starts_with('.');
            let if_missing = if is_doubtful { IfMissing::Doubtful } else { IfMissing::Broken };
            return Some(LinkTarget {
                kind: TargetKind::Page,
                keys,
                files: Vec::from_iter(section),
                if_missing,
                ..parsed
            });
        }
        let whole = href.from(paths::folder(from.address));
        let address =
            paths::inside(&self.site_path, &whole).filter(|_| href.is_absolute()).unwrap_or(&whole);
        let mut keys = vec![url_key(address), format!("alias {}", url_key(address))];
        let mut files: Vec<String> =
            self.static_folders.iter().map(|folder| paths::join(folder, address)).collect();
        if parsed.kind == TargetKind::File || !address.contains(['/', '.']) {
            files.insert(0, address.to_owned());
        }
        // A bundle's files are served beside its page, wherever that is.
        let is_bundle = self.refs.logical_path(from.path) == paths::folder(from.path);
        if parsed.kind == TargetKind::File && (is_bundle || self.has_link_hook) {
            files.push(href.from(paths::folder(from.path)));
        }
        if self.has_link_hook && link.style == LinkStyle::Markdown {
            keys.extend(self.refs.link_keys(from.path, &href.path));
            files.push(self.project.below_home(&paths::join("assets", &href.path)));
        }
        let first = address.split('/').next().unwrap_or_default();
        let if_missing = match () {
            () if GENERATED.contains(&first) || paths::is_above_top(address) => IfMissing::Unknown,
            () if self.has_unknown_addresses => IfMissing::Doubtful,
            () => IfMissing::Broken,
        };
        Some(LinkTarget { keys, files, if_missing, ..parsed })
    }

    fn targets(&self, from: Node<'_>, link: &Link, to: Destination<'_>) -> Option<Vec<String>> {
        let href = Href::parse(&link.target)?;
        if self.is_ref(link) {
            let written = |path: String| {
                if link.style == LinkStyle::Ref { path } else { paths::encode(&path) }
            };
            let forms = self.refs.spellings(from.path, &href.path, source_path(to));
            return Some(forms.into_iter().map(|path| written(path) + href.rest).collect());
        }
        let served = served_at(to);
        let in_static = self.static_folders.iter().find_map(|folder| paths::inside(folder, served));
        let has_prefix =
            href.is_absolute() && paths::inside(&self.site_path, &href.from("")).is_some();
        let address =
            paths::join(if has_prefix { &self.site_path } else { "" }, in_static.unwrap_or(served));
        let by_source = href.leading_to(paths::folder(from.path), source_path(to));
        Some(vec![href.leading_to(paths::folder(from.address), &address), by_source])
    }

    fn title_place(&self) -> TitlePlace {
        TitlePlace::FrontMatter
    }

    fn unrepairable_files(&self) -> Vec<String> {
        let folder = self.project.below_home("config/_default");
        let nested = self.project.list(&folder).into_iter().map(|name| paths::join(&folder, &name));
        let mut files: Vec<String> = nested.chain([self.project.config_file()]).collect();
        files.sort_unstable();
        files.dedup();
        files
    }

    fn mentions(&self, path: &str) -> Vec<String> {
        vec![format!("/{}", self.refs.logical_path(path))]
    }
}
