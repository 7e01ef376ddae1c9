//! A change to a wiki as a value. An operation computes one, a preview shows it, a store saves it.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use wikismith_markup::lines::one_line;
use wikismith_markup::without_moved_lines;

use crate::text::digest;
use crate::{ChangeId, Comparison, FilePath, InBin, Page, PageFile, PageId, PageOrFile, Version};

const MESSAGE_CHARS: usize = 300;

/// Where a page is created, or moved to.
#[derive(Debug, Clone)]
pub struct Place {
    pub id: PageId,
    pub title: String,
    /// The very file that the page is to get back. Without one, the store chooses.
    pub file: Option<PageFile>,
}

/// What happens to one page. Each [`Page`] is as it was read, and so names the version expected.
#[derive(Debug, Clone)]
pub enum Change {
    /// Expects that there is no such page.
    Create {
        page: Place,
        text: String,
    },
    Update {
        page: Page,
        text: String,
    },
    Delete {
        page: Page,
    },
    /// Expects that `to` is free, unless only the mode of its file differs. History follows the page.
    Rename {
        page: Page,
        to: Place,
        text: String,
    },
}

impl Change {
    /// The page as it is before the change.
    pub fn old(&self) -> Option<&Page> {
        match self {
            Self::Create { .. } => None,
            Self::Update { page, .. } | Self::Delete { page } | Self::Rename { page, .. } => {
                Some(page)
            }
        }
    }

    /// The page's text after the change.
    pub fn new_text(&self) -> Option<&str> {
        match self {
            Self::Create { text, .. } | Self::Update { text, .. } | Self::Rename { text, .. } => {
                Some(text)
            }
            Self::Delete { .. } => None,
        }
    }

    pub(crate) fn new_text_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Create { text, .. } | Self::Update { text, .. } | Self::Rename { text, .. } => {
                Some(text)
            }
            _ => None,
        }
    }

    /// The page's id after the change, or its last one if it is deleted.
    pub fn id(&self) -> &PageId {
        match self {
            Self::Create { page, .. } | Self::Rename { to: page, .. } => &page.id,
            Self::Update { page, .. } | Self::Delete { page } => &page.id,
        }
    }

    /// Where the page arrives, unless it stays in its file or is deleted.
    pub fn place(&self) -> Option<&Place> {
        match self {
            Self::Create { page, .. } | Self::Rename { to: page, .. } => Some(page),
            Self::Update { .. } | Self::Delete { .. } => None,
        }
    }

    /// The page's title after the change, or its last one if it is deleted.
    pub fn title(&self) -> &str {
        match self {
            Self::Create { page, .. } | Self::Rename { to: page, .. } => &page.title,
            Self::Update { page, .. } | Self::Delete { page } => &page.title,
        }
    }

    /// The id that the page had, if it gets another.
    pub fn moved_from(&self) -> Option<&PageId> {
        self.old().map(|page| &page.id).filter(|old| *old != self.id())
    }

    pub(crate) fn changes_nothing(&self) -> bool {
        matches!(self, Self::Update { page, text } if page.text == *text)
    }

    fn comparison(&self) -> Comparison<'_> {
        let before = self.old().map(|page| (&page.id, &*page.text));
        Comparison::of_page(self.id(), before, self.new_text())
    }
}

/// What happens to a file that is no page. See [`Capabilities::files`](crate::Capabilities::files).
/// A proposal stores it, so its keys are a format.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileChange {
    /// Expects the bytes `old`. On either side, `None` stands for no file. `mode` is the one
    /// that a file which comes back had.
    Write {
        path: FilePath,
        #[serde(with = "crate::json_bytes")]
        old: Option<Vec<u8>>,
        #[serde(with = "crate::json_bytes")]
        new: Option<Vec<u8>>,
        mode: Option<u32>,
    },
    /// Expects that `from` is there and `to` is free.
    Move { from: FilePath, to: FilePath },
    /// Expects a symbolic link with the target `old`. On either side, `None` stands for none.
    Symlink { path: FilePath, old: Option<String>, new: Option<String> },
}

