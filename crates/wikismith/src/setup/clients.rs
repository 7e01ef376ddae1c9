//! Where each coding agent keeps its configuration, and in what form.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use wikismith_settings::variable;
use wikismith_wiki::{Error, Result};

/// Codex starts a server with little of the user's environment. These say how to reach a server,
/// and where the user's config, history and cache are.
const DROPPED_BY_CODEX: &[&str] = &[
    "HTTPS_PROXY",
    "https_proxy",
    "HTTP_PROXY",
    "http_proxy",
    "ALL_PROXY",
    "all_proxy",
    "NO_PROXY",
    "no_proxy",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "SSH_AUTH_SOCK",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
    "XDG_CACHE_HOME",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Client {
    Codex,
    Claude,
    Vscode,
    Cursor,
    Gemini,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Scope {
    Project,
    User,
}

/// The folders that all configuration is found from.
pub struct Places {
    pub root: PathBuf,
    pub home: PathBuf,
}

/// How a client is to start Wikismith.
pub struct Launcher {
    pub command: Vec<String>,
    pub flags: Vec<String>,
    pub scope: Scope,
    /// The variables that its `--env-file` sets. One that the client passed on would win over that.
    pub variables_in_file: Vec<String>,
}

impl Launcher {
    /// Those of `variables` that the client has to pass on.
    pub fn not_in_file<'a>(&self, variables: &[&'a str]) -> Vec<&'a str> {
        let is_in_file = |name: &str| self.variables_in_file.iter().any(|own| own == name);
        variables.iter().copied().filter(|name| !is_in_file(name)).collect()
    }

    pub fn words<'a>(&'a self, arguments: &[&'a str]) -> Vec<&'a str> {
        let command = self.command.iter().map(String::as_str);
        let flags = self.flags.iter().map(String::as_str);
        command.chain(arguments.iter().copied()).chain(flags).collect()
    }
}

/// A client's files in one scope.
pub struct Files {
    pub servers: PathBuf,
    pub hooks: PathBuf,
    pub skill: Option<PathBuf>,
}

impl Places {
    pub fn new(root: &Path) -> Result<Self> {
        let home = dirs::home_dir()
            .ok_or_else(|| Error::invalid("This user has no home folder", "Set HOME."))?;
        Ok(Self { root: root.to_owned(), home })
    }

    /// A path as short as it can be shown.
    pub fn show(&self, path: &Path) -> String {
        let in_home = || path.strip_prefix(&self.home).map(|rest| Path::new("~").join(rest));
        let short = path.strip_prefix(&self.root).map(Path::to_owned).or_else(|_| in_home());
        short.as_deref().unwrap_or(path).display().to_string()
    }
}

pub fn is_on_path(program: &str) -> bool {
    which::which(program).is_ok()
}

