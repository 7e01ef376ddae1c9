//! Fits a parcel's definitions to those of the page that it goes to.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::ops::Range;

use super::Parcel;
use crate::lines::{line_ending, line_start, next_line, trimmed};
use crate::meaning::{Kind, part_of_statement};
use crate::{Link, Meaning, Splice, splice};

impl Parcel {
    /// With other labels for the links and footnotes that `page` gives another meaning, as two pages
    /// that each have a footnote 1 do, and without the definitions that it has already. An import or
    /// an abbreviation cannot be renamed, so one that clashes stays, and inserting it is refused.
    ///
    /// A path can mean another file on another page, so `lead_alike` is asked about each link in a
    /// definition of the parcel, and its counterpart in `page`.
    #[must_use]
    pub fn fitted_to(self, page: &str, lead_alike: &dyn Fn(&Link, &Link) -> bool) -> Self {
        let [own, theirs] = [&*self.text, page].map(|text| self.syntax.dialect().meaning(text));
        let links =
            LazyCell::new(|| [&*self.text, page].map(|text| self.syntax.survey(text).links));
        let is_new = |label: &str| {
            let (ours, Some(other)) = (&own.definitions[label], theirs.definitions.get(label))
            else {
                return true;
            };
            let mut value = ours.value.clone();
            for (link, counterpart) in
                links_in(&links[0], &ours.span).zip(links_in(&links[1], &other.span))
            {
                if !lead_alike(link, counterpart) {
                    return true;
                }
                value = value.replacen(&link.target, &counterpart.target, 1);
            }
            value != other.value
        };
        let (mut splices, mut taken, eol) = (Vec::new(), BTreeSet::new(), line_ending(&self.text));
        for together in own.by_place().into_values() {
            let (label, definition) = together[0];
            let span = definition.span.clone();
            if matches!(definition.kind, Kind::Inline { .. }) {
                continue;
            } else if !together.iter().any(|(label, _)| is_new(label)) {
                // A citation is a mark in the text too, and a page may have the same one twice.
                if definition.kind == Kind::Citation {
                    continue;
                }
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
                splices.extend(self.relabelled(&own, label, &new));
                taken.insert(new);
            }
        }
        splices.extend(self.without_footer_items_of(page));
        splices.sort_by_key(|splice| splice.span.start);
        splices.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        Self { text: trimmed(&splice(&self.text, &splices)).to_owned(), ..self }
    }

    /// The changes that give a definition and its uses the label `new`, which starts with `old`.
    fn relabelled(&self, own: &Meaning, old: &str, new: &str) -> Vec<Splice> {
        let definition = &own.definitions[old];
        if definition.kind == Kind::Citation {
            let ends = own
                .citations
                .iter()
                .filter(|citation| citation.label == old)
                .map(|citation| citation.name_end);
            return ends
                .map(|end| Splice { span: end..end, text: new[old.len()..].to_owned() })
                .collect();
        }
        let relabel = |at, is_definition| {
            self.syntax.dialect().relabel(&self.text, at, old, new, is_definition)
        };
        let uses = own
            .uses
            .iter()
            .filter(|(used, _)| used == old)
            .filter_map(|(_, at)| relabel(*at, false));
        uses.chain(relabel(definition.span.start, true)).collect()
    }

    /// A whole page brings its footer along. This takes out what `page` sets already.
    fn without_footer_items_of(&self, page: &str) -> Vec<Splice> {
        let items = |text| {
            self.syntax.dialect().footer(text, 0).into_iter().flat_map(|footer| footer.items)
        };
        let theirs: BTreeSet<String> = items(page).map(|(key, _)| key).collect();
        let repeated = items(&self.text).filter(|(key, _)| theirs.contains(key));
        repeated
            .map(|(_, span)| Splice {
                span: with_line_break(&self.text, span),
                text: String::new(),
            })
            .collect()
    }
}

fn links_in<'a>(links: &'a [Link], span: &'a Range<usize>) -> impl Iterator<Item = &'a Link> {
    links.iter().filter(|link| span.contains(&link.target_span.start))
}

/// `span` with the blanks after it, and with its line break if it is whole lines.
fn with_line_break(text: &str, span: Range<usize>) -> Range<usize> {
    let rest = text[span.end..].trim_start_matches([' ', '\t']);
    let end = text.len() - rest.len();
    let is_lines = line_start(text, span.start) == span.start && rest.starts_with(['\r', '\n']);
    span.start..if is_lines { next_line(text, end) } else { end }
}
