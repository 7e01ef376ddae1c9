//! A shared server that knows who is calling.

mod authors;
mod every_operation;
mod network;
mod oauth;
mod reviewers;
mod tokens;

use serde_json::{Value, json};
use wikismith_testkit::http::{Response, Served};

use crate::support::Project;

/// Returns the new token. `words` are the name and the flags.
#[track_caller]
fn add_token(project: &Project, words: &[&str]) -> String {
    let output = project.run(&[&["token", "add"], words].concat());
    assert!(output.code == 0 && output.stdout.lines().count() == 1, "{output:?}");
    output.stdout.trim_end().to_owned()
}

fn serve(project: &Project, flags: &[&str]) -> Served {
    Served::without_tokens(project.command().arg("serve").args(flags))
}

fn list_tools(served: &Served, token: &str) -> Response {
    served.request("tools/list", &json!({})).bearer_auth(token).send().unwrap()
}

fn new_page(title: &str) -> Value {
    json!({"title": title, "content": "text"})
}

fn try_to_write(served: &Served, token: &str) -> Response {
    let call = json!({"name": "create_page", "arguments": new_page("New")});
    served.request("tools/call", &call).bearer_auth(token).send().unwrap()
}

fn audit_lines(project: &Project) -> Value {
    project.text("audit").lines().map(|line| line.parse::<Value>().unwrap()).collect()
}
