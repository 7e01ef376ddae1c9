//! Documents and other wikis' pages, through the real pandoc.

use std::process::Command;

use serde_json::{Value, json};
use wikismith_testkit::gitea::Gitea;
use wikismith_testkit::mcp::Client;
use wikismith_testkit::skip::fail_or_skip;
use wikismith_testkit::xwiki::{Call, Trap, XWiki};

use super::{png, put, serve, serve_docs};
use crate::forgejo::assert_says;
use crate::support::{Project, run, strings};

const REPORT: &str = "---\ntitle: Q3 report\n---\n\n# Goals\n\n- first item\n- second item\n\n## Numbers\n\n\
    | Region | Sales |\n|---|---|\n| North | 41 |\n\n![A chart](chart.png)\n\n\
    Text with {{groovy}}1{{/groovy}} and \\~\\~\\~\\~ and {{subst:X}}. See [the goals](#goals).\n";

/// Makes `report.docx` in the project. `None` skips the test.
fn make_docx(project: &Project) -> Option<()> {
    if Command::new("pandoc").arg("--version").output().is_err() {
        fail_or_skip("it needs pandoc, which scripts/test installs");
        return None;
    }
    put(project, "chart.png", png());
    let made = run(project.program("pandoc").args(["-o", "report.docx"]), REPORT.as_bytes());
    assert_eq!(made.code, 0, "{made:?}");
    Some(())
}

/// Imports the report, checks that all of it has arrived, and returns the page.
fn import_report(client: &mut Client) -> Value {
    let preview = client.ok("import_page", json!({"file": "report.docx", "dry_run": true}));
    assert_says(&preview["diff"], "North");
    let imported = client.ok("import_page", json!({"file": "report.docx"}));
    client.fails("already_exists", "import_page", json!({"file": "report.docx"}));
    let at = json!({"page_id": imported["page_id"]});
    let page = client.ok("get_page", at.clone());
    println!("{}", page["content"].as_str().unwrap());
    assert_eq!((&page["title"], &page["version"].is_string()), (&json!("Q3 report"), &true));
    assert!(strings(&page["sections"], "/heading").ends_with(&["Goals", "Numbers"]), "{page}");
    for part in ["second item", "Region", "41", "A chart", "groovy"] {
        assert_says(&page["content"], part);
    }
    let files = client.ok("list_attachments", at)["attachments"].take();
    assert_eq!(
        (strings(&files, "/name"), &files[0]["bytes"]),
        (strings(&imported["attachments"], ""), &json!(png().len()))
    );
    page
}

fn html_of(gitea: &Gitea, path: &str) -> (u16, String) {
    let answer = wikismith_testkit::http::http_client()
        .get(format!("{}{path}", gitea.url()))
        .send()
        .unwrap();
    // The server sends a link to a file on to its raw form, and one to a missing page to its list.
    let location = answer.headers().get("location").map(|to| to.to_str().unwrap());
    if let Some(raw) = location.filter(|to| to.contains("/wiki/raw/")) {
        return html_of(gitea, raw);
    }
    (answer.status().as_u16(), answer.text().unwrap())
}

/// The destinations of the links and pictures in a wiki page, as the server renders it.
fn rendered_targets(gitea: &Gitea, wiki: &str, page: &str) -> Vec<String> {
    let (_, html) = html_of(gitea, &format!("/{wiki}/wiki/{page}"));
    let (_, main) = html.split_once("wiki-content-main").unwrap();
    let (text, _) = main.split_once("MARKS THE END").unwrap();
    let values = [" href=\"", " src=\""].into_iter().flat_map(|start| text.split(start).skip(1));
    let values = values.map(|rest| rest.split('"').next().unwrap().replace("&amp;", "&"));
    values.filter(|value| !value.starts_with('#')).collect()
}

fn on_gitea(project: &Project, gitea: &Gitea, wiki: &str) -> Command {
    let mut command = project.command();
    command.envs(gitea.env()).env("WIKISMITH_DEFAULT_WIKI", wiki);
    command
}

