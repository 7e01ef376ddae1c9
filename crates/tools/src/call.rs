//! One call: who makes it, and which wiki it means.

use std::cell::{OnceCell, RefCell};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use wikismith_audit::AuditEntry;
use wikismith_forgejo::{RepoName, RestWiki};
use wikismith_proposals::Proposals;
use wikismith_rcs::{LocalWiki, WORKDIR_ROOTS};
use wikismith_registry::{Wikis, find_docs};
use wikismith_reply::{Budget, size};
use wikismith_settings::{Settings, existing_folder, state_folder};
use wikismith_wiki::{
    Access, Author, Backend, Caller, Cancel, Error, ErrorKind, Notice, OnProgress, Result, Wiki,
    WikiName,
};

use crate::seen::Seen;

/// How many of the other wikis a notice names.
const MOST_NAMED: usize = 8;
/// How long git in the project may take. A hook has to be done within its own time limit.
const PATIENCE: Duration = Duration::from_secs(30);
const HOOK_PATIENCE: Duration = Duration::from_millis(600);

/// Who makes a call, and on what terms.
#[derive(Clone)]
pub struct Client {
    /// For the audit log. It is never a secret.
    pub who: String,
    pub author: Author,
    pub access: Access,
    /// Whether its writes are kept as proposals.
    pub needs_approval: bool,
    pub budget: Budget,
    /// Whether `workingDirectory` must lie within the root.
    pub is_confined: bool,
    /// Whether it may read the git commits of a folder wiki.
    pub sees_commits: bool,
    /// Only where a process serves this one caller.
    pub seen: Option<Arc<Seen>>,
    pub cancel: Cancel,
    pub on_progress: Option<OnProgress>,
}

/// Where a call is aimed, in its caller's words. By default, at this project's default wiki.
#[derive(Debug, Clone, Default)]
pub struct Address {
    pub wiki: Option<String>,
    pub working_directory: Option<String>,
    /// A proposal whose wiki is meant, wherever that lies. Only a reviewer can name one.
    pub via_proposal: Option<String>,
}

pub struct Call<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) wikis: &'a Wikis,
    pub(crate) client: &'a Client,
    pub(crate) tool: &'static str,
    pub(crate) wiki_name: &'a str,
    pub(crate) working_directory: Option<&'a str>,
    pub(crate) via_proposal: Option<&'a str>,
    /// The bytes that the reply's own keys and the notice may take.
    pub(crate) bytes: usize,
    /// What the caller should know of the wikis as they were found, whatever the reply is.
    pub(crate) notice: &'a RefCell<Notice>,
    /// The call sees all that was saved before then.
    pub(crate) started: Instant,
    pub(crate) wiki: OnceCell<Wiki>,
    /// What it has done, for the audit log.
    pub(crate) audit: &'a RefCell<AuditEntry>,
}

impl<'a> Call<'a> {
    /// The wiki that the call names, as its caller may see it. It is opened once.
    pub fn wiki(&self) -> Result<&Wiki> {
        if let Some(wiki) = self.wiki.get() {
            return Ok(wiki);
        }
        let wiki = match self.via_proposal {
            Some(proposal) => self.wiki_via(proposal)?,
            None => self.wiki_named(self.wiki_name)?,
        };
        Ok(self.wiki.get_or_init(|| wiki))
    }

    /// The same call, aimed at another wiki.
    pub(crate) fn at(&self, wiki_name: &'a str) -> Self {
        Self { wiki_name, via_proposal: None, wiki: OnceCell::new(), ..*self }
    }

    pub(crate) fn wiki_named(&self, name: &str) -> Result<Wiki> {
        let open = || {
            let (name, backend) = self.wikis.open(name, || self.project())?;
            self.open(name, backend, self.client)
        };
        // A git remote shows its new settings only once it has been fetched.
        let wiki = open()?;
        if wiki.is_outdated() { open() } else { Ok(wiki) }
    }

    pub(crate) fn open(
        &self,
        name: WikiName,
        backend: Arc<Backend>,
        client: &Client,
    ) -> Result<Wiki> {
        let wiki = Wiki::open(name, backend, self.caller(client))?;
        self.notice.borrow_mut().extend(wiki.notice.clone());
        Ok(wiki)
    }

