//! A page's commits as its revisions.

use wikismith_markup::lines::one_line;
use wikismith_wiki::{
    Error, ErrorKind, Hint, PageId, Result, Revision, RevisionId, sections_changed,
};

use crate::log::{Log, LoggedCommit, PageCommit};
use crate::mirror::Mirror;
use crate::trailer::without_trailer;
use crate::tree::Tree;

const SHORTEST_COMMIT_ID: usize = 7;
const MESSAGE_CHARS: usize = 300;

/// Whether `given` is the commit's id, or a start of it as git prints one.
pub fn names_commit(given: &str, commit: &str) -> bool {
    given.len() >= SHORTEST_COMMIT_ID && commit.starts_with(&given.to_ascii_lowercase())
}

pub(crate) fn revisions(
    mirror: &Mirror,
    id: &PageId,
    skip: usize,
    limit: usize,
) -> Result<Vec<Revision>> {
    let tree = mirror.tree();
    let log = mirror.log(&tree)?;
    let commits = log.of_page(&tree, id);
    let shown = || commits.iter().skip(skip).take(limit.saturating_add(1));
    let scope =
        Vec::from_iter(["--no-walk"].into_iter().chain(shown().map(|entry| &*entry.commit.id)));
    mirror.or_rebuild(None, || {
        mirror.fetch_missing(&scope, shown().filter_map(|entry| entry.blob))
    })?;
    // A version that is too large or not UTF-8 is listed all the same, without size and sections.
    let text = |entry: &PageCommit<'_>| mirror.text(id, entry.blob?).ok();
    let revision = |(at, entry): (usize, &PageCommit<'_>)| {
        let (old, new) = (commits.get(at + 1).and_then(text), text(entry));
        let syntax = tree.naming.syntax(entry.path);
        Revision {
            revision: RevisionId::new(&entry.commit.id),
            author: one_line(&entry.commit.author, MESSAGE_CHARS),
            date: entry.commit.date,
            message: one_line(without_trailer(&entry.commit.message), MESSAGE_CHARS),
            bytes: new.as_ref().map(|text| text.len() as u64),
            sections_changed: old.zip(new).map(|(old, new)| sections_changed(syntax, &old, &new)),
            moved_from: entry.moved_from.and_then(|path| tree.id_of_path(path)),
            is_deletion: entry.blob.is_none(),
        }
    };
    Ok(commits.iter().enumerate().skip(skip).take(limit).map(revision).collect())
}

/// The path and the blob that a page had after a revision.
pub(crate) fn file_at<'a>(
    log: &'a Log,
    tree: &'a Tree,
    id: &PageId,
    revision: &RevisionId,
) -> Result<(&'a str, &'a str)> {
    let not_found = |problem: &str, hint: &'static str| {
        let message = format!("The revision {:?} {problem} {id}", one_line(revision.as_str(), 80));
        Error::new(ErrorKind::NotFound, message, Hint::Naming(hint))
    };
    let is_wanted = |commit: &LoggedCommit| names_commit(revision.as_str(), &commit.id);
    if let Some(entry) = log.of_page(tree, id).into_iter().find(|entry| is_wanted(entry.commit)) {
        let deleted = || not_found("deleted", "Take the revision before it from {page_history}.");
        return Ok((entry.path, entry.blob.ok_or_else(deleted)?));
    }
    // The revision may be that of a deleted page, whose name this page has since moved to.
    let written = |path: &'a str| Some((path, log.written(path, is_wanted)?));
    tree.get(id).and_then(|file| written(&file.path)).ok_or_else(|| {
        not_found("is not in the history of", "Take a `revision` from {page_history}.")
    })
}
