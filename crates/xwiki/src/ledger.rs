//! Works out from a page's history what the page should hold.
//!
//! XWiki has no conditional write, so a save can displace others. Each of ours names in its comment
//! the version that it was made from. Replaying the saves in order, each as the change from its own
//! base, gives one text and one verdict per save, the same for every process that looks. So writers
//! repair one another's collisions, and no change is made twice.
//!
//! That holds only if all start their replay at the same save. So the history alone decides where
//! that is: never when a process looks, or how far back it reads.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use wikismith_wiki::Result;

use crate::client::Client;
use crate::merge::State;
use crate::model::{HistoryEntry, Number};
use crate::reference::Reference;
use crate::stamp::{Origin, Stamp};

/// A collision before a pause this long has been reported, and is no longer repaired.
const CLOSING_PAUSE_MILLISECONDS: i64 = 60_000;
/// A collision that this many saves follow, each made from the one before, is no longer repaired.
/// It bounds how far back a replay reads on a page that never rests.
const CLOSING_RUN: usize = 20;

/// Whether a replay starts at a save.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Standing {
    /// It holds all that the replay up to it would give.
    Whole,
    /// It is taken as it is, since a pause or a long run of saves closed the matter.
    Closed,
    /// It may lack an earlier change, or hold one that is dropped.
    Open,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Save {
    version: Number,
    /// `None` for a foreign save, which is taken to be made from the version before it.
    origin: Option<Origin>,
    standing: Standing,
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
    /// `history` is newest first, and `is_complete` if it goes back to the page's first save.
    /// `None` unless it has our save `own`, its base, and a save before it for a replay to start at.
    pub fn new(
        history: &[HistoryEntry],
        is_complete: bool,
        own: Number,
        own_origin: Origin,
    ) -> Option<Self> {
        // XWiki cuts the list by date, so the oldest second may have lost any of its saves.
        let cut_at = history.last().filter(|_| !is_complete).map(|oldest| oldest.modified);
        let mut entries =
            history.iter().rev().skip_while(|entry| Some(entry.modified) == cut_at).peekable();
        let oldest = entries.peek()?.version;
        if matches!(own_origin, Origin::Edit(base) if base < oldest) {
            return None;
        }
        let (mut saves, mut run) = (Vec::<Save>::new(), 0);
        while let Some(entry) = entries.next() {
            let origin = if entry.version == own { Some(own_origin) } else { origin_of(entry) };
            let made_from = saves.last().filter(|before| match origin {
                None => true,
                Some(Origin::Nothing) => false,
                Some(Origin::Edit(base) | Origin::Repair(base)) => base == before.version,
            });
            run = if made_from.is_some() { run + 1 } else { 0 };
            let is_whole = made_from.map_or(is_complete && saves.is_empty(), |before| {
                before.standing != Standing::Open || matches!(origin, Some(Origin::Repair(_)))
            });
            // A repair that is slow to land was made from the replay, which must then go on.
            let next =
                entries.peek().filter(|next| !matches!(origin_of(next), Some(Origin::Repair(_))));
            let pause = next.map(|next| next.modified.saturating_sub(entry.modified));
            let standing = if is_whole {
                Standing::Whole
            } else if run >= CLOSING_RUN || pause > Some(CLOSING_PAUSE_MILLISECONDS) {
                Standing::Closed
            } else {
                Standing::Open
            };
            saves.push(Save { version: entry.version, origin, standing });
        }
        let position = saves.iter().position(|save| save.version == own)?;
        let has_start = saves[..position].iter().any(|save| save.standing != Standing::Open);
        (has_start || is_complete).then_some(Self(saves))
    }

    pub fn head(&self) -> Option<Number> {
        self.0.last().map(|save| save.version)
    }

    pub fn is_whole(&self, version: Number) -> bool {
        self.0.iter().any(|save| save.version == version && save.standing == Standing::Whole)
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

    /// The page as it should be after the save `last`.
    pub fn replay(&self, last: Number, revisions: &mut Revisions<'_>) -> Result<Replay> {
        replay(self.stretch(|version| version <= last), last, revisions)
    }

    /// Whether a collision that may involve our save `own` was closed without its repair.
    pub fn closed_unrepaired(
        &self,
        own: Number,
        origin: Origin,
        revisions: &mut Revisions<'_>,
    ) -> Result<bool> {
        // If our save closes one and displaced nothing, it holds our edit and took nobody's.
        let has_displaced = self.displaced_by(own, origin).next().is_some();
        let is_ours = |save: &&Save| save.version > own || (save.version == own && has_displaced);
        for closed in self.0.iter().filter(is_ours).filter(|save| save.standing == Standing::Closed)
        {
            let mut saves = self.stretch(|version| version < closed.version).to_vec();
            saves.push(*closed);
            if replay(&saves, closed.version, revisions)?.state != revisions.get(closed.version)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The early saves, from the last of them that a replay starts at.
    fn stretch(&self, is_early: impl Fn(Number) -> bool) -> &[Save] {
        let saves = &self.0[..self.0.partition_point(|save| is_early(save.version))];
        &saves[saves.iter().rposition(|save| save.standing != Standing::Open).unwrap_or(0)..]
    }
}

fn origin_of(entry: &HistoryEntry) -> Option<Origin> {
    Stamp::split(&entry.comment).1.map(Stamp::origin)
}

/// Makes the change of each of `saves` on the text of the first.
fn replay(saves: &[Save], last: Number, revisions: &mut Revisions<'_>) -> Result<Replay> {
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Oldest first: calm runs, bursts of collisions, and a few pauses.
    fn history(random: &mut fastrand::Rng) -> Vec<HistoryEntry> {
        let number = |minor: u32| format!("1.{minor}").parse::<Number>().unwrap();
        let (collision_odds, mut modified) = (random.u32(2..40), 0);
        let entry = |minor: u32| {
            let lag = if random.u32(..collision_odds) == 0 { random.u32(2..5) } else { 1 };
            let base = number(minor.saturating_sub(lag).max(1));
            let comment = match random.u32(..12) {
                0 => String::new(),
                1 => format!("Merge {}", Stamp::new(Origin::Repair(base))),
                _ => format!("Edit {}", Stamp::new(Origin::Edit(base))),
            };
            modified += if random.u32(..60) == 0 { 90_000 } else { 1_000 * random.i64(0..2) };
            HistoryEntry { version: number(minor), modified, modifier: String::new(), comment }
        };
        (1..=100).map(entry).collect()
    }

    #[test]
    fn a_replay_starts_at_the_same_save_however_far_back_the_history_was_read() {
        let (mut random, mut compared) = (fastrand::Rng::with_seed(5), 0);
        for _ in 0..2_000 {
            let mut all = history(&mut random);
            let own = all[random.usize(80..100)].clone();
            let Some(origin) = origin_of(&own) else { continue };
            // As XWiki does it: cut by date, with the saves of one second in any order.
            random.shuffle(&mut all);
            all.sort_by_key(|entry| std::cmp::Reverse(entry.modified));
            let mut part = all[..random.usize(1..100)].to_vec();
            for entries in [&mut all, &mut part] {
                entries.sort_by_key(|entry| std::cmp::Reverse(entry.version));
            }
            let Some(part) = Ledger::new(&part, false, own.version, origin) else { continue };
            let all = Ledger::new(&all, true, own.version, origin).unwrap();
            for last in all.0.iter().filter(|save| save.version >= own.version) {
                let versions = |ledger: &Ledger| -> Vec<Number> {
                    let saves = ledger.stretch(|version| version <= last.version);
                    saves.iter().map(|save| save.version).collect()
                };
                assert_eq!(versions(&part), versions(&all));
            }
            compared += 1;
        }
        assert!(compared > 1_000, "{compared}");
    }
}
