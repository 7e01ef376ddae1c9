//! Markdown, as CommonMark with GitHub's tables, footnotes and math, and what builders add to it.

mod abbreviations;
mod anchors;
mod azure;
mod definitions;
mod directives;
mod escape;
mod headings;
mod hidden;
mod html;
mod ids;
mod includes;
mod indentation;
mod links;
mod liquid;
mod long_prose;
mod long_tables;
mod mdx;
mod meaning;
mod myst;
mod options;
mod parser;
mod properties;
mod protected;
mod render;
mod source;
mod survey;
mod tags;

use std::ops::Range;

pub use escape::{escape, escape_heading};
pub use ids::github_ids;
pub use links::GITLAB_PAGE_PREFIX;
pub use liquid::template_links;
pub use mdx::as_mdx;
pub use options::{Extension, HeadingIds, HostSyntax, Markdown};
pub(crate) use render::render;

use crate::front_matter::{self, Metadata};
use crate::lines::one_line;
use crate::{Dialect, Heading, Meaning, Protected, Splice, Survey};

/// The links, anchors, title and summary of a wiki's Markdown page.
pub fn survey(page: &str) -> Survey {
    Markdown::WIKI.survey(page)
}

impl Dialect for Markdown {
    fn body_start(&self, page: &str) -> usize {
        front_matter::body_start(page)
    }

    fn front_matter(&self, page: &str) -> Option<Range<usize>> {
        Some(front_matter::lines(page))
    }

    /// Jekyll builds no page without one.
    fn needs_empty_front_matter(&self) -> bool {
        self.extension == Extension::Liquid
    }

    fn metadata(&self, page: &str) -> Metadata {
        Metadata::parse(page)
    }

    fn headings(&self, page: &str, body_start: usize) -> Vec<Heading> {
        headings::headings(page, body_start, *self)
    }

    fn section_start(&self, page: &str, previous: &Heading, heading: &Heading) -> usize {
        anchors::start_above(page, previous, heading, self.extension == Extension::Myst)
    }

    fn survey(&self, page: &str) -> Survey {
        survey::survey(page, *self)
    }

    fn title(&self, page: &str) -> Option<String> {
        headings::title(headings::first(page, *self).as_slice())
    }

    fn meaning(&self, page: &str) -> Meaning {
        meaning::meaning(page, *self)
    }

    fn relabel(
        &self,
        page: &str,
        at: usize,
        old: &str,
        new: &str,
        is_definition: bool,
    ) -> Option<Splice> {
        definitions::relabel(page, at, old, new, is_definition || old.starts_with('^'))
    }

    fn needs_blank_line(&self, page: &str, at: usize) -> bool {
        self.extension == Extension::Mdx && mdx::needs_blank_line(page, at)
    }

    fn tables(&self, page: &str) -> Vec<Range<usize>> {
        meaning::tables(page, *self)
    }

    fn explicit_id<'t>(&self, title: &'t str) -> Option<(&'t str, &'t str)> {
        ids::split_attributes(title)
            .filter(|(_, id)| self.explicit_ids || !id.is_empty())
            .or_else(|| ids::split_comment(title, *self))
    }

    fn markers(&self, page: &str, heading: &Heading, level: u8) -> Vec<Splice> {
        let Heading { open, title, close, .. } = heading.clone();
        let run = "#".repeat(level.into());
        if !open.is_empty() {
            heading.replace_runs(&run)
        } else if level <= 2 {
            let underline = if level == 1 { "=" } else { "-" };
            vec![Splice { text: underline.repeat(close.len().max(2)), span: close }]
        } else {
            // An underline has two levels only, so a deeper heading is written with `#`.
            let text = format!("{run} {}", one_line(&page[title.clone()], usize::MAX));
            vec![Splice { span: title.start..close.end, text }]
        }
    }

    fn protected(&self, page: &str) -> Vec<(Range<usize>, Protected)> {
        protected::find(page, *self)
    }

    fn heading(&self, title: &str) -> Option<String> {
        Some(format!("# {title}"))
    }

    fn label(&self, name: &str) -> Option<String> {
        (self.extension == Extension::Myst).then(|| format!("({name})="))
    }

    fn escape(&self, text: &str) -> String {
        let escaped = escape(text);
        if self.extension == Extension::Mdx { escaped.replace('{', "\\{") } else { escaped }
    }

    fn escape_markers(&self, title: &str) -> String {
        escape::with_backslashes(title, |_, c, _| c == '#')
    }
}
