//! `--env-file` and `--ca-file`, and secrets on their way through a client.

use std::path::Path;

use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;
use wikismith_testkit::tunnel::SelfSigned;
use wikismith_testkit::xwiki::{PASSWORD, XWiki};

use super::wikismith;
use crate::support::{Project, run, strings};

const SECRET: &str = "XWIKI_MCP_SERVICE_PASSWORD";
const GEMINI: &str = ".gemini/settings.json";

fn entry(file: &Path) -> Value {
    std::fs::read_to_string(file).unwrap().parse::<Value>().unwrap()["mcpServers"]["wikismith"]
        .take()
}

/// The lines that name the server and its account.
fn account(xwiki: &XWiki) -> String {
    format!("XWIKI_URL={}\nXWIKI_MCP_SERVICE_USER=Service\n", xwiki.url())
}

#[test]
fn the_server_finds_both_files_from_any_folder() {
    let xwiki = XWiki::start();
    xwiki.wiki().save("Main.Home", "text");
    for scope in ["project", "user"] {
        let project = Project::new();
        project.put("my settings/.env", format!("{}{SECRET}={PASSWORD}\n", account(&xwiki)));
        project.put("src/.env", "XWIKI_URL=another\n");
        let setup = |more: &[&str]| {
            let own =
                ["setup", "--client", "claude", "--scope", scope, "--env-file", "my settings/.env"];
            let output = wikismith(&project, &[&own, more].concat(), &[]);
            assert_eq!(output.code, 0, "{output:?}");
            let (folder, file, start) = match scope {
                "project" => (project.root(), ".mcp.json", project.root().join("src")),
                _ => (project.home(), ".claude.json", project.home()),
            };
            let entry = entry(&folder.join(file));
            assert!(
                !entry.to_string().contains(PASSWORD) && entry["env"][SECRET].is_null(),
                "{entry}"
            );
            let hooks = std::fs::read_to_string(folder.join(".claude/settings.json")).unwrap();
            assert_eq!(hooks.matches("my settings/.env").count(), 3);
            // The client gives a blank for each variable of the entry that it does not have.
            let mut server = project.command();
            server.current_dir(start).env(SECRET, "").args(strings(&entry["args"], ""));
            server
        };
        assert_eq!(Client::start(&mut setup(&[])).ok("list_pages", json!({}))["total_count"], 1);

        project.put("company.pem", SelfSigned::new("localhost", true, 2099).pem);
        let mut server = setup(&["--ca-file", "src/../company.pem"]);
        project.put("company.pem", "");
        let output = run(&mut server, b"");
        assert!(output.stderr.contains("company.pem has no usable certificate"), "{output:?}");
    }
}

#[test]
fn a_file_that_a_client_could_not_find_or_use_is_refused() {
    let project = Project::new();
    let outside = project.home().join("company.pem");
    std::fs::write(&outside, "").unwrap();
    project.put("$HOME.pem", "");
    project.put("empty.pem", "");
    let outside = outside.to_str().unwrap();
    for (path, cause) in [
        (outside, "--scope user"),
        ("none.pem", "Cannot find"),
        ("$HOME.pem", "`$`"),
        ("empty.pem", "no usable certificate"),
    ] {
        let output = wikismith(&project, &["setup", "--client", "claude", "--ca-file", path], &[]);
        assert!(output.code == 1 && output.stderr.contains(cause), "{output:?}");
    }
    assert_eq!(project.files().len(), 2);
    // A variable may be meant for all of the user's commands, so it stops nothing.
    let output =
        wikismith(&project, &["setup", "--client", "claude"], &[("WIKISMITH_CA_FILE", outside)]);
    assert!(output.code == 0 && output.stdout.contains("cannot pass on --ca-file"), "{output:?}");
}

#[test]
fn a_password_that_gemini_would_cut_is_reported_and_then_goes_by_the_file() {
    let project = Project::new();
    let variables = [("XWIKI_URL", "http://127.0.0.1:9"), (SECRET, "pa$word1")];
    let unknown = wikismith(&project, &["setup", "--client", "gemini"], &variables[..1]);
    assert!(unknown.code == 0 && unknown.stdout.contains("--env-file"), "{unknown:?}");
    let cut = wikismith(&project, &["setup", "--client", "gemini"], &variables);
    assert!(cut.code == 1 && cut.stdout.contains(&format!("cut {SECRET}")), "{cut:?}");
    assert!(cut.stdout.contains("--env-file") && !cut.stdout.contains("word1"), "{cut:?}");
    assert_eq!(entry(&project.root().join(GEMINI))["env"][SECRET], format!("${SECRET}"));

    project.put(".env", format!("{SECRET}=pa$word1\n"));
    let whole =
        wikismith(&project, &["setup", "--client", "gemini", "--env-file", ".env"], &variables);
    assert!(whole.code == 0 && !whole.stdout.contains("`$`"), "{whole:?}");
    let entry = entry(&project.root().join(GEMINI));
    assert!(strings(&entry["args"], "").ends_with(&["--env-file", "{root}/.env"]), "{entry}");
    assert_eq!(
        [&entry["env"][SECRET], &entry["env"]["XWIKI_URL"]],
        [&Value::Null, &json!("$XWIKI_URL")]
    );
}

#[test]
fn a_value_in_the_file_arrives_whole() {
    let project = Project::with(&[("a.md", "text")]);
    for (number, author) in ["pa$word1", r#"a\b "c" $d"#, "it's"].into_iter().enumerate() {
        let quote = if author.contains('\'') { '"' } else { '\'' };
        project.put(".env", format!("WIKISMITH_AUTHOR={quote}{author}{quote}\n"));
        let mut client = Client::start(project.command().args([
            "serve",
            "--toolsets",
            "pages",
            "--env-file",
            "{root}/.env",
        ]));
        client.ok("create_page", json!({"title": format!("Page {number}"), "content": "x"}));
        assert_eq!(client.ok("list_changes", json!({}))["changes"][0]["author"], author);
    }
}