#[test]
fn a_word_file_arrives_whole_in_a_folder_and_on_gitea() {
    let project = Project::new();
    let Some(()) = make_docx(&project) else { return };
    put(&project, "docs/index.md", "# Docs\n");
    let mut client = serve_docs(&project);
    let page = import_report(&mut client);
    assert_says(&page["content"], "| North  | 41    |");
    assert_says(&page["content"], "[the goals](#goals)");
    assert_eq!(client.ok("lint_pages", json!({"severity": "error"}))["issues"], json!([]));

    let Some(gitea) = Gitea::shared() else { return };
    let repo = gitea.repo();
    import_report(&mut serve(&mut on_gitea(&project, gitea, &repo.wiki())));
}

#[test]
fn a_word_file_arrives_whole_on_xwiki_and_runs_nothing() {
    let (project, xwiki) = (Project::new(), XWiki::start());
    let Some(()) = make_docx(&project) else { return };
    let page = import_report(&mut serve(project.command().envs(xwiki.env())));
    let text = page["content"].as_str().unwrap();
    assert!(text.contains("|North|41") || text.contains("|North |41"), "{text}");
    assert_eq!(wikismith_markup::xwiki::macro_calls(text, &|name| name != "[["), []);
}

#[test]
fn a_word_file_arrives_whole_on_mediawiki_and_is_not_signed() {
    let Some(site) = crate::mediawiki::Site::new() else { return };
    let Some(()) = make_docx(&site.project) else { return };
    import_report(&mut serve(&mut site.command()));
    let shown =
        site.wiki.api(&[("action", "parse"), ("page", "Q3 report")])["parse"]["text"].take();
    for part in ["<table", "<li>second item", "<img", "~~~~", "{{subst"] {
        let html = shown
            .as_str()
            .unwrap()
            .replace("&#126;", "~")
            .replace("&#123;", "{")
            .replace("&#125;", "}");
        assert!(html.contains(part), "{part} in {html}");
    }

    // And from there into a folder.
    put(&site.project, "docs/index.md", "# Docs\n");
    site.wiki.save("Home", "See [[Q3 report#Numbers|the numbers]].");
    let mut client = serve(site.command().args(["--folder", "docs"]));
    let copied =
        client.ok("import_page", json!({"source_wiki": "mediawiki", "source_space": "(Main)"}));
    assert_eq!(
        (
            copied["created"].as_array().unwrap().len(),
            copied["attachments"].as_array().unwrap().len()
        ),
        (2, 1),
        "{copied}"
    );
    assert_says(&client.ok("get_page", json!({"page_id": "Home"}))["content"], ".md#numbers)");
    assert_eq!(client.ok("lint_pages", json!({"severity": "error"}))["issues"], json!([]));
}

fn vault(project: &Project) {
    put(project, "vault/.obsidian/app.json", "{}");
    put(project, "vault/art/my plan.png", png());
    let names = [
        "Start",
        "On-call",
        "C++ notes",
        "Q&A",
        "設計",
        "a/Index",
        "b/Index",
        "a/Deep one",
        "v1.2",
        "100% sure",
    ];
    for (at, name) in names.iter().enumerate() {
        let (next, after) = (names[(at + 1) % 10], names[(at + 2) % 10]);
        let text = format!(
            "![[{next}]], [[{after}#Second part|label]], `[[code]]`\n\n![[my plan.png|200]]\n\n## Second part\n\nMARKS THE END\n"
        );
        put(project, &format!("vault/{name}.md"), text);
    }
}

#[test]
fn ten_linked_pages_from_a_vault_have_no_broken_link_on_gitea() {
    let Some(gitea) = Gitea::shared() else { return };
    let (project, repo) = (Project::new(), gitea.repo_with(json!({"private": false})));
    repo.create_page("Home", "text");
    repo.skip_hooks();
    vault(&project);
    let mut client = serve(on_gitea(&project, gitea, &repo.wiki()).args(["--folder", "vault"]));
    let copied = client.ok("import_page", json!({"source_wiki": "vault"}));
    assert_eq!(
        (strings(&copied["created"], "").len(), &copied["warnings"]),
        (10, &json!([])),
        "{copied}"
    );
    let report = client.ok("lint_pages", json!({}));
    assert_eq!(strings(&report["issues"], "/page"), ["Home"], "{report}");
    for page in strings(&copied["created"], "") {
        let targets = rendered_targets(gitea, &repo.wiki(), page);
        assert!(targets.len() >= 3 && repo.page_text(page).contains("`[[code]]`"), "{targets:?}");
        let text = repo.page_text(page);
        assert!(text.matches('!').count() == 1 && text.contains("\n![my plan"), "{text}");
        for target in targets {
            assert_eq!(html_of(gitea, &target).0, 200, "{target} in {page}");
        }
    }
}

