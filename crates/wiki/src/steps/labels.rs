//! Keeping the references by name of reStructuredText true. One such as `` `Heading`_ `` finds only
//! a heading of its own page that has no namesake. Where a step would end that, it becomes a `:ref:`.

use std::collections::HashSet;
use std::sync::Arc;

use wikismith_markup::rst::{LocalReference, with_site_references};
use wikismith_markup::sphinx::fold_name;
use wikismith_markup::{Syntax, docutils_id};

use crate::{Draft, LinkKey, Page, Pages, Result, label_key};

/// A label for a place in `page` that neither it nor any stored page has.
pub(super) fn free_label(pages: &Pages, page: &Page, anchor: &str) -> String {
    let wanted =
        Some(docutils_id(&format!("{} {anchor}", page.id))).filter(|name| !name.is_empty());
    let wanted = wanted.unwrap_or_else(|| "page".to_owned());
    let numbered = (2..).map(|number| format!("{wanted}-{number}"));
    let is_free = |name: &String| {
        pages.named(LinkKey::new(&label_key(name))).next().is_none()
            && !page.text.contains(&format!(".. _{name}:"))
    };
    std::iter::once(wanted.clone()).chain(numbered).find(is_free).unwrap_or_default()
}

/// The names of the headings of a text.
pub(super) fn heading_names(syntax: Syntax, text: &str) -> HashSet<String> {
    let headings = if syntax == Syntax::Rst { syntax.headings(text) } else { Vec::new() };
    headings.iter().map(|heading| fold_name(&heading.text)).collect()
}

/// Writes the chosen references of the page as `:ref:`, and returns the page as the draft then has it.
pub(super) fn pin(
    draft: &mut Draft<'_>,
    page: &Arc<Page>,
    is_chosen: &dyn Fn(&LocalReference<'_>) -> bool,
) -> Result<Arc<Page>> {
    if page.syntax != Syntax::Rst || !draft.wiki.catalog()?.rules().has_labels() {
        return Ok(Arc::clone(page));
    }
    let pages = draft.wiki.catalog()?.pages()?;
    let text =
        with_site_references(&page.text, is_chosen, &|anchor| free_label(&pages, page, anchor));
    drop(pages);
    if text == page.text {
        return Ok(Arc::clone(page));
    }
    draft.set_text(&page.id, text);
    draft.read(&page.id)
}

/// Prepares for the heading `old` to get the text `new`, which another one may have already.
pub(super) fn before_rename(
    draft: &mut Draft<'_>,
    page: &Arc<Page>,
    [old, new]: [&str; 2],
) -> Result<Arc<Page>> {
    let names = [old, new].map(fold_name);
    if names[0] == names[1] || !heading_names(page.syntax, &page.text).contains(&names[1]) {
        return Ok(Arc::clone(page));
    }
    pin(draft, page, &|reference| names.iter().any(|name| name == reference.name))
}
