//! What a wiki's storage must provide, as one trait for each job.
//!
//! A store moves whole pages. It knows nothing of sections, links or lint. Its calls block, and
//! come from many threads at once.

use std::ops::ControlFlow;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use wikismith_markup::Syntax;

use crate::{
    Author, ChangeId, ChangeRecord, ChangeSet, Deadline, Error, FilePath, Issue, ListedPage, Note,
    Notice, Page, PageId, PageOrFile, PageRef, PageState, Place, Result, Revision, RevisionId,
    Space, Version,
};

/// What a store can do. Callers ask this, and never what the store is called.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Capabilities {
    /// A write is a true compare-and-swap. Without that, a collision is found afterwards.
    pub atomic_write: bool,
    /// A change to several pages is made whole or not at all. Without that, it goes page by page.
    pub atomic_batch: bool,
    /// It reads and writes other files than pages: see [`FileChange`](crate::FileChange).
    pub files: bool,
    /// A deleted page keeps its history, so it can be listed and restored.
    pub keeps_deleted: bool,
    /// Pages can be put in spaces.
    pub spaces: bool,
    pub list: Provider,
    pub search: Provider,
    pub backlinks: Provider,
    pub lint: Provider,
    /// Who keeps the links to a moved page working. A wiki may do so itself, with a redirect.
    pub moves: Provider,
}

impl Capabilities {
    /// Those of a store that holds all its pages as files, with a [`Catalog`](crate::Catalog).
    pub const OF_FILES: Self = Self {
        atomic_write: true,
        atomic_batch: true,
        files: true,
        keeps_deleted: true,
        spaces: true,
        list: Provider::Catalog,
        search: Provider::Catalog,
        backlinks: Provider::Catalog,
        lint: Provider::Catalog,
        moves: Provider::Catalog,
    };
}

/// Who does one job for a wiki.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Provider {
    /// Wikismith, from the wiki's [`Catalog`](crate::Catalog).
    Catalog,
    /// Wikismith, from the pages that it reads for this call, by the wiki's
    /// [`ServedLinks`](crate::ServedLinks).
    PageByPage,
    /// The store, through [`Queries`] or its own rename.
    Store,
}

pub trait Store: Reader + Queries + History + Writer + Send + Sync {
    fn capabilities(&self) -> Capabilities;
}

/// The pages as they are now.
pub trait Reader: Sync {
    /// Called once at the start of each call. From then on, reads show all that was saved before
    /// `started`. A store that works on a copy updates it here. It returns what the caller should
    /// know of the state that it has found, such as a change that was interrupted.
    fn refresh(&self, _started: Instant) -> Result<Notice> {
        Ok(Notice::default())
    }

    /// `None` if there is no such page. Text that cannot be had is an error, never a blank page.
    fn read(&self, id: &PageId) -> Result<Option<Page>>;

    /// The paths from the wiki's top of all files in `folder` and below it, pages too.
    fn list_files(&self, _folder: &str) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// What would go along if the folder `from` moved to `to`. It refuses a move that would show
    /// private files to more users.
    fn folder_move(&self, from: &str, _to: &str) -> Result<FolderMove> {
        Ok(FolderMove { moving: self.list_files(from)?, staying: Vec::new() })
    }

    /// The wiki's top, if it is a folder on this machine.
    fn folder(&self) -> Option<&std::path::Path> {
        None
    }

    /// Whether there is a file or folder at this path from the wiki's top.
    fn has_file(&self, _path: &str) -> bool {
        false
    }

    /// The bytes of a file that is no page. `None` if there is none.
    fn read_file(&self, _path: &FilePath) -> Result<Option<Vec<u8>>> {
        Err(Error::unsupported("read other files than pages"))
    }

    /// When the file at this path was last written, if the store knows.
    fn modified(&self, _path: &str) -> Option<jiff::Timestamp> {
        None
    }

    /// Whether the project keeps a file out of what it publishes.
    fn is_ignored(&self, _path: &str) -> bool {
        false
    }

    /// The page that `id` comes to once links are followed, with its folders in the store's own
    /// spelling, whether or not it exists.
    fn real_id(&self, id: &PageId) -> Result<PageId> {
        Ok(id.clone())
    }

