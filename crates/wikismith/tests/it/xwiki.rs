//! XWiki through the built binary, and the behaviour suite on its store.

mod defaults;
mod moves;
mod places;
mod site;

use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use wikismith_markup::Syntax;
use wikismith_testkit::behaviour::Subject;
use wikismith_testkit::http::{Served, TOKEN};
use wikismith_testkit::mcp::Client;
use wikismith_testkit::tunnel::{SelfSigned, Tunnel};
use wikismith_testkit::xwiki::{Call, PASSWORD, Trap, USER, XWiki};
use wikismith_xwiki::{Config, Scripts, XWikiStore};

use crate::support::{Piped, Project, run, source, strings};

pub const ID: &str = "Team.WebHome";

pub fn subject(allow_scripts: bool) -> Option<Subject> {
    let (xwiki, locks) = (Arc::new(XWiki::start()), tempfile::tempdir().unwrap());
    let config = Config {
        url: xwiki.url(),
        user: USER.into(),
        password: PASSWORD.into(),
        wiki: "xwiki".into(),
        scripts: if allow_scripts { Scripts::Written } else { Scripts::Refused },
        major_versions: false,
        ca_file: None,
        timeout: Duration::from_secs(15),
        lock_folder: Some(locks.path().to_owned()),
    };
    let store = Arc::new(XWikiStore::new(config).unwrap());
    let mut subject = Subject::new(Arc::new(store.backend()), Syntax::XWiki, locks);
    subject.save_in_between = Some(Box::new(move |id, old, new| {
        let id = id.to_owned();
        xwiki.trap(Call::Edit, Trap::before(move |wiki| wiki.replace(&id, true, old, new)));
    }));
    Some(subject)
}

wikismith_testkit::behaviour_suite!(subject(false));

pub fn serve(project: &Project, xwiki: &XWiki) -> Command {
    let mut command = project.command();
    command.envs(xwiki.env()).arg("serve");
    command
}

fn append(client: &mut Client, section: &str, text: &str) -> Result<Value, Value> {
    let read = client.call("get_page", json!({"page_id": ID, "section": section}))?;
    client.call(
        "apply_edit",
        json!({
            "page_id": ID, "section_anchor": section, "operation": "append", "new_text": text,
            "expected_version": read["section_version"],
        }),
    )
}

#[test]
fn the_official_client_makes_the_six_calls_over_http() {
    let Some(python) = std::env::var_os("WIKISMITH_TEST_PYTHON") else {
        return wikismith_testkit::skip::fail_or_skip("scripts/test installs the official client");
    };
    for (mode, version) in [("legacy", "2025-11-25"), ("auto", "2026-07-28")] {
        let (project, xwiki) = (Project::new(), XWiki::start());
        let served = Served::start(&mut serve(&project, &xwiki));
        let script = source("crates/wikismith/tests/surgical_client.py");
        let output =
            run(project.program(&python).arg(script).args([&served.url, TOKEN, mode]), b"");
        assert_eq!((output.code, output.stdout.trim()), (0, version), "{}", output.stderr);
        assert_eq!(
            xwiki.requests("PUT").len(),
            2,
            "one create, one edit, and nothing for the stale one"
        );
    }
}

