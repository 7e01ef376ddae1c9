//! What the catalog keeps of a page.

use serde::{Deserialize, Serialize};
use wikismith_markup::front_matter::Metadata;
use wikismith_markup::{Link, LinkRole, LinkStyle, SectionMap};
use wikismith_search::Indexed;

use crate::packed::Packed;
use crate::{LinkKey, LinkTarget, Node, PageId, PageRef, Stamp};

/// A link in a page.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinkRef {
    pub parsed: LinkTarget<LinkKey>,
    pub style: LinkStyle,
    pub role: LinkRole,
    /// The target as it is written, without any label.
    pub target: String,
    pub line: usize,
    /// The anchor of the section that holds it.
    pub section: String,
}

impl LinkRef {
    /// Its line and section are left for the caller to fill in.
    pub(crate) fn new(link: &Link, parsed: LinkTarget) -> Self {
        let mut parsed = parsed.into_hashed();
        let target = parsed.written.take().unwrap_or_else(|| link.target.clone());
        Self { parsed, style: link.style, role: link.role, target, line: 0, section: String::new() }
    }

    /// The link as it would be on a page of its own, with no label.
    pub(crate) fn to_link(&self) -> Link {
        let (style, role, span) = (self.style, self.role, 0..self.target.len());
        Link { style, role, target: self.target.clone(), target_span: span.clone(), span }
    }

    /// How lint names its target when that is missing.
    pub(crate) fn wanted(&self) -> &str {
        self.parsed.wanted.as_ref().unwrap_or(&self.target)
    }

    /// Whether it is an include outside code, so that its page gets headings and links from it.
    pub(crate) fn brings_text(&self) -> bool {
        self.style.is_include() && self.role == LinkRole::Embed
    }

    /// Whether it is for a reader to follow, so that its page has to be published.
    pub(crate) fn is_followed(&self) -> bool {
        let is_file = self.style == LinkStyle::Path && self.role == LinkRole::Property;
        !matches!(self.role, LinkRole::Unused | LinkRole::Redirected | LinkRole::Entry)
            && !self.style.is_include()
            && !is_file
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Problem {
    Unreadable(String),
    FrontMatter(String),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct IndexedPage {
    pub id: PageId,
    pub stamp: Stamp,
    pub title: String,
    /// The names that the page answers to.
    pub keys: Vec<LinkKey>,
    /// In page order.
    pub links: Packed<LinkRef>,
    /// The keys of the fragments that name a place in it, sorted.
    pub anchors: Packed<String>,
    /// The path of its file from the wiki's top.
    pub path: String,
    /// Where a site serves it. It is empty in most wikis.
    pub address: String,
    /// What its site's navigation calls it. It is empty in most wikis.
    pub builder_id: Box<str>,
    pub is_published: bool,
    /// It is not built while a page answers to one of these.
    pub hidden_by: Box<[LinkKey]>,
    /// Whether a plugin or a shortcode may give it more anchors.
    pub has_generated_text: bool,
    /// Where the markers of an unfinished merge start.
    pub conflict_line: Option<usize>,
    pub tags: Vec<String>,
    pub properties: Properties,
    /// Its `sources`, as they are written.
    pub sources: Box<[String]>,
    /// Seconds since 1970.
    pub updated: Option<i64>,
    pub summary: String,
    /// For the hits of a search. `None` where finding them would take another pass over the page.
    pub sections: Option<SectionMap>,
    pub body_bytes: u64,
    pub problem: Option<Problem>,
}

impl IndexedPage {
    pub fn node(&self) -> Node<'_> {
        Node {
            id: &self.id,
            title: &self.title,
            path: &self.path,
            address: &self.address,
            builder_id: &self.builder_id,
        }
    }

    pub(crate) fn has_anchor(&self, key: &str) -> bool {
        self.anchors.binary_search_by(|anchor| anchor.as_str().cmp(key)).is_ok()
    }

    /// The other names that its front matter gives it, in lower case.
    pub(crate) fn aliases(&self) -> impl Iterator<Item = &str> {
        let named = self.properties.iter().filter(|(key, _)| matches!(*key, "aliases" | "alias"));
        named.map(|(_, alias)| alias)
    }

    pub fn to_ref(&self) -> PageRef {
        PageRef { id: self.id.clone(), title: self.title.clone() }
    }
}

/// What is known of every page without reading its entry from the saved index.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Status {
    #[serde(with = "postcard::fixint::le")]
    stamp: u64,
    pub is_unreadable: bool,
}

impl Status {
    pub fn stamp(self) -> Stamp {
        Stamp(self.stamp)
    }
}

/// How a page has a key.
#[derive(Clone, Copy)]
pub(crate) enum KeyUse {
    AnswersTo,
    LinksTo,
}

impl KeyUse {
    /// The number under which the index lists such pages. Other keys may share it.
    pub fn number(self, key: LinkKey) -> u32 {
        key.shortened() << 1 | self as u32
    }
}

impl Indexed for IndexedPage {
    type Status = Status;

    fn id(&self) -> &str {
        self.id.as_str()
    }

    fn status(&self) -> Status {
        let is_unreadable = matches!(self.problem, Some(Problem::Unreadable(_)));
        Status { stamp: self.stamp.0, is_unreadable }
    }

    fn keys(&self) -> Vec<u32> {
        let links = self.links.peek();
        let asked = links.iter().flat_map(|link| &link.parsed.keys);
        let own = self.keys.iter().map(|&key| KeyUse::AnswersTo.number(key));
        own.chain(asked.map(|&key| KeyUse::LinksTo.number(key))).collect()
    }
}

/// The short values of a page's front matter, in lower case. They are one string of
/// `key NUL value NUL` pairs, since a large wiki has hundreds of thousands of them. A key
/// whose values are not kept has an empty one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Properties(Box<str>);

impl Properties {
    const LONGEST_VALUE: usize = 200;
    const MOST_VALUES: usize = 50;
    /// An entry has fields of its own for these.
    const KEPT_ELSEWHERE: [&str; 3] = ["title", "tags", "updated"];

    pub(crate) fn of(metadata: &Metadata) -> Self {
        let mut packed = String::new();
        for (key, _) in metadata.iter() {
            let values = metadata.list(key);
            let key = key.to_lowercase();
            if key.contains('\0') {
                continue;
            }
            let is_kept = |value: &&String| {
                value.len() <= Self::LONGEST_VALUE
                    && !value.contains('\0')
                    && !Self::KEPT_ELSEWHERE.contains(&&*key)
            };
            let before = packed.len();
            for value in values.iter().filter(is_kept).take(Self::MOST_VALUES) {
                packed.extend([&key, "\0", &value.trim().to_lowercase(), "\0"]);
            }
            if packed.len() == before {
                packed.extend([&key, "\0\0"]);
            }
        }
        Self(packed.into())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.pairs().filter(|(_, value)| !value.is_empty())
    }

    /// Whether the front matter has this key, which is given in lower case, with any value or none.
    pub(crate) fn has(&self, key: &str) -> bool {
        self.pairs().any(|(own, _)| own == key)
    }

    fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut pieces = self.0.split_terminator('\0');
        std::iter::from_fn(move || pieces.next().zip(pieces.next()))
    }

    /// The first value of a key, which is given in lower case.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter().find(|(name, _)| *name == key).map(|(_, value)| value)
    }
}
