//! The Forgejo or Gitea server that the environment names.

use wikismith_forgejo::{Config, Forge};
use wikismith_wiki::{Error, Result};

use crate::settings::variable;

/// Stands for any repository in the list of known wikis.
pub const NAME: &str = "OWNER/REPO";

/// `None` if no server is named. A fault in these settings fails only what needs them.
pub fn from_env() -> Option<Result<Forge>> {
    let url = crate::settings::variable("FORGEJO_URL")?;
    let token = variable("FORGEJO_ACCESS_TOKEN").map(Into::into);
    let chosen = std::env::var_os("XDG_CACHE_HOME").map(std::path::PathBuf::from);
    let cache =
        chosen.filter(|folder| folder.is_absolute()).or_else(dirs::cache_dir).ok_or_else(|| {
            Error::invalid(
                "This user has no cache folder for the mirrors of wikis",
                "Set XDG_CACHE_HOME.",
            )
        });
    Some(cache.and_then(|cache| Forge::new(Config { url, token, cache: cache.join("wikismith") })))
}

pub fn not_configured() -> Error {
    Error::invalid(
        "No Forgejo or Gitea server is configured",
        "Set FORGEJO_URL, and FORGEJO_ACCESS_TOKEN for private wikis and for writing.",
    )
}
