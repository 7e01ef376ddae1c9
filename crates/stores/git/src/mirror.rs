//! Keeping the mirror in step with the server. It is only a cache: a damaged one is made anew.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use parking_lot::{Mutex, RwLock};
use wikismith_remote::CERTIFICATE_HINT;
use wikismith_wiki::{
    Deadline, Error, ErrorKind, PageId, Pause, Result, WRITE_TIMEOUT, decode, limits,
};

use crate::command::{Git, LONGEST_RUN};
use crate::fault::{Fault, MirrorResult};
use crate::head::Head;
use crate::host::Host;
use crate::log::{self, Log};
use crate::names::Naming;
use crate::objects::{Limit, Objects};
use crate::process::Output;
use crate::refusal;
use crate::remote::Remote;
use crate::tree::Tree;

/// The mirror's copy of the wiki's branch, whatever the server calls that.
const TRACKING: &str = "refs/heads/wiki";
/// Leaves every file on the server, until it is asked for.
pub(crate) const FILTER: &str = "--filter=blob:none";
const LOCK_PAUSE: Pause = Pause::Random { shortest: Duration::from_millis(7) };

pub(crate) struct Mirror {
    pub git: Git,
    /// Replaced only under the lock, so it never goes back to an older fetch.
    tree: RwLock<Arc<Tree>>,
    objects: Mutex<Option<Objects>>,
    /// With the commit that it leads up to.
    log: Mutex<Option<(String, Arc<Log>)>>,
}

/// The right to change the mirror, among threads and processes. A crash releases it.
pub(crate) struct Lock {
    _file: fs::File,
}

impl Mirror {
    pub fn new(
        remote: Remote,
        host: Arc<dyn Host>,
        naming: Arc<dyn Naming>,
        folder: PathBuf,
    ) -> Self {
        Self {
            tree: RwLock::new(Arc::new(Tree::empty(naming))),
            git: Git { remote, host, folder },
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
        let head = self.head()?;
        let tree = self.tree();
        if tree.head == head {
            return Ok(tree);
        }
        self.with_lock(lock, |lock| self.or_rebuild(Some(lock), || self.catch_up(head.as_ref())))?;
        Ok(self.tree())
    }

    fn head(&self) -> Result<Option<Head>> {
        self.git.host.head(&|pattern| self.list_branches(pattern))
    }

    /// Takes other rules for which files are pages.
    pub fn adopt(&self, naming: Arc<dyn Naming>) -> Result<()> {
        let (lock, head) = (self.lock(&Deadline::after(WRITE_TIMEOUT))?, self.tree().head.clone());
        *self.tree.write() = Arc::new(Tree::empty(naming));
        head.map_or(Ok(()), |head| self.or_rebuild(Some(&lock), || self.load_tree(head.clone())))
    }

    pub fn text(&self, page: &PageId, blob: &str) -> Result<String> {
        decode(page.as_str(), self.blob(None, page.as_str(), blob, limits::check_page)?)
    }

    /// The bytes of a file that is no page. `None` if `tree` has none at `path`.
    pub fn file(&self, lock: Option<&Lock>, tree: &Tree, path: &str) -> Result<Option<Vec<u8>>> {
        tree.other_file(path)
            .map(|file| self.blob(lock, path, &file.blob, limits::check_file))
            .transpose()
    }

    /// `name` stands for the blob in errors.
    pub fn blob(
        &self,
        lock: Option<&Lock>,
        name: &str,
        blob: &str,
        limit: Limit,
    ) -> Result<Vec<u8>> {
        let read = || {
            let mut slot = self.objects.lock();
            let mut objects = slot.take().map_or_else(|| Objects::open(&self.git), Ok)?;
            let bytes = objects.read(name, blob, limit)?;
            *slot = Some(objects);
            Ok(bytes)
        };
        self.or_rebuild(lock, || match read() {
            Err(Fault::Mirror(_)) if self.git.remote.leaves_out_blobs => {
                self.fetch_blobs(&[blob]).and_then(|()| read())
            }
            outcome => outcome,
        })
    }

    /// The history up to `tree`.
    pub fn log(&self, tree: &Tree) -> Result<Arc<Log>> {
        let Some(commit) = tree.commit() else { return Ok(Arc::default()) };
        if let Some((_, log)) = self.log.lock().as_ref().filter(|(known, _)| known == commit) {
            return Ok(Arc::clone(log));
        }
        let Remote { folder, leaves_out_blobs, .. } = &self.git.remote;
        let mut args = log::ARGS.to_vec();
        // Telling a move with changes from a new file would take the files themselves.
        args.extend(leaves_out_blobs.then_some("-M100%"));
        args.extend(["--full-diff", commit, "--"]);
        args.extend((!folder.is_empty()).then_some(&**folder));
        let output = self.or_rebuild(None, || self.git.local(&args, Vec::new()))?;
        let log = Arc::new(Log::parse(&output, folder));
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
        Ok(Some(self.or_rebuild(lock, || self.output_line(&args))?)
            .filter(|found| !found.is_empty()))
    }

    pub fn lock(&self, deadline: &Deadline) -> Result<Lock> {
        let folder = &self.git.folder;
        let failed = |cause: io::Error| self.folder_error(&cause);
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder).map_err(failed)?;
        let file = fs::File::create(folder.join("lock")).map_err(failed)?;
        let name = format!("the mirror of {}", self.git.remote.name);
        let Some(file) = deadline.lock(file, &name, LOCK_PAUSE)? else {
            let message = format!("Other calls kept {name} busy");
            return Err(Error::new(ErrorKind::Locked, message, "Retry in a moment."));
        };
        Ok(Lock { _file: file })
    }

