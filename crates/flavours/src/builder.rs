//! What each flavour must say about itself, and the helpers that they share.

use std::fmt::Debug;

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::markdown::Markdown;
use wikismith_markup::sphinx::name_anchor;
use wikismith_markup::{Anchor, Link, LinkRole, LinkStyle, Survey, Syntax};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{Destination, IfMissing, LinkTarget, Node, Strictness, TargetKind};

use crate::languages::Languages;
use crate::project::Project;
use crate::site_files::SiteFiles;

/// One flavour's rules. Every path starts at the folder that the builder takes its pages from.
/// Where a method has a namesake in [`LinkRules`](wikismith_wiki::LinkRules), it is explained there.
/// Its `Debug` text must show all the settings that it goes by.
pub(crate) trait Builder: Debug + Send + Sync {
    fn markdown(&self) -> Markdown;

    /// The extensions of pages. A new page gets the first.
    fn extensions(&self) -> &'static [&'static str];

    /// The syntax of a page with one of those.
    fn syntax(&self, path: &str) -> Syntax {
        Syntax::MarkdownWith(if paths::extension(path) == "mdx" {
            Markdown::MDX
        } else {
            self.markdown()
        })
    }

    /// Whether it makes pages of files with this other extension, whose syntax it has no rules for.
    fn builds(&self, _extension: &str) -> bool {
        false
    }

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget>;

    /// Targets that may lead to `to`, in the form that `link` has.
    fn targets(&self, from: Node<'_>, link: &Link, to: Destination<'_>) -> Option<Vec<String>>;

    /// The folder at which a relative link starts. `None` if the link is no path.
    fn base<'a>(&self, from: Node<'a>, _link: &Link) -> Option<&'a str> {
        Some(paths::folder(from.path))
    }

    /// Every page also answers to its [`file_key`].
    fn keys(&self, page: Node<'_>, _metadata: &Metadata) -> Vec<String> {
        vec![url_key(page.address)]
    }

    fn keys_of_text(&self, _page: Node<'_>, _survey: &Survey) -> Vec<String> {
        Vec::new()
    }

    fn matches(&self, _from: Node<'_>, _pattern: &Link, _path: &str) -> bool {
        false
    }

    fn model_link(&self) -> (LinkStyle, &'static str) {
        (LinkStyle::Markdown, "page.md")
    }

    fn address(&self, path: &str, _metadata: &Metadata) -> String {
        path.to_owned()
    }

    fn builder_id(&self, _path: &str, _metadata: &Metadata) -> String {
        String::new()
    }

    fn is_published(&self, path: &str, _metadata: &Metadata) -> bool {
        !paths::is_above_top(path)
    }

    /// The path of the page that lists all others.
    fn listing(&self) -> Option<&'static str> {
        None
    }

    /// The path of the page that is the navigation, whether or not only listed pages are built.
    fn navigation_page(&self) -> Option<&str> {
        self.listing()
    }

    /// The path of the page at which the navigation starts, where any page can list others.
    fn root_page(&self) -> Option<&str> {
        None
    }

    /// How the page `lister` would list the one at `path`, if some page has to.
    fn entry_in_page(&self, _lister: &str, _path: &str, _metadata: &Metadata) -> Option<String> {
        None
    }

    /// The keys of front matter that a new page takes from its neighbours.
    fn shared_keys(&self) -> &'static [&'static str] {
        &[]
    }

    /// The start of a file's name that has to stay when its page gets another title.
    fn name_prefix<'a>(&self, _path: &'a str) -> &'a str {
        ""
    }

    /// The extensions of the files that are neither pages nor settings, and may hold references.
    fn text_types(&self) -> &'static [&'static str] {
        &[]
    }

    /// The references in such a file. `None` for any other.
    fn text_links(&self, _path: &str, _text: &str) -> Option<Vec<Link>> {
        None
    }

    fn hidden_by(&self, _path: &str) -> Vec<String> {
        Vec::new()
    }

    fn may_generate_anchor(&self, _fragment: &str) -> bool {
        false
    }

    fn anchor_names(&self, anchor: &Anchor) -> Vec<String> {
        vec![anchor.id.clone()]
    }

    fn anchor_key(&self, fragment: &str) -> String {
        fragment.to_owned()
    }

    fn find_anchor(&self, anchors: &[Anchor], fragment: &str) -> Option<usize> {
        let key = self.anchor_key(fragment);
        anchors.iter().position(|anchor| self.anchor_key(&anchor.id) == key)
    }

    fn longer_anchor_names(
        &self,
        _anchors: &[Anchor],
        _position: usize,
        _like: &str,
    ) -> Vec<String> {
        Vec::new()
    }

    fn strictness(&self) -> Strictness {
        Strictness::Site
    }

    fn title_place(&self) -> TitlePlace {
        TitlePlace::Either
    }

    /// `parsed` is what [`Builder::parse_link`] makes of the link.
    fn if_missing(&self, _link: &Link, _parsed: &LinkTarget) -> IfMissing {
        IfMissing::Broken
    }

    /// Its navigation and its redirects.
    fn site_files(&self) -> Option<&dyn SiteFiles> {
        None
    }

    fn site_url(&self) -> Option<&SiteUrl> {
        None
    }

    /// Folders below the site's address, such as `latest`, in which the pages are served too.
    fn version_aliases(&self) -> &[String] {
        &[]
    }

    /// The path of a page's address below that of the site. `None` where pages are only files.
    fn served_path(&self, page: Node<'_>) -> Option<String> {
        Some(shortest_url(page.address).to_owned())
    }

    /// Whether the site fails to build with a translation whose original is gone.
    fn needs_originals(&self) -> bool {
        false
    }

    /// The old addresses that the page's front matter redirects, in a form that holds on any page.
    fn aliases(&self, _path: &str, _metadata: &Metadata) -> Vec<String> {
        Vec::new()
    }

    /// The key that holds those.
    fn alias_key(&self) -> &'static str {
        "aliases"
    }

    fn languages(&self) -> Option<&Languages> {
        None
    }

    /// Whether the builder reads this Markdown file outside the pages' folder, as it may a translation.
    fn is_source(&self, _path: &str) -> bool {
        false
    }

    /// Whether this folder outside the pages' one holds a copy of them, whose paths are its own.
    fn is_copy(&self, _folder: &str) -> bool {
        false
    }

    fn is_fixed_folder(&self, _folder: &str) -> bool {
        false
    }

    /// Whether the folder is one page with its files, so that no other page in it is built.
    fn is_bundle(&self, _folder: &str) -> bool {
        false
    }

    /// The files that belong to the page at `path` alone, each with the path that it needs once the
    /// page is at `new_path`.
    fn own_files(&self, _path: &str, _new_path: &str) -> Vec<(String, String)> {
        Vec::new()
    }

    /// Where a new file of the page at `page_path` goes. By default, into a folder beside it.
    fn attachment_place(&self, _page_path: &str, _name: &str) -> Option<AttachmentPlace> {
        None
    }
}

