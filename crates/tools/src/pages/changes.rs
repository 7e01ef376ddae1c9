//! `list_changes` and `get_diff`.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_proposals::{Proposal, State};
use wikismith_reply::Rows;
use wikismith_wiki::read::{ChangeFilter, ChangeSummary};
use wikismith_wiki::{ChangeId, Error, LinkWarning, PageId, Result, read};

use super::space::Within;
use crate::approval::Forecast;
use crate::call::Call;
use crate::diff::DiffPart;
use crate::operation::Operation;
use crate::paging::{Cursor, LIST_LIMIT, Paging, cursor_after};
use crate::since::parse_since;
use crate::toolset::{Effect, Toolset};

/// A change to more pages than this names only the first of them.
const PAGES_NAMED: usize = 100;

/// List the wiki's changes or proposals, newest first.
///
/// Each has its author and pages. Bounded by limit (30, at most 50) and cursor.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct ListChanges {
    /// A date or time in UTC, or a span such as 2h or 3d
    #[schemars(title = "A date, 2h or 7d")]
    #[arg(long, value_name = "WHEN")]
    pub since: Option<String>,
    /// A whole author, or its client or user alone
    #[arg(skip)]
    pub author: Option<String>,
    /// List the writes that need approval instead, each with its state
    #[serde(default)]
    #[arg(skip)]
    pub proposals: bool,
    #[serde(flatten)]
    #[command(flatten)]
    pub within: Within,
    #[serde(flatten)]
    #[command(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Serialize)]
pub struct ChangeRow {
    #[serde(flatten)]
    pub summary: ChangeSummary,
    pub page_count: usize,
}

#[derive(Debug, Serialize)]
pub struct ProposalRow {
    pub proposal: String,
    pub state: State,
    pub reviewer: Option<String>,
    pub decided: Option<Timestamp>,
    pub reason: Option<String>,
    pub change: Option<String>,
    pub wiki: String,
    pub date: Timestamp,
    pub author: String,
    pub message: String,
    pub pages: Vec<String>,
}

impl From<Proposal> for ProposalRow {
    fn from(one: Proposal) -> Self {
        Self {
            proposal: one.id,
            state: one.state,
            reviewer: one.reviewer,
            decided: one.decided,
            reason: one.reason,
            change: one.change,
            wiki: one.wiki,
            date: one.date,
            author: one.author,
            message: one.message,
            pages: one.pages.into_iter().take(PAGES_NAMED).collect(),
        }
    }
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Listed {
    Changes(ChangeList),
    Proposals(ProposalList),
}

#[derive(Debug, Default, Serialize)]
pub struct ProposalList {
    pub changes: Rows<ProposalRow>,
    pub next_cursor: Option<Cursor>,
}

impl Listed {
    /// The changes that were saved.
    pub fn saved(self) -> Vec<ChangeRow> {
        if let Self::Changes(list) = self { list.changes.0 } else { Vec::new() }
    }
}

/// The project's proposals in all its wikis, for the command `proposals`.
#[derive(Debug, clap::Args)]
pub struct ListProposals {
    /// Also those that have been decided
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    pub paging: Paging,
}

impl Operation for ListProposals {
    const NAME: &str = "proposals";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Reads;
    type Reply = ProposalList;

    fn run(self, call: &Call<'_>) -> Result<ProposalList> {
        proposal_list(call, call.list_proposals(self.all)?, &self.paging)
    }
}

fn proposal_list(call: &Call<'_>, mut all: Vec<Proposal>, paging: &Paging) -> Result<ProposalList> {
    let after = paging.after()?;
    let rest =
        all.split_off(all.iter().position(|proposal| proposal.id == after).map_or(0, |at| at + 1));
    let (rows, limit) =
        (rest.into_iter().map(ProposalRow::from), call.limit(paging.limit, LIST_LIMIT)?);
    let (changes, next_cursor) =
        call.rows(rows, limit, &ProposalList::default(), |_, last| cursor_after(&last.proposal));
    Ok(ProposalList { changes, next_cursor })
}

#[derive(Debug, Default, Serialize)]
pub struct ChangeList {
    pub changes: Rows<ChangeRow>,
    pub next_cursor: Option<Cursor>,
}

impl Operation for ListChanges {
    const NAME: &str = "list_changes";
    const EFFECT: Effect = Effect::Reads;
    type Reply = Listed;

