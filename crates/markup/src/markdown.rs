//! Markdown, as CommonMark with GitHub's tables, strikethrough and task lists.

mod escape;
mod headings;
mod links;
mod parser;

pub use escape::{escape, escape_heading};
pub use links::survey;

use crate::front_matter::{self, Metadata};
use crate::lines::one_line;
use crate::{Dialect, Heading, Splice, Survey};

pub(crate) struct Markdown;

impl Dialect for Markdown {
    fn body_start(&self, page: &str) -> usize {
        front_matter::body_start(page)
    }

    fn metadata(&self, page: &str) -> Metadata {
        Metadata::parse(page)
    }

    fn headings(&self, page: &str, body_start: usize) -> Vec<Heading> {
        headings::headings(page, body_start)
    }

    fn survey(&self, page: &str) -> Survey {
        survey(page)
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

    fn escape(&self, text: &str) -> String {
        escape(text)
    }

    fn escape_markers(&self, title: &str) -> String {
        escape::with_backslashes(title, |_, c, _| c == '#')
    }
}
