//! The changes of which XWiki keeps no list: a move, a delete and a restore. The id of such a change
//! holds all that its undo needs.

use wikismith_wiki::{ChangeId, ChangeRecord, PageState, Result, RevisionId, Touched, paths};

use crate::client::Client;
use crate::names::{Reference, segment};

/// A page in one of its revisions.
pub(crate) type State = (RevisionId, Reference);

pub(crate) struct Unlisted {
    date: jiff::Timestamp,
    before: Option<State>,
    after: Option<State>,
    /// When the page in `after` was created, which tells it from a later one of that name.
    created: i64,
}

fn written((revision, page): &State) -> String {
    format!("{}@{}", segment(revision.as_str()), segment(&page.to_string()))
}

/// A page takes its history along, so a revision from before a move also names the page that has it.
pub(crate) fn held_by(revision: &RevisionId, wiki: &str) -> Option<State> {
    let (revision, page) = revision.as_str().split_once('@')?;
    Some((
        RevisionId::new(paths::decode(revision)),
        Reference::parse(&paths::decode(page), wiki).ok()?,
    ))
}

impl Unlisted {
    pub fn now(before: Option<State>, after: Option<State>, created: i64) -> Self {
        Self { date: jiff::Timestamp::now(), before, after, created }
    }

    pub fn parse(id: &ChangeId, wiki: &str) -> Option<Self> {
        let [_, seconds, before, after, created] = id.as_str().split(':').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let [before, after] = [before, after].map(|state| held_by(&RevisionId::new(state), wiki));
        let date = jiff::Timestamp::from_second(seconds.parse().ok()?).ok()?;
        let change = Self { date, before, after, created: created.parse().ok()? };
        // Only an id that we could have made is one.
        (change.describe().is_some() && change.id() == *id).then_some(change)
    }

    /// Such as `move:1798000000:4.1@A.WebHome:5.1@B.WebHome:1790000000000`.
    pub fn id(&self) -> ChangeId {
        let [before, after] = [&self.before, &self.after]
            .map(|state| state.as_ref().map(written).unwrap_or_default());
        let word = self.describe().map_or("", |(word, _)| word);
        ChangeId::new(format!("{word}:{}:{before}:{after}:{}", self.date.as_second(), self.created))
    }

    /// Whether another page has since taken the place of the one that the change has left.
    pub fn is_of_another_page(&self, client: &Client) -> Result<bool> {
        let Some((_, page)) = &self.after else { return Ok(false) };
        Ok(client
            .page(page)?
            .is_some_and(|now| now.created != self.created && now.redirect().is_none()))
    }

    /// One word, and a message.
    fn describe(&self) -> Option<(&'static str, String)> {
        Some(match (&self.before, &self.after) {
            (Some((_, old)), Some((_, new))) => ("move", format!("Move {old} to {new}")),
            (Some((_, old)), None) => ("delete", format!("Delete {old}")),
            (None, Some((_, new))) => ("restore", format!("Restore {new}")),
            (None, None) => return None,
        })
    }

    pub fn record(&self, author: &str) -> Result<ChangeRecord> {
        let state = |revision: RevisionId, page: &Reference| {
            page.id().map(|id| PageState { id, revision, file: None })
        };
        let before = self.before.as_ref().map(|(revision, page)| match &self.after {
            Some((_, holder)) => {
                state(RevisionId::new(written(&(revision.clone(), holder.clone()))), page)
            }
            None => state(revision.clone(), page),
        });
        let after = self.after.as_ref().map(|(revision, page)| state(revision.clone(), page));
        Ok(ChangeRecord {
            id: self.id(),
            date: self.date,
            author: author.to_owned(),
            message: self.describe().map(|(_, message)| message).unwrap_or_default(),
            touched: vec![Touched::Page { before: before.transpose()?, after: after.transpose()? }],
            undoes: Vec::new(),
            is_partial: false,
            left_out: Vec::new(),
            older_links: Vec::new(),
        })
    }
}
