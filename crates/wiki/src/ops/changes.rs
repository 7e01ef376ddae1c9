//! The changes that were made to a wiki, and what each of them did.

use std::ops::ControlFlow;

use jiff::Timestamp;
use serde::Serialize;
use wikismith_markup::lines::one_line;
use wikismith_markup::unified_diff;

use crate::error::{Error, ErrorKind, Result};
use crate::hint::Hint;
use crate::names::{ChangeId, PageId, RevisionId, Space};
use crate::record::{ChangeRecord, Comparison, Kept, PageState, Touched};
use crate::wiki::Wiki;

#[derive(Debug, Clone, Default)]
pub struct ChangeFilter {
    pub since: Option<Timestamp>,
    /// A whole author, or its program or its user alone: `cli (ann)`, `cli` or `ann`.
    pub author: Option<String>,
    pub space: Space,
}

#[derive(Debug, Clone, Serialize)]
pub struct ChangeSummary {
    pub change: ChangeId,
    pub date: Timestamp,
    pub author: String,
    pub message: String,
    pub pages: Vec<PageId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub undoes: Vec<ChangeId>,
    /// Whether another program wrote some of its pages first.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unsaved_pages: Vec<PageId>,
}

impl ChangeFilter {
    /// Whether a change of this time and author passes.
    pub fn takes(&self, date: Timestamp, author: &str) -> bool {
        self.since.is_none_or(|since| date >= since)
            && self.author.as_ref().is_none_or(|wanted| is_by(author, wanted))
    }
}

fn is_by(author: &str, wanted: &str) -> bool {
    let parts = author.strip_suffix(')').and_then(|author| author.split_once(" ("));
    let mut names = std::iter::once(author).chain(parts.into_iter().flat_map(<[&str; 2]>::from));
    names.any(|name| name.to_lowercase() == wanted.trim().to_lowercase())
}

impl Wiki {
    /// Up to `limit` changes, newest first, from the one after `after`.
    pub fn changes(
        &self,
        filter: &ChangeFilter,
        after: Option<&ChangeId>,
        limit: usize,
    ) -> Result<Vec<ChangeSummary>> {
        self.check_has_spaces(&filter.space)?;
        self.backend.store.refresh()?;
        let (mut found, mut waits_for) = (Vec::new(), after);
        self.backend.store.changes(&mut |record| {
            if filter.since.is_some_and(|since| record.date < since) {
                return ControlFlow::Break(());
            } else if let Some(last_seen) = waits_for {
                waits_for = waits_for.filter(|_| *last_seen != record.id);
                return ControlFlow::Continue(());
            }
            let is_wanted = |change: &ChangeSummary| {
                filter.takes(change.date, &change.author)
                    && change.pages.iter().any(|id| self.backend.names.is_in(&filter.space, id))
            };
            found.extend(self.visible(record).map(summary).filter(is_wanted));
            if found.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        Ok(found)
    }

    /// The record without what is out of scope. `None` if nothing is left.
    fn visible(&self, mut record: ChangeRecord) -> Option<ChangeRecord> {
        if !self.sees_all_of(&record) {
            // The message may name a page that is hidden.
            "A change to these pages".clone_into(&mut record.message);
            let visible = |state: Option<PageState>| state.filter(|state| self.sees(&state.id));
            let touched = record.touched.into_iter().map(|touched| match touched {
                Touched::Page { before, after } => {
                    Touched::Page { before: visible(before), after: visible(after) }
                }
                file => file,
            });
            let is_seen = |touched: &Touched| {
                !touched.names().is_empty() && touched.names().iter().all(|id| self.sees(id))
            };
            record.touched = touched.filter(is_seen).collect();
            record.left_out.retain(|id| self.sees(id));
        }
        Some(record).filter(|record| !record.touched.is_empty())
    }

    pub(super) fn sees_all_of(&self, record: &ChangeRecord) -> bool {
        record
            .touched
            .iter()
            .flat_map(Touched::names)
            .chain(&record.left_out)
            .all(|id| self.sees(id))
    }

    /// The whole record. One with no page in scope is as if it were not there.
    pub(super) fn record(&self, id: &ChangeId) -> Result<ChangeRecord> {
        let found =
            self.backend.store.change(id)?.filter(|record| self.visible(record.clone()).is_some());
        found.ok_or_else(|| {
            let message = format!(
                "The wiki {:?} has no change {:?}",
                self.name().as_str(),
                one_line(id.as_str(), 80)
            );
            Error::new(
                ErrorKind::NotFound,
                message,
                Hint::Naming("Take a `change` from a write's reply, or from {list_changes}."),
            )
        })
    }

    /// What the caller may see of a change.
    pub fn change(&self, id: &ChangeId) -> Result<(ChangeSummary, Vec<Touched>)> {
        self.backend.store.refresh()?;
        let parts = id.parts().map(|part| self.record(&part)).collect::<Result<Vec<_>>>()?;
        let whole =
            parts.into_iter().filter_map(|record| self.visible(record)).reduce(|mut all, part| {
                all.touched.extend(part.touched);
                ChangeRecord { id: id.clone(), ..all }
            });
        let record =
            whole.ok_or_else(|| Error::invalid("The change's id is empty", "Name a change."))?;
        let touched = record.touched.clone();
        Ok((summary(record), touched))
    }

    /// The texts of something that [`Wiki::change`] has listed.
    pub fn compare(&self, touched: &Touched) -> Result<Comparison> {
        let names = touched.names();
        let name = names
            .first()
            .ok_or_else(|| Error::invalid("The change names no page", "Name another."))?;
        names.iter().try_for_each(|id| self.permissions.to_read(id).map(drop))?;
        let read = |kept, revision: Option<&RevisionId>| {
            revision.map(|revision| self.backend.store.read_kept(kept, revision)).transpose()
        };
        let page = |state: &Option<PageState>| {
            state
                .as_ref()
                .map(|state| self.backend.store.read_kept(Kept::Page(&state.id), &state.revision))
                .transpose()
        };
        let (old, new) = match touched {
            Touched::Page { before, after } => (page(before)?, page(after)?),
            Touched::File { path, before, after } => {
                (read(Kept::File(path), before.as_ref())?, read(Kept::File(path), after.as_ref())?)
            }
            Touched::MovedFile { .. } => (None, None),
        };
        Ok(Comparison {
            name: (*name).clone(),
            moved_from: names.get(1).copied().cloned(),
            old,
            new,
        })
    }

    /// The diff between two revisions of a page. Without `to`, up to the page as it is.
    pub fn diff_revisions(&self, name: &str, from: &str, to: Option<&str>) -> Result<String> {
        let old = self.get_revision(name, from)?;
        let new = match to {
            Some(revision) => self.get_revision(name, revision)?.text,
            None => self.read_if_there(&old.id)?.map(|page| page.text).unwrap_or_default(),
        };
        Ok(unified_diff(old.id.as_str(), &old.text, &new))
    }
}

fn summary(record: ChangeRecord) -> ChangeSummary {
    let names =
        record.touched.iter().filter_map(|touched| touched.names().first().copied().cloned());
    ChangeSummary {
        pages: names.collect(),
        change: record.id,
        date: record.date,
        author: record.author,
        message: record.message,
        undoes: record.undoes,
        partial: !record.left_out.is_empty(),
        unsaved_pages: record.left_out,
    }
}
