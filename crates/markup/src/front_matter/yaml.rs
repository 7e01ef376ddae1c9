//! Front matter as YAML.

use std::fmt;

use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{Key, Metadata};
use crate::lines::one_line;

/// The parser's default budgets stop alias bombs and deep nesting.
pub(super) fn read(lines: &str) -> Result<Metadata, String> {
    match serde_saphyr::from_str::<Option<Document>>(lines) {
        Ok(document) => Ok(document.map(|document| document.0).unwrap_or_default()),
        Err(error) => Err(one_line(&error.without_snippet().to_string(), 160)),
    }
}

struct Document(Metadata);

impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(yaml: D) -> Result<Self, D::Error> {
        yaml.deserialize_map(Self(Metadata::default()))
    }
}

impl<'de> Visitor<'de> for Document {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("lines of `key: value`")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(name) = map.next_key::<String>()? {
            match Key::parse(&name) {
                Some(key) if key.is_list() => self.0.put(key, map.next_value::<List>()?.0),
                // Asking for a string keeps `1.10` and `no` as they are written.
                Some(key) => {
                    self.0.put(key, map.next_value::<Option<String>>()?.into_iter().collect())
                }
                None => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(self)
    }
}

/// A list, or a single value in place of one.
struct List(Vec<String>);

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(yaml: D) -> Result<Self, D::Error> {
        yaml.deserialize_any(Self(Vec::new()))
    }
}

macro_rules! visit_single {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E>(self, value: $type) -> Result<Self, E> {
            Ok(Self(vec![value.to_string()]))
        }
    )*};
}

impl<'de> Visitor<'de> for List {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of words")
    }

    visit_single!(visit_str: &str, visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element::<Option<String>>()? {
            self.0.extend(item);
        }
        Ok(self)
    }
}
