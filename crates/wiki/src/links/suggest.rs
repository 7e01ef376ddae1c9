//! What a broken link was probably meant to say.

use std::cell::{Cell, OnceCell};

use foldhash::HashMap;
use wikismith_markup::{Link, LinkStyle, Syntax};

use super::faults::Fault;
use super::graph::WholeGraph;
use super::paths;
use super::relink::{Relinker, with_fragment};
use super::rules::{Destination, LinkRules, Spelling};
use crate::indexed_page::LinkRef;
use crate::{IndexedPage, Permissions};

/// A search for a similar name compares every name, so one lint makes only this many comparisons.
const MOST_COMPARISONS: usize = 300_000;
/// The names that a page takes from its folder.
const INDEX_NAMES: [&str; 3] = ["index", "_index", "readme"];

pub(crate) struct Suggestion {
    pub spelling: Spelling,
    /// Whether it is the only target with that very name, in another folder or letter case.
    pub is_evident: bool,
}

pub(crate) struct Suggester<'a> {
    rules: &'a dyn LinkRules,
    graph: &'a WholeGraph<'a>,
    permissions: &'a Permissions,
    pages_by_name: OnceCell<HashMap<String, Vec<&'a IndexedPage>>>,
    comparisons: Cell<usize>,
}

impl<'a> Suggester<'a> {
    pub fn new(
        rules: &'a dyn LinkRules,
        graph: &'a WholeGraph<'a>,
        permissions: &'a Permissions,
    ) -> Self {
        Self {
            rules,
            graph,
            permissions,
            pages_by_name: OnceCell::new(),
            comparisons: Cell::new(0),
        }
    }

    /// `link` is `known` as it stands in the page.
    pub fn suggest(
        &self,
        page: &IndexedPage,
        known: &LinkRef,
        link: &Link,
        fault: &Fault<'_>,
    ) -> Option<Suggestion> {
        let path = known.target.split(['#', '?']).next().unwrap_or_default().trim_end_matches('/');
        let path =
            if link.style == LinkStyle::Wiki { path.to_owned() } else { paths::decode(path) };
        let (to, is_evident) = match fault {
            Fault::NoPage => {
                let (found, is_exact) = self.best(&page_name(&path), self.pages_by_name())?;
                let [only] = found[..] else { return None };
                (Destination::Page(only.node()), is_exact)
            }
            Fault::NoFile => {
                let name = paths::name(&path).to_lowercase();
                let (found, is_exact) = self.best(&name, self.graph.files.by_name())?;
                let [only] = &found[..] else { return None };
                (
                    Destination::File(Some(only).filter(|only| self.permissions.sees(only))?),
                    is_exact,
                )
            }
            Fault::NoAnchor(target) if self.permissions.sees(target.id.as_str()) => {
                return self.anchor(known, link, target);
            }
            _ => return None,
        };
        let relinker =
            Relinker { rules: self.rules, graph: self.graph, page, syntax: Syntax::Markdown };
        Some(Suggestion { spelling: relinker.spell(link, "", (to, None))?, is_evident })
    }

    fn anchor(&self, known: &LinkRef, link: &Link, target: &IndexedPage) -> Option<Suggestion> {
        let mut by_name: HashMap<String, Vec<&str>> = HashMap::default();
        for anchor in target.anchors.iter().take(MOST_COMPARISONS - self.comparisons.get()) {
            by_name.entry(anchor.to_lowercase()).or_default().push(anchor);
        }
        let wanted = known.parsed.fragment.as_ref()?.to_lowercase();
        let (found, is_evident) = self.best(&wanted, &by_name)?;
        let [only] = found[..] else { return None };
        let target = with_fragment(link, &known.parsed, Some(only)).target;
        Some(Suggestion { spelling: Spelling::Target(target), is_evident })
    }

    /// What has the name `wanted`, or else the one closest name. The flag tells which it was.
    fn best<'m, T>(&self, wanted: &str, by_name: &'m HashMap<String, T>) -> Option<(&'m T, bool)> {
        if let Some(exact) = by_name.get(wanted) {
            return Some((exact, true));
        }
        self.comparisons.set(MOST_COMPARISONS.min(self.comparisons.get() + by_name.len()));
        if self.comparisons.get() == MOST_COMPARISONS {
            return None;
        }
        let most_slips = (wanted.len() / 4).min(4);
        let near =
            by_name.iter().filter(|(name, _)| name.len().abs_diff(wanted.len()) <= most_slips);
        // A slip changes the counts of at most two letters, and this test is far cheaper.
        let letters = letter_counts(wanted);
        let near = near.filter(|(name, _)| {
            let differences = letter_counts(name).into_iter().zip(letters);
            differences.map(|(a, b)| usize::from(a.abs_diff(b))).sum::<usize>() <= 2 * most_slips
        });
        let mut close: Vec<_> =
            near.map(|(name, found)| (strsim::osa_distance(name, wanted), found)).collect();
        close.retain(|(slips, _)| *slips <= most_slips);
        close.sort_unstable_by_key(|(slips, _)| *slips);
        match close[..] {
            [(one, _), (other, _), ..] if one == other => None,
            _ => close.first().map(|(_, found)| (*found, false)),
        }
    }

    fn pages_by_name(&self) -> &HashMap<String, Vec<&'a IndexedPage>> {
        self.pages_by_name.get_or_init(|| {
            let mut by_name: HashMap<String, Vec<&IndexedPage>> = HashMap::default();
            let entries = self.graph.entries.iter();
            for entry in entries
                .filter(|entry| entry.is_published && self.permissions.sees(entry.id.as_str()))
            {
                let mut names = vec![page_name(entry.id.as_str())];
                names.extend(entry.aliases().map(str::to_owned));
                names.sort_unstable();
                names.dedup();
                names.into_iter().for_each(|name| by_name.entry(name).or_default().push(entry));
            }
            by_name
        })
    }
}

/// How often each character is in `name`. Several characters share a place.
fn letter_counts(name: &str) -> [u8; 32] {
    let mut counts = [0_u8; 32];
    for place in name.chars().map(|letter| letter as usize % 32) {
        counts[place] = counts[place].saturating_add(1);
    }
    counts
}

/// The part of a path that stays the same when its page moves to another folder.
pub(crate) fn page_name(path: &str) -> String {
    let path = path.to_lowercase();
    let has_extension = paths::is_markdown(&path) || paths::extension(&path) == "html";
    let path = if has_extension { paths::without_extension(&path) } else { &path };
    let folder = paths::name(paths::folder(path));
    let is_index = INDEX_NAMES.contains(&paths::name(path)) && !["", ".", ".."].contains(&folder);
    if is_index { folder } else { paths::name(path) }.to_owned()
}
