//! The inline markup of reStructuredText, by docutils' rules for where it may start and end.

use std::ops::Range;

use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::lines::one_line;
use crate::sphinx::{shown_of_target, split_title};

#[derive(Debug)]
pub(super) struct Inline<'a> {
    pub kind: Kind<'a>,
    pub span: Range<usize>,
    /// Without its marks.
    pub inside: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind<'a> {
    Emphasis,
    Literal,
    /// The name is empty for the default role.
    Role(&'a str),
    Reference {
        is_anonymous: bool,
    },
    Target,
    /// With the underscores that make it a reference too.
    Substitution(&'static str),
    /// The mark of a footnote or a citation.
    Footnote,
    /// A start that nothing ends.
    Unclosed,
}

fn is_wide_punctuation(c: char) -> bool {
    !c.is_ascii() && c.general_category_group() == GeneralCategoryGroup::Punctuation
}

fn may_start_after(before: &str) -> bool {
    before
        .chars()
        .next_back()
        .is_none_or(|c| c.is_whitespace() || "\"'(<[{-/:".contains(c) || is_wide_punctuation(c))
}

fn may_end_before(rest: &str) -> bool {
    rest.chars().next().is_none_or(|c| {
        c.is_whitespace() || "\"')>]}-/:.,;!?\\".contains(c) || is_wide_punctuation(c)
    })
}

/// The length of the words at the start of `text` that single marks join, as in `a-b.c`.
pub(super) fn name_length(text: &str) -> usize {
    let mut length = 0;
    loop {
        let joint = usize::from(length > 0);
        let word = if length > 0 {
            text[length..].strip_prefix(['-', '.', '_', '+', ':'])
        } else {
            Some(text)
        };
        match word.map(|word| word.len() - word.trim_start_matches(char::is_alphanumeric).len()) {
            None | Some(0) => return length,
            Some(more) => length += joint + more,
        }
    }
}

/// The name in a `:name:` at the start of `text`.
fn role_name(text: &str) -> Option<&str> {
    let rest = text.strip_prefix(':')?;
    let (name, after) = rest.split_at(name_length(rest));
    (!name.is_empty() && after.starts_with(':')).then_some(name)
}

/// The one or two underscores with which a reference ends at the start of `text`, or none. `None`
/// if markup cannot end here.
fn underscores(text: &str) -> Option<&'static str> {
    ["__", "_", ""].into_iter().find(|marks| text.strip_prefix(marks).is_some_and(may_end_before))
}

/// The markup in one paragraph of the page, in order.
pub(super) fn scan(page: &str, span: Range<usize>) -> Vec<Inline<'_>> {
    let mut scanner =
        Scanner { text: &page[..span.end], never_closed: Vec::new(), fresh: span.start };
    let (mut found, mut at) = (Vec::new(), span.start);
    while let Some(next) = scanner.text[at..].chars().next() {
        let may_start = || may_start_after(&page[scanner.fresh..at]);
        let rest = &scanner.text[at + next.len_utf8()..];
        at = match next {
            '\\' => at + 1 + rest.chars().next().map_or(0, char::len_utf8),
            _ if next.is_whitespace() || !may_start() => at + next.len_utf8(),
            _ => match scanner.markup(at) {
                Some(markup) => {
                    scanner.fresh = found.push_mut(markup).span.end;
                    scanner.fresh
                }
                None => at + name_length(&scanner.text[at..]).max(next.len_utf8()),
            },
        };
    }
    found
}

