//! The pages that the trial starts with, and random requests on them.

use serde_json::{Value, json};
use wikismith_testkit::mcp::Client;

use crate::support::strings;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Job {
    Replace,
    ReplaceText,
    Append,
    Insert,
    Rename,
    MoveSection,
    SetLevel,
    DeleteSection,
    Transfer,
    Extract,
    Batch,
    ReplaceAll,
    Create,
    Restore,
    Undo,
    Attach,
    Import,
    ImportSpace,
    Merge,
    Delete,
    MovePage,
    MoveFolder,
    Ingest,
    Add,
    DeleteFile,
}

use Job::*;

const EVERYWHERE: [Job; 18] = [
    Replace,
    ReplaceText,
    Append,
    Insert,
    Rename,
    MoveSection,
    SetLevel,
    DeleteSection,
    Transfer,
    Extract,
    Batch,
    ReplaceAll,
    Create,
    Restore,
    Undo,
    Attach,
    Import,
    ImportSpace,
];

/// A kind of wiki, as far as the trial has to know it.
#[derive(Clone, Copy)]
pub struct Pages {
    names: [&'static str; 4],
    /// The further jobs that it can do and undo.
    more_jobs: &'static [Job],
    /// Whether it has Markdown, whose links we follow.
    is_markdown: bool,
    /// Whether a link names a file.
    has_paths: bool,
}

#[derive(Debug, Clone)]
pub struct Request {
    pub tool: &'static str,
    /// Each `expected_version` is null, for [`Request::with_versions`] to fill in.
    arguments: Value,
}

fn with(mut arguments: Value, more: Value) -> Value {
    arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    arguments
}

impl Pages {
    pub const FOLDER: Self = Self {
        names: ["Alpha.md", "Beta.md", "sub/Gamma.markdown", "sub/Delta.md"],
        more_jobs: &[MoveFolder, MovePage, Merge, Delete, Create],
        is_markdown: true,
        has_paths: true,
    };
    pub const LOCAL: Self = Self {
        more_jobs: &[MoveFolder, MovePage, Merge, Delete, Ingest, Add, DeleteFile],
        ..Self::FOLDER
    };
    pub const FLAT: Self =
        Self { more_jobs: &[MovePage, Merge, Delete], has_paths: false, ..Self::FOLDER };
    pub const XWIKI: Self = Self {
        names: ["Alpha", "Beta", "Gamma", "Delta"],
        more_jobs: &[MovePage, Merge, Delete],
        is_markdown: false,
        has_paths: false,
    };
    pub const MEDIAWIKI: Self = Self { more_jobs: &[Merge, Delete], ..Self::XWIKI };

    pub fn jobs(self) -> Vec<Job> {
        [&EVERYWHERE[..], self.more_jobs].concat()
    }

    fn heading(self, level: usize, text: &str) -> String {
        if self.is_markdown {
            format!("{} {text}", "#".repeat(level))
        } else {
            format!("{0} {text} {0}", "=".repeat(level))
        }
    }

    /// Each section links to one of the next page.
    pub fn texts(self) -> Vec<(String, String)> {
        let page = |(at, name): (usize, &&str)| {
            let next = self.names[(at + 1) % self.names.len()];
            let target = match self.has_paths {
                true => "../".repeat(name.matches('/').count()) + next,
                false => next.trim_start_matches("sub/").split('.').next().unwrap().to_owned(),
            };
            let section = |n: usize| {
                let link = if self.is_markdown {
                    format!(" [next]({target}#part-{})", at + n + 1)
                } else {
                    String::new()
                };
                format!(
                    "{}\n\nword {at} {n}{link}\n\nmore",
                    self.heading(2 + usize::from(n == 2), &format!("Part {}", at + n))
                )
            };
            let text = (0..5).map(section).collect::<Vec<_>>().join("\n\n");
            (
                name.to_string(),
                if self.is_markdown && at == 1 {
                    text.replace('\n', "\r\n") + "\r\n"
                } else {
                    text
                },
            )
        };
        self.names.iter().enumerate().map(page).collect()
    }

