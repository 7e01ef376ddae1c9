//! A day's review on each kind of wiki, through `serve --http`.

use std::process::Command;

use serde_json::{Value, json};
use wikismith_testkit::bare::Bare;
use wikismith_testkit::http::Served;
use wikismith_testkit::review::Reviewer;
use wikismith_testkit::xwiki::XWiki;

use super::SECRET;
use crate::support::{Project, run};
use crate::{forgejo, git, mediawiki};

/// More than a page of the list holds, and more than a server's comment can name.
const CHANGES: usize = 45;

struct Day {
    server: Served,
    person: Reviewer,
    /// The tokens of an agent that writes, and of one that proposes.
    writer: String,
    proposer: String,
}

impl Day {
    /// `command` gives the program with the settings of one wiki.
    fn start(command: impl Fn() -> Command) -> Self {
        let token = |role| {
            run(command().args(["token", "add", "ann", "--role", role]), b"")
                .stdout
                .trim()
                .to_owned()
        };
        let (writer, proposer) = (token("write"), token("propose"));
        let server = Served::start(command().env("MCP_REVIEW_TOKEN", SECRET).arg("serve"));
        Self { person: Reviewer::new(server.origin(), SECRET), server, writer, proposer }
    }

    fn text(&self, page: &Value) -> String {
        let read = self.server.ok("get_page", json!({"page_id": page})).to_string();
        let (start, end) = (read.find("count ").unwrap(), read.find(" the end").unwrap());
        read[start..end].replace("\\n", "\n")
    }

    fn replace(&self, token: &str, page: &Value, old: &str, new: &str) -> Value {
        let read = self.server.ok("get_page", json!({"page_id": page}));
        let section = &read["sections"].as_array().unwrap().last().unwrap()["anchor"];
        let edit = json!({
            "page_id": page, "section_anchor": section, "old_text": old, "new_text": new,
            "message": format!("{old} to {new}"), "expected_version": read["version"],
        });
        self.server.call_as(token, "apply_edit", edit).unwrap()
    }

    fn undo(&self, address: &str) -> String {
        self.person.submit(&self.person.page(address), "Confirm the undo")
    }
}

fn review_a_day(command: impl Fn() -> Command) {
    let day = Day::start(command);
    let content = "count 0\n\nleft alone\n\ncolour red at the end";
    let [a, b] = ["Руководство по установке и настройке", "Beta"].map(|title| {
        day.server.ok("create_page", json!({"title": title, "content": content}))["page_id"].take()
    });
    blocked_undo(&day, &a);
    // XWiki dates its saves in seconds, and lists those of one second in any order.
    std::thread::sleep(std::time::Duration::from_secs(1));
    long_sitting(&day, [&a, &b]);
    rival_proposals(&day, [&a, &b]);
}

/// An undo names the change that is in its way, and not one that merely came later.
fn blocked_undo(day: &Day, page: &Value) {
    let first = day.replace(&day.writer, page, "red", "green");
    day.replace(&day.writer, page, "green", "blue");
    day.replace(&day.writer, page, "alone", "as it was");
    let refused =
        day.person.page(&day.person.address("undo", "change", first["change"].as_str().unwrap()));
    assert!(
        refused.contains("green to blue</a>. You can") && !refused.contains("Confirm"),
        "{refused}"
    );
    let saved = day.undo(&Reviewer::link(&refused, "undo it as well"));
    assert!(
        saved.contains("Saved.") && day.text(page).contains("as it was\n\ncolour red"),
        "{saved}"
    );
    assert_eq!(day.person.page("changes").matches(">undone<").count(), 2);
}

fn long_sitting(day: &Day, pages: [&Value; 2]) {
    let (before, mut counts) = (pages.map(|page| day.text(page)), [0, 0]);
    for turn in (0..CHANGES).map(|turn| usize::from(turn % 9 == 0)) {
        counts[turn] += 1;
        let [old, new] = [counts[turn] - 1, counts[turn]].map(|count| format!("count {count}"));
        day.replace(&day.writer, pages[turn], &old, &new);
    }
    undo_twice(day, &Reviewer::link(&day.person.page("changes"), "Undo all…"));
    assert_eq!(pages.map(|page| day.text(page)), before);
    let list = day.person.page("changes");
    let older = day.person.page(&Reviewer::link(&list, "Older changes"));
    assert_eq!((list + &older).matches(">undone<").count(), CHANGES + 2);
}

/// Of two proposals for one line, the first is approved and the second goes stale.
fn rival_proposals(day: &Day, [a, b]: [&Value; 2]) {
    let person = &day.person;
    let [good, rival, other] = [(a, "amber"), (a, "teal"), (b, "grey")].map(|(page, colour)| {
        day.replace(&day.proposer, page, "red", colour)["proposal"].as_str().unwrap().to_owned()
    });
    let shown = person.page(&format!("proposal?id={good}"));
    assert!(
        shown.contains("<ins>amber</ins>") && shown.contains("makes 1 other proposal stale"),
        "{shown}"
    );
    let next = person.submit(&shown, "Approve");
    assert!(
        next.contains("Approved by") && next.contains(&rival) && next.contains("has gone stale"),
        "{next}"
    );
    assert!(day.text(a).contains("colour amber") && person.page("proposals").contains(">stale<"));
    let list = person.submit(&person.page(&format!("proposal?id={other}")), "Reject");
    assert!(list.contains("Rejected by") && day.text(b).contains("colour red"), "{list}");

    let change = person.page(&Reviewer::link(&next, "See or undo the change"));
    day.undo(&Reviewer::link(&change, "Undo…"));
    assert!(day.text(a).contains("colour red"));
}

/// The second confirmation finds it done, and the preview then offers nothing.
fn undo_twice(day: &Day, address: &str) {
    let preview = day.person.page(address);
    assert!(preview.contains(&format!("Undo {CHANGES} changes?")), "{preview}");
    assert!(day.person.submit(&preview, "Confirm the undo").contains("Saved."));
    let again = day.person.submit(&preview, "Confirm the undo");
    assert!(again.contains("Undone already"), "{again}");
    assert!(!day.person.page(address).contains("Confirm the undo"));
}

#[test]
fn in_a_folder() {
    let project = Project::with_docs(&[("docs/index.md", "# Home")]);
    review_a_day(|| project.command());
}

#[test]
fn in_the_local_wiki() {
    let project = Project::new();
    review_a_day(|| project.command());
}

#[test]
fn on_a_git_remote() {
    let bare = Bare::with(&[("Home.md", "# Home")]);
    let user = git::User::on(&bare, "");
    review_a_day(|| user.command());
}

#[test]
fn on_gitea() {
    let Some(site) = forgejo::Site::quick() else { return };
    review_a_day(|| site.command());
}

#[test]
fn on_mediawiki() {
    let Some(site) = mediawiki::Site::new() else { return };
    review_a_day(|| site.command());
}

#[test]
fn on_xwiki() {
    let (project, xwiki) = (Project::new(), XWiki::start());
    review_a_day(|| {
        let mut command = project.command();
        command.envs(xwiki.env());
        command
    });
}
