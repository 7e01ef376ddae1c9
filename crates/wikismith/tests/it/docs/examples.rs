//! Every `console` block of the manual is run, and must show what its commands really print.
//!
//! A page's commands run in one shell, in a fresh copy of `examples/ferry`. With
//! `WIKISMITH_UPDATE_DOCS` set, the page gets the output in place of failing.

use std::fs;
use std::net::TcpListener;
use std::path::Path;

use regex::Regex;
use wikismith_testkit::mediawiki::MediaWiki;
use wikismith_testkit::xwiki::XWiki;

use super::{pages, read};
use crate::support::{BINARY, Project, files_in, run, source};

const FENCE: &str = "```console\n";
/// The comment on a command that is meant to fail.
const FAILS: &str = "  # fails";
const END_OF_STEP: &str = "\u{1}";
/// What the manual shows in place of a free port and of a test's repository.
const SHOWN_PORT: &str = "8765";
const SHOWN_REPOSITORY: &str = "team/handbook";
/// The pages that need a server, each of which has a test of its own.
const ON_SERVERS: [&str; 3] = ["forgejo.md", "mediawiki.md", "xwiki.md"];

/// A command, which goes on after a backslash and through a here-document.
fn take_command<'a>(first: &'a str, lines: &mut impl Iterator<Item = &'a str>) -> String {
    let mut command = first.to_owned();
    while command.ends_with('\\') || command.contains("<<'EOF'") && !command.ends_with("\nEOF") {
        command.extend(["\n", lines.next().unwrap()]);
    }
    command
}

fn commands(block: &str) -> Vec<String> {
    let (mut lines, mut commands) = (block.lines(), Vec::new());
    while let Some(line) = lines.next() {
        commands.extend(line.strip_prefix("$ ").map(|first| take_command(first, &mut lines)));
    }
    commands
}

/// Times, tokens and ids of commits and changes differ from run to run.
fn steady(text: &str) -> String {
    let time = r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:[\d.]+)?Z?)?";
    let varying = format!(
        r"{time}|wks_\S+|\b\d+-[0-9a-f]{{6}}\b|\b(p|wikismith-test)-[0-9a-f]+|\b[0-9a-f]{{12,40}}\b"
    );
    Regex::new(&varying).unwrap().replace_all(text, "…").into_owned()
}

fn example_project() -> Project {
    let project = Project::new();
    for (path, bytes) in files_in(&source("examples/ferry")) {
        project.put(path.to_str().unwrap(), bytes);
    }
    for words in ["init -q -b main", "add .", "commit -q -m Start"] {
        project.git(words);
    }
    let settings = "[user]\nname = You\nemail = you@example.org\n[init]\ndefaultBranch = main\n";
    fs::write(project.home().join(".gitconfig"), settings).unwrap();
    project
}

/// What each command prints, and whether it has succeeded.
fn outputs(commands: &[String], env: &[(&str, String)], repository: &str) -> Vec<(String, bool)> {
    let project = example_project();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let stand_ins = [
        (format!(":{SHOWN_PORT}"), format!(":{port}")),
        (SHOWN_REPOSITORY.into(), repository.into()),
    ];
    let steps =
        commands.iter().map(|command| format!("{command}\nprintf '{END_OF_STEP}%s\\n' $?\n"));
    let script = format!("exec 2>&1\n{}", steps.collect::<String>());
    let script = stand_ins.iter().fold(script, |text, (shown, real)| text.replace(shown, real));
    let path = format!("{}:/usr/bin:/bin", Path::new(BINARY).parent().unwrap().display());
    let mut shell = project.program("sh");
    shell.envs(env.iter().cloned()).env("PATH", path).env("USER", "you").env("MCP_BIND_PORT", port);
    let printed = run(shell.args(["-c", &script]), b"").stdout;
    let printed = stand_ins.iter().fold(printed, |text, (shown, real)| text.replace(real, shown));
    let printed = printed.replace(project.root().to_str().unwrap(), "/home/you/ferry");
    let printed = printed.replace(project.home().to_str().unwrap(), "/home/you");
    let step = Regex::new(&format!("(?s)(.*?){END_OF_STEP}(\\d+)\n")).unwrap();
    let outputs = step.captures_iter(&printed).map(|found| {
        let lines = found[1].trim_end().lines().map(|line| line.trim_end().to_owned() + "\n");
        (lines.collect(), &found[2] == "0")
    });
    outputs.collect()
}

/// Returns how many commands the page has.
fn check(page: &str, env: &[(&str, String)], repository: &str) -> usize {
    let text = read(page);
    let mut pieces = text.split(FENCE);
    let mut real = pieces.next().unwrap().to_owned();
    let blocks: Vec<(Vec<String>, &str)> = pieces
        .map(|piece| piece.split_once("\n```\n").unwrap())
        .map(|(block, prose)| (commands(block), prose))
        .collect();
    let all: Vec<String> = blocks.iter().flat_map(|(commands, _)| commands.clone()).collect();
    let mut outputs = outputs(&all, env, repository).into_iter();
    for (commands, prose) in blocks {
        real += FENCE;
        for command in commands {
            let (output, is_success) =
                outputs.next().unwrap_or_else(|| panic!("{page}: {command}"));
            assert_eq!(is_success, !command.contains(FAILS), "{page}: {command}\n{output}");
            real += &format!("$ {command}\n{output}");
        }
        real.extend(["```\n", prose]);
    }
    let (written, printed) = (steady(&text), steady(&real));
    if written != printed && std::env::var_os("WIKISMITH_UPDATE_DOCS").is_some() {
        fs::write(source(page), real).unwrap();
    } else {
        let first = written.lines().zip(printed.lines()).find(|(written, real)| written != real);
        assert!(written == printed, "{page} differs from the real output: {first:?}");
    }
    all.len()
}

fn check_server(name: &str, env: &[(&str, String)], repository: &str) {
    assert!(check(&format!("docs/guide/{name}"), env, repository) > 0);
}

#[test]
fn on_this_machine() {
    let is_on_server =
        |page: &str| ON_SERVERS.iter().any(|name| page == format!("docs/guide/{name}"));
    for page in pages().iter().filter(|page| !is_on_server(page)) {
        let count = check(page, &[], SHOWN_REPOSITORY);
        assert!(count > 0 || !page.starts_with("docs/guide/"), "{page} shows no command");
    }
}

#[test]
fn on_gitea() {
    let Some(site) = crate::forgejo::Site::blank() else { return };
    let env = site.repo.gitea().env().map(|(name, value)| (name, value.to_owned()));
    check_server("forgejo.md", &env, &site.repo.wiki());
}

#[test]
fn on_mediawiki() {
    let Some(wiki) = MediaWiki::start() else { return };
    check_server("mediawiki.md", &wiki.env(), SHOWN_REPOSITORY);
}

#[test]
fn on_the_stand_in_for_xwiki() {
    let wiki = XWiki::start();
    check_server("xwiki.md", &wiki.env(), SHOWN_REPOSITORY);
}
