//! The conditional write: check the pages, push, and find out what became of the push.

use std::time::Duration;

use wikismith_wiki::{Attempt, Deadline, Error, ErrorKind, Notice, Pause, Result};

use crate::contents::{Base, Contents, Write};
use crate::filters::Filters;
use crate::host::{Committer, FirstPage, Pushed};
use crate::mirror::{Lock, Mirror};
use crate::push::{CommitBuilder, Destination, push};
use crate::trailer::{new_trailer, with_trailer};
use crate::tree::Tree;

/// How many attempts may end without an answer before the server counts as down.
const MOST_UNANSWERED: usize = 3;
/// How long the last look for our commit waits for the mirror.
const LAST_LOOK: Duration = Duration::from_secs(10);
const PAUSE: Pause = Pause::Random { shortest: Duration::from_millis(100) };

pub struct Landed {
    pub commit: String,
    /// The last commit before ours that touched the first page written.
    pub previous: Option<String>,
    /// What the caller should know of the branch.
    pub notice: Notice,
}

/// One commit, through all its attempts.
struct PendingCommit<'a> {
    mirror: &'a Mirror,
    contents: Contents<'a>,
    /// By this we know our commit again. It also keeps two writers with the same change, in the
    /// same second, from making one commit and both taking it for their own.
    trailer: String,
    message: String,
    committer: &'a Committer,
    deadline: &'a Deadline,
    previous: Option<String>,
    notice: Notice,
    offered: Option<Offered>,
    /// The failures of pushes whose outcome is unknown.
    unanswered: Vec<Error>,
}

/// The commit has been sent to the server at least once.
struct Offered {
    /// What the first attempt was made on, unless that was an empty wiki.
    on: Option<String>,
}

/// `None` if a page was not as expected.
pub(crate) fn commit(
    mirror: &Mirror,
    contents: Contents<'_>,
    committer: &Committer,
    message: &str,
    deadline: &Deadline,
) -> Result<Option<Landed>> {
    let trailer = new_trailer();
    let message = with_trailer(message, &trailer);
    let mut pending = PendingCommit {
        mirror,
        contents,
        trailer,
        message,
        committer,
        deadline,
        previous: None,
        notice: Notice::default(),
        offered: None,
        unanswered: Vec::new(),
    };
    Ok(pending.land()?.map(|commit| Landed {
        commit,
        previous: pending.previous,
        notice: pending.notice,
    }))
}

