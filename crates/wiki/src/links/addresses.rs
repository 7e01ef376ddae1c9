//! Finding two pages that a site would serve at one address.

use foldhash::HashMap;

use super::graph::Graph;
use super::rules::{LinkRules, Strictness};
use crate::IndexedPage;

pub(crate) struct Addresses<'a> {
    /// `None` where pages have no addresses, or those are only guessed.
    taken: Option<HashMap<&'a str, &'a IndexedPage>>,
}

impl<'a> Addresses<'a> {
    pub fn new(rules: &dyn LinkRules) -> Self {
        let are_known = rules.strictness() == Strictness::Site && !rules.trusts_guesses();
        Self { taken: are_known.then(HashMap::default) }
    }

    /// Gives the page its address, if it is built. Returns the one that had it so far.
    pub fn claim(&mut self, graph: &dyn Graph, page: &'a IndexedPage) -> Option<&'a IndexedPage> {
        let taken = self.taken.as_mut().filter(|_| graph.is_built(page))?;
        let folder = page.address.strip_suffix("/index.html");
        taken.insert(folder.unwrap_or(&page.address).trim_matches('/'), page)
    }
}
