//! What would come of approving a proposal now.

use wikismith_proposals::Proposal;
use wikismith_wiki::{Cautions, Error, ErrorKind, Mode, Prospect, Result};

use crate::call::Call;

pub enum Forecast {
    /// It would be saved. `rivals` are the positions of the other proposals that this would make stale.
    Fits {
        cautions: Cautions,
        rivals: Vec<usize>,
    },
    Stale(Error),
    /// Its approval would fail too, and leave it open.
    Unknown(Error),
}

pub(super) fn makes_stale(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::VersionConflict | ErrorKind::AlreadyExists)
}

impl Call<'_> {
    /// `others` are open proposals, of any wiki.
    pub fn forecast(&self, proposal: &Proposal, others: &[Proposal]) -> Forecast {
        self.try_out(proposal, others).unwrap_or_else(|error| {
            let error = self.seen_failure(proposal, error);
            if makes_stale(&error) { Forecast::Stale(error) } else { Forecast::Unknown(error) }
        })
    }

    fn try_out(&self, proposal: &Proposal, others: &[Proposal]) -> Result<Forecast> {
        let done = self.run_again(proposal, Mode::Preview)?;
        let link_warnings = self.seen_warnings(proposal, done.link_warnings);
        let cautions = match self.sees_as_much(proposal) {
            true => Cautions { link_warnings, unrepaired: done.unrepaired, notice: done.notice },
            false => Cautions { link_warnings, ..Cautions::default() },
        };
        let is_beside = |other: &Proposal| {
            other.id != proposal.id && other.settings.location == proposal.settings.location
        };
        let mut rivals: Vec<usize> =
            (0..others.len()).filter(|at| is_beside(&others[*at])).collect();
        if !rivals.is_empty() {
            let prospect = Prospect::new(&self.wiki_of(proposal)?, done.changes)?;
            // One that cannot be tried out says so on its own page.
            rivals.retain(|at| self.is_outdated_by(&others[*at], &prospect).unwrap_or(false));
        }
        Ok(Forecast::Fits { cautions, rivals })
    }

    fn is_outdated_by(&self, proposal: &Proposal, first: &Prospect) -> Result<bool> {
        if !first.concerns(&proposal.pages) {
            return Ok(false);
        }
        let (proposed, steps) = self.steps_of(proposal)?;
        Ok(first.outdates(&self.wiki_of(proposal)?, &proposed, steps)?
            && self.run_again(proposal, Mode::Preview).is_ok())
    }
}
