//! The lifecycle hooks of Codex and Claude Code. A hook never fails, and never keeps its client
//! waiting: exit code 2 would even block the user's prompt.

pub mod event;
mod prompt;
mod session_end;
mod session_start;

use std::io::Write;
use std::time::Duration;

use serde_json::json;
use wikismith_rcs::{Config, WIKI_FOLDER};
use wikismith_settings::{Flags, Settings, find_root};
use wikismith_tools::App;
use wikismith_wiki::Result;

use self::event::{Event, Hook};

/// Codex gives the last hook one second, with the start of the process.
const TIMEOUT: Duration = Duration::from_millis(750);

/// Work that is not done in time ends with the process, which every write survives.
pub fn run(hook: Hook, flags: Flags) {
    let (done, outcome) = std::sync::mpsc::channel();
    std::thread::spawn(move || done.send(context(hook, flags)));
    match outcome.recv_timeout(TIMEOUT) {
        Ok(Ok(Some(context))) => {
            let specific = json!({"hookEventName": hook.event(), "additionalContext": context});
            let output = json!({"hookSpecificOutput": specific});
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
    let event = Event::from_standard_input()?;
    if hook == Hook::Prompt {
        return Ok(event.prompt.as_deref().and_then(prompt::route));
    }
    flags.root = flags.root.or_else(|| Some(find_root(event.cwd.as_deref()?).to_owned()));
    let settings = Settings::new(&flags)?;
    let has_local = settings.root.join(WIKI_FOLDER).is_dir();
    if !has_local && settings.config.wikis.is_empty() {
        return Ok(None);
    }
    let config = Config::load(&settings.root)?;
    // A hook must not hold up its client, so it does not wait for the wiki's lock.
    let app = App::new(Settings {
        lock_wait: Duration::ZERO,
        is_hook: true,
        default_wiki: None,
        ..settings
    })?;
    match hook {
        Hook::SessionStart if config.enabled => session_start::context(&app, config, has_local),
        Hook::SessionEnd if has_local && config.enabled && config.auto_capture => {
            session_end::capture(&app, &event).map(|()| None)
        }
        _ => Ok(None),
    }
}
