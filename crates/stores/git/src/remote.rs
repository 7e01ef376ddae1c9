//! Where a wiki's repository is.

use wikismith_markup::lines::one_line;
use wikismith_remote::{CaFile, Credential};

const QUOTE_CHARS: usize = 300;

pub struct Remote {
    /// What git fetches from and pushes to. It holds no secret.
    pub url: String,
    /// What messages call the wiki.
    pub name: String,
    /// Sent with each request to `url`, and nowhere else.
    pub credential: Option<Credential>,
    /// The variable that the credential came from, which git does not inherit.
    pub credential_variable: Option<String>,
    pub ca_file: Option<CaFile>,
}

impl Remote {
    /// What git or the server said, on one line and without the credential, for use in an error.
    pub(crate) fn quote(&self, text: &str) -> String {
        let redacted = self.credential.as_ref().map(|credential| credential.redact(text));
        one_line(redacted.as_deref().unwrap_or(text), QUOTE_CHARS)
    }
}
