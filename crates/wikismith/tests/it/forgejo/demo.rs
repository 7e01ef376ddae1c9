//! Makes docs/reference/forgejo-demo.md from real calls, and fails when the committed page is out of date.

use serde_json::{Value, json};
use wikismith_testkit::gitea::Gitea;
use wikismith_testkit::mcp::Client;

use super::site::Site;
use crate::support::source;

const INTRODUCTION: &str = "# A Forgejo or Gitea wiki, call by call

Real calls and their real replies, made on a throwaway repository of a real Gitea.
[Forgejo, Gitea and Codeberg](forgejo.md) is the manual. To make this page again:

```sh
WIKISMITH_UPDATE_DOCS=1 scripts/test --test it forgejo::demo
```
";

const GUIDE: &str = "# Deploy\n\n## Release\n\nTag the commit, then run the pipeline.\n\n## Rollback\n\nRedeploy the previous tag.\n";

struct Demo {
    client: Client,
    page: String,
}

impl Demo {
    fn step(&mut self, heading: &str, call: &str, arguments: &Value, reply: &Value) {
        self.page += &format!(
            "\n## {heading}\n\n`{call}`\n\n```json\n{arguments}\n```\n\n```json\n{reply:#}\n```\n"
        );
    }

    fn call(&mut self, heading: &str, tool: &str, arguments: Value) -> Value {
        let reply = self.client.ok(tool, arguments.clone());
        self.step(heading, tool, &arguments, &reply);
        reply
    }
}

/// Commit ids differ from run to run.
fn without_commit_ids(page: &str) -> String {
    let is_id =
        |word: &&str| word.len() > 40 && word.bytes().take(40).all(|byte| byte.is_ascii_hexdigit());
    page.split_inclusive(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !is_id(word)).collect()
}

#[test]
fn the_demo_page_is_current() {
    let Some(gitea) = Gitea::shared() else { return };
    let site = Site::of(gitea.repo_with(json!({"name": "handbook"})));
    let mut demo = Demo { client: site.serve(), page: INTRODUCTION.to_owned() };
    let at = |rest: Value| {
        let mut arguments = site.at(json!({}));
        arguments.as_object_mut().unwrap().extend(rest.as_object().unwrap().clone());
        arguments
    };

    let created = demo.call(
        "Create a page",
        "create_wiki_page",
        at(json!({"title": "Guides/Deploy", "content": GUIDE})),
    );
    let (name, wiki) = (created["page_name"].as_str().unwrap(), site.repo.wiki());
    demo.call("List the pages", "list_wiki_pages", at(json!({})));
    demo.call("Read it", "get_wiki_page", at(json!({"page_name": name})));
    demo.call(
        "Read a range of lines",
        "get_wiki_page",
        at(json!({"page_name": name, "start_line": 7, "end_line": 9})),
    );
    let content = GUIDE.replace("the pipeline", "the release pipeline");
    demo.call(
        "Replace its text",
        "update_wiki_page",
        at(json!({"page_name": name, "content": content, "message": "Name the pipeline"})),
    );
    demo.call("List its revisions", "get_wiki_revisions", at(json!({"page_name": name})));
    let uri = json!({"uri": format!("forgejo://repo/{wiki}/wiki/{name}")});
    let resource = demo.client.request("resources/read", uri.clone()).unwrap();
    demo.step("Read it as a resource", "resources/read", &uri, &resource);
    let deleted = demo.call("Delete it", "delete_wiki_page", at(json!({"page_name": name})));
    demo.call(
        "Bring it back",
        "restore_page",
        json!({"wiki": wiki, "page_id": name, "revision": deleted["previous_revision"]}),
    );

    let found =
        demo.call("Search the wiki", "search_pages", json!({"wiki": wiki, "query": "rollback"}));
    let section = &found["results"][0]["section"];
    let read = demo.call(
        "Read the section that was found",
        "get_page",
        json!({"wiki": wiki, "page_id": name, "section": section}),
    );
    let edit = json!({
        "wiki": wiki,
        "page_id": name,
        "section_anchor": section,
        "old_text": "the previous tag",
        "new_text": "the last tag that passed its checks",
        "expected_version": read["section_version"],
    });
    let edited = demo.call("Edit that section", "apply_edit", edit);
    let undo = json!({"wiki": wiki, "page_id": name, "revision": edited["previous_revision"], "expected_version": edited["version"]});
    demo.call("Undo the edit", "restore_page", undo);
    assert_eq!(site.repo.page_text(name), content);

    let path = source("docs/reference/forgejo-demo.md");
    if std::env::var_os("WIKISMITH_UPDATE_DOCS").is_some() {
        std::fs::write(&path, &demo.page).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap();
    assert_eq!(
        without_commit_ids(&committed),
        without_commit_ids(&demo.page),
        "the page says how to make it again"
    );
}
