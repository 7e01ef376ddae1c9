//! What a reader sees, and what it needs.

use std::os::unix::process::CommandExt;

use serde_json::json;

use super::commit_all;
use crate::support::{BINARY, Project, run, set_mode, strings};

#[test]
fn a_running_server_sees_what_git_has_come_to_ignore() {
    let project = Project::with_docs(&[("docs/a.md", "okapi")]);
    commit_all(&project);
    project.put("docs/b.md", "okapi");
    let mut client = project.serve();
    let mut assert_finds = |pages: &[&str]| {
        let found = client.ok("search_pages", json!({"query": "okapi"}))["results"].take();
        assert_eq!(strings(&found, "/page_id"), pages);
    };
    for file in [".gitignore", ".git/info/exclude"] {
        assert_finds(&["a", "b"]);
        project.put(file, "b.md\n");
        assert_finds(&["a"]);
        project.git("add -f docs/b.md");
        assert_finds(&["a", "b"]);
        project.git("reset -q");
        assert_finds(&["a"]);
        project.put(file, "");
    }
}

#[test]
fn reading_needs_no_home() {
    const NOBODY: u32 = 61_003;
    let project = Project::with_docs(&[("docs/a.md", "okapi")]);
    let program = project.home().join("wikismith");
    std::fs::hard_link(BINARY, &program)
        .or_else(|_| std::fs::copy(BINARY, &program).map(drop))
        .unwrap();
    set_mode(project.root().parent().unwrap(), 0o755);
    if std::os::unix::fs::chown(project.root().join("docs"), Some(NOBODY), None).is_err() {
        return wikismith_testkit::skip::show_skip("only root can be a user without a home");
    }
    let closed = project.home().join("closed");
    std::fs::create_dir(&closed).unwrap();
    set_mode(&closed, 0o700);
    for home in [None, Some(&closed)] {
        let without_home = |words: &[&str]| {
            let mut command = project.program(&program);
            command.env_remove("HOME").envs(home.map(|home| ("HOME", home)));
            run(command.args(words).uid(NOBODY).gid(NOBODY), b"")
        };
        for words in
            [&["lint"][..], &["read", "a"], &["search", "okapi"], &["list"], &["grep", "okapi"]]
        {
            let output = without_home(words);
            assert_eq!((output.code, &*output.stderr), (0, ""), "{words:?}");
        }
        let refused = without_home(&["edit", "a", "-s", "(top)", "other"]);
        assert!(refused.code == 1 && refused.stderr.contains("state"), "{refused:?}");
        assert_eq!(project.files().len(), 2);
        assert_eq!(project.text("docs/a.md"), "okapi");
    }
}

#[test]
fn search_says_which_page_it_could_not_read() {
    let project = Project::with_docs(&[("docs/a.md", "okapi")]);
    project.put("docs/latin.md", b"okapi \xe9");
    project.write("latin.md", b"okapi \xe9");
    let mut client = project.serve();
    for tool in ["search_pages", "wiki_query"] {
        let notice = client.ok(tool, json!({"query": "okapi"}))["notice"].take();
        assert!(notice.as_str().unwrap().contains("latin was not searched"), "{notice}");
    }
    let mut scoped = project.serve_with(&["--only-pages", "docs:a"]);
    assert!(scoped.ok("search_pages", json!({"query": "okapi"}))["notice"].is_null());
    project.put("docs/latin.md", "okapi é");
    assert!(client.ok("search_pages", json!({"query": "okapi"}))["notice"].is_null());
}