    fn run(self, call: &Call<'_>) -> Result<Listed> {
        let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let filter = ChangeFilter {
            since: given(self.since).as_deref().map(parse_since).transpose()?,
            author: given(self.author),
            space: self.within.space()?,
            ..ChangeFilter::default()
        };
        if self.proposals {
            let mut all = call.list_proposals(true)?;
            all.retain(|one| {
                one.wiki.eq_ignore_ascii_case(call.wiki_name)
                    && filter.takes(one.date, &one.author)
                    && one
                        .pages
                        .iter()
                        .any(|name| PageId::new(name).is_ok_and(|id| filter.space.contains(&id)))
            });
            return proposal_list(call, all, &self.paging).map(Listed::Proposals);
        }
        let after = Some(self.paging.after()?).filter(|after| !after.is_empty()).map(ChangeId::new);
        let limit = call.limit(self.paging.limit, LIST_LIMIT)?;
        // One change beyond the limit tells whether there are more.
        let found = read::changes(call.wiki()?, &filter, after.as_ref(), limit.saturating_add(1))?;
        let rows = found.into_iter().map(|mut summary| {
            let page_count = summary.pages.len();
            summary.pages.truncate(if call.client.budget.is_paged {
                PAGES_NAMED
            } else {
                page_count
            });
            ChangeRow { summary, page_count }
        });
        let (changes, next_cursor) = call.rows(rows, limit, &ChangeList::default(), |_, last| {
            cursor_after(last.summary.change.as_str())
        });
        Ok(Listed::Changes(ChangeList { changes, next_cursor }))
    }
}

/// Show the whole diff of a change, a proposal, or two of a page's revisions.
///
/// Bounded by cursor.
#[derive(Debug, Default, Deserialize, JsonSchema, clap::Args)]
pub struct GetDiff {
    #[arg(help = "An id from `log`")]
    pub change: Option<String>,
    #[arg(long, value_name = "ID", help = "An id from `proposals`")]
    pub proposal: Option<String>,
    #[arg(long = "page", value_name = "PAGE", help = "Compare two revisions of this page")]
    pub page_id: Option<String>,
    #[arg(long = "from", visible_alias = "from-revision", value_name = "REVISION")]
    pub from_revision: Option<String>,
    /// Default: the page as it is
    #[arg(long = "to", visible_alias = "to-revision", value_name = "REVISION")]
    pub to_revision: Option<String>,
    #[arg(long, help = "Go on from an earlier result's cursor")]
    pub cursor: Option<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Diff {
    pub change: Option<ChangeId>,
    pub page_count: Option<usize>,
    /// Why an open proposal cannot be saved.
    pub notice: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub link_warnings: Vec<LinkWarning>,
    #[serde(flatten)]
    pub diff: DiffPart,
}

impl Operation for GetDiff {
    const NAME: &str = "get_diff";
    const EFFECT: Effect = Effect::Reads;
    type Reply = Diff;

    fn run(self, call: &Call<'_>) -> Result<Diff> {
        let cursor = self.cursor.as_deref();
        let named =
            self.proposal.as_ref().xor(self.change.as_ref().filter(|id| id.starts_with("p-")));
        if let Some(id) = named.filter(|_| self.page_id.is_none()) {
            let proposal = call.proposal(id)?;
            let proposed = call.proposed(&proposal)?;
            let all: Vec<_> = proposed.comparisons().collect();
            let mut reply = Diff { page_count: Some(all.len()), ..Diff::default() };
            if proposal.state == State::Open && cursor.is_none() {
                match call.forecast(&proposal) {
                    Forecast::Fits(cautions) => reply.link_warnings = cautions.link_warnings,
                    Forecast::Stale(error) | Forecast::Unknown(error) => {
                        reply.notice =
                            Some(format!("This cannot be saved now: {}.", error.cause()));
                    }
                }
            }
            let room = call.room_beside(&reply);
            let diff = call.diff_piece(all.len(), |at| Ok(all[at].diff()), cursor, room)?;
            return Ok(Diff { diff, ..reply });
        }
        let wiki = call.wiki()?;
        match (self.change, self.page_id, self.from_revision, self.to_revision) {
            (Some(id), None, None, None) => {
                let (summary, touched) = read::change(wiki, &ChangeId::new(id))?;
                let reply = Diff {
                    change: Some(summary.change),
                    page_count: Some(touched.len()),
                    ..Diff::default()
                };
                let diff_of = |at: usize| Ok(read::compare(wiki, &touched[at])?.diff());
                let room = call.room_beside(&reply);
                Ok(Diff { diff: call.diff_piece(touched.len(), diff_of, cursor, room)?, ..reply })
            }
            (None, Some(page), Some(from), to) => {
                let (diff, reply) =
                    (read::diff_revisions(wiki, &page, &from, to.as_deref())?, Diff::default());
                Ok(Diff { diff: call.piece_of(&diff, cursor, call.room_beside(&reply))?, ..reply })
            }
            _ => Err(Error::invalid(
                "A diff is of a `change`, of a `proposal`, or of a `page_id` with `from_revision`",
                "Give one of those, then retry.",
            )),
        }
    }
}
