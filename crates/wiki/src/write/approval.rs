//! Judging whether a proposal still does what was shown.

use std::collections::HashMap;

use wikismith_markup::{Outline, Syntax};

use crate::links::relocations::Repairs;
use crate::write::draft::Terms;
use crate::write::finish::finish;
use crate::write::proposed::{PageText, ProposedPage};
use crate::{
    Comparison, Done, Draft, Error, ErrorKind, FileChange, LinkWarning, Page, PageOrFile, PageRef,
    Place, Proposed, Result, Wiki,
};

pub(super) fn finish_as_proposed(
    mut draft: Draft<'_>,
    proposed: &Proposed,
    steps: Option<impl FnOnce(&mut Draft<'_>) -> Result<()>>,
) -> Result<(Done, Terms)> {
    // What is saved already must not be done twice, as a second `append` would be.
    let Some(steps) = steps.filter(|_| !proposed.may_be_saved && !is_saved(&mut draft, proposed))
    else {
        return replay(draft, proposed);
    };
    let wiki = draft.wiki;
    let (done, terms) = steps(&mut draft).and_then(|()| finish(draft)).map_err(|error| {
        let no_longer_fits = error.concerns_one_page()
            || matches!(error.kind, ErrorKind::Ambiguous | ErrorKind::VersionConflict);
        if no_longer_fits {
            stale(format!("the request no longer fits the wiki. {}", error.cause()))
        } else {
            error
        }
    })?;

    let changes = &done.changes;
    let syntaxes: HashMap<&str, Syntax> = changes
        .pages()
        .iter()
        .filter_map(|change| Some((change.id().as_str(), change.old()?.syntax)))
        .collect();
    let mut shown: HashMap<PageOrFile, Comparison<'_>> =
        proposed.comparisons().map(|one| (one.name.clone(), one)).collect();
    for now in changes.comparisons() {
        let syntax = syntaxes.get(now.name.as_ref()).copied().unwrap_or(Syntax::Other);
        match shown.remove(&now.name) {
            Some(then) if do_the_same(wiki, syntax, &then, &now) => {}
            Some(_) => return Err(outdated(&now.name)),
            None => return Err(stale(format!("the request would now also change {}", now.name))),
        }
    }
    match shown.keys().next() {
        Some(name) => Err(outdated(name)),
        None if terms.relied_on == proposed.relied_on => Ok((done, terms)),
        None => Err(stale("a section that the proposal changes has been changed since".to_owned())),
    }
}

/// Whether two changes to one page or file remove and add the same lines, under the same headings.
fn do_the_same(wiki: &Wiki, syntax: Syntax, then: &Comparison<'_>, now: &Comparison<'_>) -> bool {
    let lines = |one: &Comparison<'_>| {
        let [old, new] =
            [&one.old, &one.new].map(|bytes| std::str::from_utf8(bytes.as_ref()?).ok());
        let (old, mut new) = (old?, new?.to_owned());
        if matches!(one.name, PageOrFile::Page(_)) {
            new = wiki.conventions().upkeep.with_values_of(old, new);
        }
        let (old, new) = (Outline::parse(old, syntax), Outline::parse(new, syntax));
        // The anchors tell sections with the same heading apart.
        Some((new.lines_changed_since(&old), new.changed_since(&old)))
    };
    then.moved_from == now.moved_from
        && ((&then.old, &then.new) == (&now.old, &now.new)
            || lines(then).is_some_and(|shown| lines(now) == Some(shown)))
}

fn is_saved(draft: &mut Draft<'_>, proposed: &Proposed) -> bool {
    // A page that cannot be read is left to the steps, which then say why.
    proposed.pages.iter().all(|page| page_is_saved(draft, page).unwrap_or(false))
        && proposed.files.iter().all(|file| file_is_saved(draft, file).unwrap_or(false))
}

/// A page that is gone may have been deleted for another reason, so that does not count.
fn page_is_saved(
    draft: &mut Draft<'_>,
    ProposedPage { before, after, .. }: &ProposedPage,
) -> Result<bool> {
    let Some(after) = after else { return Ok(false) };
    match before.as_ref().filter(|before| before.id != after.id) {
        // Only the old id is read into the draft, which must take the new one for free.
        Some(before) if draft.get(&before.id)?.is_some() => Ok(false),
        _ => holds(draft, after),
    }
}

