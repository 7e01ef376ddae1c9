//! A page, its outline, or the lines that `--find` matched.

use wikismith_tools::pages::AboutPage;
use wikismith_tools::read::{Match, Part, Reading};
use wikismith_wiki::read::Backlink;
use wikismith_wiki::{Result, Section};

use super::readable::Readable;
use crate::cli::output::{CYAN, DIM, plain, print, print_styled};

pub fn outline(sections: &[Section]) -> String {
    let row = |Section { anchor, heading, level, line, .. }: &Section| {
        let indent = "  ".repeat(level.saturating_sub(1).into());
        format!(
            "{DIM}{line:>5}{DIM:#}  {indent}{} {CYAN}#{}{CYAN:#}\n",
            plain(heading),
            plain(anchor)
        )
    };
    sections.iter().map(row).collect()
}

fn matched_line(Match { section, line, text }: &Match) -> String {
    format!("{DIM}{line:>5}{DIM:#}  {CYAN}#{}{CYAN:#}  {}\n", plain(section), plain(text))
}

impl<About> Readable for Reading<About> {
    fn text(&self, _wiki: &str) -> String {
        match &self.part {
            Part::Section { content, .. } | Part::Page { content, .. } => {
                let text = content.content.as_str();
                [text, if text.ends_with('\n') || text.is_empty() { "" } else { "\n" }].concat()
            }
            Part::Outline { sections, .. } => outline(sections),
            Part::Matches { matches, .. } => matches.iter().map(matched_line).collect(),
        }
    }

    fn notice(&self) -> Option<&str> {
        let more = match &self.part {
            Part::Section { content, .. } | Part::Page { content, .. } => &content.more,
            Part::Outline { more, .. } | Part::Matches { more, .. } => more,
        };
        Some(more.as_ref().map(|more| &more.notice).or(self.head.notice.as_ref())?)
    }

    /// Page text goes out as it is, with no colour added or taken away.
    fn print(&self, wiki: &str) -> Result<()> {
        match self.part {
            Part::Section { .. } | Part::Page { .. } => print(&self.text(wiki)),
            Part::Outline { .. } | Part::Matches { .. } => print_styled(&self.text(wiki)),
        }
    }
}

/// A reading of which a person sees only the links to the page.
#[derive(serde::Serialize)]
pub struct Backlinks(pub Reading<AboutPage>);

impl Readable for Backlinks {
    fn text(&self, _wiki: &str) -> String {
        let row = |Backlink { page_id, section, line }: &Backlink| {
            let line = line.map(|line| format!(":{line}")).unwrap_or_default();
            let section =
                section.as_ref().map(|section| format!("  {CYAN}#{}{CYAN:#}", plain(section)));
            format!("{}{line}{}\n", plain(page_id), section.unwrap_or_default())
        };
        self.0.head.about.backlinks.iter().flatten().map(row).collect()
    }
}
