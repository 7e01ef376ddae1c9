//! The changes that were made to a wiki, and what each of them did.

use std::ops::ControlFlow;

use jiff::Timestamp;
use serde::Serialize;

use crate::{
    Author, ChangeId, ChangeRecord, Comparison, Error, Names, PageOrFile, Result, Space, Touched,
    Wiki,
};

#[derive(Debug, Clone, Default)]
pub struct ChangeFilter {
    pub since: Option<Timestamp>,
    /// A whole author, or a part of one, such as its user.
    pub author: Option<String>,
    pub space: Space,
}

#[derive(Debug, Clone, Serialize)]
pub struct ChangeSummary {
    pub change: ChangeId,
    pub date: Timestamp,
    pub author: String,
    pub message: String,
    pub pages: Vec<PageOrFile>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub undoes: Vec<ChangeId>,
    /// Whether it was interrupted, and these pages are what could not be rolled back.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unsaved_pages: Vec<String>,
}

impl ChangeFilter {
    fn has(&self, names: &dyn Names, name: &PageOrFile) -> bool {
        match name {
            PageOrFile::Page(id) => names.is_in(&self.space, id),
            PageOrFile::File(path) => names.holds_file(&self.space, path),
        }
    }

    /// Whether a change of this time and author passes.
    pub fn takes(&self, date: Timestamp, author: &str) -> bool {
        self.since.is_none_or(|since| date >= since)
            && self.author.as_ref().is_none_or(|wanted| Author::is_named(author, wanted))
    }
}

/// Up to `limit` changes, newest first, from the one after `after`.
pub fn changes(
    wiki: &Wiki,
    filter: &ChangeFilter,
    after: Option<&ChangeId>,
    limit: usize,
) -> Result<Vec<ChangeSummary>> {
    wiki.check_has_spaces(&filter.space)?;

    let (mut found, mut waits_for) = (Vec::new(), after);
    wiki.history().changes(|record| {
        let is_too_old = filter.since.is_some_and(|since| record.date < since);
        if is_too_old && wiki.history().is_ordered_by_date() {
            return ControlFlow::Break(());
        } else if let Some(last_seen) = waits_for {
            waits_for = waits_for.filter(|_| *last_seen != record.id);
            return ControlFlow::Continue(());
        }
        let is_wanted = |change: &ChangeSummary| {
            filter.takes(change.date, &change.author)
                && change.pages.iter().any(|name| filter.has(wiki.names(), name))
        };
        found.extend(Some(summary(record)).filter(is_wanted));
        if found.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    Ok(found)
}

/// What the caller may see of a change.
pub fn change(wiki: &Wiki, id: &ChangeId) -> Result<(ChangeSummary, Vec<Touched>)> {
    let parts = id.parts().map(|part| wiki.history().change(&part)).collect::<Result<Vec<_>>>()?;
    let whole = parts.into_iter().reduce(|mut all, part| {
        all.touched.extend(part.touched);
        ChangeRecord { id: id.clone(), ..all }
    });
    let record =
        whole.ok_or_else(|| Error::invalid("The change's id is empty", "Name a change."))?;
    let touched = record.touched.clone();
    Ok((summary(record), touched))
}

/// The texts of something that [`change`] has listed.
pub fn compare(wiki: &Wiki, touched: &Touched) -> Result<Comparison<'static>> {
    let mut names = touched.names().into_iter();
    let name =
        names.next().ok_or_else(|| Error::invalid("The change names no page", "Name another."))?;
    let history = wiki.history();
    let [old, new] = match touched {
        Touched::Page { before, after } => [before, after].map(|state| {
            state
                .as_ref()
                .map(|state| history.bytes(&PageOrFile::Page(state.id.clone()), &state.revision))
        }),
        Touched::File { before, after, .. } => [before, after]
            .map(|revision| revision.as_ref().map(|revision| history.bytes(&name, revision))),
        Touched::MovedFile { .. } => [None, None],
        Touched::Symlink { path, before, after } => {
            return Ok(Comparison::of_symlink(path, before, after));
        }
    };
    let (old, new) = (old.transpose()?.map(Into::into), new.transpose()?.map(Into::into));
    Ok(Comparison { old, new, name, moved_from: names.next() })
}

fn summary(record: ChangeRecord) -> ChangeSummary {
    let names = record.touched.iter().filter_map(|touched| touched.names().into_iter().next());
    ChangeSummary {
        pages: names.collect(),
        change: record.id,
        date: record.date,
        author: record.author,
        message: record.message,
        undoes: record.undoes,
        partial: record.is_partial,
        unsaved_pages: record.left_out,
    }
}
