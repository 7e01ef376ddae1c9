//! Docusaurus: a link that ends in `.md` or `.mdx` names a file, and other links are addresses.

mod config;
mod ids;
mod sidebars;

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::markdown::Markdown;
use wikismith_markup::{Link, LinkRole, LinkStyle};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{Destination, Doubt, IfMissing, LinkTarget, Node, Result, TargetKind};

use self::config::Config;
pub(crate) use self::config::markers;
use crate::builder::{
    Builder, SiteUrl, aim_of, any_file, asked_path, served_at, shortest_url, source_path, url_key,
};
use crate::coverage::Coverage;
use crate::includes::Include;
use crate::languages::Languages;
use crate::project::Project;
use crate::site_files::SiteFiles;

pub(crate) const COVERAGE: Coverage = Coverage {
    marker: "`docusaurus.config.*`",
    links: "A source file if it ends in `.md` or `.mdx`, else an address that follows `id` and `slug`",
    includes: "`import`, `export … from`, `require`",
    navigation: "Sidebars, `_category_`, the navbar and footer",
    translations: "`i18n/`",
    redirects: "`redirects`, with plugin-client-redirects",
    unchecked: "A missing address outside the docs, a generated index, and an import without an ending",
    unseen: "Released versions, which are left alone",
};

const SITE_ALIAS: &str = "@site/";

#[derive(Debug)]
pub(crate) struct Docusaurus {
    project: Project,
    config: Config,
}

/// How Docusaurus reads a link.
#[derive(PartialEq, Eq)]
enum Form {
    /// A page's source, an image, a download or an import.
    File,
    Url,
}

impl Docusaurus {
    pub fn new(project: Project) -> Result<Self> {
        Ok(Self { config: Config::read(&project)?, project })
    }

    fn route(&self) -> &str {
        self.config.route.as_deref().unwrap_or("docs")
    }

    /// The path that a translation's page has. Any other file keeps its own.
    fn original(&self, path: &str) -> String {
        self.config.languages.locate(path).map_or_else(|| path.to_owned(), |file| file.path)
    }

    /// The folder of the address at which a relative one starts. `None` outside the docs.
    fn address_base(&self, from: Node<'_>) -> Option<String> {
        self.config
            .languages
            .locate(from.path)
            .map(|_| paths::join(self.route(), paths::folder(from.address)))
    }

    fn form(link: &Link, href: &Href<'_>) -> Form {
        let extension = paths::extension(&href.path);
        let is_file = href.path.is_empty()
            || extension.starts_with(char::is_alphabetic) && extension != "html";
        let is_read =
            link.style == LinkStyle::Markdown || href.is_absolute() && !extension.starts_with("md");
        if is_file && is_read { Form::File } else { Form::Url }
    }

    /// The page that a sidebar, the navbar or front matter names by its id.
    fn parse_id(&self, from: Node<'_>, link: &Link) -> LinkTarget {
        // In a folder's own settings, an id may also start at that folder.
        let is_in_docs = link.role == LinkRole::Entry && !paths::is_above_top(from.path);
        let beside = is_in_docs.then(|| {
            paths::join(&self.config.ids.without_numbers(paths::folder(from.path)), &link.target)
        });
        let keys = beside.iter().chain([&link.target]).map(|id| id_key(id)).collect();
        let is_certain = link.style == LinkStyle::Ref && !self.is_source(from.path);
        let if_missing = if is_certain { IfMissing::Broken } else { IfMissing::NoReference };
        LinkTarget { keys, if_missing, ..LinkTarget::default() }
    }

    fn parse_import(&self, from: Node<'_>, import: &Include<'_>) -> LinkTarget {
        let file = match import.path.strip_prefix(SITE_ALIAS) {
            Some(path) => self.project.below_home(path),
            None => paths::join(paths::folder(from.path), import.path),
        };
        let mut aim = import.aim(Vec::from_iter(self.project.shortest(&file)));
        // A bundler tries several endings for a path that has none of its own.
        if !self.extensions().contains(&paths::extension(import.path)) {
            let endings = [".js", ".jsx", ".ts", ".tsx"].map(|ending| format!("{file}{ending}"));
            aim.files.extend(endings.iter().filter_map(|path| self.project.shortest(path)));
            aim.if_missing = IfMissing::Unchecked(Doubt::Bundler);
        }
        aim
    }

