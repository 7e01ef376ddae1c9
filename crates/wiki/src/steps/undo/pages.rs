//! Taking back what one change did to pages.

use std::sync::Arc;

use super::identity::{Identity, PageStep, place_of};
use super::revert::{reverted, saved_like};
use super::{Taken, Undoing, linked_file};
use crate::links::paths;
use crate::{ChangeRecord, Error, Hint, Page, PageId, PageState, Place, Provider, Result};

impl Undoing<'_, '_> {
    /// One page may have taken the place of another, so all leave before any arrives.
    pub(super) fn take_back_pages(&mut self, at: usize, record: &ChangeRecord) -> Result<()> {
        let (past, mut arrivals) = (self.past, Vec::new());
        for step in past.pages.steps(&record.id) {
            let taken = match (&step.before, &step.after) {
                (Some(before), Some(after))
                    if self.takes_linked_pages_for_files && linked_file(after).is_some() =>
                {
                    self.take_back_linked(before, after)?
                }
                (Some(before), Some(after)) => self.take_back_write(at, step, before, after)?,
                (None, Some(after)) => self.take_back_creation(record, step.page, after)?,
                (Some(_), None) => Taken::Deleted,
                (None, None) => Taken::Done,
            };
            match taken {
                Taken::Done => {}
                Taken::Blocked => return Err(self.page_conflict(at, record, step)),
                taken => arrivals.push((step, taken)),
            }
        }
        for (step, taken) in arrivals {
            if let Some(before) = &step.before
                && !self.put_back(step, before, taken)?
            {
                return Err(self.page_conflict(at, record, step));
            }
        }
        Ok(())
    }

    /// The id under which the draft has, or would have, the file of `state`. Where `b.md` and
    /// `b.mdx` are both in play, one has the id `b` and the other its path, throughout the undo.
    fn id_of(&mut self, state: &PageState) -> Result<PageId> {
        let Some(path) = state.file.as_ref().map(|file| file.path.as_str()) else {
            return Ok(state.id.clone());
        };
        let names = self.draft.wiki.names();
        let short =
            if state.id.as_str() == path { names.parse_id(path)? } else { state.id.clone() };
        self.draft.get(&short)?;
        let stored = self.draft.stored(&short).and_then(|page| page.file.as_ref());
        let owner =
            stored.map(|file| file.path.to_string()).or_else(|| self.files.get(&short).cloned());
        let is_rival = |other: &str| {
            other != path && paths::without_extension(other) == paths::without_extension(path)
        };
        Ok(match owner {
            Some(owner) if is_rival(&owner) => PageId::new(path)?,
            Some(_) => short,
            None => {
                let whole = PageId::new(path)?;
                let is_whole = state.id == whole || self.files.contains_key(&whole);
                let id = if is_whole { whole } else { short };
                self.files.insert(id.clone(), path.to_owned());
                id
            }
        })
    }

    /// The page as the draft has it now, wherever that is. `None` if it is gone.
    fn find(&mut self, page: Identity) -> Result<Option<Arc<Page>>> {
        if let Some(known) = self.places.get(&page).cloned() {
            return known.map_or(Ok(None), |id| self.draft.get(&id));
        }
        let (last, successor) = (self.past.pages.last(page), self.past.pages.successor(page));
        if successor.is_some_and(|other| other != page) {
            return Ok(None);
        }
        let id = self.id_of(last)?;
        let found = match self.draft.get(&id)? {
            // A person has given its file another extension.
            None if id != last.id => self.draft.get(&last.id)?,
            found => found,
        };
        let is_another = |found: &Page| self.places.values().flatten().any(|id| *id == found.id);
        match found {
            // It was deleted, and git may have brought it back.
            Some(found)
                if successor.is_none()
                    && (is_another(&found) || found.text != self.text(last)?) =>
            {
                Ok(None)
            }
            found => Ok(found),
        }
    }

    fn take_back_creation(
        &mut self,
        record: &ChangeRecord,
        page: Identity,
        after: &PageState,
    ) -> Result<Taken> {
        let Some(now) = self.find(page)? else {
            // A person or `git clean` has removed it, which leaves nothing to do.
            let is_removed =
                !self.places.contains_key(&page) && self.past.pages.successor(page) == Some(page);
            return Ok(if is_removed { Taken::Done } else { Taken::Blocked });
        };
        let written = self.text(after)?;
        let [_, written] = saved_like(["", &written], &now.text);
        if self.with_values_of(&now.text, &written) == now.text {
            self.draft.delete(&now.id);
            self.places.insert(page, None);
        } else if !record.is_partial {
            return Ok(Taken::Blocked);
        } else {
            // It is left of an interrupted change for this very edit, and must not block the rest.
            self.draft
                .notice
                .add(format!("The new page {} stays, since it has been edited.", now.id));
        }
        Ok(Taken::Done)
    }

