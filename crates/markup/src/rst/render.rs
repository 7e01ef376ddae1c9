//! reStructuredText as HTML. The scanner gives blocks in a row, and their columns tell how they nest.

mod inline;
mod table;

use std::ops::Range;

use self::inline::Prose;
use super::blocks::Block;
use super::document::Document;
use super::inline::Inline;
use super::lines::{column_after, enumerator, field, list_marker, other_marker};
use crate::lines::{self, bom_len, line_end, next_line};
use crate::render::context::Context;
use crate::render::html::{self, dedented};
use crate::render::sphinx::{Layout, directive};
use crate::sphinx::Call;

/// An element that holds further blocks.
struct Open {
    kind: Kind,
    /// The column of the blocks in it. `None` until the first of them has come.
    column: Option<usize>,
    end_tag: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// It has only items, whose markers stand in its column.
    List { item: &'static str },
    /// It ends with its last line that is indented beyond `marker`.
    Indented { marker: usize },
    /// A directive or a footnote, which ends at this offset.
    Explicit { end: usize, holds_table: bool },
}

struct Writer<'a> {
    context: &'a Context<'a>,
    prose: Prose<'a>,
    open: Vec<Open>,
    /// What lies before this offset has been written, or is not to be.
    done: usize,
    html: String,
}

/// The reStructuredText in `span` of the context's page.
pub(crate) fn render(context: &Context<'_>, span: Range<usize>) -> String {
    let document = Document::parse(&context.page[..span.end], span.start);
    let prose = Prose::new(context, &document);
    let mut writer =
        Writer { context, prose, open: Vec::new(), done: span.start, html: String::new() };
    for (position, (block, markup)) in document.blocks.iter().enumerate() {
        let place = place_of(block);
        if place.end > writer.done && context.shows(&place) {
            writer.block(&document, position, block, markup);
        }
    }
    writer.close_while(|_| true);
    writer.html
}

fn place_of(block: &Block<'_>) -> Range<usize> {
    match block {
        Block::Title(title) => title.overline.start..title.underline.end,
        Block::Cell(lines) => lines.first().cloned().unwrap_or_default(),
        Block::Prose { span, .. }
        | Block::Verbatim(span)
        | Block::Table(span)
        | Block::Target { span, .. }
        | Block::Footnote { span, .. }
        | Block::Substitution { span, .. }
        | Block::Directive { span, .. } => span.clone(),
    }
}

fn line_start(page: &str, at: usize) -> usize {
    lines::line_start(page, at).max(bom_len(page))
}

fn width(text: &str) -> usize {
    text.chars().fold(0, column_after)
}

