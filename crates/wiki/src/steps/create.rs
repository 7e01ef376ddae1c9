//! Creating a page.

use crate::{Draft, Error, Page, PageId, PageRef, Result, limits};

#[derive(Debug, Clone)]
pub struct Created {
    pub id: PageId,
    pub similar_pages: Vec<PageRef>,
}

/// Creates a page with this content, in the form that its wiki gives new pages. Never overwrites.
pub fn create(draft: &mut Draft<'_>, id: PageId, title: &str, content: &str) -> Result<Created> {
    create_with(draft, id, title, |draft, page| {
        draft.wiki.conventions().authoring.new_page(page, content, draft)
    })
}

/// The same, with the very source that `source_of` gives.
pub fn create_with(
    draft: &mut Draft<'_>,
    id: PageId,
    title: &str,
    source_of: impl FnOnce(&Draft<'_>, &PageRef) -> Result<String>,
) -> Result<Created> {
    let page = PageRef { id: id.clone(), title: title.trim().to_owned() };
    limits::check_title(&page.title)?;
    if draft.get(&id)?.is_some() {
        return Err(Error::already_exists(&id));
    }
    let (text, similar_pages) =
        (source_of(draft, &page)?, draft.wiki.pages().titled_like(&page.title)?);
    draft.describe("create", Some(&id), format!("Create \"{}\"", page.title));
    draft.create(Page::unsaved(page, text))?;
    Ok(Created { id, similar_pages })
}
