//! Deleting a page.

use crate::error::Result;
use crate::names::PageId;
use crate::version::ExpectedVersion;
use crate::write::draft::Draft;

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
    draft.wiki.links().sources(&page.id)
}
