//! What proves to a server who we are.

use base64::prelude::{BASE64_STANDARD, Engine};
use secrecy::{ExposeSecret, SecretString};

#[derive(Debug, Clone)]
pub enum Credential {
    Bearer(SecretString),
    Basic { user: String, password: SecretString },
}

impl Credential {
    /// The value of the `Authorization` header.
    pub fn header(&self) -> SecretString {
        let scheme = match self {
            Self::Bearer(_) => "Bearer",
            Self::Basic { .. } => "Basic",
        };
        format!("{scheme} {}", self.as_sent()).into()
    }

    /// `text` with the secret blanked out, since some servers repeat one that they refuse.
    pub fn redact(&self, text: &str) -> String {
        let (Self::Bearer(secret) | Self::Basic { password: secret, .. }) = self;
        text.replace(&self.as_sent(), "[token]").replace(secret.expose_secret(), "[token]")
    }

    fn as_sent(&self) -> String {
        match self {
            Self::Bearer(token) => token.expose_secret().to_owned(),
            Self::Basic { user, password } => {
                BASE64_STANDARD.encode(format!("{user}:{}", password.expose_secret()))
            }
        }
    }
}
