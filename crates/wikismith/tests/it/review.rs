//! Who is let into the review page. How it behaves in a browser is tested by `scripts/test-review`.

mod kinds;
mod views;

use wikismith_testkit::http::{READ_TOKEN, Served, TOKEN};
use wikismith_testkit::review::Reviewer;

use crate::support::{Project, run};

const SECRET: &str = "a-token-for-people";

fn start(project: &Project, flags: &[&str]) -> (Served, Reviewer) {
    let served =
        Served::start(project.command().env("MCP_REVIEW_TOKEN", SECRET).arg("serve").args(flags));
    let reviewer = Reviewer::new(served.url.trim_end_matches("/mcp"), SECRET);
    (served, reviewer)
}

#[test]
fn only_the_secret_our_origin_and_our_host_pass() {
    let project = Project::with(&[("a.md", "old")]);
    project.run(&["edit", "a", "-s", "(top)", "new"]);
    let (served, person) = start(&project, &[]);
    let stranger = |view: &str| served.http.get(person.url(view));
    for request in [
        stranger("changes"),
        stranger("changes?token="),
        stranger(&format!("changes?token={TOKEN}")),
        stranger(&format!("changes?token={READ_TOKEN}")),
        stranger("changes").bearer_auth(TOKEN),
        stranger("file?path=a.png"),
    ] {
        assert_eq!(request.send().unwrap().status(), 401);
    }
    assert_eq!(
        served
            .request("tools/list", &serde_json::json!({}))
            .bearer_auth(SECRET)
            .send()
            .unwrap()
            .status(),
        401
    );
    assert_eq!(person.get("changes").header("host", "evil.example").send().unwrap().status(), 403);
    for origin in [None, Some("null"), Some("http://evil.example"), Some("http://127.0.0.1:1")] {
        let request = origin
            .into_iter()
            .fold(person.post("undo?change=1"), |request, origin| request.header("origin", origin));
        assert_eq!(request.send().unwrap().status(), 403);
    }
    let preview = person.page("undo?change=1");
    // A form that has shown nothing gets the preview.
    assert_eq!(person.send("undo", &[("change", "1")]).status(), 409);
    assert_eq!(project.read("a.md"), "new");
    assert!(person.submit(&preview, "Confirm the undo").contains("Saved."));
    assert_eq!(project.read("a.md"), "old");

    let same = run(
        project
            .command()
            .args(["serve", "--http"])
            .envs([("MCP_BEARER_TOKEN", TOKEN), ("MCP_REVIEW_TOKEN", TOKEN)]),
        b"",
    );
    assert!(same.stderr.contains("approve its own"));
    let without = Served::start(project.command().arg("serve"));
    assert_eq!(
        without.http.get(without.url.replace("/mcp", "/review")).send().unwrap().status(),
        404
    );
}

#[test]
fn a_page_out_of_scope_shows_in_no_view() {
    let project = Project::with(&[
        ("pub/a.md", "okapi [x](../hush/b.md)"),
        ("hush/b.md", "# Zebra\n\nokapi [[a]] [[gone]]"),
        ("hush/i.png", "png"),
    ]);
    project.run(&["edit", "hush/b", "-s", "zebra", "-o", "append", "more"]);
    let (_served, person) = start(&project, &["--only-pages", "local:pub/*", "--read-only"]);
    for view in ["changes", "pages", "search?q=okapi", "graph?id=pub/a", "history?id=pub/a"] {
        let text = person.get(view).send().unwrap().error_for_status().unwrap().text().unwrap();
        assert!(
            !text.contains("Zebra") && !text.replace("../hush/b.md", "").contains("hush"),
            "{view}: {text}"
        );
    }
    for view in [
        "page?id=hush/b",
        "source?id=Zebra",
        "history?id=hush/b",
        "compare?id=hush/b&from=1&to=2",
        "change?id=1",
        "undo?change=1",
        "file?path=hush/i.png",
        "file?path=hush/b.md",
        "file?path=../../.env",
    ] {
        assert!(person.get(view).send().unwrap().status().is_client_error(), "{view}");
    }
    assert_eq!(person.send("fix", &[]).status(), 403);
}
