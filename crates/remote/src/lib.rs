//! The address of a remote wiki, and an HTTP client that takes a credential nowhere else.
//!
//! Internal to Wikismith.

use reqwest::Url;
use reqwest::blocking::{Client, ClientBuilder};
use wikismith_wiki::{Error, ErrorKind, Result};

/// None of these quotes the address, which may hold a secret.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum AddressError {
    #[error("is not an http or https URL")]
    NotHttp,
    #[error("holds a login, which has settings of its own")]
    Login,
    #[error("has a query or a fragment")]
    Suffix,
}

/// A server's address as a user typed it.
pub fn parse_address(text: &str) -> std::result::Result<Url, AddressError> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or(AddressError::NotHttp)?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(AddressError::Login);
    }
    if url.query().is_some() || url.fragment().is_some() {
        return Err(AddressError::Suffix);
    }
    Ok(url)
}

/// A client that follows no redirect, and sends no request again by itself.
///
/// Make it on first use, since loading the system's certificates takes a while.
pub fn client(configure: impl FnOnce(ClientBuilder) -> ClientBuilder) -> Result<Client> {
    // An error only says that a provider is installed already.
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere")]
    rustls::crypto::ring::default_provider().install_default().ok();
    let builder = Client::builder()
        .user_agent(concat!("wikismith/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never());
    configure(builder).build().map_err(|cause| {
        let message = format!("Cannot set up HTTPS: {}", root_cause(&cause));
        Error::new(ErrorKind::Unavailable, message, "Install the system's CA certificates.")
    })
}

/// The innermost error, such as "Connection refused". The outer ones repeat the URL.
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_that_could_hold_a_secret_is_refused() {
        for (text, fault) in [
            ("hunter2", AddressError::NotHttp),
            ("ssh://example.com", AddressError::NotHttp),
            ("https://me:hunter2@example.com", AddressError::Login),
            ("https://example.com?token=hunter2", AddressError::Suffix),
        ] {
            assert_eq!(parse_address(text), Err(fault));
        }
    }
}
