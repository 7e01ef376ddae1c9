//! `add_attachment`.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{ChangeId, Error, PageId, Result, limits};

use super::disk;
use crate::audit::Target;
use crate::budget::Whole;
use crate::call::Call;
use crate::operation::Operation;
use crate::toolset::{Effect, Toolset};

/// Attach a file of up to 25 MiB to a page. Never overwrites. To show it, put the reply's markup
/// into the page.
#[derive(Debug, Default, Deserialize, JsonSchema)]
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
    pub page_id: PageId,
    pub name: Whole<String>,
    pub change: Option<ChangeId>,
    pub markup: Whole<String>,
    pub notice: Option<String>,
}

impl Operation for AddAttachment {
    const NAME: &str = "add_attachment";
    const TOOLSET: Toolset = Toolset::Files;
    const EFFECT: Effect = Effect::Adds;
    type Reply = AttachmentAdded;

    fn run(self, call: &Call<'_>) -> Result<AttachmentAdded> {
        let (name, bytes) = match (self.file, self.content_base64, self.name) {
            (Some(file), None, name) => {
                let own = Path::new(&file).file_name().unwrap_or_default().to_string_lossy();
                (name.unwrap_or(own.into_owned()), disk::read(call, &disk::path_of(call, &file)?)?)
            }
            (None, Some(encoded), Some(name)) => (name, decoded(&encoded)?),
            _ => {
                let hint = "Give either `file`, or `content_base64` with `name`.";
                return Err(Error::invalid("It is not clear what to attach", hint));
            }
        };
        let attached = call.wiki()?.attach(&self.page_id, &name, bytes)?;
        Ok(AttachmentAdded {
            page_id: attached.page,
            name: Whole(attached.placement.name),
            change: attached.change,
            markup: Whole(attached.placement.markup),
            notice: attached.notice.text(),
        })
    }

    fn target(&self) -> Target {
        Target::page(&self.page_id, None)
    }
}

/// Programs that encode often break the lines.
fn decoded(encoded: &str) -> Result<Vec<u8>> {
    let encoded = encoded.replace(char::is_whitespace, "");
    limits::check_file("`content_base64`", (encoded.trim_end_matches('=').len() * 3 / 4) as u64)?;
    BASE64_STANDARD.decode(encoded).map_err(|cause| {
        Error::invalid(
            format!("`content_base64` is not Base64: {cause}"),
            "Encode the bytes again.",
        )
    })
}
