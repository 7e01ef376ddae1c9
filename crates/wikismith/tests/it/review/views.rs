//! What the views hold, where that needs no browser.

use serde_json::json;
use wikismith_testkit::review::Reviewer;

use super::start;
use crate::support::Project;

fn edit(project: &Project, page: &str, old: &str, new: &str, flags: &[&str]) -> serde_json::Value {
    let words = ["--json", "edit", page, "-s", "(top)", "--old-text", old, new, "-m", new];
    let output = project.run(&[&words, flags].concat());
    assert_eq!(output.code, 0, "{output:?}");
    output.stdout.parse().unwrap()
}

#[test]
fn an_undo_blames_the_change_that_overlaps_and_no_other() {
    let blamed = |project: &Project, changes: &[&str]| {
        let output = project.run(&[&["--json", "undo"], changes].concat());
        let failure: serde_json::Value =
            format!("{}{}", output.stdout, output.stderr).parse().unwrap();
        failure
            .to_string()
            .split("conflicts_with\":\"")
            .nth(1)
            .map(|rest| rest.split('-').next().unwrap().to_owned())
    };
    let new = || Project::with_docs(&[("docs/a.md", "one\n\nx\n\ntwo\n\ny\n\nthree\n")]);
    let change = |project: &Project, old, new| drop(edit(project, "a", old, new, &[]));

    // A person's edit is in the way, and a later change only has it in its text.
    let project = new();
    change(&project, "one", "1");
    project.put("docs/a.md", project.text("docs/a.md").replace('1', "by hand"));
    change(&project, "three", "3");
    assert_eq!(blamed(&project, &["1"]), None);

    // The first change to overlap has been undone since.
    let project = new();
    change(&project, "one", "1");
    change(&project, "1", "first");
    assert_eq!(project.run(&["undo", "2"]).code, 0);
    change(&project, "three", "3");
    change(&project, "1", "second");
    assert_eq!(blamed(&project, &["1"]).as_deref(), Some("5"));

    // One that overlaps is undone along with it.
    let project = new();
    change(&project, "one\n\nx\n\ntwo", "1\n\nx\n\n2");
    change(&project, "1", "first");
    change(&project, "three", "3");
    change(&project, "2", "second");
    assert_eq!(blamed(&project, &["1", "2"]).as_deref(), Some("4"));
}

#[test]
fn a_proposal_is_warned_of_just_those_that_it_would_make_stale() {
    let project = Project::with_docs(&[
        ("docs/a.md", "one\n\nx\n\ntwo\n"),
        ("docs/b.md", "text\n"),
        ("docs/c.md", "text\n"),
    ]);
    let careful = ["--require-approval"];
    let id = |reply: serde_json::Value| reply["proposal"].as_str().unwrap().to_owned();
    let first = id(edit(&project, "a", "one", "see [b](b.md)", &careful));
    for (page, old, new) in
        [("a", "one", "same line"), ("a", "two", "other line"), ("c", "text", "other page")]
    {
        edit(&project, page, old, new, &careful);
    }
    let moved = project.run(&["move", "b", "--to", "d", "--require-approval"]);
    assert_eq!(moved.code, 0, "{moved:?}");
    let (served, person) = start(&project, &[]);
    let shown = person.page(&format!("proposal?id={first}"));
    let warned = ["same line", "other line", "other page", "Move b to d"]
        .map(|name| shown.contains(&format!(">{name}</a>")));
    assert_eq!(warned, [true, false, false, true]);

    // The warning comes true.
    person.submit(&shown, "Approve");
    let open = served.ok("list_changes", json!({"proposals": true}));
    let mut open = crate::support::strings(&open["changes"], "/proposal");
    open.reverse();
    let is_stale = |id: &&str| person.page(&format!("proposal?id={id}")).contains("has gone stale");
    assert_eq!(open[1..].iter().map(is_stale).collect::<Vec<_>>(), warned);
}

