//! The text that one caller last saw of each page of a forge's wiki. `update_wiki_page` needs no
//! version, and goes by this in place of one.

use std::collections::HashMap;

use parking_lot::Mutex;
use wikismith_wiki::{Done, PageId, digest};

/// It belongs to a process that serves one caller. Callers that share a server must not share it.
#[derive(Default)]
pub struct Seen(Mutex<HashMap<(String, PageId), Texts>>);

struct Texts {
    /// The digest of the text that the caller knows.
    known: String,
    /// That of a newer one, and how far the caller has read that from its start.
    begun: Option<(String, Position)>,
}

/// A line's number, and a byte's offset in that line.
pub type Position = (usize, usize);
const START: Position = (1, 0);

/// The part of a page that a reply holds.
#[derive(Debug, Clone, Copy)]
pub struct Portion {
    pub start: Position,
    /// Where the rest starts, if there is any.
    pub rest: Option<Position>,
}

impl Portion {
    pub const WHOLE: Self = Self { start: START, rest: None };
    pub const NOTHING: Self = Self { start: START, rest: Some(START) };
}

/// A forge takes the names of owners and repositories in any letter case.
fn key(wiki: &str, page: &PageId) -> (String, PageId) {
    (wiki.to_lowercase(), page.clone())
}

impl Seen {
    /// A look at a part says nothing of what has changed in the rest, so it replaces no earlier
    /// reading until the caller has read all of it, from its start.
    pub fn note(&self, wiki: &str, page: &PageId, text: &str, portion: Portion) {
        if !wiki.contains('/') {
            return;
        }
        let (now, mut all) = (digest(text), self.0.lock());
        let texts =
            all.entry(key(wiki, page)).or_insert_with(|| Texts { known: now.clone(), begun: None });
        let begun = texts.begun.take().filter(|(digest, _)| *digest == now);
        let reached = begun.map_or(START, |(_, reached)| reached);
        match portion.rest {
            _ if portion.start > reached => texts.begun = Some((now, reached)),
            Some(rest) => texts.begun = Some((now, rest.max(reached))),
            None => texts.known = now,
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
