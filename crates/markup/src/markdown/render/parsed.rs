//! The parser's events for a page, with what is needed to find a builder's own syntax among them.

use std::ops::Range;

use foldhash::HashMap;
use pulldown_cmark::{BrokenLink, Event, Parser, Tag};

use crate::markdown::indentation::lines;
use crate::markdown::options::Markdown;
use crate::markdown::parser::{OPTIONS, Spans};
use crate::markdown::source::Source;
use crate::render::context::Context;
use crate::sphinx::fold_name;
use crate::{Link, LinkRole, LinkStyle};

/// Unless it is said otherwise, an offset is one in the parser's text.
pub(super) struct Parsed<'a> {
    pub context: &'a Context<'a>,
    pub source: &'a Source<'a>,
    pub markdown: Markdown,
    pub text: &'a str,
    pub events: Vec<(Event<'a>, Range<usize>)>,
    /// Code, math and HTML comments.
    pub code: Spans,
    /// The link of each `[label]: destination` that counts, by its folded label.
    pub definitions: HashMap<String, &'a Link>,
}

impl<'a> Parsed<'a> {
    pub fn new(context: &'a Context<'a>, source: &'a Source<'a>, markdown: Markdown) -> Self {
        let all = context.survey.links.iter().chain(&context.survey.templated);
        let definitions: HashMap<String, &Link> = all
            .filter(|link| link.role != LinkRole::Unused)
            .filter_map(|link| {
                Some((fold_name(&context.page[defined_label(context.page, link)?]), link))
            })
            .collect();
        // The parser knows no definition whose destination is a template, or that lies around a fence.
        let define = |asked: BrokenLink<'a>| {
            definitions
                .get(&fold_name(&asked.reference))
                .map(|link| ((*link.target).into(), "".into()))
        };
        let text = &*source.text;
        let parser = Parser::new_with_broken_link_callback(text, OPTIONS, Some(define));
        let events: Vec<_> = parser.into_offset_iter().collect();
        let mut code = Spans::default();
        for (event, span) in &events {
            match event {
                Event::Code(_)
                | Event::InlineMath(_)
                | Event::DisplayMath(_)
                | Event::Start(Tag::CodeBlock(_)) => code.add(span.clone()),
                Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock) => {
                    let html = &text[span.clone()];
                    if let Some(start) = html.find("<!--") {
                        let end = html[start..].find("-->").map_or(html.len(), |at| start + at + 3);
                        code.add(span.start + start..span.start + end);
                    }
                }
                _ => {}
            }
        }
        Self { context, source, markdown, text, events, code, definitions }
    }

    /// The place in the parser's text of a span of the page.
    pub fn place(&self, span: &Range<usize>) -> Range<usize> {
        self.source.position(span.start)..self.source.position(span.end)
    }

    /// The links whose targets start in `span`.
    pub fn links_in(&self, span: Range<usize>) -> &'a [Link] {
        self.context.links_in(self.source.span(span))
    }

    /// Each line outside code, without its indentation, the markers of quotes, and blanks at its end.
    pub fn lines(&self) -> impl Iterator<Item = (Range<usize>, &'a str)> {
        lines(self.text).filter_map(|(start, line)| {
            let (content, end) = (line.trim_start_matches([' ', '\t', '>']), start + line.len());
            let (start, content) = (end - content.len(), content.trim_end());
            (!content.is_empty() && !self.code.contains(start))
                .then_some((start..start + content.len(), content))
        })
    }
}

/// The place in the page of the label, if the link is the destination of a definition.
pub(super) fn defined_label(page: &str, link: &Link) -> Option<Range<usize>> {
    const LONGEST_LABEL: usize = 999;
    let before = &page[..link.target_span.start];
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(LONGEST_LABEL))..];
    let up_to_destination = match link.style {
        LinkStyle::Markdown | LinkStyle::Liquid => near.trim_end_matches('<'),
        LinkStyle::Ref => &near[..near.rfind("{{")?],
        _ => return None,
    };
    let up_to_bracket = up_to_destination.trim_end().strip_suffix("]:")?;
    let start = before.len() - near.len();
    Some(start + up_to_bracket.rfind('[')? + 1..start + up_to_bracket.len())
}

/// The value of `name="value"` among the attributes of a tag, or the arguments of a shortcode.
pub(super) fn attribute<'t>(tag: &'t str, name: &str) -> Option<&'t str> {
    tag.match_indices(name).find_map(|(at, _)| {
        let is_word = at == 0 || tag[..at].ends_with(char::is_whitespace);
        let value = tag[at + name.len()..].strip_prefix('=').filter(|_| is_word)?;
        let value = value.trim_start_matches('{');
        let quote = value.chars().next().filter(|first| ['"', '\''].contains(first))?;
        value[1..].split(quote).next()
    })
}
