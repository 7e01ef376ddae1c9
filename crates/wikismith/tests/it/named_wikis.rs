//! Naming wikis by flags and files, and what a project's own file may not do.

use serde_json::{Value, json};

use crate::support::{Project, strings};

fn wikis(project: &Project, flags: &[&str]) -> Value {
    serde_json::from_str(&project.run(&[&["wikis", "--json"], flags].concat()).stdout).unwrap()
}

#[test]
fn flags_come_before_the_users_file_and_that_before_the_projects() {
    let project = Project::with_docs(&[
        ("mkdocs.yml", "site_name: x"),
        ("vault/.obsidian/app.json", "{}"),
        ("notes/a.md", ""),
    ]);
    let listed = wikis(&project, &[]);
    assert_eq!(
        [&listed["default"], &listed["wikis"][1]["flavour"], &listed["wikis"][1]["kind"]],
        ["docs", "mkdocs", "folder"]
    );
    project.put(
        "../home/.config/wikismith/config.toml",
        "default = \"mine\"\n[wikis.mine]\nfolder = \"../../../project/vault\"\n",
    );
    assert_eq!(wikis(&project, &[])["default"], "mine");
    let listed = wikis(&project, &["--folder", "n=notes", "--folder", "vault/"]);
    assert_eq!(
        (strings(&listed["wikis"], "/name"), &listed["default"]),
        (vec!["local", "n", "vault", "mine", "docs"], &json!("n"))
    );
    let tools = project.serve_with(&["--toolsets", "pages"]).tools();
    assert_eq!(tools[0]["inputSchema"]["properties"]["wiki"]["description"], "local, mine, docs");
    assert!(project.run(&["wikis", "--folder", "local=notes"]).stderr.contains("reserved"));
}

#[test]
fn a_fault_names_the_file_the_line_and_the_nearest_spelling() {
    let project = Project::with_docs(&[]);
    for (text, place, advice) in [
        ("[wikis.docs]\nfolder = \"docs\"\nflavor = \"hugo\"", ":3:", "\"flavour\"?"),
        ("\n[wikis.docs]\nfoldr = \"docs\"", ":3:", "\"folder\"?"),
        ("[wikis.docs]\nfolder = \"dcos\"", ":2:", "\"docs\"?"),
        ("[wikis.docs]\nfolder = \"docs\"\nflavour = \"mkdoc\"", ":3:", "\"mkdocs\"?"),
        ("default = \"doc\"\n[wikis.docs]\nfolder = \"docs\"", ":1:", "\"docs\"?"),
        ("[wiki.docs]\nfolder = \"docs\"", ":1:", "\"wikis\"?"),
        ("[wikis.docs]\nfolder = docs", ":2:", "TOML"),
    ] {
        project.put("wikismith.toml", text);
        let output = project.run(&["list"]);
        assert!(
            output.code == 1
                && output.stderr.contains(&format!("wikismith.toml{place}"))
                && output.stderr.contains(advice),
            "{output:?}"
        );
    }
    project.put(
        "wikismith.toml",
        "\u{feff}default = \"docs\"\r\n[wikis.docs]\r\nfolder = '.\\docs\\'\r\n",
    );
    assert_eq!(wikis(&project, &[])["default"], "docs");
}

#[cfg(unix)]
#[test]
fn a_projects_file_reaches_nothing_outside_the_project() {
    let project = Project::with_docs(&[
        ("../home/secret.md", "hush"),
        ("../home/.config/wikismith/config.toml", "[wikis.mine]\nfolder = \"../..\""),
    ]);
    std::os::unix::fs::symlink(project.home(), project.root().join("link")).unwrap();
    let absolute = format!("folder = {:?}", project.home());
    for entry in [
        "folder = \"../home\"",
        "folder = \"link\"",
        "folder = \"docs/../../home\"",
        "folder = \"~/\"",
        &absolute,
        "git = \"https://example.invalid/w.git\"",
    ] {
        project.put("wikismith.toml", format!("default = \"out\"\n[wikis.out]\n{entry}"));
        let output = project.run(&["list", "--wiki", "out"]);
        assert!(
            output.code == 1
                && output.stderr.contains("left out")
                && output.stderr.contains("--config"),
            "{output:?}"
        );
        assert_eq!(wikis(&project, &[])["default"], "local");
    }
    project.put("wikismith.toml", "default = \"mine\"\n[wikis.mine]\nfolder = \"docs\"");
    assert_eq!(wikis(&project, &[])["default"], "local");
    assert!(project.run(&["list", "--wiki", "mine"]).stdout.contains("secret"));
}

