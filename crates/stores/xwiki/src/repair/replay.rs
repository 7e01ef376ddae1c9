//! Making the change of each save again, in order, on one text.

use std::collections::{BTreeSet, HashMap};

use super::ledger::Save;
use super::merge::State;
use crate::model::Number;
use crate::stamp::Origin;

/// The versions of one page that have been fetched.
#[derive(Default)]
pub(crate) struct Texts(HashMap<Number, State>);

/// Versions that must be added to the [`Texts`] before a plan can be made.
#[derive(Debug)]
pub(crate) struct Missing(pub BTreeSet<Number>);

impl Texts {
    pub fn insert(&mut self, version: Number, state: State) {
        self.0.insert(version, state);
    }

    pub fn get(&self, version: Number) -> Result<&State, Missing> {
        self.0.get(&version).ok_or_else(|| Missing([version].into()))
    }

    /// Names all that are missing at once, so that no merge is computed only to be thrown away.
    fn require(&self, versions: impl Iterator<Item = Number>) -> Result<(), Missing> {
        let missing: BTreeSet<_> = versions.filter(|each| !self.0.contains_key(each)).collect();
        if missing.is_empty() { Ok(()) } else { Err(Missing(missing)) }
    }
}

/// The page as it should be.
pub(super) struct Replay {
    pub state: State,
    /// Edits by Wikismith that are left out, since an earlier save changed the same lines.
    pub dropped: Vec<Number>,
    /// Foreign saves that changed the same lines as an earlier one. Both texts are kept.
    pub doubled: Vec<Number>,
}

/// Makes the change of each of `saves` on the text of the first. Without saves, the result is the
/// version `last` as it is.
pub(super) fn replay(saves: &[Save], last: Number, texts: &Texts) -> Result<Replay, Missing> {
    let first = saves.first().map_or(last, |save| save.version);
    let mut changes = Vec::new();
    let mut dropped = Vec::new();
    for (before, save) in saves.iter().zip(saves.iter().skip(1)) {
        match save.origin {
            None => changes.push((before.version, save)),
            Some(Origin::Edit(base)) => changes.push((base, save)),
            Some(Origin::Repair(_)) => {}
            // It was meant to create the page, and someone else had done so first.
            Some(Origin::Nothing) => dropped.push(save.version),
        }
    }
    texts.require(changes.iter().flat_map(|(base, save)| [*base, save.version]).chain([first]))?;

    let mut replay = Replay { state: texts.get(first)?.clone(), dropped, doubled: Vec::new() };
    for (base, save) in changes {
        match replay.state.merge(texts.get(base)?, texts.get(save.version)?) {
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