    /// The bytes that the reply's own keys may take.
    pub(crate) fn room(&self) -> usize {
        let notice = self.notice.borrow().text();
        self.bytes.saturating_sub(notice.map_or(0, |text| size(&text) + r#""notice":,"#.len()))
    }

    pub fn local(&self) -> Result<LocalWiki<'_>> {
        Ok(LocalWiki::new(self.wiki()?, self.wikis.local(self.project()?)))
    }

    pub(crate) fn proposals(&self) -> Result<Proposals> {
        Ok(Proposals::of_project(&state_folder()?, &self.settings.root))
    }

    /// A forge's wiki as the caller may use it by REST.
    pub fn rest_wiki(&self, repo: &RepoName) -> Result<RestWiki> {
        Ok(self.wikis.forgejo.forge()?.rest_wiki(repo, self.caller(self.client)))
    }

    /// For an empty answer: how to reach the project's documents, if the local wiki was asked instead.
    pub(crate) fn docs_notice(&self, wiki: &Wiki) -> Option<String> {
        let is_empty = self.wiki_name == wikismith_rcs::NAME && wiki.pages().are_none();
        let root = self.project().ok().filter(|_| is_empty)?;
        let others = self.wikis.names().into_iter().filter(|name| name != wikismith_rcs::NAME);
        let others: Vec<String> = others.take(MOST_NAMED).map(|name| format!("{name:?}")).collect();
        let named = match &others[..] {
            [] => None,
            [only] => Some(format!(
                "The local wiki is empty, but there is also the wiki {only}. Name that one."
            )),
            all => Some(format!(
                "The local wiki is empty, but there are also wikis such as {}. Name one of those.",
                all.join(", ")
            )),
        };
        named.or_else(|| {
            let folder = find_docs(&root).into_iter().next()?.folder;
            Some(format!("The local wiki is empty, but the project has pages in ./{folder}. To use them, run `wikismith setup`, or pass --folder ./{folder}."))
        })
    }

    /// For a write that cannot be kept as a proposal.
    pub(crate) fn check_needs_no_approval(&self) -> Result<()> {
        if self.client.needs_approval { Err(Error::needs_approval()) } else { Ok(()) }
    }

    /// A client's access, which then knows the wiki that each path lies in.
    pub(crate) fn access(&self, client: &Client) -> Access {
        let tops = (client.is_confined || !client.access.sees_all())
            .then(|| self.wikis.tops(|| self.project()));
        client.access.clone().with_tops(tops.unwrap_or_default())
    }

    pub(crate) fn caller(&self, client: &Client) -> Caller {
        Caller {
            access: self.access(client),
            author: client.author.clone(),
            is_remote: client.is_confined,
            // A call that names a bad project fails where that is needed.
            project: self.project().ok(),
            sees_commits: client.sees_commits,
            patience: if self.settings.is_hook { HOOK_PATIENCE } else { PATIENCE },
            reply_bytes: client.budget.bytes,
            started: self.started,
            cancel: client.cancel.clone(),
            on_progress: client.on_progress.clone(),
        }
    }

    pub(crate) fn project(&self) -> Result<PathBuf> {
        let own = &self.settings.root;
        let Some(given) = self.working_directory else { return Ok(own.clone()) };
        let folder = existing_folder("workingDirectory", &own.join(given));
        let is_within = |root: PathBuf| match (&folder, root.canonicalize()) {
            (Ok(folder), Ok(root)) => folder.starts_with(root),
            _ => false,
        };
        let roots = std::env::var_os(WORKDIR_ROOTS).filter(|roots| !roots.is_empty());
        // A missing folder gets the same refusal, so that a confined caller cannot probe the disk.
        let limit = if self.client.is_confined && !is_within(own.clone()) {
            "the server's --root"
        } else if roots.is_some_and(|roots| !std::env::split_paths(&roots).any(is_within)) {
            WORKDIR_ROOTS
        } else {
            return folder;
        };
        let message =
            format!("workingDirectory {given:?} is not an existing folder within {limit}");
        let hint = "Leave workingDirectory out to use the server's own project.";
        Err(Error::new(ErrorKind::Forbidden, message, hint))
    }
}