/// Four processes append ten lines each, and the replies are checked against the page.
fn race(projects: [&Project; 4], section: fn(usize) -> usize) -> usize {
    let xwiki = XWiki::start();
    xwiki.wiki().save(ID, &(0..5).map(|n| format!("= S{n} =\n\n* start\n\n")).collect::<String>());
    xwiki.wiki().latency = Duration::from_millis(2);
    let replies = std::thread::scope(|scope| {
        let writers = [0, 1, 2, 3].map(|writer| {
            let mut client = Client::start(&mut serve(projects[writer], &xwiki));
            scope.spawn(move || {
                let lines = (0..10).map(|n| format!("* line {writer}-{n}"));
                let section = format!("S{}", section(writer));
                lines.map(|line| (append(&mut client, &section, &line), line)).collect::<Vec<_>>()
            })
        });
        writers.map(|writer| writer.join().unwrap()).concat()
    });
    // A writer that has used up its repairs names what it overwrote, and the next edit mends that.
    let gave_up = |failure: &Value| failure["error"].as_str().unwrap().contains("may still lack");
    let failures = replies.iter().filter_map(|(reply, _)| reply.as_ref().err());
    let named: Vec<_> = failures
        .filter(|failure| gave_up(failure))
        .flat_map(|failure| strings(&failure["displaced_revisions"], ""))
        .collect();
    let history = xwiki.wiki().pages[ID].clone();
    let is_missing = |line: &&String| !history.last().unwrap().content.contains(*line);
    let acknowledged: Vec<_> =
        replies.iter().filter(|(reply, _)| reply.is_ok()).map(|(_, line)| line).collect();
    let missing: Vec<_> = acknowledged.iter().copied().filter(is_missing).collect();
    for line in &missing {
        let save = history.iter().find(|save| save.content.contains(*line)).unwrap();
        assert!(named.contains(&&*save.number()), "{line} is gone, and no reply says so");
    }
    if !missing.is_empty() {
        println!("{} acknowledged edits await the next one", missing.len());
        append(&mut Client::start(&mut serve(projects[0], &xwiki)), "S4", "* next").unwrap();
    }
    let history = xwiki.wiki().pages[ID].clone();
    let text = &history.last().unwrap().content;
    for (reply, line) in &replies {
        let count = text.matches(line).count();
        let Err(failure) = reply else {
            assert_eq!(count, 1, "{line} was acknowledged:\n{text}");
            continue;
        };
        let was_saved = history.iter().any(|version| version.content.contains(line));
        assert_eq!(
            (&failure["kind"], failure["written"] == true),
            (&json!("version_conflict"), was_saved),
            "{failure}"
        );
        assert!(count <= usize::from(gave_up(failure)), "{line}: {failure}\n{text}");
    }
    let acknowledged = acknowledged.len();
    println!("{acknowledged} of 40 acknowledged, in {} saves", history.len() - 1);
    acknowledged
}

#[test]
fn four_processes_on_one_machine_never_collide() {
    assert_eq!(race([&Project::new(); 4], |writer| writer), 40);
}

#[test]
fn four_processes_that_share_nothing_repair_their_collisions() {
    let homes = [(); 4].map(|()| Project::new());
    assert!(race(homes.each_ref(), |writer| writer) > 0);
    assert!(race(homes.each_ref(), |writer| writer / 2) > 0);
}

#[test]
fn names_syntaxes_and_scope() {
    let (project, xwiki) = (Project::new(), XWiki::start());
    xwiki.wiki().edit("A.B", false, |page| {
        (page.content, page.syntax) = ("# One\n= no =".into(), "markdown/1.2".into())
    });
    xwiki.wiki().save("A.B.WebHome", "= Two =\n# no");
    xwiki.wiki().save("Secret.Page", "no");
    let mut client = Client::start(serve(&project, &xwiki).args(["--only-pages", "xwiki:A.*"]));
    let ambiguous = client.fails("ambiguous", "get_page", json!({"page_id": "A.B"}));
    let pages = strings(&ambiguous["candidates"], "")
        .into_iter()
        .map(|id| client.ok("get_page", json!({"page_id": id})));
    let anchors: Vec<String> =
        pages.map(|page| strings(&page["sections"], "/anchor").concat()).collect();
    assert_eq!(anchors, ["one", "HTwo"]);
    assert_eq!(
        client.ok("search_pages", json!({"query": "no"}))["results"].as_array().unwrap().len(),
        2
    );
    client.fails("forbidden", "get_page", json!({"page_id": "Secret.Page"}));
}

#[test]
fn scripts_need_the_flag() {
    let (project, xwiki) = (Project::new(), XWiki::start());
    xwiki.wiki().save(ID, "= A =\n\n= B =\n");
    let (script, mut guarded) =
        ("{{groovy}}1{{/groovy}}", Client::start(&mut serve(&project, &xwiki)));
    assert_eq!(append(&mut guarded, "A", script).unwrap_err()["kind"], "unsafe_edit");
    guarded.fails("unsafe_edit", "create_page", json!({"title": "T", "content": script}));
    guarded.fails("unsafe_edit", "create_page", json!({"title": "$doc.save()", "content": "x"}));
    assert!(xwiki.requests("PUT").is_empty());
    append(&mut Client::start(serve(&project, &xwiki).arg("--allow-scripts")), "A", script)
        .unwrap();
    assert_eq!(append(&mut guarded, "B", "text").unwrap_err()["kind"], "unsafe_edit");
}

