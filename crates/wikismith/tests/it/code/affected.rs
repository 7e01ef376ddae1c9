//! `list_affected` and `wikismith affected`.

use serde_json::{Value, json};
use wikismith_testkit::bare::Bare;
use wikismith_testkit::http::Served;

use super::{CODE, OPTIONS, change, commit, json_of, project_with, rename_option};
use crate::support::{BINARY, Project, python, run, source, strings};

/// The likely sections, sorted. An edited one ends in `*`.
fn likely_in(reply: &Value) -> Vec<String> {
    let rows = reply["sections"].as_array().unwrap_or_else(|| panic!("{reply}"));
    let name = |row: &Value| {
        let mark = if row["edited"] == true { "*" } else { "" };
        format!("{}#{}{mark}", row["page_id"].as_str().unwrap(), row["section"].as_str().unwrap())
    };
    let mut names: Vec<String> =
        rows.iter().filter(|row| row["likely"] == true).map(name).collect();
    names.sort();
    names
}

fn likely(project: &Project, flags: &[&str]) -> Vec<String> {
    likely_in(&json_of(project, &[&["affected"], flags].concat()))
}

const RENAMED: [&str; 2] = ["guide#flaky-servers", "options#retries"];

#[test]
fn an_agent_renames_an_option_asks_edits_and_passes_the_check() {
    let project = project_with(&[]);
    assert_eq!(json_of(&project, &["affected"])["sections"], json!([]));
    rename_option(&project);
    let reply = project.serve().ok("list_affected", json!({}));
    assert_eq!(likely_in(&reply), RENAMED);
    let rows = reply["sections"].as_array().unwrap();
    let row = rows.iter().find(|row| row["page_id"] == "options").unwrap();
    assert_eq!((&row["line"], &reply["files_changed"]), (&json!(5), &json!(1)));
    assert_eq!(
        row["because"][0],
        json!({"name": "max_retries", "file": "src/client.py", "change": "removed"})
    );
    assert_eq!(project.run(&["affected", "--check"]).code, 1);

    let Some(python) = python() else { return };
    let script = source("crates/wikismith/tests/affected_client.py");
    let output = run(project.program(python).arg(script).arg(BINARY).arg(project.root()), b"");
    assert_eq!(output.code, 0, "{}", output.stderr);
    assert!(project.text("docs/options.md").contains("`most_attempts`"));
    assert_eq!(likely(&project, &[]), ["guide#flaky-servers*", "options#retries*"]);
    assert_eq!(project.run(&["affected", "--check"]).code, 0);
}

#[test]
fn only_a_change_that_bears_on_a_section_makes_it_likely() {
    let project = project_with(&[
        ("scripts/deploy.sh", "echo up\n"),
        ("docs/ship.md", "# Ship\n\nRun scripts/deploy.sh.\n"),
    ]);
    for (old, new, expected) in [
        ("= 30", "= 60", &["options#waiting"][..]),
        ("CONNECT_TIMEOUT", "connectTimeout", &["options#waiting"]),
        ("return make_logo(width)", "return draw(height)", &[]),
        ("self, max_retries=3", "\n        self,\n        max_retries = 3,\n    ", &[]),
        ("\n", "\r\n", &[]),
    ] {
        project.put("src/client.py", CODE.replace(old, new));
        assert_eq!(likely(&project, &[]), expected, "{new}");
    }
    project.git("checkout -q .");
    project
        .put("tests/test_client.py", "def test_max_retries():\n    assert Client(max_retries=1)\n");
    std::fs::rename(project.root().join("src/client.py"), project.root().join("src/http.py"))
        .unwrap();
    assert_eq!(likely(&project, &[]), [""; 0]);
    std::fs::remove_file(project.root().join("scripts/deploy.sh")).unwrap();
    assert_eq!(likely(&project, &[]), ["ship#ship"]);
    assert_eq!(likely(&project, &["src"]), [""; 0]);
    assert_eq!(likely(&project, &["*/*.sh"]), ["ship#ship"]);
}

#[test]
fn a_branch_starts_at_its_merge_base_and_ci_gets_annotations() {
    let project = project_with(&[("README.md", "# Tool\n\n## Use\n\nSet `max_retries`.\n")]);
    project.git("checkout -qb feature");
    rename_option(&project);
    change(
        &project,
        "docs/options.md",
        "## Retries\n\nSet `max_retries`",
        "## Attempts\n\nSet `most_attempts`",
    );
    commit(&project, "rename");
    project.git("checkout -q main");
    change(&project, "src/client.py", "= 30", "= 60");
    commit(&project, "wait");
    project.git("checkout -q feature");

    assert_eq!(likely(&project, &[]), [""; 0]);
    assert_eq!(
        likely(&project, &["--since", "main"]),
        ["guide#flaky-servers", "options#attempts*"]
    );
    let output = project.run(&["affected", "--since", "main", "--format", "github"]);
    let places: Vec<_> =
        output.stdout.lines().filter_map(|line| Some(line.split_once(",title=")?.0)).collect();
    assert_eq!(
        (output.code, &places[..]),
        (0, &["::warning file=docs/guide.md,line=5", "::warning file=README.md,line=3"][..])
    );
}

