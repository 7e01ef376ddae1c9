//! This server as a protected resource (RFC 9728).

use serde::{Deserialize, Serialize};
use wikismith_remote::Address;
use wikismith_wiki::{Error, Result};

pub const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

/// Where clients reach the server, without `/mcp`.
#[derive(Debug, Clone)]
pub struct PublicUrl(Address);

impl PublicUrl {
    pub fn parse(text: &str) -> Result<Self> {
        let address = Address::parse(text).map_err(|fault| {
            Error::invalid(
                format!("--public-url {fault}"),
                "Give one such as https://wiki.example.com.",
            )
        })?;
        Ok(Self(address.without("/mcp")))
    }

    pub fn address(&self) -> &Address {
        &self.0
    }

    /// The audience of the tokens that are meant for us.
    pub fn resource(&self) -> String {
        format!("{}/mcp", self.0)
    }

    pub fn metadata_url(&self) -> String {
        format!("{}{METADATA_PATH}/mcp", self.0)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Metadata {
    pub resource: String,
    pub authorization_servers: Vec<String>,
    pub scopes_supported: Vec<String>,
    pub bearer_methods_supported: Vec<String>,
    pub resource_name: String,
}
