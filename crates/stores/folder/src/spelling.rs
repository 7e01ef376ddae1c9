//! How a name is spelled on a disk that ignores letter case, as those of macOS and Windows do.
//!
//! A path is taken to exist only in the folder's own spelling, so every disk behaves alike.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use unicode_normalization::UnicodeNormalization;
use wikismith_wiki::Stamp;

use crate::stamp::{settled_stamp, stamp};

/// A folder's names, by their folded form.
type Names = HashMap<String, Vec<String>>;

#[derive(Default)]
pub(crate) struct Spellings(Mutex<HashMap<PathBuf, (Stamp, Arc<Names>)>>);

fn fold(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

fn swap_case(name: &str) -> String {
    let swap = |c: char| {
        if c.is_ascii_lowercase() { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() }
    };
    name.chars().map(swap).collect()
}

impl Spellings {
    /// `path`, with each part that exists below `top` spelled as its folder lists it.
    pub fn of(&self, top: &Path, path: &str) -> String {
        let first = path.split('/').next().unwrap_or_default();
        // On most disks this one look shows that case matters, or that there is nothing to respell.
        if top.join(swap_case(first)).symlink_metadata().is_err() {
            return path.to_owned();
        }
        let (mut folder, mut parts) = (top.to_owned(), Vec::new());
        for name in path.split('/') {
            let names =
                folder.join(name).symlink_metadata().ok().and_then(|_| self.names_in(&folder));
            let alike = names.as_ref().and_then(|names| names.get(&fold(name)));
            let other = alike.filter(|alike| alike.iter().all(|listed| listed != name));
            parts.push(
                other.and_then(|alike| alike.first()).map_or(name, String::as_str).to_owned(),
            );
            folder.push(name);
        }
        parts.join("/")
    }

    fn names_in(&self, folder: &Path) -> Option<Arc<Names>> {
        let (started, state) = (SystemTime::now(), folder.metadata().ok()?);
        if let Some((_, names)) =
            self.0.lock().get(folder).filter(|(known, _)| *known == stamp(&state))
        {
            return Some(Arc::clone(names));
        }
        let mut names = Names::new();
        for name in fs::read_dir(folder)
            .ok()?
            .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
        {
            names.entry(fold(&name)).or_default().push(name);
        }
        let names = Arc::new(names);
        self.0
            .lock()
            .insert(folder.to_owned(), (settled_stamp(&state, started), Arc::clone(&names)));
        Some(names)
    }
}
