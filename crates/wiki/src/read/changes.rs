//! The changes that were made to a wiki, and what each of them did.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::undone::Undone;
use crate::{
    Author, ChangeId, ChangeRecord, Comparison, Error, Names, PageOrFile, Person, Result, Space,
    Touched, Wiki,
};

/// One author's changes are a sitting until they pause for this long.
const PAUSE: SignedDuration = SignedDuration::from_mins(30);

#[derive(Debug, Clone, Default)]
pub struct ChangeFilter {
    pub since: Option<Timestamp>,
    /// A whole author, or its client or user alone.
    pub author: Option<String>,
    /// Some letters in a row of the author.
    pub author_contains: Option<String>,
    /// A folder or one page. A page that has moved there brings its earlier changes along.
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
    /// The later change that has taken it back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undone_by: Option<ChangeId>,
    /// Whether it was interrupted, and these pages are what could not be rolled back.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unsaved_pages: Vec<String>,
}

impl ChangeSummary {
    /// Whether the change just before this one belongs to the same sitting.
    pub fn follows_on(&self, older: &Self) -> bool {
        self.author == older.author && self.date.duration_since(older.date) < PAUSE
    }
}

impl ChangeFilter {
    fn has(&self, names: &dyn Names, name: &PageOrFile) -> bool {
        match name {
            PageOrFile::Page(id) => {
                names.is_in(&self.space, id) || id.as_str() == self.space.as_str()
            }
            PageOrFile::File(path) => names.holds_file(&self.space, path),
        }
    }

    /// Whether a change of this time and author passes.
    pub fn takes(&self, date: Timestamp, author: &str) -> bool {
        let contains = |part: &String| Person::key_of(author).contains(&Person::key_of(part));
        self.since.is_none_or(|since| date >= since)
            && self.author.as_ref().is_none_or(|wanted| Author::is_named(author, wanted))
            && self.author_contains.as_ref().is_none_or(contains)
    }
}

/// Gives `visit` the changes that pass, newest first, until it says to stop. `skips` is asked about
/// every change, also one that does not pass.
fn visit_changes(
    wiki: &Wiki,
    filter: &ChangeFilter,
    mut skips: impl FnMut(&ChangeId) -> bool,
    mut visit: impl FnMut(ChangeSummary) -> ControlFlow<()>,
) -> Result<()> {
    wiki.check_has_spaces(&filter.space)?;
    // The names that pages of the space had before they came there.
    let (mut undone, mut former_names) = (Undone::default(), HashSet::new());
    wiki.history().changes(|record| {
        if filter.since.is_some_and(|since| record.date < since)
            && wiki.history().is_ordered_by_date()
        {
            return ControlFlow::Break(());
        }
        let (undone_by, mut is_in_space) = (undone.follow(&record), false);
        for names in record.touched.iter().map(Touched::names) {
            let is_wanted =
                |name: &PageOrFile| filter.has(wiki.names(), name) || former_names.contains(name);
            is_in_space |= names.iter().any(is_wanted);
            if let [new, old] = &names[..]
                && is_wanted(new)
            {
                former_names.remove(new);
                former_names.insert(old.clone());
            }
        }
        if skips(&record.id) || !is_in_space || !filter.takes(record.date, &record.author) {
            return ControlFlow::Continue(());
        }
        visit(summary(record, undone_by))
    })
}

/// Up to `limit` changes, newest first, from the one after `after`.
pub fn changes(
    wiki: &Wiki,
    filter: &ChangeFilter,
    after: Option<&ChangeId>,
    limit: usize,
) -> Result<Vec<ChangeSummary>> {
    let (mut found, mut waits_for) = (Vec::new(), after);
    let is_seen = |id: &ChangeId| {
        let is_seen = waits_for.is_some();
        waits_for.take_if(|last| *last == id);
        is_seen
    };
    visit_changes(wiki, filter, is_seen, |change| {
        found.push(change);
        if found.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    Ok(found)
}

/// All changes of the sitting that `member` belongs to, newest first. It is empty if that change
/// does not pass.
pub fn sitting(wiki: &Wiki, filter: &ChangeFilter, member: &ChangeId) -> Result<Vec<ChangeId>> {
    let (mut found, mut has_member) = (Vec::<ChangeSummary>::new(), false);
    visit_changes(
        wiki,
        filter,
        |_| false,
        |change| {
            match found.last() {
                Some(newer) if newer.follows_on(&change) => {}
                _ if has_member => return ControlFlow::Break(()),
                _ => found.clear(),
            }
            has_member |= change.change == *member;
            found.push(change);
            ControlFlow::Continue(())
        },
    )?;
    Ok(found.into_iter().filter(|_| has_member).map(|change| change.change).collect())
}

/// The changes that these ids stand for, each once. One counts as undone only by a change that is
/// not among them, so the others can be undone together.
pub fn selected_changes(wiki: &Wiki, ids: &[ChangeId]) -> Result<Vec<ChangeSummary>> {
    let history = wiki.history();
    let mut records = ids
        .iter()
        .flat_map(ChangeId::parts)
        .map(|id| history.change(&id))
        .collect::<Result<Vec<_>>>()?;
    let mut missing = HashSet::new();
    records.retain(|record| missing.insert(record.id.clone()));
    let oldest = records.iter().map(|record| record.date).min().unwrap_or_default();
    let (mut undone, mut undone_by) = (Undone::default(), HashMap::new());
    history.changes(|record| {
        if missing.remove(&record.id) {
            undone_by.extend(undone.pass(&record).map(|by| (record.id.clone(), by)));
        } else {
            undone.follow(&record);
        }
        let is_done = missing.is_empty() || history.is_far_before(&record, oldest);
        if is_done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    // A server may list only its recent changes.
    let with_undo = |record: ChangeRecord| {
        let unlisted = || missing.contains(&record.id).then(|| undone.pass(&record)).flatten();
        let by = undone_by.remove(&record.id).or_else(unlisted);
        summary(record, by)
    };
    Ok(records.into_iter().map(with_undo).collect())
}

/// What the caller may see of a change. Only [`selected_changes`] tells whether it is undone.
pub fn change(wiki: &Wiki, id: &ChangeId) -> Result<(ChangeSummary, Vec<Touched>)> {
    let parts = id.parts().map(|part| wiki.history().change(&part)).collect::<Result<Vec<_>>>()?;
    let whole = parts.into_iter().reduce(|mut all, part| {
        all.touched.extend(part.touched);
        ChangeRecord { id: id.clone(), ..all }
    });
    let record =
        whole.ok_or_else(|| Error::invalid("The change's id is empty", "Name a change."))?;
    let touched = record.touched.clone();
    Ok((summary(record, None), touched))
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

fn summary(record: ChangeRecord, undone_by: Option<ChangeId>) -> ChangeSummary {
    let names = record.touched.iter().filter_map(|touched| touched.names().into_iter().next());
    ChangeSummary {
        pages: names.collect(),
        change: record.id,
        date: record.date,
        author: record.author,
        message: record.message,
        undoes: record.undoes,
        undone_by,
        partial: record.is_partial,
        unsaved_pages: record.left_out,
    }
}
