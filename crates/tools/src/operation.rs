//! An operation is defined once, as the type of its request. The doc comment is the tool's
//! description, and the fields are its schema and the flags of its command.

use serde::Serialize;
use wikismith_audit::AuditEntry;
use wikismith_wiki::{Draft, Result};

use crate::call::Call;
use crate::toolset::{Effect, Toolset};

/// What a reply shows beside its JSON, to a client that can see.
pub struct Picture {
    pub bytes: Vec<u8>,
    pub media_type: String,
}

/// Runs the steps of a stored request again.
pub type Rerun = fn(&serde_json::Value, &mut Draft<'_>) -> Result<()>;

pub trait Operation: Sized {
    const NAME: &str;
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect;
    /// Only a write that can be proposed has it.
    const RERUN: Option<Rerun> = None;

    /// Whatever in it grows with the data needs a way on, so it goes through `paging` or
    /// `read`. The rest is cut to the budget as a last resort.
    type Reply: Serialize;

    fn run(self, call: &Call<'_>) -> Result<Self::Reply>;

    fn picture(_reply: &Self::Reply) -> Option<Picture> {
        None
    }

    /// For the audit log: what a write names.
    fn audit_entry(&self) -> AuditEntry {
        AuditEntry::default()
    }
}
