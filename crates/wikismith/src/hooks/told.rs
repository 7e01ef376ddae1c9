//! What an agent has been reminded of in a project, so that it hears each thing once.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use wikismith_settings::state_folder;
use wikismith_wiki::{Error, ErrorKind, Result, digest};

const FORMAT: u32 = 1;
const MOST_KEPT: usize = 2_000;

#[derive(Serialize, Deserialize)]
pub struct Told {
    format: u32,
    /// A digest of each, the oldest first.
    reminders: Vec<String>,
    #[serde(skip)]
    path: PathBuf,
}

impl Told {
    /// A file that is missing or damaged counts as empty, which costs one more reminder.
    pub fn of_project(root: &Path) -> Result<Self> {
        let path = state_folder()?
            .join("reminders")
            .join(digest(root.as_os_str().as_encoded_bytes()) + ".json");
        let kept =
            std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
        if kept.as_ref().is_some_and(|kept| kept.format > FORMAT) {
            let message = format!("{} is of a newer Wikismith", path.display());
            return Err(Error::new(
                ErrorKind::Unsupported,
                message,
                "Upgrade, or delete that file.",
            ));
        }
        Ok(Self {
            format: FORMAT,
            reminders: kept.map(|kept| kept.reminders).unwrap_or_default(),
            path,
        })
    }

    /// Returns whether it is new.
    pub fn add(&mut self, reminder: &str) -> bool {
        let reminder = digest(reminder);
        let is_new = !self.reminders.contains(&reminder);
        self.reminders.extend(is_new.then_some(reminder));
        is_new
    }

    pub fn save(mut self) -> Result<()> {
        self.reminders.drain(..self.reminders.len().saturating_sub(MOST_KEPT));
        let write = || -> io::Result<()> {
            let folder = self.path.parent().unwrap_or(&self.path);
            std::fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&serde_json::to_vec(&self)?)?;
            Ok(file.persist(&self.path).map(drop)?)
        };
        write().map_err(|cause| Error::io(format_args!("write {}", self.path.display()), &cause))
    }
}
