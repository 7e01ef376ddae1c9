//! Section edits. An edit is one splice, and its result is parsed again before it is accepted.

mod append;
mod body;
mod citations;
mod error;
mod footer;
mod front_matter;
mod heading;
mod meaning;
mod old_text;
mod operation;
mod split;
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
    Target::new(page, section, reach).apply(operation)
}

/// The page after a section has gone to a page of its own as a [`Parcel`](crate::Parcel). The
/// heading stays, with `text` in place of its body and subsections. The anchors above it have left.
pub fn leave_heading(
    page: &Outline<'_>,
    section: SectionId,
    text: &str,
) -> Result<Edited, EditError> {
    let target = Target { is_leaving: true, ..Target::new(page, section, Reach::Subsections) };
    let replaced = target.apply(Operation::Replace { text })?;
    let anchors = replaced.page.anchors_above(section);
    if anchors.is_empty() {
        return Ok(replaced);
    }
    let target = Target::new(&replaced.page, section, Reach::Body);
    let page = target.write_anchors(anchors.clone(), "")?.page;
    Ok(Edited { page, replaced: anchors.start..replaced.replaced.end.max(anchors.end), ..replaced })
}

impl Target<'_> {
    fn apply(&self, operation: Operation<'_>) -> Result<Edited, EditError> {
        let moves_beside_front_matter =
            matches!(operation, Operation::Move { target: SectionId::FRONT_MATTER, .. });
        if self.section == SectionId::FRONT_MATTER || moves_beside_front_matter {
            return self.edit_front_matter(operation);
        }
        self.keep_meaning(operation, self.run_above_footer(operation)?)
    }

    fn run(&self, operation: Operation<'_>) -> Result<Edited, EditError> {
        match operation {
            Operation::Replace { text } => self.replace(text),
            Operation::ReplaceText { old, new } => self.replace_text(old, new),
            Operation::Append { text } => self.append(text),
            Operation::Insert { side, text } => self.insert(side, text),
            Operation::Rename { text } => self.rename(text),
            Operation::Move { side, target } => self.move_beside(side, target),
            Operation::SetLevel { level } => self.set_level(level),
            Operation::Delete => self.delete(),
            Operation::Split { before, text } => self.split(before, text),
            Operation::Set { .. } | Operation::Unset { .. } => Err(EditError::HasNoKeys),
        }
    }
}
