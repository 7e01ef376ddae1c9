//! Every tool, resource and view, for each role, with and without a narrow scope. They are taken
//! from the server's own lists, so a new one is run too, or fails the test until it can be.

use std::cell::Cell;

use serde_json::{Map, Value, json};
use wikismith_testkit::gitea::{Gitea, Repo};
use wikismith_testkit::http::{Served, TOKEN};
use wikismith_testkit::review::Reviewer;
use wikismith_tools::Toolset;
use wikismith_tools::json::{ALL, Tool};

use super::add_token;
use crate::support::{Project, strings};

const OPEN_TEXT: &str = "## One\n\nokapi first ![p](open.png) [[open-gone]]\n";
const HIDDEN_TEXT: &str =
    "# Zebra\n\n## One\n\nokapi quagga first [[open-home]] [[none]] ![p](hush.png)\n";
/// The hidden page's id, title and text.
const SECRETS: [&str; 3] = ["hush", "zebra", "quagga"];
/// The arguments that a schema leaves optional, and without which a call has nothing to do.
const ALSO_NEEDED: [(&str, &[&str]); 9] = [
    ("wiki_ingest", &["content"]),
    ("get_page", &["backlinks"]),
    ("preview_edit", &["new_text"]),
    ("apply_edit", &["new_text"]),
    ("move_page", &["new_id", "expected_version"]),
    ("restore_page", &["expected_version"]),
    ("get_diff", &["change"]),
    ("add_attachment", &["name", "content_base64"]),
    ("import_page", &["source_wiki", "source_page", "title"]),
];

/// A page that the local wiki and a forge's both have, with a change and a proposal of its own.
struct Target {
    id: String,
    change: Value,
    proposal: Value,
    revision: Value,
    version: Value,
}

struct Stage {
    project: Project,
    repo: Repo,
    served: Served,
    proposer: String,
    count: Cell<usize>,
}

impl Stage {
    fn new() -> Option<Self> {
        let (repo, project) = (
            Gitea::shared().map(Gitea::repo)?,
            Project::with(&[("open.png", "png"), ("hush.png", "png")]),
        );
        repo.create_page("open", "text");
        project.git("init");
        project.git("commit --allow-empty -m start");
        let proposer = add_token(&project, &["proposer", "--role", "propose"]);
        let toolsets: Vec<String> = ALL.iter().map(|tool| format!("{:?}", tool.toolset)).collect();
        let served = Served::start(project.command().envs(repo.gitea().env()).args([
            "serve",
            "--toolsets",
            &toolsets.join(","),
        ]));
        Some(Self { project, repo, served, proposer, count: Cell::new(0) })
    }

    fn token(&self, role: &str, is_narrow: bool) -> String {
        let (name, scope) = (
            format!("ann {is_narrow}"),
            format!("local:{{open,attachments/open}}*,{}:open*", self.repo.wiki()),
        );
        let scope = ["--only-pages", &scope];
        add_token(
            &self.project,
            &[&[&name, "--role", role][..], &scope[..2 * usize::from(is_narrow)]].concat(),
        )
    }

    fn name(&self, start: &str) -> String {
        format!("{start}{}", self.count.replace(self.count.get() + 1))
    }

    fn target(&self, id: String, text: &str, is_in_forge: bool) -> Target {
        self.project.write(&format!("{id}.md"), text);
        if is_in_forge {
            self.repo.commit_files(&[(&*format!("{id}.md"), text)]);
        }
        let version = || self.served.ok("get_page", json!({"page_id": id}))["version"].take();
        let append = || json!({"page_id": id, "section_anchor": "one", "operation": "append", "new_text": "more", "expected_version": version()});
        let mut edited = self.served.ok("apply_edit", append());
        let proposal =
            self.served.call_as(&self.proposer, "apply_edit", append()).unwrap()["proposal"].take();
        let (change, revision, version) =
            (edited["change"].take(), edited["previous_revision"].take(), version());
        Target { id, change, proposal, revision, version }
    }

    /// All that the wikis hold.
    fn state(&self) -> impl PartialEq + use<> {
        let mut files = self.project.files();
        // These are derived, and written a moment after a change.
        files.retain(|path, _| !path.ends_with("index.md") && !path.ends_with("log.md"));
        (files, self.repo.head())
    }

