//! Jekyll: a link is an address that follows `permalink`, or a tag of Liquid that names a source.

mod addresses;
mod config;
mod data;
mod liquid;

use std::collections::HashSet;

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::markdown::{self, Extension, Markdown};
use wikismith_markup::{Directive, Link, LinkRole, LinkStyle};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{Destination, Doubt, IfMissing, LinkTarget, Node, Result, TargetKind};

use self::addresses::split_date;
use self::config::Config;
pub(crate) use self::config::markers;
use self::liquid::Form;
use crate::builder::{
    AttachmentPlace, Builder, SiteUrl, TitlePlace, address_from, aim_of, any_file, asked_path,
    shortest_url, source_path, url_key,
};
use crate::coverage::Coverage;
use crate::includes::Include;
use crate::languages::Languages;
use crate::project::Project;
use crate::recent::Recent;
use crate::site_files::SiteFiles;

pub(crate) const COVERAGE: Coverage = Coverage {
    marker: "`_config.yml`",
    links: "Addresses, by `permalink`, collections, `defaults` and `baseurl`; `{% link %}`, `{% post_url %}`, `relative_url`, `absolute_url` and `site.baseurl`, in layouts too. Links to `.md` files count on GitHub Pages",
    includes: "`{% include %}` and `{% include_relative %}`",
    navigation: "The lists of addresses in `_data/` and `_config.yml`, and `header_pages`",
    translations: "Three or more folders that are named for languages, at the top or in a collection",
    redirects: "The page's `redirect_from`, with jekyll-redirect-from",
    unchecked: "A destination with any other Liquid in it, a missing file of a theme, and a missing page that a plugin may make",
    unseen: "Navigation that a theme builds from `parent` and its kin, and the anchors that a layout adds",
};
const GENERATED: [&str; 5] = ["feed.xml", "feed", "sitemap.xml", "robots.txt", "redirects.json"];

#[derive(Debug)]
pub(crate) struct Jekyll {
    project: Project,
    config: Config,
    other_addresses: Recent<HashSet<String>>,
}

fn alias_key(address: &str) -> String {
    format!("alias:{}", shortest_url(address).trim_end_matches(".html"))
}

fn post_key(name: &str) -> String {
    format!("post:{}", paths::name(name))
}

impl Jekyll {
    pub fn new(project: Project) -> Result<Self> {
        Ok(Self { config: Config::read(&project)?, project, other_addresses: Recent::default() })
    }

    /// The layouts, the includes and the pages that are written in HTML.
    fn templates(&self) -> Vec<String> {
        let mut found =
            self.project.find("", &|name| self.text_types().contains(&paths::extension(name)));
        found.retain(|path| !self.config.excluded.has(path));
        found
    }

    /// Those of the pages that are written in HTML, and of the redirects to them.
    fn other_addresses(&self) -> HashSet<String> {
        let addresses = self.templates().into_iter().flat_map(|path| {
            let metadata = Metadata::parse(&self.project.read(&path).unwrap_or_default());
            [self.config.address(&path, &metadata, None)]
                .into_iter()
                .chain(self.aliases(&path, &metadata))
        });
        addresses.map(|address| alias_key(&address)).collect()
    }

    fn destination<'a>(&self, link: &'a Link) -> liquid::Destination<'a> {
        let plain = liquid::Destination::plain(&link.target);
        match link.style {
            LinkStyle::Liquid => liquid::Destination::parse(&link.target, &self.config),
            LinkStyle::Ref => liquid::Destination { form: Form::Address, ..plain },
            LinkStyle::Path => liquid::Destination { form: Form::Source, ..plain },
            _ => plain,
        }
    }

    fn include_base<'a>(&'a self, from: Node<'a>, include: &Include<'_>) -> &'a str {
        if include.directive == Directive::Jekyll {
            &self.config.includes_folder
        } else {
            paths::folder(from.path)
        }
    }

    fn names_source(&self, link: &Link, href: &Href<'_>) -> bool {
        self.config.follows_source_links
            && link.style == LinkStyle::Markdown
            && paths::is_markdown(&href.path)
    }

    fn parse_address(&self, address: &str, aim: LinkTarget) -> LinkTarget {
        let keys = vec![url_key(address), url_key(&format!("{address}.html")), alias_key(address)];
        let (top, rest) = address.split_once('/').unwrap_or_default();
        let in_collection = self
            .config
            .collections
            .iter()
            .find(|one| one.label == top)
            .map(|one| paths::join(&one.folder, rest));
        let mut files = match paths::extension(address) {
            "" => vec![paths::join(address, "index.html"), format!("{address}.html")],
            "css" => ["css", "scss", "sass"]
                .map(|ending| format!("{}.{ending}", paths::without_extension(address)))
                .to_vec(),
            _ => [address.to_owned()].into_iter().chain(in_collection).collect(),
        };
        // A source is not served as it is.
        files.retain(|file| !paths::is_markdown(file) && !paths::is_above_top(file));
        LinkTarget { keys, files, ..aim }
    }

    /// Where the built site has a page or a file.
    fn served_at(&self, to: Destination<'_>, old: &str) -> String {
        match to {
            Destination::Page(page)
                if paths::extension(old).is_empty() && !old.is_empty() && !old.ends_with('/') =>
            {
                shortest_url(page.address).trim_end_matches(".html").to_owned()
            }
            Destination::Page(page) => page.address.to_owned(),
            Destination::File(path) => {
                let served = self
                    .config
                    .collection_of(path)
                    .map_or(path.to_owned(), |(one, rest)| paths::join(&one.label, rest));
                match paths::extension(old) {
                    "css" => format!("{}.css", paths::without_extension(&served)),
                    "" => {
                        served.trim_end_matches("index.html").trim_end_matches(".html").to_owned()
                    }
                    _ => served,
                }
            }
        }
    }
}

