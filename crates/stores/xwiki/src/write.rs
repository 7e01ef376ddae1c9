//! A write that XWiki cannot make conditional: save, check the history, repair what was displaced.
//! What to repair is decided in `repair`; the requests and the waiting are here.

use std::collections::BTreeSet;
use std::time::Duration;

use wikismith_wiki::{
    Attempt, ChangeId, Commit, Deadline, Error, ErrorKind, Outcome, Result, Saved, SavedPage,
    WRITE_TIMEOUT,
};

use crate::changes::{change_id, comment_for};
use crate::client::{Client, Put};
use crate::collision::{self, Collision};
use crate::config::Scripts;
use crate::model::{Document, Fields, HistoryEntry, Number, syntax_of};
use crate::names::Reference;
use crate::repair::{Ledger, Missing, OwnSave, Repair, Settled, State, Texts, Verdict, plan};
use crate::save::{history_pause, save};
use crate::scripts;
use crate::stamp::{Origin, Stamp};

const MOST_REPAIRS: u32 = 5;
/// How much of the history is read. The first nearly always reaches back far enough.
const HISTORY_DEPTHS: [usize; 2] = [30, 500];

/// What the page's history says of our edit.
enum Lookup {
    Found(Ledger),
    /// XWiki acknowledged it, and then gave its number to another save.
    Lost,
    /// The wiki keeps no history, so nobody can replay it.
    NoHistory,
}

/// An edit that XWiki has saved, on its way to being acknowledged.
struct SavedEdit<'a> {
    client: &'a Client,
    page: &'a Reference,
    /// After this no repair is begun.
    deadline: &'a Deadline,
    edit: OwnSave,
    stamp: Stamp,
    /// The text that XWiki stored.
    content: String,
    repairs: Vec<OwnSave>,
    texts: Texts,
    /// The saves that ours displaced.
    displaced: BTreeSet<Number>,
}

/// Saves `fields` over `base`, which was read just now.
pub(crate) fn write(
    client: &Client,
    page: &Reference,
    base: Option<Document>,
    fields: Fields<'_>,
    commit: &Commit<'_>,
) -> Result<Outcome> {
    let previous = base.as_ref().map(|base| base.version);
    let stamp = Stamp::new(previous.map_or(Origin::Nothing, Origin::Edit));
    let saved = match save(client, page, fields, &comment_for(page, commit), stamp)? {
        Put::Overlapped => return Ok(Outcome::Stale),
        Put::Created(_) if base.is_some() => return Err(delete_again(client, page)),
        Put::Created(saved) => {
            let change = Some(change_id(page, saved.version));
            return Ok(outcome(saved.version, saved.content, fields, None, change));
        }
        Put::Updated(saved) => saved,
    };
    // If someone has made another page of this name meanwhile, nothing of ours belongs in it.
    let base = base.filter(|base| base.created == saved.created);
    let origin = base.as_ref().map_or(Origin::Nothing, |base| Origin::Edit(base.version));
    let mut edit = SavedEdit {
        client,
        page,
        deadline: commit.deadline,
        edit: OwnSave { version: saved.version, origin },
        stamp,
        content: saved.content.clone(),
        repairs: Vec::new(),
        texts: Texts::default(),
        displaced: BTreeSet::new(),
    };
    for document in base.into_iter().chain([saved]) {
        edit.texts.insert(document.version, document.into());
    }
    let own = edit.edit.version;
    let Some((version, content)) = edit.check()? else { return Ok(Outcome::Stale) };
    // After a repair no one version is our change, and undoing them all would undo another's too.
    let change = (version == own).then(|| change_id(page, own));
    Ok(outcome(version, content, fields, previous, change))
}

