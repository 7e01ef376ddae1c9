//! The footnotes that one part of a page no longer uses, once the other part has gone.

use super::Parcel;
use crate::lines::{line_start, next_line};
use crate::meaning::Kind;
use crate::{Outline, Splice, splice};

impl Parcel {
    /// `part` without the footnotes that only the rest of `page` uses. It is a parcel of that page, or
    /// what a parcel leaves of it. A builder would show such a footnote, with a dead link back.
    pub fn without_footnotes_of_others(page: &Outline<'_>, mut part: String) -> String {
        if !part.contains("[^") && !part.contains(".. [") {
            return part;
        }
        let syntax = page.syntax();
        let whole = syntax.dialect().meaning(page.text());
        // One footnote may be all that uses another.
        loop {
            let own = syntax.dialect().meaning(&part);
            let is_of_others = |label: &str| {
                let is_used = |uses: &[(String, usize)]| uses.iter().any(|(used, _)| used == label);
                is_used(&whole.uses) && !is_used(&own.uses)
            };
            let unused = own
                .definitions
                .iter()
                .filter(|(label, one)| one.kind == Kind::Footnote && is_of_others(label));
            let Some(span) = unused.map(|(_, one)| one.span.clone()).max_by_key(|span| span.start)
            else {
                return part;
            };
            let (start, end) = (line_start(&part, span.start), next_line(&part, span.end));
            // Of the blank lines on its two sides, those above it go along.
            let is_last = part[end..].lines().next().is_none_or(|below| below.trim().is_empty());
            let above = part[..start].trim_end().len();
            let start = if is_last && above > 0 { next_line(&part, above) } else { start };
            part = splice(&part, &[Splice { span: start..end, text: String::new() }]);
        }
    }
}
