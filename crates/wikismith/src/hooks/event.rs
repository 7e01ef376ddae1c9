//! The events that a client calls a hook for, and what it says about them.

use std::io::Read;
use std::path::PathBuf;

use serde::Deserialize;
use wikismith_wiki::{Error, Result};

const INPUT_BYTES: u64 = 16 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Hook {
    SessionStart,
    SessionEnd,
    Prompt,
}

impl Hook {
    /// The clients' name for it.
    pub fn event(self) -> &'static str {
        match self {
            Self::SessionStart => "SessionStart",
            Self::SessionEnd => "SessionEnd",
            Self::Prompt => "UserPromptSubmit",
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Event {
    pub session_id: Option<String>,
    pub transcript_path: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    pub prompt: Option<String>,
}

impl Event {
    pub fn from_standard_input() -> Result<Self> {
        let input = std::io::read_to_string(std::io::stdin().take(INPUT_BYTES));
        let input = input.map_err(|cause| Error::io("read the event", &cause))?;
        serde_json::from_str(input.trim_start_matches('\u{feff}')).map_err(|cause| {
            let message = format!("the event is not the JSON of a hook: {cause}");
            Error::invalid(message, "Run `wikismith setup`.")
        })
    }
}
