//! The links of one page, written again for a move.

use wikismith_index::{Index, Key};
use wikismith_markup::{Link, LinkStyle, Splice, markdown, splice};

use crate::catalog::keys;
use crate::{Error, ErrorKind, LinkRules, Page, PageId, PageRef, Result, Wiki};

impl Wiki {
    /// The text that `page` needs once `from`, which it may be itself, has moved.
    pub(crate) fn relinked(&self, page: &Page, from: &PageId, to: &PageRef) -> Result<String> {
        let catalog = self.store.catalog()?;
        let (index, rules) = (catalog.index(), catalog.rules());
        let home = if page.id == *from { &to.id } else { &page.id };
        let rebased = |link: &Link| {
            let span = (link.style == LinkStyle::Markdown).then(|| link.target_span.clone())?;
            Some(Splice { text: rules.rebase(&page.id, home, &page.text[span.clone()])?, span })
        };
        let survey = markdown::survey(&page.text);
        let mut splices: Vec<Splice> = survey.images.iter().filter_map(rebased).collect();
        for link in survey.links {
            let Some((key, target)) = follow(&index, rules, &page.id, &link) else {
                splices.extend(rebased(&link));
                continue;
            };
            let target = if target.id == *from {
                to.clone()
            } else if *home != page.id
                && follow(&index, rules, home, &link).is_none_or(|(_, now)| now.id != target.id)
            {
                target
            } else {
                continue;
            };
            let leads_there = |repair: &Splice| {
                let source = &splice(&page.text[link.span.clone()], &[within(repair, &link)]);
                let repaired = markdown::survey(source).links.pop();
                repaired.is_some_and(|new| {
                    will_lead_to(&index, rules, &rules.link_keys(home, &new), from, &target)
                })
            };
            let forms = [
                Some(rules.retarget(home, &link, &key, &target)),
                rules.retarget_exactly(&link, &key, &target.id),
            ];
            let Some(repair) = forms.into_iter().flatten().find(leads_there) else {
                let message =
                    format!("A link to {} cannot be written so that it leads there", target.id);
                return Err(Error::new(
                    ErrorKind::UnsafeEdit,
                    message,
                    "Choose a title or folder without `[`, `]`, `|` or `#`.",
                ));
            };
            splices.push(repair);
        }
        splices.sort_by_key(|repair| repair.span.start);
        splices.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        rules.after_move(splice(&page.text, &splices), from, to, page.id == *from)
    }
}

fn follow(
    index: &Index,
    rules: &dyn LinkRules,
    from: &PageId,
    link: &Link,
) -> Option<(String, PageRef)> {
    let mut names = rules.link_keys(from, link);
    let (at, target) = index.resolve(&keys(&names))?;
    Some((names.swap_remove(at), PageRef::from(&**target)))
}

/// A splice of the page as one of the link alone.
fn within(repair: &Splice, link: &Link) -> Splice {
    Splice {
        span: repair.span.start - link.span.start..repair.span.end - link.span.start,
        text: repair.text.clone(),
    }
}

/// Whether a link with these keys leads to `target`, once the page `moved` has left its place.
fn will_lead_to(
    index: &Index,
    rules: &dyn LinkRules,
    names: &[String],
    moved: &PageId,
    target: &PageRef,
) -> bool {
    let own = rules.page_keys(target);
    let is_rivals = |name: &String| {
        index
            .named(Key::new(name))
            .any(|page| page.id != moved.as_str() && page.id != target.id.as_str())
    };
    names
        .iter()
        .find(|name| own.contains(name) || is_rivals(name))
        .is_some_and(|name| !is_rivals(name))
}
