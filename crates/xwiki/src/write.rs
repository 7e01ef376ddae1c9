//! A write that XWiki cannot make conditional: save, check the history, repair what was displaced.

use std::collections::BTreeSet;
use std::fs::File;
use std::time::{Duration, Instant};

use wikismith_markup::lines::one_line;
use wikismith_wiki::{Error, ErrorKind, Outcome, Result, RevisionId, Saved, Version};

use crate::client::{Client, Put};
use crate::connection::Failure;
use crate::ledger::{Ledger, Revisions};
use crate::merge::State;
use crate::model::{Document, Fields, HistoryEntry, Number};
use crate::reference::Reference;
use crate::stamp::{Origin, Stamp};
use crate::turn::take_turn;

const MOST_REPAIRS: u32 = 5;
/// How much of the history is read: the first nearly always reaches back far enough.
const HISTORY_DEPTHS: [usize; 2] = [30, 500];
/// XWiki's column holds 1,023 UTF-16 units, and the stamp must fit behind the message.
const MESSAGE_CHARS: usize = 480;

pub(crate) struct Writer<'a> {
    client: &'a Client,
    page: &'a Reference,
    deadline: Instant,
    revisions: Revisions<'a>,
    /// The saves that ours displaced.
    displaced: BTreeSet<Number>,
    /// The stamp of the edit itself.
    stamp: Option<Stamp>,
    _turn: Option<File>,
}

/// What the page's history says of our save.
enum Record {
    Found(Ledger),
    /// XWiki acknowledged it, and then gave its number to another.
    Lost,
    /// The wiki does not keep it, so nobody can replay it.
    NotKept,
}

/// How the page stands once it holds every recent save that it can.
struct Settled {
    version: Number,
    content: String,
    /// An earlier save changed the same lines as our edit, and wins.
    is_dropped: bool,
    doubled: Vec<Number>,
}

impl<'a> Writer<'a> {
    /// Waits for this machine's other writers of the page.
    pub fn new(client: &'a Client, page: &'a Reference, deadline: Instant) -> Result<Self> {
        let turn = match &client.config().lock_folder {
            Some(folder) => take_turn(folder, page, deadline)?,
            None => None,
        };
        let (revisions, displaced) = (Revisions::new(client, page), BTreeSet::new());
        Ok(Self { client, page, deadline, revisions, displaced, stamp: None, _turn: turn })
    }

    /// Saves `fields` over `base`, which was read just now.
    pub fn write(
        mut self,
        base: Option<Document>,
        fields: Fields<'_>,
        message: &str,
    ) -> Result<Outcome> {
        let mut origin = base.as_ref().map_or(Origin::Nothing, |base| Origin::Edit(base.version));
        let saved = match self.put(fields, message, origin)? {
            Put::Overlapped => return Ok(Outcome::Stale),
            Put::Created(_) if base.is_some() => return Err(self.delete_again()),
            Put::Created(saved) => return Ok(outcome(saved.version, saved.content, fields, None)),
            Put::Updated(saved) => saved,
        };
        let own = saved.version;
        let previous = base.as_ref().map(|base| base.version);
        match base {
            Some(base) if base.created == saved.created => {
                self.revisions.remember(base.version, base.into());
            }
            // Someone has made a page of this name, and nothing of ours belongs in it.
            _ => origin = Origin::Nothing,
        }
        self.revisions.remember(own, saved.clone().into());

        let settled = match self.look_up(own, origin) {
            Ok(Record::NotKept) if follows(own, origin) => {
                return Ok(outcome(own, saved.content, fields, previous));
            }
            // Nothing came between, but the base may itself await a repair that drops this edit.
            Err(cause) if follows(own, origin) => return Err(self.unchecked(own, &cause)),
            record => record.and_then(|record| self.settle(own, origin, record)),
        };
        let settled = match settled {
            Ok(Some(settled)) => settled,
            Ok(None) => return Ok(Outcome::Stale),
            Err(cause) => {
                let what = format!(
                    "but collided with another save. The page may still lack this change or \
                     theirs. {cause}"
                );
                let hint = "Compare the page with its last revisions (page_history, and get_page \
                            with `revision`), and put back what is missing. Do not send this edit \
                            again before you look.";
                return Err(self.conflict(own, &what, hint));
            }
        };
        if settled.is_dropped {
            let what = "but an earlier save changed the same lines. Their text is back, and this \
                        edit is not on the page";
            let error = self.conflict(own, what, "Read the page again, and redo the edit on it.");
            return Err(error.with("version", settled.version.to_string()));
        }
        if let Some(doubled) = settled.doubled.first() {
            let what = format!(
                "and this edit is on the page. But {doubled} and an earlier save changed the same \
                 lines, and both versions of those are on the page too"
            );
            let error =
                self.conflict(own, &what, "Read the page and tidy it. Do not redo this edit.");
            return Err(error.with("version", settled.version.to_string()));
        }
        Ok(outcome(settled.version, settled.content, fields, previous))
    }

