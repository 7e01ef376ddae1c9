//! Attachments, and the files that may be read for them.

mod import;

use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use wikismith_testkit::bare::Bare;
use wikismith_testkit::http::{Served, TOKEN};
use wikismith_testkit::mcp::Client;
use wikismith_testkit::xwiki::XWiki;

use crate::forgejo::{append, assert_says};
use crate::git::User;
use crate::support::{Project, run, strings};

/// A picture of one pixel.
const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

fn png() -> Vec<u8> {
    BASE64_STANDARD.decode(PNG).unwrap()
}

fn put(project: &Project, path: &str, bytes: impl AsRef<[u8]>) {
    let path = project.root().join(path);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, bytes).unwrap();
}

fn serve(command: &mut Command) -> Client {
    Client::start(command.args(["serve", "--toolsets", "pages,files"]))
}

fn serve_docs(project: &Project) -> Client {
    serve(project.command().args(["--folder", "docs"]))
}

/// Adds a picture, shows it on the page, reads it back, and returns the markup.
fn attach_and_show(client: &mut Client, page: &str) -> String {
    let request = json!({"page_id": page, "content_base64": PNG, "name": "My plan (v2).png"});
    let first = client.ok("add_attachment", request.clone());
    client.ok("undo_changes", json!({"changes": [first["change"]]}));
    client.fails("not_found", "get_attachment", json!({"page_id": page, "name": first["name"]}));
    let added = client.ok("add_attachment", request.clone());
    client.fails("already_exists", "add_attachment", request);
    let markup = added["markup"].as_str().unwrap();
    append(client, page, "(top)", markup).unwrap();
    let listed = client.ok("list_attachments", json!({"page_id": page}));
    assert_eq!(
        listed["attachments"],
        json!([{"name": added["name"], "bytes": png().len(), "media_type": "image/png"}])
    );
    let call =
        json!({"name": "get_attachment", "arguments": {"page_id": page, "name": added["name"]}});
    let read = client.request("tools/call", call).unwrap();
    assert_eq!(read["content"][1], json!({"type": "image", "data": PNG, "mimeType": "image/png"}));
    markup.to_owned()
}

