//! Writing a new link, the way that the wiki's other links are written.

use wikismith_markup::{Link, LinkRole, LinkStyle};

use crate::change::ChangeSet;
use crate::error::{Error, ErrorKind, Result};
use crate::links::files::Files;
use crate::links::graph::CatalogGraph;
use crate::links::overlay::{ChangedPage, Overlay};
use crate::links::relink::Relinker;
use crate::links::rules::{Destination, Spelling};
use crate::page::{Page, PageRef};
use crate::store::Provider;
use crate::wiki::Wiki;

/// How many pages are asked which style of link is usual.
const SAMPLE: usize = 200;

impl Wiki {
    /// The source of a link in `from` to a page that `changes` make.
    pub(super) fn link_to(&self, changes: &ChangeSet, from: &Page, to: &PageRef) -> Result<String> {
        let link = if self.capabilities().backlinks == Provider::Catalog {
            self.link_by_rules(changes, from, to)?
        } else {
            from.syntax.link(to.id.as_str(), &to.title)
        };
        link.ok_or_else(|| {
            let message = format!("No link to {} can be written in {}", to.id, from.id);
            Error::new(
                ErrorKind::UnsafeEdit,
                message,
                "Choose a title without `[`, `]`, `|` or `#`.",
            )
        })
    }

    fn link_by_rules(
        &self,
        changes: &ChangeSet,
        from: &Page,
        to: &PageRef,
    ) -> Result<Option<String>> {
        let catalog = self.backend.catalog()?;
        let (changed, own) =
            (ChangedPage::all(catalog, changes), catalog.entry_for(&from.id, None, &from.text));
        let pages = catalog.pages()?;
        let before = CatalogGraph::new(&pages, Files::new(&*self.backend.store));
        let after = Overlay::new(&before, &changed, &Default::default());
        let Some(target) = after.get(&to.id) else { return Ok(None) };
        let relinker =
            Relinker { rules: catalog.rules(), graph: &after, page: &own, syntax: from.syntax };
        let usual = if own.links.is_empty() {
            pages.entries().take(SAMPLE).map(|entry| &**entry).collect()
        } else {
            vec![&own]
        };
        let count = |style| {
            usual
                .iter()
                .flat_map(|page| page.links.iter())
                .filter(|link| link.style == style)
                .count()
        };
        let mut styles = [LinkStyle::Markdown, LinkStyle::Wiki];
        styles.sort_by_key(|style| std::cmp::Reverse(count(*style)));
        let write = |style| {
            // The rules keep the form of the link that they are given.
            let like =
                if style == LinkStyle::Wiki { to.title.clone() } else { "page.md".to_owned() };
            let link = Link {
                style,
                role: LinkRole::Link,
                target_span: 0..like.len(),
                span: 0..like.len(),
                target: like,
            };
            let destination = Destination::Page(target.node());
            let as_it_is = relinker
                .leads_to(&link, destination, false)
                .then(|| Spelling::Target(link.target.clone()));
            Some(match (as_it_is.or_else(|| relinker.spell(&link, "", destination))?, style) {
                (Spelling::WholeLink(source), _) => source,
                (Spelling::Target(target), LinkStyle::Wiki) => format!("[[{target}]]"),
                (Spelling::Target(target), _) => {
                    format!("[{}]({})", from.syntax.escape(&to.title), target.replace(' ', "%20"))
                }
            })
        };
        Ok(styles.into_iter().find_map(write))
    }
}
