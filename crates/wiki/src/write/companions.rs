//! Taking along what belongs to a page that moves: its translations, its subpages, and the files of
//! its bundle.

use std::collections::{BTreeSet, HashSet};

use crate::links::paths;
use crate::links::relocations::Repairs;
use crate::links::repair::out_of_scope;
use crate::steps::move_contents;
use crate::{Companion, Draft, Error, ErrorKind, FilePath, PageId, Place, Result, Space};

pub(super) fn take_along(draft: &mut Draft<'_>) -> Result<()> {
    let (wiki, around) = (draft.wiki, &*draft.wiki.conventions().surroundings);
    // An undo takes back each of their moves by itself.
    if !matches!(draft.repairs, Repairs::All) {
        return Ok(());
    }
    // Those of a folder's pages lie in that folder, and have moved with it.
    if around.has_subpages() && draft.moved_folder.is_none() {
        take_subpages(draft)?;
    }
    if !around.is_project() {
        return Ok(());
    }
    let feed = wiki.catalog()?.feed();
    let mut moves: Vec<_> = draft.pages.moves().collect();
    moves.sort_unstable();
    let mut translated_folders = BTreeSet::new();
    for (old, new) in moves {
        let (path, new_path) = (feed.path_of(&old, None), feed.path_of(&new, Some(&old)));
        if let Some(page) = draft.get(&new)? {
            let text =
                wiki.conventions().authoring.with_redirects_kept([&path, &new_path], &page.text)?;
            text.into_iter().for_each(|text| draft.set_text(&new, text));
        }
        for companion in around.companions(&path, &new_path) {
            move_one(draft, &companion)?;
            translated_folders.extend(folders_of(draft, &path, &companion));
        }
    }
    // Settings that name a language's folder follow it, if nothing stays behind there.
    for (old, new) in translated_folders {
        let moved: HashSet<PageId> = draft.pages.moves().map(|(old, _)| old).collect();
        let has_moved = |path: &String| around.page_at(path).is_some_and(|id| moved.contains(&id));
        if wiki.store().list_files(&old)?.iter().all(has_moved) {
            draft.moved.files.insert(old, new);
        }
    }
    for (from, into) in draft.moved.texts.clone() {
        take_files_of_text(draft, &from, &into)?;
    }
    draft.pages.deleted().iter().try_for_each(|id| leave_translations(draft, id))
}

/// Moves the folder of each page that moves. That of a page which is deleted or merged stays.
fn take_subpages(draft: &mut Draft<'_>) -> Result<()> {
    let wiki = draft.wiki;
    let moved = draft.pages.moves().map(|(old, new)| (old, Some(new)));
    let mut gone: Vec<_> =
        moved.chain(draft.pages.deleted().into_iter().map(|old| (old, None))).collect();
    gone.sort_unstable();
    for (old, new) in gone {
        let files = wiki.store().list_files(old.as_str())?;
        if files.is_empty() {
            continue;
        }
        let feed = wiki.catalog()?.feed();
        let new_path = new.map(|new| feed.path_of(&new, Some(&old)));
        let to = new_path.as_deref().map(paths::without_extension);
        let sees = |path: &String| wiki.permissions().sees(paths::without_extension(path));
        match to.filter(|to| paths::inside(old.as_str(), to).is_none()) {
            Some(_) if !files.iter().all(sees) => return Err(out_of_scope()),
            Some(to) => {
                move_contents(draft, &Space::new(old.as_str())?, &Space::new(to)?)?;
                draft.notice.add(format!("Its subpages have moved with it, from {old}/ to {to}/."));
            }
            None if to != Some(old.as_str()) && files.iter().any(sees) => {
                draft.notice.add(format!("Its subpages stay in {old}/."));
            }
            None => {}
        }
    }
    Ok(())
}

/// What the moved folder is called, before and after, in the language of a translation of the page at `path`.
/// `None` for a translation outside the wiki.
fn folders_of(draft: &Draft<'_>, path: &str, translation: &Companion) -> Option<(String, String)> {
    let (folder, _) = draft.moved_folder.as_ref().filter(|_| translation.is_translation)?;
    let rest = path.strip_prefix(folder.as_str())?;
    let [old, new] = [&translation.path, &translation.new_path]
        .map(|path| path.strip_suffix(rest).map(str::to_owned));
    old.zip(new).filter(|(old, _)| !paths::is_above_top(old))
}

/// The files of a bundle go with the text that uses them, unless the rest of the page or a
/// translation may use them too. One whose name is taken stays, and links lead to it there.
fn take_files_of_text(draft: &mut Draft<'_>, from: &PageId, into: &PageId) -> Result<()> {
    let (wiki, rest) = (draft.wiki, draft.get(from)?);
    let Some(into) = draft.get(into)? else { return Ok(()) };
    let [path, new_path] =
        [from, &into.id].map(|id| wiki.catalog().map(|all| all.feed().path_of(id, None)));
    let all = wiki.conventions().surroundings.companions(&path?, &new_path?);
    for file in all.iter().filter(|_| !all.iter().any(|one| one.is_translation)) {
        let is_needed = rest
            .as_ref()
            .is_none_or(|rest| file.is_named_in(&into.text) && !file.is_named_in(&rest.text));
        if is_needed && !draft.files.has(&FilePath::new(&*file.new_path)?) {
            move_one(draft, file)?;
        }
    }
    Ok(())
}

/// Nobody has asked to delete a page's translations, so they stay, unless the site would break.
fn leave_translations(draft: &mut Draft<'_>, id: &PageId) -> Result<()> {
    let (wiki, around) = (draft.wiki, &*draft.wiki.conventions().surroundings);
    let path = wiki.catalog()?.feed().path_of(id, None);
    let (translations, files): (Vec<_>, Vec<_>) =
        around.companions(&path, &path).into_iter().partition(|one| one.is_translation);
    let visible = translations
        .iter()
        .filter(|one| wiki.permissions().sees(paths::without_extension(&one.path)));
    let names = visible
        .map(|one| format!(" {}", around.project_path(&one.path)))
        .collect::<Vec<_>>()
        .join(",");
    // A bundle's files are then served only beside its translations.
    let loses_files = !files.is_empty() && draft.moved.pages.contains_key(id);
    if translations.is_empty() {
        return Ok(());
    } else if around.needs_originals() || loses_files {
        let message =
            format!("The site would break if {id} went and its translations stayed:{names}");
        let hint = "Nothing was written. Delete or merge the translations first.";
        return Err(Error::new(ErrorKind::UnsafeEdit, message, hint));
    }
    draft.notice.add(format!("Its translations stay as they are:{names}."));
    Ok(())
}

/// What has moved with its folder stays where that has put it.
fn move_one(draft: &mut Draft<'_>, Companion { path, new_path, .. }: &Companion) -> Result<()> {
    let around = &draft.wiki.conventions().surroundings;
    if path == new_path {
        return Ok(());
    } else if let Some((id, new_id)) = around.page_at(path).zip(around.page_at(new_path)) {
        let Some(page) = draft.get(&id)? else { return Ok(()) };
        return draft.rename(&id, Place { id: new_id, title: page.title.clone(), file: None });
    }
    let (from, to) = (FilePath::new(path)?, FilePath::new(new_path)?);
    if draft.files.has_changed(&from) || draft.wiki.store().is_ignored(path) {
        return Ok(());
    }
    draft.moved.files.insert(path.clone(), new_path.clone());
    // A symbolic link may need another target, and so is moved with the repairs.
    if draft.files.read_link(&from).is_none() { draft.files.rename(&from, &to) } else { Ok(()) }
}
