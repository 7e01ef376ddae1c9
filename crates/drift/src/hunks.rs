//! The runs of changed lines, with the lines around them.

use foldhash::HashSet;
use wikismith_markup::changed_runs;

use crate::files::{ChangedFile, LONGEST_LINE};

const NEARBY_LINES: usize = 3;
/// How far above a change its enclosing lines are looked for.
const FARTHEST_ENCLOSING: usize = 2_000;

/// No line has the spaces at its ends, so indenting anew is no change.
#[derive(Debug, Default)]
pub(crate) struct Hunk<'a> {
    pub removed: Vec<&'a str>,
    pub added: Vec<&'a str>,
    pub nearby: Vec<&'a str>,
    /// The lines that open the blocks which it lies in, the innermost first.
    pub enclosing: Vec<&'a str>,
}

/// The hunks of each file.
pub(crate) fn of<'a>(files: &[&'a ChangedFile]) -> Vec<Vec<Hunk<'a>>> {
    let mut all: Vec<Vec<Hunk<'a>>> = files.iter().map(|file| in_file(file)).collect();
    // What has left one file and come to a new one, or come out of a deleted one, has only moved.
    let lines = |side: fn(&Hunk<'a>) -> Vec<&'a str>,
                 is_wanted: fn(&ChangedFile) -> bool|
     -> HashSet<&'a str> {
        let wanted = files.iter().zip(&all).filter(|(file, _)| is_wanted(file));
        wanted.flat_map(|(_, hunks)| hunks.iter().flat_map(side)).collect()
    };
    let (removed, added) =
        (|hunk: &Hunk<'a>| hunk.removed.clone(), |hunk: &Hunk<'a>| hunk.added.clone());
    let to_new = &lines(removed, |_| true) & &lines(added, |file| file.old.is_none());
    let from_deleted = &lines(removed, |file| file.new.is_none()) & &lines(added, |_| true);
    for hunks in &mut all {
        hunks.retain_mut(|hunk| {
            for side in [&mut hunk.removed, &mut hunk.added] {
                side.retain(|line| {
                    (1..=LONGEST_LINE).contains(&line.len())
                        && !to_new.contains(line)
                        && !from_deleted.contains(line)
                });
            }
            !substance(&hunk.removed).eq(substance(&hunk.added))
        });
    }
    all
}

/// Lines without what a formatter adds and takes away.
fn substance(lines: &[&str]) -> impl Iterator<Item = u8> {
    lines.iter().flat_map(|line| line.bytes()).filter(|byte| !b" \t,;'\"()".contains(byte))
}

fn in_file(file: &ChangedFile) -> Vec<Hunk<'_>> {
    let [old, new]: [Vec<&str>; 2] =
        [&file.old, &file.new].map(|text| text.iter().flat_map(|text| text.lines()).collect());
    let [was, is]: [Vec<&str>; 2] =
        [&old, &new].map(|lines| lines.iter().map(|line| line.trim()).collect());
    let hunks = changed_runs(&was, &is).into_iter().map(|(removed, added)| {
        let before = &was[removed.start.saturating_sub(NEARBY_LINES)..removed.start];
        let after = &was[removed.end..was.len().min(removed.end + NEARBY_LINES)];
        let (lines, run) = if removed.is_empty() { (&new, &added) } else { (&old, &removed) };
        let first = run.clone().find(|at| !lines[*at].trim().is_empty()).unwrap_or(run.start);
        Hunk {
            enclosing: enclosing(&lines[..=first]),
            nearby: [before, after].concat(),
            removed: was[removed].to_vec(),
            added: is[added].to_vec(),
        }
    });
    hunks.collect()
}

/// The lines that enclose the last one. Nearly all code shows that by its indentation.
fn enclosing<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let (mut found, mut depth) = (Vec::new(), lines.last().map_or(0, |line| indent(line)));
    for line in lines.iter().rev().take(FARTHEST_ENCLOSING) {
        // A line such as `) -> Reply {` only ends the one that opens the block.
        let opens = || {
            line.len() <= LONGEST_LINE
                && line.contains(char::is_alphabetic)
                && !line.trim_start().starts_with([')', ']'])
        };
        if depth == 0 {
            break;
        } else if indent(line) < depth && opens() {
            depth = indent(line);
            found.push(line.trim());
        }
    }
    found
}
