//! Writing a new link, the way that the wiki's other links are written.

use wikismith_markup::{Link, LinkRole, LinkStyle, Syntax};

use crate::links::graph::{CatalogGraph, Graph, Resolution};
use crate::links::overlay::{ChangedPage, Overlay};
use crate::links::relink::Relinker;
use crate::{
    Change, Destination, Error, ErrorKind, IfMissing, Page, Place, Result, Spelling, Wiki,
};

/// How many pages are asked which style of link is usual.
const SAMPLE: usize = 200;

/// The source of a link in `from` to the page `to`, which is not saved yet.
pub(super) fn link_to(wiki: &Wiki, from: &Page, to: &Page) -> Result<String> {
    let link = match &wiki.conventions().served_links {
        Some(rules) => rules.new_link(from, to),
        None => link_by_rules(wiki, from, to)?,
    };
    link.ok_or_else(|| {
        let message = format!("No link to {} can be written in {}", to.id, from.id);
        Error::new(ErrorKind::UnsafeEdit, message, "Choose a title without `[`, `]`, `|` or `#`.")
    })
}

fn link_by_rules(wiki: &Wiki, from: &Page, to: &Page) -> Result<Option<String>> {
    let catalog = wiki.catalog()?;
    let place = Place { id: to.id.clone(), title: to.title.clone(), file: to.file.clone() };
    let new = catalog.entry_after(&Change::Create { page: place, text: to.text.clone() });
    let changed = [ChangedPage { old: None, new }];
    let own = catalog.entry_for(&from.id, &from.text);
    let pages = catalog.pages()?;
    let before = CatalogGraph::new(&pages, wiki.files());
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
        let links = usual.iter().flat_map(|page| page.links.iter());
        links
            .filter(|link| link.style == style && link.parsed.if_missing == IfMissing::Broken)
            .count()
    };
    // Where the builder is unknown, only a link that is there shows how one has to be written.
    let others = pages.entries().take(SAMPLE).map(|entry| &**entry);
    let models = std::iter::once(&own).chain(others).filter(|_| catalog.rules().trusts_guesses());
    let model = models.flat_map(|page| page.links.iter().map(move |link| (page, link))).find_map(
        |(page, link)| {
            let end = before.follow(page, &link.parsed);
            let leads_to_page = matches!(end, Resolution::Page { key: Some(_), .. });
            let path = link.target.split(['#', '?']).next()?;
            let shows_form =
                link.style == LinkStyle::Markdown && path.contains(char::is_alphanumeric);
            (leads_to_page && shows_form).then(|| (path.to_owned(), end.guess(&link.parsed)))
        },
    );
    let (usual_style, usual_form) = catalog.rules().model_link();
    let mut styles = [usual_style, LinkStyle::Wiki];
    styles.sort_by_key(|style| std::cmp::Reverse(count(*style)));
    if from.syntax == Syntax::Rst {
        styles = [LinkStyle::Doc, LinkStyle::Html];
    }
    let write = |style| {
        // The rules keep the form of the link that they are given.
        let (like, guess) = match style {
            LinkStyle::Wiki => (to.title.clone(), None),
            LinkStyle::Doc => ("page".to_owned(), None),
            _ => model.clone().unwrap_or((usual_form.to_owned(), None)),
        };
        let link = Link {
            style,
            role: LinkRole::Link,
            target_span: 0..like.len(),
            span: 0..like.len(),
            target: like,
        };
        let destination = (Destination::Page(target.node()), guess);
        let as_it_is = relinker
            .leads_to(&link, destination, false)
            .then(|| Spelling::Target(link.target.clone()));
        Some(match (as_it_is.or_else(|| relinker.spell(&link, "", destination))?, style) {
            (Spelling::WholeLink(source), _) => source,
            (Spelling::Target(target), LinkStyle::Wiki) => format!("[[{target}]]"),
            (Spelling::Target(target), LinkStyle::Doc) => format!(":doc:`{target}`"),
            (Spelling::Target(target), LinkStyle::Html) => {
                format!("`{} <{target}>`__", to.title.replace(['`', '<'], ""))
            }
            (Spelling::Target(target), LinkStyle::Liquid) => {
                format!("[{}]({target})", from.syntax.escape(&to.title))
            }
            (Spelling::Target(target), _) => {
                format!("[{}]({})", from.syntax.escape(&to.title), target.replace(' ', "%20"))
            }
        })
    };
    Ok(styles.into_iter().find_map(write))
}
