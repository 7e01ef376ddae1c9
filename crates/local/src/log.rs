//! `log.md`, which is only ever appended to.

use std::fs::OpenOptions;
use std::io::{self, Read, Seek, SeekFrom, Write};

use wikismith_markup::lines::one_line;
use wikismith_wiki::PageId;

use crate::state::open;
use crate::{LocalStore, file_name, timestamp};

impl LocalStore {
    /// The write that is logged has been made, so a failure here does not fail the call.
    pub fn log(&self, operation: &str, pages: &[&PageId], summary: &str) {
        let pages: Vec<String> = pages.iter().map(|id| file_name(id.as_str())).collect();
        let (pages, summary) =
            (one_line(&pages.join(", "), usize::MAX), one_line(summary, usize::MAX));
        let time = timestamp(jiff::Timestamp::now());
        if let Err(cause) = self.append_to_log(&format!(
            "## [{time}] {operation}\n- **Pages:** {pages}\n- **Summary:** {summary}\n\n"
        )) {
            tracing::warn!("cannot append to log.md: {cause}");
        }
    }

    fn append_to_log(&self, entry: &str) -> io::Result<()> {
        let mut file = open(
            &self.folder.path.join("log.md"),
            OpenOptions::new().read(true).append(true).create(true),
        )?;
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
