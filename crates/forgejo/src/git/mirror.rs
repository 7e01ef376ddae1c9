//! Keeping the mirror in step with the server. It is only a cache: a damaged one is made anew.

use std::fs;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, RwLock};
use wikismith_wiki::{Error, ErrorKind, Result, lock_until};

use super::command::{Git, LONGEST_RUN, Output};
use super::head::Head;
use super::objects::Objects;
use super::{Attempt, Fault, Log, Tree, log};
use crate::api::Api;

/// The mirror's copy of the wiki's branch, whatever the server calls that.
pub(super) const TRACKING: &str = "refs/heads/wiki";
/// How long a reader waits for a writer that shares the mirror.
const LOCK_PATIENCE: Duration = Duration::from_secs(45);

pub struct Mirror {
    pub(super) git: Git,
    /// Replaced only under the lock, so it never goes back to an older fetch.
    tree: RwLock<Arc<Tree>>,
    objects: Mutex<Option<Objects>>,
    /// With the commit that it leads up to.
    log: Mutex<Option<(String, Arc<Log>)>>,
}

/// The right to change the mirror, among threads and processes. A crash releases it.
pub struct Lock {
    _file: fs::File,
}

impl Mirror {
    pub fn new(api: Api, folder: PathBuf) -> Self {
        Self {
            git: Git { api, folder },
            tree: RwLock::default(),
            objects: Mutex::default(),
            log: Mutex::default(),
        }
    }

    /// The pages as of the last fetch.
    pub fn tree(&self) -> Arc<Tree> {
        Arc::clone(&self.tree.read())
    }

    /// Catches up with the server. A caller that holds the lock passes it, here and below.
    pub fn refresh(&self, lock: Option<&Lock>) -> Result<Arc<Tree>> {
        let head = Head::ask(&self.git.api)?;
        let tree = self.tree();
        if tree.head == head {
            return Ok(tree);
        }
        self.locked(lock, |lock| self.healing(Some(lock), || self.catch_up(head.as_ref())))?;
        Ok(self.tree())
    }

    /// `page` names the blob in errors.
    pub fn blob(&self, lock: Option<&Lock>, page: &str, blob: &str) -> Result<Vec<u8>> {
        self.healing(lock, || {
            let mut slot = self.objects.lock();
            let mut objects = slot.take().map_or_else(|| Objects::open(&self.git), Ok)?;
            let bytes = objects.read(page, blob)?;
            *slot = Some(objects);
            Ok(bytes)
        })
    }

    /// The history up to `tree`.
    pub fn log(&self, tree: &Tree) -> Result<Arc<Log>> {
        let Some(commit) = tree.commit() else { return Ok(Arc::default()) };
        if let Some((_, log)) = self.log.lock().as_ref().filter(|(known, _)| known == commit) {
            return Ok(Arc::clone(log));
        }
        let args = [&log::ARGS[..], &[commit, "--"]].concat();
        let log = Arc::new(Log::parse(&self.healing(None, || self.git.local(&args, Vec::new()))?));
        *self.log.lock() = Some((commit.to_owned(), Arc::clone(&log)));
        Ok(log)
    }

    /// The newest commit up to `tree` that `filter`, in the words of `git rev-list`, lets through.
    pub fn newest(
        &self,
        lock: Option<&Lock>,
        tree: &Tree,
        filter: &[&str],
    ) -> Result<Option<String>> {
        let Some(commit) = tree.commit() else { return Ok(None) };
        let args = [&["rev-list", "-1", commit], filter].concat();
        Ok(Some(self.healing(lock, || self.line(&args))?).filter(|found| !found.is_empty()))
    }

