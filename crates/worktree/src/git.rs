//! Running git in a work tree.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{OnceLock, mpsc};
use std::time::Instant;

use crate::error::{Error, Result};

/// The first two start no program; older gits would take `false` for the name of one. By the
/// last, a larger file counts as binary, and is not compared line by line.
const SETTINGS: [&str; 5] = [
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "core.safecrlf=false",
    "log.follow=false",
    "core.bigFileThreshold=20m",
];
/// A variable that is set to nothing, for `--config-env`.
const EMPTY: &str = "WIKISMITH_EMPTY";

#[derive(Debug)]
pub struct WorkTree {
    top: PathBuf,
    deadline: Instant,
    filters: OnceLock<Vec<String>>,
}

impl WorkTree {
    /// The one that `folder` lies in. A command that still runs at the `deadline` is ended.
    pub fn holding(folder: &Path, deadline: Instant) -> Option<Self> {
        let is_top = |top: &&Path| top.join(".git").is_file() || top.join(".git/HEAD").is_file();
        let top = folder.ancestors().find(is_top)?.to_owned();
        Some(Self { top, deadline, filters: OnceLock::new() })
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    /// The path from the top, if `file` lies in this work tree.
    pub fn path_of(&self, file: &Path) -> Option<String> {
        let names = file.strip_prefix(&self.top).ok()?.iter().map(|name| name.to_str());
        Some(names.collect::<Option<Vec<_>>>()?.join("/"))
    }

    pub(crate) fn command(&self, words: &[&str]) -> Command {
        self.command_with(&[], words)
    }

    /// For a command that converts files, which would run the filter that their attributes name.
    pub(crate) fn command_without_filters(&self, words: &[&str]) -> Result<Command> {
        if self.filters.get().is_none() {
            let keys =
                self.output(self.command(&["config", "--list", "--name-only", "-z"]), &[])?;
            let filters = keys.split(|byte| *byte == 0).filter(|key| key.starts_with(b"filter."));
            let flags = filters.map(|key| {
                let key = std::str::from_utf8(key)
                    .map_err(|_| Error::Failed("a filter's name is not UTF-8".into()))?;
                Ok(format!("--config-env={key}={EMPTY}"))
            });
            let flags = flags.collect::<Result<_>>()?;
            self.filters.get_or_init(|| flags);
        }
        Ok(self.command_with(self.filters.get().map_or(&[], Vec::as_slice), words))
    }

    fn command_with(&self, flags: &[String], words: &[&str]) -> Command {
        let mut command = Command::new("git");
        // Git sets such variables for its hooks, where they may name another repository or index.
        let is_dropped = |name: &str| {
            name.starts_with("GIT_") && !name.starts_with("GIT_CONFIG_") && name != "GIT_EXEC_PATH"
        };
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_dropped))
        {
            command.env_remove(name);
        }
        // A partial clone would fetch what it lacks, with programs that its settings name.
        command.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "none")]);
        command.envs([("GIT_OPTIONAL_LOCKS", "0"), ("LC_ALL", "C"), (EMPTY, "")]);
        // `core.worktree` could name any folder.
        command.arg("-C").arg(&self.top).args(["--work-tree=.", "--no-pager"]);
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(flags).args(words);
        command
    }

    pub(crate) fn output(&self, command: Command, input: &[u8]) -> Result<Vec<u8>> {
        self.run(command, input, |output| {
            let mut bytes = Vec::new();
            output.read_to_end(&mut bytes).map(|_| bytes)
        })
    }

    /// The fields of an output that NULs divide. One that is not UTF-8 names nothing of ours.
    pub(crate) fn fields(&self, command: Command, input: &[u8]) -> Result<Vec<String>> {
        self.run(command, input, |output| fields(output).collect())
    }

    /// `read` may stop early, which ends the command. Exit code 1 with no complaint is git's way of
    /// saying that it has found nothing.
    pub(crate) fn run<T>(
        &self,
        mut command: Command,
        input: &[u8],
        read: impl FnOnce(&mut dyn BufRead) -> io::Result<T>,
    ) -> Result<T> {
        let spawned =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => Error::NoGit,
            _ => Error::Io(cause),
        })?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((mut stdin, stdout), mut stderr) =
            pipes.ok_or_else(|| io::Error::other("it has no pipes"))?;
        let (finished, is_finished) = mpsc::channel();
        let patience = self.deadline.saturating_duration_since(Instant::now());
        std::thread::scope(|threads| {
            if input.is_empty() {
                drop(stdin);
            } else {
                // A command that stops reading has failed, and says why.
                threads.spawn(move || stdin.write_all(input));
            }
            let complaint = threads.spawn(move || {
                let mut bytes = Vec::new();
                stderr.read_to_end(&mut bytes).map(|_| String::from_utf8_lossy(&bytes).into_owned())
            });
            let watch = threads.spawn(move || {
                let was_read_whole = is_finished.recv_timeout(patience).ok();
                if was_read_whole != Some(true) {
                    child.kill()?;
                }
                child.wait().map(|status| (was_read_whole, status))
            });
            let mut output = BufReader::new(stdout);
            let answer = read(&mut output);
            // Sending fails only after the deadline, which the watch reports.
            let is_late = finished.send(output.fill_buf().is_ok_and(<[u8]>::is_empty)).is_err();
            let lost = |_| io::Error::other("a thread that waited for it has panicked");
            let (was_read_whole, status) = watch.join().map_err(lost)??;
            let complaint = complaint.join().map_err(lost)??;
            match was_read_whole.filter(|_| !is_late) {
                None => Err(Error::TimedOut),
                Some(true)
                    if !status.success() && (status.code() != Some(1) || !complaint.is_empty()) =>
                {
                    let cause = complaint.lines().find_map(|line| line.strip_prefix("fatal: "));
                    Err(Error::Failed(
                        cause.or(complaint.lines().next()).unwrap_or("it was ended").to_owned(),
                    ))
                }
                Some(_) => Ok(answer?),
            }
        })
    }
}

pub(crate) fn fields(output: &mut dyn BufRead) -> impl Iterator<Item = io::Result<String>> {
    BufRead::split(output, 0).map(|field| Ok(String::from_utf8_lossy(&field?).into_owned()))
}

/// What names these files and folders, whatever their names look like. A command line has a limit,
/// so for many paths it is the folder that holds them all.
pub(crate) fn pathspecs(paths: &[&str]) -> Vec<String> {
    const MOST: usize = 100;
    let literal = |path: &str| format!(":(top,literal){path}");
    if paths.len() <= MOST {
        return paths.iter().map(|path| literal(path)).collect();
    }
    let mut folders = paths[0].rmatch_indices('/').map(|(at, _)| &paths[0][..=at]);
    vec![literal(
        folders
            .find(|folder| paths.iter().all(|path| path.starts_with(folder)))
            .unwrap_or_default(),
    )]
}
