//! The user's own way to log in to a git server, without the rest of their settings.
//!
//! Overriding single settings is not enough: `pushInsteadOf` diverts a push, and a hook can be
//! defined in a configuration file. So git gets none of their files, and a few keys are replayed.

use std::path::Path;
use std::process::{Command, Stdio};

use secrecy::{ExposeSecret, SecretString};
use wikismith_wiki::{Error, ErrorKind, Result};

use crate::host::Committer;
use crate::url::{GitUrl, Protocol};

const REPLAYED: &str = "^(credential\\..*|core\\.sshcommand|ssh\\.variant|user\\.(name|email)|\
    http\\.(.*\\.)?(proxy|proxyauthmethod|ssl(cainfo|capath|cert|key|backend|verify)|extraheader|emptyauth))$";
/// These say how to reach a server, and where helpers keep their files.
const KEPT_VARIABLES: [&str; 7] = [
    "HOME",
    "XDG_CONFIG_HOME",
    "GIT_SSH",
    "GIT_SSH_COMMAND",
    "GIT_SSH_VARIANT",
    "GIT_SSL_CERT",
    "GIT_SSL_KEY",
];
/// Older versions ignore `GIT_CONFIG_GLOBAL`, and would read all of the user's settings.
const OLDEST_GIT: (u32, u32) = (2, 32);

pub struct UserSetup {
    protocol: Protocol,
    /// In the order of their files, since a later one wins. A header or a proxy may be a secret.
    settings: Vec<(String, SecretString)>,
}

impl UserSetup {
    /// With a token of our own no helper is asked, since git has a helper erase the user's
    /// credential when the server refuses ours.
    pub(crate) fn read(url: &GitUrl, has_token: bool, no_repository: &Path) -> Result<Self> {
        check_version(&output(Command::new("git").arg("--version"))?)?;
        let mut config = Command::new("git");
        // Naming a repository keeps git from reading the one that we happen to run in.
        config.arg("--git-dir").arg(no_repository);
        let listing = output(config.args(["config", "-z", "--get-regexp", REPLAYED]))?;
        let entries = listing.split_terminator('\0');
        let entries = entries.map(|entry| entry.split_once('\n').unwrap_or((entry, "true")));
        let is_login = |key: &str| key.starts_with("credential.") || key.ends_with(".extraheader");
        let mut settings: Vec<_> =
            entries.filter(|(key, _)| !(has_token && is_login(key))).collect();
        settings.extend(url.user.as_deref().map(|user| ("credential.username", user)));
        settings.push(("credential.interactive", "false"));
        let settings = settings.into_iter().map(|(key, value)| (key.to_owned(), value.into()));
        Ok(Self { protocol: url.protocol, settings: settings.collect() })
    }

    pub(crate) fn settings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.settings.iter().map(|(key, value)| (&**key, value.expose_secret()))
    }

    pub(crate) fn committer(&self) -> Option<Committer> {
        let value = |wanted| {
            let (_, value) = self.settings().filter(|(key, _)| *key == wanted).last()?;
            Some(value.to_owned())
        };
        Some(Committer { name: value("user.name")?, email: value("user.email")? })
    }

    /// Gives an isolated command back what a login needs. Nothing may prompt.
    pub(crate) fn apply(&self, command: &mut Command) {
        for name in KEPT_VARIABLES {
            match std::env::var_os(name) {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command.envs([
            ("GIT_CONFIG_GLOBAL", "/dev/null"),
            ("GIT_ALLOW_PROTOCOL", self.protocol.name()),
            ("GIT_ASKPASS", ""),
            ("SSH_ASKPASS_REQUIRE", "never"),
            ("GCM_INTERACTIVE", "never"),
        ]);
    }
}

/// `git config` fails without a word where no key matches.
fn output(command: &mut Command) -> Result<String> {
    let output = command.stdin(Stdio::null()).output().map_err(|cause| match cause.kind() {
        std::io::ErrorKind::NotFound => needs_git("there is none on PATH"),
        _ => Error::io("start git", &cause),
    })?;
    if !output.status.success() && !output.stderr.is_empty() {
        let said = wikismith_markup::lines::one_line(&String::from_utf8_lossy(&output.stderr), 300);
        let message = format!("Git cannot read its settings: {said}");
        return Err(Error::invalid(message, "Correct them."));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn check_version(said: &str) -> Result<()> {
    let version = said.split(' ').nth(2).unwrap_or_default();
    let mut numbers = version.split('.').map(|number| number.trim().parse().unwrap_or(0));
    if numbers.next().zip(numbers.next()) >= Some(OLDEST_GIT) {
        return Ok(());
    }
    Err(needs_git(&format!("this one is {}", version.trim())))
}

fn needs_git(but: &str) -> Error {
    let message = format!("A git wiki needs git 2.32 or later, and {but}");
    Error::new(ErrorKind::Unsupported, message, "Install a current git.")
}
