//! Running pandoc in a folder of its own, with bounds on its time and memory.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;
use wikismith_markup::lines::one_line;
use wikismith_wiki::{Deadline, Error, ErrorKind, Pause, Result};

const LONGEST_RUN: Duration = Duration::from_secs(25);
const PAUSE: Pause =
    Pause::Doubling { first: Duration::from_millis(5), longest: Duration::from_millis(50) };
const MEMORY_LIMIT: [&str; 3] = ["+RTS", "-M1024m", "-RTS"];
const OUT_OF_MEMORY: i32 = 251;
const MOST_OUTPUT_BYTES: u64 = 64 << 20;

pub(crate) struct Pandoc {
    folder: TempDir,
}

pub(crate) struct Output {
    pub bytes: Vec<u8>,
    /// A sentence each.
    pub warnings: Vec<String>,
}

fn failed(cause: io::Error) -> Error {
    Error::io("run pandoc", &cause)
}

fn too_large(what: &str) -> Error {
    let message = format!("Converting the document takes too much {what}");
    Error::new(ErrorKind::TooLarge, message, "Split it into several smaller ones.")
}

impl Pandoc {
    pub fn new() -> Result<Self> {
        Ok(Self { folder: tempfile::tempdir().map_err(failed)? })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// `--sandbox` keeps a document from reading files or addresses that it names.
    pub fn run(&self, arguments: &[&str], input: &[u8]) -> Result<Output> {
        let [source, result, complaints] =
            ["in", "out", "log"].map(|name| self.folder().join(name));
        fs::write(&source, input).map_err(failed)?;
        let mut command = Command::new("pandoc");
        command.args(MEMORY_LIMIT).args(["--sandbox", "--data-dir=none"]).args(arguments);
        command.current_dir(self.folder()).env_clear();
        command.envs(
            ["PATH", "SYSTEMROOT"].iter().filter_map(|name| Some((name, std::env::var_os(name)?))),
        );
        command.stdin(File::open(&source).map_err(failed)?);
        command.stdout(Stdio::from(File::create(&result).map_err(failed)?));
        command.stderr(File::create(&complaints).map_err(failed)?);
        let mut child = command.spawn().map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => Error::new(
                ErrorKind::Unsupported,
                "Converting a document needs the pandoc program, and there is none on PATH",
                "Install pandoc 3 from https://pandoc.org/installing.html, or with your package manager.",
            ),
            _ => failed(cause),
        })?;
        let ended = || Ok(child.try_wait().map_err(failed)?.into());
        let Some(status) = Deadline::after(LONGEST_RUN).retry(PAUSE, ended)? else {
            child.kill().and_then(|()| child.wait()).map_err(failed)?;
            return Err(too_large("time"));
        };
        let said = String::from_utf8_lossy(&fs::read(&complaints).map_err(failed)?).into_owned();
        if status.code() == Some(OUT_OF_MEMORY)
            || result.metadata().map_err(failed)?.len() > MOST_OUTPUT_BYTES
        {
            return Err(too_large("memory"));
        } else if !status.success() {
            let message = format!("Pandoc cannot convert the document: {}", one_line(&said, 300));
            let hint =
                "Check that it opens in its own program, and that pandoc is version 3 or later.";
            return Err(Error::invalid(message, hint));
        }
        let warnings = said.split("[WARNING]").skip(1).map(|warning| one_line(warning, 200));
        Ok(Output { bytes: fs::read(&result).map_err(failed)?, warnings: warnings.collect() })
    }
}