    /// Whether the page's file is only a link to another.
    fn is_link(&self, _id: &PageId) -> bool {
        false
    }

    /// The file outside the wiki that holds the page's text, if the page is a symbolic link to one.
    fn linked_file(&self, _id: &PageId) -> Option<FilePath> {
        None
    }

    /// The target of the symbolic link at `path`, as it is written.
    fn read_link(&self, _path: &FilePath) -> Option<String> {
        None
    }

    /// Whether some users cannot read `file` who can read `other`, or else the wiki's usual files.
    fn is_more_private(&self, _file: &FilePath, _other: Option<&FilePath>) -> bool {
        false
    }

    /// Runs `read`, which looks at several pages, so that it sees no half of a change. It may be
    /// run twice, and must not write.
    fn read_together(&self, read: &mut dyn FnMut()) -> Result<()> {
        read();
        Ok(())
    }
}

/// The paths of what lies in a folder and below it, pages too.
#[derive(Debug, Default)]
pub struct FolderMove {
    /// A hidden or an ignored folder is named as a whole.
    pub moving: Vec<String>,
    /// What is ignored where it is, and would not be in the new place.
    pub staying: Vec<String>,
}

/// What a store can answer about many pages by itself. Each method is called only where
/// [`Capabilities`] names [`Provider::Store`] for it.
pub trait Queries {
    /// The pages in `space` and below it, in any order.
    fn list(&self, _space: &Space) -> Result<Vec<ListedPage>> {
        Err(Error::unsupported("list pages"))
    }

    /// The best `limit` hits, best first. There are fewer only if that is all.
    fn search(&self, _query: &str, _space: &Space, _limit: usize) -> Result<Vec<ScoredPage>> {
        Err(Error::unsupported("search"))
    }

    /// The other pages that link to this one, in any order.
    fn backlinks(&self, _id: &PageId) -> Result<Vec<PageId>> {
        Err(Error::unsupported("find the links to a page"))
    }

    /// The pages in `space` and below it that have a tag which `is_wanted` accepts.
    fn tagged(&self, _is_wanted: &dyn Fn(&str) -> bool, _space: &Space) -> Result<Vec<PageRef>> {
        Err(Error::unsupported("choose pages by their tags").with_hint("Leave out `where`."))
    }

    /// What the wiki itself finds wrong with the pages in `space`.
    fn lint(&self, _space: &Space) -> Result<Vec<Issue>> {
        Err(Error::unsupported("check its pages"))
    }
}

/// A hit of a search engine.
#[derive(Debug, Clone)]
pub struct ScoredPage {
    pub page: PageRef,
    pub score: f32,
}

/// The pages as they were.
pub trait History {
    /// Up to `limit` revisions after the newest `skip`, newest first. Empty for an unknown page.
    fn revisions(&self, id: &PageId, skip: usize, limit: usize) -> Result<Vec<Revision>>;

    /// The page as it was: its `version` is that of the old text, its `file` is the one to give a
    /// deleted page back, and its `id` may be one that it
    /// has since moved from. An unknown revision is `not_found`.
    fn read_revision(&self, id: &PageId, revision: &RevisionId) -> Result<Page>;

    /// The deleted pages in `space` and below it. See [`Capabilities::keeps_deleted`].
    fn list_deleted(&self, _space: &Space) -> Result<Vec<PageRef>> {
        Err(Error::unsupported("list deleted pages"))
    }

    /// Gives `visit` the wiki's changes, newest first, until it says to stop.
    fn changes(&self, _visit: &mut dyn FnMut(ChangeRecord) -> ControlFlow<()>) -> Result<()> {
        Err(Error::unsupported("list its changes"))
    }

    /// Whether no change is listed before one with a later date. If not, a reader cannot stop at
    /// the first that is too old.
    fn is_ordered_by_date(&self) -> bool {
        true
    }

    /// `None` if there is no such change. The record has the id in full, however it was given.
    fn change(&self, _id: &ChangeId) -> Result<Option<ChangeRecord>> {
        Err(Error::unsupported("look up a change"))
    }

    /// A page as a [`ChangeRecord`] names it.
    fn recorded_page(&self, state: &PageState) -> Result<Page> {
        self.read_revision(&state.id, &state.revision)
    }

