//! What one section of a page in reStructuredText may need of another: substitutions, footnotes
//! and the targets of links.
//!
//! Their labels start with `|`, `^` and `_`.

use std::ops::Range;

use super::adornments::adornment;
use super::blocks::{Block, SHORTEST_RULE};
use super::document::{Document, name_of};
use super::inline::{self, Kind as Markup};
use super::table::Table;
use crate::lines::{line_end, one_line};
use crate::meaning::{Flaw, Kind};
use crate::sphinx::split_title;
use crate::{Definition, Marker, Meaning, Protected, Splice};

/// `None` for a citation, which a whole site shares, and for a footnote without a name.
fn footnote_label(written: &str) -> Option<String> {
    let is_number = written.bytes().all(|byte| byte.is_ascii_digit());
    let name = written.strip_prefix('#').or(is_number.then_some(written));
    name.filter(|name| !name.is_empty()).map(|name| format!("^{}", name_of(name)))
}

/// What has no name is paired with its use by their order alone, so the two must stay together.
fn unnamed(written: &str, is_use: bool, at: usize) -> Option<Marker> {
    let name = match written {
        "#" | "*" => format!("[{written}]_"),
        "__" => "`link`__".to_owned(),
        _ => return None,
    };
    Some(Marker { pairs_in_order: true, ..Marker::new(name, is_use, at) })
}

impl Document<'_> {
    pub(super) fn meaning(&self) -> Meaning {
        let mut meaning = Meaning { flaws: self.flaws(), ..Meaning::default() };
        for (block, _) in &self.blocks {
            self.add_block(&mut meaning, block);
        }
        for (markup, _) in self.markup() {
            let (inside, at) = (&self.page[markup.inside.clone()], markup.span.start);
            let has_address = split_title(self.page, markup.inside.clone()).0.is_some();
            match markup.kind {
                Markup::Footnote => {
                    meaning.uses.extend(footnote_label(inside).map(|label| (label, at)));
                    meaning.markers.extend(unnamed(inside, true, at));
                }
                Markup::Substitution(marks) => {
                    meaning.uses.push((format!("|{}", name_of(inside)), at));
                    meaning.markers.extend(unnamed(marks, true, at));
                }
                Markup::Reference { is_anonymous: true } if !has_address => {
                    meaning.markers.extend(unnamed("__", true, at))
                }
                _ => {}
            }
            meaning.uses.extend(
                self.asked_by(markup).map(|name| (format!("_{}", name_of(&self.page[name])), at)),
            );
            if let Some((name, Some(address))) = self.defined_by(markup) {
                let value: String = self.page[address].split_whitespace().collect();
                let kind = Kind::Inline { alone: format!(".. _`{name}`: {value}") };
                let definition = Definition { span: markup.span.clone(), value, kind };
                meaning.definitions.entry(format!("_{name}")).or_insert(definition);
            }
        }
        // One that nothing else uses is just a link.
        let used: foldhash::HashSet<&str> =
            meaning.uses.iter().map(|(label, _)| &**label).collect();
        meaning.definitions.retain(|label, one| {
            !matches!(one.kind, Kind::Inline { .. }) || used.contains(&**label)
        });
        meaning.uses.sort_by_key(|(_, at)| *at);
        meaning.markers.sort_by_key(|marker| marker.offset);
        meaning
    }

    fn flaws(&self) -> Vec<Flaw> {
        let mut flaws: Vec<Flaw> = self.misplaced.iter().cloned().map(Flaw::SkippedLevel).collect();
        let ragged =
            self.tables().filter(|span| Table::new(&self.page[(*span).clone()]).is_ragged());
        flaws.extend(ragged.map(|_| Flaw::RaggedTable));
        let mut last_lines = self.page.trim_end().lines().rev();
        let is_rule = last_lines
            .next()
            .is_some_and(|line| line.len() >= SHORTEST_RULE && adornment(line).is_some());
        if is_rule && last_lines.next().is_some_and(|line| line.trim().is_empty()) {
            flaws.push(Flaw::LastTransition);
        }
        flaws
    }

    fn add_block(&self, meaning: &mut Meaning, block: &Block<'_>) {
        let words = |span: &Range<usize>| one_line(&self.page[span.clone()], usize::MAX);
        let (label, span, value, kind) = match block {
            Block::Substitution { span, name } => {
                (format!("|{}", name_of(name)), span, words(span), Kind::Link)
            }
            Block::Footnote { span, label: written } => {
                meaning.markers.extend(unnamed(written, false, span.start));
                let Some(label) = footnote_label(written) else { return };
                (label, span, words(span), Kind::Footnote)
            }
            Block::Target { span, name, link } => {
                let asked = self
                    .name_in(link.clone())
                    .map(|name| format!("_{}", name_of(&self.page[name])));
                meaning.uses.extend(asked.map(|label| (label, link.start)));
                meaning
                    .markers
                    .extend(name.is_none().then(|| unnamed("__", false, span.start)).flatten());
                let Some(name) = name.filter(|_| !link.is_empty()) else { return };
                (format!("_{}", name_of(name)), span, words(link).replace(' ', ""), Kind::Link)
            }
            _ => return,
        };
        meaning.definitions.entry(label).or_insert(Definition { span: span.clone(), value, kind });
    }

    pub(super) fn protected(&self) -> Vec<(Range<usize>, Protected)> {
        let of_blocks = self.blocks.iter().filter_map(|(block, _)| match block {
            Block::Verbatim(span) => Some((span.clone(), Protected::Code)),
            Block::Target { span, .. } => Some((span.clone(), Protected::LinkTarget)),
            Block::Footnote { span, label: name } | Block::Substitution { span, name } => Some((
                span.start..span.start + self.page[span.clone()].find(name)? + name.len(),
                Protected::Markup,
            )),
            Block::Directive { span, call } if call.holds() == crate::sphinx::Content::Prose => {
                Some((span.start..call.argument.start, Protected::Markup))
            }
            Block::Directive { span, call } => {
                Some((span.start..call.content.start, Protected::Markup))
            }
            Block::Title(_) | Block::Prose { .. } | Block::Table(_) | Block::Cell(_) => None,
        });
        let inline = self.markup().flat_map(|(markup, _)| {
            let (span, (title, target)) =
                (markup.span.clone(), split_title(self.page, markup.inside.clone()));
            match (markup.kind, title) {
                (Markup::Emphasis | Markup::Unclosed, _) => Vec::new(),
                (Markup::Role(_) | Markup::Reference { .. }, Some(title)) => {
                    vec![
                        (span.start..title.start, Protected::Markup),
                        (target, Protected::LinkTarget),
                    ]
                }
                (Markup::Literal | Markup::Role(_), _) => vec![(span, Protected::Code)],
                (Markup::Reference { .. } | Markup::Target, _) => vec![(span, Protected::BareLink)],
                (Markup::Substitution(_) | Markup::Footnote, _) => vec![(span, Protected::Markup)],
            }
        });
        of_blocks.chain(inline).collect()
    }
}

