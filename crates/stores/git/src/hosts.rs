//! A wiki on any git remote, and the rules of the services that show one.

mod azure;
mod detect;
mod github;
mod gitlab;
mod kind;
mod links;
mod plain;
mod remote_host;
mod rules;

use std::path::PathBuf;
use std::sync::Arc;

use secrecy::{ExposeSecret, SecretString};
use wikismith_flavours::Flavour;
use wikismith_remote::{CaFile, Credential};
use wikismith_wiki::{Backend, Conventions, LinkRules, Result, digest};

pub use self::kind::HostKind;
use self::remote_host::RemoteHost;
use self::rules::HostWiki;
use crate::names::Naming;
use crate::remote::Remote;
use crate::store::GitStore;
use crate::url::GitUrl;
use crate::user_setup::UserSetup;

/// Raised whenever the layout of a mirror's folder changes.
const CACHE_FORMAT: &str = "git-v1";

/// Where a wiki is in git.
#[derive(Debug, Clone)]
pub struct Location {
    pub url: GitUrl,
    /// Without one it is found from the repository's files.
    pub host: Option<HostKind>,
    /// Such as `main`. Without one it is the repository's default.
    pub branch: Option<String>,
    /// The branch from which the first write makes `branch`, where that does not exist.
    pub base: Option<String>,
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

/// A wiki that has been fetched.
pub struct Opened {
    pub backend: Backend,
    /// `None` if it was neither given nor found. The wiki can then only be read.
    pub host: Option<HostKind>,
}

/// Makes them, given the address at which a browser finds the project.
pub type RulesOf = fn(&str) -> HostRules;

/// Fetches the wiki, since its own files hold some of its rules. Gitea's rules are passed in: they
/// live with its REST client, which depends on this crate.
pub fn open(location: &Location, reach: Reach, gitea: RulesOf) -> Result<Opened> {
    let store = Arc::new(store(location, reach)?);
    let tree = store.fetch()?;
    let host = location.host.or_else(|| detect::by_contents(&location.url, &tree, &location.path));
    if host.is_none() {
        store.refuse_writes(detect::unknown_host());
    }
    let backend = backend(&store, location, host.unwrap_or(HostKind::Plain), gitea)?;
    Ok(Opened { backend, host })
}

fn store(location: &Location, reach: Reach) -> Result<GitStore> {
    let Location { url, host, branch, base, path, flavour } = location;
    let secret = reach.token.as_ref().map(|(token, _)| token.expose_secret());
    let key = digest(format!(
        "{url} {:?} {} {branch:?} {path:?} {flavour:?} {secret:?}{}",
        url.user,
        host.map_or("", HostKind::name),
        base.as_deref().unwrap_or_default()
    ));
    let folder = reach.cache.join(CACHE_FORMAT).join(key);
    let setup = UserSetup::read(url, secret.is_some(), &folder.join("none"))?;
    let remote_host = RemoteHost {
        url: url.to_string(),
        branch: branch.clone(),
        base: base.clone(),
        usual_branch: match host {
            Some(HostKind::GitHub) => "master",
            Some(HostKind::Azure) => "wikiMaster",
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
        leaves_out_blobs: host.map_or(!path.is_empty(), |host| host == HostKind::Plain),
        user_setup: Some(setup),
        ..Remote::new(url.to_string(), url.to_string())
    };
    Ok(GitStore::new(remote, Arc::new(remote_host), Arc::new(plain::NoPages), folder))
}

/// Gives a store that has been fetched the rules of its host.
fn backend(
    store: &Arc<GitStore>,
    location: &Location,
    host: HostKind,
    gitea: RulesOf,
) -> Result<Backend> {
    let Location { url, path, flavour, .. } = location;
    let wiki = match host {
        HostKind::Plain => return plain::open(store, path, *flavour),
        HostKind::Gitea => {
            let HostRules { naming, links, conventions } = gitea(&url.project_address());
            store.adopt(naming)?;
            return Ok(store.backend(links).with_conventions(conventions));
        }
        HostKind::GitHub => HostWiki::new(&github::RULES, url),
        HostKind::Azure => HostWiki::new(&azure::RULES, url),
        HostKind::GitLab => {
            HostWiki { redirects: gitlab::redirects(store)?, ..HostWiki::new(&gitlab::RULES, url) }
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
