//! Proposing a write, and deciding a proposal. Deciding is for people, so it is no tool.

use std::path::Path;

use serde::Serialize;
use wikismith_markup::lines::one_line;
use wikismith_markup::without_moved_lines;
use wikismith_wiki::{
    Access, Author, ChangeId, Error, ErrorKind, Held, LinkWarning, Mode, Note, PageId, Permissions,
    Proposed, Result, Wiki, WikiName, Written,
};

use super::diff::DiffPart;
use crate::audit::{Outcome, Target};
use crate::call::{Call, Client};
use crate::operation::Operation;
use crate::proposals::{self, Proposal, Proposals, State};
use crate::toolset::{Effect, Toolset};

const REASON_CHARS: usize = 1_000;
const NOTICE: &str = "Nothing was written: a person has to approve this first, and list_changes with proposals tells \
    what they decide. Proposals do not build on one another, so put related edits into one edit_pages.";

/// The reply to any write that needs approval.
#[derive(Debug, Serialize)]
pub struct Pending {
    changed: bool,
    pending: bool,
    pub proposal: String,
    pub notice: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub link_warnings: Vec<LinkWarning>,
    #[serde(flatten)]
    pub diff: DiffPart,
}

impl Call<'_> {
    pub(crate) fn proposals(&self) -> Result<Proposals> {
        Proposals::of_project(&self.settings.root)
    }

    pub(crate) fn propose(&self, held: &Held) -> Result<Pending> {
        let location = match &held.folder {
            Some(folder) => folder.display().to_string(),
            None => self.wikis.location(held.wiki.as_str(), self.settings)?,
        };
        let proposal = Proposal::new(
            held,
            self.client.author.to_string(),
            location,
            self.client.access.patterns().to_vec(),
        );
        self.proposals()?.add(&proposal, &held.proposed)?;
        let reply = Pending {
            changed: false,
            pending: true,
            proposal: proposal.id,
            notice: NOTICE,
            link_warnings: held.link_warnings.clone(),
            diff: DiffPart::default(),
        };
        let diff = without_moved_lines(
            &held.proposed.comparisons().map(|one| one.diff()).collect::<String>(),
        );
        let diff =
            DiffPart { next_cursor: None, ..self.piece_of(&diff, None, self.room_beside(&reply))? };
        Ok(Pending { diff, ..reply })
    }

    /// A proposal is shown only to those who may see all of it.
    fn sees(&self, proposal: &Proposal) -> bool {
        self.sees_all(proposal, &proposal.pages)
    }

    fn sees_all<'a>(&self, proposal: &Proposal, ids: impl IntoIterator<Item = &'a PageId>) -> bool {
        let permissions = WikiName::new(&proposal.wiki)
            .map(|wiki| Permissions::new(wiki, self.client.access.clone()));
        permissions.is_ok_and(|permissions| ids.into_iter().all(|id| permissions.sees(id)))
    }

    pub fn proposal(&self, id: &str) -> Result<Proposal> {
        self.proposals()?
            .find(id)?
            .filter(|proposal| self.sees(proposal))
            .ok_or_else(|| proposals::not_found(id))
    }

    pub fn proposed(&self, proposal: &Proposal) -> Result<Proposed> {
        self.proposals()?.texts(proposal)
    }

    /// Those of all wikis, newest first.
    pub fn list_proposals(&self, with_closed: bool) -> Result<Vec<Proposal>> {
        let mut all = self.proposals()?.list(with_closed)?;
        all.retain(|proposal| self.sees(proposal));
        Ok(all)
    }

    /// The proposal's wiki, on its proposer's terms. The reviewer need not have named a folder.
    fn wiki_of(&self, proposal: &Proposal) -> Result<Wiki> {
        let client = Client {
            access: Access::new(false, &proposal.only_pages)?,
            author: Author::new(&proposal.author)?,
            ..self.client.clone()
        };
        let name = WikiName::new(&proposal.wiki)?;
        let backend = self.wikis.open_at(&name, Path::new(&proposal.location), self.settings)?;
        Ok(Wiki::new(
            name,
            backend,
            Call { client: &client, observer: self.observer.clone(), ..*self }.caller(),
        ))
    }

    /// Fails as its approval would, or returns the links that this would break.
    pub fn check_proposal(&self, proposal: &Proposal) -> Result<Vec<LinkWarning>> {
        let done =
            self.wiki_of(proposal)?.save_proposed(&self.proposed(proposal)?, Mode::Preview)?;
        Ok(self.seen_warnings(proposal, done.link_warnings))
    }

    /// The warnings were found on the proposer's terms, and the reviewer may see less.
    fn seen_warnings(&self, proposal: &Proposal, mut all: Vec<LinkWarning>) -> Vec<LinkWarning> {
        all.retain(|warning| self.sees_all(proposal, [&warning.page]));
        all
    }

    /// Gives `decide` the proposal while it is open and nobody else can decide it.
    fn decide(
        &self,
        id: &str,
        decide: impl FnOnce(&mut Proposal) -> Result<Vec<LinkWarning>>,
    ) -> Result<Decided> {
        self.check_needs_no_approval()?;
        self.proposal(id)?;
        let proposals = self.proposals()?;
        let (_lock, mut proposal) = (proposals.lock()?, self.proposal(id)?);
        if proposal.state != State::Open {
            let message = format!(
                "the proposal {} is already {}",
                proposal.id,
                crate::json::word(&proposal.state)
            );
            return Err(Error::new(
                ErrorKind::VersionConflict,
                message,
                "Nothing was written. There is nothing left to decide.",
            ));
        }
        proposal.reviewer = Some(self.client.author.to_string());
        let decided = decide(&mut proposal);
        if proposal.state != State::Open {
            proposals.close(&proposal).map_err(|error| {
                if proposal.change.is_some() { error.after_writing() } else { error }
            })?;
        }
        decided.map(|warnings| Decided {
            link_warnings: self.seen_warnings(&proposal, warnings),
            proposal: proposal.id,
            state: proposal.state,
            wiki: proposal.wiki,
            change: proposal.change.map(ChangeId::new),
            pages: proposal.pages,
        })
    }
}

