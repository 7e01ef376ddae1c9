//! Who may write, what may be seen, and where the token goes.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use wikismith_testkit::gitea::{Fault, Gitea, OWNER, Proxy, Repo};
use wikismith_testkit::mcp::Client;

use super::site::{HOME, Site, append, appending, assert_says};
use crate::support::{files_in, strings};

/// Tries each way to write. All must fail with `kind`, and leave the wiki as it was.
#[track_caller]
fn assert_writes_nothing(site: &Site, client: &mut Client, edit: Value, kind: &str) {
    let refs = site.repo.git(&["for-each-ref"]);
    let update = json!({"page_name": "Home", "content": "x"});
    let conditional =
        json!({"page_name": "Home", "content": "x", "last_commit_sha": site.repo.head()});
    client.fails(kind, "apply_edit", edit);
    client.fails(kind, "create_page", json!({"title": "New", "content": "x"}));
    client.fails(kind, "create_wiki_page", site.at(json!({"title": "New", "content": "x"})));
    client.fails(kind, "update_wiki_page", site.at(update));
    client.fails(kind, "update_wiki_page", site.at(conditional));
    client.fails(kind, "delete_wiki_page", site.page("Home"));
    assert_eq!(site.repo.git(&["for-each-ref"]), refs);
}

#[track_caller]
fn assert_only_reads(site: &Site, env: &[(&str, &str)], kind: &str) {
    let mut client = site.serve_with(env);
    assert_eq!(client.ok("get_wiki_page", site.page("Home"))["content"], HOME);
    let edit = appending(&mut client, "Home", "one", "added");
    assert_writes_nothing(site, &mut client, edit, kind);
}

#[test]
fn those_who_may_only_read_write_nothing() {
    let Some(site) = Site::new() else { return };
    let gitea = site.repo.gitea();
    let read_only = gitea.new_token(OWNER, &["read:repository"]);
    assert_only_reads(&site, &[("FORGEJO_ACCESS_TOKEN", &read_only)], "forbidden");

    let reader = gitea.new_user();
    site.repo.api("PUT", &format!("/collaborators/{reader}"), &json!({"permission": "read"}));
    assert_only_reads(
        &site,
        &[("FORGEJO_ACCESS_TOKEN", &gitea.new_token(&reader, &["all"]))],
        "forbidden",
    );
    assert_only_reads(&site, &[("WIKISMITH_READ_ONLY", "1")], "forbidden");

    let anonymous = [("FORGEJO_ACCESS_TOKEN", "")];
    let hidden = site.serve_with(&anonymous).fails("not_found", "list_pages", json!({}));
    assert_says(&hidden["hint"], "FORGEJO_ACCESS_TOKEN");
    site.repo.api("PATCH", "", &json!({"private": false}));
    assert_only_reads(&site, &anonymous, "unauthorized");
}

#[test]
fn archived_repositories_and_pull_mirrors_refuse_writes() {
    let Some(site) = Site::new() else { return };
    let gitea = site.repo.gitea();
    site.repo.api("PATCH", "", &json!({"private": false}));
    let code = json!({"content": "eA==", "branch": "main"});
    site.repo.api("POST", "/contents/x", &code);
    let name = format!("{}-mirror", site.repo.name);
    let source = format!("{}/{}.git", gitea.url(), site.repo.wiki());
    // Forgejo 11.0.1 crashes where a migration asks for the wiki, so that is copied on its disk.
    let request = json!({"clone_addr": source, "repo_name": name, "mirror": true, "wiki": !gitea.is_forgejo()});
    gitea.api("POST", "repos/migrate", &request);
    let mirror = Repo::new(gitea, &name);
    if gitea.is_forgejo() {
        let [from, to] = [&site.repo, &mirror].map(|repo| repo.git_dir().display().to_string());
        site.repo.git(&["clone", "--bare", &from, &to]);
    }
    assert_only_reads(&Site::of(mirror), &[], "forbidden");

    site.repo.api("PATCH", "", &json!({"archived": true}));
    assert_only_reads(&site, &[], "locked");
}

#[test]
fn a_renamed_repository_is_named_and_nothing_is_written() {
    let Some(site) = Site::new() else { return };
    let mut client = site.serve();
    let (edit, head) = (appending(&mut client, "Home", "one", "added"), site.repo.head());
    let renamed = Repo::new(site.repo.gitea(), &format!("{}-new", site.repo.name));
    site.repo.api("PATCH", "", &json!({"name": renamed.name}));
    for (tool, arguments) in [
        ("apply_edit", edit),
        ("create_wiki_page", site.at(json!({"title": "New", "content": "x"}))),
        (
            "update_wiki_page",
            site.at(json!({"page_name": "Home", "content": "x", "last_commit_sha": head})),
        ),
        ("delete_wiki_page", site.page("Home")),
        ("get_wiki_page", site.page("Home")),
    ] {
        assert_eq!(client.fails("not_found", tool, arguments)["moved_to"], renamed.wiki());
    }
    assert_eq!(renamed.head(), head);
    let code = renamed.git_dir().with_file_name(format!("{}.git", renamed.name));
    assert!(code.join("HEAD").exists() && files_in(&code.join("refs")).is_empty());
}

