//! Edits to JSON with comments. Each is a splice, so no other byte moves, and taking out what was
//! put in gives the old bytes back. The parser's own editor reflows the object that it adds to.

use std::ops::Range;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner};
use serde_json::Value;
use wikismith_markup::lines::line_ending;

/// The parser's message, or what is wrong with the file's shape.
pub type Parsed<T> = Result<T, String>;

pub struct Json {
    pub text: String,
}

/// An object or an array.
struct Container {
    span: Range<usize>,
    is_object: bool,
    /// The name or position, all of the member, and its value alone.
    members: Vec<(String, Range<usize>, Range<usize>)>,
}

fn options() -> ParseOptions {
    ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    }
}

impl Json {
    pub fn parse(text: &str) -> Parsed<Self> {
        let json = Self { text: if text.trim().is_empty() { "{}\n" } else { text }.to_owned() };
        if json.get(&[])?.is_object() {
            Ok(json)
        } else {
            Err("it is not a JSON object".to_owned())
        }
    }

    /// Null where there is nothing. A step into an array is a position.
    pub fn get(&self, path: &[&str]) -> Parsed<Value> {
        let root: Value = jsonc_parser::parse_to_serde_value(&self.text, &options())
            .map_err(|cause| cause.to_string())?;
        let pointer: String = path.iter().flat_map(|step| ["/", step]).collect();
        Ok(root.pointer(&pointer).cloned().unwrap_or_default())
    }

    pub fn set(&mut self, path: &[&str], value: &Value) -> Parsed<()> {
        let Some((name, parent)) = path.split_last() else { return Ok(()) };
        let Some(object) = self.container(parent)? else {
            return self.set(parent, &Value::from_iter([(*name, value.clone())]));
        };
        match object.members.iter().rfind(|member| member.0 == *name) {
            _ if !object.is_object => {
                return Err(format!("`{}` is not an object", parent.join(".")));
            }
            Some((_, whole, span)) => self
                .text
                .replace_range(span.clone(), &self.layout(value, self.indent_at(whole.start))),
            None => self.add(&object, &format!("{}: ", Value::from(*name)), value),
        }
        Ok(())
    }

    pub fn push(&mut self, path: &[&str], value: &Value) -> Parsed<()> {
        match self.container(path)? {
            Some(array) if array.is_object => {
                return Err(format!("`{}` is not a list", path.join(".")));
            }
            Some(array) => self.add(&array, "", value),
            None => self.set(path, &vec![value.clone()].into())?,
        }
        Ok(())
    }

    /// Also removes each parent that this leaves with nothing in it, not even a comment.
    pub fn remove(&mut self, path: &[&str]) -> Parsed<()> {
        let Some((name, parent)) = path.split_last() else { return Ok(()) };
        let Some(container) = self.container(parent)? else { return Ok(()) };
        let Some(at) = container.members.iter().rposition(|member| member.0 == *name) else {
            return Ok(());
        };
        let member = container.members[at].1.clone();
        let previous_end = container.members[..at].last().map(|previous| previous.1.end);
        let before = &self.text[container.span.start + 1..member.start];
        let after = &self.text[member.end..container.span.end - 1];
        if before.trim().is_empty() && after.trim().is_empty() {
            self.text.replace_range(container.span.start + 1..container.span.end - 1, "");
            return self.remove(parent);
        }
        // A line comment above needs its line break, unless another follows.
        let gap = &self.text[previous_end.unwrap_or(container.span.start)..member.start];
        let keeps_break =
            gap.contains("//") && !after.trim_start_matches([',', ' ']).starts_with(['\r', '\n']);
        let start =
            if keeps_break { member.start } else { self.text[..member.start].trim_end().len() };
        let comma_before = previous_end.and_then(|end| self.comma_after(end));
        let comma = self.comma_after(member.end).or(comma_before).map(|at| at..at + 1);
        let mut spans: Vec<_> = comma.into_iter().chain(Some(start..member.end)).collect();
        spans.sort_by_key(|span| std::cmp::Reverse(span.start));
        spans.into_iter().for_each(|span| self.text.replace_range(span, ""));
        Ok(())
    }

