//! Following each page through a wiki's changes.
//!
//! A name does not tell a page: one is deleted, and another is moved to its place. So the changes
//! are replayed in their order, and each page gets a number that stays with it through moves,
//! deletions and undos.

use std::collections::{BTreeMap, HashMap};

use crate::{ChangeId, ChangeRecord, PageState, RevisionId, Touched};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Identity(usize);

/// What a change did to one page. Without `before` it made it, and without `after` it deleted it.
#[derive(Debug, Clone)]
pub(super) struct PageStep {
    pub page: Identity,
    pub before: Option<PageState>,
    pub after: Option<PageState>,
}

/// Where a page is. Its file tells that better than its id, which `b.md` and `b.mdx` can share.
pub(super) fn place_of(state: &PageState) -> &str {
    state.file.as_ref().map_or(state.id.as_str(), |file| file.path.as_str())
}

impl PageStep {
    /// Whether the page is in the same place before and after.
    pub fn stays(&self) -> bool {
        self.before.as_ref().map(place_of) == self.after.as_ref().map(place_of)
    }

    pub fn to_touched(&self) -> Touched {
        Touched::Page { before: self.before.clone(), after: self.after.clone() }
    }
}

struct Known {
    /// The page as it was last seen.
    last: PageState,
    revisions: Vec<RevisionId>,
}

#[derive(Default)]
pub(super) struct Pages {
    all: Vec<Known>,
    /// By place, the page that is there.
    present: HashMap<String, Identity>,
    /// By place, the page that was last deleted there.
    deleted: HashMap<String, Identity>,
    /// For each change so far, its rank in time and its steps.
    changes: HashMap<ChangeId, (usize, Vec<PageStep>)>,
}

impl Pages {
    pub fn steps(&self, change: &ChangeId) -> &[PageStep] {
        self.changes.get(change).map_or(&[], |(_, steps)| steps)
    }

    /// The page as the last change has left or deleted it.
    pub fn last(&self, page: Identity) -> &PageState {
        &self.all[page.0].last
    }

    /// The page that is now where this one was last seen.
    pub fn successor(&self, page: Identity) -> Option<Identity> {
        self.present.get(place_of(self.last(page))).copied()
    }

    /// A page that appears where one was deleted is that one, if it has one of its texts.
    fn appear(&mut self, state: &PageState) -> Identity {
        let is_back = |page: &Identity| {
            let known = &self.all[page.0];
            place_of(&known.last) == place_of(state) && known.revisions.contains(&state.revision)
        };
        self.deleted.get(place_of(state)).copied().filter(is_back).unwrap_or_else(|| {
            self.all.push(Known { last: state.clone(), revisions: Vec::new() });
            Identity(self.all.len() - 1)
        })
    }

    /// Where an undo has put the pages that it made, moved or deleted. Its own record does not say:
    /// a page that takes the place of another shows there as an edit.
    fn put_back_by(&self, record: &ChangeRecord) -> BTreeMap<Identity, Option<PageState>> {
        let mut undone: Vec<_> =
            record.undoes.iter().filter_map(|id| self.changes.get(id)).collect();
        undone.sort_by_key(|(rank, _)| std::cmp::Reverse(*rank));
        let steps = undone.into_iter().flat_map(|(_, steps)| steps).filter(|step| !step.stays());
        steps.map(|step| (step.page, step.before.clone())).collect()
    }

    /// Takes in the next change.
    pub fn follow(&mut self, record: &ChangeRecord) {
        let put_back = self.put_back_by(record);
        let arrivals: HashMap<&str, Identity> = put_back
            .iter()
            .filter_map(|(page, to)| Some((place_of(to.as_ref()?), *page)))
            .collect();
        let mut steps: BTreeMap<Identity, PageStep> = BTreeMap::new();
        let blank = |page| PageStep { page, before: None, after: None };
        for touched in &record.touched {
            let Touched::Page { before, after } = touched else { continue };
            let old = before.as_ref().map(|before| {
                let there = self.present.get(place_of(before)).copied();
                let page = there.unwrap_or_else(|| self.appear(before));
                steps.entry(page).or_insert_with(|| blank(page)).before = Some(before.clone());
                page
            });
            if let Some(after) = after {
                let stayed = old.filter(|page| !put_back.contains_key(page));
                let page = arrivals.get(place_of(after)).copied().or(stayed);
                let page = page.unwrap_or_else(|| self.appear(after));
                steps.entry(page).or_insert_with(|| blank(page)).after = Some(after.clone());
            }
        }
        for step in steps.values() {
            self.leave(step);
        }
        // A page that has replaced another with the very same text is not in the record.
        let unrecorded = put_back.iter().filter(|(page, _)| !steps.contains_key(page));
        let arrived = unrecorded.chain(steps.iter().map(|(page, step)| (page, &step.after)));
        for (page, state) in arrived.filter_map(|(page, state)| Some((*page, state.as_ref()?))) {
            self.present.insert(place_of(state).to_owned(), page);
            self.deleted.remove(place_of(state));
            self.see(page, state);
        }
        self.changes.insert(record.id.clone(), (self.changes.len(), steps.into_values().collect()));
    }

    fn leave(&mut self, step: &PageStep) {
        let Some(before) = &step.before else { return };
        self.present.remove(place_of(before));
        self.see(step.page, before);
        if step.after.is_none() {
            self.deleted.insert(place_of(before).to_owned(), step.page);
        }
    }

    fn see(&mut self, page: Identity, state: &PageState) {
        let known = &mut self.all[page.0];
        known.last = state.clone();
        known.revisions.push(state.revision.clone());
    }
}
