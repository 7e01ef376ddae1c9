//! A stand-in for an OAuth issuer, which signs whatever it is asked to.

use std::sync::{Arc, Mutex, MutexGuard};

use axum::http::{StatusCode, Uri};
use axum::{Json, Router};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::http::serve_on_loopback;

/// Tokens are meant for this server. Nothing is sent there.
pub const PUBLIC_URL: &str = "https://wiki.example.com";
const REALM: &str = "/realms/team";

#[derive(Clone)]
pub struct SigningKey {
    pub id: String,
    secret: EncodingKey,
}

impl SigningKey {
    pub fn new(id: &str) -> Self {
        let pair = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
        Self { id: id.to_owned(), secret: EncodingKey::from_ec_der(&pair.serialize_der()) }
    }

    pub fn sign(&self, claims: &Value) -> String {
        let header = Header { kid: Some(self.id.clone()), ..Header::new(Algorithm::ES256) };
        jsonwebtoken::encode(&header, claims, &self.secret).unwrap()
    }

    /// Signs with its public part as a shared secret, which anyone can do.
    pub fn sign_with_hmac(&self, claims: &Value) -> String {
        let header = Header { kid: Some(self.id.clone()), ..Header::new(Algorithm::HS256) };
        let secret = EncodingKey::from_secret(self.public().to_string().as_bytes()).unwrap();
        jsonwebtoken::encode(&header, claims, &secret).unwrap()
    }

    fn public(&self) -> Value {
        let mut key = Jwk::from_encoding_key(&self.secret, Algorithm::ES256).unwrap();
        key.common.key_id = Some(self.id.clone());
        json!(key)
    }
}

#[derive(Default)]
pub struct State {
    /// Its `iss`.
    pub name: String,
    pub keys: Vec<SigningKey>,
    pub is_down: bool,
    pub key_fetches: usize,
}

pub struct Issuer {
    pub url: String,
    state: Arc<Mutex<State>>,
    _runtime: Runtime,
}

impl Issuer {
    pub fn start() -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let shared = Arc::clone(&state);
        let answer = async move |uri: Uri| {
            let mut state = shared.lock().unwrap();
            match uri.path().strip_prefix(REALM) {
                _ if state.is_down => Err(StatusCode::BAD_GATEWAY),
                Some("/.well-known/openid-configuration") => Ok(Json(json!({
                    "issuer": state.name, "jwks_uri": format!("{REALM}/keys"),
                    "code_challenge_methods_supported": ["S256"],
                }))),
                Some("/keys") => {
                    state.key_fetches += 1;
                    let keys =
                        state.keys.iter().map(SigningKey::public).chain([json!({"kty": "new"})]);
                    Ok(Json(json!({"keys": keys.collect::<Value>()})))
                }
                _ => Err(StatusCode::NOT_FOUND),
            }
        };
        let (host, runtime) = serve_on_loopback(Router::new().fallback(answer));
        let issuer = Self { url: format!("{host}{REALM}"), state, _runtime: runtime };
        issuer.state().name.clone_from(&issuer.url);
        issuer.state().keys.push(SigningKey::new("first"));
        issuer
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// The flags of a server that trusts it.
    pub fn flags(&self) -> [&str; 4] {
        ["--oauth-issuer", &self.url, "--public-url", PUBLIC_URL]
    }

    /// Those of a token with which Ann may write, changed by `other`. A null takes one out.
    pub fn claims(&self, other: &Value) -> Value {
        let mut claims = json!({
            "iss": self.url, "aud": format!("{PUBLIC_URL}/mcp"), "exp": now() + 3_600, "iat": now(),
            "sub": "u-1", "preferred_username": "ann", "scope": "openid wiki:write",
        });
        let all = claims.as_object_mut().unwrap();
        all.extend(other.as_object().unwrap().clone());
        all.retain(|_, value| !value.is_null());
        claims
    }

    /// Such a token, signed with its newest key.
    pub fn token(&self, other: &Value) -> String {
        self.state().keys.last().unwrap().sign(&self.claims(other))
    }
}

pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}
