//! A folder with so many files that several threads list it.

use std::process::Command;

use serde_json::json;

use crate::support::{Project, strings};

#[test]
fn a_new_process_sees_each_change_and_takes_no_pipe_for_a_page() {
    let project = Project::new();
    (0..1_100).for_each(|n| project.write(&format!("p{n}.md"), "old"));
    project.write("folder.md/inner.md", "old");
    assert!(Command::new("mkfifo").arg(project.path("pipe.md")).status().unwrap().success());
    assert_eq!(
        project.serve().ok("search_pages", json!({"query": "old"}))["pages_searched"],
        1_101
    );

    let changed = ["p0", "p1099", "p300", "p600", "p900"];
    changed.iter().for_each(|id| project.write(&format!("{id}.md"), "new"));
    let mut client = project.serve();
    let found = client.ok("search_pages", json!({"query": "new"}));
    assert_eq!(strings(&found["results"], "/page_id"), changed);
    assert!(project.run(&["doctor"]).stdout.contains("1101 pages"));
    for title in ["pipe", "folder"] {
        let refusal =
            client.fails("already_exists", "wiki_add", json!({"title": title, "content": "x"}));
        assert!(refusal["error"].as_str().unwrap().ends_with("special file"), "{refusal}");
    }
}
