//! A docs folder that is shared with git and with people.

mod identity;
mod interrupted;
mod privacy;
mod reading;
mod symlinks;
mod walk;
mod writers;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::Path;

use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;

use crate::support::{Project, version};

/// Each file, link and folder of a project, with its mode, and its bytes or target.
type Snapshot = BTreeMap<String, String>;

fn snapshot(project: &Project) -> Snapshot {
    snapshot_of(&project.root())
}

fn snapshot_of(root: &Path) -> Snapshot {
    let (mut found, mut folders) = (Snapshot::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let (state, name) =
                (path.symlink_metadata().unwrap(), path.strip_prefix(root).unwrap());
            let content = if name == ".git" {
                continue;
            } else if state.is_dir() {
                folders.push(path.clone());
                String::new()
            } else if state.is_symlink() {
                fs::read_link(&path).unwrap().display().to_string()
            } else {
                String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned()
            };
            found.insert(name.display().to_string(), format!("{:o} {content}", state.mode()));
        }
    }
    found
}

/// Names only what differs, since a real tree is too long to print.
#[track_caller]
fn assert_same(found: &Snapshot, expected: &Snapshot, when: &str) {
    let Some(path) =
        found.keys().chain(expected.keys()).find(|path| found.get(*path) != expected.get(*path))
    else {
        return;
    };
    let [found, expected] =
        [found, expected].map(|all| all.get(path).map_or("nothing", |text| text));
    let same = found.lines().zip(expected.lines()).take_while(|(one, other)| one == other).count();
    let [found, expected] = [found, expected].map(|text| text.lines().nth(same));
    panic!("{when}: {path} has {found:?} in place of {expected:?}");
}

fn link(project: &Project, path: &str, target: &str) {
    let path = project.root().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    symlink(target, path).unwrap();
}

fn mode(project: &Project, path: &str) -> u32 {
    project.root().join(path).metadata().unwrap().mode() & 0o777
}

fn commit_all(project: &Project) {
    for words in ["init -q -b main", "add -A", "commit -qm start"] {
        project.git(words);
    }
}

/// Calls a tool on a page, with the version that the page has now.
fn on_page(client: &mut Client, tool: &str, page: &str, mut more: Value) -> Result<Value, Value> {
    (more["page_id"], more["expected_version"]) = (page.into(), version(client, page));
    client.call(tool, more)
}

/// The same for a call that must succeed. Returns its change.
#[track_caller]
fn change(client: &mut Client, tool: &str, page: &str, more: Value) -> Value {
    on_page(client, tool, page, more).unwrap()["change"].take()
}

#[track_caller]
fn append(client: &mut Client, page: &str, text: &str) -> Value {
    let edit = json!({"section_anchor": "(top)", "operation": "append", "new_text": text});
    change(client, "apply_edit", page, edit)
}

fn move_folder(client: &mut Client, from: &str, to: &str) -> Result<Value, Value> {
    let mut request = json!({"page_id": from, "new_id": to, "dry_run": true});
    request["expected_version"] = client.call("move_page", request.clone())?["version"].take();
    request["dry_run"] = false.into();
    client.call("move_page", request)
}

/// Returns the change that the undo is.
#[track_caller]
fn undo(client: &mut Client, changes: &[Value]) -> Value {
    client.ok("undo_changes", json!({"changes": changes}))["change"].take()
}
