//! Markdown headings.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::{HashSet, HashSetExt};
use pulldown_cmark::{Event, Tag, TagEnd};

use super::directives::{separate_bodies, terms};
use super::ids::{Ids, split_attributes, split_comment};
use super::options::{Extension, Markdown};
use super::parser::{Spans, parser};
use super::source::Source;
use crate::lines::{bom_len, line_end, line_start, next_line};
use crate::{Heading, front_matter};

const BLANKS: [char; 2] = [' ', '\t'];

pub(super) fn headings(page: &str, body_start: usize, markdown: Markdown) -> Vec<Heading> {
    let source = Source::new(page, body_start, markdown);
    let mut collector = Collector::new(page, &source, markdown);
    for (event, span) in parser(&source.text).into_offset_iter() {
        collector.see(&event, &span);
    }
    collector.finish().0
}

/// The page's first heading. Parsing stops there.
pub(super) fn first(page: &str, markdown: Markdown) -> Option<Heading> {
    let source = Source::new(page, front_matter::body_start(page), markdown);
    let mut collector = Collector::new(page, &source, markdown);
    let mut events = parser(&source.text).into_offset_iter();
    while collector.found.is_empty() {
        let (event, span) = events.next()?;
        collector.see(&event, &span);
    }
    collector.finish().0.pop()
}

pub(super) fn title(headings: &[Heading]) -> Option<String> {
    headings.first().filter(|first| first.level == 1).map(as_line)
}

pub(super) fn as_line(heading: &Heading) -> String {
    heading.text.trim().replace('\n', " ")
}

/// The text of each heading, on a line of its own.
pub(super) fn lines_of(headings: &[Heading]) -> String {
    let mut lines =
        String::with_capacity(headings.iter().map(|heading| heading.text.len() + 1).sum());
    for text in headings.iter().map(|heading| heading.text.trim()) {
        if text.contains('\n') {
            lines.push_str(&text.replace('\n', " "))
        } else {
            lines.push_str(text)
        }
        lines.push('\n');
    }
    lines
}

/// Gathers the headings from the parser's events.
pub(super) struct Collector<'a> {
    page: &'a str,
    source: &'a Source<'a>,
    markdown: Markdown,
    /// Each heading's `anchor` holds the text that its id will be made from.
    found: Vec<Heading>,
    open: Option<Texts>,
    containers: usize,
    images: usize,
    /// The code blocks in the parser's text, where terms have ids.
    code: Spans,
}

#[derive(Default)]
struct Texts {
    shown: String,
    for_id: String,
}

impl<'a> Collector<'a> {
    pub fn new(page: &'a str, source: &'a Source<'a>, markdown: Markdown) -> Self {
        let (found, code) = (Vec::new(), Spans::default());
        Self { page, source, markdown, found, open: None, containers: 0, images: 0, code }
    }

