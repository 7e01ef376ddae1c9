//! The one way to write.
//!
//! Steps fill a [`Draft`], `finish` makes a checked set of changes of it, and the [`Mode`] says
//! what becomes of those. If another writer came first, all of that is done again.

pub(crate) mod approval;
mod checks;
mod commit;
pub(crate) mod done;
pub(crate) mod draft;
mod finish;
pub(crate) mod proposed;
mod references;
mod versions;

use std::time::Duration;

use self::done::Done;
use self::draft::{Draft, Mode, Run, busy};
use self::finish::{Finished, finish};
use self::proposed::Proposed;
use crate::deadline::{Deadline, Pause, WRITE_TIMEOUT};
use crate::error::Result;
use crate::wiki::Wiki;

/// Runs `steps` on a draft of the wiki as it is now. Returns what they returned, and what was done.
pub fn write<T>(
    wiki: &Wiki,
    mode: Mode,
    mut steps: impl FnMut(&mut Draft<'_>) -> Result<T>,
) -> Result<(T, Done)> {
    attempt(wiki, mode, Run::First, |mut draft| Ok((steps(&mut draft)?, finish(draft)?)))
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
    let ((), done) = attempt(wiki, mode, Run::Again(proposed.clock), |mut draft| {
        draft.set_message(Some(message));
        Ok(((), approval::finish_as_proposed(draft, proposed, steps.as_mut())?))
    })?;
    Ok(done)
}

fn attempt<T>(
    wiki: &Wiki,
    mode: Mode,
    run: Run,
    mut plan: impl FnMut(Draft<'_>) -> Result<(T, Finished)>,
) -> Result<(T, Done)> {
    if mode != Mode::Preview {
        wiki.permissions().check_writable()?;
    }
    let deadline = Deadline::after(WRITE_TIMEOUT).or_cancelled(&wiki.caller.cancel);
    let written = deadline.retry(Pause::Random { shortest: Duration::ZERO }, || {
        let (planned, finished) = plan(Draft::new(wiki, mode, run, deadline.clone()))?;
        let Finished { mut done, terms } = finished;
        let is_done = match mode {
            _ if done.changes.is_empty() => true,
            Mode::Preview => true,
            Mode::Propose => {
                terms.deadline.check_not_cancelled()?;
                let (clock, basis, undoes) =
                    (terms.clock, terms.basis, done.note.undoes().to_vec());
                let shown = Proposed::of(&done.changes, &done.link_warnings);
                done.proposed = Some(Proposed { clock, basis, undoes, ..shown });
                true
            }
            Mode::Save => commit::save(wiki, &mut done, &terms)?,
        };
        Ok(is_done.then_some((planned, done)).into())
    })?;
    written.ok_or_else(busy)
}
