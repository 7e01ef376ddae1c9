//! A wiki that is a folder, as a flag or a settings file names it.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use wikismith_flavours::Flavour;
use wikismith_wiki::{Error, Result};

use crate::config::file::{SettingsFile, Text, did_you_mean};
use crate::environment::real_folder;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table, such as [wikis.docs]")]
pub(super) struct FolderKeys {
    folder: Text,
    flavour: Option<Text>,
    ignore: Option<Patterns>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`ignore` must be a list of texts in quotes")]
enum Patterns {
    One(String),
    Several(Vec<String>),
}

#[derive(Debug, Clone)]
pub struct FolderEntry {
    /// It is canonical. A folder that is missing is an error only to those who use it.
    pub path: Result<PathBuf>,
    pub flavour: Option<Flavour>,
    pub ignore: Vec<String>,
    /// The project whose own file names it. Nothing outside that is read for it.
    pub project: Option<PathBuf>,
    /// The flag, or the file and line, that names it.
    pub place: String,
}

impl FolderEntry {
    pub fn of_flag(path: &Path) -> Result<Self> {
        let place = "--folder".to_owned();
        Ok(Self {
            path: Ok(existing(path, path, &place)?),
            flavour: None,
            ignore: Vec::new(),
            project: None,
            place,
        })
    }

    pub(super) fn read(file: &SettingsFile, keys: FolderKeys) -> Result<Self> {
        let place = file.place(keys.folder.span());
        Ok(Self {
            path: existing(&keys.path(file), Path::new(keys.folder.get_ref()), &place),
            flavour: file.optional(keys.flavour.as_ref(), flavour)?,
            ignore: match keys.ignore {
                None => Vec::new(),
                Some(Patterns::One(pattern)) => vec![pattern],
                Some(Patterns::Several(patterns)) => patterns,
            },
            project: None,
            place,
        })
    }
}

impl FolderKeys {
    /// A relative path starts at the file's own folder. One that was written on Windows means the
    /// same folders everywhere.
    pub fn path(&self, file: &SettingsFile) -> PathBuf {
        let given = self.folder.get_ref().trim().replace('\\', "/");
        let in_home = given.strip_prefix("~/").and_then(|rest| Some(dirs::home_dir()?.join(rest)));
        in_home.unwrap_or_else(|| file.path.with_file_name("").join(given))
    }
}

pub(super) fn flavour(name: &str) -> Result<Flavour> {
    name.parse().map_err(|unknown| {
        let hint = did_you_mean(name, Flavour::ALL.map(Flavour::name))
            + "Leave the key out to have the flavour found.";
        Error::invalid(format!("{unknown}"), hint)
    })
}

fn existing(path: &Path, as_given: &Path, place: &str) -> Result<PathBuf> {
    real_folder(path).map_err(|cause| {
        let hint = near_spelling(path) + "Name a folder that exists.";
        Error::invalid(format!("{place}: {as_given:?} is not a folder: {cause}"), hint)
    })
}

/// Advice on the first part of `path` that is missing.
fn near_spelling(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or_default();
    let Some(missing) = path.ancestors().take_while(|folder| !folder.exists()).last() else {
        return String::new();
    };
    let beside =
        missing.parent().and_then(|parent| parent.read_dir().ok()).into_iter().flatten().flatten();
    let names = beside
        .filter(|entry| entry.path().is_dir())
        .filter_map(|entry| entry.file_name().into_string().ok());
    did_you_mean(&missing.file_name().unwrap_or_default().to_string_lossy(), names)
}
