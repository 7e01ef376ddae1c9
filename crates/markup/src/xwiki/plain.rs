//! The plain text of tokens, from which XWiki makes a heading's id.

use std::ops::Range;

use super::tokens::{Kind, MOST_NESTING, Token, Tokens};

/// The two sides of `[[label>>target||parameters]]`, each with one level of escapes removed.
pub(super) struct LinkParts {
    pub label: String,
    pub target: String,
    /// For each byte of the label and for its end, the place in the link's source.
    pub label_offsets: Vec<usize>,
    /// The target's place in that source.
    pub target_span: Range<usize>,
}

impl LinkParts {
    /// `source` includes the brackets.
    pub fn of(source: &str) -> Self {
        let mut rest = &source[2..source.len() - 2];
        let (mut label, mut part) = (None, String::new());
        // Once no `]]` is left, looking for one at each `[[` would be quadratic.
        let mut may_nest = true;
        let offset = |rest: &str| source.len() - 2 - rest.len();
        let (mut label_offsets, mut target_start) = (Vec::new(), 2);
        while let Some(first) = rest.chars().next() {
            let start = offset(rest);
            let mut taken = first.len_utf8();
            match rest.as_bytes() {
                [b'~', ..] => {
                    rest = &rest[1..];
                    taken = rest.chars().next().map_or(0, char::len_utf8);
                }
                // Of a longer run, the last two are the separator.
                [b'>', b'>', b'>', ..] | [b'|', b'|', b'|', ..] => {}
                [b'>', b'>', ..] if label.is_none() => {
                    label = Some(std::mem::take(&mut part));
                    label_offsets.push(start);
                    (rest, target_start) = (&rest[2..], start + 2);
                    continue;
                }
                [b'|', b'|', ..] => break,
                [b'[', b'[', ..] if may_nest && label.is_none() => match rest.find("]]") {
                    Some(closer) => taken = closer + 2,
                    None => may_nest = false,
                },
                _ => {}
            }
            part.push_str(&rest[..taken]);
            if label.is_none() {
                let own = offset(rest);
                label_offsets.extend((0..taken).map(|at| if at == 0 { start } else { own + at }));
            }
            rest = &rest[taken..];
        }
        let (label, target) = (label.unwrap_or_default(), part);
        Self { label, target, label_offsets, target_span: target_start..offset(rest) }
    }

    pub fn is_image(&self) -> bool {
        self.target.starts_with("image:")
    }
}

/// `text` with one level of `~` escapes removed.
pub(super) fn unescaped(text: &str) -> impl Iterator<Item = char> {
    let mut chars = text.chars();
    std::iter::from_fn(move || {
        chars.next().and_then(|c| if c == '~' { chars.next() } else { Some(c) })
    })
}

pub(super) fn with_tildes(text: &str, is_markup: impl Fn(char) -> bool) -> String {
    text.chars().flat_map(|c| is_markup(c).then_some('~').into_iter().chain([c])).collect()
}

fn without_type(target: &str) -> &str {
    const TYPES: [&str; 9] =
        ["attach", "doc", "mailto", "page", "pageAttach", "path", "space", "unc", "url"];
    match target.split_once(':') {
        Some((kind, rest)) if TYPES.contains(&kind) => rest,
        _ => target,
    }
}

/// Adds the plain text of `token`, which is part of `text`, to `out`.
pub(super) fn push(out: &mut String, text: &str, token: &Token, depth: usize) {
    let source = &text[token.span.clone()];
    match &token.kind {
        Kind::Text => out.extend(unescaped(source)),
        Kind::Blanks | Kind::Equals | Kind::GroupClose => out.push_str(source),
        Kind::LineBreak | Kind::ForcedBreak => out.push('\n'),
        Kind::Reference => out.push_str(without_type(source)),
        Kind::Verbatim(content) => {
            let mut content = text[content.clone()].replace("\r\n", "\n").replace('\r', "\n");
            for (escaped, plain) in
                [("~{~{~{", "{{{"), ("~{{{", "{{{"), ("~}~}~}", "}}}"), ("~}}}", "}}}")]
            {
                content = content.replace(escaped, plain);
            }
            out.push_str(&content);
        }
        Kind::Link if depth < MOST_NESTING => {
            let link = LinkParts::of(source);
            if link.is_image() {
                return;
            }
            if link.label.is_empty() {
                out.push_str(without_type(link.target.trim()));
            }
            for inner in Tokens::new(&link.label) {
                push(out, &link.label, &inner, depth + 1);
            }
        }
        Kind::Link | Kind::GroupOpen | Kind::Parameters | Kind::Silent | Kind::Macro(_) => {}
    }
}
