//! A server's address, checked so that it can be shown in any message.

use std::fmt;

use reqwest::Url;

/// An `http` or `https` URL with no login, query, fragment or final slash.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Address(Url);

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

impl Address {
    /// Reads an address as a user typed it.
    pub fn parse(text: &str) -> Result<Self, AddressError> {
        let url = Url::parse(text.trim()).map_err(|_| AddressError::NotHttp)?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(AddressError::NotHttp);
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err(AddressError::Login);
        }
        if url.query().is_some() || url.fragment().is_some() {
            return Err(AddressError::Suffix);
        }
        Ok(Self(url))
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str().trim_end_matches('/')
    }

    pub fn is_https(&self) -> bool {
        self.0.scheme() == "https"
    }

    /// Whether nobody on a network can read or change what is sent there.
    pub fn is_secure(&self) -> bool {
        let ip = self.host().trim_matches(['[', ']']).parse::<std::net::IpAddr>();
        self.is_https() || self.host() == "localhost" || ip.is_ok_and(|ip| ip.is_loopback())
    }

    pub fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default()
    }

    /// Empty, or with a slash in front and none behind.
    pub fn path(&self) -> &str {
        self.0.path().trim_end_matches('/')
    }

    /// The server that `reference` leads to from here, and the rest of it from its first slash on.
    pub fn follow(&self, reference: &str) -> Result<(Self, String), AddressError> {
        let url = self.folder().join(reference).map_err(|_| AddressError::NotHttp)?;
        let rest =
            url.query().map_or(url.path().to_owned(), |query| format!("{}?{query}", url.path()));
        Ok((Self::parse(&url.origin().ascii_serialization())?, rest))
    }

    /// With a final slash, as cookies are matched against it.
    pub(crate) fn folder(&self) -> Url {
        let mut url = self.0.clone();
        url.set_path(&format!("{}/", self.path()));
        url
    }

    /// This address without `ending`, if its path ends so.
    #[must_use]
    pub fn without(&self, ending: &str) -> Self {
        let mut url = self.0.clone();
        url.set_path(self.path().trim_end_matches(ending));
        Self(url)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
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
            assert_eq!(Address::parse(text), Err(fault));
        }
    }
}
