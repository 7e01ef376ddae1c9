//! `list_attachments` and `get_attachment`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_reply::{Rows, Whole, size};
use wikismith_wiki::{Error, PageId, Result, read};

use crate::call::Call;
use crate::operation::{Operation, Picture};
use crate::paging::{Cursor, LIST_LIMIT, Paging, cursor_after};
use crate::toolset::{Effect, Toolset};

const PICTURE_BYTES: usize = 1 << 20;
/// The kinds that models take as pictures.
const PICTURE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// List the files that a page has or links to. Bounded by limit (30, at most 50) and cursor.
#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct ListAttachments {
    pub page_id: String,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Serialize)]
pub struct Listed {
    pub name: Whole<String>,
    pub bytes: Option<u64>,
    pub media_type: String,
}

impl Listed {
    fn new(name: String, bytes: Option<u64>) -> Self {
        let media_type = mime_guess::from_path(&name).first_or_octet_stream().to_string();
        Self { name: Whole(name), bytes, media_type }
    }
}

#[derive(Debug, Serialize)]
pub struct AttachmentList {
    pub page_id: PageId,
    pub attachments: Rows<Listed>,
    pub next_cursor: Option<Cursor>,
}

impl Operation for ListAttachments {
    const NAME: &str = "list_attachments";
    const TOOLSET: Toolset = Toolset::Files;
    const EFFECT: Effect = Effect::Reads;
    type Reply = AttachmentList;

    fn run(self, call: &Call<'_>) -> Result<AttachmentList> {
        let (after, limit) = (self.paging.after()?, call.limit(self.paging.limit, LIST_LIMIT)?);
        let wiki = call.wiki()?;
        let page = wiki.get(&self.page_id)?;
        let rest = read::attachments(wiki, &page)?.into_iter().filter(|file| *file.name > *after);
        let reply =
            AttachmentList { page_id: page.id, attachments: Rows(Vec::new()), next_cursor: None };
        let rest = rest.map(|file| Listed::new(file.name, file.bytes));
        let (attachments, next_cursor) =
            call.rows(rest, limit, &reply, |_, last| cursor_after(&last.name.0));
        Ok(AttachmentList { attachments, next_cursor, ..reply })
    }
}

/// Read an attachment: a picture of up to 1 MiB, or text, which is bounded by offset.
#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct GetAttachment {
    pub page_id: String,
    pub name: String,
    /// The last reply's next_offset
    pub offset: Option<usize>,
}

#[derive(Debug, Serialize)]
pub struct AttachmentRead {
    pub page_id: PageId,
    #[serde(flatten)]
    pub file: Listed,
    pub content: Option<Whole<String>>,
    pub truncated: Option<bool>,
    pub next_offset: Option<usize>,
    pub notice: Option<&'static str>,
    #[serde(skip)]
    picture: Option<Vec<u8>>,
}

impl Operation for GetAttachment {
    const NAME: &str = "get_attachment";
    const TOOLSET: Toolset = Toolset::Files;
    const EFFECT: Effect = Effect::Reads;
    type Reply = AttachmentRead;

    fn run(self, call: &Call<'_>) -> Result<AttachmentRead> {
        let wiki = call.wiki()?;
        let page = wiki.get(&self.page_id)?;
        let bytes = read::attachment(wiki, &page, &self.name)?;
        let mut reply = AttachmentRead {
            page_id: page.id,
            file: Listed::new(self.name, Some(bytes.len() as u64)),
            content: None,
            truncated: None,
            next_offset: None,
            notice: None,
            picture: None,
        };
        if PICTURE_TYPES.contains(&&*reply.file.media_type) && bytes.len() <= PICTURE_BYTES {
            reply.picture = Some(bytes);
        } else if let Some(text) = str::from_utf8(&bytes).ok().filter(|text| !text.contains('\0')) {
            reply.show(text, self.offset.unwrap_or(0), call.room())?;
        } else {
            reply.notice = Some("Only UTF-8 text, and a picture of up to 1 MiB, can be shown.");
        }
        Ok(reply)
    }

    fn picture(reply: &AttachmentRead) -> Option<Picture> {
        let media_type = reply.file.media_type.clone();
        reply.picture.clone().map(|bytes| Picture { bytes, media_type })
    }
}

impl AttachmentRead {
    /// Takes as much of `text` from `offset` on as fits in `room`, and at least one character.
    fn show(&mut self, text: &str, offset: usize, room: usize) -> Result<()> {
        const OTHER_KEYS: usize = r#","content":,"truncated":true,"next_offset":99999999"#.len();
        let rest = text.get(offset..).ok_or_else(|| {
            let hint = "Pass the last reply's `next_offset`.";
            Error::invalid("`offset` is not within the text", hint)
        })?;
        let room = room.saturating_sub(size(self) + OTHER_KEYS);
        let mut part = &rest[..rest.ceil_char_boundary(room.max(1))];
        while size(&part) > room && part.chars().nth(1).is_some() {
            part = &part
                [..part.floor_char_boundary(part.len() * 9 / 10).max(part.ceil_char_boundary(1))];
        }
        if part.len() < rest.len() {
            (self.truncated, self.next_offset) = (Some(true), Some(offset + part.len()));
        }
        self.content = Some(Whole(part.to_owned()));
        Ok(())
    }
}
