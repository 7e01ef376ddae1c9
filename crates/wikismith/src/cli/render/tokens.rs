//! Named tokens.

use serde::Serialize;
use wikismith_auth::NamedToken;

use super::readable::{Readable, Rendered};
use crate::cli::output::{BOLD, each_or, plain};

#[derive(Serialize)]
pub struct Added {
    token: String,
    #[serde(flatten)]
    about: NamedToken,
    file: String,
    notice: String,
}

impl Added {
    pub fn new(token: String, about: NamedToken, file: String) -> Self {
        let notice = format!(
            "This is the {} token of {}, for {}. It {}, and is not shown again: {file} has only its hash.",
            about.role,
            about.name,
            pages(&about),
            expiry(&about)
        );
        Self { token, about, file, notice }
    }
}

impl Readable for Added {
    fn render(&self, _wiki: &str) -> Rendered<'_> {
        Rendered { notice: Some(&self.notice), ..Rendered::of(format!("{}\n", self.token)) }
    }
}

#[derive(Serialize)]
pub struct TokenList {
    pub tokens: Vec<NamedToken>,
    pub file: String,
}

fn pages(token: &NamedToken) -> String {
    if token.only_pages.is_empty() {
        "all pages".to_owned()
    } else {
        plain(token.only_pages.join(", "))
    }
}

fn expiry(token: &NamedToken) -> String {
    let verb = if token.has_expired() { "expired" } else { "expires" };
    token
        .expires
        .map_or("never expires".to_owned(), |end| format!("{verb} {}", end.strftime("%F %R UTC")))
}

impl Readable for TokenList {
    fn render(&self, _wiki: &str) -> Rendered<'_> {
        let width = self.tokens.iter().map(|token| token.name.chars().count()).max().unwrap_or(0);
        let line = |token: &NamedToken| {
            let (name, role, pages) = (plain(&token.name), token.role.to_string(), pages(token));
            format!("{BOLD}{name:width$}{BOLD:#}  {role:7}  {:28}  {pages}\n", expiry(token))
        };
        Rendered::of(each_or(&self.tokens, line, &format!("No tokens in {}.\n", plain(&self.file))))
    }
}

#[derive(Serialize)]
pub struct Revoked {
    pub revoked: Vec<NamedToken>,
    pub file: String,
}

impl Readable for Revoked {
    fn render(&self, _wiki: &str) -> Rendered<'_> {
        let line = |token: &NamedToken| {
            format!("Revoked the {} token of {}.\n", token.role, plain(&token.name))
        };
        Rendered::of(self.revoked.iter().map(line).collect())
    }
}