    fn parse_address(
        &self,
        from: Node<'_>,
        href: &Href<'_>,
        aim: LinkTarget,
    ) -> Option<LinkTarget> {
        let base = self.address_base(from).or(href.is_absolute().then(String::new))?;
        let whole = href.from(&base);
        let whole = paths::inside(&self.config.url.path, &whole)
            .filter(|_| href.is_absolute())
            .unwrap_or(&whole);
        let within = paths::inside(self.route(), whole);
        let mut keys = Vec::from_iter(within.map(url_key));
        let is_guess = self.config.route.is_none() && href.is_absolute();
        keys.extend(is_guess.then(|| url_key(whole)));
        // The site has more than its docs: a blog, and pages of its own.
        let if_missing = if within.is_none() || is_guess {
            IfMissing::Unchecked(Doubt::Elsewhere)
        } else {
            IfMissing::Broken
        };
        let files =
            self.config.static_folders.iter().map(|folder| paths::join(folder, whole)).collect();
        Some(LinkTarget { keys, files, if_missing, ..aim })
    }

    /// The files that a link may mean, best first.
    fn files(&self, from: Node<'_>, href: &Href<'_>) -> Vec<String> {
        let (path, in_site) = (&*href.path, |path: &str| self.project.below_home(path));
        let is_page = self.extensions().contains(&paths::extension(path));
        // A translation's links to pages are those of its original, since the two move together.
        let own = if is_page { self.original(from.path) } else { from.path.to_owned() };
        let here = href.from(paths::folder(&own));
        let candidates = match path.strip_prefix(SITE_ALIAS) {
            Some(path) => vec![in_site(path)],
            None if href.is_absolute() && is_page => vec![here, in_site(path)],
            None if href.is_absolute() => {
                self.config.static_folders.iter().map(|folder| paths::join(folder, path)).collect()
            }
            None if is_page && !path.starts_with('.') => vec![here, href.from(""), in_site(path)],
            None => vec![here],
        };
        candidates.iter().filter_map(|path| self.project.shortest(path)).collect()
    }
}

fn id_key(id: &str) -> String {
    format!("id:{id}")
}

impl Builder for Docusaurus {
    fn markdown(&self) -> Markdown {
        Markdown::MDX
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md", "mdx"]
    }

    fn address(&self, path: &str, metadata: &Metadata) -> String {
        self.config.ids.address(&self.original(path), metadata)
    }

    fn builder_id(&self, path: &str, metadata: &Metadata) -> String {
        self.config.ids.id(path, metadata)
    }

    fn keys(&self, page: Node<'_>, _metadata: &Metadata) -> Vec<String> {
        vec![url_key(page.address), id_key(page.builder_id)]
    }

    fn is_published(&self, path: &str, metadata: &Metadata) -> bool {
        !path.split('/').any(|name| name.starts_with('_') || name == "..")
            && metadata.text("draft") != Some("true")
    }

