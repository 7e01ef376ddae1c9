//! Finding the later change that keeps an earlier one from being undone.

use wikismith_markup::Syntax;

use super::Undoing;
use super::identity::{PageStep, place_of};
use super::past::Later;
use super::revert::{reverted, reverted_file};
use crate::{ChangeRecord, Detail, Error, ErrorKind, PageOrFile, Touched};

/// What a page or a file held before a change and after it. `None` stands for no page or file.
type Contents = [Option<Vec<u8>>; 2];

impl Undoing<'_, '_> {
    /// The refusal of a step on a page. `at` is the place of its change in the past.
    pub(super) fn page_conflict(&self, at: usize, record: &ChangeRecord, step: &PageStep) -> Error {
        let (own, later) = (step.to_touched(), self.past.later_steps(at, step.page));
        let staying = || later.iter().filter(|later| later.stays);
        let moved_again =
            || staying().find(|later| own.as_move().and(later.touched.as_move()).is_some());
        let old_place = step.before.as_ref().map(place_of).filter(|_| !step.stays());
        let culprit = self
            .overlapping(&own, &later)
            .or_else(|| Some(moved_again()?.record))
            .or_else(|| self.past.last_arrival(at, old_place?));
        refusal(record, &own, culprit)
    }

    /// The same for what is no page.
    pub(super) fn file_conflict(&self, at: usize, record: &ChangeRecord, own: &Touched) -> Error {
        let later = self.past.later_on_file(at, own);
        let is_write = |touched: &Touched| matches!(touched, Touched::File { .. });
        let other =
            || later.iter().find(|one| one.stays && !(is_write(own) && is_write(&one.touched)));
        refusal(record, own, self.overlapping(own, &later).or_else(|| Some(other()?.record)))
    }

    /// The change since which `own` cannot be taken out of the text. `later` is newest first.
    ///
    /// The last one to touch those lines need not be it, and a change that merely follows a
    /// person's edit is not. So each is asked whether the undo was possible before it, and not after.
    fn overlapping<'r>(&self, own: &Touched, later: &[Later<'r>]) -> Option<&'r ChangeRecord> {
        let syntax = match own {
            Touched::Page { after, .. } => self.draft.wiki.syntax_for(&after.as_ref()?.id).ok(),
            _ => None,
        };
        let own = self.contents(own)?;
        let contents: Vec<Option<Contents>> =
            later.iter().map(|one| self.contents(&one.touched)).collect();
        for (position, one) in later.iter().enumerate().filter(|(_, one)| one.stays) {
            let older = later.iter().zip(&contents).skip(position + 1);
            let leaving = older
                .filter(|(older, _)| !older.stays)
                .filter_map(|(_, contents)| contents.as_ref());
            let fits = |text: &Option<Vec<u8>>| {
                let without = |text, change| self.taken_out(syntax, change, &text).unwrap_or(text);
                self.taken_out(syntax, &own, &leaving.clone().fold(text.clone(), without)).is_some()
            };
            match contents[position].as_ref().map(|both| both.each_ref().map(fits)) {
                Some([_, true]) => return None,
                Some([true, false]) => return Some(one.record),
                Some([false, false]) | None => {}
            }
        }
        None
    }

    /// `None` for what has no contents, and for those that are no longer kept.
    fn contents(&self, touched: &Touched) -> Option<Contents> {
        let [before, after] = match touched {
            Touched::Page { before, after } => [before, after]
                .map(|state| state.as_ref().map(|state| self.text(state).map(String::into_bytes))),
            Touched::File { path, before, after, .. } => [before, after].map(|revision| {
                revision
                    .as_ref()
                    .map(|revision| self.recorded(&PageOrFile::File(path.clone()), revision))
            }),
            Touched::MovedFile { .. } | Touched::Symlink { .. } => return None,
        };
        Some([before.transpose().ok()?, after.transpose().ok()?])
    }

    /// `now` without one change. `syntax` is that of a page, and `None` for a file.
    fn taken_out(
        &self,
        syntax: Option<Syntax>,
        [before, after]: &Contents,
        now: &Option<Vec<u8>>,
    ) -> Option<Option<Vec<u8>>> {
        let texts = [before, after, now].map(|bytes| str::from_utf8(bytes.as_ref()?).ok());
        let (Some(syntax), [Some(before), Some(after), Some(now)]) = (syntax, texts) else {
            return reverted_file([before, after, now]);
        };
        let [before, after] = [before, after].map(|text| self.with_values_of(now, text));
        reverted(syntax, [&before, &after, now]).map(|text| Some(text.into_bytes()))
    }
}

fn refusal(record: &ChangeRecord, touched: &Touched, later: Option<&ChangeRecord>) -> Error {
    let name = touched.names().into_iter().next();
    let (culprit, hint) = match later {
        Some(later) => (
            format!("the later change {} by {}", later.id, later.author),
            "Nothing was written. Undo that later change together with it, or edit the page by hand.",
        ),
        None => (
            "an edit that was made outside Wikismith".to_owned(),
            "Nothing was written. If its file was moved or deleted by hand, put that back. Or else edit the page, or restore a revision from its history.",
        ),
    };
    let message = format!(
        "the change {} cannot be undone in {}, since {culprit} is in the way",
        record.id,
        name.as_ref().map_or("", PageOrFile::as_ref)
    );
    let mut error = Error::new(ErrorKind::VersionConflict, message, hint);
    error.details.extend(name.map(Detail::PageId));
    error.details.extend(later.map(|later| Detail::ConflictsWith(later.id.clone())));
    error
}
