//! A proposal in a list, and the order of the queue.

use std::time::Duration;

use wikismith_proposals::{Proposal, State};
use wikismith_tools::Call;
use wikismith_wiki::{Error, Result};

use crate::url::Url;
use crate::visit::Visit;

/// How many proposals a view lists or decides.
pub const AT_ONCE: usize = 100;
/// A view tries out proposals for this long, and says so if that has not been enough.
pub const PATIENCE: Duration = Duration::from_secs(5);

pub struct Row {
    pub proposal: Proposal,
    pub url: Url,
    /// That of the change which its approval has made.
    pub change_url: Option<Url>,
    /// A tag with its class, and a sentence that gives its reason.
    pub remark: Option<Remark>,
}

pub struct Remark {
    pub class: &'static str,
    pub tag: &'static str,
    pub reason: String,
}

impl Row {
    pub fn new(visit: &Visit, proposal: Proposal) -> Self {
        let change_url =
            proposal.change.as_ref().map(|id| visit.at(&proposal).url("change").with("id", id));
        Self {
            url: visit.url("proposal").with("id", &proposal.id),
            change_url,
            remark: None,
            proposal,
        }
    }

    pub fn is_open(&self) -> bool {
        self.proposal.state == State::Open
    }

    /// Who has decided it and how, as a sentence.
    pub fn outcome(&self) -> String {
        let Proposal { state, reviewer, reason, .. } = &self.proposal;
        let (reviewer, reason) = (reviewer.as_deref().unwrap_or_default(), reason.as_deref());
        match (state, reason) {
            (State::Open, _) => "It is still waiting.".to_owned(),
            (State::Approved, _) => format!("Approved by {reviewer}, and saved."),
            (State::Rejected, Some(reason)) => format!("Rejected by {reviewer}: {reason}"),
            (State::Rejected, None) => format!("Rejected by {reviewer}."),
            (State::Stale, reason) => format!(
                "Nothing was written, since {}. Ask the agent to propose it again.",
                reason.unwrap_or("the wiki has changed").trim_end_matches('.')
            ),
        }
    }
}

/// The open proposals, oldest first.
pub fn queue(call: &Call<'_>) -> Result<Vec<Proposal>> {
    let mut open = call.list_proposals(false)?;
    open.reverse();
    Ok(open)
}

/// The first of the queue that was proposed after `proposal`.
pub fn next_after<'a>(queue: &'a [Proposal], proposal: &Proposal) -> Option<&'a Proposal> {
    queue.iter().find(|other| (other.date, &other.id) > (proposal.date, &proposal.id))
}

/// The proposals with these ids, each once, oldest first.
pub fn rows(visit: &Visit, ids: &[String]) -> Result<Vec<Row>> {
    if ids.len() > AT_ONCE {
        let message = format!("{} proposals are selected, and {AT_ONCE} is the most", ids.len());
        return Err(Error::invalid(message, "Go back, and select fewer."));
    }
    let mut found: Vec<Proposal> =
        visit.call(|call| ids.iter().map(|id| call.proposal(id)).collect())?;
    found.sort_by(|a, b| (a.date, &a.id).cmp(&(b.date, &b.id)));
    found.dedup_by(|a, b| a.id == b.id);
    Ok(found.into_iter().map(|proposal| Row::new(visit, proposal)).collect())
}

/// The same, for a view that needs some.
pub fn selected_rows(visit: &Visit, ids: &[String]) -> Result<Vec<Row>> {
    if ids.is_empty() {
        return Err(Error::invalid("No proposal is selected", "Go back, and tick some."));
    }
    rows(visit, ids)
}
