//! The events that a client calls a hook for, and what it says about them.

use std::io::Read;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Deserialize;
use wikismith_wiki::{Error, Result};

const INPUT_BYTES: u64 = 16 << 20;
const TRANSCRIPT_START_BYTES: u64 = 64 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Hook {
    SessionStart,
    SessionEnd,
    Prompt,
    Stop,
}

impl Hook {
    /// Its name in Codex, Claude Code and VS Code.
    pub fn event(self) -> &'static str {
        match self {
            Self::SessionStart => "SessionStart",
            Self::SessionEnd => "SessionEnd",
            Self::Prompt => "UserPromptSubmit",
            Self::Stop => "Stop",
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Event {
    pub session_id: Option<String>,
    pub transcript_path: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    pub prompt: Option<String>,
    /// Whether a stop hook has already made this turn go on.
    stop_hook_active: Option<bool>,
    /// Cursor has these three in place of `stop_hook_active` and `cwd`.
    loop_count: Option<u64>,
    status: Option<String>,
    workspace_roots: Option<Vec<PathBuf>>,
}

impl Event {
    pub fn folder(&self) -> Option<&Path> {
        self.cwd.as_ref().or_else(|| self.workspace_roots.as_ref()?.first()).map(PathBuf::as_path)
    }

    /// Whether the agent has ended its turn by itself, and no hook has prolonged that.
    pub fn is_first_stop(&self) -> bool {
        self.stop_hook_active != Some(true)
            && self.loop_count.is_none_or(|count| count == 0)
            && self.status.as_deref().is_none_or(|status| status == "completed")
    }

    /// The start hook writes nothing, so the start is read off what the client keeps: when the
    /// transcript was created, the time in a version 7 UUID, or the transcript's first time.
    pub fn began(&self) -> Option<Timestamp> {
        let transcript = self.transcript_path.as_deref().filter(|path| path.is_file());
        let created = || transcript?.metadata().ok()?.created().ok()?.try_into().ok();
        let in_id = || match self.session_id.as_deref()?.split('-').collect::<Vec<_>>()[..] {
            [high, low, version, _, _] if version.starts_with('7') => {
                Timestamp::from_millisecond(i64::from_str_radix(&[high, low].concat(), 16).ok()?)
                    .ok()
            }
            _ => None,
        };
        let first_time = || {
            let start = std::fs::File::open(transcript?).ok()?.take(TRANSCRIPT_START_BYTES);
            let lines = serde_json::Deserializer::from_reader(std::io::BufReader::new(start))
                .into_iter::<serde_json::Value>();
            lines
                .map_while(std::result::Result::ok)
                .find_map(|line| line["timestamp"].as_str()?.parse().ok())
        };
        created().or_else(in_id).or_else(first_time)
    }

    pub fn from_standard_input() -> Result<Self> {
        let input = std::io::read_to_string(std::io::stdin().take(INPUT_BYTES));
        let input = input.map_err(|cause| Error::io("read the event", &cause))?;
        serde_json::from_str(input.trim_start_matches('\u{feff}')).map_err(|cause| {
            let message = format!("the event is not the JSON of a hook: {cause}");
            Error::invalid(message, "Run `wikismith setup`.")
        })
    }
}
