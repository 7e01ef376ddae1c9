//! One pass over a Markdown page for its links, its anchors and what describes it.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::azure::PunctuatedIds;
use super::definitions::{self, Uses};
use super::directives::{self, Directives};
use super::headings::{Collector, lines_of, title};
use super::ids::{Ids, slug, split_attributes};
use super::includes;
use super::links::{gitlab_page_links, is_template, markdown_link, srcset, templated, wiki_links};
use super::options::{Extension, HeadingIds, HostSyntax, Markdown};
use super::parser::{Spans, is_raw, parser};
use super::properties;
use super::source::Source;
use super::tags::Tags;
use super::{hidden, html, liquid, myst};
use crate::survey::{conflict_marker, summary_of};
use crate::{Anchor, Heading, Link, LinkRole, LinkStyle, Survey, front_matter};

/// Directives of MyST are looked into as far as this many lie within each other.
const DEEPEST: usize = 8;

pub(super) fn survey(page: &str, markdown: Markdown) -> Survey {
    survey_at(page, markdown, 0)
}

fn survey_at(page: &str, markdown: Markdown, depth: usize) -> Survey {
    let body_start = front_matter::body_start(page);
    let source = Source::with_hidden_text(page, body_start, markdown);
    // What looks like the start of hidden text mostly lies in code, and then one pass is enough.
    if let Some(starts) = hidden::possible_starts(&source.text, markdown.extension) {
        let (survey, code) = pass(page, (&source, body_start), markdown, depth);
        if starts.into_iter().all(|at| code.contains(at)) {
            return survey;
        }
    }
    pass(page, (&source.without_hidden_text(markdown), body_start), markdown, depth).0
}

