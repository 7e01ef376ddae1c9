//! A folder of pages under one flavour's rules, in the terms of the wiki crate.
//!
//! A wiki's paths start at its own folder, and a builder's at the folder of its pages. The two are
//! nearly always the same, and this file translates where they are not.

use std::borrow::Cow;

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::markdown::Markdown;
use wikismith_markup::{Anchor, Link, Syntax};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{
    Destination, IfMissing, Layout, LinkRules, LinkTarget, Node, PageId, Spelling, Strictness,
};
use xxhash_rust::xxh3::xxh3_64;

use crate::builder::{Builder, TitlePlace, source_path};
use crate::flavour::Flavour;
use crate::project::Project;

/// It is the wiki's [`Layout`], its [`LinkRules`] and its
/// [`Conventions`](wikismith_wiki::Conventions).
pub struct Site {
    flavour: Flavour,
    pub(crate) builder: Box<dyn Builder>,
    pub(crate) project: Project,
    /// The wiki's folder, from the project's root.
    pub(crate) folder: String,
    fingerprint: u64,
}

impl Site {
    pub(crate) fn new(
        flavour: Flavour,
        builder: Box<dyn Builder>,
        project: Project,
        folder: String,
    ) -> Self {
        let fingerprint = xxh3_64(format!("{flavour} {folder} {:?}", project.marker).as_bytes());
        Self { flavour, builder, project, folder, fingerprint }
    }

    pub fn flavour(&self) -> Flavour {
        self.flavour
    }

    pub(crate) fn builder_path<'a>(&self, wiki_path: &'a str) -> Cow<'a, str> {
        if self.folder == self.project.marker.top {
            return wiki_path.into();
        }
        self.project.below_root(&paths::join(&self.folder, wiki_path)).into()
    }

    pub(crate) fn wiki_path(&self, builder_path: String) -> String {
        if self.folder == self.project.marker.top {
            return builder_path;
        }
        paths::relative(&self.folder, &paths::join(&self.project.marker.top, &builder_path))
    }

    pub(crate) fn is_page_file(&self, path: &str) -> bool {
        let given = paths::extension(path);
        self.builder.extensions().iter().any(|known| given.eq_ignore_ascii_case(known))
    }

    /// A file's path without its extension. That stays where another file could have the same id.
    pub(crate) fn id_of<'a>(&self, path: &'a str) -> &'a str {
        let stem = paths::without_extension(path);
        let is_usual = self.builder.extensions().contains(&paths::extension(path));
        if is_usual && !self.is_page_file(stem) { stem } else { path }
    }
}

impl Layout for Site {
    fn page_of(&self, path: &str) -> Option<PageId> {
        let is_foreign =
            path.split('/').any(|name| name.starts_with('.') || name == "node_modules");
        PageId::new(self.id_of(path)).ok().filter(|_| self.is_page_file(path) && !is_foreign)
    }

    fn files_of(&self, id: &PageId) -> Vec<String> {
        if self.is_page_file(id.as_str()) {
            return vec![id.to_string()];
        }
        self.builder.extensions().iter().map(|extension| format!("{id}.{extension}")).collect()
    }

    fn syntax(&self, path: &str) -> Syntax {
        let markdown = self.builder.markdown();
        let is_mdx = paths::extension(path) == "mdx";
        Syntax::MarkdownWith(if is_mdx { Markdown::MDX } else { markdown })
    }

    fn title(&self, id: &PageId, text: &str) -> String {
        let (syntax, place) = (self.syntax(id.as_str()), self.builder.title_place());
        let metadata = syntax.metadata(text);
        let needs_heading = place != TitlePlace::FileName && metadata.text("title").is_none();
        let heading = if needs_heading { syntax.title(text) } else { None };
        LinkRules::title(self, id, metadata.text("title"), heading.as_deref())
    }
}

impl LinkRules for Site {
    fn title(&self, id: &PageId, front_matter: Option<&str>, heading: Option<&str>) -> String {
        let given = front_matter.or(heading).filter(|title| !title.is_empty());
        let given = given.filter(|_| self.builder.title_place() != TitlePlace::FileName);
        given.unwrap_or(paths::name(id.as_str())).trim().to_owned()
    }

    fn page_keys(&self, page: Node<'_>, metadata: &Metadata) -> Vec<String> {
        self.builder.keys(Node { path: &self.builder_path(page.path), ..page }, metadata)
    }

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        let mut parsed =
            self.builder.parse_link(Node { path: &self.builder_path(from.path), ..from }, link)?;
        parsed.files = parsed.files.into_iter().map(|path| self.wiki_path(path)).collect();
        // A wiki that is only a part of a site cannot see the site's other pages.
        let is_part = paths::inside(&self.project.marker.top, &self.folder)
            .is_some_and(|rest| !rest.is_empty());
        if is_part && parsed.if_missing == IfMissing::Broken {
            parsed.if_missing = IfMissing::Doubtful;
        }
        Some(parsed)
    }

    fn spellings(
        &self,
        from: Node<'_>,
        link: &Link,
        _key: &str,
        to: Destination<'_>,
    ) -> Vec<Spelling> {
        let (from_path, path) = (self.builder_path(from.path), self.builder_path(source_path(to)));
        let to = match to {
            Destination::Page(page) => Destination::Page(Node { path: &path, ..page }),
            Destination::File(_) => Destination::File(&path),
        };
        let targets = self.builder.targets(Node { path: &from_path, ..from }, link, to);
        targets.into_iter().flatten().map(Spelling::Target).collect()
    }

    fn rebase(&self, from: Node<'_>, to: Node<'_>, link: &Link) -> Option<String> {
        let base = |page: Node<'_>| {
            let path = self.builder_path(page.path);
            self.builder.base(Node { path: &path, ..page }, link).map(str::to_owned)
        };
        Href::parse(&link.target)?.rebased(&base(from)?, &base(to)?)
    }

    fn address(&self, path: &str, metadata: &Metadata) -> String {
        self.builder.address(&self.builder_path(path), metadata)
    }

    fn is_published(&self, path: &str, metadata: &Metadata) -> bool {
        let path = self.builder_path(path);
        !paths::is_above_top(&path) && self.builder.is_published(&path, metadata)
    }

    fn listing(&self) -> Option<PageId> {
        self.page_of(&self.wiki_path(self.builder.listing()?.to_owned()))
    }

    fn anchor_names(&self, anchor: &Anchor) -> Vec<String> {
        self.builder.anchor_names(anchor)
    }

    fn anchor_key(&self, fragment: &str) -> String {
        self.builder.anchor_key(fragment)
    }

    fn strictness(&self) -> Strictness {
        self.builder.strictness()
    }

    fn fingerprint(&self) -> u64 {
        self.fingerprint
    }
}