    /// Deletes the page, which was read just now.
    pub fn delete(self) -> Result<Outcome> {
        let is_deleted = match self.client.delete(self.page) {
            Err(Failure::Unsure(_)) if matches!(self.client.page(self.page), Ok(None)) => true,
            other => other?,
        };
        let notice = Some("The page can be brought back only from XWiki's recycle bin.".to_owned());
        Ok(if is_deleted {
            Outcome::Saved(Saved { notice, ..Saved::default() })
        } else {
            Outcome::Stale
        })
    }

    /// Sends one PUT. If its answer is lost it is looked up, never sent again.
    fn put(&mut self, fields: Fields<'_>, message: &str, origin: Origin) -> Result<Put> {
        let stamp = Stamp::new(origin);
        self.stamp.get_or_insert(stamp);
        let comment = format!("{} {stamp}", one_line(message, MESSAGE_CHARS));
        let cause = match self.client.put(self.page, fields, &comment) {
            Err(Failure::Unsure(cause)) => cause,
            answered => return Ok(answered?),
        };
        let timeout = self.client.config().timeout;
        for pause in [Duration::ZERO, timeout / 30, timeout / 10] {
            std::thread::sleep(pause);
            let Ok(history) = self.client.history(self.page, 0, HISTORY_DEPTHS[0]) else { break };
            let is_ours = |entry: &&HistoryEntry| Stamp::split(&entry.comment).1 == Some(stamp);
            if let Some(entry) = history.iter().find(is_ours) {
                let saved = self.client.revision(self.page, entry.version);
                let saved = saved.map_err(|error| error.with("written", true))?;
                return Ok(if saved.version == Number::FIRST {
                    Put::Created(saved)
                } else {
                    Put::Updated(saved)
                });
            }
        }
        let message =
            format!("{cause}. The save was not found in the history, and was not sent again");
        let hint = "It may yet land: look at page_history before you repeat the edit.";
        Err(Error::new(cause.kind, message, hint))
    }

    /// Repairs the page until it holds what its history adds up to. `None` if our save `own` is
    /// not in the history after all.
    fn settle(
        &mut self,
        own: Number,
        origin: Origin,
        mut record: Record,
    ) -> Result<Option<Settled>> {
        let mut ours = vec![(own, origin)];
        let (mut repairs, mut has_waited) = (0, true);
        let mut doubled = Vec::new();
        loop {
            let ledger = match record {
                Record::Found(ledger) => ledger,
                Record::Lost => return Ok(None),
                Record::NotKept => {
                    return Err(unsettled("The wiki keeps no history to repair from"));
                }
            };
            for (version, origin) in &ours {
                self.displaced.extend(ledger.displaced_by(*version, *origin));
            }
            let head = if ledger.is_whole(own) { own } else { ledger.head().unwrap_or(own) };
            let (replay, now) =
                (ledger.replay(head, &mut self.revisions)?, self.revisions.get(head)?);
            doubled.extend(replay.doubled);
            if replay.state == now {
                if ledger.closed_unrepaired(own, origin, &mut self.revisions)? {
                    return Err(unsettled(
                        "Too many saves, or too much time, came before the repair",
                    ));
                }
                let is_dropped = ledger.replay(own, &mut self.revisions)?.dropped.contains(&own);
                // What was mended in the text that we read has been reported by whoever mended it.
                if let Origin::Edit(base) = origin
                    && !doubled.is_empty()
                    && ledger.replay(base, &mut self.revisions)?.state
                        == self.revisions.get(base)?
                {
                    doubled.retain(|version| *version > base);
                }
                let content = now.content;
                return Ok(Some(Settled { version: head, content, is_dropped, doubled }));
            }
            if repairs == MOST_REPAIRS || Instant::now() > self.deadline {
                return Err(unsettled("Other saves kept coming between the repairs"));
            }
            if has_waited {
                ours.extend(self.repair(head, &now, &replay.state)?);
                repairs += 1;
            } else {
                // Rivals that repair at once collide again. After a pause, one finds the work done.
                std::thread::sleep(Duration::from_millis(fastrand::u64(..25 << repairs)));
            }
            has_waited = !has_waited;
            record = self.look_up(own, origin)?;
        }
    }

