//! Listing pages.

use crate::{Error, ListedPage, Order, PageRef, Provider, Result, Selection, Space, Wiki};

#[derive(Debug, Clone)]
pub struct Listing {
    pub pages: Vec<ListedPage>,
    pub notice: Option<String>,
}

/// The pages in `space` and below it that `selection` takes, in its order or else by id.
pub fn list(wiki: &Wiki, space: &Space, deleted: bool, selection: &Selection) -> Result<Listing> {
    let is_on_server = !deleted && wiki.capabilities().search != Provider::Catalog;
    let chosen = if is_on_server { selection.on_server(wiki, space)? } else { None };
    if selection.needs_only_names() || chosen.is_some() {
        let is_whole = chosen.is_none() && !deleted;
        let rows = |pages: Vec<PageRef>| pages.into_iter().map(ListedPage::from).collect();
        let mut pages: Vec<ListedPage> = match chosen {
            Some(pages) => rows(pages),
            None if deleted => rows(wiki.pages().deleted(space)?),
            None => wiki.pages().list_with_versions(space)?,
        };
        if selection.order == Some(Order::Title) {
            pages.sort_by_cached_key(|row| row.page.title.to_lowercase());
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
    Ok(Listing { pages: pages.iter().map(|page| page.to_ref().into()).collect(), notice })
}

/// Gives each row its version, where the pages or a mirror of them are on this machine. A page that
/// cannot be read is listed without one.
pub fn with_versions(wiki: &Wiki, rows: Vec<ListedPage>) -> Vec<ListedPage> {
    if wiki.catalog().is_err() {
        return rows;
    }
    wiki.workers().map(&rows, 16, |row| {
        let version = wiki.read_if_there(&row.page.id).ok().flatten().map(|page| page.version);
        ListedPage { version, page: row.page.clone() }
    })
}
