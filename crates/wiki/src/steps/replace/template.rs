//! The new text of a replacement, with the places where the pattern's groups go.

use wikismith_markup::lines::{one_line, with_line_ending};

use crate::pattern::Found;
use crate::{Error, Pattern, Result};

enum Piece<'a> {
    Text(&'a str),
    Group(usize),
}

pub(super) struct Template<'a>(Vec<Piece<'a>>);

impl<'a> Template<'a> {
    /// Refuses a group that the pattern lacks, since that would delete the text which it matches.
    pub fn new(text: &'a str, pattern: &Pattern) -> Result<Self> {
        let (mut pieces, mut rest) = (Vec::new(), text);
        while let Some(at) = rest.find(['$', '\\']).filter(|_| pattern.options.is_regex) {
            let (piece, length) = first_piece(&rest[at..], pattern)?;
            pieces.extend([Piece::Text(&rest[..at]), piece]);
            rest = &rest[at + length..];
        }
        pieces.push(Piece::Text(rest));
        Ok(Self(pieces))
    }

    pub fn fill(&self, found: &Found<'_>, line_ending: &str) -> String {
        let text = |piece: &Piece<'a>| match piece {
            Piece::Text(text) => with_line_ending(text, line_ending),
            Piece::Group(number) => found.group(*number).into(),
        };
        self.0.iter().map(text).collect()
    }
}

/// What the `$` or `\` at the start of `text` stands for, and how many bytes that takes.
fn first_piece<'a>(text: &'a str, pattern: &Pattern) -> Result<(Piece<'a>, usize)> {
    let (mark, rest) = text.split_at(1);
    let word = |text: &'a str, is_part: fn(char) -> bool| {
        &text[..text.len() - text.trim_start_matches(is_part).len()]
    };
    let is_name_char = |c: char| c.is_alphanumeric() || c == '_';
    // No name starts with a digit, so in `$1_443` the group ends with the number.
    let number = word(rest, |c| c.is_ascii_digit());
    if mark == "\\" {
        if number.starts_with('0') || pattern.group(number).is_none() {
            return Ok((Piece::Text(mark), 1));
        }
        let message = format!("`\\{number}` in the new text is no way to name a group");
        return Err(Error::invalid(message, format!("Write `${{{number}}}`.")));
    }
    let (name, length) = if rest.starts_with('$') {
        return Ok((Piece::Text(mark), 2));
    } else if let Some(inside) = rest.strip_prefix('{') {
        let name = word(inside, |c| !matches!(c, '}' | '$'));
        if inside[name.len()..].starts_with('}') { (name, name.len() + 3) } else { ("", 1) }
    } else {
        let name = if number.is_empty() { word(rest, is_name_char) } else { number };
        (name, name.len() + 1)
    };
    if name.is_empty() {
        return Ok((Piece::Text(mark), 1));
    }
    let group = pattern.group(name).ok_or_else(|| {
        let message = format!(
            "The new text names the group `{}`, which the pattern lacks",
            one_line(name, 80)
        );
        Error::invalid(
            message,
            "Put a group's number or name in braces, as in `${1}0`. Write a dollar sign as `$$`.",
        )
    })?;
    Ok((Piece::Group(group), length))
}
