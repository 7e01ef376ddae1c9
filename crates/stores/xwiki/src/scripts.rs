//! The script guard. What a saved page runs, it runs with the rights of the account that saved it.

use std::collections::HashMap;

use wikismith_markup::Syntax;
use wikismith_markup::xwiki::macro_calls;
use wikismith_wiki::{Error, ErrorKind, Result};

/// Macros that run code, put raw HTML in the page, or hand their body to another syntax's parser.
const GUARDED: [&str; 12] = [
    "clojure",
    "content",
    "groovy",
    "html",
    "javascript",
    "jruby",
    "php",
    "python",
    "raw",
    "ruby",
    "script",
    "velocity",
];

/// A script in its place. The same source in another macro is another script: there it may run.
#[derive(PartialEq, Eq, Hash)]
struct Script {
    name: String,
    source: String,
    parents: Vec<String>,
}

fn scripts(text: &str, syntax: Syntax) -> Vec<Script> {
    if syntax != Syntax::XWiki {
        return possible_scripts(text);
    }
    let calls = macro_calls(text, &|name| GUARDED.contains(&name)).into_iter();
    calls
        .map(|call| Script { name: call.name, source: call.source, parents: call.parents })
        .collect()
}

/// XWiki's other syntaxes have macros too. We do not parse them as XWiki does, so whatever looks
/// like a script counts, even in a code block: from its first opener to its last closer.
fn possible_scripts(text: &str) -> Vec<Script> {
    let lower = text.to_ascii_lowercase();
    let macros = GUARDED.iter().flat_map(|name| {
        [
            (*name, format!("{{{{{name}"), format!("{{{{/{name}")),
            (*name, format!("#[{name}]"), ")".to_owned()),
            (*name, format!("startmacro:{name}|"), "stopmacro".to_owned()),
        ]
    });
    let tags = ["script", "iframe"].map(|tag| ("html", format!("<{tag}"), format!("</{tag}")));
    let possible_script = |(name, opener, closer): (&str, String, String)| {
        let is_whole = |at: &usize| {
            opener.ends_with([']', '|'])
                || !lower[at + opener.len()..].starts_with(char::is_alphanumeric)
        };
        let mut openers = lower.match_indices(&opener).map(|(at, _)| at).filter(is_whole);
        let start = openers.next()?;
        let last = openers.last().unwrap_or(start);
        let end = lower.rfind(&closer).filter(|end| *end > last).unwrap_or(text.len());
        let source = text[start..end].to_owned();
        Some(Script { name: name.to_owned(), source, parents: Vec::new() })
    };
    macros.chain(tags).filter_map(possible_script).collect()
}

/// Refuses new or changed scripts unless they are allowed, and tells of those that the page has.
pub(crate) fn check_text(
    old: &str,
    new: &str,
    syntax: Syntax,
    allow: bool,
) -> Result<Option<String>> {
    let found = scripts(new, syntax);
    let Some(first) = found.first() else { return Ok(None) };
    let mut kept: HashMap<Script, usize> = HashMap::new();
    for script in scripts(old, syntax) {
        *kept.entry(script).or_default() += 1;
    }
    for script in found.iter().filter(|_| !allow) {
        match kept.get_mut(script) {
            Some(count) if *count > 0 => *count -= 1,
            _ => {
                let what = format!("The edit adds or changes a `{}` macro", script.name);
                return Err(refusal(&what, "To show code, put it in {{code}}…{{/code}}."));
            }
        }
    }
    Ok(Some(format!(
        "The page has a `{}` macro. Once saved, its scripts run with the service account's rights, \
         so they may stop working or be able to do more.",
        first.name
    )))
}

/// XWiki evaluates a title as Velocity. `C#` and `$5` are harmless; a directive or a call is not.
pub(crate) fn check_title(title: &str, allow: bool) -> Result<()> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || "_-!@{}".contains(c);
    let is_code = title.match_indices(['$', '#']).any(|(at, sign)| {
        let rest = &title[at + 1..];
        let after = rest.trim_start_matches(is_name);
        let is_named = after.len() < rest.len() && !rest.starts_with(|c: char| c.is_ascii_digit());
        is_named
            && match sign {
                "$" => after.starts_with(['.', '[']) && after.len() > 1,
                _ => after.trim_start().starts_with('('),
            }
    });
    if is_code && !allow {
        return Err(refusal(
            "XWiki would read the title as Velocity code",
            "Leave out `$` and `#`.",
        ));
    }
    Ok(())
}

fn refusal(what: &str, advice: &str) -> Error {
    let message = format!("{what}, which would run with the service account's rights");
    let hint = format!("{advice} To save scripts, start Wikismith with --allow-scripts.");
    Error::new(ErrorKind::UnsafeEdit, message, hint)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCRIPT: &str = "{{groovy}}1{{/groovy}}";

    #[test]
    fn a_script_that_is_added_changed_or_brought_to_life_is_refused() {
        for (old, new) in [
            (String::new(), SCRIPT.to_owned()),
            (SCRIPT.to_owned(), SCRIPT.replace('1', "2")),
            (SCRIPT.to_owned(), SCRIPT.repeat(2)),
            (format!("{{{{{{{SCRIPT}}}}}}}"), SCRIPT.to_owned()),
            (format!("{{{{comment}}}}{SCRIPT}{{{{/comment}}}}"), SCRIPT.to_owned()),
        ] {
            assert!(check_text(&old, &new, Syntax::XWiki, false).is_err(), "{new}");
            assert!(check_text(&old, &new, Syntax::XWiki, true).unwrap().is_some());
        }
    }

    #[test]
    fn text_beside_a_script_can_be_edited_with_a_notice() {
        for syntax in [Syntax::XWiki, Syntax::Markdown] {
            let notice =
                check_text(&format!("a {SCRIPT} b"), &format!("cc {SCRIPT} d"), syntax, false);
            assert!(notice.unwrap().unwrap().contains("`groovy`"));
            assert_eq!(check_text(SCRIPT, "{{scripture/}}", syntax, false).unwrap(), None);
        }
    }

    #[test]
    fn xwikis_quoting_hides_nothing_in_markdown() {
        for new in ["{{{ {{groovy}}1{{/groovy}}", "#[velocity](\"$x\")", "<SCRIPT>x</SCRIPT>"] {
            assert!(check_text("", new, Syntax::Markdown, false).is_err(), "{new}");
        }
    }

    #[test]
    fn only_titles_that_are_code_are_refused() {
        for title in ["C# (intro)", "Costs: $5.50", "Bug #12 (open)", "About $HOME."] {
            assert!(check_title(title, false).is_ok(), "{title}");
        }
        for title in ["$xwiki.getDocument('A')", "${doc.x}", "#set ($a = 1)", "#{evaluate}('x')"] {
            assert!(check_title(title, false).is_err(), "{title}");
        }
    }
}
