//! Labels, which stand above a heading and let any page of a Sphinx site refer to it.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::document::Document;
use super::layout;
use crate::lines::{bom_len, line_ending, line_start};
use crate::sphinx::{fold_name, split_title};
use crate::{Heading, LinkStyle, Splice};

pub(super) fn line_for(name: &str) -> String {
    format!(".. _{name}:")
}

/// The start of the labels and index entries above `heading`, or else its own.
pub(super) fn start_above(page: &str, previous: &Heading, heading: &Heading) -> usize {
    let (floor, mut start) = (previous.end, heading.start);
    let mut end = start;
    while let Some(above) =
        page.get(floor..end).map(str::trim_end).filter(|above| !above.is_empty())
    {
        let at = line_start(above, above.len());
        let (line, has_body) = (&above[at..], end < start);
        end = floor + at;
        let is_label = line.starts_with(".. _")
            && !line.starts_with(".. __:")
            && line.ends_with(':')
            && !line.contains(": ");
        if line.starts_with(".. index::") || is_label && !has_body {
            start = end;
        } else if !line.starts_with([' ', '\t']) {
            break;
        }
    }
    start
}

/// A reference by name, such as `` `Heading`_ ``, to a place in its own page.
pub struct LocalReference<'a> {
    /// In lower case.
    pub name: &'a str,
    pub offset: usize,
    pub target_offset: usize,
}

/// The page with the chosen references written as `:ref:`, so that they work from any page and
/// beside any namesake. A heading without a label gets what `new_label` makes of its id.
pub fn with_site_references(
    page: &str,
    is_chosen: &dyn Fn(&LocalReference<'_>) -> bool,
    new_label: &dyn Fn(&str) -> String,
) -> String {
    let document = Document::parse(page, bom_len(page));
    let (headings, labels) = (document.named_headings(), document.labels());
    let by_name: HashMap<&str, usize> = labels.iter().map(|(name, at)| (&**name, *at)).collect();
    let by_place: BTreeMap<usize, &str> = labels.iter().map(|(name, at)| (*at, &**name)).collect();
    let label_of = |position: usize| {
        let (heading, top) = (&document.headings[position], Heading::empty("", bom_len(page)));
        let previous = position.checked_sub(1).map_or(&top, |above| &document.headings[above]);
        let above = start_above(page, previous, heading)..heading.start;
        by_place.range(above).next().map(|(_, name)| (*name).to_owned())
    };
    let (mut splices, mut added) = (Vec::new(), BTreeMap::new());
    // The link of a target has no other way to be written.
    let in_prose: HashMap<usize, _> =
        document.markup().map(|(markup, _)| (markup.span.start, markup)).collect();
    for link in document.links().into_iter().filter(|link| link.style == LinkStyle::Name) {
        let name = fold_name(&link.target);
        let position = headings.get(&name).copied();
        let target =
            position.map(|at| document.headings[at].start).or(by_name.get(&*name).copied());
        let Some((markup, target_offset)) = in_prose.get(&link.span.start).zip(target) else {
            continue;
        };
        if !is_chosen(&LocalReference { name: &name, offset: link.span.start, target_offset }) {
            continue;
        }
        let label = position.map_or(name, |position| {
            let new = || new_label(&document.headings[position].anchor);
            label_of(position)
                .unwrap_or_else(|| added.entry(target_offset).or_insert_with(new).clone())
        });
        let shown = split_title(page, markup.inside.clone()).0.unwrap_or(markup.inside.clone());
        splices
            .push(Splice { span: link.span, text: format!(":ref:`{} <{label}>`", &page[shown]) });
    }
    let blank_line = line_ending(page).repeat(2);
    let lines = added
        .into_iter()
        .map(|(at, label)| Splice { span: at..at, text: line_for(&label) + &blank_line });
    splices.extend(lines);
    splices.sort_by_key(|splice| (splice.span.start, splice.span.end));
    layout::splice(page, &splices)
}
