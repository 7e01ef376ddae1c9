//! What the hooks, `refresh` and `doctor` do to the local wiki. None of these is a tool.

use jiff::Timestamp;
use serde::Serialize;
use wikismith_rcs::Overview;
use wikismith_wiki::{PageId, Result};

use crate::audit::{Outcome, Status, Target};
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

    fn target(&self) -> Target {
        Target::page("index.md", None)
    }
}

fn written_or_unchanged(page: &Option<PageId>) -> Outcome {
    match page {
        Some(page) => Outcome::saved(page, None::<&str>, None::<&str>),
        None => Outcome { status: Status::Unchanged, ..Outcome::default() },
    }
}

/// Lists on a page what a conversation has changed. Returns that page, if it was written.
pub struct CaptureSession {
    pub session_id: String,
    pub began: Timestamp,
}

impl Operation for CaptureSession {
    const NAME: &str = "hook session-end";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Changes;
    type Reply = Option<PageId>;

    fn run(self, call: &Call<'_>) -> Result<Option<PageId>> {
        call.local()?.capture_session(&self.session_id, self.began)
    }

    fn outcome(reply: &Option<PageId>) -> Outcome {
        written_or_unchanged(reply)
    }
}

/// Rewrites `environment.md` from the project's memory. Returns that page, if it was written.
pub struct FeedProjectMemory;

impl Operation for FeedProjectMemory {
    const NAME: &str = "hook session-start";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Changes;
    type Reply = Option<PageId>;

    fn run(self, call: &Call<'_>) -> Result<Option<PageId>> {
        call.local()?.feed_project_memory()
    }

    fn outcome(reply: &Option<PageId>) -> Outcome {
        written_or_unchanged(reply)
    }
}

/// Counts the pages, and describes up to `most` of them.
pub struct GetOverview {
    pub most: usize,
}

impl Operation for GetOverview {
    const NAME: &str = "overview";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Reads;
    type Reply = Overview;

    fn run(self, call: &Call<'_>) -> Result<Overview> {
        call.local()?.overview(self.most)
    }
}

/// Fails unless a page could be written, as far as that shows without writing one.
pub struct CheckLocal;

impl Operation for CheckLocal {
    const NAME: &str = "check";
    const TOOLSET: Toolset = Toolset::Local;
    const EFFECT: Effect = Effect::Reads;
    type Reply = ();

    fn run(self, call: &Call<'_>) -> Result<()> {
        call.local()?.check_access()
    }
}
