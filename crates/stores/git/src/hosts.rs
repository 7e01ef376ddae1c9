//! A wiki on any git remote, and the rules of the services that show one.

mod azure;
mod github;
mod gitlab;
mod links;
mod plain;
mod remote_host;
mod rules;

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use secrecy::{ExposeSecret, SecretString};
use wikismith_flavours::Flavour;
use wikismith_remote::{CaFile, Credential};
use wikismith_wiki::{Backend, Conventions, Error, LinkRules, Result, digest};

use self::remote_host::RemoteHost;
use self::rules::HostWiki;
use crate::names::Naming;
use crate::remote::Remote;
use crate::store::GitStore;
use crate::url::GitUrl;
use crate::user_setup::UserSetup;

/// Raised whenever the layout of a mirror's folder changes.
const CACHE_FORMAT: &str = "git-v1";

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

    /// The host, where the address leaves no doubt about it.
    pub fn of(url: &GitUrl) -> Self {
        match url.server() {
            _ if !url.repository().ends_with(".wiki") => Self::Plain,
            "github.com" | "ssh.github.com" => Self::GitHub,
            "gitlab.com" | "altssh.gitlab.com" => Self::GitLab,
            "dev.azure.com" | "ssh.dev.azure.com" => Self::Azure,
            server if server.ends_with(".visualstudio.com") => Self::Azure,
            "codeberg.org" | "gitea.com" => Self::Gitea,
            _ => Self::Plain,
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

/// Where a wiki is in git.
#[derive(Debug, Clone)]
pub struct Location {
    pub url: GitUrl,
    pub host: HostKind,
    /// Such as `main`. Without one it is the repository's default.
    pub branch: Option<String>,
    /// The folder of the pages, which is empty for the repository's root.
    pub path: String,
    /// For a plain host. Without one it is found from the repository's files.
    pub flavour: Option<Flavour>,
}

/// How this machine reaches a wiki.
pub struct Reach {
    /// A token, and the variable that it came from.
    pub token: Option<(SecretString, String)>,
    pub ca_file: Option<CaFile>,
    /// Wikismith's own folder in the user's cache.
    pub cache: PathBuf,
}

/// All that a host means by a page, a link and an attachment.
pub struct HostRules {
    pub naming: Arc<dyn Naming>,
    pub links: Arc<dyn LinkRules>,
    pub conventions: Conventions,
}

/// Makes them, given the address at which a browser finds the project.
pub type RulesOf = fn(&str) -> HostRules;

/// Fetches the wiki, since its own files hold some of its rules. Gitea's rules are passed in: they
/// live with its REST client, which depends on this crate.
pub fn open(location: &Location, reach: Reach, gitea: RulesOf) -> Result<Backend> {
    let Location { url, host, branch, path, flavour } = location;
    let secret = reach.token.as_ref().map(|(token, _)| token.expose_secret());
    let key = digest(format!(
        "{url} {:?} {} {branch:?} {path:?} {flavour:?} {secret:?}",
        url.user,
        host.name()
    ));
    let folder = reach.cache.join(CACHE_FORMAT).join(key);
    let setup = UserSetup::read(url, secret.is_some(), &folder.join("none"))?;
    let remote_host = RemoteHost {
        url: url.to_string(),
        branch: branch.clone(),
        usual_branch: match host {
            HostKind::GitHub => "master",
            HostKind::Azure => "wikiMaster",
            _ => "main",
        },
        committer: setup.committer(),
    };
    let (token, credential_variable) = reach.token.unzip();
    // Every host takes a token as the password of any user.
    let user = url.user.clone().unwrap_or_else(|| "x-access-token".to_owned());
    let remote = Remote {
        credential: token.map(|password| Credential::Basic { user, password }),
        credential_variable,
        ca_file: reach.ca_file,
        folder: path.clone(),
        leaves_out_blobs: *host == HostKind::Plain,
        user_setup: Some(setup),
        ..Remote::new(url.to_string(), url.to_string())
    };
    let store =
        Arc::new(GitStore::new(remote, Arc::new(remote_host), Arc::new(plain::NoPages), folder));
    store.fetch()?;
    let wiki = match host {
        HostKind::Plain => return plain::open(&store, path, *flavour),
        HostKind::Gitea => {
            let HostRules { naming, links, conventions } = gitea(&url.project_address());
            store.adopt(naming)?;
            return Ok(store.backend(links).with_conventions(conventions));
        }
        HostKind::GitHub => HostWiki::new(&github::RULES, url),
        HostKind::Azure => HostWiki::new(&azure::RULES, url),
        HostKind::GitLab => {
            HostWiki { redirects: gitlab::redirects(&store)?, ..HostWiki::new(&gitlab::RULES, url) }
        }
    };
    let wiki = Arc::new(wiki);
    store.adopt(wiki.clone())?;
    let conventions = Conventions {
        authoring: wiki.clone(),
        attachments: wiki.clone(),
        surroundings: wiki.clone(),
        ..Conventions::default()
    };
    Ok(store.backend(wiki).with_conventions(conventions))
}
