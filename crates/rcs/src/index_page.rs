//! `index.md`, the generated list of all pages.

use std::fs::{OpenOptions, Permissions};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use wikismith_folder::files::open;
use wikismith_folder::{FolderStore, Lock};
use wikismith_markup::markdown::escape;
use wikismith_wiki::{Catalog, Deadline, Entry, Error, Result, digest};

use crate::front_matter::{category_of, timestamp};
use crate::names::file_name;
use wikismith_wiki::paths;

const HEADING: &str = "# Wiki Index";

/// The text of an index of `pages`, in a wiki that has `total`.
pub fn render_index(pages: &[Arc<Entry>], total: usize) -> String {
    let mut lines: Vec<_> =
        pages.iter().map(|page| (category_of(page), file_name(page.id.as_str()), page)).collect();
    lines.sort_unstable_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
    let now = timestamp(jiff::Timestamp::now());
    let mut text = format!("{HEADING}\n\n> {total} pages | Last updated: {now}\n");
    for category in lines.chunk_by(|a, b| a.0 == b.0) {
        text.extend(["\n## ", &escape(category[0].0), "\n\n"]);
        for (_, file, page) in category {
            let (title, summary) = (escape(&page.title), escape(&page.summary));
            let dash = if summary.is_empty() { "" } else { " — " };
            text.extend(["- [", &title, "](", &paths::encode(file), ")", dash, &summary, "\n"]);
        }
    }
    text
}

/// Rebuilds `index.md` now. Returns the number of pages.
pub(crate) fn write(store: &FolderStore, catalog: &Catalog) -> Result<usize> {
    // The pages are listed under the lock, so an older list never replaces a newer one.
    let lock = store.state().lock("index", &Deadline::after(store.options().lock_wait))?;
    let pages: Vec<_> = catalog.pages()?.entries().cloned().collect();
    let text = render_index(&pages, pages.len());
    let path = store.path().join("index.md");
    let written = keep_if_foreign(&path, &store.state().path, &lock)
        .and_then(|permissions| lock.stage(text.as_bytes(), permissions)?.rename_to(&path));
    written.map(|()| pages.len()).map_err(|cause| Error::io("write index.md", &cause))
}

/// An `index.md` that someone wrote by hand is copied to `state` before it is replaced.
fn keep_if_foreign(path: &Path, state: &Path, lock: &Lock) -> io::Result<Option<Permissions>> {
    if !path.symlink_metadata().is_ok_and(|found| found.is_file()) {
        return Ok(None);
    }
    let (file, mut bytes) = (open(path, OpenOptions::new().read(true))?, Vec::new());
    let permissions = file.metadata()?.permissions();
    (&file).take(64).read_to_end(&mut bytes)?;
    let start = String::from_utf8_lossy(&bytes).replace('\r', "");
    if !start.starts_with(&format!("{HEADING}\n\n> ")) {
        (&file).read_to_end(&mut bytes)?;
        let copy = state.join(format!("replaced-index-{}.md", digest(&bytes)));
        lock.stage(&bytes, Some(permissions.clone()))?.rename_to(&copy)?;
        tracing::warn!("index.md is generated; the one that was there is now {}", copy.display());
    }
    Ok(Some(permissions))
}
