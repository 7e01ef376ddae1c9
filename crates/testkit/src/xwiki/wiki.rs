//! The stand-in's pages, accounts and rights.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

pub const USER: &str = "Service";
pub const PASSWORD: &str = "stand-in pa$s:wörd";
pub(super) const ACCOUNT: &str = "XWiki.Service";
/// How the comment starts of the save that a move makes, although nothing else changes.
pub(super) const RENAMED: &str = "Renamed from ";
pub(super) const FORM_TOKEN: &str = "stand-in-token";

/// The key of a page without its language, and that language or nothing.
pub(super) fn split_language(id: &str) -> (&str, &str) {
    id.rsplit_once(';').filter(|(_, language)| language.len() == 2).unwrap_or((id, ""))
}

/// A page in the recycle bin.
#[derive(Debug, Clone)]
pub struct Deleted {
    pub id: String,
    pub versions: Vec<Document>,
    pub deleter: String,
}

/// One version of a page.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Document {
    pub content: String,
    /// As stored. XWiki renders it before showing it.
    pub title: String,
    pub syntax: String,
    pub hidden: bool,
    /// Stands for tags and all other objects, which a PUT with `objects` would replace.
    pub tags: Vec<String>,
    /// The classes of its other objects.
    pub objects: Vec<String>,
    /// The group that alone may view it, or for a `WebPreferences` page its space.
    pub viewers: Option<String>,
    /// The location of its redirect object.
    pub redirect: Option<String>,
    pub attachments: BTreeMap<String, Vec<u8>>,
    pub version: (u32, u32),
    pub author: String,
    pub comment: String,
    pub created: u64,
    pub modified: u64,
}

impl Document {
    pub fn number(&self) -> String {
        format!("{}.{}", self.version.0, self.version.1)
    }
}

/// Pages go by their reference without the wiki, such as `Main.WebHome`, and a translation by
/// that and its language, as in `Main.WebHome;fr`.
#[derive(Debug, Default)]
pub struct Wiki {
    /// Each page's versions, oldest first.
    pub pages: BTreeMap<String, Vec<Document>>,
    pub bin: BTreeMap<u64, Deleted>,
    pub has_no_bin: bool,
    /// Pages that the search index has yet to take in.
    pub not_indexed: BTreeSet<String>,
    /// Pages that someone else has open in the editor.
    pub locked: BTreeSet<String>,
    /// The service account may not view pages whose reference starts with one of these.
    pub no_view: BTreeSet<String>,
    pub no_edit: BTreeSet<String>,
    pub no_delete: BTreeSet<String>,
    /// A wrong password is then served with 200, and not with 401.
    pub guests_may_view: bool,
    /// From the third on, the right password is a guest too.
    pub failed_logins: u32,
    pub keeps_no_history: bool,
    /// How many hits of another wiki, which the account may not view, outrank this wiki's.
    pub hits_in_other_wiki: usize,
    /// How many of the next queries find nothing, as when the index lags behind the saves.
    pub lagging_queries: usize,
    /// How long each request takes.
    pub latency: Duration,
    /// Moves the clock, so that a page made anew differs from its namesake.
    pub(super) deletions: u64,
}

impl Wiki {
    pub fn page(&self, id: &str) -> Option<&Document> {
        self.pages.get(id)?.last()
    }

    #[track_caller]
    pub fn text(&self, id: &str) -> String {
        self.page(id).expect("the page exists").content.clone()
    }

    /// Someone else saves this content as a major version.
    pub fn save(&mut self, id: &str, content: &str) {
        self.edit(id, false, |page| content.clone_into(&mut page.content));
    }

    /// Someone else replaces text in the page as it is now.
    pub fn replace(&mut self, id: &str, is_minor: bool, old: &str, new: &str) {
        assert!(self.text(id).contains(old), "{id} lacks {old:?}");
        self.edit(id, is_minor, |page| page.content = page.content.replacen(old, new, 1));
    }

    /// Someone else saves a change, which makes the page if there is none. A change that changes
    /// nothing makes no version.
    pub fn edit(&mut self, id: &str, is_minor: bool, change: impl FnOnce(&mut Document)) {
        self.edit_as("XWiki.Other", "", id, is_minor, change);
    }

    pub fn edit_as(
        &mut self,
        author: &str,
        comment: &str,
        id: &str,
        is_minor: bool,
        change: impl FnOnce(&mut Document),
    ) {
        let seconds = SystemTime::UNIX_EPOCH.elapsed().expect("the clock is set").as_secs();
        let now = (seconds + self.deletions) * 1_000;
        let versions = self.pages.entry(id.to_owned()).or_default();
        let new = || Document { syntax: "xwiki/2.1".into(), created: now, ..Document::default() };
        let mut page = versions.last().cloned().unwrap_or_else(new);
        change(&mut page);
        if versions.last() == Some(&page) && !comment.starts_with(RENAMED) {
            return;
        }
        let (major, minor) = page.version;
        page.version = if is_minor && major > 0 { (major, minor + 1) } else { (major + 1, 1) };
        (page.author, page.comment, page.modified) = (author.into(), comment.into(), now);
        versions.push(page);
    }

    /// Someone else deletes one language of a page.
    pub fn delete(&mut self, id: &str) {
        self.delete_as("XWiki.Other", id);
    }

    pub(super) fn delete_as(&mut self, deleter: &str, id: &str) {
        self.deletions += 1;
        if let Some(versions) = self.pages.remove(id).filter(|_| !self.has_no_bin) {
            self.bin.insert(
                self.deletions,
                Deleted { id: id.into(), versions, deleter: deleter.into() },
            );
        }
    }

    pub(super) fn languages_of(&self, id: &str) -> Vec<&str> {
        let all = self.pages.keys().map(|key| split_language(key));
        all.filter(|(page, language)| *page == id && !language.is_empty())
            .map(|(_, language)| language)
            .collect()
    }

    pub(super) fn may_view(&self, id: &str) -> bool {
        !self.no_view.iter().any(|prefix| id.starts_with(prefix))
    }
}