#[test]
fn what_git_ignores_is_no_page_and_nothing_of_ours_stays_in_the_tree() {
    let project = Project::with_docs(&[
        (".gitignore", "build/\n*.gen.md\n"),
        ("docs/index.md", "okapi"),
        ("docs/build/b.md", "okapi"),
        ("docs/x.gen.md", "okapi"),
        ("docs/kept.gen.md", "okapi"),
        ("docs/api/c.md", "okapi"),
    ]);
    project.put("wikismith.toml", project.text("wikismith.toml") + "ignore = [\"api/**\"]\n");
    for words in ["init -q", "add .", "add --force docs/kept.gen.md", "commit -qm start"] {
        project.git(words);
    }
    let (status, mut client) = (project.git("status --porcelain --ignored"), project.serve());
    assert_eq!(
        strings(&client.ok("list_pages", json!({}))["pages"], "/page_id"),
        ["index", "kept.gen"]
    );
    client.fails("not_found", "get_page", json!({"page_id": "build/b"}));
    client.fails(
        "invalid_argument",
        "create_page",
        json!({"title": "T", "page_id": "build/new", "content": "x"}),
    );
    client.ok("search_pages", json!({"query": "okapi"}));
    assert_eq!(project.run(&["edit", "index", "-s", "(top)", "zebra"]).code, 0);
    drop(client);
    assert_eq!(project.git("status --porcelain --ignored"), format!(" M docs/index.md\n{status}"));
    assert_eq!(project.run(&["list", "--folder", "docs/build"]).stdout, "b  b\n");
}

#[test]
fn working_directory_leads_to_that_projects_own_docs() {
    let [own, other] =
        ["docs/own.md", "docs/other.md"].map(|file| Project::with_docs(&[(file, "")]));
    let listed = own.serve().ok("list_pages", json!({"workingDirectory": other.root()}));
    assert_eq!(strings(&listed["pages"], "/page_id"), ["other"]);
}

#[test]
fn setup_finds_the_docs_and_the_doctor_and_the_hook_know_them() {
    let project = Project::new();
    project.put("guide/book.toml", "[book]");
    project.put("guide/src/SUMMARY.md", "# Summary");
    assert_eq!(project.run(&["setup", "--client", "claude", "--no-local"]).code, 0);
    assert_eq!(
        project.text("wikismith.toml"),
        "default = \"guide\"\n\n[wikis.guide]\nfolder = \"guide/src\"\n"
    );
    let servers =
        serde_json::from_str::<Value>(&project.text(".mcp.json")).unwrap()["mcpServers"].take();
    assert_eq!(
        [&servers["wikismith"]["args"], &servers["rcs_wiki"]],
        [&json!(["serve", "--toolsets", "pages"]), &Value::Null]
    );
    assert!(project.run(&["doctor"]).stdout.contains("read as mdbook"));
    let event = json!({"cwd": project.root()}).to_string();
    let started = (0..20)
        .map(|_| {
            crate::support::run(project.command().args(["hook", "session-start"]), event.as_bytes())
                .stdout
        })
        .find(|output| !output.is_empty());
    assert!(started.unwrap().contains("[Wiki guide: 1 page at "));

    let in_use = Project::with(&[("a.md", "text")]);
    in_use.put("docs/a.md", "text");
    in_use.run(&["setup", "--client", "claude"]);
    assert!(
        !in_use.text("wikismith.toml").contains("default")
            && in_use.text(".mcp.json").contains("rcs_wiki")
    );
}

#[test]
fn an_empty_local_wiki_points_to_the_docs_beside_it() {
    let project = Project::new();
    project.put("docs/a.md", "# A\n\ntext\n");
    let listed = project.serve().ok("list_pages", json!({}));
    assert!(listed["notice"].as_str().unwrap().contains("--folder ./docs"));
}
