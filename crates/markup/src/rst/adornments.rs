//! The lines above and below a title. The order in which their styles first appear gives the levels.

use unicode_normalization::char::canonical_combining_class;
use unicode_width::UnicodeWidthChar;

use crate::lines::{line_ending, line_start};
use crate::{Heading, Splice};

/// In the order in which people use them.
const USUAL_MARKS: &str = "=-~^\"'+*#`:._";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Style {
    pub mark: char,
    pub is_overlined: bool,
}

/// The mark, if the line is nothing but one that is repeated.
pub(super) fn adornment(line: &str) -> Option<char> {
    line.chars()
        .next()
        .filter(|mark| mark.is_ascii_punctuation() && line.chars().all(|c| c == *mark))
}

/// In columns.
pub(super) fn width(text: &str) -> usize {
    text.chars().map(char_width).sum()
}

/// As docutils counts it, which is not always as a terminal shows it.
pub(super) fn char_width(c: char) -> usize {
    if canonical_combining_class(c) == 0 { c.width().unwrap_or(1).clamp(1, 2) } else { 0 }
}

impl Style {
    pub const FIRST: Self = Self { mark: '=', is_overlined: false };

    fn of(page: &str, heading: &Heading) -> Self {
        let mark = page[heading.close.clone()].chars().next().unwrap_or('=');
        Self { mark, is_overlined: !heading.open.is_empty() }
    }

    /// A heading's lines, without the last line break.
    pub fn around(self, title: &str, length: usize, eol: &str) -> String {
        // A line of one or two marks can be a bullet or a comment.
        let rule = self.mark.to_string().repeat(length.max(if self.is_overlined { 4 } else { 1 }));
        let overline = if self.is_overlined { [&rule, eol] } else { ["", ""] };
        [overline[0], overline[1], title, eol, &rule].concat()
    }
}

/// The heading's lines with another title, and adornments that fit it. Those that ran past the old
/// title on purpose keep their length while they cover the new one.
pub(super) fn retitled(page: &str, heading: &Heading, title: &str) -> Splice {
    let inset =
        &page[line_start(page, heading.title.start).max(heading.start)..heading.title.start];
    let needed = |title: &str| width(title) + 2 * inset.len();
    let was_longer = heading.close.len() > needed(&page[heading.title.clone()]) + 2;
    let length = needed(title).max(if was_longer { heading.close.len() } else { 0 });
    let text = Style::of(page, heading).around(&[inset, title].concat(), length, line_ending(page));
    Splice { span: heading.start..heading.close.end, text }
}

/// The changes that give headings of `text` the `wanted` levels in a page that has these `styles`.
pub(super) fn at_levels(
    text: &str,
    wanted: &[(&Heading, u8)],
    mut styles: Vec<Style>,
) -> Vec<Splice> {
    let (mut splices, eol) = (Vec::new(), line_ending(text));
    for (heading, level) in wanted {
        let (own, level) = (Style::of(text, heading), usize::from(*level).max(1));
        while styles.len() < level {
            let usual = USUAL_MARKS.chars().map(|mark| Style { mark, is_overlined: false });
            let kept = (styles.len() + 1 == level).then_some(own);
            let free = kept.into_iter().chain(usual).find(|style| !styles.contains(style));
            styles.push(free.unwrap_or(own));
        }
        if styles[level - 1] != own {
            let title = &text[heading.title.clone()];
            let new = styles[level - 1].around(title, width(title), eol);
            splices.push(Splice { span: heading.start..heading.close.end, text: new });
        }
    }
    splices
}
