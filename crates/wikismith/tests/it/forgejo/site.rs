//! A repository on the test server, and a user of it.

use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use wikismith_testkit::gitea::{Fault, Gitea, OWNER, Proxy, Repo};
use wikismith_testkit::mcp::Client;

use crate::support::Project;

pub const HOME: &str = "# Home\n\n## One\n\nfirst\n\n## Two\n\nsecond\n";

/// A repository, and a user of it with a cache of their own.
pub struct Site {
    pub repo: Repo,
    pub project: Project,
}

impl Site {
    /// With no wiki yet. `None` skips the test.
    pub fn blank() -> Option<Self> {
        Some(Self::of(Gitea::shared()?.repo()))
    }

    /// With the page `Home`.
    pub fn new() -> Option<Self> {
        Self::blank().inspect(|site| drop(site.repo.create_page("Home", HOME)))
    }

    /// Like [`Site::new`], for a test that is not about what the server does with a write.
    pub fn quick() -> Option<Self> {
        Self::new().inspect(|site| site.repo.skip_hooks())
    }

    pub fn of(repo: Repo) -> Self {
        Self { repo, project: Project::new() }
    }

    /// The same repository, with another mirror.
    pub fn colleague(&self) -> Self {
        Self::of(Repo::new(self.repo.gitea(), &self.repo.name))
    }

    pub fn command(&self) -> Command {
        self.configure(self.project.command())
    }

    pub fn configure(&self, mut command: Command) -> Command {
        command.envs(self.repo.gitea().env()).env("XDG_CACHE_HOME", self.cache());
        command.env("WIKISMITH_DEFAULT_WIKI", self.repo.wiki());
        command
    }

    pub fn serve(&self) -> Client {
        self.serve_with(&[])
    }

    pub fn serve_with(&self, env: &[(&str, &str)]) -> Client {
        Client::start(self.command().envs(env.iter().copied()).arg("serve"))
    }

    pub fn cache(&self) -> PathBuf {
        self.project.home().join("cache")
    }

    /// The folder of the only mirror.
    pub fn mirror(&self) -> PathBuf {
        let mut mirrors = std::fs::read_dir(self.cache().join("wikismith/forgejo-v1")).unwrap();
        mirrors.next().unwrap().unwrap().path()
    }

    /// The arguments of a REST tool.
    pub fn at(&self, mut arguments: Value) -> Value {
        arguments["owner"] = OWNER.into();
        arguments["repo"] = self.repo.name.as_str().into();
        arguments
    }

    pub fn page(&self, name: &str) -> Value {
        self.at(json!({"page_name": name}))
    }

    pub fn text(&self, path: &str) -> String {
        String::from_utf8(self.repo.file(path)).unwrap()
    }
}

/// The arguments of an `apply_edit` that appends to a section as it is now.
pub fn appending(client: &mut Client, page: &str, section: &str, text: &str) -> Value {
    let read = client.ok("get_page", json!({"page_id": page, "section": section}));
    json!({
        "page_id": page,
        "section_anchor": section,
        "operation": "append",
        "new_text": text,
        "expected_version": read["section_version"],
    })
}

pub fn append(client: &mut Client, page: &str, section: &str, text: &str) -> Result<Value, Value> {
    let edit = appending(client, page, section, text);
    client.call("apply_edit", edit)
}

#[track_caller]
pub fn assert_says(text: &Value, part: &str) {
    assert!(text.as_str().is_some_and(|text| text.contains(part)), "{text} lacks {part:?}");
}

pub const PUSH: &str = "/git-receive-pack";

/// A client behind a proxy that does `fault` to the first `times` requests whose method and path
/// hold `sign`.
pub fn behind(
    site: &Site,
    sign: &'static str,
    times: usize,
    fault: impl Fn() -> Fault + Send + Sync + 'static,
) -> (Client, Proxy) {
    let seen = AtomicUsize::new(0);
    let proxy = Proxy::start(site.repo.gitea(), move |method, path| {
        let is_hit = format!("{method} {path}").contains(sign)
            && seen.fetch_add(1, Ordering::SeqCst) < times;
        if is_hit { fault() } else { Fault::None }
    });
    (site.serve_with(&[("FORGEJO_URL", &proxy.url)]), proxy)
}
