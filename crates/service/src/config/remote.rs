//! A wiki on a server, as a flag or the user's own settings file names it.

use std::path::Path;

use wikismith_git::GitUrl;
use wikismith_git::hosts::{HostKind, Location};
use wikismith_remote::Address;
use wikismith_wiki::{Error, Result, paths};

use super::table::Table;

const GIT_KEYS: [&str; 6] = ["git", "host", "branch", "path", "flavour", "token_env"];
const MEDIAWIKI_KEYS: [&str; 4] = ["mediawiki", "user", "password_env", "token_env"];
const XWIKI_KEYS: [&str; 4] = ["xwiki", "user", "password_env", "wiki"];

#[derive(Debug, Clone)]
pub struct RemoteEntry {
    pub server: Server,
    pub user: Option<String>,
    /// The names of the variables that hold its secrets.
    pub password_env: Option<String>,
    pub token_env: Option<String>,
}

#[derive(Debug, Clone)]
pub enum Server {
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
            path: String::new(),
            flavour: None,
        };
        Self { server: Server::Git(location), user: None, password_env: None, token_env: None }
    }

    pub(super) fn read(table: Table<'_>) -> Result<Self> {
        let server = if table.has("git") {
            table.check_keys(&GIT_KEYS)?;
            Server::Git(location(table)?)
        } else if table.has("mediawiki") {
            table.check_keys(&MEDIAWIKI_KEYS)?;
            Server::MediaWiki(address(table, "mediawiki")?)
        } else {
            table.check_keys(&XWIKI_KEYS)?;
            Server::XWiki {
                address: address(table, "xwiki")?,
                wiki: table.text("wiki")?.map(str::to_owned),
            }
        };
        Ok(Self {
            server,
            user: table.text("user")?.map(str::to_owned),
            password_env: variable_name(table, "password_env")?,
            token_env: variable_name(table, "token_env")?,
        })
    }
}

/// What `parse` makes of a key's text, with its fault told at that key's line.
fn parsed<T>(
    table: Table<'_>,
    key: &str,
    parse: impl FnOnce(&str) -> Result<T>,
) -> Result<Option<T>> {
    let value = table.text(key)?.map(|text| parse(text.trim())).transpose();
    value.map_err(|fault| table.fault(key, &fault, fault.hint.to_string()))
}

fn address(table: Table<'_>, key: &str) -> Result<Address> {
    Address::parse(table.text(key)?.unwrap_or_default()).map_err(|fault| {
        table.fault(key, format_args!("the address {fault}"), "Give the server's address alone.")
    })
}

/// A secret that was written in place of its variable's name must not be shown.
fn variable_name(table: Table<'_>, key: &str) -> Result<Option<String>> {
    parsed(table, key, |name| {
        let is_name = name.starts_with(|c: char| c.is_ascii_uppercase())
            && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
        let hint =
            "Give the name of an environment variable in capitals, and put the secret into that.";
        is_name
            .then(|| name.to_owned())
            .ok_or_else(|| Error::invalid(format!("`{key}` is no variable's name"), hint))
    })
}

fn location(table: Table<'_>) -> Result<Location> {
    let folder = table.source.path.parent().unwrap_or(Path::new(""));
    let url = GitUrl::parse(table.text("git")?.unwrap_or_default(), folder);
    let url = url.map_err(|fault| table.fault("git", &fault, fault.hint.to_string()))?;
    let host = parsed(table, "host", str::parse)?.unwrap_or_else(|| HostKind::of(&url));
    let flavour = parsed(table, "flavour", |name| {
        name.parse().map_err(|unknown| {
            Error::invalid(format!("{unknown}"), "Leave the key out to have it found.")
        })
    })?;
    if flavour.is_some() && host != HostKind::Plain {
        return Err(table.fault(
            "flavour",
            "only a plain host has a flavour",
            "Leave the key out.",
        ));
    }
    let (branch, path) = (parsed(table, "branch", branch)?, parsed(table, "path", path)?);
    Ok(Location { url, host, branch, path: path.unwrap_or_default(), flavour })
}

fn branch(name: &str) -> Result<String> {
    let is_odd = |c: char| c.is_control() || " ~^:?*[\\".contains(c);
    if name.is_empty()
        || name.starts_with(['-', '+'])
        || name.contains(is_odd)
        || name.contains("..")
    {
        return Err(Error::invalid(
            format!("{name:?} is no name of a branch"),
            "Give one such as main.",
        ));
    }
    Ok(name.trim_start_matches("refs/heads/").to_owned())
}

fn path(given: &str) -> Result<String> {
    let path = paths::join("", &given.replace('\\', "/"));
    if paths::is_above_top(&path) || path.contains(char::is_control) {
        return Err(Error::invalid(
            format!("{given:?} is no folder in a repository"),
            "Give one such as docs.",
        ));
    }
    Ok(path)
}