#[test]
fn a_saved_move_shows_what_it_has_left_and_its_page_is_found_in_both_folders() {
    let project = Project::with_docs(&[
        ("docs/old/a.md", "text\n"),
        ("docs/b.md", "[a](old/a.md)\n"),
        ("docs/c.md", "[b](b.md)\n"),
    ]);
    project.put("build.sh", "cat docs/old/a.md\n");
    project.git("init -q");
    edit(&project, "old/a", "text", "before the move", &["--author", "Ann Lee"]);
    project.run(&["move", "old/a", "--to", "new/a"]);
    project.run(&["delete", "b"]);
    let (_served, person) = start(&project, &[]);
    let moved = person.page("change?id=2");
    assert!(
        moved.contains("moved from old/a")
            && moved.contains("Only its place")
            && moved.contains("<li>build.sh, line 1"),
        "{moved}"
    );
    let deleted = person.page("change?id=3");
    assert!(
        deleted.contains(">deleted<") && deleted.contains("c, line 1, links to <code>b.md"),
        "{deleted}"
    );
    for filter in ["space=old", "space=new", "space=new/a"] {
        let list = person.page(&format!("changes?{filter}"));
        assert!(list.contains("before the move") && list.contains("Move "), "{filter}: {list}");
    }
    let list = person.page("changes?author=n+le");
    assert!(list.contains("before the move") && !list.contains("Move "));

    for (page, newest, tag) in
        [("new/a", "Move", ">moved from old/a<"), ("b", "Delete", ">deleted<")]
    {
        let history = person.page(&format!("history?id={page}"));
        let at = history.find(&format!("\">{newest}")).unwrap();
        let compared =
            person.page(&Reviewer::link(&history, history[at + 2..].split('<').next().unwrap()));
        assert!(compared.contains(tag) && !compared.contains("same"), "{compared}");
    }
}

#[test]
fn a_large_diff_can_be_read_to_its_end() {
    let pages: Vec<(String, String)> = (0..30)
        .map(|n| (format!("docs/p{n:02}.md"), "Acme\n".repeat(if n == 0 { 1_500 } else { 1 })))
        .collect();
    let project = Project::with_docs(
        &pages.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>(),
    );
    let (served, person) = start(&project, &[]);
    let mut rename = json!({"old_text": "Acme", "new_text": "Zenith"});
    rename["expected_version"] = served.ok("replace_in_pages", rename.clone())["version"].take();
    served.ok("replace_in_pages", rename);
    let mut parts = vec![person.page("change?id=1")];
    while let Some(last) = parts.last().filter(|last| last.contains("Next part")) {
        parts.push(person.page(&Reviewer::link(last, "Next part")));
    }
    assert!(parts.len() == 3 && parts.iter().all(|part| part.contains(">p29</a>")));
    let count = |mark| parts.iter().map(|part| part.matches(mark).count()).sum::<usize>();
    assert_eq!([count("<del>Acme</del>"), count("<ins>Zenith</ins>")], [1_529; 2]);
}

#[test]
fn a_shared_server_shows_no_more_of_another_folder_than_a_proposal_changes() {
    let project = Project::with_docs(&[("docs/a.md", "[code](../secret.rs)\n")]);
    project.put("notes/b.md", "one\n");
    project.put("notes/hush.md", "hush\n");
    project.put("secret.rs", "hush\n");
    let proposal = edit(&project, "b", "one", "two", &["--folder", "notes", "--require-approval"])
        ["proposal"]
        .take();
    let (_served, person) = start(&project, &[]);
    let id = proposal.as_str().unwrap();
    let done = person.submit(&person.page(&format!("proposal?id={id}")), "Approve");
    assert!(
        person.page(&Reviewer::link(&done, "See or undo the change")).contains("<ins>two</ins>")
    );
    assert!(!person.page(&format!("pages?wiki=notes&via={id}")).contains("hush"));
    for view in [&format!("page?wiki=notes&via={id}&id=hush"), "file?path=../secret.rs"] {
        assert!(person.get(view).send().unwrap().status().is_client_error(), "{view}");
    }
}

#[test]
fn a_link_within_a_page_is_none_to_the_index_of_its_folder() {
    let project = Project::with_docs(&[
        ("docs/README.md", "# Home\n"),
        ("docs/a.md", "# Apart\n\n[top](#apart)\n"),
    ]);
    let (_served, person) = start(&project, &[]);
    assert!(!person.page("page?id=README").contains("Apart"));
}

