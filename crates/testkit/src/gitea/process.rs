//! Starting the server process, and making sure that it ends with ours.

use std::fs::{self, File};
use std::net::TcpListener;
#[cfg(unix)]
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use reqwest::blocking::Client;

pub(super) const ADMIN: &str = "operator";
pub(super) const PASSWORD: &str = "test-password-1";

/// Gitea refuses to run as root, so root runs it as `nobody`.
#[cfg(unix)]
const NOBODY: u32 = 65534;

/// A static is never dropped and a test run can be killed, so a shell cleans up: its `read`
/// returns when our end of the pipe closes, however we end.
const SUPERVISOR: &str = r#"
    { ./gitea migrate &&
      ./gitea admin user create --admin --username "$1" --password "$2" \
          --email "$1@example.com" --must-change-password=false &&
      exec ./gitea web
    } </dev/null &
    read -r _
    kill -KILL $!
    wait
    rm -rf "$HOME" || { sleep 2; rm -rf "$HOME"; }
"#;

pub(super) struct Server {
    pub url: String,
    pub ssh_port: u16,
    pub home: PathBuf,
    _supervisor: Child,
}

impl Server {
    pub fn start(program: &Path, http: &Client) -> Self {
        let home = tempfile::Builder::new().prefix("wikismith-gitea-").tempdir();
        let home = home.expect("a temporary folder").keep();
        // `nobody` may have no way into the folder where the program is installed.
        fs::copy(program, home.join("gitea"))
            .unwrap_or_else(|cause| panic!("cannot copy {}: {cause}", program.display()));
        let sockets = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").expect("a free port"));
        let [port, ssh_port] =
            sockets.map(|socket| socket.local_addr().expect("an address").port());
        let url = format!("http://127.0.0.1:{port}");
        fs::create_dir_all(home.join("custom/conf")).expect("the settings folder is made");
        fs::write(home.join("custom/conf/app.ini"), settings(&home, &url, port, ssh_port))
            .expect("the settings are written");
        #[cfg(unix)]
        give_away(&home);

        let log = File::create(home.join("log.txt")).expect("a log file");
        let mut supervisor = command(&home, "sh");
        supervisor
            .args(["-c", SUPERVISOR, "supervisor", ADMIN, PASSWORD])
            .stdin(Stdio::piped())
            .stdout(log.try_clone().expect("a second handle on the log"))
            .stderr(log);
        // Ctrl-C must not reach it before it has cleaned up.
        #[cfg(unix)]
        supervisor.process_group(0);
        let supervisor = supervisor.spawn().expect("sh starts");
        let server = Self { url, ssh_port, home, _supervisor: supervisor };
        server.wait_until_healthy(http);
        server
    }

    /// A command that runs as the server's account.
    pub fn command(&self, program: &str) -> Command {
        command(&self.home, program)
    }

    fn wait_until_healthy(&self, http: &Client) {
        let deadline = Instant::now() + Duration::from_secs(120);
        let health = format!("{}/api/healthz", self.url);
        while !http.get(&health).send().is_ok_and(|answer| answer.status().is_success()) {
            let log = fs::read_to_string(self.home.join("log.txt")).unwrap_or_default();
            assert!(
                Instant::now() < deadline && !log.contains("[F]"),
                "Gitea did not start:\n{log}"
            );
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

#[cfg(unix)]
fn give_away(home: &Path) {
    if is_root() {
        for path in ["", "gitea", "custom", "custom/conf", "custom/conf/app.ini"] {
            std::os::unix::fs::chown(home.join(path), Some(NOBODY), Some(NOBODY))
                .expect("root can give files away");
        }
    }
}

#[cfg(unix)]
fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

fn command(home: &Path, program: &str) -> Command {
    let mut command = Command::new(program);
    command
        .current_dir(home)
        .env_clear()
        .envs(
            std::env::var_os("WIKISMITH_TEST_GITEA_PATH")
                .or(std::env::var_os("PATH"))
                .map(|path| ("PATH", path)),
        )
        .env("HOME", home)
        .env("GITEA_WORK_DIR", home)
        // Gitea compares this with its RUN_USER setting.
        .env("USER", "gitea");
    #[cfg(unix)]
    if is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

fn settings(home: &Path, url: &str, port: u16, ssh_port: u16) -> String {
    let home = home.display();
    format!(
        "RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = {url}/
OFFLINE_MODE = true
START_SSH_SERVER = true
BUILTIN_SSH_SERVER_USER = git
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = {ssh_port}
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[repository]
ROOT = {home}/repositories
; The API cannot turn a repository's code off, so a test makes a template to get one without.
DEFAULT_TEMPLATE_REPO_UNITS = repo.wiki
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[migrations]
ALLOW_LOCALNETWORKS = true
[webhook]
ALLOWED_HOST_LIST = loopback
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
"
    )
}
