//! The tokens that a server knows itself: those of its environment, and the named ones.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use wikismith_settings::variable;
use wikismith_wiki::{Error, Result, Stamp};

use crate::identity::{Identity, Role};
use crate::secret::{Fingerprint, PREFIX, Pass};
use crate::token_file::{NamedToken, TokenFile};

const VARIABLES: [(&str, Role); 3] = [
    ("MCP_BEARER_TOKEN", Role::Write),
    ("MCP_READ_TOKEN", Role::Read),
    ("MCP_REVIEW_TOKEN", Role::Review),
];
const SHORT_TOKEN: usize = 16;
const MAKE_A_TOKEN: &str = "Make a token with `openssl rand -hex 32`.";

struct Key {
    identity: Arc<Identity>,
    /// `None` for one of the environment.
    named: Option<NamedToken>,
}

impl Key {
    fn is_valid(&self) -> bool {
        !self.named.as_ref().is_some_and(NamedToken::has_expired)
    }
}

type Keys = HashMap<Fingerprint, Key>;

/// What the file held when it was last read.
#[derive(Default)]
struct Parsed {
    stamp: Option<Stamp>,
    keys: Keys,
}

pub struct Keyring {
    fixed: Keys,
    file: Option<TokenFile>,
    parsed: Mutex<Arc<Parsed>>,
}

impl Keyring {
    /// That of a shared server. It fails if the file is damaged.
    pub fn shared(file: Option<TokenFile>) -> Result<Self> {
        let mut given: Vec<(&str, String)> = Vec::new();
        let mut fixed = Keys::new();
        for (name, role) in VARIABLES {
            let Some(token) = variable(name) else { continue };
            if let Some((other, _)) = given.iter().find(|(_, other)| *other == token) {
                let harm = if role == Role::Review {
                    "an agent could approve its own proposals"
                } else {
                    "it could write"
                };
                return Err(Error::invalid(
                    format!("{name} equals {other}, so {harm}"),
                    MAKE_A_TOKEN,
                ));
            } else if token.len() < SHORT_TOKEN {
                tracing::warn!("{name} is short enough to guess. {MAKE_A_TOKEN}");
            }
            fixed.extend([fixed_key(&token, Identity::unnamed(format!("http:{name}"), role))]);
            given.push((name, token));
        }
        let keyring = Self { fixed, file, parsed: Mutex::default() };
        keyring.named().map(|_| keyring)
    }

    /// One that knows a single token.
    pub fn of_one(token: &str, identity: Identity) -> Self {
        Self { fixed: [fixed_key(token, identity)].into(), file: None, parsed: Mutex::default() }
    }

    /// `None` for a token that is unknown, revoked or expired.
    pub fn holder_of_token(&self, token: &str) -> Result<Option<Arc<Identity>>> {
        let hash = Pass::of(token).fingerprint();
        match find(&self.fixed, &hash) {
            None if token.starts_with(PREFIX) => Ok(find(&self.named()?.keys, &hash)),
            found => Ok(found),
        }
    }

    pub fn holder_of_pass(&self, pass: &Pass) -> Result<Option<Arc<Identity>>> {
        let hash = pass.fingerprint();
        match find(&self.fixed, &hash) {
            None => Ok(find(&self.named()?.keys, &hash)),
            found => Ok(found),
        }
    }

    /// Whether a token that is valid now passes the test.
    pub fn has(&self, is_wanted: impl Fn(&Identity) -> bool) -> Result<bool> {
        let any_in =
            |keys: &Keys| keys.values().any(|key| key.is_valid() && is_wanted(&key.identity));
        Ok(any_in(&self.fixed) || any_in(&self.named()?.keys))
    }

    /// The named tokens as they are now.
    fn named(&self) -> Result<Arc<Parsed>> {
        let known = Arc::clone(&self.parsed.lock());
        let Some(file) = &self.file else { return Ok(known) };
        let stamp = file.stamp()?;
        if stamp.is_some() && stamp == known.stamp {
            return Ok(known);
        }
        let mut keys = Keys::new();
        for stored in file.read()? {
            let identity = Arc::new(stored.token.identity()?);
            keys.insert(stored.hash, Key { identity, named: Some(stored.token) });
        }
        let parsed = Arc::new(Parsed { stamp, keys });
        *self.parsed.lock() = Arc::clone(&parsed);
        Ok(parsed)
    }
}

fn fixed_key(token: &str, identity: Identity) -> (Fingerprint, Key) {
    (Pass::of(token).fingerprint(), Key { identity: Arc::new(identity), named: None })
}

fn find(keys: &Keys, hash: &Fingerprint) -> Option<Arc<Identity>> {
    keys.get(hash).filter(|key| key.is_valid()).map(|key| Arc::clone(&key.identity))
}
