//! Commits as changes. A text in a change is named by its blob.

use wikismith_markup::lines::one_line;
use wikismith_wiki::{
    Change, ChangeId, ChangeRecord, Commit, FileChange, FilePath, PageFile, PageId, PageState,
    RevisionId, Touched,
};

use crate::log::{self, LoggedCommit};
use crate::trailer::{Facts, without_trailer};
use crate::tree::Tree;

const MESSAGE_CHARS: usize = 300;

/// The commit message for a change that is made on `tree`.
pub(crate) fn message(tree: &Tree, commit: &Commit<'_>) -> String {
    let pages = commit.changes.pages().iter().filter_map(|change| {
        let Change::Rename { page, to, .. } = change else { return None };
        let from = &tree.get(&page.id)?.path;
        let restored = tree.naming.file_to_restore(change).map(|file| file.path.to_string());
        Some((from.clone(), restored.or_else(|| tree.naming.file_after_move(&to.id, from))?))
    });
    let files = commit.changes.files().iter().filter_map(|change| match change {
        FileChange::Move { from, to } => Some((from.to_string(), to.to_string())),
        FileChange::Write { .. } | FileChange::Symlink { .. } => None,
    });
    let undoes = commit.note.undoes().iter().map(ChangeId::to_string).collect();
    Facts {
        author: Some(commit.author.to_string()),
        undoes,
        moves: pages.chain(files).collect(),
        older_links: commit.note.older_links().to_vec(),
    }
    .after(commit.note.message())
}

pub(crate) fn record(tree: &Tree, commit: &LoggedCommit) -> ChangeRecord {
    let facts = Facts::of(&commit.message);
    ChangeRecord {
        id: ChangeId::new(&commit.id),
        date: commit.date,
        author: one_line(facts.author.as_ref().unwrap_or(&commit.author), MESSAGE_CHARS),
        message: one_line(without_trailer(&commit.message), MESSAGE_CHARS),
        touched: commit.changes.iter().filter_map(|change| touched(tree, change)).collect(),
        undoes: facts.undoes.iter().map(ChangeId::new).collect(),
        is_partial: false,
        left_out: Vec::new(),
        older_links: facts.older_links,
    }
}

fn touched(tree: &Tree, change: &log::FileChange) -> Option<Touched> {
    let old_path = change.moved_from.as_ref().unwrap_or(&change.path);
    let [before, after] =
        [&change.old_blob, &change.blob].map(|blob| blob.as_ref().map(RevisionId::new));
    // Where two files claim one id, the second goes by its path.
    let id_of = |path: &str| {
        let by_path = tree
            .naming
            .path_id(path)
            .filter(|id| tree.get(id).is_some_and(|file| file.path == path));
        by_path.or_else(|| tree.id_of_path(path))
    };
    let (old_id, id) = (id_of(old_path), id_of(&change.path));
    if old_id.is_some() || id.is_some() {
        let state = |id: Option<PageId>, revision: Option<RevisionId>, path: &str, mode| {
            let file = FilePath::new(path).ok().map(|path| PageFile {
                path,
                mode,
                owner: None,
                like: None,
            });
            Some(PageState { id: id?, revision: revision?, file })
        };
        return Some(Touched::Page {
            before: state(old_id, before, old_path, change.old_mode),
            after: state(id, after, &change.path, None),
        });
    }
    let path = FilePath::new(&change.path).ok()?;
    Some(match &change.moved_from {
        Some(from) => Touched::MovedFile { from: FilePath::new(from).ok()?, to: path },
        None => Touched::File { path, before, after, mode: change.old_mode },
    })
}
