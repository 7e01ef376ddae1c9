//! Keeping the catalog up to date with the mirror.

use std::sync::Arc;

use parking_lot::Mutex;
use wikismith_markup::Syntax;
use wikismith_wiki::{Changed, ErrorKind, Feed, Loaded, PageId, Result, Stamp};

use crate::mirror::Mirror;
use crate::tree::File;

pub(crate) struct MirrorFeed {
    mirror: Arc<Mirror>,
    /// The commit whose pages were last listed.
    listed: Mutex<Option<String>>,
}

impl MirrorFeed {
    pub fn new(mirror: Arc<Mirror>) -> Self {
        Self { mirror, listed: Mutex::default() }
    }
}

impl Feed for MirrorFeed {
    fn changed(&self, list_all: bool) -> Result<Changed> {
        let mut listed = self.listed.lock();
        let tree = self.mirror.tree();
        if !list_all && listed.is_some() && listed.as_deref() == tree.commit() {
            return Ok(Changed::Pages(Vec::new()));
        }
        *listed = tree.commit().map(str::to_owned);
        Ok(Changed::Listing(tree.iter().map(|(id, file)| (id.clone(), stamp(file))).collect()))
    }

    fn load(&self, id: &PageId) -> Result<Loaded> {
        let tree = self.mirror.tree();
        let Some(file) = tree.get(id) else { return Ok(Loaded::Gone) };
        let stamp = stamp(file);
        match self.mirror.text(id, &file.blob) {
            Ok(text) => Ok(Loaded::Text { stamp, syntax: tree.naming.syntax(&file.path), text }),
            // The mirror failed and not the page, so the catalog must not remember it.
            Err(cause) if matches!(cause.kind, ErrorKind::Unavailable | ErrorKind::Locked) => {
                Err(cause)
            }
            Err(cause) => Ok(Loaded::Unreadable { stamp, cause }),
        }
    }

    fn path_of(&self, id: &PageId, old_id: Option<&PageId>) -> String {
        let tree = self.mirror.tree();
        let old = old_id.and_then(|old| tree.get(old)).map_or("", |file| &file.path);
        let path = tree.get(id).map(|file| file.path.clone());
        path.or_else(|| tree.naming.file_after_move(id, old)).unwrap_or_default()
    }

    fn syntax_of(&self, path: &str) -> Syntax {
        self.mirror.tree().naming.syntax(path)
    }

    fn ids(&self) -> Result<Vec<PageId>> {
        Ok(self.mirror.tree().iter().map(|(id, _)| id.clone()).collect())
    }
}

/// The start of the blob's id, which changes exactly when the text does.
fn stamp(file: &File) -> Stamp {
    let start = file.blob.get(..16).and_then(|hex| u64::from_str_radix(hex, 16).ok());
    start.map_or(Stamp::UNKNOWN, Stamp)
}
