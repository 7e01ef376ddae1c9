//! `serve --http`.

use std::time::Duration;

use serde_json::{Value, json};
use wikismith_testkit::gitea::Gitea;
use wikismith_testkit::http::{READ_TOKEN, Served, TOKEN};
use wikismith_testkit::xwiki::XWiki;

use crate::support::{Project, run, strings};
use crate::xwiki::{ID, serve};

fn start(project: &Project, flags: &[&str]) -> Served {
    Served::start(project.command().arg("serve").args(flags))
}

fn status(served: &Served, headers: &[(&str, &str)]) -> u16 {
    let request = served.request("tools/list", &json!({}));
    headers
        .iter()
        .fold(request, |request, (name, value)| request.header(*name, *value))
        .send()
        .unwrap()
        .status()
        .as_u16()
}

#[test]
fn it_does_not_start_without_sound_settings() {
    let project = Project::new();
    // A .env file is never read unasked.
    std::fs::write(project.root().join(".env"), format!("MCP_BEARER_TOKEN={TOKEN}")).unwrap();
    let running = start(&project, &[]);
    let taken = running.url.trim_end_matches("/mcp").rsplit(':').next().unwrap();
    for (settings, cause) in [
        (&[("MCP_BEARER_TOKEN", " ")][..], "needs MCP_BEARER_TOKEN"),
        (&[("MCP_BEARER_TOKEN", TOKEN), ("MCP_READ_TOKEN", TOKEN)], "could write"),
        (&[("MCP_BEARER_TOKEN", TOKEN), ("MCP_BIND_PORT", "http")], "not a port"),
        (&[("MCP_BEARER_TOKEN", TOKEN), ("MCP_BIND_PORT", taken)], "Cannot serve"),
        (&[("MCP_BEARER_TOKEN", TOKEN), ("WIKISMITH_ALLOWED_HOST", "*")], "not a host"),
    ] {
        let output =
            run(project.command().args(["serve", "--http"]).envs(settings.iter().copied()), b"");
        assert!(
            output.code != 0 && output.stderr.contains(cause) && !output.stderr.contains(TOKEN),
            "{output:?}"
        );
    }
}

#[test]
fn only_our_tokens_and_our_names_pass() {
    let project = Project::new();
    let served = start(&project, &["--allowed-host", "Wiki.Example.com"]);
    for wrong in
        ["", "Bearer ", "Bearer wrong", &format!("Basic  {TOKEN}"), &format!("Bearer {TOKEN}x")]
    {
        assert_eq!(status(&served, &[("authorization", wrong)]), 401, "{wrong}");
    }
    let token = format!("bearer {TOKEN}");
    for (header, name, expected) in [
        ("host", "localhost:1", 200),
        ("host", "[::1]:8765", 200),
        ("host", "wiki.example.com", 200),
        ("origin", "https://wiki.example.com", 200),
        ("origin", "http://127.0.0.1:3000", 200),
        ("host", "evil.example", 403),
        ("host", "localhost.evil.example", 403),
        ("origin", "https://evil.example", 403),
        ("origin", "http://localhost@evil.example", 403),
        ("origin", "null", 403),
    ] {
        assert_eq!(
            status(&served, &[("authorization", &token), (header, name)]),
            expected,
            "{name}"
        );
    }
    assert_eq!(status(&served, &[("origin", "https://evil.example")]), 403);
    assert_eq!(
        served.http.get(served.url.replace("/mcp", "/health")).send().unwrap().status(),
        200
    );
}

#[test]
fn the_read_token_only_reads_and_the_audit_log_tells_the_tokens_apart() {
    let project = Project::new();
    let audit = project.home().join("audit");
    let served = start(&project, &["--audit-log", audit.to_str().unwrap()]);
    let tools = |token| {
        served
            .request("tools/list", &json!({}))
            .bearer_auth(token)
            .send()
            .unwrap()
            .json::<Value>()
            .unwrap()["result"]["tools"]
            .take()
    };
    let (all, reading) = (tools(TOKEN), tools(READ_TOKEN));
    for tool in all.as_array().unwrap() {
        let (name, reads) =
            (tool["name"].as_str().unwrap(), tool["annotations"]["readOnlyHint"] == true);
        assert_eq!(strings(&reading, "/name").contains(&name), reads);
        assert!(
            reads
                || served.call_as(READ_TOKEN, name, json!({})).unwrap_err()["kind"] == "forbidden"
        );
    }
    let id = served.ok("create_page", json!({"title": "A", "content": "text"}))["page_id"].take();
    served.call_as(READ_TOKEN, "get_page", json!({"page_id": id})).unwrap();
    let outside = served.call_as(TOKEN, "list_pages", json!({"workingDirectory": project.home()}));
    assert_eq!(outside.unwrap_err()["kind"], "forbidden");
    let log = std::fs::read_to_string(audit).unwrap();
    assert!(
        log.contains("http:MCP_READ_TOKEN")
            && log.contains("http:MCP_BEARER_TOKEN")
            && !log.contains(TOKEN)
    );
}

#[test]
fn too_many_requests_and_too_large_a_body() {
    let project = Project::new();
    let served = start(&project, &["--rate-limit", "2"]);
    let send = |token, bytes| {
        served
            .request("tools/list", &json!({"cursor": "x".repeat(bytes)}))
            .bearer_auth(token)
            .send()
            .unwrap()
    };
    assert_eq!([send(TOKEN, 0).status(), send(TOKEN, 0).status()], [200, 200]);
    let refused = send(TOKEN, 0);
    assert_eq!(refused.status(), 429);
    assert!(
        (1..=31)
            .contains(&refused.headers()["retry-after"].to_str().unwrap().parse::<u32>().unwrap())
    );
    assert_eq!(send(READ_TOKEN, 4 << 20).status(), 413, "each token has its own allowance");
}