impl SavedEdit<'_> {
    /// The version and text of the page, once it holds our edit and all that this displaced.
    /// `None` if the edit is not in the history after all.
    fn check(mut self) -> Result<Option<(Number, String)>> {
        let (page, version) = (self.page, self.edit.version);
        let follows = self.edit.follows_its_base();
        let may_follow = self.client.config.major_versions && self.edit.is_next_major();
        let settled = match self.look_up() {
            Ok(Lookup::NoHistory) if follows => return Ok(Some((version, self.content))),
            Ok(Lookup::NoHistory) if may_follow => {
                let why = "The wiki keeps no history, which --xwiki-major-versions needs";
                return Err(collision::unchecked(page, version, &unrepaired(why)));
            }
            // Even if nothing came between, the base may await a repair that drops this edit.
            Err(cause) if follows || may_follow => {
                return Err(collision::unchecked(page, version, &cause));
            }
            lookup => lookup.and_then(|lookup| self.settle(lookup)),
        };
        let collision = Collision { page, version, displaced: self.displaced };
        match settled {
            Err(cause) => Err(collision.unrepaired(&cause)),
            Ok(None) => Ok(None),
            Ok(Some(settled)) => collision.verdict(settled).map(Some),
        }
    }

    /// Repairs the page until it holds what its history adds up to.
    fn settle(&mut self, first_lookup: Lookup) -> Result<Option<Settled>> {
        let crowded = || unrepaired("Other saves kept coming between the repairs");
        let (mut first_lookup, mut doubled) = (Some(first_lookup), Vec::new());
        let (mut rounds, mut has_waited) = (0, true);
        // The edit is saved, so neither a cancellation nor the deadline may skip a repair's check.
        let time = Deadline::after(self.deadline.remaining() + WRITE_TIMEOUT);
        let settled = time.retry(history_pause(self.client), || {
            let ledger = match first_lookup.take().map_or_else(|| self.look_up(), Ok)? {
                Lookup::Found(ledger) => ledger,
                Lookup::Lost => return Ok(Attempt::Done(None)),
                Lookup::NoHistory => {
                    return Err(unrepaired("The wiki keeps no history to repair from"));
                }
            };
            for own in [&self.edit].into_iter().chain(&self.repairs) {
                self.displaced.extend(ledger.displaced_by(*own));
            }
            let repair = match self.verdict(&ledger, &doubled)? {
                Verdict::Settled(settled) => return Ok(Attempt::Done(Some(settled))),
                Verdict::Repair(repair) => repair,
                Verdict::TooLate => {
                    return Err(unrepaired(
                        "Too many saves, or too much time, came before the repair",
                    ));
                }
            };
            doubled.clone_from(&repair.doubled);
            if rounds == MOST_REPAIRS || self.deadline.has_passed() {
                return Err(crowded());
            }
            // Writers that repair at once collide again. After a pause, one finds the work done.
            if !std::mem::replace(&mut has_waited, true) {
                return Ok(Attempt::AgainAfter(Duration::from_millis(fastrand::u64(
                    ..25 << rounds,
                ))));
            }
            self.save_repair(&repair)?;
            (rounds, has_waited) = (rounds + 1, false);
            Ok(Attempt::AgainAfter(Duration::ZERO))
        })?;
        settled.ok_or_else(crowded)
    }

    /// Asks the planner, and fetches the versions that it asks for in turn.
    fn verdict(&mut self, ledger: &Ledger, doubled: &[Number]) -> Result<Verdict> {
        let Missing(versions) = match plan(ledger, self.edit, doubled, &self.texts) {
            Ok(verdict) => return Ok(verdict),
            Err(missing) => missing,
        };
        for version in versions {
            self.texts.insert(version, self.client.revision(self.page, version)?.into());
        }
        self.verdict(ledger, doubled)
    }

    fn save_repair(&mut self, repair: &Repair) -> Result<()> {
        let Repair { current, wanted, .. } = repair;
        let fields = Fields {
            content: &wanted.content,
            hidden: wanted.hidden,
            title: wanted.title.as_deref().filter(|_| wanted.title != current.title),
            syntax: (wanted.syntax != current.syntax).then_some(&wanted.syntax),
        };
        if self.client.config.scripts != Scripts::Written {
            self.check_scripts(wanted, fields.title)?;
        }
        let (origin, message) = (Origin::Repair(repair.base), "Merge saves made at the same time");
        match save(self.client, self.page, fields, message, Stamp::new(origin))? {
            Put::Overlapped => {}
            Put::Created(_) => return Err(delete_again(self.client, self.page)),
            Put::Updated(saved) => {
                self.repairs.push(OwnSave { version: saved.version, origin });
                self.texts.insert(saved.version, saved.into());
            }
        }
        Ok(())
    }

    /// A repair saves other people's text under our account. So it may have only the scripts of
    /// the page that our caller read, or of the one that it wrote.
    fn check_scripts(&self, wanted: &State, new_title: Option<&str>) -> Result<()> {
        let base = match self.edit.origin {
            Origin::Edit(base) => base,
            _ => self.edit.version,
        };
        let check_against = |version| {
            // In another syntax, the same text can be a script that it was not before.
            let known = self.texts.get(version).ok().filter(|known| known.syntax == wanted.syntax);
            let old = known.map_or("", |known| &known.content);
            scripts::check_none_added(old, &wanted.content, syntax_of(&wanted.syntax))
        };
        let text = check_against(base).or_else(|_| check_against(self.edit.version));
        let title = new_title.map_or(Ok(()), |title| scripts::check_title(title, Scripts::Kept));
        text.and(title).map_err(|refusal| {
            unrepaired(&format!("A repair was refused as an edit would be: {refusal}"))
        })
    }

    fn look_up(&self) -> Result<Lookup> {
        let version = self.edit.version;
        let has_another_stamp = |entry: &HistoryEntry| {
            entry.version == version && Stamp::split(&entry.comment).1 != Some(self.stamp)
        };
        for depth in HISTORY_DEPTHS {
            let history = self.history(depth)?;
            if history.iter().any(has_another_stamp)
                && self.client.revision(self.page, version)?.content != self.content
            {
                return Ok(Lookup::Lost);
            }
            let is_complete = history.len() < depth;
            match Ledger::new(&history, is_complete, self.edit) {
                Some(ledger) => return Ok(Lookup::Found(ledger)),
                None if is_complete => return Ok(Lookup::NoHistory),
                None => {}
            }
        }
        Err(unrepaired("Too many saves came before the check"))
    }

    /// Asks twice, since a save that is not checked cannot be acknowledged.
    fn history(&self, depth: usize) -> Result<Vec<HistoryEntry>> {
        let mut first_failure = None;
        let time = Deadline::after(self.deadline.remaining());
        let history = time.retry(history_pause(self.client), || {
            match self.client.history(self.page, 0, depth) {
                Err(cause) if cause.kind == ErrorKind::Unavailable && first_failure.is_none() => {
                    first_failure = Some(cause);
                    Ok(Attempt::Again)
                }
                answered => answered.map(Attempt::Done),
            }
        })?;
        history.ok_or_else(|| first_failure.unwrap_or_else(|| unrepaired("Time ran out")))
    }
}

/// Our save brought back a page that someone had just deleted.
fn delete_again(client: &Client, page: &Reference) -> Error {
    collision::deleted_meanwhile(page, client.delete(page).err())
}

/// Why a collision is left as it is. It reaches the caller inside a conflict, which has the hint.
fn unrepaired(why: &str) -> Error {
    Error::new(ErrorKind::Unavailable, why, "")
}

fn outcome(
    version: Number,
    content: String,
    sent: Fields<'_>,
    previous: Option<Number>,
    change: Option<ChangeId>,
) -> Outcome {
    let merged_text = (content != sent.content).then_some(content);
    let notice = merged_text.is_some().then(|| {
        "Someone else saved the page at the same time. Their changes were merged in.".to_owned()
    });
    let page = SavedPage {
        version: Some(version.version()),
        previous_revision: previous.map(Number::id),
        merged_text,
    };
    Outcome::Saved(Saved { pages: vec![page], change, notice })
}
