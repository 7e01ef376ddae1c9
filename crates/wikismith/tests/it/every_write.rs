//! Every write, on every store, by every route. A preview, a save, a batch of one and an approved
//! proposal do the same, and an undo takes it back. With an edit between a proposal and its
//! approval, the proposal is stale or does what its request would do afresh.

mod requests;

use std::collections::BTreeMap;
use std::process::Command;

use regex::Regex;
use serde_json::{Value, json};
use wikismith_testkit::bare::Bare;
use wikismith_testkit::mcp::Client;
use wikismith_testkit::xwiki::XWiki;

use self::requests::{ATTACHMENT, Job, Pages, Request};
use crate::support::{Project, files_with_modes, run, strings};

/// Each page or file by its name.
type Snapshot = BTreeMap<String, String>;

struct Trial<'a> {
    command: &'a dyn Fn() -> Command,
    snapshot: &'a dyn Fn(&mut Client) -> Snapshot,
    direct: Client,
    proposing: Client,
}

/// A new page says when it was made, which differs between two routes.
fn without_times(value: &impl std::fmt::Debug) -> String {
    let time = Regex::new(r"\d{4}-\d\d-\d\dT[\d:.]+Z").unwrap();
    time.replace_all(&format!("{value:#?}"), "TIME").into_owned()
}

impl Trial<'_> {
    fn state(&mut self) -> Snapshot {
        (self.snapshot)(&mut self.direct)
    }

    fn save(&mut self, request: &Request) -> Result<Value, Value> {
        let arguments = request.with_versions(&mut self.direct)?;
        self.direct.call(request.tool, arguments)
    }

    fn propose(&mut self, request: &Request) -> Result<Value, Value> {
        let arguments = request.with_versions(&mut self.direct)?;
        self.proposing.call(request.tool, arguments)
    }

    fn approve(&mut self, proposed: &Value) -> Value {
        let id = proposed["proposal"].as_str().unwrap();
        serde_json::from_str(&run((self.command)().args(["approve", id, "--json"]), b"").stdout)
            .unwrap()
    }

    /// The state that a write has left, which is then undone.
    fn take_back(&mut self, reply: &Value, before: &Snapshot) -> String {
        let after = self.state();
        if !reply["change"].is_null() {
            self.direct.ok("undo_changes", json!({"changes": [reply["change"]]}));
        }
        assert_eq!(self.state(), *before, "after the undo of {reply}");
        without_times(&after)
    }

    /// Returns whether the request changes anything.
    fn every_route_does_the_same(&mut self, request: &Request) -> bool {
        let before = self.state();
        let proposed = self.propose(request);
        let previews =
            request.previews().into_iter().map(|preview| self.save(&preview)).collect::<Vec<_>>();
        assert_eq!(self.state(), before, "{request:?}");

        let mut saves = Vec::new();
        for route in [Some(request.clone()), request.as_batch()].into_iter().flatten() {
            saves.push(self.save(&route).map(|reply| (self.take_back(&reply, &before), reply)));
        }
        let replies = previews
            .into_iter()
            .chain(saves.iter().cloned().map(|saved| saved.map(|(_, reply)| reply)));
        for reply in replies {
            let (reply, proposed) = match (reply, &proposed) {
                (Ok(reply), Ok(proposed)) => (reply, proposed),
                (Err(one), Err(other)) if one["kind"] == other["kind"] => continue,
                differing => panic!("{request:?}: {differing:?}"),
            };
            assert_eq!(reply["link_warnings"], proposed["link_warnings"], "{request:?}");
            assert_eq!(reply["links_repaired"], proposed["links_repaired"], "{request:?}");
            // Some replies show no diff, or only its start.
            let [part, whole] = [&reply, proposed]
                .map(|reply| without_times(&reply["diff"].as_str().unwrap_or_default()));
            let is_part = reply["diff_truncated"] == true || reply["diff"].is_null();
            assert!(
                part == whole || is_part && whole.starts_with(part.trim_end_matches('"')),
                "{request:?}\n{part}\n{whole}"
            );
        }
        let Some(proposed) = proposed.ok().filter(|reply| reply["pending"] == true) else {
            return false;
        };
        let approved = self.approve(&proposed);
        assert_eq!(
            (&approved["state"], &approved["link_warnings"]),
            (&json!("approved"), &proposed["link_warnings"]),
            "{request:?}: {approved}"
        );
        let after = self.take_back(&approved, &before);
        assert_ne!(after, without_times(&before));
        saves.into_iter().for_each(|saved| assert_eq!(saved.unwrap().0, after, "{request:?}"));
        true
    }

    /// Returns whether the proposal was saved.
    fn an_approval_is_stale_or_as_if_afresh(
        &mut self,
        request: &Request,
        in_between: &Request,
    ) -> bool {
        let proposed = self.propose(request).unwrap();
        // An edit that is refused leaves the wiki as it is, which is a case too.
        drop(self.save(in_between));
        let before = self.state();
        let afresh = self.save(request).map(|reply| self.take_back(&reply, &before));
        let approved = self.approve(&proposed);
        if approved["kind"] == "version_conflict" {
            assert_eq!(self.state(), before);
            return false;
        }
        assert_eq!(
            Ok(without_times(&self.state())),
            afresh,
            "{request:?} after {in_between:?}: {approved}"
        );
        true
    }
}

