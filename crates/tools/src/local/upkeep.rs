//! What the hooks and `refresh` do to the local wiki. None of these is a tool.

use jiff::Timestamp;
use serde::Serialize;
use wikismith_audit::AuditEntry;
use wikismith_rcs::LocalWiki;
use wikismith_wiki::{Draft, Mode, Result};

use crate::call::Call;
use crate::operation::Operation;
use crate::toolset::{Effect, Toolset};

/// Rebuilds `index.md`.
pub struct Refresh;

#[derive(Debug, Serialize)]
pub struct Refreshed {
    refreshed: bool,
    pub pages: usize,
}

impl Operation for Refresh {
    const NAME: &str = "refresh";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Changes;
    type Reply = Refreshed;

    fn run(self, call: &Call<'_>) -> Result<Refreshed> {
        call.check_needs_no_approval()?;
        Ok(Refreshed { refreshed: true, pages: call.local()?.refresh()? })
    }

    fn audit_entry(&self) -> AuditEntry {
        AuditEntry::page("index.md", None)
    }
}

/// Nobody waits for a hook, so its write is never kept for approval.
fn save(
    call: &Call<'_>,
    steps: impl Fn(&LocalWiki<'_>, &mut Draft<'_>) -> Result<()>,
) -> Result<()> {
    call.check_needs_no_approval()?;
    let local = call.local()?;
    call.write(Mode::Save, |draft| steps(&local, draft)).map(drop)
}

/// Lists on a page what a conversation has changed.
pub struct CaptureSession {
    pub session_id: String,
    pub began: Timestamp,
}

impl Operation for CaptureSession {
    const NAME: &str = "hook session-end";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Changes;
    type Reply = ();

    fn run(self, call: &Call<'_>) -> Result<()> {
        save(call, |local, draft| local.capture_session(draft, &self.session_id, self.began))
    }
}

/// Rewrites `environment.md` from the project's memory.
pub struct FeedProjectMemory;

impl Operation for FeedProjectMemory {
    const NAME: &str = "hook session-start";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Changes;
    type Reply = ();

    fn run(self, call: &Call<'_>) -> Result<()> {
        save(call, |local, draft| local.feed_project_memory(draft))
    }
}
