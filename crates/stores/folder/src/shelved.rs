//! Half a change that git had put away when the change was rolled back, and may bring back.
//!
//! It is in the change log, but shows only while files hold it, and only with those files.

use std::collections::HashSet;
use std::io;
use std::ops::ControlFlow;

use jiff::{SignedDuration, Timestamp};

use crate::change_log;
use crate::item::Item;
use crate::journal::remains::Remains;
use crate::journal::{Journal, Progress, Stage};
use crate::logged_change::LoggedChange;
use crate::state::State;
use crate::tree::Tree;

/// After this, a page that is missing has more likely been deleted for another reason.
const LOOKED_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);

/// The entry as it is to be shown now, if at all.
pub(crate) fn present_part(
    tree: &Tree,
    state: &State,
    mut entry: LoggedChange,
) -> io::Result<Option<LoggedChange>> {
    if !entry.is_shelved {
        return Ok(Some(entry));
    } else if Timestamp::now().duration_since(entry.date) > LOOKED_FOR {
        return Ok(None);
    }
    let mut written_since = HashSet::new();
    change_log::visit(state, |later| {
        if later.id() == entry.id() {
            return ControlFlow::Break(());
        }
        written_since
            .extend(later.items.iter().flat_map(Item::sides).map(|side| side.path.clone()));
        ControlFlow::Continue(())
    })?;
    let journal = Journal::new(tree, state, "", Stage::Open);
    for (at, item) in std::mem::take(&mut entry.items).into_iter().enumerate() {
        let is_rewritten = item.sides().any(|side| written_since.contains(&side.path));
        match journal.remains_of(at, &item, Progress::ALL)? {
            Remains::Ours(left) if !is_rewritten && left.can_be_undone() => entry.items.push(left),
            _ => entry.left_out.push(item.name().to_owned()),
        }
    }
    Ok(Some(entry).filter(|entry| !entry.items.is_empty()))
}
