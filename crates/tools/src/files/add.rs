//! `add_attachment`.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_audit::AuditEntry;
use wikismith_reply::Whole;
use wikismith_wiki::{Done, Draft, Error, PageId, Placement, Result, limits, steps};

use super::disk;
use crate::call::Call;
use crate::toolset::{Effect, Toolset};
use crate::write::{Shared, Write};

/// Attach a file of up to 25 MiB to a page. Never overwrites. To show it, put the reply's markup
/// into the page.
#[derive(Debug, Default, Deserialize, Serialize, JsonSchema)]
pub struct AddAttachment {
    pub page_id: String,
    /// A path in the project
    pub file: Option<String>,
    /// The bytes, in place of file
    pub content_base64: Option<String>,
    /// With its extension. By default the file's own
    pub name: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct AttachmentAdded {
    pub page_id: Option<PageId>,
    pub name: Whole<String>,
    pub markup: Whole<String>,
}

impl Write for AddAttachment {
    const NAME: &str = "add_attachment";
    const TOOLSET: Toolset = Toolset::Files;
    const EFFECT: Effect = Effect::Adds;
    type Planned = Placement;
    type Keys = AttachmentAdded;

    fn read_sources(&mut self, call: &Call<'_>) -> Result<()> {
        if let Some(file) = self.file.take_if(|_| self.content_base64.is_none()) {
            self.content_base64 =
                Some(BASE64_STANDARD.encode(disk::read(call, &disk::path_of(call, &file)?)?));
            self.name.get_or_insert_with(|| {
                Path::new(&file).file_name().unwrap_or_default().to_string_lossy().into_owned()
            });
        }
        Ok(())
    }

    fn steps(&self, draft: &mut Draft<'_>) -> Result<Placement> {
        let (None, Some(encoded), Some(name)) = (&self.file, &self.content_base64, &self.name)
        else {
            let hint = "Give either `file`, or `content_base64` with `name`.";
            return Err(Error::invalid("It is not clear what to attach", hint));
        };
        steps::attach(draft, &self.page_id, name, decoded(encoded)?)
    }

    fn keys(&self, placed: Placement, done: &Done, shared: &mut Shared) -> AttachmentAdded {
        // The caller has not read the page.
        shared.version = None;
        AttachmentAdded {
            page_id: done.page.clone(),
            name: Whole(placed.name),
            markup: Whole(placed.markup),
        }
    }

    fn audit_entry(&self) -> AuditEntry {
        AuditEntry::page(&self.page_id, None)
    }
}

/// Programs that encode often break the lines.
fn decoded(encoded: &str) -> Result<Vec<u8>> {
    let encoded = encoded.replace(char::is_whitespace, "");
    limits::check_file("`content_base64`", (encoded.trim_end_matches('=').len() * 3 / 4) as u64)?;
    BASE64_STANDARD.decode(encoded).map_err(|cause| {
        let message = format!("`content_base64` is not Base64: {cause}");
        Error::invalid(message, "Encode the bytes again.")
    })
}
