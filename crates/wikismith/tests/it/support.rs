//! A scratch project, and the built binary running in it.

use std::collections::BTreeMap;
use std::io::{BufRead, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;
use wikismith_testkit::mcp::Client;

pub const BINARY: &str = env!("CARGO_BIN_EXE_wikismith");

/// A file of the repository.
pub fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The strings of a JSON list, or with a key, that key of each item.
pub fn strings<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item.pointer(key).unwrap().as_str().unwrap())
        .collect()
}

/// Every file below `folder` but our own state, by relative path.
pub fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in std::fs::read_dir(folder).into_iter().flatten().map(Result::unwrap) {
        let (name, kind) = (PathBuf::from(entry.file_name()), entry.file_type().unwrap());
        if kind.is_file() {
            files.insert(name, std::fs::read(entry.path()).unwrap());
        } else if kind.is_dir() && name != Path::new(".wikismith") {
            files.extend(
                files_in(&entry.path()).into_iter().map(|(path, bytes)| (name.join(path), bytes)),
            );
        }
    }
    files
}

/// The same, each with its permission bits and then its bytes.
pub fn files_with_modes(folder: &Path) -> BTreeMap<String, String> {
    let described = |(path, bytes): (PathBuf, Vec<u8>)| {
        let permissions = folder.join(&path).metadata().unwrap().permissions();
        (
            path.to_str().unwrap().replace('\\', "/"),
            format!("{permissions:?} {}", bytes.escape_ascii()),
        )
    };
    files_in(folder).into_iter().map(described).collect()
}

#[cfg(unix)]
pub fn set_mode(path: &Path, mode: u32) {
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
}

pub struct Project {
    scratch: TempDir,
}

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new() -> Self {
        let project = Self { scratch: tempfile::tempdir().unwrap() };
        std::fs::create_dir_all(project.root().join(".git")).unwrap();
        std::fs::create_dir(project.home()).unwrap();
        project
    }

    pub fn with(pages: &[(&str, &str)]) -> Self {
        let project = Self::new();
        pages.iter().for_each(|(file, text)| project.write(file, text));
        project
    }

    /// A project whose default wiki is its folder `docs`. Paths start at the project's root.
    pub fn with_docs(files: &[(&str, &str)]) -> Self {
        let project = Self::new();
        project.put("wikismith.toml", "default = \"docs\"\n[wikis.docs]\nfolder = \"docs\"\n");
        std::fs::create_dir(project.root().join("docs")).unwrap();
        files.iter().for_each(|(file, text)| project.put(file, text));
        project
    }

    /// Writes a file, by its path from the project's root.
    pub fn put(&self, file: &str, bytes: impl AsRef<[u8]>) {
        let path = self.root().join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    pub fn text(&self, file: &str) -> String {
        std::fs::read_to_string(self.root().join(file)).unwrap()
    }

    /// Runs git in the project, and returns what it prints.
    pub fn git(&self, words: &str) -> String {
        let identity = ["-c", "user.name=t", "-c", "user.email=t@example.org"];
        let output = run(self.program("git").args(identity).args(words.split(' ')), b"");
        assert_eq!(output.code, 0, "git {words}: {output:?}");
        output.stdout
    }

    pub fn root(&self) -> PathBuf {
        self.scratch.path().join("project")
    }

    pub fn home(&self) -> PathBuf {
        self.scratch.path().join("home")
    }

    /// A path in the wiki folder.
    pub fn path(&self, file: &str) -> PathBuf {
        self.root().join(".rcs/wiki").join(file)
    }

    pub fn write(&self, file: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        std::fs::write(self.path(file), bytes).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        files_in(&self.root())
    }

    /// Any program, in the project, with a scratch home and none of the user's settings.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.root()).env_clear().env("HOME", self.home()).env("USER", "tester");
        command.envs(
            ["PATH", "SYSTEMROOT"]
                .into_iter()
                .filter_map(|name| Some((name, std::env::var_os(name)?))),
        );
        command
    }

    pub fn command(&self) -> Command {
        self.program(BINARY)
    }

    pub fn serve(&self) -> Client {
        self.serve_with(&[])
    }

    pub fn serve_with(&self, flags: &[&str]) -> Client {
        Client::start(self.command().arg("serve").args(flags))
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        run(self.command().args(arguments), b"")
    }
}

