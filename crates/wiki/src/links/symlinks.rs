//! Making symbolic links go with their folder, and follow the file that they lead to.

use std::collections::HashMap;
use std::path::Path;

use super::paths;
use super::relocations::moved_path;
use crate::{Change, Draft, Error, ErrorKind, FilePath, OlderLink, Result, Symlink};

/// Turns paths from the wiki's top into paths from the disk's, since a link can leave the wiki.
struct Top(String);

impl Top {
    fn whole(&self, path: &str) -> String {
        paths::join(&self.0, path)
    }

    /// The path from the wiki's top that a link at `path` leads to.
    fn end_of(&self, path: &str, target: &str) -> String {
        let start = if Path::new(target).has_root() {
            String::new()
        } else {
            self.whole(paths::folder(path))
        };
        paths::relative(&self.0, &paths::join(&start, target))
    }

    /// The target that a link at `path` needs to lead to `end`, in the form that `old` has.
    fn target(&self, path: &str, end: &str, old: &str) -> String {
        if self.end_of(path, old) == end {
            return old.to_owned();
        } else if old.starts_with('/') {
            return format!("/{}", self.whole(end));
        }
        let way = paths::relative(&self.whole(paths::folder(path)), &self.whole(end));
        if way.is_empty() { ".".to_owned() } else { way }
    }
}

/// `moves` leads from the old paths of files and folders to their new ones.
pub(crate) fn follow(
    draft: &mut Draft<'_>,
    links: &[Symlink],
    changes: &[Change],
    moves: &HashMap<String, String>,
) -> Result<()> {
    let wiki = draft.wiki;
    let Some(folder) = wiki.folder().filter(|_| !links.is_empty()) else { return Ok(()) };
    let top = Top(paths::join("", &folder.to_string_lossy().replace('\\', "/")));
    let origins = moves.iter().map(|(old, new)| (new.clone(), old.clone())).collect();
    let deleted = deleted_files(draft, changes)?;
    for Symlink { path, target, modified, .. } in links {
        let older = OlderLink { file: path.to_string(), target: target.clone() };
        if draft.files.has_changed(path) || draft.older_links.contains(&older) {
            continue;
        }
        let end = top.end_of(path.as_str(), target);
        let new_end = match deleted.get(&end) {
            Some(None) if wiki.permissions().sees(path) => {
                draft.notice.add(format!("The symbolic link {path} now leads nowhere."));
                None
            }
            merged => merged.cloned().flatten().or_else(|| moved_path(moves, &end)),
        };
        if new_end.is_none() && moved_path(&origins, &end).is_some() && !wiki.files().has(&end) {
            draft.older_links.insert(older);
        }
        let new_path = moved_path(moves, path.as_str()).map_or(Ok(path.clone()), FilePath::new)?;
        let new_target = top.target(new_path.as_str(), &new_end.unwrap_or(end), target);
        let is_changed = new_path != *path || new_target != *target;
        if !is_changed || !draft.repairs.apply_to(path.as_str(), || *modified) {
            continue;
        } else if new_path != *path
            && (draft.files.has(&new_path) || draft.files.read_link(&new_path).is_some())
        {
            let message = format!("The file {new_path} already exists");
            return Err(Error::new(ErrorKind::AlreadyExists, message, "Move or delete it first."));
        }
        draft.files.set_link(path, None);
        draft.files.set_link(&new_path, Some(new_target));
    }
    Ok(())
}

/// The files of the deleted pages, each with that of the page which it is merged into.
fn deleted_files(draft: &Draft<'_>, changes: &[Change]) -> Result<HashMap<String, Option<String>>> {
    let feed = draft.wiki.catalog()?.feed();
    let deleted = changes.iter().filter(|change| change.new_text().is_none()).map(Change::id);
    let paths = deleted.map(|id| {
        (feed.path_of(id, None), draft.moved.pages.get(id).map(|into| feed.path_of(into, None)))
    });
    Ok(paths.collect())
}
