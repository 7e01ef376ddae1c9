//! The lifecycle hooks.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Project, run};

/// The context that a hook adds.
fn hook(project: &Project, name: &str, prompt: &str) -> Option<String> {
    let event = json!({"session_id": "0000-a1b2c3d4", "transcript_path": project.home().join("transcript"), "cwd": project.root(), "prompt": prompt});
    let output = run(
        project.command().current_dir(project.home()).args(["hook", name]),
        event.to_string().as_bytes(),
    );
    assert_eq!(output.code, 0);
    (!output.stdout.is_empty()).then(|| {
        output.stdout.parse::<Value>().unwrap()["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .unwrap()
            .to_owned()
    })
}

/// The pauses keep the conversation's start apart from other changes on a coarse file clock.
fn begin(project: &Project) {
    std::thread::sleep(Duration::from_millis(20));
    let line = json!({"timestamp": jiff::Timestamp::now(), "text": "private words"});
    std::fs::write(project.home().join("new"), line.to_string()).unwrap();
    std::fs::rename(project.home().join("new"), project.home().join("transcript")).unwrap();
    std::thread::sleep(Duration::from_millis(20));
}

fn configure(project: &Project, wiki: Value) {
    std::fs::write(project.root().join(".rcs-config.json"), json!({"wiki": wiki}).to_string())
        .unwrap();
}

fn session_logs(project: &Project) -> Vec<String> {
    let logs = project
        .files()
        .into_iter()
        .filter(|(path, _)| path.to_str().unwrap().contains("session-log"));
    logs.map(|(_, bytes)| String::from_utf8(bytes).unwrap()).collect()
}

#[test]
fn a_hook_exits_with_zero_and_prints_nothing_whatever_goes_wrong() {
    let project = Project::with(&[("a.md", "text")]);
    for (arguments, input) in [
        (&["hook"][..], &b"{}"[..]),
        (&["hook", "nonsense"], b"{}"),
        (&["--nonsense", "hook", "prompt"], b"{}"),
        (&["hook", "prompt", "--env-file", "missing"], b"{}"),
        (&["hook", "session-start", "--root", "missing"], b"{}"),
        (&["hook", "session-start"], b"\xff{"),
        (&["hook", "session-end"], b""),
        (&["hook", "prompt"], b"{\"prompt\": 7}"),
    ] {
        let output = run(project.command().args(arguments), input);
        assert_eq!((output.code, output.stdout.as_str()), (0, ""), "{arguments:?}");
    }
}

#[test]
fn with_no_wiki_or_turned_off_nothing_happens() {
    let (empty, off) = (Project::new(), Project::new());
    configure(&off, json!({"enabled": false}));
    [&empty, &off].into_iter().for_each(begin);
    off.write("a.md", "text");
    for project in [&empty, &off] {
        assert_eq!(
            [hook(project, "session-start", ""), hook(project, "session-end", "")],
            [None, None]
        );
    }
    assert!(
        !empty.root().join(".rcs").exists()
            && std::fs::read_dir(off.path("")).unwrap().count() == 1
    );
}

#[test]
fn the_start_names_the_most_linked_pages_within_its_limits_and_writes_nothing() {
    let project = Project::with(&[("hub.md", "# The Hub\n\nStart here. More.")]);
    (0..300).for_each(|n| {
        project.write(
            &format!("p{n}.md"),
            format!("# {}\n\n[[hub]] {}", "語".repeat(150), "long ".repeat(99)),
        )
    });
    assert!(hook(&project, "session-start", "").unwrap().starts_with("[Project wiki: 301 pages"));
    assert!(!project.path(".wikismith").exists());
    project.run(&["search", "hub"]);
    configure(&project, json!({"maxContextLines": 3}));
    let context = hook(&project, "session-start", "").unwrap();
    assert_eq!(
        (context.lines().count(), context.lines().nth(1)),
        (3, Some("- The Hub (hub.md): Start here."))
    );
    project.write("hub.md", "# New Hub\n\nLook there. More.");
    let context = hook(&project, "session-start", "").unwrap();
    assert_eq!(context.lines().nth(1), Some("- New Hub (hub.md): Look there."));
    configure(&project, json!({"maxContextLines": 1_000}));
    assert!((5_000..10_000).contains(&hook(&project, "session-start", "").unwrap().len()));
}

// https://github.com/Yeachan-Heo/oh-my-claudecode/issues/3639
#[test]
fn ten_starts_and_ends_with_no_work_leave_no_page() {
    let project = Project::with(&[("a.md", "text")]);
    for _ in 0..10 {
        begin(&project);
        hook(&project, "session-start", "").unwrap();
        assert_eq!(hook(&project, "session-end", ""), None);
    }
    assert_eq!(project.files().len(), 1);
}

#[test]
fn the_end_records_the_changed_pages_once_and_gives_way_to_a_writer() {
    let project = Project::with(&[("old.md", "text"), ("gone.md", "text")]);
    begin(&project);
    project.run(&["add", "New", "text"]);
    project.run(&["delete", "gone"]);
    let lock = std::fs::File::open(project.path(".wikismith/pages.lock")).unwrap();
    lock.lock().unwrap();
    hook(&project, "session-end", "");
    assert!(session_logs(&project).is_empty());
    lock.unlock().unwrap();
    for _ in 0..2 {
        hook(&project, "session-end", "");
    }
    let [log] = &session_logs(&project)[..] else { panic!("not one log") };
    assert!(
        log.contains("conversation:\n\n- gone.md (deleted)\n- new.md\n\nThe changes")
            && log.ends_with(" by cli (tester): Delete gone\n")
            && !log.contains("private"),
        "{log}"
    );
    assert!(log.contains("category: session-log") && !log.contains("## Update"));
}

#[test]
fn the_project_memory_is_fed_only_on_request() {
    let project = Project::with(&[("a.md", "text")]);
    std::fs::write(
        project.root().join(".rcs/project-memory.json"),
        r#"{"techStack": "Rust", "notes": [{"content": "a\n# b"}]}"#,
    )
    .unwrap();
    hook(&project, "session-start", "");
    assert!(!project.path("environment.md").exists());
    configure(&project, json!({"feedProjectMemoryOnStart": true}));
    hook(&project, "session-start", "");
    assert!(
        project
            .run(&["read", "environment"])
            .stdout
            .ends_with("## Tech Stack\n\n- Rust\n\n## Notes\n\n- a # b\n")
    );
}

#[test]
fn a_prompt_that_asks_for_the_wiki_gets_the_tools_name() {
    let project = Project::new();
    assert!(hook(&project, "prompt", "please WIKI ingest this").unwrap().contains("wiki_ingest"));
    assert_eq!(hook(&project, "prompt", "our wiki reads well"), None);
}
