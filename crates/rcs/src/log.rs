//! `log.md`, which is only ever appended to.

use std::fs::OpenOptions;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use wikismith_folder::FileAccess;
use wikismith_folder::files::{if_found, open, open_or_create};
use wikismith_markup::lines::one_line;
use wikismith_wiki::{Error, PageId, Result};

use crate::front_matter::timestamp;
use crate::names::{file_name, parse_id};

const TAIL_BYTES: u64 = 1 << 20;

pub(crate) struct Log(PathBuf);

impl Log {
    pub fn of_wiki(folder: &Path) -> Self {
        Self(folder.join("log.md"))
    }

    /// Logs one write under each operation and summary of `entries`. The write has been made, so a
    /// failure here does not fail the call.
    pub fn add<'a>(&self, pages: impl IntoIterator<Item = &'a PageId>, entries: &[(&str, &str)]) {
        let pages: Vec<String> = pages.into_iter().map(|id| file_name(id.as_str())).collect();
        let (pages, time) =
            (one_line(&pages.join(", "), usize::MAX), timestamp(jiff::Timestamp::now()));
        let entries = entries.iter().map(|(operation, summary)| {
            let summary = one_line(summary, usize::MAX);
            format!("## [{time}] {operation}\n- **Pages:** {pages}\n- **Summary:** {summary}\n\n")
        });
        if let Err(cause) = self.append(&entries.collect::<String>()) {
            tracing::warn!("cannot append to log.md: {cause}");
        }
    }

    /// The ids of the pages that the end of the log shows as deleted after `since`.
    pub fn deleted_since(&self, since: jiff::Timestamp) -> Result<Vec<PageId>> {
        let mut tail = Vec::new();
        let read = open(&self.0, OpenOptions::new().read(true)).and_then(|mut file| {
            file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
            file.read_to_end(&mut tail)
        });
        if_found(read).map_err(|cause| Error::io("read log.md", &cause))?;
        let deletion = |entry: &str| {
            let (time, rest) = entry.split_once("] delete\n- **Pages:** ")?;
            (time.parse::<jiff::Timestamp>().ok()? > since)
                .then_some(parse_id(rest.lines().next()?).ok()?)
        };
        Ok(String::from_utf8_lossy(&tail).split("\n## [").filter_map(deletion).collect())
    }

    fn append(&self, entry: &str) -> io::Result<()> {
        let access = FileAccess::Shared(self.0.parent().unwrap_or(&self.0));
        let mut file = open_or_create(&self.0, OpenOptions::new().read(true).append(true), access)?;
        let mut last = [0];
        let lead = if file.metadata()?.len() == 0 {
            "# Wiki Log\n\n"
        } else {
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut last)?;
            if last == *b"\n" { "" } else { "\n\n" }
        };
        // One call, so that entries of several processes do not mix.
        file.write_all([lead, entry].concat().as_bytes())
    }
}
