//! A bare git repository on this machine, to stand for any remote.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub struct Bare {
    folder: TempDir,
}

impl Bare {
    /// An empty one, whose `HEAD` names the branch `trunk`.
    pub fn empty() -> Self {
        let bare = Self { folder: tempfile::tempdir().unwrap() };
        bare.git(&["init", "--bare", "--template=", "--initial-branch=trunk"]);
        bare.git(&["config", "uploadpack.allowFilter", "true"]);
        bare
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let bare = Self::empty();
        bare.commit(files);
        bare
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("team.wiki.git")
    }

    /// Adds one commit with these files, as a push would.
    pub fn commit(&self, files: &[(&str, &str)]) {
        let mut script =
            "commit refs/heads/trunk\ncommitter T <t@example.com> now\ndata 4\nAdd\n".to_owned();
        if !self.git(&["for-each-ref", "refs/heads/trunk"]).is_empty() {
            script.push_str("from refs/heads/trunk^0\n");
        }
        for (path, text) in files {
            script.push_str(&format!("M 100644 inline {path}\ndata {}\n{text}\n", text.len()));
        }
        self.run(&["fast-import", "--quiet", "--date-format=now"], script.as_bytes());
    }

    pub fn files(&self) -> Vec<String> {
        let listing = self.git(&["ls-tree", "-r", "-z", "--name-only", "HEAD"]);
        listing.split_terminator('\0').map(str::to_owned).collect()
    }

    pub fn text(&self, path: &str) -> String {
        self.git(&["cat-file", "blob", &format!("HEAD:{path}")])
    }

    pub fn git(&self, args: &[&str]) -> String {
        self.run(args, b"")
    }

    fn run(&self, args: &[&str], input: &[u8]) -> String {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_DIR", self.path());
        let mut child =
            git.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "git {args:?}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }
}
