//! What every change has to pass before it is shown, proposed or saved.

use crate::links::repair::out_of_scope;
use crate::{
    Change, ChangeSet, Error, ErrorKind, FileChange, FilePath, Hint, Notice, Result, Version, Wiki,
    limits,
};

/// Each path is judged by the wiki that it lies in.
pub(super) fn check_scope(wiki: &Wiki, changes: &ChangeSet) -> Result<()> {
    let permissions = wiki.permissions();
    let mut paths = changes.files().iter().flat_map(FileChange::paths);
    let sees_all =
        changes.ids().all(|id| permissions.sees(id)) && paths.all(|path| permissions.sees(path));
    if sees_all { Ok(()) } else { Err(out_of_scope()) }
}

pub(super) fn check_file(wiki: &Wiki, change: &FileChange) -> Result<()> {
    match change {
        _ if !wiki.capabilities().files => Err(Error::unsupported("change other files than pages")),
        FileChange::Write { path, old: None, new: Some(bytes), .. } => {
            check_new_file(wiki, path, bytes)
        }
        FileChange::Write { .. } | FileChange::Move { .. } | FileChange::Symlink { .. } => Ok(()),
    }
}

pub(super) fn check_new_file(wiki: &Wiki, path: &FilePath, bytes: &[u8]) -> Result<()> {
    limits::check_file(path.as_str(), bytes.len() as u64)?;
    wiki.store().check_file(path)
}

/// Refuses a change that the wiki must not be given. Returns any notice about it.
pub(super) fn check_change(wiki: &Wiki, change: &Change) -> Result<Option<String>> {
    let mut ids = change.moved_from().into_iter().chain([change.id()]);
    ids.try_for_each(|id| wiki.conventions().upkeep.check_page(id))?;
    if let Change::Rename { page, to, .. } = change {
        wiki.store().check_move(page, to)?;
    }
    let Some(text) = change.new_text() else { return Ok(None) };
    limits::check_page(change.id().as_str(), text.len() as u64)?;
    // Only here is it known whether the caller may learn where a redirect leads.
    wiki.store().check_text(change.old(), text).map_err(|error| {
        match change.old().and_then(|old| wiki.pages().redirect_target(old)) {
            Some(target) => {
                Error { message: format!("{}. It leads to {target}", error.cause()), ..error }
            }
            None => error,
        }
    })
}

/// Checks a change, and gives it the text that the store would save.
pub(super) fn check_and_prepare(
    wiki: &Wiki,
    change: &mut Change,
    notice: &mut Notice,
) -> Result<()> {
    notice.extend(check_change(wiki, change)?);
    let (id, old, text) = match change {
        Change::Create { page, text } => (&page.id, None, text),
        Change::Update { page, text } => (&page.id, Some(&*page), text),
        Change::Rename { .. } | Change::Delete { .. } => return Ok(()),
    };
    if let Some(prepared) = wiki.store().prepare(id, old, text)? {
        notice.extend(prepared.notice);
        *text = prepared.text;
    }
    Ok(())
}

pub(super) fn check_plan(expected: &Version, changes: &ChangeSet) -> Result<()> {
    if *expected == changes.version() {
        return Ok(());
    }
    let message = "the call would now make other changes than that version stands for";
    let hint = "Nothing was written. Repeat the call with {dry_run}, and pass its `version` as {expected_version}.";
    Err(Error::new(ErrorKind::VersionConflict, message, Hint::Naming(hint)))
}
