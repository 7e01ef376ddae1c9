//! One call: who makes it, and which wiki it means.

use std::path::PathBuf;

use wikismith_forgejo::{RepoName, RestWiki};
use wikismith_rcs::{LocalWiki, WORKDIR_ROOTS};
use wikismith_wiki::{
    Access, Author, Caller, Cancel, Error, ErrorKind, Observer, OnProgress, Result, Wiki,
};

use crate::budget::Budget;
use crate::settings::{Settings, existing_folder};
use crate::wikis::forgejo::Forgejo;
use crate::wikis::project_files::find_docs;
use crate::wikis::{Wikis, local};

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
    pub cancel: Cancel,
    pub on_progress: Option<OnProgress>,
}

/// Where a call is aimed, in its caller's words. By default, at this project's default wiki.
#[derive(Debug, Clone, Default)]
pub struct Address {
    pub wiki: Option<String>,
    pub working_directory: Option<String>,
}

pub struct Call<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) wikis: &'a Wikis,
    pub(crate) client: &'a Client,
    pub(crate) tool: &'static str,
    pub(crate) wiki_name: &'a str,
    pub(crate) working_directory: Option<&'a str>,
    /// The bytes that the reply's own keys may take.
    pub(crate) room: usize,
    pub(crate) observer: Observer,
}

impl Call<'_> {
    /// The wiki that the call names, as its caller may see it.
    pub fn wiki(&self) -> Result<Wiki> {
        self.wiki_named(self.wiki_name)
    }

    pub(crate) fn wiki_named(&self, name: &str) -> Result<Wiki> {
        let (name, backend) = self.wikis.open(name, || self.project())?;
        Ok(Wiki::new(name, backend, self.caller()))
    }

    pub(crate) fn local(&self) -> Result<LocalWiki> {
        LocalWiki::new(self.wiki()?)
    }

    /// A forge's wiki as the caller may use it by REST.
    pub(crate) fn rest_wiki(&self, repo: &RepoName) -> Result<RestWiki> {
        Ok(self.wikis.kind::<Forgejo>()?.forge()?.rest_wiki(repo, self.caller()))
    }

    /// For an empty answer: how to reach the project's documents, if the local wiki was asked instead.
    pub(crate) fn docs_notice(&self, wiki: &Wiki) -> Option<String> {
        let is_empty = self.wiki_name == local::NAME && wiki.is_known_to_be_empty();
        let root = self.project().ok().filter(|_| is_empty)?;
        let named = self.settings.config.folders().next().map(|(name, _)| {
            format!(
                "The local wiki is empty, but there is also the wiki {:?}. Name that one.",
                name.as_str()
            )
        });
        named.or_else(|| {
            let folder = find_docs(&root).into_iter().next()?;
            Some(format!("The local wiki is empty, but the project has pages in ./{folder}. To use them, run `wikismith setup`, or pass --folder ./{folder}."))
        })
    }

    /// For a write that cannot be kept as a proposal.
    pub(crate) fn check_needs_no_approval(&self) -> Result<()> {
        if self.client.needs_approval { Err(Error::needs_approval()) } else { Ok(()) }
    }

    pub(crate) fn caller(&self) -> Caller {
        Caller {
            access: self.client.access.clone(),
            author: self.client.author.clone(),
            reply_bytes: self.client.budget.bytes,
            cancel: self.client.cancel.clone(),
            observer: self.observer.clone(),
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