    /// `now` without what led from `before` to `after`, and whether it had any other edit.
    pub(super) fn without(
        &self,
        now: &Page,
        [before, after]: [&PageState; 2],
    ) -> Result<Option<(String, bool)>> {
        // A store finds its texts soonest when each is older than the last.
        let (after, before) = (self.text(after)?, self.text(before)?);
        let text = reverted(now.syntax, [&before, &after, &now.text]).or_else(|| {
            let [before, after] =
                [&before, &after].map(|text| self.with_values_of(&now.text, text));
            reverted(now.syntax, [&before, &after, &now.text])
        });
        Ok(text.map(|text| (text, now.text != after)))
    }

    fn take_back_write(
        &mut self,
        at: usize,
        step: &PageStep,
        before: &PageState,
        after: &PageState,
    ) -> Result<Taken> {
        let is_move = before.id != after.id;
        if is_move && self.draft.wiki.capabilities().moves == Provider::Store {
            let hint = Hint::Naming("Move the page back over its redirect, with {move_page}.");
            return Err(Error::unsupported("undo a move").with_hint(hint));
        } else if self.runs.get(&step.page).is_some_and(|run| run.is_done && at <= run.end) {
            return Ok(Taken::Done);
        }
        if linked_file(after).is_some() {
            // Its link may have been moved and put back, which no page's record shows.
            self.places.entry(step.page).or_insert_with(|| Some(after.id.clone()));
        }
        let Some(now) = self.find(step.page)? else { return Ok(Taken::Blocked) };
        let result = match self.without_run(at, step, &now, after)? {
            None => self.without(&now, [before, after])?,
            result => result,
        };
        let Some((text, has_other_edits)) = result else { return Ok(Taken::Blocked) };
        self.draft.set_text(&now.id, text);
        self.places.insert(step.page, Some(now.id.clone()));
        let was_written = self.written_since.entry(now.id.to_string()).or_default();
        *was_written |= has_other_edits;

        let is_in_place = now.id == after.id
            || now.file.as_ref().is_some_and(|file| file.path.as_str() == place_of(after));
        let files = before.file.as_ref().zip(after.file.as_ref());
        let has_other_file = files.is_some_and(|(old, new)| new.differs_from(old));
        Ok(match (is_move || has_other_file, is_in_place) {
            (true, true) => {
                let was_written = self.written_since.remove(now.id.as_str()).unwrap_or_default();
                self.draft
                    .lift(&now.id)
                    .map_or(Taken::Blocked, |page| Taken::Moved { page, was_written })
            }
            (true, false) if is_move => Taken::Blocked,
            _ => Taken::Done,
        })
    }

    /// Takes back at once all the edits that this step ends, where each starts from the text that
    /// the last has left. The time then does not grow with their number times the page's length.
    fn without_run(
        &mut self,
        at: usize,
        step: &PageStep,
        now: &Page,
        after: &PageState,
    ) -> Result<Option<(String, bool)>> {
        if self.runs.get(&step.page).is_some_and(|run| at <= run.end) {
            return Ok(None);
        }
        let Some((end, first)) = self.past.start_of_run(at, step.page) else { return Ok(None) };
        let result = self.without(now, [first, after])?;
        self.runs.insert(step.page, super::Run { end, is_done: result.is_some() });
        Ok(result)
    }

    /// The title that a page gets as its move is undone. One that was given later stays.
    fn title_before(&self, step: &PageStep, now: &str) -> Result<String> {
        let (wiki, states) = (self.draft.wiki, step.before.as_ref().zip(step.after.as_ref()));
        // In a file, the title is a part of the text.
        let Some((before, after)) =
            states.filter(|_| wiki.capabilities().moves == Provider::PageByPage)
        else {
            return Ok(now.to_owned());
        };
        let is_as_left = wiki.history().page(after)?.title == now;
        Ok(if is_as_left { wiki.history().page(before)?.title } else { now.to_owned() })
    }

    /// Returns false if another page is in the way.
    fn put_back(&mut self, step: &PageStep, before: &PageState, taken: Taken) -> Result<bool> {
        let (page, id) = (step.page, self.id_of(before)?);
        let there = match &taken {
            Taken::Moved { page, .. } => self.draft.occupant(&id, page.id())?,
            _ => self.draft.get(&id)?,
        };
        let was_written = match (taken, there) {
            (Taken::Moved { page, was_written }, None) => {
                let title = self.title_before(step, page.title())?;
                self.draft
                    .put_down(page, Place { id: id.clone(), title, file: before.file.clone() });
                was_written
            }
            (Taken::Deleted, None) => {
                let (text, old) = (self.text(before)?, self.draft.wiki.history().page(before)?);
                let file = before.file.clone().or(old.file);
                self.draft.bring_back(Page { id: id.clone(), text, file, ..old })?;
                false
            }
            (Taken::Deleted, Some(there)) if there.text == self.text(before)? => {
                self.places.insert(page, Some(id));
                return Ok(true);
            }
            _ => return Ok(false),
        };
        self.written_since.insert(id.to_string(), was_written);
        self.places.insert(page, Some(id));
        Ok(true)
    }
}