    /// A text that a [`ChangeRecord`] names. One that is no longer kept is `not_found`.
    fn recorded_bytes(&self, name: &PageOrFile, revision: &RevisionId) -> Result<Vec<u8>> {
        match name {
            PageOrFile::Page(id) => Ok(self.read_revision(id, revision)?.text.into_bytes()),
            PageOrFile::File(_) => Err(Error::unsupported("keep other files than pages")),
        }
    }
}

pub trait Writer {
    /// Refuses text that this wiki must not be given, or returns a notice about it. It is called
    /// for each page of each preview and each write.
    fn check_text(&self, _old: Option<&Page>, _new: &str) -> Result<Option<String>> {
        Ok(None)
    }

    /// Refuses a move that this wiki cannot make.
    fn check_move(&self, _page: &Page, _to: &Place) -> Result<()> {
        Ok(())
    }

    /// Refuses the place that a caller has chosen for a page. It is not asked about the pages that
    /// go along, nor about an undo.
    fn check_new_place(&self, _page: &Page, _to: &PageId) -> Result<()> {
        Ok(())
    }

    /// Refuses to give text of one page to another, if the wiki would show it to more people there.
    fn check_text_transfer(&self, _from: &PageId, _into: &PageId) -> Result<()> {
        Ok(())
    }

    /// Refuses a new file that this wiki does not take.
    fn check_file(&self, _path: &FilePath) -> Result<()> {
        Ok(())
    }

    /// Refuses changes for what they do together, or for where they would be written. It is called
    /// once for each preview and each write.
    fn check_changes(&self, _changes: &ChangeSet) -> Result<()> {
        Ok(())
    }

    /// Whether people read this wiki's messages without a list of their pages, as in `git log`.
    fn shows_messages_alone(&self) -> bool {
        false
    }

    /// The text as this wiki would save it, where it changes texts as it saves them. That is then
    /// what is previewed and committed. It refuses if more would change than the caller's own text.
    fn prepare(&self, _id: &PageId, _old: Option<&Page>, _new: &str) -> Result<Option<Prepared>> {
        Ok(None)
    }

    /// Makes the changes durable, if every page is as expected. No interruption may lose text.
    /// A rename onto a page that exists is `already_exists`.
    fn commit(&self, commit: &Commit<'_>) -> Result<Outcome>;
}

#[derive(Debug)]
pub struct Prepared {
    pub text: String,
    pub notice: Option<String>,
}

#[derive(Debug, Clone, Copy)]
pub struct Commit<'a> {
    /// Never empty.
    pub changes: &'a ChangeSet,
    pub note: &'a Note,
    pub author: &'a Author,
    /// When a store that waits or retries gives up.
    pub deadline: &'a Deadline,
}

#[derive(Debug)]
pub enum Outcome {
    Saved(Saved),
    /// A page was not as expected, and nothing was written. Reads now show the newer state, so
    /// the caller can compute its changes again.
    Stale,
}

#[derive(Debug, Clone, Default)]
pub struct Saved {
    /// One for each change, in the same order.
    pub pages: Vec<SavedPage>,
    /// `None` where the store could not record one.
    pub change: Option<ChangeId>,
    pub notice: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub struct SavedPage {
    /// The page's version now. `None` after a delete.
    pub version: Option<Version>,
    /// The revision that undoes the change. `None` for a new page, and for any but the first
    /// change where finding it would cost a request.
    pub previous_revision: Option<RevisionId>,
    /// The page's text now, where the store merged other people's changes into ours.
    pub merged_text: Option<String>,
}

/// How a store that holds all its pages keeps a [`Catalog`](crate::Catalog) up to date.
pub trait Feed: Send + Sync {
    /// Whether reading a page never waits for a server.
    fn is_on_this_machine(&self) -> bool {
        false
    }

    /// What has changed since the last call. With `list_all`, the answer is [`Changed::Listing`].
    fn changed(&self, list_all: bool) -> Result<Changed>;

