//! VitePress: a link is an address, in which `.md` and `.html` may be left out. A picture is a file.

mod config;
mod routes;
mod sidebars;

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::markdown::{Extension, HeadingIds, Markdown};
use wikismith_markup::{Directive, Link, LinkRole, LinkStyle};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{Destination, Doubt, IfMissing, LinkTarget, Node, Result, TargetKind};

use self::config::Config;
pub(crate) use self::config::markers;
use crate::builder::{
    AttachmentPlace, Builder, SiteUrl, address_from, aim_of, any_file, asked_path,
    is_redirected_by_host, source_path,
};
use crate::coverage::Coverage;
use crate::includes::Include;
use crate::languages::Languages;
use crate::project::Project;
use crate::site_files::SiteFiles;

pub(crate) const COVERAGE: Coverage = Coverage {
    marker: "`.vitepress/`",
    links: "Addresses with `.md`, `.html` or neither, by `srcDir`, `base` and `rewrites`; pictures, `public/`, and each `link` in front matter",
    includes: "`<!--@include-->` and `<<<`, with their regions, and the imports of a `<script>`",
    navigation: "`sidebar` with its keys and `base`, `nav`, and any other string of the configuration that is a page's address",
    translations: "A folder for each of `locales`",
    redirects: "",
    unchecked: "A missing page where a dynamic route, or a function in `rewrites`, could make it, and a missing import",
    unseen: "Vue components and `:href`. A `<script>` does not go along with text that moves, and a page that leaves the folder of a keyed sidebar keeps its entry there",
};
const PUBLIC: &str = "public";

#[derive(Debug)]
pub(crate) struct VitePress {
    project: Project,
    config: Config,
}

/// A route is a page's address without `.html`, and with its `index`.
fn route_key(route: &str) -> String {
    format!("route:{route}")
}

/// Whether VitePress takes a link's path for a page's.
fn is_route(link: &Link, href: &Href<'_>) -> bool {
    let extension = paths::extension(&href.path);
    let is_file = paths::is_attachment(&href.path)
        || ["css", "js", "mjs", "json", "ts", "xml", "yaml", "yml", "rss", "exe", "woff2"]
            .contains(&extension);
    link.role != LinkRole::Embed && !is_file
}

impl VitePress {
    pub fn new(project: Project) -> Result<Self> {
        Ok(Self { config: Config::read(&project)?, project })
    }

    /// The folder at which the path of an include starts, and what stands for that in the path.
    fn include_base<'a>(from: Node<'a>, include: &Include<'_>) -> (&'a str, &'static str) {
        let alias = ["@/", "@"].into_iter().find(|alias| include.path.starts_with(alias));
        alias.map_or((paths::folder(from.path), ""), |alias| ("", alias))
    }

    fn parse_include(&self, from: Node<'_>, link: &Link, include: &Include<'_>) -> LinkTarget {
        let (base, alias) = Self::include_base(from, include);
        let mut aim = include.aim(Vec::from_iter(
            self.project.shortest(&paths::join(base, &include.path[alias.len()..])),
        ));
        if include.directive == Directive::Import {
            // An import of `a.js` may mean `a.ts`, and one without an ending almost any file.
            aim.if_missing = IfMissing::Unchecked(Doubt::Bundler);
        } else if link.role == LinkRole::Link && paths::is_markdown(include.path) {
            // It is an example in code, which stays as it is unless its file exists.
            aim.if_missing = IfMissing::NoReference;
        }
        aim
    }

    /// Only a link in raw HTML has to have the site's `base` in it.
    fn written_base(&self, link: &Link, href: &Href<'_>) -> &str {
        let base = &*self.config.url.path;
        let has_it = link.style == LinkStyle::Html
            && href.is_absolute()
            && paths::inside(base, &href.from("")).is_some();
        if has_it && link.role == LinkRole::Link { base } else { "" }
    }

    fn parse_route(&self, from: Node<'_>, link: &Link, href: &Href<'_>) -> LinkTarget {
        let whole = href.from(paths::folder(from.address));
        let path = paths::inside(self.written_base(link, href), &whole).unwrap_or(&whole);
        let stem = path.strip_suffix(".md").or(path.strip_suffix(".html")).unwrap_or(path);
        let is_folder = ["", ".", ".."].contains(&paths::name(&href.path));
        let index = paths::join(stem, "index");
        let mut keys = vec![route_key(if is_folder { &index } else { stem })];
        // The build checks only Markdown links. A server adds the `/` to any other.
        keys.extend((link.style != LinkStyle::Markdown && stem == path).then(|| route_key(&index)));
        let files = [format!("{stem}.html"), format!("{index}.html"), path.to_owned()]
            .map(|file| paths::join(PUBLIC, &file));
        let aim = aim_of(link, href);
        let kind = if aim.kind == TargetKind::File { TargetKind::Page } else { aim.kind };
        LinkTarget {
            kind,
            keys,
            files: files.into_iter().filter(|file| file != PUBLIC).collect(),
            ..aim
        }
    }
}

