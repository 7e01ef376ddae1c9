//! What was changed, and by whom.

use askama::Template;
use jiff::SignedDuration;
use wikismith_tools::Paging;
use wikismith_tools::pages::{ChangeRow, ListChanges, Within};
use wikismith_wiki::read::ChangeSummary;
use wikismith_wiki::{ChangeId, Result, read};

use crate::diffs;
use crate::frame::Shown;
use crate::request::Visit;
use crate::url::Url;
use crate::when::{ago, counted};

const CHANGES_AT_ONCE: usize = 40;
/// One author's changes are a sitting until they pause for this long.
const PAUSE: SignedDuration = SignedDuration::from_mins(30);
const SPANS: [(&str, &str); 4] =
    [("", "Any time"), ("1h", "The last hour"), ("1d", "The last day"), ("1w", "The last week")];

#[derive(Template)]
#[template(path = "changes.html")]
struct List<'a> {
    visit: &'a Visit<'a>,
    sittings: Vec<&'a [ChangeRow]>,
    older: Option<Url>,
}

impl List<'_> {
    fn given(&self, name: &str) -> &str {
        self.visit.arguments.get(name).unwrap_or_default()
    }

    fn is_filtered(&self) -> bool {
        ["author", "since", "space"].iter().any(|name| !self.given(name).is_empty())
    }

    fn undo_all(&self, sitting: &[ChangeRow]) -> Url {
        sitting
            .iter()
            .fold(self.visit.url("undo"), |url, row| url.with("change", &row.summary.change))
    }
}

pub fn list(visit: &Visit<'_>) -> Result<Shown> {
    let given = |name| visit.arguments.get(name).map(str::to_owned);
    let paging = Paging {
        limit: Some(CHANGES_AT_ONCE + 1),
        cursor: given("after").map(|id| format!("after:{id}")),
    };
    let request = ListChanges {
        since: given("since"),
        author: given("author"),
        within: Within { space: given("space") },
        paging,
        proposals: false,
    };
    let rows = visit.run(request)?.saved();
    let shown = &rows[..rows.len().min(CHANGES_AT_ONCE)];
    let older = shown
        .last()
        .filter(|_| rows.len() > shown.len())
        .map(|last| visit.url_with("changes", "after", &last.summary.change));
    let is_one_sitting = |newer: &ChangeRow, older: &ChangeRow| {
        newer.summary.author == older.summary.author
            && newer.summary.date.duration_since(older.summary.date) < PAUSE
    };
    Shown::page(
        "Changes",
        &List { visit, sittings: shown.chunk_by(is_one_sitting).collect(), older },
    )
}

#[derive(Template)]
#[template(path = "change.html")]
struct One<'a> {
    visit: &'a Visit<'a>,
    change: ChangeSummary,
    /// Whether the reader has just made it.
    is_new: bool,
    diffs: String,
}

pub fn one(visit: &Visit<'_>) -> Result<Shown> {
    visit.look(|wiki| {
        let (change, touched) = read::change(wiki, &ChangeId::new(visit.arguments.require("id")?))?;
        let diffs =
            diffs::show(visit, "change", touched.len(), |at| read::compare(wiki, &touched[at]))?;
        Shown::page(
            change.message.clone(),
            &One { visit, change, is_new: visit.arguments.get("new").is_some(), diffs },
        )
    })
}
