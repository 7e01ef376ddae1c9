//! Random jobs, after which undoing all of them must give back every byte and file name.

use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;

use crate::support::{Project, strings, version};

fn start(random: &mut fastrand::Rng) -> Project {
    let project = Project::with_docs(&[("docs/img/i.png", "png")]);
    let names = ["a", "B page", "sub/c", "sub/deep/d", "e", "other/f"];
    for (at, name) in names.iter().enumerate() {
        let up = "../".repeat(name.matches('/').count());
        let section = |n: usize| {
            let other = names[random.usize(..names.len())].replace(' ', "%20");
            let level = "#".repeat(2 + n % 2);
            format!(
                "{level} Part {at} {n}\n\nword [x]({up}{other}.md) [own](#part-{at}-{}) ![i]({up}img/i.png) note[^1]\n\n",
                random.usize(..4)
            )
        };
        let text =
            format!("# Page {at}\n\n{}[^1]: Note {at}.\n", (0..4).map(section).collect::<String>());
        let text = [
            text.replace('\n', "\r\n"),
            text.trim_end().to_owned(),
            format!("---\ntags: [x]\n---\n{text}"),
        ][at % 3]
            .clone();
        project.put(&format!("docs/{name}.md"), text);
    }
    project
}

fn pick(client: &mut Client, random: &mut fastrand::Rng) -> Value {
    let pages = client.ok("list_pages", json!({}))["pages"].take();
    let page = random.choice(strings(&pages, "/page_id")).unwrap();
    let outline =
        client.ok("get_page", json!({"page_id": page, "outline_only": true}))["sections"].take();
    let anchor = random.choice(strings(&outline, "/anchor")).unwrap();
    json!({"page_id": page, "section_anchor": anchor, "expected_version": version(client, page)})
}

fn with(mut request: Value, more: Value) -> Value {
    request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    request
}

/// A job that may well be refused, and whether it must leave every link whole.
fn job(
    client: &mut Client,
    random: &mut fastrand::Rng,
    step: usize,
) -> (&'static str, Value, bool) {
    let (own, other) = (pick(client, random), pick(client, random));
    let page = json!({"page_id": own["page_id"], "expected_version": own["expected_version"]});
    let append = json!({"operation": "append", "new_text": format!("line {step}")});
    match random.usize(..10) {
        0 => ("apply_edit", with(own, append), true),
        1 => {
            ("edit_pages", json!({"edits": [with(own, append.clone()), with(other, append)]}), true)
        }
        2 | 3 => (
            "move_page",
            with(
                page,
                json!({"new_id": format!("{}p{}", ["", "sub/", "new/er/"][step % 3], random.usize(..4))}),
            ),
            true,
        ),
        4 => (
            "apply_edit",
            with(own, json!({"operation": "extract", "new_text": format!("Split {step}")})),
            true,
        ),
        5 => (
            "apply_edit",
            with(
                own,
                json!({"operation": "move_after", "target_page": other["page_id"], "target_anchor": other["section_anchor"]}),
            ),
            true,
        ),
        6 => ("delete_page", with(page, json!({"merge_into": other["page_id"]})), true),
        7 => (
            "apply_edit",
            with(
                own,
                json!({"operation": "rename", "new_text": format!("Name {step}"), "repair_links": true}),
            ),
            true,
        ),
        8 if client.ok("list_pages", json!({}))["total_count"].as_u64() > Some(3) => {
            ("delete_page", page, false)
        }
        _ => (
            "create_page",
            json!({"title": "New", "page_id": format!("p{}", random.usize(..4)), "content": "word"}),
            false,
        ),
    }
}

#[test]
fn undoing_everything_gives_back_every_byte() {
    let mut made = 0;
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let project = start(&mut random);
        let (before, mut client) = (project.files(), project.serve());
        let errors = |client: &mut Client| {
            client.ok("lint_pages", json!({"severity": "error"}))["issues"].take()
        };
        let mut changes = Vec::new();
        for step in 0..20 {
            let ((tool, request, keeps_links), broken) =
                (job(&mut client, &mut random, step), errors(&mut client));
            let Ok(mut reply) = client.call(tool, request.clone()) else { continue };
            changes.extend(Some(reply["change"].take()).filter(Value::is_string));
            let now = errors(&mut client);
            let count = |issues: &Value| issues.as_array().unwrap().len();
            assert!(
                !keeps_links || count(&now) <= count(&broken),
                "seed {seed}: {tool} {request} broke {now}"
            );
        }
        made += changes.len();
        let after = project.files();
        random.shuffle(&mut changes);
        let undone = client.ok("undo_changes", json!({"changes": changes}));
        assert!(project.files() == before, "seed {seed}");
        client.ok("undo_changes", json!({"changes": [undone["change"]]}));
        assert!(project.files() == after, "seed {seed}");
    }
    assert!(made > 150, "only {made} jobs were accepted");
}
