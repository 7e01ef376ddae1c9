//! Named tokens.

use serde_json::{Value, json};
use wikismith_testkit::bare::Bare;
use wikismith_testkit::http::Served;

use super::{add_token, list_tools, new_page, serve, try_to_write};
use crate::git::User;
use crate::support::{Project, files_in, run, strings};

#[test]
fn a_token_is_shown_once_and_only_its_hash_is_kept() {
    let project = Project::new();
    let flags = ["Ann Lee", "--role", "read", "--only-pages", "local:{a,b}*", "--expires", "90d"];
    let (ann, bob) = (add_token(&project, &flags), add_token(&project, &["bob"]));
    assert!(ann.len() > 64 && ann != bob);
    let list = project.run(&["token", "list"]).stdout;
    let rows: Vec<Vec<&str>> = list
        .lines()
        .map(|line| line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect())
        .collect();
    assert_eq!(
        [rows[0][0], rows[0][1], &rows[0][2][..10], rows[0][3]],
        ["Ann Lee", "read", "expires 20", "local:{a,b}*"]
    );
    assert_eq!(rows[1], ["bob", "write", "never expires", "all pages"]);

    let stored = files_in(&project.home());
    assert!(stored.values().all(|bytes| !String::from_utf8_lossy(bytes).contains(&bob[4..])));
    let (path, bytes) = stored.iter().find(|(path, _)| path.ends_with("tokens.json")).unwrap();
    let file: Value = serde_json::from_slice(bytes).unwrap();
    assert_eq!(file["format"], 1);
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&project.home().join(path).metadata().unwrap())
            & 0o777,
        0o600
    );
    // What the file holds opens nothing.
    let served = serve(&project, &[]);
    let hash = file["tokens"][1]["hash"].as_str().unwrap();
    let statuses =
        [&bob, hash, &format!("wks_{hash}")].map(|token| list_tools(&served, token).status());
    assert_eq!(statuses, [200, 401, 401]);
}

#[test]
fn a_mistake_makes_no_token() {
    let project = Project::new();
    add_token(&project, &["ann"]);
    for (words, cause) in [
        (&["add", "ANN"][..], "already has a token"),
        (&["add", " "], "empty"),
        (&["add", "a\nb"], "one line"),
        (&["add", "ann\u{200b}"], "visible"),
        (&["add", "bob", "--read-only"], "--role read"),
        (&["add", "bob", "--wiki", "docs"], "--only-pages"),
        (&["add", "bob", "--expires", "90"], "90d"),
        (&["add", "bob", "--expires", "6m"], "6mo"),
        (&["add", "bob", "--expires", "2001-01-01"], "future"),
        (&["add", "bob", "--only-pages", "guides/*"], "names no wiki"),
        (&["revoke", "bob"], "no such token"),
        (&["revoke", "ann", "--role", "read"], "no such token"),
    ] {
        let output = project.run(&[&["token"], words].concat());
        assert!(
            output.code == 1 && output.stdout.is_empty() && output.stderr.contains(cause),
            "{output:?}"
        );
    }
    assert_eq!(project.run(&["token", "list"]).stdout.lines().count(), 1);
}

#[test]
fn two_replicas_refuse_a_revoked_token_at_the_next_request() {
    let [admin, one, other] = [(); 3].map(|()| Project::new());
    let path = admin.home().join("shared/tokens.json");
    let file = ["--tokens", path.to_str().unwrap()];
    let add = |words: &[&str]| add_token(&admin, &[words, &file].concat());
    let ann = add(&["ann"]);
    let replicas = [&one, &other].map(|project| serve(project, &file));
    let statuses =
        |token: &str| replicas.each_ref().map(|served| list_tools(served, token).status());
    let (reading, bob) = (add(&["ann", "--role", "read"]), add(&["bob"]));
    // A server keeps what it has read only of a file that has not just changed.
    std::thread::sleep(std::time::Duration::from_millis(100));
    assert_eq!([&ann, &reading, &bob].map(|token| statuses(token)), [[200; 2]; 3]);

    assert_eq!(admin.run(&[&["token", "revoke", "Ann"][..], &file].concat()).code, 0);
    assert_eq!([&ann, &reading, &bob].map(|token| statuses(token)), [[401; 2], [401; 2], [200; 2]]);
    assert_eq!(try_to_write(&replicas[0], &ann).status(), 401);
    assert!(one.files().is_empty());
}

#[test]
fn commands_at_the_same_time_lose_no_token() {
    let project = Project::new();
    std::thread::scope(|scope| {
        for number in 0..8 {
            let project = &project;
            scope.spawn(move || add_token(project, &[&format!("p{number}")]));
        }
    });
    assert_eq!(project.run(&["token", "list"]).stdout.lines().count(), 8);
}

