//! Taking changes back, newest first, as one new change.

mod conflict;
mod identity;
mod pages;
mod past;
mod revert;

use std::collections::{HashMap, HashSet};

use self::identity::Identity;
use self::past::Past;
use self::revert::reverted_file;
use crate::links::paths;
use crate::links::relocations::Repairs;
use crate::text::decode;
use crate::write::draft::Lifted;
use crate::{
    ChangeId, ChangeRecord, Draft, Error, ErrorKind, FilePath, PageId, PageOrFile, PageState,
    Result, RevisionId, Touched,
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
    draft.older_links = records.iter().flat_map(|record| record.older_links.clone()).collect();

    let past = Past::read(draft.wiki, &records)?;
    let wiki = draft.wiki;
    if !wiki.capabilities().atomic_batch {
        draft.undoes_by_name = past.chosen_by_name();
    }
    let changes_file = |touched: &Touched| match touched {
        Touched::Page { after: Some(after), .. } => linked_file(after)
            .is_some_and(|file| wiki.linked_file(&after.id).as_ref() != Some(file)),
        Touched::Symlink { .. } => true,
        Touched::File { path, .. } => paths::is_above_top(path.as_str()),
        Touched::Page { .. } | Touched::MovedFile { .. } => false,
    };
    let mut undoing = Undoing {
        draft,
        past: &past,
        places: HashMap::new(),
        files: HashMap::new(),
        runs: HashMap::new(),
        written_since: HashMap::new(),
        takes_linked_pages_for_files: records.iter().flat_map(|one| &one.touched).any(changes_file),
    };
    for (at, record) in past.chosen() {
        undoing.take_back_pages(at, record)?;
        record.touched.iter().try_for_each(|touched| undoing.take_back(at, record, touched))?;
    }
    // A link that was written after a move names the new place, and has to follow it back.
    let mut known: HashMap<String, bool> =
        past.written().map(|name| (name.to_string(), true)).collect();
    known.extend(
        past.unchanged_pages()
            .filter(|page| undoing.is_as(page))
            .map(|page| (page.id.to_string(), false)),
    );
    known.extend(undoing.written_since);
    draft.repairs = Repairs::WrittenSince { time: past.oldest, known };
    Ok(())
}

/// The file beside the wiki that held the text, if the page was a symbolic link.
fn linked_file(state: &PageState) -> Option<&FilePath> {
    state.file.as_ref().map(|file| &file.path).filter(|path| paths::is_above_top(path.as_str()))
}

struct Undoing<'a, 'wiki> {
    draft: &'a mut Draft<'wiki>,
    past: &'a Past,
    /// Where the pages are that have been dealt with so far. `None` for one that is deleted.
    places: HashMap<Identity, Option<PageId>>,
    /// The files that ids stand for which the wiki has no page under.
    files: HashMap<PageId, String>,
    runs: HashMap<Identity, Run>,
    /// For each page and file that is changed, whether something else has been written to it since.
    written_since: HashMap<String, bool>,
    /// A page may be a symbolic link to a file beside the wiki. Where such links move, or such
    /// files are written under their own names, the text is taken back in the file.
    takes_linked_pages_for_files: bool,
}

/// Edits of one page in a row, which were tried to be taken back at once.
struct Run {
    /// The place of the oldest in the past.
    end: usize,
    is_done: bool,
}

/// How far the undo of one step has come.
enum Taken {
    Done,
    /// A later change is in the way.
    Blocked,
    /// The page has left its place, and has yet to get its old one.
    Moved {
        page: Lifted,
        was_written: bool,
    },
    /// The page has yet to come back.
    Deleted,
}

impl Undoing<'_, '_> {
    /// Takes back what is no page. `at` is the record's place in the past.
    fn take_back(&mut self, at: usize, record: &ChangeRecord, touched: &Touched) -> Result<()> {
        let files = &mut self.draft.files;
        let is_done = match touched {
            Touched::Page { .. } => true,
            Touched::File { path, before, after, mode } => {
                let name = PageOrFile::File(path.clone());
                let [before, after] = [before, after].map(|revision| {
                    revision.as_ref().map(|revision| self.recorded(&name, revision)).transpose()
                });
                self.take_back_file(path, [before?, after?], *mode)?
            }
            Touched::MovedFile { from, to } => {
                files.has(to) && !files.has(from) && files.rename(to, from).map(|()| true)?
            }
            Touched::Symlink { path, before, after } => {
                let is_as_left = files.read_link(path) == *after;
                files.set_link(path, before.clone());
                is_as_left
            }
        };
        if is_done { Ok(()) } else { Err(self.file_conflict(at, record, touched)) }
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

    /// Whether the wiki has this page with this very text.
    fn is_as(&self, state: &PageState) -> bool {
        let now = self.draft.wiki.read_if_there(&state.id).ok().flatten();
        now.is_some_and(|now| self.text(state).is_ok_and(|text| text == now.text))
    }

    fn with_values_of(&self, current: &str, text: &str) -> String {
        self.draft.wiki.conventions().upkeep.with_values_of(current, text.to_owned())
    }

    fn take_back_linked(&mut self, before: &PageState, after: &PageState) -> Result<Taken> {
        let Some(file) = &after.file else { return Ok(Taken::Blocked) };
        let texts = [self.text(before)?, self.text(after)?].map(|text| Some(text.into_bytes()));
        Ok(if self.take_back_file(&file.path, texts, None)? { Taken::Done } else { Taken::Blocked })
    }

    fn take_back_file(
        &mut self,
        path: &FilePath,
        [before, after]: [Option<Vec<u8>>; 2],
        mode: Option<u32>,
    ) -> Result<bool> {
        let now = self.draft.files.read(path)?;
        let Some(bytes) = reverted_file([&before, &after, &now]) else { return Ok(false) };
        *self.written_since.entry(path.to_string()).or_default() |= now != after;
        self.draft.files.write(path, bytes, mode.filter(|_| now.is_none()));
        Ok(true)
    }
}
