//! Sections on their way from one page to another.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::edit::EditError;
use crate::lines::{line_ending, line_start, next_line, trimmed};
use crate::meaning::{Kind, as_lines, part_of_statement};
use crate::{Definition, Heading, Meaning, Outline, Reach, SectionId, Splice, Syntax, splice};

/// Text that means the same wherever it is put, since it has the definitions that it uses.
#[derive(Debug, Clone)]
pub struct Parcel {
    text: String,
    syntax: Syntax,
}

impl Parcel {
    /// A section with its heading and subsections.
    pub fn of_section(page: &Outline<'_>, section: SectionId) -> Result<Self, EditError> {
        if page.heading(section).level == 0 {
            return Err(EditError::TopHasNoHeading);
        }
        Self::of_span(page, page.span(section, Reach::Subsections))
    }

    /// A whole page as one section. It gets the heading `title` unless it starts with its own.
    pub fn of_page(page: &Outline<'_>, title: &str) -> Result<Self, EditError> {
        let (text, top) = (page.text(), page.span(SectionId::TOP, Reach::Body));
        let body = Self::of_span(page, top.start..text.len())?;
        let is_under_first = match &page.sections[1..] {
            [first, others @ ..] => first.level == 1 && others.iter().all(|other| other.level > 1),
            [] => false,
        };
        if is_under_first && has_only_statements(page, &top) {
            // A section starts with its heading, so the imports go below.
            let (statements, eol) = (trimmed(&text[top.clone()]), line_ending(text));
            let text = [trimmed(&text[top.end..]), eol, eol, statements].concat();
            return Ok(Self { text: trimmed(&text).to_owned(), ..body });
        }
        let (dialect, body) = (page.syntax(), body.at_level(2));
        let heading =
            dialect.dialect().heading(&dialect.escape(title)).ok_or(EditError::NoLeadingHeading)?;
        let eol = line_ending(&body.text);
        Ok(Self { text: [&heading, eol, eol, &body.text].concat(), ..body })
    }

