//! Taking changes back, newest first, as one new change.

mod past;

use std::collections::{HashMap, HashSet};

use wikismith_markup::{OnOverlap, Outline, Syntax, merge};

use self::past::Past;
use crate::links::relocations::Repairs;
use crate::text::decode;
use crate::{
    ChangeId, ChangeRecord, Detail, Draft, Error, ErrorKind, FilePath, Hint, Page, PageOrFile,
    PageState, Place, Provider, Result, RevisionId, Touched,
};

pub fn undo(draft: &mut Draft<'_>, ids: &[ChangeId]) -> Result<()> {
    let history = draft.wiki.history();
    let parts = ids.iter().flat_map(ChangeId::parts);
    let mut records = parts.map(|id| history.whole_change(&id)).collect::<Result<Vec<_>>>()?;
    let mut seen = HashSet::new();
    records.retain(|record| seen.insert(record.id.clone()));
    let message = match &records[..] {
        [one] => format!("Undo \"{}\"", one.message),
        several => format!("Undo {} changes", several.len()),
    };
    draft.describe("undo", None, message);
    draft.undoes = records.iter().map(|record| record.id.clone()).collect();

    let past = Past::read(history, &records)?;
    let mut undoing = Undoing { draft, past: &past, written_since: HashMap::new() };
    for (at, record) in past.chosen() {
        record.touched.iter().try_for_each(|touched| undoing.take_back(at, record, touched))?;
    }
    // A link that was written after a move names the new place, and has to follow it back.
    let mut known: HashMap<String, bool> =
        past.written().map(|name| (name.to_string(), true)).collect();
    known.extend(undoing.written_since);
    draft.repairs = Repairs::WrittenSince { time: past.oldest, known };
    Ok(())
}

struct Undoing<'a, 'wiki> {
    draft: &'a mut Draft<'wiki>,
    past: &'a Past,
    /// For each page and file that is changed, whether something else has been written to it since.
    written_since: HashMap<String, bool>,
}

impl Undoing<'_, '_> {
    /// `at` is the record's place in the past.
    fn take_back(&mut self, at: usize, record: &ChangeRecord, touched: &Touched) -> Result<()> {
        if touched.as_move().is_some() && self.draft.wiki.capabilities().moves == Provider::Store {
            let hint = Hint::Naming("Move the page back over its redirect, with {move_page}.");
            return Err(Error::unsupported("undo a move").with_hint(hint));
        }
        let is_done = match touched {
            Touched::Page { before, after: Some(after) } => {
                self.take_back_write(at, before.as_ref(), after)?
            }
            Touched::Page { before: Some(before), .. } => self.bring_back(before)?,
            Touched::Page { .. } => true,
            Touched::File { path, before, after, mode } => {
                self.take_back_file(path, [before, after], *mode)?
            }
            Touched::MovedFile { from, to } => {
                let files = &mut self.draft.files;
                files.has(to) && !files.has(from) && files.rename(to, from).map(|()| true)?
            }
        };
        if is_done { Ok(()) } else { Err(self.conflict(at, record, touched)) }
    }

    fn recorded(&self, name: &PageOrFile, revision: &RevisionId) -> Result<Vec<u8>> {
        self.draft.wiki.history().bytes(name, revision).map_err(|error| match error.kind {
            ErrorKind::NotFound => {
                let message = format!("The texts that this change replaced in {name} are no longer kept, so it cannot be undone");
                Error::new(ErrorKind::NotFound, message, "Nothing was written. Edit the page by hand.")
            }
            _ => error,
        })
    }

    fn text(&self, state: &PageState) -> Result<String> {
        let bytes = self.recorded(&PageOrFile::Page(state.id.clone()), &state.revision)?;
        decode(state.id.as_str(), bytes)
    }

    fn with_values_of(&self, current: &str, text: &str) -> String {
        self.draft.wiki.conventions().upkeep.with_values_of(current, text.to_owned())
    }

