//! Taking along what belongs to a page on a server: its children, translations and attachments.

use std::collections::HashSet;

use crate::links::paths;
use crate::links::repair::out_of_scope;
use crate::links::served::fetched::PAGES_FROM_A_SERVER;
use crate::{Draft, Error, ErrorKind, FilePath, Page, PageId, Place, Result, ServedLinks};

pub(in crate::write) fn take_along(draft: &mut Draft<'_>, rules: &dyn ServedLinks) -> Result<()> {
    let mut moves: Vec<_> = draft.pages.moves().collect();
    moves.sort_unstable();
    let mut followers = HashSet::new();
    for (old, new) in &moves {
        if let Some(page) = draft.stored(old).cloned().filter(|_| !followers.contains(new)) {
            followers.extend(move_along(draft, rules, &page, new)?);
        }
    }
    // The server moves them all with the first, and each of the others then only gets its text.
    for (_, new) in moves.iter().filter(|(_, new)| !followers.contains(new)) {
        draft.save_first(new);
    }
    for id in draft.pages.deleted() {
        let Some(page) = draft.stored(&id).cloned() else { continue };
        match draft.moved.pages.get(&id).cloned() {
            Some(into) => merge_along(draft, &page, &into)?,
            None => delete_along(draft, &page)?,
        }
    }
    Ok(())
}

/// Returns the new ids of all that goes with `page`.
fn move_along(
    draft: &mut Draft<'_>,
    rules: &dyn ServedLinks,
    page: &Page,
    to: &PageId,
) -> Result<Vec<PageId>> {
    let permissions = draft.wiki.permissions();
    if draft.undoes.is_empty() {
        draft.wiki.store().check_new_place(page, to)?;
    }
    let others = rules.children_moved(page, to)?;
    if others.len() > PAGES_FROM_A_SERVER {
        let (count, id) = (others.len(), &page.id);
        let message =
            format!("{count} pages would move with {id}, and {PAGES_FROM_A_SERVER} is the most");
        return Err(Error::new(ErrorKind::TooLarge, message, "Move some of its children first."));
    }
    if !others.iter().flat_map(|(old, new)| [old, new]).all(|id| permissions.sees(id)) {
        return Err(out_of_scope());
    }
    check_nothing_below(draft, rules, page, to, &others)?;
    let mut moved = move_translations(draft, rules, page, to)?;
    for (old, new) in others {
        // An undo may have moved it already.
        if let Some(child) = draft.get(&old)? {
            draft
                .rename(&old, Place { id: new.clone(), title: child.title.clone(), file: None })?;
        }
        if let Some(child) = draft.stored(&old).cloned() {
            moved.extend(move_translations(draft, rules, &child, &new)?);
        }
        moved.push(new);
    }
    Ok(moved)
}

/// A page that lies below the new place would come under the rights of the one that arrives, be
/// overwritten by one of its children, or go along when the move is undone. A redirect may.
fn check_nothing_below(
    draft: &mut Draft<'_>,
    rules: &dyn ServedLinks,
    page: &Page,
    to: &PageId,
    children: &[(PageId, PageId)],
) -> Result<()> {
    let goes_too = |id: &PageId| *id == page.id || children.iter().any(|(old, _)| old == id);
    for id in rules.pages_below(&page.id, to)?.iter().filter(|id| !goes_too(id)) {
        if !draft.wiki.permissions().sees(id) {
            return Err(out_of_scope());
        }
        // An undo may have taken it away, or put another there.
        draft.get(id)?;
        let stays = draft.stored(id).filter(|_| draft.pages.now(id).is_some());
        if stays.is_some_and(|other| other.facts.redirects_to.is_none()) {
            let message = format!("The page {id} lies below {to} already");
            let hint = "Nothing was written. Choose another place, or move that page first.";
            return Err(Error::new(ErrorKind::AlreadyExists, message, hint));
        }
    }
    Ok(())
}

fn move_translations(
    draft: &mut Draft<'_>,
    rules: &dyn ServedLinks,
    page: &Page,
    to: &PageId,
) -> Result<Vec<PageId>> {
    let pairs = rules.translations_moved(page, to)?;
    for (old, new) in &pairs {
        if let Some(other) = draft.get_unchecked(old)? {
            draft.rename(old, Place { id: new.clone(), title: other.title.clone(), file: None })?;
        }
    }
    Ok(pairs.into_iter().map(|(_, new)| new).collect())
}

/// A translation is deleted before its page, since nobody can reach it afterwards.
fn delete_along(draft: &mut Draft<'_>, page: &Page) -> Result<()> {
    let mut deleted = Vec::new();
    for id in &page.facts.translations {
        if draft.get_unchecked(id)?.is_none() {
            continue;
        } else if !draft.undoes.is_empty() {
            return Err(would_take_translations(
                draft,
                page,
                "Delete the page, or its translations first.",
            ));
        }
        draft.delete(id);
        draft.save_first(id);
        deleted.push(id.as_str());
    }
    if !deleted.is_empty() {
        draft.notice.add(format!("Its translations go with it: {}.", deleted.join(", ")));
    }
    Ok(())
}

/// The attachments that lie in the page would go with it, so the other page gets copies.
fn merge_along(draft: &mut Draft<'_>, page: &Page, into: &PageId) -> Result<()> {
    for id in &page.facts.translations {
        if draft.get_unchecked(id)?.is_some() {
            return Err(would_take_translations(
                draft,
                page,
                "Merge or delete each translation first.",
            ));
        }
    }
    let attachments = &draft.wiki.conventions().attachments;
    let files = attachments.list(&page.id)?.unwrap_or_default();
    for file in files.iter().filter(|file| paths::folder(file.path.as_str()) == page.id.as_str()) {
        let copy: FilePath = attachments.place(into, "", &file.name)?.path;
        match (draft.files.read(&file.path)?, draft.files.read(&copy)?) {
            (bytes, None) => draft.files.write(&copy, bytes, None),
            (bytes, other) if bytes == other => {}
            _ => {
                let message = format!(
                    "{} and {into} have different attachments named {:?}",
                    page.id, file.name
                );
                let hint = "Nothing was written. Give one of the two another name first.";
                return Err(Error::new(ErrorKind::AlreadyExists, message, hint));
            }
        }
    }
    Ok(())
}

fn would_take_translations(draft: &Draft<'_>, page: &Page, advice: &str) -> Error {
    let visible = draft.wiki.pages().only(page.facts.translations.clone(), |id| id);
    if visible.len() < page.facts.translations.len() {
        return out_of_scope();
    }
    let names: Vec<&str> = visible.iter().map(PageId::as_str).collect();
    let message = format!("{} would go, and it has translations: {}", page.id, names.join(", "));
    Error::new(ErrorKind::UnsafeEdit, message, format!("Nothing was written. {advice}"))
}
