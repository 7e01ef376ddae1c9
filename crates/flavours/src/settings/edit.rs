//! Changes to a settings file. Each is one splice, and counts only if the result still parses.

use std::ops::Range;

use wikismith_markup::lines::{line_end, line_ending, line_start, next_line};

use super::document::{Document, Format};
use super::node::{Leaf, Node, Step, Value};

/// Its methods return the file's new text.
#[derive(Clone, Copy)]
pub(crate) struct Editor<'a>(pub &'a Document);

impl<'a> Editor<'a> {
    /// The source of a string, in the quotes of the one at `like` where those can hold it.
    pub fn string(self, value: &str, like: &Range<usize>) -> String {
        let quote = self.0.text[like.clone()].chars().next().unwrap_or(' ');
        let is_simple = !value.contains(char::is_control);
        match (self.0.format, quote) {
            (Format::Yaml, '\'') if is_simple => format!("'{}'", value.replace('\'', "''")),
            (Format::Script | Format::Python | Format::Toml, '\'')
                if is_simple && !value.contains(['\'', '\\']) =>
            {
                format!("'{value}'")
            }
            (Format::Yaml, _) if quote != '"' && is_simple && is_plain(value) => value.to_owned(),
            _ => serde_json::Value::from(value).to_string(),
        }
    }

    pub fn replace(self, span: Range<usize>, new: &str) -> Option<String> {
        let text = [self.0.text.get(..span.start)?, new, self.0.text.get(span.end..)?].concat();
        Document::parse(&self.0.path, text).ok().map(|document| document.text)
    }

    /// Whether its parts stand between brackets, with commas between them.
    pub fn has_brackets(self, container: &Node) -> bool {
        let source = &self.0.text[container.span.clone()];
        match (&container.value, self.0.format) {
            (Value::Map(_), _) => source.starts_with('{'),
            (Value::List(items), Format::Toml) => {
                items.first().is_none_or(|first| first.span.start > container.span.start)
            }
            _ => source.starts_with('['),
        }
    }

    /// Where the item or pair starts, with the dash of a YAML list.
    fn start(self, step: Step<'_>) -> usize {
        let start = step.span().start;
        let has_dash = self.0.format == Format::Yaml
            && step.is_in_list()
            && !self.has_brackets(step.container);
        let before = self.0.text[..start].trim_end();
        let dash = || before.rfind("- ").filter(|at| !before[*at..].contains('\n'));
        match before.strip_suffix('-') {
            Some(before) if has_dash => before.len(),
            _ => has_dash.then(dash).flatten().unwrap_or(start),
        }
    }

