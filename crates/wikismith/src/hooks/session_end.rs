//! Records which pages a conversation changed.

use std::io::Read;

use jiff::Timestamp;
use wikismith_tools::local::CaptureSession;
use wikismith_tools::{Address, App};
use wikismith_wiki::Result;

use super::event::Event;

const TRANSCRIPT_START_BYTES: u64 = 64 << 10;

pub fn capture(app: &App, event: &Event) -> Result<()> {
    let (Some(session_id), Some(began), false) = (
        event.session_id.clone(),
        began(event),
        app.settings.access.read_only || app.settings.require_approval,
    ) else {
        return Ok(());
    };
    app.run(&app.local_client("hook"), &Address::default(), CaptureSession { session_id, began })?;
    app.close();
    Ok(())
}

/// The start hook writes nothing, so the start is read off what the client keeps: when the
/// transcript was created, the time in a version 7 UUID, or the transcript's first time.
fn began(event: &Event) -> Option<Timestamp> {
    let transcript = event.transcript_path.as_deref().filter(|path| path.is_file());
    let created = || transcript?.metadata().ok()?.created().ok()?.try_into().ok();
    let in_id = || match event.session_id.as_deref()?.split('-').collect::<Vec<_>>()[..] {
        [high, low, version, _, _] if version.starts_with('7') => {
            Timestamp::from_millisecond(i64::from_str_radix(&[high, low].concat(), 16).ok()?).ok()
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
