//! Forgejo and Gitea wikis, on a real Gitea.

mod access;
mod behaviour;
mod demo;
mod faults;
mod names;
mod resource;
mod rest;
mod sections;
mod undo;
mod writers;

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use wikismith_testkit::gitea::{Gitea, OWNER, Repo};
use wikismith_testkit::mcp::Client;

use crate::support::Project;

const HOME: &str = "# Home\n\n## One\n\nfirst\n\n## Two\n\nsecond\n";

/// A repository, and a user of it with a cache of their own.
struct Site {
    repo: Repo,
    project: Project,
}

impl Site {
    /// With no wiki yet. `None` skips the test.
    fn blank() -> Option<Self> {
        Some(Self::of(Gitea::shared()?.repo()))
    }

    /// With the page `Home`.
    fn new() -> Option<Self> {
        Self::blank().inspect(|site| drop(site.repo.create_page("Home", HOME)))
    }

    /// Like [`Site::new`], for a test that is not about what the server does with a write.
    fn quick() -> Option<Self> {
        Self::new().inspect(|site| site.repo.skip_hooks())
    }

    fn of(repo: Repo) -> Self {
        Self { repo, project: Project::new() }
    }

    /// The same repository, with another mirror.
    fn colleague(&self) -> Self {
        Self::of(Repo::new(self.repo.gitea(), &self.repo.name))
    }

    fn command(&self) -> Command {
        self.configure(self.project.command())
    }

    fn configure(&self, mut command: Command) -> Command {
        command.envs(self.repo.gitea().env()).env("XDG_CACHE_HOME", self.cache());
        command.env("WIKISMITH_DEFAULT_WIKI", self.repo.wiki());
        command
    }

    fn serve(&self) -> Client {
        self.serve_with(&[])
    }

    fn serve_with(&self, env: &[(&str, &str)]) -> Client {
        Client::start(self.command().envs(env.iter().copied()).arg("serve"))
    }

    fn cache(&self) -> PathBuf {
        self.project.home().join("cache")
    }

    /// The folder of the only mirror.
    fn mirror(&self) -> PathBuf {
        let mut mirrors = std::fs::read_dir(self.cache().join("wikismith/forgejo-v1")).unwrap();
        mirrors.next().unwrap().unwrap().path()
    }

    /// The arguments of a REST tool.
    fn at(&self, mut arguments: Value) -> Value {
        arguments["owner"] = OWNER.into();
        arguments["repo"] = self.repo.name.as_str().into();
        arguments
    }

    fn page(&self, name: &str) -> Value {
        self.at(json!({"page_name": name}))
    }

    fn text(&self, path: &str) -> String {
        String::from_utf8(self.repo.file(path)).unwrap()
    }
}

/// The arguments of an `apply_edit` that appends to a section as it is now.
fn appending(client: &mut Client, page: &str, section: &str, text: &str) -> Value {
    let read = client.ok("get_page", json!({"page_id": page, "section": section}));
    json!({
        "page_id": page,
        "section_anchor": section,
        "operation": "append",
        "new_text": text,
        "expected_version": read["section_version"],
    })
}

fn append(client: &mut Client, page: &str, section: &str, text: &str) -> Result<Value, Value> {
    let edit = appending(client, page, section, text);
    client.call("apply_edit", edit)
}

#[track_caller]
fn assert_says(text: &Value, part: &str) {
    assert!(text.as_str().is_some_and(|text| text.contains(part)), "{text} lacks {part:?}");
}
