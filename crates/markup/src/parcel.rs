//! Sections on their way from one page to another.

mod fit;
mod unused;

use std::collections::BTreeSet;
use std::ops::Range;

use crate::edit::EditError;
use crate::lines::{line_ending, trimmed};
use crate::meaning::as_lines;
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
        let whole = Self::of_span(page, page.movable_span(section))?;
        Ok(Self {
            text: trimmed(&Self::without_footnotes_of_others(page, whole.text)).to_owned(),
            ..whole
        })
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
        let mut labels = labels_from_elsewhere(&meaning, &span);
        let citations = meaning.fill_citations(&span, &mut labels, (&meaning, source));
        let filled = splice(&source[..span.end], &citations);
        let (mut text, eol) = (trimmed(&filled[span.start..]).to_owned(), line_ending(source));
        let brought = meaning.sources(source, &labels, eol);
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
        let fitted = parcel
            .at_level(3)
            .fitted_to("Other.[^1]\n\n[^1]: Uno.\n\n[x]: other.md\n", &|own, theirs| {
                own.target == theirs.target
            });
        assert_eq!(
            fitted.text(),
            "### A\nSee [x][x-2], [y][x-2] and this.[^1-2]\n#### B\n\n[x-2]: x.md\n\n[^1-2]: One."
        );
    }
}
