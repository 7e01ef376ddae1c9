//! The writes that wait for approval, in the user's state folder, for one project.
//!
//! Each has a small file that says what it is and what became of it, in `open/` or `closed/`, and
//! a file in `texts/` with all that it would write, and the request that made it.
//!
//! Internal to Wikismith.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wikismith_folder::ProjectState;
use wikismith_folder::files::if_found;
use wikismith_markup::lines::one_line;
use wikismith_wiki::{
    Author, ChangeId, Deadline, Error, ErrorKind, Pause, Person, Proposed, Result, WRITE_TIMEOUT,
    digest,
};

const FORMAT: u32 = 2;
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
    /// Only where a shared server knows the proposer by name.
    pub person: Option<Person>,
    pub message: String,
    undoes: Vec<ChangeId>,
    pub wiki: String,
    /// The project's folder, as `settings` has it. Format 1 has none.
    root: Option<String>,
    #[serde(flatten)]
    pub settings: ProposerSettings,
    /// The pages and files that it touches.
    pub pages: Vec<String>,
    pub state: State,
    /// Who has decided it, and when.
    pub reviewer: Option<String>,
    pub decided: Option<Timestamp>,
    pub reason: Option<String>,
    /// The change that its approval has made.
    pub change: Option<String>,
    /// An approval has begun, and may have saved it.
    #[serde(default)]
    pub may_be_saved: bool,
}

/// How the proposer has reached the wiki. All of it holds at the approval too, since the reviewer's
/// own settings may differ.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ProposerSettings {
    /// The wiki's path or address. A name alone could come to mean another wiki.
    pub location: String,
    pub only_pages: Vec<String>,
    /// Those of the proposer's token, which narrow them.
    pub token_pages: Vec<String>,
    /// Where the wikis lie that `only_pages` tells apart.
    pub tops: Vec<(String, String)>,
    /// This and `ignore` are for a folder.
    pub flavour: Option<String>,
    pub ignore: Vec<String>,
    /// Whether that folder held anything. If it is empty later on, it may only be away.
    pub had_files: bool,
}

/// All that a proposal would write.
#[derive(Serialize, Deserialize)]
pub struct Contents {
    #[serde(flatten)]
    pub proposed: Proposed,
    /// Format 1 has none.
    pub request: Option<Request>,
}

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub tool: String,
    /// With any file or page that the call has read.
    pub arguments: serde_json::Value,
}

pub struct Proposals {
    state: ProjectState,
    root: PathBuf,
}

impl Proposals {
    /// `state` is Wikismith's own folder for this user.
    pub fn of_project(state: &Path, root: &Path) -> Self {
        let usual = state.join("proposals").join(digest(root.as_os_str().as_encoded_bytes()));
        Self { state: ProjectState::find(usual, root, root), root: root.to_owned() }
    }

    /// The proposal with the paths that its wikis have now, if its project has been renamed.
    fn in_present_place(&self, mut proposal: Proposal) -> Proposal {
        let then = proposal.root.replace(self.root.to_string_lossy().into_owned());
        let Some(then) = then.map(PathBuf::from).or_else(|| self.state.first_path()) else {
            return proposal;
        };
        let ProposerSettings { location, tops, .. } = &mut proposal.settings;
        for path in
            tops.iter_mut().map(|(_, top)| top).chain([location]).filter(|_| then != self.root)
        {
            if let Ok(below) = Path::new(path).strip_prefix(&then) {
                *path = PathBuf::from_iter(self.root.iter().chain(below)).display().to_string();
            }
        }
        proposal
    }

    fn path(&self, folder: &str, id: &str) -> PathBuf {
        self.state.path.join(folder).join(format!("{id}.json"))
    }

    fn failed(&self, action: &'static str) -> impl Fn(io::Error) -> Error {
        move |cause| {
            Error::io(
                format_args!("{action} the proposals in {}", self.state.path.display()),
                &cause,
            )
        }
    }

    fn read<T: DeserializeOwned>(&self, path: &Path) -> Result<Option<T>> {
        let bytes = if_found(fs::read(path)).map_err(self.failed("read"))?;
        bytes.map(|bytes| serde_json::from_slice(&bytes).map_err(|_| unreadable(path))).transpose()
    }

    fn read_proposal(&self, path: &Path) -> Result<Option<Proposal>> {
        match self.read::<Proposal>(path)? {
            Some(proposal) if proposal.format > FORMAT => Err(unreadable(path)),
            proposal => Ok(proposal.map(|proposal| self.in_present_place(proposal))),
        }
    }

