//! The keys of a YAML or TOML block, and the values that no person reads, each with its place.
//! The parsers give no places, and a block with a mistake in it needs protecting too.

use std::ops::Range;

use super::Protected;
use super::values::Role;
use crate::lines::{line_end, next_line};

pub(super) fn find(
    page: &str,
    lines: Range<usize>,
    is_site: bool,
) -> Vec<(Range<usize>, Protected)> {
    let (text, is_toml) = (&page[..lines.end], page[..lines.start].contains("+++"));
    let mut scanner = Scanner { text, at: lines.start, is_toml, is_site, spans: Vec::new() };
    if is_toml {
        scanner.toml()
    } else {
        scanner.yaml()
    }
    scanner.spans
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    is_toml: bool,
    is_site: bool,
    spans: Vec<(Range<usize>, Protected)>,
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Goes to the next thing that is neither blank nor a comment, and says whether there is one.
    fn skip_blanks(&mut self) -> bool {
        loop {
            self.at = self.text.len() - self.rest().trim_start().len();
            if !self.rest().starts_with('#') {
                return !self.rest().is_empty();
            }
            self.at = line_end(self.text, self.at);
        }
    }

    fn toml(&mut self) {
        let mut table = Role::Unknown;
        while self.skip_blanks() {
            if self.rest().starts_with('[') {
                let header = self.at..line_end(self.text, self.at);
                let name = self.text[header.clone()].split(']').next().unwrap_or_default();
                table = self.role_of(Role::Unknown, name);
                self.at = header.end;
                self.spans.push((header, Protected::FrontMatterKey));
            } else {
                let role = self.key(table, false).unwrap_or(table);
                self.value(role);
            }
        }
    }

    fn yaml(&mut self) {
        // The keys that the line lies below, each with its column.
        let mut above: Vec<(usize, Role)> = Vec::new();
        while self.skip_blanks() {
            let margin = self.text[..self.at].trim_end_matches([' ', '\t']).len();
            while self
                .rest()
                .strip_prefix('-')
                .is_some_and(|item| item.starts_with(char::is_whitespace))
            {
                self.at = self.text.len() - self.rest()[1..].trim_start_matches([' ', '\t']).len();
            }
            let column = self.at - margin;
            while above.pop_if(|(own, _)| *own >= column).is_some() {}
            let (mut depth, mut role) = above.last().copied().unwrap_or((0, Role::Unknown));
            if let Some(own) = self.key(role, false) {
                (depth, role) = (column, own);
                above.push((depth, role));
            }
            if self.rest().trim_start_matches(' ').starts_with(['|', '>']) {
                self.block_text(depth, role);
            } else {
                self.value(role);
            }
        }
    }

    /// Reads the lines below a `|` or `>` that are indented by more than `depth`.
    fn block_text(&mut self, depth: usize, role: Role) {
        let start = next_line(self.text, self.at);
        let is_inside =
            |line: &&str| line.trim().is_empty() || line.len() - line.trim_start().len() > depth;
        self.at = start
            + self.text[start..]
                .split_inclusive('\n')
                .take_while(is_inside)
                .map(str::len)
                .sum::<usize>();
        self.judge(start..self.at, role);
    }

    /// Reads a key with its separator, if one comes next.
    fn key(&mut self, parent: Role, is_in_brackets: bool) -> Option<Role> {
        let end = self.scalar_end(is_in_brackets, true);
        let after = self.text[end..].trim_start_matches([' ', '\t']);
        let after = after
            .strip_prefix(self.separator())
            .filter(|_| !self.rest().starts_with(['[', '{']))?;
        let span = self.at..self.text.len() - after.len();
        let role = self.role_of(parent, &self.text[self.at..end]);
        self.at = span.end;
        self.spans.push((span, Protected::FrontMatterKey));
        Some(role)
    }

    fn separator(&self) -> char {
        if self.is_toml { '=' } else { ':' }
    }

    fn role_of(&self, parent: Role, key: &str) -> Role {
        key.split('.').fold(parent, |role, part| role.of_member(part, self.is_site))
    }

    /// Reads the rest of the line, and the further lines of any string or brackets that it opens.
    fn value(&mut self, mut role: Role) {
        let mut open: Vec<Role> = Vec::new();
        loop {
            self.at = self.text.len() - self.rest().trim_start_matches([' ', '\t']).len();
            if !open.is_empty() {
                self.skip_blanks();
            }
            match self.rest().chars().next() {
                None | Some('\n' | '\r' | '#') => return,
                Some('[' | '{') => open.push(role),
                Some(']' | '}') => role = open.pop().unwrap_or(role),
                Some(',') => role = open.last().copied().unwrap_or(role),
                Some(_) => {
                    match open.last().and_then(|parent| self.key(*parent, true)) {
                        Some(own) => role = own,
                        None => {
                            let span = self.at..self.scalar_end(!open.is_empty(), false);
                            self.at = span.end;
                            self.judge(span, role);
                        }
                    }
                    continue;
                }
            }
            self.at += 1;
        }
    }

    /// The end of the string or the bare text that comes next.
    fn scalar_end(&self, is_in_brackets: bool, is_key: bool) -> usize {
        let rest = self.rest();
        let quotes =
            ["\"\"\"", "'''", "\"", "'"].into_iter().skip(if self.is_toml { 0 } else { 2 });
        if let Some(quote) = quotes.into_iter().find(|quote| rest.starts_with(quote)) {
            return self.at + self.string_length(quote);
        }
        let is_end = |(at, c): &(usize, char)| match c {
            '\n' | '\r' => true,
            ',' | ']' | '}' => is_in_brackets,
            '#' => rest[..*at].ends_with(' '),
            _ if !is_key || *c != self.separator() => false,
            _ => self.is_toml || rest[at + 1..].chars().next().is_none_or(char::is_whitespace),
        };
        self.at + rest.char_indices().find(is_end).map_or(rest.len(), |(at, _)| at)
    }

    /// A string that is never closed takes the rest of the block.
    fn string_length(&self, quote: &str) -> usize {
        let (bytes, mut at) = (self.rest().as_bytes(), quote.len());
        while at < bytes.len() {
            match &bytes[at..] {
                [b'\\', ..] if quote.starts_with('"') => at += 2,
                [b'\'', b'\'', ..] if quote == "'" && !self.is_toml => at += 2,
                rest if rest.starts_with(quote.as_bytes()) => return at + quote.len(),
                _ => at += 1,
            }
        }
        bytes.len()
    }

    fn judge(&mut self, value: Range<usize>, role: Role) {
        self.spans.extend(role.protects(&self.text[value.clone()]).map(|why| (value, why)));
    }
}