impl Client {
    pub fn title(self) -> &'static str {
        ["Codex", "Claude Code", "VS Code", "Cursor", "Gemini CLI"][self as usize]
    }

    fn folder(self, places: &Places, scope: Scope) -> PathBuf {
        let name = [".codex", ".claude", ".vscode", ".cursor", ".gemini"][self as usize];
        let chosen =
            |setting| variable(setting).map_or_else(|| places.home.join(name), PathBuf::from);
        match (scope, self) {
            (Scope::Project, _) => places.root.join(name),
            (_, Self::Codex) => chosen("CODEX_HOME"),
            (_, Self::Claude) => chosen("CLAUDE_CONFIG_DIR"),
            (_, Self::Vscode) => {
                dirs::config_dir().unwrap_or_else(|| places.home.join(".config")).join("Code/User")
            }
            // This variable stands in for the home folder, not for the client's own.
            (_, Self::Gemini) => variable("GEMINI_CLI_HOME")
                .map_or_else(|| places.home.clone(), PathBuf::from)
                .join(name),
            (_, Self::Cursor) => places.home.join(name),
        }
    }

    pub fn files(self, places: &Places, scope: Scope) -> Files {
        let folder = self.folder(places, scope);
        let base = if scope == Scope::Project { &places.root } else { &places.home };
        let without_skill =
            |servers, hooks: PathBuf| Files { servers: folder.join(servers), hooks, skill: None };
        match self {
            Self::Codex => Files {
                skill: Some(base.join(".agents/skills/wiki")),
                ..without_skill("config.toml", folder.join("hooks.json"))
            },
            Self::Claude => {
                let servers = match scope {
                    Scope::Project => base.join(".mcp.json"),
                    Scope::User if variable("CLAUDE_CONFIG_DIR").is_none() => {
                        base.join(".claude.json")
                    }
                    Scope::User => folder.join(".claude.json"),
                };
                Files {
                    servers,
                    hooks: folder.join("settings.json"),
                    skill: Some(folder.join("skills/wiki")),
                }
            }
            Self::Vscode => {
                let hooks =
                    if scope == Scope::Project { ".github/hooks" } else { ".copilot/hooks" };
                without_skill("mcp.json", base.join(hooks).join("wikismith.json"))
            }
            Self::Cursor => without_skill("mcp.json", folder.join("hooks.json")),
            Self::Gemini => without_skill("settings.json", folder.join("settings.json")),
        }
    }

    pub fn is_found(self, places: &Places) -> bool {
        let has_files = |scope| {
            self.folder(places, scope).is_dir() || self.files(places, scope).servers.exists()
        };
        is_on_path(["codex", "claude", "code", "cursor", "gemini"][self as usize])
            || has_files(Scope::Project)
            || has_files(Scope::User)
    }

    pub fn servers_key(self) -> &'static str {
        match self {
            Self::Codex => "mcp_servers",
            Self::Vscode => "servers",
            Self::Claude | Self::Cursor | Self::Gemini => "mcpServers",
        }
    }

    pub fn local_server(self) -> &'static str {
        // Gemini CLI takes an underscore for the end of a server's name.
        if self == Self::Gemini { "rcs-wiki" } else { "rcs_wiki" }
    }

    /// What stands for a variable's value in an entry's `env`.
    pub fn reference(self, name: &str) -> String {
        match self {
            Self::Claude => format!("${{{name}:-}}"),
            Self::Gemini => format!("${name}"),
            _ => format!("${{env:{name}}}"),
        }
    }

    /// A server's entry. `variables` are passed on by name, never by value.
    pub fn entry(
        self,
        launcher: &Launcher,
        toolsets: &str,
        variables: &[&str],
    ) -> Map<String, Value> {
        let mut words = launcher.words(&["serve", "--toolsets", toolsets]);
        if self == Self::Cursor || self == Self::Vscode && launcher.scope == Scope::User {
            // Cursor does not say in which folder it starts a server, and VS Code starts a user's
            // own in the home folder.
            words.extend(["--root", "${workspaceFolder}"]);
        }
        let mut variables = variables.to_vec();
        if self == Self::Codex && toolsets != "local" {
            variables.extend(DROPPED_BY_CODEX);
        }
        let passed = match self {
            Self::Codex => ("env_vars", Value::from(&*variables)),
            _ => ("env", variables.iter().map(|name| (*name, self.reference(name))).collect()),
        };
        let keys = [
            matches!(self, Self::Claude | Self::Vscode).then(|| ("type", Value::from("stdio"))),
            Some(("command", Value::from(words[0]))),
            Some(("args", Value::from(&words[1..]))),
            (self == Self::Codex).then(|| ("enabled", Value::from(true))),
            Some(passed).filter(|_| !variables.is_empty()),
        ];
        keys.into_iter().flatten().map(|(key, value)| (key.to_owned(), value)).collect()
    }

    /// What only the user can do.
    pub fn approval(self, scope: Scope) -> &'static str {
        match (self, scope) {
            (Self::Codex, Scope::Project) => {
                "Start Codex here, trust the project, and approve the hooks in /hooks."
            }
            (Self::Codex, Scope::User) => "Start Codex and approve the hooks in /hooks.",
            (Self::Claude, Scope::Project) => {
                "Start Claude Code here, trust the folder, and approve the project's MCP servers."
            }
            (Self::Claude, Scope::User) => "Restart Claude Code.",
            (Self::Vscode, _) => {
                "Start the server from \"MCP: List Servers\", and confirm that you trust it."
            }
            (Self::Cursor, _) => "Turn the server on in Cursor's MCP settings.",
            (Self::Gemini, _) => "Start Gemini CLI here and trust the folder.",
        }
    }
}
