//! `--env-file`.

use std::borrow::Cow;
use std::path::Path;

use wikismith_wiki::{Error, Result};

/// Adds the file's settings to the environment, where that lacks them.
pub fn load(path: &Path) -> Result<()> {
    let refuse = |cause: &dyn std::fmt::Display| {
        let hint = "Correct --env-file or the file. A value that has a quote goes in the other kind of quotes.";
        Error::invalid(format!("Cannot load {}: {cause}", path.display()), hint)
    };
    let text = std::fs::read_to_string(path).map_err(|cause| refuse(&cause))?;
    // With old Mac line ends, a comment would swallow all the settings below it.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let lines: Vec<_> = text.lines().map(with_literal_value).collect();
    // The library's message quotes the line, which may hold a secret.
    dotenvy::from_read(lines.join("\n").as_bytes())
        .map_err(|_| refuse(&format_args!("line {} is not NAME=value", sound_lines(&lines) + 1)))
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
