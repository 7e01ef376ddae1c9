//! A site whose builder we do not know. A link is good if any rule that builders commonly have
//! finds its target, and a move spells it anew by that same rule.

use unicode_normalization::UnicodeNormalization;
use wikismith_markup::front_matter::Metadata;
use wikismith_markup::markdown::Markdown;
use wikismith_markup::{Anchor, Link, LinkStyle};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{Destination, Doubt, IfMissing, LinkTarget, Node, TargetKind};

use crate::builder::{Builder, aim_of, file_key, shortest_url, source_path, to_a_file, url_key};
use crate::coverage::Coverage;
use crate::evidence::Habits;
use crate::github::GitHub;
use crate::obsidian::Obsidian;
use crate::project::Project;

pub(crate) const COVERAGE: Coverage = Coverage {
    marker: "That of another builder",
    links: "Whatever [a common rule](flavours.md#generic) resolves",
    includes: "",
    navigation: "",
    translations: "",
    redirects: "",
    unchecked: "A missing file from the site's root, and addresses where most follow no common rule",
    unseen: "Navigation and includes",
};

const INDEX_NAMES: [&str; 4] = ["index", "README", "readme", "_index"];
/// The keys of front matter that give a page an address.
const ADDRESS_KEYS: [&str; 3] = ["permalink", "slug", "url"];

#[derive(Debug)]
pub(crate) struct Generic {
    project: Project,
    habits: Habits,
    by_path: GitHub,
    by_name: Obsidian,
}

/// Where a link's path starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Start {
    /// At the page's folder, or for an absolute path at the pages' top.
    Here,
    /// At the page itself, which is served as a folder.
    BelowPage,
    /// At the pages' top, though the path is not absolute.
    Top,
    /// At the folder above the pages', since the site serves them below their folder's name.
    AboveTop,
    /// At the project's root.
    Root,
    /// At a folder of files that are served as they are, in the pages' folder or above it.
    Static(&'static str),
}

const STARTS: [Start; 9] = [
    Start::Here,
    Start::BelowPage,
    Start::Top,
    Start::AboveTop,
    Start::Root,
    Start::Static("public"),
    Start::Static("static"),
    Start::Static("../public"),
    Start::Static("../static"),
];

/// A page's path without its extension, or its folder if it is that one's index.
fn plain_address(path: &str) -> &str {
    let stem = paths::without_extension(path);
    if INDEX_NAMES.contains(&paths::name(stem)) { paths::folder(stem) } else { stem }
}

impl Generic {
    pub fn new(project: Project, habits: Habits) -> Self {
        let (by_path, by_name) = (GitHub(project.clone()), Obsidian(project.clone()));
        Self { project, habits, by_path, by_name }
    }

    /// The rules for a link of this form, best first, each as the folder that its path starts at.
    /// Their number and order depend only on what a respelled link keeps.
    fn bases(&self, from: Node<'_>, href: &Href<'_>) -> Vec<String> {
        let mut starts = STARTS.to_vec();
        if self.starts_below_page(href) {
            starts.swap(0, 1);
        }
        let base = |start| match (start, href.is_absolute()) {
            (Start::Here, false) => Some(paths::folder(from.path).to_owned()),
            (Start::BelowPage, false) if !self.is_source(&href.path) => {
                Some(from.address.trim_end_matches('/').to_owned())
            }
            (Start::Here, true) | (Start::Top, false) => Some(String::new()),
            (Start::AboveTop, true) => Some("..".to_owned()),
            (Start::Root, true) => Some(self.project.below_root("")),
            (Start::Static(folder), true) => Some(folder.to_owned()),
            _ => None,
        };
        starts.into_iter().filter_map(base).collect()
    }

    fn starts_below_page(&self, href: &Href<'_>) -> bool {
        href.path.ends_with('/') && !self.habits.serves_files
    }

    fn is_source(&self, path: &str) -> bool {
        self.extensions().contains(&paths::extension(path))
    }
}

impl Builder for Generic {
    fn markdown(&self) -> Markdown {
        Markdown { explicit_ids: true, ..Markdown::WIKI }
    }

    fn builds(&self, _extension: &str) -> bool {
        true
    }

