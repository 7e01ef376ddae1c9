//! What in one section can change the meaning of another.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use crate::Splice;

/// The definitions and the paired markers of a page.
#[derive(Debug, Default)]
pub struct Meaning {
    /// The definition that is in force for each label. A footnote's label starts with `^` and an
    /// abbreviation's with `*`. A name that MDX imports or exports stands in braces.
    pub definitions: HashMap<String, Definition>,
    /// Each use of a definition, in page order: its label and its offset.
    pub uses: Vec<(String, usize)>,
    /// In page order.
    pub markers: Vec<Marker>,
    /// Whether the page has a JSX component, which only MDX can show.
    pub has_components: bool,
    pub(crate) flaws: Vec<Flaw>,
    /// In page order.
    pub(crate) citations: Vec<Citation>,
}

/// What makes Sphinx reject a page.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Flaw {
    /// With the heading's text.
    SkippedLevel(String),
    RaggedTable,
    /// The page ends in a horizontal rule.
    LastTransition,
}

/// A `<ref>` with a name. Any one of those that share a name may hold the footnote's text.
#[derive(Debug)]
pub(crate) struct Citation {
    pub label: String,
    pub span: Range<usize>,
    /// Where its name ends, as the label does.
    pub name_end: usize,
}

#[derive(Debug, Clone)]
pub struct Definition {
    pub span: Range<usize>,
    /// What it stands for, in a form that can be compared.
    pub value: String,
    pub(crate) kind: Kind,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Kind {
    Link,
    Footnote,
    Abbreviation,
    /// The [`Citation`] that holds the text. It shows as a footnote's mark wherever it is put.
    Citation,
    /// A link in prose that also defines a name. `alone` is a definition that does only that.
    Inline {
        alone: String,
    },
    /// An `import` or `export` of MDX. One that lists several names can be taken apart, and
    /// `alone` is then the statement for this name only.
    Statement {
        alone: Option<String>,
    },
}

impl Definition {
    pub(crate) fn is_statement(&self) -> bool {
        matches!(self.kind, Kind::Statement { .. })
    }
}

/// The start or the end of a fence, comment, math block or container.
#[derive(Debug, Clone)]
pub struct Marker {
    /// How a message names the pair, such as `<details>`.
    pub name: String,
    pub opens: bool,
    /// Whether an opener can also stand alone, as many shortcodes do.
    pub may_stand_alone: bool,
    /// Whether the first opener pairs with the first closer, and so on, so that pairs cannot nest.
    pub pairs_in_order: bool,
    pub offset: usize,
}

impl Marker {
    pub(crate) fn new(name: impl Into<String>, opens: bool, offset: usize) -> Self {
        Self { name: name.into(), opens, may_stand_alone: false, pairs_in_order: false, offset }
    }
}

impl Meaning {
    /// The uses that start in `span`.
    pub(crate) fn uses_within(&self, span: &Range<usize>) -> &[(String, usize)] {
        let position = |at: usize| self.uses.partition_point(|(_, used)| *used < at);
        &self.uses[position(span.start)..position(span.end)]
    }

    /// The changes that put the citation in `source` which defines each of `labels` in place of its
    /// first use in `span` of this page. Those labels are taken out of the set.
    pub(crate) fn fill_citations(
        &self,
        span: &Range<usize>,
        labels: &mut BTreeSet<&str>,
        (source, text): (&Self, &str),
    ) -> Vec<Splice> {
        let within = self.citations.iter().filter(|citation| span.contains(&citation.span.start));
        let filled = within.filter_map(|Citation { label, span, .. }| {
            let definition = source.definitions.get(labels.take(&**label)?)?;
            Some(Splice { span: span.clone(), text: text[definition.span.clone()].to_owned() })
        });
        filled.collect()
    }

    /// The definitions with their labels, by where they start. Those of one statement share that.
    pub(crate) fn by_place(&self) -> BTreeMap<usize, Vec<(&str, &Definition)>> {
        let mut places = BTreeMap::<_, Vec<(&str, _)>>::new();
        for (label, definition) in &self.definitions {
            places.entry(definition.span.start).or_default().push((label, definition));
        }
        places.values_mut().for_each(|together| together.sort_by_key(|(label, _)| *label));
        places
    }

    /// The sources that define `labels` as `page` does, with the statements last.
    pub(crate) fn sources(
        &self,
        page: &str,
        labels: &BTreeSet<&str>,
        eol: &str,
    ) -> Vec<(&Definition, String)> {
        let (mut pieces, mut done) = (Vec::new(), 0);
        for together in self.by_place().into_values() {
            let first = together[0].1;
            if first.span.start >= done && together.iter().any(|(label, _)| labels.contains(label))
            {
                let part = match &first.kind {
                    Kind::Inline { alone } => Some(alone.clone()),
                    _ => part_of_statement(&together, |label| labels.contains(label), eol),
                };
                pieces
                    .push((first, part.unwrap_or_else(|| page[first.span.clone()].trim().into())));
                done = first.span.end;
            }
        }
        pieces.sort_by_key(|(definition, _)| definition.is_statement());
        pieces
    }

    /// For each kind of marker within `span`, how many lack their partner there.
    pub(crate) fn unpaired(&self, span: Range<usize>) -> HashMap<&str, usize> {
        let mut counts: HashMap<&str, (usize, usize)> = HashMap::new();
        for marker in self.markers.iter().filter(|marker| span.contains(&marker.offset)) {
            let (open, stray) = counts.entry(&marker.name).or_default();
            match (marker.opens, *open) {
                (true, _) => *open += 1,
                (false, 0) => *stray += 1,
                (false, _) => *open -= 1,
            }
        }
        counts.into_iter().map(|(name, (open, stray))| (name, open + stray)).collect()
    }

    /// Whether markers of this name come in pairs, as far as this page shows.
    pub(crate) fn pairs_up(&self, name: &str) -> bool {
        let needs_partner = |marker: &Marker| !marker.opens || !marker.may_stand_alone;
        self.markers.iter().any(|marker| marker.name == name && needs_partner(marker))
    }
}

/// Statements for just the `wanted` ones of the names that one statement defines. `None` if all
/// are wanted, or if it cannot be taken apart.
pub(crate) fn part_of_statement(
    together: &[(&str, &Definition)],
    wanted: impl Fn(&str) -> bool,
    eol: &str,
) -> Option<String> {
    let parts = together.iter().filter(|(label, _)| wanted(label)).map(|(_, definition)| {
        let Kind::Statement { alone } = &definition.kind else { return None };
        alone.as_deref()
    });
    let parts: Vec<&str> = parts.collect::<Option<_>>()?;
    (parts.len() < together.len()).then(|| parts.join(eol))
}

/// `sources` one below the other, with a blank line between two unless they `may_touch`.
pub(crate) fn as_lines(
    sources: &[(&Definition, String)],
    eol: &str,
    may_touch: impl Fn(&Definition, &Definition) -> bool,
) -> String {
    let mut lines = sources.first().map(|(_, source)| source.clone()).unwrap_or_default();
    for ((above, _), (below, source)) in sources.iter().zip(sources.iter().skip(1)) {
        lines.extend([eol, if may_touch(above, below) { "" } else { eol }, source]);
    }
    lines
}