#[test]
fn the_readme_and_the_agents_file_are_outside_until_they_are_edited() {
    let text = "# Tool\n\nSet `max_retries`.\n";
    let project = project_with(&[("README.md", text), ("AGENTS.md", text), ("NOTES.md", text)]);
    rename_option(&project);
    assert_eq!(
        strings(&json_of(&project, &["affected"])["outside"], "/file"),
        ["AGENTS.md", "README.md"]
    );
    change(&project, "README.md", "max_retries", "most_attempts");
    let reply = json_of(&project, &["affected"]);
    assert_eq!(
        (strings(&reply["outside"], "/file"), &reply["unedited"]),
        (vec!["AGENTS.md"], &json!(3))
    );
    let whole = json_of(&project, &["--folder", ".", "affected"]);
    assert!(
        whole["outside"].is_null() && likely_in(&whole).contains(&"AGENTS#tool".to_owned()),
        "{whole}"
    );
}

#[test]
fn includes_and_sources_are_always_likely_and_records_and_copies_never() {
    let copies = [
        "CHANGELOG",
        "blog/2020/hello",
        "adr/0001",
        "de/options",
        "ckb-IR/options",
        "options.fr",
        "v1.2/options",
    ];
    let copies = copies.map(|page| format!("docs/{page}.md"));
    let mut files = Vec::from_iter(copies.iter().map(|file| (&**file, OPTIONS)));
    files.extend([
        ("mkdocs.yml", "site_name: s\nmarkdown_extensions:\n  - pymdownx.snippets\n"),
        ("examples/one.txt", "one\n"),
        (
            "docs/history.md",
            "# History\n\n## 1.2.0\n\n`max_retries`\n\n## 1.1.0\n\nMore.\n\n## 1.0.0\n\nFirst.\n",
        ),
        (
            "docs/sample.md",
            "# Sample\n\nText.\n\n## Shown\n\n```\n--8<-- \"examples/one.txt\"\n```\n",
        ),
        (
            "docs/notes.md",
            "---\nsources: [\"src/client.py:12\"]\n---\n# Notes\n\nNothing in common.\n",
        ),
    ]);
    let project = project_with(&files);
    rename_option(&project);
    project.put("examples/one.txt", "two\n");
    assert_eq!(
        likely(&project, &[]),
        ["guide#flaky-servers", "notes#notes", "options#retries", "sample#shown"]
    );
}

#[test]
fn hidden_ignored_and_generated_files_are_no_part_of_the_change() {
    let files = [".env", "build/out.py", "Cargo.lock", "api.py", "marked.py", "blob.bin"];
    let project = project_with(&[
        ("src/client.py", "pass\n"),
        (".gitattributes", "marked.py linguist-generated\n"),
    ]);
    let put_all = |text: &str| {
        files.iter().for_each(|file| project.put(file, text));
        project.put("api.py", format!("# @generated\n{text}"));
        project.put("blob.bin", format!("\0{text}"));
    };
    put_all(CODE);
    commit(&project, "more");
    project.put(".gitignore", "build/\n");
    put_all("pass\n");
    let reply = json_of(&project, &["affected"]);
    assert_eq!((&reply["sections"], &reply["files_changed"]), (&json!([]), &json!(0)));
    assert!(reply["notice"].as_str().unwrap().contains("passed over: 4 here"), "{reply}");
}

#[test]
fn what_cannot_be_compared_is_an_error_that_names_its_cause() {
    let refusal = |project: &Project, flags: &[&str], kind: &str, cause: &str| {
        let reply = json_of(project, &[&["affected"], flags].concat());
        assert!(
            reply["kind"] == kind && reply["error"].as_str().unwrap().contains(cause),
            "{flags:?}: {reply}"
        );
    };
    let empty = Project::with_docs(&[]);
    refusal(&empty, &[], "unsupported", "not in a git repository");
    empty.git("init -q");
    refusal(&empty, &[], "not_found", "no commit yet");
    let project = project_with(&[]);
    for revision in
        ["nope", "--output=written", ":/start", "HEAD:src", "HEAD~5", "main..main", "^main"]
    {
        refusal(&project, &[&format!("--since={revision}")], "invalid_argument", "has no commit");
    }
    assert!(!project.root().join("written").exists());
    refusal(&project, &["../elsewhere"], "invalid_argument", "outside the project");
    project.put("data.txt", "line\n".repeat(50_001));
    refusal(&project, &[], "too_large", "50,000 lines");
    assert_eq!(likely(&project, &["src"]), [""; 0]);
}

