//! What a change does to one file. It is stored, so its keys are a format.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use wikismith_wiki::{FilePath, PageFile, PageId, PageOrFile, PageState, RevisionId, Touched};

use crate::ownership::FileAccess;

/// What happens to one file. Without `from` it is created, and without `to` it is deleted.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Item {
    pub from: Option<Side>,
    pub to: Option<Side>,
    /// The file whose owner and mode a new one gets.
    #[serde(skip)]
    pub like: Option<FilePath>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Side {
    /// From the wiki's top.
    pub path: String,
    /// `None` for a file that is no page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<PageId>,
    /// The digest of its bytes. `None` for a file that is only moved, and so never read, and for
    /// a symbolic link.
    pub version: Option<String>,
    /// The permission bits that it has before the change, or is to get back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<u32>,
    /// Its user and group, likewise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<[u32; 2]>,
    /// For a symbolic link: its target, as it is written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
}

impl Side {
    pub fn name(&self) -> Option<PageOrFile> {
        self.page
            .clone()
            .map(PageOrFile::Page)
            .or_else(|| FilePath::new(&self.path).ok().map(PageOrFile::File))
    }

    pub fn file(&self) -> Option<PageFile> {
        Some(PageFile {
            path: FilePath::new(&self.path).ok()?,
            mode: self.mode,
            owner: self.owner,
            like: None,
        })
    }

    pub fn revision(&self) -> Option<RevisionId> {
        self.version.as_ref().map(RevisionId::new)
    }

    fn page_state(&self) -> Option<PageState> {
        Some(PageState { id: self.page.clone()?, revision: self.revision()?, file: self.file() })
    }
}

impl Item {
    pub fn new(from: Option<Side>, to: Option<Side>) -> Self {
        Self { from, to, like: None }
    }

    /// The id of its page, or else its path, as that is afterwards.
    pub fn name(&self) -> &str {
        let side = self.sides().next();
        side.map_or("", |side| side.page.as_ref().map_or(&side.path, PageId::as_str))
    }

    /// Whether its old file is moved or deleted.
    pub fn leaves(&self) -> bool {
        self.to.is_none() || self.as_move().is_some()
    }

    pub fn moves_ignore_file(&self) -> bool {
        self.only_changes_folder() && self.name().rsplit('/').next() == Some(".gitignore")
    }

    /// A file that was never read can be moved back, but neither removed nor made again.
    pub fn can_be_undone(&self) -> bool {
        self.is_link()
            || self.as_move().is_some()
            || self.sides().all(|side| side.version.is_some())
    }

    pub fn is_link(&self) -> bool {
        self.sides().any(|side| side.link.is_some())
    }

    pub fn sides(&self) -> impl Iterator<Item = &Side> {
        self.to.iter().chain(&self.from)
    }

    pub fn as_move(&self) -> Option<(&Side, &Side)> {
        self.from.as_ref().zip(self.to.as_ref()).filter(|(from, to)| from.path != to.path)
    }

    /// Whether a file that is no page goes to another folder, under its name and with its bytes unread.
    pub fn only_changes_folder(&self) -> bool {
        self.as_move().is_some_and(|(from, to)| {
            let [old_name, new_name] = [from, to].map(|side| side.path.rsplit('/').next());
            old_name == new_name && self.sides().all(|side| side.version.is_none())
        })
    }

    /// The side that has to be written, if there is one.
    pub fn written(&self) -> Option<&Side> {
        let differs = |from: &Side, to: &Side| {
            let gets_mode = from.path == to.path && to.mode.is_some() && to.mode != from.mode;
            (&from.version, &from.link) != (&to.version, &to.link) || gets_mode
        };
        self.to.as_ref().filter(|to| self.from.as_ref().is_none_or(|from| differs(from, to)))
    }

    /// The file that a written one takes after: as a rule the one that it replaces.
    pub fn model(&self, top: &Path) -> PathBuf {
        let own = self.from.iter().chain(&self.to).next().map_or("", |side| &side.path);
        top.join(self.like.as_ref().map_or(own, FilePath::as_str))
    }

    /// Who may read its new file. `model` is that of [`Item::model`].
    pub fn access<'a>(&self, model: &'a Path) -> FileAccess<'a> {
        let has_model = self.as_move().is_some() || self.like.is_some();
        let restored = self.to.as_ref().filter(|_| !has_model).and_then(|to| {
            Some(FileAccess::Restored { path: model, mode: to.mode?, owner: to.owner })
        });
        restored.unwrap_or(FileAccess::LikeFile(model))
    }

    pub fn to_touched(&self) -> Option<Touched> {
        let (from, to, side) = (self.from.as_ref(), self.to.as_ref(), self.sides().next()?);
        let path = |side: &Side| FilePath::new(&side.path).ok();
        Some(if side.page.is_some() {
            Touched::Page {
                before: from.and_then(Side::page_state),
                after: to.and_then(Side::page_state),
            }
        } else if self.is_link() {
            let [before, after] = [from, to].map(|side| side?.link.clone());
            Touched::Symlink { path: path(side)?, before, after }
        } else if let Some((from, to)) = self.as_move() {
            Touched::MovedFile { from: path(from)?, to: path(to)? }
        } else {
            let (before, after) = (from.and_then(Side::revision), to.and_then(Side::revision));
            Touched::File {
                path: path(side)?,
                before,
                after,
                mode: from.and_then(|from| from.mode),
            }
        })
    }
}
