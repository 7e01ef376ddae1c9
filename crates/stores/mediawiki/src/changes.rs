//! The wiki's recent changes. An edit goes by its revision's number. A move, a delete and an upload
//! are entries of a log, which can be looked up only by title, so their ids hold that too.

use std::ops::ControlFlow;

use jiff::Timestamp;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use wikismith_wiki::{
    ChangeId, ChangeRecord, Comment, FilePath, PageId, PageState, Result, RevisionId, Touched,
    paths,
};

use crate::client::Client;
use crate::model::{Pages, Reply, RevisionInfo, RevisionNumber};
use crate::site::Site;

/// Stands before a revision that is known only as a page's last one at some time.
const AT: &str = "at ";

#[derive(Deserialize)]
struct Entries {
    #[serde(alias = "recentchanges", alias = "logevents")]
    items: Vec<ListedChange>,
}

/// A recent change, or an entry of a log. Any part of one can be hidden.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ListedChange {
    title: String,
    user: String,
    timestamp: Timestamp,
    comment: String,
    revid: RevisionNumber,
    old_revid: RevisionNumber,
    logid: u64,
    #[serde(alias = "logaction")]
    action: String,
    #[serde(alias = "logparams")]
    params: serde_json::Value,
}

impl ListedChange {
    /// `None` for what changes no page's text or name, such as a protection.
    fn into_record(self, site: &Site) -> Option<ChangeRecord> {
        let id = PageId::new(&self.title).ok()?;
        let state =
            |id: &PageId, revision| Some(PageState { id: id.clone(), revision, file: None });
        let then = |title: &PageId| RevisionId::new(format!("{AT}{} {title}", self.timestamp));
        let touched = match &*self.action {
            "" if self.logid == 0 => {
                let before = state(&id, self.old_revid.id()).filter(|_| self.old_revid.0 > 0);
                Touched::Page { before, after: state(&id, self.revid.id()) }
            }
            "move" | "move_redir" => {
                let to = PageId::new(self.params["target_title"].as_str()?).ok()?;
                Touched::Page { before: state(&id, then(&to)), after: state(&to, then(&to)) }
            }
            "delete" => Touched::Page { before: state(&id, then(&id)), after: None },
            "restore" => Touched::Page { before: None, after: state(&id, then(&id)) },
            "upload" | "overwrite" => Touched::File {
                path: FilePath::new(&self.title).ok()?,
                before: (self.action == "overwrite").then(|| RevisionId::new("overwritten")),
                after: Some(RevisionId::new(self.params["img_timestamp"].as_str()?)),
                mode: None,
            },
            _ => return None,
        };
        let Comment { author, message, undoes } = site.comment(&self.user, &self.comment);
        Some(ChangeRecord {
            id: if self.logid == 0 { ChangeId::new(self.revid.to_string()) } else { self.log_id() },
            date: self.timestamp,
            author,
            message,
            touched: vec![touched],
            undoes,
            is_partial: false,
            left_out: Vec::new(),
            older_links: Vec::new(),
        })
    }

    fn log_id(&self) -> ChangeId {
        ChangeId::new(format!(
            "log{}:{}",
            self.logid,
            utf8_percent_encode(&self.title, NON_ALPHANUMERIC)
        ))
    }
}

impl Client {
    pub fn changes(&self, visit: &mut dyn FnMut(ChangeRecord) -> ControlFlow<()>) -> Result<()> {
        let parameters = [
            ("list", "recentchanges"),
            ("rctype", "edit|new|log"),
            ("rcprop", "title|ids|user|timestamp|comment|loginfo"),
            ("rclimit", "100"),
        ];
        let site = self.site()?;
        // A batch yields one item once the visitor has had enough, and that ends the list.
        let stop = |batch: Entries| {
            let mut records = batch.items.into_iter().filter_map(|one| one.into_record(site));
            Vec::from_iter(records.try_for_each(&mut *visit).break_value())
        };
        self.collect(&parameters, "list the recent changes", 1, stop)?;
        Ok(())
    }

    pub fn change(&self, id: &ChangeId) -> Result<Option<ChangeRecord>> {
        let site = self.site()?;
        if let Some((_, title)) =
            id.as_str().strip_prefix("log").and_then(|rest| rest.split_once(':'))
        {
            let entries = self.log(&paths::decode(title), &[("lelimit", "500")])?;
            return Ok(entries
                .into_iter()
                .find(|entry| entry.log_id() == *id)
                .and_then(|entry| entry.into_record(site)));
        } else if id.as_str().parse::<u32>().is_err() {
            return Ok(None);
        }
        let fields = "ids|user|timestamp|comment";
        let parameters = [
            ("prop", "revisions|deletedrevisions"),
            ("revids", id.as_str()),
            ("rvprop", fields),
            ("drvprop", fields),
        ];
        let reply: Reply<Pages> = match self.query(&parameters, "look up a change") {
            Err(failure) if failure.has_code(&["permissiondenied"]) => self.query(
                &[("prop", "revisions"), parameters[1], parameters[2]],
                "look up a change",
            )?,
            reply => reply?,
        };
        Ok(reply.query.pages.into_iter().find_map(|page| {
            let found = page.revisions.into_iter().chain(page.deletedrevisions).next()?;
            let RevisionInfo { user, timestamp, comment, revid, parentid: old_revid, .. } = found;
            let (title, rest) = (page.title, ListedChange::default());
            ListedChange { title, user, timestamp, comment, revid, old_revid, ..rest }
                .into_record(site)
        }))
    }

    /// The id of what we have just done to a page, in the log `move`, `delete` or `upload`. The
    /// write is made, so a failure only withholds it.
    pub fn last_event(&self, log: &str, title: &PageId) -> Option<ChangeId> {
        let filter = [("letype", log), ("leuser", &self.site().ok()?.user), ("lelimit", "1")];
        self.log(title.as_str(), &filter).ok()?.first().map(ListedChange::log_id)
    }

    /// The page and the revision that one of a record's revisions stands for.
    pub fn resolve(&self, id: &PageId, revision: &RevisionId) -> Result<(String, RevisionId)> {
        const LOOKED_AT: usize = 500;
        let dated = revision.as_str().strip_prefix(AT).and_then(|rest| rest.split_once(' '));
        let Some((Ok(time), title)) = dated.map(|(time, title)| (time.parse::<Timestamp>(), title))
        else {
            return Ok((id.to_string(), revision.clone()));
        };
        let all = [self.revisions(title, LOOKED_AT)?, self.deleted_revisions(title, LOOKED_AT)?];
        let until_then = all.iter().flatten().filter(|found| found.timestamp <= time);
        let last = until_then.map(|found| found.revid).max();
        Ok((title.to_owned(), last.map_or_else(|| revision.clone(), RevisionNumber::id)))
    }

    fn log(&self, title: &str, filter: &[(&str, &str)]) -> Result<Vec<ListedChange>> {
        let parameters = [&[("list", "logevents"), ("letitle", title)], filter].concat();
        let reply: Reply<Entries> = self.query(&parameters, "read the wiki's log")?;
        Ok(reply.query.items)
    }
}