impl Builder for Jekyll {
    fn markdown(&self) -> Markdown {
        Markdown { explicit_ids: true, extension: Extension::Liquid, ..Markdown::GITHUB }
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md", "markdown", "mkdown", "mkdn", "mkd"]
    }

    fn builds(&self, extension: &str) -> bool {
        ["textile", "adoc", "asciidoc"].contains(&extension)
    }

    fn title_place(&self) -> TitlePlace {
        if self.config.has_plain_home { TitlePlace::Either } else { TitlePlace::FrontMatter }
    }

    fn shared_keys(&self) -> &'static [&'static str] {
        &["layout"]
    }

    fn name_prefix<'a>(&self, path: &'a str) -> &'a str {
        let name = paths::name(path);
        split_date(name)
            .map_or("", |(_, rest)| &name[..name.len() - rest.trim_start_matches('-').len()])
    }

    fn address(&self, path: &str, metadata: &Metadata) -> String {
        let is_copied = !metadata.is_present
            && !self.config.builds_plain_files
            && self.config.collection_of(path).is_none();
        if is_copied && paths::is_markdown(path) {
            path.to_owned()
        } else {
            self.config.address(path, metadata, None)
        }
    }

    fn keys(&self, page: Node<'_>, metadata: &Metadata) -> Vec<String> {
        let stem = paths::without_extension(page.path);
        let mut keys = vec![url_key(page.address)];
        keys.extend(self.aliases(page.path, metadata).iter().map(|old| alias_key(old)));
        // The site's time zone may put a post on the day of its name, and not on that of its `date`.
        if let Some((date, _)) = split_date(paths::name(stem)) {
            keys.extend([
                post_key(stem),
                alias_key(&self.config.address(page.path, metadata, Some(date))),
            ]);
        } else if self.config.builds_plain_files
            && paths::name(stem) == "README"
            && self.is_published(page.path, metadata)
        {
            keys.push(alias_key(paths::folder(stem)));
        }
        keys
    }

    fn aliases(&self, _path: &str, metadata: &Metadata) -> Vec<String> {
        metadata.list(self.alias_key()).to_vec()
    }

    fn alias_key(&self) -> &'static str {
        "redirect_from"
    }

    fn is_published(&self, path: &str, metadata: &Metadata) -> bool {
        let is_included = paths::with_folders(path).any(|path| {
            self.config.included.iter().any(|own| own == path || own == paths::name(path))
        });
        let is_special = |path: &str| {
            path.split('/').any(|name| name.starts_with(['_', '#', '~'])) && !is_included
        };
        let is_output = match self.config.collection_of(path) {
            Some((one, rest)) => {
                one.is_output
                    && !is_special(rest)
                    && (one.label != "posts" || split_date(paths::name(rest)).is_some())
            }
            None => !is_special(path),
        };
        is_output
            && !paths::is_above_top(path)
            && (is_included || !self.config.excluded.has(path))
            && metadata.text("published") != Some("false")
    }

    fn is_fixed_folder(&self, folder: &str) -> bool {
        let config = &self.config;
        let mut named = config.collections.iter().map(|one| &*one.folder).chain([
            &config.includes_folder,
            &config.data_folder,
            "_layouts",
        ]);
        named.any(|own| own == folder)
    }

    fn model_link(&self) -> (LinkStyle, &'static str) {
        (LinkStyle::Liquid, "{{ '/page.html' | relative_url }}")
    }

    fn base<'a>(&self, from: Node<'a>, link: &Link) -> Option<&'a str> {
        let href = Href::parse(&link.target)
            .filter(|_| matches!(link.style, LinkStyle::Markdown | LinkStyle::Html))?;
        Some(paths::folder(if self.names_source(link, &href) { from.path } else { from.address }))
    }

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        if let Some(include) = Include::of(link) {
            return Some(
                include.aim(vec![paths::join(self.include_base(from, &include), include.path)]),
            );
        }
        let unchecked = |doubt| {
            Some(LinkTarget { if_missing: IfMissing::Unchecked(doubt), ..LinkTarget::default() })
        };
        let liquid::Destination { form, place, rest } = self.destination(link);
        let written = [&link.target[place], rest].concat();
        let href = Href::parse(&written)?;
        let (mut aim, from_top) = (aim_of(link, &href), href.from(""));
        if link.role == LinkRole::Setting {
            aim.if_missing = IfMissing::NoReference;
        }
        match form {
            Form::OtherSite => None,
            Form::Unknown => unchecked(Doubt::Template),
            Form::Source => Some(any_file(vec![from_top], aim)),
            Form::Post => {
                Some(LinkTarget { kind: TargetKind::Page, keys: vec![post_key(&href.path)], ..aim })
            }
            Form::Address if href.path.is_empty() => {
                Some(self.parse_address("", LinkTarget { kind: TargetKind::Page, ..aim }))
            }
            Form::Address => Some(self.parse_address(&from_top, aim)),
            Form::Plain if self.names_source(link, &href) => {
                Some(any_file(vec![href.from(paths::folder(from.path))], aim))
            }
            Form::Plain => {
                let base = &*self.config.url.path;
                let whole = href.from(&paths::join(base, paths::folder(from.address)));
                let within = paths::inside(base, &whole).filter(|path| !paths::is_above_top(path));
                within.map_or_else(
                    || unchecked(Doubt::Elsewhere),
                    |address| Some(self.parse_address(address, aim)),
                )
            }
        }
    }

    fn if_missing(&self, link: &Link, parsed: &LinkTarget) -> IfMissing {
        let (config, path) = (&self.config, asked_path(parsed));
        let top = path.split('/').next().unwrap_or_default();
        let is_known =
            self.project.exists(top) || config.collections.iter().any(|one| one.label == top);
        let is_of_theme = link.style == LinkStyle::Include(Directive::Jekyll)
            || top == "assets" && ["css", "js"].contains(&paths::extension(path));
        if config.has_theme && is_of_theme {
            IfMissing::Unchecked(Doubt::Theme)
        } else if parsed.keys.first() != Some(&url_key(path)) {
            IfMissing::Broken
        } else if self.other_addresses.get(|| self.other_addresses()).contains(&alias_key(path)) {
            IfMissing::Served
        } else if GENERATED.contains(&top) || config.makes_pages && !is_known {
            IfMissing::Unchecked(Doubt::Plugin)
        } else if link.role == LinkRole::Entry && !is_known {
            // A template may put more before the addresses that it lists.
            IfMissing::Unchecked(Doubt::Template)
        } else {
            IfMissing::Broken
        }
    }

    fn targets(&self, from: Node<'_>, link: &Link, to: Destination<'_>) -> Option<Vec<String>> {
        let file = source_path(to);
        if let Some(include) = Include::of(link) {
            // Jekyll takes no `..` in such a path.
            let way = paths::inside(self.include_base(from, &include), file)?;
            return Some(vec![include.with_path(way)]);
        }
        let liquid::Destination { form, place, .. } = self.destination(link);
        let (href, base) = (Href::parse(&link.target[place.clone()])?, &*self.config.url.path);
        let served = self.served_at(to, &href.path);
        let new = match form {
            Form::OtherSite | Form::Unknown => return None,
            Form::Source => format!("{}{file}", if href.is_absolute() { "/" } else { "" }),
            Form::Post => paths::without_extension(self.config.collection_of(file)?.1).to_owned(),
            Form::Address if href.path.is_empty() => format!("/{served}{}", href.rest),
            Form::Address => address_from(&href, "", &served),
            Form::Plain if self.names_source(link, &href) => {
                href.leading_to(paths::folder(from.path), file)
            }
            Form::Plain => address_from(
                &href,
                &paths::join(base, paths::folder(from.address)),
                &format!("{base}/{served}"),
            ),
        };
        Some(vec![[&link.target[..place.start], &new, &link.target[place.end..]].concat()])
    }

    fn text_types(&self) -> &'static [&'static str] {
        &["html", "liquid"]
    }

    fn text_links(&self, path: &str, text: &str) -> Option<Vec<Link>> {
        let links =
            || if paths::is_above_top(path) { Vec::new() } else { markdown::template_links(text) };
        self.text_types().contains(&paths::extension(path)).then(links)
    }

    /// A page's address seldom lies where its file does.
    fn attachment_place(&self, _page_path: &str, _name: &str) -> Option<AttachmentPlace> {
        let (folder, before) = ("assets".to_owned(), "{{ '/assets/".to_owned());
        Some(AttachmentPlace::Served { folder, before, after: "' | relative_url }}" })
    }

    fn languages(&self) -> Option<&Languages> {
        self.config.languages.as_ref()
    }

    fn site_files(&self) -> Option<&dyn SiteFiles> {
        Some(self)
    }

    fn site_url(&self) -> Option<&SiteUrl> {
        Some(&self.config.url)
    }
}
