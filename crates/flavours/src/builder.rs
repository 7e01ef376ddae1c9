//! What each flavour must say about itself, and the helpers that they share.

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::markdown::Markdown;
use wikismith_markup::{Anchor, Link, LinkRole};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{Destination, FileEdit, LinkTarget, Node, Strictness, TargetKind};

/// A file or folder that moves: its old path and its new one.
pub(crate) type Move = (String, String);

/// One flavour's rules. Every path starts at the folder that the builder takes its pages from.
/// Where a method has a namesake in [`LinkRules`](wikismith_wiki::LinkRules), it is explained there.
pub(crate) trait Builder: Send + Sync {
    fn markdown(&self) -> Markdown;

    /// The extensions of pages. A new page gets the first.
    fn extensions(&self) -> &'static [&'static str];

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget>;

    /// Targets that may lead to `to`, in the form that `link` has.
    fn targets(&self, from: Node<'_>, link: &Link, to: Destination<'_>) -> Option<Vec<String>>;

    /// The folder at which a relative link starts. `None` if the link is no path.
    fn base<'a>(&self, from: Node<'a>, _link: &Link) -> Option<&'a str> {
        Some(paths::folder(from.path))
    }

    fn keys(&self, page: Node<'_>, _metadata: &Metadata) -> Vec<String> {
        vec![file_key(page.path), url_key(page.address)]
    }

    fn address(&self, path: &str, _metadata: &Metadata) -> String {
        path.to_owned()
    }

    fn is_published(&self, _path: &str, _metadata: &Metadata) -> bool {
        true
    }

    /// The path of the page that lists all others.
    fn listing(&self) -> Option<&'static str> {
        None
    }

    fn anchor_names(&self, anchor: &Anchor) -> Vec<String> {
        vec![anchor.id.clone()]
    }

    fn anchor_key(&self, fragment: &str) -> String {
        fragment.to_owned()
    }

    fn strictness(&self) -> Strictness {
        Strictness::Site
    }

    fn title_place(&self) -> TitlePlace {
        TitlePlace::Either
    }

    /// The changes to other files than pages that these moves call for.
    fn navigation(&self, _moves: &[Move]) -> Vec<FileEdit> {
        Vec::new()
    }

    /// The files that may name a page in a way that we cannot repair.
    fn unrepairable_files(&self) -> Vec<String> {
        Vec::new()
    }

    /// The words by which those files would name the page or folder at `path`.
    fn mentions(&self, path: &str) -> Vec<String> {
        vec![paths::without_extension(path).to_owned()]
    }

    /// Where a new file of the page at `page_path` goes. By default, into a folder beside it.
    fn attachment_place(&self, _page_path: &str) -> Option<AttachmentPlace> {
        None
    }

    /// Whether Markdown files outside the folder link to its pages.
    fn is_linked_from_outside(&self) -> bool {
        false
    }
}

pub(crate) enum AttachmentPlace {
    /// The page reaches this folder by a relative path.
    Folder(String),
    /// The site serves this folder at its root.
    Served(String),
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
    let is_page = is_version || ["", "html", "md", "mdx", "markdown"].contains(&&*extension);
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
