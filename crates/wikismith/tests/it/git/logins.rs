//! The user's own credentials work, the rest of their settings change nothing, and nothing prompts.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;
use wikismith_testkit::bare::Bare;
use wikismith_testkit::gitea::{Gitea, OWNER, Repo};
use wikismith_testkit::mcp::Client;

use super::{HOME, User};
use crate::forgejo::{append, assert_says};
use crate::support::{files_in, run};

pub(super) fn script(path: &Path, body: &str) -> String {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, format!("#!/bin/sh\n{body}\n")).unwrap();
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o755)).unwrap();
    path.display().to_string()
}

fn wiki() -> Option<Repo> {
    Some(Gitea::shared()?.repo()).inspect(|repo| drop(repo.create_page("Home", HOME)))
}

fn over_http(repo: &Repo, more: &str) -> User {
    User::of(
        format!("{}/{}.wiki.git", repo.gitea().url(), repo.wiki()),
        &format!("host = 'gitea'\n{more}"),
    )
}

/// Returns the line that git's `store` helper now has.
fn store_login(user: &User, gitea: &Gitea) -> String {
    let line = gitea.url().replace("://", &format!("://{OWNER}:{}@", gitea.token())) + "\n";
    user.write(".git-credentials", &line);
    user.write(".gitconfig", "[credential]\nhelper = store\n");
    line
}

#[test]
fn the_users_hooks_rewrites_and_filters_change_nothing() {
    let (bare, elsewhere) = (Bare::with(&[("Home.md", HOME)]), Bare::with(&[("Home.md", HOME)]));
    let user = User::on(&bare, "");
    let home = user.0.home();
    let mark = format!("touch {}/ran; exit 1", home.display());
    let hook = script(&home.join("hooks/pre-push"), &mark);
    script(&home.join("hooks/reference-transaction"), &mark);
    user.write("attributes", "* filter=x text eol=crlf\n");
    let (home_path, ours, theirs) = (home.display(), bare.path(), elsewhere.path());
    let (ours, theirs) = (ours.display(), theirs.display());
    user.write(
        ".gitconfig",
        &format!(
            "[core]\nhooksPath = {home_path}/hooks\nattributesFile = {home_path}/attributes\n\
             [filter \"x\"]\nclean = {hook}\nsmudge = {hook}\n[push]\ngpgSign = true\n\
             [url \"file://{theirs}\"]\ninsteadOf = file://{ours}\npushInsteadOf = file://{ours}\n\
             [user]\nname = Their Name\nemail = their@example.com\n"
        ),
    );
    append(&mut user.serve(), "Home", "one", "added").unwrap();
    assert_eq!(
        (bare.text("Home.md"), elsewhere.text("Home.md")),
        (format!("{HOME}\nadded\n"), HOME.into())
    );
    assert_eq!(bare.git(&["log", "-1", "--format=%an"]), "Their Name\n");
    assert!(!home.join("ran").exists());
}

#[test]
fn a_credential_helper_is_used_and_no_program_is_asked_to_prompt() {
    let Some(repo) = wiki() else { return };
    let user = over_http(&repo, "");
    let asked = user.0.home().join("asked");
    let askpass = script(&user.0.home().join("askpass"), &format!("touch {}", asked.display()));
    user.write(".gitconfig", &format!("[core]\naskPass = {askpass}\n"));
    let prompts = [("GIT_ASKPASS", &askpass), ("SSH_ASKPASS", &askpass)];
    let mut client = Client::start(user.command().envs(prompts).arg("serve"));
    assert_says(&client.fails("unauthorized", "list_pages", json!({}))["hint"], "token_env");
    assert!(!asked.exists());

    store_login(&user, repo.gitea());
    append(&mut client, "Home", "one", "added").unwrap();
    assert!(repo.page_text("Home").contains("added"));
}

