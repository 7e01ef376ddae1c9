//! A page, its outline, or the lines that `--find` matched.

use wikismith_tools::pages::AboutPage;
use wikismith_tools::read::{Match, Part, Reading};
use wikismith_wiki::Section;
use wikismith_wiki::read::Backlink;

use super::readable::{Readable, Rendered};
use crate::cli::output::{CYAN, DIM, plain};

pub fn outline(sections: &[Section]) -> String {
    let row = |Section { anchor, heading, level, line, .. }: &Section| {
        let indent = "  ".repeat(level.saturating_sub(1).into());
        let (heading, anchor) = (plain(heading), plain(anchor));
        format!("{DIM}{line:>5}{DIM:#}  {indent}{heading} {CYAN}#{anchor}{CYAN:#}\n")
    };
    sections.iter().map(row).collect()
}

fn matched_line(Match { section, line, text }: &Match) -> String {
    format!("{DIM}{line:>5}{DIM:#}  {CYAN}#{}{CYAN:#}  {}\n", plain(section), plain(text))
}

impl<About> Readable for Reading<About> {
    fn render(&self, _wiki: &str) -> Rendered<'_> {
        let (rendered, more) = match &self.part {
            Part::Section { content, .. } | Part::Page { content, .. } => {
                let text = content.content.as_str();
                let end = if text.ends_with('\n') || text.is_empty() { "" } else { "\n" };
                let page = Rendered { is_verbatim: true, ..Rendered::of([text, end].concat()) };
                (page, &content.more)
            }
            Part::Outline { sections, more, .. } => (Rendered::of(outline(sections)), more),
            Part::Matches { matches, more, .. } => {
                (Rendered::of(matches.iter().map(matched_line).collect()), more)
            }
        };
        let notice = more.as_ref().map(|more| &more.notice).or(self.head.notice.as_ref());
        Rendered { notice: notice.map(|notice| notice.as_str()), ..rendered }
    }
}

/// A reading of which a person sees only the links to the page.
#[derive(serde::Serialize)]
pub struct Backlinks(pub Reading<AboutPage>);

impl Readable for Backlinks {
    fn render(&self, _wiki: &str) -> Rendered<'_> {
        let row = |Backlink { page_id, section, line }: &Backlink| {
            let line = line.map(|line| format!(":{line}")).unwrap_or_default();
            let section =
                section.as_ref().map(|section| format!("  {CYAN}#{}{CYAN:#}", plain(section)));
            format!("{}{line}{}\n", plain(page_id), section.unwrap_or_default())
        };
        Rendered::of(self.0.head.about.backlinks.iter().flatten().map(row).collect())
    }
}
