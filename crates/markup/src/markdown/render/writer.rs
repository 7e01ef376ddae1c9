//! Writing the parser's events as HTML, with the overlays in their places.

use std::iter::Peekable;
use std::ops::Range;
use std::vec::IntoIter;

use foldhash::HashSet;
use pulldown_cmark::{CodeBlockKind, CowStr, Event, LinkType, Tag, TagEnd};

use super::overlay::{Overlay, Overlays, Piece};
use super::parsed::{Parsed, attribute};
use crate::markdown::options::Extension;
use crate::render::html::{self, fragment};
use crate::render::sphinx::caption;
use crate::sphinx::fold_name;
use crate::{Link, LinkStyle};

/// What lies deeper is shown as its source, since a browser takes quadratic time over deep HTML.
const DEEPEST_BLOCK: usize = 100;

type Located<'a> = (Event<'a>, Range<usize>);

/// A paragraph is opened only for text, since an overlay may stand for all of it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Paragraph {
    Outside,
    Waiting { end: usize },
    Open { end: usize },
}

/// The items of one list may be real ones and boxes in turn.
struct List {
    first_number: Option<u64>,
    is_open: bool,
}

struct Writer<'a> {
    parsed: &'a Parsed<'a>,
    overlays: Peekable<IntoIter<Overlay>>,
    boxed: HashSet<usize>,
    /// The end of the last overlay that was written.
    covered_until: usize,
    paragraph: Paragraph,
    is_in_title: bool,
    lists: Vec<List>,
    out: Vec<Event<'a>>,
}

pub(super) fn write<'a>(parsed: &'a Parsed<'a>, mut overlays: Overlays) -> String {
    let mut writer = Writer {
        parsed,
        overlays: overlays.take_sorted().into_iter().peekable(),
        boxed: overlays.boxed,
        covered_until: 0,
        paragraph: Paragraph::Outside,
        is_in_title: false,
        lists: Vec::new(),
        out: Vec::new(),
    };
    for block in elements(&parsed.events) {
        let span = block[0].1.clone();
        // A list of admonitions may end with the blank lines above the next heading.
        let end = span.start + parsed.text[span.clone()].trim_end().len();
        if parsed.context.shows(&parsed.source.span(span.start..end)) {
            writer.element(block);
        } else {
            while writer.overlays.next_if(|overlay| overlay.span.start < span.end).is_some() {}
        }
    }
    writer.overlays_before(usize::MAX, true);
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, writer.out.into_iter());
    html
}

/// The events of each outermost element, from its start to its end.
fn elements<'e, 'a>(events: &'e [Located<'a>]) -> impl Iterator<Item = &'e [Located<'a>]> {
    let mut depth = 0_usize;
    events.split_inclusive(move |(event, _)| {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        depth == 0
    })
}

