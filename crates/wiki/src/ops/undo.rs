//! Taking changes back, newest first, as one new change.

mod past;

use std::collections::{HashMap, HashSet};

use wikismith_markup::{OnOverlap, merge};

use self::past::Past;
use crate::change::{Change, ChangeSet, Note};
use crate::detail::Detail;
use crate::draft::Draft;
use crate::error::{Error, ErrorKind, Result};
use crate::hint::Hint;
use crate::links::relocations::Relocations;
use crate::names::{ChangeId, FilePath, PageId, RevisionId};
use crate::page::Page;
use crate::record::{ChangeRecord, Kept, PageState, Touched};
use crate::store::Provider;
use crate::text::decode;
use crate::wiki::Wiki;
use crate::write::{Done, Mode};

impl Wiki {
    pub fn undo(
        &self,
        ids: &[ChangeId],
        is_dry_run: bool,
        message: Option<&str>,
    ) -> Result<Done<()>> {
        self.backend.store.refresh()?;
        let records = ids.iter().flat_map(ChangeId::parts).map(|id| self.record(&id));
        let mut records = records.collect::<Result<Vec<_>>>()?;
        let mut seen = HashSet::new();
        records.retain(|record| seen.insert(record.id.clone()));
        if let Some(record) = records.iter().find(|record| !self.sees_all_of(record)) {
            let message =
                format!("The change {} also touched a page outside --only-pages", record.id);
            return Err(Error::new(ErrorKind::Forbidden, message, "Ask the user to undo it."));
        }
        let note = Note::new("undo", message, || match &records[..] {
            [one] => format!("Undo \"{}\"", one.message),
            several => format!("Undo {} changes", several.len()),
        });
        let note = note.undoing(records.iter().map(|record| record.id.clone()).collect());
        self.write(Mode::of(is_dry_run, &note), None, || {
            let past = Past::read(&*self.backend.store, &records)?;
            let mut undoing =
                Undoing { wiki: self, draft: Draft::new(self), past: &past, exact: HashMap::new() };
            for (at, record) in past.chosen() {
                record
                    .touched
                    .iter()
                    .try_for_each(|touched| undoing.take_back(at, record, touched))?;
            }
            Ok((undoing.finish()?, ()))
        })
    }
}

struct Undoing<'a> {
    wiki: &'a Wiki,
    draft: Draft<'a>,
    past: &'a Past,
    /// For each page that is changed, whether nothing else has been written to it since.
    exact: HashMap<PageId, bool>,
}

