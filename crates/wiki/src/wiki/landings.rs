//! Where a reader lands who follows each link of a page. It is lint's verdict, with the very place.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use wikismith_markup::{Anchor, Link, LinkRole, Outline, Syntax};

use super::Wiki;
use crate::indexed_page::LinkRef;
use crate::links::faults::{INCLUDE_DEPTH, Verdict};
use crate::links::graph::{CatalogGraph, Graph, Resolution};
use crate::links::partials::Partials;
use crate::{Catalog, IndexedPage, LinkRules, PageId, PageRef, Result, TargetKind};

const OUT_OF_SCOPE: &str = "its target is outside the pages that you may see";

#[derive(Debug, Clone)]
pub enum Landing {
    /// `anchor` is the place in it that the link names, if it names one. Its `heading` is the plain
    /// text of the heading that it is, or that it stands just above.
    Page { page: PageRef, anchor: Option<Anchor> },
    /// The path from the wiki's top of a file or a folder, which may lie beside the wiki.
    File(String),
    /// `page` is the one that it finds all the same, as a link with a wrong anchor does.
    Broken { cause: String, page: Option<PageId> },
    /// It is not known to be broken, but has no place in this wiki.
    Elsewhere(&'static str),
}

#[derive(Debug, Clone)]
pub struct LandedLink {
    pub link: Link,
    /// Its target as it is written, without any label.
    pub written: String,
    /// Whether it names only some lines of its target, or a place that was not found.
    pub names_other_part: bool,
    pub landing: Landing,
}

/// An anchor that a link names, which is looked for once the catalog is free again.
struct Wanted {
    fragment: String,
    /// The page that the link finds, and then those that it includes.
    pages: Vec<PageRef>,
    /// Whether the first shows all of the others in place. If not, a reader is led to the one with the anchor.
    is_whole: bool,
}

/// The anchors of a page, and for each the text that a link to it shows.
#[derive(Default)]
struct Places {
    anchors: Vec<Anchor>,
    titles: Vec<Option<String>>,
}

impl Places {
    fn of(syntax: Syntax, text: &str) -> Self {
        let (anchors, outline) = (syntax.survey(text).anchors, Outline::parse(text, syntax));
        let title = |anchor: &Anchor| {
            let heading = outline.heading(outline.section_at(anchor.offset));
            (anchor.offset < heading.end && heading.level > 0)
                .then(|| heading.text.trim().to_owned())
        };
        Self { titles: anchors.iter().map(title).collect(), anchors }
    }
}

impl Wiki {
    /// Follows those of `links` that stay in the wiki. They stand in the page `from`, which has or
    /// had this `text`. It is empty for a wiki without a catalog.
    pub fn landings(&self, from: &PageId, text: &str, links: &[Link]) -> Result<Vec<LandedLink>> {
        let Ok(catalog) = self.catalog() else { return Ok(Vec::new()) };
        let rules = catalog.rules();
        let landed = self.without_anchors(catalog, &catalog.entry_for(from, text), links)?;
        let mut anchors = HashMap::from([(from.clone(), Places::of(self.syntax_for(from)?, text))]);
        let with_anchor = |(mut one, wanted): (LandedLink, Option<Wanted>)| {
            if let Some(wanted) = wanted {
                match self.find_anchor(rules, wanted, &mut anchors)? {
                    Some(landing) => one.landing = landing,
                    None => one.names_other_part = true,
                }
            }
            Ok(one)
        };
        landed.into_iter().map(with_anchor).collect()
    }

    fn without_anchors(
        &self,
        catalog: &Catalog,
        own: &IndexedPage,
        links: &[Link],
    ) -> Result<Vec<(LandedLink, Option<Wanted>)>> {
        let (rules, pages) = (catalog.rules(), catalog.pages()?);
        let graph = CatalogGraph::new(&pages, self.files());
        let may_be_partial = !graph.is_built(own) || rules.listing().is_some();
        let reader = may_be_partial
            .then(|| Partials::in_catalog(rules, &graph).reader_of(&own.id))
            .flatten();
        let land = |link: &Link| {
            let mut parsed = rules.parse_link(own.node(), link)?;
            if let Some(reader) =
                reader.filter(|_| !link.style.is_include() && parsed.kind != TargetKind::OwnPage)
            {
                parsed = rules.parse_link(reader.node(), link).unwrap_or(parsed);
            }
            let known = LinkRef::new(link, parsed);
            let (landing, wanted) = self.landing(rules, &graph, (own, &known))?;
            let names_other_part = known.parsed.part.is_some();
            Some((
                LandedLink { link: link.clone(), written: known.target, names_other_part, landing },
                wanted,
            ))
        };
        Ok(links.iter().filter_map(land).collect())
    }

