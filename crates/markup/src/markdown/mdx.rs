//! The names that an MDX page imports and exports, and where its tags and expressions use them.

mod from_markdown;
mod statement;
mod tokens;

use std::ops::Range;

use super::html::run;
use super::indentation::fence_run;
use super::parser::Spans;
use crate::lines::{line_end, line_start, next_line};
use crate::meaning::Kind;
use crate::{Definition, Meaning, front_matter};
pub use from_markdown::as_mdx;
use tokens::{Token, Tokens, is_name_char};

/// Docusaurus takes away a fence with this name, so what is in it is live.
pub(super) const LIVE_FENCE: &str = "mdx-code-block";

/// Adds the statements from `body_start` on, and the uses of names outside `code`.
/// Returns the places of the blocks of statements.
pub(super) fn add(
    meaning: &mut Meaning,
    page: &str,
    body_start: usize,
    code: &Spans,
) -> Vec<Range<usize>> {
    let mut scanner = Scanner { meaning, page, limit: 0 };
    let (mut at, mut starts_block, mut blocks) = (body_start, true, Vec::new());
    while at < page.len() {
        if starts_block && starts_statement(&page[at..]) && !code.contains(at) {
            at = blocks.push_mut(at..scanner.statements(at)).end;
        }
        let end = scanner.prose(at, code);
        let last = &page[line_start(page, end)..end];
        (at, starts_block) =
            (next_line(page, end), last.trim().is_empty() || is_heading_or_fence(last));
    }
    blocks
}

pub(super) fn statement_blocks(text: &str, code: &Spans) -> Vec<Range<usize>> {
    add(&mut Meaning::default(), text, 0, code)
}

/// A statement cannot interrupt a paragraph, and takes in every line up to a blank one.
pub(super) fn needs_blank_line(page: &str, at: usize) -> bool {
    let below = &page[at..line_end(page, at)];
    let above = page[front_matter::body_start(page).min(at)..at].lines().rev();
    let block = above.take_while(|line| !line.trim().is_empty() && !is_heading_or_fence(line));
    let Some(first) = block.last() else { return false };
    !below.trim().is_empty() && starts_statement(first) != starts_statement(below)
}

fn starts_statement(line: &str) -> bool {
    let rest = line.strip_prefix("import").or_else(|| line.strip_prefix("export"));
    rest.is_some_and(|rest| rest.starts_with([' ', '{', '*']))
}

fn is_heading_or_fence(line: &str) -> bool {
    line.starts_with('#') && line.trim_start_matches('#').starts_with(' ')
        || fence_run(line).is_some()
}

fn label(name: &str) -> String {
    format!("{{{name}}}")
}

struct Scanner<'a> {
    meaning: &'a mut Meaning,
    page: &'a str,
    /// The next heading or fence. A bracket that is never closed reaches no further.
    limit: usize,
}

impl<'a> Scanner<'a> {
    fn tokens(&mut self, at: usize) -> Tokens<'a> {
        let page = self.page;
        if self.limit <= at {
            self.limit = next_line(page, at);
            while self.limit < page.len()
                && !is_heading_or_fence(&page[self.limit..line_end(page, self.limit)])
            {
                self.limit = next_line(page, self.limit);
            }
        }
        Tokens::new(&page[..self.limit], at)
    }

    /// Reads the block of statements at `at`, and returns its end.
    fn statements(&mut self, at: usize) -> usize {
        let (mut statement, mut end) = (Vec::<Token<'_>>::new(), at);
        for token in self.tokens(at) {
            let is_closer = [")", "]", "}", "`"].contains(&token.text);
            if token.depth == 0 && !is_closer {
                let gap = &self.page[end..token.start];
                if gap
                    .split_inclusive('\n')
                    .skip(1)
                    .any(|line| line.ends_with('\n') && line.trim().is_empty())
                {
                    break;
                }
                let may_start = gap.contains('\n') || self.page[..end].ends_with(';');
                if may_start && ["import", "export"].contains(&token.text) {
                    self.define(&std::mem::take(&mut statement));
                }
            }
            end = token.end();
            statement.push(token);
        }
        self.define(&statement);
        end
    }

    fn define(&mut self, tokens: &[Token<'_>]) {
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return };
        let has_comment = self.page[last.end()..].trim_start_matches(' ').starts_with("//");
        let end = if has_comment { line_end(self.page, last.end()) } else { last.end() };
        for statement::Binding { name, value, alone } in statement::bindings(self.page, tokens) {
            let definition =
                Definition { span: first.start..end, value, kind: Kind::Statement { alone } };
            self.meaning.definitions.entry(label(&name)).or_insert(definition);
        }
        if !statement::names_another_file(tokens) {
            tokens.iter().for_each(|token| self.note_use(token));
        }
    }

    fn note_use(&mut self, token: &Token<'_>) {
        let before = &self.page[..token.start];
        let is_member = before.ends_with('.') && !before.ends_with("...");
        if token.is_name() && !is_member {
            self.meaning.uses.push((label(token.text), token.start));
            self.meaning.has_components |=
                before.ends_with('<') && token.text.starts_with(char::is_uppercase);
        }
    }

    /// Reads the tags and expressions from `at` on, up to the end of a line that none goes beyond.
    fn prose(&mut self, mut at: usize, code: &Spans) -> usize {
        let page = self.page;
        while let Some(length) = page[at..].find(['<', '{', '\\', '\n', '\r']) {
            at += length;
            at = match page.as_bytes()[at..] {
                [b'\n' | b'\r', ..] => return at,
                _ if code.contains(at) => at + 1,
                [b'\\', b'<' | b'{' | b'\\', ..] => at + 2,
                // This is the id of a heading.
                [b'{', b'#', ..] | [b'\\', ..] => at + 1,
                [b'{', b'/', b'*', ..] => self.after("*/", at + 3),
                [b'{', ..] => self.expression(at),
                [b'<', b'!', b'-', b'-', ..] => self.after("-->", at + 2),
                _ => self.tag_name(at + 1),
            };
        }
        page.len()
    }

    fn after(&self, closer: &str, from: usize) -> usize {
        self.page[from..]
            .find(closer)
            .map_or(self.page.len(), |length| from + length + closer.len())
    }

    fn expression(&mut self, at: usize) -> usize {
        for token in self.tokens(at).skip(1) {
            if token.depth == 0 {
                return token.end();
            }
            self.note_use(&token);
        }
        self.limit
    }

    /// A tag names a component if it starts with a capital or has a dot, as `<motion.div>` does.
    fn tag_name(&mut self, at: usize) -> usize {
        let end = run(self.page, at, is_name_char);
        let token = Token { text: &self.page[at..end], start: at, depth: 0 };
        let after = run(self.page, end, |c| is_name_char(c) || c == '.');
        let is_tag =
            self.page[after..].starts_with(|c: char| c.is_whitespace() || "/>".contains(c));
        if is_tag && token.is_name() && (token.text.starts_with(char::is_uppercase) || after > end)
        {
            self.note_use(&token);
            self.meaning.has_components = true;
        }
        end
    }
}
