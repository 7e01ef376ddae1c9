//! Unified diffs whose size follows the change, not the page.

use std::collections::HashSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, DiffOp, DiffTag};

const CONTEXT_LINES: usize = 2;
/// The equal lines that are compared on each side of the changes. A change among repeated lines may
/// be shown some way from the first line that differs.
const COMPARED_AROUND: usize = 100;
/// Lines up to this long are shown whole.
const WHOLE_LINE: usize = 300;
/// What a clipped line keeps on each side of the change, and of the change itself.
const MARGIN: usize = 60;
const CHANGE: usize = 2_000;
/// After this the search for the shortest diff gives way to a coarser one.
const PATIENCE: Duration = Duration::from_secs(2);

/// The steps that turn one list of lines or words into another.
pub(crate) fn diff_ops<T: Eq + std::hash::Hash + Ord>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    let deadline = Some(Instant::now() + PATIENCE);
    similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline)
}

/// For each run of lines that differ, where it is in `old` and where in `new`.
pub fn changed_runs(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let changes = diff_ops(old, new).into_iter().filter(|op| op.tag() != DiffTag::Equal);
    changes.map(|op| (op.old_range(), op.new_range())).collect()
}

/// The diff from `old` to `new`, empty if they are equal. Long lines are clipped, with `…`.
pub fn unified_diff(name: &str, old: &str, new: &str) -> String {
    if old == new {
        return String::new();
    }
    let (skipped, [old, new]) = lines_around_changes(old, new);
    let mut diff = format!("--- a/{name}\n+++ b/{name}\n");
    for hunk in similar::group_diff_ops(diff_ops(&old, &new), CONTEXT_LINES) {
        diff.push_str(&hunk_header(&hunk, skipped));
        for op in hunk {
            let (tag, was, is) = op.as_tag_tuple();
            let (was, is) = (&old[was], &new[is]);
            if tag == DiffTag::Equal {
                push_lines(&mut diff, ' ', was, was);
            } else {
                push_lines(&mut diff, '-', was, is);
                push_lines(&mut diff, '+', is, was);
            }
        }
    }
    diff
}

/// The lines of both texts without most of an equal start and end, and how many came before them.
fn lines_around_changes<'a>(old: &'a str, new: &'a str) -> (usize, [Vec<&'a str>; 2]) {
    let lines = |text: &'a str| text.split_inclusive('\n');
    let is_same = |(was, is): &(&str, &str)| was == is;
    let [old_count, new_count] = [old, new].map(|text| lines(text).count());
    let same_start = lines(old).zip(lines(new)).take_while(is_same).count();
    let from_end = lines(old).rev().zip(lines(new).rev());
    let same_end = from_end.take(old_count.min(new_count) - same_start).take_while(is_same).count();
    let [before, after] = [same_start, same_end].map(|same| same.saturating_sub(COMPARED_AROUND));
    let kept = |text, count: usize| lines(text).take(count - after).skip(before).collect();
    (before, [kept(old, old_count), kept(new, new_count)])
}

/// `skipped` lines came before those that `hunk` counts.
fn hunk_header(hunk: &[DiffOp], skipped: usize) -> String {
    let whole = DiffOp::Replace {
        old_index: skipped + hunk.first().map_or(0, |op| op.old_range().start),
        old_len: hunk.iter().map(|op| op.old_range().len()).sum(),
        new_index: skipped + hunk.first().map_or(0, |op| op.new_range().start),
        new_len: hunk.iter().map(|op| op.new_range().len()).sum(),
    };
    format!("{}\n", UnifiedHunkHeader::new(&[whole]))
}

