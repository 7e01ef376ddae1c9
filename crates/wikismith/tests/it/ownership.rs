//! Who may read and write what we leave on the disk. Several of these need root, to be other users.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;

use crate::support::{BINARY, Output, Project, run};

const ANN: u32 = 61_001;
const BOB: u32 = 61_002;
const TEAM: u32 = 61_000;

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

/// A project that other users can enter, with a copy of the binary that they can run.
fn open_project() -> Option<Project> {
    let project = Project::with(&[("a.md", "text")]);
    if chown(project.path("a.md"), Some(ANN), Some(TEAM)).is_err() {
        wikismith_testkit::skip::show_skip("only root can be other users");
        return None;
    }
    set_mode(project.root().parent().unwrap(), 0o755);
    fs::hard_link(BINARY, project.home().join("wikismith"))
        .or_else(|_| fs::copy(BINARY, project.home().join("wikismith")).map(drop))
        .unwrap();
    chown(project.path(""), Some(ANN), Some(TEAM)).unwrap();
    Some(project)
}

fn run_as(project: &Project, user: u32, words: &[&str]) -> Output {
    let mut command = project.program("sh");
    command.args(["-c", "umask 022; exec \"$0\" \"$@\""]).arg(project.home().join("wikismith"));
    run(command.args(words).uid(user).gid(TEAM), b"")
}

#[test]
fn what_is_derived_from_a_private_page_is_private() {
    let project =
        Project::with(&[("secret.md", "Okapi hush.\n\n## Okapi\n\nx"), ("open.md", "text")]);
    set_mode(&project.path("secret.md"), 0o600);
    for words in [
        &["edit", "secret", "-s", "okapi", "y"][..],
        &["search", "hush"],
        &["refresh"],
        &["delete", "secret"],
    ] {
        assert_eq!(project.run(words).code, 0);
        let state = crate::support::files_in(&project.path(".wikismith"))
            .into_iter()
            .map(|(path, bytes)| (Path::new(".wikismith").join(path), bytes));
        for (path, bytes) in crate::support::files_in(&project.path("")).into_iter().chain(state) {
            let is_open = project.path("").join(&path).metadata().unwrap().mode() & 0o044 != 0;
            let may_hold_text =
                ["history-2", "snapshot"].iter().any(|name| path.iter().any(|part| part == *name));
            assert!(
                !is_open
                    || !may_hold_text
                        && !String::from_utf8_lossy(&bytes).to_lowercase().contains("okapi"),
                "{path:?} after {words:?}"
            );
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn root_locks_nobody_out_and_a_page_keeps_its_owner_and_attributes() {
    let Some(project) = open_project() else { return };
    let has_attributes = rustix::fs::setxattr(
        project.path("a.md"),
        "user.tag",
        b"red",
        rustix::fs::XattrFlags::empty(),
    )
    .is_ok();
    for words in [
        &["search", "text"][..],
        &["edit", "a", "-s", "(top)", "by root"],
        &["add", "B", "text", "--space", "sub"],
    ] {
        assert_eq!(project.run(words).code, 0);
    }
    for file in ["a.md", "sub/b.md"].map(|file| project.path(file).metadata().unwrap()) {
        assert_eq!((file.uid(), file.gid()), (ANN, TEAM));
    }
    assert_eq!(
        rustix::fs::getxattr(project.path("a.md"), "user.tag", &mut [0; 8][..]).is_ok(),
        has_attributes
    );
    for page in ["a", "sub/b"] {
        let output = run_as(&project, ANN, &["edit", page, "-s", "(top)", "by the owner"]);
        assert_eq!((output.code, &*output.stderr), (0, ""));
    }
    chown(project.path(".wikismith/pages.lock"), Some(0), Some(0)).unwrap();
    set_mode(&project.path(".wikismith/pages.lock"), 0o600);
    assert!(run_as(&project, ANN, &["doctor"]).stdout.contains("pages.lock"));
}

#[test]
fn two_users_share_a_setgid_folder() {
    let Some(project) = open_project() else { return };
    set_mode(&project.path(""), 0o2775);
    for (user, text) in [(ANN, "one"), (BOB, "two"), (ANN, "three")] {
        for words in
            [&["edit", "a", "-s", "(top)", text][..], &["add", text, "text", "--space", "sub"]]
        {
            let output = run_as(&project, user, words);
            assert!(output.code == 0 && !output.stderr.contains("WARN"), "{output:?}");
        }
    }
    assert_eq!(run_as(&project, BOB, &["undo", "--since", "1h"]).code, 0);
    assert_eq!(project.read("a.md"), "text");
}
