//! A diff for people to read, section by section.
//!
//! The headings of both texts are matched first, and lines are compared only between those. So no
//! run of changes reaches into a section that has not changed.

use std::collections::BTreeMap;
use std::ops::Range;

use similar::DiffTag;

use crate::diff::diff_ops;
use crate::lines::{LineCounter, bom_len};
use crate::word_diff::{Kind, Line, hunks};
use crate::{Outline, Reach, Syntax};

/// A section without its subsections.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Part {
    pub name: Name,
    pub span: Range<usize>,
    first_line: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Name {
    FrontMatter,
    Top,
    Heading { level: u8, text: String },
}

#[derive(Debug)]
pub struct SectionDiff {
    /// `None` for a new section.
    pub old: Option<Part>,
    /// `None` for one that is deleted.
    pub new: Option<Part>,
    pub hunks: Vec<Vec<Line>>,
}

/// The sections that differ, in page order.
pub fn section_diffs(old: &str, new: &str, syntax: Syntax) -> Vec<SectionDiff> {
    let [old_parts, new_parts] = [old, new].map(|text| parts(text, syntax));
    let changed = matched(&old_parts, &new_parts)
        .into_iter()
        .flat_map(|(was, is)| compare((old, &old_parts[was]), (new, &new_parts[is])));
    changed.collect()
}

/// It starts with the front matter and the top, also where those are empty.
fn parts(text: &str, syntax: Syntax) -> Vec<Part> {
    let (outline, mut lines) = (Outline::parse(text, syntax), LineCounter::new(text));
    let body_start =
        Some(syntax.body_start(text)).filter(|start| *start > bom_len(text)).unwrap_or(0);
    let mut all = vec![Part { name: Name::FrontMatter, span: 0..body_start, first_line: 1 }];
    for section in outline.ids() {
        let (heading, span) = (outline.heading(section), outline.span(section, Reach::Body));
        let (name, start) = match heading.level {
            0 => (Name::Top, body_start),
            level => (Name::Heading { level, text: heading.text.trim().to_owned() }, span.start),
        };
        all.push(Part { name, span: start..span.end, first_line: lines.line_at(start) });
    }
    all
}

/// Runs of parts, of which the first ones are the same section. The others were added or deleted.
fn matched(old: &[Part], new: &[Part]) -> Vec<(Range<usize>, Range<usize>)> {
    let [old, new] =
        [old, new].map(|parts| parts.iter().map(|part| &part.name).collect::<Vec<_>>());
    let mut runs: Vec<(Range<usize>, Range<usize>)> = Vec::new();
    for (tag, was, is) in diff_ops(&old, &new).iter().map(similar::DiffOp::as_tag_tuple) {
        match runs.last_mut() {
            // As many headings in place of others are taken for renames.
            Some(last) if tag != DiffTag::Equal && was.len() != is.len() => {
                (last.0.end, last.1.end) = (last.0.end + was.len(), last.1.end + is.len());
            }
            _ => runs.extend(was.zip(is).map(|(was, is)| (was..was + 1, is..is + 1))),
        }
    }
    runs
}

/// Which part of a run a line belongs to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    Matched,
    Deleted(usize),
    Added(usize),
}

