//! The resource template.

use serde_json::{Value, json};
use wikismith_testkit::gitea::{Fault, Proxy};
use wikismith_testkit::mcp::{Client, Era};

use super::site::{HOME, Site, assert_says};
use crate::support::{run, source, strings};

const CAP: usize = 1 << 20;

fn uri(site: &Site, name: &str) -> String {
    format!("forgejo://repo/{}/wiki/{name}", site.repo.wiki())
}

/// The JSON block and the Markdown block.
fn blocks(result: &Value) -> (Value, &str) {
    assert_eq!(strings(&result["contents"], "/mimeType"), ["application/json", "text/markdown"]);
    let texts = strings(&result["contents"], "/text");
    (serde_json::from_str(texts[0]).unwrap(), texts[1])
}

#[test]
fn the_official_client_reads_pages_under_and_over_the_cap() {
    let Some(site) = Site::quick() else { return };
    let Some(python) = crate::support::python() else { return };
    let long: String = (1..=120_000).map(|number| format!("line {number}\n")).collect();
    site.repo.commit_files(&[
        ("Guides%2FSet-up x.-.md", "guide"),
        ("Long.md", &long),
        ("Full.md", &long[..CAP]),
    ]);
    let uris = ["Guides%2FSet-up+x.-", "Full", "Long"].map(|name| uri(&site, name));
    for mode in ["legacy", "auto"] {
        let mut command = site.configure(site.project.program(&python));
        command.arg(source("crates/wikismith/tests/it/forgejo/read_resources.py"));
        let output = run(command.args([crate::support::BINARY, mode]).args(&uris), b"");
        assert_eq!(output.code, 0, "{}", output.stderr);
        let seen: Value = serde_json::from_str(&output.stdout).unwrap();
        assert_eq!(
            seen["templates"][0]["uriTemplate"],
            "forgejo://repo/{owner}/{repo}/wiki/{pageName}"
        );
        assert_says(&seen["templates"][0]["description"], "%2F");

        let [(facts, guide), (_, full), (cut_facts, cut)] =
            [0, 1, 2].map(|at| blocks(&seen["results"][at]));
        assert_eq!((&facts["title"], guide), (&json!("Guides/Set-up x"), "guide"));
        assert_eq!(facts["recent_revisions"][0]["sha"], facts["commit_sha"]);
        assert!(full == &long[..CAP] && cut.len() <= CAP && cut_facts["truncated"] == true);
        let (shown, marker) = cut.rsplit_once("\n\n").unwrap();
        let next = shown.lines().count() + 1;
        assert!(
            long.starts_with(shown)
                && marker.contains(&format!("get_wiki_page with start_line={next}")),
            "{marker}"
        );
    }
}

#[test]
fn a_name_is_tried_as_it_stands_and_then_decoded() {
    let Some(site) = Site::quick() else { return };
    site.repo.commit_files(&[
        ("a%2Fb.md", "slash"),
        ("a%252Fb.md", "percent"),
        ("c%2Fd.md", "other"),
        ("x - y.-.md", "dash"),
    ]);
    let mut client = site.serve();
    for (name, text) in [
        ("a%2Fb", "slash"),
        ("a%252Fb", "percent"),
        ("c%252Fd", "other"),
        ("x%20-%20y", "dash"),
        ("x%2B-%2By.-", "dash"),
    ] {
        let result = client.request("resources/read", json!({"uri": uri(&site, name)})).unwrap();
        assert_eq!(blocks(&result).1, text, "{name}");
    }
}

#[test]
fn errors_have_the_codes_of_the_peers_era() {
    let Some(site) = Site::quick() else { return };
    let unscoped = site.repo.gitea().new_token("team", &["read:user"]);
    for (era, missing, forbidden) in [(Era::Older, -32003, -32002), (Era::Current, -32602, 403)] {
        let mut client = Client::start_in(era, site.command().arg("serve"));
        for (uri, code, kind, says) in [
            (uri(&site, "Nothing"), missing, "not_found", "Page not found"),
            (uri(&site, ""), -32602, "invalid_argument", "empty"),
            (uri(&site, "a/b"), -32602, "invalid_argument", "percent-encode as %2F"),
            ("forgejo://repo/a/b/issue/1".to_owned(), -32602, "invalid_argument", "no resource"),
        ] {
            let error = client.request("resources/read", json!({"uri": uri})).unwrap_err();
            assert_eq!(
                [&error["code"], &error["data"]["kind"], &error["data"]["uri"]],
                [&json!(code), &json!(kind), &json!(uri)]
            );
            assert_says(&error["message"], says);
        }
        let mut client = Client::start_in(
            era,
            site.command().env("FORGEJO_ACCESS_TOKEN", &unscoped).arg("serve"),
        );
        let error =
            client.request("resources/read", json!({"uri": uri(&site, "Home")})).unwrap_err();
        assert_eq!(
            (&error["code"], &error["data"]["kind"]),
            (&json!(forbidden), &json!("forbidden"))
        );
    }
}

#[test]
fn recent_revisions_are_bounded_and_optional() {
    let Some(site) = Site::quick() else { return };
    (0..11).for_each(|number| site.repo.commit_files(&[("Busy.md", number.to_string())]));
    let result =
        site.serve().request("resources/read", json!({"uri": uri(&site, "Busy")})).unwrap();
    let (facts, _) = blocks(&result);
    assert_eq!(
        (strings(&facts["recent_revisions"], "/sha").len(), &facts["recent_revisions_truncated"]),
        (10, &json!(true))
    );
    assert_says(&facts["notice"], "get_wiki_revisions");

    let fail = |_: &str, path: &str| {
        if path.contains("/revisions/") { Fault::Answer(500, String::new()) } else { Fault::None }
    };
    let proxy = Proxy::start(site.repo.gitea(), fail);
    let mut client = site.serve_with(&[("FORGEJO_URL", &proxy.url)]);
    let result = client.request("resources/read", json!({"uri": uri(&site, "Home")})).unwrap();
    let (facts, text) = blocks(&result);
    assert_eq!((&facts["recent_revisions"], text), (&json!([]), HOME));
}