    /// The file is private to the user, and is there whole or not at all.
    fn write(&self, path: &Path, value: &impl Serialize) -> Result<()> {
        let write = || {
            let folder = path.parent().unwrap_or(path);
            fs::create_dir_all(folder)?;
            self.state.claim()?;
            let mut file = tempfile::NamedTempFile::new_in(&self.state.path)?;
            file.write_all(&serde_json::to_vec(value)?)?;
            file.as_file().sync_all()?;
            file.persist(path)?;
            wikismith_folder::files::sync_parent(path)
        };
        write().map_err(self.failed("write"))
    }

    /// Returns the new proposal's id.
    pub fn add(
        &self,
        author: &Author,
        wiki: String,
        settings: ProposerSettings,
        message: &str,
        contents: &Contents,
    ) -> Result<String> {
        let date = Timestamp::now();
        let proposal = Proposal {
            format: FORMAT,
            id: format!("p-{}", &digest(format!("{date} {} {author}", std::process::id()))[..10]),
            date,
            author: author.to_string(),
            person: author.person().cloned(),
            message: message.to_owned(),
            undoes: contents.proposed.undoes.clone(),
            wiki,
            root: Some(self.root.to_string_lossy().into_owned()),
            settings,
            pages: contents.proposed.names().iter().map(ToString::to_string).collect(),
            state: State::Open,
            reviewer: None,
            decided: None,
            reason: None,
            change: None,
            may_be_saved: false,
        };
        self.write(&self.path("texts", &proposal.id), contents)?;
        self.update(&proposal).map(|()| proposal.id)
    }

    /// Closes it unless it is open. A crash may leave it in both folders, and then it counts as closed.
    pub fn update(&self, proposal: &Proposal) -> Result<()> {
        let open = self.path("open", &proposal.id);
        if proposal.state == State::Open {
            return self.write(&open, proposal);
        }
        self.write(&self.path("closed", &proposal.id), proposal)?;
        fs::remove_file(open).map_err(self.failed("write"))
    }

    /// Notes that it may be saved from here on, in case the approval never ends.
    pub fn begin_approval(&self, proposal: &Proposal) -> Result<()> {
        self.update(&Proposal { may_be_saved: true, ..proposal.clone() })
    }

    /// `None` for an id that no proposal has.
    pub fn find(&self, id: &str) -> Result<Option<Proposal>> {
        let id = id.trim();
        if !is_id(id) {
            return Ok(None);
        }
        // It may be closed between two looks, so the folder that it goes to is looked at again.
        ["closed", "open", "closed"]
            .into_iter()
            .find_map(|folder| self.read_proposal(&self.path(folder, id)).transpose())
            .transpose()
    }

    pub fn contents(&self, proposal: &Proposal) -> Result<Contents> {
        let path = self.path("texts", &proposal.id);
        let mut contents: Contents = self.read(&path)?.ok_or_else(|| unreadable(&path))?;
        contents.proposed.undoes.clone_from(&proposal.undoes);
        contents.proposed.may_be_saved = proposal.may_be_saved;
        Ok(contents)
    }

    /// Newest first.
    pub fn list(&self, with_closed: bool) -> Result<Vec<Proposal>> {
        let mut found = Vec::new();
        for folder in ["open"].into_iter().chain(with_closed.then_some("closed")) {
            for file in if_found(fs::read_dir(self.state.path.join(folder)))
                .map_err(self.failed("list"))?
                .into_iter()
                .flatten()
            {
                let name = file.map_err(self.failed("list"))?.file_name();
                // File managers, editors and sync programs leave files of their own here.
                let Some(id) = name
                    .to_str()
                    .and_then(|name| name.strip_suffix(".json"))
                    .filter(|id| is_id(id))
                else {
                    continue;
                };
                let proposal = self.read_proposal(&self.path(folder, id))?;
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
    pub fn lock(&self) -> Result<File> {
        let file = File::options()
            .create(true)
            .append(true)
            .open(self.state.path.join("lock"))
            .map_err(self.failed("lock"))?;
        let locked =
            Deadline::after(WRITE_TIMEOUT).lock(file, self.state.path.display(), LOCK_PAUSE)?;
        locked.ok_or_else(|| {
            let message = "Someone else is deciding a proposal";
            Error::new(ErrorKind::Locked, message, "Retry in a moment.")
        })
    }
}

pub fn not_found(id: &str) -> Error {
    let message = format!("This project has no proposal {:?}", one_line(id, 80));
    Error::new(ErrorKind::NotFound, message, "List the proposals, and use an id from the list.")
}

fn unreadable(path: &Path) -> Error {
    let message = format!("{} is damaged, or is from a newer Wikismith", path.display());
    Error::new(ErrorKind::Unsupported, message, "Upgrade Wikismith, or move that file away.")
}

fn is_id(text: &str) -> bool {
    text.strip_prefix("p-").is_some_and(|rest| rest.chars().all(|c| c.is_ascii_hexdigit()))
}
