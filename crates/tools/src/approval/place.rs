//! The wiki that a proposal was made for, which the reviewer's own settings need not name.

use std::path::{Path, PathBuf};

use wikismith_proposals::Proposal;
use wikismith_wiki::{Access, Author, Error, ErrorKind, Result, Scope, Space, Wiki, WikiName};

use crate::call::{Call, Client};

impl Call<'_> {
    /// The proposal's wiki, on its proposer's terms.
    pub(super) fn wiki_of(&self, proposal: &Proposal) -> Result<Wiki> {
        let then = &proposal.settings;
        let client = Client {
            access: Access::new(false, &then.only_pages)?
                .with_token_pages(Scope::new(&then.token_pages)?)
                .with_tops(then.tops.clone()),
            author: Author::new(&proposal.author)?.with_person(proposal.person.clone()),
            // A proposal to restore a commit was made by one who could read it.
            sees_commits: true,
            ..self.client.clone()
        };
        self.open_wiki_of(proposal, &client)
    }

    /// The same wiki on the caller's own terms. A shared server was not set up to show it, so its
    /// callers see only the pages of that proposal.
    pub(crate) fn wiki_via(&self, proposal: &str) -> Result<Wiki> {
        let (proposal, mut client) = (self.proposal(proposal)?, self.client.clone());
        client.access = client.access.with_tops(proposal.settings.tops.clone());
        if client.is_confined && !self.has_wiki_of(&proposal) {
            client.access =
                client.access.with_token_pages(Scope::of_names(&proposal.wiki, &proposal.pages)?);
        }
        self.open_wiki_of(&proposal, &client)
    }

    /// Whether the name of the proposal's wiki means that very wiki here.
    pub fn has_wiki_of(&self, proposal: &Proposal) -> bool {
        let own = self.wikis.location(&proposal.wiki, self.settings);
        own.is_ok_and(|own| Path::new(&own) == Path::new(&proposal.settings.location))
    }

    fn open_wiki_of(&self, proposal: &Proposal, client: &Client) -> Result<Wiki> {
        let name = WikiName::new(&proposal.wiki)?;
        // The local wiki's folder is made for its first page.
        let folder = Path::new(&proposal.settings.location);
        if folder.is_absolute() && !folder.exists() && proposal.wiki != wikismith_rcs::NAME {
            return Err(is_away(proposal));
        }
        let backend = self.wikis.open_at(&name, &proposal.settings, self.settings)?;
        self.open(name, backend, client)
    }
}

/// A folder that is away, as one on a disk that is not mounted, says nothing of its pages. One
/// that we have emptied ourselves does.
pub(super) fn check_is_there(proposal: &Proposal, wiki: &Wiki) -> Result<()> {
    let is_empty =
        |folder: PathBuf| !folder.read_dir().is_ok_and(|mut files| files.next().is_some());
    if wiki.folder().is_some_and(is_empty)
        && !wiki.pages().deleted(Space::TOP).is_ok_and(|deleted| {
            deleted.iter().any(|page| proposal.pages.iter().any(|name| name == page.id.as_str()))
        })
    {
        return Err(is_away(proposal));
    }
    Ok(())
}

fn is_away(Proposal { wiki, settings, .. }: &Proposal) -> Error {
    let message =
        format!("The folder of the wiki {wiki}, {}, is missing or empty", settings.location);
    let hint = "Nothing was written, and the proposal stays open. Retry once the folder is back.";
    Error::new(ErrorKind::Unavailable, message, hint)
}