impl<'a> Writer<'a> {
    fn element(&mut self, mut events: &'a [Located<'a>]) {
        let (mut link_ends, mut depth) = (Vec::new(), 0_usize);
        while let Some(((event, span), rest)) = events.split_first() {
            let whole = move || elements(events).next().unwrap_or(events);
            let is_end = matches!(event, Event::End(_));
            // An overlay without text that stands at the end of an element comes after that.
            self.overlays_before(if is_end { span.end } else { span.start }, !is_end);
            events = match event {
                Event::Text(text) => self.cut(text, span, Event::Text, rest),
                Event::Html(html) | Event::InlineHtml(html) => {
                    self.cut(html, span, Event::InlineHtml, rest)
                }
                _ if !is_end && self.is_covered(span) => &events[whole().len()..],
                Event::Start(Tag::BlockQuote(_) | Tag::List(_)) if depth >= DEEPEST_BLOCK => {
                    let context = self.parsed.context;
                    self.html(
                        context.code("", &context.page[self.parsed.source.span(span.clone())]),
                    );
                    &events[whole().len()..]
                }
                Event::Start(Tag::CodeBlock(kind)) => {
                    self.code_block(kind, whole());
                    &events[whole().len()..]
                }
                Event::Start(tag @ Tag::Image { .. }) => {
                    self.picture(tag, whole());
                    &events[whole().len()..]
                }
                Event::Start(tag @ Tag::Link { .. }) => {
                    let is_empty = matches!(rest.first(), Some((Event::End(_), _)));
                    link_ends.push(self.open_link(tag, span, is_empty));
                    rest
                }
                Event::End(TagEnd::Link) => {
                    self.html(link_ends.pop().unwrap_or_default());
                    rest
                }
                _ => {
                    depth = (depth + usize::from(matches!(event, Event::Start(_))))
                        .saturating_sub(is_end.into());
                    self.event(event, span);
                    rest
                }
            };
        }
    }

    fn event(&mut self, event: &Event<'a>, span: &Range<usize>) {
        let Parsed { context, source, .. } = self.parsed;
        let in_page = || source.span(span.clone());
        match event {
            Event::Start(Tag::Paragraph) => self.paragraph = Paragraph::Waiting { end: span.end },
            Event::End(TagEnd::Paragraph) => {
                self.close_paragraph();
                self.paragraph = Paragraph::Outside;
            }
            Event::Start(Tag::Heading { level, .. }) => {
                self.html(context.open_heading(*level as u8, in_page()));
            }
            Event::Start(Tag::List(first_number)) => {
                self.lists.push(List { first_number: *first_number, is_open: false });
            }
            Event::End(TagEnd::List(_)) => {
                self.set_list_open(false);
                self.lists.pop();
            }
            Event::Start(Tag::Item) if self.boxed.contains(&span.start) => {
                self.set_list_open(false)
            }
            Event::Start(Tag::Item) => {
                self.set_list_open(true);
                self.out.push(event.clone());
            }
            Event::End(TagEnd::Item | TagEnd::BlockQuote(_))
                if self.boxed.contains(&span.start) =>
            {
                self.close_title();
                self.html("</div>");
            }
            Event::Start(Tag::BlockQuote(_)) if self.boxed.contains(&span.start) => {}
            Event::Start(Tag::FootnoteDefinition(label)) => {
                let anchors = context.anchors_before(in_page().start + 1);
                self.html(format!(
                    "<div class=\"footnote\">{anchors}<sup>{}</sup>",
                    html::text(label)
                ));
            }
            Event::End(TagEnd::FootnoteDefinition) => self.html("</div>"),
            Event::FootnoteReference(label) if context.has_ids => {
                let (url, label) = (fragment(&format!("fn:{label}")), html::text(label));
                self.inline_html(format!("<sup><a href=\"{url}\">{label}</a></sup>"));
            }
            Event::FootnoteReference(label) => {
                self.inline_html(format!("<sup>{}</sup>", html::text(label)))
            }
            Event::TaskListMarker(is_done) => {
                self.inline_html(if *is_done { "☑ " } else { "☐ " })
            }
            Event::InlineMath(_) | Event::DisplayMath(_) => {
                self.inline_html(html::math(&context.page[in_page()]))
            }
            Event::Code(code) => {
                let (read, written) = (&self.parsed.text[span.clone()], &context.page[in_page()]);
                let is_rewritten = read != written && !written.contains('\n');
                let code =
                    if is_rewritten { written.trim_matches('`').into() } else { code.clone() };
                self.inline(Event::Code(code));
            }
            Event::SoftBreak if matches!(self.paragraph, Paragraph::Waiting { .. }) => {}
            Event::SoftBreak
            | Event::HardBreak
            | Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough) => {
                self.inline(event.clone())
            }
            _ => self.out.push(event.clone()),
        }
    }

    /// Writes the overlays that start before `offset`, and if asked those without text that stand there.
    fn overlays_before(&mut self, offset: usize, takes_empty: bool) {
        while let Some(overlay) = self
            .overlays
            .next_if(|next| next.span.start < offset || takes_empty && next.span.end == offset)
        {
            self.overlay(overlay);
        }
    }

    /// Whether one overlay stands for all of `span`. It is written by then.
    fn is_covered(&mut self, span: &Range<usize>) -> bool {
        let end = span.start + self.parsed.text[span.clone()].trim_end().len().max(1);
        let covers = |next: &Overlay| next.span.start == span.start && end <= next.span.end;
        // The end of such an item or quote has to close its box.
        if self.boxed.contains(&span.start) && span.start >= self.covered_until {
            return false;
        } else if let Some(overlay) = self.overlays.next_if(covers) {
            self.overlay(overlay);
        }
        end <= self.covered_until
    }

    fn overlay(&mut self, Overlay { span, piece }: Overlay) {
        self.covered_until = span.end;
        match piece {
            Piece::Inline(html) if html.is_empty() => {}
            Piece::Inline(html) => self.inline_html(html),
            Piece::Block(html) => {
                self.close_paragraph();
                let anchors =
                    self.parsed.context.anchors_before(self.parsed.source.offset(span.start));
                self.html(anchors + &html);
            }
            Piece::OpenTitle(html) => {
                self.close_paragraph();
                self.html(html);
                self.is_in_title = true;
            }
            Piece::CloseTitle => self.close_title(),
        }
    }

    /// Writes the parts of a text that no overlay stands for. Returns `rest`.
    fn cut<T>(
        &mut self,
        text: &'a str,
        span: &Range<usize>,
        event: fn(CowStr<'a>) -> Event<'a>,
        rest: T,
    ) -> T {
        // An entity, or HTML within a quote, is not its source, and is kept or dropped whole.
        let source = &self.parsed.text[span.clone()];
        let has_overlay = self.overlays.peek().is_some_and(|next| next.span.start < span.end);
        if !has_overlay && span.start >= self.covered_until {
            self.text(event(text.into()), text, span.end);
        } else if text == source || source.contains('<') {
            let mut done = span.start;
            while done < span.end {
                done = done.max(self.covered_until).min(span.end);
                let next = self.overlays.next_if(|next| next.span.start < span.end);
                let end = next.as_ref().map_or(span.end, |next| next.span.start.max(done));
                let piece = &self.parsed.text[done..end];
                self.text(event(piece.into()), piece, end);
                done = end;
                next.into_iter().for_each(|overlay| self.overlay(overlay));
            }
        }
        rest
    }

    fn text(&mut self, event: Event<'a>, text: &str, end: usize) {
        if text.is_empty()
            || text.trim().is_empty() && matches!(self.paragraph, Paragraph::Waiting { .. })
        {
            return;
        }
        self.open_paragraph();
        // Within a tag of the page's own HTML, there is no room for another.
        if matches!(event, Event::Text(_)) || text.trim_start().starts_with('<') {
            self.anchors_before(end);
        }
        self.out.push(event);
    }

    fn anchors_before(&mut self, offset: usize) {
        let anchors = self.parsed.context.anchors_before(self.parsed.source.offset(offset));
        self.html(anchors);
    }

    fn html(&mut self, html: impl Into<CowStr<'a>>) {
        self.out.extend(Some(html.into()).filter(|html| !html.is_empty()).map(Event::InlineHtml));
    }

    fn inline(&mut self, event: Event<'a>) {
        self.open_paragraph();
        self.out.push(event);
    }

    fn inline_html(&mut self, html: impl Into<CowStr<'a>>) {
        self.inline(Event::InlineHtml(html.into()));
    }

    /// An anchor anywhere in a paragraph, such as `^id` at its end, stands for all of it.
    fn open_paragraph(&mut self) {
        if let (Paragraph::Waiting { end }, false) = (self.paragraph, self.is_in_title) {
            self.paragraph = Paragraph::Open { end };
            self.html("<p>");
            self.anchors_before(end);
        }
    }

    fn close_paragraph(&mut self) {
        self.close_title();
        self.out.pop_if(|last| *last == Event::SoftBreak);
        if let Paragraph::Open { end } = self.paragraph {
            self.paragraph = Paragraph::Waiting { end };
            self.html("</p>\n");
        }
    }

    fn close_title(&mut self) {
        if std::mem::take(&mut self.is_in_title) {
            self.html("</p>\n");
        }
    }

    fn set_list_open(&mut self, is_open: bool) {
        if let Some(list) = self.lists.last_mut().filter(|list| list.is_open != is_open) {
            list.is_open = is_open;
            let tag = Tag::List(list.first_number);
            self.out.push(if is_open { Event::Start(tag) } else { Event::End(tag.to_end()) });
        }
    }

    /// `events` are those of the whole block.
    fn code_block(&mut self, kind: &CodeBlockKind<'_>, events: &[Located<'a>]) {
        let Parsed { context, source, markdown, .. } = self.parsed;
        let as_written = |(event, span): &'_ Located<'a>| match event {
            // In MDX, the parser's text differs only by the indentation that MDX takes away too.
            Event::Text(read)
                if markdown.extension == Extension::Mdx || **read != source.text[span.clone()] =>
            {
                read.to_string()
            }
            Event::Text(_) => context.page[source.span(span.clone())].to_owned(),
            _ => String::new(),
        };
        let code: String = events.iter().map(as_written).collect();
        let info = if let CodeBlockKind::Fenced(info) = kind { &**info } else { "" };
        let language =
            info.trim_start_matches(['{', '.', ' ']).split([' ', ',', ':', '{', '}']).next();
        let in_brackets = || Some(info.split_once(" [")?.1.split_once(']')?.0);
        let title = attribute(info, "title").or_else(in_brackets).unwrap_or_default();
        self.close_title();
        self.anchors_before(events[0].1.end);
        let code = context.code(language.unwrap_or_default(), &code);
        // VitePress names the tabs of a `code-group` so.
        self.html(match in_brackets().filter(|_| markdown.extension == Extension::VitePress) {
            Some(name) => format!("{}{code}</div>", html::open_box(html::TAB, &html::text(name))),
            None => caption(title) + &code,
        });
    }

    /// The page's own record of the link or picture that `tag` starts.
    fn link_of(&self, tag: &Tag<'_>, span: &Range<usize>) -> Option<&'a Link> {
        let (Tag::Link { link_type, id, .. } | Tag::Image { link_type, id, .. }) = tag else {
            return None;
        };
        if !matches!(link_type, LinkType::Inline | LinkType::Autolink | LinkType::Email) {
            return self.parsed.definitions.get(&fold_name(id)).copied();
        }
        // Its label may hold a picture, whose destination comes first.
        let span = self.parsed.source.span(span.clone());
        let templated = self
            .parsed
            .context
            .survey
            .templated
            .iter()
            .filter(|link| span.contains(&link.target_span.start));
        let written = self.parsed.context.links_in(span.clone()).iter();
        let written =
            written.filter(|link| matches!(link.style, LinkStyle::Markdown | LinkStyle::Liquid));
        written.chain(templated).max_by_key(|link| link.target_span.start)
    }

    /// Returns the end tag.
    fn open_link(&mut self, tag: &Tag<'_>, span: &Range<usize>, is_empty: bool) -> &'static str {
        let context = self.parsed.context;
        let (open, close) = match (self.link_of(tag, span), tag) {
            // MyST shows the title of the target there. Elsewhere, such a link only holds an id.
            (Some(link), _) if is_empty && self.parsed.markdown.extension == Extension::Myst => {
                (context.link(link, None), "")
            }
            _ if is_empty => (String::new(), ""),
            (Some(link), _) => context.link_tags(link),
            (None, Tag::Link { link_type: LinkType::Email, dest_url, .. }) => {
                html::external_link_tags(&format!("mailto:{dest_url}"))
            }
            (None, Tag::Link { dest_url, .. }) => html::external_link_tags(dest_url),
            (None, _) => (String::new(), ""),
        };
        self.inline_html(open);
        close
    }

    /// `events` are those of the whole picture.
    fn picture(&mut self, tag: &Tag<'_>, events: &[Located<'a>]) {
        let words = events.iter().filter_map(|(event, _)| match event {
            Event::Text(text) | Event::Code(text) => Some(&**text),
            Event::SoftBreak => Some(" "),
            _ => None,
        });
        let description: String = words.collect();
        self.inline_html(match self.link_of(tag, &events[0].1) {
            Some(link) => self.parsed.context.picture(link, &description, None),
            None => html::absent_picture(&description, ""),
        });
    }
}