/// Adds `suffix` to the name in the definition or the use that starts at `at`. A link goes on
/// showing what it showed.
pub(super) fn relabel(page: &str, at: usize, suffix: &str) -> Option<Splice> {
    let insert = |at: usize, text: String| Some(Splice { span: at..at, text });
    let line = &page[at..line_end(page, at)];
    let name = line.strip_prefix("..").map_or(line, str::trim_start);
    let start = at + line.len() - name.len();
    match name.as_bytes().first()? {
        b'|' => insert(start + 1 + name[1..].find('|')?, suffix.to_owned()),
        b'[' => {
            let end = name.find(']')?;
            Some(Splice {
                span: start..start + end,
                text: format!("[#{}{suffix}", name[1..end].trim_start_matches('#')),
            })
        }
        b'_' => insert(
            start + name.find("`:").or(name.find(": ")).or(name.find(':'))?,
            suffix.to_owned(),
        ),
        _ => {
            let end = page[at..].find("\n\n").map_or(page.len(), |length| at + length);
            let markup = inline::scan(page, at..end).into_iter().next()?;
            let shown = &page[markup.inside.clone()];
            match split_title(page, markup.inside.clone()) {
                (Some(_), address) => insert(address.end - 1, suffix.to_owned()),
                (None, _) => Some(Splice {
                    span: markup.span,
                    text: format!("`{shown} <{shown}{suffix}_>`__"),
                }),
            }
        }
    }
}
