//! The hook at the end of a turn.

use serde_json::{Value, json};

use super::{change, commit, project_with, rename_option};
use crate::support::{Project, run};

fn stop(project: &Project, flags: &[&str], event: &Value) -> Option<Value> {
    let mut command = project.command();
    let output = run(
        command.current_dir(project.home()).args(["hook", "stop"]).args(flags),
        event.to_string().as_bytes(),
    );
    assert_eq!((output.code, &*output.stderr), (0, ""));
    (!output.stdout.is_empty()).then(|| output.stdout.parse().unwrap())
}

fn reminder(project: &Project) -> Option<String> {
    let event = json!({"cwd": project.root().join("src"), "transcript_path": project.home().join("transcript"), "stop_hook_active": false});
    Some(stop(project, &[], &event)?["reason"].as_str().unwrap().to_owned())
}

#[test]
fn the_agent_hears_of_each_section_and_change_once() {
    let project = project_with(&[("README.md", "# Tool\n\nSet `max_retries`.\n")]);
    assert_eq!(reminder(&project), None);
    rename_option(&project);
    change(&project, "docs/guide.md", "max-retries", "most-attempts");
    assert_eq!(
        stop(&project, &[], &json!({"cwd": project.root(), "stop_hook_active": true})),
        None
    );
    let text = reminder(&project).unwrap();
    assert!(
        text.contains("page options, section retries: max_retries removed in src/client.py"),
        "{text}"
    );
    assert!(text.matches("README.md").count() == 1 && !text.contains("guide"), "{text}");
    assert_eq!(reminder(&project), None);
    change(&project, "src/client.py", "CONNECT_TIMEOUT", "PATIENCE");
    let text = reminder(&project).unwrap();
    assert!(text.contains("section waiting") && !text.contains("section retries"), "{text}");
}

#[test]
fn it_has_ten_lines_at_most_and_sees_what_the_conversation_has_committed() {
    let many: String = (0..30).map(|n| format!("## Part {n}\n\nSet `max_retries`.\n\n")).collect();
    let project = project_with(&[("docs/many.md", &many)]);
    std::fs::write(
        project.home().join("transcript"),
        json!({"timestamp": jiff::Timestamp::now()}).to_string(),
    )
    .unwrap();
    // A commit's date has whole seconds.
    std::thread::sleep(std::time::Duration::from_secs(1));
    rename_option(&project);
    commit(&project, "rename");
    let text = reminder(&project).unwrap();
    assert!(text.lines().count() == 10 && text.contains("32 sections"), "{text}");
    assert_eq!(reminder(&project), None);
}

#[test]
fn it_is_silent_outside_git_and_where_it_could_not_remember() {
    assert_eq!(reminder(&Project::with_docs(&[("docs/a.md", "# A\n"), ("src/a.py", "")])), None);
    let project = project_with(&[]);
    rename_option(&project);
    std::fs::write(project.home().join("file"), "").unwrap();
    let mut command = project.command();
    assert_eq!(
        run(
            command.env("XDG_STATE_HOME", project.home().join("file")).args(["hook", "stop"]),
            b"{}"
        )
        .stdout,
        ""
    );
}

#[test]
fn each_client_gets_the_hook_and_the_answer_in_its_own_form() {
    let project = project_with(&[]);
    rename_option(&project);
    let usual = json!({"cwd": project.root()});
    let cursor = |count| json!({"workspace_roots": [project.root()], "status": "completed", "loop_count": count});
    assert_eq!(stop(&project, &["--client", "cursor"], &cursor(1)), None);
    for (client, file, handler, timeout, event, (decision, text)) in [
        (
            "claude",
            ".claude/settings.json",
            "/Stop/0/hooks/0",
            3,
            &usual,
            (Some("block"), "/reason"),
        ),
        (
            "gemini",
            ".gemini/settings.json",
            "/AfterAgent/0/hooks/0",
            3_000,
            &usual,
            (Some("deny"), "/reason"),
        ),
        ("cursor", ".cursor/hooks.json", "/stop/0", 3, &cursor(0), (None, "/followup_message")),
        (
            "vscode",
            ".github/hooks/wikismith.json",
            "/Stop/0",
            3,
            &usual,
            (None, "/hookSpecificOutput/reason"),
        ),
    ] {
        let before = project.files();
        let setup = |flags: &[&str]| {
            assert_eq!(project.run(&[&["setup", "--client", client], flags].concat()).code, 0)
        };
        let handler = || {
            let hooks: Value =
                std::fs::read_to_string(project.root().join(file)).ok()?.parse().unwrap();
            hooks["hooks"].pointer(handler).cloned()
        };
        setup(&[]);
        assert_eq!(handler(), None);
        setup(&["--remind"]);
        setup(&[]);
        let installed = handler().unwrap();
        assert_eq!(installed["timeout"], timeout);
        let flags = Vec::from_iter(
            installed["command"]
                .as_str()
                .unwrap()
                .strip_prefix("wikismith hook stop")
                .unwrap()
                .split_whitespace(),
        );
        let answer = stop(&project, &flags, event).unwrap();
        assert_eq!(answer["decision"].as_str(), decision);
        assert!(answer.pointer(text).unwrap().as_str().unwrap().contains("section retries"));
        setup(&["--no-remind"]);
        assert_eq!(handler(), None);
        setup(&["--remind"]);
        setup(&["--remove"]);
        assert_eq!(
            Vec::from_iter(project.files().keys()),
            Vec::from_iter(before.keys()),
            "{client}"
        );
    }
}
