//! Markdown headings, with GitHub's ids.

use std::collections::HashMap;
use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use super::parser::{lone_cr_as_lf, parser};
use crate::Heading;
use crate::lines::{line_end, line_start, next_line};

const BLANKS: [char; 2] = [' ', '\t'];

pub(crate) fn headings(page: &str, body_start: usize) -> Vec<Heading> {
    let source = lone_cr_as_lf(&page[body_start..]);
    let mut found = Vec::new();
    let mut slugs = Slugs::default();
    let (mut containers, mut images) = (0_usize, 0_usize);
    let mut open: Option<String> = None;
    for (event, span) in parser(&source).into_offset_iter() {
        match (event, open.as_mut()) {
            (Event::Start(Tag::BlockQuote(_) | Tag::Item), _) => containers += 1,
            (Event::End(TagEnd::BlockQuote(_) | TagEnd::Item), _) => containers -= 1,
            (Event::Start(Tag::Image { .. }), _) => images += 1,
            (Event::End(TagEnd::Image), _) => images -= 1,
            (Event::Start(Tag::Heading { .. }), _) => open = Some(String::new()),
            (Event::Text(piece) | Event::Code(piece), Some(text)) if images == 0 => {
                text.push_str(&piece);
            }
            (Event::SoftBreak | Event::HardBreak, Some(text)) if images == 0 => text.push('\n'),
            (Event::End(TagEnd::Heading(level)), _) => {
                let text = open.take().unwrap_or_default().replace('\0', "\u{fffd}");
                let parts = Parts::of(&source, span);
                let shift = |span: Range<usize>| span.start + body_start..span.end + body_start;
                found.push(Heading {
                    level: level as u8,
                    anchor: slugs.next(&text),
                    text,
                    nested: containers > 0,
                    start: body_start + line_start(&source, parts.open.start),
                    end: body_start + next_line(&source, parts.close.end),
                    open: shift(parts.open),
                    title: shift(parts.title),
                    close: shift(parts.close),
                });
            }
            _ => {}
        }
    }
    found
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

/// The ids given so far, each with the last suffix tried for it.
#[derive(Default)]
struct Slugs(HashMap<String, usize>);

impl Slugs {
    fn next(&mut self, text: &str) -> String {
        let kept = text.to_lowercase().replace(|c| c != ' ' && !is_slug_char(c), "");
        let base = kept.replace(' ', "-");
        let mut slug = base.clone();
        while self.0.contains_key(&slug) {
            let tried = self.0.entry(base.clone()).or_default();
            *tried += 1;
            slug = format!("{base}-{tried}");
        }
        self.0.insert(slug.clone(), 0);
        slug
    }
}

fn is_slug_char(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric() || c == '-' || c == '_';
    }
    c.is_alphabetic()
        || c.general_category_group() == GeneralCategoryGroup::Mark
        || matches!(
            c.general_category(),
            GeneralCategory::DecimalNumber | GeneralCategory::ConnectorPunctuation
        )
}
