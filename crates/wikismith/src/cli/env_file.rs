//! `--env-file`.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use wikismith_settings::variable;
use wikismith_wiki::{Error, Result};

/// Adds the file's settings to the environment, where that lacks them. A blank one counts as
/// lacking, since that is how clients pass on a variable which they do not have.
pub fn load(path: &Path) -> Result<()> {
    let (mut lines, mut seen) = (String::new(), HashSet::new());
    for (name, value) in read(path)? {
        if variable(&name).is_none() && seen.insert(name.clone()) {
            let value = value.replace('\\', "\\\\").replace('"', "\\\"").replace('$', "\\$");
            lines.push_str(&format!("{name}=\"{}\"\n", value.replace('\n', "\\n")));
        }
    }
    // The library sets variables only from a text, and either keeps a blank one or overrides all.
    dotenvy::from_read_override(lines.as_bytes())
        .map_err(|_| refusal(path, &"a value cannot be set"))
}

/// The variables to which the file gives a value.
pub fn names(path: &Path) -> Result<Vec<String>> {
    let given = read(path)?.into_iter().filter(|(_, value)| !value.trim().is_empty());
    Ok(given.map(|(name, _)| name).collect())
}

fn read(path: &Path) -> Result<Vec<(String, String)>> {
    let text = std::fs::read_to_string(path).map_err(|cause| refusal(path, &cause))?;
    // With old Mac line ends, a comment would swallow all the settings below it.
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let lines: Vec<_> = text.lines().map(with_literal_value).collect();
    let pairs: dotenvy::Result<_> = dotenvy::from_read_iter(lines.join("\n").as_bytes()).collect();
    // The library's message quotes the line, which may hold a secret.
    pairs.map_err(|_| {
        refusal(path, &format_args!("line {} is not NAME=value", sound_lines(&lines) + 1))
    })
}

fn refusal(path: &Path, cause: &dyn std::fmt::Display) -> Error {
    let hint = "Correct --env-file or the file. A value that has a quote goes in the other kind of quotes.";
    Error::invalid(format!("Cannot load {}: {cause}", path.display()), hint)
}

/// How many of the first lines can be read.
fn sound_lines(lines: &[Cow<'_, str>]) -> usize {
    let is_sound = |&count: &usize| {
        dotenvy::from_read_iter(lines[..count].join("\n").as_bytes()).all(|pair| pair.is_ok())
    };
    (0..lines.len()).rev().find(is_sound).unwrap_or(0)
}

/// The library reads a value as a shell would, and so drops the `$word` from `pa$word` in silence.
/// In the files that people bring from Python and Docker, only `${NAME}` is a variable.
fn with_literal_value(line: &str) -> Cow<'_, str> {
    let literal = || {
        let (name, value) = line.split_once('=')?;
        let value = match value.trim_start().strip_prefix('"') {
            Some(quoted) => quoted.split_once('"').filter(|(inner, _)| !inner.contains('\\'))?.0,
            None => value.split(" #").next()?.trim(),
        };
        (!value.contains('\'') && !value.contains("${")).then(|| format!("{name}='{value}'"))
    };
    literal().map_or(Cow::Borrowed(line), Cow::Owned)
}
