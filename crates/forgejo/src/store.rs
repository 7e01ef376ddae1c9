//! A forge's wiki as a [`Store`]: read from the mirror, written by a push.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use wikismith_markup::Syntax;
use wikismith_markup::lines::one_line;
use wikismith_wiki::{
    Capabilities, Catalog, Change, Commit, Error, ErrorKind, Outcome, Page, PageId, PageRef,
    Result, Revision, RevisionId, Saved, Stamp, Store, Version, decode, digest, sections_changed,
};

use crate::api::{Api, Author};
use crate::git::{self, File, Mirror, Tree, without_trailer};
use crate::http::Connection;
use crate::links::ForgeLinks;
use crate::write::Write;
use crate::{RepoName, names};

/// The most that common file systems allow.
const FILE_NAME_BYTES: usize = 255;
const SHORTEST_COMMIT_ID: usize = 7;
pub(crate) const MESSAGE_CHARS: usize = 300;

pub struct ForgejoStore {
    pub(crate) api: Api,
    pub(crate) mirror: Mirror,
    catalog: Catalog,
    /// The commit whose pages the catalog holds.
    cataloged: Mutex<Option<String>>,
    author: OnceLock<Author>,
}

impl ForgejoStore {
    pub(crate) fn new(connection: Arc<Connection>, repo: RepoName, folder: PathBuf) -> Self {
        let links = ForgeLinks { address: format!("{}/{repo}/wiki/", connection.base()) };
        let api = Api { connection, repo };
        Self {
            catalog: Catalog::new(Some(folder.join("index")), Arc::new(links)),
            mirror: Mirror::new(api.clone(), folder),
            api,
            cataloged: Mutex::default(),
            author: OnceLock::new(),
        }
    }

    pub(crate) fn has_mirror(&self) -> bool {
        self.mirror.tree().head.is_some()
    }

    pub(crate) fn author(&self) -> Result<Author> {
        if let Some(author) = self.author.get() {
            return Ok(author.clone());
        }
        let unknown = || Author {
            name: "Wikismith".to_owned(),
            email: "wikismith@noreply.invalid".to_owned(),
        };
        let author = self.api.account()?.unwrap_or_else(unknown);
        Ok(self.author.get_or_init(|| author).clone())
    }

    pub(crate) fn text(&self, id: &PageId, blob: &str) -> Result<String> {
        decode(id.as_str(), self.mirror.blob(None, id.as_str(), blob)?)
    }

    fn page(&self, id: &PageId, blob: &str) -> Result<Page> {
        let text = self.text(id, blob)?;
        Ok(Page {
            id: id.clone(),
            title: names::title(id.as_str()),
            syntax: Syntax::Markdown,
            syntax_name: "markdown".to_owned(),
            version: version(&text),
            text,
        })
    }

    fn reconcile(&self, tree: &Tree) -> Result<()> {
        let stamp = |file: &File| {
            file.blob
                .get(..16)
                .and_then(|hex| u64::from_str_radix(hex, 16).ok())
                .map_or(Stamp::UNKNOWN, Stamp)
        };
        let failure = OnceLock::new();
        let listing = tree.iter().map(|(id, file)| (id.to_string(), stamp(file))).collect();
        self.catalog.reconcile(listing, &|id| {
            let id = PageId::new(id);
            let file = tree.get(&id).filter(|_| failure.get().is_none())?;
            match self.text(&id, &file.blob) {
                // The mirror failed, not the page, so the catalog must not remember it.
                Err(error) if matches!(error.kind, ErrorKind::Unavailable | ErrorKind::Locked) => {
                    failure.get_or_init(|| error);
                    None
                }
                text => Some((stamp(file), text)),
            }
        });
        failure.into_inner().map_or(Ok(()), Err)
    }
}

impl Store for ForgejoStore {
    fn capabilities(&self) -> Capabilities {
        Capabilities { atomic_write: true, catalog: true, keeps_deleted: true, spaces: false }
    }

    fn refresh(&self) -> Result<()> {
        self.mirror.refresh(None).map(drop)
    }

    fn id(&self, name: &str) -> Result<PageId> {
        let is_path =
            name.ends_with(names::EXTENSION) && names::escaped_path(&names::unescape(name)) == name;
        let is_id = is_path || names::is_sub_url(name);
        Ok(PageId::new(if is_id { name.to_owned() } else { names::sub_url(name) }))
    }

    fn find(&self, name: &str) -> Result<Vec<PageId>> {
        Ok(self.mirror.tree().find(name))
    }

    fn place(&self, title: &str, _space: &str) -> Result<PageId> {
        names::new_sub_url(title).map(PageId::new)
    }

    fn read(&self, id: &PageId) -> Result<Option<Page>> {
        self.mirror.tree().get(id).map(|file| self.page(id, &file.blob)).transpose()
    }

