//! Saving a text. The request names its base by `baserevid` alone: with `basetimestamp`, MediaWiki
//! lets an account overwrite its own edits. If another save came between, the wiki merges the two
//! or refuses ours, and nothing turns the merging off.

use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;
use wikismith_wiki::{
    Change, ChangeId, Comment, Commit, Deadline, Error, ErrorKind, Hint, Outcome, Page, Pause,
    Result, Saved, SavedPage, Written, sections_changed,
};

use crate::client::Client;
use crate::model::RevisionNumber;
use crate::transport::{Effect, Request};

const STALE: [&str; 4] = ["editconflict", "missingtitle", "pagedeleted", "articleexists"];
/// How long a save whose answer was lost is waited for.
const LAST_LOOK: Duration = Duration::from_secs(5);
const LOOK_PAUSE: Pause =
    Pause::Doubling { first: Duration::from_millis(250), longest: Duration::from_secs(2) };
const REVISIONS_LOOKED_AT: usize = 50;

#[derive(Deserialize)]
struct Reply {
    edit: Verdict,
}

#[derive(Deserialize)]
struct Verdict {
    result: String,
    #[serde(default)]
    oldrevid: RevisionNumber,
    /// There is none if the page has this text already.
    newrevid: Option<RevisionNumber>,
    captcha: Option<IgnoredAny>,
}

/// Our revision, and the one before it, which is 0 for a new page.
struct Landed {
    revision: RevisionNumber,
    parent: RevisionNumber,
}

struct Save<'a> {
    client: &'a Client,
    title: &'a str,
    text: &'a str,
    summary: &'a str,
    /// It is 0 for a new page.
    base: RevisionNumber,
}

/// Saves a create or an update.
pub(crate) fn save(
    client: &Client,
    change: &Change,
    base: Option<RevisionNumber>,
    commit: &Commit<'_>,
) -> Result<Outcome> {
    let (title, text) = (change.id().as_str(), change.new_text().unwrap_or_default());
    let save = Save {
        client,
        title,
        text,
        summary: &Comment::text_for(commit),
        base: base.unwrap_or_default(),
    };
    let landed = match save.send(commit.deadline) {
        Err(failure) if failure.written == Written::Perhaps => Some(save.look_up(failure)?),
        outcome => outcome?,
    };
    let Some(landed) = landed else { return Ok(Outcome::Stale) };
    let mut page = SavedPage {
        version: Some(landed.revision.version()),
        previous_revision: base.map(|_| landed.parent.id()),
        merged_text: None,
    };
    let mut notice = None;
    if let Some(read) = change.old().filter(|_| landed.parent != save.base) {
        let (merged, account) = save.describe_merge(read, &landed).map_err(|cause| {
            let message = format!("The edit was saved and merged with another. {cause}");
            let hint = "Do not send it again. Read the page to see the result.";
            Error::new(cause.kind, message, hint).after_writing()
        })?;
        (page.merged_text, notice) = (Some(merged), Some(account));
    }
    Ok(Outcome::Saved(Saved {
        pages: vec![page],
        change: Some(ChangeId::new(landed.revision.to_string())),
        notice,
    }))
}

impl Save<'_> {
    /// `None` if the page is no longer as it was read, and nothing was written.
    fn send(&self, deadline: &Deadline) -> Result<Option<Landed>> {
        let base = self.base.to_string();
        let mut parameters = vec![("action", "edit"), ("title", self.title)];
        parameters.extend(match self.base {
            RevisionNumber(0) => vec![("createonly", "1")],
            _ => vec![("baserevid", &*base), ("nocreate", "1")],
        });
        parameters.extend([
            ("watchlist", "nochange"),
            ("summary", self.summary),
            ("text", self.text),
        ]);
        let (parameters, action) = (&parameters, &format!("save {}", self.title));
        let request = Request { effect: Effect::Write, parameters, upload: None, action, deadline };
        let Reply { edit } = match self.client.connection.send(&request) {
            Err(failure) if failure.has_code(&STALE) => return Ok(None),
            reply => reply?,
        };
        if edit.result == "Success" {
            return Ok(edit.newrevid.map(|revision| Landed { revision, parent: edit.oldrevid }));
        }
        let (cause, hint) = match edit.captcha {
            Some(_) => (
                "asks for a CAPTCHA",
                "Nothing was saved. Ask an administrator to give the account the right skipcaptcha.",
            ),
            None => {
                ("refused it and gave no reason", "Nothing was saved. Ask the wiki's operator.")
            }
        };
        Err(Error::new(ErrorKind::Forbidden, format!("Cannot {action}: the wiki {cause}"), hint))
    }

    /// The save's answer was lost. Sending it again could make it twice, so the history is asked.
    fn look_up(&self, failure: Error) -> Result<Landed> {
        let found = Deadline::after(LAST_LOOK).retry(LOOK_PAUSE, || Ok(self.find_ours()?.into()));
        found.ok().flatten().ok_or_else(|| {
            let hint =
                "It may have landed or yet land: look at {page_history} before you repeat it.";
            failure.with_hint(Hint::Naming(hint))
        })
    }

    /// Other processes may share the account, so a revision must also make our very change.
    fn find_ours(&self) -> Result<Option<Landed>> {
        let user = &self.client.site()?.user;
        let text_of = |number: RevisionNumber| match number {
            RevisionNumber(0) => Ok(String::new()),
            _ => self.client.revision(self.title, &number.id()).map(|page| page.text),
        };
        let revisions = self.client.revisions(self.title, REVISIONS_LOOKED_AT)?;
        let newer = revisions.iter().rev().filter(|found| found.revid > self.base);
        for found in newer.filter(|found| found.user == *user && found.comment == self.summary) {
            let made = changes(&text_of(found.parentid)?, &text_of(found.revid)?);
            if made == changes(&text_of(self.base)?, self.text) {
                return Ok(Some(Landed { revision: found.revid, parent: found.parentid }));
            }
        }
        Ok(None)
    }

    /// The page's text now, and what the caller must know of the merge.
    fn describe_merge(&self, read: &Page, landed: &Landed) -> Result<(String, String)> {
        let before = self.client.revision(self.title, &landed.parent.id())?.text;
        let merged = self.client.revision(self.title, &landed.revision.id())?.text;
        let changed = |old: &str, new: &str| sections_changed(read.syntax, old, new);
        let (ours, theirs) = (changed(&read.text, self.text), changed(&read.text, &before));
        let is_apart =
            ours == changed(&before, &merged) && !ours.iter().any(|own| theirs.contains(own));
        let rest = if is_apart {
            "That changed other sections."
        } else {
            "That changed the same section or its place in the page, so read the page and check it."
        };
        let notice = format!("MediaWiki merged this edit with revision {}. {rest}", landed.parent);
        Ok((merged, notice))
    }
}

/// The lines that go and the lines that come.
fn changes(old: &str, new: &str) -> [Vec<String>; 2] {
    [(old, new), (new, old)].map(|(text, other)| {
        let lines: Vec<&str> = text.split('\n').collect();
        let changed = wikismith_markup::changed_lines(text, other).into_iter().flatten();
        changed.map(|line| lines[line].to_owned()).collect()
    })
}
