//! Reading front matter.

use super::block::{Block, Format};
use super::fields::Fields;
use super::{line_rules, toml, yaml};

/// No real front matter is this long, so a longer block is not given to the YAML parser.
const YAML_BYTES: usize = 256 << 10;

/// The top-level keys of a page's front matter, which are matched in any letter case.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Metadata {
    pub(super) fields: Fields,
    /// Whether the page has such a block, if only an empty one.
    pub is_present: bool,
    /// Why the block is not valid YAML or TOML, in which case it was read line by line.
    pub problem: Option<String>,
}

impl Metadata {
    pub fn parse(page: &str) -> Self {
        let Some(block) = Block::find(page) else { return Self::default() };
        let lines = &page[block.lines];
        let parsed = match line_rules::read_exact(lines) {
            _ if block.format == Format::Toml => toml::read(lines),
            Some(fields) => Ok(fields),
            None if lines.len() > YAML_BYTES => Err("it is over 256 KiB".to_owned()),
            None => yaml::read(lines).map(|fields| with_hashtags(fields, lines)),
        };
        match parsed {
            Ok(fields) => Self { fields, is_present: true, problem: None },
            Err(problem) => {
                Self { fields: line_rules::read(lines), is_present: true, problem: Some(problem) }
            }
        }
    }

    /// From keys and values that were read in another way.
    pub fn of<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut fields = Fields::default();
        pairs.into_iter().for_each(|(key, value)| fields.put(key, vec![value.to_owned()], None));
        Self { fields, is_present: true, problem: None }
    }

    pub fn has(&self, key: &str) -> bool {
        self.fields.get(key).is_some()
    }

    /// A single value is a list of one, unless it is typed as `a, b` or `#a #b`. A nested mapping
    /// is an empty list.
    pub fn list(&self, key: &str) -> &[String] {
        self.fields.get(key).map_or(&[], |field| field.items.as_ref().unwrap_or(&field.values))
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        let field = self.fields.get(key)?;
        field.bracketed.as_ref().or(field.values.first()).map(String::as_str)
    }

    /// The text in lower case, for keys with a fixed set of values.
    pub fn word(&self, key: &str) -> Option<String> {
        self.text(key).map(|word| word.trim().to_lowercase())
    }

    /// Whether the value is written as a list, in brackets or as lines that start with `-`.
    pub fn is_list(&self, key: &str) -> bool {
        self.fields
            .get(key)
            .is_some_and(|field| field.bracketed.is_some() || field.values.len() > 1)
    }

    /// Each key as the page spells it, with its values, in the page's order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[String])> {
        let fields = self.fields.in_page_order().iter();
        fields.map(|field| (field.key.as_str(), field.values.as_slice()))
    }
}

/// To YAML, `tags: #a #b` is an empty value and a comment. To the person who typed it, it is a list.
fn with_hashtags(mut fields: Fields, lines: &str) -> Fields {
    for (key, value) in lines.lines().filter_map(|line| line.split_once(": ")) {
        let are_hashtags = value.starts_with('#')
            && value.split_whitespace().all(|word| word.len() > 1 && word.starts_with('#'));
        if are_hashtags && fields.get(key).is_some_and(|field| field.values.is_empty()) {
            fields.put(key, vec![value.trim().to_owned()], None);
        }
    }
    fields
}
