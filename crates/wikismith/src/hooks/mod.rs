//! The lifecycle hooks of Codex and Claude Code. A hook never fails, and never keeps its client
//! waiting: exit code 2 would even block the user's prompt.

mod prompt;
mod session_end;
mod session_start;

use std::io::{Read, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use wikismith_local::{Config, LocalStore, Options, find_root};
use wikismith_wiki::{Error, Result};

use crate::settings::{Flags, Settings};

/// Codex gives the last hook one second, with the start of the process.
const PATIENCE: Duration = Duration::from_millis(750);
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
struct Event {
    session_id: Option<String>,
    transcript_path: Option<PathBuf>,
    cwd: Option<PathBuf>,
    prompt: Option<String>,
}

/// Work that is not done in time ends with the process, which every write survives.
pub fn run(hook: Hook, flags: Flags) {
    let (done, outcome) = std::sync::mpsc::channel();
    std::thread::spawn(move || done.send(context(hook, flags)));
    match outcome.recv_timeout(PATIENCE) {
        Ok(Ok(Some(context))) => {
            let output = json!({"hookSpecificOutput": {"hookEventName": hook.event(), "additionalContext": context}});
            if let Err(cause) = writeln!(std::io::stdout(), "{output}") {
                tracing::debug!("the client is not listening: {cause}");
            }
        }
        Ok(Ok(None)) => {}
        Ok(Err(error)) => tracing::warn!("the wiki hook did nothing: {error}"),
        Err(cause) => tracing::debug!("the wiki hook stopped early: {cause}"),
    }
}

fn context(hook: Hook, mut flags: Flags) -> Result<Option<String>> {
    let mut input = String::new();
    std::io::stdin()
        .take(INPUT_BYTES)
        .read_to_string(&mut input)
        .map_err(|cause| Error::io("read the event", &cause))?;
    let event: Event =
        serde_json::from_str(input.trim_start_matches('\u{feff}')).map_err(|cause| {
            Error::invalid(
                format!("the event is not the JSON of a hook: {cause}"),
                "Run `wikismith setup`.",
            )
        })?;
    if hook == Hook::Prompt {
        return Ok(event.prompt.as_deref().and_then(prompt::route));
    }
    flags.root = flags.root.or_else(|| Some(find_root(event.cwd.as_deref()?).to_owned()));
    let settings = Settings::new(&flags)?;
    let store = LocalStore::open(
        &settings.root,
        Options { lock_wait: Duration::ZERO, ..Options::default() },
    );
    if !store.folder().is_dir() {
        return Ok(None);
    }
    match (hook, Config::load(&settings.root)?) {
        (Hook::SessionStart, config) if config.enabled => {
            session_start::context(&store, &settings.access, config)
        }
        (_, config) if config.enabled && config.auto_capture => {
            session_end::capture(&store, &settings.access, &event).map(|()| None)
        }
        _ => Ok(None),
    }
}