#[test]
fn the_password_shows_in_no_reply_or_log() {
    let (project, xwiki) = (Project::new(), XWiki::start());
    let audit = project.home().join("audit");
    let create = |password: &str| {
        let mut command = project.command();
        command
            .envs(xwiki.env())
            .env("XWIKI_MCP_SERVICE_PASSWORD", password)
            .env("WIKISMITH_AUDIT_LOG", &audit);
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
        let call = json!({"name": "create_page", "arguments": {"title": "T", "content": "x"}});
        let messages = [(1, "initialize", hello), (2, "tools/call", call)];
        let lines = messages.map(|(id, method, params)| {
            format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
        });
        let output =
            run(command.args(["serve", "--xwiki-timeout", "1"]), lines.concat().as_bytes());
        let shown = format!(
            "{}{}{}",
            output.stdout,
            output.stderr,
            std::fs::read_to_string(&audit).unwrap()
        );
        assert!(
            shown.contains(r#""isError":true"#)
                && !shown.contains("wörd")
                && !shown.contains("U2VydmljZT"),
            "{shown}"
        );
    };
    for trap in [Trap::Page(200), Trap::Page(500), Trap::LoginRedirect, Trap::Hang] {
        xwiki.trap(Call::Page, trap);
        create(PASSWORD);
    }
    create("wrong wörd");
}

#[test]
fn half_set_settings_stop_the_server_but_not_the_local_wiki() {
    let (project, xwiki) = (Project::new(), XWiki::start());
    let with_url = |arguments: &[&str]| {
        run(project.command().env("XWIKI_URL", xwiki.url()).args(arguments), b"")
    };
    let refused = with_url(&["serve"]);
    assert!(
        refused.code != 0 && refused.stderr.contains("XWIKI_MCP_SERVICE_USER is not"),
        "{refused:?}"
    );
    assert_eq!(with_url(&["list", "--wiki", "local"]).code, 0);
}

/// Creates, edits, verifies, restores and deletes a page in the space `Sandbox`.
fn round_trip(env_file: &std::path::Path) {
    let project = Project::new();
    let mut client = Client::start(project.command().arg("serve").arg("--env-file").arg(env_file));
    let title = format!("Wikismith test {} v1.2? C++ 100% 語", fastrand::u32(..));
    let content =
        "= One =\n\nfirst\n\n{{code}}\n= not a heading =\n{{/code}}\n\n= Two =\n\nsecond\n";
    let id = client.ok("create_page", json!({"title": title, "space": "Sandbox", "content": content}))["page_id"].take();
    let read = |client: &mut Client| client.ok("get_page", json!({"page_id": id}));
    let page = read(&mut client);
    assert_eq!((&page["title"], &page["content"]), (&json!(title), &json!(content)));
    let edit = json!({"page_id": id, "section_anchor": "HTwo", "new_text": "é 語", "expected_version": page["version"]});
    let edited = client.ok("apply_edit", edit.clone());
    client.fails("version_conflict", "apply_edit", edit);
    let page = read(&mut client);
    assert_eq!(
        (&page["title"], &page["content"]),
        (&json!(title), &json!(content.replace("second", "é 語")))
    );
    assert_eq!(
        client.ok("page_history", json!({"page_id": id}))["revisions"][0]["revision"],
        edited["version"]
    );
    let restore = json!({"page_id": id, "revision": edited["previous_revision"], "expected_version": edited["version"]});
    let restored = client.ok("restore_page", restore);
    assert_eq!(read(&mut client)["content"], content);
    client.ok("delete_page", json!({"page_id": id, "expected_version": restored["version"]}));
    client.fails("not_found", "get_page", json!({"page_id": id}));
}

#[test]
fn a_pages_whole_life_works_on_the_stand_in_from_an_env_file_as_people_save_it() {
    let (project, xwiki) = (Project::new(), XWiki::start());
    let example = std::fs::read_to_string(source(".env.example")).unwrap();
    let settings = format!(
        "XWIKI_URL = {} # ours\nXWIKI_MCP_SERVICE_USER=\"{USER}\"\nXWIKI_WIKI=\n",
        xwiki.host()
    );
    for password in [format!("{PASSWORD} "), format!("\"{PASSWORD}\""), format!("'{PASSWORD}'")] {
        let text =
            format!("\u{feff}{example}{settings}export XWIKI_MCP_SERVICE_PASSWORD={password}\n");
        std::fs::write(project.home().join("env"), text.replace('\n', "\r\n")).unwrap();
        round_trip(&project.home().join("env"));
    }
}

#[test]
fn edits_can_be_major_versions_and_a_minor_save_in_between_is_still_merged() {
    let (project, xwiki) = (Project::new(), XWiki::start());
    xwiki.wiki().save(ID, "= A =\n\nalpha\n\n= B =\n\nbeta\n");
    let mut client = Client::start(serve(&project, &xwiki).arg("--xwiki-major-versions"));
    assert_eq!(append(&mut client, "A", "one").unwrap()["version"], "2.1");
    xwiki.trap(Call::Edit, Trap::before(|wiki| wiki.replace(ID, true, "beta", "theirs")));
    assert_eq!(append(&mut client, "A", "two").unwrap()["version"], "3.2");
    assert!(["one", "two", "theirs"].iter().all(|word| xwiki.wiki().text(ID).contains(word)));

    xwiki.wiki().keeps_no_history = true;
    let failure = append(&mut client, "A", "three").unwrap_err();
    assert_eq!((&failure["kind"], &failure["written"]), (&json!("unavailable"), &json!(true)));
}

#[test]
fn ca_file_is_checked_and_serves_for_xwiki_too() {
    let (project, xwiki) = (Project::new(), XWiki::start());
    let certificate = SelfSigned::new("127.0.0.1", true, 2999);
    let tunnel = Tunnel::tls(xwiki.host(), &certificate);
    let list = |pem: &str| {
        std::fs::write(project.root().join("ca.pem"), pem).unwrap();
        let mut command = project.command();
        command.envs(xwiki.env()).env("XWIKI_URL", &tunnel.url);
        run(command.args(["list", "--ca-file", "ca.pem"]), b"")
    };
    assert_eq!(list(&certificate.pem).code, 0);
    let refused = list("no certificate");
    assert!(refused.code != 0 && refused.stderr.contains("PEM"), "{refused:?}");
}

#[test]
fn backlinks_and_changes_come_from_the_wiki() {
    let (project, xwiki) = (Project::new(), XWiki::start());
    xwiki.wiki().save(ID, "text");
    xwiki.wiki().save("Other.Page", &format!("[[it>>doc:{ID}]]"));
    let mut client = Client::start(&mut serve(&project, &xwiki));
    let read = client.ok("get_page", json!({"page_id": ID, "backlinks": true}));
    assert_eq!(strings(&read["backlinks"], "/page_id"), ["Other.Page"]);
    let listed = client.ok("list_changes", json!({"space": "Other"}));
    assert_eq!(strings(&listed["changes"], "/pages/0"), ["Other.Page"]);
}

#[test]
fn a_server_that_does_not_answer_holds_up_no_other_wiki() {
    let (project, xwiki) =
        (Project::with(&[("a.md", "okapi"), ("sub/b.md", "okapi")]), XWiki::start());
    let ((arrived, has_arrived), (release, is_released)) =
        (std::sync::mpsc::channel(), std::sync::mpsc::channel::<()>());
    for page in ["Main.One", "Main.Two"] {
        xwiki.wiki().save(page, "okapi");
        // A replacement reads each page once to find it, and again to plan.
        xwiki.trap(Call::Page, Trap::before(|_| {}));
    }
    xwiki.trap(
        Call::Page,
        Trap::before(move |_| arrived.send(()).map(|()| is_released.recv()).map(drop).unwrap()),
    );
    let mut server =
        Piped::of(serve(&project, &xwiki).env("RAYON_NUM_THREADS", "1")).with_handshake();
    let call = |id: u8, name: &str, arguments: Value| {
        json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": name, "arguments": arguments}}).to_string()
    };
    server.send(&call(1, "replace_in_pages", json!({"old_text": "okapi", "new_text": "zebra"})));
    has_arrived.recv().unwrap();
    server.send(&call(2, "grep_pages", json!({"pattern": "okapi", "wiki": "local"})));
    let first = server.receive();
    drop(release);
    assert_eq!(
        (&first["id"], &first["result"]["structuredContent"]["total_pages"]),
        (&json!(2), &json!(2))
    );
    assert_eq!(server.receive()["result"]["structuredContent"]["replacements"], 2);
}