/// Whether a page that is to be deleted has been. One that has moved took its history along.
fn is_deleted(draft: &mut Draft<'_>, page: &ProposedPage) -> Result<bool> {
    let (Some(PageText { id, .. }), None) = (&page.before, &page.after) else { return Ok(false) };
    Ok(draft.get(id)?.is_none() && !draft.wiki.history().revisions(id, 0, 1)?.is_empty())
}

fn holds(draft: &mut Draft<'_>, PageText { id, text }: &PageText) -> Result<bool> {
    Ok(draft.get(id)?.is_some_and(|page| page.text == *text))
}

fn file_is_saved(draft: &mut Draft<'_>, file: &FileChange) -> Result<bool> {
    Ok(match file {
        FileChange::Move { from, to } => !draft.files.has(from) && draft.files.has(to),
        FileChange::Write { path, new, .. } => draft.files.read(path)? == *new,
        FileChange::Symlink { path, new, .. } => draft.files.read_link(path) == *new,
    })
}

/// Gives each page and file its proposed bytes, unless it has them. All others must be unchanged.
fn replay(mut draft: Draft<'_>, proposed: &Proposed) -> Result<(Done, Terms)> {
    draft.describe("approve", None, String::new());
    (draft.repairs, draft.undoes) = (Repairs::None, proposed.undoes.clone());
    draft.moved_folder.clone_from(&proposed.moved_folder);
    for page in &proposed.pages {
        if !(proposed.may_be_saved && is_deleted(&mut draft, page)?) {
            replay_page(&mut draft, page)?;
        }
    }
    proposed.files.iter().try_for_each(|file| replay_file(&mut draft, file))?;
    let (done, terms) = finish(draft)?;

    // A move has repaired the links that it knew of. One that was made since would be left broken.
    let moves = proposed.comparisons().any(|one| one.moved_from.is_some());
    let is_new = |warning: &&LinkWarning| moves && !proposed.warned_links.contains(&warning.link());
    match done.link_warnings.iter().find(is_new) {
        Some(LinkWarning { page, target, .. }) => {
            Err(stale(format!("the move would now break the link to {target:?} in {page}")))
        }
        None => Ok((done, terms)),
    }
}

fn replay_page(draft: &mut Draft<'_>, page: &ProposedPage) -> Result<()> {
    if page_is_saved(draft, page)? {
        return Ok(());
    }
    let (title, file) = (page.title.clone(), page.file.clone());
    let taken = |after: &PageText, error: Error| {
        if error.kind == ErrorKind::AlreadyExists { outdated(&after.id) } else { error }
    };
    match (&page.before, &page.after) {
        (Some(before), _) if !holds(draft, before)? => return Err(outdated(&before.id)),
        (Some(before), None) => draft.delete(&before.id),
        (Some(before), Some(after)) => {
            draft.set_text(&before.id, after.text.clone());
            let place = Place { id: after.id.clone(), title, file };
            draft.rename(&before.id, place).map_err(|error| taken(after, error))?;
        }
        (None, Some(after)) => {
            let new = Page::unsaved(PageRef { id: after.id.clone(), title }, after.text.clone());
            draft.bring_back(Page { file, ..new }).map_err(|error| taken(after, error))?;
        }
        (None, None) => {}
    }
    Ok(())
}

fn replay_file(draft: &mut Draft<'_>, file: &FileChange) -> Result<()> {
    if file_is_saved(draft, file)? {
        return Ok(());
    }
    let files = &mut draft.files;
    match file.clone() {
        FileChange::Move { from, to } if files.has(&from) && !files.has(&to) => {
            files.rename(&from, &to)?
        }
        FileChange::Write { path, old, new, mode } if files.read(&path)? == old => {
            files.write(&path, new, mode);
        }
        FileChange::Symlink { path, old, new } if files.read_link(&path) == old => {
            files.set_link(&path, new);
        }
        FileChange::Move { from: path, .. }
        | FileChange::Write { path, .. }
        | FileChange::Symlink { path, .. } => {
            return Err(outdated(&path));
        }
    }
    Ok(())
}

fn outdated(name: &impl std::fmt::Display) -> Error {
    stale(format!("what the proposal changes in {name} has been changed since"))
}

fn stale(message: String) -> Error {
    Error::new(ErrorKind::VersionConflict, message, "Nothing was written. Ask for a new proposal.")
}