/// Also returns the code and the math in the parser's text.
fn pass(
    page: &str,
    (source, body_start): (&Source<'_>, usize),
    markdown: Markdown,
    depth: usize,
) -> (Survey, Spans) {
    let text = &*source.text;
    let mut headings = Collector::new(page, source, markdown);
    let (mut found, mut summary) = (LinksAndIds::default(), Summary::default());
    let mut tags = Tags::new(text, markdown.extension);
    let mut events = parser(text).into_offset_iter();
    // An event is large, so it is looked at where it lies.
    while let Some((event, span)) = &events.next() {
        if !summary.is_done {
            summary.see(event);
        }
        headings.see(event, span);
        match event {
            Event::Text(_) => tags.see(span, &found.code),
            _ => found.see(text, event, span),
        }
    }

    let LinksAndIds { mut links, ids, code, uses } = found;
    let last_wins = markdown.extension == Extension::PythonMarkdown;
    links.extend(definitions::links(text, events.reference_definitions(), &uses, &code, last_wins));
    let filled_in = links.extract_if(.., |link| is_template(&link.target)).collect();
    let mut templated = templated(text, &code, filled_in);
    let directives = Directives::of(text, &code, markdown.extension);
    links.extend(directives.links);
    links.extend(includes::find(text, &code, markdown.extension));
    if markdown.wiki_links {
        links.extend(wiki_links(text, &code));
    }
    if markdown.host == HostSyntax::GitLab {
        links.extend(gitlab_page_links(text, &code));
    }
    let mut of_builder = Survey::default();
    if markdown.extension == Extension::Myst && depth < DEEPEST {
        myst::strip_schemes(&mut links, text, &code);
        myst::add(&mut of_builder, text, &code, &|inner| survey_at(inner, markdown, depth + 1));
        links.append(&mut of_builder.links);
    }
    for link in links.iter_mut().chain(&mut templated) {
        link.span = source.span(link.span.clone());
        link.target_span = source.span(link.target_span.clone());
    }
    if markdown.extension == Extension::Liquid {
        let in_page = Spans(code.0.iter().map(|span| source.span(span.clone())).collect());
        links.extend(liquid::links(page, |at| in_page.contains(at)));
        of_builder.has_generated_text = liquid::generates_text(page);
        templated.clear();
    }
    links.extend(properties::links(&page[..body_start], markdown));
    links.sort_by_key(|link| link.target_span.start);

    let (headings, term_ids) = headings.finish();
    let in_page = |(at, id): (usize, String)| (source.offset(at), id);
    let mut ids: Vec<(usize, String)> = ids.into_iter().map(in_page).chain(term_ids).collect();
    let of_directives = directives::ids(&page[body_start..], markdown).into_iter();
    ids.extend(of_directives.map(|(at, id)| (body_start + at, id.to_owned())));
    ids.extend(further_ids(page, &headings, markdown));
    let (mut slugs, mut punctuated) = (Ids::new(Markdown::GITHUB), PunctuatedIds::default());
    let of_headings = headings.iter().map(|heading| Anchor {
        name: match markdown.host {
            HostSyntax::Azure => Some(punctuated.next(&heading.text)),
            _ => (heading.level <= markdown.slug_levels).then(|| slugs.next(&heading.text)),
        },
        ..Anchor::of_heading(page, heading)
    });
    ids.extend(of_builder.anchors.iter().map(|label| in_page((label.offset, label.id.clone()))));
    let others = ids.into_iter().map(|(at, id)| Anchor::at(at, id));
    // A heading that is only a comment waits for a plugin to fill it in.
    let is_placeholder = |heading: &Heading| {
        heading.text.is_empty() && page[heading.title.clone()].starts_with("<!--")
    };
    let survey = Survey {
        links,
        templated,
        labels: of_builder.anchors.into_iter().map(|label| label.id).collect(),
        tags: tags.found,
        anchors: of_headings.chain(others).collect(),
        has_generated_text: directives.generate_text
            || of_builder.has_generated_text
            || headings.iter().any(is_placeholder),
        conflict: conflict_marker(text, |at| code.contains(at)).map(|at| source.offset(at)),
        title: title(&headings),
        headings: lines_of(&headings),
        summary: summary_of(&summary.prose),
        parsed_headings: Some(headings),
    };
    (survey, code)
}

/// The ids of tabs, which may start with their heading's, and a wiki's explicit heading ids.
/// Each has its offset.
fn further_ids(page: &str, headings: &[Heading], markdown: Markdown) -> Vec<(usize, String)> {
    let mut ids = Vec::new();
    if (Markdown { host: HostSyntax::None, ..markdown }) == Markdown::WIKI {
        let id = |Heading { title, .. }: &Heading| {
            Some((title.start, split_attributes(&page[title.clone()])?.1.to_owned()))
        };
        ids.extend(headings.iter().filter_map(id));
    } else if markdown.extension == Extension::PythonMarkdown {
        for (at, title) in directives::tabs(page) {
            let own = slug(title, HeadingIds::PyMdown { lower_case: true });
            let above = headings[..headings.partition_point(|heading| heading.start < at)].last();
            ids.extend(above.map(|heading| (at, format!("{}-{own}", heading.anchor))));
            ids.push((at, own));
        }
    }
    ids
}

/// The links and ids among the parser's events. Offsets are those of the parser's text.
#[derive(Default)]
struct LinksAndIds {
    links: Vec<Link>,
    ids: Vec<(usize, String)>,
    code: Spans,
    uses: Uses,
}

impl LinksAndIds {
    #[inline]
    fn see(&mut self, text: &str, event: &Event<'_>, span: &Range<usize>) {
        let span = span.clone();
        let (role, link_type, destination, label) = match event {
            Event::Start(Tag::Link { link_type, dest_url, id, .. }) => {
                (LinkRole::Link, link_type, dest_url, id)
            }
            Event::Start(Tag::Image { link_type, dest_url, id, .. }) => {
                (LinkRole::Embed, link_type, dest_url, id)
            }
            Event::Code(_)
            | Event::InlineMath(_)
            | Event::DisplayMath(_)
            | Event::Start(Tag::CodeBlock(_)) => return self.code.0.push(span),
            Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock) => {
                return self.add_html(text, span);
            }
            Event::Start(Tag::FootnoteDefinition(label)) => {
                let forms = ["fn:", "fn-", "footnote-", "user-content-fn-"];
                return self
                    .ids
                    .extend(forms.map(|prefix| (span.start, format!("{prefix}{label}"))));
            }
            _ => return,
        };
        match link_type {
            LinkType::Inline => {
                self.links.extend(markdown_link(text, span, "](", destination, role))
            }
            LinkType::Autolink | LinkType::Email => {}
            _ => {
                self.uses.roles.insert(label.to_lowercase(), role);
                self.uses.other_markup.add(span);
            }
        }
    }

    #[inline(never)]
    fn add_html(&mut self, text: &str, span: Range<usize>) {
        self.uses.other_markup.add(span.clone());
        for tag in html::tags(text, span.clone()) {
            for (name, value) in tag.attributes {
                let (role, places) = match &*name.to_ascii_lowercase() {
                    "href" if ["use", "image"].contains(&tag.name) => {
                        (LinkRole::Embed, vec![value])
                    }
                    "href" => (LinkRole::Link, vec![value]),
                    "to" if tag.name == "Link" => (LinkRole::Link, vec![value]),
                    "src" | "poster" => (LinkRole::Embed, vec![value]),
                    "data" if tag.name == "object" => (LinkRole::Embed, vec![value]),
                    "srcset" => (LinkRole::Embed, srcset(text, value)),
                    "id" | "name" => {
                        self.ids.push((tag.offset, text[value].to_owned()));
                        continue;
                    }
                    _ => continue,
                };
                for place in places {
                    let link = Link::verbatim(LinkStyle::Html, text, place);
                    let target = link.target.replace("&amp;", "&");
                    self.links.push(Link { role, target, ..link });
                }
            }
        }
        if is_raw(&text[span.clone()]) {
            self.code.0.push(span);
        }
    }
}

/// Gathers the text of the first paragraph or list item.
#[derive(Default)]
struct Summary {
    prose: String,
    in_prose: bool,
    is_done: bool,
}

impl Summary {
    fn see(&mut self, event: &Event<'_>) {
        match event {
            Event::Start(Tag::Paragraph | Tag::Item) => self.in_prose = true,
            Event::Start(Tag::Heading { .. }) => self.in_prose = false,
            Event::End(TagEnd::Paragraph | TagEnd::Item) => {
                (self.in_prose, self.is_done) = (false, !self.prose.trim().is_empty());
            }
            _ if !self.in_prose => {}
            Event::Text(text) | Event::Code(text) => self.prose.push_str(text),
            Event::InlineMath(math) => self.prose.extend(["$", math, "$"]),
            Event::SoftBreak | Event::HardBreak => self.prose.push(' '),
            _ => {}
        }
    }
}
