//! The wikis that are configured.

use serde::Serialize;
use wikismith_registry::Described;

use super::readable::Readable;
use crate::cli::output::{BOLD, DIM, plain};

#[derive(Serialize)]
pub struct WikiList {
    pub wikis: Vec<Described>,
    pub default: String,
}

impl Readable for WikiList {
    fn text(&self, _wiki: &str) -> String {
        let width = self.wikis.iter().map(|wiki| wiki.name.chars().count()).max().unwrap_or(0);
        let line = |wiki: &Described| {
            let flavour = wiki.flavour.as_ref().map(|flavour| format!(", {flavour}"));
            let kind = format!("{}{}", wiki.kind, flavour.unwrap_or_default());
            let mark = if wiki.name == self.default {
                format!(" {DIM}(default){DIM:#}")
            } else {
                String::new()
            };
            format!(
                "{BOLD}{:width$}{BOLD:#}  {kind:18}  {}{mark}\n",
                plain(&wiki.name),
                plain(&wiki.location)
            )
        };
        self.wikis.iter().map(line).collect()
    }
}
