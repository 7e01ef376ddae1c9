//! What real machines do. Each fault gives a correct answer or a clear error, and loses nothing.

use std::fs;
use std::process::Command;

use serde_json::json;
use wikismith_testkit::mcp::Client;

use crate::support::{BINARY, Project, strings};

#[track_caller]
fn assert_finds(client: &mut Client, query: &str, pages: &[&str]) {
    assert_eq!(
        strings(&client.ok("search_pages", json!({"query": query}))["results"], "/page_id"),
        pages
    );
}

/// A server in user and mount namespaces of its own, after the shell commands `prepare`.
fn serve_in_namespace(project: &Project, prepare: &str) -> Option<Client> {
    let command = |script: &str| -> Command {
        let mut command = project.program("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-ec", script, BINARY]);
        command
    };
    if !command(prepare).output().is_ok_and(|output| output.status.success()) {
        wikismith_testkit::skip::show_skip("this system has no user namespaces");
        return None;
    }
    Some(Client::start(&mut command(&format!("{prepare}; exec \"$0\" serve"))))
}

#[test]
fn a_full_disk() {
    let project = Project::with(&[("mount-point", "")]);
    let Some(mut client) =
        serve_in_namespace(&project, "mount -t tmpfs -o size=256k none .rcs/wiki")
    else {
        return;
    };
    let ingest = |n: usize| json!({"title": format!("P{}", n % 3), "content": format!("mark{n}x {}", "filler ".repeat(600))});
    let results: Vec<_> = (0..40).map(|n| client.call("wiki_ingest", ingest(n))).collect();
    assert!(results[0].is_ok() && results[39].is_err());
    for (n, result) in results.iter().enumerate() {
        assert!(
            result
                .as_ref()
                .err()
                .is_none_or(|failure| failure["hint"].as_str().unwrap().contains("disk space")),
            "{result:?}"
        );
        assert_finds(
            &mut client,
            &format!("mark{n}x"),
            &[&*format!("p{}", n % 3)][..usize::from(result.is_ok())],
        );
    }
}

#[test]
fn a_read_only_file_system() {
    let project = Project::with(&[("a.md", "okapi")]);
    let Some(mut client) = serve_in_namespace(&project, "mount --bind -o ro .rcs/wiki .rcs/wiki")
    else {
        return;
    };
    assert_finds(&mut client, "okapi", &["a"]);
    client.fails("forbidden", "wiki_ingest", json!({"title": "a", "content": "x"}));
}

#[test]
fn an_exhausted_watcher_limit() {
    for limit in
        ["0 > /proc/sys/user/max_inotify_instances", "1 > /proc/sys/user/max_inotify_watches"]
    {
        let project = Project::with(&[("sub/a.md", "start")]);
        let Some(mut client) = serve_in_namespace(&project, &format!("echo {limit}")) else {
            return;
        };
        for round in 10..35 {
            project.write("sub/a.md", format!("w{round}x"));
            assert_finds(&mut client, &format!("w{round}x"), &["sub/a"]);
        }
    }
}

#[test]
fn more_changes_than_the_watcher_can_queue() {
    let project = Project::with(&[("a.md", "old")]);
    let mut client = project.serve();
    assert_finds(&mut client, "old", &["a"]);
    (0..10_000).for_each(|n| project.write(&format!("noise{}.txt", n % 2), "x"));
    project.write("a.md", "new");
    assert_finds(&mut client, "new", &["a"]);
}

#[test]
fn a_truncated_or_garbled_index() {
    let project = Project::with(&[("a.md", "okapi")]);
    assert_finds(&mut project.serve(), "okapi", &["a"]);
    let whole = fs::read(project.path(".wikismith/index/snapshot")).unwrap();
    let mut garbled = whole.clone();
    garbled[whole.len() / 2] ^= 1;
    for damaged in [&whole[..0], &whole[..whole.len() / 2], &garbled] {
        let mut running = project.serve();
        assert_finds(&mut running, "okapi", &["a"]);
        project.write(".wikismith/index/snapshot", damaged);
        assert_finds(&mut running, "okapi", &["a"]);
        assert_finds(&mut project.serve(), "okapi", &["a"]);
        assert_ne!(fs::read(project.path(".wikismith/index/snapshot")).unwrap(), damaged);
    }
}

/// Most of the index is read only when a call needs it, so damage can show at any time.
#[test]
fn an_index_that_is_damaged_under_a_running_server_changes_no_answer() {
    let project = Project::new();
    for n in 0..80 {
        project
            .write(&format!("p{n}.md"), format!("# Title {n}\n\nokapi w{n} [[Title {}]]\n", n / 2));
    }
    let calls = [
        ("search_pages", json!({"query": "okapi w7"})),
        ("get_page", json!({"page_id": "Title 9", "backlinks": true})),
        ("list_pages", json!({"limit": 50})),
        ("lint_pages", json!({})),
    ];
    std::thread::sleep(std::time::Duration::from_millis(100));
    let mut first = project.serve();
    let expected = calls.clone().map(|(tool, arguments)| first.ok(tool, arguments));
    drop(first);
    let path = project.path(".wikismith/index/snapshot");
    let whole = fs::read(&path).unwrap();
    for ((tool, arguments), expected) in calls.into_iter().zip(expected) {
        fs::write(&path, &whole).unwrap();
        let mut running = project.serve();
        assert_finds(&mut running, "w79", &["p79"]);
        fs::write(&path, vec![0; whole.len()]).unwrap();
        assert_eq!(running.ok(tool, arguments), expected, "{tool}");
    }
}

