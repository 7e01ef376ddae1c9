//! The arguments that a client sends as `""` because its schema makes it send them all.

use serde_json::{Map, Value};

use crate::edit::OperationName;
use crate::operation::Operation;
use crate::pages::MovePage;

/// Whether an empty string as the optional argument `name` says something, beside the others that
/// are `given`. Otherwise it is as good as absent.
pub(super) fn has_meaning(tool: &str, name: &str, given: &Map<String, Value>) -> bool {
    let is_set = |name: &str| given.get(name).is_some_and(|value| !value.is_null() && value != "");
    match name {
        "new_text" | "content" => takes_text(given) && !is_set("restore_revision"),
        // It is the top of the wiki, whereas a page would otherwise stay where it is.
        "space" => tool == MovePage::NAME && !is_set("new_id"),
        // A client that fills in every argument sends `operation` too. From any other this is a
        // mistake, which must not turn a small fix into a replacement of the whole section.
        "old_text" => !given.contains_key("operation") && !is_set("restore_revision"),
        _ => false,
    }
}

fn takes_text(given: &Map<String, Value>) -> bool {
    let word = given.get("operation").and_then(Value::as_str).unwrap_or_default().trim();
    <OperationName as clap::ValueEnum>::from_str(word, true).map_or(true, OperationName::takes_text)
}