    fn container(&self, path: &[&str]) -> Parsed<Option<Container>> {
        let parsed = jsonc_parser::parse_to_ast(&self.text, &CollectOptions::default(), &options())
            .map_err(|cause| cause.to_string())?;
        let span = |node: &dyn Ranged| node.range().start..node.range().end;
        let mut node = parsed.value.as_ref();
        for step in path {
            node = match node {
                Some(Node::Object(object)) => object
                    .properties
                    .iter()
                    .rfind(|member| member.name.as_str() == *step)
                    .map(|member| &member.value),
                Some(Node::Array(array)) => {
                    step.parse().ok().and_then(|at: usize| array.elements.get(at))
                }
                _ => None,
            };
        }
        let members = match node {
            None | Some(Node::NullKeyword(_)) => return Ok(None),
            Some(Node::Object(object)) => object
                .properties
                .iter()
                .map(|member| (member.name.as_str().to_owned(), span(member), span(&member.value)))
                .collect(),
            Some(Node::Array(array)) => array
                .elements
                .iter()
                .enumerate()
                .map(|(at, item)| (at.to_string(), span(item), span(item)))
                .collect(),
            Some(_) => return Err(format!("`{}` is neither an object nor a list", path.join("."))),
        };
        Ok(node.map(|node| Container {
            span: span(node),
            is_object: node.as_object().is_some(),
            members,
        }))
    }

    /// Adds a last member: on a line of its own, unless the others share theirs.
    fn add(&mut self, container: &Container, name: &str, value: &Value) {
        let (eol, close) = (line_ending(&self.text), container.span.end - 1);
        let outer = self.margin(container.span.start);
        let last = container.members.last().map(|member| member.1.clone());
        let indent = last.as_ref().map_or_else(
            || Some([outer, self.unit()].concat()),
            |last| self.indent_at(last.start).map(str::to_owned),
        );
        let at = self.text[..close].trim_end().len();
        let has_break = self.text[at..close].contains('\n');
        let lead = indent
            .as_deref()
            .or(has_break.then_some(outer))
            .map_or(" ".to_owned(), |indent| [eol, indent].concat());
        let has_trailing_comma =
            last.as_ref().is_some_and(|last| self.comma_after(last.end).is_some());
        let tail = match last {
            None if !has_break => [eol, outer].concat(),
            _ => if has_trailing_comma { "," } else { "" }.to_owned(),
        };
        self.text.insert_str(
            at,
            &format!("{lead}{name}{}{tail}", self.layout(value, indent.as_deref())),
        );
        if let Some(last) = last.filter(|_| !has_trailing_comma) {
            self.text.insert(last.end, ',');
        }
    }

    fn comma_after(&self, at: usize) -> Option<usize> {
        let mut scanner = Scanner::new(&self.text[at..], &Default::default());
        loop {
            match scanner.scan().ok()?? {
                Token::Comma => return Some(at + scanner.token_start()),
                Token::CommentLine(_) | Token::CommentBlock(_) => {}
                _ => return None,
            }
        }
    }

    /// The blanks that the line holding `at` starts with.
    fn margin(&self, at: usize) -> &str {
        let line = self.text[..at].rsplit('\n').next().unwrap_or_default();
        &line[..line.len() - line.trim_start().len()]
    }

    /// The blanks before `at`, if nothing else stands before it on its line.
    fn indent_at(&self, at: usize) -> Option<&str> {
        Some(self.margin(at)).filter(|margin| self.text[..at - margin.len()].ends_with('\n'))
    }

    fn unit(&self) -> &str {
        let mut indents = self.text.lines().filter_map(|line| Some(line.split_once('"')?.0));
        indents.find(|indent| !indent.is_empty() && indent.trim().is_empty()).unwrap_or("  ")
    }

    fn layout(&self, value: &Value, indent: Option<&str>) -> String {
        let Some(indent) = indent else { return value.to_string() };
        let pretty = format!("{value:#}");
        let lines = pretty.lines().map(|line| {
            self.unit().repeat((line.len() - line.trim_start().len()) / 2) + line.trim_start()
        });
        lines.collect::<Vec<_>>().join(&[line_ending(&self.text), indent].concat())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_added_can_be_removed_without_a_trace() {
        for text in [
            "{}\n",
            "{\"a\":1}",
            "{ \"s\": { \"x\": [1] } }",
            "{\r\n\t\"s\": {\r\n\t\t\"x\": 1, // why\r\n\t},\r\n}",
            "{\n  \"a\": 1 // why\n  // more\n}\n",
            "{\"s\": {\n  // none yet\n}, \"url\": \"http://x\"}",
            "{\"url\": \"http://x\" /* why */}",
        ] {
            let mut json = Json::parse(text).unwrap();
            json.set(&["s", "ours"], &json!({"args": ["a"]})).unwrap();
            assert_eq!(json.get(&["s", "ours", "args", "0"]).unwrap(), "a", "{}", json.text);
            json.remove(&["s", "ours"]).unwrap();
            assert_eq!(json.text, text);
        }
    }
}
