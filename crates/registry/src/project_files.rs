//! A project's files on disk, as the flavours read them.

use std::path::PathBuf;

use wikismith_flavours::ProjectFiles;
use wikismith_wiki::limits;

/// Holds the project's canonical root. No link is followed out of it.
pub struct OnDisk(pub PathBuf);

impl OnDisk {
    fn real(&self, path: &str) -> Option<PathBuf> {
        // Most of the files that a flavour asks for are missing, and one look shows that.
        let file = Some(self.0.join(path)).filter(|file| file.exists())?;
        file.canonicalize().ok().filter(|real| real.starts_with(&self.0))
    }
}

impl ProjectFiles for OnDisk {
    fn read(&self, path: &str) -> Option<String> {
        let is_text = |file: &PathBuf| {
            file.metadata().is_ok_and(|found| found.is_file() && found.len() <= limits::PAGE_BYTES)
        };
        std::fs::read_to_string(self.real(path).filter(is_text)?).ok()
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let entries =
            self.real(folder).and_then(|folder| folder.read_dir().ok()).into_iter().flatten();
        entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect()
    }

    fn exists(&self, path: &str) -> bool {
        self.real(path).is_some()
    }
}

/// The folders that hold the documents of the project at `root`, best first, from that root.
pub fn find_docs(root: &std::path::Path) -> Vec<String> {
    wikismith_flavours::find_docs(&OnDisk(root.to_owned()))
}