#[test]
fn a_truncated_history() {
    let project = Project::new();
    let mut client = project.serve();
    let ingest = |text| json!({"title": "A", "content": text});
    client.ok("wiki_ingest", ingest("one"));
    let first = client.ok("wiki_ingest", ingest("two"))["previous_revision"].take();
    let file =
        fs::read_dir(project.path(".wikismith/history-2")).unwrap().next().unwrap().unwrap().path();
    fs::File::options()
        .write(true)
        .open(&file)
        .unwrap()
        .set_len(file.metadata().unwrap().len() - 40)
        .unwrap();
    let second = client.ok("wiki_ingest", ingest("three"))["previous_revision"].take();
    for (revision, end) in [(first, "one\n"), (second, "two\n")] {
        assert!(
            client.ok("get_page", json!({"page_id": "a", "revision": revision}))["content"]
                .as_str()
                .unwrap()
                .ends_with(end)
        );
    }
}

#[test]
fn a_wiki_folder_deleted_or_swapped_while_we_run() {
    let project = Project::with(&[("a.md", "okapi")]);
    let mut client = project.serve();
    assert_finds(&mut client, "okapi", &["a"]);
    fs::rename(project.root().join(".rcs"), project.root().join("away")).unwrap();
    project.write("b.md", "okapi");
    assert_finds(&mut client, "okapi", &["b"]);
    fs::remove_dir_all(project.path("")).unwrap();
    assert_finds(&mut client, "okapi", &[]);
    client.ok("wiki_add", json!({"title": "C", "content": "okapi"}));
    assert_finds(&mut client, "okapi", &["c"]);
}

#[test]
fn a_git_checkout_while_we_run() {
    let project = Project::with(&[("old/a.md", "okapi"), ("same.md", "first")]);
    let git = |words: &str| {
        let output = project
            .program("git")
            .args(["-c", "user.name=t", "-c", "user.email=t@example.org"])
            .args(words.split(' '))
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let mut client = project.serve();
    assert_finds(&mut client, "okapi", &["old/a"]);
    for words in
        ["init -b one", "add .", "commit -m 1", "checkout -b two", "mv .rcs/wiki/old .rcs/wiki/new"]
    {
        git(words);
    }
    project.write("same.md", "other");
    git("commit -am 2");
    for (branch, page, word) in
        [("one", "old/a", "first"), ("two", "new/a", "other"), ("one", "old/a", "first")]
    {
        git(&format!("checkout {branch}"));
        assert_finds(&mut client, "okapi", &[page]);
        assert_finds(&mut client, word, &["same"]);
    }
    assert!(!git("ls-files").contains(".wikismith"));
}

#[test]
fn a_move_that_fails_writes_nothing_and_can_be_repeated() {
    let project = Project::with(&[("old.md", "text"), ("a.md", "[[old]]"), ("b.md", "[[old]]")]);
    let mut client = project.serve();
    let call = json!({"page_id": "old", "new_title": "New", "expected_version": client.ok("get_page", json!({"page_id": "old"}))["version"]});
    let obstacle = project.path(&format!(".wikismith/history-2/{}", wikismith_wiki::digest("b")));
    fs::create_dir_all(&obstacle).unwrap();
    assert!(client.call("move_page", call.clone()).unwrap_err()["written"].is_null());
    assert_eq!(
        ["old.md", "a.md", "b.md"].map(|file| project.read(file)),
        ["text", "[[old]]", "[[old]]"]
    );
    assert!(!project.path("new.md").exists());
    fs::remove_dir(obstacle).unwrap();
    assert_eq!(client.ok("move_page", call)["links_repaired"], json!(["a", "b"]));
    assert!(project.read("b.md") == "[[new]]" && !project.path("old.md").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_read_that_fails_for_a_moment_hides_no_page() {
    use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};
    let project = Project::with(&[("old.md", "text"), ("a.md", "nothing")]);
    let mut client = project.serve();
    client.ok("search_pages", json!({"query": "text"}));
    project.write("a.md", "okapi [[old]]");
    let (pid, usual) = (Pid::from_raw(client.pid() as i32), getrlimit(Resource::Nofile));
    prlimit(pid, Resource::Nofile, Rlimit { current: Some(1), ..usual }).unwrap();
    let _without_descriptors = client.call("search_pages", json!({"query": "okapi"}));
    prlimit(pid, Resource::Nofile, usual).unwrap();
    assert_eq!(
        strings(&client.ok("search_pages", json!({"query": "okapi"}))["results"], "/page_id"),
        ["a"]
    );
}
