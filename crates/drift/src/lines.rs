//! What a line of code says, by the signs that most languages share.

use crate::words::{Token, tokens};

/// The name that a line such as `pub fn connect(` or `timeout: {` declares.
pub(crate) fn declared(line: &str) -> Option<Token<'_>> {
    tokens(line.split(['(', '=', ':', '{', '<']).next()?).last()
}

/// The names that the line declares, gives a value or a type, or has as a whole string.
pub(crate) fn defined(line: &str) -> impl Iterator<Item = Token<'_>> {
    let is_comment = ["//", "/*", "* ", "# "].iter().any(|start| line.starts_with(start));
    let declared = declared(line).map(|name| name.start);
    tokens(line).filter(move |token| {
        let (before, after) =
            (line[..token.start].trim_end_matches('-'), &line[token.start + token.text.len()..]);
        let is_string = before.ends_with(['"', '\'']) && after.starts_with(['"', '\'']);
        let is_declared = declared == Some(token.start) && !before.ends_with('.');
        !is_comment && (is_string || is_declared || after.trim_start().starts_with(['=', ':', '?']))
    })
}

/// Whether it is a number, a truth value or the start of a string.
fn is_value(line: &str, token: Token<'_>) -> bool {
    token.text.starts_with(|letter: char| letter.is_ascii_digit())
        || ["true", "false"].iter().any(|word| token.text.eq_ignore_ascii_case(word))
        || line[..token.start].ends_with(['"', '\''])
}

/// The names and their old value, where two lines differ in that value alone. In
/// `LIFETIME = span(days=31)`, it is both that of `days` and that of `LIFETIME`.
pub(crate) fn changed_value<'a>(old: &'a str, new: &str) -> Option<(Vec<Token<'a>>, Token<'a>)> {
    let mut different = tokens(old).zip(tokens(new)).filter(|(was, is)| was.text != is.text);
    let (value, _) = different.next().filter(|(value, _)| is_value(old, *value))?;
    // In `limit: u32 = 3`, the name is the one before its type.
    let is_type = |token: &Token<'_>| old[..token.start].trim_end().ends_with(':');
    let names: Vec<Token<'a>> =
        defined(old).filter(|name| name.start < value.start && !is_type(name)).collect();
    let is_given = |name: &&Token<'_>| !old[name.start + name.text.len()..].starts_with('(');
    let owners = names.first().filter(is_given).into_iter().chain(names.last()).copied().collect();
    (different.next().is_none() && tokens(old).count() == tokens(new).count())
        .then_some((owners, value))
}