    /// `now` without the change from `before` to `after`. `None` if a later edit overlaps that, or if
    /// its text would come to stand under another heading.
    fn reverted(&self, syntax: Syntax, [before, after, now]: [&str; 3]) -> Option<String> {
        if now == after {
            return Some(before.to_owned());
        }
        let gained = |old: &str, new: &str| -> HashSet<String> {
            let counts =
                Outline::parse(new, syntax).lines_changed_since(&Outline::parse(old, syntax));
            counts.into_iter().filter(|(_, count)| *count > 0).map(|((_, line), _)| line).collect()
        };
        let merged = |before: &str, after: &str| {
            // Where both add lines at one place, either's may have to come first.
            let orders = [(before, now), (now, before)].into_iter();
            let mut texts =
                orders.filter_map(|(first, second)| merge(after, first, second, OnOverlap::Fail));
            let headings =
                |text: &str| syntax.headings(text).into_iter().map(|heading| heading.text);
            let keeps_headings = headings(before).eq(headings(after));
            texts.find(|text| keeps_headings || gained(now, text).is_subset(&gained(after, before)))
        };
        merged(before, after)
            .or_else(|| merged(&self.with_values_of(now, before), &self.with_values_of(now, after)))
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
            self.draft.delete(&id);
            return Ok(self.with_values_of(&now.text, &written) == now.text);
        };
        let Some(text) = self.reverted(now.syntax, [&self.text(before)?, &written, &now.text])
        else {
            return Ok(false);
        };
        self.draft.set_text(&id, text);
        let was_written =
            self.written_since.remove(id.as_str()).unwrap_or(false) || now.text != written;

        let is_move = before.id != after.id;
        if is_move && (id != after.id || self.draft.get(&before.id)?.is_some()) {
            return Ok(false);
        }
        let files = before.file.as_ref().zip(after.file.as_ref());
        if is_move || id == after.id && files.is_some_and(|(old, new)| new.differs_from(old)) {
            let place = Place {
                id: before.id.clone(),
                title: now.title.clone(),
                file: before.file.clone(),
            };
            self.draft.rename(&id, place)?;
        }
        self.written_since.insert(if is_move { &before.id } else { &id }.to_string(), was_written);
        Ok(true)
    }

    fn bring_back(&mut self, before: &PageState) -> Result<bool> {
        let (id, text) = (before.id.clone(), self.text(before)?);
        if let Some(there) = self.draft.get(&id)? {
            return Ok(there.text == text);
        }
        self.written_since.insert(id.to_string(), false);
        let old = self.draft.wiki.history().page(before)?;
        self.draft
            .bring_back(Page { id, text, file: before.file.clone().or(old.file), ..old })
            .map(|()| true)
    }

    fn take_back_file(
        &mut self,
        path: &FilePath,
        revisions: [&Option<RevisionId>; 2],
        mode: Option<u32>,
    ) -> Result<bool> {
        let name = PageOrFile::File(path.clone());
        let [before, after] = revisions.map(|revision| {
            revision.as_ref().map(|revision| self.recorded(&name, revision)).transpose()
        });
        let (before, after, now) = (before?, after?, self.draft.files.read(path)?);
        let merged = || {
            let [before, after, now] =
                [&before, &after, &now].map(|bytes| std::str::from_utf8(bytes.as_ref()?).ok());
            merge(after?, before?, now?, OnOverlap::Fail).map(|text| Some(text.into_bytes()))
        };
        let Some(bytes) = (if now == after { Some(before.clone()) } else { merged() }) else {
            return Ok(false);
        };
        *self.written_since.entry(path.to_string()).or_default() |= now != after;
        self.draft.files.write(path, bytes, mode.filter(|_| now.is_none()));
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
            let syntax = self.draft.wiki.syntax_for(&after.id).ok()?;
            let [before, after, later] = [before, after, later].map(|state| self.text(state).ok());
            Some(self.reverted(syntax, [&before?, &after?, &later?]).is_none())
        };
        let in_the_way = |later: &Touched| {
            later.as_move().is_some() && touched.as_move().is_some()
                || overlaps(later) != Some(false)
        };
        let mut since = self.past.later_on(at, touched).into_iter();
        let later = since.find(|(_, later)| in_the_way(later)).map(|(later, _)| later);
        let name = touched.names().into_iter().next();
        let culprit = later.map_or_else(
            || "an edit that was made outside Wikismith".to_owned(),
            |later| format!("the later change {} by {}", later.id, later.author),
        );
        let message = format!(
            "the change {} cannot be undone in {}, since {culprit} is in the way",
            record.id,
            name.as_ref().map_or("", PageOrFile::as_ref)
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
}
