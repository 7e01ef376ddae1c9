//! Lists, search and backlinks, as the wiki itself gives them.

use std::collections::HashSet;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use wikismith_wiki::{
    Error, ErrorKind, Issue, ListedPage, PageId, Queries, Result, ScoredPage, Space,
};

use crate::lint;
use crate::model::{PageInfo, Pages, Titled, page_ref};
use crate::store::MediaWikiStore;

/// A list comes 500 pages at a time, and a wiki can have millions.
const MOST_LISTED: usize = 20_000;
const MOST_BACKLINKS: usize = 5_000;
/// The most hits that one request may ask for.
const SEARCH_BATCH: usize = 500;

#[derive(Deserialize)]
struct List {
    #[serde(alias = "allpages", alias = "search", alias = "alldeletedrevisions")]
    items: Vec<Titled>,
}

impl MediaWikiStore {
    /// The titles in `space` that a list module gives. `prefix` starts its parameters' names.
    pub(crate) fn titles(&self, module: &str, prefix: &str, space: &Space) -> Result<Vec<String>> {
        let pages = self.in_namespaces(&[("list", module)], prefix, space, |list: List| list.items);
        Ok(pages?.into_iter().map(|page| page.title).collect())
    }

    /// What `items` takes from the replies to `query`, which is asked for each namespace in `space`.
    fn in_namespaces<Reply: DeserializeOwned, T>(
        &self,
        query: &[(&str, &str)],
        prefix: &str,
        space: &Space,
        items: impl Fn(Reply) -> Vec<T> + Copy,
    ) -> Result<Vec<T>> {
        let (mut found, limit) = (Vec::new(), format!("{prefix}limit"));
        for namespace in self.client.site()?.namespaces_in(space)? {
            let (key, number) = (format!("{prefix}namespace"), namespace.number.to_string());
            let parameters = [query, &[(&limit, "max"), (&key, &number)]].concat();
            let room = MOST_LISTED + 1 - found.len();
            found.extend(self.client.collect(&parameters, "list pages", room, items)?);
            if found.len() > MOST_LISTED {
                let message = format!("There are more than {MOST_LISTED} pages to list");
                let hint = "Name a smaller namespace as `space`, or search the wiki.";
                return Err(Error::new(ErrorKind::TooLarge, message, hint));
            }
        }
        Ok(found)
    }
}

impl Queries for MediaWikiStore {
    fn list(&self, space: &Space) -> Result<Vec<ListedPage>> {
        let query = [("generator", "allpages"), ("prop", "info")];
        let pages = |reply: Option<Pages>| reply.unwrap_or_default().pages;
        let row = |page: PageInfo| {
            let version = page.lastrevid.map(|number| number.version());
            Ok(ListedPage { page: page_ref(page.title)?, version })
        };
        self.in_namespaces(&query, "gap", space, pages)?.into_iter().map(row).collect()
    }

    /// MediaWiki gives no scores, so a hit's score stands for its rank.
    fn search(&self, query: &str, space: &Space, limit: usize) -> Result<Vec<ScoredPage>> {
        let namespace = match self.client.site()?.namespaces_in(space)?[..] {
            [namespace] => namespace.number.to_string(),
            _ => "*".to_owned(),
        };
        let (batch, mut titles) = (limit.clamp(1, SEARCH_BATCH).to_string(), Vec::new());
        // The built-in engine searches titles and texts apart. CirrusSearch has one search for both.
        for what in ["title", "text"].into_iter().filter(|_| !query.trim().is_empty()) {
            let parameters = [
                ("list", "search"),
                ("srsearch", query),
                ("srwhat", what),
                ("srnamespace", &namespace),
                ("srlimit", &batch),
                ("srprop", ""),
            ];
            match self.client.collect(&parameters, "search", limit, |list: List| list.items) {
                Err(failure) if failure.has_code(&["search-title-disabled"]) => {}
                hits => titles.extend(hits?.into_iter().map(|hit| hit.title)),
            }
        }
        let mut seen = HashSet::new();
        titles.retain(|title| seen.insert(title.clone()));
        let found =
            |(rank, title)| Ok(ScoredPage { page: page_ref(title)?, score: 1.0 / rank as f32 });
        (1..=limit).zip(titles).map(found).collect()
    }

    /// A page that redirects here or includes this one counts too.
    fn backlinks(&self, id: &PageId) -> Result<Vec<PageId>> {
        let parameters = [
            ("prop", "linkshere|transcludedin"),
            ("titles", id.as_str()),
            ("lhlimit", "max"),
            ("tilimit", "max"),
        ];
        let sources = |reply: Pages| {
            let pages = reply.pages.into_iter();
            pages.flat_map(|page| page.linkshere.into_iter().chain(page.transcludedin)).collect()
        };
        let found = self.client.collect(&parameters, "find the links", MOST_BACKLINKS, sources)?;
        let titles: HashSet<String> = found.into_iter().map(|page| page.title).collect();
        let others = titles.into_iter().filter(|title| title != id.as_str());
        others.map(|title| Ok(PageId::new(title)?)).collect()
    }

    fn lint(&self, space: &Space) -> Result<Vec<Issue>> {
        lint::issues(&self.client, space)
    }
}
