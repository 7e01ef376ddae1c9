//! Moving a folder, with its pages and its other files.

use std::collections::BTreeSet;

use crate::links::paths;
use crate::{
    Draft, Error, ErrorKind, ExpectedVersion, FilePath, FolderMove, Hint, PageId, Place, Provider,
    Result, Space, Version,
};

/// Moves all that lies in `from` into `to`, which may exist. The version that is expected is that
/// of the [changes](crate::ChangeSet::version) which a preview has shown.
pub fn move_folder(
    draft: &mut Draft<'_>,
    from: &Space,
    to: &Space,
    expected: Option<&ExpectedVersion>,
) -> Result<()> {
    let wiki = draft.wiki;
    if !wiki.capabilities().spaces || wiki.capabilities().moves != Provider::Catalog {
        return Err(Error::unsupported("move a folder").with_hint("Move its pages one by one."));
    } else if paths::inside(from.as_str(), to.as_str()).is_some() {
        let message = "A folder cannot move into itself, and the wiki's top cannot move";
        return Err(Error::invalid(message, "Name a folder, and a place outside it."));
    }
    [from, to].into_iter().try_for_each(|space| wiki.names().check_space(space))?;
    let expected = draft.expected(expected).ok_or_else(|| {
        let hint = "Make the call with {dry_run}, and pass its `version` as {expected_version}.";
        Error::invalid("The argument `expected_version` is missing", Hint::Naming(hint))
    })?;
    draft.expected_plan = expected.to_text().map(Version::new);

    if move_contents(draft, from, to)? == 0 {
        let message = format!("The wiki has no folder {:?}, or it is empty", from.as_str());
        let hint = "List the pages to see their folders.";
        return Err(Error::new(ErrorKind::NotFound, message, hint));
    }
    draft.moved_folder = FilePath::new(from.as_str()).ok().zip(FilePath::new(to.as_str()).ok());
    draft.describe("move", None, format!("Move {from}/ to {to}/"));
    Ok(())
}

/// Returns how many pages and other files it has moved.
pub(crate) fn move_contents(draft: &mut Draft<'_>, from: &Space, to: &Space) -> Result<usize> {
    let wiki = draft.wiki;
    let new_path = |old: &str| to.join(paths::inside(from.as_str(), old).unwrap_or(old));
    let FolderMove { moving, staying } = wiki.pages().folder_move(from, to)?;
    let mut files: BTreeSet<String> = moving.into_iter().collect();
    // A file that takes the place of another which moves on could not be told from it afterwards.
    if files.iter().any(|file| files.contains(&new_path(file))) {
        let message = format!("A file of {from}/ would move onto another of its files");
        let hint = "Move it by way of a new folder.";
        return Err(Error::new(ErrorKind::AlreadyExists, message, hint));
    }
    // The hidden pages are among them, so that reading one refuses the whole move.
    let mut entries: Vec<_> = wiki.catalog()?.pages()?.entries().cloned().collect();
    entries.retain(|page| from.contains(&page.id));
    entries.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    for entry in &entries {
        let (title, mut id) =
            (draft.read(&entry.id)?.title.clone(), wiki.names().parse_id(&new_path(&entry.path))?);
        if entry.id.as_str() == entry.path {
            // It keeps its extension in its id, since another page has the id without that.
            id = PageId::new(paths::join(paths::folder(id.as_str()), paths::name(&entry.path)))?;
        }
        draft.rename(&entry.id, Place { id, title, file: None })?;
        files.remove(&entry.path);
    }
    for file in &files {
        let (old, new) = (FilePath::new(file)?, FilePath::new(new_path(file))?);
        // A symbolic link may need another target, and so is moved with the repairs.
        if draft.files.read_link(&old).is_none() {
            draft.files.rename(&old, &new)?;
        }
    }
    draft.moved.files.insert(from.to_string(), to.to_string());
    leave_behind(draft, from, staying);
    Ok(entries.len() + files.len())
}

/// Notes that these files are not to move with their folder, and tells the caller.
fn leave_behind(draft: &mut Draft<'_>, from: &Space, staying: Vec<String>) {
    const MOST_NAMED: usize = 5;
    draft.moved.files.extend(staying.iter().map(|path| (path.clone(), path.clone())));
    let mut staying = draft.wiki.pages().only_files(staying);
    let count = staying.len();
    staying.sort_unstable();
    staying.truncate(MOST_NAMED);
    let more = if count > MOST_NAMED {
        format!(" and {} more", count - MOST_NAMED)
    } else {
        String::new()
    };
    if count > 0 {
        draft.notice.add(format!(
            "What is ignored in {from}/, and would not be in the new place, stays where it is: {}{more}.",
            staying.join(", ")
        ));
    }
}
