//! The conditional write: check the pages, push, and find out what became of it.

use std::time::{Duration, Instant};

use wikismith_wiki::{Error, ErrorKind, PageId, Result};

use crate::api::Author;
use crate::git::{Draft, File, Lock, Pushed, Tree, new_trailer};
use crate::http::uncertain;
use crate::{ForgejoStore, names};

/// How many attempts may end without an answer before the server counts as down.
const UNANSWERED: usize = 3;

/// What one commit does to one page. `None` stands for no page.
pub(crate) struct Write<'a> {
    pub id: &'a PageId,
    pub expected: Option<&'a str>,
    pub text: Option<&'a str>,
}

pub(crate) struct Landed {
    pub commit: String,
    /// The last commit before ours that touched the first page written.
    pub previous: Option<String>,
}

/// One change, through all its attempts.
struct Writer<'a> {
    store: &'a ForgejoStore,
    writes: &'a [Write<'a>],
    /// By this we know our commit again. It also keeps two writers with the same change, in the
    /// same second, from making one commit and both taking it for their own.
    trailer: String,
    message: String,
    author: Author,
    deadline: Instant,
    previous: Option<String>,
    /// The failures of attempts that may have landed.
    doubts: Vec<Error>,
}

enum Progress {
    Landed(String),
    Stale,
    Again,
}

impl ForgejoStore {
    /// Makes one commit of all the writes. `None` if a page was not as expected.
    pub(crate) fn write(
        &self,
        writes: &[Write<'_>],
        message: &str,
        deadline: Instant,
    ) -> Result<Option<Landed>> {
        self.api.check_pushable()?;
        let trailer = new_trailer();
        let message = format!("{message}\n\n{trailer}\n");
        let author = self.author()?;
        Writer {
            store: self,
            writes,
            trailer,
            message,
            author,
            deadline,
            previous: None,
            doubts: Vec::new(),
        }
        .run()
    }
}

impl Writer<'_> {
    fn run(mut self) -> Result<Option<Landed>> {
        loop {
            let started = Instant::now();
            match self.attempt() {
                Ok(Progress::Landed(commit)) => {
                    return Ok(Some(Landed { commit, previous: self.previous }));
                }
                Ok(Progress::Stale) => return Ok(None),
                Ok(Progress::Again) => {}
                Err(error) if self.doubts.is_empty() => return Err(error),
                Err(error)
                    if self.doubts.len() >= UNANSWERED || Instant::now() >= self.deadline =>
                {
                    return Err(uncertain(error));
                }
                Err(error) => self.doubts.push(error),
            }
            let pause = started.elapsed().clamp(Duration::from_millis(100), Duration::from_secs(1));
            std::thread::sleep(pause.mul_f32(fastrand::f32()));
        }
    }

    fn attempt(&mut self) -> Result<Progress> {
        let mirror = &self.store.mirror;
        let lock = mirror.lock(self.deadline)?;
        let tree = mirror.refresh(Some(&lock))?;
        // A push that is still on its way is safe too: its lease and the next one's cannot both hold.
        if !self.doubts.is_empty()
            && let Some(commit) =
                mirror.newest(Some(&lock), &tree, &["--fixed-strings", "--grep", &self.trailer])?
        {
            return Ok(Progress::Landed(commit));
        }
        if !self.is_as_expected(&lock, &tree)? {
            return Ok(Progress::Stale);
        }
        let is_late = Instant::now() >= self.deadline;
        match self.doubts.last() {
            Some(doubt) if is_late || self.doubts.len() >= UNANSWERED => return Err(doubt.clone()),
            None if is_late => {
                let message = "Other writers kept changing the wiki, and nothing was written";
                return Err(Error::new(
                    ErrorKind::Locked,
                    message,
                    "Retry the same call in a moment.",
                ));
            }
            _ => {}
        }
        Ok(match self.send(&lock, &tree)? {
            Pushed::Landed(commit) => Progress::Landed(commit),
            Pushed::Outrun => Progress::Again,
            Pushed::Unknown(doubt) => {
                self.doubts.push(doubt);
                Progress::Again
            }
        })
    }

    fn is_as_expected(&self, lock: &Lock, tree: &Tree) -> Result<bool> {
        for write in self.writes {
            let read =
                |file: &File| self.store.mirror.blob(Some(lock), write.id.as_str(), &file.blob);
            if tree.get(write.id).map(read).transpose()?.as_deref()
                != write.expected.map(str::as_bytes)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn send(&mut self, lock: &Lock, tree: &Tree) -> Result<Pushed> {
        let mirror = &self.store.mirror;
        let Some(head) = &tree.head else { return self.start_wiki(lock) };
        if let Some(file) = self.writes.first().and_then(|write| tree.get(write.id)) {
            self.previous = mirror.newest(Some(lock), tree, &["--", &file.path])?;
        }
        let mut draft = Draft::new(head, &self.author, &self.message);
        for write in self.writes {
            match (tree.get(write.id), write.text) {
                (Some(file), Some(text)) => draft.put(&file.path, &file.mode, text),
                (Some(file), None) => draft.remove(&file.path),
                (None, Some(text)) => draft.put(&new_path(tree, write.id)?, "100644", text),
                (None, None) => {}
            }
        }
        mirror.push(lock, &draft, self.deadline)
    }

    /// The wiki's repository does not exist until REST has made a page in it.
    fn start_wiki(&self, lock: &Lock) -> Result<Pushed> {
        let [Write { id, text: Some(text), .. }] = self.writes else {
            return Err(Error::new(
                ErrorKind::NotFound,
                "The wiki has no pages",
                "Create one first.",
            ));
        };
        match self.store.api.create(&names::title(id.as_str()), text, &self.message) {
            Ok(Some(page)) => {
                if let Err(cause) = self.store.mirror.refresh(Some(lock)) {
                    tracing::warn!("the page was made, but the mirror lags: {cause}");
                }
                Ok(Pushed::Landed(page.last_commit.sha))
            }
            Ok(None) => Ok(Pushed::Outrun),
            Err(error) if error.kind == ErrorKind::Unavailable => Ok(Pushed::Unknown(error)),
            Err(error) => Err(error),
        }
    }
}

fn new_path(tree: &Tree, id: &PageId) -> Result<String> {
    let id = id.as_str();
    let path = if id.ends_with(names::EXTENSION) { names::unescape(id) } else { names::file(id) };
    if tree.is_obstructed(&path) {
        let message = format!("The wiki has a folder or a link named {path:?}");
        return Err(Error::new(ErrorKind::AlreadyExists, message, "Choose another title."));
    }
    Ok(path)
}