/// Text may have gone from one part of a run to another, so they are compared as one.
fn compare((old, was): (&str, &[Part]), (new, is): (&str, &[Part])) -> Vec<SectionDiff> {
    let span = |parts: &[Part]| parts[0].span.start..parts[parts.len() - 1].span.end;
    let owner = |line: &Line| {
        let parts = if line.kind == Kind::Removed { was } else { is };
        match parts.partition_point(|part| part.first_line <= line.number).saturating_sub(1) {
            0 => Owner::Matched,
            at if line.kind == Kind::Removed => Owner::Deleted(at),
            at => Owner::Added(at),
        }
    };
    let mut by_owner = BTreeMap::<Owner, Vec<Vec<Line>>>::new();
    for hunk in hunks((&old[span(was)], was[0].first_line), (&new[span(is)], is[0].first_line)) {
        let owners = with_blank_lines_beside_text(&hunk, owner);
        let mut split = BTreeMap::<Owner, Vec<Line>>::new();
        owners
            .into_iter()
            .zip(hunk)
            .for_each(|(owner, line)| split.entry(owner).or_default().push(line));
        split.retain(|_, lines| lines.iter().any(|line| line.kind != Kind::Same));
        split.into_iter().for_each(|(owner, lines)| by_owner.entry(owner).or_default().push(lines));
    }
    let diff = |(owner, hunks)| {
        let (old, new) = match owner {
            Owner::Matched => (was.first(), is.first()),
            Owner::Deleted(at) => (was.get(at), None),
            Owner::Added(at) => (None, is.get(at)),
        };
        SectionDiff { old: old.cloned(), new: new.cloned(), hunks }
    };
    by_owner.into_iter().map(diff).collect()
}

/// The blank line that parts a new section from the one above goes with the new one.
fn with_blank_lines_beside_text(hunk: &[Line], owner: impl Fn(&Line) -> Owner) -> Vec<Owner> {
    let mut owners: Vec<Owner> = hunk.iter().map(owner).collect();
    for at in (1..hunk.len()).rev() {
        let (line, below) = (&hunk[at - 1], &hunk[at]);
        let is_blank = line.parts.iter().all(|(_, text)| text.trim().is_empty());
        let follows_own_text = at > 1 && hunk[at - 2].kind == line.kind;
        if is_blank && line.kind != Kind::Same && line.kind == below.kind && !follows_own_text {
            owners[at - 1] = owners[at];
        }
    }
    owners
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each section's old and new name, with its changed lines that are not blank.
    fn summary(old: &str, new: &str) -> Vec<String> {
        let name = |part: &Option<Part>| match part.as_ref().map(|part| &part.name) {
            Some(Name::Heading { text, .. }) => text.clone(),
            Some(other) => format!("{other:?}"),
            None => "-".to_owned(),
        };
        let summary = |diff: SectionDiff| {
            let lines = diff
                .hunks
                .iter()
                .flatten()
                .filter(|line| line.kind != Kind::Same && !line.parts.is_empty());
            let numbers: Vec<_> =
                lines.map(|line| format!("{:?} {}", line.kind, line.number)).collect();
            format!("{} > {}: {}", name(&diff.old), name(&diff.new), numbers.join(", "))
        };
        section_diffs(old, new, Syntax::Markdown).into_iter().map(summary).collect()
    }

    #[test]
    fn each_line_stands_under_its_own_section() {
        let old = "# A\n\none\n## B\ntwo\n\n```\nx\n```\n";
        for (new, wanted) in [
            (
                "# A\n\n1\n## B\n2\n\n```\nx\n```\n",
                &["A > A: Removed 3, Added 3", "B > B: Removed 5, Added 5"][..],
            ),
            (
                "# A\n\none\n## B\ntwo\n\n```\nx\n```\n\n## C\n\n```\ny\n```\n",
                &["- > C: Added 11, Added 13, Added 14, Added 15"],
            ),
            ("# A\n\none\n## C\ntwo\n\n```\nx\n```\n", &["B > C: Removed 4, Added 4"]),
            ("# A\n\none\n## B\ntwo\n\n### C\n\n```\nx\n```\n", &["- > C: Added 7"]),
            ("# A\n\none\n", &["B > -: Removed 4, Removed 5, Removed 7, Removed 8, Removed 9"]),
            (
                "---\na: 1\n---\n# A\n\none\n## B\ntwo\n\n```\nx\n```\n",
                &["FrontMatter > FrontMatter: Added 1, Added 2, Added 3"],
            ),
        ] {
            assert_eq!(summary(old, new), wanted, "{new}");
        }
    }
}
