//! The metadata that a call gives, as its tools and commands take it.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_markup::front_matter::{self, Metadata, Value};
use wikismith_wiki::{Error, IndexedPage, Result};

use crate::front_matter::{
    DEFAULT_CATEGORY, DEFAULT_CONFIDENCE, category_of, set, timestamp, unique,
};

const CATEGORIES: [&str; 8] = [
    "architecture",
    "decision",
    "pattern",
    "debugging",
    "environment",
    "session-log",
    "reference",
    "convention",
];
/// The highest comes first.
const CONFIDENCES: [&str; 3] = ["high", "medium", "low"];

/// Takes one of `words` in any letter case.
fn one_of(words: &'static [&'static str]) -> impl clap::builder::TypedValueParser<Value = String> {
    use clap::builder::TypedValueParser;
    clap::builder::PossibleValuesParser::new(words).map(|word| word.to_lowercase())
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Topic {
    #[arg(short, long = "tag", visible_alias = "tags", value_delimiter = ',', value_name = "TAG")]
    #[arg(help = "A tag (repeatable, or several with commas)")]
    pub tags: Option<Vec<String>>,
    #[schemars(extend("enum" = CATEGORIES))]
    #[arg(short, long, ignore_case = true, value_parser = one_of(&CATEGORIES))]
    pub category: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema, clap::Args)]
pub struct TopicFilter {
    /// Pages with these rank higher
    #[serde(default)]
    #[arg(short, long = "tag", visible_alias = "tags", value_delimiter = ',', value_name = "TAG")]
    pub tags: Vec<String>,
    #[schemars(extend("enum" = CATEGORIES))]
    #[arg(short, long, ignore_case = true, value_parser = one_of(&CATEGORIES))]
    pub category: Option<String>,
}

impl TopicFilter {
    /// `None` where every page passes.
    pub fn test(&self) -> Option<impl Fn(&IndexedPage) -> bool> {
        self.category.as_deref().map(|wanted| move |page: &IndexedPage| category_of(page) == wanted)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Labels {
    #[serde(flatten)]
    #[command(flatten)]
    pub topic: Topic,
    #[arg(
        long = "source",
        value_name = "SOURCE",
        help = "Where the knowledge comes from (repeatable)"
    )]
    pub sources: Option<Vec<String>>,
    #[schemars(extend("enum" = CONFIDENCES))]
    #[arg(long, ignore_case = true, value_parser = one_of(&CONFIDENCES))]
    pub confidence: Option<String>,
}

impl Labels {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The check before labels take the place of a page's own.
    pub fn check_not_empty(&self) -> Result<()> {
        if !self.is_empty() {
            return Ok(());
        }
        let hint = "Give tags, sources, category or confidence.";
        Err(Error::invalid("`replace_metadata` has nothing to set", hint))
    }

    /// The labels of a page that a hook writes.
    pub(crate) fn of_hook(category: &str, second_tag: &str, source: &str) -> Self {
        let tags = Some(vec![category.to_owned(), second_tag.to_owned()]);
        let topic = Topic { tags, category: Some(category.to_owned()) };
        Self { topic, sources: Some(vec![source.to_owned()]), confidence: None }
    }

    /// The front matter of a new page.
    pub(crate) fn block(&self, title: &str, links: &[String], now: Timestamp) -> String {
        let now = timestamp(now);
        let cleaned = |list: &Option<Vec<String>>| merged(&[], list.as_deref().unwrap_or_default());
        front_matter::render(&[
            ("title", Value::Text(title)),
            ("tags", Value::List(&cleaned(&self.topic.tags))),
            ("created", Value::Word(&now)),
            ("updated", Value::Word(&now)),
            ("sources", Value::List(&cleaned(&self.sources))),
            ("links", Value::List(links)),
            ("category", Value::Word(self.topic.category.as_deref().unwrap_or(DEFAULT_CATEGORY))),
            ("confidence", Value::Word(self.confidence.as_deref().unwrap_or(DEFAULT_CONFIDENCE))),
            ("schemaVersion", Value::Word("1")),
        ])
    }

    /// Merges these into a page: lists are joined, the category stays, the higher confidence wins.
    /// With `replace`, they take the place of the page's own.
    pub(crate) fn apply(&self, mut text: String, replace: bool) -> Result<String> {
        let old = Metadata::parse(&text);
        for (key, given) in [("tags", &self.topic.tags), ("sources", &self.sources)] {
            if let Some(given) = given {
                let kept = if replace { &[] } else { old.list(key) };
                text = set(&text, key, Value::List(&merged(kept, given)))?;
            }
        }
        if let Some(category) = &self.topic.category
            && (replace || old.text("category").is_none())
        {
            text = set(&text, "category", Value::Word(category))?;
        }
        let rank = |confidence: &str| CONFIDENCES.iter().position(|known| *known == confidence);
        if let Some(given) = &self.confidence
            && (replace || old.word("confidence").is_none_or(|own| rank(given) < rank(&own)))
        {
            text = set(&text, "confidence", Value::Word(given))?;
        }
        Ok(text)
    }

    /// Whether a page has kept a category or confidence of its own in place of ours.
    pub(crate) fn were_overruled_in(&self, text: &str) -> bool {
        let now = Metadata::parse(text);
        let differs = |key, given: &Option<String>| given.is_some() && now.word(key) != *given;
        differs("category", &self.topic.category) || differs("confidence", &self.confidence)
    }
}

fn merged(old: &[String], given: &[String]) -> Vec<String> {
    let trimmed = given.iter().map(|item| item.trim().to_owned());
    let new = trimmed.filter(|item| !item.is_empty() && !old.contains(item));
    [old, &unique(new)].concat()
}
