//! One pass over a Markdown page for its links and for what describes it.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, LinkType, Tag, TagEnd};

use super::parser::{lone_cr_as_lf, parser};
use crate::lines::one_line;
use crate::{Link, LinkStyle, Survey, front_matter};

const SUMMARY_CHARS: usize = 80;
const WIKI_LINK_BYTES: usize = 1_000;

/// The links, title and summary of a Markdown page.
pub fn survey(page: &str) -> Survey {
    let body_start = front_matter::body_start(page);
    let source = lone_cr_as_lf(&page[body_start..]);
    let mut survey = Survey::default();
    let mut code_spans = Vec::new();
    let mut prose = String::new();
    let (mut in_heading, mut in_prose, mut summarised) = (false, false, false);
    let mut events = parser(&source).into_offset_iter();
    for (event, span) in events.by_ref() {
        if let Event::Code(_)
        | Event::InlineHtml(_)
        | Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) = event
        {
            code_spans.push(span.clone());
        }
        match event {
            Event::Start(Tag::Link { link_type: LinkType::Inline, dest_url, .. }) => {
                survey.links.extend(markdown_link(&source, span, "](", &dest_url));
            }
            Event::Start(Tag::Image { link_type: LinkType::Inline, dest_url, .. }) => {
                survey.images.extend(markdown_link(&source, span, "](", &dest_url));
            }
            Event::Start(Tag::Heading { .. }) => in_heading = true,
            Event::End(TagEnd::Heading(level)) => {
                if level == HeadingLevel::H1 && !survey.headings.contains('\n') {
                    survey.title = Some(survey.headings.trim().to_owned());
                }
                survey.headings.push('\n');
                in_heading = false;
            }
            Event::Start(Tag::Paragraph | Tag::Item) => in_prose = !summarised,
            Event::End(TagEnd::Paragraph | TagEnd::Item) => {
                (in_prose, summarised) = (false, !prose.is_empty());
            }
            Event::Text(text) | Event::Code(text) if in_heading => survey.headings.push_str(&text),
            Event::Text(text) | Event::Code(text) if in_prose => prose.push_str(&text),
            Event::SoftBreak | Event::HardBreak if in_heading => survey.headings.push(' '),
            Event::SoftBreak | Event::HardBreak if in_prose => prose.push(' '),
            _ => {}
        }
    }
    for (_, definition) in events.reference_definitions().iter() {
        survey.links.extend(markdown_link(
            &source,
            definition.span.clone(),
            "]:",
            &definition.dest,
        ));
    }
    survey.links.extend(wiki_links(&source, &code_spans));
    survey.links.sort_by_key(|link| link.target_span.start);
    for link in survey.links.iter_mut().chain(&mut survey.images) {
        link.span = link.span.start + body_start..link.span.end + body_start;
        link.target_span = link.target_span.start + body_start..link.target_span.end + body_start;
    }
    survey.summary = one_line(first_sentence(&prose), SUMMARY_CHARS);
    survey
}

fn first_sentence(prose: &str) -> &str {
    let end = prose.char_indices().find_map(|(at, c)| {
        let after = at + c.len_utf8();
        let stops = matches!(c, '.' | '!' | '?') && prose[after..].starts_with(' ');
        (stops || matches!(c, '。' | '！' | '？')).then_some(after)
    });
    &prose[..end.unwrap_or(prose.len())]
}

/// The parser gives a destination's value but not its place, so that is found after `opener`.
fn markdown_link(source: &str, span: Range<usize>, opener: &str, target: &str) -> Option<Link> {
    let whole = &source[span.clone()];
    // A label or a title can hold the opener too, so prefer the place that spells the target.
    let places = || whole.rmatch_indices(opener).take(8).map(|(at, _)| destination(whole, at + 2));
    let place =
        places().find(|place| &whole[place.clone()] == target).or_else(|| places().next())?;
    let target_span = span.start + place.start..span.start + place.end;
    Some(Link { style: LinkStyle::Markdown, target: target.to_owned(), target_span, span })
}

fn destination(link: &str, from: usize) -> Range<usize> {
    let start = link.len() - link[from..].trim_start().len();
    let angled = link[start..].starts_with('<');
    let start = start + usize::from(angled);
    let (mut depth, mut escaped) = (0_usize, false);
    let length = link[start..].bytes().position(|byte| {
        let was_escaped = std::mem::replace(&mut escaped, false);
        match byte {
            _ if byte.is_ascii_whitespace() && !angled => return true,
            _ if was_escaped => {}
            b'\\' => escaped = true,
            _ if angled => return byte == b'>',
            b'(' => depth += 1,
            b')' if depth == 0 => return true,
            b')' => depth -= 1,
            _ => {}
        }
        false
    });
    start..length.map_or(link.len(), |length| start + length)
}

/// `[[…]]` within one line, outside the `code_spans`, which are in page order.
fn wiki_links<'a>(
    source: &'a str,
    code_spans: &'a [Range<usize>],
) -> impl Iterator<Item = Link> + 'a {
    memchr::memmem::find_iter(source.as_bytes(), "]]").filter_map(move |end| {
        let open = source.as_bytes()[..end]
            .iter()
            .rev()
            .take(WIKI_LINK_BYTES)
            .position(|byte| matches!(byte, b'[' | b']' | b'\n'))?;
        let start = end - open;
        let before = source[..start].strip_suffix("[[")?;
        let is_code = |at: usize| {
            code_spans
                .get(code_spans.partition_point(|span| span.end <= at))
                .is_some_and(|span| span.start <= at)
        };
        // `[[1]](url)` is a Markdown link whose label has brackets.
        let is_label = source[end + 2..].starts_with('(');
        let target = &source[start..end];
        if before.ends_with('\\')
            || is_label
            || is_code(start - 1)
            || is_code(end)
            || target.trim().is_empty()
        {
            return None;
        }
        let (target, target_span, span) = (target.to_owned(), start..end, start - 2..end + 2);
        Some(Link { style: LinkStyle::Wiki, target, target_span, span })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn targets(page: &str) -> Vec<&str> {
        survey(page).links.into_iter().map(|link| &page[link.target_span]).collect()
    }

    #[test]
    fn every_link_form_is_found_with_its_place() {
        let page =
            "---\nx: [[no]]\n---\n[[A|b]] [t](a(1).md#k \"](x\") [u](<b c.md>) [r]\n\n[r]: r.md\n";
        assert_eq!(targets(page), ["A|b", "a(1).md#k", "b c.md", "r.md"]);
    }

    #[test]
    fn code_holds_no_links() {
        assert_eq!(
            targets("`[[a]]` \\[[b]] [[c]]\n\n```\n[[d]] [e](f)\n```\n\n    [[g]]\n"),
            ["c"]
        );
    }

    #[test]
    fn the_summary_is_a_sentence_of_prose() {
        let found = survey("# Title\n\n```\ncode\n```\n\nUse **v1.2** now. Then more.\n");
        assert_eq!(
            (found.title.as_deref(), found.summary.as_str()),
            (Some("Title"), "Use v1.2 now.")
        );
    }
}