    /// In place of [`Feed::changed`] for one who knows no page yet, and so needs no stamps.
    fn first_listing(&self) -> Result<Vec<Listed>> {
        let ids = match self.changed(true)? {
            Changed::Pages(ids) => ids,
            Changed::Listing(pages) => pages.into_iter().map(|(id, _)| id).collect(),
        };
        Ok(ids.into_iter().map(Listed::from).collect())
    }

    /// An error means that the store itself has failed. It fails the call, and is not remembered.
    fn load(&self, id: &PageId) -> Result<Loaded>;

    /// Gives `visit` the text of each page that `is_wanted`, perhaps from many threads, in any order.
    /// `None` stands for a text that cannot be read.
    fn scan(
        &self,
        is_wanted: &(dyn Fn(&PageId) -> bool + Sync),
        visit: &(dyn Fn(PageId, Option<&str>) + Sync),
    ) -> Result<()> {
        self.ids()?.into_iter().filter(is_wanted).try_for_each(|id| {
            match self.load(&id)? {
                Loaded::Gone => {}
                Loaded::Text { text, .. } => visit(id, Some(&text)),
                Loaded::Unreadable { .. } => visit(id, None),
            }
            Ok(())
        })
    }

    /// Every page's id, in any order. No page is read for this.
    fn ids(&self) -> Result<Vec<PageId>>;

    /// Every page, for one who is going to read them all with [`Feed::load_listed`].
    fn listing(&self) -> Result<Listing<Listed>> {
        let pages = self.ids()?.into_iter().map(Listed::from);
        Ok(Listing { pages: pages.collect(), files: None })
    }

    /// Like [`Feed::load`], but it may rely on what the listing has just shown.
    fn load_listed(&self, page: &Listed) -> Result<Loaded> {
        self.load(&page.id)
    }

    /// The path from the wiki's top of the file that a page has, or would get. A page that is
    /// moved keeps the kind of file that it had under its old id.
    fn path_of(&self, id: &PageId, _old_id: Option<&PageId>) -> String {
        format!("{id}.md")
    }

    /// The symbolic links in the wiki as of the last [`Feed::changed`], and those above it.
    fn symlinks(&self) -> Vec<Symlink> {
        Vec::new()
    }

    /// The syntax of a page in the file at `path`.
    fn syntax_of(&self, _path: &str) -> Syntax {
        Syntax::Markdown
    }

    /// What a store of files knows of a page without reading it. `None` if there is no such file.
    fn file_state(&self, _id: &PageId) -> Option<FileState> {
        None
    }
}

#[derive(Debug)]
pub struct Symlink {
    pub path: FilePath,
    /// As it is written.
    pub target: String,
    pub modified: Option<jiff::Timestamp>,
    /// If it is a page of its own: its id, and the file outside the wiki that holds its text.
    pub page: Option<(PageId, FilePath)>,
}

#[derive(Debug)]
pub struct Listing<Page> {
    pub pages: Vec<Page>,
    /// What [`Reader::list_files`] gives for the whole wiki, if that was seen on the way.
    pub files: Option<Vec<String>>,
}

#[derive(Debug)]
pub struct Listed {
    pub id: PageId,
    /// The path of its file, where the listing has shown that no link leads to it.
    pub plain_file: Option<String>,
}

impl From<PageId> for Listed {
    fn from(id: PageId) -> Self {
        Self { id, plain_file: None }
    }
}

#[derive(Debug)]
pub enum Changed {
    /// Only these pages may have changed, appeared or gone.
    Pages(Vec<PageId>),
    /// Any page may have. Here is every one that exists.
    Listing(Vec<(PageId, Stamp)>),
}

#[derive(Debug)]
pub enum Loaded {
    Gone,
    Text {
        stamp: Stamp,
        syntax: Syntax,
        text: String,
    },
    /// The page is there, but too large, in another encoding or the like.
    Unreadable {
        stamp: Stamp,
        cause: Error,
    },
}

/// Changes whenever a page's text may have, so that an unchanged page need not be read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp(pub u64);

impl Stamp {
    /// For a text that may change without a new stamp. It is read again at the next listing.
    pub const UNKNOWN: Self = Self(0);
}

#[derive(Debug, Clone, Copy)]
pub struct FileState {
    pub stamp: Stamp,
    pub modified: jiff::Timestamp,
    pub bytes: u64,
}
