//! The server is killed at random moments. `WIKISMITH_KILLS` sets how often.

use std::collections::BTreeMap;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;

use crate::support::{Project, files_in, strings};

/// For each page in the folder `work`, the number in its text.
type Pages = BTreeMap<String, usize>;

fn body(mark: usize) -> String {
    format!("mark{mark}x {}end", "filler ".repeat(500))
}

/// Fails on a page that is torn, and on any file that is no page.
fn on_disk(project: &Project) -> Pages {
    let page = |(path, bytes): (std::path::PathBuf, Vec<u8>)| {
        let text = String::from_utf8(bytes).unwrap();
        let mark = text.split_once("mark").unwrap().1.split_once('x').unwrap().0.parse().unwrap();
        assert!(
            text.starts_with("---\ntitle: ") && text.ends_with(&format!("\n---\n{}", body(mark))),
            "{path:?} is torn"
        );
        (format!("work/{}", path.to_str().unwrap().strip_suffix(".md").unwrap()), mark)
    };
    files_in(&project.path("work")).into_iter().map(page).collect()
}

/// A random write, and the pages once it is done. `None` if the server has gone.
fn next_write(
    client: &mut Client,
    pages: &Pages,
    mark: usize,
    random: &mut fastrand::Rng,
) -> Option<(&'static str, Value, Pages)> {
    let (mut after, title) = (pages.clone(), format!("p{mark}"));
    let Some(id) = random.choice(pages.keys()).filter(|_| random.usize(..8) < pages.len()) else {
        after.insert(format!("work/{title}"), mark);
        return Some((
            "create_page",
            json!({"title": title, "space": "work", "content": body(mark)}),
            after,
        ));
    };
    let version =
        client.try_call("get_page", json!({"page_id": id, "end_line": 1}))?.unwrap()["version"]
            .take();
    let mut arguments = json!({"page_id": id, "expected_version": version});
    after.remove(id);
    // The first page has links to it, and is only ever moved.
    let tool = if pages[id] == 0 {
        "move_page"
    } else {
        ["apply_edit", "apply_edit", "delete_page"][random.usize(..3)]
    };
    if tool == "move_page" {
        after.insert(format!("work/{title}"), 0);
        arguments["new_title"] = title.into();
    } else if tool == "apply_edit" {
        after.insert(id.clone(), mark);
        (arguments["section"], arguments["new_text"]) = ("(top)".into(), body(mark).into());
    }
    Some((tool, arguments, after))
}

#[test]
fn no_kill_loses_or_tears_anything() {
    let kills: usize = std::env::var("WIKISMITH_KILLS").map_or(12, |kills| kills.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(7);
    let project = Project::new();
    (0..300).for_each(|n| {
        project.write(&format!("base{n}.md"), if n < 3 { "[[work/p0]]" } else { "text" })
    });
    project.serve().ok("create_page", json!({"title": "p0", "space": "work", "content": body(0)}));
    let (mut pages, mut mark, mut acknowledged) = (on_disk(&project), 0, 0);
    let mut interrupted: BTreeMap<&str, usize> = BTreeMap::new();
    for round in 0..kills {
        if round % 4 == 0 {
            std::fs::remove_file(project.path(".wikismith/index/snapshot")).unwrap();
        }
        let mut client = project.serve();
        let (pid, life) = (
            Pid::from_raw(client.pid() as i32).unwrap(),
            Duration::from_micros(random.u64(..250_000)),
        );
        let killer = std::thread::spawn(move || {
            std::thread::sleep(life);
            kill_process(pid, Signal::KILL).unwrap();
        });
        let under_way = loop {
            mark += 1;
            let Some((tool, arguments, after)) = next_write(&mut client, &pages, mark, &mut random)
            else {
                break None;
            };
            let Some(result) = client.try_call(tool, arguments.clone()) else {
                break Some((tool, arguments, after));
            };
            result.unwrap();
            (pages, acknowledged) = (after, acknowledged + 1);
        };
        killer.join().unwrap();
        drop(client);

        let mut client = project.serve();
        *interrupted.entry(under_way.as_ref().map_or("a read", |write| write.0)).or_default() += 1;
        if let Some((tool, arguments, after)) = under_way {
            if tool == "move_page" {
                assert!(
                    on_disk(&project).values().any(|&mark| mark == 0),
                    "the moved text is gone"
                );
                client.ok(tool, arguments);
            }
            pages = if tool == "move_page" || on_disk(&project) == after { after } else { pages };
        }
        assert_eq!(on_disk(&project), pages);
        assert_eq!(client.ok("lint_pages", json!({}))["stats"]["errorCount"], 0);
        for (id, mark) in &pages {
            assert_eq!(
                strings(
                    &client.ok("search_pages", json!({"query": format!("mark{mark}x")}))["results"],
                    "/page_id"
                ),
                [id]
            );
        }
        assert_eq!(
            client.ok("search_pages", json!({"query": "filler", "limit": 50}))["results"]
                .as_array()
                .unwrap()
                .len(),
            pages.len()
        );
    }
    println!("{kills} kills, {acknowledged} acknowledged writes, interrupted: {interrupted:?}");
}