    fn of_span(page: &Outline<'_>, span: Range<usize>) -> Result<Self, EditError> {
        let (syntax, source) = (page.syntax(), page.text());
        let meaning = syntax.dialect().meaning(source);
        let unpaired = meaning.unpaired(span.clone()).into_iter();
        if let Some(name) = unpaired
            .filter(|(name, count)| *count > 0 && meaning.pairs_up(name))
            .map(|(name, _)| name)
            .min()
        {
            return Err(EditError::Unbalanced(name.to_owned()));
        }
        let (mut text, eol) = (trimmed(&source[span.clone()]).to_owned(), line_ending(source));
        let brought = meaning.sources(source, &labels_from_elsewhere(&meaning, &span), eol);
        let brought = as_lines(&brought, eol, |above, _| above.is_statement());
        if !brought.is_empty() {
            text.extend([eol, eol, &brought]);
        }
        Ok(Self { text, syntax })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    fn headings(&self) -> Vec<Heading> {
        self.syntax
            .dialect()
            .headings(&self.text, 0)
            .into_iter()
            .filter(|heading| !heading.nested)
            .collect()
    }

    /// With its highest headings at `level`. None goes deeper than 6.
    #[must_use]
    pub fn at_level(self, level: u8) -> Self {
        let headings = self.headings();
        let highest = headings.iter().map(|heading| heading.level).min().unwrap_or(level);
        let markers = |heading: &Heading| {
            self.syntax.dialect().markers(
                &self.text,
                heading,
                (heading.level - highest + level).min(6),
            )
        };
        let splices: Vec<Splice> =
            headings.iter().filter(|_| highest != level).flat_map(markers).collect();
        Self { text: splice(&self.text, &splices), ..self }
    }

    /// Without its own heading, as the body of a page whose title takes the place of that. The
    /// anchors above the heading stay, and the statements that it has brought along come first.
    #[must_use]
    pub fn without_heading(self) -> Self {
        let own = self.headings().first().map_or(0..0, |first| first.start..first.end);
        let meaning = self.syntax.dialect().meaning(&self.text);
        let mut end = self.text.len();
        for (_, together) in meaning.by_place().into_iter().rev() {
            let last = together[0].1;
            let is_at_end =
                self.text.get(last.span.end..end).is_some_and(|gap| gap.trim().is_empty());
            if !last.is_statement() || !is_at_end || last.span.start < own.end {
                break;
            }
            end = last.span.start;
        }
        let parts = [end..self.text.len(), 0..own.start, own.end..end];
        let parts =
            parts.into_iter().map(|span| trimmed(&self.text[span])).filter(|part| !part.is_empty());
        let text = parts.collect::<Vec<_>>().join(&line_ending(&self.text).repeat(2));
        Self { text, ..self }.at_level(2)
    }

    /// Whether it has an import, an export or a JSX component, which only an MDX page can hold.
    pub fn needs_mdx(&self) -> bool {
        let meaning = self.syntax.dialect().meaning(&self.text);
        meaning.has_components || meaning.definitions.values().any(Definition::is_statement)
    }

    /// With other labels for the links and footnotes that `page` gives another meaning, as two pages
    /// that each have a footnote 1 do, and without the definitions that it has already. An import or
    /// an abbreviation cannot be renamed, so one that clashes stays, and inserting it is refused.
    #[must_use]
    pub fn fitted_to(self, page: &str) -> Self {
        let [own, theirs] = [&*self.text, page].map(|text| self.syntax.dialect().meaning(text));
        let is_new = |label: &str| {
            let other = theirs.definitions.get(label);
            other.is_none_or(|other| other.value != own.definitions[label].value)
        };
        let (mut splices, mut taken, eol) = (Vec::new(), BTreeSet::new(), line_ending(&self.text));
        for together in own.by_place().into_values() {
            let (label, definition) = together[0];
            let span = definition.span.clone();
            if !together.iter().any(|(label, _)| is_new(label)) {
                splices
                    .push(Splice { span: with_line_break(&self.text, span), text: String::new() });
            } else if definition.is_statement() {
                splices.extend(
                    part_of_statement(&together, is_new, eol).map(|text| Splice { span, text }),
                );
            } else if definition.kind != Kind::Abbreviation
                && theirs.definitions.contains_key(label)
            {
                let is_free = |new: &String| {
                    !own.definitions.contains_key(new)
                        && !theirs.definitions.contains_key(new)
                        && !taken.contains(new)
                };
                let new = (2..)
                    .map(|number| format!("{label}-{number}"))
                    .find(is_free)
                    .unwrap_or_default();
                splices.extend(relabel(&self.text, span.start, label, &new, true));
                let uses = own.uses.iter().filter(|(used, _)| used == label);
                splices.extend(uses.filter_map(|(_, at)| {
                    relabel(&self.text, *at, label, &new, label.starts_with('^'))
                }));
                taken.insert(new);
            }
        }
        splices.sort_by_key(|splice| splice.span.start);
        splices.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        Self { text: trimmed(&splice(&self.text, &splices)).to_owned(), ..self }
    }
}

/// Whether `span` of the page holds nothing but imports and exports, if even those.
fn has_only_statements(page: &Outline<'_>, span: &Range<usize>) -> bool {
    let text = &page.text()[span.clone()];
    let meaning = page.syntax().dialect().meaning(text);
    let mut done = 0;
    for together in meaning.by_place().into_values() {
        let definition = together[0].1;
        if !definition.is_statement() || !text[done..definition.span.start].trim().is_empty() {
            return false;
        }
        done = definition.span.end;
    }
    text[done..].trim().is_empty()
}

/// `span` with the blanks after it, and with its line break if it is whole lines.
fn with_line_break(text: &str, span: Range<usize>) -> Range<usize> {
    let rest = text[span.end..].trim_start_matches([' ', '\t']);
    let end = text.len() - rest.len();
    let is_lines = line_start(text, span.start) == span.start && rest.starts_with(['\r', '\n']);
    span.start..if is_lines { next_line(text, end) } else { end }
}

/// The labels that the text in `span` needs, and that are defined outside it.
fn labels_from_elsewhere<'m>(meaning: &'m Meaning, span: &Range<usize>) -> BTreeSet<&'m str> {
    let (mut waiting, mut found) = (vec![span], BTreeSet::new());
    while let Some(within) = waiting.pop() {
        for (label, _) in meaning.uses_within(within) {
            if let Some(definition) = meaning.definitions.get(label)
                && !span.contains(&definition.span.start)
                && found.insert(&**label)
            {
                waiting.push(&definition.span);
            }
        }
    }
    found
}

/// Makes the link or definition that starts at `at` name `new`. In `[text]` the label is also what
/// readers see, so there it stays, unless `is_bare_label`.
fn relabel(text: &str, at: usize, old: &str, new: &str, is_bare_label: bool) -> Option<Splice> {
    let brackets = text[at..].match_indices('[').map(|(open, _)| at + open);
    let labels = brackets.filter_map(|open| Some(open..open + text[open..].find(']')? + 1));
    let is_old = |span: &Range<usize>| {
        text[span.start + 1..span.end - 1]
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .to_lowercase()
            == old
    };
    let span = labels.into_iter().find(is_old)?;
    let after = &text[span.end..];
    let span = if is_bare_label || text[..span.start].ends_with(']') && span.start > at {
        span
    } else {
        let second = after.starts_with('[').then(|| after.find(']')).flatten();
        span.end..span.end + second.map_or(0, |close| close + 1)
    };
    Some(Splice { span, text: format!("[{new}]") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_section_takes_its_definitions_along_under_free_labels() {
        let page = Outline::parse(
            "# P\n## A\nSee [x], [y][x] and this.[^1]\n### B\n## C\n[x]: x.md\n\n[^1]: One.\n",
            Syntax::Markdown,
        );
        let parcel = Parcel::of_section(&page, page.find("A").unwrap()).unwrap();
        let fitted = parcel.at_level(3).fitted_to("Other.[^1]\n\n[^1]: Uno.\n\n[x]: other.md\n");
        assert_eq!(
            fitted.text(),
            "### A\nSee [x][x-2], [y][x-2] and this.[^1-2]\n#### B\n\n[x-2]: x.md\n\n[^1-2]: One."
        );
    }
}
