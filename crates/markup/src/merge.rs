//! Bringing two changes to one text together, line by line.
//!
//! Git takes changes to neighbouring lines for a conflict. In a wiki those are two items of a list
//! or two rows of a table, so here only changes to the same lines are.

use std::ops::Range;

use similar::DiffTag;

use crate::diff::diff_ops;
use crate::lines::line_ending;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OnOverlap {
    Fail,
    KeepOurs,
    /// Their lines follow ours.
    KeepBoth,
}

/// Lines of the base, and what takes their place.
#[derive(PartialEq, Eq)]
struct Hunk<'a> {
    base: Range<usize>,
    lines: &'a [&'a str],
}

impl Hunk<'_> {
    fn overlaps(&self, other: &Self) -> bool {
        let (a, b) = (&self.base, &other.base);
        a.start < b.end && b.start < a.end
    }

    /// Lines put back beside text that has since been deleted would land in a foreign place.
    fn is_stranded_by(&self, other: &Self) -> bool {
        self.base.is_empty()
            && other.lines.is_empty()
            && (other.base.start..=other.base.end).contains(&self.base.start)
    }
}

fn hunks<'a>(base: &[&str], new: &'a [&'a str]) -> Vec<Hunk<'a>> {
    let ops = diff_ops(base, new);
    let mut hunks = Vec::new();
    for (_, was, is) in ops.iter().map(|op| op.as_tag_tuple()).filter(|op| op.0 != DiffTag::Equal) {
        // Lines that are changed one for one are as many changes, each of which the other side may share.
        if was.len() == is.len() {
            hunks.extend(
                was.zip(is).map(|(was, is)| Hunk { base: was..was + 1, lines: &new[is..=is] }),
            );
        } else {
            hunks.push(Hunk { base: was, lines: &new[is] });
        }
    }
    hunks
}

/// `base` with both our changes and theirs. `None` if they overlap and that is to fail.
pub fn merge(base: &str, ours: &str, theirs: &str, on_overlap: OnOverlap) -> Option<String> {
    if base == theirs || ours == theirs {
        return Some(ours.to_owned());
    }
    // A last line is the same line, whether or not more text has come to follow it.
    let eol = line_ending(theirs);
    let is_open = [base, ours, theirs].map(|text| !text.is_empty() && !text.ends_with('\n'));
    let closed: Vec<String> = [base, ours, theirs]
        .iter()
        .zip(is_open)
        .map(|(text, is_open)| [*text, if is_open { eol } else { "" }].concat())
        .collect();
    let [base, ours, theirs] =
        [0, 1, 2].map(|at| closed[at].split_inclusive('\n').collect::<Vec<_>>());
    let mut all = hunks(&base, &ours);
    let our_count = all.len();
    for their in hunks(&base, &theirs) {
        let first = all[..our_count].partition_point(|our| our.base.end < their.base.start);
        let near =
            || all[first..our_count].iter().take_while(|our| our.base.start <= their.base.end);
        if near().any(|our| *our == their) {
            continue;
        }
        match (near().any(|our| our.overlaps(&their) || our.is_stranded_by(&their)), on_overlap) {
            (false, _) => all.push(their),
            (true, OnOverlap::KeepOurs) => {}
            (true, OnOverlap::KeepBoth) => {
                let adjoining = |end: usize, our: &Hunk<'_>| {
                    if our.base.start <= end { end.max(our.base.end) } else { end }
                };
                let end = all[first..our_count].iter().fold(their.base.end, adjoining);
                all.extend([
                    Hunk { base: end..end, lines: their.lines },
                    Hunk { base: their.base, lines: &[] },
                ]);
            }
            (true, OnOverlap::Fail) => return None,
        }
    }
    all.sort_by_key(|hunk| (hunk.base.start, hunk.base.end));
    let (mut merged, mut done) = (String::new(), 0);
    for hunk in all {
        merged.extend(base[done..hunk.base.start.max(done)].iter().chain(hunk.lines).copied());
        done = hunk.base.end.max(done);
    }
    merged.extend(base[done..].iter().copied());
    let ends_open = if is_open[1] == is_open[0] { is_open[2] } else { is_open[1] };
    Some(merged.strip_suffix(eol).filter(|_| ends_open).map(str::to_owned).unwrap_or(merged))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(base: &str, ours: &str, theirs: &str) -> Option<String> {
        merge(base, ours, theirs, OnOverlap::Fail)
    }

    #[test]
    fn neighbouring_lines_merge_and_the_same_line_does_not() {
        assert_eq!(merged("a\nb\nc\n", "A\nb\nc\n", "a\nB\nc\n").unwrap(), "A\nB\nc\n");
        assert_eq!(merged("a\nb\n", "A\nb\n", "α\nb\n"), None);
        assert_eq!(merged("a\nb\nc\nd\n", "a\nd\n", "a\nb\nnew\nc\nd\n"), None);
        assert_eq!(merge("a\nb\n", "A\nb\n", "α\nB\n", OnOverlap::KeepOurs).unwrap(), "A\nB\n");
    }

    #[test]
    fn a_missing_last_line_break_is_no_conflict() {
        assert_eq!(merged("a\r\nx", "a", "a\r\nx\r\ny").unwrap(), "a\r\ny");
    }
}
