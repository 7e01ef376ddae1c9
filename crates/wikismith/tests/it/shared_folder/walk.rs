//! Random writes of every kind, which are then undone exactly. `WIKISMITH_WALKS` sets how many
//! walks each tree gets.

use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;
use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;

use super::{Snapshot, assert_same, link, move_folder, on_page, snapshot, undo};
use crate::support::{Project, TREES, set_mode, strings, unpack, version};

const STEPS: usize = 30;
/// Few, so that each is used again and again.
const NAMES: [&str; 6] = ["w0", "w1", "w-empty/w0", "w-own/w0", "w-a/w0", "w-a/deep/w1"];
const FOLDERS: [&str; 5] = ["w-a/", "w-b/", "w-own/", "w-links/", "w-empty/w-c/"];

/// Gives the tree what real ones have beside text.
fn furnish(project: &Project, folder: &str, real_pages: &[String]) {
    let in_wiki = |path: &str| format!("{folder}/{path}");
    let up = "../".repeat(folder.split('/').count() + 1);
    let dead = "[soon](../w0.md) [later](../w-a/w0.md) [[w1]]";
    for page in ["w-own/secret.md", "w-links/open.md", "w-links/twin.md", "w-links/twin.mdx"] {
        project.put(&in_wiki(page), format!("# {page}\n\n## Part\n\nwalkword {dead}\n"));
    }
    project.put(
        "NOTES.md",
        format!("# Notes\n\n## Part\n\nwalkword [open]({folder}/w-links/open.md)\n"),
    );
    link(project, &in_wiki("w-links/notes.md"), &format!("{up}NOTES.md"));
    link(project, &in_wiki("w-links/soon.md"), "../w1.md");
    link(project, &in_wiki("w-alias.md"), "w-links/open.md");
    for (at, page) in real_pages.iter().enumerate() {
        let file = project.root().join(in_wiki(&format!("{page}.md")));
        if file.exists() {
            set_mode(&file, [0o600, 0o755, 0o644][at % 3]);
            link(project, &in_wiki(&format!("w-links/alias-{at}.md")), &format!("../{page}.md"));
        }
    }
    for empty in ["w-empty", "w-own/empty"] {
        fs::create_dir(project.root().join(in_wiki(empty))).unwrap();
    }
    set_mode(&project.root().join(in_wiki("w-own")), 0o700);
}

struct Walker {
    client: Client,
    random: Rng,
    /// The pages of the tree itself that the walk may touch.
    real_pages: Vec<String>,
}

fn all_pages(client: &mut Client) -> Vec<String> {
    let (mut pages, mut request) = (Vec::new(), json!({}));
    loop {
        let mut reply = client.ok("list_pages", request);
        pages.extend(strings(&reply["pages"], "/page_id").into_iter().map(str::to_owned));
        request = json!({"cursor": reply["next_cursor"].take()});
        if request["cursor"].is_null() {
            return pages;
        }
    }
}

impl Walker {
    fn page(&mut self) -> (String, String) {
        let mut pages = all_pages(&mut self.client);
        let is_the_walks = |page: &str| page.starts_with("w-") || NAMES.contains(&page);
        pages.retain(|page| is_the_walks(page) || self.real_pages.contains(page));
        let page = self.random.choice(pages).unwrap();
        let outline = self.client.ok("get_page", json!({"page_id": page, "outline_only": true}));
        let anchor =
            self.random.choice(strings(&outline["sections"], "/anchor")).unwrap_or("(top)");
        (page, anchor.to_owned())
    }

    /// A write that may well be refused, with its kind.
    fn write(&mut self, step: usize) -> (&'static str, Result<Value, Value>) {
        let ((page, anchor), (other, other_anchor)) = (self.page(), self.page());
        let name = self.random.choice(NAMES).unwrap();
        let edit = |operation: &str, text: &str| json!({"section_anchor": anchor, "operation": operation, "new_text": text});
        let client = &mut self.client;
        let (kind, tool, request) = match self.random.usize(..16) {
            0 | 1 => ("edit", "apply_edit", edit("append", &format!("walkword {step}"))),
            2..=4 => ("move", "move_page", json!({"new_id": name})),
            5 | 6 => ("delete", "delete_page", json!({})),
            7 => ("merge", "delete_page", json!({"merge_into": other})),
            8 => ("extract", "apply_edit", edit("extract", "W1")),
            9 => (
                "transfer",
                "apply_edit",
                json!({"section_anchor": anchor, "operation": "move_after", "target_page": other, "target_anchor": other_anchor}),
            ),
            10 => (
                "rename",
                "apply_edit",
                json!({"section_anchor": anchor, "operation": "rename", "new_text": format!("Name {step}"), "repair_links": true}),
            ),
            11 => {
                return (
                    "create",
                    client.call(
                        "create_page",
                        json!({"title": "W", "page_id": name, "content": "walkword"}),
                    ),
                );
            }
            12 | 13 => {
                let [from, to] = [(); 2].map(|()| self.random.choice(FOLDERS).unwrap());
                return ("folder", move_folder(client, from, to));
            }
            _ => return self.rarer_write(&page, &other, step),
        };
        (kind, on_page(client, tool, &page, request))
    }

