//! The file of named tokens. It is JSON, and holds no secret.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wikismith_folder::files::{if_found, replace_private};
use wikismith_folder::settled_stamp;
use wikismith_settings::{Settings, state_folder};
use wikismith_wiki::{
    Deadline, Error, ErrorKind, Pause, Person, Result, Scope, Stamp, WRITE_TIMEOUT, digest,
};

use crate::identity::{Identity, Role};
use crate::secret::{Fingerprint, Pass, new_token};

const FORMAT: u32 = 1;
const LOCK_PAUSE: Pause = Pause::Random { shortest: Duration::from_millis(5) };

#[derive(Serialize, Deserialize)]
struct Contents {
    format: u32,
    tokens: Vec<Stored>,
}

/// A key that is misspelled by hand must not leave a token without its limits.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Stored {
    #[serde(flatten)]
    pub token: NamedToken,
    pub hash: Fingerprint,
}

/// All that may be shown of a token.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NamedToken {
    pub name: String,
    pub role: Role,
    pub only_pages: Vec<String>,
    pub created: Timestamp,
    pub expires: Option<Timestamp>,
}

impl NamedToken {
    pub fn has_expired(&self) -> bool {
        self.expires.is_some_and(|end| end <= Timestamp::now())
    }

    pub(crate) fn identity(&self) -> Result<Identity> {
        let person = Person::new(&self.name, None)?;
        let (who, scope) = (format!("token:{}", person.name()), Scope::new(&self.only_pages)?);
        Ok(Identity { who, person: Some(person), role: self.role, scope })
    }

    fn is_of(&self, name: &str, role: Option<Role>) -> bool {
        Person::key_of(&self.name) == Person::key_of(name)
            && role.is_none_or(|role| role == self.role)
    }
}

pub struct TokenFile {
    path: PathBuf,
}

impl TokenFile {
    /// The one that `--tokens` names, or else the project's. That goes by the project's path alone,
    /// so that `token revoke` still reaches a running server after a deployment has replaced the folder.
    pub fn of(Settings { tokens, root, .. }: &Settings) -> Result<Self> {
        let path = match tokens {
            Some(path) => {
                std::path::absolute(path).map_err(|cause| Error::io("find --tokens", &cause))?
            }
            None => {
                let entry = digest(root.as_os_str().as_encoded_bytes());
                state_folder()?.join("tokens").join(entry).join("tokens.json")
            }
        };
        Ok(Self { path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn list(&self) -> Result<Vec<NamedToken>> {
        Ok(self.read()?.into_iter().map(|stored| stored.token).collect())
    }

    /// Returns the token itself, which is kept nowhere. A person has one for each role.
    pub fn add(&self, token: NamedToken) -> Result<String> {
        if token.identity()?.person.is_none_or(|person| person.name() != token.name) {
            let hint = format!(
                "Use one line of at most {} visible characters, with single spaces.",
                Person::NAME_CHARS
            );
            return Err(Error::invalid(format!("{:?} cannot be a token's name", token.name), hint));
        }
        let (secret, NamedToken { name, role, .. }) = (new_token()?, token.clone());
        self.change(|all| {
            all.retain(|old| !(old.token.is_of(&name, Some(role)) && old.token.has_expired()));
            if all.iter().any(|old| old.token.is_of(&name, Some(role))) {
                let message = format!("{name:?} already has a token with the role {role}");
                let hint = "Revoke that one first, or choose another name or role.";
                return Err(Error::new(ErrorKind::AlreadyExists, message, hint));
            }
            all.push(Stored { token, hash: Pass::of(&secret).fingerprint() });
            Ok(secret)
        })
    }

    /// Removes a person's tokens, or the one with this role. Returns those.
    pub fn revoke(&self, name: &str, role: Option<Role>) -> Result<Vec<NamedToken>> {
        let missing = || {
            let message = format!("{} has no such token of {name:?}", self.path.display());
            Error::new(
                ErrorKind::NotFound,
                message,
                "See the names with `wikismith token list`. Give --tokens if the server has it. An OAuth caller is withdrawn at the issuer.",
            )
        };
        if !self.path.exists() {
            return Err(missing());
        }
        self.change(|all| {
            let gone = all.extract_if(.., |old| old.token.is_of(name, role)).map(|old| old.token);
            Some(Vec::from_iter(gone)).filter(|gone| !gone.is_empty()).ok_or_else(missing)
        })
    }

    /// It differs after any change. `None` where that cannot be told, as just after one.
    pub(crate) fn stamp(&self) -> Result<Option<Stamp>> {
        let now = SystemTime::now();
        // A network file system asks its server for a file's times only when that is opened.
        let found = if_found(File::open(&self.path).and_then(|file| file.metadata()));
        let stamp = found.map_err(self.failed("read"))?.map(|file| settled_stamp(&file, now));
        Ok(stamp.filter(|stamp| *stamp != Stamp::UNKNOWN))
    }

    /// Empty if there is no file.
    pub(crate) fn read(&self) -> Result<Vec<Stored>> {
        #[derive(Deserialize)]
        struct Head {
            format: u32,
        }
        let unusable = |cause: String| {
            let message =
                format!("The tokens' file {} cannot be used: {cause}", self.path.display());
            Error::invalid(
                message,
                "Mend it, upgrade Wikismith, or move it away and add the tokens again.",
            )
        };
        let bytes =
            if_found(fs::read(&self.path)).map_err(self.failed("read"))?.unwrap_or_default();
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
        if bytes.is_empty() {
            return Ok(Vec::new());
        }
        let damaged = |cause: serde_json::Error| unusable(cause.to_string());
        let Head { format } = serde_json::from_slice(bytes).map_err(damaged)?;
        if format != FORMAT {
            return Err(unusable(format!(
                "it has format {format}, and this Wikismith knows {FORMAT}"
            )));
        }
        let Contents { tokens, .. } = serde_json::from_slice(bytes).map_err(damaged)?;
        for Stored { token, .. } in &tokens {
            token.identity().map_err(|error| unusable(error.message))?;
        }
        Ok(tokens)
    }

    /// Changes take turns, so that none brings back a token that another has revoked.
    fn change<T>(&self, change: impl FnOnce(&mut Vec<Stored>) -> Result<T>) -> Result<T> {
        let prepare = || {
            self.path.parent().map_or(Ok(()), fs::create_dir_all)?;
            // Replacing a symbolic link would leave the file that servers read as it is.
            let path = if_found(self.path.canonicalize())?.unwrap_or_else(|| self.path.clone());
            let lock = path.with_added_extension("lock");
            Ok((File::open(&lock).or_else(|_| File::create(&lock))?, path))
        };
        let (lock, path) = prepare().map_err(self.failed("write"))?;
        let lock = Deadline::after(WRITE_TIMEOUT).lock(lock, path.display(), LOCK_PAUSE)?;
        let _lock = lock.ok_or_else(|| {
            Error::new(
                ErrorKind::Locked,
                "Someone else is changing the tokens",
                "Retry in a moment.",
            )
        })?;
        let mut tokens = self.read()?;
        let outcome = change(&mut tokens)?;
        let write = || {
            let text = serde_json::to_string_pretty(&Contents { format: FORMAT, tokens })? + "\n";
            replace_private(&path, text.as_bytes())
        };
        write().map_err(self.failed("write")).map(|()| outcome)
    }

    fn failed(&self, action: &'static str) -> impl Fn(std::io::Error) -> Error {
        move |cause| {
            Error::io(format_args!("{action} the tokens' file {}", self.path.display()), &cause)
        }
    }
}
