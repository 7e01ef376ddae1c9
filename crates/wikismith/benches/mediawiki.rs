//! A section read and an edit on a real MediaWiki, beside a bare read and a bare save by its API.
#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use serde_json::json;
use wikismith_testkit::gitea::{Fault, Proxy};
use wikismith_testkit::mcp::Client;
use wikismith_testkit::mediawiki::MediaWiki;

const ROUNDS: usize = 31;

fn serve(wiki: &MediaWiki, url: &str, home: &std::path::Path) -> Client {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wikismith"));
    command.env_clear().env("HOME", home).current_dir(home).envs(wiki.env());
    Client::start(command.env("MEDIAWIKI_URL", url).arg("serve"))
}

/// Calls `between` after the read, and again after the edit.
fn read_and_edit(client: &mut Client, round: usize, mut between: impl FnMut()) {
    let read = client.ok("get_page", json!({"page_id": "Ours", "section": "Part 10"}));
    between();
    let edit = json!({"page_id": "Ours", "section_anchor": "Part 10", "operation": "append",
        "new_text": format!("Line {round}."), "expected_version": read["section_version"]});
    client.ok("apply_edit", edit);
    between();
}

fn main() {
    let Some(wiki) = MediaWiki::start() else { return };
    let home = tempfile::tempdir().unwrap();
    // A template call makes each edit ask the wiki what it would change, as on most real pages.
    let part =
        |number| format!("== Part {number} ==\n{{{{Note}}}} {}\n\n", "Some words. ".repeat(80));
    let text: String = (0..20).map(part).collect();
    for (title, text) in [("Template:Note", "Note:"), ("Ours", &text), ("Bare", &text)] {
        wiki.save(title, text);
    }

    let mut client = serve(&wiki, &wiki.url(), home.path());
    let mut times: [Vec<f64>; 4] = Default::default();
    for round in 0..ROUNDS {
        let (mut started, mut columns) = (Instant::now(), times.iter_mut());
        let mut lap = || {
            columns.next().unwrap().push(started.elapsed().as_secs_f64() * 1e3);
            // PHP finishes a save's work after it has answered, which would delay the next request.
            wiki.api(&[("action", "query")]);
            started = Instant::now();
        };
        read_and_edit(&mut client, round, &mut lap);
        wiki.api(&[
            ("action", "query"),
            ("titles", "Bare"),
            ("prop", "revisions"),
            ("rvprop", "ids|content"),
            ("rvslots", "main"),
        ]);
        lap();
        wiki.save("Bare", &format!("{text}Line {round}."));
        lap();
    }
    let [read, edit, bare_read, bare_save] = times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    });

    let requests = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&requests);
    let proxy = Proxy::before(wiki.host(), move |_, _| {
        counted.fetch_add(1, Ordering::SeqCst);
        Fault::None
    });
    let (mut client, mut counts) =
        (serve(&wiki, &wiki.url_behind(&proxy.url), home.path()), Vec::new());
    for round in ROUNDS..ROUNDS + 2 {
        read_and_edit(&mut client, round, || counts.push(requests.swap(0, Ordering::SeqCst)));
    }
    println!(
        "Read: {read:.1} ms in {} requests; bare {bare_read:.1} ms; {:.2} times",
        counts[2],
        read / bare_read
    );
    println!(
        "Edit: {edit:.1} ms in {} requests; bare {bare_save:.1} ms; {:.2} times",
        counts[3],
        edit / bare_save
    );
    println!(
        "The first read takes {} requests with the login, and the first edit {}",
        counts[0], counts[1]
    );
}