#[test]
fn in_a_folder_an_attachment_goes_where_its_flavour_keeps_them() {
    for (marker, settings, folder, file) in [
        ("LICENSE", "", "docs", "docs/guides/attachments"),
        ("docs/.obsidian/app.json", r#"{"attachmentFolderPath": "Media"}"#, "docs", "docs/Media"),
        ("hugo.toml", "title = 'x'", "content", "static"),
    ] {
        let project = Project::new();
        put(&project, marker, settings);
        put(&project, &format!("{folder}/guides/a.md"), "text\n");
        let mut client = serve(project.command().args(["--folder", folder]));
        attach_and_show(&mut client, "guides/a");
        assert_eq!(
            std::fs::read(project.root().join(file).join("My plan (v2).png")).unwrap(),
            png()
        );
    }
}

#[test]
fn in_git_an_attachment_goes_where_its_host_keeps_them() {
    for (host, file) in [
        ("github", "attachments"),
        ("gitlab", "uploads"),
        ("azure", ".attachments"),
        ("plain", "a/attachments"),
    ] {
        let bare = Bare::with(&[("a/Page.md", "text\n")]);
        let user = User::on(&bare, &format!("host = '{host}'"));
        attach_and_show(
            &mut serve(&mut user.command()),
            if host == "github" { "Page" } else { "a/Page" },
        );
        assert!(bare.files().contains(&format!("{file}/My plan (v2).png")), "{host}");
    }
}

#[test]
fn xwiki_and_mediawiki_keep_attachments_themselves() {
    let (project, xwiki) = (Project::new(), XWiki::start());
    xwiki.wiki().save("Main.Home", "text");
    let markup = attach_and_show(&mut serve(project.command().envs(xwiki.env())), "Main.Home");
    assert_eq!(markup, "[[image:My plan (v2).png]]");

    let Some(site) = crate::mediawiki::Site::new() else { return };
    let mut client = serve(&mut site.command());
    assert_eq!(client.ok("list_attachments", json!({"page_id": "Home"}))["attachments"], json!([]));
    assert_eq!(attach_and_show(&mut client, "Home"), "[[File:My plan (v2).png]]");
    client.ok(
        "add_attachment",
        json!({"page_id": "Home", "content_base64": PNG, "name": "Same bytes.png"}),
    );
    let refused = json!({"page_id": "Home", "content_base64": PNG, "name": "a.exe"});
    assert_says(&client.fails("invalid_argument", "add_attachment", refused)["hint"], "png");
}

#[test]
fn a_long_text_is_read_in_parts() {
    let (project, text) = (Project::new(), "é \"quoted\"\n".repeat(5_000));
    put(&project, "docs/a.md", "[log](log.txt)\n");
    put(&project, "docs/log.txt", &text);
    let (mut client, mut read, mut offset) = (serve_docs(&project), String::new(), json!(0));
    while !offset.is_null() {
        let part = client
            .ok("get_attachment", json!({"page_id": "a", "name": "log.txt", "offset": offset}));
        read.push_str(part["content"].as_str().unwrap());
        offset = part["next_offset"].clone();
    }
    assert!(read == text && client.longest_reply <= 30_000);
}

#[test]
fn no_hidden_ignored_or_outside_file_is_read() {
    let project = Project::new();
    let outside = project.home().join("outside.txt");
    std::fs::write(&outside, "secret").unwrap();
    put(&project, ".gitignore", "build/\nkeys.txt\n");
    let mut names = vec![".env", ".git/config", "build/out.txt", "docs/keys.txt", "keys.txt"];
    names.iter().for_each(|name| put(&project, name, "secret"));
    #[cfg(unix)]
    for (link, target) in
        [("docs/to-env.txt", project.root().join(".env")), ("docs/out.txt", outside.clone())]
    {
        std::os::unix::fs::symlink(target, project.root().join(link)).unwrap();
        names.push(link);
    }
    names.extend(["../home/outside.txt", "../home/missing.txt"]);
    let links: String = names.iter().map(|name| format!("![x](../{name})\n")).collect();
    put(&project, "docs/a.md", &links);
    put(&project, "docs/hidden/b.md", "secret");
    let mut client = serve(project.command().args([
        "--folder",
        "docs",
        "--only-pages",
        "docs:a*,docs:Copy*,docs:copy*",
    ]));
    for file in names.iter().copied().chain([outside.to_str().unwrap(), "docs/hidden/b.md"]) {
        client.fails(
            "forbidden",
            "add_attachment",
            json!({"page_id": "a", "file": file, "name": "x.txt"}),
        );
        client.fails("forbidden", "import_page", json!({"file": file, "title": "Copy"}));
    }
    let elsewhere =
        json!({"page_id": "a", "file": "outside.txt", "workingDirectory": project.home()});
    client.fails("forbidden", "add_attachment", elsewhere);

    let mut client = serve_docs(&project);
    assert_eq!(client.ok("list_attachments", json!({"page_id": "a"}))["attachments"], json!([]));
    for source in [
        json!({"file": "docs/a.md", "title": "One"}),
        json!({"source_wiki": "docs", "source_page": "a", "title": "Two"}),
    ] {
        assert_eq!(strings(&client.ok("import_page", source)["attachments"], ""), [""; 0]);
    }
}

#[test]
fn over_http_no_file_is_read() {
    let project = Project::with(&[("a.md", "text")]);
    put(&project, "plan.png", png());
    let served = Served::start(project.command().args(["serve", "--toolsets", "files"]));
    let reply =
        served.call_as(TOKEN, "add_attachment", json!({"page_id": "a", "file": "plan.png"}));
    assert_eq!(reply.unwrap_err()["kind"], "forbidden");
}

#[test]
fn the_command_takes_a_path_from_the_current_folder() {
    let project = Project::with(&[("a.md", "text")]);
    put(&project, "art/plan.png", png());
    let output = run(
        project.command().current_dir(project.root().join("art")).args(["attach", "a", "plan.png"]),
        b"",
    );
    assert!(output.stdout.ends_with("](attachments/plan.png)\n"), "{output:?}");
    assert_eq!(std::fs::read(project.path("attachments/plan.png")).unwrap(), png());
}

#[test]
fn a_file_that_xwiki_refuses_gets_a_hint_about_its_size_or_its_type() {
    let (project, xwiki) = (Project::new(), XWiki::start());
    xwiki.wiki().save("Main.Home", "text");
    xwiki
        .wiki()
        .edit("Main.Code", false, |page| page.objects = vec!["XWiki.WikiMacroClass".into()]);
    let mut client = serve(project.command().envs(xwiki.env()));
    for (page, bytes, kind, hint) in [
        ("Main.Home", vec![b'x'; 1_100_000], "too_large", "smaller file"),
        ("Main.Home", b"MZ".to_vec(), "invalid_argument", "another format"),
        ("Main.Code", b"x".to_vec(), "unsafe_edit", "--allow-script-pages"),
    ] {
        let file = json!({"page_id": page, "name": "a.txt", "content_base64": BASE64_STANDARD.encode(bytes)});
        let failure = client.fails(kind, "add_attachment", file);
        assert!(failure["hint"].as_str().unwrap().contains(hint), "{failure}");
    }
}
