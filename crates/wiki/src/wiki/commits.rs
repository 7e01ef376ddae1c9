//! A page's past in git, where its wiki is a folder in a work tree.

use std::collections::HashSet;
use std::ops::ControlFlow;

use wikismith_markup::lines::one_line;
use wikismith_worktree::{CommitId, Error, FileCommit, WorkTree};

use super::Wiki;
use super::project::is_hidden;
use crate::layout::syntax_name;
use crate::links::paths;
use crate::{
    ErrorKind, FilePath, Notice, Page, PageFile, PageId, Result, Revision, RevisionId, Version,
    decode, digest,
};

/// Stands for a message that may name a hidden page.
pub(super) const WITHHELD: &str = "A change to these pages";
const TEXT_CHARS: usize = 200;
/// Those that a deleted page's file may have had.
const EXTENSIONS: [&str; 4] = ["md", "mdx", "markdown", "rst"];
const SHALLOW: &str =
    "The clone is shallow, so it lacks the older commits; `git fetch --unshallow` gets them.";

type Answer<T> = std::result::Result<T, Error>;

pub(super) struct Commits<'a> {
    wiki: &'a Wiki,
    tree: WorkTree,
    /// The wiki's path in the work tree, at whose top all paths here start.
    top: String,
}

impl<'a> Commits<'a> {
    /// `None` if there are none that the caller may read.
    pub fn of(wiki: &'a Wiki) -> Option<Self> {
        let (tree, top) = wiki.caller.sees_commits.then(|| wiki.own_work_tree())??;
        Some(Self { wiki, tree, top })
    }

    /// The page that `name` spells, if only git remembers it.
    pub fn deleted_page(&self, name: &str) -> Option<PageId> {
        let id = self
            .wiki
            .names()
            .id_when_deleted(name)
            .ok()
            .filter(|id| self.wiki.permissions.sees(id))?;
        // Where git fails, the caller hears that there is no such page, which is true.
        let head = self.tree.head().ok()?;
        let mut has_commit = false;
        let visit = |_| {
            has_commit = true;
            ControlFlow::Break(())
        };
        self.follow(&head, &id, &[], visit).ok()?;
        has_commit.then_some(id)
    }

    /// The wiki's `own` revisions of a page and up to `most` of its commits, newest first.
    pub fn among(
        &self,
        id: &PageId,
        mut own: Vec<Revision>,
        most: usize,
    ) -> (Vec<Revision>, Notice) {
        let mut notice = Notice::default();
        let commits = self.revisions(id, &mut own, most, &mut notice).unwrap_or_else(|cause| {
            notice.extend(
                (!matches!(cause, Error::NoCommit))
                    .then(|| format!("{cause}, so no commits are listed.")),
            );
            Vec::new()
        });
        // A commit's date has no fraction, so within one second our own write counts as the later.
        let (mut own, mut commits) = (own.into_iter().peekable(), commits.into_iter().peekable());
        let newest = std::iter::from_fn(|| {
            own.next_if(|own| commits.peek().is_none_or(|commit| commit.date <= own.date))
                .or_else(|| commits.next())
        });
        (newest.collect(), notice)
    }

