//! Proposals, and what was decided about one.

use wikismith_tools::approval::Decided;
use wikismith_tools::pages::{Listed, ProposalList, ProposalRow};

use super::readable::{Readable, Rendered};
use crate::cli::output::{DIM, YELLOW, each_or, listed, plain};

impl Readable for Decided {
    fn render(&self, _wiki: &str) -> Rendered<'_> {
        let change = self.change.as_ref().map(|change| {
            format!(", as the change {} of the wiki {}", plain(change), plain(&self.wiki))
        });
        let (state, change) = (wikismith_reply::word(&self.state), change.unwrap_or_default());
        let text = format!("{} is {state}{change}\n", self.proposal);
        Rendered {
            link_warnings: &self.link_warnings,
            notice: self.notice.as_deref(),
            ..Rendered::of(text)
        }
    }
}

impl Readable for ProposalList {
    fn render(&self, _wiki: &str) -> Rendered<'_> {
        let lines = |one: &ProposalRow| {
            let (state, date) = (wikismith_reply::word(&one.state), one.date.strftime("%F %T"));
            let pages = listed(&plain(&one.wiki), &one.pages);
            let reviewer = one.reviewer.as_ref().map(|name| format!("Decided by {name}"));
            let outcome = reviewer.iter().chain(&one.reason);
            let reason: String = outcome.map(|line| format!("    {}\n", plain(line))).collect();
            format!(
                "{YELLOW}{}{YELLOW:#}  {state}  {date}  {}  {}\n    {DIM}{pages}{DIM:#}{reason}",
                one.proposal,
                plain(&one.author),
                plain(&one.message)
            )
        };
        let text = each_or(&self.changes, lines, "No proposals.\n");
        Rendered { next_cursor: self.next_cursor.as_deref(), ..Rendered::of(text) }
    }
}

impl Readable for Listed {
    fn render(&self, wiki: &str) -> Rendered<'_> {
        match self {
            Self::Changes(list) => list.render(wiki),
            Self::Proposals(list) => list.render(wiki),
        }
    }
}