#[test]
fn a_copy_that_is_interrupted_is_finished_by_the_same_call() {
    let (project, xwiki) = (Project::new(), XWiki::start());
    let Some(()) = make_docx(&project) else { return };
    vault(&project);
    let mut client = serve(project.command().envs(xwiki.env()).args(["--folder", "vault"]));
    let request = json!({"wiki": "xwiki", "source_wiki": "vault", "space": "Copy"});
    // The fourth page is saved, and its picture is not.
    xwiki.trap_when(Call::Edit, |wiki| wiki.pages.len() == 4, Trap::Page(403));
    assert_eq!(client.fails("forbidden", "import_page", request.clone())["written"], true);
    let rest = client.ok("import_page", request.clone());
    assert_eq!((strings(&rest["created"], "").len(), strings(&rest["existing"], "").len()), (6, 4));
    assert_eq!(client.ok("import_page", request)["changed"], false);
    let wiki = xwiki.wiki();
    assert!(wiki.pages.keys().all(|id| wiki.page(id).unwrap().attachments.len() == 1));
    assert!(wiki.text("Copy.Start.WebHome").contains("[[On-call>>doc:Copy.On-call.WebHome]]"));
}

#[test]
fn without_pandoc_a_conversion_says_how_to_get_it() {
    let project = Project::new();
    put(&project, "a.html", "<p>text");
    let mut client = serve(project.command().env("PATH", ""));
    assert_says(
        &client.fails("unsupported", "import_page", json!({"file": "a.html"}))["hint"],
        "Install pandoc",
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_large_file_and_an_archive_that_unpacks_to_gigabytes_are_refused_in_little_memory() {
    let project = Project::with(&[("a.md", "text")]);
    std::fs::File::create(project.root().join("large.png")).unwrap().set_len(26 << 20).unwrap();
    let mut archive = zip::ZipWriter::new(
        std::fs::OpenOptions::new()
            .read(true)
            .write(true)
            .create_new(true)
            .open(project.root().join("bomb.docx"))
            .unwrap(),
    );
    archive.start_file("word/document.xml", zip::write::SimpleFileOptions::default()).unwrap();
    std::io::Write::write_all(&mut archive, &vec![0; 8 << 20]).unwrap();
    (0..400).for_each(|copy| {
        archive.deep_copy_file("word/document.xml", &format!("word/media/{copy}")).unwrap()
    });
    archive.finish().unwrap();

    let mut client = serve(&mut project.command());
    client.ok("list_pages", json!({}));
    let before = client.peak_memory();
    client.fails("too_large", "add_attachment", json!({"page_id": "a", "file": "large.png"}));
    client.fails("too_large", "import_page", json!({"file": "bomb.docx"}));
    assert!(client.peak_memory() - before < 20e6);
}

#[test]
fn a_space_is_copied_around_a_blocked_path_and_a_link_that_leaves_its_wiki() {
    let project = Project::with_docs(&[
        ("README.md", "text\n"),
        ("notes/a.md", "[readme](../README.md)\n"),
        ("notes/sub/b.md", "text\n"),
        ("docs/sub", "a file\n"),
    ]);
    project.git("init");
    let mut client =
        project.serve_with(&["--folder", "docs", "--folder", "notes", "--toolsets", "files"]);
    let copied = client.ok("import_page", json!({"source_wiki": "notes"}));
    assert_eq!(
        (&copied["created"], &copied["failed"]),
        (&json!(["a"]), &json!(["sub/b"])),
        "{copied}"
    );
    assert!(copied["warnings"].to_string().contains("leaves the wiki"), "{copied}");
}

#[test]
fn an_approved_copy_fails_if_the_server_refuses_one_of_its_pages() {
    let project = Project::with_docs(&[("docs/a.md", "first\n"), ("docs/b.md", "second\n")]);
    let (Some(()), xwiki) = (make_docx(&project), XWiki::start()) else { return };
    let command =
        |words: &[&str]| run(project.command().envs(xwiki.env()).args(words).arg("--json"), b"");
    let proposed = command(&[
        "import",
        "--wiki",
        "xwiki",
        "--from",
        "docs",
        "--space",
        "Copy",
        "--require-approval",
    ]);
    let proposed: Value = serde_json::from_str(&proposed.stdout).unwrap();
    let approve = ["approve", proposed["proposal"].as_str().unwrap()];
    xwiki.trap_when(Call::Edit, |wiki| wiki.pages.len() == 1, Trap::Page(413));
    let failed = command(&approve);
    assert!(failed.code == 1 && failed.stdout.contains("unsaved_pages"), "{failed:?}");
    assert_eq!((command(&approve).code, xwiki.wiki().pages.len()), (0, 2));
}

/// The page and the warnings that a Word file made from `html` gives, in a site with these files.
fn import_into_site(files: &[(&str, &str)], folder: &str, html: &str) -> Option<(String, String)> {
    let project = Project::new();
    make_docx(&project)?;
    let made =
        run(project.program("pandoc").args(["-f", "html", "-o", "letter.docx"]), html.as_bytes());
    assert_eq!(made.code, 0, "{made:?}");
    files.iter().for_each(|(path, text)| put(&project, path, text));
    let mut client = serve(project.command().args(["--folder", folder]));
    let imported = client.ok("import_page", json!({"file": "letter.docx"}));
    assert_eq!(client.ok("lint_pages", json!({"severity": "error"}))["issues"], json!([]));
    let text = project.text(&format!("{folder}/letter.md"));
    println!("{text}");
    Some((text, strings(&imported["warnings"], "").join("\n")))
}

const MERGED: &str = "<table><thead><tr><th colspan=2>Both</th></tr></thead>\
    <tr><td rowspan=2>Tall</td><td><p>one</p><ul><li>two</li></ul></td></tr><tr><td>a|b <code>c|d</code></td></tr></table>";

#[test]
fn a_word_file_becomes_valid_mdx() {
    let html = format!(
        "<h2>For {{name}}</h2><p>Dear {{first name}}, see <a href='https://a.example/'>https://a.example/</a>.</p>\
         <p>import duties</p><p>:::tip</p><pre><code>f({{x}})</code></pre>{MERGED}"
    );
    let site = [("docusaurus.config.js", "export default {}"), ("docs/intro.md", "# Intro\n")];
    let Some((text, _)) = import_into_site(&site, "docs", &html) else { return };
    for part in [
        "## For \\{name\\}",
        "Dear \\{first name\\}, see [https://a.example/](https://a.example/).",
        "&#105;mport duties",
        "\\:\\:\\:tip",
        "\nf({x})\n```",
        "one<br/>two",
    ] {
        assert!(text.contains(part), "{part}");
    }
}

#[test]
fn a_word_file_loses_no_table_and_has_no_dead_link_in_hugo() {
    let html = format!(
        "<p><span id='mark'></span>Rule {{{{% x %}}}} <code>{{{{&lt; y &gt;}}}}</code></p><p>See <a href='#mark'>the rule</a>.</p>{MERGED}"
    );
    let site =
        [("hugo.toml", "title = 'Site'\n"), ("content/_index.md", "---\ntitle: Home\n---\n")];
    let Some((text, warnings)) = import_into_site(&site, "content", &html) else { return };
    let text = text.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    for part in [
        "Rule \\{\\{% x %\\}\\} `{{</* y */>}}`",
        "See the rule.",
        "| Both | |\n",
        "| Tall | one two |\n| | a\\|b `c\\|d` |",
    ] {
        assert!(text.contains(part), "{part}");
    }
    assert!(warnings.contains("merged cells") && warnings.contains("no heading"), "{warnings}");
}
