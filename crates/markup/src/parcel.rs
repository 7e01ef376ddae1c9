//! Sections on their way from one page to another.

mod fit;
mod unused;

use std::collections::BTreeSet;
use std::ops::Range;

use crate::edit::EditError;
use crate::lines::{line_ending, trimmed, with_line_ending};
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
        let (text, syntax) = (page.text(), page.syntax());
        let end = page.span(SectionId::TOP, Reach::Body).end;
        let top = syntax.dialect().text_start(text).min(end)..end;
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
        let heading = syntax.heading(&syntax.escape(title)).ok_or(EditError::NoLeadingHeading)?;
        let body = body.at_level(2, &heading);
        let eol = line_ending(&body.text);
        let heading = with_line_ending(&heading, eol);
        Ok(Self { text: [&*heading, eol, eol, &body.text].concat(), ..body })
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

    /// With its highest headings at `level` of the `page` that it goes to. None goes deeper than 6.
    #[must_use]
    pub fn at_level(self, level: u8, page: &str) -> Self {
        let headings = self.headings();
        let highest = headings.iter().map(|heading| heading.level).min().unwrap_or(level);
        let wanted: Vec<_> = headings
            .iter()
            .map(|heading| (heading, (heading.level - highest + level).min(6)))
            .collect();
        let splices = self.syntax.dialect().at_levels(&self.text, &wanted, page);
        Self { text: splice(&self.text, &splices), ..self }
    }

    /// As a whole page, whose title is its own heading with other words, so that the labels above
    /// that still name a heading. It has come from the offset `at` of the page `from`.
    #[must_use]
    pub fn into_page(self, title: &str, (from, at): (&str, usize)) -> Self {
        let Some(own) = self.headings().into_iter().next() else { return self };
        let (dialect, eol) = (self.syntax.dialect(), line_ending(&self.text));
        let mut lines = dialect.retitled(&self.text, &own, &self.syntax.escape_heading(title));
        if let Some(context) = dialect.context(from, at).filter(|_| self.text.contains(":`")) {
            lines.extend([eol, &context, eol, eol]);
            lines.truncate(
                lines.len() - if self.text[own.end..].starts_with(eol) { eol.len() } else { 0 },
            );
        }
        let text = splice(&self.text, &[Splice { span: own.start..own.end, text: lines }]);
        Self { text, ..self }.at_level(1, from)
    }

    /// With a label above its heading, and the name of that. It gets `name` unless it has one.
    /// `None` in a syntax without labels.
    pub fn with_label(&self, name: &str) -> Option<(Self, String)> {
        let line = self.syntax.dialect().label(name)?;
        let above = &self.text[..self.headings().first()?.start];
        Some(match self.syntax.survey(above).labels.pop() {
            Some(own) => (self.clone(), own),
            None => {
                let text = [&line, &*line_ending(&self.text).repeat(2), &self.text].concat();
                (Self { text, syntax: self.syntax }, name.to_owned())
            }
        })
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
        Self { text, ..self }.at_level(2, "")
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
            .at_level(3, "")
            .fitted_to("Other.[^1]\n\n[^1]: Uno.\n\n[x]: other.md\n", &|own, theirs| {
                own.target == theirs.target
            });
        assert_eq!(
            fitted.text(),
            "### A\nSee [x][x-2], [y][x-2] and this.[^1-2]\n#### B\n\n[x-2]: x.md\n\n[^1-2]: One."
        );
    }
}