impl FileChange {
    pub fn paths(&self) -> Vec<&FilePath> {
        match self {
            Self::Write { path, .. } | Self::Symlink { path, .. } => vec![path],
            Self::Move { from, to } => vec![from, to],
        }
    }

    /// Whether the file is moved or deleted.
    pub(crate) fn leaves_its_place(&self) -> bool {
        matches!(
            self,
            Self::Move { .. } | Self::Write { new: None, .. } | Self::Symlink { new: None, .. }
        )
    }

    /// The file's path after the change, or its last one if it is deleted.
    pub fn path(&self) -> &FilePath {
        let (Self::Write { path, .. } | Self::Move { to: path, .. } | Self::Symlink { path, .. }) =
            self;
        path
    }

    pub(crate) fn comparison(&self) -> Comparison<'_> {
        let (moved_from, old, new) = match self {
            Self::Write { old, new, .. } => (None, old.as_ref(), new.as_ref()),
            Self::Symlink { path, old, new } => return Comparison::of_symlink(path, old, new),
            Self::Move { from, .. } => (Some(PageOrFile::File(from.clone())), None, None),
        };
        let [old, new] = [old, new].map(|bytes| bytes.map(Cow::from));
        Comparison { name: PageOrFile::File(self.path().clone()), moved_from, old, new }
    }
}

/// Changes that are saved together. No two have a page or a file in common.
#[derive(Debug, Clone, Default)]
pub struct ChangeSet {
    pub(crate) pages: Vec<Change>,
    pub(crate) files: Vec<FileChange>,
    pub(crate) moved_folder: Option<(FilePath, FilePath)>,
    pub(crate) restored: HashMap<PageId, InBin>,
    pub(crate) wants_redirects: bool,
}

impl From<Change> for ChangeSet {
    fn from(change: Change) -> Self {
        Self { pages: vec![change], ..Self::default() }
    }
}

impl ChangeSet {
    pub fn pages(&self) -> &[Change] {
        &self.pages
    }

    pub fn files(&self) -> &[FileChange] {
        &self.files
    }

    /// The files that are no pages, and stay where they are with another text.
    pub fn edited_files(&self) -> Vec<FilePath> {
        let edited = |change: &FileChange| match change {
            FileChange::Write { path, old: Some(_), new: Some(_), .. } => Some(path.clone()),
            _ => None,
        };
        self.files.iter().filter_map(edited).collect()
    }

    /// The old and the new path of a folder that moves as a whole. Its files are among the changes,
    /// but a store that has folders of their own takes along their modes, and the empty ones.
    pub fn moved_folder(&self) -> Option<&(FilePath, FilePath)> {
        self.moved_folder.as_ref()
    }

    /// For a new page that is one from the wiki's recycle bin, its entry there.
    pub fn restored(&self, id: &PageId) -> Option<&InBin> {
        self.restored.get(id)
    }

    /// Whether the old addresses of the pages that move are to go on working.
    pub fn wants_redirects(&self) -> bool {
        self.wants_redirects
    }

    /// One of its changes, to be saved by itself.
    pub(crate) fn part(&self, change: &Change) -> Self {
        let restored = self.restored.get_key_value(change.id());
        let restored = restored.map(|(id, entry)| (id.clone(), entry.clone()));
        let (restored, wants_redirects) = (restored.into_iter().collect(), self.wants_redirects);
        Self { restored, wants_redirects, ..change.clone().into() }
    }

    /// The change that leaves a page under this id, or deletes it there.
    pub fn of(&self, id: &PageId) -> Option<&Change> {
        self.pages.iter().find(|change| change.id() == id)
    }

