//! `setup` and `doctor`, in a scratch project with a scratch home.

mod given_files;

use std::path::Path;

use serde_json::json;

use crate::support::{BINARY, Output, Project, files_in, run};

const CLIENTS: [(&str, &str); 5] = [
    ("codex", ".codex/config.toml"),
    ("claude", ".mcp.json"),
    ("vscode", ".vscode/mcp.json"),
    ("cursor", ".cursor/mcp.json"),
    ("gemini", ".gemini/settings.json"),
];
const HOOKS: &str = "{\r\n    \"hooks\": {\r\n        \"SessionStart\": [\r\n            {\"hooks\": [{\"type\": \"command\", \"command\": \"mine\"}]} // mine\r\n        ]\r\n    }\r\n}";

fn put(folder: &Path, file: &str, text: &str) {
    std::fs::create_dir_all(folder.join(file).parent().unwrap()).unwrap();
    std::fs::write(folder.join(file), text).unwrap();
}

/// With nothing on PATH but Wikismith, so that no real client is found.
fn wikismith(project: &Project, arguments: &[&str], variables: &[(&str, &str)]) -> Output {
    run(
        project
            .command()
            .env("PATH", Path::new(BINARY).parent().unwrap())
            .args(arguments)
            .envs(variables.iter().copied()),
        b"",
    )
}

/// Every file, with CR and BOM made visible and without the skill's long text.
fn shown(folder: &Path) -> String {
    let show = |(path, bytes): (std::path::PathBuf, Vec<u8>)| {
        let text = String::from_utf8(bytes)
            .unwrap()
            .replace('\r', "␍")
            .replace('\u{feff}', "<BOM>")
            .replace(BINARY, "<BINARY>");
        format!(
            "==> {}\n{}\n",
            path.display(),
            if path.ends_with("SKILL.md") { "…" } else { &text }
        )
    };
    files_in(folder).into_iter().map(show).collect()
}

/// Sets up twice and removes again. Returns what is left.
#[track_caller]
fn check(
    name: &str,
    project: &Project,
    folder: &Path,
    flags: &[&str],
    variables: &[(&str, &str)],
) -> String {
    let setup = |more: &[&str]| {
        let output = wikismith(project, &[&["setup"], flags, more].concat(), variables);
        assert_eq!(output.code, 0, "{output:?}");
        shown(folder)
    };
    let before = shown(folder);
    assert_eq!(setup(&["--dry-run"]), before);
    let first = setup(&[]);
    insta::assert_snapshot!(name, first);
    assert_eq!(setup(&[]), first);
    setup(&["--remove"])
}

fn entry_of(client: &str, name: &str, command: &str, argument: &str) -> String {
    match client {
        "codex" => format!(
            "# mine\r\nmodel   = 'x'\r\n\r\n[mcp_servers.{name}] # why\r\ncommand = \"{command}\"\r\nargs = [\"{argument}\"]\r\n\r\n[z]\r\n# a = 1"
        ),
        _ => format!(
            "\u{feff}// mine\r\n{{\r\n\t\"{}\": {{\r\n\t\t\"{name}\": {{ \"command\": \"{command}\", \"args\": [\"{argument}\"] }}, /* why */\r\n\t}},\r\n\t\"z\" : 1\r\n}}",
            if client == "vscode" { "servers" } else { "mcpServers" }
        ),
    }
}

#[test]
fn from_nothing() {
    for (client, _) in CLIENTS {
        let project = Project::new();
        assert_eq!(
            check(
                &format!("{client}_from_nothing"),
                &project,
                &project.root(),
                &["--client", client],
                &[]
            ),
            ""
        );
        assert_eq!(std::fs::read_dir(project.root()).unwrap().count(), 1);
    }
}

#[test]
fn over_a_hand_edited_file_with_remote_wikis() {
    let variables = [("FORGEJO_URL", "http://127.0.0.1:9"), ("FORGEJO_ACCESS_TOKEN", "s3cret")];
    for (client, file) in CLIENTS {
        let project = Project::new();
        put(&project.root(), file, &entry_of(client, "other", "npx", "other"));
        for (_, hooks) in [("codex", ".codex/hooks.json"), ("claude", ".claude/settings.json")]
            .iter()
            .filter(|(owner, _)| *owner == client)
        {
            put(&project.root(), hooks, HOOKS);
        }
        let before = shown(&project.root());
        assert_eq!(
            check(&format!("{client}_hand_edited"), &project, &project.root(), &[], &variables),
            before
        );
    }
}

