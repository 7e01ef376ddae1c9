//! Records which pages a conversation changed.

use wikismith_tools::local::CaptureSession;
use wikismith_tools::{Address, App};
use wikismith_wiki::Result;

use super::event::Event;

pub fn capture(app: &App, event: &Event) -> Result<()> {
    let (Some(session_id), Some(began), false) = (
        event.session_id.clone(),
        event.began(),
        app.settings.access.read_only || app.settings.require_approval,
    ) else {
        return Ok(());
    };
    app.run(&app.local_client("hook"), &Address::default(), CaptureSession { session_id, began })?;
    app.close();
    Ok(())
}