    /// A call of `tool` that is aimed at `target`, if it can be aimed at all.
    fn arguments(
        &self,
        tool: &Tool,
        Target { id, change, revision, version, .. }: &Target,
    ) -> Value {
        let (wiki, new) = (self.repo.wiki(), self.name(&id[..4]));
        let edit = json!({"page_id": id, "section_anchor": "one", "new_text": new, "expected_version": version});
        let values = json!({
            "page": id, "page_id": id, "page_name": id, "title": new, "new_id": new, "content": format!("{OPEN_TEXT}{new}"),
            "query": "okapi", "pattern": "okapi", "section_anchor": "one", "old_text": "first", "new_text": new,
            "expected_version": version, "revision": revision, "change": change, "changes": [change], "edits": [edit],
            "backlinks": true, "name": format!("{}.png", if tool.effect.writes() { &new } else { &id[..4] }), "content_base64": "aGk=",
            "owner": wiki.split('/').next(), "repo": self.repo.name, "source_wiki": wiki, "source_page": id,
        });
        let schema = json!(tool.definition().schema);
        let mut needed = schema.get("required").map(|names| strings(names, "")).unwrap_or_default();
        needed.extend(
            ALSO_NEEDED.iter().filter(|(name, _)| *name == tool.name).flat_map(|(_, names)| *names),
        );
        let value = |name: &str| {
            values.get(name).unwrap_or_else(|| panic!("{} needs a value for {name}", tool.name))
        };
        needed
            .into_iter()
            .map(|name| (name.to_owned(), value(name).clone()))
            .collect::<Map<_, _>>()
            .into()
    }

    fn call(&self, token: &str, tool: &Tool, mut arguments: Value) -> Result<Value, Value> {
        if tool.name == "replace_in_pages" {
            arguments["expected_version"] =
                self.served.call_as(token, tool.name, arguments.clone())?["version"].take();
        }
        self.served.call_as(token, tool.name, arguments)
    }
}

/// `asked` is what the caller has said itself, which a reply may repeat.
#[track_caller]
fn assert_keeps_secrets(reply: &str, asked: &str) {
    let told = SECRETS
        .iter()
        .find(|secret| reply.to_lowercase().contains(*secret) && !asked.contains(*secret));
    assert!(told.is_none(), "{asked} tells {told:?}: {reply}");
}

fn run_tools(stage: &Stage, role: &str, is_narrow: bool, [home, hidden]: [&Target; 2]) {
    let token = stage.token(role, is_narrow);
    for tool in ALL.iter() {
        let case = format!("{} as {role}, narrow: {is_narrow}", tool.name);
        if role == "review" {
            let call = json!({"name": tool.name, "arguments": stage.arguments(tool, home)});
            assert_eq!(
                stage
                    .served
                    .request("tools/call", &call)
                    .bearer_auth(&token)
                    .send()
                    .unwrap()
                    .status(),
                401
            );
            continue;
        }
        if is_narrow {
            let (arguments, before) = (stage.arguments(tool, hidden), stage.state());
            let asked = arguments.to_string();
            let is_aimed = asked.contains("hush") && tool.name != "replace_in_pages"
                || asked.contains("change");
            if is_aimed {
                let refusal = stage.call(&token, tool, arguments).expect_err(&case);
                assert!(
                    matches!(refusal["kind"].as_str(), Some("forbidden" | "not_found")),
                    "{case}: {refusal}"
                );
                assert_keeps_secrets(&refusal.to_string(), &asked);
                assert!(stage.state() == before, "{case}");
            }
        }
        let saves = tool.effect.writes() && role == "write";
        let is_in_forge = matches!(tool.toolset, Toolset::Forgejo | Toolset::Files);
        let own = saves.then(|| stage.target(stage.name("open"), OPEN_TEXT, is_in_forge));
        let (mut arguments, before) =
            (stage.arguments(tool, own.as_ref().unwrap_or(home)), stage.state());
        if tool.name == "replace_in_pages" && saves {
            // The pages that later calls need stay as they are.
            let word = stage.name("word");
            stage.project.write(&format!("open-{word}.md"), &word);
            arguments["old_text"] = word.into();
        }
        let asked = arguments.to_string();
        let outcome = stage.call(&token, tool, arguments);
        match &outcome {
            Err(refusal) => assert!(
                role == "read" && tool.effect.writes() && refusal["kind"] == "forbidden",
                "{case}: {refusal}"
            ),
            Ok(reply) => assert_eq!(
                reply["pending"] == true,
                tool.effect.writes() && !saves,
                "{case}: {reply}"
            ),
        }
        assert!(outcome.is_err() || role != "read" || !tool.effect.writes(), "{case}");
        assert!((stage.state() != before) == saves, "{case}");
        if is_narrow {
            assert_keeps_secrets(&format!("{outcome:?}"), &asked);
        } else if tool.name == "list_pages" {
            assert!(format!("{outcome:?}").contains("hush"), "the secrets are there to be found");
        }
    }
    run_resources(stage, &token, role == "review", is_narrow, [home, hidden]);
    run_views(stage, &token, role == "review", is_narrow, [home, hidden]);
}

