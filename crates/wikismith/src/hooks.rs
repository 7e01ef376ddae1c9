//! The lifecycle hooks of coding agents. A hook never fails, and never keeps its client
//! waiting: exit code 2 would even block the user's prompt.

pub mod event;
mod prompt;
mod session_end;
mod session_start;
mod stop;
mod told;

use std::io::Write;
use std::time::Duration;

use serde_json::{Value, json};
use wikismith_rcs::{Config, WIKI_FOLDER};
use wikismith_settings::{Flags, Settings, find_root};
use wikismith_tools::App;
use wikismith_wiki::Result;

use self::event::{Event, Hook};
use self::stop::Reminder;
use crate::setup::clients::Client;

/// Codex gives the last hook one second, with the start of the process.
const TIMEOUT: Duration = Duration::from_millis(750);

enum Answer {
    Context(String),
    Reminder(Reminder),
}

/// Work that is not done in time ends with the process, which every write survives.
pub fn run(hook: Hook, client: Client, flags: Flags) {
    let (done, outcome) = std::sync::mpsc::channel();
    std::thread::spawn(move || done.send(answer(hook, client, flags)));
    let output = match outcome.recv_timeout(TIMEOUT) {
        Ok(answer) => {
            answer.and_then(|answer| answer.map(|answer| output(hook, client, answer)).transpose())
        }
        Err(cause) => return tracing::debug!("the wiki hook stopped early: {cause}"),
    };
    match output {
        Ok(Some(output)) => {
            if let Err(cause) = writeln!(std::io::stdout(), "{output}") {
                tracing::debug!("the client is not listening: {cause}");
            }
        }
        Ok(None) => {}
        Err(error) => tracing::warn!("the wiki hook did nothing: {error}"),
    }
}

fn output(hook: Hook, client: Client, answer: Answer) -> Result<Value> {
    let text = match answer {
        Answer::Context(context) => {
            let specific = json!({"hookEventName": hook.event(), "additionalContext": context});
            return Ok(json!({"hookSpecificOutput": specific}));
        }
        Answer::Reminder(reminder) => reminder.deliver()?,
    };
    Ok(match client {
        Client::Codex | Client::Claude => json!({"decision": "block", "reason": text}),
        Client::Gemini => json!({"decision": "deny", "reason": text}),
        Client::Cursor => json!({"followup_message": text}),
        Client::Vscode => {
            json!({"hookSpecificOutput": {"hookEventName": hook.event(), "decision": "block", "reason": text}})
        }
    })
}

fn answer(hook: Hook, client: Client, mut flags: Flags) -> Result<Option<Answer>> {
    let event = Event::from_standard_input()?;
    if hook == Hook::Prompt {
        return Ok(event.prompt.as_deref().and_then(prompt::route).map(Answer::Context));
    }
    flags.root = flags.root.or_else(|| Some(find_root(event.folder()?).to_owned()));
    let settings = Settings::new(&flags)?;
    let has_local = settings.root.join(WIKI_FOLDER).is_dir();
    if hook != Hook::Stop && !has_local && settings.config.wikis.is_empty() {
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
        Hook::SessionStart if config.enabled => {
            Ok(session_start::context(&app, config, has_local)?.map(Answer::Context))
        }
        Hook::Stop if config.enabled && event.is_first_stop() => {
            Ok(stop::reminder(&app, &event, client)?.map(Answer::Reminder))
        }
        Hook::SessionEnd if has_local && config.enabled && config.auto_capture => {
            session_end::capture(&app, &event).map(|()| None)
        }
        _ => Ok(None),
    }
}
