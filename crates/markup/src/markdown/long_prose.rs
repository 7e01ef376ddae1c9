//! The paragraphs of a huge page that the parser need not see.
//!
//! The parser keeps about a hundred bytes for each line. A paragraph of plain text that follows
//! another changes no heading, link, id or marker: the first has closed every open list and quote.

use super::indentation::lines;
use crate::Splice;

/// Ordinary pages are read just as they are.
const LONG_PAGE: usize = 256 << 10;

/// What takes those paragraphs out, in page order.
pub(super) fn plain_paragraphs(text: &str) -> Vec<Splice> {
    if text.len() < LONG_PAGE { Vec::new() } else { after_the_first(text) }
}

fn after_the_first(text: &str) -> Vec<Splice> {
    let mut splices: Vec<Splice> = Vec::new();
    // A block runs from a line that follows a blank one up to the next such line.
    let (mut block_start, mut is_plain, mut follows_plain, mut follows_blank) =
        (0, false, false, true);
    for (start, line) in lines(text) {
        if follows_blank && !line.is_empty() {
            if is_plain && follows_plain {
                match splices.last_mut().filter(|last| last.span.end == block_start) {
                    Some(last) => last.span.end = start,
                    None => splices.push(Splice { span: block_start..start, text: String::new() }),
                }
            }
            (block_start, follows_plain, is_plain) = (start, is_plain, true);
        }
        follows_blank = line.is_empty();
        is_plain = is_plain && (line.is_empty() || is_plain_line(line));
    }
    splices
}

fn is_plain_line(line: &str) -> bool {
    let is_markup =
        |byte| matches!(byte, b'[' | b']' | b'<' | b'>' | b'{' | b'}' | b'#' | b'$' | b'%' | b'|');
    line.starts_with(char::is_alphabetic)
        && !line.starts_with("import ")
        && !line.bytes().any(is_markup)
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Tag, TagEnd};

    use super::super::parser::parser;
    use super::*;
    use crate::splice;

    fn structure(text: &str) -> Vec<Event<'_>> {
        let is_prose = |event: &Event<'_>| match event {
            Event::Start(tag) => *tag == Tag::Paragraph,
            Event::End(tag) => *tag == TagEnd::Paragraph,
            _ => matches!(event, Event::Text(_) | Event::Html(_) | Event::SoftBreak),
        };
        parser(text).filter(|event| !is_prose(event)).collect()
    }

    #[test]
    fn what_stands_around_plain_paragraphs_is_read_the_same_without_them() {
        let blocks = [
            "- a", "> a", "```", "<!--", "<div>", "|a|\n|-|", "[^1]: a", "[a]:", "  # a", "    a",
            "===", "-->\n# a", "[a](b)", "a\n---",
        ];
        for (before, after) in blocks.iter().flat_map(|one| blocks.map(|other| (one, other))) {
            for gap in ["\n", "\n\n"] {
                let text = format!("{before}{gap}one\n\ntwo\nlines\n\nthree\n\nfour{gap}{after}\n");
                let shorter = splice(&text, &after_the_first(&text));
                assert!(!shorter.contains("three"), "{text}");
                assert_eq!(structure(&shorter), structure(&text), "{text}");
            }
        }
    }
}
