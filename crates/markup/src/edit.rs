//! Section edits. An edit is one splice, and its result is parsed again before it is accepted.

mod append;
mod body;
mod error;
mod front_matter;
mod heading;
mod meaning;
mod old_text;
mod operation;
mod structure;
mod target;
mod verify;

pub use error::{EditError, NearestText};
pub use operation::{Edited, Operation, Side};
use target::Target;

use crate::{Outline, Reach, SectionId};

/// The page after `operation` on one of its sections, or the reason why that is not safe.
pub fn apply(
    page: &Outline<'_>,
    section: SectionId,
    reach: Reach,
    operation: Operation<'_>,
) -> Result<Edited, EditError> {
    let target = Target::new(page, section, reach);
    let moves_beside_front_matter =
        matches!(operation, Operation::Move { target: SectionId::FRONT_MATTER, .. });
    if section == SectionId::FRONT_MATTER || moves_beside_front_matter {
        return target.edit_front_matter(operation);
    }
    let edited = match operation {
        Operation::Replace { text } => target.replace(text),
        Operation::ReplaceText { old, new } => target.replace_text(old, new),
        Operation::Append { text } => target.append(text),
        Operation::Insert { side, text } => target.insert(side, text),
        Operation::Rename { text } => target.rename(text),
        Operation::Move { side, target: beside } => target.move_beside(side, beside),
        Operation::SetLevel { level } => target.set_level(level),
        Operation::Delete => target.delete(),
    };
    target.keep_meaning(operation, edited?)
}

/// The page after a section has gone to a page of its own as a [`Parcel`](crate::Parcel). The
/// heading stays, with `text` in place of its body and subsections. The anchors above it have left.
pub fn leave_heading(
    page: &Outline<'_>,
    section: SectionId,
    text: &str,
) -> Result<Edited, EditError> {
    let replaced = apply(page, section, Reach::Subsections, Operation::Replace { text })?;
    let anchors = replaced.page.anchors_above(section);
    if anchors.is_empty() {
        return Ok(replaced);
    }
    let target = Target::new(&replaced.page, section, Reach::Body);
    let page = target.write_anchors(anchors.clone(), "")?.page;
    Ok(Edited { page, replaced: anchors.start..replaced.replaced.end.max(anchors.end), ..replaced })
}
