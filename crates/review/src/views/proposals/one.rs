//! One proposal, with what its approval would do.

use std::time::Instant;

use askama::Template;
use serde::Deserialize;
use wikismith_reply::word;
use wikismith_tools::approval::{Forecast, Rivals};
use wikismith_wiki::{Cautions, Error, Result};

use super::row::{PATIENCE, Row, next_after, queue, rows};
use crate::diffs::{self, Sides};
use crate::frame::{Shown, sentence};
use crate::url::Url;
use crate::visit::Visit;
use crate::words::{ago, counted, extent};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Approval,
    Rejection,
}

impl std::fmt::Display for Decision {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if *self == Self::Approval { "approval" } else { "rejection" })
    }
}

#[derive(Deserialize)]
pub struct ProposalArguments {
    id: String,
    /// The proposal that the reader has just decided.
    #[serde(default)]
    done: Vec<String>,
    /// The reader's decision on this one, which came when it was no longer open.
    late: Option<Decision>,
}

/// A decision that has failed, and has left its proposal open.
pub struct Failed {
    pub error: Error,
    /// What the reader had typed.
    pub reason: String,
}

#[derive(Template)]
#[template(path = "proposal.html")]
struct ProposalView<'a> {
    visit: &'a Visit,
    row: Row,
    done: Vec<Row>,
    late: Option<Decision>,
    failed: Option<Failed>,
    /// Its place in the queue from 1, if it is open, and the length of that.
    position: (Option<usize>, usize),
    next: Option<Url>,
    /// Why its approval would fail.
    obstacle: Option<String>,
    /// The proposals that its approval would make stale.
    rivals: Vec<Row>,
    may_have_more_rivals: bool,
    extent: String,
    is_own: bool,
    diffs: String,
}

pub fn one(
    visit: &Visit,
    ProposalArguments { id, done, late }: ProposalArguments,
) -> Result<Shown> {
    show(visit, &id, rows(visit, &done)?, late, None)
}

pub fn after_failure(visit: &Visit, id: &str, failed: Failed) -> Result<Shown> {
    let kind = failed.error.kind;
    Ok(show(visit, id, Vec::new(), None, Some(failed))?.failing(kind))
}

fn show(
    visit: &Visit,
    id: &str,
    done: Vec<Row>,
    late: Option<Decision>,
    failed: Option<Failed>,
) -> Result<Shown> {
    let row = Row::new(visit, visit.call(|call| call.proposal(id))?);
    let there = visit.at(&row.proposal);
    there.call(|call| {
        let (proposal, queue) = (&row.proposal, queue(call)?);
        let (mut cautions, mut rivals, mut obstacle) =
            (Cautions::default(), Rivals::default(), None);
        match row.is_open().then(|| call.forecast(proposal)) {
            Some(Forecast::Fits(found)) => {
                (cautions, rivals) =
                    (found, call.rivals(proposal, &queue, Instant::now() + PATIENCE));
            }
            Some(Forecast::Stale(error)) => {
                obstacle =
                    Some(format!("This has gone stale, and cannot be saved. {}.", sentence(&error)))
            }
            Some(Forecast::Unknown(error)) => {
                obstacle = Some(format!("This cannot be saved just now. {}.", sentence(&error)))
            }
            None => {}
        }
        let proposed = call.proposed(proposal)?;
        let sides = Sides::Given(call.wiki().ok(), proposed.comparisons().collect());
        let place = queue.iter().position(|other| other.id == proposal.id);
        // Skipping the last one leads back to the first.
        let next =
            next_after(&queue, proposal).or(queue.first()).filter(|next| next.id != proposal.id);
        let view = ProposalView {
            visit,
            done,
            late,
            obstacle: obstacle.filter(|_| failed.is_none()),
            failed,
            position: (place.map(|at| at + 1), queue.len()),
            next: next.map(|next| visit.url("proposal").with("id", &next.id)),
            rivals: rivals.found.iter().map(|rival| Row::new(visit, (*rival).clone())).collect(),
            may_have_more_rivals: rivals.may_be_more,
            extent: extent(proposed.comparisons().map(|one| one.name)),
            is_own: call.is_own(proposal),
            diffs: diffs::show(&there, &row.url, &sides, &cautions)?,
            row: Row::new(visit, proposal.clone()),
        };
        Shown::page(&proposal.message, &view)
    })
}
