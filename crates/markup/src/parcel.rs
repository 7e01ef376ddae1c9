//! Sections on their way from one page to another.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::edit::EditError;
use crate::lines::{line_ending, trimmed};
use crate::{Heading, Meaning, Outline, Reach, SectionId, Splice, Syntax, splice};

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
        let body = Self::of_span(page, page.heading(SectionId::TOP).start..page.text().len())?;
        let headings = body.headings();
        let is_under_first = |first: &Heading| {
            first.start == 0
                && first.level == 1
                && headings[1..].iter().all(|other| other.level > 1)
        };
        if headings.first().is_some_and(is_under_first) {
            return Ok(body);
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
        for definition in definitions_from_elsewhere(&meaning, span) {
            text.extend([eol, eol, source[definition].trim()]);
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

    /// Without its own heading, as the body of a page whose title takes the place of that.
    #[must_use]
    pub fn without_heading(self) -> Self {
        let start = self.headings().first().map_or(0, |first| first.end);
        Self { text: trimmed(&self.text[start..]).to_owned(), ..self }.at_level(2)
    }

    /// With other labels for the definitions that `page` gives another meaning, as two pages that
    /// each have a footnote 1 do, and without those that it has already.
    #[must_use]
    pub fn fitted_to(self, page: &str) -> Self {
        let [own, theirs] = [&*self.text, page].map(|text| self.syntax.dialect().meaning(text));
        let (mut splices, mut taken) = (Vec::new(), BTreeSet::new());
        for (label, definition) in own.definitions.iter().collect::<BTreeMap<_, _>>() {
            let Some(other) = theirs.definitions.get(label) else { continue };
            if other.value == definition.value {
                splices.push(Splice { span: definition.span.clone(), text: String::new() });
                continue;
            }
            let is_free = |new: &String| {
                !own.definitions.contains_key(new)
                    && !theirs.definitions.contains_key(new)
                    && !taken.contains(new)
            };
            let new =
                (2..).map(|number| format!("{label}-{number}")).find(is_free).unwrap_or_default();
            splices.extend(relabel(&self.text, definition.span.start, label, &new, true));
            let uses = own.uses.iter().filter(|(used, _)| used == label);
            splices.extend(uses.filter_map(|(_, at)| {
                relabel(&self.text, *at, label, &new, label.starts_with('^'))
            }));
            taken.insert(new);
        }
        splices.sort_by_key(|splice| splice.span.start);
        splices.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        Self { text: trimmed(&splice(&self.text, &splices)).to_owned(), ..self }
    }
}

/// The definitions outside `span` that the text in it needs, in page order.
fn definitions_from_elsewhere(meaning: &Meaning, span: Range<usize>) -> Vec<Range<usize>> {
    let (mut waiting, mut found) = (vec![span.clone()], BTreeMap::new());
    while let Some(within) = waiting.pop() {
        let used = meaning.uses.iter().filter(|(_, at)| within.contains(at));
        for definition in used.filter_map(|(label, _)| meaning.definitions.get(label)) {
            let start = definition.span.start;
            if !span.contains(&start) && found.insert(start, definition.span.clone()).is_none() {
                waiting.push(definition.span.clone());
            }
        }
    }
    found.into_values().collect()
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