#[test]
fn an_expired_token_and_a_damaged_file_let_nobody_in() {
    let project = Project::new();
    let file = ["--tokens", "tokens.json"];
    let ann = add_token(&project, &[&["ann", "--expires", "1h"][..], &file].concat());
    let (served, good) = (serve(&project, &file), project.text("tokens.json"));
    let mut expired: Value = good.parse().unwrap();
    expired["tokens"][0]["expires"] = "2001-01-01T00:00:00Z".into();
    for (text, status, cause) in [
        (expired.to_string(), 401, "token add"),
        (good[..40].to_owned(), 503, "tokens.json"),
        (good.replace("\"format\": 1", "\"format\": 2"), 503, "format 2"),
        (good.replace("expires", "expiry"), 503, "expiry"),
    ] {
        project.put("tokens.json", text);
        assert_eq!(try_to_write(&served, &ann).status(), status);
        let start = run(project.command().args(["serve", "--http"]).args(file), b"");
        assert!(start.code == 1 && start.stderr.contains(cause), "{start:?}");
    }
    assert_eq!(project.files().len(), 2, "only the file and its lock");
    project.put("tokens.json", format!("\u{feff}{}", good.replace('\n', "\r\n")));
    assert_eq!(try_to_write(&served, &ann).status(), 200);
}

#[test]
fn a_token_narrows_the_servers_rights_and_never_widens_them() {
    let project = Project::with(&[("a1.md", "x"), ("a2.md", "x"), ("b1.md", "x")]);
    let ann = add_token(&project, &["ann", "--only-pages", "local:*1"]);
    let pages = |served: &Served, token: &str| {
        let list = served.call_as(token, "list_pages", json!({})).unwrap();
        strings(&list["pages"], "/page_id").join(" ")
    };
    let confined = serve(&project, &["--only-pages", "local:a*"]);
    assert_eq!(pages(&confined, &ann), "a1");
    // The server's variable, as in a shared .env file, does not become a part of a token.
    let bob = run(
        project.command().env("WIKISMITH_ONLY_PAGES", "local:a*").args(["token", "add", "bob"]),
        b"",
    )
    .stdout;
    assert_eq!(pages(&confined, bob.trim()), "a1 a2");

    let reading = serve(&project, &["--read-only"]);
    assert_eq!(pages(&reading, bob.trim()), "a1 a2 b1");
    assert_eq!(
        reading.call_as(&ann, "create_page", new_page("C1")).unwrap_err()["kind"],
        "forbidden"
    );
    let approving = serve(&project, &["--require-approval"]);
    assert_eq!(approving.call_as(&ann, "create_page", new_page("C1")).unwrap()["pending"], true);
}

#[test]
fn the_rate_limit_is_for_each_person() {
    let project = Project::new();
    let tokens = [&["ann"][..], &["Ann", "--role", "read"], &["bob"]]
        .map(|words| add_token(&project, words));
    let served = serve(&project, &["--rate-limit", "2"]);
    assert_eq!(
        [0, 1, 1, 0, 2].map(|at| list_tools(&served, &tokens[at]).status()),
        [200, 200, 429, 429, 200]
    );
}

#[test]
fn a_token_is_revoked_although_the_projects_folder_has_been_replaced() {
    let project = Project::new();
    let (ann, served) = (add_token(&project, &["ann", "--expires", "6mo"]), serve(&project, &[]));
    std::fs::rename(project.root(), project.home().join("old")).unwrap();
    std::fs::create_dir(project.root()).unwrap();
    assert_eq!(project.run(&["token", "revoke", "ann"]).code, 0);
    assert_eq!(list_tools(&served, &ann).status(), 401);
}

#[test]
fn a_state_folder_that_cannot_be_entered_stops_no_server_with_other_tokens() {
    let project = Project::with(&[("a.md", "x")]);
    let served =
        Served::start(project.command().env("XDG_STATE_HOME", project.path("a.md")).arg("serve"));
    served.ok("get_page", json!({"page_id": "a"}));
}

#[test]
fn what_a_page_held_before_it_came_into_scope_is_not_shown() {
    let text = "## Layoffs\n\nsecret\n\n## Rest\n\nplain\n";
    let bare = Bare::with(&[("hr/a.md", text)]);
    let user = User::on(&bare, "");
    user.0.write("hr/a.md", text);
    let ann = add_token(&user.0, &["ann", "--only-pages", "*:open/*"]);
    let served = Served::without_tokens(user.command().arg("serve"));
    for wiki in ["local", "team"] {
        for words in [
            &["edit", "hr/a", "-s", "layoffs", "-o", "delete"][..],
            &["move", "hr/a", "--to", "open/a"],
        ] {
            assert_eq!(run(user.command().args(words).args(["--wiki", wiki]), b"").code, 0);
        }
        let history = served
            .call_as(&ann, "page_history", json!({"wiki": wiki, "page_id": "open/a"}))
            .unwrap();
        assert!(!history.to_string().to_lowercase().contains("layoffs"), "{history}");
        let revisions = strings(&history["revisions"], "/revision");
        let read = |revision| {
            served.call_as(
                &ann,
                "get_page",
                json!({"wiki": wiki, "page_id": "open/a", "revision": revision}),
            )
        };
        read(revisions[0]).unwrap();
        assert_eq!(read(revisions[2]).unwrap_err()["kind"], "forbidden");
    }
}
