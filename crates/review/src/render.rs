//! A page as its readers see it, with its links and pictures as the wiki's own graph follows them.

mod highlight;
mod sanitise;

use std::cell::Cell;
use std::collections::HashMap;
use std::ops::Range;

use wikismith_markup::render::{Extent, Followed, Resolver, Target, fragment};
use wikismith_markup::{Link, Outline, Reach, Survey, Syntax};
use wikismith_wiki::{LandedLink, Landing, PageId, Result, Wiki, is_picture};

use self::highlight::Highlighter;
use crate::visit::Visit;

/// These limits also end a circle of embeds.
const DEEPEST_EMBED: usize = 3;
const MOST_EMBEDS: usize = 50;
const EMBEDDED_BYTES: usize = 1 << 20;

/// Renders the texts of one view, which share its limits.
pub struct Renderer<'a> {
    visit: &'a Visit,
    wiki: &'a Wiki,
    highlighter: Highlighter,
    embeds_left: Cell<usize>,
    embedded_bytes_left: Cell<usize>,
}

/// Whether a text is the one that its page has now.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Age {
    Current,
    /// It was, or it is proposed, together with pages that may differ from those in the wiki.
    Other,
}

/// One text of a page, with where its links lead.
pub struct Document<'a> {
    renderer: &'a Renderer<'a>,
    syntax: Syntax,
    text: &'a str,
    age: Age,
    survey: Survey,
    /// By the start of each link's target.
    links: HashMap<usize, LandedLink>,
    depth: usize,
}

impl<'a> Renderer<'a> {
    pub fn new(visit: &'a Visit, wiki: &'a Wiki) -> Self {
        Self {
            visit,
            wiki,
            highlighter: Highlighter::default(),
            embeds_left: Cell::new(MOST_EMBEDS),
            embedded_bytes_left: Cell::new(EMBEDDED_BYTES),
        }
    }

    pub fn document(
        &'a self,
        id: &PageId,
        syntax: Syntax,
        text: &'a str,
        age: Age,
    ) -> Result<Document<'a>> {
        let survey = syntax.survey(text);
        let links = self.wiki.landings(id, text, &survey.links)?.into_iter();
        let links = links.map(|one| (one.link.target_span.start, one)).collect();
        Ok(Document { renderer: self, syntax, text, age, survey, links, depth: 0 })
    }
}

impl Document<'_> {
    /// The text is someone else's input, so all of the result is sanitised.
    pub fn html(&self, extent: Extent) -> String {
        sanitise::clean(&self.syntax.render(self.text, &self.survey, extent, self))
    }

    fn target(&self, LandedLink { written, landing, .. }: &LandedLink) -> Target {
        let visit = self.renderer.visit;
        match landing {
            Landing::Page { page, anchor } => {
                let place = anchor.as_ref().map(|anchor| fragment(&anchor.id)).unwrap_or_default();
                let heading = anchor
                    .as_ref()
                    .map(|anchor| anchor.heading.as_ref().unwrap_or(written).clone());
                let url = format!("{}{place}", visit.url("page").with("id", &page.id));
                Target::Page { url, title: heading.unwrap_or_else(|| page.title.clone()) }
            }
            Landing::File(path) => Target::File {
                url: visit.url("file").with("path", path).to_string(),
                is_picture: is_picture(path),
            },
            Landing::Broken { .. } if self.age == Age::Other => {
                Target::Unknown { cause: format!("the wiki has no {written} just now") }
            }
            Landing::Broken { cause, page } => {
                let url = match page {
                    Some(id) => visit.url("page").with("id", id),
                    None => visit.url("page").with("id", written).with("missing", 1),
                };
                Target::Broken { url: url.to_string(), cause: cause.clone() }
            }
            Landing::Elsewhere(cause) => Target::Unknown { cause: (*cause).to_owned() },
        }
    }
}

/// What an embed shows of `text`: all of it, the section of a heading, or the block of another anchor.
fn embedded_span(
    text: &str,
    syntax: Syntax,
    anchor: Option<&wikismith_markup::Anchor>,
) -> Range<usize> {
    match anchor {
        None => 0..text.len(),
        Some(anchor) if anchor.section_start.is_some() => {
            let outline = Outline::parse(text, syntax);
            outline.span(outline.section_at(anchor.offset), Reach::Subsections)
        }
        Some(anchor) => anchor.offset..anchor.offset + 1,
    }
}

impl Resolver for Document<'_> {
    fn follow(&self, link: &Link) -> Option<Followed> {
        let landed = self.links.get(&link.target_span.start)?;
        Some(Followed { written: landed.written.clone(), target: self.target(landed) })
    }

    /// A page that cannot be read is only linked to, and its own view says why.
    fn embed(&self, link: &Link) -> Option<String> {
        let (renderer, landed) = (self.renderer, self.links.get(&link.target_span.start)?);
        let Landing::Page { page, anchor } = &landed.landing else { return None };
        if landed.names_other_part || self.depth == DEEPEST_EMBED {
            return None;
        }
        renderer.embeds_left.set(renderer.embeds_left.get().checked_sub(1)?);
        let page = renderer.wiki.read(&page.id).ok()?;
        let bytes_left = renderer.embedded_bytes_left.get().checked_sub(page.text.len());
        let is_itself = page.text == self.text && anchor.is_none();
        renderer.embedded_bytes_left.set(bytes_left.filter(|_| !is_itself)?);
        let inner = renderer.document(&page.id, page.syntax, &page.text, self.age).ok()?;
        let inner = Document { depth: self.depth + 1, ..inner };
        // It is cleaned by itself, so that a tag which it leaves open ends with it.
        Some(inner.html(match anchor {
            // A link to this page may name a place in what it includes.
            None if link.style.is_include() && self.age == Age::Current => Extent::Whole,
            _ => Extent::Part(embedded_span(&page.text, page.syntax, anchor.as_ref())),
        }))
    }

    fn highlight(&self, language: &str, code: &str) -> Option<String> {
        self.renderer.highlighter.html(language, code)
    }
}