    /// Saves `wanted` over the version `head`, which holds `now`. `None` if XWiki saved nothing.
    fn repair(
        &mut self,
        head: Number,
        now: &State,
        wanted: &State,
    ) -> Result<Option<(Number, Origin)>> {
        let fields = Fields {
            content: &wanted.content,
            hidden: wanted.hidden,
            title: wanted.title.as_deref().filter(|_| wanted.title != now.title),
            syntax: (wanted.syntax != now.syntax).then_some(&wanted.syntax),
        };
        let origin = Origin::Repair(head);
        match self.put(fields, "Merge saves made at the same time", origin)? {
            Put::Overlapped => Ok(None),
            Put::Created(_) => Err(self.delete_again()),
            Put::Updated(saved) => {
                let version = saved.version;
                self.revisions.remember(version, saved.into());
                Ok(Some((version, origin)))
            }
        }
    }

    fn look_up(&mut self, own: Number, origin: Origin) -> Result<Record> {
        for depth in HISTORY_DEPTHS {
            let history = self.history(depth)?;
            let entry = history.iter().find(|entry| entry.version == own);
            if entry.is_some_and(|entry| Stamp::split(&entry.comment).1 != self.stamp)
                && self.client.revision(self.page, own)?.content != self.revisions.get(own)?.content
            {
                return Ok(Record::Lost);
            }
            let is_complete = history.len() < depth;
            match Ledger::new(&history, is_complete, own, origin) {
                Some(ledger) => return Ok(Record::Found(ledger)),
                None if is_complete => return Ok(Record::NotKept),
                None => {}
            }
        }
        Err(unsettled("Too many saves came before the check"))
    }

    /// Asks twice, since a save that is not checked cannot be acknowledged.
    fn history(&self, depth: usize) -> Result<Vec<HistoryEntry>> {
        match self.client.history(self.page, 0, depth) {
            Err(cause)
                if cause.kind == ErrorKind::Unavailable && Instant::now() < self.deadline =>
            {
                tracing::debug!("Asking again: {cause}");
                std::thread::sleep(self.client.config().timeout / 30);
                self.client.history(self.page, 0, depth)
            }
            answered => answered,
        }
    }

    /// Our save brought back a page that someone had just deleted.
    fn delete_again(&self) -> Error {
        let outcome = match self.client.delete(self.page).map_err(Error::from) {
            Ok(_) => "so it was deleted again".to_owned(),
            Err(cause) => format!("and it is still there. {cause}"),
        };
        let message =
            format!("{} was deleted during the edit. The save made it anew, {outcome}", self.page);
        let hint = "If the page should exist, bring it back from XWiki's recycle bin.";
        let error = Error::new(ErrorKind::VersionConflict, message, hint);
        error.with("written", true).with("displaced_revisions", Vec::<String>::new())
    }

    fn unchecked(&self, own: Number, cause: &Error) -> Error {
        let message = format!(
            "{} was saved as {own}, but could not be checked against other saves. {cause}",
            self.page
        );
        let hint =
            "Read the page to see that the edit is there. Do not send it again before you look.";
        Error::new(cause.kind, message, hint).with("written", true).with("version", own.to_string())
    }

    fn conflict(&self, own: Number, what: &str, hint: &str) -> Error {
        let message = format!("{} was saved as {own}, {what}", self.page);
        let displaced: Vec<String> = self.displaced.iter().map(Number::to_string).collect();
        let error = Error::new(ErrorKind::VersionConflict, message, hint);
        error.with("written", true).with("displaced_revisions", displaced)
    }
}

/// Why a collision is left as it is. It reaches the caller inside a conflict, which has the hint.
fn unsettled(why: &str) -> Error {
    Error::new(ErrorKind::Unavailable, why, "")
}

fn follows(own: Number, origin: Origin) -> bool {
    matches!(origin, Origin::Edit(base) if base.next_minor() == own)
}

fn outcome(
    version: Number,
    content: String,
    sent: Fields<'_>,
    previous: Option<Number>,
) -> Outcome {
    let merged_text = (content != sent.content).then_some(content);
    Outcome::Saved(Saved {
        version: Some(Version::new(version.to_string())),
        previous_revision: previous.map(|version| RevisionId::new(version.to_string())),
        notice: merged_text.is_some().then(|| {
            "Someone else saved the page at the same time. Their changes were merged in.".to_owned()
        }),
        merged_text,
    })
}