/// A server that is spoken to line by line, for what a well-behaved client would not send.
pub struct Piped {
    child: std::process::Child,
    output: std::io::Lines<std::io::BufReader<std::process::ChildStdout>>,
}

impl Piped {
    pub fn start(project: &Project) -> Self {
        Self::of(project.command().arg("serve"))
    }

    pub fn of(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { output: std::io::BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    /// Starts a server, and makes the handshake.
    pub fn greeted(project: &Project) -> Self {
        Self::start(project).with_handshake()
    }

    pub fn with_handshake(self) -> Self {
        let mut server = self;
        server.send(r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}"#);
        server.receive();
        server.send(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        server
    }

    pub fn send(&mut self, line: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    /// Sends a call, without waiting for its answer.
    pub fn send_call(&mut self, id: u64, tool: &str, arguments: Value) {
        let params = serde_json::json!({"name": tool, "arguments": arguments});
        let call = serde_json::json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params});
        self.send(&call.to_string());
    }

    pub fn receive(&mut self) -> Value {
        serde_json::from_str(&self.output.next().unwrap().unwrap()).unwrap()
    }

    /// The messages up to the end of the output.
    #[cfg(unix)]
    pub fn remaining(&mut self) -> Vec<Value> {
        self.output.by_ref().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect()
    }

    /// Sends SIGTERM, and waits for the server's end while its input stays open.
    #[cfg(unix)]
    pub fn terminate(&mut self) -> std::process::ExitStatus {
        use rustix::process::{Pid, Signal, kill_process};
        let _input = self.child.stdin.take();
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
        self.child.wait().unwrap()
    }
}

/// Ends the server's input, and waits for the calls under way.
impl Drop for Piped {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        drop(self.child.wait());
    }
}

/// The version of a page as it is now.
pub fn version(client: &mut Client, page: &str) -> Value {
    client.ok("get_page", serde_json::json!({"page_id": page, "end_line": 1}))["version"].take()
}

pub fn run(command: &mut Command, input: &[u8]) -> Output {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A command that needs no input may have ended already.
    drop(child.stdin.take().unwrap().write_all(input));
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output {
        code: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// A Python with the official MCP client. Without one the test says that it is skipped.
pub fn python() -> Option<std::ffi::OsString> {
    let python = std::env::var_os("WIKISMITH_TEST_PYTHON");
    if python.is_none() {
        wikismith_testkit::skip::fail_or_skip(
            "it needs the official MCP client; scripts/test installs it",
        );
    }
    python
}

/// The real documentation trees in the test data.
pub const TREES: [&str; 6] =
    ["containerd", "crossplane", "mkdocs-material", "obsidian-tasks", "redux", "rustc-dev-guide"];

/// The tree in git, and the folder of its pages.
pub fn unpack(name: &str) -> Option<(Project, String)> {
    let (data, project) = (wikismith_testkit::skip::data_folder()?.join("trees"), Project::new());
    let unpacked =
        run(project.program("tar").arg("-xf").arg(data.join(format!("{name}.tar.xz"))), b"");
    assert_eq!(unpacked.code, 0, "{unpacked:?}");
    let facts: Value =
        serde_json::from_slice(&std::fs::read(data.join(format!("{name}.json"))).unwrap()).unwrap();
    for words in ["init -q", "add --force .", "commit -qm start"] {
        project.git(words);
    }
    Some((project, facts["folder"].as_str().unwrap().to_owned()))
}
