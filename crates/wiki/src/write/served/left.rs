//! Naming the references on a server that a write does not repair.

use std::collections::BTreeSet;

use wikismith_markup::lines::LineCounter;

use crate::links::mentions::has_name;
use crate::links::served::repair::Repaired;
use crate::{Change, Draft, Mentions, Notice, Page, PageId, ServedLinks, Wiki};

pub(super) struct Left<'a> {
    wiki: &'a Wiki,
    /// What the pages are called that get another name.
    moved: Vec<String>,
    /// The names of the pages that are merged away, and each anchor that is gone, after the name
    /// of its page and a `#`.
    gone: Vec<String>,
    pub mentions: Mentions,
    pub notice: Notice,
}

/// A text in the form in which names are looked for in it.
fn folded(text: &str) -> String {
    text.to_lowercase().replace('_', " ")
}

impl<'a> Left<'a> {
    pub fn new(rules: &dyn ServedLinks, draft: &Draft<'a>, changes: &[Change]) -> Self {
        let name = |id| folded(&rules.short_name(id));
        let is_deleted =
            |id: &&PageId| changes.iter().any(|one| one.id() == *id && one.new_text().is_none());
        let anchors = draft.moved.followed_anchors().filter_map(|one| {
            let is_gone = one.new_page != one.page || one.new_anchor != one.anchor;
            let anchor = one.anchor.as_ref().filter(|_| is_gone)?;
            Some(format!("{}#{}", name(&one.page), folded(anchor)))
        });
        let moved = draft.moved.pages.keys().map(name).collect();
        let gone = draft.moved.pages.keys().filter(is_deleted).map(name).chain(anchors).collect();
        let (mentions, notice) = Default::default();
        Self { wiki: draft.wiki, moved, gone, mentions, notice }
    }

    /// Notes the links that are left in `page`, which is `stored` so. Returns its text with the
    /// repairs, if there are any and the wiki takes them.
    pub fn take(
        &mut self,
        stored: Option<&Page>,
        page: &Page,
        repaired: &Repaired,
    ) -> Option<String> {
        let Repaired { text, respelled, left, .. } = repaired;
        let mut left: BTreeSet<usize> = left.iter().copied().collect();
        let checked = (!respelled.is_empty()).then(|| self.wiki.store().check_text(stored, text));
        if let Some(Err(refusal)) = &checked {
            left.extend(respelled);
            if self.wiki.permissions().sees(&page.id) {
                self.notice.add(format!("Links were not repaired: {}.", refusal.cause()));
            }
        }
        let (mut counter, lines) =
            (LineCounter::new(&page.text), Vec::from_iter(page.text.lines()));
        let numbers: BTreeSet<usize> = left.into_iter().map(|at| counter.line_at(at)).collect();
        for number in numbers {
            self.mentions.add(self.wiki, &page.id, number, lines.get(number - 1).copied());
        }
        matches!(checked, Some(Ok(_))).then(|| text.clone())
    }

    /// A reference that is no link, as in a template's argument or a script, shows only as text.
    /// `is_named` says whether the server knows of one in this page.
    pub fn add_mentions(&mut self, page: &Page, repaired: Option<&Repaired>, is_named: bool) {
        let lacks_link = is_named && repaired.is_none_or(|found| !found.has_concerned);
        let names: Vec<&String> =
            self.moved.iter().filter(|_| lacks_link).chain(&self.gone).collect();
        let outside_links = repaired.map(|found| found.without_links(&page.text));
        let lines = outside_links.as_ref().unwrap_or(&page.text).lines().zip(page.text.lines());
        let mut has_any = false;
        for ((searched, line), number) in lines.zip(1..) {
            let folded = folded(searched);
            if names.iter().any(|name| has_name(&folded, name)) {
                has_any = true;
                self.mentions.add(self.wiki, &page.id, number, Some(line));
            }
        }
        if is_named && repaired.is_none() && !has_any {
            self.add_page(&page.id);
        }
    }

    /// Notes a page whose links could not be read.
    pub fn add_page(&mut self, id: &PageId) {
        self.mentions.add(self.wiki, id, 1, None);
    }
}

/// Adds the lines that `change` was to repair, and that the wiki has kept as they were.
pub(in crate::write) fn add_unsaved(wiki: &Wiki, change: &Change, mentions: &mut Mentions) {
    let (Some(old), Some(new)) = (change.old(), change.new_text()) else { return };
    for ((was, is), number) in old.text.lines().zip(new.lines()).zip(1..) {
        if was != is {
            mentions.add(wiki, change.id(), number, Some(was));
        }
    }
}
