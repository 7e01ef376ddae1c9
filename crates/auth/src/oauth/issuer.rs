//! Asking the issuer for its keys.

use std::time::Duration;

use jsonwebtoken::jwk::{Jwk, KeyAlgorithm, PublicKeyUse};
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use wikismith_markup::lines::one_line;
use wikismith_remote::{Address, CaFile, Connection, Limits, Method};
use wikismith_wiki::{Error, ErrorKind, Result};

const LIMITS: Limits = Limits { timeout: Duration::from_secs(5), answer_bytes: 1 << 20 };
const SHOWN_CHARS: usize = 200;
const HINT: &str = "Give --oauth-issuer as the `iss` of its tokens, and check that it is running.";

pub struct Issuer {
    /// As it was given.
    name: String,
    address: Address,
    ca_file: Option<CaFile>,
}

/// What an issuer says of itself.
#[derive(Deserialize)]
struct Discovery {
    issuer: String,
    jwks_uri: String,
    #[serde(default)]
    code_challenge_methods_supported: Vec<String>,
}

/// Each key is parsed by itself, so that one of an unknown kind spoils no other.
#[derive(Deserialize)]
struct KeySet {
    keys: Vec<serde_json::Value>,
}

pub struct Published {
    /// The `iss` of its tokens, which may differ from the setting by a final slash.
    pub name: String,
    /// MCP clients refuse an issuer without it.
    pub has_pkce: bool,
    pub(super) keys: Vec<Key>,
    /// The keys as they came, to tell whether they have changed.
    pub(super) source: Vec<serde_json::Value>,
}

impl Published {
    pub fn key_count(&self) -> usize {
        self.keys.len()
    }
}

pub(super) struct Key {
    pub id: Option<String>,
    algorithm: Option<KeyAlgorithm>,
    pub decoding: DecodingKey,
}

impl Key {
    /// `None` for a key that is not for signatures. A shared secret that is published is none.
    fn parse(json: &serde_json::Value) -> Option<Self> {
        let jwk = Jwk::deserialize(json).ok()?;
        let decoding =
            DecodingKey::from_jwk(&jwk).ok().filter(|key| key.family() != AlgorithmFamily::Hmac)?;
        let signs =
            jwk.common.public_key_use.is_none_or(|purpose| purpose == PublicKeyUse::Signature);
        signs.then_some(Self {
            id: jwk.common.key_id,
            algorithm: jwk.common.key_algorithm,
            decoding,
        })
    }

    /// The key decides which algorithms may be used with it, and not the token.
    pub fn takes(&self, algorithm: Algorithm) -> bool {
        self.decoding.family().algorithms().contains(&algorithm)
            && self.algorithm.is_none_or(|own| own == KeyAlgorithm::from(algorithm))
    }
}

impl Issuer {
    pub fn new(name: &str, ca_file: Option<CaFile>) -> Result<Self> {
        let invalid = |fault: String| {
            Error::invalid(
                format!("--oauth-issuer {fault}"),
                "Give one such as https://id.example.com/realms/team.",
            )
        };
        let address = Address::parse(name).map_err(|fault| invalid(fault.to_string()))?;
        if !address.is_secure() {
            return Err(invalid("must be https, or on loopback".to_owned()));
        }
        Ok(Self { name: name.to_owned(), address, ca_file })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// It blocks.
    pub fn fetch(&self) -> Result<Published> {
        let Discovery { issuer, jwks_uri, code_challenge_methods_supported } = self.discover()?;
        if issuer.trim_end_matches('/') != self.name.trim_end_matches('/') {
            return Err(self.fault(&format!("calls itself {:?}", one_line(&issuer, SHOWN_CHARS))));
        }
        // Only an issuer without TLS, which is on loopback, may have its keys without.
        let is_safe =
            |server: &Address| server.is_https() || server.is_secure() && !self.address.is_https();
        let place = self.address.follow(&jwks_uri).ok().filter(|(server, _)| is_safe(server));
        let (server, path) = place.ok_or_else(|| self.fault("has a jwks_uri that is not https"))?;
        let source = self
            .get::<KeySet>(&server, &path)?
            .ok_or_else(|| self.fault("has no keys at its jwks_uri"))?
            .keys;
        let has_pkce = code_challenge_methods_supported.iter().any(|method| method == "S256");
        Ok(Published {
            name: issuer,
            has_pkce,
            keys: source.iter().filter_map(Key::parse).collect(),
            source,
        })
    }

    /// The places of RFC 8414 and of OpenID Connect, in the order in which MCP clients try them.
    fn discover(&self) -> Result<Discovery> {
        let (own, server) = (self.address.path(), self.address.without(self.address.path()));
        let mut paths = vec![
            format!("/.well-known/oauth-authorization-server{own}"),
            format!("/.well-known/openid-configuration{own}"),
            format!("{own}/.well-known/openid-configuration"),
        ];
        paths.dedup();
        let found = paths.iter().find_map(|path| self.get(&server, path).transpose());
        found.unwrap_or_else(|| Err(self.fault("serves no discovery document with a jwks_uri")))
    }

    /// `None` if the answer is not such a document.
    fn get<T: DeserializeOwned>(&self, server: &Address, path: &str) -> Result<Option<T>> {
        let connection = Connection::new(server.clone(), LIMITS, self.ca_file.clone());
        let answer =
            connection.request(Method::GET, path).accept_json().send().map_err(|failure| {
                failure.to_error(
                    format!("The OAuth issuer {} cannot be reached: {failure}", self.address),
                    HINT,
                )
            })?;
        Ok(answer.status.is_success().then(|| serde_json::from_slice(&answer.body).ok()).flatten())
    }

    fn fault(&self, fault: &str) -> Error {
        Error::new(
            ErrorKind::Unavailable,
            format!("The OAuth issuer {} {fault}", self.address),
            HINT,
        )
    }
}
