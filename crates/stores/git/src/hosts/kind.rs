//! The services that show a repository as a wiki.

use std::str::FromStr;

use wikismith_wiki::{Error, Result};

use crate::url::GitUrl;

/// The service whose names and links a repository follows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HostKind {
    GitHub,
    GitLab,
    Azure,
    Gitea,
    /// A folder of documents on a branch, with a flavour.
    Plain,
}

impl HostKind {
    pub const ALL: [Self; 5] = [Self::GitHub, Self::GitLab, Self::Azure, Self::Gitea, Self::Plain];

    pub fn name(self) -> &'static str {
        match self {
            Self::GitHub => "github",
            Self::GitLab => "gitlab",
            Self::Azure => "azure",
            Self::Gitea => "gitea",
            Self::Plain => "plain",
        }
    }

    /// `None` for a wiki whose address does not tell its host.
    pub fn of(url: &GitUrl) -> Option<Self> {
        match url.server() {
            _ if !url.repository().ends_with(".wiki") => Some(Self::Plain),
            "github.com" | "ssh.github.com" => Some(Self::GitHub),
            "gitlab.com" | "altssh.gitlab.com" => Some(Self::GitLab),
            "dev.azure.com" | "ssh.dev.azure.com" => Some(Self::Azure),
            server if server.ends_with(".visualstudio.com") => Some(Self::Azure),
            "codeberg.org" | "gitea.com" => Some(Self::Gitea),
            // Azure DevOps has this in the path on any server.
            _ if url.repository().contains("/_git/") => Some(Self::Azure),
            _ => None,
        }
    }
}

impl FromStr for HostKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let is_named = |host: &Self| host.name().eq_ignore_ascii_case(name.trim());
        Self::ALL.into_iter().find(is_named).ok_or_else(|| {
            let hint = format!("The hosts are {}.", Self::ALL.map(Self::name).join(", "));
            Error::invalid(format!("There is no host {name:?}"), hint)
        })
    }
}