#[test]
fn a_token_shows_nowhere_and_a_refused_one_erases_no_stored_login() {
    let Some(repo) = wiki() else { return };
    let (user, token) = (over_http(&repo, "token_env = 'TOKEN'"), repo.gitea().token());
    let (home, path) = (user.0.home(), std::env::var("PATH").unwrap());
    let log = format!("echo \"$@\" >> {}/arguments; PATH='{path}' exec git \"$@\"", home.display());
    script(&home.join("bin/git"), &log);
    let serve = |token| {
        Client::start(user.command().env("TOKEN", token).env("PATH", home.join("bin")).arg("serve"))
    };
    append(&mut serve(token), "Home", "one", "added").unwrap();
    let all: Vec<u8> = files_in(&home).into_values().flatten().collect();
    let all = String::from_utf8_lossy(&all);
    assert!(
        all.contains("push --porcelain") && !all.contains(token) && !all.contains("Authorization")
    );

    let stored = store_login(&user, repo.gitea());
    let failure = serve("wrong-token").fails("unauthorized", "list_pages", json!({}));
    assert!(!failure.to_string().contains("wrong-token"));
    assert_eq!(std::fs::read_to_string(home.join(".git-credentials")).unwrap(), stored);
}

#[test]
fn a_missing_wiki_a_protected_branch_and_a_hooks_refusal_each_get_their_own_error() {
    let Some(gitea) = Gitea::shared() else { return };
    let repo = gitea.repo_with(json!({"auto_init": true, "default_branch": "main"}));
    let (of_wiki, of_code) =
        (over_http(&repo, ""), User::of(format!("{}/{}.git", gitea.url(), repo.wiki()), ""));
    for user in [&of_wiki, &of_code] {
        store_login(user, gitea);
    }
    assert_says(&of_wiki.serve().fails("not_found", "list_pages", json!({}))["hint"], "first page");

    let mut client = of_code.serve();
    append(&mut client, "README", "(top)", "allowed").unwrap();
    repo.api("POST", "/branch_protections", &json!({"rule_name": "main"}));
    let failure = append(&mut client, "README", "(top)", "refused").unwrap_err();
    assert_eq!(failure["kind"], "forbidden");
    assert_says(&failure["hint"], "`branch`");

    let bare = Bare::with(&[("Home.md", HOME)]);
    script(&bare.path().join("hooks/pre-receive"), "echo 'No edits on Fridays'; exit 1");
    let failure = append(&mut User::on(&bare, "").serve(), "Home", "one", "refused").unwrap_err();
    assert_says(&failure["error"], "No edits on Fridays");
    assert_says(&failure["hint"], "operator");
}

#[test]
fn ssh_uses_the_users_command_and_names_an_unknown_server_or_key() {
    let Some(repo) = wiki() else { return };
    let user =
        User::of(format!("{}/{}.wiki.git", repo.gitea().ssh_url(), repo.wiki()), "host = 'gitea'");
    let (home, key) = (user.0.home(), user.0.home().join("key"));
    let made = run(
        user.0.program("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(&key),
        b"",
    );
    assert_eq!(made.code, 0, "{made:?}");
    // Ssh ignores HOME, so each of its files is named.
    let with_checking = |checking: &str| {
        let options = format!(
            "-o IdentitiesOnly=yes -o IdentityAgent=none -o StrictHostKeyChecking={checking}"
        );
        let files = format!(
            "-F /dev/null -i {} -o UserKnownHostsFile={}/known",
            key.display(),
            home.display()
        );
        user.write(".gitconfig", &format!("[core]\nsshCommand = ssh {files} {options}\n"));
        user.serve()
    };
    assert_says(
        &with_checking("ask").fails("unavailable", "list_pages", json!({}))["error"],
        "not known here",
    );
    let mut client = with_checking("accept-new");
    assert_says(&client.fails("unauthorized", "list_pages", json!({}))["error"], "SSH keys");

    let public = std::fs::read_to_string(key.with_extension("pub")).unwrap();
    repo.gitea().api("POST", "user/keys", &json!({"title": repo.name, "key": public}));
    append(&mut client, "Home", "one", "added").unwrap();
    assert!(repo.page_text("Home").contains("added"));
}
