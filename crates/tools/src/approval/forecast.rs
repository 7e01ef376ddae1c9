//! What would come of approving a proposal now.

use std::time::Instant;

use wikismith_proposals::Proposal;
use wikismith_wiki::{Cautions, Error, ErrorKind, Mode, Prospect, Result};

use crate::call::Call;
use crate::operation::Operation;
use crate::pages::ReplaceInPages;

pub enum Forecast {
    /// It would be saved.
    Fits(Cautions),
    Stale(Error),
    /// Its approval would fail too, and leave it open.
    Unknown(Error),
}

/// The other proposals that an approval would make stale.
#[derive(Default)]
pub struct Rivals<'a> {
    pub found: Vec<&'a Proposal>,
    /// Whether some were not tried out, for lack of time or since they cannot be just now.
    pub may_be_more: bool,
}

/// Whether this failure of an approval says that the proposal no longer fits, or is decided already.
pub fn makes_stale(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::VersionConflict | ErrorKind::AlreadyExists)
}

impl Call<'_> {
    pub fn forecast(&self, proposal: &Proposal) -> Forecast {
        match self.run_again(proposal, Mode::Preview) {
            Ok(done) => {
                let link_warnings = self.seen_warnings(proposal, done.link_warnings);
                Forecast::Fits(match self.sees_as_much(proposal) {
                    true => {
                        Cautions { link_warnings, unrepaired: done.unrepaired, notice: done.notice }
                    }
                    false => Cautions { link_warnings, ..Cautions::default() },
                })
            }
            Err(error) if makes_stale(&error) => {
                Forecast::Stale(self.seen_failure(proposal, error))
            }
            Err(error) => Forecast::Unknown(self.seen_failure(proposal, error)),
        }
    }

    /// `others` are open proposals of any wiki, which are tried out `until` then.
    pub fn rivals<'a>(
        &self,
        proposal: &Proposal,
        others: &'a [Proposal],
        until: Instant,
    ) -> Rivals<'a> {
        let is_beside = |other: &&Proposal| {
            other.id != proposal.id && other.settings.location == proposal.settings.location
        };
        let (mut rivals, mut prospect) = (Rivals::default(), None);
        let new_prospect = || {
            Prospect::new(
                &self.wiki_of(proposal)?,
                self.run_again(proposal, Mode::Preview)?.changes,
            )
        };
        for other in others.iter().filter(is_beside) {
            let is_outdated = (Instant::now() < until).then(|| {
                self.is_outdated_by(other, prospect.get_or_insert_with(new_prospect).as_ref().ok()?)
                    .ok()
            });
            match is_outdated.flatten() {
                Some(true) => rivals.found.push(other),
                Some(false) => {}
                None => rivals.may_be_more = true,
            }
        }
        rivals
    }

    fn is_outdated_by(&self, proposal: &Proposal, first: &Prospect) -> Result<bool> {
        // A replacement looks at every page, also those that it does not change so far.
        let request = || Ok::<_, Error>(self.proposals()?.contents(proposal)?.request);
        if !first.concerns(&proposal.pages)
            && request()?.is_none_or(|request| request.tool != ReplaceInPages::NAME)
        {
            return Ok(false);
        }
        let (proposed, steps) = self.steps_of(proposal)?;
        Ok(first.outdates(&self.wiki_of(proposal)?, &proposed, steps)?
            && self.run_again(proposal, Mode::Preview).is_ok())
    }
}
