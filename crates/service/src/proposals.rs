//! The writes that wait for approval, in the user's state folder, for one project.
//!
//! Each has a small file that says what it is and what became of it, in `open/` or `closed/`, and
//! a file in `texts/` with all that it would write.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wikismith_folder::files::if_found;
use wikismith_markup::lines::one_line;
use wikismith_wiki::{
    Deadline, Error, ErrorKind, PageId, Pause, Proposed, Result, WRITE_TIMEOUT, digest,
};

use crate::settings::state_folder;

const FORMAT: u32 = 1;
const LOCK_PAUSE: Pause =
    Pause::Doubling { first: Duration::from_millis(1), longest: Duration::from_millis(50) };

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Open,
    Approved,
    Rejected,
    /// What it changes was changed by someone else first.
    Stale,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Proposal {
    format: u32,
    pub id: String,
    pub date: Timestamp,
    pub author: String,
    pub message: String,
    pub undoes: Vec<String>,
    pub wiki: String,
    /// The wiki's path or address. A name alone could come to mean another wiki.
    pub location: String,
    /// The proposer's `--only-pages`, which holds at the approval too.
    pub only_pages: Vec<String>,
    pub pages: Vec<PageId>,
    pub state: State,
    pub reviewer: Option<String>,
    pub reason: Option<String>,
    /// The change that its approval has made.
    pub change: Option<String>,
}

impl Proposal {
    pub(crate) fn new(
        held: &wikismith_wiki::Held,
        author: String,
        location: String,
        only_pages: Vec<String>,
    ) -> Self {
        let date = Timestamp::now();
        Self {
            format: FORMAT,
            id: format!("p-{}", &digest(format!("{date} {} {author}", std::process::id()))[..10]),
            date,
            author,
            message: held.note.message().to_owned(),
            undoes: held.note.undoes().iter().map(ToString::to_string).collect(),
            wiki: held.wiki.to_string(),
            location,
            only_pages,
            pages: held.proposed.names(),
            state: State::Open,
            reviewer: None,
            reason: None,
            change: None,
        }
    }
}

pub struct Proposals(PathBuf);

impl Proposals {
    pub fn of_project(root: &Path) -> Result<Self> {
        Ok(Self(
            state_folder()?.join("proposals").join(digest(root.as_os_str().as_encoded_bytes())),
        ))
    }

    fn path(&self, folder: &str, id: &str) -> PathBuf {
        self.0.join(folder).join(format!("{id}.json"))
    }

    fn failed(&self, action: &'static str) -> impl Fn(io::Error) -> Error {
        move |cause| {
            Error::io(format_args!("{action} the proposals in {}", self.0.display()), &cause)
        }
    }

    fn read<T: DeserializeOwned>(&self, path: &Path) -> Result<Option<T>> {
        let bytes = if_found(fs::read(path)).map_err(self.failed("read"))?;
        bytes.map(|bytes| serde_json::from_slice(&bytes).map_err(|_| unreadable(path))).transpose()
    }

    fn read_proposal(&self, path: &Path) -> Result<Option<Proposal>> {
        match self.read::<Proposal>(path)? {
            Some(proposal) if proposal.format > FORMAT => Err(unreadable(path)),
            proposal => Ok(proposal),
        }
    }

    /// The file is private to the user, and is there whole or not at all.
    fn write(&self, path: &Path, value: &impl Serialize) -> Result<()> {
        let write = || {
            let folder = path.parent().unwrap_or(path);
            fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
            file.write_all(&serde_json::to_vec(value)?)?;
            file.as_file().sync_all()?;
            file.persist(path)?;
            wikismith_folder::files::sync_parent(path)
        };
        write().map_err(self.failed("write"))
    }

    pub(crate) fn add(&self, proposal: &Proposal, proposed: &Proposed) -> Result<()> {
        self.write(&self.path("texts", &proposal.id), proposed)?;
        self.write(&self.path("open", &proposal.id), proposal)
    }

    /// A crash may leave it in both folders, and then it counts as closed.
    pub(crate) fn close(&self, proposal: &Proposal) -> Result<()> {
        self.write(&self.path("closed", &proposal.id), proposal)?;
        fs::remove_file(self.path("open", &proposal.id)).map_err(self.failed("write"))
    }

    /// `None` for an id that no proposal has.
    pub(crate) fn find(&self, id: &str) -> Result<Option<Proposal>> {
        let id = id.trim();
        if !id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            return Ok(None);
        }
        // It may be closed between two looks, so the folder that it goes to is looked at again.
        ["closed", "open", "closed"]
            .into_iter()
            .find_map(|folder| self.read_proposal(&self.path(folder, id)).transpose())
            .transpose()
    }

    pub fn texts(&self, proposal: &Proposal) -> Result<Proposed> {
        let path = self.path("texts", &proposal.id);
        self.read(&path)?.ok_or_else(|| unreadable(&path))
    }

    /// Newest first.
    pub(crate) fn list(&self, with_closed: bool) -> Result<Vec<Proposal>> {
        let mut found = Vec::new();
        for folder in ["open"].into_iter().chain(with_closed.then_some("closed")) {
            for file in if_found(fs::read_dir(self.0.join(folder)))
                .map_err(self.failed("list"))?
                .into_iter()
                .flatten()
            {
                let proposal = self.read_proposal(&file.map_err(self.failed("list"))?.path())?;
                found.extend(proposal.filter(|proposal| {
                    folder == "closed" || !self.path("closed", &proposal.id).exists()
                }));
            }
        }
        found.sort_by(|a, b| (b.date, &b.id).cmp(&(a.date, &a.id)));
        found.dedup_by(|a, b| a.id == b.id);
        Ok(found)
    }

    /// Held while a proposal is decided, so that two reviewers cannot both decide it.
    pub(crate) fn lock(&self) -> Result<File> {
        let file = File::options()
            .create(true)
            .append(true)
            .open(self.0.join("lock"))
            .map_err(self.failed("lock"))?;
        let locked = Deadline::after(WRITE_TIMEOUT).lock(file, self.0.display(), LOCK_PAUSE)?;
        locked.ok_or_else(|| {
            Error::new(
                ErrorKind::Locked,
                "Someone else is deciding a proposal",
                "Retry in a moment.",
            )
        })
    }
}

pub(crate) fn not_found(id: &str) -> Error {
    let message = format!("This project has no proposal {:?}", one_line(id, 80));
    Error::new(ErrorKind::NotFound, message, "List the proposals, and use an id from the list.")
}

fn unreadable(path: &Path) -> Error {
    let message = format!("{} is damaged, or is from a newer Wikismith", path.display());
    Error::new(ErrorKind::Unsupported, message, "Upgrade Wikismith, or move that file away.")
}
