//! What ten everyday jobs cost an agent, in calls and in bytes of requests and replies, on the real
//! docs of mkdocs-material. Each build does each job in the cheapest way that its tools offer.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;

use crate::{PROGRAM, baseline, figure};

const KEYED_PAGES: usize = 40;

type Job = fn(&mut Agent);

const JOBS: [(&str, Job); 10] = [
    ("Fix a word", fix_a_word),
    ("Add a section", add_a_section),
    ("Rename a term, having seen each use", rename_a_term),
    ("Set a key on 40 pages", set_a_key),
    ("Move a folder", move_a_folder),
    ("Split a page", split_a_page),
    ("Merge two pages", merge_two_pages),
    ("Mend the docs after a code change", mend_the_docs),
    ("Find what was changed", find_what_was_changed),
    ("Undo it all", undo_it_all),
];

struct Agent {
    client: Client,
    root: PathBuf,
    /// The list of tools, as JSON.
    tools: String,
    changes: Vec<Value>,
    cost: Cost,
}

#[derive(Clone, Copy, Default)]
struct Cost {
    calls: usize,
    bytes: usize,
}

impl Agent {
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let reply = self.client.ok(tool, arguments.clone());
        self.cost.calls += 1;
        self.cost.bytes += arguments.to_string().len() + reply.to_string().len();
        reply
    }

    fn write(&mut self, tool: &str, arguments: Value) {
        assert!(self.call(tool, arguments)["change"].is_string(), "{tool} saved nothing");
    }

    /// Whether the list of tools has this name.
    fn is_offered(&self, name: &str) -> bool {
        self.tools.contains(&format!("\"{name}\""))
    }

    /// The version of a page, at the price of one line of it.
    fn version(&mut self, page: &str) -> Value {
        self.call("get_page", json!({"page_id": page, "end_line": 1}))["version"].take()
    }
}

