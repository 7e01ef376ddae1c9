//! Search that forgives, and the filters of search and list.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;

use crate::support::{Project, strings};

fn found(client: &mut Client, arguments: Value) -> String {
    strings(&client.ok("search_pages", arguments)["results"], "/page_id").join(" ")
}

fn listed(client: &mut Client, arguments: Value) -> String {
    strings(&client.ok("list_pages", arguments)["pages"], "/page_id").join(" ")
}

#[test]
fn a_typo_is_forgiven_and_the_reply_says_so() {
    let filler = "Nothing of note. ".repeat(30);
    let page = format!("# A\n\n{filler}\n\n## Cluster\n\n{filler} We run Kubernetes.\n");
    let project = Project::with(&[("a.md", &page), ("b.md", "other")]);
    let reply = project.serve().ok("search_pages", json!({"query": "kuberentes"}));
    assert_eq!(reply["substitutions"], json!([{"word": "kuberentes", "matched": ["kubernetes"]}]));
    assert_eq!(reply["results"][0]["section"], "cluster");
    assert!(reply["results"][0]["snippet"].as_str().unwrap().contains("Kubernetes"));
    assert!(project.run(&["search", "kuberentes"]).stdout.contains("matched instead: kubernetes"));
}

#[test]
fn a_hidden_page_supplies_no_word() {
    let project = Project::with(&[("pub/a.md", "hello"), ("secret.md", "acquisition")]);
    let mut client = project.serve_with(&["--only-pages", "local:pub/*"]);
    let reply = client.ok("search_pages", json!({"query": "acquis acquisitoin hello"}));
    assert!(!reply.to_string().contains("acquisition"), "{reply}");
}

#[test]
fn aliases_properties_and_the_files_name_are_searched() {
    let page = "---\ntitle: T\naliases: [Okapi]\ndescription: About lemurs\ndraft: true\n---\ntext";
    let project = Project::with(&[("wombat_notes.md", page), ("b.md", "other")]);
    let client = &mut project.serve();
    for query in ["okapi", "lemur", "wombat"] {
        assert_eq!(found(client, json!({"query": query})), "wombat_notes");
    }
    assert_eq!(found(client, json!({"query": "true description"})), "");
}

#[test]
fn one_page_of_unspaced_text_fails_no_search() {
    let project = Project::with(&[("a.md", &("設定".repeat(60) + "の上限は 5"))]);
    let reply = project.serve().ok("search_pages", json!({"query": "5"}));
    assert!(reply["results"][0]["snippet"].as_str().unwrap().ends_with("上限は 5"));
}

#[test]
fn pages_are_chosen_and_sorted_by_their_front_matter_and_age() {
    let project = Project::with(&[
        (
            "a.md",
            "---\ntitle: Zulu\ntags: [Ops/Net]\nStatus: Draft\nupdated: 2020-01-01\n---\nword word",
        ),
        ("b.md", "---\ntitle: Yankee\ntags: ops, web\nstatus: done\n---\nword"),
        ("c.md", "# Xray\n\nword and more"),
    ]);
    let file = std::fs::File::options().write(true).open(project.path("b.md")).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(3 * 86_400)).unwrap();
    let client = &mut project.serve();
    for (arguments, expected) in [
        (json!({"where": ["tag=ops"]}), "a b"),
        (json!({"where": ["tags=#ops", "status = draft"]}), "a"),
        (json!({"where": "tag=op"}), ""),
        (json!({"updated_since": "2021-01-01"}), "b c"),
        (json!({"updated_since": "2d"}), "c"),
        (json!({"sort": "updated"}), "c b a"),
        (json!({"sort": "title", "where": ["tag=ops"]}), "b a"),
    ] {
        assert_eq!(listed(client, arguments.clone()), expected, "{arguments}");
        let mut search = json!({"query": "word", "sort": "id"});
        search.as_object_mut().unwrap().extend(arguments.as_object().unwrap().clone());
        assert_eq!(found(client, search), expected, "{arguments}");
    }
    let cursor =
        client.ok("list_pages", json!({"sort": "title", "limit": 2}))["next_cursor"].take();
    assert_eq!(listed(client, json!({"sort": "title", "cursor": cursor})), "a");
    for wrong in
        [json!({"where": ["draft="]}), json!({"where": ["a!=b"]}), json!({"updated_since": "soon"})]
    {
        client.fails("invalid_argument", "list_pages", wrong);
    }
    assert_eq!(project.run(&["list", "--where", "status=done"]).stdout, "b  Yankee\n");
}
