//! The blocks of a page in reStructuredText, in one pass. A block within another follows it.

use std::ops::Range;

use super::adornments::{Style, adornment, width};
use super::lines::{
    Line, enumerator, is_grid_border, is_simple_border, list_marker, other_marker, with_text,
};
use super::table::Table;
use crate::lines::{bom_len, line_start};
use crate::sphinx::{Call, Content, trim};

/// Docutils takes a shorter line for text unless it covers its title.
pub(super) const SHORTEST_RULE: usize = 4;

#[derive(Debug)]
pub(super) enum Block<'a> {
    Title(Title),
    /// Text with inline markup. It is doubtful in an unknown directive.
    Prose {
        span: Range<usize>,
        is_doubtful: bool,
    },
    Verbatim(Range<usize>),
    /// Whole lines.
    Table(Range<usize>),
    /// The lines of one paragraph in a table.
    Cell(Vec<Range<usize>>),
    /// `.. _name: link`. An anonymous one has no name, and a label has an empty link.
    Target {
        span: Range<usize>,
        name: Option<&'a str>,
        link: Range<usize>,
    },
    /// A footnote or a citation, with what stands in its brackets.
    Footnote {
        span: Range<usize>,
        label: &'a str,
    },
    Substitution {
        span: Range<usize>,
        name: &'a str,
    },
    Directive {
        span: Range<usize>,
        call: Call,
    },
}

#[derive(Debug)]
pub(super) struct Title {
    pub style: Style,
    /// It is empty, at the text's start, where there is none.
    pub overline: Range<usize>,
    pub text: Range<usize>,
    pub underline: Range<usize>,
}

pub(super) fn scan(page: &str, body_start: usize) -> Vec<Block<'_>> {
    let lines = with_text(page, body_start);
    let mut scanner = Scanner { page, lines, next: 0, doubtful_until: 0, found: Vec::new() };
    while let Some(line) = scanner.lines.get(scanner.next).copied() {
        scanner.block(line);
    }
    scanner.found
}

struct Scanner<'a> {
    page: &'a str,
    lines: Vec<Line>,
    /// The position of the first line that no block has taken.
    next: usize,
    /// The end of the unknown directive that was entered last.
    doubtful_until: usize,
    found: Vec<Block<'a>>,
}

