//! Docs that follow the code: affected sections, the reminder, `sources`, and git's commits.

mod affected;
mod commits;
mod reminder;
#[cfg(unix)]
mod safety;
mod sources;

use std::time::Duration;

use serde_json::Value;

use crate::support::{Project, run};

const CODE: &str = "class Client:\n    def __init__(self, max_retries=3):\n        self.max_retries = max_retries\n\n\
    CONNECT_TIMEOUT = 30\n\ndef banner():\n    return make_logo(width)\n";
const OPTIONS: &str = "# Options\n\nHow to set up a client.\n\n## Retries\n\nSet `max_retries` to try a request again.\n\n\
    ## Waiting\n\nA connection may take 30 seconds, which is `CONNECT_TIMEOUT`.\n\n## Logs\n\nThey go to standard error.\n";
const GUIDE: &str = "# Guide\n\nStart here, and return for more.\n\n## Flaky servers\n\nPass `--max-retries 5` on the command line.\n";

/// A committed project with code, and docs about it.
fn project_with(files: &[(&str, &str)]) -> Project {
    let project = Project::with_docs(&[
        ("src/client.py", CODE),
        ("docs/options.md", OPTIONS),
        ("docs/guide.md", GUIDE),
    ]);
    files.iter().for_each(|(file, text)| project.put(file, text));
    project.git("init -q -b main");
    commit(&project, "start");
    project
}

fn commit(project: &Project, message: &str) -> String {
    project.git("add -A");
    project.git(&format!("commit -qm {message}"));
    project.git("rev-parse HEAD").trim().to_owned()
}

/// Commits on the first day of a year.
fn commit_in(project: &Project, year: u16, message: &str) -> String {
    project.git("add -A");
    let (mut git, date) = (project.program("git"), format!("{year}-01-01T00:00:00Z"));
    git.env("GIT_COMMITTER_DATE", &date).env("GIT_AUTHOR_DATE", &date);
    git.args(["-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-qm", message]);
    assert_eq!(run(&mut git, b"").code, 0);
    project.git("rev-parse HEAD").trim().to_owned()
}

/// The pauses keep this apart from other writes on a coarse file clock.
fn change(project: &Project, file: &str, old: &str, new: &str) {
    assert!(project.text(file).contains(old), "{file} lacks {old}");
    std::thread::sleep(Duration::from_millis(20));
    project.put(file, project.text(file).replace(old, new));
    std::thread::sleep(Duration::from_millis(20));
}

fn rename_option(project: &Project) {
    change(project, "src/client.py", "max_retries", "most_attempts");
}

fn json_of(project: &Project, arguments: &[&str]) -> Value {
    project.run(&[&["--json"], arguments].concat()).stdout.parse().unwrap()
}

/// A clone of the project with its newest commit alone.
fn shallow_clone(project: &Project) -> Project {
    let clone = Project::new();
    std::fs::remove_dir(clone.root().join(".git")).unwrap();
    clone.git(&format!("clone -q --depth 1 file://{} .", project.root().display()));
    clone
}
