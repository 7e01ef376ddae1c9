//! From a page's history and texts to what its writer must do next.

use super::ledger::{Ledger, OwnSave};
use super::merge::State;
use super::replay::{Missing, Texts, replay};
use crate::model::Number;
use crate::stamp::Origin;

#[derive(Debug)]
pub(crate) enum Verdict {
    /// The page holds what its history adds up to.
    Settled(Settled),
    /// It does not. Save this repair, read the history again, and plan again.
    Repair(Repair),
    /// A collision that may involve our edit was closed before anyone repaired it.
    TooLate,
}

#[derive(Debug)]
pub(crate) struct Settled {
    pub version: Number,
    pub content: String,
    /// An earlier save changed the same lines as our edit, and wins.
    pub is_dropped: bool,
    /// Foreign saves whose lines now stand beside those of an earlier save.
    pub doubled: Vec<Number>,
}

#[derive(Debug)]
pub(crate) struct Repair {
    /// The version that the repair is made from.
    pub base: Number,
    pub current: State,
    pub wanted: State,
    /// To be passed to the next plan, whose replay may start after these saves.
    pub doubled: Vec<Number>,
}

/// `doubled_before` is that of this writer's last [`Repair`], and empty at first.
pub(crate) fn plan(
    ledger: &Ledger,
    edit: OwnSave,
    doubled_before: &[Number],
    texts: &Texts,
) -> Result<Verdict, Missing> {
    let replay_up_to = |last| replay(ledger.saves_up_to(last), last, texts);
    // If nothing up to our edit is amiss, a collision among later saves is for their writers.
    let last = match ledger.newest() {
        Some(newest) if !ledger.is_whole(edit.version) => newest,
        _ => edit.version,
    };
    let (wanted, current) = (replay_up_to(last)?, texts.get(last)?);
    let mut doubled = [doubled_before, &wanted.doubled].concat();
    if wanted.state != *current {
        let repair = Repair { base: last, current: current.clone(), wanted: wanted.state, doubled };
        return Ok(Verdict::Repair(repair));
    }
    if was_closed_unrepaired(ledger, edit, texts)? {
        return Ok(Verdict::TooLate);
    }
    let is_dropped = replay_up_to(edit.version)?.dropped.contains(&edit.version);
    // Doubled lines in the text that we read have been reported by whoever saved them.
    if let Origin::Edit(base) = edit.origin
        && !doubled.is_empty()
        && replay_up_to(base)?.state == *texts.get(base)?
    {
        doubled.retain(|version| *version > base);
    }
    let content = wanted.state.content;
    Ok(Verdict::Settled(Settled { version: last, content, is_dropped, doubled }))
}

fn was_closed_unrepaired(ledger: &Ledger, edit: OwnSave, texts: &Texts) -> Result<bool, Missing> {
    // If our save closes a collision and displaced nothing, it holds our edit and took nobody's.
    let has_displaced = ledger.displaced_by(edit).next().is_some();
    for (closing, saves) in ledger.closed_collisions() {
        let involves_us = closing > edit.version || (closing == edit.version && has_displaced);
        if involves_us && replay(saves, closing, texts)?.state != *texts.get(closing)? {
            return Ok(true);
        }
    }
    Ok(false)
}