    pub fn lock(&self, deadline: Instant) -> Result<Lock> {
        let folder = &self.git.folder;
        let failed = |cause: io::Error| self.folder_error(&cause);
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder).map_err(failed)?;
        let file = fs::File::create(folder.join("lock")).map_err(failed)?;
        let pause = || Duration::from_millis(fastrand::u64(2..20));
        let Some(file) = lock_until(file, deadline, pause).map_err(failed)? else {
            let message = format!("Other calls kept the mirror of {} busy", self.git.api.repo);
            return Err(Error::new(ErrorKind::Locked, message, "Retry in a moment."));
        };
        Ok(Lock { _file: file })
    }

    /// Runs `work`, and if the mirror is at fault, runs it again on a new one.
    pub(super) fn healing<T>(
        &self,
        lock: Option<&Lock>,
        work: impl Fn() -> Attempt<T>,
    ) -> Result<T> {
        let result = match work() {
            // Another thread or process may have mended it by the time that we have the lock.
            Err(Fault::Mirror(_)) => self.locked(lock, |lock| {
                Ok(match work() {
                    Err(Fault::Mirror(complaint)) => {
                        self.rebuild(lock, &complaint).and_then(|()| work())
                    }
                    result => result,
                })
            })?,
            result => result,
        };
        result.map_err(|fault| self.give_up(fault))
    }

    pub(super) fn give_up(&self, fault: Fault) -> Error {
        match fault {
            Fault::Other(error) => error,
            Fault::Mirror(complaint) => Error::new(
                ErrorKind::Unavailable,
                format!(
                    "Git failed on the mirror of {}: {}",
                    self.git.api.repo,
                    self.git.api.connection.quote(&complaint)
                ),
                format!(
                    "Check that the disk of {} has room, then retry.",
                    self.git.folder.display()
                ),
            ),
        }
    }

    pub(super) fn rebuild(&self, _lock: &Lock, complaint: &str) -> Attempt<()> {
        let api = &self.git.api;
        tracing::debug!(
            "making the mirror of {} anew: {}",
            api.repo,
            api.connection.quote(complaint)
        );
        *self.objects.lock() = None;
        match fs::remove_dir_all(self.git.repository()) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(self.folder_error(&cause).into())
            }
            _ => self.catch_up(Head::ask(api)?.as_ref()),
        }
    }

    /// Needs the lock.
    fn catch_up(&self, head: Option<&Head>) -> Attempt<()> {
        let Some(head) = head else {
            // The answer may be older than the lock, and the wiki may have been started since.
            if let Some(head) = Head::ask(&self.git.api)? {
                return self.catch_up(Some(&head));
            }
            *self.tree.write() = Arc::default();
            return Ok(());
        };
        if !self.git.repository().exists() {
            let format = if head.commit.len() == 64 {
                "--object-format=sha256"
            } else {
                "--object-format=sha1"
            };
            self.git.local(&["init", "--quiet", "--bare", "--template=", format], Vec::new())?;
        }
        let tracked = || self.line(&["for-each-ref", "--format=%(objectname)", TRACKING]);
        let mut commit = tracked()?;
        if commit != head.commit {
            // The `+` follows a branch that was rewritten.
            let refspec = format!("+{}:{TRACKING}", head.branch);
            let args = [
                "fetch",
                "--quiet",
                "--no-tags",
                "--no-write-fetch-head",
                &self.git.url(),
                &refspec,
            ];
            let output = self.git.remote(&args, LONGEST_RUN)?;
            if !output.succeeded {
                return Err(self.transfer_fault(output));
            }
            commit = tracked()?;
        }
        self.adopt(Head { branch: head.branch.clone(), commit })
    }

    /// Needs the lock.
    pub(super) fn adopt(&self, head: Head) -> Attempt<()> {
        let listing = self.git.local(&["ls-tree", "-r", "-z", &head.commit], Vec::new())?;
        *self.tree.write() = Arc::new(Tree::parse(head, &listing));
        // Git does nothing until thousands of objects lie loose, so it need seldom be asked.
        if fastrand::u8(..32) == 0 {
            self.git.local(&["gc", "--auto", "--quiet"], Vec::new())?;
        }
        Ok(())
    }

    pub(super) fn transfer_fault(&self, output: Output) -> Fault {
        let connection = &self.git.api.connection;
        if let Some(status) = output.http_status() {
            connection.status_error(status, &output.stderr).into()
        } else if output.is_network_failure() {
            let message = format!(
                "Git did not get through to {}: {}",
                connection.base(),
                connection.quote(&output.stderr)
            );
            Error::new(ErrorKind::Unavailable, message, "Check that the server is up, then retry.")
                .into()
        } else {
            Fault::Mirror(output.stderr)
        }
    }

    fn locked<T>(&self, held: Option<&Lock>, work: impl FnOnce(&Lock) -> Result<T>) -> Result<T> {
        match held {
            Some(lock) => work(lock),
            None => work(&self.lock(Instant::now() + LOCK_PATIENCE)?),
        }
    }

    fn line(&self, args: &[&str]) -> Attempt<String> {
        Ok(String::from_utf8_lossy(&self.git.local(args, Vec::new())?).trim().to_owned())
    }

    fn folder_error(&self, cause: &io::Error) -> Error {
        let message = format!("Cannot keep a mirror in {}: {cause}", self.git.folder.display());
        Error::new(
            ErrorKind::Unavailable,
            message,
            "Set XDG_CACHE_HOME to a folder that this user can write to.",
        )
    }
}