#[test]
fn a_change_is_warned_only_of_the_links_that_it_has_broken() {
    let page = "word [a][x] [b](b.md#gone)\n\n[x]: b.md\n\n[x]: b.md\n";
    let project = Project::with_docs(&[
        ("mkdocs.yml", "site_name: a"),
        ("docs/a.md", page),
        ("docs/b.md", "# B\n"),
    ]);
    // Of two definitions with one label, the one that does not count is no link.
    assert!(edit(&project, "a", "word", "[new](b.md)", &[])["link_warnings"].is_null());
    project.run(&["move", "b", "--to", "c"]);
    edit(&project, "a", "[new]", "[lost](lost.md) [new]", &[]);
    let (_served, person) = start(&project, &[]);
    let warns = [1, 2, 3].map(|id| person.page(&format!("change?id={id}")).contains("to look at"));
    assert_eq!(warns, [false, false, true]);
}

#[test]
fn a_replacement_is_a_rival_only_where_it_would_do_otherwise() {
    let project =
        Project::with_docs(&[("docs/a.md", "Acme\n\nx\n\nother\n"), ("docs/b.md", "text\n")]);
    let careful = ["--require-approval"];
    let ids = [("a", "other", "beside it"), ("b", "text", "more of Acme")]
        .map(|(page, old, new)| edit(&project, page, old, new, &careful)["proposal"].take());
    assert_eq!(project.run(&["replace", "Acme", "Zenith", "--yes", "--require-approval"]).code, 0);
    let (_served, person) = start(&project, &[]);
    let warns = ids.map(|id| {
        person
            .page(&format!("proposal?id={}", id.as_str().unwrap()))
            .contains("other proposal stale")
    });
    assert_eq!(warns, [false, true]);
}

#[test]
fn nothing_is_decided_or_written_on_an_empty_mount_point() {
    let project = Project::with_docs(&[("docs/a.md", "one\n")]);
    edit(&project, "a", "one", "two", &[]);
    let (served, person) = start(&project, &["--require-approval"]);
    let ids = [
        edit(&project, "a", "two", "three", &["--require-approval"])["proposal"].take(),
        served.ok("create_page", json!({"title": "New", "content": "text"}))["proposal"].take(),
    ];
    let approve = || {
        ids.each_ref()
            .map(|id| person.send("approve", &[("id", id.as_str().unwrap())]).status().as_u16())
    };
    let [docs, away] = ["docs", "away"].map(|name| project.root().join(name));
    std::fs::rename(&docs, &away).unwrap();
    std::fs::create_dir(&docs).unwrap();
    assert_eq!(approve(), [503; 2]);
    std::fs::remove_dir(&docs).unwrap();
    std::fs::rename(&away, &docs).unwrap();
    // Sent once more, the same decision is still a success.
    assert_eq!([approve(), approve()], [[303; 2]; 2]);
    assert!(project.text("docs/a.md") == "three\n" && docs.join("new.md").exists());
}

#[test]
fn an_undo_names_all_that_is_in_its_way_and_a_reviewers_own_sitting_is_undone_once() {
    let project = Project::with_docs(&[("docs/a.md", "n 0\n")]);
    let (_served, person) = start(&project, &["--author", "ann"]);
    for n in 0..3 {
        edit(&project, "a", &format!("n {n}"), &format!("n {}", n + 1), &["--author", "ann"]);
    }
    let together = Reviewer::link(&person.page("undo?change=1"), "undo them as well");
    assert!(person.page(&together).contains("Undo 3 changes?"));
    let preview = person.page(&Reviewer::link(&person.page("changes"), "Undo all…"));
    assert!(person.submit(&preview, "Confirm").contains("Saved."));
    assert!(person.submit(&preview, "Confirm").contains("Undone already"));
    assert_eq!(project.text("docs/a.md"), "n 0\n");
}

#[test]
fn a_shared_server_shows_a_picture_beside_the_wiki_only_if_a_page_does() {
    let project = Project::with_docs(&[
        ("docs/a.md", "![a](../shown.png)\n"),
        ("shown.png", "png"),
        ("private.png", "png"),
    ]);
    let (_served, person) = start(&project, &[]);
    let status = |name| person.get(&format!("file?path=../{name}.png")).send().unwrap().status();
    assert_eq!([status("shown"), status("private")], [200, 404]);
}