/// The next save says that it has arrived and waits for its release. Then `meanwhile` comes first.
#[cfg(unix)]
fn hold_the_save(
    xwiki: &XWiki,
    meanwhile: fn(&mut wikismith_testkit::xwiki::Wiki),
) -> (std::sync::mpsc::Receiver<()>, std::sync::mpsc::Sender<()>) {
    let ((arrive, arrived), (release, released)) =
        (std::sync::mpsc::channel(), std::sync::mpsc::channel());
    let hold = wikismith_testkit::xwiki::Trap::before(move |wiki| {
        arrive.send(()).unwrap();
        released.recv_timeout(Duration::from_secs(60)).unwrap();
        meanwhile(wiki);
    });
    xwiki.trap(wikismith_testkit::xwiki::Call::Edit, hold);
    (arrived, release)
}

#[cfg(unix)]
#[test]
fn a_stop_finishes_the_write_under_way_while_local_calls_go_on() {
    let (project, xwiki) = (Project::with(&[("a.md", "text")]), XWiki::start());
    xwiki.wiki().save(ID, "= A =\nold\n");
    let served = Served::start(&mut serve(&project, &xwiki));
    let (arrived, release) = hold_the_save(&xwiki, |_| ());
    std::thread::scope(|scope| {
        let edit = json!({"page_id": ID, "section_anchor": "A", "new_text": "new", "expected_version": "1.1"});
        let writer = scope.spawn(|| served.ok("apply_edit", edit));
        arrived.recv_timeout(Duration::from_secs(60)).unwrap();
        assert_eq!(
            served.ok("get_page", json!({"wiki": "local", "page_id": "a"}))["content"],
            "text"
        );
        served.terminate();
        while served.http.get(served.url.replace("/mcp", "/health")).send().is_ok() {
            std::thread::sleep(Duration::from_millis(10));
        }
        release.send(()).unwrap();
        assert_eq!(writer.join().unwrap()["version"], "1.2");
    });
    let log = served.finish();
    assert!(log.lines().all(|line| line.starts_with("Waiting for open connections")), "{log}");
    assert_eq!(xwiki.wiki().text(ID), "= A =\nnew\n");
}

#[test]
fn two_replicas_used_in_turn_edit_one_gitea_wiki() {
    let Some(gitea) = Gitea::shared() else { return };
    let repo = gitea.repo();
    let id = repo.create_page("Home", "# A\n\n- start\n\n# B\n\n- start\n");
    let homes = [Project::new(), Project::new()];
    let replicas =
        homes.each_ref().map(|home| Served::start(home.command().envs(gitea.env()).arg("serve")));
    let mut expected = ["# A\n\n- start\n".to_owned(), "# B\n\n- start\n".to_owned()];
    for turn in 0..8 {
        // A version read from one replica is spent at the other.
        let (reader, writer, section) =
            (&replicas[turn % 2], &replicas[1 - turn % 2], turn / 2 % 2);
        let anchor = ["a", "b"][section];
        let read =
            reader.ok("get_page", json!({"wiki": repo.wiki(), "page_id": id, "section": anchor}));
        let edit = json!({
            "wiki": repo.wiki(), "page_id": id, "section_anchor": anchor, "operation": "append",
            "new_text": format!("- turn {turn}"), "expected_version": read["section_version"],
        });
        writer.ok("apply_edit", edit.clone());
        assert_eq!(
            reader.call_as(TOKEN, "apply_edit", edit).unwrap_err()["kind"],
            "version_conflict"
        );
        expected[section] += &format!("- turn {turn}\n");
    }
    assert_eq!(repo.page_text(&id), expected.join("\n"));
}

#[cfg(unix)]
#[test]
fn a_second_signal_ends_the_wait_for_a_client_that_hangs() {
    let mut served = start(&Project::new(), &[]);
    let address = served.url.trim_start_matches("http://").trim_end_matches("/mcp");
    let mut client = std::net::TcpStream::connect(address).unwrap();
    std::io::Write::write_all(&mut client, b"POST /mcp HTTP/1.1\r\n").unwrap();
    // Connections are taken in order, so after this the first has been.
    assert_eq!(status(&served, &[]), 401);
    served.terminate();
    assert!(served.next_log_line().contains("Another signal"));
    served.terminate();
    assert!(served.finish().contains("closing the connections"));
}

#[cfg(unix)]
#[test]
fn a_second_signal_lets_a_write_finish_its_repair() {
    let (project, xwiki) = (Project::new(), XWiki::start());
    xwiki.wiki().save(ID, "= A =\nold\n= B =\nbeta\n");
    let mut served = Served::start(serve(&project, &xwiki).args(["--xwiki-timeout", "60"]));
    let (arrived, release) = hold_the_save(&xwiki, |wiki| wiki.replace(ID, true, "beta", "theirs"));
    let edit =
        json!({"page_id": ID, "section_anchor": "A", "new_text": "new", "expected_version": "1.1"});
    let call = served.request("tools/call", &json!({"name": "apply_edit", "arguments": edit}));
    let client = std::thread::spawn(|| call.bearer_auth(TOKEN).send());
    arrived.recv_timeout(Duration::from_secs(60)).unwrap();
    for said in ["Another signal", "closing the connections"] {
        served.terminate();
        assert!(served.next_log_line().contains(said));
    }
    assert!(client.join().unwrap().is_err());
    release.send(()).unwrap();
    served.finish();
    assert_eq!(xwiki.wiki().text(ID), "= A =\nnew\n= B =\ntheirs\n");
}
