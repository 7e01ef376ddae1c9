//! Each text as it is now, and as it was when the change began.
//!
//! Sections are ranked as they were. So editing one neither takes it off the list nor moves
//! another onto it, and a check passes once the listed ones are edited.

use std::ops::ControlFlow;

use foldhash::HashSet;
use jiff::Timestamp;
use wikismith_drift::is_prose;
use wikismith_markup::Syntax;

use crate::wiki::code_change::CodeChange;
use crate::{ErrorKind, PageId, PageOrFile, Result, Touched, Wiki, limits, paths};

/// How many of a page's revisions are looked through for the one before the change.
const MOST_REVISIONS: usize = 200;
/// Among how many deleted pages a new one is looked for, since it may only have moved.
const MOST_MOVED: usize = 1_000;
const MOST_OLD_BYTES: u64 = 128 << 20;

pub(super) struct Document {
    /// The file from the project's root, where it has one.
    pub file: Option<String>,
    pub syntax: Syntax,
    pub text: String,
    pub before: Before,
}

pub(super) enum Before {
    Same,
    Text(String),
    /// It is new.
    Nothing,
}

/// `None` for a page that has gone or cannot be read.
pub(super) fn of_pages(
    wiki: &Wiki,
    code: &CodeChange<'_>,
    ids: &[&PageId],
) -> Result<Vec<Option<Document>>> {
    let read = |id: &&PageId| {
        let document = |(syntax, text)| Document {
            file: code.project.file_of(id),
            syntax,
            text,
            before: Before::Same,
        };
        Ok(wiki.pages().text(id)?.map(document))
    };
    let mut documents = wiki.workers().map(ids, 8, read).into_iter().collect::<Result<Vec<_>>>()?;
    if code.has_wiki {
        add_committed_texts(code, documents.iter_mut().flatten())?;
    } else {
        add_kept_texts(wiki, code, ids.iter().copied().zip(&mut documents))?;
    }
    Ok(documents)
}

/// The project's README and its instructions for agents.
pub(super) fn names_at_root(code: &CodeChange<'_>) -> Vec<String> {
    let entries = code.project.whole_path("").read_dir().into_iter().flatten().flatten();
    let mut names: Vec<String> =
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| {
        ["readme.md", "readme.markdown", "readme.rst", "agents.md"].contains(&&*name.to_lowercase())
    });
    names.sort_unstable();
    names
}

pub(super) fn at_root(code: &CodeChange<'_>, names: Vec<String>) -> Result<Vec<Document>> {
    let in_tree: Vec<String> = names.iter().map(|name| code.project.in_tree(name)).collect();
    let ignored = code.tree.ignored(&Vec::from_iter(in_tree.iter().map(String::as_str)))?;
    let wanted = names.into_iter().zip(in_tree).filter(|(_, path)| !ignored.contains_key(path));
    let documents = wanted.filter_map(|(name, _)| {
        let syntax = if paths::is_markdown(&name) { Syntax::Markdown } else { Syntax::Rst };
        let text = code.project.read(&name, limits::PAGE_BYTES)?;
        Some(Document { file: Some(name), syntax, text, before: Before::Same })
    });
    let mut documents: Vec<Document> = documents.collect();
    add_committed_texts(code, documents.iter_mut())?;
    Ok(documents)
}

fn add_committed_texts<'a>(
    code: &CodeChange<'_>,
    documents: impl Iterator<Item = &'a mut Document>,
) -> Result<()> {
    let changed = documents
        .filter_map(|document| Some((code.differences.get(document.file.as_ref()?)?, document)));
    let changed: Vec<_> = changed.collect();
    let has_new = changed.iter().any(|(file, _)| file.old.is_none());
    let deleted = code.differences.iter().filter(|(path, file)| {
        has_new && !file.exists && is_prose(path) && code.project.shows_page(path)
    });
    let blobs =
        changed.iter().map(|(file, _)| *file).chain(deleted.map(|(_, file)| file).take(MOST_MOVED));
    let blobs = code
        .tree
        .blobs(&Vec::from_iter(blobs.filter_map(|file| file.old.as_deref())), MOST_OLD_BYTES)?;
    let mut texts =
        blobs.into_iter().map(|blob| Some(String::from_utf8_lossy(&blob?).into_owned()));
    let own: Vec<Option<String>> =
        changed.iter().map(|(file, _)| file.old.as_ref().and_then(|_| texts.next()?)).collect();
    let deleted: Vec<String> = texts.flatten().collect();
    for ((_, document), old) in changed.into_iter().zip(own) {
        document.before = old
            .or_else(|| moved_from(&document.text, &deleted))
            .map_or(Before::Nothing, Before::Text);
    }
    Ok(())
}

/// The deleted text that a new page has most lines of, if that is more than half of them.
fn moved_from(text: &str, deleted: &[String]) -> Option<String> {
    let lines: HashSet<&str> = text.lines().collect();
    let share = |old: &String| {
        let written = || old.lines().filter(|line| !line.trim().is_empty());
        100 * written().filter(|line| lines.contains(line)).count() / written().count().max(1)
    };
    deleted
        .iter()
        .map(|old| (share(old), old))
        .max()
        .filter(|(percent, _)| *percent > 50)
        .map(|(_, old)| old.clone())
}

/// For a wiki that the project's commits do not hold, its own history tells what has been edited.
fn add_kept_texts<'a>(
    wiki: &Wiki,
    code: &CodeChange<'_>,
    documents: impl Iterator<Item = (&'a PageId, &'a mut Option<Document>)>,
) -> Result<()> {
    let (start, mut written) = (start_of(code)?, HashSet::default());
    if wiki.folder().is_none() {
        wiki.history().changes(|record| {
            if record.date > start {
                written.extend(record.touched.iter().flat_map(Touched::names));
            } else if wiki.history().is_ordered_by_date() {
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        })?;
    }
    for (id, document) in documents.filter_map(|(id, document)| Some((id, document.as_mut()?))) {
        let is_newer = wiki.pages().file_state(id).is_some_and(|file| file.modified > start);
        if !is_newer && !written.contains(&PageOrFile::Page(id.clone())) {
            continue;
        }
        let revisions = wiki.history().revisions(id, 0, MOST_REVISIONS)?;
        let old = revisions.iter().find(|revision| revision.date <= start);
        document.before = match old.map(|old| wiki.history().revision(id, &old.revision)) {
            Some(Ok((page, _))) => Before::Text(page.text),
            Some(Err(error))
                if !matches!(error.kind, ErrorKind::NotFound | ErrorKind::Forbidden) =>
            {
                return Err(error);
            }
            // A deletion has no text, and the page may have been out of scope then.
            None | Some(Err(_)) => Before::Nothing,
        };
    }
    Ok(())
}

/// For uncommitted work, that is when the first of its files was last written.
fn start_of(code: &CodeChange<'_>) -> Result<Timestamp> {
    // Deleting a file changes its folder's time.
    let written = |path: &str| {
        code.project.modified(path).or_else(|| code.project.modified(paths::folder(path)))
    };
    let first = code.touched.iter().filter_map(|(path, _)| written(path)).min();
    match first {
        Some(first) if code.tree.head()? == code.base => Ok(first),
        // A commit's date has no fraction, so the rest of its second counts as before it.
        _ => {
            let date = code.tree.date_of(&code.base)?;
            let end = date.checked_add(std::time::Duration::from_secs(1)).unwrap_or(date);
            Ok(first.map_or(end, |first| first.min(end)))
        }
    }
}
