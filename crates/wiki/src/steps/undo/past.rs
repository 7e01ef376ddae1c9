//! What has happened in a wiki since the oldest of the changes that are to be undone.

use std::collections::HashSet;
use std::ops::ControlFlow;

use jiff::Timestamp;

use crate::wiki::history::VisibleHistory;
use crate::{
    ChangeId, ChangeRecord, Detail, Error, ErrorKind, PageId, PageOrFile, Result, Touched,
};

/// Clocks differ, so a change may be listed after one with an earlier date.
const CLOCK_SKEW: jiff::SignedDuration = jiff::SignedDuration::from_hours(24);

pub(super) struct Past {
    /// Newest first, each with whether it is to be undone.
    records: Vec<(ChangeRecord, bool)>,
    pub oldest: Timestamp,
    /// The pages and files that the other changes have written.
    written: HashSet<PageOrFile>,
    /// The places of the records that can give a page another id: the moves and the deletions.
    id_changes: Vec<usize>,
}

impl Past {
    /// Fails if one of `chosen` has been undone already.
    pub fn read(history: VisibleHistory<'_>, chosen: &[ChangeRecord]) -> Result<Self> {
        let oldest = chosen.iter().map(|record| record.date).min().unwrap_or_default();
        let mut missing: HashSet<&ChangeId> = chosen.iter().map(|record| &record.id).collect();
        let mut records = Vec::new();
        history.changes(|record| {
            let (is_chosen, is_too_old) =
                (missing.remove(&record.id), oldest.duration_since(record.date) > CLOCK_SKEW);
            records.push((record, is_chosen));
            if missing.is_empty() || is_too_old {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        // A server may list only its recent changes.
        let mut unlisted: Vec<_> =
            chosen.iter().rev().filter(|record| missing.contains(&record.id)).collect();
        unlisted.sort_by_key(|record| std::cmp::Reverse(record.date));
        records.extend(unlisted.into_iter().map(|record| (record.clone(), true)));
        check_not_undone(&records)?;
        let others = records
            .iter()
            .filter(|(_, is_chosen)| !is_chosen)
            .flat_map(|(record, _)| &record.touched);
        let written = others.flat_map(Touched::names).collect();
        let changes_id = |touched: &Touched| {
            touched.as_move().is_some() || matches!(touched, Touched::Page { after: None, .. })
        };
        let id_changes =
            (0..records.len()).filter(|at| records[*at].0.touched.iter().any(changes_id)).collect();
        Ok(Self { records, oldest, written, id_changes })
    }

    /// Newest first, each with its place.
    pub fn chosen(&self) -> impl Iterator<Item = (usize, &ChangeRecord)> {
        self.records
            .iter()
            .enumerate()
            .filter(|(_, (_, is_chosen))| *is_chosen)
            .map(|(at, (record, _))| (at, record))
    }

    pub fn written(&self) -> impl Iterator<Item = &PageOrFile> {
        self.written.iter()
    }

    /// The id that the page `id` of the change at `at` has once the newer chosen ones are undone.
    pub fn present_id(&self, at: usize, id: &PageId) -> PageId {
        let mut id = id;
        for place in self.id_changes.iter().rev().filter(|place| **place < at) {
            let (record, is_chosen) = &self.records[*place];
            let after = record.touched.iter().find_map(|touched| match touched {
                Touched::Page { before: Some(before), after } if before.id == *id => Some(after),
                _ => None,
            });
            match (after, is_chosen) {
                (Some(Some(after)), false) => id = &after.id,
                // The undo brings the page back under this id, whatever has had that since.
                (Some(None), true) => break,
                _ => {}
            }
        }
        id.clone()
    }

    /// What the changes that stay have since done to the same page or file, oldest first.
    pub fn later_on<'a>(
        &'a self,
        at: usize,
        touched: &'a Touched,
    ) -> Vec<(&'a ChangeRecord, &'a Touched)> {
        let (mut names, mut found) = (touched.names(), Vec::new());
        for (record, _) in self.records[..at].iter().rev().filter(|(_, is_chosen)| !is_chosen) {
            if let Some(later) = record
                .touched
                .iter()
                .find(|later| later.names().iter().any(|name| names.contains(name)))
            {
                names.extend(later.names());
                found.push((record, later));
            }
        }
        found
    }
}

/// An undo counts unless it has been undone itself, or is about to be.
fn check_not_undone(records: &[(ChangeRecord, bool)]) -> Result<()> {
    let mut undone: Vec<(&ChangeId, &ChangeId)> = Vec::new();
    for (record, is_chosen) in records {
        match (undone.iter().find(|(id, _)| **id == record.id), is_chosen) {
            (None, false) => undone.extend(record.undoes.iter().map(|id| (id, &record.id))),
            (Some((id, by)), true) => {
                let message =
                    format!("the change {id} has already been undone, by the change {by}");
                let hint = "Nothing was written. Leave it out, or undo that later change to bring it back.";
                return Err(Error::new(ErrorKind::VersionConflict, message, hint)
                    .with(Detail::ConflictsWith((*by).clone())));
            }
            _ => {}
        }
    }
    Ok(())
}
