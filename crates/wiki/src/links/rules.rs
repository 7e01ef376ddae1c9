//! How one kind of wiki reads and writes links. Backlinks, lint and move all go by these rules.

use std::collections::HashMap;

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::{Anchor, Link, LinkStyle, Survey};

use super::target::{IfMissing, LinkTarget};
use crate::{PageId, Result};

/// A page, as far as links care.
#[derive(Debug, Clone, Copy)]
pub struct Node<'a> {
    pub id: &'a PageId,
    pub title: &'a str,
    /// The path of its file from the wiki's top.
    pub path: &'a str,
    /// What [`LinkRules::address`] gave for it.
    pub address: &'a str,
    /// What [`LinkRules::builder_id`] gave for it.
    pub builder_id: &'a str,
}

/// What a link is to lead to.
#[derive(Debug, Clone, Copy)]
pub enum Destination<'a> {
    Page(Node<'a>),
    /// A file or folder, by its path from the wiki's top.
    File(&'a str),
}

/// A new way to write a link.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Spelling {
    /// What takes the place of [`Link::target`].
    Target(String),
    /// A link of another style, where the old style cannot name the destination.
    WholeLink(String),
}

/// How much lint makes of what it finds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    /// Only a missing page is an error, and it is reported once for each page that links to it.
    Notes,
    /// Every link that fails is an error.
    Documents,
    /// Every link that fails is an error. A page is an orphan only if the navigation should list it.
    Site,
}

pub trait LinkRules: Send + Sync {
    /// A page's title, given the `title` of its front matter and its first top-level heading.
    fn title(&self, id: &PageId, front_matter: Option<&str>, heading: Option<&str>) -> String;

    /// Whether a key of front matter, given in lower case, holds nothing that people search for.
    fn is_bookkeeping(&self, _key: &str) -> bool {
        false
    }

    /// Whether a page's front matter says that it records the past, as of a meeting or a decision.
    fn is_record(&self, _property: &dyn Fn(&str) -> Option<String>) -> bool {
        false
    }

    /// The keys that a page answers to.
    fn page_keys(&self, page: Node<'_>, metadata: &Metadata) -> Vec<String>;

    /// Further keys, which it gets from its labels and headings.
    fn keys_of_text(&self, _page: Node<'_>, _survey: &Survey) -> Vec<String> {
        Vec::new()
    }

    /// Whether a label in one page can be named in all.
    fn has_labels(&self) -> bool {
        false
    }

    /// Whether an entry that is a pattern lists the page at `path`.
    fn matches(&self, _from: Node<'_>, _pattern: &Link, _path: &str) -> bool {
        false
    }

    /// The form of a new link to a page, as that of one to `page.md`.
    fn model_link(&self) -> (LinkStyle, &'static str) {
        (LinkStyle::Markdown, "page.md")
    }

    /// How many languages a page may have.
    fn language_count(&self) -> usize {
        1
    }

    /// What the page at `path` shares with its translations, and whether it is in the default language.
    fn translation(&self, _path: &str) -> Option<(String, bool)> {
        None
    }

    /// What a link asks for. `None` if it leads out of the wiki, or is no link here.
    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget>;

    /// Has the last word on a link that has found nothing and would be broken. Unlike
    /// [`LinkRules::parse_link`], whose answer is kept, it may look at the project's files.
    fn if_missing(&self, _from: Node<'_>, _link: &Link) -> IfMissing {
        IfMissing::Broken
    }

    /// Whether a link is good if only one of its [guesses](LinkTarget::guesses) finds the target.
    fn trusts_guesses(&self) -> bool {
        false
    }

    /// Ways to write `link` so that it may lead to `to`, with its label and fragment kept. The
    /// first that does lead there is used. `key` is the one by which it found its old target, if any.
    fn spellings(
        &self,
        from: Node<'_>,
        link: &Link,
        key: &str,
        to: Destination<'_>,
    ) -> Vec<Spelling>;

    /// The target that a link which finds nothing needs once its page has moved, so that it goes
    /// on naming the same place. `None` where it can stay.
    fn rebase(&self, _from: Node<'_>, _to: Node<'_>, _link: &Link) -> Option<String> {
        None
    }

    /// Where a site serves the page, for links that are relative to that and not to its file.
    fn address(&self, _path: &str, _metadata: &Metadata) -> String {
        String::new()
    }

    /// What a site's navigation calls the page, where that is neither its path nor its address.
    fn builder_id(&self, _path: &str, _metadata: &Metadata) -> String {
        String::new()
    }

    /// Whether readers get to see the page, as far as it decides that itself. A link to a draft is broken.
    fn is_published(&self, _path: &str, _metadata: &Metadata) -> bool {
        true
    }

    /// The keys of the pages whose mere presence keeps the one at `path` from being built.
    fn hidden_by(&self, _path: &str) -> Vec<String> {
        Vec::new()
    }

    /// Whether the fragment has the form of the ids that a plugin numbers by itself.
    fn may_generate_anchor(&self, _fragment: &str) -> bool {
        false
    }

    /// The page that lists all others, where only listed pages are published.
    fn listing(&self) -> Option<PageId> {
        None
    }

    /// The fragments that name an anchor. Each position in the list stands for one form.
    fn anchor_names(&self, anchor: &Anchor) -> Vec<String> {
        vec![anchor.id.clone()]
    }

    /// The position among those of the form that a new fragment gets.
    fn usual_anchor_form(&self) -> Result<usize> {
        Ok(0)
    }

    /// A fragment in the form in which two that name the same anchor are equal.
    fn anchor_key(&self, fragment: &str) -> String {
        fragment.to_lowercase()
    }

    /// The position of the anchor that a fragment names, among those of a page.
    fn find_anchor(&self, anchors: &[Anchor], fragment: &str) -> Option<usize> {
        let key = self.anchor_key(fragment);
        let is_named = |name: &String| self.anchor_key(name) == key;
        anchors.iter().position(|anchor| self.anchor_names(anchor).iter().any(is_named))
    }

    /// Further fragments for the anchor at `position`, for when its own names are those of an
    /// earlier one too. The first that finds it is used. `like` is the link's old fragment.
    fn longer_anchor_names(
        &self,
        _anchors: &[Anchor],
        _position: usize,
        _like: &str,
    ) -> Vec<String> {
        Vec::new()
    }

    fn strictness(&self) -> Strictness {
        Strictness::Notes
    }

    /// A hash of the settings that these rules depend on. A new one makes every page be read again.
    fn fingerprint(&self) -> u64 {
        0
    }

    /// Brings the metadata of a page in line with moves, which map old ids to new ones.
    fn after_moves(&self, text: String, _moves: &HashMap<PageId, PageId>) -> Result<String> {
        Ok(text)
    }
}