#[test]
fn a_wiki_that_the_project_does_not_hold_knows_its_own_edits() {
    let remote = Bare::with(&[("options.md", OPTIONS)]);
    let project = project_with(&[(".gitignore", ".rcs/\n")]);
    project.write("options.md", OPTIONS);
    rename_option(&project);
    let path = remote.path().display().to_string();
    for wiki in [["--wiki", "local"], ["--git", &path]] {
        assert_eq!(likely(&project, &wiki), ["options#retries"]);
        // A commit's date has whole seconds.
        std::thread::sleep(std::time::Duration::from_millis(if wiki[0] == "--git" {
            1_100
        } else {
            0
        }));
        let edit =
            ["edit", "options", "-s", "retries", "--old-text", "max_retries", "most_attempts"];
        let output = project.run(&[&wiki[..], &edit].concat());
        assert_eq!(output.code, 0, "{output:?}");
        assert_eq!(likely(&project, &wiki), ["options#retries*"]);
    }
}

#[test]
fn a_large_wiki_is_searched_for_the_pages_to_compare() {
    let project = project_with(&[]);
    (0..200).for_each(|n| {
        project.put(&format!("docs/more/p{n}.md"), format!("# Page {n}\n\nA client has a self.\n"))
    });
    rename_option(&project);
    let reply = json_of(&project, &["affected"]);
    assert_eq!(likely_in(&reply), RENAMED);
    assert!(reply["notice"].as_str().unwrap().starts_with("Of 202 pages"), "{reply}");
}

#[test]
fn a_confined_caller_learns_nothing_that_its_sections_do_not_say() {
    let project = project_with(&[("README.md", "# Tool\n\nSet `max_retries`.\n")]);
    rename_option(&project);
    let over_http = Served::start(project.command().arg("serve")).ok("list_affected", json!({}));
    let scoped = json_of(&project, &["--only-pages", "docs:guide", "affected"]);
    assert_eq!(likely_in(&over_http), RENAMED);
    assert_eq!(
        json_of(&project, &["--only-pages", "docs:guide", "affected", "src/c*"])["kind"],
        "invalid_argument"
    );
    assert_eq!(
        json_of(&project, &["--only-pages", "docs:guide", "affected", "src/[a-d]lient.py"])["files_changed"],
        0
    );
    assert_eq!(
        strings(&scoped["sections"], "/page_id").iter().filter(|page| **page != "guide").count(),
        0
    );
    assert_eq!(
        scoped["sections"][0]["because"][0],
        json!({"name": "max-retries", "change": "removed"})
    );
    for reply in [over_http, scoped].map(|reply| reply.to_string()) {
        assert!(
            !["client.py", "most_attempts", "README"].iter().any(|word| reply.contains(word)),
            "{reply}"
        );
    }
}

#[test]
fn a_page_that_has_only_moved_is_not_edited() {
    let project = project_with(&[]);
    rename_option(&project);
    assert_eq!(project.run(&["move", "options", "--to", "settings"]).code, 0);
    assert_eq!(likely(&project, &[]), ["guide#flaky-servers", "settings#retries"]);
}

#[test]
fn other_layouts_of_code_and_docs_are_read_too() {
    let java = "src/main/java/com/example/SpecTester.java";
    let filler = "It bounds what a form may hold. ".repeat(6);
    let reference = format!(
        "# Reference\n\n## Forms\n\n`MAX_PARTS`: {filler}Default: `1000`\n\n## Views\n\nSee `app.views.View`.\n\n\
        ## Schema\n\nIt is in app/schema.sql.\n\n## Java\n\nSet `poolSize`.\n"
    );
    let project = project_with(&[
        (java, "int poolSize = 1;\n"),
        ("src/app/limits.py", "MAX_PARTS = 1_000\n"),
        ("src/app/views.py", "pass\n"),
        ("src/app/schema.sql", "select 1;\n"),
        ("docs/reference.md", &reference),
    ]);
    change(&project, java, "poolSize", "workers");
    change(&project, "src/app/limits.py", "1_000", "2_000");
    project.git("mv src/app/views.py src/app/pages.py");
    project.git("rm -q src/app/schema.sql");
    assert_eq!(
        likely(&project, &[]),
        ["forms", "java", "schema", "views"].map(|name| format!("reference#{name}"))
    );
}

#[test]
fn sizes_count_what_is_compared_and_never_fail_a_pull_request() {
    let generated = format!("# @generated\n{}", "line\n".repeat(50_001));
    let project = project_with(&[("api.py", &generated), ("data.txt", &"line\n".repeat(50_001))]);
    project.git("rm -q api.py");
    assert_eq!(json_of(&project, &["affected"])["files_changed"], 0);
    assert!(
        json_of(&project, &["affected", "typo"])["notice"]
            .as_str()
            .unwrap()
            .contains("among `paths`")
    );
    project.git("rm -q data.txt");
    assert_eq!(json_of(&project, &["affected"])["kind"], "too_large");
    let output = project.run(&["affected", "--format", "github"]);
    assert!(
        output.code == 0
            && output.stdout.starts_with("::warning title=affected::The docs were not"),
        "{output:?}"
    );
}