impl Undoing<'_> {
    /// `at` is the record's place in the past.
    fn take_back(&mut self, at: usize, record: &ChangeRecord, touched: &Touched) -> Result<()> {
        if touched.as_move().is_some() && self.wiki.capabilities().moves == Provider::Store {
            let hint = Hint::Naming("Move the page back over its redirect, with {move_page}.");
            return Err(Error::unsupported("undo a move").with_hint(hint));
        }
        let is_done = match touched {
            Touched::Page { before, after: Some(after) } => {
                self.take_back_write(at, before.as_ref(), after)?
            }
            Touched::Page { before: Some(before), .. } => self.bring_back(before)?,
            Touched::Page { .. } => true,
            Touched::File { path, before, after } => {
                self.take_back_file(path, before.as_ref(), after.as_ref())?
            }
            Touched::MovedFile { from, to } => {
                let can_move = self.draft.files.has(to) && !self.draft.files.has(from);
                self.draft.files.rename(to, from);
                can_move
            }
        };
        if is_done { Ok(()) } else { Err(self.conflict(at, record, touched)) }
    }

    fn kept(&self, kept: Kept<'_>, revision: &RevisionId) -> Result<Vec<u8>> {
        self.wiki.backend.store.read_kept(kept, revision).map_err(|error| match error.kind {
            ErrorKind::NotFound => {
                let message = format!("The texts that this change replaced in {kept} are no longer kept, so it cannot be undone");
                Error::new(ErrorKind::NotFound, message, "Nothing was written. Edit the page by hand.")
            }
            _ => error,
        })
    }

    fn text(&self, state: &PageState) -> Result<String> {
        decode(state.id.as_str(), self.kept(Kept::Page(&state.id), &state.revision)?)
    }

    /// `now` without the change from `before` to `after`. `None` if a later edit overlaps that.
    fn reverted(&self, before: &str, after: &str, now: &str) -> Option<String> {
        merge(after, before, now, OnOverlap::Fail).or_else(|| {
            let [after, before] = [after, before]
                .map(|text| self.wiki.backend.conventions.with_upkeep_of(now, text.to_owned()));
            merge(&after, &before, now, OnOverlap::Fail)
        })
    }

    fn take_back_write(
        &mut self,
        at: usize,
        before: Option<&PageState>,
        after: &PageState,
    ) -> Result<bool> {
        let id = self.past.present_id(at, &after.id);
        let (Some(now), written) = (self.draft.get(&id)?, self.text(after)?) else {
            return Ok(false);
        };
        let Some(before) = before else {
            self.draft.delete(&id)?;
            return Ok(self.wiki.backend.conventions.with_upkeep_of(&now.text, written) == now.text);
        };
        let Some(text) = self.reverted(&self.text(before)?, &written, &now.text) else {
            return Ok(false);
        };
        self.draft.set_text(&id, text)?;
        let is_exact = self.exact.remove(&id).unwrap_or(true) && now.text == written;
        if before.id == after.id {
            self.exact.insert(id, is_exact);
            return Ok(true);
        }
        let can_move = id == after.id && self.draft.get(&before.id)?.is_none();
        self.draft.rename(&id, &before.id)?;
        self.exact.insert(before.id.clone(), is_exact);
        Ok(can_move)
    }

    fn bring_back(&mut self, before: &PageState) -> Result<bool> {
        let (id, text) = (before.id.clone(), self.text(before)?);
        if let Some(there) = self.draft.get(&id)? {
            return Ok(there.text == text);
        }
        self.exact.insert(id.clone(), true);
        self.draft
            .create(Page { id, text, ..self.wiki.backend.store.describe_kept(before)? })
            .map(|()| true)
    }

    fn take_back_file(
        &mut self,
        path: &FilePath,
        before: Option<&RevisionId>,
        after: Option<&RevisionId>,
    ) -> Result<bool> {
        let read = |revision: Option<&RevisionId>| {
            revision.map(|revision| self.kept(Kept::File(path), revision)).transpose()
        };
        let (before, after, now) = (read(before)?, read(after)?, self.draft.files.read(path)?);
        let merged = || {
            let [before, after, now] =
                [&before, &after, &now].map(|bytes| std::str::from_utf8(bytes.as_ref()?).ok());
            merge(after?, before?, now?, OnOverlap::Fail).map(|text| Some(text.into_bytes()))
        };
        let Some(bytes) = (if now == after { Some(before.clone()) } else { merged() }) else {
            return Ok(false);
        };
        self.draft.files.write(path, bytes);
        Ok(true)
    }

    /// Names the first later change that is in the way.
    fn conflict(&self, at: usize, record: &ChangeRecord, touched: &Touched) -> Error {
        let overlaps = |later: &Touched| -> Option<bool> {
            let (
                Touched::Page { before: Some(before), after: Some(after) },
                Touched::Page { after: Some(later), .. },
            ) = (touched, later)
            else {
                return None;
            };
            let [before, after, later] = [before, after, later].map(|state| self.text(state).ok());
            Some(self.reverted(&before?, &after?, &later?).is_none())
        };
        let in_the_way = |later: &Touched| {
            later.as_move().is_some() && touched.as_move().is_some()
                || overlaps(later) != Some(false)
        };
        let later = self
            .past
            .later_on(at, touched)
            .into_iter()
            .find(|(_, later)| in_the_way(later))
            .map(|(later, _)| later);
        let name = touched.names().first().map(|id| (*id).clone());
        let culprit = later.map_or_else(
            || "an edit that was made outside Wikismith".to_owned(),
            |later| format!("the later change {} by {}", later.id, later.author),
        );
        let message = format!(
            "the change {} cannot be undone in {}, since {culprit} is in the way",
            record.id,
            name.as_ref().map_or("", PageId::as_str)
        );
        let mut error = Error::new(
            ErrorKind::VersionConflict,
            message,
            "Nothing was written. Undo that later change together with it, or edit the page by hand.",
        );
        error.details.extend(name.map(Detail::PageId));
        error.details.extend(later.map(|later| Detail::ConflictsWith(later.id.clone())));
        error
    }

    /// Adds the repairs to the links that were written after a move, and so name its new place.
    fn finish(mut self) -> Result<ChangeSet> {
        let unmoved = |change: &Change| match change {
            Change::Rename { page, to, .. } => {
                Some(Change::Rename { page: page.clone(), to: to.clone(), text: page.text.clone() })
            }
            _ => None,
        };
        let moves: ChangeSet =
            self.draft.page_changes().changes().iter().filter_map(unmoved).collect();
        let files = self.draft.files.moves();
        if moves.is_empty() && files.is_empty()
            || self.wiki.capabilities().moves != Provider::Catalog
        {
            return self.draft.finish();
        }
        for repair in self
            .wiki
            .repair_links(moves, &Relocations { files, ..Relocations::default() })?
            .take_changes()
        {
            let (id, Some(old), Some(repaired)) = (repair.id(), repair.old(), repair.new_text())
            else {
                continue;
            };
            let is_newer = || {
                self.past.has_written(id)
                    || self.wiki.file_state(id).is_some_and(|file| file.modified > self.past.oldest)
            };
            if !self.exact.get(id).map_or_else(is_newer, |is_exact| !is_exact) {
                continue;
            }
            let Some(undone) = self.draft.get(id)? else { continue };
            let text = merge(&old.text, &undone.text, repaired, OnOverlap::KeepOurs);
            self.draft.set_text(id, text.unwrap_or(undone.text))?;
        }
        self.draft.finish()
    }
}
