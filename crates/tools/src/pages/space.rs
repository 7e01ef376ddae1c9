//! The `space` argument of the tools that work on many pages.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{Result, Space};

#[derive(Debug, Clone, Default, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Within {
    /// Only this folder or XWiki space, and those below it
    #[arg(long)]
    pub space: Option<String>,
}

impl Within {
    pub(crate) fn space(&self) -> Result<Space> {
        or_top(self.space.as_deref())
    }
}

pub(super) fn or_top(given: Option<&str>) -> Result<Space> {
    Ok(Space::new(given.unwrap_or_default())?)
}
