//! The lists of proposals: those that wait, those that are decided, and a selection.

use std::time::{Duration, Instant};

use askama::Template;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde::de::IgnoredAny;
use wikismith_proposals::{Proposal, State};
use wikismith_reply::word;
use wikismith_tools::approval::Forecast;
use wikismith_wiki::{Error, Result};

use super::row::{AT_ONCE, Remark, Row, queue, rows};
use crate::frame::{Shown, sentence};
use crate::url::Url;
use crate::visit::Visit;
use crate::words::{ago, counted, first_few};

/// A list tries out its proposals for this long, and says of the others that it has not.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Listing {
    decided: Option<String>,
    /// The proposals that the reader has just decided.
    done: Vec<String>,
}

#[derive(Template)]
#[template(path = "proposals.html")]
struct List<'a> {
    visit: &'a Visit,
    done: Vec<Row>,
    rows: Vec<Row>,
    shows_decided: bool,
    more: Option<Url>,
}

pub fn list(visit: &Visit, Listing { decided, done }: Listing) -> Result<Shown> {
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
        &List { visit, done: rows(visit, &done)?, rows: shown, shows_decided, more },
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
    let started = Instant::now();
    let remark = |class, tag, reason| Some(Remark { class, tag, reason });
    for row in rows.iter_mut().filter(|row| row.is_open()) {
        let forecast = || visit.call(|call| Ok(call.forecast(&row.proposal, others)));
        row.remark = match (started.elapsed() < PATIENCE).then(forecast).transpose()? {
            None => remark("", "not tried", "Open it to see whether it still fits.".to_owned()),
            Some(Forecast::Stale(error)) => remark("stale", "stale", sentence(&error) + "."),
            Some(Forecast::Unknown(error)) => remark("warning", "blocked", sentence(&error) + "."),
            Some(Forecast::Fits { rivals, .. }) if !rivals.is_empty() => {
                let names: Vec<_> =
                    rivals.iter().map(|at| format!("“{}”", others[*at].message)).collect();
                remark(
                    "warning",
                    "conflict",
                    format!("Approving it makes {} stale.", first_few(&names)),
                )
            }
            Some(Forecast::Fits { cautions, .. }) if !cautions.link_warnings.is_empty() => remark(
                "warning",
                "links",
                format!(
                    "It leaves {} broken or changed.",
                    counted(cautions.link_warnings.len(), "link")
                ),
            ),
            Some(Forecast::Fits { .. }) => None,
        };
    }
    Ok(())
}

#[derive(Deserialize)]
pub struct Selected {
    #[serde(default)]
    id: Vec<String>,
}

#[derive(Template)]
#[template(path = "selection.html")]
pub struct Selection<'a> {
    visit: &'a Visit,
    rows: Vec<Row>,
    /// Whether the rows say what has come of a decision.
    is_outcome: bool,
}

impl Selection<'_> {
    /// What has come of deciding several, where some did not go as asked.
    pub fn outcome(visit: &Visit, rows: Vec<Row>) -> Result<Shown> {
        Shown::page("Proposals", &Selection { visit, rows, is_outcome: true })
    }

    fn open_ids(&self) -> Vec<&str> {
        self.rows.iter().filter(|row| row.is_open()).map(|row| &*row.proposal.id).collect()
    }
}

pub fn selection(visit: &Visit, Selected { id }: Selected) -> Result<Shown> {
    let mut rows = rows(visit, &id)?;
    if rows.is_empty() {
        return Err(Error::invalid("No proposal is selected", "Go back, and tick some."));
    }
    try_out(visit, &mut rows, &visit.call(queue)?)?;
    Shown::page("Selected proposals", &Selection { visit, rows, is_outcome: false })
}
