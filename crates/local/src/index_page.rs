//! `index.md`, which is derived from the pages a moment after they change.

use std::fs::OpenOptions;
use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use wikismith_markup::markdown::escape;
use wikismith_wiki::{Entry, Error, Result, Search, Store, digest};

use crate::links::destination;
use crate::state::{Lock, open};
use crate::{LocalStore, file_name, timestamp};

const HEADING: &str = "# Wiki Index";
/// Long enough to cover a burst of writes with one rewrite.
const DELAY: Duration = Duration::from_millis(600);

/// The text of an index of `pages`, in a wiki that has `total`.
pub fn render_index(pages: &[Arc<Entry>], total: usize) -> String {
    let mut lines: Vec<_> = pages
        .iter()
        .map(|page| {
            (
                page.category.as_deref().unwrap_or(Search::DEFAULT_CATEGORY),
                file_name(&page.id),
                page,
            )
        })
        .collect();
    lines.sort_unstable_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
    let mut text = format!(
        "{HEADING}\n\n> {total} pages | Last updated: {}\n",
        timestamp(jiff::Timestamp::now())
    );
    for category in lines.chunk_by(|a, b| a.0 == b.0) {
        text.extend(["\n## ", &escape(category[0].0), "\n\n"]);
        for (_, file, page) in category {
            let dash = if page.summary.is_empty() { "" } else { " — " };
            text.extend([
                "- [",
                &escape(&page.title),
                "](",
                &destination(file),
                ")",
                dash,
                &escape(&page.summary),
                "\n",
            ]);
        }
    }
    text
}

#[derive(Default)]
pub(crate) struct IndexPage {
    is_stale: AtomicBool,
    /// Held while it is written, so that the process does not end in the middle.
    writing: Mutex<()>,
}

impl LocalStore {
    pub(crate) fn index_page_is_stale(&self) {
        if !self.index_page.is_stale.swap(true, Ordering::SeqCst) {
            let store = self.me.clone();
            std::thread::spawn(move || {
                std::thread::sleep(DELAY);
                if let Some(store) = store.upgrade() {
                    store.flush_index_page();
                    store.save_overview();
                }
            });
        }
    }

    pub(crate) fn flush_index_page(&self) {
        let _writing = self.index_page.writing.lock();
        // A wiki that was deleted meanwhile stays deleted.
        if self.index_page.is_stale.swap(false, Ordering::SeqCst)
            && self.folder.path.is_dir()
            && let Err(error) = self.write_index_page()
        {
            tracing::warn!("index.md is out of date until `wikismith refresh`: {error}");
        }
    }

    /// Rebuilds `index.md` now. Returns the number of pages.
    pub fn write_index_page(&self) -> Result<usize> {
        // The pages are listed under the lock, so an older list never replaces a newer one.
        let lock = self.state.lock("index", Instant::now() + self.options.lock_wait)?;
        let pages: Vec<_> = self.catalog()?.index().entries().cloned().collect();
        let text = render_index(&pages, pages.len());
        let write = || {
            let path = self.folder.path.join("index.md");
            let permissions = self.keep_foreign_index(&path, &lock)?;
            lock.stage(text.as_bytes(), permissions)?.rename_to(&path)
        };
        write().map(|()| pages.len()).map_err(|cause| Error::io("write index.md", &cause))
    }

    /// An `index.md` that someone wrote by hand is copied before it is replaced.
    fn keep_foreign_index(
        &self,
        path: &std::path::Path,
        lock: &Lock,
    ) -> std::io::Result<Option<std::fs::Permissions>> {
        if !path.symlink_metadata().is_ok_and(|found| found.is_file()) {
            return Ok(None);
        }
        let (file, mut bytes) = (open(path, OpenOptions::new().read(true))?, Vec::new());
        let permissions = file.metadata()?.permissions();
        (&file).take(64).read_to_end(&mut bytes)?;
        if !String::from_utf8_lossy(&bytes)
            .replace('\r', "")
            .starts_with(&format!("{HEADING}\n\n> "))
        {
            (&file).read_to_end(&mut bytes)?;
            let copy = self.state.path.join(format!("replaced-index-{}.md", digest(&bytes)));
            lock.stage(&bytes, Some(permissions.clone()))?.rename_to(&copy)?;
            tracing::warn!(
                "index.md is generated; the one that was there is now {}",
                copy.display()
            );
        }
        Ok(Some(permissions))
    }
}
