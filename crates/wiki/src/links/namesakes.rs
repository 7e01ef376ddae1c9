//! The pages that answer to a key, in the order in which a link prefers them.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use super::target::LinkKey;
use crate::{IndexedPage, Pages};

/// Sorts lowest for the page that a link prefers: a published one, and then the first by id.
pub(crate) fn precedence<'a>(entry: &&'a IndexedPage) -> (bool, &'a str) {
    precedence_of(entry.is_published, entry.id.as_str())
}

pub(super) fn precedence_of(is_published: bool, id: &str) -> (bool, &str) {
    (!is_published, id)
}

/// Thousands of pages may share a title and thousands of links ask for it, so each key's pages are
/// put in order only once.
pub(crate) struct Namesakes<'a> {
    pages: &'a Pages,
    sorted: RefCell<HashMap<LinkKey, Rc<[&'a IndexedPage]>>>,
}

impl<'a> Namesakes<'a> {
    pub fn of(pages: &'a Pages) -> Self {
        Self { pages, sorted: RefCell::default() }
    }

    pub fn named(&self, key: LinkKey) -> Rc<[&'a IndexedPage]> {
        if let Some(known) = self.sorted.borrow().get(&key) {
            return Rc::clone(known);
        }
        let mut named: Vec<&IndexedPage> = self.pages.named(key).map(|entry| &**entry).collect();
        named.sort_unstable_by_key(precedence);
        let named: Rc<[&IndexedPage]> = named.into();
        if named.len() > 1 {
            self.sorted.borrow_mut().insert(key, Rc::clone(&named));
        }
        named
    }

    /// The page that a link with these keys leads to.
    pub fn resolve(&self, keys: &[LinkKey]) -> Option<&'a IndexedPage> {
        keys.iter().find_map(|&key| self.named(key).first().copied())
    }
}
