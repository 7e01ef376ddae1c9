//! Reading a settings file. Each fault is told with the file and the line.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::{IgnoredAny, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use wikismith_wiki::{Error, Hint, Result};

const FILE_BYTES: u64 = 1 << 20;

/// A text in the file, with its place.
pub(super) type Text = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Top {
    default: Option<Text>,
    #[serde(default, rename = "wikis")]
    _wikis: std::collections::BTreeMap<String, IgnoredAny>,
}

/// One `[wikis.NAME]`, which is read once it is known of which kind it is.
pub(super) struct WikiTable<'a> {
    pub name: Text,
    pub keys: Spanned<DeValue<'a>>,
}

impl WikiTable<'_> {
    /// The place of a key, if the table has it.
    pub fn find(&self, key: &str) -> Option<Range<usize>> {
        self.keys.get_ref().get(key).map(Spanned::span)
    }
}

pub(super) struct SettingsFile {
    pub path: PathBuf,
    text: String,
}

impl SettingsFile {
    pub fn read(path: &Path) -> Result<Self> {
        let unreadable = |cause: &dyn std::fmt::Display| {
            let message = format!("Cannot read {}: {cause}", path.display());
            Error::invalid(message, "Name a TOML file that is saved as UTF-8.")
        };
        if path.metadata().is_ok_and(|file| !file.is_file() || file.len() > FILE_BYTES) {
            return Err(unreadable(&"it is no file of up to 1 MiB"));
        }
        Ok(Self {
            path: path.to_owned(),
            text: std::fs::read_to_string(path).map_err(|cause| unreadable(&cause))?,
        })
    }

    /// Its `default`, and its wikis in the order of the file.
    pub fn contents(&self) -> Result<(Option<Text>, Vec<WikiTable<'_>>)> {
        let table = DeTable::parse(&self.text).map_err(|fault| self.toml_fault(&fault))?;
        let top = Top::deserialize(table.clone().into_deserializer())
            .map_err(|fault| self.toml_fault(&fault))?;
        let listed = table
            .get_ref()
            .get("wikis")
            .and_then(|wikis| wikis.get_ref().as_table())
            .into_iter()
            .flatten();
        let mut wikis: Vec<_> = listed
            .map(|(name, keys)| WikiTable {
                name: Spanned::new(name.span(), name.get_ref().to_string()),
                keys: keys.clone(),
            })
            .collect();
        wikis.sort_by_key(|wiki| wiki.name.span().start);
        Ok((top.default, wikis))
    }

    pub fn keys<'a, T: Deserialize<'a>>(&self, table: &WikiTable<'a>) -> Result<T> {
        T::deserialize(table.keys.clone().into_deserializer())
            .map_err(|fault| self.toml_fault(&fault))
    }

    /// What `parse` makes of a text.
    pub fn parsed<T>(&self, text: &Text, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        parse(text.get_ref().trim())
            .map_err(|fault| self.fault(text.span(), &fault.message, fault.hint))
    }

    /// The same for a key that may be left out.
    pub fn optional<T>(
        &self,
        text: Option<&Text>,
        parse: impl FnOnce(&str) -> Result<T>,
    ) -> Result<Option<T>> {
        text.map(|text| self.parsed(text, parse)).transpose()
    }

    /// Such as `wikismith.toml:3`.
    pub fn place(&self, span: Range<usize>) -> String {
        let lines_before = self.text.bytes().take(span.start).filter(|byte| *byte == b'\n').count();
        format!("{}:{}", self.path.display(), lines_before + 1)
    }

    pub fn fault(&self, span: Range<usize>, message: &str, hint: impl Into<Hint>) -> Error {
        Error::invalid(format!("{}: {message}", self.place(span)), hint)
    }

    /// Neither the line nor a value of the wrong type is quoted, since it may be a secret.
    fn toml_fault(&self, fault: &toml::de::Error) -> Error {
        let wanted = fault
            .message()
            .strip_prefix("invalid type")
            .and_then(|rest| rest.rsplit_once(", expected "));
        let message = wanted
            .map_or(fault.message().to_owned(), |(_, wanted)| format!("this must be {wanted}"));
        // For an unknown key, the message quotes that key and then those that are known.
        let mut quoted =
            message.split('`').skip(1).step_by(2).filter(|_| message.starts_with("unknown"));
        let advice = quoted.next().map(|given| did_you_mean(given, quoted)).unwrap_or_default();
        let hint = advice + "Correct that line of TOML.";
        self.fault(fault.span().unwrap_or_default(), &message, hint)
    }
}

/// "Did you mean …? ", if one of `known` is close to `given`.
pub(super) fn did_you_mean<S: AsRef<str>>(
    given: &str,
    known: impl IntoIterator<Item = S>,
) -> String {
    let given = given.to_lowercase();
    let distance = |name: &S| strsim::damerau_levenshtein(&given, &name.as_ref().to_lowercase());
    let close = known
        .into_iter()
        .min_by_key(distance)
        .filter(|name| distance(name) <= 2.max(given.len() / 3));
    close.map(|name| format!("Did you mean {:?}? ", name.as_ref())).unwrap_or_default()
}
