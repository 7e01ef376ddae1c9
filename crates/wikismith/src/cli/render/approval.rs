//! Proposals, and what was decided about one.

use wikismith_tools::approval::Decided;
use wikismith_tools::pages::{Listed, ProposalList, ProposalRow};
use wikismith_wiki::LinkWarning;

use super::readable::Readable;
use crate::cli::output::{DIM, YELLOW, listed, plain};

impl Readable for Decided {
    fn text(&self, _wiki: &str) -> String {
        let change = self.change.as_ref().map(|change| {
            format!(", as the change {} of the wiki {}", plain(change), plain(&self.wiki))
        });
        format!(
            "{} is {}{}\n",
            self.proposal,
            wikismith_reply::word(&self.state),
            change.unwrap_or_default()
        )
    }

    fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }

    fn link_warnings(&self) -> &[LinkWarning] {
        &self.link_warnings
    }
}

impl Readable for ProposalList {
    fn text(&self, _wiki: &str) -> String {
        let lines = |one: &ProposalRow| {
            let (state, date, pages) = (
                wikismith_reply::word(&one.state),
                one.date.strftime("%F %T"),
                listed(&plain(&one.wiki), &one.pages),
            );
            let reason = one
                .reason
                .as_ref()
                .map(|reason| format!("    {}\n", plain(reason)))
                .unwrap_or_default();
            format!(
                "{YELLOW}{}{YELLOW:#}  {state}  {date}  {}  {}\n    {DIM}{pages}{DIM:#}{reason}",
                one.proposal,
                plain(&one.author),
                plain(&one.message)
            )
        };
        if self.changes.is_empty() {
            "No proposals.\n".to_owned()
        } else {
            self.changes.iter().map(lines).collect()
        }
    }

    fn next_cursor(&self) -> Option<&str> {
        Some(self.next_cursor.as_ref()?)
    }
}

impl Readable for Listed {
    fn text(&self, wiki: &str) -> String {
        match self {
            Self::Changes(list) => list.text(wiki),
            Self::Proposals(list) => list.text(wiki),
        }
    }

    fn next_cursor(&self) -> Option<&str> {
        match self {
            Self::Changes(list) => list.next_cursor(),
            Self::Proposals(list) => list.next_cursor(),
        }
    }
}