    pub fn comparisons(&self) -> impl Iterator<Item = Comparison<'_>> {
        self.pages
            .iter()
            .map(Change::comparison)
            .chain(self.files.iter().map(FileChange::comparison))
    }

    /// The unified diff of all pages and files. Text that only goes from one page to another is
    /// left out.
    pub fn diff(&self) -> String {
        let diff: String = self.comparisons().map(|one| one.diff()).collect();
        if self.pages.len() > 1 { without_moved_lines(&diff) } else { diff }
    }

    /// Stands for exactly these changes, to pages that are exactly as they are now.
    pub fn version(&self) -> Version {
        let versions = self.pages.iter().filter_map(Change::old).map(|page| page.version.as_str());
        Version::new(digest(self.diff() + &versions.collect::<String>()))
    }

    pub fn is_empty(&self) -> bool {
        self.pages.is_empty() && self.files.is_empty()
    }

    /// Every id that is touched: for a rename, the old one and then the new one.
    pub fn ids(&self) -> impl Iterator<Item = &PageId> {
        self.pages.iter().flat_map(|change| change.moved_from().into_iter().chain([change.id()]))
    }

    /// Every page and file, by the name that it has afterwards.
    pub fn names(&self) -> impl Iterator<Item = PageOrFile> {
        let files = self.files.iter().map(|file| PageOrFile::File(file.path().clone()));
        self.pages.iter().map(|change| PageOrFile::Page(change.id().clone())).chain(files)
    }
}

/// A link that led nowhere until a move gave it something to find. The move has not written it, so
/// the undo leaves it alone. It is stored, so its keys are a format.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct OlderLink {
    /// The path of the file that holds it, or of the symbolic link that it is.
    pub file: String,
    /// As it is written.
    pub target: String,
}

/// What a write leaves in the wiki's history.
#[derive(Debug, Clone)]
pub struct Note {
    action: &'static str,
    message: String,
    undoes: Vec<ChangeId>,
    undoes_by_name: HashMap<PageOrFile, Vec<ChangeId>>,
    older_links: Vec<OlderLink>,
}

impl Note {
    /// A caller's message becomes one line, so that it cannot forge an entry in any log.
    pub fn new(action: &'static str, given: Option<&str>, default: &str) -> Self {
        let given = given
            .map(|message| one_line(message, MESSAGE_CHARS))
            .filter(|message| !message.is_empty());
        let message = given.unwrap_or_else(|| one_line(default, MESSAGE_CHARS));
        let (undoes, undoes_by_name, older_links) = Default::default();
        Self { action, message, undoes, undoes_by_name, older_links }
    }

    #[must_use]
    pub(crate) fn undoing(
        self,
        undoes: Vec<ChangeId>,
        undoes_by_name: HashMap<PageOrFile, Vec<ChangeId>>,
    ) -> Self {
        Self { undoes, undoes_by_name, ..self }
    }

    /// The note for one of the saves that a write takes. Of an undo, it names only the changes to
    /// its own page, since a server's comment is short.
    pub(crate) fn for_part(&self, part: &ChangeSet) -> Cow<'_, Self> {
        let names = part.ids().cloned().map(PageOrFile::Page).chain(part.names());
        let mut undoes: Vec<ChangeId> = Vec::new();
        for id in names.filter_map(|name| self.undoes_by_name.get(&name)).flatten() {
            undoes.extend((!undoes.contains(id)).then(|| id.clone()));
        }
        if undoes.is_empty() {
            return Cow::Borrowed(self);
        }
        Cow::Owned(
            Self::new(self.action, None, &self.message)
                .undoing(undoes, HashMap::new())
                .with_older_links(self.older_links.clone()),
        )
    }

    #[must_use]
    pub(crate) fn with_older_links(self, older_links: Vec<OlderLink>) -> Self {
        Self { older_links, ..self }
    }

    pub fn older_links(&self) -> &[OlderLink] {
        &self.older_links
    }

    /// The changes that this write takes back.
    pub fn undoes(&self) -> &[ChangeId] {
        &self.undoes
    }

    /// One word for a log, such as `edit` or `move`.
    pub fn action(&self) -> &'static str {
        self.action
    }

    /// One line, which is never empty.
    pub fn message(&self) -> &str {
        &self.message
    }
}
