//! Writers of one file exclude each other, whatever wiki they come by.

use serde_json::json;
use wikismith_testkit::mcp::Client;

use super::on_page;
use crate::support::Project;

const ROUNDS: usize = 40;

/// Runs `write` for each round in two servers at once, one for each folder.
fn race(project: &Project, folders: [&str; 2], write: impl Fn(&mut Client, usize, usize) + Sync) {
    std::thread::scope(|threads| {
        for (writer, folder) in folders.into_iter().enumerate() {
            let (mut client, write) = (project.serve_with(&["--folder", folder]), &write);
            threads.spawn(move || (0..ROUNDS).for_each(|round| write(&mut client, writer, round)));
        }
    });
}

#[test]
fn servers_on_a_folder_and_on_one_inside_it_lose_no_write() {
    for (folders, file) in [
        (["docs", "docs/team"], "docs/team/page.md"),
        ([".rcs/wiki/team", ".rcs/wiki"], ".rcs/wiki/team/page.md"),
    ] {
        let project = Project::new();
        project.put(file, "start\n");
        race(&project, folders, |client, writer, round| {
            let page = if folders[writer].ends_with("team") { "page" } else { "team/page" };
            let mut edit = json!({"section_anchor": "(top)", "operation": "append", "new_text": format!("w{writer}r{round}x")});
            if folders[writer] == ".rcs/wiki" {
                edit["wiki"] = "local".into();
            }
            while let Err(failure) = on_page(client, "apply_edit", page, edit.clone()) {
                assert_eq!(failure["kind"], "version_conflict", "{failure}");
            }
        });
        assert_eq!(project.text(file).matches('x').count(), 2 * ROUNDS);
    }
}

#[test]
fn two_wikis_that_repair_one_readme_lose_no_repair() {
    let project = Project::new();
    project.put("README.md", "[one](one/p0.md)\n\n[two](two/p0.md)\n");
    ["one/p0.md", "two/p0.md"].into_iter().for_each(|file| project.put(file, "text\n"));
    race(&project, ["one", "two"], |client, _, round| {
        let to = json!({"new_id": format!("p{}", round + 1)});
        on_page(client, "move_page", &format!("p{round}"), to).unwrap();
    });
    assert_eq!(
        project.text("README.md"),
        format!("[one](one/p{ROUNDS}.md)\n\n[two](two/p{ROUNDS}.md)\n")
    );
}
