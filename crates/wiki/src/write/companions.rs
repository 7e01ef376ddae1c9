//! Taking along what belongs to a page that moves: its translations, and the files of its bundle.

use crate::links::relocations::Repairs;
use crate::{Companion, Draft, FilePath, Place, Result};

pub(super) fn take_along(draft: &mut Draft<'_>) -> Result<()> {
    let (wiki, around) = (draft.wiki, &*draft.wiki.conventions().surroundings);
    // An undo takes back each of their moves by itself.
    if !around.is_project() || !matches!(draft.repairs, Repairs::All) {
        return Ok(());
    }
    let feed = wiki.catalog()?.feed();
    let mut moves: Vec<_> = draft.pages.moves().collect();
    moves.sort_unstable();
    for (old, new) in moves {
        let (path, new_path) = (feed.path_of(&old, None), feed.path_of(&new, Some(&old)));
        for companion in around.companions(&path, &new_path) {
            move_one(draft, &companion)?;
        }
    }
    for id in draft.pages.deleted() {
        let path = feed.path_of(&id, None);
        let all = around.companions(&path, &path).into_iter().filter(|one| one.is_translation);
        let names = all.map(|one| one.path).filter(|path| wiki.permissions().sees(path));
        let names: Vec<String> = names.map(|path| around.project_path(&path)).collect();
        if !names.is_empty() {
            draft.notice.add(format!("Its translations stay as they are: {}.", names.join(", ")));
        }
    }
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
