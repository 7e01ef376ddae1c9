//! OAuth, as a resource server: we accept one issuer's JWT access tokens, and issue none.

mod claims;
mod issuer;
mod resource;
mod verifier;

pub use claims::scope_of;
pub use issuer::Issuer;
pub use resource::{METADATA_PATH, Metadata, PublicUrl};
pub use verifier::{Refusal, Verifier};
use wikismith_remote::CaFile;
use wikismith_wiki::Result;

#[derive(Debug, Clone, clap::Args)]
#[group(id = "oauth_flags")]
pub struct Flags {
    /// Accept the JWT access tokens of this OAuth issuer
    #[arg(long, env = "WIKISMITH_OAUTH_ISSUER", value_name = "URL")]
    oauth_issuer: Option<String>,

    /// The address at which clients reach the server, such as https://wiki.example.com
    #[arg(long, env = "WIKISMITH_PUBLIC_URL", value_name = "URL")]
    public_url: Option<String>,
}

impl Flags {
    pub fn public_url(&self) -> Result<Option<PublicUrl>> {
        given(&self.public_url).map(PublicUrl::parse).transpose()
    }

    /// The issuer, with the address that its tokens must be meant for.
    pub fn issuer(
        &self,
        ca_file: impl FnOnce() -> Result<Option<CaFile>>,
    ) -> Result<Option<(Issuer, PublicUrl)>> {
        let Some(issuer) = given(&self.oauth_issuer) else { return Ok(None) };
        let public_url = self.public_url()?.filter(|url| url.address().is_secure()).ok_or_else(|| {
            let message = "--oauth-issuer needs a --public-url that is https, or on loopback";
            wikismith_wiki::Error::invalid(message, "Give the address that clients use. Tokens must name it, with /mcp, as their audience.")
        })?;
        Ok(Some((Issuer::new(issuer, ca_file()?)?, public_url)))
    }
}

/// A blank variable is unset.
fn given(value: &Option<String>) -> Option<&str> {
    value.as_deref().map(str::trim).filter(|value| !value.is_empty())
}