    fn revisions(
        &self,
        id: &PageId,
        own: &mut Vec<Revision>,
        most: usize,
        notice: &mut Notice,
    ) -> Answer<Vec<Revision>> {
        let mut found: Vec<FileCommit> = Vec::new();
        let walked = self.follow(&self.tree.head()?, id, own, |commit| {
            found.push(commit);
            if found.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        match walked {
            Err(cause) if !found.is_empty() => {
                notice.add(format!("{cause}, so older commits may be missing."))
            }
            walked => walked?,
        }
        if found.last().is_some_and(|oldest| !oldest.commit.has_parent) && self.tree.is_shallow()? {
            notice.add(SHALLOW);
        }
        // A text that was merely found in the file says nothing that the commit of it does not.
        if let Some(FileCommit { blob: Some(blob), path, .. }) = found.first()
            && let Ok(text) = self.tree.checked_out(blob, path)
            && let [only] = &own[..]
            && only.message == Revision::FOUND
            && only.revision.as_str().ends_with(&digest(text))
        {
            own.clear();
        }
        let partly_hidden = self.partly_hidden(&found)?;
        let revision = |FileCommit { commit, .. }: FileCommit| Revision {
            revision: RevisionId::new(commit.id.as_str()),
            author: one_line(&commit.author, TEXT_CHARS),
            date: commit.date,
            message: one_line(
                if partly_hidden.contains(&commit.id) { WITHHELD } else { &commit.subject },
                TEXT_CHARS,
            ),
            bytes: None,
            sections_changed: None,
            moved_from: None,
            is_deletion: false,
        };
        Ok(found.into_iter().map(revision).collect())
    }

    /// Those that have also changed a page which is out of scope.
    fn partly_hidden(&self, commits: &[FileCommit]) -> Answer<HashSet<CommitId>> {
        let (mut hidden, permissions) = (HashSet::new(), &self.wiki.permissions);
        if !permissions.sees_all() {
            self.tree.files_of(
                &Vec::from_iter(commits.iter().map(|one| &one.commit.id)),
                |commit, path| {
                    let path = paths::relative(&self.top, path);
                    if permissions.is_in_a_wiki(&path) && !self.is_in_scope(&path) {
                        hidden.insert(commit.clone());
                    }
                },
            )?;
        }
        Ok(hidden)
    }

    /// The page as a commit has it, and whether it has moved since. `None` if `revision` names no commit.
    pub fn page(
        &self,
        id: &PageId,
        own: &[Revision],
        revision: &str,
    ) -> Result<Option<(Page, bool)>> {
        let wanted = match self.tree.commit(revision) {
            Err(cause @ Error::BadRevision(_)) if self.tree.is_shallow()? => {
                return Err(crate::Error::new(
                    ErrorKind::NotFound,
                    format!("{cause}, and {id} no such revision"),
                    SHALLOW,
                ));
            }
            Err(Error::BadRevision(_) | Error::NoCommit | Error::NoGit) => return Ok(None),
            wanted => wanted?,
        };
        let mut all: Vec<FileCommit> = Vec::new();
        let followed = self.follow(&self.tree.head()?, id, own, |one| {
            let is_wanted = one.commit.id == wanted;
            all.push(one);
            if is_wanted { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let found = self.state_in(&wanted, &all)?;
        let (Some(FileCommit { blob: Some(blob), path, .. }), Some(newest)) = (&found, all.first())
        else {
            followed?;
            let message = format!("The commit {revision:?} does not have {id}");
            return Err(crate::Error::new(
                ErrorKind::NotFound,
                message,
                "Take a `revision` from the page's history.",
            ));
        };
        let text = decode(id.as_str(), self.tree.checked_out(blob, path)?)?;
        if let Some(now) = self.wiki.read_if_there(id).ok().flatten() {
            let has_moved = self.path_of(id).as_ref() != Some(path);
            return Ok(Some((
                Page { version: Version::new(digest(&text)), text, file: None, ..now },
                has_moved,
            )));
        }
        let (catalog, file) = (self.wiki.catalog()?, paths::relative(&self.top, &newest.path));
        let syntax = catalog.feed().syntax_of(&file);
        let page = Page {
            id: id.clone(),
            title: catalog.entry_at(id, &file, &text).title,
            syntax,
            syntax_name: syntax_name(syntax, &file),
            version: Version::new(digest(&text)),
            text,
            facts: Default::default(),
            file: Some(PageFile {
                path: FilePath::new(file)?,
                mode: None,
                owner: None,
                like: None,
            }),
        };
        Ok(Some((page, *path != newest.path)))
    }

    /// The page's file in a commit, given the commits that have changed it. One that is not among
    /// those has it as an earlier one left it, under one of its names.
    fn state_in(&self, commit: &CommitId, all: &[FileCommit]) -> Answer<Option<FileCommit>> {
        if let Some(listed) = all.iter().find(|one| one.commit.id == *commit) {
            return Ok(Some(listed.clone()));
        }
        let mut names = Vec::from_iter(all.iter().map(|one| &*one.path));
        names.dedup();
        let has_moved = all.iter().any(|one| one.renamed_from.is_some());
        for name in names {
            // An old name may have gone to another page since.
            let is_its_own = |found: &FileCommit| {
                found.blob.is_some()
                    && (!has_moved
                        || all.iter().any(|one| one.path == name && one.blob == found.blob))
            };
            if let Some(found) = self.tree.last_commit_of_any(commit, &[name])?.filter(is_its_own) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn path_of(&self, id: &PageId) -> Option<String> {
        self.wiki.file_in_tree(&self.top, id)
    }

    /// Gives `visit` the page's commits, up to one that brings it from where the caller may not look.
    fn follow(
        &self,
        head: &CommitId,
        id: &PageId,
        own: &[Revision],
        mut visit: impl FnMut(FileCommit) -> ControlFlow<()>,
    ) -> Answer<()> {
        let Some(path) = self.committed_path(head, id, own)? else { return Ok(()) };
        self.tree.follow(head, &path, |mut one| {
            let ends_here = one.renamed_from.as_deref().is_some_and(|old| !self.may_see(old));
            if ends_here && !self.wiki.permissions.sees_all() {
                WITHHELD.clone_into(&mut one.commit.subject);
            }
            visit(one)?;
            if ends_here { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    }

    /// What git calls the page's file, which may have been moved or deleted since.
    fn committed_path(
        &self,
        head: &CommitId,
        id: &PageId,
        own: &[Revision],
    ) -> Answer<Option<String>> {
        let Some(path) = self.path_of(id) else { return Ok(None) };
        let beside =
            |name: &str, extension: &str| paths::join(&self.top, &format!("{name}.{extension}"));
        let older = own.iter().filter_map(|revision| revision.moved_from.as_ref());
        let older = older
            .map(|old| beside(old.as_str(), paths::extension(&path)))
            .filter(|old| self.may_see(old));
        let names: Vec<String> = std::iter::once(path.clone()).chain(older).collect();
        let ids = self.tree.ids_at(&Vec::from_iter(names.iter().map(|name| (head, &**name))))?;
        if let Some((name, _)) = names.iter().zip(ids).find(|(_, id)| id.is_some()) {
            let is_there = self.wiki.pages().file_state(id).is_some();
            return Ok(Some(name.clone()).filter(|name| is_there || self.may_see(name)));
        } else if self.wiki.pages().file_state(id).is_some() {
            return Ok(self
                .tree
                .staged_old_path(&path)?
                .filter(|old| self.may_see(old))
                .or(Some(path)));
        }
        let names: Vec<String> =
            EXTENSIONS.iter().map(|extension| beside(id.as_str(), extension)).collect();
        let names: Vec<&str> =
            names.iter().map(String::as_str).filter(|name| self.may_see(name)).collect();
        let last =
            if names.is_empty() { None } else { self.tree.last_commit_of_any(head, &names)? };
        Ok(last.map(|last| last.path))
    }

    /// Whether the caller may read what a file held, under a path that the page no longer has.
    fn may_see(&self, path: &str) -> bool {
        let path = paths::relative(&self.top, path);
        let is_in_reach = self.wiki.permissions.is_in_a_wiki(&path) || !self.wiki.hides_code();
        is_in_reach
            && self.is_in_scope(&path)
            && !is_hidden(path.trim_start_matches("../"))
            && !self.wiki.store().is_ignored(&path)
    }

    /// `path` starts at the wiki's top.
    fn is_in_scope(&self, path: &str) -> bool {
        [path, paths::without_extension(path)].iter().any(|name| self.wiki.permissions.sees(name))
    }
}
