//! Approving or rejecting proposals. A reader who has not got what they asked for is always told.

use serde::Deserialize;
use wikismith_proposals::State;
use wikismith_tools::approval::{Approve, Reject, makes_stale};
use wikismith_wiki::{Error, ErrorKind, Result};

use super::lists::SelectionView;
use super::one::{Decision, Failed, after_failure};
use super::row::{Remark, Row, next_after, queue, rows, selected_rows};
use crate::frame::{Shown, sentence};
use crate::visit::Visit;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Verdict {
    id: Vec<String>,
    reason: String,
}

pub fn approve(visit: &Visit, verdict: Verdict) -> Result<Shown> {
    decide(visit, verdict, Decision::Approval)
}

pub fn reject(visit: &Visit, verdict: Verdict) -> Result<Shown> {
    decide(visit, verdict, Decision::Rejection)
}

fn decide(
    visit: &Visit,
    Verdict { id: ids, reason }: Verdict,
    decision: Decision,
) -> Result<Shown> {
    let reviewer = visit.call(|call| Ok(call.reviewer().to_owned()))?;
    let is_done_already = |Row { proposal, .. }: &Row| {
        let is_same = match decision {
            Decision::Approval => proposal.state == State::Approved,
            Decision::Rejection => {
                proposal.state == State::Rejected
                    && proposal.reason.as_deref().unwrap_or_default() == reason.trim()
            }
        };
        is_same && proposal.reviewer.as_ref() == Some(&reviewer)
    };
    let run = |row: &Row| {
        let proposal = row.proposal.id.clone();
        match decision {
            // A form that is sent twice has succeeded.
            _ if is_done_already(row) => None,
            Decision::Approval => visit.run(Approve { proposal }).err(),
            Decision::Rejection => {
                visit.run(Reject { proposal, reason: Some(reason.clone()) }).err()
            }
        }
    };
    let failures: Vec<Option<Error>> = selected_rows(visit, &ids)?.iter().map(run).collect();
    let mut decided = rows(visit, &ids)?;
    match (&decided[..], &failures[..]) {
        ([row], [None]) => {
            let queue = visit.call(queue)?;
            let next = next_after(&queue, &row.proposal)
                .map(|next| visit.url("proposal").with("id", &next.id));
            Ok(Shown::GoTo(
                next.unwrap_or_else(|| visit.url("proposals")).with("done", &row.proposal.id),
            ))
        }
        ([row], [Some(error)])
            if !row.is_open() && error.written.is_nothing() && makes_stale(error) =>
        {
            // A proposal that goes stale says so itself.
            let is_late = row.proposal.state != State::Stale || decision == Decision::Rejection;
            Ok(Shown::GoTo(row.url.with_each("late", is_late.then_some(decision))))
        }
        ([row], [Some(error)]) => {
            after_failure(visit, &row.proposal.id, Failed { error: error.clone(), reason })
        }
        _ if failures.iter().all(Option::is_none) => {
            Ok(Shown::GoTo(visit.url("proposals").with_each("done", &ids)))
        }
        _ => {
            for (row, error) in decided.iter_mut().zip(failures) {
                row.remark = error.map(|error| Remark {
                    class: "error",
                    tag: "not as you asked",
                    reason: sentence(&error) + ".",
                });
            }
            Ok(SelectionView::outcome(visit, decided)?.failing(ErrorKind::VersionConflict))
        }
    }
}