#[test]
fn only_pages_binds_the_rest_tools_and_the_resource() {
    let Some(site) = Site::quick() else { return };
    site.repo.commit_files(&[("Open-Page.md", "open")]);
    let mut client =
        site.serve_with(&[("WIKISMITH_ONLY_PAGES", &format!("{}:Open*", site.repo.wiki()))]);
    let listed = client.ok("list_wiki_pages", site.at(json!({})));
    assert_eq!(
        (strings(&listed["pages"], "/sub_url"), &listed["total_count"]),
        (vec!["Open-Page"], &json!(1))
    );
    client.ok("get_wiki_page", site.page("Open Page"));
    for name in ["Home", "Home.md", "%48ome", "Absent"] {
        for tool in ["get_wiki_page", "get_wiki_revisions", "delete_wiki_page"] {
            client.fails("forbidden", tool, site.page(name));
        }
    }
    client.fails("not_found", "get_wiki_page", site.page("Open/../Home"));
    client.fails("forbidden", "create_wiki_page", site.at(json!({"title": "New", "content": "x"})));
    client.fails(
        "forbidden",
        "update_wiki_page",
        site.at(json!({"page_name": "Open-Page", "title": "New", "content": "x"})),
    );
    let uri = format!("forgejo://repo/{}/wiki/Home", site.repo.wiki());
    assert_eq!(client.request("resources/read", json!({"uri": uri})).unwrap_err()["code"], -32002);
    assert_eq!(site.repo.files(), ["Home.md", "Open-Page.md"]);
}

fn write_script(path: &Path, body: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("#!/bin/sh\n{body}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn the_token_shows_in_no_argument_url_file_log_or_error() {
    let Some(site) = Site::quick() else { return };
    let (gitea, home) = (site.repo.gitea(), site.project.home());
    let token = gitea.new_token(OWNER, &["write:repository"]);
    let path = std::env::var("PATH").unwrap();
    write_script(
        &home.join("bin/git"),
        &format!("echo \"$@\" >> '{}/arguments'\nPATH='{path}' exec git \"$@\"", home.display()),
    );
    let echo =
        json!({"message": format!("access token does not exist [sha: {token}]")}).to_string();
    let secret = token.clone();
    let proxy = Proxy::start(gitea, move |_, path| match path {
        _ if path.contains(&secret) => Fault::Answer(500, "the token is in a URL".to_owned()),
        _ if path.ends_with("/Echo") => Fault::Answer(401, echo.clone()),
        _ => Fault::None,
    });

    let mut command = site.command();
    command.env("FORGEJO_URL", &proxy.url).env("FORGEJO_ACCESS_TOKEN", format!(" {token}\r\n"));
    command.env("PATH", home.join("bin")).env("WIKISMITH_AUDIT_LOG", home.join("audit"));
    command.env("GIT_TRACE_CURL", home.join("trace")).env("GIT_TRACE_REDACT", "0");
    let mut client =
        Client::start(command.arg("serve").stderr(fs::File::create(home.join("log")).unwrap()));
    append(&mut client, "Home", "one", "added").unwrap();
    client.ok("search_pages", json!({"query": "added"}));
    let refusal = client.fails("unauthorized", "get_wiki_page", site.page("Echo"));
    drop(client);

    let mut files = files_in(&home);
    assert!(String::from_utf8_lossy(&files[Path::new("arguments")]).contains("--force-with-lease"));
    files.insert("error".into(), refusal.to_string().into());
    let basic = BASE64_STANDARD.encode(format!("x:{token}"));
    for (file, bytes) in files {
        let text = format!("{} {}", file.display(), String::from_utf8_lossy(&bytes));
        assert!(!text.contains(&token) && !text.contains(&basic), "{}", file.display());
    }
    assert_eq!(fs::metadata(site.mirror()).unwrap().permissions().mode() & 0o777, 0o700);
    site.serve_with(&[("FORGEJO_ACCESS_TOKEN", "wrong")]).fails(
        "unauthorized",
        "list_pages",
        json!({}),
    );
}

#[test]
fn the_users_git_setup_changes_nothing() {
    let Some(site) = Site::quick() else { return };
    let home = site.project.home();
    write_script(&home.join("hooks/pre-push"), "exit 1");
    let settings = format!(
        "[core]\nhooksPath = {0}/hooks\nautocrlf = true\n[push]\ngpgSign = true\n[url \"{0}/nowhere/\"]\ninsteadOf = {1}\n",
        home.display(),
        site.repo.gitea().url(),
    );
    let file = home.join(".gitconfig");
    fs::write(&file, settings).unwrap();
    site.repo.commit_files(&[("Crlf.md", "a\r\n")]);
    let nowhere = home.join("nowhere");
    let (file, nowhere) = (file.to_str().unwrap(), nowhere.to_str().unwrap());
    let env = [
        ("GIT_CONFIG_GLOBAL", file),
        ("GIT_DIR", nowhere),
        ("GIT_OBJECT_DIRECTORY", nowhere),
        ("GIT_CONFIG_PARAMETERS", "'push.gpgsign=true'"),
    ];
    append(&mut site.serve_with(&env), "Crlf", "(top)", "b").unwrap();
    assert_eq!(site.text("Crlf.md").replace("\r\n", ""), "ab");
}

#[test]
fn a_commit_keeps_a_hidden_email_hidden() {
    let Some(gitea) = Gitea::shared() else { return };
    let (site, user) = (Site::quick().unwrap(), gitea.new_user());
    site.repo.api("PUT", &format!("/collaborators/{user}"), &json!({"permission": "write"}));
    let token = gitea.new_token(&user, &["all"]);
    gitea.api_as(&token, "PATCH", "user/settings", &json!({"hide_email": true}));
    append(&mut site.serve_with(&[("FORGEJO_ACCESS_TOKEN", &token)]), "Home", "one", "added")
        .unwrap();
    assert_eq!(
        site.repo.git(&["log", "-1", "--format=%an %ae"]),
        format!("{user} {user}@noreply.127.0.0.1")
    );
}
