//! One proposal, with what its approval would do.

use askama::Template;
use serde::Deserialize;
use wikismith_reply::word;
use wikismith_tools::approval::Forecast;
use wikismith_wiki::{Cautions, Error, Result};

use super::row::{Row, next_after, queue, rows};
use crate::diffs::{self, Sides};
use crate::frame::{Shown, sentence};
use crate::url::Url;
use crate::visit::Visit;
use crate::words::{ago, counted};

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
pub struct Named {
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
struct One<'a> {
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
    is_own: bool,
    diffs: String,
}

pub fn one(visit: &Visit, Named { id, done, late }: Named) -> Result<Shown> {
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
        let (cautions, rivals, obstacle) = match row
            .is_open()
            .then(|| call.forecast(proposal, &queue))
        {
            Some(Forecast::Fits { cautions, rivals }) => (cautions, rivals, None),
            Some(Forecast::Stale(error)) => (
                Cautions::default(),
                Vec::new(),
                Some(format!("This has gone stale, and cannot be saved. {}.", sentence(&error))),
            ),
            Some(Forecast::Unknown(error)) => (
                Cautions::default(),
                Vec::new(),
                Some(format!("This cannot be saved just now. {}.", sentence(&error))),
            ),
            None => (Cautions::default(), Vec::new(), None),
        };
        let proposed = call.proposed(proposal)?;
        let sides = Sides::Given(call.wiki().ok(), proposed.comparisons().collect());
        let place = queue.iter().position(|other| other.id == proposal.id);
        // Skipping the last one leads back to the first.
        let next =
            next_after(&queue, proposal).or(queue.first()).filter(|next| next.id != proposal.id);
        let view = One {
            visit,
            done,
            late,
            obstacle: obstacle.filter(|_| failed.is_none()),
            failed,
            position: (place.map(|at| at + 1), queue.len()),
            next: next.map(|next| visit.url("proposal").with("id", &next.id)),
            rivals: rivals.into_iter().map(|at| Row::new(visit, queue[at].clone())).collect(),
            is_own: call.is_own(proposal),
            diffs: diffs::show(&there, &row.url, &sides, &cautions)?,
            row: Row::new(visit, proposal.clone()),
        };
        Shown::page(&proposal.message, &view)
    })
}
