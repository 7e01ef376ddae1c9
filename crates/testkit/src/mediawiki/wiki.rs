//! One test's wiki, and an administrator who works on it beside the code under test.

use std::fs;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use reqwest::blocking::Client;
use serde_json::Value;

pub use super::server::PASSWORD;
use super::server::{Server, TEMPLATE};

/// The bot login of an administrator.
pub const ADMIN: &str = "Admin@test";
/// The bot login of an ordinary account.
pub const EDITOR: &str = "Editor@test";

pub struct MediaWiki {
    server: &'static Server,
    name: String,
    /// A client that is logged in as the administrator, and its token for writes.
    session: OnceLock<(Client, String)>,
}

impl MediaWiki {
    /// A wiki without pages. Where MediaWiki is not installed this says that the calling test is
    /// skipped and returns `None`; under `CI=true` it panics.
    pub fn start() -> Option<Self> {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let (server, name) =
            (Server::shared()?, format!("w{}", COUNT.fetch_add(1, Ordering::SeqCst)));
        fs::create_dir(server.home.join(&name)).unwrap();
        for file in fs::read_dir(server.home.join(TEMPLATE)).unwrap().map(Result::unwrap) {
            if file.path().is_file() {
                fs::copy(file.path(), server.home.join(&name).join(file.file_name())).unwrap();
            }
        }
        Some(Self { server, name, session: OnceLock::new() })
    }

    /// The server, such as `http://127.0.0.1:41234`.
    pub fn host(&self) -> &'static str {
        &self.server.url
    }

    /// The folder of `api.php`.
    pub fn url(&self) -> String {
        self.url_behind(self.host())
    }

    pub fn url_behind(&self, proxy: &str) -> String {
        format!("{proxy}/{}", self.name)
    }

    /// The settings that point Wikismith at this wiki, as the administrator.
    pub fn env(&self) -> [(&'static str, String); 3] {
        let login = [("MEDIAWIKI_USER", ADMIN.into()), ("MEDIAWIKI_PASSWORD", PASSWORD.into())];
        let [user, password] = login;
        [("MEDIAWIKI_URL", self.url()), user, password]
    }

    /// Gives the wiki these PHP statements as its own settings, in place of any earlier ones.
    pub fn configure(&self, statements: &str) {
        fs::write(self.server.home.join(&self.name).join("extra.php"), statements).unwrap();
    }

    /// Runs one of MediaWiki's maintenance scripts.
    pub fn maintain(&self, script: &str, arguments: &[&str]) -> String {
        self.server.maintain(&self.name, script, arguments)
    }

    /// Calls the API as the administrator, and panics if it refuses.
    pub fn api(&self, parameters: &[(&str, &str)]) -> Value {
        let (http, token) = self.session.get_or_init(|| self.log_in());
        self.post(http, &[parameters, &[("token", token)]].concat())
    }

    /// Returns the new revision's id.
    pub fn save(&self, title: &str, text: &str) -> u64 {
        let saved = self.api(&[("action", "edit"), ("title", title), ("text", text)]);
        saved["edit"]["newrevid"].as_u64().unwrap()
    }

    pub fn text(&self, title: &str) -> String {
        self.revisions(title)[0]["slots"]["main"]["content"].as_str().unwrap().to_owned()
    }

    /// Newest first, each with its user and text.
    pub fn revisions(&self, title: &str) -> Vec<Value> {
        let wanted = [("rvprop", "ids|user|content"), ("rvslots", "main"), ("rvlimit", "500")];
        let page = [("action", "query"), ("prop", "revisions"), ("titles", title)];
        let found = self.api(&[page, wanted].concat());
        found["query"]["pages"][0]["revisions"].as_array().cloned().unwrap_or_default()
    }

    fn log_in(&self) -> (Client, String) {
        let http = wikismith_remote::client_builder().no_proxy().cookie_store(true).timeout(None);
        let http = http.build().unwrap();
        let token = |kind: &str| {
            let reply =
                self.post(&http, &[("action", "query"), ("meta", "tokens"), ("type", kind)]);
            reply["query"]["tokens"][format!("{kind}token")].as_str().unwrap().to_owned()
        };
        let login = [("action", "login"), ("lgname", ADMIN), ("lgpassword", PASSWORD)];
        let verdict = self.post(&http, &[&login[..], &[("lgtoken", &token("login"))]].concat());
        assert_eq!(verdict["login"]["result"], "Success", "{verdict}");
        let token = token("csrf");
        (http, token)
    }

    fn post(&self, http: &Client, parameters: &[(&str, &str)]) -> Value {
        let mut form = reqwest::blocking::multipart::Form::new();
        for (name, value) in parameters {
            form = form.text(name.to_string(), value.to_string());
        }
        let url = format!("{}/api.php?format=json&formatversion=2", self.url());
        let text = http.post(url).multipart(form).send().unwrap().text().unwrap();
        let reply: Value = serde_json::from_str(&text).unwrap_or_else(|_| panic!("{text}"));
        assert!(reply.get("error").is_none(), "{reply}");
        reply
    }
}
