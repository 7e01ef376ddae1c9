//! Keeping true what refers to the pages that a draft makes or moves: a wiki's listing, the links
//! in its pages and in the project around it, and a site's navigation.

use std::collections::{BTreeSet, HashMap};

use wikismith_markup::{OnOverlap, merge};

use crate::links::relocations::Repairs;
use crate::links::repair::{Surroundings, out_of_scope};
use crate::links::{repair, symlinks};
use crate::text::decode;
use crate::{
    Change, Draft, FileEdit, FilePath, NavigationRepairs, OlderLink, PageId, Provider, Result,
    Symlink,
};

/// Some wikis publish only the pages that one page lists.
pub(super) fn list_new_pages(draft: &mut Draft<'_>) -> Result<()> {
    let wiki = draft.wiki;
    let Some(listing) = wiki.catalog().ok().and_then(|catalog| catalog.rules().listing()) else {
        return Ok(());
    };
    let mut created = std::mem::take(&mut draft.created);
    created.retain(|id| *id != listing && !draft.unlisted.contains(id));
    for id in &created {
        if let Some((page, listed)) = draft.get(id)?.zip(draft.get(&listing)?) {
            let text = wiki.conventions().navigation.list_page(&listed.text, &page.to_ref());
            draft.set_text(&listing, text);
        }
    }
    Ok(())
}

/// Makes references follow what has moved. `changes` are the draft's pages, and get the repairs.
/// Returns the pages that this adds to them.
pub(super) fn repair(draft: &mut Draft<'_>, changes: &mut Vec<Change>) -> Result<Vec<PageId>> {
    let wiki = draft.wiki;
    if wiki.capabilities().backlinks != Provider::Catalog {
        if draft.moved.has_moved_text() {
            draft.notice.add(
                "In this kind of wiki, the links to and in the text that moved are not repaired.",
            );
        }
        return Ok(Vec::new());
    }
    if draft.moved.files.is_empty() {
        let moves = draft.files.moves().into_iter();
        draft.moved.files = moves.map(|(from, to)| (from.to_string(), to.to_string())).collect();
    }
    let catalog = wiki.catalog()?;
    let renames = changes.iter().filter_map(|change| match change {
        Change::Rename { page, .. } => {
            Some((catalog.feed().path_of(&page.id, None), catalog.path_after(change)))
                .filter(|(old, new)| old != new)
        }
        _ => None,
    });
    let moves: Vec<(String, String)> = renames.chain(draft.moved.files.clone()).collect();
    let concerns_links = !moves.is_empty() || draft.moved.concerns_links();
    let deletes = changes.iter().any(|change| change.new_text().is_none());
    if matches!(draft.repairs, Repairs::None) || !concerns_links && !deletes {
        return Ok(Vec::new());
    }
    let links = catalog.symlinks()?;
    symlinks::follow(draft, &links, changes, &moves.iter().cloned().collect())?;
    if !concerns_links {
        return Ok(Vec::new());
    }
    let linked_pages = linked_pages(draft, links);

    let wanted = |path: &str| draft.repairs.apply_to(path, || wiki.store().modified(path));
    let navigation = &wiki.conventions().navigation;
    let mut outside = Vec::new();
    let outside_pages = wiki.capabilities().files.then(|| navigation.outside_pages());
    for (path, old) in
        outside_pages.unwrap_or_default().into_iter().filter(|(path, _)| wanted(path))
    {
        let file = FilePath::new(&*path)?;
        draft.files.note_stored(&file, old.clone().into_bytes());
        if let Some(bytes) = draft.files.read(&file)? {
            outside.push(FileEdit { new: decode(&path, bytes)?, path, old });
        }
    }
    let own_count = changes.len();
    let around = Surroundings { files: &mut outside, linked_pages: &linked_pages };
    repair::repair(wiki, &draft.moved, &draft.repairs, changes, around, &mut draft.older_links)?;
    for FileEdit { path, new, .. } in outside {
        draft.files.write(&FilePath::new(path)?, Some(new.into_bytes()), None);
    }

    let repairs = (!moves.is_empty()).then(|| navigation.follow_moves(&moves));
    let NavigationRepairs { edits, notices } = repairs.unwrap_or_default();
    draft.notice.extend(notices);
    for edit in edits.into_iter().filter(|edit| wanted(&edit.path)).collect::<Vec<_>>() {
        repair_navigation(draft, without_older_entries(edit, &draft.older_links))?;
    }
    if !moves.is_empty() {
        note_older_entries(draft, &moves);
    }
    Ok(changes[own_count..].iter().map(|change| change.id().clone()).collect())
}

/// The pages that are symbolic links, with the files that hold their text. One whose file an undo
/// has written is left out, and is repaired only as that file.
fn linked_pages(draft: &mut Draft<'_>, links: Vec<Symlink>) -> HashMap<PageId, FilePath> {
    let mut linked: HashMap<_, _> = links.into_iter().filter_map(|link| link.page).collect();
    if let Repairs::WrittenSince { known, .. } = &mut draft.repairs {
        let written = linked.extract_if(|_, file| draft.files.has_changed(file));
        known.extend(written.map(|(id, _)| (id.to_string(), false)));
    }
    linked
}

/// Notes the lines of a site's navigation that name a page's new place already.
fn note_older_entries(draft: &mut Draft<'_>, moves: &[(String, String)]) {
    let back: Vec<_> = moves.iter().map(|(old, new)| (new.clone(), old.clone())).collect();
    for FileEdit { path, old, new } in
        &draft.wiki.conventions().navigation.follow_moves(&back).edits
    {
        let lines = old.lines().zip(new.lines()).filter(|(old, new)| old != new);
        draft.older_links.extend(lines.map(|(line, _)| entry(path, line)));
    }
}

fn entry(path: &str, line: &str) -> OlderLink {
    OlderLink { file: path.to_owned(), target: line.trim().to_owned() }
}

/// The lines can be paired only where the repair neither adds nor removes any.
fn without_older_entries(edit: FileEdit, older: &BTreeSet<OlderLink>) -> FileEdit {
    if edit.old.lines().count() != edit.new.lines().count() {
        return edit;
    }
    let lines = edit.old.split_inclusive('\n').zip(edit.new.split_inclusive('\n'));
    let new =
        lines.map(|(old, new)| if older.contains(&entry(&edit.path, old)) { old } else { new });
    FileEdit { new: new.collect(), ..edit }
}

fn repair_navigation(draft: &mut Draft<'_>, FileEdit { path, old, new }: FileEdit) -> Result<()> {
    if !draft.wiki.permissions().sees(&path) {
        return Err(out_of_scope());
    } else if !draft.wiki.capabilities().files {
        draft.notice.add(format!("{path} still has the old path, and has to be changed by hand."));
        return Ok(());
    }
    let file = FilePath::new(&*path)?;
    draft.files.note_stored(&file, old.clone().into_bytes());
    // An undo may have taken its own lines back already.
    if let Some(now) = draft.files.read(&file)? {
        let merged = merge(&old, &decode(&path, now)?, &new, OnOverlap::KeepOurs);
        draft.files.write(&file, Some(merged.unwrap_or(new).into_bytes()), None);
    }
    Ok(())
}
