//! A diff for people to read: lines, with the words that differ marked.

use similar::{DiffOp, DiffTag};

use crate::diff::diff_ops;

const CONTEXT_LINES: usize = 2;
/// In a larger block, each line is compared only with the one in its place.
const COMPARED_BYTES: usize = 20_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Same,
    Removed,
    Added,
}

#[derive(Debug)]
pub struct Line {
    pub kind: Kind,
    /// In the old text for a removed line, and otherwise in the new one.
    pub number: usize,
    /// Its pieces, each with whether it differs.
    pub parts: Vec<(bool, String)>,
}

/// Each run of changed lines, with a few lines around it. Each text comes with the number of its
/// first line.
pub(crate) fn hunks(
    (old, old_first): (&str, usize),
    (new, new_first): (&str, usize),
) -> Vec<Vec<Line>> {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let lines_of = |op: &DiffOp| {
        let (tag, was, is) = op.as_tag_tuple();
        let (old_text, new_text) = (old[was.clone()].concat(), new[is.clone()].concat());
        if tag == DiffTag::Equal {
            return lines(Kind::Same, new_first + is.start, vec![(false, &*new_text)]);
        }
        let (removed, added) = marked(&old_text, &new_text);
        lines(Kind::Removed, old_first + was.start, removed)
            .into_iter()
            .chain(lines(Kind::Added, new_first + is.start, added))
            .collect()
    };
    let groups = similar::group_diff_ops(diff_ops(&old, &new), CONTEXT_LINES);
    groups.iter().map(|group| group.iter().flat_map(lines_of).collect()).collect()
}

type Pieces<'a> = Vec<(bool, &'a str)>;

fn marked<'a>(old: &'a str, new: &'a str) -> (Pieces<'a>, Pieces<'a>) {
    if old.len() + new.len() <= COMPARED_BYTES {
        return marked_words(old, new);
    }
    let [mut old, mut new] = [old, new].map(|text| text.split_inclusive('\n'));
    let pairs = std::iter::from_fn(|| match (old.next(), new.next()) {
        (None, None) => None,
        (was, is) => Some(marked_words(was.unwrap_or_default(), is.unwrap_or_default())),
    });
    let (removed, added): (Vec<_>, Vec<_>) = pairs.unzip();
    (removed.concat(), added.concat())
}

fn marked_words<'a>(old: &'a str, new: &'a str) -> (Pieces<'a>, Pieces<'a>) {
    if old.is_empty() || new.is_empty() {
        return (vec![(false, old)], vec![(false, new)]);
    }
    let (old, new) = (words(old), words(new));
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for (tag, was, is) in diff_ops(&old, &new).iter().map(DiffOp::as_tag_tuple) {
        removed.extend(old[was].iter().map(|word| (tag != DiffTag::Equal, *word)));
        added.extend(new[is].iter().map(|word| (tag != DiffTag::Equal, *word)));
    }
    (removed, added)
}

/// Runs of letters and digits, and each other character by itself. So is one of Chinese or Japanese.
fn words(text: &str) -> Vec<&str> {
    let is_in_word = |c: char| c.is_alphanumeric() && c < '\u{2e80}';
    let (mut words, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let end = if is_in_word(first) {
            rest.find(|c| !is_in_word(c)).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        words.push(&rest[..end]);
        rest = &rest[end..];
    }
    words
}

fn lines(kind: Kind, first_number: usize, pieces: Pieces<'_>) -> Vec<Line> {
    let (mut lines, mut is_ended): (Vec<Line>, bool) = (Vec::new(), true);
    for (differs, piece) in pieces
        .into_iter()
        .flat_map(|(differs, text)| text.split_inclusive('\n').map(move |piece| (differs, piece)))
    {
        if std::mem::replace(&mut is_ended, piece.ends_with('\n')) {
            lines.push(Line { kind, number: first_number + lines.len(), parts: Vec::new() });
        }
        let (Some(line), piece) = (lines.last_mut(), piece.trim_end_matches(['\r', '\n'])) else {
            continue;
        };
        match line.parts.last_mut().filter(|(last, _)| *last == differs) {
            Some((_, text)) => text.push_str(piece),
            None if piece.is_empty() => {}
            None => line.parts.push((differs, piece.to_owned())),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_words_that_differ_are_marked() {
        let hunk = hunks(("a\r\nport 80 here\r\n", 1), ("a\r\nport 443 here\r\n", 1)).remove(0);
        let parts = |at: usize| {
            hunk[at].parts.iter().map(|(differs, text)| (*differs, &**text)).collect::<Vec<_>>()
        };
        assert_eq!((hunk[2].kind, hunk[2].number), (Kind::Added, 2));
        assert_eq!(parts(1), [(false, "port "), (true, "80"), (false, " here")]);
        assert_eq!(parts(2), [(false, "port "), (true, "443"), (false, " here")]);
    }

    #[test]
    fn a_large_block_has_its_words_marked_too() {
        let [old, new] =
            ["Acme", "Zenith"].map(|name| format!("a line about {name}\n").repeat(2_000));
        let lines = hunks((&old, 1), (&new, 1)).remove(0);
        assert_eq!(lines.len(), 4_000);
        assert!(lines.iter().all(|line| line.parts.len() == 2 && line.parts[1].0));
    }
}
