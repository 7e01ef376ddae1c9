//! The wiki that a proposal was made for, which the reviewer's own settings need not name.

use std::path::Path;

use wikismith_proposals::{Proposal, State};
use wikismith_wiki::read::{self, ChangeFilter};
use wikismith_wiki::{
    Access, Author, Error, ErrorKind, PageOrFile, Proposed, Result, Scope, Wiki, WikiName,
};

use crate::call::{Call, Client};
use crate::write::has_files;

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
    /// callers see only the pages of a proposal that is open or saved, and write only once it is saved.
    pub(crate) fn wiki_via(&self, proposal: &str) -> Result<Wiki> {
        let (proposal, mut client) = (self.proposal(proposal)?, self.client.clone());
        client.access = client.access.with_tops(proposal.settings.tops.clone());
        let is_strange = client.is_confined && !self.has_wiki_of(&proposal);
        if proposal.wiki != self.wiki_name
            || is_strange && matches!(proposal.state, State::Rejected | State::Stale)
        {
            return Err(wikismith_proposals::not_found(&proposal.id));
        } else if is_strange {
            client.access.read_only |= proposal.state == State::Open;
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

/// A folder that is away, as one on a disk that is not mounted, says nothing of its pages. One that
/// we have emptied ourselves does.
pub(super) fn check_is_there(proposal: &Proposal, proposed: &Proposed, wiki: &Wiki) -> Result<()> {
    let mut old_pages = proposed.comparisons().filter(|one| one.old.is_some()).peekable();
    let had_files = proposal.settings.had_files || old_pages.peek().is_some();
    if !had_files || wiki.folder().is_none_or(|folder| has_files(&folder)) {
        return Ok(());
    }
    let is_deleted = |name: &PageOrFile| {
        let newest = read::revisions(wiki, name.as_ref(), 0, 1);
        newest.is_ok_and(|(_, newest)| newest.iter().any(|revision| revision.is_deletion))
    };
    let last_change = read::changes(wiki, &ChangeFilter::default(), None, 1)?;
    let is_emptied = last_change.iter().flat_map(|change| &change.pages).any(is_deleted)
        && old_pages.all(|one| is_deleted(one.moved_from.as_ref().unwrap_or(&one.name)));
    if is_emptied { Ok(()) } else { Err(is_away(proposal)) }
}

fn is_away(Proposal { wiki, settings, .. }: &Proposal) -> Error {
    let message =
        format!("The folder of the wiki {wiki}, {}, is missing or empty", settings.location);
    let hint = "Nothing was written, and the proposal stays open. Retry once the folder is back.";
    Error::new(ErrorKind::Unavailable, message, hint)
}