    /// Runs `work`, and if the mirror is at fault, runs it again on a new one.
    pub fn or_rebuild<T>(
        &self,
        lock: Option<&Lock>,
        work: impl Fn() -> MirrorResult<T>,
    ) -> Result<T> {
        let result = match work() {
            // Another thread or process may have mended it by the time that we have the lock.
            Err(Fault::Mirror(_)) => self.with_lock(lock, |lock| {
                Ok(match work() {
                    Err(Fault::Mirror(said)) => self.rebuild(lock, &said).and_then(|()| work()),
                    result => result,
                })
            })?,
            result => result,
        };
        result.map_err(|fault| self.to_error(fault))
    }

    pub fn to_error(&self, fault: Fault) -> Error {
        let said = match fault {
            Fault::Other(error) => return error,
            Fault::Mirror(said) => self.git.remote.quote(&said),
        };
        let message = format!("Git failed on the mirror of {}: {said}", self.git.remote.name);
        let folder = self.git.folder.display();
        let hint = format!("Check that the disk of {folder} has room, then retry.");
        Error::new(ErrorKind::Unavailable, message, hint)
    }

    pub fn rebuild(&self, _lock: &Lock, said: &str) -> MirrorResult<()> {
        let remote = &self.git.remote;
        tracing::debug!("making the mirror of {} anew: {}", remote.name, remote.quote(said));
        *self.objects.lock() = None;
        match fs::remove_dir_all(self.git.repository()) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(self.folder_error(&cause).into())
            }
            _ => self.catch_up(self.head()?.as_ref()),
        }
    }

    /// Needs the lock.
    fn catch_up(&self, head: Option<&Head>) -> MirrorResult<()> {
        let Some(head) = head else {
            // The answer may be older than the lock, and the wiki may have been started since.
            if let Some(head) = self.head()? {
                return self.catch_up(Some(&head));
            }
            let naming = Arc::clone(&self.tree().naming);
            *self.tree.write() = Arc::new(Tree::empty(naming));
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
        let tracked = || self.output_line(&["for-each-ref", "--format=%(objectname)", TRACKING]);
        let mut commit = tracked()?;
        if commit != head.commit {
            // The `+` follows a branch that was rewritten.
            let refspec = format!("+{}:{TRACKING}", head.branch);
            let mut args = vec!["fetch", "--quiet", "--no-tags", "--no-write-fetch-head"];
            args.extend(self.git.remote.leaves_out_blobs.then_some(FILTER));
            args.extend(["--", &self.git.remote.url, &refspec]);
            let output = self.git.transfer(&args, Vec::new(), LONGEST_RUN)?;
            if !output.succeeded {
                return Err(self.transfer_fault(output));
            }
            commit = tracked()?;
        }
        self.load_tree(Head { branch: head.branch.clone(), commit })
    }

    /// Takes a commit that we have pushed for the server's newest, which saves a fetch.
    pub fn advance(&self, _lock: &Lock, head: Head) -> MirrorResult<()> {
        self.git.local(&["update-ref", TRACKING, &head.commit], Vec::new())?;
        self.load_tree(head)
    }

    /// Needs the lock.
    fn load_tree(&self, head: Head) -> MirrorResult<()> {
        let listing = self.git.local(&["ls-tree", "-r", "-z", &head.commit], Vec::new())?;
        let (naming, commit) = (Arc::clone(&self.tree().naming), head.commit.clone());
        let tree = Tree::parse(naming, head, &listing, &self.git.remote.folder);
        self.fetch_missing(&["--no-walk", &commit], tree.iter().map(|(_, file)| &*file.blob))?;
        *self.tree.write() = Arc::new(tree);
        // Git does nothing until thousands of objects lie loose, so it need seldom be asked.
        if fastrand::u8(..32) == 0 {
            self.git.local(&["gc", "--auto", "--quiet"], Vec::new())?;
        }
        Ok(())
    }

    pub fn transfer_fault(&self, output: Output) -> Fault {
        self.server_error(&output).map_or(Fault::Mirror(output.stderr), Fault::Other)
    }

    /// `None` if the fault may lie in the mirror.
    pub fn server_error(&self, output: &Output) -> Option<Error> {
        let by_status = |status| self.git.host.explain_status(status, &output.stderr);
        let explained = output.http_status().and_then(by_status);
        let explained = explained.or_else(|| refusal::of_server(&self.git.remote, output));
        explained.or_else(|| output.is_network_failure().then(|| self.not_reached(output)))
    }

    pub fn not_reached(&self, output: &Output) -> Error {
        let (url, said) = (&self.git.remote.url, self.git.remote.quote(&output.stderr));
        let message = format!("Git did not get through to {url}: {said}");
        let hint = if output.is_certificate_failure() {
            CERTIFICATE_HINT
        } else {
            "Check that the server is up, then retry."
        };
        Error::new(ErrorKind::Unavailable, message, hint)
    }

    fn with_lock<T>(
        &self,
        held: Option<&Lock>,
        work: impl FnOnce(&Lock) -> Result<T>,
    ) -> Result<T> {
        match held {
            Some(lock) => work(lock),
            None => work(&self.lock(&Deadline::after(WRITE_TIMEOUT))?),
        }
    }

    fn output_line(&self, args: &[&str]) -> MirrorResult<String> {
        Ok(String::from_utf8_lossy(&self.git.local(args, Vec::new())?).trim().to_owned())
    }

    fn folder_error(&self, cause: &io::Error) -> Error {
        let message = format!("Cannot keep a mirror in {}: {cause}", self.git.folder.display());
        let hint = "Set XDG_CACHE_HOME to a folder that this user can write to.";
        Error::new(ErrorKind::Unavailable, message, hint)
    }
}
