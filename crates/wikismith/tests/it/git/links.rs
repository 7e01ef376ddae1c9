//! The links that are special to GitLab and GitHub.

use serde_json::json;
use wikismith_testkit::bare::Bare;

use super::{User, broken, move_page};
use crate::support::run;

/// A GitLab wiki whose page `guides/p` has this text. `PROJECT` in it stands for the project's path.
fn gitlab(text: &str, pages: &[&str]) -> (Bare, User, String) {
    let bare = Bare::empty();
    let project = bare.path().with_file_name("team").to_str().unwrap().replace('\\', "/");
    let project = project.trim_start_matches('/').to_owned();
    let text = text.replace("PROJECT", &project);
    let others = pages.iter().map(|path| (*path, "## Part\n"));
    bare.commit(&others.chain([("guides/p.md", &*text)]).collect::<Vec<_>>());
    let user = User::on(&bare, "host = 'gitlab'");
    (bare, user, project)
}

fn fix(user: &User) {
    let output = run(user.command().args(["lint", "--fix"]), b"");
    assert_eq!(output.code, 0, "{output:?}");
}

#[test]
fn on_gitlab_any_extension_makes_a_link_start_at_its_pages_folder() {
    let pages = ["Node.js.md", "Release-1.2.md", "guides/Sib-2.0.md"];
    let (bare, user, _) =
        gitlab("[a](Node.js) [b](Release-1.2) [c](Sib-2.0) [[Node.js]]\n", &pages);
    assert_eq!(broken(&mut user.serve()), ["Node.js", "Release-1.2"]);
    fix(&user);
    assert_eq!(
        bare.text("guides/p.md"),
        "[a](../Node.js) [b](../Release-1.2) [c](Sib-2.0) [[Node.js]]\n"
    );
}

#[test]
fn on_gitlab_a_link_to_a_name_that_gains_or_loses_an_extension_gets_a_slash() {
    let (bare, user, _) = gitlab("[a](Target) [b](Sib-2.0)\n", &["Target.md", "guides/Sib-2.0.md"]);
    let mut client = user.serve();
    move_page(&mut client, "Target", json!({"new_id": "Rel-3.1"}));
    move_page(&mut client, "guides/Sib-2.0", json!({"new_id": "guides/Sib"}));
    assert_eq!(bare.text("guides/p.md"), "[a](/Rel-3.1) [b](/guides/Sib)\n");
}

#[test]
fn on_gitlab_a_projects_upload_is_unchecked() {
    let (_bare, user, _) = gitlab("![a](/uploads/0a1b/p.png) ![b](uploads/0a1b/q.png)\n", &[]);
    let mut client = user.serve();
    assert_eq!(broken(&mut client), ["uploads/0a1b/q.png"]);
    assert_eq!(client.ok("lint_pages", json!({}))["stats"]["references"]["unchecked"], 1);
}

#[test]
fn on_gitlab_the_wikis_own_path_leads_to_its_pages() {
    let text =
        "[a](/PROJECT/-/wikis/Target) [b](/PROJECT/wikis/Target#part) [c](/PROJECT/-/wikis/No)\n";
    let (bare, user, project) = gitlab(text, &["Target.md"]);
    let mut client = user.serve();
    assert_eq!(broken(&mut client), [format!("/{project}/-/wikis/No")]);
    move_page(&mut client, "Target", json!({"new_id": "ops/Goal"}));
    assert_eq!(
        bare.text("guides/p.md"),
        text.replace("Target", "ops/Goal").replace("PROJECT", &project)
    );
}

#[test]
fn on_gitlab_a_wiki_page_reference_is_checked_and_repaired() {
    let own = "[wiki_page:Target] [wiki_page:Target#part] [wiki_page:PROJECT:Target]";
    let rest = "[wiki_page:other/project:Target] `[wiki_page:Target]` [wiki_page:Missing]\n";
    let (bare, user, project) = gitlab(&format!("{own} {rest}"), &["Target.md"]);
    let mut client = user.serve();
    assert_eq!(broken(&mut client), ["wiki_page:Missing"]);
    move_page(&mut client, "Target", json!({"new_id": "ops/New-goal"}));
    let own = own.replace("Target", "ops/New-goal").replace("PROJECT", &project);
    assert_eq!(bare.text("guides/p.md"), format!("{own} {rest}"));
}

#[test]
fn on_github_a_pictures_path_comes_before_the_bar() {
    let good = "[[images/p.png|alt=x]] [[/images/p.png]] [[https://example.com/p.png|alt=x]]\n\n\
                | a |\n|---|\n| [[images/p.png\\|alt=#1]] |\n\n";
    let bare = Bare::with(&[
        ("Home.md", &format!("{good}[[q.png|alt=y|width=9]]\n")),
        ("images/p.png", "picture"),
        ("old-images/q.png", "picture"),
    ]);
    let user = User::on(&bare, "host = 'github'");
    assert_eq!(broken(&mut user.serve()), ["q.png"]);
    fix(&user);
    assert_eq!(bare.text("Home.md"), format!("{good}[[old-images/q.png|alt=y|width=9]]\n"));
}
