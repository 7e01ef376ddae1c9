//! The stand-in with some pages, and a client of it.

use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;
use wikismith_testkit::xwiki::XWiki;

use super::serve;
use crate::support::Project;

pub struct Site {
    pub xwiki: XWiki,
    pub client: Client,
    _project: Project,
}

impl Site {
    pub fn new(pages: &[(&str, &str)]) -> Self {
        Self::with_flags(pages, &[])
    }

    pub fn with_flags(pages: &[(&str, &str)], flags: &[&str]) -> Self {
        let (project, xwiki) = (Project::new(), XWiki::start());
        pages.iter().for_each(|(id, text)| xwiki.wiki().save(id, text));
        Self {
            client: Client::start(serve(&project, &xwiki).args(flags)),
            xwiki,
            _project: project,
        }
    }

    pub fn text(&self, id: &str) -> String {
        self.xwiki.wiki().text(id)
    }

    /// Each page's id, title and text.
    pub fn all(&self) -> Vec<[String; 3]> {
        let wiki = self.xwiki.wiki();
        let last = |id: &String| {
            wiki.page(id).map(|page| [id, &page.title, &page.content].map(String::clone))
        };
        wiki.pages.keys().filter_map(last).collect()
    }

    /// Calls a tool that changes the page `id`, as it is now.
    pub fn change(&mut self, tool: &str, id: &str, mut arguments: Value) -> Result<Value, Value> {
        arguments["expected_version"] =
            self.client.ok("get_page", json!({"page_id": id}))["version"].take();
        arguments["page_id"] = id.into();
        self.client.call(tool, arguments)
    }

    pub fn append(&mut self, id: &str) -> Result<Value, Value> {
        self.change(
            "apply_edit",
            id,
            json!({"section_anchor": "(top)", "operation": "append", "new_text": "more"}),
        )
    }

    pub fn undo(&mut self, reply: &Value) -> Value {
        self.client.ok("undo_changes", json!({"changes": [reply["change"]]}))
    }

    pub fn has_written(&self) -> bool {
        ["PUT", "POST", "DELETE"].iter().any(|method| !self.xwiki.requests(method).is_empty())
    }
}

/// Each as `page:line`.
pub fn unrepaired(reply: &Value) -> Vec<String> {
    let place = |one: &Value| format!("{}:{}", one["file"].as_str().unwrap(), one["line"]);
    reply["unrepaired"].as_array().unwrap().iter().map(place).collect()
}

#[track_caller]
pub fn assert_refused(outcome: Result<Value, Value>, kind: &str, naming: &str) {
    let failure = outcome.unwrap_err();
    assert!(failure["kind"] == kind && failure.to_string().contains(naming), "{failure}");
}
