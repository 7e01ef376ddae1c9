//! Moving a folder, with its pages and its other files.

use std::collections::{HashMap, HashSet};

use super::move_page::Moved;
use crate::change::{Change, ChangeSet, FileChange, Note};
use crate::error::{Error, ErrorKind, Result};
use crate::hint::Hint;
use crate::links::paths;
use crate::links::relocations::Relocations;
use crate::names::{FilePath, PageId, Space, Version};
use crate::page::PageRef;
use crate::store::Provider;
use crate::text::digest;
use crate::version::ExpectedVersion;
use crate::wiki::Wiki;
use crate::write::Mode;

impl Wiki {
    /// Moves all that lies in `from` into `to`, which may exist. The version that is expected, and
    /// that a dry run returns, stands for exactly the changes that the dry run showed.
    pub fn move_folder(
        &self,
        from: &Space,
        to: &Space,
        expected: &ExpectedVersion,
        is_dry_run: bool,
    ) -> Result<Moved> {
        self.permissions.check_writable()?;
        if !self.capabilities().spaces || self.capabilities().moves != Provider::Catalog {
            return Err(Error::unsupported("move a folder").with_hint("Move its pages one by one."));
        } else if paths::inside(from.as_str(), to.as_str()).is_some() {
            let message = "A folder cannot move into itself, and the wiki's top cannot move";
            return Err(Error::invalid(message, "Name a folder, and a place outside it."));
        }
        self.backend.names.check_space(from)?;
        self.backend.names.check_space(to)?;
        self.backend.store.refresh()?;
        let note = Note::new("move", None, || format!("Move {from}/ to {to}/"));
        let mut done = self.write(Mode::of(is_dry_run, &note), None, || {
            let files = HashMap::from([(from.to_string(), to.to_string())]);
            let moved = Relocations { files, ..Relocations::default() };
            let (changes, notices) = self.follow_moves(self.renames(from, to)?, &moved)?;
            let version = version_of(&changes);
            check_plan(expected, &version)?;
            Ok((changes, (version, notices)))
        })?;
        let (version, notices) = done.planned.clone();
        done.notice.extend(notices);
        Ok(Moved::new(PageId::new(format!("{to}/"))?, is_dry_run.then_some(version), done))
    }

    fn renames(&self, from: &Space, to: &Space) -> Result<ChangeSet> {
        let new_path = |old: &str| to.join(paths::inside(from.as_str(), old).unwrap_or(old));
        let catalog = self.backend.catalog()?;
        let mut entries: Vec<_> =
            catalog.pages()?.entries().filter(|page| from.contains(&page.id)).cloned().collect();
        entries.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        let mut changes = ChangeSet::default();
        for entry in &entries {
            let page = self.read(&entry.id)?;
            let id = self.backend.names.parse_id(&new_path(&entry.path))?;
            if self.read_if_there(&id)?.is_some() {
                return Err(Error::already_exists(&id));
            }
            let (to, text) = (PageRef { id, title: page.title.clone() }, page.text.clone());
            changes.push(Change::Rename { page, to, text });
        }
        let of_pages: HashSet<&String> = entries.iter().map(|entry| &entry.path).collect();
        let mut files = self.backend.store.list_files(from.as_str())?;
        files.sort_unstable();
        for file in files.iter().filter(|file| !of_pages.contains(file)) {
            changes.push_file(FileChange::Move {
                from: FilePath::new(file)?,
                to: FilePath::new(new_path(file))?,
            });
        }
        if changes.is_empty() {
            let message = format!("The wiki has no folder {:?}, or it is empty", from.as_str());
            return Err(Error::new(
                ErrorKind::NotFound,
                message,
                "List the pages to see their folders.",
            ));
        }
        Ok(changes)
    }
}

fn version_of(changes: &ChangeSet) -> Version {
    let versions =
        changes.changes().iter().filter_map(Change::old).map(|page| page.version.as_str());
    Version::new(digest(changes.diff() + &versions.collect::<String>()))
}

fn check_plan(expected: &ExpectedVersion, now: &Version) -> Result<()> {
    if expected.to_text().is_none_or(|version| version == now.as_str()) {
        return Ok(());
    }
    let message = "the move would now make other changes than that version stands for";
    let hint = "Nothing was written. Repeat the call with {dry_run}, and pass its `version` as {expected_version}.";
    Err(Error::new(ErrorKind::VersionConflict, message, Hint::Naming(hint)))
}
