//! Listing pages.

use crate::{Error, Order, PageRef, Provider, Result, Selection, Space, Wiki};

#[derive(Debug, Clone)]
pub struct Listing {
    pub pages: Vec<PageRef>,
    pub notice: Option<String>,
}

/// The pages in `space` and below it that `selection` takes, in its order or else by id.
pub fn list(wiki: &Wiki, space: &Space, deleted: bool, selection: &Selection) -> Result<Listing> {
    let is_on_server = !deleted && wiki.capabilities().search != Provider::Catalog;
    let chosen = if is_on_server { selection.on_server(wiki, space)? } else { None };
    if selection.needs_only_names() || chosen.is_some() {
        let is_whole = chosen.is_none() && !deleted;
        let mut pages = match chosen {
            Some(pages) => pages,
            None if deleted => wiki.pages().deleted(space)?,
            None => wiki.pages().list(space)?,
        };
        if selection.order == Some(Order::Title) {
            pages.sort_by_cached_key(|page| page.title.to_lowercase());
        }
        let notice = space
            .emptiness()
            .filter(|_| pages.is_empty() && (is_whole || wiki.pages().lack(space)));
        return Ok(Listing { pages, notice });
    } else if deleted {
        let message = "Deleted pages cannot be chosen or sorted by what they held";
        return Err(Error::invalid(message, "Leave out `where`, `updated_since` and `sort`."));
    }
    wiki.pages().check_space(space)?;
    let mut pages = wiki.pages().entries(space)?;
    let dates = selection.dates(wiki, space)?;
    let notice = if pages.is_empty() { space.emptiness() } else { dates.notice.clone() };
    pages.retain(|page| selection.takes(&dates, page));
    for order in [Order::Id].into_iter().chain(selection.order) {
        order.sort(&dates, &mut pages, |page| page);
    }
    Ok(Listing { pages: pages.iter().map(|page| page.to_ref()).collect(), notice })
}