fn git(root: &Path, words: &str) -> String {
    let mut command = Command::new("git");
    command.args(["-c", "user.name=t", "-c", "user.email=t@example.org"]).args(words.split(' '));
    let output = command.current_dir(root).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// The edit of a line that `grep_pages` or `list_affected` has found.
fn edit_of(found: &Value, old: &str, new: &str) -> Value {
    json!({"page_id": found["page_id"], "section_anchor": found["section"], "old_text": old, "new_text": new, "expected_version": found["section_version"]})
}

fn fix_a_word(agent: &mut Agent) {
    let found = agent.call("grep_pages", json!({"pattern": "heavy lifting for"}));
    agent.write("apply_edit", edit_of(&found["matches"][0], "heavy lifting", "work"));
}

fn add_a_section(agent: &mut Agent) {
    let outline = agent.call("get_page", json!({"page_id": "alternatives", "outline_only": true}));
    let text = "## Hugo\n\nHugo builds large sites quickly, and leaves the theme to you.";
    agent.write("apply_edit", json!({"page_id": "alternatives", "section_anchor": "sphinx", "operation": "insert_after", "new_text": text, "expected_version": outline["version"]}));
}

fn rename_a_term(agent: &mut Agent) {
    let mut request = json!({"old_text": "Insiders", "new_text": "Patrons"});
    let mut plan = agent.call("replace_in_pages", request.clone());
    while plan["next_cursor"].is_string()
        && (plan["uses"].is_null() || plan["uses_truncated"] == true)
    {
        let mut next = request.clone();
        next["cursor"] = plan["next_cursor"].take();
        plan = agent.call("replace_in_pages", next);
    }
    request["expected_version"] = plan["version"].take();
    agent.write("replace_in_pages", request);
}

fn set_a_key(agent: &mut Agent) {
    let list = agent.call("list_pages", json!({"limit": KEYED_PAGES}));
    let edit = |row: &Value| {
        let mut edit = json!({"page_id": row["page_id"], "section_anchor": "(front matter)", "operation": "set", "new_text": "owner: docs", "expected_version": row["version"]});
        if !agent.is_offered("set") {
            let read = json!({"page_id": row["page_id"], "section": "(front matter)"});
            edit["expected_version"] = agent.call("get_page", read)["section_version"].take();
            edit["operation"] = "append".into();
        }
        edit
    };
    let edits: Vec<Value> = list["pages"].as_array().unwrap().iter().map(edit).collect();
    agent.write("edit_pages", json!({"edits": edits}));
}

fn move_a_folder(agent: &mut Agent) {
    let [from, to] = ["setup/", "configuration/"];
    let plan = agent.call("move_page", json!({"page_id": from, "new_id": to, "dry_run": true}));
    agent.write(
        "move_page",
        json!({"page_id": from, "new_id": to, "expected_version": plan["version"]}),
    );
}

fn split_a_page(agent: &mut Agent) {
    let version = agent.version("customization");
    agent.write("apply_edit", json!({"page_id": "customization", "section_anchor": "theme-development", "operation": "extract", "new_text": "Theme development", "expected_version": version}));
}

fn merge_two_pages(agent: &mut Agent) {
    let version = agent.version("browser-support");
    agent.write("delete_page", json!({"page_id": "browser-support", "merge_into": "getting-started", "expected_version": version}));
}

/// An agent without `list_affected` is taken to know which name to look for.
fn mend_the_docs(agent: &mut Agent) {
    let [old, new] = ["draft_on_serve", "show_drafts"];
    let source = agent.root.join("blog_config.py");
    let write = |name: &str| {
        let code = format!("class BlogConfig(Config):\n    {name} = Type(bool, default = True)\n");
        std::fs::write(&source, code).unwrap();
    };
    write(old);
    git(&agent.root, "add --all");
    git(&agent.root, "commit -qm code");
    write(new);
    if agent.is_offered("list_affected") {
        let found = agent.call("list_affected", json!({"limit": 3}));
        assert_eq!(found["sections"][0]["because"][0]["name"], old, "{found}");
    }
    let mut request = json!({"old_text": old, "new_text": new, "include_code": true});
    request["expected_version"] = agent.call("replace_in_pages", request.clone())["version"].take();
    agent.write("replace_in_pages", request);
}

fn find_what_was_changed(agent: &mut Agent) {
    let list = agent.call("list_changes", json!({}));
    let rows = list["changes"].as_array().unwrap();
    agent.changes = rows.iter().map(|row| row["change"].clone()).collect();
}

fn undo_it_all(agent: &mut Agent) {
    agent.write("undo_changes", json!({"changes": agent.changes}));
    git(&agent.root, "add --all");
    assert_eq!(git(&agent.root, "diff --stat start -- docs mkdocs.yml"), "");
}

/// The cost of each job, and then that of the list of tools.
fn costs(program: &str, archive: &Path) -> ([Cost; 10], usize) {
    let (root, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let unpacked = Command::new("tar").arg("-xf").arg(archive).current_dir(&root).status();
    assert!(unpacked.unwrap().success());
    for words in ["init -q", "add --force .", "commit -qm start", "tag start"] {
        git(root.path(), words);
    }
    let mut command = Command::new(program);
    command.args(["serve", "--folder", "docs", "--toolsets", "pages"]).current_dir(&root);
    command
        .env_clear()
        .env("HOME", home.path())
        .envs(std::env::var_os("PATH").map(|all| ("PATH", all)));
    let mut client = Client::start(&mut command);
    let (tools, root) = (json!(client.tools()).to_string(), root.path().to_owned());
    let mut agent = Agent { client, root, tools, changes: Vec::new(), cost: Cost::default() };
    let costs = JOBS.map(|(_, job)| {
        job(&mut agent);
        std::mem::take(&mut agent.cost)
    });
    (costs, agent.tools.len())
}

pub fn run() {
    let Some(data) = std::env::var_os("WIKISMITH_DATA").map(PathBuf::from) else {
        return println!("The everyday jobs need WIKISMITH_DATA.");
    };
    let archive = data.join("trees/mkdocs-material.tar.xz");
    let (ours, our_list) = costs(PROGRAM, &archive);
    let (old, old_list) = baseline().map_or((ours, our_list), |old| costs(&old, &archive));
    println!("| Job | Calls | Bytes | Baseline's calls | Its bytes | Its bytes ÷ ours |");
    println!("|---|--:|--:|--:|--:|--:|");
    let row = |name: &str, ours: Cost, old: Cost| {
        let ratio = figure(old.bytes as f64 / ours.bytes as f64);
        println!(
            "| {name} | {} | {} | {} | {} | {ratio} |",
            ours.calls, ours.bytes, old.calls, old.bytes
        );
    };
    JOBS.iter().zip(ours).zip(old).for_each(|((job, ours), old)| row(job.0, ours, old));
    let total = |costs: [Cost; 10]| Cost {
        calls: costs.iter().map(|cost| cost.calls).sum(),
        bytes: costs.iter().map(|cost| cost.bytes).sum(),
    };
    row("All ten", total(ours), total(old));
    let list = |bytes| Cost { calls: 1, bytes };
    row("Listing the `pages` tools", list(our_list), list(old_list));
    println!();
}