    fn extensions(&self) -> &'static [&'static str] {
        self.by_path.extensions()
    }

    fn address(&self, path: &str, metadata: &Metadata) -> String {
        let given = ADDRESS_KEYS
            .iter()
            .filter_map(|key| metadata.text(key))
            .find(|own| own.starts_with('/') && !own.contains(['{', ':']));
        format!(
            "{}/",
            given.map_or(plain_address(path), |own| shortest_url(
                own.trim_end_matches("index.html")
            )
            .trim_end_matches(".html"))
        )
    }

    fn keys(&self, page: Node<'_>, metadata: &Metadata) -> Vec<String> {
        let (stem, folder) = (paths::without_extension(page.path), paths::folder(page.path));
        let given = ADDRESS_KEYS
            .iter()
            .filter_map(|key| metadata.text(key))
            .flat_map(|own| [paths::join("", own), paths::join(folder, own)]);
        let own =
            [stem, plain_address(page.path), &self.address(page.path, metadata)].map(str::to_owned);
        let addresses = own.into_iter().chain(given).flat_map(|address| {
            [url_key(&address), url_key(&address.to_lowercase().replace(' ', "-"))]
        });
        addresses.chain(self.by_name.keys(page, metadata)).collect()
    }

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        match link.style {
            // Double brackets that find nothing may well be text.
            LinkStyle::Wiki => {
                let parsed = self
                    .by_name
                    .parse_link(from, link)
                    .filter(|parsed| parsed.kind != TargetKind::OwnPage)?;
                return Some(LinkTarget {
                    if_missing: IfMissing::Unchecked(Doubt::UnknownBuilder),
                    ..parsed
                });
            }
            LinkStyle::Markdown | LinkStyle::Html => {}
            _ => return self.by_path.parse_link(from, link),
        }
        let href = Href::parse(&link.target)?;
        let (aim, bases) = (aim_of(link, &href), self.bases(from, &href));
        let whole = |base: &String| paths::join(base, &href.path);
        let files: Vec<String> = bases
            .iter()
            .map(whole)
            .map(|path| self.project.shortest(&path).unwrap_or(path))
            .collect();
        let key = |path: &String| {
            if self.is_source(path) {
                file_key(path)
            } else {
                url_key(shortest_url(path).trim_end_matches(".html"))
            }
        };
        let is_unknown = match aim.kind {
            _ if !href.is_absolute() => {
                files.first().is_some_and(|path| paths::is_above_top(path))
                    && !self.is_source(&href.path)
            }
            TargetKind::File => true,
            _ => self.habits.has_own_addresses,
        };
        let if_missing = if is_unknown {
            IfMissing::Unchecked(Doubt::UnknownBuilder)
        } else {
            IfMissing::Broken
        };
        let guesses = u8::try_from(files.len()).unwrap_or(u8::MAX);
        Some(LinkTarget {
            keys: files.iter().map(key).collect(),
            files,
            guesses: (guesses, guesses),
            if_missing,
            ..aim
        })
    }

    fn base<'a>(&self, from: Node<'a>, link: &Link) -> Option<&'a str> {
        let href = Href::parse(&link.target).filter(|_| link.style != LinkStyle::Wiki)?;
        Some(paths::folder(if self.starts_below_page(&href) { from.address } else { from.path }))
    }

    fn targets(&self, from: Node<'_>, link: &Link, to: Destination<'_>) -> Option<Vec<String>> {
        match link.style {
            LinkStyle::Wiki => return self.by_name.targets(from, link, to),
            LinkStyle::Markdown | LinkStyle::Html => {}
            _ => return self.by_path.targets(from, link, to),
        }
        let (href, file) = (Href::parse(&link.target)?, source_path(to));
        let path = match to {
            Destination::Page(page) if !self.is_source(&href.path) && !href.path.is_empty() => {
                let (address, stem) =
                    (page.address.trim_end_matches('/'), paths::without_extension(file));
                let is_index = address == plain_address(file) && address != stem;
                match paths::name(&href.path) {
                    "index.html" => paths::join(address, "index.html"),
                    name if name.ends_with(".html") && is_index => {
                        paths::join(address, "index.html")
                    }
                    name if name.ends_with(".html") => format!("{address}.html"),
                    name if INDEX_NAMES.contains(&name) => stem.to_owned(),
                    _ => address.to_owned(),
                }
            }
            _ => file.to_owned(),
        };
        let is_file = self.habits.serves_files && path == paths::without_extension(file);
        let href = if is_file { to_a_file(&href) } else { href };
        let path = self.project.in_project(&path)?;
        let spelled = self.bases(from, &href).into_iter().filter_map(|base| {
            let way = paths::relative(&self.project.in_project(&base)?, &path);
            Some(href.with_path(&if href.is_absolute() { format!("/{way}") } else { way }))
        });
        Some(spelled.collect())
    }

    /// GitHub's id, and one with a hyphen for any punctuation. A link keeps the form that it has.
    fn anchor_names(&self, anchor: &Anchor) -> Vec<String> {
        let words =
            anchor.heading.iter().flat_map(|heading| heading.split(|c: char| !c.is_alphanumeric()));
        let hyphenated =
            words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").to_lowercase();
        let is_same = self.anchor_key(&hyphenated) == self.anchor_key(&anchor.id);
        [anchor.id.clone()].into_iter().chain(is_same.then_some(hyphenated)).collect()
    }

    /// Builders agree on the letters and digits of an id, and on little else.
    fn anchor_key(&self, fragment: &str) -> String {
        fragment.to_lowercase().nfkd().filter(|c| c.is_alphanumeric()).collect()
    }
}
