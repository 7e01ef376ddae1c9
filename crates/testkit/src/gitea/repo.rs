//! One repository on the test server, seen from behind Wikismith's back.

use std::io::Write;
use std::path::PathBuf;
use std::process::Stdio;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::instance::{Gitea, OWNER};

impl Gitea {
    /// A new private repository, with no wiki page yet.
    pub fn repo(&'static self) -> Repo {
        self.repo_with(json!({}))
    }

    /// Like [`Gitea::repo`], with other options of the API's "create a repository".
    pub fn repo_with(&'static self, mut options: Value) -> Repo {
        for (key, default) in [("name", json!(self.unique("repo"))), ("private", json!(true))] {
            if options.get(key).is_none() {
                options[key] = default;
            }
        }
        let made = self.api("POST", "user/repos", &options);
        Repo::new(self, made["name"].as_str().expect("a repository has a name"))
    }
}

pub struct Repo {
    gitea: &'static Gitea,
    pub name: String,
}

impl Repo {
    /// A handle on a repository of [`OWNER`] that exists already.
    pub fn new(gitea: &'static Gitea, name: &str) -> Self {
        Self { gitea, name: name.to_owned() }
    }

    pub fn gitea(&self) -> &'static Gitea {
        self.gitea
    }

    /// `OWNER/REPO`, as the `wiki` argument takes it.
    pub fn wiki(&self) -> String {
        format!("{OWNER}/{}", self.name)
    }

    /// Calls the API at this repository's address followed by `path`.
    pub fn api(&self, method: &str, path: &str, body: &Value) -> Value {
        self.gitea.api(method, &format!("repos/{}{path}", self.wiki()), body)
    }

    /// Creates a page by REST, and returns its `sub_url`.
    pub fn create_page(&self, title: &str, content: &str) -> String {
        let body = json!({"title": title, "content_base64": BASE64_STANDARD.encode(content)});
        let page = self.api("POST", "/wiki/new", &body);
        page["sub_url"].as_str().expect("a page has a sub_url").to_owned()
    }

    /// A page's text as the REST API serves it.
    pub fn page_text(&self, sub_url: &str) -> String {
        let page = self.api("GET", &format!("/wiki/page/{sub_url}"), &Value::Null);
        let content = page["content_base64"].as_str().expect("a page has content");
        String::from_utf8(BASE64_STANDARD.decode(content).expect("base64")).expect("UTF-8")
    }

    /// Adds one commit with these files, as a push would. The wiki must have had a page.
    pub fn commit_files(&self, files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) {
        let branch = self.git(&["symbolic-ref", "HEAD"]);
        let mut script = format!(
            "commit {branch}\ncommitter Test <test@example.com> now\ndata 9\nAdd files\n\
             from {branch}^0\n"
        )
        .into_bytes();
        for (path, bytes) in files {
            let (path, bytes) = (path.as_ref(), bytes.as_ref());
            script.extend(format!("M 100644 inline {path}\ndata {}\n", bytes.len()).bytes());
            script.extend(bytes);
        }
        self.run_git(&["fast-import", "--quiet", "--date-format=now"], &script);
    }

    /// The paths of all the wiki's files.
    pub fn files(&self) -> Vec<String> {
        let listing = self.git(&["ls-tree", "-r", "-z", "--name-only", "HEAD"]);
        listing.split_terminator('\0').map(str::to_owned).collect()
    }

    pub fn file(&self, path: &str) -> Vec<u8> {
        self.run_git(&["cat-file", "blob", &format!("HEAD:{path}")], b"")
    }

    /// The id of the wiki's newest commit.
    pub fn head(&self) -> String {
        self.git(&["rev-parse", "HEAD"])
    }

    /// Runs git in the server's own copy of the wiki, and returns its trimmed output.
    pub fn git(&self, args: &[&str]) -> String {
        String::from_utf8_lossy(&self.run_git(args, b"")).trim_end().to_owned()
    }

    /// Each write starts the Gitea program three times as a git hook, which is most of its time.
    /// A test with hundreds of writes can do without. The wiki must have had a page.
    pub fn skip_hooks(&self) {
        std::fs::remove_dir_all(self.git_dir().join("hooks")).expect("the wiki has hooks");
    }

    /// Has the server run this shell script before it takes a push.
    pub fn set_pre_receive_hook(&self, script: &str) {
        let hook = self.git_dir().join("hooks/pre-receive");
        std::fs::write(&hook, format!("#!/bin/sh\n{script}\n")).expect("the wiki has hooks");
    }

    /// The server's own copy of the wiki.
    pub fn git_dir(&self) -> PathBuf {
        self.gitea.server.home.join(format!("repositories/{}.wiki.git", self.wiki()))
    }

    fn run_git(&self, args: &[&str], input: &[u8]) -> Vec<u8> {
        let mut git = self.gitea.server.command("git");
        git.arg("--git-dir").arg(self.git_dir()).args(args);
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = git.spawn().expect("git starts");
        child.stdin.take().expect("stdin is piped").write_all(input).expect("git reads its input");
        let output = child.wait_with_output().expect("git ends");
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "git {args:?}: {complaint}");
        output.stdout
    }
}
