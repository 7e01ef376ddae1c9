//! A wiki on a server, as a flag or the user's own settings file names it.

use std::path::Path;

use serde::Deserialize;
use wikismith_git::GitUrl;
use wikismith_git::hosts::{HostKind, Location};
use wikismith_remote::Address;
use wikismith_wiki::{Error, Result, paths};

use crate::config::file::{SettingsFile, Text, WikiTable};
use crate::config::folder::flavour;

/// The keys that say of which kind a wiki on a server is.
pub(super) const KINDS: [&str; 3] = ["git", "mediawiki", "xwiki"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GitKeys {
    git: Text,
    host: Option<Text>,
    branch: Option<Text>,
    base: Option<Text>,
    path: Option<Text>,
    flavour: Option<Text>,
    token_env: Option<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MediaWikiKeys {
    mediawiki: Text,
    user: Option<String>,
    password_env: Option<Text>,
    token_env: Option<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct XWikiKeys {
    xwiki: Text,
    user: Option<String>,
    password_env: Option<Text>,
    wiki: Option<String>,
}

#[derive(Debug, Clone)]
pub struct RemoteEntry {
    pub server: ServerAddress,
    pub user: Option<String>,
    /// The names of the variables that hold its secrets.
    pub password_env: Option<String>,
    pub token_env: Option<String>,
}

#[derive(Debug, Clone)]
pub enum ServerAddress {
    Git(Location),
    MediaWiki(Address),
    XWiki { address: Address, wiki: Option<String> },
}

impl RemoteEntry {
    pub(super) fn of_flag(url: GitUrl) -> Self {
        let location = Location {
            host: HostKind::of(&url),
            url,
            branch: None,
            base: None,
            path: String::new(),
            flavour: None,
        };
        Self {
            server: ServerAddress::Git(location),
            user: None,
            password_env: None,
            token_env: None,
        }
    }

    /// `kind` is the one of [`KINDS`] that the table has.
    pub(super) fn read(file: &SettingsFile, table: &WikiTable<'_>, kind: &str) -> Result<Self> {
        let (server, user, password_env, token_env) = match kind {
            "git" => {
                let keys: GitKeys = file.keys(table)?;
                (ServerAddress::Git(location(file, &keys)?), None, None, keys.token_env)
            }
            "mediawiki" => {
                let MediaWikiKeys { mediawiki, user, password_env, token_env } =
                    file.keys(table)?;
                (
                    ServerAddress::MediaWiki(file.parsed(&mediawiki, address)?),
                    user,
                    password_env,
                    token_env,
                )
            }
            _ => {
                let XWikiKeys { xwiki, user, password_env, wiki } = file.keys(table)?;
                (
                    ServerAddress::XWiki { address: file.parsed(&xwiki, address)?, wiki },
                    user,
                    password_env,
                    None,
                )
            }
        };
        let [password_env, token_env] =
            [password_env, token_env].map(|name| file.optional(name.as_ref(), variable_name));
        Ok(Self { server, user, password_env: password_env?, token_env: token_env? })
    }
}

fn address(given: &str) -> Result<Address> {
    Address::parse(given).map_err(|fault| {
        Error::invalid(format!("the address {fault}"), "Give the server's address alone.")
    })
}

/// A secret that was written in place of its variable's name must not be shown.
fn variable_name(name: &str) -> Result<String> {
    let is_name = name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    let hint =
        "Give the name of an environment variable in capitals, and put the secret into that.";
    is_name
        .then(|| name.to_owned())
        .ok_or_else(|| Error::invalid("this is no variable's name", hint))
}

fn location(file: &SettingsFile, keys: &GitKeys) -> Result<Location> {
    let url = file
        .parsed(&keys.git, |url| GitUrl::parse(url, file.path.parent().unwrap_or(Path::new(""))))?;
    let host = file.optional(keys.host.as_ref(), str::parse)?.or_else(|| HostKind::of(&url));
    let flavour = file.optional(keys.flavour.as_ref(), |name| match host {
        Some(HostKind::Plain) | None => flavour(name),
        _ => Err(Error::invalid("only a plain host has a flavour", "Leave the key out.")),
    })?;
    let host = host.or(flavour.map(|_| HostKind::Plain));
    let own = file.optional(keys.branch.as_ref(), branch)?;
    let base = file.optional(keys.base.as_ref(), |name| match (branch(name)?, &own) {
        (base, Some(own)) if base != *own => Ok(base),
        _ => Err(Error::invalid(
            "`base` needs a `branch` of another name",
            "Set `branch` to the one that is to be made from it, or leave `base` out.",
        )),
    })?;
    let path = file.optional(keys.path.as_ref(), path)?;
    Ok(Location { url, host, branch: own, base, path: path.unwrap_or_default(), flavour })
}

fn branch(name: &str) -> Result<String> {
    let is_odd = |c: char| c.is_control() || " ~^:?*[\\".contains(c);
    let is_odd_part =
        |part: &str| part.is_empty() || part.starts_with('.') || part.ends_with(".lock");
    if name.split('/').any(is_odd_part)
        || name.ends_with('.')
        || name.contains("@{")
        || name.starts_with(['-', '+'])
        || name.contains(is_odd)
        || name.contains("..")
    {
        let message = format!("{name:?} is no name of a branch");
        return Err(Error::invalid(message, "Give one such as main."));
    }
    Ok(name.trim_start_matches("refs/heads/").to_owned())
}

fn path(given: &str) -> Result<String> {
    let path = paths::join("", &given.replace('\\', "/"));
    if paths::is_above_top(&path) || path.contains(char::is_control) {
        let message = format!("{given:?} is no folder in a repository");
        return Err(Error::invalid(message, "Give one such as docs."));
    }
    Ok(path)
}
