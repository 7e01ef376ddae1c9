//! Markdown as HTML.
//!
//! The parser reads the page as it does for the outline. What a builder adds to CommonMark is found
//! as [`Overlays`]: spans that are shown as some HTML in place of their text. None lies in code.

mod boxes;
mod components;
mod inline;
mod links;
mod overlay;
mod parsed;
mod sphinx;
mod templates;
mod writer;

use std::ops::Range;

use self::overlay::Overlays;
use self::parsed::Parsed;
use super::options::{Extension, Markdown};
use super::source::Source;
use crate::render::context::Context;

/// Fences that hold Markdown are looked into as far as this many lie within each other.
const DEEPEST: usize = 8;

/// The Markdown in `span` of the context's page.
pub(crate) fn render(context: &Context<'_>, span: Range<usize>, markdown: Markdown) -> String {
    render_at(context, span, markdown, 0)
}

fn render_at(
    context: &Context<'_>,
    span: Range<usize>,
    markdown: Markdown,
    depth: usize,
) -> String {
    let source = Source::with_all_prose(&context.page[..span.end], span.start, markdown);
    let parsed = Parsed::new(context, &source, markdown);
    let inner = |span: Range<usize>| match depth {
        DEEPEST.. => context.code("", &context.page[span]),
        _ => render_at(context, span, markdown, depth + 1),
    };
    // Of two that start at one place, the one that was added first counts.
    let mut overlays = Overlays::default();
    links::add(&mut overlays, &parsed);
    match markdown.extension {
        Extension::Mdx => components::add(&mut overlays, &parsed, &inner),
        Extension::VitePress => components::add_tags(&mut overlays, &parsed),
        Extension::Shortcodes => templates::add_shortcodes(&mut overlays, &parsed),
        Extension::Liquid => templates::add_liquid(&mut overlays, &parsed),
        Extension::Myst => sphinx::add(&mut overlays, &parsed, &inner),
        _ => {}
    }
    boxes::add(&mut overlays, &parsed);
    inline::add(&mut overlays, &parsed);
    writer::write(&parsed, overlays)
}
