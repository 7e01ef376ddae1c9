//! JavaScript cut into tokens, just well enough to find names and the end of a statement.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Token<'a> {
    /// A name, a number, a string with its quotes, or one other character.
    pub text: &'a str,
    pub start: usize,
    /// How many brackets are open around it.
    pub depth: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_name(&self) -> bool {
        self.text.starts_with(|c: char| is_name_char(c) && !c.is_ascii_digit())
    }

    /// The text between the quotes, if it is a string.
    pub fn string(&self) -> Option<&str> {
        self.text.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])
    }
}

pub(super) fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// The tokens of a text from some offset on. Of a template string, only those in `${…}` show.
pub(super) struct Tokens<'a> {
    text: &'a str,
    at: usize,
    /// The brackets and backticks that are open.
    open: Vec<char>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Self { text, at, open: Vec::new() }
    }

    /// Passes the text of a template string, up to its end or its next `${`.
    fn skip_template_text(&mut self) {
        let bytes = self.text.as_bytes();
        loop {
            match bytes[self.at..] {
                [] | [b'`', ..] => return,
                [b'$', b'{', ..] => return self.at += 1,
                [b'\\', _, ..] => self.at += 2,
                _ => self.at += 1,
            }
        }
    }

    fn skip_blanks_and_comments(&mut self) {
        loop {
            let rest = self.text[self.at..].trim_start();
            self.at = self.text.len() - rest.len();
            // The text of a JSX element may hold an address.
            let length = if rest.starts_with("//") && !self.text[..self.at].ends_with(':') {
                rest.find('\n')
            } else if let Some(comment) = rest.strip_prefix("/*") {
                comment.find("*/").map(|length| length + 4)
            } else {
                return;
            };
            self.at += length.unwrap_or(rest.len());
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let is_in_template = self.open.last() == Some(&'`');
        if is_in_template {
            self.skip_template_text()
        } else {
            self.skip_blanks_and_comments()
        }
        let (start, rest) = (self.at, &self.text[self.at..]);
        let first = rest.chars().next()?;
        // In the text of a JSX element, a quote after a letter is an apostrophe.
        let follows_letter = || {
            let before = &self.text[..start];
            before.ends_with(is_name_char) && !before.ends_with("from")
        };
        let length = match first {
            '"' | '\'' if !follows_letter() => string_length(rest).unwrap_or(1),
            '\\' => rest.chars().take(2).map(char::len_utf8).sum(),
            _ if is_name_char(first) => rest.len() - rest.trim_start_matches(is_name_char).len(),
            _ => first.len_utf8(),
        };
        self.at += length;
        let closes = matches!(first, ')' | ']' | '}') || is_in_template && first == '`';
        if closes {
            self.open.pop();
        }
        let depth = self.open.len();
        if !closes && matches!(first, '(' | '[' | '{' | '`') {
            self.open.push(first);
        }
        Some(Token { text: &rest[..length], start, depth })
    }
}

/// The length of the string that `text` starts with, if that ends on its line.
fn string_length(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    loop {
        match *bytes.get(at)? {
            b'\n' => return None,
            b'\\' => at += 2,
            byte if byte == bytes[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}
