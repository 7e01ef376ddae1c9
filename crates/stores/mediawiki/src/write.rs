//! What may be written, and the moves and deletes, which MediaWiki makes without any condition.

use serde::de::IgnoredAny;
use wikismith_markup::Syntax;
use wikismith_wiki::{
    Change, ChangeId, ChangeSet, Comment, Commit, Detail, Error, ErrorKind, FileChange, FilePath,
    Outcome, Page, PageId, Prepared, Result, Saved, SavedPage, Writer, Written,
};

use crate::client::Client;
use crate::model::{PageInfo, RevisionInfo, RevisionNumber};
use crate::refusal::{ApiResult, Failure};
use crate::site::{INTERFACE_NAMESPACE, WIKITEXT};
use crate::store::MediaWikiStore;
use crate::transport::{Effect, Parameters, Request};
use crate::{files, save, transform};

impl Writer for MediaWikiStore {
    fn check_text(&self, old: Option<&Page>, new: &str) -> Result<Option<String>> {
        let site = self.client.site()?;
        // A change of its target is one that readers do notice.
        let was = old.and_then(|old| site.redirect_target(&old.text));
        Ok(site.redirect_target(new).filter(|target| was == Some(target)).map(|target| {
            format!(
                "This page is a redirect: readers are sent to {target:?}, and do not see its text."
            )
        }))
    }

    /// A delete that comes after other saves must not be the first to find that it is not allowed.
    fn check_changes(&self, changes: &ChangeSet) -> Result<()> {
        match changes.pages().iter().skip(1).find(|change| change.new_text().is_none()) {
            Some(change) if !self.client.site()?.may_delete => {
                Err(Error::may_not_delete(change.id()))
            }
            _ => Ok(()),
        }
    }

    fn check_file(&self, path: &FilePath) -> Result<()> {
        self.client.check_upload(path)
    }

    fn prepare(&self, id: &PageId, old: Option<&Page>, new: &str) -> Result<Option<Prepared>> {
        let namespace = self.client.site()?.prefix_of(id.as_str()).map(|found| found.number);
        let is_code = old.is_some_and(|old| old.syntax == Syntax::Other);
        if is_code || namespace == Some(INTERFACE_NAMESPACE) {
            return Err(no_ordinary_page(id));
        }
        transform::as_saved(&self.client, id, old.map_or("", |old| &old.text), new).map(Some)
    }

    fn commit(&self, commit: &Commit<'_>) -> Result<Outcome> {
        let client = &self.client;
        client.connection.check_logged_in()?;
        let change = match (commit.changes.pages(), commit.changes.files()) {
            ([change], []) => change,
            ([], [FileChange::Write { path, old: None, new: Some(bytes), .. }]) => {
                return files::upload(client, path, bytes, commit);
            }
            ([], [FileChange::Write { path, old, new: None, .. }]) => {
                let page = files::page_of(path)?;
                let base = ordinary_page(client, &page)?.lastrevid;
                let is_as_read = client.read_file(path)? == *old;
                return base
                    .filter(|_| is_as_read)
                    .map_or(Ok(Outcome::Stale), |base| delete(client, &page, base, commit));
            }
            _ => return Err(Error::unsupported("replace or move a file")),
        };

        // The wiki would merge a save from an old version unasked, and delete or move any version.
        let (id, expected) = match change.old() {
            Some(page) => (&page.id, Some(page.version.clone())),
            None => (change.id(), None),
        };
        let base = ordinary_page(client, id)?.lastrevid;
        if base.map(RevisionNumber::version) != expected {
            return Ok(Outcome::Stale);
        }
        match (change, base) {
            (Change::Delete { .. }, Some(base)) => delete(client, id, base, commit),
            (Change::Rename { to, .. }, Some(base)) => rename(client, id, &to.id, base, commit),
            _ => save::save(client, change, base, commit),
        }
    }
}

/// Refuses a page whose text the wiki or its readers' browsers would run, whether or not it exists.
fn ordinary_page(client: &Client, id: &PageId) -> Result<PageInfo> {
    let page = client.about(id.as_str(), &[("prop", "info")])?;
    let is_ordinary = page.contentmodel == WIKITEXT && page.ns != INTERFACE_NAMESPACE;
    if is_ordinary { Ok(page) } else { Err(no_ordinary_page(id)) }
}

