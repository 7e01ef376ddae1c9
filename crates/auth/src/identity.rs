//! What a token says of its holder.

use serde::{Deserialize, Serialize};
use wikismith_wiki::{Person, Scope};

/// The tokens' file stores these, so their names are a format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Only read
    Read,
    /// Read, and make proposals in place of writes
    Propose,
    /// Read and write
    Write,
    /// Open the review page and decide there, but not /mcp
    Review,
}

impl std::fmt::Display for Role {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone)]
pub struct Identity {
    /// For the audit log, such as `token:ann`.
    pub who: String,
    /// `None` for a token that people share.
    pub person: Option<Person>,
    pub role: Role,
    pub scope: Scope,
}

impl Identity {
    /// One who may see every page, and has no name.
    pub fn unnamed(who: String, role: Role) -> Self {
        Self { who, person: None, role, scope: Scope::default() }
    }

    /// What all tokens of one person have in common. No name has a line break.
    pub fn rate_key(&self) -> String {
        self.person.as_ref().map_or_else(|| format!("\n{}", self.who), Person::key)
    }
}
