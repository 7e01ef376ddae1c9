//! A table of a settings file, whose faults are told with the file and the line.

use std::ops::Range;
use std::path::Path;

use toml_edit::{Item, TableLike};
use wikismith_wiki::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

impl Source<'_> {
    /// Such as `wikismith.toml:3`.
    pub fn place(&self, span: Option<Range<usize>>) -> String {
        let before =
            &self.text.as_bytes()[..span.map_or(0, |span| span.start.min(self.text.len()))];
        format!(
            "{}:{}",
            self.path.display(),
            before.iter().filter(|byte| **byte == b'\n').count() + 1
        )
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    pub source: Source<'a>,
    pub items: &'a dyn TableLike,
}

/// "Did you mean …? ", if one of `known` is close to `given`.
pub(crate) fn did_you_mean<S: AsRef<str>>(
    given: &str,
    known: impl IntoIterator<Item = S>,
) -> String {
    let given = given.to_lowercase();
    let distance = |name: &S| strsim::damerau_levenshtein(&given, &name.as_ref().to_lowercase());
    let nearest = known.into_iter().min_by_key(distance);
    let close = nearest.filter(|name| distance(name) <= 2.max(given.len() / 3));
    close.map(|name| format!("Did you mean {:?}? ", name.as_ref())).unwrap_or_default()
}

impl<'a> Table<'a> {
    pub fn place(&self, key: &str) -> String {
        self.source.place(self.items.get_key_value(key).and_then(|(key, _)| key.span()))
    }

    pub fn fault(
        &self,
        key: &str,
        message: impl std::fmt::Display,
        hint: impl Into<String>,
    ) -> Error {
        Error::invalid(format!("{}: {message}", self.place(key)), hint.into())
    }

    pub fn keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.items.iter().map(|(key, _)| key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.items.contains_key(key)
    }

    pub fn check_keys(&self, known: &[&str]) -> Result<()> {
        let Some(key) = self.keys().find(|key| !known.contains(key)) else { return Ok(()) };
        let hint = format!("{}The keys here are: {}.", did_you_mean(key, known), known.join(", "));
        Err(self.fault(key, format_args!("unknown key {key:?}"), hint))
    }

    fn typed<T>(
        &self,
        key: &str,
        wanted: &str,
        read: impl FnOnce(&'a Item) -> Option<T>,
    ) -> Result<Option<T>> {
        let wrong =
            || self.fault(key, format_args!("{key:?} must be {wanted}"), "Correct that line.");
        self.items.get(key).map(|item| read(item).ok_or_else(wrong)).transpose()
    }

    pub fn text(&self, key: &str) -> Result<Option<&'a str>> {
        self.typed(key, "a text in quotes", Item::as_str)
    }

    pub fn texts(&self, key: &str) -> Result<Vec<String>> {
        let read = |item: &Item| match item.as_array() {
            Some(list) => list.iter().map(|value| value.as_str().map(str::to_owned)).collect(),
            None => item.as_str().map(|one| vec![one.to_owned()]),
        };
        Ok(self.typed(key, "a list of texts in quotes", read)?.unwrap_or_default())
    }

    pub fn table(&self, key: &str) -> Result<Option<Self>> {
        let items = self.typed(key, "a table, such as [wikis.docs]", Item::as_table_like)?;
        Ok(items.map(|items| Self { source: self.source, items }))
    }
}
