//! What it takes to reach one wiki.

use secrecy::SecretString;
use wikismith_remote::CaFile;

#[derive(Debug, Clone)]
pub struct Config {
    /// The folder of `api.php`, or that file.
    pub url: String,
    /// Without one the wiki is only read, since an edit would be saved under an IP address.
    pub login: Option<Login>,
    /// How the wiki's operators can reach whoever runs us, such as a mail address.
    pub contact: Option<String>,
    pub ca_file: Option<CaFile>,
}

#[derive(Debug, Clone)]
pub enum Login {
    /// A bot password, whose user is written `Account@name`.
    Password { user: String, password: SecretString },
    /// An OAuth 2 access token.
    Token(SecretString),
}
