//! The script guard. What a saved page runs, it runs with the rights of the account that saved it.

use std::collections::HashMap;

use wikismith_markup::Syntax;
use wikismith_markup::xwiki::macro_calls;
use wikismith_wiki::{Error, ErrorKind, Result};

use crate::config::Scripts;
use crate::model::Document;

/// Macros that run code.
const SCRIPTS: [&str; 9] =
    ["clojure", "groovy", "javascript", "jruby", "php", "python", "ruby", "script", "velocity"];
/// Macros that put raw HTML in the page, or hand their body to another syntax's parser.
const RAW: [&str; 3] = ["content", "html", "raw"];
/// The standard objects that hold code. It runs with the rights of the page's last author.
const CODE_OBJECTS: [&str; 8] = [
    "Panels.PanelClass",
    "XWiki.ComponentClass",
    "XWiki.GadgetClass",
    "XWiki.JavaScriptExtension",
    "XWiki.SchedulerJobClass",
    "XWiki.StyleSheetExtension",
    "XWiki.UIExtensionClass",
    "XWiki.WikiMacroClass",
];

/// A script in its place. The same source in another macro is another script: there it may run.
#[derive(PartialEq, Eq, Hash)]
struct Script {
    name: String,
    source: String,
    parents: Vec<String>,
}

fn scripts(text: &str, syntax: Syntax, names: &[&'static str]) -> Vec<Script> {
    if syntax != Syntax::XWiki {
        return possible_scripts(text, names);
    }
    let calls = macro_calls(text, &|name| names.contains(&name)).into_iter();
    calls
        .map(|call| Script { name: call.name, source: call.source, parents: call.parents })
        .collect()
}

/// XWiki's other syntaxes have macros too. We do not parse them as XWiki does, so whatever looks
/// like a script counts, even in a code block: from its first opener to its last closer.
fn possible_scripts(text: &str, names: &[&'static str]) -> Vec<Script> {
    let lower = text.to_ascii_lowercase();
    let macros = names.iter().flat_map(|name| {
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
    macros
        .chain(tags)
        .filter(|(name, ..)| names.contains(name))
        .filter_map(possible_script)
        .collect()
}

/// Refuses a text that has a script, or raw HTML, which `old` lacks.
pub(crate) fn check_none_added(old: &str, new: &str, syntax: Syntax) -> Result<()> {
    let guarded = [&SCRIPTS[..], &RAW].concat();
    let mut kept: HashMap<Script, usize> = HashMap::new();
    for script in scripts(old, syntax, &guarded) {
        *kept.entry(script).or_default() += 1;
    }
    for script in scripts(new, syntax, &guarded) {
        match kept.get_mut(&script) {
            Some(count) if *count > 0 => *count -= 1,
            _ => {
                let what = format!("The edit adds or changes a `{}` macro", script.name);
                return Err(refusal(&what, "To show code, put it in {{code}}…{{/code}}."));
            }
        }
    }
    Ok(())
}

/// The first script in a page's text, as in "a `groovy` macro".
pub(crate) fn in_text(text: &str, syntax: Syntax) -> Option<String> {
    scripts(text, syntax, &SCRIPTS).first().map(|script| format!("a `{}` macro", script.name))
}

/// The first among a page's objects that holds code.
pub(crate) fn in_objects(document: &Document) -> Option<String> {
    let class = document.object_classes().find(|class| CODE_OBJECTS.contains(class))?;
    Some(format!("an object of the class {class}"))
}

pub(crate) fn in_title(title: &str) -> Option<String> {
    is_code(title).then(|| "a title that is Velocity code".to_owned())
}

/// Refuses to save a page that has a `script`, unless that is allowed. Then it returns a notice.
pub(crate) fn check_saving(page: &str, script: &str, allowed: Scripts) -> Result<String> {
    let effect =
        "run with the service account's rights, so they may stop working or be able to do more";
    if allowed != Scripts::Refused {
        return Ok(format!("The page has {script}. Once saved, its scripts {effect}."));
    }
    let message = format!("{page} has {script}, and once saved its scripts would {effect}");
    let hint = "Nothing was written. Ask the user to make the change in XWiki, or to start Wikismith \
                with --allow-script-pages.";
    Err(Error::new(ErrorKind::UnsafeEdit, message, hint))
}

/// XWiki evaluates a title as Velocity. `C#` and `$5` are harmless; a directive or a call is not.
fn is_code(title: &str) -> bool {
    let is_name = |c: char| c.is_ascii_alphanumeric() || "_-!@{}".contains(c);
    title.match_indices(['$', '#']).any(|(at, sign)| {
        let rest = &title[at + 1..];
        let after = rest.trim_start_matches(is_name);
        let is_named = after.len() < rest.len() && !rest.starts_with(|c: char| c.is_ascii_digit());
        is_named
            && match sign {
                "$" => after.starts_with(['.', '[']) && after.len() > 1,
                _ => after.trim_start().starts_with('('),
            }
    })
}

pub(crate) fn check_title(title: &str, allowed: Scripts) -> Result<()> {
    if is_code(title) && allowed != Scripts::Written {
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
            assert!(check_none_added(&old, &new, Syntax::XWiki).is_err(), "{new}");
            assert!(in_text(&new, Syntax::XWiki).is_some());
        }
    }

    #[test]
    fn text_beside_a_script_adds_none() {
        for syntax in [Syntax::XWiki, Syntax::Markdown] {
            let new = format!("cc {SCRIPT} d");
            check_none_added(&format!("a {SCRIPT} b"), &new, syntax).unwrap();
            assert!(in_text(&new, syntax).unwrap().contains("`groovy`"));
            check_none_added(SCRIPT, "{{scripture/}}", syntax).unwrap();
        }
    }

    #[test]
    fn html_is_no_script_but_may_hold_one() {
        for syntax in [Syntax::XWiki, Syntax::Markdown] {
            assert_eq!(in_text("{{html}}<script>x</script>{{/html}}", syntax), None);
            assert!(
                in_text(&format!("{{{{html wiki=true}}}}{SCRIPT}{{{{/html}}}}"), syntax).is_some()
            );
        }
    }

    #[test]
    fn xwikis_quoting_hides_nothing_in_markdown() {
        for new in ["{{{ {{groovy}}1{{/groovy}}", "#[velocity](\"$x\")", "<SCRIPT>x</SCRIPT>"] {
            assert!(check_none_added("", new, Syntax::Markdown).is_err(), "{new}");
        }
    }

    #[test]
    fn only_titles_that_are_code_are_refused() {
        for title in ["C# (intro)", "Costs: $5.50", "Bug #12 (open)", "About $HOME."] {
            assert!(check_title(title, Scripts::Kept).is_ok(), "{title}");
        }
        for title in ["$xwiki.getDocument('A')", "${doc.x}", "#set ($a = 1)", "#{evaluate}('x')"] {
            assert!(check_title(title, Scripts::Kept).is_err(), "{title}");
        }
    }
}
