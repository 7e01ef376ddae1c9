//! Finding what the user's state folder keeps for a project, whatever its path has become.
//!
//! Each entry is named after the path that it was made for, and its `project.json` says which
//! folder that was. So it follows a renamed project, and a new one at the old path starts afresh.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use wikismith_wiki::digest;

use crate::identity::Identity;

const FILE: &str = "project.json";
const FORMAT: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
struct Owner {
    format: u32,
    /// That of the project's folder.
    identity: Identity,
    /// The names on the way from there down to the folder that the entry is for.
    below: Vec<String>,
    first_path: String,
}

impl Owner {
    fn read(entry: &Path) -> Option<Self> {
        let owner: Self = serde_json::from_slice(&fs::read(entry.join(FILE)).ok()?).ok()?;
        (owner.format == FORMAT).then_some(owner)
    }

    /// The identity of the folder that stands above `folder` where the project stood.
    fn rival(&self, folder: &Path) -> Option<Identity> {
        let project = folder.ancestors().nth(self.below.len())?;
        Identity::of(project).filter(|_| names_below(project, folder) == self.below)
    }
}

fn names_below(project: &Path, folder: &Path) -> Vec<String> {
    let below = folder.strip_prefix(project).into_iter().flatten();
    below.map(|name| name.to_string_lossy().into_owned()).collect()
}

/// Whether `entry` was made for another project than the one that `folder` now lies in.
pub(crate) fn is_of_another(entry: &Path, folder: &Path) -> bool {
    Owner::read(entry)
        .is_some_and(|owner| owner.rival(folder).is_some_and(|now| !owner.identity.may_be(now)))
}

/// The entry for one folder of a project. It need not exist yet.
#[derive(Debug, Clone)]
pub struct ProjectState {
    pub path: PathBuf,
    project: PathBuf,
    folder: PathBuf,
}

impl ProjectState {
    /// `usual` is the entry that is named after `folder`, which is `project` or lies in it.
    pub fn find(usual: PathBuf, project: &Path, folder: &Path) -> Self {
        let is_taken = is_of_another(&usual, folder);
        let is_its_own = |entry: &PathBuf| {
            Owner::read(entry).is_some_and(|owner| {
                owner.rival(folder).is_some_and(|now| owner.identity.is_surely(now))
            })
        };
        let moved = || {
            let entries = fs::read_dir(usual.parent()?).ok()?;
            entries.filter_map(|entry| Some(entry.ok()?.path())).find(is_its_own)
        };
        let second = || {
            let mut name = usual.clone().into_os_string();
            name.push(format!("-{}", digest(format!("{:?}", Identity::of(project)))));
            name.into()
        };
        let found = (is_taken || !usual.join(FILE).exists()).then(moved).flatten();
        let path = found.or_else(|| is_taken.then(second)).unwrap_or(usual);
        Self { path, project: project.to_owned(), folder: folder.to_owned() }
    }

    /// The path that the folder had when the entry was made.
    pub fn first_path(&self) -> Option<PathBuf> {
        Owner::read(&self.path).map(|owner| owner.first_path.into())
    }

    /// Notes in the entry, which must exist, whose it is, unless it says so already.
    pub fn claim(&self) -> io::Result<()> {
        if self.path.join(FILE).exists() { Ok(()) } else { self.take_over() }
    }

    pub(crate) fn take_over(&self) -> io::Result<()> {
        let Some(identity) = Identity::lasting(&self.project, true) else { return Ok(()) };
        let owner = Owner {
            format: FORMAT,
            identity,
            below: names_below(&self.project, &self.folder),
            first_path: self.folder.to_string_lossy().into_owned(),
        };
        let mut file = tempfile::NamedTempFile::new_in(&self.path)?;
        crate::ownership::adjust(file.as_file(), crate::FileAccess::Private(&self.path))?;
        file.write_all(&serde_json::to_vec(&owner)?)?;
        file.as_file().sync_all()?;
        Ok(file.persist(self.path.join(FILE)).map(drop)?)
    }
}
