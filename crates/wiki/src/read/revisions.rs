//! A page's past, also after it was deleted.

use wikismith_markup::unified_diff;

use crate::{Notice, Page, PageId, Result, Revision, RevisionId, Wiki};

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