pub(crate) enum AttachmentPlace {
    /// The page reaches this folder by a relative path.
    Folder(String),
    /// The site serves this folder, and a link has the file's name between `before` and `after`.
    Served { folder: String, before: String, after: &'static str },
}

impl AttachmentPlace {
    /// A folder whose files the site serves below `base`.
    pub fn served(folder: String, base: &str) -> Self {
        Self::Served { folder, before: format!("/{base}/").replace("//", "/"), after: "" }
    }
}

/// Where a flavour takes a page's title from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TitlePlace {
    FileName,
    FrontMatter,
    Heading,
    /// The front matter, or else the first heading.
    Either,
}

/// Where a site is published.
#[derive(Debug, Default)]
pub(crate) struct SiteUrl {
    /// It is empty where the settings name none.
    pub host: String,
    /// Such as `docs` in `https://example.com/docs/`.
    pub path: String,
}

impl SiteUrl {
    pub fn parse(address: &str) -> Self {
        let (host, path) = match address.split_once("//") {
            Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
            None => ("", address),
        };
        Self { host: host.to_lowercase(), path: path.trim_matches('/').to_owned() }
    }
}

pub(crate) fn file_key(path: &str) -> String {
    format!("file:{path}")
}

pub(crate) fn url_key(address: &str) -> String {
    format!("url:{}", shortest_url(address))
}

/// An address without the `index.html` and the `/` that a web server adds by itself.
pub(crate) fn shortest_url(address: &str) -> &str {
    let is_index = paths::name(address) == "index.html";
    if is_index { paths::folder(address) } else { address }.trim_matches('/')
}

