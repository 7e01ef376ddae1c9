//! `environment.md`, which the session-start hook writes from RCS's project memory.

use std::path::Path;

use jiff::Timestamp;
use serde_json::Value;
use wikismith_markup::markdown::escape;
use wikismith_wiki::{Draft, Error, Page, PageId, PageRef, Result, WriteContext, decode};

use crate::labels::Labels;
use crate::names::ENVIRONMENT;
use crate::page_text::first_body;
use crate::wiki::LocalWiki;

const FILE: &str = "project-memory.json";
const ITEMS_SHOWN: usize = 20;
/// The keys of the file, and the heading that each gets.
const PARTS: [(&str, &str); 6] = [
    ("techStack", "Tech Stack"),
    ("build", "Build"),
    ("conventions", "Conventions"),
    ("structure", "Structure"),
    ("notes", "Notes"),
    ("directives", "Directives"),
];

impl LocalWiki<'_> {
    /// Rewrites `environment.md` if the project memory is newer.
    pub fn feed_project_memory(&self, draft: &mut Draft<'_>) -> Result<()> {
        let page =
            PageRef { id: PageId::new(ENVIRONMENT)?, title: "Project Environment".to_owned() };
        let source = self.folder().with_file_name(FILE);
        let modified = source.metadata().and_then(|file| file.modified()).ok();
        let modified = modified.and_then(|time| Timestamp::try_from(time).ok());
        if modified <= self.wiki.pages().file_state(&page.id).map(|file| file.modified) {
            return Ok(());
        }
        let labels = Labels::of_hook(ENVIRONMENT, "auto-detected", FILE);
        let labels = Labels { confidence: Some("high".to_owned()), ..labels };
        let body = first_body(&page.title, &as_markdown(&read(&source)?));
        let text = labels.block(&page.title, &[], draft.now()) + &body;
        draft.describe(
            "session-start",
            Some(&page.id),
            "Fed the project memory into environment.md".into(),
        );
        match draft.get(&page.id)? {
            Some(_) => draft.set_text(&page.id, text),
            None => draft.create(Page::unsaved(page, text))?,
        }
        Ok(())
    }
}

fn read(path: &Path) -> Result<Value> {
    let bytes =
        std::fs::read(path).map_err(|cause| Error::io(format_args!("read {FILE}"), &cause))?;
    serde_json::from_str(decode(FILE, bytes)?.trim_start_matches('\u{feff}')).map_err(|cause| {
        Error::invalid(format!("{FILE} is not JSON: {cause}"), "Correct that file.")
    })
}

fn as_markdown(memory: &Value) -> String {
    let as_list_item = |item: &Value| {
        let item = ["content", "directive"].iter().find_map(|key| item.get(key)).unwrap_or(item);
        format!("\n- {}", escape(&item.as_str().map_or_else(|| item.to_string(), str::to_owned)))
    };
    let present = PARTS.into_iter().filter(|(key, _)| !memory[key].is_null());
    let sections = present.map(|(key, heading)| {
        let items =
            memory[key].as_array().map_or(std::slice::from_ref(&memory[key]), Vec::as_slice);
        let list: String = items.iter().take(ITEMS_SHOWN).map(as_list_item).collect();
        format!("## {heading}\n{list}")
    });
    sections.collect::<Vec<_>>().join("\n\n")
}
