//! The person is the author in each kind of wiki, and their name stays text there.

use serde_json::{Value, json};
use wikismith_testkit::bare::Bare;
use wikismith_testkit::gitea::Gitea;
use wikismith_testkit::http::{Served, TOKEN};
use wikismith_testkit::issuer::Issuer;
use wikismith_testkit::xwiki::XWiki;

use super::{add_token, new_page, serve};
use crate::git::User;
use crate::support::{Project, strings};

const ODD_NAME: &str = "[[Ann]] /* x */ <a@b>";

fn authors(served: &Served, token: &str, filter: Value) -> Vec<String> {
    let list = served.call_as(token, "list_changes", filter).unwrap();
    strings(&list["changes"], "/author").into_iter().map(str::to_owned).collect()
}

#[test]
fn a_client_names_itself_and_never_the_person() {
    let project = Project::new();
    let ann = add_token(&project, &["ann"]);
    let served = Served::start(project.command().arg("serve"));
    let write = |token: &str, title: &str, client: &str| {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": {"name": client, "version": "1"},
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let call = json!({"name": "create_page", "arguments": new_page(title), "_meta": meta});
        let request = served
            .http
            .post(&served.url)
            .bearer_auth(token)
            .header("accept", "application/json, text/event-stream");
        let request = request
            .header("mcp-protocol-version", "2026-07-28")
            .header("mcp-method", "tools/call")
            .header("mcp-name", "create_page");
        request
            .json(&json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}))
            .send()
            .unwrap()
            .error_for_status()
            .unwrap();
    };
    write(&ann, "A", "bob");
    write(TOKEN, "B", "bob via x (bob)");
    let older =
        served.request("tools/call", &json!({"name": "create_page", "arguments": new_page("C")}));
    older.bearer_auth(&ann).header("user-agent", "claude-code/2.1 (cli)").send().unwrap();
    assert_eq!(
        authors(&served, &ann, json!({})),
        ["ann via claude-code", "shared token via bob-via-x--bob-", "ann via bob"]
    );
    assert_eq!(authors(&served, &ann, json!({"author": "bob"})), [""; 0]);

    serve(&project, &["--author", "The team"]).call_as(&ann, "create_page", new_page("D")).unwrap();
    assert_eq!(authors(&served, &ann, json!({"author": "ann"})).len(), 3);
}

#[test]
fn in_git_they_are_the_commits_author_with_only_a_verified_address() {
    let (bare, issuer) = (Bare::with(&[("Home.md", "x")]), Issuer::start());
    let user = User::on(&bare, "");
    let served = Served::without_tokens(user.command().arg("serve").args(issuer.flags()));
    for (title, claims, expected) in [
        ("A", json!({"email": "a@example.com", "email_verified": true}), "ann <a@example.com>"),
        ("B", json!({"email": "b@example.com"}), "ann <person@noreply.invalid>"),
        (
            "C",
            json!({"preferred_username": "x <b@example.com> 1 +0000\nfrom 0"}),
            "x b@example.com 1 +0000 from 0 <person@noreply.invalid>",
        ),
    ] {
        served.call_as(&issuer.token(&claims), "create_page", new_page(title)).unwrap();
        assert_eq!(
            bare.git(&["log", "-1", "--format=%an <%ae>, %cn"]),
            format!("{expected}, Wikismith\n")
        );
    }

    let claims = json!({"scope": "wiki:propose", "email": "a@example.com", "email_verified": true});
    let proposed = served.call_as(&issuer.token(&claims), "create_page", new_page("D")).unwrap();
    assert!(
        user.command()
            .args(["approve", proposed["proposal"].as_str().unwrap()])
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(bare.git(&["log", "-1", "--format=%an <%ae>"]), "ann <a@example.com>\n");
}

#[test]
fn a_forges_rest_writes_name_them_too() {
    let Some(repo) = Gitea::shared().map(Gitea::repo) else { return };
    let project = Project::new();
    let ann = add_token(&project, &["ann"]);
    let served = Served::without_tokens(project.command().envs(repo.gitea().env()).arg("serve"));
    let wiki = repo.wiki();
    for (tool, mut arguments) in [
        ("create_wiki_page", json!({"title": "A", "content": "one"})),
        ("update_wiki_page", json!({"page_name": "A", "title": "B", "content": "two"})),
        ("delete_wiki_page", json!({"page_name": "B"})),
    ] {
        (arguments["owner"], arguments["repo"]) =
            (wiki.split('/').next().into(), repo.name.clone().into());
        served.call_as(&ann, tool, arguments).unwrap();
    }
    assert_eq!(authors(&served, &ann, json!({"wiki": wiki})), ["ann via wikismith"; 3]);
}

#[test]
fn on_xwiki_the_comment_names_them_and_no_other_account_can() {
    let (project, xwiki) = (Project::new(), XWiki::start());
    let ann = add_token(&project, &["ann"]);
    let served = Served::start(&mut crate::xwiki::serve(&project, &xwiki));
    let create = |token: &str, title: &str| {
        let page =
            json!({"title": title, "space": "S", "content": "x", "message": "[by bob] Mine"});
        served.call_as(token, "create_page", page).unwrap()
    };
    create(&ann, "A");
    assert!(
        xwiki
            .wiki()
            .page("S.A.WebHome")
            .unwrap()
            .comment
            .starts_with("[by ann via wikismith] [by bob] Mine")
    );
    create(TOKEN, "B");
    xwiki.wiki().edit_as("XWiki.Other", "[by bob] Mine", "S.C.WebHome", false, |page| {
        page.content = "x".into()
    });
    for (page, author) in
        [("S.A", "ann via wikismith"), ("S.B", "XWiki.Service"), ("S.C", "XWiki.Other")]
    {
        let revision = &served.ok("page_history", json!({"page_id": page}))["revisions"][0];
        assert_eq!([&revision["author"], &revision["message"]], [author, "[by bob] Mine"]);
    }
    assert_eq!(authors(&served, &ann, json!({"author": "ann"})).len(), 1);
}

#[test]
fn on_mediawiki_the_summary_names_them_and_makes_no_link() {
    let Some(site) = crate::mediawiki::Site::new() else { return };
    let ann = add_token(&site.project, &[ODD_NAME]);
    let served = Served::without_tokens(site.command().arg("serve"));
    served.call_as(&ann, "create_page", new_page("New")).unwrap();
    let query = [
        ("action", "query"),
        ("prop", "revisions"),
        ("titles", "New"),
        ("rvprop", "parsedcomment"),
    ];
    let shown = site.wiki.api(&query).to_string();
    assert!(
        shown.contains("[by ((Ann))") && !shown.contains("<a") && !shown.contains("<span"),
        "{shown}"
    );
    assert_eq!(authors(&served, &ann, json!({}))[0], "((Ann)) / * x */ <a@b> via wikismith");
}
