//! Running git so that nothing of the user's own setup changes what it does.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use secrecy::ExposeSecret;
use wikismith_wiki::{Error, ErrorKind};

use crate::fault::{Fault, MirrorResult};
use crate::host::Host;
use crate::process::{Output, finish, in_own_session};
use crate::remote::Remote;

/// How long a transfer may stand still.
pub(crate) const LONGEST_SILENCE: Duration = Duration::from_secs(20);
/// How long any command may run. It is long, since the first fetch of a wiki may be large.
pub(crate) const LONGEST_RUN: Duration = Duration::from_secs(600);

/// Variables that say where git's parts and the trusted certificates are.
const KEPT_VARIABLES: [&str; 3] = ["GIT_EXEC_PATH", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH"];

const SETTINGS: [&str; 8] = [
    "core.hooksPath=/dev/null",
    // After a rename, a wiki's old address can redirect to the code repository.
    "http.followRedirects=false",
    "http.lowSpeedLimit=1",
    // Git for Windows would otherwise ignore a file of certificates.
    "http.schannelUseSSLCAInfo=true",
    "gc.autoDetach=false",
    "maintenance.auto=false",
    // A bitmap cannot be made of a mirror that lacks some files.
    "repack.writeBitmaps=false",
    "gc.pruneExpire=1.day.ago",
];

pub(crate) struct Git {
    pub remote: Remote,
    pub host: Arc<dyn Host>,
    /// Holds the repository, its lock and its search index.
    pub folder: PathBuf,
}

impl Git {
    pub fn repository(&self) -> PathBuf {
        self.folder.join("git")
    }

    /// The output of a command that stays on this machine.
    pub fn local(&self, args: &[&str], input: Vec<u8>) -> MirrorResult<Vec<u8>> {
        self.run(self.command(args), input)
    }

    /// The same for a command that needs an index, which a bare repository lacks.
    pub fn with_index(&self, index: &Path, args: &[&str], input: Vec<u8>) -> MirrorResult<Vec<u8>> {
        let mut command = self.command(args);
        command.env("GIT_INDEX_FILE", index);
        self.run(command, input)
    }

    fn run(&self, command: Command, input: Vec<u8>) -> MirrorResult<Vec<u8>> {
        let output = finish(self.spawn(command)?, input, LONGEST_RUN)?;
        if output.succeeded { Ok(output.stdout) } else { Err(Fault::Mirror(output.stderr)) }
    }

    /// Runs a command that talks to the server.
    pub fn transfer(
        &self,
        args: &[&str],
        input: Vec<u8>,
        timeout: Duration,
    ) -> Result<Output, Error> {
        let (mut command, remote) = (self.command(args), &self.remote);
        command.env_remove("GIT_NO_LAZY_FETCH").env("GIT_ALLOW_PROTOCOL", "http:https");
        let mut settings = Vec::new();
        if let Some(setup) = &remote.user_setup {
            setup.apply(&mut command);
            settings
                .extend(setup.settings().map(|(key, value)| (key.to_owned(), value.to_owned())));
        }
        if let Some(credential) = &remote.credential {
            let header = format!("Authorization: {}", credential.header().expose_secret());
            settings.push((format!("http.{}.extraHeader", remote.url), header));
        }
        // In the environment, a token shows in no list of processes and lands in no file.
        command.env("GIT_CONFIG_COUNT", settings.len().to_string());
        for (at, (key, value)) in settings.iter().enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{at}"), key);
            command.env(format!("GIT_CONFIG_VALUE_{at}"), value);
        }
        command.envs(remote.ca_file.as_ref().map(|file| ("GIT_SSL_CAINFO", file.path())));
        in_own_session(&mut command)?;
        finish(self.spawn(command)?, input, timeout)
    }

    pub fn spawn(&self, mut command: Command) -> Result<Child, Error> {
        command.spawn().map_err(|cause| {
            if cause.kind() != io::ErrorKind::NotFound {
                return Error::io("start git", &cause);
            }
            let hint =
                ["Install git 2.31 or later."].into_iter().chain(self.host.advice_without_git());
            let message = "This needs the git program, and there is none on PATH";
            Error::new(ErrorKind::Unsupported, message, hint.collect::<Vec<_>>().join(" "))
        })
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        isolate(&mut command, &self.folder);
        if let Some(name) = &self.remote.credential_variable {
            command.env_remove(name);
        }
        for setting in SETTINGS {
            command.args(["-c", setting]);
        }
        command.arg("-c").arg(format!("http.lowSpeedTime={}", LONGEST_SILENCE.as_secs()));
        command.arg("--git-dir").arg(self.repository()).args(args);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }
}

fn isolate(command: &mut Command, home: &Path) {
    for (name, _) in std::env::vars_os() {
        if name
            .to_str()
            .is_some_and(|name| name.starts_with("GIT_") && !KEPT_VARIABLES.contains(&name))
        {
            command.env_remove(name);
        }
    }
    for name in ["XDG_CONFIG_HOME", "SSH_ASKPASS", "NETRC"] {
        command.env_remove(name);
    }
    // Git then uses the certificates and the proxy that our own requests use.
    command.envs(std::env::var_os("HTTP_PROXY").map(|proxy| ("http_proxy", proxy)));
    for (ours, gits) in [("SSL_CERT_FILE", "GIT_SSL_CAINFO"), ("SSL_CERT_DIR", "GIT_SSL_CAPATH")] {
        let path = std::env::var_os(gits).or_else(|| std::env::var_os(ours));
        command.envs(path.map(|path| (gits, path)));
    }
    // Another home hides `.netrc` as well as `.gitconfig`.
    command.env("HOME", home).envs([
        ("GIT_CONFIG_NOSYSTEM", "1"),
        ("GIT_ATTR_NOSYSTEM", "1"),
        // Only a transfer may reach a server, so a missing file is never fetched unasked.
        ("GIT_ALLOW_PROTOCOL", "none"),
        ("GIT_NO_LAZY_FETCH", "1"),
        ("GIT_TERMINAL_PROMPT", "0"),
        ("GIT_LITERAL_PATHSPECS", "1"),
        ("LC_ALL", "C"),
    ]);
}
