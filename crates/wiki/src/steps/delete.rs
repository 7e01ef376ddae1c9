//! Deleting a page.

use crate::{Draft, ExpectedVersion, PageId, Result};

/// Returns the pages whose links will lead nowhere.
pub fn delete(
    draft: &mut Draft<'_>,
    name: &str,
    expected: Option<&ExpectedVersion>,
) -> Result<Vec<PageId>> {
    let page = draft.open_to_remove(name)?;
    draft.check_page(&page, expected)?;
    draft.delete(&page.id);
    draft.describe("delete", Some(&page.id), format!("Delete {}", page.id));
    // Its entry in a listing goes with it.
    let listing = draft.wiki.catalog().ok().and_then(|catalog| catalog.rules().listing());
    let mut sources = draft.wiki.links().sources(&page.id)?;
    sources.retain(|id| Some(id) != listing.as_ref());
    Ok(sources)
}
