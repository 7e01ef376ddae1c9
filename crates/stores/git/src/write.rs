//! The conditional write: check the pages, push, and find out what became of the push.

use std::time::Duration;

use wikismith_wiki::{Attempt, Change, Deadline, Error, ErrorKind, PageId, Pause, Result};

use crate::host::{Committer, Pushed};
use crate::mirror::{Lock, Mirror};
use crate::push::{Draft, push};
use crate::trailer::new_trailer;
use crate::tree::{File, Tree};

/// How many attempts may end without an answer before the server counts as down.
const MOST_UNANSWERED: usize = 3;
const PAUSE: Pause = Pause::Random { shortest: Duration::from_millis(100) };

/// What one commit does to one page. `None` stands for no page.
pub struct Write<'a> {
    pub id: &'a PageId,
    pub expected: Option<&'a str>,
    pub text: Option<&'a str>,
}

impl<'a> Write<'a> {
    pub(crate) fn all_for(change: &'a Change) -> Vec<Self> {
        let (id, text) = (change.id(), change.new_text());
        match change {
            Change::Rename { page, .. } => vec![
                Self { id: &page.id, expected: Some(&page.text), text: None },
                Self { id, expected: None, text },
            ],
            _ => vec![Self { id, expected: change.old().map(|page| page.text.as_str()), text }],
        }
    }
}

pub struct Landed {
    pub commit: String,
    /// The last commit before ours that touched the first page written.
    pub previous: Option<String>,
}

/// One commit, through all its attempts.
struct PendingCommit<'a> {
    mirror: &'a Mirror,
    writes: &'a [Write<'a>],
    /// By this we know our commit again. It also keeps two writers with the same change, in the
    /// same second, from making one commit and both taking it for their own.
    trailer: String,
    message: String,
    committer: &'a Committer,
    deadline: &'a Deadline,
    previous: Option<String>,
    /// The failures since the first push whose outcome was unknown.
    unanswered: Vec<Error>,
}

/// `None` if a page was not as expected.
pub(crate) fn commit(
    mirror: &Mirror,
    writes: &[Write<'_>],
    committer: &Committer,
    message: &str,
    deadline: &Deadline,
) -> Result<Option<Landed>> {
    let trailer = new_trailer();
    let message = format!("{message}\n\n{trailer}\n");
    let (previous, unanswered) = (None, Vec::new());
    let mut pending = PendingCommit {
        mirror,
        writes,
        trailer,
        message,
        committer,
        deadline,
        previous,
        unanswered,
    };
    Ok(pending.land()?.map(|commit| Landed { commit, previous: pending.previous }))
}

impl PendingCommit<'_> {
    /// The id of our commit, or `None` if a page was not as expected.
    fn land(&mut self) -> Result<Option<String>> {
        // A cancelled call still has to find out what became of a push that is already out.
        let time = Deadline::after(self.deadline.remaining());
        let outcome = time.retry(PAUSE, || match self.attempt() {
            Err(error) if self.unanswered.is_empty() => Err(error),
            Err(error) if self.unanswered.len() >= MOST_UNANSWERED => Err(error.perhaps_written()),
            Err(error) => {
                self.unanswered.push(error);
                Ok(Attempt::Again)
            }
            progress => progress,
        })?;
        outcome.map_or_else(|| self.give_up(), Ok)
    }

    /// Time has run out, but the last push may have landed.
    fn give_up(&self) -> Result<Option<String>> {
        let Some(failure) = self.unanswered.last() else {
            let message = "Other writers kept changing the wiki, and nothing was written";
            return Err(Error::new(ErrorKind::Locked, message, "Retry the same call in a moment."));
        };
        let found = self.mirror.refresh(None).and_then(|tree| self.find_ours(None, &tree));
        match found.map_err(Error::perhaps_written)? {
            Some(commit) => Ok(Some(commit)),
            None => Err(failure.clone().perhaps_written()),
        }
    }

    fn attempt(&mut self) -> Result<Attempt<Option<String>>> {
        let lock = self.mirror.lock(self.deadline)?;
        let tree = self.mirror.refresh(Some(&lock))?;
        // A push that is still under way is safe too: its lease and the next cannot both hold.
        if !self.unanswered.is_empty()
            && let Some(commit) = self.find_ours(Some(&lock), &tree)?
        {
            return Ok(Attempt::Done(Some(commit)));
        }
        if !self.is_as_expected(&lock, &tree)? {
            return Ok(Attempt::Done(None));
        }
        if let Some(failure) = self.unanswered.get(MOST_UNANSWERED - 1) {
            return Err(failure.clone());
        }
        if self.deadline.has_passed() {
            return Ok(Attempt::Again);
        }
        match self.send(&lock, &tree)? {
            Pushed::Landed(commit) => return Ok(Attempt::Done(Some(commit))),
            Pushed::LostRace => {}
            Pushed::Unknown(failure) => self.unanswered.push(failure),
        }
        Ok(Attempt::Again)
    }

    fn find_ours(&self, lock: Option<&Lock>, tree: &Tree) -> Result<Option<String>> {
        self.mirror.newest(lock, tree, &["--fixed-strings", "--grep", &self.trailer])
    }

    fn is_as_expected(&self, lock: &Lock, tree: &Tree) -> Result<bool> {
        for write in self.writes {
            let read = |file: &File| self.mirror.blob(Some(lock), write.id, &file.blob);
            let current = tree.get(write.id).map(read).transpose()?;
            if current.as_deref() != write.expected.map(str::as_bytes) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn send(&mut self, lock: &Lock, tree: &Tree) -> Result<Pushed> {
        let Some(head) = &tree.head else { return self.start_wiki(lock) };
        if let Some(file) = self.writes.first().and_then(|write| tree.get(write.id)) {
            self.previous = self.mirror.newest(Some(lock), tree, &["--", &file.path])?;
        }
        let mut draft = Draft::new(head, self.committer, &self.message);
        for write in self.writes {
            match (tree.get(write.id), write.text) {
                (Some(file), Some(text)) => draft.put(&file.path, &file.mode, text),
                (Some(file), None) => draft.remove(&file.path),
                (None, Some(text)) => draft.put(&new_path(tree, write.id)?, "100644", text),
                (None, None) => {}
            }
        }
        push(self.mirror, lock, &draft, self.deadline)
    }

    fn start_wiki(&self, lock: &Lock) -> Result<Pushed> {
        let [Write { id, text: Some(text), .. }] = self.writes else {
            return Err(Error::new(
                ErrorKind::NotFound,
                "The wiki has no pages",
                "Create one first.",
            ));
        };
        let pushed = self.mirror.git.host.start_wiki(id, text, &self.message)?;
        if matches!(pushed, Pushed::Landed(_))
            && let Err(cause) = self.mirror.refresh(Some(lock))
        {
            tracing::warn!("the page was made, but the mirror lags: {cause}");
        }
        Ok(pushed)
    }
}

fn new_path(tree: &Tree, id: &PageId) -> Result<String> {
    let hint = "Choose another title.";
    let Some(path) = tree.naming.files_of(id).into_iter().next() else {
        return Err(Error::invalid(format!("No file can be the page {id}"), hint));
    };
    if tree.is_obstructed(&path) {
        let message = format!("The wiki has a folder or a link named {path:?}");
        return Err(Error::new(ErrorKind::AlreadyExists, message, hint));
    }
    Ok(path)
}
