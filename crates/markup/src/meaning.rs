//! What in one section can change the meaning of another.

use std::collections::HashMap;
use std::ops::Range;

/// The definitions and the paired markers of a page.
#[derive(Debug, Default)]
pub struct Meaning {
    /// The definition that is in force for each label. A footnote's label starts with `^`.
    pub definitions: HashMap<String, Definition>,
    /// Each use of a definition: its label and its offset.
    pub uses: Vec<(String, usize)>,
    /// In page order.
    pub markers: Vec<Marker>,
}

#[derive(Debug, Clone)]
pub struct Definition {
    pub span: Range<usize>,
    /// What it stands for, in a form that can be compared.
    pub value: String,
}

/// The start or the end of a fence, comment, math block or container.
#[derive(Debug, Clone)]
pub struct Marker {
    /// How a message names the pair, such as `<details>`.
    pub name: String,
    pub opens: bool,
    /// Whether an opener can also stand alone, as many shortcodes do.
    pub may_stand_alone: bool,
    pub offset: usize,
}

impl Marker {
    pub(crate) fn new(name: impl Into<String>, opens: bool, offset: usize) -> Self {
        Self { name: name.into(), opens, may_stand_alone: false, offset }
    }
}

impl Meaning {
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