#[test]
fn over_the_old_entry_of_rcs() {
    for (client, file) in CLIENTS {
        let project = Project::new();
        put(
            &project.root(),
            file,
            &entry_of(client, "rcs_wiki", "node", "/opt/rcs/dist/mcp/wiki-server.js"),
        );
        let left = check(
            &format!("{client}_over_rcs"),
            &project,
            &project.root(),
            &["--client", client],
            &[],
        );
        assert!(left.contains("mine") && !left.contains("wiki"), "{left}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn for_a_user() {
    let project = Project::new();
    let flags = ["--scope", "user", "--client", "codex,claude,vscode,cursor,gemini"];
    assert_eq!(check("user", &project, &project.home(), &flags, &[]), "");
    assert!(project.files().is_empty());
}

#[test]
fn what_is_broken_or_the_users_own_is_left_alone() {
    let project = Project::new();
    let files = [
        (".codex/config.toml", "a = \n"),
        (".mcp.json", "{\"a\" 1}"),
        (".claude/settings.json", "{\"hooks\": []}"),
        (".claude/skills/wiki/SKILL.md", "mine"),
    ];
    files.iter().for_each(|(file, text)| put(&project.root(), file, text));
    let output = wikismith(&project, &["setup"], &[]);
    assert!(
        output.code == 1
            && output.stdout.matches("was left alone").count() == 3
            && output.stdout.contains("line 1"),
        "{output:?}"
    );
    wikismith(&project, &["setup", "--remove"], &[]);
    assert!(
        files.iter().all(|(file, text)| std::fs::read_to_string(project.root().join(file))
            .unwrap()
            == *text)
    );
    assert_eq!(project.files().len(), files.len());
}

#[test]
fn the_users_additions_to_our_entry_stay() {
    let project = Project::new();
    let entry = "[mcp_servers]\nrcs_wiki = { command = \"wikismith\", args = [\"serve\", \"--toolsets\", \"local\", \"--read-only\"] }\n";
    put(&project.root(), ".codex/config.toml", entry);
    let config = |arguments: &[&str]| {
        wikismith(&project, arguments, &[]);
        std::fs::read_to_string(project.root().join(".codex/config.toml")).unwrap()
    };
    assert_eq!(config(&["setup"]), entry.replace("] }", "], enabled = true }"));
    assert_eq!(config(&["setup", "--remove"]), "[mcp_servers]\n");
}

#[test]
fn setup_says_whether_git_tracks_the_wiki() {
    let project = Project::with(&[("a.md", "text")]);
    let git = |words: &[&str]| assert_eq!(run(project.program("git").args(words), b"").code, 0);
    let says = |words: &str| {
        assert!(
            project.run(&["setup", "--client", "cursor", "--dry-run"]).stdout.contains(words),
            "{words}"
        )
    };
    git(&["init"]);
    says("does not track");
    git(&["add", "."]);
    says("Git tracks");
    put(&project.root(), ".rcs/.gitignore", "wiki/\n");
    says(".rcs/.gitignore:1:wiki/");
}

#[test]
fn doctor_names_each_problem_with_its_fix_and_writes_nothing() {
    let project = Project::with(&[("a.md", "text")]);
    wikismith(&project, &["setup", "--client", "claude"], &[]);
    let healthy = wikismith(&project, &["doctor"], &[]);
    assert!(
        healthy.code == 0 && healthy.stdout.contains("rcs_wiki is registered in .mcp.json"),
        "{healthy:?}"
    );
    wikismith(&project, &["setup", "--client", "codex"], &[]);
    std::fs::remove_file(project.root().join(".claude/settings.json")).unwrap();
    let report: serde_json::Value =
        wikismith(&project, &["doctor", "--json"], &[("XWIKI_URL", "http://127.0.0.1:9")])
            .stdout
            .parse()
            .unwrap();
    let problems =
        report["lines"].as_array().unwrap().iter().filter(|line| line["fix"].is_string());
    assert_eq!(
        problems.map(|line| line["subject"].as_str().unwrap()).collect::<Vec<_>>(),
        ["XWiki", "Codex", "Claude Code"]
    );
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 1);
}

#[test]
fn completions_and_the_man_page_know_every_command() {
    let project = Project::new();
    for arguments in [&["completions", "bash"][..], &["completions", "zsh"], &["man"]] {
        let text = project.run(arguments).stdout;
        assert!(
            ["restore", "doctor", "subsections"].iter().all(|word| text.contains(word)),
            "{arguments:?}"
        );
    }
}

#[test]
fn limits_given_to_setup_reach_the_server_and_the_hooks() {
    let project = Project::new();
    wikismith(
        &project,
        &["setup", "--client", "claude", "--read-only", "--only-pages", "local:a/*"],
        &[],
    );
    let files = shown(&project.root());
    assert_eq!([files.matches("--read-only").count(), files.matches("local:a/*").count()], [4, 4]);
}

#[test]
fn setup_keeps_a_users_own_hook_and_writes_where_each_client_reads() {
    let project = Project::new();
    let own = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo hi && wikismith hook session-start"}]}]}});
    project.put(".claude/settings.json", own.to_string());
    for flags in [&[][..], &["--remove"]] {
        project.run(&[&["setup", "--client", "claude"], flags].concat());
    }
    assert_eq!(project.text(".claude/settings.json"), own.to_string());

    let mut setup = project.command();
    setup
        .env("CLAUDE_CONFIG_DIR", project.home().join(".claude"))
        .env("GEMINI_CLI_HOME", project.home().join("g"));
    run(
        setup.args([
            "setup",
            "--scope",
            "user",
            "--remote",
            "--client",
            "claude,gemini,vscode,codex",
        ]),
        b"",
    );
    let files = crate::support::files_in(&project.home());
    let text = |ending: &str| {
        files
            .iter()
            .find(|(path, _)| path.ends_with(ending))
            .map(|(_, bytes)| String::from_utf8_lossy(bytes))
            .unwrap()
    };
    assert!(
        text(".claude/.claude.json").contains("rcs_wiki")
            && text("g/.gemini/settings.json").contains("rcs-wiki")
    );
    assert!(text("User/mcp.json").contains("${workspaceFolder}"));
    assert!(
        ["HTTPS_PROXY", "NO_PROXY", "XDG_STATE_HOME"]
            .iter()
            .all(|name| text(".codex/config.toml").contains(name))
    );
}
