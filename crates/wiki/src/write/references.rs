//! Making references follow what a draft moves: in the wiki's pages, in the builder's files and in
//! the Markdown of the project around it.

use std::collections::HashMap;

use wikismith_markup::Syntax;

use crate::links::referrers::Referrer;
use crate::links::relocations::{Repairs, moved_path};
use crate::links::repair::{Around, Rewritten};
use crate::links::{repair, symlinks};
use crate::{Change, Draft, FilePath, PageId, Result, Symlink};

const MOST_NAMED: usize = 10;

/// Makes references follow what has moved. `changes` are the draft's pages, and get the repairs.
/// Returns the pages that this adds to them.
pub(super) fn repair(draft: &mut Draft<'_>, changes: &mut Vec<Change>) -> Result<Vec<PageId>> {
    let wiki = draft.wiki;
    if draft.moved.files.is_empty() {
        let moves = draft.files.moves().into_iter();
        draft.moved.files = moves.map(|(from, to)| (from.to_string(), to.to_string())).collect();
    }
    let catalog = wiki.catalog()?;
    let renames = changes.iter().filter_map(|change| match change {
        Change::Rename { page, .. } => {
            Some((catalog.feed().path_of(&page.id, None), catalog.path_after(change)))
                .filter(|(old, new)| old != new)
        }
        _ => None,
    });
    let moves: Vec<(String, String)> = renames.chain(draft.moved.files.clone()).collect();
    let concerns_links = !moves.is_empty() || draft.moved.concerns_links();
    let deletes = changes.iter().any(|change| change.new_text().is_none());
    if !concerns_links && !deletes {
        return Ok(Vec::new());
    }
    let links = catalog.symlinks()?;
    symlinks::follow(draft, &links, changes, &moves.iter().cloned().collect())?;
    if !concerns_links {
        return Ok(Vec::new());
    }
    let linked_pages = linked_pages(draft, links);

    let wanted = |path: &str| draft.repairs.apply_to(path, || wiki.store().modified(path));
    let mut files = Vec::new();
    for stored in Referrer::all(wiki)?.into_iter().filter(|one| wanted(&one.file.path)) {
        let old_path = &stored.file.path;
        let path = moved_path(&draft.moved.files, old_path).unwrap_or_else(|| old_path.clone());
        if let Some(text) = draft.files.text_now(&stored.file, &path)? {
            files.push(Rewritten { stored, path, text });
        }
    }
    let texts: Vec<String> = files.iter().map(|file| file.text.clone()).collect();
    let own_count = changes.len();
    let around = Around { files: &mut files, linked_pages: &linked_pages };
    repair::repair(wiki, &draft.moved, &draft.repairs, changes, around, &mut draft.older_links)?;
    let (around, mut programs) = (&wiki.conventions().surroundings, Vec::new());
    for (Rewritten { path, text, .. }, _) in
        files.into_iter().zip(texts).filter(|(new, old)| new.text != *old)
    {
        if around.syntax_outside(&path) == Some(Syntax::Other) {
            programs.push(around.project_path(&path));
        }
        draft.files.write(&FilePath::new(path)?, Some(text.into_bytes()), None);
    }
    if !programs.is_empty() {
        let (count, first) =
            (programs.len(), programs[..programs.len().min(MOST_NAMED)].join(", "));
        draft.notice.add(format!(
            "References were repaired in docstrings or templates ({count}): {first}."
        ));
    }
    Ok(changes[own_count..].iter().map(|change| change.id().clone()).collect())
}

/// The pages that are symbolic links, with the files that hold their text. One whose file an undo
/// has written is left out, and is repaired only as that file.
fn linked_pages(draft: &mut Draft<'_>, links: Vec<Symlink>) -> HashMap<PageId, FilePath> {
    let mut linked: HashMap<_, _> = links.into_iter().filter_map(|link| link.page).collect();
    if let Repairs::WrittenSince { known, .. } = &mut draft.repairs {
        let written = linked.extract_if(|_, file| draft.files.has_changed(file));
        known.extend(written.map(|(id, _)| (id.to_string(), false)));
    }
    linked
}
