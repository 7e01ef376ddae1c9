//! Checking access tokens against the issuer's keys, and keeping those current.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::{Arc, Weak};
use std::time::Duration;

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use jsonwebtoken::dangerous::insecure_decode_claims;
use jsonwebtoken::errors::ErrorKind as Fault;
use jsonwebtoken::{AlgorithmFamily, Header, Validation, get_current_timestamp};
use parking_lot::{Mutex, RwLock};
use sha2::{Digest, Sha256};

use super::claims::Claims;
use super::issuer::{Issuer, Key, Published};
use super::resource::PublicUrl;
use crate::identity::Identity;

/// How far the issuer's clock may differ from ours, in seconds.
const LEEWAY: u64 = 5;
/// A key that the issuer has withdrawn works for this long at most, unless the issuer is down.
const REFRESH: Duration = Duration::from_secs(300);
/// Tokens with unknown keys cause at most this many fetches a minute, and this many in a row.
const FETCHES_A_MINUTE: NonZeroU32 = NonZeroU32::new(6).expect("not zero");
const FETCHES_IN_A_ROW: NonZeroU32 = NonZeroU32::new(3).expect("not zero");
const MOST_REMEMBERED: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    /// With the reason, which quotes nothing of the token.
    Invalid(&'static str),
    /// It is valid, and has none of our scopes.
    NoScope,
    /// None of the keys that we know has signed it. The issuer may have a new one.
    UnknownKey,
    /// The key that it names has not signed it. The issuer may have a new one of that name.
    WrongSignature,
    /// Its key is unknown, and the issuer is down or has been asked too often.
    NotChecked,
}

impl Refusal {
    pub fn may_need_new_keys(self) -> bool {
        matches!(self, Self::UnknownKey | Self::WrongSignature)
    }
}

#[derive(Default, Clone, Copy, PartialEq, Eq)]
enum LastFetch {
    #[default]
    NotYet,
    Failed,
    /// In seconds since 1970.
    At(u64),
}

/// The issuer's keys at one time, and the tokens that they have verified.
struct Keys {
    published: Published,
    /// By the token's digest. Checking a signature costs more than reading a page.
    verified: RwLock<HashMap<[u8; 32], Verified>>,
}

#[derive(Clone)]
struct Verified {
    identity: Arc<Identity>,
    /// In seconds since 1970.
    expires: u64,
}

pub struct Verifier {
    issuer: Issuer,
    pub public_url: PublicUrl,
    keys: RwLock<Option<Arc<Keys>>>,
    /// It is held during a fetch.
    last_fetch: Mutex<LastFetch>,
    fetches: DefaultDirectRateLimiter,
}

impl Verifier {
    /// It fetches the keys in the background, now and from time to time.
    pub fn start(issuer: Issuer, public_url: PublicUrl) -> Arc<Self> {
        let fetches =
            RateLimiter::direct(Quota::per_minute(FETCHES_A_MINUTE).allow_burst(FETCHES_IN_A_ROW));
        let (keys, last_fetch) = Default::default();
        let verifier = Arc::new(Self { issuer, public_url, keys, last_fetch, fetches });
        let weak = Arc::downgrade(&verifier);
        std::thread::spawn(move || keep_current(&weak));
        verifier
    }

    /// As it spells its name itself, once that is known.
    pub fn issuer_name(&self) -> String {
        let keys = self.keys.read();
        keys.as_ref().map_or(self.issuer.name(), |keys| &keys.published.name).to_owned()
    }

    /// It goes by the keys that are known, and never waits for the issuer.
    pub fn verify(&self, token: &str) -> Result<Arc<Identity>, Refusal> {
        let (keys, digest) = (self.keys.read().clone(), Sha256::digest(token).into());
        let known = keys.as_ref().and_then(|keys| keys.verified.read().get(&digest).cloned());
        if let Some(Verified { identity, .. }) =
            known.filter(|one| get_current_timestamp() < one.expires)
        {
            return Ok(identity);
        }
        let header = jsonwebtoken::decode_header(token).map_err(|_| Refusal::Invalid(UNKNOWN))?;
        if AlgorithmFamily::Hmac.algorithms().contains(&header.alg) {
            return Err(Refusal::Invalid(WRONG_ALGORITHM));
        }
        let keys = keys.ok_or(Refusal::UnknownKey)?;
        let claims = self.decode(token, &header, &keys.published)?;
        if claims.iat > (get_current_timestamp() + LEEWAY) as f64 {
            return Err(Refusal::Invalid(EARLY));
        } else if claims.cnf.is_some() {
            return Err(Refusal::Invalid(
                "The token is bound to a key, and only bearer tokens are accepted",
            ));
        }
        let person = claims.person().ok_or(Refusal::Invalid("The token names nobody"))?;
        let identity = Arc::new(claims.identity(person).ok_or(Refusal::NoScope)?);
        let mut verified = keys.verified.write();
        if verified.len() >= MOST_REMEMBERED {
            verified.clear();
        }
        verified.insert(
            digest,
            Verified { identity: Arc::clone(&identity), expires: claims.exp as u64 },
        );
        Ok(identity)
    }