/// The same for a paragraph in a table, between whose `lines` other cells stand.
pub(super) fn scan_cell<'a>(page: &'a str, lines: &[Range<usize>]) -> Vec<Inline<'a>> {
    let (mut text, mut starts) = (String::new(), Vec::new());
    for line in lines {
        starts.push(text.len());
        text.extend([&page[line.clone()], "\n"]);
    }
    let in_page = |span: Range<usize>| {
        let [start, end] = [span.start, span.end].map(|at| {
            let line = starts.partition_point(|start| *start <= at) - 1;
            lines[line].start + at - starts[line]
        });
        start..end
    };
    let found = scan(&text, 0..text.trim_end().len()).into_iter();
    found
        .map(|Inline { kind, span, inside }| {
            let (span, inside) = (in_page(span), in_page(inside));
            let kind = match kind {
                Kind::Role(name) => {
                    let at = span.start + page[span.clone()].find(name).unwrap_or_default();
                    Kind::Role(&page[at..at + name.len()])
                }
                Kind::Emphasis => Kind::Emphasis,
                Kind::Literal => Kind::Literal,
                Kind::Reference { is_anonymous } => Kind::Reference { is_anonymous },
                Kind::Target => Kind::Target,
                Kind::Substitution(marks) => Kind::Substitution(marks),
                Kind::Footnote => Kind::Footnote,
                Kind::Unclosed => Kind::Unclosed,
            };
            Inline { kind, span, inside }
        })
        .collect()
}

struct Scanner<'a> {
    /// The page up to the paragraph's end.
    text: &'a str,
    /// The end of the last markup, where docutils starts afresh.
    fresh: usize,
    /// The marks for which a search has reached that end.
    never_closed: Vec<&'static str>,
}

impl<'a> Scanner<'a> {
    fn markup(&mut self, at: usize) -> Option<Inline<'a>> {
        let rest = &self.text[at..];
        let plain = |kind| move |after: &str| may_end_before(after).then_some((kind, 0));
        match rest.as_bytes() {
            [b'*', b'*', ..] => self.enclosed(at..at + 2, "**", plain(Kind::Emphasis)),
            [b'*', ..] => self.enclosed(at..at + 1, "*", plain(Kind::Emphasis)),
            [b'`', b'`', ..] => self.enclosed(at..at + 2, "``", plain(Kind::Literal)),
            [b'_', b'`', ..] => self.enclosed(at..at + 2, "`", plain(Kind::Target)),
            [b'`', ..] => self.interpreted(at..at + 1, ""),
            [b':', ..] => {
                let name = role_name(rest)?;
                let inside = rest[name.len() + 2..]
                    .strip_prefix('`')
                    .filter(|inside| !inside.starts_with('`'))?;
                self.interpreted(at..self.text.len() - inside.len(), name)
            }
            [b'|', b'|', ..] => None,
            [b'|', ..] => self.enclosed(at..at + 1, "|", |after| {
                underscores(after).map(|marks| (Kind::Substitution(marks), marks.len()))
            }),
            [b'[', ..] => {
                let mark = usize::from(rest[1..].starts_with(['#', '*']));
                let end = at + 1 + mark + name_length(&rest[1 + mark..]);
                let is_mark =
                    end > at + 1 && self.text[end..].strip_prefix("]_").is_some_and(may_end_before);
                is_mark.then_some(Inline {
                    kind: Kind::Footnote,
                    span: at..end + 2,
                    inside: at + 1..end,
                })
            }
            _ => {
                let end = at + name_length(rest);
                let marks =
                    underscores(&self.text[end..]).filter(|marks| end > at && !marks.is_empty())?;
                let kind = Kind::Reference { is_anonymous: marks.len() == 2 };
                Some(Inline { kind, span: at..end + marks.len(), inside: at..end })
            }
        }
    }

    /// Text in single backticks. `role` is the name before them.
    fn interpreted(&mut self, opener: Range<usize>, role: &'a str) -> Option<Inline<'a>> {
        self.enclosed(opener, "`", |after| {
            let named = role_name(after).filter(|name| may_end_before(&after[name.len() + 2..]));
            match (named, underscores(after)) {
                (Some(name), _) => Some((Kind::Role(name), name.len() + 2)),
                (None, Some("")) => Some((Kind::Role(role), 0)),
                (None, marks) => marks
                    .map(|marks| (Kind::Reference { is_anonymous: marks.len() == 2 }, marks.len())),
            }
        })
    }

    /// `ending` is asked about the text after each `closer`. If the markup can end there, it tells
    /// its kind, and how many more bytes belong to it.
    fn enclosed(
        &mut self,
        opener: Range<usize>,
        closer: &'static str,
        ending: impl Fn(&'a str) -> Option<(Kind<'a>, usize)>,
    ) -> Option<Inline<'a>> {
        let text = self.text;
        let unclosed =
            Inline { kind: Kind::Unclosed, span: opener.clone(), inside: opener.clone() };
        if opener == (self.fresh..text.len()) {
            return Some(unclosed);
        }
        let first = text[opener.end..].chars().next().filter(|first| !first.is_whitespace())?;
        let around =
            text[self.fresh..opener.start].chars().next_back().map(|before| [before, first]);
        let quotes = [
            ['"', '"'],
            ['\'', '\''],
            ['(', ')'],
            ['<', '>'],
            ['[', ']'],
            ['{', '}'],
            ['“', '”'],
            ['‘', '’'],
        ];
        if opener.len() <= 2 && around.is_some_and(|pair| quotes.contains(&pair)) {
            return None;
        }
        if self.never_closed.contains(&closer) {
            return Some(unclosed);
        }
        let from = opener.end + first.len_utf8();
        let close = |end: usize| {
            let before = &text[opener.end..end];
            let is_escaped =
                closer != "``" && (before.len() - before.trim_end_matches('\\').len()) % 2 == 1;
            let after = text[end..]
                .strip_prefix(closer)
                .filter(|_| !is_escaped && !before.ends_with(char::is_whitespace))?;
            let (kind, more) = ending(after)?;
            Some(Inline {
                kind,
                span: opener.start..end + closer.len() + more,
                inside: opener.end..end,
            })
        };
        let found = text[from..].match_indices(&closer[..1]).find_map(|(at, _)| close(from + at));
        self.never_closed.extend(found.is_none().then_some(closer));
        Some(found.unwrap_or(unclosed))
    }
}