    pub fn request(self, job: Job, client: &mut Client, random: &mut fastrand::Rng) -> Request {
        let page = any_page(client, random);
        self.request_on(job, &page, client, random)
    }

    /// A request on the page that `other` names, if it names one, and often on its very section.
    pub fn request_near(
        self,
        job: Job,
        other: &Request,
        client: &mut Client,
        random: &mut fastrand::Rng,
    ) -> Request {
        let named = other.arguments["page_id"]
            .as_str()
            .filter(|page| other.tool != "create_page" && !page.ends_with('/'));
        let page = named.map_or_else(|| any_page(client, random), str::to_owned);
        let mut request = self.request_on(job, &page, client, random);
        if other.arguments["section_anchor"].is_string() && random.bool() {
            request.arguments["section_anchor"] = other.arguments["section_anchor"].clone();
        }
        request
    }

    fn request_on(
        self,
        job: Job,
        page: &str,
        client: &mut Client,
        random: &mut fastrand::Rng,
    ) -> Request {
        let (other, mark) = (any_page(client, random), format!("Mark{}", random.u32(..)));
        let [own, second, far] = [page, page, &other].map(|page| any_section(client, page, random));
        let whole = json!({"page_id": page, "expected_version": null});
        let edit =
            |more| ("apply_edit", with(with(whole.clone(), json!({"section_anchor": own})), more));
        let (tool, arguments) = match job {
            Replace => edit(json!({"new_text": format!("word {mark}")})),
            ReplaceText => edit(json!({"old_text": "word", "new_text": format!("word {mark}")})),
            Append => edit(json!({"operation": "append", "new_text": mark})),
            Insert => {
                let side = if random.bool() { "insert_after" } else { "insert_before" };
                edit(json!({"operation": side, "new_text": self.heading(2, &mark) + "\n\nword"}))
            }
            Rename => edit(
                json!({"operation": "rename", "new_text": mark, "repair_links": self.is_markdown}),
            ),
            MoveSection => edit(json!({"operation": "move_after", "target_anchor": second})),
            SetLevel => edit(json!({"operation": "set_level", "level": random.u8(2..4)})),
            DeleteSection => edit(json!({"operation": "delete", "include_subsections": true})),
            Transfer => {
                edit(json!({"operation": "move_after", "target_page": other, "target_anchor": far}))
            }
            Extract => edit(json!({"operation": "extract", "new_text": mark})),
            Batch => {
                let edits = [Rename, Append, Transfer]
                    .map(|job| self.request(job, client, random).arguments);
                ("edit_pages", json!({"edits": edits}))
            }
            ReplaceAll => (
                "replace_in_pages",
                json!({"old_text": "more", "new_text": "more so", "expected_version": null}),
            ),
            Create => (
                "create_page",
                json!({"title": mark, "content": self.heading(2, "One") + "\n\nword"}),
            ),
            Restore | Undo => {
                let append = Request {
                    tool: "apply_edit",
                    arguments: edit(json!({"operation": "append", "new_text": mark})).1,
                };
                let arguments = append.with_versions(client).unwrap();
                let made = client.ok(append.tool, arguments);
                match job {
                    Restore => (
                        "restore_page",
                        with(whole, json!({"revision": made["previous_revision"]})),
                    ),
                    _ => ("undo_changes", json!({"changes": [made["change"]]})),
                }
            }
            Attach => {
                let first = client.ok("list_pages", json!({}))["pages"][0]["page_id"].take();
                let name =
                    if self.has_paths { format!("{mark}.png") } else { ATTACHMENT.to_owned() };
                (
                    "add_attachment",
                    json!({"page_id": first, "name": name, "content_base64": PICTURE}),
                )
            }
            Import => (
                "import_page",
                json!({"source_wiki": "source", "source_page": "Guest", "title": mark}),
            ),
            ImportSpace => (
                "import_page",
                json!({"source_wiki": "source", "space": self.has_paths.then_some(&mark)}),
            ),
            Merge => ("delete_page", with(whole, json!({"merge_into": other}))),
            Delete => ("delete_page", whole),
            MovePage => ("move_page", with(whole, json!({"new_id": mark}))),
            MoveFolder => {
                let folder = page.rsplit_once('/').map_or("none", |(folder, _)| folder);
                (
                    "move_page",
                    json!({"page_id": format!("{folder}/"), "new_id": format!("{mark}/"), "expected_version": null}),
                )
            }
            Ingest => ("wiki_ingest", json!({"title": page, "content": mark, "tags": ["trial"]})),
            Add => ("wiki_add", json!({"title": mark, "content": "## One\n\nword"})),
            DeleteFile => ("wiki_delete", json!({"page": page})),
        };
        Request { tool, arguments }
    }
}

/// In a wiki whose files cannot be listed, the one file that is attached to its first page.
pub const ATTACHMENT: &str = "Picture.png";

/// A PNG of one pixel, since MediaWiki looks into what it is given.
const PICTURE: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

fn any_page(client: &mut Client, random: &mut fastrand::Rng) -> String {
    let pages = client.ok("list_pages", json!({"limit": 50}))["pages"].take();
    random.choice(strings(&pages, "/page_id")).unwrap().to_owned()
}

fn any_section(client: &mut Client, page: &str, random: &mut fastrand::Rng) -> String {
    let outline =
        client.ok("get_page", json!({"page_id": page, "outline_only": true}))["sections"].take();
    random.choice(strings(&outline, "/anchor")).unwrap().to_owned()
}

impl Request {
    /// Its arguments, with the versions that a caller would read now.
    pub fn with_versions(&self, client: &mut Client) -> Result<Value, Value> {
        let mut arguments = self.arguments.clone();
        let is_folder = arguments["page_id"].as_str().is_some_and(|id| id.ends_with('/'));
        if self.tool == "edit_pages" {
            arguments["edits"]
                .as_array_mut()
                .unwrap()
                .iter_mut()
                .try_for_each(|edit| with_page_version(edit, client))?;
        } else if arguments.get("expected_version").is_none() {
            return Ok(arguments);
        } else if is_folder || self.tool == "replace_in_pages" {
            let plan = with(arguments.clone(), json!({"dry_run": is_folder.then_some(true)}));
            arguments["expected_version"] = client.call(self.tool, plan)?["version"].take();
        } else {
            with_page_version(&mut arguments, client)?;
        }
        Ok(arguments)
    }

    pub fn previews(&self) -> Vec<Self> {
        let mut arguments = self.arguments.clone();
        match self.tool {
            "apply_edit" => [Self { tool: "preview_edit", arguments }]
                .into_iter()
                .chain(self.as_batch().unwrap().previews())
                .collect(),
            "replace_in_pages" => {
                arguments.as_object_mut().unwrap().remove("expected_version");
                vec![Self { arguments, ..*self }]
            }
            "edit_pages" | "restore_page" | "undo_changes" | "move_page" | "delete_page"
            | "import_page" => {
                vec![Self { arguments: with(arguments, json!({"dry_run": true})), ..*self }]
            }
            _ => Vec::new(),
        }
    }

    pub fn as_batch(&self) -> Option<Self> {
        (self.tool == "apply_edit")
            .then(|| Self { tool: "edit_pages", arguments: json!({"edits": [self.arguments]}) })
    }
}

fn with_page_version(arguments: &mut Value, client: &mut Client) -> Result<(), Value> {
    arguments["expected_version"] = client
        .call("get_page", json!({"page_id": arguments["page_id"], "end_line": 1}))?["version"]
        .take();
    Ok(())
}