    /// For a token that may need new keys: asks the issuer, unless that was done too often. It blocks.
    pub fn verify_with_new_keys(&self, token: &str) -> Result<Arc<Identity>, Refusal> {
        let mut last_fetch = self.last_fetch.lock();
        // The fetch that this one has waited for may have brought the key.
        let mut outcome = self.verify(token);
        let asks = outcome.as_ref().is_err_and(|refusal| refusal.may_need_new_keys())
            && self.fetches.check().is_ok();
        if asks {
            self.fetch(&mut last_fetch);
            outcome = self.verify(token);
        }
        // A token that is newer than our keys may be good. What it says only chooses how it is refused.
        let is_newer = |than: u64| {
            insecure_decode_claims(token).is_ok_and(|claims: Claims| claims.iat > than as f64)
        };
        match (outcome, *last_fetch) {
            (Err(Refusal::UnknownKey), LastFetch::At(time)) if asks || !is_newer(time) => {
                Err(Refusal::UnknownKey)
            }
            (Err(Refusal::UnknownKey), _) => Err(Refusal::NotChecked),
            (outcome, _) => outcome,
        }
    }

    fn fetch(&self, last_fetch: &mut LastFetch) {
        let (time, fetched) = (get_current_timestamp(), self.issuer.fetch());
        if let Some(error) = fetched.as_ref().err().filter(|_| *last_fetch != LastFetch::Failed) {
            tracing::warn!("{}. {}", error.message, error.hint);
        }
        *last_fetch = if fetched.is_ok() { LastFetch::At(time) } else { LastFetch::Failed };
        let Ok(published) = fetched else { return };
        let mut keys = self.keys.write();
        if keys.as_ref().is_none_or(|old| old.published.source != published.source) {
            *keys = Some(Arc::new(Keys { published, verified: RwLock::default() }));
        }
    }

    fn decode(
        &self,
        token: &str,
        header: &Header,
        published: &Published,
    ) -> Result<Claims, Refusal> {
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&published.name]);
        validation.set_audience(&[self.public_url.resource()]);
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        (validation.leeway, validation.validate_nbf) = (LEEWAY, true);

        // A token that names no key may be signed by any, or by one that we lack.
        let is_named = |key: &&Key| header.kid.is_none() || key.id == header.kid;
        let mut refusal = Refusal::UnknownKey;
        for key in published.keys.iter().filter(is_named) {
            let decoded = key
                .takes(header.alg)
                .then(|| jsonwebtoken::decode(token, &key.decoding, &validation));
            let reason = match decoded.map(|decoded| decoded.map_err(|error| error.into_kind())) {
                Some(Ok(decoded)) => return Ok(decoded.claims),
                Some(Err(Fault::InvalidSignature)) => Refusal::WrongSignature,
                Some(Err(fault)) => return Err(Refusal::Invalid(reason_for(&fault))),
                None => Refusal::Invalid(WRONG_ALGORITHM),
            };
            if header.kid.is_some() {
                refusal = reason;
            }
        }
        Err(refusal)
    }
}

const UNKNOWN: &str = "The token is wrong, revoked or expired, and is no signed JWT";
const WRONG_ALGORITHM: &str = "The token's algorithm is not that of the issuer's key";
const EARLY: &str = "The token is not valid yet";

fn reason_for(fault: &Fault) -> &'static str {
    match fault {
        Fault::ExpiredSignature => "The token has expired",
        Fault::ImmatureSignature => EARLY,
        Fault::InvalidIssuer => "The token is from another issuer",
        Fault::InvalidAudience => "The token's audience is not this server's public URL with /mcp",
        Fault::MissingRequiredClaim(_) => "The token lacks an expiry, an issuer or an audience",
        _ => "The token is malformed",
    }
}

fn keep_current(verifier: &Weak<Verifier>) {
    while let Some(verifier) = verifier.upgrade() {
        verifier.fetch(&mut verifier.last_fetch.lock());
        drop(verifier);
        std::thread::sleep(REFRESH);
    }
}
