//! All links followed at once. It works on a copy of the catalog, so it holds up no write.

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use crate::{Entry, Key, LinkRef};

/// A page, and how it is linked.
#[derive(Debug)]
pub struct Linked<'a> {
    pub page: &'a Entry,
    /// The links that lead to it, its own among them.
    pub incoming: usize,
    /// Its links that lead to no page.
    pub broken: Vec<&'a LinkRef>,
}

/// Follows the links of the pages that `is_source` accepts, as [`Index::resolve`](crate::Index::resolve)
/// would one by one, but in linear time.
pub fn follow_links(pages: &[Arc<Entry>], is_source: impl Fn(&Entry) -> bool) -> Vec<Linked<'_>> {
    let mut targets: HashMap<Key, usize> =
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
    use super::*;
    use crate::{Document, Index};

    #[test]
    fn links_lead_where_the_index_says() {
        let keys = |names: &str| names.split(' ').map(Key::new).collect();
        let link = |names: &&str| LinkRef {
            keys: keys(names),
            wanted: names.to_string(),
            files: Vec::new(),
        };
        let mut index = Index::default();
        for (id, names, links) in [
            ("b", "b twin", &["none twin", "none"][..]),
            ("a", "a twin", &["b twin"]),
            ("c", "c", &["twin", "c"]),
        ] {
            let (id, keys, links) = (id.to_owned(), keys(names), links.iter().map(link).collect());
            index.put(Document::new(Entry { id, keys, links, ..Entry::default() }, "", ""));
        }
        assert_eq!(index.resolve(&keys("none twin")).unwrap().1.id, "a");
        let pages: Vec<_> = index.entries().cloned().collect();
        let counts = |is_source: fn(&Entry) -> bool| -> Vec<_> {
            let graph = follow_links(&pages, is_source);
            graph.iter().map(|node| (&*node.page.id, node.incoming, node.broken.len())).collect()
        };
        assert_eq!(counts(|_| true), [("b", 1, 1), ("a", 2, 0), ("c", 1, 0)]);
        assert_eq!(counts(|page| page.id == "a"), [("b", 1, 0), ("a", 0, 0), ("c", 0, 0)]);
    }
}