fn run_resources(
    stage: &Stage,
    token: &str,
    is_reviewer: bool,
    is_narrow: bool,
    targets: [&Target; 2],
) {
    let send = |token: &str, method, params| {
        stage.served.request(method, &params).bearer_auth(token).send().unwrap()
    };
    let listed: Value = send(TOKEN, "resources/templates/list", json!({})).json().unwrap();
    let templates = strings(&listed["result"]["resourceTemplates"], "/uriTemplate");
    assert!(!templates.is_empty());
    for (template, Target { id, .. }) in
        templates.iter().flat_map(|template| targets.map(|target| (template, target)))
    {
        let uri = template.replace("{owner}/{repo}", &stage.repo.wiki()).replace("{pageName}", id);
        let answer = send(token, "resources/read", json!({"uri": uri}));
        assert_eq!(answer.status() == 401, is_reviewer, "{uri}");
        let reply = answer.text().unwrap();
        assert_eq!(
            reply.contains("okapi"),
            !(is_reviewer || is_narrow && id.starts_with("hush")),
            "{uri}: {reply}"
        );
        if is_narrow {
            assert_keeps_secrets(&reply, &uri);
        }
    }
}

fn run_views(
    stage: &Stage,
    token: &str,
    is_reviewer: bool,
    is_narrow: bool,
    [home, hidden]: [&Target; 2],
) {
    let reviewer = is_reviewer.then(|| Reviewer::new(stage.served.origin(), token));
    for ((view, is_post), is_hidden) in
        wikismith_review::views().flat_map(|view| [(view, false), (view, true)])
    {
        if is_hidden && !is_narrow {
            continue;
        }
        let own = (is_post && is_reviewer && !is_hidden)
            .then(|| stage.target(stage.name("open"), OPEN_TEXT, false));
        let Target { id, change, proposal, revision, .. } =
            own.as_ref().unwrap_or(if is_hidden { hidden } else { home });
        let [change, proposal, revision] =
            [change, proposal, revision].map(|value| value.as_str().unwrap());
        let query = match view {
            "change" => format!("id={change}"),
            "undo" => format!("change={change}"),
            "proposal" | "selection" | "approve" | "reject" => format!("id={proposal}"),
            "page" | "source" | "history" | "graph" => format!("id={id}"),
            "compare" => format!("id={id}&from={revision}&to={revision}"),
            "file" => format!("path={}.png", &id[..4]),
            _ if is_hidden => continue,
            _ => "q=okapi".to_owned(),
        };
        let (address, origin, before) =
            (format!("{view}?{query}"), stage.served.origin(), stage.state());
        let url = format!("{origin}/review/{address}&token={token}");
        let request = match (&reviewer, is_post) {
            (Some(reviewer), true) if view == "undo" && !is_hidden => {
                reviewer.post(view).form(&Reviewer::form(&reviewer.page(&address), "Confirm").1)
            }
            (Some(reviewer), true) => reviewer
                .post(view)
                .header("content-type", "application/x-www-form-urlencoded")
                .body(query.clone()),
            (Some(reviewer), false) => reviewer.get(&address),
            (None, true) => stage.served.http.post(url).bearer_auth(token),
            (None, false) => stage.served.http.get(url).bearer_auth(token),
        };
        let answer = request.header("origin", origin).send().unwrap();
        let (status, page) = (answer.status(), answer.text().unwrap());
        assert_eq!(
            status.is_client_error(),
            is_hidden || !is_reviewer,
            "{address}: {status} {page}"
        );
        assert!(
            !status.is_server_error() && (own.is_some() || stage.state() == before),
            "{address}"
        );
        if is_narrow {
            assert_keeps_secrets(&page, &address);
        }
    }
}

#[test]
fn each_role_may_do_its_part_and_no_reply_names_a_page_out_of_scope() {
    let Some(stage) = Stage::new() else { return };
    let home = stage.target("open-home".to_owned(), OPEN_TEXT, true);
    let hidden = stage.target("hush".to_owned(), HIDDEN_TEXT, true);
    // A hidden page links to the first, so a narrow scope could not propose to move that.
    let plain = stage.target("open-plain".to_owned(), OPEN_TEXT, true);
    for role in ["read", "propose", "write", "review"] {
        for is_narrow in [true, false] {
            run_tools(
                &stage,
                role,
                is_narrow,
                [if role == "propose" { &plain } else { &home }, &hidden],
            );
        }
    }
}
