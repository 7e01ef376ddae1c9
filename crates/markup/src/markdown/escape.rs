//! Writing a user's text into Markdown so that it stays text.

/// `text` as one line of Markdown that shows just that text, also in a link's label or a table.
pub fn escape(text: &str) -> String {
    let line = text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ");
    with_backslashes(&line, |_, c, _| "\\[]`*_<|&~$".contains(c))
}

/// A line of a heading's text, escaped only where Markdown would read markup, so that a plain
/// title is written as it is. `starts_a_line` says that no `#` stands before it.
pub fn escape_heading(line: &str, starts_a_line: bool) -> String {
    with_backslashes(line, |before, c, after| match c {
        '[' | '<' | '`' | '*' => true,
        _ if before.is_empty() && starts_a_line => c.is_ascii_punctuation(),
        '\\' => after.starts_with(|next: char| next.is_ascii_punctuation()),
        '_' => !before.ends_with(char::is_alphanumeric),
        '#' => {
            let starts_a_word = before.is_empty() || before.ends_with(' ');
            starts_a_word && after.trim_start_matches('#').is_empty()
        }
        _ => false,
    })
}

/// Puts a backslash before each character that `is_markup`, given the text before and after it.
pub(super) fn with_backslashes(text: &str, is_markup: impl Fn(&str, char, &str) -> bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        if is_markup(&text[..at], c, &text[at + c.len_utf8()..]) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_escaped_and_a_plain_title_is_not() {
        assert_eq!(escape("a_b [c]\n$1"), r"a\_b \[c\] \$1");
        assert_eq!(escape_heading("C# and snake_case & more", false), "C# and snake_case & more");
        assert_eq!(escape_heading("- [x] _y #", true), r"\- \[x] \_y \#");
    }
}