/// `text` without its backslashes. An escaped blank vanishes.
pub(super) fn unescape(text: &str) -> String {
    let (mut plain, mut chars) = (String::with_capacity(text.len()), text.chars());
    while let Some(c) = chars.next() {
        plain.extend(if c == '\\' {
            chars.next().filter(|next| !next.is_whitespace())
        } else {
            Some(c)
        });
    }
    plain
}

/// The text that readers see of `span`, in one line. `markup` is what [`scan`] has found there.
pub(super) fn plain_text(page: &str, span: Range<usize>, markup: &[Inline<'_>]) -> String {
    let (mut text, mut done) = (String::new(), span.start);
    for Inline { kind, span, inside } in markup {
        text += &unescape(&page[done..span.start]);
        let (source, (title, target)) = (&page[inside.clone()], split_title(page, inside.clone()));
        let title = title.filter(|title| !title.is_empty()).map(|title| unescape(&page[title]));
        text += &match kind {
            Kind::Literal | Kind::Unclosed | Kind::Role("code" | "math") => source.to_owned(),
            Kind::Footnote if source.starts_with(['#', '*']) => String::new(),
            Kind::Role("pep" | "PEP") => title.unwrap_or_else(|| format!("PEP {source}")),
            Kind::Role("rfc" | "RFC") => title.unwrap_or_else(|| format!("RFC {source}")),
            Kind::Role(name) if !name.is_empty() => {
                title.unwrap_or_else(|| unescape(shown_of_target(source)))
            }
            Kind::Reference { .. } => title.unwrap_or_else(|| unescape(&page[target])),
            _ => unescape(source),
        };
        done = span.end;
    }
    one_line(&(text + &unescape(&page[done..span.end])), usize::MAX)
}
