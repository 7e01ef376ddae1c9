//! A page's recent saves, and where among them a replay starts.

use crate::model::{HistoryEntry, Number};
use crate::stamp::{Origin, Stamp};

/// A collision before a pause this long has been reported, and is no longer repaired.
const CLOSING_PAUSE_MILLISECONDS: i64 = 60_000;
/// A collision that this many saves follow, each made from the one before, is no longer repaired.
/// It bounds how far back a replay reads on a page that never rests.
const CLOSING_RUN: usize = 20;

/// A save that this writer made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct OwnSave {
    pub version: Number,
    pub origin: Origin,
}

impl OwnSave {
    /// Whether its number shows that no other save came between its base and it.
    pub fn follows_its_base(self) -> bool {
        matches!(self.origin, Origin::Edit(base) if base.next_minor() == self.version)
    }

    /// Whether its number shows no other save, although a minor one may have come between.
    pub fn is_next_major(self) -> bool {
        matches!(self.origin, Origin::Edit(base) if base.next_major() == self.version)
    }
}

/// A replay can start at any save that is not open.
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
pub(super) struct Save {
    pub version: Number,
    /// `None` for a foreign save, which is taken to be made from the version before it.
    pub origin: Option<Origin>,
    standing: Standing,
}

impl Save {
    fn is_repair(&self) -> bool {
        matches!(self.origin, Some(Origin::Repair(_)))
    }
}

/// A page's recent saves, oldest first.
pub(crate) struct Ledger(Vec<Save>);

impl Ledger {
    /// `history` is newest first, and `is_complete` if it goes back to the page's first save.
    /// `None` unless it has our save, its base, and a save before it for a replay to start at.
    pub fn new(history: &[HistoryEntry], is_complete: bool, own: OwnSave) -> Option<Self> {
        // XWiki cuts the list by date, so the oldest second may have lost any of its saves.
        let cut_at = history.last().filter(|_| !is_complete).map(|oldest| oldest.modified);
        let mut entries =
            history.iter().rev().skip_while(|entry| Some(entry.modified) == cut_at).peekable();
        let oldest = entries.peek()?.version;
        if matches!(own.origin, Origin::Edit(base) if base < oldest) {
            return None;
        }
        let (mut saves, mut run) = (Vec::<Save>::new(), 0);
        while let Some(entry) = entries.next() {
            let is_own = entry.version == own.version;
            let origin = if is_own { Some(own.origin) } else { origin_of(entry) };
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
        let position = saves.iter().position(|save| save.version == own.version)?;
        let has_start = saves[..position].iter().any(|save| save.standing != Standing::Open);
        (has_start || is_complete).then_some(Self(saves))
    }

    /// The saves with a change of their own that our save did not know of.
    pub fn displaced_by(&self, own: OwnSave) -> impl Iterator<Item = Number> {
        let base = match own.origin {
            Origin::Nothing => None,
            Origin::Edit(base) | Origin::Repair(base) => Some(base),
        };
        let changes = self.0.iter().filter(|save| !save.is_repair()).map(|save| save.version);
        changes.filter(move |other| Some(*other) > base && *other < own.version)
    }

    pub(super) fn newest(&self) -> Option<Number> {
        self.0.last().map(|save| save.version)
    }

    pub(super) fn is_whole(&self, version: Number) -> bool {
        self.0.iter().any(|save| save.version == version && save.standing == Standing::Whole)
    }

    /// The saves that a replay up to `last` goes through.
    pub(super) fn saves_up_to(&self, last: Number) -> &[Save] {
        from_last_start(&self.0[..self.0.partition_point(|save| save.version <= last)])
    }

    /// Each save that closed a collision, with the saves of that collision, itself being the last.
    pub(super) fn closed_collisions(&self) -> impl Iterator<Item = (Number, &[Save])> {
        let saves = self.0.iter().enumerate();
        saves.filter(|(_, save)| save.standing == Standing::Closed).map(|(at, save)| {
            let start = at - from_last_start(&self.0[..at]).len();
            (save.version, &self.0[start..=at])
        })
    }
}

fn from_last_start(saves: &[Save]) -> &[Save] {
    &saves[saves.iter().rposition(|save| save.standing != Standing::Open).unwrap_or(0)..]
}

fn origin_of(entry: &HistoryEntry) -> Option<Origin> {
    Stamp::split(&entry.comment).1.map(Stamp::origin)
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
            let own = OwnSave { version: own.version, origin };
            let Some(part) = Ledger::new(&part, false, own) else { continue };
            let all = Ledger::new(&all, true, own).unwrap();
            for last in all.0.iter().filter(|save| save.version >= own.version) {
                let versions = |ledger: &Ledger| -> Vec<Number> {
                    let saves = ledger.saves_up_to(last.version);
                    saves.iter().map(|save| save.version).collect()
                };
                assert_eq!(versions(&part), versions(&all));
            }
            compared += 1;
        }
        assert!(compared > 1_000, "{compared}");
    }
}
