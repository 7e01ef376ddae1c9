//! The links of one page, written again for a move.

use wikismith_markup::{Link, LinkStyle, Splice, splice};

use crate::catalog::pages::Pages;
use crate::entry::LinkKey;
use crate::error::{Error, ErrorKind, Result};
use crate::links::rules::LinkRules;
use crate::names::PageId;
use crate::page::{Page, PageRef};

/// A page that is about to move, in the wiki as it is before.
pub(crate) struct Move<'a> {
    pub pages: &'a Pages,
    pub rules: &'a dyn LinkRules,
    pub from: &'a PageId,
    pub to: &'a PageRef,
}

impl Move<'_> {
    /// The text that `page` needs after the move. It may be the moved page itself.
    pub fn repaired(&self, page: &Page) -> Result<String> {
        let is_moved = page.id == *self.from;
        let new_id = if is_moved { &self.to.id } else { &page.id };
        let rebased = |link: &Link| {
            let span = (link.style == LinkStyle::Markdown).then(|| link.target_span.clone())?;
            let text = self.rules.rebase(&page.id, new_id, &page.text[span.clone()])?;
            Some(Splice { text, span })
        };
        let survey = page.syntax.survey(&page.text);
        let mut splices: Vec<Splice> = survey.images.iter().filter_map(rebased).collect();
        for link in &survey.links {
            let Some((key, target)) = self.follow(&page.id, link) else {
                splices.extend(rebased(link));
                continue;
            };
            let goes_astray =
                || self.follow(new_id, link).is_none_or(|(_, now)| now.id != target.id);
            if target.id == *self.from {
                splices.push(self.retarget(page, new_id, link, &key, self.to)?);
            } else if *new_id != page.id && goes_astray() {
                splices.push(self.retarget(page, new_id, link, &key, &target)?);
            }
        }
        splices.sort_by_key(|repair| repair.span.start);
        splices.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        self.rules.after_move(splice(&page.text, &splices), self.from, self.to, is_moved)
    }

    /// Where a link in the page `source` leads today, and by which of its keys.
    fn follow(&self, source: &PageId, link: &Link) -> Option<(String, PageRef)> {
        let mut names = self.rules.link_keys(source, link);
        let (at, target) = self.pages.resolve(&LinkKey::all(&names))?;
        Some((names.swap_remove(at), target.to_ref()))
    }

    /// The first form of the link that, read again, leads from `source` to `target`.
    fn retarget(
        &self,
        page: &Page,
        source: &PageId,
        link: &Link,
        key: &str,
        target: &PageRef,
    ) -> Result<Splice> {
        let leads_there = |repair: &Splice| {
            let span = repair.span.start - link.span.start..repair.span.end - link.span.start;
            let inside = Splice { span, text: repair.text.clone() };
            let rewritten = splice(&page.text[link.span.clone()], &[inside]);
            let read_again = page.syntax.survey(&rewritten).links.pop();
            read_again
                .is_some_and(|new| self.will_lead_to(&self.rules.link_keys(source, &new), target))
        };
        let forms = [
            Some(self.rules.retarget(source, link, key, target)),
            self.rules.retarget_exactly(link, key, &target.id),
        ];
        forms.into_iter().flatten().find(leads_there).ok_or_else(|| {
            let message =
                format!("A link to {} cannot be written so that it leads there", target.id);
            let hint = "Choose a title or folder without `[`, `]`, `|` or `#`.";
            Error::new(ErrorKind::UnsafeEdit, message, hint)
        })
    }

    /// Whether a link with these keys leads to `target`, once the moved page has left its place.
    fn will_lead_to(&self, names: &[String], target: &PageRef) -> bool {
        let own = self.rules.page_keys(target);
        let names_another = |name: &String| {
            let mut named = self.pages.named(LinkKey::new(name));
            named.any(|page| page.id != *self.from && page.id != target.id)
        };
        let deciding = names.iter().find(|name| own.contains(name) || names_another(name));
        deciding.is_some_and(|name| !names_another(name))
    }
}