impl PendingCommit<'_> {
    /// The id of our commit, or `None` if a page was not as expected.
    ///
    /// No refusal proves that a push has not landed: git sends a request again when its answer is
    /// lost, and is then refused because of the first. So after any push that did not plainly
    /// succeed, nothing is reported before our commit has been looked for.
    fn land(&mut self) -> Result<Option<String>> {
        let failure = match self.deadline.retry(PAUSE, || self.attempt()) {
            Ok(Some(outcome)) => return Ok(outcome),
            Ok(None) => crowded_out(),
            Err(error) => error,
        };
        if self.offered.is_none() {
            return Err(failure);
        }
        // This look is made even if the call is cancelled or out of time.
        let found = self
            .mirror
            .lock(&Deadline::after(LAST_LOOK))
            .and_then(|lock| self.find_ours(&lock, &*self.mirror.refresh(Some(&lock))?));
        match (found.map_err(Error::perhaps_written)?, self.unanswered.pop()) {
            (Some(commit), _) => Ok(Some(commit)),
            (None, Some(unanswered)) => Err(unanswered.perhaps_written()),
            (None, None) => Err(failure),
        }
    }

    fn attempt(&mut self) -> Result<Attempt<Option<String>>> {
        let lock = self.mirror.lock(self.deadline)?;
        let tree = self.mirror.refresh(Some(&lock))?;
        // A push that is still under way is safe too: its lease and the next cannot both hold.
        if let Some(commit) = self.find_ours(&lock, &tree)? {
            return Ok(Attempt::Done(Some(commit)));
        }
        if !self.contents.are_as_expected(&Base {
            mirror: self.mirror,
            lock: Some(&lock),
            tree: &tree,
        })? {
            return Ok(Attempt::Done(None));
        }
        if let Some(failure) = self.unanswered.get(MOST_UNANSWERED - 1) {
            return Err(failure.clone());
        }
        if self.deadline.has_passed() {
            return Ok(Attempt::Again);
        }
        self.offered.get_or_insert_with(|| Offered { on: tree.commit().map(str::to_owned) });
        match self.send(&lock, &tree)? {
            Pushed::Landed(commit) => return Ok(Attempt::Done(Some(commit))),
            Pushed::LostRace => {}
            Pushed::Unknown(failure) => self.unanswered.push(failure),
        }
        Ok(Attempt::Again)
    }

    fn find_ours(&self, lock: &Lock, tree: &Tree) -> Result<Option<String>> {
        let Some(Offered { on }) = &self.offered else { return Ok(None) };
        // A mirror that was made anew after a forced push may lack the commit that we started from.
        let since = on.as_ref().map(|commit| format!("^{commit}"));
        let mut filter = vec!["--ignore-missing", "--fixed-strings", "--grep", &self.trailer];
        filter.extend(since.as_deref());
        self.mirror.newest(Some(lock), tree, &filter)
    }

    fn send(&mut self, lock: &Lock, tree: &Tree) -> Result<Pushed> {
        let (mirror, remote) = (self.mirror, &self.mirror.git.remote);
        let first_of = |branch| {
            mirror.start_empty(lock).map(|()| Destination { branch, parent: None, is_new: true })
        };
        let base = tree.head.as_ref();
        let to_make = base.and_then(|head| mirror.git.host.branch_to_make(head));
        let to = match (base, mirror.git.host.first_page()) {
            (Some(head), _) => Destination {
                branch: to_make.map_or(head.branch.clone(), |name| format!("refs/heads/{name}")),
                parent: Some(head.commit.clone()),
                is_new: to_make.is_some(),
            },
            (None, FirstPage::ByHost) => return self.start_wiki(lock),
            (None, FirstPage::PushTo(name)) => first_of(format!("refs/heads/{name}"))?,
            (None, FirstPage::PushToDefault { otherwise }) => {
                first_of(mirror.unborn_branch(lock, otherwise)?)?
            }
        };
        if let Some(file) = self.contents.writes.first().and_then(|write| tree.get(write.id)) {
            self.previous =
                mirror.newest(Some(lock), tree, &["--", &remote.in_repository(&file.path)])?;
        }
        let edits = self.contents.edits(&Base { mirror, lock: Some(lock), tree })?;
        Filters::of(mirror, Some(lock), tree)?.map_or(Ok(()), |filters| filters.check(&edits))?;
        let mut builder =
            CommitBuilder::new(remote, &to, self.contents.person, self.committer, &self.message);
        edits.iter().for_each(|edit| builder.add(edit));
        self.notice = Notice::default();
        self.notice.extend(
            to_make.zip(base).map(|(name, base)| {
                format!("The branch {name:?} was made from {:?}.", base.name())
            }),
        );
        push(mirror, lock, &builder, self.deadline, &mut self.notice)
    }

    fn start_wiki(&self, lock: &Lock) -> Result<Pushed> {
        let Contents { writes: [Write { id, text: Some(text), .. }], files: [], .. } =
            self.contents
        else {
            let message = "The wiki has no pages";
            return Err(Error::new(ErrorKind::NotFound, message, "Create one first."));
        };
        self.deadline.check_not_cancelled()?;
        let pushed = self.mirror.git.host.start_wiki(id, text, &self.message)?;
        if matches!(pushed, Pushed::Landed(_))
            && let Err(cause) = self.mirror.refresh(Some(lock))
        {
            tracing::warn!("the page was made, but the mirror lags: {cause}");
        }
        Ok(pushed)
    }
}

fn crowded_out() -> Error {
    let message = "Other writers kept changing the wiki, and nothing was written";
    Error::new(ErrorKind::Locked, message, "Retry the same call in a moment.")
}