/// Tries each job `rounds` times. The wiki has the pages of [`Pages::texts`].
fn check(
    pages: Pages,
    rounds: u64,
    command: &dyn Fn() -> Command,
    snapshot: &dyn Fn(&mut Client) -> Snapshot,
) {
    let serve = |more: &[&str]| {
        Client::start(
            command()
                .args(["serve", "--toolsets", "local,pages,files", "--max-output-bytes", "1000000"])
                .args(more),
        )
    };
    let mut trial =
        Trial { command, snapshot, direct: serve(&[]), proposing: serve(&["--require-approval"]) };
    let mut random = fastrand::Rng::with_seed(rounds);
    let mut saved = 0;
    for job in (0..rounds).flat_map(|_| pages.jobs()) {
        // A random request may well be refused, but each job has to be made.
        let request = (0..100).find_map(|_| {
            let request = pages.request(job, &mut trial.direct, &mut random);
            trial.every_route_does_the_same(&request).then_some(request)
        });
        let request = request.unwrap_or_else(|| panic!("no {job:?} was accepted"));
        let other = random
            .choice([Job::Append, Job::Append, Job::Replace, Job::Insert, Job::Rename])
            .unwrap();
        let in_between = pages.request_near(other, &request, &mut trial.direct, &mut random);
        saved += usize::from(trial.an_approval_is_stale_or_as_if_afresh(&request, &in_between));
    }
    let tried = rounds as usize * pages.jobs().len();
    assert!(saved * 3 > tried, "only {saved} of {tried} proposals outlived another edit");
}

fn by_tools(client: &mut Client) -> Snapshot {
    let pages = client.ok("list_pages", json!({"limit": 50}))["pages"].take();
    let text = |id: &str| {
        (id.to_owned(), client.ok("get_page", json!({"page_id": id}))["content"].to_string())
    };
    // MediaWiki makes a page of an upload's message, which names who approved it.
    let ids = strings(&pages, "/page_id").into_iter().filter(|id| !id.starts_with("File:"));
    let mut snapshot: Snapshot = ids.map(text).collect();
    let attached =
        client.call("get_attachment", json!({"page_id": pages[0]["page_id"], "name": ATTACHMENT}));
    snapshot.extend(attached.ok().map(|file| (ATTACHMENT.to_owned(), file["bytes"].to_string())));
    snapshot
}

