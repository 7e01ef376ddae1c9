//! Making references follow what a draft moves, in a wiki on a server. The server names the pages
//! that may have such references, and each of those is read.

use std::collections::{BTreeSet, HashSet};

use jiff::Timestamp;

use super::left::Left;
use super::sources::Sources;
use crate::links::served::fetched::{Fetched, PAGES_FROM_A_SERVER};
use crate::links::served::repair::Repairer;
use crate::{
    Change, Draft, Error, ErrorKind, Hint, Mentions, Page, PageId, Provider, Result, ServedLinks,
    Wiki,
};

/// `changes` are the draft's pages, and get the repairs. Returns the pages that this adds to them,
/// and the lines that are left, if any were looked for.
pub(in crate::write) fn repair(
    draft: &mut Draft<'_>,
    rules: &dyn ServedLinks,
    changes: &mut Vec<Change>,
) -> Result<(Vec<PageId>, Option<Mentions>)> {
    let (wiki, moved, repairs) = (draft.wiki, &draft.moved, &draft.repairs);
    // Such a wiki leaves a redirect, and has no way to save a text with the move.
    let is_redirected = wiki.capabilities().moves == Provider::Store
        && changes.iter().any(|change| change.moved_from().is_some());
    if !moved.concerns_links() || is_redirected {
        return Ok((Vec::new(), None));
    }
    let mut repairer = Repairer::new(rules, Fetched::new(wiki), moved, changes);
    let own: HashSet<PageId> =
        changes.iter().filter_map(|one| Some(one.old()?.id.clone())).collect();
    let is_wanted = |id: &PageId| repairs.apply_to(id.as_str(), || None);
    // A link to where a page has been moved is newer than the move, and so follows its undo.
    let wanted_source =
        |id: &PageId| !own.contains(id) && repairs.apply_to(id.as_str(), || Some(Timestamp::MAX));
    let left_pages = moved.pages.keys().chain(moved.followed_anchors().map(|one| &one.page));
    let left_pages: BTreeSet<PageId> = left_pages.cloned().collect();
    let sources =
        Sources::find(rules, &mut repairer, left_pages, wanted_source, &mut draft.notice)?;
    if !sources.unread.is_empty() && !moved.pages.is_empty() && !draft.wants_redirects {
        return Err(too_many(sources.pages.len() + sources.unread.len()));
    }

    let mut left = Left::new(rules, draft, changes);
    for change in changes.iter_mut() {
        let old = change.old().map(|page| page.id.clone());
        let Some(page) = as_changed(wiki, change)? else { continue };
        if !is_wanted(&page.id) && !old.as_ref().is_some_and(is_wanted) {
            continue;
        }
        let repaired = repairer.page(&page, old.as_ref())?;
        let text = match repaired {
            Some(repaired) => left.take(change.old(), &page, &repaired),
            None => {
                left.add_page(&page.id);
                None
            }
        };
        if let (Some(text), Some(new)) = (text, change.new_text_mut()) {
            *new = text;
        }
    }
    let mut repaired_pages = Vec::new();
    for page in &sources.pages {
        let repaired = repairer.page(page, Some(&page.id))?;
        let text = repaired.as_ref().and_then(|repaired| left.take(Some(page), page, repaired));
        left.add_mentions(page, repaired.as_ref(), sources.named.contains(&page.id));
        if let Some(text) = text {
            repaired_pages.push(page.id.clone());
            changes.push(Change::Update { page: Page::clone(page), text });
        }
    }
    sources.unread.iter().chain(&sources.withheld).for_each(|id| left.add_page(id));
    if !sources.unread.is_empty() {
        left.notice.add(format!(
            "Only {PAGES_FROM_A_SERVER} of the pages that link here were read. The others are under `unrepaired`."
        ));
    }
    let (mentions, notice) = (left.mentions, left.notice);
    draft.notice.extend(notice);
    Ok((repaired_pages, Some(mentions)))
}

/// The page as a change leaves it. `None` if it is deleted.
fn as_changed(wiki: &Wiki, change: &Change) -> Result<Option<Page>> {
    let Some(text) = change.new_text() else { return Ok(None) };
    let page = match change.old() {
        Some(old) => old.with_text(text.to_owned()),
        None => {
            let place =
                crate::PageRef { id: change.id().clone(), title: change.title().to_owned() };
            Page { syntax: wiki.syntax_for(change.id())?, ..Page::unsaved(place, text.to_owned()) }
        }
    };
    Ok(Some(Page { id: change.id().clone(), ..page }))
}

fn too_many(count: usize) -> Error {
    let message = format!(
        "Repairing the links would read {count} pages from the server, and {PAGES_FROM_A_SERVER} is the most"
    );
    let hint = "Nothing was written. A move with {redirect} keeps the other links working.";
    Error::new(ErrorKind::TooLarge, message, Hint::Naming(hint))
}
