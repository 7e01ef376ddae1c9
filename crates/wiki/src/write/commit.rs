//! Handing changes to the store: at once where that is atomic, and otherwise one by one.

use crate::links::paths;
use crate::write::draft::Terms;
use crate::write::served::left::add_unsaved;
use crate::{
    Change, ChangeId, ChangeSet, Commit, Deadline, Detail, Done, Error, ErrorKind, FileChange,
    Outcome, PageOrFile, Result, SavedName, SavedPage, WRITE_TIMEOUT, Wiki, Written,
};

/// Saves the changes of `done`, and notes there what came of them. Returns false if another writer
/// came first, so that nothing was written.
pub(super) fn save(wiki: &Wiki, done: &mut Done, terms: &Terms) -> Result<bool> {
    terms.deadline.check_not_cancelled()?;
    let is_atomic = wiki.capabilities().atomic_batch || done.changes.names().count() == 1;
    let one_by_one = (!is_atomic).then(|| one_by_one(&done.changes));
    let parts = one_by_one.as_deref().unwrap_or(std::slice::from_ref(&done.changes));
    let whole = Commit {
        changes: &done.changes,
        note: &done.note,
        author: &wiki.caller.author,
        deadline: &terms.deadline,
    };

    let (mut saved_parts, mut ids, mut unrepaired) = (Vec::new(), Vec::new(), Vec::new());
    for (at, changes) in parts.iter().enumerate() {
        // Once a page is saved, stopping would be worse than being late.
        let later = Deadline::after(WRITE_TIMEOUT);
        let deadline = if saved_parts.is_empty() { whole.deadline } else { &later };
        let note = &whole.note.for_part(changes);
        let error = match wiki.store().commit(&Commit { changes, note, deadline, ..whole }) {
            Ok(Outcome::Saved(saved)) => {
                // The wiki has moved the page, and it has kept another text than the repaired one.
                if let (
                    [change @ Change::Rename { .. }],
                    [SavedPage { merged_text: Some(_), .. }],
                    Some(left),
                ) = (changes.pages(), &saved.pages[..], &mut done.unrepaired)
                {
                    add_unsaved(wiki, change, left);
                }
                let pages =
                    saved.pages.into_iter().chain(std::iter::repeat_with(SavedPage::default));
                done.saved.extend(changes.names().zip(pages).map(|(name, page)| SavedName {
                    name,
                    page,
                    change: saved.change.clone(),
                }));
                done.notice.extend(saved.notice);
                ids.extend(saved.change);
                saved_parts.push(changes);
                if !is_atomic {
                    wiki.caller.report_progress(at + 1, parts.len());
                }
                continue;
            }
            Ok(Outcome::Stale) if saved_parts.is_empty() => return Ok(false),
            Ok(Outcome::Stale) => changed_meanwhile(changes),
            Err(error) => error,
        };
        if let Some(repair) =
            changes.pages().first().filter(|_| !is_atomic && spares_other_pages(&error))
            && done.links_repaired.contains(repair.id())
        {
            // What was asked for is saved, and one page that is protected must not stop the others.
            done.links_repaired.retain(|id| id != repair.id());
            add_unsaved(wiki, repair, done.unrepaired.get_or_insert_default());
            done.notice.add(format!("Links were not repaired: {}.", error.cause()));
            unrepaired.push(repair.id().clone());
        } else if terms.allows_failures && !is_atomic && error.concerns_one_page() {
            done.refused.extend(changes.names().map(|name| (name, error.clone())));
        } else {
            return Err(stopped(error, &saved_parts, &parts[at..], &ids));
        }
    }
    done.change = ChangeId::joined(&ids);
    done.notice.extend(wiki.conventions().upkeep.after_commit(&whole));

    let is_refused = |name: &str| done.refused.iter().any(|(refused, _)| refused.as_ref() == name);
    done.changes
        .pages
        .retain(|one| !is_refused(one.id().as_str()) && !unrepaired.contains(one.id()));
    done.changes.files.retain(|change| !is_refused(change.path().as_str()));
    Ok(true)
}

/// Whether the wiki has refused one page, and may well take the next.
fn spares_other_pages(error: &Error) -> bool {
    use ErrorKind::{Forbidden, Locked, VersionConflict};
    error.concerns_one_page()
        || error.written.is_nothing() && matches!(error.kind, Forbidden | Locked | VersionConflict)
}

/// A file is there before a page that shows it. One that lies in a page has to wait for that, since
/// writing it gives the page another version.
fn one_by_one(changes: &ChangeSet) -> Vec<ChangeSet> {
    let comes_first = |file: &&FileChange| {
        let mut saved = changes.pages().iter().filter(|page| page.new_text().is_some());
        !saved.any(|page| paths::folder(file.path().as_str()) == page.id().as_str())
    };
    let (first, last): (Vec<_>, Vec<_>) = changes.files().iter().partition(comes_first);
    let of_file =
        |file: &FileChange| ChangeSet { files: vec![file.clone()], ..ChangeSet::default() };
    let pages = changes.pages().iter().map(|page| changes.part(page));
    first.into_iter().map(of_file).chain(pages).chain(last.into_iter().map(of_file)).collect()
}

fn changed_meanwhile(changes: &ChangeSet) -> Error {
    let name: String = changes.names().map(|name| name.to_string()).collect();
    let message = format!("{name} was changed by someone else in the middle of this change");
    Error::new(ErrorKind::VersionConflict, message, "")
}

/// Says which pages are saved all the same, and which may be.
fn stopped(mut error: Error, saved: &[&ChangeSet], rest: &[ChangeSet], ids: &[ChangeId]) -> Error {
    let unsaved: Vec<PageOrFile> = rest.iter().flat_map(ChangeSet::names).collect();
    if saved.is_empty() {
        let touched = rest.iter().take(1).flat_map(ChangeSet::names).collect();
        error.details.extend(match error.written {
            Written::Nothing => None,
            Written::Perhaps => Some(Detail::PerhapsSavedPages(touched)),
            Written::Something => Some(Detail::SavedPages(touched)),
        });
        return error;
    }
    let doubt = if error.written.is_nothing() {
        ""
    } else {
        " The first of them may have been saved all the same."
    };
    let hint = format!(
        "This wiki saves page by page. Read the `unsaved_pages` and change them again, or undo the `change`.{doubt}"
    );
    if !error.written.is_nothing() {
        error.details.push(Detail::PerhapsSavedPages(unsaved.iter().take(1).cloned().collect()));
    }
    error.details.extend(ChangeId::joined(ids).map(Detail::Change));
    let saved = saved.iter().flat_map(|part| part.names()).collect();
    error.details.extend([Detail::SavedPages(saved), Detail::UnsavedPages(unsaved)]);
    error.with_hint(hint).after_writing()
}
