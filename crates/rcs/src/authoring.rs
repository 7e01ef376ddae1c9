//! How a new page and a new title are written in the local wiki.

use wikismith_markup::front_matter::{Value, has_block};
use wikismith_markup::lines::{line_ending, with_line_ending};
use wikismith_markup::{Link, LinkRole, Syntax};
use wikismith_wiki::{Authoring, Layout, PageId, PageRef, Result, TargetKind, WriteContext};

use crate::front_matter::{set, unique};
use crate::labels::Labels;
use crate::layout::LocalLayout;
use crate::links::parse_link;
use crate::names::{file_name, normalise};

pub(crate) struct LocalAuthoring;

impl Authoring for LocalAuthoring {
    fn new_page(&self, page: &PageRef, content: &str, write: &dyn WriteContext) -> Result<String> {
        new_page(page, &Labels::default(), content, write)
    }

    fn retitle(&self, text: String, title: &str) -> Result<String> {
        if has_block(&text) { set(&text, "title", Value::Text(title)) } else { Ok(text) }
    }

    fn shows_heading_as_title(&self, text: &str) -> bool {
        !has_block(text)
    }

    fn title_notice(&self, moved: &PageRef, text: &str) -> Option<String> {
        let title = LocalLayout.title(&moved.id, "", text);
        (normalise(&title) != normalise(&moved.title)).then(|| {
            format!(
                "The page has no front matter, so its title is {title:?}, from its first heading \
                 or its file's name."
            )
        })
    }
}

/// A new page's source. Content that brings front matter of its own keeps that.
pub(crate) fn new_page(
    page: &PageRef,
    labels: &Labels,
    body: &str,
    write: &dyn WriteContext,
) -> Result<String> {
    if has_block(body) {
        return set(body, "title", Value::Text(&page.title));
    }
    let block = labels.block(&page.title, &linked_files(&page.id, body, write)?, write.now());
    let body = body.trim_start_matches('\u{feff}');
    Ok([&*with_line_ending(&block, line_ending(body)), body].concat())
}

/// The value of the key `links`: the files that the text links to, whether or not they exist.
pub(crate) fn linked_files(
    from: &PageId,
    text: &str,
    write: &dyn WriteContext,
) -> Result<Vec<String>> {
    let mut links = Syntax::Markdown.survey(text).links;
    let asks_for_a_page =
        |link: &Link| parse_link(from, link).is_some_and(|parsed| parsed.kind == TargetKind::Page);
    links.retain(|link| link.role != LinkRole::Property && asks_for_a_page(link));
    if links.is_empty() {
        return Ok(Vec::new());
    }
    let files =
        links.iter().zip(write.link_targets(from, &links)?).filter_map(
            |(link, target)| match target {
                Some(page) => Some(file_name(page.as_str())),

                None => parse_link(from, link)?.wanted,
            },
        );
    Ok(unique(files))
}
