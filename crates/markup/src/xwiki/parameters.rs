//! The parameters of a macro, a link or a block, as in `a="1" b=2`.

use std::ops::Range;

use super::plain::unescaped;

pub(super) struct Parameter<'a> {
    pub name: &'a str,
    /// Without its quotes and escapes.
    pub value: String,
    /// From the name to the closing quote.
    pub span: Range<usize>,
    /// With its quotes.
    pub value_span: Range<usize>,
}

/// The parameters at `span` of `text`.
pub(super) fn parameters(text: &str, span: Range<usize>) -> Vec<Parameter<'_>> {
    let (mut found, mut at, text) = (Vec::new(), span.start, &text[..span.end]);
    while let Some((before, after)) = text[at..].split_once('=') {
        let before = before.trim_end();
        let name = before.rsplit(char::is_whitespace).next().unwrap_or_default();
        let (start, after) = (at + before.len() - name.len(), after.trim_start());
        let quote = after.chars().next().filter(|first| matches!(first, '"' | '\''));
        let (quote_len, value_start) = (usize::from(quote.is_some()), text.len() - after.len());
        let (value, mut is_escaped) = (&after[quote_len..], false);
        let length = value.find(|c: char| {
            let ends = !is_escaped && quote.map_or(c.is_whitespace(), |quote| c == quote);
            is_escaped = !is_escaped && c == '~';
            ends
        });
        at = length.map_or(text.len(), |length| value_start + length + 2 * quote_len);
        let value = unescaped(&value[..length.unwrap_or(value.len())]).collect();
        found.push(Parameter { name, value, span: start..at, value_span: value_start..at });
    }
    found
}

/// Of several with this name, the last counts.
pub(super) fn named<'p, 'a>(all: &'p [Parameter<'a>], name: &str) -> Option<&'p Parameter<'a>> {
    all.iter().rfind(|parameter| parameter.name.eq_ignore_ascii_case(name))
}
