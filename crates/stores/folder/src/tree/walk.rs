//! Listing the files of the wiki's folder.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::LazyLock;

use parking_lot::Mutex;
use rayon::prelude::*;
use wikismith_wiki::{Error, PageId, Result};

use super::Tree;
use super::listing::{Entry, list};
use crate::files::if_found;
use crate::paths::join;

/// Is told of each folder before it is read, by its whole path and by its path in the wiki.
type Entering<'a> = &'a (dyn Fn(&Path, &str) + Sync);

impl Tree {
    /// What `describe` makes of each page's id and file.
    pub fn pages<T: Send>(
        &self,
        describe: impl Fn(PageId, &Entry<'_>) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.survey(&|_, _| {}, &|_, _| {}, |id, _, file| describe(id, file))
    }

    /// The same with each page's path, and `on_file` is told of each file and symbolic link, page or not.
    pub fn survey<T: Send>(
        &self,
        entering: Entering<'_>,
        on_file: &(dyn Fn(&str, &Entry<'_>) + Sync),
        describe: impl Fn(PageId, &str, &Entry<'_>) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.ignored.iter().for_each(|ignored| ignored.forget_tracked());
        let page = |path: &str, file: &Entry<'_>| {
            on_file(path, file);
            if file.is_symlink() {
                self.linked_file(path)?;
            } else if !file.is_file() {
                return None;
            }
            Some(describe(self.page_of(path)?, path, file))
        };
        self.walk("", entering, &page, true)
    }

    /// The paths of `folder` and of the folders below it, without the hidden and the ignored.
    pub fn folders(&self, folder: &str) -> Result<BTreeSet<String>> {
        let found = Mutex::new(BTreeSet::new());
        let note = |_: &Path, folder: &str| found.lock().extend([folder.to_owned()]);
        self.walk(folder, &note, &|_, _| None::<()>, false)?;
        Ok(found.into_inner())
    }

    /// The paths of all files in `folder` and below it. A link may lead to one that git ignores.
    pub fn files(&self, folder: &str) -> Result<Vec<String>> {
        self.walk(folder, &|_, _| {}, &|path, _| Some(path.to_owned()), false)
    }

    /// Hidden and ignored folders are left out.
    fn walk<T: Send>(
        &self,
        folder: &str,
        entering: Entering<'_>,
        describe: &(impl Fn(&str, &Entry<'_>) -> Option<T> + Sync),
        skips_ignored_files: bool,
    ) -> Result<Vec<T>> {
        let path = self.path.join(folder);
        entering(&path, folder);
        // Finding the patterns takes a look into each folder above, which not every folder needs.
        let ignored = LazyLock::new(|| self.ignored.as_ref().map(|all| all.in_folder(folder)));
        let is_ignored = |path: &str, is_folder| {
            ignored.as_ref().is_some_and(|ignored| ignored.has(path, is_folder))
        };
        let listing = list(&path, |entry| {
            let path = if folder.is_empty() {
                Cow::from(entry.name)
            } else {
                join(folder, entry.name).into()
            };
            describe(&path, entry).filter(|_| !skips_ignored_files || !is_ignored(&path, false))
        });
        let (mut found, names) = match if_found(listing) {
            Ok(listing) => listing.unwrap_or_default(),
            // Another user's folder holds no pages for this one. Any other failure may pass.
            Err(cause) if !folder.is_empty() && cause.kind() == io::ErrorKind::PermissionDenied => {
                tracing::warn!("cannot list {}: {cause}", path.display());
                Default::default()
            }
            Err(cause) => return Err(Error::io(format_args!("list {}", path.display()), &cause)),
        };
        let visible = names.iter().filter(|name| !name.starts_with('.'));
        let subfolders = visible.map(|name| join(folder, name));
        let subfolders: Vec<String> = subfolders.filter(|path| !is_ignored(path, true)).collect();
        let below = subfolders
            .par_iter()
            .map(|folder| self.walk(folder, entering, describe, skips_ignored_files));
        found.extend(below.collect::<Result<Vec<_>>>()?.into_iter().flatten());
        Ok(found)
    }
}
