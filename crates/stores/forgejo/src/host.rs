//! Forgejo and Gitea as the host of a git wiki.

use std::sync::Arc;

use wikismith_git::hosts::HostRules;
use wikismith_git::{Branches, Committer, FirstPage, Head, Host, ListBranches, Pushed, Remote};
use wikismith_remote::StatusCode;
use wikismith_wiki::{Conventions, Error, ErrorKind, PageId, Result};

use crate::client::Client;
use crate::connection::{Connection, TOKEN_VARIABLE};
use crate::links::ForgeLinks;
use crate::names::ForgeNaming;

const WITHOUT_GIT: &str = "Until then, get_wiki_page and update_wiki_page work on whole pages.";

pub(crate) struct ForgeHost {
    pub client: Client,
}

impl ForgeHost {
    pub fn remote(&self) -> Remote {
        let Client { connection, repo } = &self.client;
        Remote {
            credential: connection.git_credential().cloned(),
            credential_variable: Some(TOKEN_VARIABLE.to_owned()),
            ca_file: connection.ca_file().cloned(),
            ..Remote::new(format!("{}/{repo}.wiki.git", connection.address()), repo.to_string())
        }
    }

    /// Asking the server costs a request, which is spent only where there is a choice.
    fn wiki_branch<'a>(&self, branches: &'a Branches) -> Result<Option<&'a Head>> {
        let name =
            if branches.has_several() { self.client.repository()?.wiki_branch } else { None };
        Ok(name.and_then(|name| branches.named(&name)).or_else(|| branches.default_branch()))
    }
}

/// The forge's names and links, given the address at which a browser finds the repository.
pub fn git_rules(repository: &str) -> HostRules {
    rules(repository, None)
}

pub(crate) fn rules(repository: &str, server: Option<Arc<Connection>>) -> HostRules {
    let links = Arc::new(ForgeLinks { address: format!("{repository}/wiki/"), server });
    let conventions = Conventions { attachments: Arc::new(ForgeNaming), ..Conventions::default() };
    HostRules { naming: Arc::new(ForgeNaming), links, conventions }
}

impl Host for ForgeHost {
    fn first_page(&self) -> FirstPage<'_> {
        FirstPage::ByHost
    }

    fn head(&self, _list: ListBranches<'_>) -> Result<Option<Head>> {
        let Client { connection, repo } = &self.client;
        let answer = connection.get_for_git(&format!("/{repo}.wiki.git{}", Branches::REQUEST))?;
        if answer.status.is_server_error() || answer.status == StatusCode::TOO_MANY_REQUESTS {
            return Err(connection.refusal(&answer));
        }
        let branches = Branches::parse(&answer.body).filter(|_| answer.status.is_success());
        if let Some(branches) = &branches
            && let Some(head) = self.wiki_branch(branches)?
        {
            return Ok(Some(head.clone()));
        }
        // Git's answer for a new wiki is that for a broken one, and its refusals name no cause.
        let is_empty = self.client.window(1, 2)?.entries == 0;
        if is_empty && (branches.is_some() || answer.status == StatusCode::NOT_FOUND) {
            return Ok(None);
        }
        let cause = connection.refusal(&answer);
        let message = format!("The wiki of {repo} answers by REST, but not by git ({cause})");
        let hint = format!("Ask the server's operator to allow git over HTTP. {WITHOUT_GIT}");
        Err(Error::new(ErrorKind::Unsupported, message, hint))
    }

    /// The wiki's repository does not exist until REST has made a page in it.
    fn start_wiki(&self, id: &PageId, text: &str, message: &str) -> Result<Pushed> {
        match self.client.post_page(id, text, message) {
            Ok(Some(page)) => Ok(Pushed::Landed(page.last_commit.sha)),
            Ok(None) => Ok(Pushed::LostRace),
            Err(error) if error.kind == ErrorKind::Unavailable => Ok(Pushed::Unknown(error)),
            Err(error) => Err(error),
        }
    }

    fn explain_status(&self, status: StatusCode, said: &str) -> Option<Error> {
        Some(self.client.connection.status_error(status, said))
    }

    /// The server checks a push to a wiki less strictly than a REST write, so we check too.
    fn check_push(&self) -> Result<()> {
        let repository = self.client.writable_repository()?;
        let may_push = repository.permissions.is_some_and(|may| may.push || may.admin);
        if may_push || repository.globally_editable_wiki {
            return Ok(());
        }
        let message = format!("The token's account may not write to {}", self.client.repo);
        let hint = "Ask the repository's owner for write access.";
        Err(Error::new(ErrorKind::Forbidden, message, hint))
    }

    /// The token's account, as the server itself would name it in a commit.
    fn committer(&self) -> Result<Option<Committer>> {
        let Some((user, settings)) = self.client.account()? else { return Ok(None) };
        let email = if settings.hide_email {
            let host = self.client.connection.address().host();
            format!("{}@noreply.{host}", user.login.to_lowercase())
        } else {
            user.email
        };
        let name = if user.full_name.trim().is_empty() { user.login } else { user.full_name };
        Ok(Some(Committer { name, email }))
    }

    fn advice_without_git(&self) -> Option<&'static str> {
        Some(WITHOUT_GIT)
    }
}