/// With a wiki `source` to import from.
fn with_source(mut command: Command, project: &Project) -> Command {
    let settings = project.home().join("source.toml");
    if !settings.exists() {
        project.put("../home/source/Guest.md", "# Guest\n\nSee [the other](Other.md).\n");
        project.put("../home/source/Other.md", "# Other\n\ntext\n");
        let own = std::fs::read_to_string(project.home().join("wikis.toml")).unwrap_or_default();
        std::fs::write(&settings, own + "\n[wikis.source]\nfolder = 'source'\n").unwrap();
    }
    command.env("WIKISMITH_CONFIG", settings);
    command
}

fn on_disk(project: &Project) -> Snapshot {
    let is_derived = |path: &str| [".rcs/wiki/index.md", ".rcs/wiki/log.md"].contains(&path);
    files_with_modes(&project.root()).into_iter().filter(|(path, _)| !is_derived(path)).collect()
}

#[test]
fn in_a_docs_folder() {
    let pages = Pages::FOLDER;
    let project = Project::with_docs(&[
        ("README.md", "[a](docs/Alpha.md#part-1) [c](docs/sub/Gamma.markdown)\n"),
        ("docs/sub/i.png", "png"),
    ]);
    pages.texts().into_iter().for_each(|(file, text)| project.put(&format!("docs/{file}"), text));
    #[cfg(unix)]
    crate::support::set_mode(&project.root().join("docs/Beta.md"), 0o600);
    check(pages, 4, &|| with_source(project.command(), &project), &|_| on_disk(&project));
}

#[test]
fn in_the_local_wiki() {
    let (pages, project) = (Pages::LOCAL, Project::new());
    pages.texts().into_iter().for_each(|(file, text)| project.write(&file, text));
    check(pages, 2, &|| with_source(project.command(), &project), &|_| on_disk(&project));
}

fn in_git(pages: Pages, settings: &str) {
    let texts = pages.texts();
    let bare = Bare::with(&texts.iter().map(|(file, text)| (&**file, &**text)).collect::<Vec<_>>());
    let user = crate::git::User::on(&bare, settings);
    let tree = |_: &mut Client| {
        let file = |line: &str| {
            line.split_once('\t').map(|(facts, path)| (path.to_owned(), facts.to_owned())).unwrap()
        };
        bare.git(&["ls-tree", "-r", "HEAD"]).lines().map(file).collect()
    };
    check(pages, 1, &|| with_source(user.command(), &user.0), &tree);
}

#[test]
fn in_a_git_repository() {
    in_git(Pages::FOLDER, "");
}

#[test]
fn in_a_github_wiki() {
    in_git(Pages::FLAT, "host = 'github'");
}

#[test]
fn in_a_forgejo_wiki() {
    let Some(site) = crate::forgejo::Site::blank() else { return };
    for (file, text) in Pages::FLAT.texts() {
        site.repo.create_page(
            wikismith_wiki::paths::name(wikismith_wiki::paths::without_extension(&file)),
            &text,
        );
    }
    site.repo.skip_hooks();
    check(Pages::FLAT, 1, &|| with_source(site.command(), &site.project), &by_tools);
}

#[test]
fn in_xwiki() {
    let (project, xwiki) = (Project::new(), XWiki::start());
    Pages::XWIKI
        .texts()
        .into_iter()
        .for_each(|(name, text)| xwiki.wiki().save(&format!("Main.{name}"), &text));
    let command = || {
        let mut command = with_source(project.command(), &project);
        command.envs(xwiki.env());
        command
    };
    check(Pages::XWIKI, 1, &command, &by_tools);
}

#[test]
fn in_mediawiki() {
    let Some(site) = crate::mediawiki::Site::new() else { return };
    Pages::MEDIAWIKI
        .texts()
        .into_iter()
        .for_each(|(title, text)| assert!(site.wiki.save(&title, &text) > 0));
    check(Pages::MEDIAWIKI, 1, &|| with_source(site.command(), &site.project), &by_tools);
}
