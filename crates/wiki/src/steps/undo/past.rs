//! What has happened in a wiki since the oldest of the changes that are to be undone.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use jiff::Timestamp;

use super::identity::{Identity, PageStep, Pages, place_of};
use crate::undone::Undone;
use crate::{
    ChangeId, ChangeRecord, Detail, Error, ErrorKind, PageOrFile, PageState, Result, Touched, Wiki,
};

/// What a later change did to a page or a file.
pub(super) struct Later<'a> {
    pub record: &'a ChangeRecord,
    pub touched: Touched,
    /// Whether it is neither undone nor about to be.
    pub stays: bool,
}

pub(super) struct Past {
    /// Newest first, each with whether it is to be undone.
    records: Vec<(ChangeRecord, bool)>,
    /// Those among the others that are undone already.
    undone: HashSet<ChangeId>,
    pub oldest: Timestamp,
    /// The pages and files that the other changes have written.
    written: HashSet<PageOrFile>,
    pub pages: Pages,
    /// For each page, the changes to it that are to be undone: the place of each, newest first,
    /// and that of the page's step in it.
    chosen_steps: HashMap<Identity, Vec<(usize, usize)>>,
}

/// The changes back to the oldest of `chosen`, newest first, each with whether it is among those.
/// Older ones follow as far as any of them has undone one, since that tells which page went where.
fn records_since(
    wiki: &Wiki,
    chosen: &[ChangeRecord],
    oldest: Timestamp,
) -> Result<Vec<(ChangeRecord, bool)>> {
    let mut missing: HashSet<&ChangeId> = chosen.iter().map(|record| &record.id).collect();
    let (mut records, mut undone) = (Vec::new(), HashSet::new());
    // Only a change of several pages can put one in the place of another.
    let follows_undos = wiki.capabilities().atomic_batch;
    wiki.history().changes(|record| {
        let is_too_old = wiki.history().is_far_before(&record, oldest);
        if (undone.remove(&record.id) || !missing.is_empty()) && follows_undos {
            undone.extend(record.undoes.iter().cloned());
        }
        let is_chosen = missing.remove(&record.id);
        records.push((record, is_chosen));
        let is_done = if missing.is_empty() { undone.is_empty() } else { is_too_old };
        if is_done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    // A server may list only its recent changes.
    let mut unlisted: Vec<_> =
        chosen.iter().rev().filter(|record| missing.contains(&record.id)).collect();
    unlisted.sort_by_key(|record| std::cmp::Reverse(record.date));
    for record in unlisted {
        let place = records.iter().position(|(other, _)| ends_alike(record, other));
        records.insert(place.unwrap_or(records.len()), (record.clone(), true));
    }
    Ok(records)
}

/// Whether both leave a page in the same state. A move that a server does not list then comes just
/// after the save that it does list.
fn ends_alike(one: &ChangeRecord, other: &ChangeRecord) -> bool {
    let end = |record: &ChangeRecord| match &record.touched[..] {
        [Touched::Page { after, .. }] => after.clone(),
        _ => None,
    };
    end(one).is_some() && end(one) == end(other)
}

impl Past {
    /// Fails if one of `chosen` has been undone already.
    pub fn read(wiki: &Wiki, chosen: &[ChangeRecord]) -> Result<Self> {
        let oldest = chosen.iter().map(|record| record.date).min().unwrap_or_default();
        let (mut records, mut pages) = (records_since(wiki, chosen, oldest)?, Pages::default());
        records.iter().rev().for_each(|(record, _)| pages.follow(record));
        records
            .truncate(records.iter().rposition(|(_, is_chosen)| *is_chosen).map_or(0, |at| at + 1));
        let undone = undone_among(&records)?;
        let others = records
            .iter()
            .filter(|(_, is_chosen)| !is_chosen)
            .flat_map(|(record, _)| &record.touched);
        let written = others.flat_map(Touched::names).collect();
        let mut chosen_steps: HashMap<_, Vec<_>> = HashMap::new();
        for (at, (record, _)) in records.iter().enumerate().filter(|(_, (_, is_chosen))| *is_chosen)
        {
            for (place, step) in pages.steps(&record.id).iter().enumerate() {
                chosen_steps.entry(step.page).or_default().push((at, place));
            }
        }
        Ok(Self { records, undone, oldest, written, pages, chosen_steps })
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

    /// The pages that only other changes have written, and that those have left as they were.
    pub fn unchanged_pages(&self) -> impl Iterator<Item = &PageState> {
        let steps = self.records.iter().flat_map(|(record, _)| self.pages.steps(&record.id));
        // The oldest step of each page is the one that stays.
        let first: HashMap<_, _> = steps.map(|step| (step.page, step.before.as_ref())).collect();
        first.into_iter().filter(|(page, _)| !self.chosen_steps.contains_key(page)).filter_map(
            |(page, first)| {
                let last = self.pages.last(page);
                (first?.revision == last.revision).then_some(last)
            },
        )
    }

    /// Of the edits to `page` that are to be undone, and that lead without a gap to the one at
    /// `at`: the place of the oldest, and the page before that. `None` if there is only that one.
    pub fn start_of_run(&self, at: usize, page: Identity) -> Option<(usize, &PageState)> {
        fn as_edit(step: &PageStep) -> Option<(&PageState, &PageState)> {
            let (before, after) = step.before.as_ref().zip(step.after.as_ref())?;
            let files = before.file.as_ref().zip(after.file.as_ref());
            let stays =
                before.id == after.id && files.is_none_or(|(old, new)| !new.differs_from(old));
            stays.then_some((before, after))
        }
        let all = self.chosen_steps.get(&page)?;
        let steps = all[all.partition_point(|(place, _)| *place < at)..].iter();
        let mut edits = steps.map_while(|(at, place)| {
            Some((*at, as_edit(&self.pages.steps(&self.records[*at].0.id)[*place])?))
        });
        let (mut end, (mut first, _)) = edits.next()?;
        for (at, (before, after)) in edits {
            if after.revision != first.revision {
                break;
            }
            (end, first) = (at, before);
        }
        (end != at).then_some((end, first))
    }

    /// The changes after the one at `at`, newest first, each with whether it stays.
    fn later(&self, at: usize) -> impl Iterator<Item = (&ChangeRecord, bool)> {
        let later = self.records[..at].iter();
        later.map(|(record, is_chosen)| (record, !is_chosen && !self.undone.contains(&record.id)))
    }

    /// What those changes have done to a page.
    pub fn later_steps(&self, at: usize, page: Identity) -> Vec<Later<'_>> {
        let on_page = self.later(at).filter_map(|(record, stays)| {
            let step = self.pages.steps(&record.id).iter().find(|step| step.page == page)?;
            Some(Later { record, touched: step.to_touched(), stays })
        });
        on_page.collect()
    }

    /// What they have done to any file that `own` names.
    pub fn later_on_file(&self, at: usize, own: &Touched) -> Vec<Later<'_>> {
        let names = own.names();
        let is_on_it = |other: &&Touched| other.names().iter().any(|name| names.contains(name));
        let on_file = self.later(at).filter_map(|(record, stays)| {
            Some(Later { record, touched: record.touched.iter().find(is_on_it)?.clone(), stays })
        });
        on_file.collect()
    }

    /// The last of them that stays, and has brought a page to this place.
    pub fn last_arrival(&self, at: usize, place: &str) -> Option<&ChangeRecord> {
        let arrives =
            |step: &PageStep| !step.stays() && step.after.as_ref().map(place_of) == Some(place);
        let mut staying = self.later(at).filter(|(_, stays)| *stays).map(|(record, _)| record);
        staying.find(|record| self.pages.steps(&record.id).iter().any(arrives))
    }

    /// For each page and file, the changes to it that are to be undone. Three or more in a row
    /// have one id for [all of them](ChangeId::run).
    pub fn chosen_by_name(&self) -> HashMap<PageOrFile, Vec<ChangeId>> {
        let mut all: HashMap<PageOrFile, Vec<&(ChangeRecord, bool)>> = HashMap::new();
        for change in &self.records {
            for name in change.0.touched.iter().flat_map(Touched::names) {
                all.entry(name).or_default().push(change);
            }
        }
        let ids = |changes: Vec<&(ChangeRecord, bool)>| {
            // A server may not list a move or a deletion, so only edits make a run.
            let runs = changes.chunk_by(|a, b| a.1 && b.1 && is_edit(&a.0) && is_edit(&b.0));
            let ids = runs.filter(|run| run[0].1).flat_map(|run| match run {
                [newest, _, .., oldest] => vec![ChangeId::run(&newest.0.id, &oldest.0.id)],
                few => few.iter().map(|(record, _)| record.id.clone()).collect(),
            });
            ids.collect()
        };
        all.into_iter().map(|(name, changes)| (name, ids(changes))).collect()
    }
}

fn is_edit(record: &ChangeRecord) -> bool {
    match &record.touched[..] {
        [Touched::Page { before: Some(before), after: Some(after) }] => before.id == after.id,
        _ => false,
    }
}

/// The changes that are undone, and will stay so. It fails if one of the chosen is among them.
fn undone_among(records: &[(ChangeRecord, bool)]) -> Result<HashSet<ChangeId>> {
    let (mut undone, mut found) = (Undone::default(), HashSet::new());
    for (record, is_chosen) in records {
        if !is_chosen {
            found.extend(undone.follow(record).map(|_| record.id.clone()));
        } else if let Some(by) = undone.pass(record) {
            let message =
                format!("the change {} has already been undone, by the change {by}", record.id);
            let hint =
                "Nothing was written. Leave it out, or undo that later change to bring it back.";
            return Err(Error::new(ErrorKind::VersionConflict, message, hint)
                .with(Detail::ConflictsWith(by)));
        }
    }
    Ok(found)
}
