//! All links followed at once. It works on a copy of the catalog, so it holds up no write.

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use crate::entry::{Entry, LinkKey, LinkRef};

/// A page, and how it is linked.
#[derive(Debug)]
pub struct Linked<'a> {
    pub page: &'a Entry,
    /// The links that lead to it, its own among them.
    pub incoming: usize,
    /// Its links that lead to no page.
    pub broken: Vec<&'a LinkRef>,
}

/// Follows the links of the pages that `is_source` accepts, as [`Pages::resolve`](crate::Pages::resolve)
/// would one by one, but in linear time.
pub fn follow_links(pages: &[Arc<Entry>], is_source: impl Fn(&Entry) -> bool) -> Vec<Linked<'_>> {
    let mut targets: HashMap<LinkKey, usize> =
        HashMap::with_capacity(pages.iter().map(|page| page.keys.len()).sum());
    for (at, page) in pages.iter().enumerate() {
        for &key in &page.keys {
            let best = targets.entry(key).or_insert(at);
            if page.id < pages[*best].id {
                *best = at;
            }
        }
    }
    let mut graph: Vec<Linked<'_>> =
        pages.iter().map(|page| Linked { page, incoming: 0, broken: Vec::new() }).collect();
    for (at, page) in pages.iter().enumerate().filter(|(_, page)| is_source(page)) {
        for link in &page.links {
            match link.keys.iter().find_map(|key| targets.get(key)) {
                Some(&target) => graph[target].incoming += 1,
                None => graph[at].broken.push(link),
            }
        }
    }
    graph
}

#[cfg(test)]
mod tests {
    use wikismith_search::{Document, Text};

    use super::*;
    use crate::{PageId, Pages, Properties, Stamp};

    #[test]
    fn links_lead_where_the_index_says() {
        let keys = |names: &str| names.split(' ').map(LinkKey::new).collect();
        let link = |names: &&str| LinkRef {
            keys: keys(names),
            wanted: names.to_string(),
            files: Vec::new(),
        };
        let mut index = Pages::default();
        for (id, names, links) in [
            ("b", "b twin", &["none twin", "none"][..]),
            ("a", "a twin", &["b twin"]),
            ("c", "c", &["twin", "c"]),
        ] {
            let entry = Entry {
                id: PageId::new(id).unwrap(),
                keys: keys(names),
                links: links.iter().map(link).collect(),
                stamp: Stamp::UNKNOWN,
                title: String::new(),
                tags: Vec::new(),
                properties: Properties::default(),
                updated: None,
                summary: String::new(),
                body_bytes: 0,
                problem: None,
            };
            index.put(entry, Document::new(Text::default()));
        }
        assert_eq!(index.resolve(&keys("none twin")).unwrap().1.id.as_str(), "a");
        let pages: Vec<_> = index.entries().cloned().collect();
        let counts = |is_source: fn(&Entry) -> bool| -> Vec<_> {
            let graph = follow_links(&pages, is_source);
            graph
                .iter()
                .map(|node| (node.page.id.as_str(), node.incoming, node.broken.len()))
                .collect()
        };
        assert_eq!(counts(|_| true), [("b", 1, 1), ("a", 2, 0), ("c", 1, 0)]);
        assert_eq!(counts(|page| page.id.as_str() == "a"), [("b", 1, 0), ("a", 0, 0), ("c", 0, 0)]);
    }
}