/// The start of a [`LinkTarget`]: the fragment, and whether the destination looks like a page or a file.
pub(crate) fn aim_of(link: &Link, href: &Href<'_>) -> LinkTarget {
    let extension = paths::extension(&href.path).to_lowercase();
    let is_version = extension.starts_with(|c: char| c.is_ascii_digit());
    let is_page =
        is_version || ["", "html"].contains(&&*extension) || paths::is_markdown(&href.path);
    let kind = match (href.path.is_empty(), is_page && link.role != LinkRole::Embed) {
        (true, _) => TargetKind::OwnPage,
        (false, true) => TargetKind::Page,
        (false, false) => TargetKind::File,
    };
    LinkTarget { kind, fragment: href.fragment(), ..LinkTarget::default() }
}

/// The path of a page's or a file's source.
pub(crate) fn source_path(to: Destination<'_>) -> &str {
    match to {
        Destination::Page(page) => page.path,
        Destination::File(path) => path,
    }
}

/// Where the built site has a page or a file.
pub(crate) fn served_at(to: Destination<'_>) -> &str {
    match to {
        Destination::Page(page) => shortest_url(page.address),
        Destination::File(path) => path,
    }
}

/// `href`, made fit to name a file where it named a folder or nothing.
pub(crate) fn to_a_file<'a>(href: &Href<'a>) -> Href<'a> {
    Href { path: href.path.trim_end_matches('/').to_owned(), rest: href.rest }
}

/// A link's destination. Only in settings and front matter is a path not percent-encoded.
pub(crate) fn href_of(link: &Link) -> Option<Href<'_>> {
    let href = Href::parse(&link.target)?;
    if link.style != LinkStyle::Path {
        return Some(href);
    }
    let (path, rest) = link.target.split_at(link.target.find('#').unwrap_or(link.target.len()));
    Some(Href { path: path.to_owned(), rest })
}

/// A target in the form of `link` that leads from `folder` to `path`.
pub(crate) fn leading_to(link: &Link, folder: &str, path: &str) -> Option<String> {
    let href = href_of(link)?;
    if link.style != LinkStyle::Path {
        return Some(href.leading_to(folder, path));
    }
    Some(paths::decode(&Href { rest: "", ..href.clone() }.leading_to(folder, path)) + href.rest)
}

/// What a link asks for that names one of these files, whether or not that is a page.
pub(crate) fn any_file(files: Vec<String>, aim: LinkTarget) -> LinkTarget {
    LinkTarget { keys: files.iter().map(|path| file_key(path)).collect(), files, ..aim }
}

/// The path that a link has asked for first: a source's, or an address.
pub(crate) fn asked_path(parsed: &LinkTarget) -> &str {
    let of_key = parsed.keys.first().and_then(|key| Some(key.split_once(':')?.1));
    of_key.or(parsed.files.first().map(String::as_str)).unwrap_or_default()
}

/// What a reference of reStructuredText asks for that names a heading or a target of its own page.
pub(crate) fn by_name(link: &Link) -> LinkTarget {
    LinkTarget::own_page(Some(name_anchor(&link.target)))
}

/// A destination that leads from `folder` to `address`. It is absolute or relative as `like` is, and
/// ends in a `/` where the address does.
pub(crate) fn address_from(like: &Href<'_>, folder: &str, address: &str) -> String {
    let start =
        ["/", "./"].into_iter().find(|start| like.path.starts_with(start)).unwrap_or_default();
    let form = format!("{start}a{}", if address.ends_with('/') { "/" } else { "" });
    Href { path: form, rest: like.rest }.leading_to(folder, &paths::join("", address))
}

/// Whether the file `_redirects` in `folder`, which Netlify and Cloudflare read, sends this address on.
pub(crate) fn is_redirected_by_host(project: &Project, folder: &str, address: &str) -> bool {
    let rules = project.read(&paths::join(folder, "_redirects")).unwrap_or_default();
    let mut sources =
        rules.lines().filter_map(|line| line.split_whitespace().next()?.strip_prefix('/'));
    sources.any(|old| {
        old.trim_end_matches('/') == address
            || old.strip_suffix("/*").is_some_and(|start| paths::inside(start, address).is_some())
    })
}