    #[inline]
    pub fn see(&mut self, event: &Event<'_>, span: &Range<usize>) {
        match event {
            Event::Start(Tag::BlockQuote(_) | Tag::Item | Tag::FootnoteDefinition(_)) => {
                self.containers += 1;
            }
            Event::End(TagEnd::BlockQuote(_) | TagEnd::Item | TagEnd::FootnoteDefinition) => {
                self.containers -= 1;
            }
            Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) if self.markdown.term_ids => {
                self.code.add(span.clone());
            }
            Event::Start(Tag::Image { .. }) => self.images += 1,
            Event::End(TagEnd::Image) => self.images -= 1,
            Event::Start(Tag::Heading { .. }) => self.open = Some(Texts::default()),
            Event::End(TagEnd::Heading(level)) => self.close(*level as u8, span.clone()),
            _ if self.open.is_some() && self.images == 0 => self.add_text(event, span),
            _ => {}
        }
    }

    // These two stay apart from `see`, which every event passes.
    #[inline(never)]
    fn add_text(&mut self, event: &Event<'_>, span: &Range<usize>) {
        let Some(texts) = &mut self.open else { return };
        let piece = match event {
            Event::Text(prose) => {
                texts.shown.push_str(prose);
                return texts.for_id.push_str(&prose_for_id(prose, self.markdown));
            }
            Event::Code(code) => code,
            Event::InlineMath(_) | Event::DisplayMath(_) => &self.source.text[span.clone()],
            Event::SoftBreak | Event::HardBreak => "\n",
            _ => return,
        };
        texts.shown.push_str(piece);
        texts.for_id.push_str(piece);
    }

    #[inline(never)]
    fn close(&mut self, level: u8, span: Range<usize>) {
        let Texts { shown, for_id } = self.open.take().unwrap_or_default();
        let parts = Parts::of(&self.source.text, span);
        let [open, title, close] =
            [parts.open, parts.title, parts.close].map(|span| self.source.span(span));
        self.found.push(Heading {
            level,
            anchor: for_id,
            text: if shown.contains('\0') { shown.replace('\0', "\u{fffd}") } else { shown },
            nested: self.containers > 0,
            start: line_start(self.page, open.start).max(bom_len(self.page).min(open.start)),
            end: next_line(self.page, close.end),
            open,
            title,
            close,
        });
    }

    /// The headings, and the ids of terms with their offsets. A builder numbers the repeated ids of both together.
    pub fn finish(mut self) -> (Vec<Heading>, Vec<(usize, String)>) {
        let mut ids = Ids::new(self.markdown);
        ids.make_room(self.found.len());
        let (page, markdown) = (self.page, self.markdown);
        let written_id = |heading: &Heading| {
            let title = &page[heading.title.clone()];
            // To Python-Markdown, any word in braces is an attribute.
            let has_bare_attribute =
                || markdown.extension == Extension::PythonMarkdown && ends_in_braces(title);
            let id = split_attributes(title)
                .map(|(_, id)| id)
                .or_else(|| has_bare_attribute().then_some(""));
            id.filter(|_| markdown.explicit_ids)
        };
        if markdown.ids.is_python() {
            self.found.iter().filter_map(written_id).for_each(|id| ids.reserve(id));
        }
        let bodies = if markdown.extension == Extension::Shortcodes && self.found.len() > 1 {
            separate_bodies(page)
        } else {
            Vec::new()
        };
        let (mut later, mut around) = (bodies.iter().peekable(), Vec::new());
        let terms: Vec<(usize, &str)> = match markdown.extension {
            _ if !markdown.term_ids => Vec::new(),
            Extension::Myst => super::myst::labels(&self.source.text).collect(),
            _ => terms(&self.source.text).collect(),
        };
        let terms = terms.into_iter().filter(|(at, _)| !self.code.contains(*at));
        let mut terms = terms.map(|(at, term)| (self.source.offset(at), term)).peekable();
        let mut term_ids = Vec::new();
        for heading in &mut self.found {
            while let Some((at, term)) = terms.next_if(|(at, _)| *at < heading.start) {
                term_ids.push((at, ids.next(term)));
            }
            while let Some(body) = later.next_if(|body| body.start <= heading.start) {
                around.push((body.end, Ids::new(markdown)));
            }
            while around.pop_if(|(end, _)| *end <= heading.start).is_some() {}
            let ids = around.last_mut().map_or(&mut ids, |(_, ids)| ids);
            let written = written_id(heading);
            if written.is_some() {
                let is_closed = markdown.extension == Extension::PythonMarkdown
                    && has_hashes_before_attributes(&page[heading.title.clone()]);
                for text in [&mut heading.text, &mut heading.anchor] {
                    let title = before_attributes(text);
                    let title =
                        if is_closed { title.trim_end_matches('#').trim_end() } else { title };
                    text.truncate(title.len());
                }
            }
            let in_comment = split_comment(&page[heading.title.clone()], markdown);
            // Kramdown also takes the attributes from the line below, which is then part of the heading.
            let below = (markdown.extension == Extension::Liquid)
                .then(|| &page[heading.end..line_end(page, heading.end)]);
            let below = below.filter(|line| {
                line.starts_with("{:") && line.trim_end().ends_with('}') && !line.starts_with("{::")
            });
            if below.is_some() {
                heading.end = crate::lines::next_line(page, heading.end);
            }
            let below = below.and_then(split_attributes);
            let written = written.or(in_comment.or(below).map(|(_, id)| id));
            heading.anchor = match written.filter(|id| !id.is_empty()) {
                Some(id) => id.to_owned(),
                None => ids.next(&heading.anchor),
            };
            if markdown.ids.is_hugo() {
                ids.reserve(&heading.anchor);
            }
        }
        term_ids.extend(terms.map(|(at, term)| (at, ids.next(term))));
        // No link can name a heading whose id an earlier one has, and so no edit can either.
        let mut taken = HashSet::new();
        for heading in self.found.iter_mut().filter(|heading| !bodies.is_empty() && !heading.nested)
        {
            heading.nested = !taken.insert(heading.anchor.clone());
        }
        (self.found, term_ids)
    }
}

