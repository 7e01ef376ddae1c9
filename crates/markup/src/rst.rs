//! reStructuredText, as docutils reads it, with the roles and directives of Sphinx.

mod adornments;
mod blocks;
mod document;
mod inline;
mod labels;
mod layout;
mod lines;
mod meaning;
mod render;
mod survey;
mod table;

use std::borrow::Cow;
use std::ops::Range;

use self::adornments::{Style, width};
use self::blocks::Block;
use self::document::Document;
pub use self::labels::{LocalReference, with_site_references};
pub(crate) use self::render::render;
use crate::front_matter::Metadata;
use crate::lines::{bom_len, line_end, line_start, next_line};
use crate::{Dialect, Heading, Meaning, Protected, Splice, Survey};

pub(crate) struct Rst;

fn document(page: &str) -> Document<'_> {
    Document::parse(page, bom_len(page))
}

/// The fields that start a page, such as `:orphan:`, and the offset after them. Comments may stand above them.
fn leading_fields(page: &str) -> (Vec<(&str, &str)>, usize) {
    let (mut fields, mut at, mut end) = (Vec::new(), bom_len(page), bom_len(page));
    while at < page.len() {
        let line = page[at..line_end(page, at)].trim_end();
        at = next_line(page, at);
        if let Some(field) = lines::field(line) {
            fields.push(field);
            end = at;
        } else if !(line.is_empty()
            || line.starts_with([' ', '\t'])
            || fields.is_empty() && line.starts_with(".."))
        {
            break;
        }
    }
    (fields, end)
}

impl Dialect for Rst {
    fn metadata(&self, page: &str) -> Metadata {
        let fields = leading_fields(page).0.into_iter();
        Metadata::of(
            fields.map(|(name, value)| (name, if value.is_empty() { "true" } else { value })),
        )
    }

    fn text_start(&self, page: &str) -> usize {
        let end = leading_fields(page).1;
        if page[bom_len(page)..].trim_start().starts_with(':') { end } else { bom_len(page) }
    }

    fn headings(&self, page: &str, body_start: usize) -> Vec<Heading> {
        Document::parse(page, body_start).headings
    }

    fn section_start(&self, page: &str, previous: &Heading, heading: &Heading) -> usize {
        labels::start_above(page, previous, heading)
    }

    fn survey(&self, page: &str) -> Survey {
        document(page).survey()
    }

    fn title(&self, page: &str) -> Option<String> {
        document(page).headings.into_iter().next().map(|first| first.text)
    }

    fn meaning(&self, page: &str) -> Meaning {
        document(page).meaning()
    }

    fn relabel(&self, page: &str, at: usize, old: &str, new: &str, _: bool) -> Option<Splice> {
        meaning::relabel(page, at, &new[old.len()..])
    }

    /// Python's objects are looked for in the module that was named last.
    fn context(&self, page: &str, at: usize) -> Option<String> {
        let mut modules =
            blocks::scan(&page[..at], bom_len(page).min(at)).into_iter().filter_map(|block| {
                match block {
                    Block::Directive { call, .. } if call.name.ends_with("module") => {
                        Some(call.argument)
                    }
                    _ => None,
                }
            });
        modules.next_back().map(|name| format!(".. currentmodule:: {}", &page[name]))
    }

    fn needs_blank_line(&self, page: &str, at: usize) -> bool {
        let above = page[..at].strip_suffix('\n').unwrap_or_default().trim_end_matches('\r');
        lines::must_be_parted(
            &above[line_start(above, above.len())..],
            &page[at..line_end(page, at)],
        )
    }

    fn as_rows(&self, _text: &str) -> Option<String> {
        None
    }

    fn at_levels(&self, text: &str, wanted: &[(&Heading, u8)], page: &str) -> Vec<Splice> {
        adornments::at_levels(text, wanted, document(page).styles)
    }

    /// A caller cannot know a page's styles. One that its subsections have is taken as meant.
    fn beside<'t>(&self, text: &'t str, page: &str, level: u8) -> Cow<'t, str> {
        let (own, styles) = (document(text), document(page).styles);
        if level < 2 || own.styles.first().is_none_or(|first| styles[1..].contains(first)) {
            return text.into();
        }
        let wanted: Vec<_> = own.headings.iter().map(|one| (one, one.level + level - 1)).collect();
        crate::splice(text, &adornments::at_levels(text, &wanted, styles)).into()
    }

    fn retitled(&self, page: &str, heading: &Heading, title: &str) -> String {
        adornments::retitled(page, heading, title).text + &page[heading.close.end..heading.end]
    }

    fn splice(&self, page: &str, splices: &[Splice]) -> String {
        layout::splice(page, splices)
    }

    fn protected(&self, page: &str) -> Vec<(Range<usize>, Protected)> {
        document(page).protected()
    }

    fn heading(&self, title: &str) -> Option<String> {
        Some(Style::FIRST.around(title, width(title), "\n"))
    }

    fn label(&self, name: &str) -> Option<String> {
        Some(labels::line_for(name))
    }

    fn escape(&self, text: &str) -> String {
        let has_markup = text.contains('\\') || !inline::scan(text, 0..text.len()).is_empty();
        let escaped: String = text
            .chars()
            .flat_map(|c| [(has_markup && "\\*`_|".contains(c)).then_some('\\'), Some(c)])
            .flatten()
            .collect();
        let is_title =
            self.heading(&escaped).is_some_and(|lines| !self.headings(&lines, 0).is_empty());
        if is_title { escaped } else { self.escape_markers(&escaped) }
    }

    fn escape_markers(&self, title: &str) -> String {
        format!("\\{title}")
    }
}

/// `text` as a page with this title. A first heading that has all others below it is that title already.
pub fn with_title(text: &str, title: &str) -> String {
    let Document { headings, styles, blocks, .. } = document(text);
    let is_first = |heading: &Heading| {
        !blocks.iter().any(|(block, _)| matches!(block, Block::Prose { span, .. } if span.start < heading.start && span.start >= leading_fields(text).1))
    };
    if headings.first().is_some_and(is_first) && headings[1..].iter().all(|other| other.level > 1) {
        return text.to_owned();
    }
    // The title needs a style that no heading of the text has.
    let others = "=#*%".chars().map(|mark| Style { mark, is_overlined: true });
    let style = [Style::FIRST]
        .into_iter()
        .chain(others)
        .find(|style| !styles.contains(style))
        .unwrap_or(Style::FIRST);
    let (title, (fields, body)) = (Rst.escape(title), text.split_at(Rst.text_start(text)));
    let gap = if fields.trim().is_empty() { "" } else { "\n" };
    format!(
        "{fields}{gap}{}\n\n{}",
        style.around(&title, width(&title), "\n"),
        body.trim_start_matches(['\r', '\n'])
    )
}
