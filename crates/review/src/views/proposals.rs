//! The writes that wait for approval, and deciding one.

use askama::Template;
use axum::response::IntoResponse;
use wikismith_proposals::{Proposal, State};
use wikismith_reply::word;
use wikismith_tools::approval::{Approve, Reject};
use wikismith_wiki::{ErrorKind, LinkWarning, Result};

use crate::diffs;
use crate::frame::{Shown, sentence};
use crate::request::Visit;
use crate::url::Url;
use crate::when::{ago, counted};

const AT_ONCE: usize = 100;

fn url_of(proposal: &Proposal) -> Url {
    Url::of("proposal").with("wiki", &proposal.wiki).with("id", &proposal.id)
}

#[derive(Template)]
#[template(path = "proposals.html")]
struct List<'a> {
    visit: &'a Visit<'a>,
    proposals: Vec<Proposal>,
    shows_decided: bool,
    older: Option<Url>,
}

pub fn list(visit: &Visit<'_>) -> Result<Shown> {
    let (shows_decided, skip) =
        (visit.arguments.get("decided").is_some(), visit.arguments.number("skip"));
    let mut all = visit.call(|call| call.list_proposals(shows_decided))?;
    all.retain(|proposal| (proposal.state != State::Open) == shows_decided);
    let older = (all.len().saturating_sub(skip) > AT_ONCE)
        .then(|| visit.url_with("proposals", "skip", skip + AT_ONCE));
    Shown::page(
        "Proposals",
        &List {
            visit,
            proposals: all.into_iter().skip(skip).take(AT_ONCE).collect(),
            shows_decided,
            older,
        },
    )
}

/// The number for the header of a view that does not reload itself.
pub fn count(visit: &Visit<'_>) -> Result<Shown> {
    Ok(Shown::Other(
        visit.call(|call| call.list_proposals(false))?.len().to_string().into_response(),
    ))
}

#[derive(Template)]
#[template(path = "proposal.html")]
struct One<'a> {
    visit: &'a Visit<'a>,
    proposal: Proposal,
    /// Why its approval would fail.
    obstacle: Option<String>,
    is_own: bool,
    warnings: Vec<LinkWarning>,
    diffs: String,
}

pub fn one(visit: &Visit<'_>) -> Result<Shown> {
    visit.call(|call| {
        let proposal = call.proposal(visit.arguments.require("id")?)?;
        let proposed = call.proposed(&proposal)?;
        let all: Vec<_> = proposed.comparisons().collect();
        let diffs = diffs::show(visit, "proposal", all.len(), |at| Ok(all[at].clone()))?;
        let checked = (proposal.state == State::Open).then(|| call.check_proposal(&proposal));
        let (warnings, obstacle) = match checked.transpose() {
            Ok(warnings) => (warnings.unwrap_or_default(), None),
            Err(error) => (Vec::new(), Some(sentence(&error))),
        };
        let is_own = call.is_own(&proposal);
        Shown::page(
            proposal.message.clone(),
            &One { visit, proposal, obstacle, is_own, warnings, diffs },
        )
    })
}

pub fn approve(visit: &Visit<'_>) -> Result<Shown> {
    let id = visit.arguments.require("id")?;
    decided(visit, id, visit.run(Approve { proposal: id.to_owned() }).map(drop))
}

pub fn reject(visit: &Visit<'_>) -> Result<Shown> {
    let (id, reason) =
        (visit.arguments.require("id")?, visit.arguments.get("reason").map(str::to_owned));
    decided(visit, id, visit.run(Reject { proposal: id.to_owned(), reason }).map(drop))
}

/// The proposal's own view says that it has gone stale, or that someone else was quicker.
fn decided(visit: &Visit<'_>, id: &str, outcome: Result<()>) -> Result<Shown> {
    let proposal = visit.call(|call| call.proposal(id))?;
    match outcome {
        Err(error) if proposal.state == State::Open || error.kind != ErrorKind::VersionConflict => {
            Err(error)
        }
        _ => Ok(Shown::GoTo(url_of(&proposal))),
    }
}