    /// The blanks before `at`, if there is nothing else on its line before it.
    fn indent(self, at: usize) -> Option<&'a str> {
        let before = &self.0.text[line_start(&self.0.text, at)..at];
        before.trim_start_matches('\u{feff}').trim().is_empty().then_some(before)
    }

    pub fn remove(self, step: Step<'_>) -> Option<String> {
        let (text, start, end) = (&*self.0.text, self.start(step), step.span().end);
        let lines = |end| line_start(text, start)..next_line(text, end);
        if !self.has_brackets(step.container) {
            let indent = self.indent(start)?;
            // To YAML, a block without lines is no list or map any more.
            let empty = match (self.0.format, step.count(), step.is_in_list()) {
                (Format::Yaml, 1, true) => format!("{indent}  []{}", line_ending(text)),
                (Format::Yaml, 1, false) => format!("{indent}{{}}{}", line_ending(text)),
                _ => String::new(),
            };
            let is_comment = |line: &&str| line.trim_start().starts_with('#');
            let comments: String =
                text[lines(end)].split_inclusive('\n').filter(is_comment).collect();
            return self.replace(lines(end), &(comments + &empty));
        }
        // An anchor or a tag is not in its value's span, and would pass to the next one.
        let word_before = text[..start].trim_end().rsplit([' ', '[', ',']).next();
        if self.0.format == Format::Yaml
            && word_before.is_some_and(|word| word.starts_with(['&', '!']))
        {
            return None;
        }
        let Some(rest) = text[end..].trim_start().strip_prefix(',') else {
            // The last part takes the comma before it along, since JSON allows none at the end.
            let previous = step.position.checked_sub(1).map(|position| Step { position, ..step });
            let after_previous = previous.map_or(start, |previous| previous.span().end);
            let gap = &text[after_previous..start];
            let kept = gap.trim_start().strip_prefix(',').unwrap_or(gap).trim_end();
            let from =
                if previous.is_some() { after_previous } else { text[..start].trim_end().len() };
            return self.replace(from..end, kept).or_else(|| self.replace(start..end, ""));
        };
        let after_comma = text.len() - rest.len();
        let rest_of_line = text[after_comma..line_end(text, after_comma)].trim_start();
        let ends_line = rest_of_line.is_empty()
            || ["#", "//"].iter().any(|mark| rest_of_line.starts_with(mark));
        match self.indent(start) {
            Some(_) if ends_line => self.replace(lines(after_comma), ""),
            _ => self.replace(start..text.len() - rest.trim_start_matches(' ').len(), ""),
        }
    }

    /// `source` is that of an item without its dash, or of a pair.
    pub fn insert_after(self, step: Step<'_>, source: &str) -> Option<String> {
        let (text, start, end) = (&*self.0.text, self.start(step), step.span().end);
        let (eol, line_end) = (line_ending(text), line_end(text, end));
        if !self.has_brackets(step.container) {
            let indent = " ".repeat(
                text[line_start(text, start)..start].trim_start_matches('\u{feff}').chars().count(),
            );
            let dash = if step.is_in_list() { "- " } else { "" };
            return self.replace(line_end..line_end, &format!("{eol}{indent}{dash}{source}"));
        }
        let after = text[end..line_end].trim();
        match self.indent(start) {
            Some(indent)
                if after == "," || after.starts_with(", //") || after.starts_with(", #") =>
            {
                self.replace(line_end..line_end, &format!("{eol}{indent}{source},"))
            }
            Some(indent) => self.replace(end..end, &format!(",{eol}{indent}{source}")),
            None => self.replace(end..end, &format!(", {source}")),
        }
    }

    /// The same for a map of YAML with these pairs, written as the item at `step` is.
    pub fn insert_map_after(self, step: Step<'_>, pairs: &[String]) -> Option<String> {
        let (text, item) = (&*self.0.text, step.value());
        if self.has_brackets(item) {
            return self.insert_after(step, &format!("{{ {} }}", pairs.join(", ")));
        }
        let start = self.start(step);
        let indent = " ".repeat(text[line_start(text, start)..start].chars().count() + 2);
        self.insert_after(step, &pairs.join(&[line_ending(text), &indent].concat()))
    }

    /// Adds `source` at the end of a list or a map.
    pub fn append(self, container: &Node, source: &str) -> Option<String> {
        match container.items().len().max(container.pairs().len()) {
            _ if matches!(container.value, Value::Alias(_)) => None,
            0 if self.has_brackets(container) => {
                let inside = container.span.start + 1;
                self.replace(inside..inside, source)
            }
            0 => None,
            count => self.insert_after(Step { container, position: count - 1 }, source),
        }
    }

    /// Takes out the item of a list that `leaf` is, or is a value of. With `with_empty_groups`, a
    /// group that this would leave empty goes too.
    pub fn remove_item(self, leaf: &Leaf<'_>, with_empty_groups: bool) -> Option<String> {
        let list = leaf.trail.iter().rposition(|step| step.is_in_list());
        let mut trail = &leaf.trail[..=list.filter(|at| at + 2 >= leaf.trail.len())?];
        while let [above @ .., pair, item] = trail {
            let is_nested = above.iter().any(|step| step.key().is_some());
            // A group that has a page of its own is still of use.
            let is_group =
                pair.key().is_some() && pair.container.get("link").is_none() && is_nested;
            if !with_empty_groups || item.count() > 1 || !is_group {
                break;
            }
            let is_whole_item = pair.count() == 1 || matches!(pair.key(), Some("items" | "from"));
            trail = match above.last() {
                Some(outer) if outer.is_in_list() && is_whole_item => above,
                _ if is_whole_item => break,
                _ => return self.remove(*pair),
            };
        }
        self.remove(*trail.last()?)
    }
}

/// Whether YAML reads the text as just that without quotes, between brackets too.
fn is_plain(text: &str) -> bool {
    let is_word =
        ["true", "false", "yes", "no", "on", "off", "null"].contains(&&*text.to_lowercase());
    let is_number = text.starts_with(|c: char| c.is_ascii_digit()) && !text.ends_with(".md");
    text.starts_with(|c: char| c.is_alphanumeric() || "_/.".contains(c))
        && !text.ends_with(' ')
        && !text.contains([':', ',', '[', ']', '{', '}', '?'])
        && !text.contains(" #")
        && !is_word
        && !is_number
}
