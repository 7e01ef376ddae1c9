//! Works out from a page's history what the page should hold.
//!
//! XWiki has no conditional write, so a save can displace others. Each of ours names in its comment
//! the version that it was made from. Replaying the saves in order, each as the change from its own
//! base, gives one text and one verdict per save, the same for every process that looks. So writers
//! repair one another's collisions, and no change is made twice.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt;

use wikismith_wiki::Result;

use crate::client::Client;
use crate::merge::State;
use crate::model::{HistoryEntry, Number};
use crate::reference::Reference;

/// A collision older than this has been reported, and is no longer repaired.
const RECENT_MILLISECONDS: i64 = 60_000;

/// What a save was made from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    /// There was no page.
    Nothing,
    Edit(Number),
    /// A replay of the saves up to this version. It has no change of its own.
    Repair(Number),
}

/// The end of each of our comments, such as `[wikismith 5f0c2a9e on 4.1]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    /// Tells this save from every other, should its answer be lost.
    nonce: u32,
    origin: Origin,
}

impl Stamp {
    pub fn new(origin: Origin) -> Self {
        Self { nonce: fastrand::u32(..), origin }
    }

    /// A comment's message and its stamp.
    pub fn split(comment: &str) -> (&str, Option<Self>) {
        let stamped = || {
            let (message, stamp) = comment.strip_suffix(']')?.rsplit_once(" [wikismith ")?;
            let (nonce, origin) = stamp.split_once(' ')?;
            let origin = match origin.split_once(' ') {
                None if origin == "new" => Origin::Nothing,
                Some(("on", base)) => Origin::Edit(base.parse().ok()?),
                Some(("repairs", base)) => Origin::Repair(base.parse().ok()?),
                _ => return None,
            };
            Some((message, Some(Self { nonce: u32::from_str_radix(nonce, 16).ok()?, origin })))
        };
        stamped().unwrap_or((comment, None))
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[wikismith {:08x} ", self.nonce)?;
        match self.origin {
            Origin::Nothing => write!(f, "new]"),
            Origin::Edit(base) => write!(f, "on {base}]"),
            Origin::Repair(base) => write!(f, "repairs {base}]"),
        }
    }
}

#[derive(Debug, Clone, Copy)]
struct Save {
    version: Number,
    /// `None` for a foreign save, which is taken to be made from the version before it.
    origin: Option<Origin>,
    /// It holds all that the replay up to it would give.
    is_whole: bool,
}

/// A page's recent saves, oldest first.
pub(crate) struct Ledger(Vec<Save>);

/// The page as it should be.
pub(crate) struct Replay {
    pub state: State,
    /// Edits by Wikismith that are left out, since an earlier save changed the same lines.
    pub dropped: Vec<Number>,
    /// Foreign saves that changed the same lines as an earlier one. Both texts are kept.
    pub doubled: Vec<Number>,
}

impl Ledger {
    /// `None` unless `history`, newest first, has our save `own` and reaches back to its base.
    pub fn new(history: &[HistoryEntry], own: Number, own_origin: Origin) -> Option<Self> {
        let saved_at = history.iter().find(|entry| entry.version == own)?.modified;
        let oldest = history.last()?.version;
        match own_origin {
            Origin::Edit(base) | Origin::Repair(base) if base < oldest => return None,
            _ => {}
        }
        let mut saves: Vec<Save> = Vec::new();
        for entry in history.iter().rev() {
            let stamp = Stamp::split(&entry.comment).1;
            let origin = stamp.map(|stamp| stamp.origin);
            let origin = if entry.version == own { Some(own_origin) } else { origin };
            let is_old = entry.version < own && entry.modified < saved_at - RECENT_MILLISECONDS;
            let is_whole = saves.last().filter(|_| !is_old).is_none_or(|before| match origin {
                None => before.is_whole,
                Some(Origin::Nothing) => false,
                Some(Origin::Edit(base)) => base == before.version && before.is_whole,
                Some(Origin::Repair(base)) => base == before.version,
            });
            saves.push(Save { version: entry.version, origin, is_whole });
        }
        Some(Self(saves))
    }

    pub fn head(&self) -> Option<Number> {
        self.0.last().map(|save| save.version)
    }

    pub fn is_whole(&self, version: Number) -> bool {
        self.0.iter().any(|save| save.version == version && save.is_whole)
    }

    /// The saves with a change of their own that our save `version` did not know of.
    pub fn displaced_by(&self, version: Number, origin: Origin) -> impl Iterator<Item = Number> {
        let base = match origin {
            Origin::Nothing => None,
            Origin::Edit(base) | Origin::Repair(base) => Some(base),
        };
        let changes = self.0.iter().filter(|save| !matches!(save.origin, Some(Origin::Repair(_))));
        changes
            .map(|save| save.version)
            .filter(move |other| Some(*other) > base && *other < version)
    }

    /// Replays the saves up to `last`, from the latest whole one.
    pub fn replay(&self, last: Number, revisions: &mut Revisions<'_>) -> Result<Replay> {
        let saves = &self.0[..self.0.partition_point(|save| save.version <= last)];
        let saves = &saves[saves.iter().rposition(|save| save.is_whole).unwrap_or(0)..];
        let state = revisions.get(saves.first().map_or(last, |save| save.version))?;
        let mut replay = Replay { state, dropped: Vec::new(), doubled: Vec::new() };
        for (before, save) in saves.iter().zip(saves.iter().skip(1)) {
            let base = match save.origin {
                None => before.version,
                Some(Origin::Edit(base)) => base,
                Some(Origin::Repair(_)) => continue,
                Some(Origin::Nothing) => {
                    replay.dropped.push(save.version);
                    continue;
                }
            };
            match replay.state.merge(&revisions.get(base)?, &revisions.get(save.version)?) {
                Ok(merged) => replay.state = merged,
                // Its writer learns this from its own replay, and tells its caller.
                Err(_) if save.origin.is_some() => replay.dropped.push(save.version),
                Err(both) => {
                    replay.state = both;
                    replay.doubled.push(save.version);
                }
            }
        }
        Ok(replay)
    }
}

/// The revisions of one page, each fetched once.
pub(crate) struct Revisions<'a> {
    client: &'a Client,
    page: &'a Reference,
    known: HashMap<Number, State>,
}

impl<'a> Revisions<'a> {
    pub fn new(client: &'a Client, page: &'a Reference) -> Self {
        Self { client, page, known: HashMap::new() }
    }

    pub fn remember(&mut self, version: Number, state: State) {
        self.known.insert(version, state);
    }

    pub fn get(&mut self, version: Number) -> Result<State> {
        Ok(match self.known.entry(version) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(slot) => {
                slot.insert(self.client.revision(self.page, version)?.into()).clone()
            }
        })
    }
}
