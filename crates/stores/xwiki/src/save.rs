//! One write to XWiki. If its answer is lost it is looked up, and never sent again.

use wikismith_markup::lines::one_line;
use wikismith_wiki::{Attempt, Deadline, Error, Hint, Pause, Result, WRITE_TIMEOUT, Written};

use crate::client::{Client, Put};
use crate::collision;
use crate::model::{Fields, HistoryEntry, Number};
use crate::names::Reference;
use crate::stamp::{Origin, Stamp};

/// XWiki's column holds 1,023 UTF-16 units, and the stamp must fit behind the message.
const MESSAGE_CHARS: usize = 480;
/// How often, and how far back, the history is searched for a save whose answer was lost.
const LOOKS: usize = 3;
const LOOK_DEPTH: usize = 30;

pub(crate) fn save(
    client: &Client,
    page: &Reference,
    fields: Fields<'_>,
    message: &str,
    stamp: Stamp,
) -> Result<Put> {
    let comment = format!("{} {stamp}", one_line(message, MESSAGE_CHARS));
    let is_minor = !client.config.major_versions || matches!(stamp.origin(), Origin::Repair(_));
    let cause = match client.put(page, fields, &comment, is_minor) {
        Err(cause) if cause.written == Written::Perhaps => cause,
        answered => return answered,
    };
    let Some(version) = find_in_history(client, page, stamp) else {
        let message =
            format!("{cause}. The save was not found in the history, and was not sent again");
        let hint = "It may yet land: look at {page_history} before you repeat the edit.";
        return Err(Error { message, ..cause }.with_hint(Hint::Naming(hint)));
    };
    let saved = client
        .revision(page, version)
        .map_err(|cause| collision::unchecked(page, version, &cause))?;
    Ok(if version == Number::FIRST { Put::Created(saved) } else { Put::Updated(saved) })
}

/// The pause before the history is asked for again. A server that needs a long timeout is slow.
pub(crate) fn history_pause(client: &Client) -> Pause {
    let timeout = client.config.timeout;
    Pause::Doubling { first: timeout / 25, longest: timeout / 10 }
}

/// The server may still be at work on the save, so this looks more than once. `None` also if the
/// history cannot be read.
fn find_in_history(client: &Client, page: &Reference, stamp: Stamp) -> Option<Number> {
    let is_ours = |entry: &HistoryEntry| Stamp::split(&entry.comment).1 == Some(stamp);
    let mut looks = 0;
    let found = Deadline::after(WRITE_TIMEOUT).retry(history_pause(client), || {
        let entry = client.history(page, 0, LOOK_DEPTH)?.into_iter().find(is_ours);
        looks += 1;
        Ok(if entry.is_some() || looks == LOOKS { Attempt::Done(entry) } else { Attempt::Again })
    });
    Some(found.ok()???.version)
}
