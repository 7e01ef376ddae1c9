//! Gemini CLI expands the values in a server's `env` twice, so `pa$word` arrives as `pa`. No way
//! of writing the entry prevents that, and a secret that is not in `env` does not arrive at all.

use wikismith_registry::Wikis;
use wikismith_settings::variable;

use super::clients::Client;
use super::report::Report;

const FIX: &str =
    "Put such a value into a file as NAME=value, and run setup again with --env-file FILE.";

/// Reports each of the `variables` in the entry that would be cut, and never shows a value. A secret
/// that is not set here gets a note, since it may be set where the client runs.
pub fn check_variables(variables: &[&str], wikis: &Wikis, report: &mut Report) {
    let (subject, mut unset) = (Client::Gemini.title(), Vec::new());
    for name in variables {
        match variable(name) {
            Some(value) if value.contains('$') => {
                report.problem(
                    subject,
                    format!("It would cut {name} at the `$` in its value"),
                    FIX,
                );
            }
            Some(_) => {}
            None => unset.push(*name),
        }
    }
    let of_entries = wikis.variables_of_entries();
    unset.retain(|name| {
        name.ends_with("_PASSWORD") || of_entries.contains(name) && *name != "SSH_AUTH_SOCK"
    });
    if !unset.is_empty() {
        let text = format!("It cuts a value of {} that has a `$`. {FIX}", unset.join(" or "));
        report.say(subject, "note", text);
    }
}
