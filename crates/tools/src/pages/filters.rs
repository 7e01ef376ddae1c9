//! The arguments by which `search_pages` and `list_pages` choose and order pages.

use schemars::JsonSchema;
use serde::Deserialize;
use wikismith_wiki::{Order, Result, Selection};

use crate::since::parse_since;

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema, clap::Args)]
pub struct Filters {
    /// Only pages for which all of these hold: key=value in the front matter or tag=ops, key for
    /// those that have it, !key for those that lack it
    #[schemars(title = "Front matter: key=value, tag=x, key, !key")]
    #[serde(default, rename = "where")]
    #[arg(long = "where", value_name = "KEY=VALUE")]
    pub conditions: Vec<String>,
    /// A date, or a time ago such as 2h or 7d
    #[schemars(title = "A date, 2h or 7d")]
    #[arg(long, value_name = "WHEN")]
    pub updated_since: Option<String>,
    /// updated is newest first
    #[arg(long)]
    pub sort: Option<SortName>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum SortName {
    Relevance,
    Id,
    Title,
    Updated,
}

impl Filters {
    pub(crate) fn selection(&self) -> Result<Selection> {
        Ok(Selection {
            conditions: self.conditions.iter().map(|text| text.parse()).collect::<Result<_>>()?,
            updated_since: self.updated_since.as_deref().map(parse_since).transpose()?,
            order: self.sort.and_then(|name| match name {
                SortName::Relevance => None,
                SortName::Id => Some(Order::Id),
                SortName::Title => Some(Order::Title),
                SortName::Updated => Some(Order::Updated),
            }),
        })
    }
}
