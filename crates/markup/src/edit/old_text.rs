//! Finding the text that `old_text` names, and saying how to do better when that fails.

use std::collections::HashSet;
use std::ops::Range;

use super::error::{EditError, NearestText};
use super::target::Target;
use crate::Splice;
use crate::lines::{line_number, trimmed, with_line_ending};

const LINES_NAMED: usize = 20;
const NEAREST_CHARS: usize = 1_500;

impl Target<'_> {
    /// The text of `lines`, with the one occurrence of `old` replaced.
    pub(super) fn with_text_replaced(
        &self,
        lines: Range<usize>,
        old: &str,
        new: &str,
    ) -> Result<String, EditError> {
        let (body, found) = (&self.text[lines.clone()], self.only_place(lines.clone(), old)?);
        let at = found.start - lines.start;
        let change = narrowest(at, &self.text[found], &with_line_ending(new, self.eol));
        let mut text = self.page.syntax().splice(body, &[change]);
        if body.ends_with(['\n', '\r']) && !text.is_empty() && !text.ends_with(['\n', '\r']) {
            text.push_str(self.eol);
        }
        Ok(text)
    }

    /// Where in the page the one occurrence of `old` within `lines` is.
    pub(super) fn only_place(
        &self,
        lines: Range<usize>,
        old: &str,
    ) -> Result<Range<usize>, EditError> {
        if old.is_empty() {
            return Err(EditError::EmptyOldText);
        }
        let body = &self.text[lines.clone()];
        // A caller that writes LF means the page's line ending.
        let as_in_page = with_line_ending(old, self.eol);
        let found = if body.contains(&*as_in_page) { &as_in_page } else { old };
        let Some(at) = body.find(found) else {
            return Err(EditError::OldTextMissing(self.nearest(lines, old)));
        };
        if body.rfind(found) != Some(at) {
            let places = body.match_indices(found).take(LINES_NAMED);
            let mut numbers: Vec<usize> =
                places.map(|(at, _)| line_number(self.text, lines.start + at)).collect();
            numbers.dedup();
            return Err(EditError::OldTextRepeated(numbers));
        }
        Ok(lines.start + at..lines.start + at + found.len())
    }

    /// The very text elsewhere on the page, or else the most similar lines of the body.
    fn nearest(&self, body: Range<usize>, wanted: &str) -> Option<NearestText> {
        let exact = self.text.find(wanted).map(|at| at..at + wanted.len());
        let span = exact.or_else(|| {
            let similar = most_similar_lines(&self.text[body.clone()], wanted)?;
            Some(body.start + similar.start..body.start + similar.end)
        })?;
        Some(NearestText {
            text: trimmed(&self.text[span.clone()]).chars().take(NEAREST_CHARS).collect(),
            line: line_number(self.text, span.start),
            section: self.page.anchor(self.page.section_at(span.start)).to_owned(),
        })
    }
}

/// The splice that makes `new` of the text `old` at the offset `at`, and leaves out their equal ends.
fn narrowest(at: usize, old: &str, new: &str) -> Splice {
    let length_of_same = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
    };
    let head = length_of_same(&mut old.chars().zip(new.chars()));
    let tail = length_of_same(&mut old[head..].chars().rev().zip(new[head..].chars().rev()));
    Splice { span: at + head..at + old.len() - tail, text: new[head..new.len() - tail].to_owned() }
}

/// The run of lines that shares the most triples of letters with `wanted`, if it has half of them.
fn most_similar_lines(text: &str, wanted: &str) -> Option<Range<usize>> {
    let triples = |text: &str| -> HashSet<[char; 3]> {
        let letters: Vec<char> =
            text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
        letters.windows(3).map(|three| [three[0], three[1], three[2]]).collect()
    };
    let sought = triples(wanted);
    // For each line boundary: its offset, and the triples that all lines before it share.
    let mut totals = vec![(0, 0)];
    let (mut offset, mut shared) = (0, 0);
    for line in text.split_inclusive('\n') {
        offset += line.len();
        shared += triples(line).intersection(&sought).count();
        totals.push((offset, shared));
    }
    let count = trimmed(wanted).lines().count().min(totals.len() - 1).max(1);
    let runs =
        totals.windows(count + 1).map(|run| (run[count].1 - run[0].1, run[0].0..run[count].0));
    let (score, span) = runs.rev().max_by_key(|(score, _)| *score)?;
    (score > 0 && score * 2 >= sought.len()).then_some(span)
}