    /// `None` for what turns out to be no reference.
    fn landing(
        &self,
        rules: &dyn LinkRules,
        graph: &dyn Graph,
        (from, link): (&IndexedPage, &LinkRef),
    ) -> Option<(Landing, Option<Wanted>)> {
        let end = graph.follow(from, &link.parsed);
        let verdict = Verdict::of(rules, graph, (from, link), &end);
        let landing = match (&end, verdict) {
            (Resolution::Page { entry, .. }, _) if !self.permissions.sees(&entry.id) => {
                Landing::Elsewhere(OUT_OF_SCOPE)
            }
            (Resolution::File { path, .. }, _) if !self.permissions.sees(path) => {
                Landing::Elsewhere(OUT_OF_SCOPE)
            }
            (_, Verdict::Broken(fault)) => {
                let page = if let Resolution::Page { entry, .. } = end {
                    Some(entry.id.clone())
                } else {
                    None
                };
                Landing::Broken { cause: fault.cause(&self.permissions), page }
            }
            (Resolution::Page { entry, key, .. }, _) => {
                let wanted = link.parsed.anchor(*key).map(|fragment| {
                    // What embeds a place needs the offset of that in the very page.
                    let pages = if link.role == LinkRole::Embed {
                        vec![*entry]
                    } else {
                        with_included(graph, entry)
                    };
                    let mut links = pages.iter().flat_map(|page| page.links.iter());
                    Wanted {
                        is_whole: !links
                            .any(|link| link.brings_text() && link.parsed.part.is_some()),
                        fragment: fragment.to_owned(),
                        pages: pages.into_iter().map(IndexedPage::to_ref).collect(),
                    }
                });
                return Some((Landing::Page { page: entry.to_ref(), anchor: None }, wanted));
            }
            (Resolution::File { path, .. }, _) => Landing::File(path.clone()),
            (Resolution::Missing, Verdict::Good) => {
                Landing::Elsewhere("the site's builder makes its target")
            }
            (Resolution::Missing, Verdict::Unchecked(doubt)) => Landing::Elsewhere(doubt.cause()),
            (Resolution::Missing, Verdict::NoReference) => return None,
        };
        Some((landing, None))
    }

    /// `known` has the anchors of the pages that have been read so far.
    fn find_anchor(
        &self,
        rules: &dyn LinkRules,
        Wanted { fragment, pages, is_whole }: Wanted,
        known: &mut HashMap<PageId, Places>,
    ) -> Result<Option<Landing>> {
        // A repository's host spells ids in its own way.
        let letters = |id: &str| id.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        for page in &pages {
            let Places { anchors, titles } = match known.entry(page.id.clone()) {
                Entry::Occupied(read) => read.into_mut(),
                Entry::Vacant(place) => {
                    let text = self.pages().text(&page.id)?;
                    place.insert(
                        text.map(|(syntax, text)| Places::of(syntax, &text)).unwrap_or_default(),
                    )
                }
            };
            let last = fragment.rsplit('#').next().unwrap_or_default();
            let position = rules
                .find_anchor(anchors, &fragment)
                .or_else(|| rules.find_anchor(anchors, last))
                .or_else(|| anchors.iter().position(|anchor| letters(&anchor.id) == letters(last)));
            if let Some(position) = position {
                let page = if is_whole { &pages[0] } else { page }.clone();
                return Ok(Some(Landing::Page {
                    page,
                    anchor: Some(Anchor {
                        heading: titles[position].clone(),
                        ..anchors[position].clone()
                    }),
                }));
            }
        }
        Ok(None)
    }
}

/// A page, and then all whose text it takes in.
fn with_included<'a>(graph: &'a dyn Graph, page: &'a IndexedPage) -> Vec<&'a IndexedPage> {
    let (mut all, mut done) = (vec![page], 0);
    for _ in 0..INCLUDE_DEPTH {
        let mut next: Vec<_> = all[done..].iter().flat_map(|one| graph.included_by(one)).collect();
        next.retain(|one| all.iter().all(|other| other.id != one.id));
        done = all.len();
        all.append(&mut next);
    }
    all
}
