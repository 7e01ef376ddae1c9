//! Why an edit is refused, and what to do instead.

use wikismith_markup::edit::EditError;
use wikismith_markup::front_matter::KeysError;

use crate::{Detail, Error, ErrorKind, Hint, Result};

/// Room for the keys that come with a text in a reply.
const REPLY_OVERHEAD: usize = 800;
const SMALL_TEXT: usize = 2_048;

/// Guards a whole replacement: a model that read a part of a text tends to write that part back.
pub fn check_shrink(old: &str, new: &str, reply_bytes: usize) -> Result<()> {
    let is_over_a_reply =
        || serde_json::Value::from(old).to_string().len() + REPLY_OVERHEAD > reply_bytes;
    let cause = if old.len() > SMALL_TEXT && new.len() * 2 < old.len() {
        "drops over half of the text"
    } else if new.len() < old.len() && is_over_a_reply() {
        "shortens a text that did not come whole in one reply"
    } else {
        return Ok(());
    };
    let message = format!("The replacement {cause} ({} bytes for {})", new.len(), old.len());
    let hint = "To change a part, use replace_text with `{old_text}`. If the rest is meant to go, \
                set {allow_shrink}.";
    Err(Error::new(ErrorKind::UnsafeEdit, message, Hint::Naming(hint)))
}

pub(crate) fn refusal(error: EditError) -> Error {
    use ErrorKind::{AlreadyExists, Ambiguous, InvalidArgument, NotFound, UnsafeEdit};
    let (kind, hint) = match &error {
        EditError::EmptyOldText => {
            (InvalidArgument, "Give the text to replace, or use the operation append.")
        }
        EditError::OldTextMissing(Some(_)) => (
            NotFound,
            "Copy `{old_text}` exactly from `nearest_text`, and name `nearest_section` as the section.",
        ),
        EditError::OldTextMissing(None) => (
            NotFound,
            "Read the section and copy the text exactly. For text in a subsection, name that one or set {include_subsections}.",
        ),
        EditError::OldTextRepeated(_) => {
            (Ambiguous, "Add some of the text around it to `{old_text}`, so that it occurs once.")
        }
        EditError::TopHasNoHeading => (
            InvalidArgument,
            "Name a section with a heading. To empty the top, replace it with an empty text.",
        ),
        EditError::NoLeadingHeading => (
            InvalidArgument,
            "Start the text with the new section's heading, or use the operation append.",
        ),
        EditError::BadHeadingText => (
            InvalidArgument,
            "Give the heading's text alone, on one line. The operation set_level changes its level.",
        ),
        EditError::LevelOutOfRange(_) => (
            InvalidArgument,
            "Choose a level that keeps the section and its subsections within 1 to 6.",
        ),
        EditError::TargetInside => (InvalidArgument, "Name another section as `{target_anchor}`."),
        EditError::SiblingExists(_) => {
            (AlreadyExists, "Read that section and edit it, or choose another heading.")
        }
        EditError::HasSubsections(_) => (
            UnsafeEdit,
            "To delete them too, read the section with {include_subsections} and set it here as well.",
        ),
        EditError::LeavesSection(_) => {
            (UnsafeEdit, "Make that heading deeper, or add it with the operation insert_after.")
        }
        EditError::RepeatsSubsection(_) => (
            UnsafeEdit,
            "Leave that subsection out, or read and replace with {include_subsections}.",
        ),
        EditError::Adopts(_) => (
            UnsafeEdit,
            "Put it beside a section of its own level, or change its level first with set_level.",
        ),
        EditError::DamagesHeading(_) => (
            UnsafeEdit,
            "Close every code fence, macro, comment and group that the new text opens, then retry.",
        ),
        EditError::DamagesFrontMatter => (
            UnsafeEdit,
            "Leave front matter out of the text, and change it in the section (front matter). Write a rule as `***`.",
        ),
        EditError::BadFrontMatter(_) => (
            UnsafeEdit,
            "Read the section (front matter), and give lines in its format, each key once.",
        ),
        EditError::FrontMatterHasNoHeading => (
            InvalidArgument,
            "Use the operation set, unset, replace, replace_text or append on it.",
        ),
        EditError::HasNoKeys => (InvalidArgument, "Name (front matter) as the section."),
        EditError::Keys(KeysError::Nested(_)) => {
            (InvalidArgument, "Set the outer key as a whole, or change the line with replace_text.")
        }
        EditError::Keys(KeysError::Unwritable(_)) => {
            (UnsafeEdit, "Read the section (front matter), and change it with replace_text.")
        }
        EditError::Keys(_) => (
            InvalidArgument,
            "For set, give YAML lines such as `status: draft`. For unset, give the keys alone, with commas between them.",
        ),
        EditError::SplitsBlock => (
            UnsafeEdit,
            "Give the first words of a paragraph, list or other whole block as `{old_text}`.",
        ),
        EditError::SplitAdopts(_) => (
            UnsafeEdit,
            "Make the new heading as deep as that one. Or read with {include_subsections} and set it here too.",
        ),
        EditError::ShadowsDefinition(_) => (
            UnsafeEdit,
            "Choose another label. To change the definition itself, use replace_text on it.",
        ),
        EditError::RemovesDefinition(_) => {
            (UnsafeEdit, "Keep the definition, or first change the text that uses it.")
        }
        EditError::NameTaken(_) => (
            UnsafeEdit,
            "If both mean the same, leave the statement out. Otherwise give one of them another name first.",
        ),
        EditError::JoinsStatement => (UnsafeEdit, "Put a blank line before and after it."),
        EditError::SkipsLevel(_) => (
            UnsafeEdit,
            "Put it at most one level below the heading above it. In reStructuredText, a style that the page lacks is one level below all its others.",
        ),
        EditError::RaggedTable => (
            UnsafeEdit,
            "Align every `|` with the borders. A replace_text within one cell widens its column by itself.",
        ),
        EditError::EndsInTransition => (UnsafeEdit, "Take that rule out first, with replace_text."),
        EditError::Unbalanced(_) => (
            UnsafeEdit,
            "Close what the new text opens, and keep any marker whose partner is in another section.",
        ),
        EditError::SeveralTables(_) => {
            (Ambiguous, "Use replace_text, with the table's last row as `{old_text}`.")
        }
    };
    let refusal = Error::new(kind, error.to_string(), Hint::Naming(hint));
    match error {
        EditError::OldTextRepeated(lines) => {
            let numbers: Vec<String> = lines.iter().map(usize::to_string).collect();
            let message = format!("{} (on line {})", refusal.message, numbers.join(", "));
            Error { message, ..refusal }.with(Detail::Lines(lines))
        }
        EditError::OldTextMissing(Some(nearest)) => refusal
            .with(Detail::NearestText(nearest.text))
            .with(Detail::NearestLine(nearest.line))
            .with(Detail::NearestSection(nearest.section)),
        _ => refusal,
    }
}
