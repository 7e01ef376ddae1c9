//! The running server, its accounts and its API.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};

use super::process::{ADMIN, PASSWORD, Server};
use crate::http::http_client;
use crate::skip::fail_or_skip;

/// The account that owns every repository. It is no administrator.
pub const OWNER: &str = "team";

pub struct Gitea {
    pub(super) server: Server,
    http: Client,
    token: String,
    names: AtomicUsize,
}

impl Gitea {
    /// The server, started on first use. Where none is installed this says that the calling test
    /// is skipped and returns `None`; under `CI=true` it panics.
    pub fn shared() -> Option<&'static Self> {
        static SHARED: OnceLock<Option<Gitea>> = OnceLock::new();
        let gitea = SHARED.get_or_init(|| program().map(Self::start)).as_ref();
        if gitea.is_none() {
            fail_or_skip("it needs Gitea, which scripts/test installs");
        }
        gitea
    }

    fn start(program: PathBuf) -> Self {
        let http = http_client();
        let server = Server::start(&program, &http);
        let mut gitea = Self { server, http, token: String::new(), names: AtomicUsize::new(1) };
        gitea.add_user(OWNER);
        gitea.token = gitea.new_token(OWNER, &["all"]);
        gitea
    }

    /// Such as `http://127.0.0.1:41234`.
    pub fn url(&self) -> &str {
        &self.server.url
    }

    pub fn is_forgejo(&self) -> bool {
        self.api("GET", "version", &Value::Null)["version"].to_string().contains("+gitea-")
    }

    /// Such as `ssh://git@127.0.0.1:41235`.
    pub fn ssh_url(&self) -> String {
        format!("ssh://git@127.0.0.1:{}", self.server.ssh_port)
    }

    /// A token of [`OWNER`] with every scope.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// The settings that point Wikismith at this server. Add an `XDG_CACHE_HOME` of your own.
    pub fn env(&self) -> [(&'static str, &str); 2] {
        [("FORGEJO_URL", self.url()), ("FORGEJO_ACCESS_TOKEN", self.token())]
    }

    /// The name of a new account.
    pub fn new_user(&self) -> String {
        let name = self.unique("user");
        self.add_user(&name);
        name
    }

    pub fn new_token(&self, user: &str, scopes: &[&str]) -> String {
        let body = json!({"name": self.unique("token"), "scopes": scopes});
        let request = self.request("POST", &format!("users/{user}/tokens"), &body);
        let made = succeed(request.basic_auth(user, Some(PASSWORD)));
        made["sha1"].as_str().expect("a new token is shown").to_owned()
    }

    /// Calls `/api/v1/{path}` as [`OWNER`], and panics unless that succeeds.
    pub fn api(&self, method: &str, path: &str, body: &Value) -> Value {
        self.api_as(&self.token, method, path, body)
    }

    pub fn api_as(&self, token: &str, method: &str, path: &str, body: &Value) -> Value {
        succeed(self.request(method, path, body).bearer_auth(token))
    }

    fn add_user(&self, name: &str) {
        let body = json!({
            "username": name,
            "email": format!("{name}@example.com"),
            "password": PASSWORD,
            "must_change_password": false,
        });
        succeed(self.request("POST", "admin/users", &body).basic_auth(ADMIN, Some(PASSWORD)));
    }

    fn request(&self, method: &str, path: &str, body: &Value) -> RequestBuilder {
        let method = Method::from_bytes(method.as_bytes()).expect("an HTTP method");
        let request = self.http.request(method, format!("{}/api/v1/{path}", self.url()));
        if body.is_null() { request } else { request.json(body) }
    }

    pub(super) fn unique(&self, kind: &str) -> String {
        format!("{kind}{}", self.names.fetch_add(1, Ordering::Relaxed))
    }
}

fn send(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().expect("Gitea answers");
    let status = response.status().as_u16();
    let text = response.text().expect("Gitea's answer is whole");
    (status, serde_json::from_str(&text).unwrap_or(Value::String(text)))
}

fn succeed(request: RequestBuilder) -> Value {
    let (status, body) = send(request);
    assert!((200..300).contains(&status), "Gitea answered {status}: {body}");
    body
}

fn program() -> Option<PathBuf> {
    let named = |variable| std::env::var_os(variable).filter(|name| !name.is_empty());
    if let Some(named) = named("WIKISMITH_TEST_FORGEJO").or_else(|| named("WIKISMITH_TEST_GITEA")) {
        return Some(named.into());
    }
    std::env::split_paths(&std::env::var_os("PATH")?)
        .flat_map(|folder| ["gitea", "forgejo"].map(|name| folder.join(name)))
        .find(|path| path.is_file())
}
