//! What a line of code says, by the signs that most languages share.

use crate::words::{Token, tokens};

/// The name that a line such as `pub fn connect(` or `timeout: {` declares.
pub(crate) fn declared(line: &str) -> Option<Token<'_>> {
    tokens(line.split(['(', '=', ':', '{', '<']).next()?).last()
}

/// Whether the token is given a value, a type or parameters there, or is a whole string.
pub(crate) fn defines(line: &str, token: Token<'_>) -> bool {
    let (before, after) =
        (line[..token.start].trim_end_matches('-'), &line[token.start + token.text.len()..]);
    let is_comment = ["//", "/*", "* ", "# "].iter().any(|start| line.starts_with(start));
    let is_string = before.ends_with(['"', '\'']) && after.starts_with(['"', '\'']);
    let is_declared =
        declared(line).is_some_and(|name| name.start == token.start) && !before.ends_with('.');
    !is_comment && (is_string || is_declared || after.trim_start().starts_with(['=', ':', '?']))
}

/// Whether it is a number, a truth value or the start of a string.
fn is_value(line: &str, token: Token<'_>) -> bool {
    token.text.starts_with(|letter: char| letter.is_ascii_digit())
        || ["true", "false"].iter().any(|word| token.text.eq_ignore_ascii_case(word))
        || line[..token.start].ends_with(['"', '\''])
}

/// The name and its old value, where two lines differ in that value alone.
pub(crate) fn changed_value<'a>(old: &'a str, new: &str) -> Option<(Token<'a>, Token<'a>)> {
    let mut different = tokens(old).zip(tokens(new)).filter(|(was, is)| was.text != is.text);
    let (value, _) = different.next().filter(|(value, _)| is_value(old, *value))?;
    let names = tokens(old).take_while(|token| token.start < value.start);
    // In `limit: u32 = 3`, the name is the one before its type.
    let is_type = |token: &Token<'_>| old[..token.start].trim_end().ends_with(':');
    let owner = names.filter(|token| defines(old, *token) && !is_type(token)).last()?;
    (different.next().is_none() && tokens(old).count() == tokens(new).count())
        .then_some((owner, value))
}