    fn rarer_write(
        &mut self,
        page: &str,
        other: &str,
        step: usize,
    ) -> (&'static str, Result<Value, Value>) {
        let client = &mut self.client;
        match self.random.usize(..4) {
            0 => {
                let edits = [page, other].map(|page| json!({"page_id": page, "section_anchor": "(top)", "operation": "append", "new_text": format!("batch {step}"), "expected_version": version(client, page)}));
                ("batch", client.call("edit_pages", json!({"edits": edits})))
            }
            1 => {
                let mut request = json!({"old_text": "walkword", "new_text": format!("walkword r{step}")});
                request["expected_version"] = client.ok("replace_in_pages", request.clone())["version"].take();
                ("replace", client.call("replace_in_pages", request))
            }
            2 => ("attach", client.call("add_attachment", json!({"page_id": page, "name": format!("w{step}.txt"), "content_base64": "dGV4dA=="}))),
            _ => {
                let revisions = client.ok("page_history", json!({"page_id": page}))["revisions"].take();
                let revision = self.random.choice(strings(&revisions, "/revision")).unwrap();
                ("restore", on_page(client, "restore_page", page, json!({"revision": revision})))
            }
        }
    }
}

fn walk(project: &Project, folder: &str, seed: u64, made: &mut BTreeMap<&str, usize>) {
    let serve = || project.serve_with(&["--folder", folder, "--toolsets", "pages,files"]);
    let mut random = Rng::with_seed(seed);
    let real_pages = random.choose_multiple(all_pages(&mut serve()), 6);
    furnish(project, folder, &real_pages);
    let mut walker = Walker { client: serve(), random, real_pages };
    let (mut states, mut changes): (Vec<Snapshot>, _) = (vec![snapshot(project)], Vec::new());
    for step in 0..STEPS {
        let (kind, reply) = walker.write(step);
        let now = snapshot(project);
        match reply.map(|mut reply| reply["change"].take()) {
            Ok(change) if change.is_string() => {
                *made.entry(kind).or_default() += 1;
                states.push(now);
                changes.push(change);
            }
            refused => assert_same(
                &now,
                states.last().unwrap(),
                &format!("seed {seed}: {kind} {refused:?}"),
            ),
        }
    }
    let (client, when) =
        (&mut walker.client, |what: &str| format!("{folder}, seed {seed}: {what}"));
    let at_once = undo(client, &changes);
    assert_same(&snapshot(project), &states[0], &when("at once"));
    undo(client, &[at_once]);
    assert_same(&snapshot(project), &states[changes.len()], &when("redone"));
    // Every other walk takes a few at once now and then.
    while !changes.is_empty() {
        let count = if seed.is_multiple_of(2) { 1 } else { walker.random.usize(1..4) };
        let last = changes.split_off(changes.len().saturating_sub(count));
        let undone = client.call("undo_changes", json!({"changes": last}));
        assert!(undone.is_ok(), "{}", when(&format!("{undone:?}")));
        assert_same(
            &snapshot(project),
            &states[changes.len()],
            &when(&format!("undoing {last:?}")),
        );
    }
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("WIKISMITH_WALKS").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn a_walk_on_a_small_tree_is_undone_exactly() {
    let mut made = BTreeMap::new();
    for seed in seeds(12) {
        let page = |other: &str| {
            format!("# Page\n\n## Part\n\n[other]({other}.md#part)\n\n## Rest\n\ntext\n")
        };
        let project = Project::with_docs(&[
            ("README.md", "[a](docs/a.md) [c](docs/sub/c.md#part)\n"),
            ("docs/a.md", &page("b")),
            ("docs/b.md", &page("sub/c")),
            ("docs/sub/c.md", &page("../a")),
        ]);
        walk(&project, "docs", seed, &mut made);
    }
    assert_eq!(made.len(), 13, "some kind of write was never made: {made:?}");
}

#[test]
fn a_walk_on_each_real_tree_is_undone_exactly() {
    let mut made = BTreeMap::new();
    for (tree, seed) in seeds(1).flat_map(|round| TREES.into_iter().zip(100 + 7 * round..)) {
        let Some((project, folder)) = unpack(tree) else { return };
        walk(&project, &folder, seed, &mut made);
    }
    println!("{made:?}");
    assert!(made.values().sum::<usize>() > TREES.len() * STEPS / 3, "{made:?}");
}
