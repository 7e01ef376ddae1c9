//! The text that one caller last saw of each page of a forge's wiki. `update_wiki_page` needs no
//! version, and goes by this in place of one.

use std::collections::HashMap;

use parking_lot::Mutex;
use wikismith_wiki::{Done, PageId, digest};

/// It belongs to a process that serves one caller. Callers that share a server must not share it.
#[derive(Default)]
pub struct Seen(Mutex<HashMap<(String, PageId), Texts>>);

/// Each is a digest.
struct Texts {
    known: String,
    /// A newer text, which the caller has begun to read in parts.
    begun: Option<String>,
}

/// How much of a page a reply holds.
#[derive(Debug, Clone, Copy, Default)]
pub struct Portion {
    pub has_start: bool,
    pub has_end: bool,
}

impl Portion {
    pub const WHOLE: Self = Self { has_start: true, has_end: true };
}

/// A forge takes the names of owners and repositories in any letter case.
fn key(wiki: &str, page: &PageId) -> (String, PageId) {
    (wiki.to_lowercase(), page.clone())
}

impl Seen {
    /// A look at a part says nothing of what has changed in the rest, so it replaces no earlier
    /// reading until the caller has come from the start to the end.
    pub fn note(&self, wiki: &str, page: &PageId, text: &str, portion: Portion) {
        if !wiki.contains('/') {
            return;
        }
        let (now, mut all) = (digest(text), self.0.lock());
        let texts =
            all.entry(key(wiki, page)).or_insert_with(|| Texts { known: now.clone(), begun: None });
        if portion.has_start {
            texts.begun = Some(now.clone());
        }
        if portion.has_end && texts.begun.as_ref() == Some(&now) {
            texts.known = now;
        }
    }

    /// The caller knows what it has made of a text that it knew.
    pub(crate) fn note_write(&self, wiki: &str, done: &Done) {
        let Some(change) = done.page.as_ref().and_then(|id| done.changes.of(id)) else { return };
        let knew = change.old().is_none_or(|old| {
            self.digest_of(wiki, &old.id).is_some_and(|known| known == digest(&old.text))
        });
        if let Some(text) = change.new_text().filter(|_| knew) {
            self.note(wiki, change.id(), text, Portion::WHOLE);
        }
    }

    pub(crate) fn digest_of(&self, wiki: &str, page: &PageId) -> Option<String> {
        Some(self.0.lock().get(&key(wiki, page))?.known.clone())
    }
}
