//! Looking at a proposal, and deciding it. Deciding is for people, so it is no tool.

mod forecast;
mod place;

use serde::Serialize;
use wikismith_audit::AuditEntry;
use wikismith_markup::lines::one_line;
use wikismith_proposals::{Contents, Proposal, State};
use wikismith_wiki::{
    Access, Author, ChangeId, Comment, Done, Draft, Error, ErrorKind, LinkWarning, Mode,
    Permissions, Person, Proposed, Result, Scope, WikiName,
};

pub use self::forecast::{Forecast, Rivals, makes_stale};
use crate::call::Call;
use crate::forgejo::ReplacePage;
use crate::json;
use crate::operation::{Operation, Rerun};
use crate::pages::FixLinks;
use crate::toolset::{Effect, Toolset};

const REASON_CHARS: usize = 1_000;
const HAS_CHANGED: &str = "the wiki has changed since this was proposed";

type Steps = Box<dyn Fn(&mut Draft<'_>) -> Result<()>>;

/// The steps of the write with this name: a tool, or one of the writes that are no tools.
fn rerun_of(name: &str) -> Option<Rerun> {
    let others = [(FixLinks::NAME, FixLinks::RERUN), (ReplacePage::NAME, ReplacePage::RERUN)];
    let mut all = json::ALL.iter().map(|tool| (tool.name, tool.rerun)).chain(others);
    all.find(|(own, _)| *own == name)?.1
}

impl Call<'_> {
    /// A proposal is shown only to those who may see all of it.
    fn sees(&self, proposal: &Proposal) -> bool {
        self.sees_all(proposal, &proposal.pages)
    }

    fn sees_all(
        &self,
        proposal: &Proposal,
        ids: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> bool {
        let permissions = WikiName::new(&proposal.wiki)
            .map(|wiki| Permissions::new(wiki, self.access(self.client)));
        permissions.is_ok_and(|permissions| ids.into_iter().all(|id| permissions.sees(id)))
    }

    pub fn proposal(&self, id: &str) -> Result<Proposal> {
        self.proposals()?
            .find(id)?
            .filter(|proposal| self.sees(proposal))
            .map(|proposal| self.seen_part(proposal))
            .ok_or_else(|| wikismith_proposals::not_found(id))
    }

    pub fn proposed(&self, proposal: &Proposal) -> Result<Proposed> {
        Ok(self.proposals()?.contents(proposal)?.proposed)
    }

    /// Those of all wikis, newest first.
    pub fn list_proposals(&self, with_closed: bool) -> Result<Vec<Proposal>> {
        let mut all = self.proposals()?.list(with_closed)?;
        all.retain(|proposal| self.sees(proposal));
        Ok(all.into_iter().map(|proposal| self.seen_part(proposal)).collect())
    }

    /// A proposal is run again on its proposer's terms, so what comes of that may name any page
    /// that they see.
    fn sees_as_much(&self, proposal: &Proposal) -> bool {
        let (Access { only_pages, token_pages, .. }, then) =
            (&self.client.access, &proposal.settings);
        let covers =
            |own: &Scope, theirs: &[String]| own.patterns().is_empty() || own.patterns() == theirs;
        covers(only_pages, &then.only_pages) && covers(token_pages, &then.token_pages)
    }

    fn seen_part(&self, mut proposal: Proposal) -> Proposal {
        if proposal.state == State::Stale && !self.sees_as_much(&proposal) {
            proposal.reason = Some(HAS_CHANGED.to_owned());
        }
        proposal
    }

    fn seen_failure(&self, proposal: &Proposal, error: Error) -> Error {
        if self.sees_as_much(proposal) {
            return error;
        }
        let message =
            if makes_stale(&error) { HAS_CHANGED } else { "the proposal cannot be saved" };
        Error {
            written: error.written,
            ..Error::new(error.kind, message, "A reviewer who sees all pages is told why.")
        }
    }

    /// The name under which the caller's decisions are kept.
    pub fn reviewer(&self) -> &str {
        let author = &self.client.author;
        author.person().map_or(author.as_str(), Person::name)
    }

    /// Whether the caller is the named person who has made the proposal.
    pub fn is_own(&self, proposal: &Proposal) -> bool {
        let both = self.client.author.person().zip(proposal.person.as_ref());
        both.is_some_and(|(caller, proposer)| caller.key() == proposer.key())
    }

    /// What the proposal has shown, and the steps of its request if it has kept one.
    fn steps_of(&self, proposal: &Proposal) -> Result<(Proposed, Option<Steps>)> {
        let Contents { proposed, request } = self.proposals()?.contents(proposal)?;
        let steps = request.and_then(|request| Some((rerun_of(&request.tool)?, request.arguments)));
        let boxed = |(rerun, arguments): (Rerun, _)| -> Steps {
            Box::new(move |draft| rerun(&arguments, draft))
        };
        Ok((proposed, steps.map(boxed)))
    }

    fn run_again(&self, proposal: &Proposal, mode: Mode) -> Result<Done> {
        let (proposed, steps) = self.steps_of(proposal)?;
        let message = Comment::with_reviewer(
            &proposal.message,
            &Author::new(&proposal.author)?,
            self.reviewer(),
        );
        let wiki = self.wiki_of(proposal)?;
        place::check_is_there(proposal, &proposed, &wiki)?;
        wikismith_wiki::approve(&wiki, mode, &proposed, &message, steps).or_else(|error| {
            // The folder may have gone while the steps ran.
            if error.written.is_nothing() && makes_stale(&error) {
                place::check_is_there(proposal, &proposed, &wiki)?;
            }
            Err(error)
        })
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
        decide: impl FnOnce(&mut Proposal) -> Result<Option<Done>>,
    ) -> Result<Decided> {
        self.check_needs_no_approval()?;
        self.proposal(id)?;
        let proposals = self.proposals()?;
        let (_lock, mut proposal) = (proposals.lock()?, self.proposal(id)?);
        self.audit.borrow_mut().wiki = Some(proposal.wiki.clone());
        if proposal.state != State::Open {
            let state = wikismith_reply::word(&proposal.state);
            let by = proposal.reviewer.filter(|_| proposal.state != State::Stale);
            let by = by.map(|name| format!(", by {name}")).unwrap_or_default();
            let message = format!("the proposal {} is already {state}{by}", proposal.id);
            let hint = "Nothing was written. There is nothing left to decide.";
            return Err(Error::new(ErrorKind::VersionConflict, message, hint));
        }
        let decided = decide(&mut proposal);

        if proposal.state != State::Open {
            proposal.reviewer = Some(self.reviewer().to_owned());
            proposal.decided = Some(jiff::Timestamp::now());
            proposals.update(&proposal).map_err(|error| {
                if proposal.change.is_some() { error.after_writing() } else { error }
            })?;
        }
        let (notice, warnings) =
            decided?.map(|done| (done.notice.text(), done.link_warnings)).unwrap_or_default();
        Ok(Decided {
            notice: notice.filter(|_| self.sees_as_much(&proposal)),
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
    pub pages: Vec<String>,
    pub notice: Option<String>,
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
            if call.is_own(proposal) {
                let hint = "Nothing was written. Ask another reviewer to approve it.";
                return Err(Error::new(
                    ErrorKind::Forbidden,
                    "Nobody approves their own proposal",
                    hint,
                ));
            }
            let proposals = call.proposals()?;
            proposals.begin_approval(proposal)?;
            match call.run_again(proposal, Mode::Save) {
                Ok(mut done) => {
                    (proposal.state, proposal.change) =
                        (State::Approved, done.change.as_ref().map(ToString::to_string));
                    done.page = None;
                    call.audit.borrow_mut().note(&done, Mode::Save);
                    Ok(Some(done))
                }
                Err(error) => {
                    if error.written.is_nothing() && makes_stale(&error) {
                        (proposal.state, proposal.reason) =
                            (State::Stale, Some(error.cause().to_owned()));
                    } else if error.written.is_nothing() {
                        proposals.update(proposal)?;
                    }
                    Err(call.seen_failure(proposal, error))
                }
            }
        })
    }

    fn audit_entry(&self) -> AuditEntry {
        AuditEntry { proposal: Some(self.proposal.clone()), ..AuditEntry::default() }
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
            Ok(None)
        })
    }

    fn audit_entry(&self) -> AuditEntry {
        AuditEntry { proposal: Some(self.proposal.clone()), ..AuditEntry::default() }
    }
}
