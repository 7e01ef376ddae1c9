//! Bringing history of format 1 into format 2. It can be killed anywhere, and run again.

use std::collections::HashSet;
use std::path::Path;
use std::{fs, io};

use wikismith_wiki::PageId;

use crate::files::if_found;
use crate::history::HistoryFile;
use crate::lock::Lock;
use crate::ownership::FileAccess;
use crate::state::State;
use crate::tree::Tree;

pub(crate) fn migrate_history(tree: &Tree, state: &State, lock: &Lock) -> io::Result<()> {
    let Some(files) = if_found(fs::read_dir(state.old_history()))? else { return Ok(()) };
    for file in files {
        let path = file?.path();
        let new_path = state.history().join(path.file_name().unwrap_or_default());
        let is_whole = path.extension().is_none() && {
            let page =
                last_page(&path)?.and_then(|id| tree.file(&id).ok()).filter(|page| page.exists());
            let access = page
                .as_deref()
                .map_or(FileAccess::LikeFile(&path), |page| state.derived_from(page));
            copy_records(&path, &new_path, access, lock)?
        };
        if is_whole {
            fs::remove_file(&path)?;
        } else {
            // What cannot be read as records is kept as it is, for a person to look into.
            let extension = format!("damaged-{:08x}", fastrand::u32(..));
            fs::rename(&path, new_path.with_extension(extension))?;
        }
    }
    if_found(fs::remove_dir(state.old_history())).map(drop)
}

fn last_page(path: &Path) -> io::Result<Option<PageId>> {
    let last = HistoryFile::read(path.to_owned())?.map(|history| history.last()).transpose()?;
    Ok(last.flatten().and_then(|last| PageId::new(last.header.page).ok()))
}

/// Appends to `to` the records of `from` that it lacks. Returns whether it now has all of `from`.
pub(crate) fn copy_records(
    from: &Path,
    to: &Path,
    access: FileAccess<'_>,
    lock: &Lock,
) -> io::Result<bool> {
    let Some(old) = HistoryFile::read(from.to_owned())? else { return Ok(true) };
    let mut records = old.newest_first().collect::<io::Result<Vec<_>>>()?;
    records.reverse();
    let mut is_whole = old.is_all(&records)?;
    let mut new = HistoryFile::write(to.to_owned(), access, lock)?;
    let known = new.newest_first().map(|record| Ok(record?.header.identity()));
    let known = known.collect::<io::Result<HashSet<_>>>()?;
    for record in records.into_iter().filter(|record| !known.contains(&record.header.identity())) {
        match old.text(&record)? {
            None if !record.header.deleted => is_whole = false,
            text => drop(new.append(record.header, &text.unwrap_or_default())?),
        }
    }
    new.sync().map(|()| is_whole)
}
