//! The lists of proposals: those that wait, those that are decided, and a selection.

use std::time::Instant;

use askama::Template;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde::de::IgnoredAny;
use wikismith_proposals::{Proposal, State};
use wikismith_reply::word;
use wikismith_tools::approval::Forecast;
use wikismith_wiki::Result;

use super::row::{AT_ONCE, PATIENCE, Remark, Row, queue, rows, selected_rows};
use crate::frame::{Shown, sentence};
use crate::url::Url;
use crate::visit::Visit;
use crate::words::{ago, counted, first_few};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ListArguments {
    decided: Option<String>,
    /// The proposals that the reader has just decided.
    done: Vec<String>,
}

#[derive(Template)]
#[template(path = "proposals.html")]
struct ListView<'a> {
    visit: &'a Visit,
    done: Vec<Row>,
    rows: Vec<Row>,
    shows_decided: bool,
    more: Option<Url>,
}

pub fn list(visit: &Visit, ListArguments { decided, done }: ListArguments) -> Result<Shown> {
    let (shows_decided, skip) = (decided.is_some(), visit.paging.skip);
    let mut all =
        visit.call(|call| if shows_decided { call.list_proposals(true) } else { queue(call) })?;
    all.retain(|proposal| (proposal.state != State::Open) == shows_decided);
    let more = (all.len().saturating_sub(skip) > AT_ONCE).then(|| {
        visit.url("proposals").with_each("decided", &decided).with("skip", skip + AT_ONCE)
    });
    let mut shown: Vec<Row> =
        all.into_iter().skip(skip).take(AT_ONCE).map(|one| Row::new(visit, one)).collect();
    try_out(visit, &mut shown, &[])?;
    Shown::page(
        "Proposals",
        &ListView { visit, done: rows(visit, &done)?, rows: shown, shows_decided, more },
    )
}

/// The number for the header of a view that does not reload itself.
pub fn count(visit: &Visit, _: IgnoredAny) -> Result<Shown> {
    Ok(Shown::Other(
        visit.call(|call| call.list_proposals(false))?.len().to_string().into_response(),
    ))
}

/// Remarks on each open proposal that cannot be saved as it is, or that would outdate one of `others`.
fn try_out(visit: &Visit, rows: &mut [Row], others: &[Proposal]) -> Result<()> {
    let until = Instant::now() + PATIENCE;
    let remark = |class, tag, reason| Some(Remark { class, tag, reason });
    visit.call(|call| {
        let mut fitting = Vec::new();
        for row in rows.iter_mut().filter(|row| row.is_open()) {
            match (Instant::now() < until).then(|| call.forecast(&row.proposal)) {
                None => {
                    row.remark =
                        remark("", "not tried", "Open it to see whether it still fits.".to_owned())
                }
                Some(Forecast::Stale(error)) => {
                    row.remark = remark("stale", "stale", sentence(&error) + ".")
                }
                Some(Forecast::Unknown(error)) => {
                    row.remark = remark("warning", "blocked", sentence(&error) + ".")
                }
                Some(Forecast::Fits(cautions)) => fitting.push((row, cautions.link_warnings.len())),
            }
        }
        // This takes longer, so it must not use up the time for finding the stale ones.
        let until = Instant::now() + PATIENCE;
        for (row, warnings) in fitting {
            let rivals = call.rivals(&row.proposal, others, until);
            let names: Vec<_> =
                rivals.found.iter().map(|one| format!("“{}”", one.message)).collect();
            row.remark = if !names.is_empty() {
                remark(
                    "warning",
                    "conflict",
                    format!("Approving it makes {} stale.", first_few(&names)),
                )
            } else if warnings > 0 {
                remark(
                    "warning",
                    "links",
                    format!("It has {} to look at.", counted(warnings, "link")),
                )
            } else if rivals.may_be_more {
                remark("", "fits", "Open it to see whether it makes another stale.".to_owned())
            } else {
                None
            };
        }
        Ok(())
    })
}

#[derive(Deserialize)]
pub struct SelectionArguments {
    #[serde(default)]
    id: Vec<String>,
}

#[derive(Template)]
#[template(path = "selection.html")]
pub struct SelectionView<'a> {
    visit: &'a Visit,
    rows: Vec<Row>,
    /// Whether the rows say what has come of a decision.
    is_outcome: bool,
}

impl SelectionView<'_> {
    /// What has come of deciding several, where some did not go as asked.
    pub fn outcome(visit: &Visit, rows: Vec<Row>) -> Result<Shown> {
        Shown::page("Proposals", &SelectionView { visit, rows, is_outcome: true })
    }

    fn open_ids(&self) -> Vec<&str> {
        self.rows.iter().filter(|row| row.is_open()).map(|row| &*row.proposal.id).collect()
    }
}

pub fn selection(visit: &Visit, SelectionArguments { id }: SelectionArguments) -> Result<Shown> {
    let mut rows = selected_rows(visit, &id)?;
    try_out(visit, &mut rows, &visit.call(queue)?)?;
    Shown::page("Selected proposals", &SelectionView { visit, rows, is_outcome: false })
}