/// `diff`, with one line in place of each long run that is removed in one place and added in another.
pub fn without_moved_lines(diff: &str) -> String {
    const LONG_RUN: usize = 200;
    // A heading that moves may also get another level.
    fn content(line: &str) -> &str {
        line[1..].trim_matches(['#', '=', ' ', '\r'])
    }
    let sign = |line: &str| {
        let is_header = line.starts_with("--- a/") || line.starts_with("+++ b/");
        line.chars().next().filter(|sign| "+-".contains(*sign) && !is_header)
    };
    let with_sign = |wanted| -> HashSet<&str> {
        diff.lines().filter(|line| sign(line) == Some(wanted)).map(content).collect()
    };
    let (removed, added) = (with_sign('-'), with_sign('+'));
    let moved = |line: &str| {
        sign(line).filter(|_| removed.contains(content(line)) && added.contains(content(line)))
    };
    let (lines, mut short) = (diff.lines().collect::<Vec<_>>(), String::new());
    for run in lines.chunk_by(|a, b| moved(a) == moved(b)) {
        match moved(run[0]).filter(|_| run.iter().map(|line| line.len()).sum::<usize>() > LONG_RUN)
        {
            Some(sign) => short += &format!("{sign}… {} lines that only moved …\n", run.len()),
            None => short.extend(run.iter().flat_map(|line| [line, "\n"])),
        }
    }
    short
}

/// The lines of `text`, counted from 0, that `other` lacks or has in another form.
pub fn changed_lines(text: &str, other: &str) -> Vec<Range<usize>> {
    let [text, other] = [text, other].map(|text| text.split('\n').collect::<Vec<_>>());
    let ops = diff_ops(&text, &other);
    ops.iter().filter(|op| op.tag() != DiffTag::Equal).map(|op| op.old_range()).collect()
}

fn push_lines(diff: &mut String, sign: char, lines: &[&str], counterparts: &[&str]) {
    for (at, whole) in lines.iter().enumerate() {
        let line = whole.strip_suffix('\n').unwrap_or(whole);
        let other = counterparts.get(at).map_or("", |other| other.trim_end_matches('\n'));
        diff.push(sign);
        push_clipped(diff, line, other);
        diff.push('\n');
        if line.len() == whole.len() {
            diff.push_str("\\ No newline at end of file\n");
        }
    }
}

fn push_clipped(diff: &mut String, line: &str, other: &str) {
    if line.len() <= WHOLE_LINE {
        return diff.push_str(line);
    }
    let same = |(a, b): &(u8, u8)| a == b;
    let prefix =
        if line == other { 0 } else { line.bytes().zip(other.bytes()).take_while(same).count() };
    let suffix = line.bytes().rev().zip(other.bytes().rev()).take_while(same).count();
    let change_end = (line.len() - suffix).clamp(prefix, prefix + CHANGE);
    let start = line.floor_char_boundary(prefix.saturating_sub(MARGIN));
    let end = line.floor_char_boundary(change_end + MARGIN);
    diff.extend((start > 0).then_some('…'));
    diff.push_str(&line[start..end]);
    diff.extend((end < line.len()).then_some('…'));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_shown_with_its_context() {
        let diff = unified_diff("p", "1\n2\n3\n4\n5", "1\n2\n3\n4\nfive\n");
        let hunk = "@@ -3,3 +3,3 @@\n 3\n 4\n-5\n\\ No newline at end of file\n+five\n";
        assert_eq!(diff, format!("--- a/p\n+++ b/p\n{hunk}"));
    }

    #[test]
    fn changes_deep_in_a_page_have_their_own_line_numbers() {
        let old: String = (1..=1_000).map(|number| format!("{number}\n")).collect();
        let new = old.replace("\n400\n", "\n").replace("\n600\n", "\n600\nmore\n");
        let first = "@@ -398,5 +398,4 @@\n 398\n 399\n-400\n 401\n 402\n";
        let second = "@@ -599,4 +598,5 @@\n 599\n 600\n+more\n 601\n 602\n";
        assert_eq!(unified_diff("p", &old, &new), format!("--- a/p\n+++ b/p\n{first}{second}"));

        let diff = unified_diff("p", &"x\n".repeat(500), &"x\n".repeat(501));
        assert_eq!(diff, "--- a/p\n+++ b/p\n@@ -499,2 +499,3 @@\n x\n x\n+x\n");
    }

    #[test]
    fn a_long_line_is_clipped_around_the_change() {
        let filler = "é".repeat(50_000);
        let diff =
            unified_diff("p", &format!("{filler}old{filler}\n"), &format!("{filler}new{filler}\n"));
        assert!(diff.len() < 400 && diff.contains("éoldé") && diff.contains("énewé"), "{diff}");
    }
}
