//! A token, and the two digests that stand for it.
//!
//! A browser keeps a token's [`Pass`], and the server the [`Fingerprint`] of that. So a cookie does
//! not give the token away, and the tokens' file gives away neither. Tokens are long and random,
//! so a quick hash is enough.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use wikismith_wiki::{Error, ErrorKind, Result};

/// By it, we and any scanner for leaked secrets know our tokens.
pub(crate) const PREFIX: &str = "wks_";

fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

pub fn new_token() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|cause| {
        Error::new(ErrorKind::Unavailable, format!("Cannot make a secret: {cause}"), "Retry.")
    })?;
    Ok(format!("{PREFIX}{}", hex(&bytes)))
}

pub struct Pass(String);

impl Pass {
    pub fn of(token: &str) -> Self {
        Self(hex(&Sha256::digest(format!("wikismith review {token}"))))
    }

    pub fn from_cookie(value: &str) -> Self {
        Self(value.to_owned())
    }

    pub fn as_cookie(&self) -> &str {
        &self.0
    }

    pub(crate) fn fingerprint(&self) -> Fingerprint {
        Fingerprint(hex(&Sha256::digest(&self.0)))
    }
}

/// How long it takes to compare two says nothing of any token.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Fingerprint(String);
