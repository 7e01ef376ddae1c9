//! The entries that list every page which they match, as a `toctree` with `:glob:` has them.

use wikismith_markup::Link;

use super::{Arrival, Editor};
use crate::links::graph::{Graph, Resolution};
use crate::links::referrers::Referrer;
use crate::links::relocations::moved_path;
use crate::{IndexedPage, PageId};

impl Editor<'_> {
    fn matches(&self, file: &Referrer, pattern: &Link, path: &str) -> bool {
        self.wiki.catalog().is_ok_and(|all| all.rules().matches(file.entry.node(), pattern, path))
    }

    /// A pattern follows its folder, and then matches what it did.
    pub(super) fn will_match(&self, file: &Referrer, pattern: &Link, arrival: &Arrival) -> bool {
        let follows = matches!(self.follow(file, pattern), Resolution::File { path, .. } if moved_path(&self.draft.moved.files, &path).is_some());
        let old = arrival.old_id.as_ref().and_then(|id| self.graph.pages.get(id));
        let path = if follows { old.map(|old| &old.path) } else { Some(&arrival.entry.path) };
        path.is_some_and(|path| self.matches(file, pattern, path))
    }

    /// Whether a page moves to where a pattern lists it, so that its entry would be a second one.
    pub(super) fn comes_under_pattern(&self, file: &Referrer, page: &IndexedPage) -> bool {
        let is_new = |arrival, pattern| {
            self.will_match(file, pattern, arrival) && !self.matches(file, pattern, &page.path)
        };
        self.moved
            .get(&page.id)
            .is_some_and(|arrival| file.patterns().any(|pattern| is_new(arrival, pattern)))
    }

    /// Whether the last page leaves a pattern. One that has an entry of its own does not count.
    pub(super) fn matches_no_more(
        &self,
        file: &Referrer,
        pattern: &Link,
        deleted: &[PageId],
    ) -> bool {
        let has_entry = |path: &str| self.entries(file).any(|(_, listed)| listed == path);
        let matching =
            self.graph.pages.entries().filter(|page| {
                self.graph.is_built(page) && self.matches(file, pattern, &page.path)
            });
        let (leaving, staying): (Vec<_>, Vec<_>) = matching
            .partition(|page| deleted.contains(&page.id) || self.moved.contains_key(&page.id));
        !leaving.is_empty()
            && staying.iter().all(|page| has_entry(&page.path))
            && !self.arrivals.iter().any(|one| self.will_match(file, pattern, one))
    }
}
