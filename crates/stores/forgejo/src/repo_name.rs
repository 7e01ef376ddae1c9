//! The name of a repository, checked when it is made.

use std::fmt;

use wikismith_markup::lines::one_line;
use wikismith_wiki::{Error, Result, WikiName};

/// `OWNER/REPO`. Both parts are safe in a URL and in a file name.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct RepoName {
    owner: String,
    name: String,
    wiki: WikiName,
}

impl RepoName {
    pub fn new(owner: &str, name: &str) -> Result<Self> {
        let (owner, name) = (part("owner", owner)?, part("repository", name)?);
        Ok(Self { wiki: WikiName::new(&format!("{owner}/{name}"))?, owner, name })
    }

    /// What callers call this repository's wiki.
    pub fn wiki(&self) -> &WikiName {
        &self.wiki
    }

    pub fn owner(&self) -> &str {
        &self.owner
    }

    pub fn name(&self) -> &str {
        &self.name
    }
}

impl fmt::Display for RepoName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.wiki.fmt(f)
    }
}

fn part(what: &str, text: &str) -> Result<String> {
    let text = text.trim();
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    if text.bytes().all(is_allowed) && text.len() <= 100 && !matches!(text, "" | "." | "..") {
        return Ok(text.to_owned());
    }
    let message = format!("{:?} cannot be the name of the {what}", one_line(text, 100));
    let hint = "Give owner and repository as in the repository's address: letters, digits, `-`, \
                `_` and `.`.";
    Err(Error::invalid(message, hint))
}
