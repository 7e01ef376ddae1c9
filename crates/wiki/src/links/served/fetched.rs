//! The pages that one call has read from a server. Each is asked for once.

use std::collections::HashMap;
use std::sync::Arc;

use crate::{ErrorKind, Page, PageId, Result, Wiki};

/// Where each page costs a request, one job reads no more than this many.
pub(crate) const PAGES_FROM_A_SERVER: usize = 200;

#[derive(Clone)]
pub(crate) enum Fetch {
    Page(Arc<Page>),
    Missing,
    /// The server does not give its text, and may not even say whether it exists.
    Withheld,
}

/// It reads pages out of scope too, since a repair has to know which page a link finds.
pub(crate) struct Fetched<'a> {
    wiki: &'a Wiki,
    pages: HashMap<PageId, Fetch>,
}

impl<'a> Fetched<'a> {
    pub fn new(wiki: &'a Wiki) -> Self {
        Self { wiki, pages: HashMap::new() }
    }

    pub fn knows(&self, id: &PageId) -> bool {
        self.pages.contains_key(id)
    }

    pub fn count(&self) -> usize {
        self.pages.len()
    }

    /// Takes in what has been read in another way.
    pub fn note(&mut self, id: &PageId, page: Option<&Page>) {
        let fetch = page.map_or(Fetch::Missing, |page| Fetch::Page(Arc::new(page.clone())));
        self.pages.insert(id.clone(), fetch);
    }

    pub fn get(&mut self, id: &PageId) -> Result<Fetch> {
        use ErrorKind::{Forbidden, InvalidArgument, NotFound, TooLarge, Unsupported};
        if let Some(known) = self.pages.get(id) {
            return Ok(known.clone());
        }
        self.wiki.caller.cancel.check()?;
        let fetch = match self.wiki.store().read(id) {
            Ok(page) => page.map_or(Fetch::Missing, |page| Fetch::Page(Arc::new(page))),
            Err(error)
                if matches!(
                    error.kind,
                    Forbidden | InvalidArgument | NotFound | TooLarge | Unsupported
                ) =>
            {
                Fetch::Withheld
            }
            Err(error) => return Err(error),
        };
        self.pages.insert(id.clone(), fetch.clone());
        Ok(fetch)
    }

    /// `None` also for a page that is withheld.
    pub fn page(&mut self, id: &PageId) -> Result<Option<Arc<Page>>> {
        Ok(if let Fetch::Page(page) = self.get(id)? { Some(page) } else { None })
    }

    /// The first of these that exists, as far as the server tells.
    pub fn first(&mut self, ids: &[PageId]) -> Result<Option<Arc<Page>>> {
        ids.iter().find_map(|id| self.page(id).transpose()).transpose()
    }
}
