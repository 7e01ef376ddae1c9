//! Where a wiki's repository is.

use wikismith_markup::lines::one_line;
use wikismith_remote::{CaFile, Credential};

use crate::user_setup::UserSetup;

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
    /// Without this, git gets nothing of the user's.
    pub user_setup: Option<UserSetup>,
    /// The folder of the pages. The store's own paths start there, and reach the rest by `../`.
    pub folder: String,
    /// Whether a file is fetched only when it is needed.
    pub leaves_out_blobs: bool,
}

impl Remote {
    /// A whole repository that needs no login.
    pub fn new(url: String, name: String) -> Self {
        Self {
            url,
            name,
            credential: None,
            credential_variable: None,
            ca_file: None,
            user_setup: None,
            folder: String::new(),
            leaves_out_blobs: false,
        }
    }

    /// One of the store's paths, as git knows it.
    pub(crate) fn in_repository(&self, path: &str) -> String {
        wikismith_wiki::paths::join(&self.folder, path)
    }

    /// What git or the server said, on one line and without the credential, for use in an error.
    pub(crate) fn quote(&self, text: &str) -> String {
        let redacted = self.credential.as_ref().map(|credential| credential.redact(text));
        one_line(redacted.as_deref().unwrap_or(text), QUOTE_CHARS)
    }
}
