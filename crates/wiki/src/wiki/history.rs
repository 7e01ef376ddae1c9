//! The past of a wiki, as far as a caller may see it.

use std::ops::ControlFlow;

use wikismith_markup::lines::one_line;

use super::Wiki;
use super::commits::{Commits, WITHHELD};
use crate::{
    ChangeId, ChangeRecord, Error, ErrorKind, Hint, Notice, Page, PageId, PageOrFile, PageState,
    Provider, Result, Revision, RevisionId, Space, Touched,
};

#[derive(Clone, Copy)]
pub struct VisibleHistory<'a>(&'a Wiki);

impl Wiki {
    pub fn history(&self) -> VisibleHistory<'_> {
        VisibleHistory(self)
    }
}

impl VisibleHistory<'_> {
    /// The page with this name, which may have been deleted. Its id wins over another's title.
    pub fn locate(self, name: &str) -> Result<PageId> {
        self.locate_without_git(name).or_else(|error| {
            let commits = Commits::of(self.0).filter(|_| error.kind == ErrorKind::NotFound);
            commits.and_then(|commits| commits.deleted_page(name)).ok_or(error)
        })
    }

    /// The same, among the pages that the wiki's own history has.
    pub fn locate_without_git(self, name: &str) -> Result<PageId> {
        let (wiki, found) = (self.0, self.0.find(name));
        let may_be_deleted = |id: &PageId| match &found {
            Ok(None) => true,
            Ok(Some(other)) => other != id && id.as_str() == name,
            Err(_) => id.as_str() == name,
        };
        let keeps_deleted = wiki.capabilities().keeps_deleted;
        let spelled = keeps_deleted.then(|| wiki.names().id_when_deleted(name).ok()).flatten();
        if let Some(id) = spelled.filter(|id| may_be_deleted(id) && wiki.permissions.sees(id))
            && !wiki.store().revisions(&id, 0, 1)?.is_empty()
        {
            return Ok(id);
        }
        if let Some(id) = found? {
            return Ok(id);
        }
        // A wiki that we do not hold whole may have too many deleted pages to look through.
        if !keeps_deleted || wiki.capabilities().search != Provider::Catalog {
            return Err(wiki.not_found(name));
        }
        let (title, deleted) = (name.trim().to_lowercase(), wiki.pages().deleted(Space::TOP)?);
        let titled = deleted.into_iter().filter(|page| page.title.to_lowercase() == title);
        let titled = wiki.unambiguous(name, titled.map(|page| page.id).collect())?;
        titled.ok_or_else(|| wiki.not_found(name))
    }

    /// Up to `limit` revisions of a page after the newest `skip`, newest first.
    pub fn revisions(self, id: &PageId, skip: usize, limit: usize) -> Result<Vec<Revision>> {
        let permissions = &self.0.permissions;
        permissions.check(id)?;
        let mut revisions = self.0.store().revisions(id, skip, limit)?;
        let oldest = revisions.iter().map(|revision| revision.date).min();
        let Some(oldest) = oldest.filter(|_| !permissions.sees_all()) else { return Ok(revisions) };
        let mut partly_hidden = Vec::new();
        // Only where a change can span pages does one message stand for several.
        if self.0.capabilities().atomic_batch {
            self.0.store().changes(&mut |record| {
                let is_older = record.date < oldest && self.is_ordered_by_date();
                partly_hidden.extend((!self.sees_all_of(&record)).then_some(record));
                if is_older { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
        }
        let page = PageOrFile::Page(id.clone());
        let mut is_out_of_scope = false;
        for revision in &mut revisions {
            let is_its_change = |record: &ChangeRecord| {
                let touches_page = || record.touched.iter().any(|one| one.names().contains(&page));
                record.date == revision.date
                    && (record.message == revision.message || touches_page())
            };
            let was_hidden = revision.moved_from.take_if(|old| !permissions.sees(old)).is_some();
            if was_hidden || partly_hidden.iter().any(is_its_change) {
                WITHHELD.clone_into(&mut revision.message);
            }
            if was_hidden || is_out_of_scope {
                revision.sections_changed = None;
            }
            is_out_of_scope = was_hidden || is_out_of_scope && revision.moved_from.is_none();
        }
        Ok(revisions)
    }

    /// The same with git's commits among them, where the wiki is a folder in a work tree.
    pub(crate) fn revisions_and_commits(
        self,
        id: &PageId,
        skip: usize,
        limit: usize,
    ) -> Result<(Vec<Revision>, Notice)> {
        let Some(commits) = Commits::of(self.0) else {
            return Ok((self.revisions(id, skip, limit)?, Notice::default()));
        };
        let (all, notice) =
            commits.among(id, self.revisions(id, 0, usize::MAX)?, skip.saturating_add(limit));
        Ok((all.into_iter().skip(skip).take(limit).collect(), notice))
    }

    /// The page as it was, under its present id, and whether it has moved since.
    pub fn revision(self, id: &PageId, revision: &RevisionId) -> Result<(Page, bool)> {
        self.0.permissions.check(id)?;
        let old = match (self.0.store().read_revision(id, revision), Commits::of(self.0)) {
            (Err(error), Some(commits)) if error.kind == ErrorKind::NotFound => {
                return commits
                    .page(id, &self.revisions(id, 0, usize::MAX)?, revision.as_str())?
                    .ok_or(error);
            }
            (old, _) => old?,
        };
        // What a page held before it came into scope stays out of it.
        self.0.permissions.check(&old.id)?;
        let has_moved = old.id != *id;
        Ok((Page { id: id.clone(), ..old }, has_moved))
    }

    /// Gives `visit` the wiki's changes, newest first, until it says to stop. A record lacks what
    /// is out of scope, and so may touch nothing.
    pub(crate) fn changes(
        self,
        mut visit: impl FnMut(ChangeRecord) -> ControlFlow<()>,
    ) -> Result<()> {
        self.0.store().changes(&mut |record| visit(self.visible_part(record)))
    }

    /// Whether no change is listed before one with a later date.
    pub(crate) fn is_ordered_by_date(self) -> bool {
        self.0.store().is_ordered_by_date()
    }

    /// Whether no change from `time` on can be listed after this one.
    pub(crate) fn is_far_before(self, record: &ChangeRecord, time: jiff::Timestamp) -> bool {
        // Clocks differ, so a change may be listed after one with an earlier date.
        const CLOCK_SKEW: jiff::SignedDuration = jiff::SignedDuration::from_hours(24);
        time.duration_since(record.date) > CLOCK_SKEW && self.is_ordered_by_date()
    }

    /// What the caller may see of a change.
    pub(crate) fn change(self, id: &ChangeId) -> Result<ChangeRecord> {
        Ok(self.visible_part(self.stored_change(id)?))
    }

    /// A change that is to be undone, which the caller has to see whole.
    pub(crate) fn whole_change(self, id: &ChangeId) -> Result<ChangeRecord> {
        Some(self.stored_change(id)?).filter(|record| self.sees_all_of(record)).ok_or_else(|| {
            let message = format!("The change {id} also touched a page outside --only-pages");
            Error::new(ErrorKind::Forbidden, message, "Ask the user to undo it.")
        })
    }

    /// A change with no page in scope is as if it were not there.
    fn stored_change(self, id: &ChangeId) -> Result<ChangeRecord> {
        let shows = |record: &ChangeRecord| !self.visible_part(record.clone()).touched.is_empty();
        self.0.store().change(id)?.filter(shows).ok_or_else(|| {
            let (wiki, id) = (self.0.name().as_str(), one_line(id.as_str(), 80));
            let hint = "Take a `change` from a write's reply, or from {list_changes}.";
            let message = format!("The wiki {wiki:?} has no change {id:?}");
            Error::new(ErrorKind::NotFound, message, Hint::Naming(hint))
        })
    }

    /// The bytes that a change names.
    pub(crate) fn bytes(self, name: &PageOrFile, revision: &RevisionId) -> Result<Vec<u8>> {
        self.0.permissions.check(name)?;
        self.0.store().recorded_bytes(name, revision)
    }

    /// A page as a change names it.
    pub(crate) fn page(self, state: &PageState) -> Result<Page> {
        self.0.permissions.check(&state.id)?;
        self.0.store().recorded_page(state)
    }

    fn visible_part(self, mut record: ChangeRecord) -> ChangeRecord {
        if self.sees_all_of(&record) {
            return record;
        }
        let permissions = &self.0.permissions;
        WITHHELD.clone_into(&mut record.message);
        // There the text from before a move is read from the page's new place.
        let keeps_old_texts = self.0.capabilities().moves != Provider::PageByPage;
        record.touched.retain_mut(|touched| {
            if let Touched::Page { before, after } = touched
                && keeps_old_texts
            {
                for state in [before, after] {
                    state.take_if(|state| !permissions.sees(&state.id));
                }
            }
            let names = touched.names();
            !names.is_empty() && names.iter().all(|name| permissions.sees(name))
        });
        record.older_links.retain(|link| permissions.sees(&link.file));
        record.left_out.retain(|name| permissions.sees(name));
        record
    }

    fn sees_all_of(self, record: &ChangeRecord) -> bool {
        let permissions = &self.0.permissions;
        permissions.sees_all()
            || record.touched.iter().flat_map(Touched::names).all(|name| permissions.sees(name))
                && record.left_out.iter().all(|name| permissions.sees(name))
    }
}