impl Writer<'_> {
    fn block(
        &mut self,
        document: &Document<'_>,
        position: usize,
        block: &Block<'_>,
        markup: &[Inline<'_>],
    ) {
        let (context, place) = (self.context, place_of(block));
        let page = document.page;
        let start = place.start.max(self.done);
        let start = place.end - page[start..place.end].trim_start().len();
        let is_title = matches!(block, Block::Title(_));
        self.enter(
            if is_title { line_start(page, start) } else { start },
            matches!(block, Block::Verbatim(_)),
        );
        match block {
            Block::Title(title) => {
                let at = document
                    .headings
                    .partition_point(|heading| heading.title.start < title.text.start);
                let heading =
                    document.headings.get(at).filter(|heading| heading.title == title.text);
                let level = heading.map_or(6, |heading| heading.level.min(6));
                let text = self.prose.html(std::slice::from_ref(&title.text), markup);
                self.html += &format!("{}{text}</h{level}>\n", context.open_heading(level, place));
            }
            Block::Prose { .. } => self.paragraph(start..place.end, markup),
            Block::Verbatim(_) => {
                let code = dedented(&page[line_start(page, start).max(self.done)..place.end]);
                let language = if code.starts_with(">>>") { "python" } else { "" };
                self.html += &(context.anchors_before(place.end) + &context.code(language, &code));
            }
            Block::Table(span) => {
                self.html += &context.anchors_before(place.end);
                self.html +=
                    &table::html(&self.prose, span.clone(), &document.blocks[position + 1..]);
                self.done = place.end;
            }
            Block::Directive { call, .. } => self.directive(call, place.end),
            Block::Footnote { label, .. } => {
                let anchors = context.anchors_before(line_end(page, start));
                self.html +=
                    &format!("<div class=\"footnote\">{anchors}<sup>{}</sup>", html::text(label));
                self.push(Kind::Explicit { end: place.end, holds_table: false }, None, "</div>");
            }
            Block::Substitution { .. } | Block::Target { .. } => self.done = place.end,
            Block::Cell(_) => {}
        }
    }

    fn directive(&mut self, call: &Call, end: usize) {
        let context = self.context;
        self.html += &context.anchors_before(call.content.start);
        if call.name == "parsed-literal" {
            self.html += &context.code("", &dedented(&context.page[call.content.clone()]));
            self.done = end;
            return;
        }
        match directive(context, call) {
            Layout::Whole(html) => {
                (self.html, self.done) = (std::mem::take(&mut self.html) + &html, end)
            }
            Layout::Around { open, body_start } => {
                self.html += &open;
                self.done = body_start;
                self.push(
                    Kind::Explicit { end, holds_table: call.name == "list-table" },
                    None,
                    "</div>",
                );
            }
        }
    }

    fn paragraph(&mut self, span: Range<usize>, markup: &[Inline<'_>]) {
        let page = self.context.page;
        // The `::` before a literal block shows as one colon after a word, and otherwise not at all.
        let end = match page[span.clone()].strip_suffix("::") {
            Some(text) if text.is_empty() || text.ends_with(char::is_whitespace) => {
                span.start + text.trim_end().len()
            }
            Some(_) => span.end - 1,
            None => span.end,
        };
        let below = &page[next_line(page, span.end)..];
        let indent =
            |line: &str| width(&line[..line.len() - line.trim_start_matches([' ', '\t']).len()]);
        let is_term = !page[span.clone()].contains('\n')
            && !below[..line_end(below, 0)].trim().is_empty()
            && indent(below) > width(&page[line_start(page, span.start)..span.start]);
        let text = self.prose.html(std::slice::from_ref(&(span.start..end)), markup);
        if !text.is_empty() {
            let (anchors, class) = (
                self.context.anchors_before(span.end),
                if is_term { " class=\"term\"" } else { "" },
            );
            self.html += &format!("<p{class}>{anchors}{text}</p>\n");
        }
    }

    /// Closes and opens elements, so that the block at `start` comes to lie in the right ones.
    fn enter(&mut self, start: usize, is_literal: bool) {
        let page = self.context.page;
        let line = &page[line_start(page, start)..line_end(page, start)];
        let before = start - line_start(page, start);
        let mut at = (line.len() - line.trim_start().len()).min(before);
        let column = width(&line[..at]);
        let starts_item = at < before && list_marker(&line[at..], true).is_some();
        self.close_ended(start, column, starts_item);
        while let Some(length) =
            list_marker(&line[at..], true).filter(|length| at + length <= before)
        {
            self.open_item(
                width(&line[..at]),
                enumerator(&line[at..]).is_some(),
                width(&line[..at + length]),
            );
            at += length;
        }
        if let Some(length) = other_marker(&line[at..]).filter(|length| at + length <= before) {
            let name = field(&line[at..])
                .map_or(line[at..at + length].trim_matches([' ', '|']), |(name, _)| name);
            if !name.is_empty() {
                self.html += &format!(
                    "<p class=\"term\">{}</p><div class=\"definition\">",
                    html::text(name)
                );
                self.push(Kind::Indented { marker: width(&line[..at]) }, None, "</div>");
            }
        } else if at == before && !starts_item && !is_literal {
            self.indent_to(column);
        }
    }

    fn close_ended(&mut self, start: usize, column: usize, starts_item: bool) {
        let ended = self.open.iter().position(|open| match open.kind {
            Kind::Explicit { end, .. } => end <= start,
            Kind::Indented { marker } => column <= marker,
            Kind::List { .. } => {
                open.column.is_some_and(|own| column < own || column == own && !starts_item)
            }
        });
        let mut excess = ended.map_or(0, |position| self.open.len() - position);
        self.close_while(|_| excess.checked_sub(1).inspect(|left| excess = *left).is_some());
    }

    /// A block that lies deeper than its neighbours is a definition or a quote.
    fn indent_to(&mut self, column: usize) {
        let own = self.open.last_mut().map_or(0, |open| *open.column.get_or_insert(column));
        if column > own {
            self.html += "<div class=\"definition\">";
            self.push(Kind::Indented { marker: own }, Some(column), "</div>");
        }
    }

    /// The rows and cells of a `list-table` are items too.
    fn open_item(&mut self, marker: usize, is_numbered: bool, column: usize) {
        let kinds = || self.open.iter().rev().map(|open| open.kind);
        if !matches!(kinds().next(), Some(Kind::List { .. })) {
            let (tag, end_tag, item) = match (kinds().next(), kinds().nth(1)) {
                (Some(Kind::Explicit { holds_table: true, .. }), _) => {
                    ("<table>", "</table>", "tr")
                }
                (_, Some(Kind::List { item: "tr" })) => ("", "", "td"),
                _ if is_numbered => ("<ol>", "</ol>", "li"),
                _ => ("<ul>", "</ul>", "li"),
            };
            self.html += tag;
            self.push(Kind::List { item }, Some(marker), end_tag);
        }
        let (tag, end_tag) = match self.open.last().map(|open| open.kind) {
            Some(Kind::List { item: "tr" }) => ("<tr>", "</tr>"),
            Some(Kind::List { item: "td" }) => ("<td>", "</td>"),
            _ => ("<li>", "</li>"),
        };
        self.html += tag;
        self.push(Kind::Indented { marker }, Some(column), end_tag);
    }

    fn push(&mut self, kind: Kind, column: Option<usize>, end_tag: &'static str) {
        self.open.push(Open { kind, column, end_tag });
    }

    fn close_while(&mut self, mut is_ended: impl FnMut(&mut Open) -> bool) {
        while let Some(open) = self.open.pop_if(&mut is_ended) {
            self.html += open.end_tag;
        }
    }
}