    fn base<'a>(&self, from: Node<'a>, link: &Link) -> Option<&'a str> {
        let href = Href::parse(&link.target).filter(|href| !href.path.starts_with(SITE_ALIAS))?;
        match link.style {
            LinkStyle::Ref | LinkStyle::Path => None,
            _ if link.role == LinkRole::Entry => None,
            LinkStyle::Include(_) => Some(paths::folder(from.path)),
            _ if Self::form(link, &href) == Form::File => Some(paths::folder(from.path)),
            _ => Some(paths::folder(from.address)),
        }
    }

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        if matches!(link.style, LinkStyle::Ref | LinkStyle::Path) {
            return Some(self.parse_id(from, link));
        } else if link.role == LinkRole::Entry {
            // It is the folder whose pages a sidebar lists.
            let files = vec![paths::join("", &link.target)];
            return Some(LinkTarget { kind: TargetKind::File, files, ..LinkTarget::default() });
        } else if let Some(import) = Include::of(link) {
            return Some(self.parse_import(from, &import));
        }
        let href = Href::parse(&link.target)?;
        let parsed = match Self::form(link, &href) {
            Form::File => any_file(self.files(from, &href), aim_of(link, &href)),
            Form::Url => self.parse_address(from, &href, aim_of(link, &href))?,
        };
        // A translation has headings of its own, and is built only while its page is there.
        let is_translation = self.original(from.path) != from.path;
        Some(if is_translation {
            LinkTarget { fragment: None, if_missing: IfMissing::NoReference, ..parsed }
        } else {
            parsed
        })
    }

    fn if_missing(&self, link: &Link, parsed: &LinkTarget) -> IfMissing {
        let path = asked_path(parsed);
        let top = path.split('/').next().unwrap_or_default();
        let is_address = parsed.keys.first().is_some_and(|key| *key == url_key(path));
        let is_own_page = || {
            let page = self
                .project
                .below_home(&paths::join("src/pages", &paths::join(self.route(), path)));
            let mut names = self.project.list(paths::folder(&page)).into_iter();
            path.is_empty()
                || names.any(|name| paths::without_extension(&name) == paths::name(&page))
        };
        let served =
            |address: &String| address == path || *address == paths::join(self.route(), path);
        if !is_address || link.style.is_include() {
            IfMissing::Broken
        } else if self.config.served.iter().any(served) {
            IfMissing::Served
        } else if path.contains("category/") || top == "tags" {
            IfMissing::Unchecked(Doubt::Plugin)
        } else if self
            .config
            .other_routes
            .iter()
            .any(|route| paths::inside(route, &paths::join(self.route(), path)).is_some())
            || is_own_page()
        {
            IfMissing::Unchecked(Doubt::Elsewhere)
        } else {
            IfMissing::Broken
        }
    }

    fn targets(&self, from: Node<'_>, link: &Link, to: Destination<'_>) -> Option<Vec<String>> {
        let file = source_path(to);
        if matches!(link.style, LinkStyle::Ref | LinkStyle::Path) {
            let Destination::Page(page) = to else { return None };
            return Some(vec![page.builder_id.to_owned()]);
        } else if link.role == LinkRole::Entry {
            return Some(vec![file.to_owned()]);
        }
        let in_site = paths::relative(&self.project.marker.home, &self.project.in_project(file)?);
        let way_from = |path: &str| {
            Some(paths::relative(
                &self.project.in_project(paths::folder(path))?,
                &self.project.in_project(file)?,
            ))
        };
        if let Some(import) = Include::of(link) {
            let way = if import.path.starts_with(SITE_ALIAS) {
                format!("{SITE_ALIAS}{in_site}")
            } else {
                way_from(from.path)?
            };
            let short = Some(paths::without_extension(&way))
                .filter(|_| paths::extension(import.path) != paths::extension(&way));
            return Some(
                short.into_iter().chain([&*way]).map(|way| import.with_path(way)).collect(),
            );
        }
        let href = Href::parse(&link.target)?;
        if href.path.starts_with(SITE_ALIAS) {
            return Some(vec![href.with_path(&format!("{SITE_ALIAS}{in_site}"))]);
        }
        let has_prefix =
            href.is_absolute() && paths::inside(&self.config.url.path, &href.from("")).is_some();
        let (base, prefix) = (
            self.address_base(from).unwrap_or_default(),
            if has_prefix { &*self.config.url.path } else { "" },
        );
        let in_static =
            self.config.static_folders.iter().find_map(|folder| paths::inside(folder, file));
        let mut targets = Vec::from_iter(in_static.map(|path| href.leading_to(&base, path)));
        if Self::form(link, &href) == Form::File {
            let own = if matches!(to, Destination::Page(_)) {
                self.original(from.path)
            } else {
                from.path.to_owned()
            };
            targets.push(if href.is_absolute() {
                href.leading_to("", file)
            } else {
                href.with_path(&way_from(&own)?)
            });
        } else if href.is_absolute()
            && paths::inside(&paths::join(prefix, self.route()), &href.from("")).is_none()
        {
            targets.push(href.leading_to("", served_at(to)));
        } else {
            targets.push(href.leading_to(
                &base,
                &paths::join(&paths::join(prefix, self.route()), served_at(to)),
            ));
        }
        Some(targets)
    }

    fn site_files(&self) -> Option<&dyn SiteFiles> {
        Some(&self.config.sidebars)
    }

    fn site_url(&self) -> Option<&SiteUrl> {
        Some(&self.config.url)
    }

    fn served_path(&self, page: Node<'_>) -> Option<String> {
        Some(paths::join(self.route(), shortest_url(page.address)))
    }

    fn languages(&self) -> Option<&Languages> {
        Some(&self.config.languages)
    }

    fn is_source(&self, path: &str) -> bool {
        let is_in = |folder| paths::inside(&self.project.below_home(folder), path).is_some();
        self.extensions().contains(&paths::extension(path))
            && ["src", "blog", "i18n"].into_iter().any(is_in)
    }

    fn is_copy(&self, folder: &str) -> bool {
        let name = paths::name(folder);
        name.ends_with("versioned_docs")
            || name.ends_with("versioned_sidebars")
            || name.starts_with("version-") && folder.contains("i18n/")
    }
}