fn before_attributes(title: &str) -> &str {
    title.rfind('{').map_or(title, |at| title[..at].trim_end())
}

/// As in `Needs ## {#id}`, where Python-Markdown takes them for the heading's closing hashes.
fn has_hashes_before_attributes(source: &str) -> bool {
    before_attributes(source).trim_end_matches('#').ends_with(' ')
}

fn ends_in_braces(title: &str) -> bool {
    let list = title.strip_suffix('}').and_then(|rest| rest.rsplit_once(" {"));
    list.is_some_and(|(_, list)| !list.trim().is_empty() && !list.contains(['{', '}', '`']))
}

/// `prose` without what the builder turns into dashes and pictures before it makes an id.
fn prose_for_id(prose: &str, markdown: Markdown) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(prose);
    if markdown.smart_dashes && text.contains("--") {
        text = text.replace("---", "—").replace("--", "–").into();
    }
    if markdown.emoji && text.contains(':') {
        let is_name = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_lowercase())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-+".contains(c))
        };
        let parts: Vec<&str> = text.split(':').collect();
        let is_between_colons = |at: usize| at > 0 && at + 1 < parts.len();
        let kept = parts
            .iter()
            .enumerate()
            .filter(|(at, part)| !(is_between_colons(*at) && is_name(part)));
        text = kept.map(|(_, part)| *part).collect::<String>().into();
    }
    text
}

struct Parts {
    open: Range<usize>,
    title: Range<usize>,
    close: Range<usize>,
}

impl Parts {
    fn of(source: &str, span: Range<usize>) -> Self {
        let end_of = |from: usize, piece: &str| from + piece.len();
        let start = span.end - source[span.clone()].trim_start_matches(BLANKS).len();
        let end = end_of(start, source[start..span.end].trim_end_matches([' ', '\t', '\r', '\n']));
        let before_run =
            |from: usize, mark: &[char]| end_of(from, source[from..end].trim_end_matches(mark));
        if line_end(source, start) < end {
            let underline = before_run(start, &['=', '-']);
            let title = source[start..underline].trim_end_matches([' ', '\t', '\r', '\n']);
            return Self {
                open: start..start,
                title: start..end_of(start, title),
                close: underline..end,
            };
        }
        let open_end = end - source[start..end].trim_start_matches('#').len();
        let run = before_run(open_end, &['#']);
        let close = if source[open_end..run].ends_with(BLANKS) { run } else { end };
        let title_start = close - source[open_end..close].trim_start_matches(BLANKS).len();
        let title = source[title_start..close].trim_end_matches(BLANKS);
        Self {
            open: start..open_end,
            title: title_start..end_of(title_start, title),
            close: close..end,
        }
    }
}
