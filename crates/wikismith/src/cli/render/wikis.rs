//! The wikis that are configured.

use serde::Serialize;
use wikismith_registry::Described;

use super::readable::{Readable, Rendered};
use crate::cli::output::{BOLD, DIM, plain};

#[derive(Serialize)]
pub struct WikiList {
    pub wikis: Vec<Described>,
    pub default: String,
}

impl Readable for WikiList {
    fn render(&self, _wiki: &str) -> Rendered<'_> {
        let width = self.wikis.iter().map(|wiki| wiki.name.chars().count()).max().unwrap_or(0);
        let line = |wiki: &Described| {
            let flavour = wiki.flavour.as_ref().map(|flavour| format!(", {flavour}"));
            let kind = format!("{}{}", wiki.kind, flavour.unwrap_or_default());
            let mark = if wiki.name == self.default {
                format!(" {DIM}(default){DIM:#}")
            } else {
                String::new()
            };
            let (name, location) = (plain(&wiki.name), plain(&wiki.location));
            format!("{BOLD}{name:width$}{BOLD:#}  {kind:18}  {location}{mark}\n")
        };
        Rendered::of(self.wikis.iter().map(line).collect())
    }
}