#[derive(Debug, Serialize)]
pub struct Decided {
    pub proposal: String,
    pub state: State,
    pub wiki: String,
    pub change: Option<ChangeId>,
    pub pages: Vec<PageId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub link_warnings: Vec<LinkWarning>,
}

#[derive(Debug, clap::Args)]
pub struct Approve {
    #[arg(value_name = "ID", help = "An id from `proposals`")]
    pub proposal: String,
}

impl Operation for Approve {
    const NAME: &str = "approve";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Changes;
    type Reply = Decided;

    fn run(self, call: &Call<'_>) -> Result<Decided> {
        call.decide(&self.proposal, |proposal| {
            let note = Note::new("approve", None, || {
                format!("{} (approved by {})", proposal.message, call.client.author)
            });
            let note = note.undoing(proposal.undoes.iter().map(ChangeId::new).collect());
            match call
                .wiki_of(proposal)?
                .save_proposed(&call.proposed(proposal)?, Mode::Save(&note))
            {
                Ok(done) => {
                    (proposal.state, proposal.change) =
                        (State::Approved, done.change.map(|change| change.to_string()));
                    Ok(done.link_warnings)
                }
                Err(error) => {
                    let is_stale = [ErrorKind::VersionConflict, ErrorKind::AlreadyExists]
                        .contains(&error.kind);
                    if is_stale && error.written == Written::Nothing {
                        (proposal.state, proposal.reason) =
                            (State::Stale, Some(error.cause().to_owned()));
                    }
                    Err(error)
                }
            }
        })
    }

    fn target(&self) -> Target {
        Target { proposal: Some(self.proposal.clone()), ..Target::default() }
    }

    fn outcome(reply: &Decided) -> Outcome {
        Outcome { wiki: Some(reply.wiki.clone()), ..Outcome::default() }
    }
}

#[derive(Debug, clap::Args)]
pub struct Reject {
    #[arg(value_name = "ID", help = "An id from `proposals`")]
    pub proposal: String,
    /// Why, for the agent to read
    #[arg(short = 'm', long, visible_alias = "message")]
    pub reason: Option<String>,
}

impl Operation for Reject {
    const NAME: &str = "reject";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Changes;
    type Reply = Decided;

    fn run(self, call: &Call<'_>) -> Result<Decided> {
        call.decide(&self.proposal, |proposal| {
            proposal.state = State::Rejected;
            proposal.reason = self
                .reason
                .map(|reason| one_line(&reason, REASON_CHARS))
                .filter(|reason| !reason.is_empty());
            Ok(Vec::new())
        })
    }

    fn target(&self) -> Target {
        Target { proposal: Some(self.proposal.clone()), ..Target::default() }
    }

    fn outcome(reply: &Decided) -> Outcome {
        Outcome { wiki: Some(reply.wiki.clone()), ..Outcome::default() }
    }
}