fn no_ordinary_page(id: &PageId) -> Error {
    let message =
        format!("{id} is a script, style, data or interface page, which we do not change");
    Error::new(ErrorKind::UnsafeEdit, message, "Ask the user to change it in the wiki itself.")
}

/// Sends a request whose answer we do not need, since a read afterwards tells more. A failure
/// that leaves the outcome unknown is returned, for the caller to judge by that read.
fn act(
    client: &Client,
    parameters: &Parameters<'_>,
    action: &str,
    commit: &Commit<'_>,
) -> ApiResult<Option<Error>> {
    let reason = Comment::text_for(commit);
    let common = [("reason", &*reason), ("watchlist", "nochange")];
    let (parameters, deadline) = (&[parameters, &common].concat(), commit.deadline);
    let request = Request { effect: Effect::Write, parameters, upload: None, action, deadline };
    match client.connection.send::<IgnoredAny>(&request) {
        Err(Failure::Other(error)) if error.written == Written::Perhaps => Ok(Some(error)),
        outcome => outcome.map(|_| None),
    }
}

fn delete(
    client: &Client,
    id: &PageId,
    base: RevisionNumber,
    commit: &Commit<'_>,
) -> Result<Outcome> {
    let parameters = [("action", "delete"), ("title", id.as_str())];
    let unanswered = match act(client, &parameters, &format!("delete {id}"), commit) {
        Err(failure) if failure.has_code(&["missingtitle", "cannotdelete"]) => {
            return Ok(Outcome::Stale);
        }
        outcome => outcome?,
    };
    let is_gone = || client.about(id.as_str(), &[]).is_ok_and(|page| page.missing);
    if let Some(failure) = unanswered.filter(|_| !is_gone()) {
        return Err(failure);
    }
    let notice = match client.deleted_revisions(id.as_str(), 1).as_deref() {
        Ok([last, ..]) if last.revid > base => {
            let message = format!("{id} is deleted, but with a change that came just before");
            let hint =
                format!("Read its revision {}, and restore that if it is wanted.", last.revid);
            let error = Error::new(ErrorKind::VersionConflict, message, hint).after_writing();
            return Err(error.with(Detail::DisplacedRevisions(vec![last.revid.id()])));
        }
        Ok([_, ..]) => None,
        _ => {
            Some("Its deleted revisions could not be read: restoring it may take an administrator.")
        }
    };
    let page = SavedPage { previous_revision: Some(base.id()), ..SavedPage::default() };
    Ok(saved(page, client.last_event("delete", id), notice.map(str::to_owned)))
}

fn rename(
    client: &Client,
    from: &PageId,
    to: &PageId,
    base: RevisionNumber,
    commit: &Commit<'_>,
) -> Result<Outcome> {
    let occupant = ordinary_page(client, to)?.lastrevid;
    let parameters = [("action", "move"), ("from", from.as_str()), ("to", to.as_str())];
    let unanswered = match act(client, &parameters, &format!("move {from}"), commit) {
        Err(failure) if failure.has_code(&["missingtitle"]) => return Ok(Outcome::Stale),
        Err(failure) if failure.has_code(&["articleexists", "redirectexists"]) => {
            return Err(Error::already_exists(to));
        }
        outcome => outcome?,
    };
    // A move adds a revision, whose parent is the one that was moved.
    let newest = client.revisions(to.as_str(), 1).map(|found| found.into_iter().next());
    let is_moved = |found: &RevisionInfo| Some(found.revid) != occupant && found.parentid >= base;
    let newest = match (newest, unanswered) {
        (Ok(Some(newest)), _) if is_moved(&newest) => Some(newest),
        (_, Some(failure)) => return Err(failure),
        (_, None) => None,
    };
    // A version stands for text that the caller has seen, so a change in between withholds it.
    let version = newest.filter(|newest| newest.parentid == base).map(|newest| newest.revid);
    let page = SavedPage {
        version: Some(version.unwrap_or(base).version()),
        previous_revision: Some(base.id()),
        merged_text: None,
    };
    let notice = format!(
        "{from} is now a redirect, so links to it keep working. Its talk page, its subpages and \
         any redirects to it are as they were."
    );
    Ok(saved(page, client.last_event("move", from), Some(notice)))
}

fn saved(page: SavedPage, change: Option<ChangeId>, notice: Option<String>) -> Outcome {
    Outcome::Saved(Saved { pages: vec![page], change, notice })
}