    fn read_revision(&self, id: &PageId, revision: &RevisionId) -> Result<Page> {
        let tree = self.mirror.tree();
        let log = self.mirror.log(&tree)?;
        let steps = log.of_page(&tree, id);
        let not_found = |problem: &str, hint: &str| {
            let message =
                format!("The revision {:?} {problem} {id}", one_line(revision.as_str(), 80));
            Error::new(ErrorKind::NotFound, message, hint)
        };
        let is_it = |commit: &git::Commit| names_commit(revision.as_str(), &commit.id);
        let blob = match steps.iter().find(|step| is_it(step.commit)) {
            Some(step) => step.blob.ok_or_else(|| {
                not_found("deleted", "Take the revision before it from page_history.")
            }),
            // A deleted page's text, where another page has since moved to its name.
            None => tree.get(id).and_then(|file| log.written(&file.path, is_it)).ok_or_else(|| {
                not_found("is not in the history of", "Take a `revision` from page_history.")
            }),
        };
        self.page(id, blob?)
    }

    fn list(&self, _space: &str) -> Result<Vec<PageRef>> {
        Ok(self.mirror.tree().list())
    }

    fn list_deleted(&self, _space: &str) -> Result<Vec<PageRef>> {
        let tree = self.mirror.tree();
        let deleted = self.mirror.log(&tree)?.deleted(&tree);
        Ok(deleted.into_iter().map(|id| PageRef { title: names::title(id.as_str()), id }).collect())
    }

    fn history(&self, id: &PageId, skip: usize, limit: usize) -> Result<Vec<Revision>> {
        let tree = self.mirror.tree();
        let log = self.mirror.log(&tree)?;
        let steps = log.of_page(&tree, id);
        // A version that is too large or not UTF-8 is listed all the same, without the extras.
        let text = |blob: Option<&str>| self.text(id, blob?).ok();
        let revisions = steps.iter().enumerate().skip(skip).take(limit).map(|(at, step)| {
            let new = text(step.blob);
            let old = steps.get(at + 1).and_then(|before| text(before.blob));
            Revision {
                revision: RevisionId::new(&step.commit.id),
                author: one_line(&step.commit.author, MESSAGE_CHARS),
                date: step.commit.date,
                message: one_line(without_trailer(&step.commit.message), MESSAGE_CHARS),
                bytes: new.as_ref().map(|text| text.len() as u64),
                sections_changed: old.zip(new).map(|(old, new)| sections_changed(&old, &new)),
            }
        });
        Ok(revisions.collect())
    }

    fn commit(&self, commit: &Commit<'_>) -> Result<Outcome> {
        let (writes, text, notice) = match commit.change {
            Change::Create { page, text } => (
                vec![Write { id: &page.id, expected: None, text: Some(text) }],
                Some(text),
                long_name_notice(page.id.as_str()),
            ),
            Change::Update { page, text } => (vec![replacing(page, Some(text))], Some(text), None),
            Change::Delete { page } => {
                (vec![replacing(page, None)], None, heir_notice(&self.mirror.tree(), &page.id))
            }
            Change::Move { page, to, text, repairs } => {
                let mut writes = vec![replacing(page, Some(text).filter(|_| to.id == page.id))];
                if to.id != page.id {
                    writes.push(Write { id: &to.id, expected: None, text: Some(text) });
                }
                writes.extend(
                    repairs.iter().map(|repair| replacing(&repair.page, Some(&repair.text))),
                );
                (writes, Some(text), long_name_notice(to.id.as_str()))
            }
        };
        let Some(landed) = self.write(&writes, commit.message, commit.deadline)? else {
            return Ok(Outcome::Stale);
        };
        Ok(Outcome::Saved(Saved {
            version: text.map(version),
            previous_revision: landed.previous.map(RevisionId::new),
            merged_text: None,
            notice,
        }))
    }

    fn has_file(&self, path: &str) -> bool {
        self.mirror.tree().has_other_file(path)
    }

    fn catalog(&self) -> Result<&Catalog> {
        let mut cataloged = self.cataloged.lock();
        let tree = self.mirror.tree();
        if tree.head.is_none() || cataloged.as_deref() != tree.commit() {
            *cataloged = None;
            self.reconcile(&tree)?;
            *cataloged = tree.commit().map(str::to_owned);
        }
        Ok(&self.catalog)
    }

    fn close(&self) {
        self.catalog.close();
    }
}

fn replacing<'a>(page: &'a Page, text: Option<&'a str>) -> Write<'a> {
    Write { id: &page.id, expected: Some(&page.text), text }
}

/// It comes from the page alone, so a commit to another page is no conflict.
fn version(text: &str) -> Version {
    Version::new(digest(text))
}

/// Whether `given` is the commit's id, or a start of it as git prints one.
pub(crate) fn names_commit(given: &str, commit: &str) -> bool {
    given.len() >= SHORTEST_COMMIT_ID && commit.starts_with(&given.to_ascii_lowercase())
}

/// For the deletion of a page whose `sub_url` two files have.
fn heir_notice(tree: &Tree, id: &PageId) -> Option<String> {
    let own = &tree.get(id)?.path;
    let sub_url = names::listed_as(own)?;
    let is_twin = |path: &str| path != own && names::listed_as(path).as_ref() == Some(&sub_url);
    tree.iter().any(|(_, file)| is_twin(&file.path)).then(|| {
        let path = names::escaped_path(own);
        format!("Another file now has the id {sub_url:?}, so restore this page as {path:?}.")
    })
}

pub(crate) fn long_name_notice(sub_url: &str) -> Option<String> {
    (names::file(sub_url).len() > FILE_NAME_BYTES).then(|| {
        "The page's file name has over 255 bytes, so a `git clone` of this wiki cannot check it out. A shorter title avoids that.".to_owned()
    })
}