impl Builder for VitePress {
    fn markdown(&self) -> Markdown {
        let (ids, extension) = (HeadingIds::VitePress, Extension::VitePress);
        Markdown {
            ids,
            extension,
            explicit_ids: true,
            emoji: true,
            link_keys: true,
            ..Markdown::GITHUB
        }
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md"]
    }

    fn address(&self, path: &str, _metadata: &Metadata) -> String {
        format!("{}.html", self.config.routes.of(path))
    }

    fn keys(&self, page: Node<'_>, _metadata: &Metadata) -> Vec<String> {
        vec![route_key(paths::without_extension(page.address))]
    }

    fn served_path(&self, page: Node<'_>) -> Option<String> {
        let route = paths::without_extension(page.address);
        Some(if paths::name(route) == "index" { paths::folder(route) } else { route }.to_owned())
    }

    fn is_published(&self, path: &str, _metadata: &Metadata) -> bool {
        !paths::is_above_top(path) && !self.config.excluded.has(path)
    }

    fn base<'a>(&self, from: Node<'a>, link: &Link) -> Option<&'a str> {
        let href = Href::parse(&link.target).filter(|href| !href.path.starts_with('@'))?;
        Some(paths::folder(
            if link.style.is_include() || link.role == LinkRole::Embed || href.path.is_empty() {
                from.path
            } else {
                from.address
            },
        ))
    }

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        if let Some(include) = Include::of(link) {
            return Some(self.parse_include(from, link, &include));
        }
        let href = Href::parse(&link.target)?;
        let parsed = match link.style {
            LinkStyle::Ref => {
                let folders = ["", &self.config.languages.default_one().folder]
                    .map(|top| paths::join(top, &href.path));
                LinkTarget {
                    kind: TargetKind::File,
                    files: folders.into(),
                    ..LinkTarget::default()
                }
            }
            _ if is_route(link, &href) => self.parse_route(from, link, &href),
            _ => {
                let whole = href.from(self.base(from, link).unwrap_or_default());
                let path = paths::inside(self.written_base(link, &href), &whole).unwrap_or(&whole);
                // The bundler takes in a picture. Any other file is served only from `public`.
                let is_embed = link.role == LinkRole::Embed;
                let served = (href.is_absolute() || !is_embed).then(|| paths::join(PUBLIC, path));
                let files = served
                    .into_iter()
                    .chain(self.project.shortest(path).filter(|_| is_embed))
                    .collect();
                let if_missing = if href.path.starts_with(['@', '~']) {
                    IfMissing::Unchecked(Doubt::Bundler)
                } else {
                    IfMissing::Broken
                };
                any_file(
                    files,
                    LinkTarget { kind: TargetKind::File, if_missing, ..aim_of(link, &href) },
                )
            }
        };
        let is_certain = !matches!(link.style, LinkStyle::Ref | LinkStyle::Path);
        Some(if is_certain {
            parsed
        } else {
            LinkTarget { if_missing: IfMissing::NoReference, ..parsed }
        })
    }

    fn if_missing(&self, link: &Link, parsed: &LinkTarget) -> IfMissing {
        let path = asked_path(parsed);
        let address = paths::inside(PUBLIC, path).unwrap_or(path.trim_end_matches("/index"));
        let has_dynamic_route =
            |folder: &str| self.project.list(folder).iter().any(|name| name.contains('['));
        if link.style.is_include() {
            IfMissing::Broken
        } else if is_redirected_by_host(&self.project, PUBLIC, address) {
            IfMissing::Served
        } else if parsed.kind == TargetKind::Page
            && (self.config.routes.are_computed
                || paths::with_folders(path).skip(1).chain([""]).any(has_dynamic_route))
            || link.role != LinkRole::Embed
                && ["rss", "xml", "txt"].contains(&paths::extension(path))
        {
            IfMissing::Unchecked(Doubt::Plugin)
        } else {
            IfMissing::Broken
        }
    }

    fn targets(&self, from: Node<'_>, link: &Link, to: Destination<'_>) -> Option<Vec<String>> {
        let file = source_path(to);
        let way_from = |folder: &str| {
            Some(paths::relative(
                &self.project.in_project(folder)?,
                &self.project.in_project(file)?,
            ))
        };
        if let Some(include) = Include::of(link) {
            let (base, alias) = Self::include_base(from, &include);
            return Some(vec![include.with_path(&format!("{alias}{}", way_from(base)?))]);
        }
        let (href, base) = (Href::parse(&link.target)?, self.base(from, link)?);
        let with_base = |address: &str| format!("{}/{address}", self.written_base(link, &href));
        let address = match (to, paths::inside(PUBLIC, file)) {
            _ if link.style == LinkStyle::Ref => {
                paths::folder(&self.config.routes.of(&paths::join(file, "index.md"))).to_owned()
                    + if href.path.ends_with('/') { "/" } else { "" }
            }
            (Destination::Page(page), _) => {
                let route = paths::without_extension(page.address);
                // The build adds `.html` only to a link in Markdown, and the link has shown no habit.
                let was_folder = ["", ".", ".."].contains(&paths::name(&href.path));
                let is_raw = link.style == LinkStyle::Html && link.role == LinkRole::Link;
                let usual = match link.style {
                    LinkStyle::Markdown if href.path.is_empty() => ".md",
                    _ if is_raw && was_folder && paths::name(route) != "index" => ".html",
                    _ => "",
                };
                match [".md", ".html"]
                    .into_iter()
                    .find(|ending| href.path.ends_with(ending))
                    .unwrap_or(usual)
                {
                    "" if paths::name(route) == "index" => {
                        route.trim_end_matches("index").to_owned()
                    }
                    "" if href.path.is_empty() => page.address.to_owned(),
                    ending => format!("{route}{ending}"),
                }
            }
            (_, Some(served)) if link.role == LinkRole::Embed => {
                return Some(vec![format!("/{}{}", paths::encode(served), href.rest)]);
            }
            (_, Some(served)) => served.to_owned(),
            (_, None) if !href.is_absolute() => {
                // In HTML, the bundler takes a path without a dot before it for a package.
                let way = way_from(base)?;
                let needs_dot = link.style == LinkStyle::Html && !paths::is_above_top(&way);
                return Some(vec![href.with_path(&if needs_dot {
                    format!("./{way}")
                } else {
                    way
                })]);
            }
            (_, None) => file.to_owned(),
        };
        Some(vec![address_from(&href, paths::folder(from.address), &with_base(&address))])
    }

    fn is_fixed_folder(&self, folder: &str) -> bool {
        folder == PUBLIC || self.config.languages.all().iter().any(|one| one.folder == folder)
    }

    /// Only a picture is taken from beside its page.
    fn attachment_place(&self, _page_path: &str, name: &str) -> Option<AttachmentPlace> {
        (!wikismith_wiki::is_picture(name)).then(|| AttachmentPlace::served(PUBLIC.to_owned(), ""))
    }

    fn site_files(&self) -> Option<&dyn SiteFiles> {
        Some(&self.config.sidebars)
    }

    fn site_url(&self) -> Option<&SiteUrl> {
        Some(&self.config.url)
    }

    fn languages(&self) -> Option<&Languages> {
        Some(&self.config.languages)
    }
}
