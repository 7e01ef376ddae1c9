//! Installing MediaWiki once, and starting PHP so that it ends with us.

use std::fs::{self, File};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;
use std::time::Duration;

use wikismith_wiki::{Deadline, Pause};

use crate::skip::fail_or_skip;

/// The password of both bot logins. MediaWiki wants 32 hex digits.
pub const PASSWORD: &str = "0123456789abcdef0123456789abcdef";
const WEB_PASSWORD: &str = "test-password-for-the-web";
const GRANTS: &str =
    "basic,highvolume,editpage,createeditmovepage,delete,viewdeleted,uploadfile,uploadeditmovefile";
/// The wiki that each test's is a copy of.
pub(super) const TEMPLATE: &str = "template";

/// A static is never dropped, so a shell cleans up: its `read` returns when our process ends. PHP
/// gets one worker, since several stall on SQLite's locks.
const SUPERVISOR: &str =
    r#""$1" -S "$2" router.php </dev/null & read -r _; kill $!; wait; rm -rf "$PWD""#;
const ROUTER: &str = "<?php require getenv('MW_INSTALL_PATH') . '/api.php';";

/// The first part of a request's path names the wiki's folder.
const SETTINGS: &str = r#"
$wiki = PHP_SAPI === 'cli' ? getenv('WIKI') : explode('/', $_SERVER['REQUEST_URI'])[1];
$folder = __DIR__ . "/$wiki";
$wgScriptPath = "/$wiki";
$wgSQLiteDataDir = $folder;
$wgObjectCaches[CACHE_DB]['server']['dbDirectory'] = $folder;
$wgJobTypeConf['default']['server']['dbDirectory'] = $folder;
$wgLocalisationCacheConf = ['class' => LocalisationCache::class, 'store' => 'array',
    'storeClass' => false, 'storeDirectory' => __DIR__, 'manualRecache' => false];
$wgUploadDirectory = "$folder/images";
$wgUploadPath = "/$wiki/images";
$wgEnableUploads = true;
$wgPingback = $wgUseInstantCommons = $wgEnableEmail = false;
$wgExtensionDirectory = "$IP/extensions-core";
$wgPasswordDefault = 'B';
if (is_file("$folder/extra.php")) {
    eval(file_get_contents("$folder/extra.php"));
}
"#;

/// PHP's server hands every path to this script, which serves uploads as files.
const UPLOADS: &str =
    "<?php if (str_contains($_SERVER['REQUEST_URI'], '/images/')) return false; ?>";

pub(super) struct Server {
    pub url: String,
    pub home: PathBuf,
    installation: PathBuf,
    supervisor: Option<Child>,
}

impl Server {
    pub fn shared() -> Option<&'static Self> {
        static SHARED: OnceLock<Option<Server>> = OnceLock::new();
        let named = std::env::var_os("WIKISMITH_TEST_MEDIAWIKI").filter(|name| !name.is_empty());
        let server = SHARED.get_or_init(|| named.map(|folder| Self::start(folder.into()))).as_ref();
        if server.is_none() {
            fail_or_skip("it needs MediaWiki, which scripts/test installs");
        }
        server
    }

    fn start(installation: PathBuf) -> Self {
        let home =
            tempfile::Builder::new().prefix("wikismith-mediawiki-").tempdir().unwrap().keep();
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let url = format!("http://{address}");
        let mut server = Self { url, home, installation, supervisor: None };
        server.install();
        fs::write(server.home.join("router.php"), [UPLOADS, ROUTER].concat()).unwrap();
        let log = File::create(server.home.join("log.txt")).unwrap();
        let mut supervisor = server.command(Path::new("sh"));
        supervisor.args(["-c", SUPERVISOR, "supervisor"]).arg(server.installation.join("php"));
        supervisor.arg(address.to_string()).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log);
        // Ctrl-C must not reach it before it has cleaned up.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut supervisor, 0);
        server.supervisor = Some(supervisor.spawn().unwrap());
        let pause = Pause::Random { shortest: Duration::from_millis(20) };
        let connect = || Ok(TcpStream::connect(address).ok().into());
        Deadline::after(Duration::from_secs(60))
            .retry(pause, connect)
            .unwrap()
            .expect("PHP starts");
        server
    }

    fn install(&self) {
        let (home, data) = (self.home.to_str().unwrap(), self.home.join(TEMPLATE));
        let place = ["--dbpath", data.to_str().unwrap(), "--confpath", home, "--server", &self.url];
        let rest = ["--dbtype", "sqlite", "--skins", "", "--pass", WEB_PASSWORD, "Test", "Admin"];
        self.maintain(TEMPLATE, "install", &[&place[..], &rest].concat());
        let path = self.home.join("LocalSettings.php");
        fs::write(&path, fs::read_to_string(&path).unwrap() + SETTINGS).unwrap();
        self.maintain(TEMPLATE, "createAndPromote", &["Editor", WEB_PASSWORD]);
        for user in ["Admin", "Editor"] {
            let arguments = ["--appid", "test", "--grants", GRANTS, user, PASSWORD];
            self.maintain(TEMPLATE, "createBotPassword", &arguments);
        }
        self.maintain(TEMPLATE, "nukePage", &["--delete", "Main Page"]);
    }

    /// Runs one of MediaWiki's maintenance scripts on a wiki, and returns what it prints.
    pub fn maintain(&self, wiki: &str, script: &str, arguments: &[&str]) -> String {
        let mut command = self.command(&self.installation.join("php"));
        command.arg(self.installation.join(format!("code/maintenance/{script}.php")));
        let output = command.args(arguments).env("WIKI", wiki).output().unwrap();
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success(), "{script}: {said}");
        said
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.home).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.env("MW_INSTALL_PATH", self.installation.join("code").canonicalize().unwrap());
        command.env("MW_CONFIG_FILE", self.home.join("LocalSettings.php"));
        command
    }
}
