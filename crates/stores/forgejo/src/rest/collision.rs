//! An update by REST: send it, look at the page's history, and bring back what it has overwritten.

use std::time::Duration;

use wikismith_git::{Write, new_trailer, person_trailer};
use wikismith_wiki::{
    Attempt, Deadline, Detail, Error, ErrorKind, Hint, History as _, PageId, Pause, Result,
    RevisionId, WRITE_TIMEOUT, Writable,
};

use super::read::{PageContent, RestWiki};
use super::replay::{History, Replayed, Save, base_line, repair_line};
use crate::client::Patched;
use crate::model::WikiCommit;

const PAUSE: Pause = Pause::Random { shortest: Duration::from_millis(20) };
const MERGED: &str = "Someone else saved the page at the same time. Their changes were merged in, so read it before the next update.";
const UNCHECKED_RENAME: &str =
    "Without git, a rename cannot be checked for a change that came in the instant before it.";

pub(super) struct Updated {
    pub commit: String,
    pub notice: Option<String>,
}

impl RestWiki {
    /// Replaces the page that was read as `old`, and moves it to `to`. `None` if another write came
    /// first, and nothing was written.
    pub(super) fn patch(
        &self,
        (page, to): (&Writable, &Writable),
        old: &PageContent,
        text: &str,
        message: &str,
    ) -> Result<Option<Updated>> {
        // By its id we know the commit again, and history follows a rename that keeps no text.
        let mark = new_trailer();
        let lines = person_trailer(&self.author)
            .into_iter()
            .chain([base_line(&old.commit_sha), mark.clone()]);
        let message = format!("{message}\n\n{}", Vec::from_iter(lines).join("\n"));
        let answer = self.client.update(page, to, text, &message)?;
        let saves = match (self.saves(to, page != to), &answer) {
            (Ok(saves), _) => saves,
            (Err(_), Patched::Failed(error) | Patched::Unknown(error)) => return Err(error.clone()),
            (Err(cause), Patched::Shown(_)) => return Err(unchecked(to.id(), &cause)),
        };
        let newest = saves.first().map(|save| save.commit.clone());
        let Some(history) = History::new(saves, &mark) else {
            return match answer {
                // The page had this very text already, so our commit has changed no file.
                Patched::Shown(commit) => Ok(Some(Updated { commit, notice: None })),
                // The server fails a write that loses a race with a push.
                Patched::Failed(_)
                    if page == to && newest.is_some_and(|new| new != old.commit_sha) =>
                {
                    Ok(None)
                }
                Patched::Failed(error) | Patched::Unknown(error) => Err(error),
            };
        };
        if let Patched::Unknown(error) = answer
            && history.own_commit() == history.newest_commit()
            && !self.content_is(to, text)
        {
            return Err(error);
        }
        let commit = history.own_commit().to_owned();
        if history.start().is_none() {
            let is_unchecked = page != to && self.tree_if_possible().is_none();
            return Ok(Some(Updated {
                commit,
                notice: is_unchecked.then(|| UNCHECKED_RENAME.to_owned()),
            }));
        }
        let (id, displaced) = (to.id(), history.displaced().map(RevisionId::new).collect());
        let (problem, hint) = match self.repair(id, &mark) {
            Ok(Replayed { is_own_dropped: true, .. }) => (
                "someone else changed the same lines at the same time. The page has their change, and not this one".to_owned(),
                "Read the page with get_wiki_page, and make the change again.",
            ),
            Ok(Replayed { has_doubled_lines: true, .. }) => (
                "two others changed the same lines at the same time. The page has this change, and both of theirs".to_owned(),
                "Read the page with get_wiki_page, and remove what is there twice.",
            ),
            Ok(replayed) => {
                let notice = (replayed.text != text).then(|| MERGED.to_owned());
                return Ok(Some(Updated { commit, notice }));
            }
            Err(cause) => (
                format!("it has overwritten a change that came just before, and that could not be merged back. {cause}"),
                "Read the `displaced_revisions` with {get_page}, and put their changes back.",
            ),
        };
        let message = format!("the update of {id} was saved as {commit}, but {problem}");
        let error = Error::new(ErrorKind::VersionConflict, message, Hint::Naming(hint));
        Err(error.with(Detail::DisplacedRevisions(displaced)).after_writing())
    }

    fn content_is(&self, page: &Writable, text: &str) -> bool {
        let found = self.client.page(page.readable()).ok().flatten();
        found.is_some_and(|found| {
            self.text_by_rest(&found).is_ok_and(|now| now.unwrap_or_default() == text)
        })
    }

    /// The page's newest commits. Only git follows it through a rename.
    fn saves(&self, page: &Writable, is_renamed: bool) -> Result<Vec<Save>> {
        if is_renamed && self.tree_if_possible().is_some() {
            return self.saves_by_git(page.id());
        }
        let commits = self.client.commits(page.readable(), 1)?.and_then(|found| found.commits);
        let save = |WikiCommit { sha, author, message }| Save {
            commit: sha,
            date: author.date,
            // Without the commits under its old name, its base would seem to be long ago.
            message: if is_renamed { message.replace(&base_line(""), "") } else { message },
        };
        Ok(commits.into_iter().flatten().map(save).collect())
    }

    fn saves_by_git(&self, id: &PageId) -> Result<Vec<Save>> {
        let tree = self.store.fetch()?;
        let log = self.store.log(&tree)?;
        let commits = log.of_page(&tree, id).into_iter().map(|one| one.commit);
        Ok(commits
            .map(|one| Save {
                commit: one.id.clone(),
                date: one.date,
                message: one.message.clone(),
            })
            .collect())
    }

    /// Gives the page what its commits add up to. That is a push, which overwrites nothing.
    fn repair(&self, id: &PageId, mark: &str) -> Result<Replayed> {
        let failure = |why: &str| Error::new(ErrorKind::Unavailable, why, "");
        // The update is saved, so no cancellation may stop this.
        let deadline = Deadline::after(WRITE_TIMEOUT);
        let text_at =
            |commit: &str| Ok(self.store.read_revision(id, &RevisionId::new(commit))?.text);
        let repaired = deadline.retry(PAUSE, || {
            let history = History::new(self.saves_by_git(id)?, mark);
            let history = history.ok_or_else(|| failure("The page has since been moved"))?;
            let replayed = history.replay(text_at)?;
            let replayed =
                replayed.ok_or_else(|| failure("Another page has had its name in between"))?;
            let newest = history.newest_commit();
            let now = text_at(newest)?;
            let message = format!("Merge updates made at the same time\n\n{}", repair_line(newest));
            let writes = [Write::new(id, Some(&now), Some(&replayed.text))];
            let is_done = now == replayed.text
                || self.store.write(&writes, &message, None, &deadline)?.is_some();
            Ok(if is_done { Attempt::Done(replayed) } else { Attempt::Again })
        })?;
        repaired.ok_or_else(|| failure("Other writes kept coming between"))
    }
}

fn unchecked(id: &PageId, cause: &Error) -> Error {
    let message =
        format!("{id} was saved, but whether that has overwritten a change is not known. {cause}");
    let hint = "Do not send it again. See get_wiki_revisions for a change just before it.";
    Error::new(ErrorKind::Unavailable, message, hint).after_writing()
}
