//! The wiki's list of saved versions, as changes. It has no deletions and no moves.

use std::collections::HashSet;
use std::ops::ControlFlow;

use serde::Deserialize;
use wikismith_wiki::{
    ChangeId, ChangeRecord, Comment, Commit, FilePath, PageId, PageState, Result, RevisionId,
    Touched, paths,
};

use crate::client::{Client, no_revision};
use crate::model::{Batch, HistoryEntry, Number};
use crate::names::{Reference, local_part, segment};
use crate::stamp::Stamp;

/// Starts the id of a change that added a file. The digest of its bytes and its path follow.
pub(crate) const ADDED: &str = "file:";
const BATCH: usize = 100;
/// Rights are applied after paging, so one empty batch is not the end.
const MOST_EMPTY_BATCHES: usize = 3;
/// How many of the last saves, and from how long a time, the search index is not trusted with.
const JUST_SAVED: usize = 50;
const INDEX_LAG_MILLISECONDS: i64 = 120_000;
const HISTORY_DEPTH: usize = 1_000;
/// Stands before a version, for the one before it, which the list does not name.
const BEFORE: &str = "before ";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Modification {
    page_id: String,
    /// Empty but for a translation.
    language: Option<String>,
    #[serde(flatten)]
    entry: HistoryEntry,
}

pub(crate) fn change_id(page: &Reference, version: Number) -> ChangeId {
    ChangeId::new(format!("{version}@{}", segment(&page.to_string())))
}

/// A save's comment. It names the changes to its own page by their versions alone, since an id
/// may be longer than the comment.
pub(crate) fn comment_for(page: &Reference, commit: &Commit<'_>) -> String {
    let own = format!("@{}", segment(&page.to_string()));
    let short = |id: &ChangeId| id.respelled(|id| id.strip_suffix(&own).unwrap_or(id).to_owned());
    Comment::text_with_ids(commit, &commit.note.undoes().iter().map(short).collect::<Vec<_>>())
}

impl Client {
    pub fn changes(&self, visit: &mut dyn FnMut(ChangeRecord) -> ControlFlow<()>) -> Result<()> {
        let (mut start, mut empty_batches, mut seen) = (0, 0, HashSet::new());
        while empty_batches < MOST_EMPTY_BATCHES {
            let query =
                [("start", &*start.to_string()), ("number", &BATCH.to_string()), ("order", "desc")];
            let batch: Option<Batch<Modification>> =
                self.get("/modifications", &query, "list the changes")?;
            empty_batches += 1;
            for Modification { page_id, language, entry } in
                batch.into_iter().flat_map(|batch| batch.items)
            {
                // A save between two requests moves the list on, so an entry can come twice.
                if !seen.insert((page_id.clone(), language.clone(), entry.version)) {
                    continue;
                }
                empty_batches = 0;
                if let Some(page) = self.reference(&page_id)
                    && visit(self.record(&page.in_language(language.as_deref()), &entry)?)
                        .is_break()
                {
                    return Ok(());
                }
            }
            start += BATCH;
        }
        Ok(())
    }

    /// The pages that were saved last, of which the search index may not know yet.
    pub fn just_saved(&self) -> Result<Vec<Reference>> {
        let query = [("number", &*JUST_SAVED.to_string()), ("order", "desc")];
        let batch: Option<Batch<Modification>> =
            self.get("/modifications", &query, "list the changes")?;
        let saves = batch.map_or(Vec::new(), |batch| batch.items);
        // The server's clock may differ from ours, so times count from its newest save.
        let newest = saves.first().map_or(0, |save| save.entry.modified);
        let recent =
            saves.iter().filter(|save| newest - save.entry.modified <= INDEX_LAG_MILLISECONDS);
        Ok(recent.filter_map(|save| self.reference(&save.page_id)).collect())
    }

    pub fn change(&self, id: &ChangeId) -> Result<Option<ChangeRecord>> {
        if let Some((digest, path)) =
            id.as_str().strip_prefix(ADDED).and_then(|rest| rest.split_once(':'))
        {
            let path = FilePath::new(paths::decode(path))?;
            let Some(file) = self.file_record(&path)? else { return Ok(None) };
            let after = Some(RevisionId::new(digest));
            return Ok(Some(ChangeRecord {
                id: id.clone(),
                date: jiff::Timestamp::from_millisecond(file.date).unwrap_or_default(),
                author: self.user_name(&file.author),
                message: format!("Attach {path}"),
                touched: vec![Touched::File { path, before: None, after, mode: None }],
                undoes: Vec::new(),
                is_partial: false,
                left_out: Vec::new(),
                older_links: Vec::new(),
            }));
        }
        let Some((version, page)) = id.as_str().split_once('@') else { return Ok(None) };
        let page = Reference::parse(&paths::decode(page), &self.config.wiki)?;
        let history = self.history(&page, 0, HISTORY_DEPTH)?;
        let entry = history.iter().find(|entry| entry.version.to_string() == version);
        entry.map(|entry| self.record(&page, entry)).transpose()
    }

    /// The version that one of a record's revisions stands for.
    pub fn resolve(&self, page: &Reference, revision: &RevisionId) -> Result<Number> {
        let (text, unknown) = (revision.as_str(), || no_revision(page, revision));
        let version = text.trim_start_matches(BEFORE).parse().map_err(|_| unknown())?;
        if !text.starts_with(BEFORE) {
            return Ok(version);
        }
        let earlier = self.history(page, 0, HISTORY_DEPTH)?.into_iter().map(|entry| entry.version);
        earlier.filter(|earlier| *earlier < version).max().ok_or_else(unknown)
    }

    fn record(&self, page: &Reference, entry: &HistoryEntry) -> Result<ChangeRecord> {
        let (id, version): (PageId, _) = (page.id()?, entry.version);
        let state = |revision: String| PageState {
            id: id.clone(),
            revision: RevisionId::new(revision),
            file: None,
        };
        let before = (version != Number::FIRST).then(|| state(format!("{BEFORE}{version}")));
        let touched = Touched::Page { before, after: Some(state(version.to_string())) };
        let Comment { author, message, undoes } = self.comment_of(entry);
        let whole = |id: &str| {
            id.parse()
                .map_or_else(|_| id.to_owned(), |version| change_id(page, version).to_string())
        };
        let undoes = undoes.iter().map(|id| id.respelled(whole)).collect();
        Ok(ChangeRecord {
            id: change_id(page, version),
            date: jiff::Timestamp::from_millisecond(entry.modified).unwrap_or_default(),
            author,
            message,
            touched: vec![touched],
            undoes,
            is_partial: false,
            left_out: Vec::new(),
            older_links: Vec::new(),
        })
    }

    /// A user of this wiki goes without its prefix.
    pub fn user_name(&self, reference: &str) -> String {
        local_part(reference, &self.config.wiki).unwrap_or(reference).to_owned()
    }

    pub fn comment_of(&self, entry: &HistoryEntry) -> Comment {
        let is_own = self.connection.is_own_account(&entry.modifier);
        Comment::parse(Stamp::split(&entry.comment).0, self.user_name(&entry.modifier), is_own)
    }
}