impl<'a> Scanner<'a> {
    fn text(&self, line: Line) -> &'a str {
        &self.page[line.start..line.end]
    }

    /// The line `count` below the next one, unless a blank line stands right above it.
    fn below(&self, count: usize) -> Option<Line> {
        self.lines.get(self.next + count).copied().filter(|line| !line.follows_blank)
    }

    /// The position after the run of lines, from the one at `from` on, that pass the test.
    fn end_of_run(&self, from: usize, belongs: impl Fn(Line) -> bool) -> usize {
        from + self.lines[from..].iter().take_while(|line| belongs(**line)).count()
    }

    /// Takes the lines up to the position `end`. Returns their text from the offset `start` on.
    fn take(&mut self, start: usize, end: usize) -> Range<usize> {
        self.next = end;
        start..self.lines[end - 1].end
    }

    fn block(&mut self, whole: Line) {
        // What follows the marker of a list is a block of its own.
        let mut line = whole;
        // A number starts no item if the line right below it, at the same indentation, is mere text.
        let below = self.below(1).filter(|below| below.indent == whole.indent);
        let may_be_numbered = below.is_none_or(|below| enumerator(self.text(below)).is_some());
        while let Some(length) = list_marker(self.text(line), may_be_numbered) {
            let columns = self.text(line)[..length].chars().count();
            line = Line { start: line.start + length, indent: line.indent + columns, ..line };
        }
        let text = self.text(line);
        let starts_with = |mark| {
            text.strip_prefix(mark)
                .is_some_and(|rest: &str| rest.is_empty() || rest.starts_with([' ', '\t']))
        };
        if text.is_empty() {
            self.next += 1;
        } else if let Some(length) = other_marker(text) {
            self.hanging_paragraph(line.start + length, line.indent);
        } else if starts_with(">>>") {
            let span =
                self.take(line.start, self.end_of_run(self.next + 1, |one| !one.follows_blank));
            self.found.push(Block::Verbatim(span));
        } else if is_grid_border(text) || is_simple_border(text) {
            self.table(line);
        } else if starts_with("..") || starts_with("__") {
            self.explicit(line);
        } else if !self.title(line) {
            self.paragraph(line.start, line.indent, line.indent);
        }
    }

    /// Returns whether it has taken the line. Within another block, docutils drops a title.
    fn title(&mut self, line: Line) -> bool {
        if line.indent == 0 {
            return self.overlined_title(line) || self.underlined_title(line);
        }
        let is_rule = |rule: Line, least| {
            rule.indent == line.indent
                && adornment(self.text(rule)).is_some()
                && self.text(rule).len() >= least
        };
        let is_underline = |under| is_rule(under, SHORTEST_RULE.min(width(self.text(line))));
        let count = if is_rule(line, SHORTEST_RULE) {
            1
        } else {
            2 * usize::from(self.below(1).is_some_and(is_underline))
        };
        self.next += count;
        count > 0
    }

    /// Returns whether it has taken the line. A transition and a faulty title give no block.
    fn overlined_title(&mut self, over: Line) -> bool {
        let Some(mark) = adornment(self.text(over)) else { return false };
        let is_rule = |line: &Line| line.indent == 0 && adornment(self.text(*line)).is_some();
        let is_long = self.text(over).len() >= SHORTEST_RULE;
        let count = match (self.below(1), self.below(2)) {
            (None, _) => 1,
            (Some(line), _) if is_rule(&line) => 2,
            (Some(_), None) => 2,
            (Some(line), Some(under)) => {
                let fits = is_long || line.indent + width(self.text(line)) <= self.text(over).len();
                if under.indent == 0 && self.text(under) == self.text(over) && fits {
                    self.add_title(
                        Style { mark, is_overlined: true },
                        over.start..over.end,
                        line,
                        under,
                    );
                    return true;
                }
                3
            }
        };
        self.next += if is_long { count } else { 0 };
        is_long
    }

    fn underlined_title(&mut self, line: Line) -> bool {
        let Some(under) = self.below(1).filter(|under| under.indent == 0) else { return false };
        let length = self.text(under).len();
        let fits = |_: &char| length >= SHORTEST_RULE || length >= width(self.text(line));
        let Some(mark) = adornment(self.text(under)).filter(fits) else { return false };
        self.add_title(Style { mark, is_overlined: false }, line.start..line.start, line, under);
        true
    }

    fn add_title(&mut self, style: Style, overline: Range<usize>, line: Line, under: Line) {
        let (text, underline) = (line.start..line.end, under.start..under.end);
        self.found.push(Block::Title(Title { style, overline, text, underline }));
        self.next += 2 + usize::from(style.is_overlined);
    }

    fn add_prose(&mut self, span: Range<usize>) {
        self.found.push(Block::Prose { is_doubtful: span.start < self.doubtful_until, span });
    }

    /// One whose later lines may have any indentation beyond that of its `marker`.
    fn hanging_paragraph(&mut self, start: usize, marker: usize) {
        let line = self.lines[self.next];
        // An empty text stands after the blanks at the line's end.
        if self.page[start.min(line.end)..line.end].trim().is_empty() {
            self.next += 1;
            return;
        }
        let second = self.lines.get(self.next + 1).filter(|second| second.indent > marker);
        match second {
            Some(&Line { indent, follows_blank: false, .. }) => {
                if !self.title(Line { start, indent, ..line }) {
                    self.paragraph(start, indent, indent);
                }
            }
            _ => self.paragraph(start, usize::MAX, marker),
        }
    }

    /// Its later lines have this `indent`. What lies deeper than `margin` may be its literal block.
    fn paragraph(&mut self, start: usize, indent: usize, margin: usize) {
        let end =
            self.end_of_run(self.next + 1, |line| !line.follows_blank && line.indent == indent);
        let span = self.take(start, end);
        let opens_literal =
            self.page[span.clone()].strip_suffix("::").is_some_and(|text| !text.ends_with('\\'));
        self.add_prose(span);
        let Some(first) = self.lines.get(end).copied().filter(|_| opens_literal) else { return };
        let quote = self.text(first).chars().next().filter(char::is_ascii_punctuation);
        let end = match quote {
            _ if first.indent > margin => self.end_of_run(end, |line| line.indent > margin),
            Some(quote) if first.indent == margin => self.end_of_run(end + 1, |line| {
                !line.follows_blank && line.indent == margin && self.text(line).starts_with(quote)
            }),
            _ => return,
        };
        let span = self.take(first.start, end);
        self.found.push(Block::Verbatim(span));
    }

    fn table(&mut self, top: Line) {
        let is_row = |line: Line| {
            !line.follows_blank
                && line.indent == top.indent
                && self.text(line).starts_with(['+', '|'])
        };
        let (first, is_grid) = (self.next + 1, self.text(top).starts_with('+'));
        let end =
            if is_grid { self.end_of_run(first, is_row) } else { self.end_of_simple_table(top) };
        let span = self.take(line_start(self.page, top.start).max(bom_len(self.page)), end);
        self.found.push(Block::Table(span.clone()));
        let in_page = |line: Range<usize>| span.start + line.start..span.start + line.end;
        for lines in Table::new(&self.page[span.clone()]).paragraphs() {
            let lines: Vec<_> = lines.into_iter().map(in_page).collect();
            let first = lines.first().cloned().unwrap_or_default();
            let head = self.page[first.clone()]
                .strip_prefix(".. ")
                .and_then(|rest| rest.split_once(":: "));
            self.found.push(match head {
                Some((name @ ("image" | "figure" | "include" | "literalinclude"), rest)) => {
                    let call = Call::parse(self.page, name, first.end - rest.len()..first.end);
                    Block::Directive { span: first, call }
                }
                _ => Block::Cell(lines),
            });
        }
    }

    /// It ends at its third border, or at one with a blank line below it.
    fn end_of_simple_table(&self, top: Line) -> usize {
        let (mut at, mut second_border) = (self.next + 1, None);
        while let Some(line) = self.lines.get(at).filter(|line| line.indent >= top.indent) {
            let text = self.text(*line);
            at += 1;
            if line.indent == top.indent
                && text.len() > 1
                && text.bytes().all(|byte| b"= ".contains(&byte))
            {
                let is_last = self.lines.get(at).is_none_or(|below| below.follows_blank);
                if is_last || second_border.is_some() || text.len() != self.text(top).len() {
                    return at;
                }
                second_border = Some(at);
            }
        }
        second_border.unwrap_or(at)
    }

    /// A target, footnote, substitution, directive or comment.
    fn explicit(&mut self, line: Line) {
        let is_empty_comment = self.text(line) == ".." && self.below(1).is_none();
        let is_anonymous = self.text(line).starts_with('_');
        // A target ends at a blank line.
        let is_target = is_anonymous || self.text(line)[2..].trim_start().starts_with('_');
        let end = self.end_of_run(self.next + 1, |one| {
            one.indent > line.indent && !is_empty_comment && !(is_target && one.follows_blank)
        });
        let span = line.start..self.lines[end - 1].end;
        let rest = trim(self.page, line.start + 2..line.end);
        let head = &self.page[rest.clone()];
        let named = || Some(head.strip_prefix('_')?).and_then(target_name);
        if let Some((name, length)) = is_anonymous.then_some(("_", 0)).or_else(named) {
            let link = trim(self.page, rest.start + length..span.end);
            self.found.push(Block::Target { span, name: (name != "_").then_some(name), link });
            self.next = end;
        } else if let Some(label) = enclosed(head, '[', ']').filter(|label| !label.contains(' ')) {
            self.found.push(Block::Footnote { span, label });
            self.hanging_paragraph(rest.start + label.len() + 2, line.indent);
        } else {
            let name = enclosed(head, '|', '|');
            self.found.extend(name.map(|name| Block::Substitution { span: span.clone(), name }));
            let start = rest.start + name.map_or(0, |name| name.len() + 2);
            self.directive(trim(self.page, start..line.end).start, line, end);
        }
    }

    /// Its name is at `start`, and its lines end at the position `end`. Without a name it is a comment.
    fn directive(&mut self, start: usize, line: Line, end: usize) {
        let span = line.start..self.lines[end - 1].end;
        let head = self.page[start..line.end].split_once("::");
        let is_name = |name: &str| {
            let name = name.strip_suffix(' ').unwrap_or(name);
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_.+:".contains(c))
        };
        let Some((name, _)) = head.filter(|(name, rest)| {
            is_name(name) && (rest.is_empty() || rest.starts_with([' ', '\t']))
        }) else {
            self.next = end;
            return;
        };
        let call = Call::parse(self.page, name.trim_end(), start + name.len() + 2..span.end);
        let is_parsed_literal = call.name == "parsed-literal";
        let (holds, argument, content) =
            (call.holds(), call.argument.clone(), call.content.clone());
        self.found.push(Block::Directive { span: span.clone(), call });
        match holds {
            _ if is_parsed_literal => {
                self.add_prose(content);
                self.next = end;
            }
            Content::Prose => self.hanging_paragraph(argument.start, line.indent),
            Content::Verbatim => {
                self.found.push(Block::Verbatim(argument.start..span.end));
                self.next = end;
            }
            Content::Markup | Content::Unknown => {
                if holds == Content::Unknown {
                    self.doubtful_until = self.doubtful_until.max(span.end);
                }
                // An argument or an option may go on for several lines, up to a blank one.
                let has_head = !argument.is_empty() || content.start > argument.end + 2;
                self.next = self.end_of_run(self.next + 1, |one| {
                    has_head && one.start < span.end && !one.follows_blank
                });
            }
        }
    }
}

/// What stands between the two marks at the start of `text`, if a blank or nothing follows them.
fn enclosed(text: &str, open: char, close: char) -> Option<&str> {
    let (inside, rest) = text.strip_prefix(open)?.split_once(close)?;
    (!inside.is_empty() && (rest.is_empty() || rest.starts_with([' ', '\t']))).then_some(inside)
}

/// `text` follows the `_` of a target. Returns its name, and the length up to its link with that `_`.
fn target_name(text: &str) -> Option<(&str, usize)> {
    let from = text.strip_prefix('`').and_then(|rest| rest.find('`')).map_or(0, |at| at + 1);
    let ends_name = |at: &usize| {
        !text[..*at].ends_with('\\')
            && text[at + 1..].chars().next().is_none_or(char::is_whitespace)
    };
    let colon = text[from..].match_indices(':').map(|(at, _)| from + at).find(ends_name)?;
    let name = text[..colon].trim_end().trim_matches('`');
    (!name.is_empty() && !name.starts_with(' ')).then_some((name, colon + 2))
}
