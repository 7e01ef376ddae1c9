//! One folder of a wiki, for a person who walks through it.

use crate::{PageId, PageRef, Result, Space, Wiki};

/// What lies directly in one folder, in the order of the ids.
#[derive(Debug, Default)]
pub struct Folder {
    pub folders: Vec<String>,
    pub pages: Vec<PageRef>,
    /// The id from which to go on, if there is more.
    pub next: Option<PageId>,
}

/// Up to `limit` folders and pages, from the id `from` on.
pub fn folder_contents(wiki: &Wiki, space: &Space, from: &str, limit: usize) -> Result<Folder> {
    let all = wiki.pages().in_order()?;
    let (prefix, mut folder) = (space.join(""), Folder::default());
    let mut at = all.partition_point(|page| page.id.as_str() < from.max(&prefix));
    while let Some((page, rest)) =
        all.get(at).and_then(|page| Some((page, page.id.as_str().strip_prefix(&prefix)?)))
    {
        at += 1;
        if folder.folders.len() + folder.pages.len() == limit {
            folder.next = Some(page.id.clone());
            break;
        }
        match rest.split_once('/').filter(|_| wiki.catalog().is_ok()) {
            Some((name, _)) => {
                let inside = format!("{prefix}{name}/");
                at += all[at..].partition_point(|page| page.id.as_str().starts_with(&inside));
                folder.folders.push(space.join(name));
            }
            None => folder.pages.push(page.clone()),
        }
    }
    Ok(folder)
}
