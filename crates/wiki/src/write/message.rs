//! The message of a write whose caller has given none.

use crate::write::draft::Description;
use crate::{ChangeSet, Wiki};

const MOST_NAMED: usize = 3;
/// The actions whose own messages say which page or folder they are about.
const NAMING_ACTIONS: [&str; 6] = ["attach", "create", "delete", "merge", "move", "update"];

/// Where messages are read alone, it names the pages, as in `Home: Edit the section "usage"`.
pub(super) fn default_for(wiki: &Wiki, description: &Description, changes: &ChangeSet) -> String {
    let Description { action, page, default_message, .. } = description;
    if !wiki.store().shows_messages_alone() || NAMING_ACTIONS.contains(action) {
        return default_message.clone();
    }
    let mut names: Vec<String> = match (page, changes.pages()) {
        (Some(page), _) => vec![page.to_string()],
        (None, []) => changes.names().map(|file| file.to_string()).collect(),
        (None, pages) => pages.iter().map(|change| change.id().to_string()).collect(),
    };
    let more = match names.len().saturating_sub(MOST_NAMED) {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    names.truncate(MOST_NAMED);
    format!("{}{more}: {default_message}", names.join(", "))
}
