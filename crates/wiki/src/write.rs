//! The one way to write.
//!
//! Steps fill a [`Draft`], `finish` makes a checked set of changes of it, and the [`Mode`] says
//! what becomes of those. If another writer came first, all of that is done again.

pub(crate) mod aftermath;
pub(crate) mod approval;
mod built;
mod checks;
mod commit;
mod companions;
pub(crate) mod done;
pub(crate) mod draft;
mod finish;
mod message;
mod navigation;
pub(crate) mod privacy;
pub(crate) mod proposed;
mod redirects;
mod references;
pub(crate) mod rivals;
mod served;
mod unrepaired;
mod versions;

use std::time::Duration;

use self::done::Done;
use self::draft::{Draft, Mode, Terms, busy};
use self::finish::finish;
use self::proposed::Proposed;
use crate::{Deadline, Pause, Result, WRITE_TIMEOUT, Wiki};

/// Runs `steps` on a draft of the wiki as it is now. Returns what they returned, and what was done.
pub fn write<T>(
    wiki: &Wiki,
    mode: Mode,
    mut steps: impl FnMut(&mut Draft<'_>) -> Result<T>,
) -> Result<(T, Done)> {
    attempt(wiki, mode, None, |mut draft| Ok((steps(&mut draft)?, finish(draft)?)))
}

/// Saves a proposal by running the `steps` of its request again, if they still do what was shown.
/// Without steps, it saves the proposed texts themselves, if their pages are unchanged.
/// A proposal that no longer fits is a `version_conflict`.
pub fn approve(
    wiki: &Wiki,
    mode: Mode,
    proposed: &Proposed,
    message: &str,
    mut steps: Option<impl FnMut(&mut Draft<'_>) -> Result<()>>,
) -> Result<Done> {
    let ((), done) = attempt(wiki, mode, Some(proposed.clock), |mut draft| {
        draft.set_message(Some(message));
        let (done, terms) = approval::finish_as_proposed(draft, proposed, steps.as_mut())?;
        // All that was shown is saved, or else the approval fails and says what is missing.
        Ok(((), (done, Terms { allows_failures: false, ..terms })))
    })?;
    Ok(done)
}

fn attempt<T>(
    wiki: &Wiki,
    mode: Mode,
    proposed_at: Option<jiff::Timestamp>,
    mut plan: impl FnMut(Draft<'_>) -> Result<(T, (Done, Terms))>,
) -> Result<(T, Done)> {
    if mode != Mode::Preview {
        wiki.permissions().check_writable()?;
    }
    let deadline = Deadline::after(WRITE_TIMEOUT).or_cancelled(&wiki.caller.cancel);
    let written = deadline.retry(Pause::Random { shortest: Duration::ZERO }, || {
        let (planned, (mut done, terms)) =
            plan(Draft::new(wiki, mode, proposed_at, deadline.clone()))?;

        let is_done = match mode {
            _ if done.changes.is_empty() => true,
            Mode::Preview => true,
            Mode::Propose => {
                terms.deadline.check_not_cancelled()?;
                let (Terms { clock, relied_on, .. }, undoes) = (terms, done.note.undoes().to_vec());
                let shown = Proposed::of(&done.changes, &done.link_warnings);
                done.proposed = Some(Proposed { clock, relied_on, undoes, ..shown });
                true
            }
            Mode::Save => commit::save(wiki, &mut done, &terms)?,
        };
        Ok(is_done.then_some((planned, done)).into())
    })?;
    written.ok_or_else(busy)
}
