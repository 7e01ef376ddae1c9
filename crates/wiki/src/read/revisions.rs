//! A page's past, also after it was deleted.

use wikismith_markup::unified_diff;

use crate::{Comparison, Notice, Page, PageId, PageOrFile, Result, Revision, RevisionId, Wiki};

/// Up to `limit` revisions after the newest `skip`, newest first.
pub fn revisions(
    wiki: &Wiki,
    name: &str,
    skip: usize,
    limit: usize,
) -> Result<(PageId, Vec<Revision>)> {
    let id = wiki.history().locate_without_git(name)?;
    wiki.history().revisions(&id, skip, limit).map(|revisions| (id, revisions))
}

/// The same with the page's commits among them, and what the caller should know of those.
pub fn revisions_and_commits(
    wiki: &Wiki,
    name: &str,
    skip: usize,
    limit: usize,
) -> Result<(PageId, Vec<Revision>, Notice)> {
    let id = wiki.history().locate(name)?;
    let (revisions, notice) = wiki.history().revisions_and_commits(&id, skip, limit)?;
    Ok((id, revisions, notice))
}

/// A page as it was, even if it has been deleted since.
pub fn revision(wiki: &Wiki, name: &str, revision: &str) -> Result<Page> {
    let (page, _) =
        wiki.history().revision(&wiki.history().locate(name)?, &RevisionId::new(revision))?;
    page.check_has_text().map(|()| page)
}

/// The diff between two revisions of a page. Without `to`, up to the page as it is.
pub fn diff_revisions(wiki: &Wiki, name: &str, from: &str, to: Option<&str>) -> Result<String> {
    let old = revision(wiki, name, from)?;
    let new = match to {
        Some(to) => revision(wiki, name, to)?.text,
        None => wiki.read_if_there(&old.id)?.map(|page| page.text).unwrap_or_default(),
    };
    Ok(unified_diff(old.id.as_str(), &old.text, &new))
}

/// Two revisions of a page, the older first, and what has become of the page between them.
pub fn compare_revisions(
    wiki: &Wiki,
    name: &str,
    ids: [&str; 2],
) -> Result<([Option<Revision>; 2], Comparison<'static>)> {
    /// A revision that is older than these is compared all the same, without its author and date.
    const LOOKED_AT: usize = 1_000;
    let (id, all) = revisions(wiki, name, 0, LOOKED_AT)?;
    let position = |wanted: &str| {
        // A folder's revisions also go by their numbers alone.
        let is_named = |own: &str| {
            own == wanted || own.split_once('-').is_some_and(|(number, _)| number == wanted)
        };
        all.iter().position(|one| is_named(one.revision.as_str()))
    };
    let [mut from, mut to] = ids.map(|id| (position(id), id));
    if from.0.zip(to.0).is_some_and(|(from, to)| from < to) {
        std::mem::swap(&mut from, &mut to);
    }
    let [old, new] = [from, to].map(|(position, wanted)| {
        let is_deletion = position.is_some_and(|at| all[at].is_deletion);
        (!is_deletion)
            .then(|| revision(wiki, name, wanted).map(|page| page.text.into_bytes().into()))
            .transpose()
    });
    // A page had the id that the next move has taken it from.
    let id_at = |position: Option<usize>| {
        let mut moves =
            all[..position.unwrap_or(0)].iter().filter_map(|newer| newer.moved_from.clone());
        PageOrFile::Page(moves.next_back().unwrap_or_else(|| id.clone()))
    };
    let (old_name, name) = (id_at(from.0.or(to.0)), id_at(to.0));
    let comparison = Comparison {
        moved_from: Some(old_name).filter(|old| *old != name),
        name,
        old: old?,
        new: new?,
    };
    Ok(([from, to].map(|(position, _)| position.map(|at| all[at].clone())), comparison))
}
