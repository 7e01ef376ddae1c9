//! A Forgejo or Gitea wiki page as an MCP resource.

use std::time::Instant;

use rmcp::ErrorData;
use rmcp::model::{ErrorCode, ResourceContents, ResourceTemplate};
use serde_json::json;
use wikismith_forgejo::{PageName, Paging, RepoName};
use wikismith_markup::lines::{one_line, total_lines};
use wikismith_tools::seen::Portion;
use wikismith_tools::{Address, App, Client};
use wikismith_wiki::{Error, ErrorKind, Result};

const TEMPLATE: &str = "forgejo://repo/{owner}/{repo}/wiki/{pageName}";
/// A resource takes no range, so it has a cap of its own in place of the reply budget.
const TEXT_BYTES: usize = 1 << 20;
const MARKER_BYTES: usize = 200;
const RECENT_REVISIONS: usize = 10;
const URI_CHARS: usize = 4_000;

/// The codes of forgejo-mcp, which the protocol has ruled out since 2026-07-28.
const OLDER_FORBIDDEN: ErrorCode = ErrorCode(-32002);
const OLDER_NOT_FOUND: ErrorCode = ErrorCode(-32003);
/// A server's own codes belong outside the range that JSON-RPC reserves.
const FORBIDDEN: ErrorCode = ErrorCode(403);

pub fn template() -> ResourceTemplate {
    ResourceTemplate::new(TEMPLATE, "wiki_page").with_title("Wiki page").with_description(format!(
        "A Forgejo or Gitea wiki page, as two blocks: JSON with its last {RECENT_REVISIONS} revisions (more: \
         get_wiki_revisions), and Markdown up to 1 MiB (more: get_wiki_page). pageName is the page's sub_url \
         as listed, or its percent-encoded title: write a slash as %2F and a space as %20."
    ))
}

/// This waits for the server, so it must not run on the thread that serves the protocol.
pub fn read(app: &App, client: &Client, uri: &str) -> Result<Vec<ResourceContents>> {
    let (repo, segment) = parse(uri)?;
    let wiki =
        app.look(client, &Address::default(), Instant::now(), |call| call.rest_wiki(&repo))?;
    let page = wiki.get(PageName::Segment(segment))?;
    // The page is what was asked for, so it is served even where its history cannot be had.
    let revisions =
        wiki.revisions(PageName::Plain(page.page_name.as_str()), Paging::new(1, RECENT_REVISIONS));
    let revisions =
        revisions.inspect_err(|cause| tracing::warn!("no revisions for a resource: {cause}")).ok();
    let is_whole = revisions.as_ref().is_some_and(|revisions| !revisions.has_next);
    let (text, portion) = within_cap(&page.text);
    if let Some(seen) = &client.seen {
        seen.note(&repo.to_string(), &page.page_name, &page.text, portion);
    }
    let facts = json!({
        "owner": repo.owner(),
        "repo": repo.name(),
        "page_name": page.page_name,
        "title": page.title,
        "commit_sha": page.commit_sha,
        "total_lines": total_lines(&page.text),
        "truncated": portion.rest.is_some(),
        "recent_revisions": revisions.map(|revisions| revisions.rows).unwrap_or_default(),
        "recent_revisions_truncated": !is_whole,
        "notice": "get_wiki_revisions lists all revisions.",
    });
    Ok(vec![
        ResourceContents::text(facts.to_string(), uri).with_mime_type("application/json"),
        ResourceContents::text(text, uri).with_mime_type("text/markdown"),
    ])
}

pub fn none_offered() -> Error {
    Error::invalid("This server offers no resources", "Resources come with the toolset `forgejo`.")
}

pub fn protocol_error(error: Error, uri: &str, is_older_peer: bool) -> ErrorData {
    let code = match (error.kind, is_older_peer) {
        (ErrorKind::Unauthorized | ErrorKind::Forbidden, true) => OLDER_FORBIDDEN,
        (ErrorKind::Unauthorized | ErrorKind::Forbidden, false) => FORBIDDEN,
        (ErrorKind::NotFound | ErrorKind::WikiDisabled, true) => OLDER_NOT_FOUND,
        (ErrorKind::NotFound | ErrorKind::WikiDisabled | ErrorKind::InvalidArgument, _) => {
            ErrorCode::INVALID_PARAMS
        }
        _ => ErrorCode::INTERNAL_ERROR,
    };
    let uri: String = uri.chars().take(URI_CHARS).collect();
    ErrorData::new(
        code,
        error.message,
        Some(json!({"kind": error.kind, "uri": uri, "hint": error.hint.to_string()})),
    )
}

/// The URI is split before anything is decoded, so `%2F` stays inside the name.
fn parse(uri: &str) -> Result<(RepoName, &str)> {
    let segments: Vec<&str> =
        uri.strip_prefix("forgejo://repo/").unwrap_or_default().splitn(4, '/').collect();
    let hint = format!("Write the URI as {TEMPLATE}.");
    match segments[..] {
        [_, _, "wiki", ""] | [_, _, "wiki"] => {
            Err(Error::invalid("The page's name is empty", hint))
        }
        [_, _, "wiki", name] if name.contains('/') => {
            Err(Error::invalid("The page's name has a literal slash; percent-encode as %2F", hint))
        }
        [owner, repo, "wiki", name] => Ok((RepoName::new(owner, repo)?, name)),
        _ => Err(Error::invalid(format!("There is no resource {:?}", one_line(uri, 200)), hint)),
    }
}

/// The text, or its start and a marker, and whether it was cut.
fn within_cap(text: &str) -> (String, Portion) {
    if text.len() <= TEXT_BYTES {
        return (text.to_owned(), Portion::WHOLE);
    }
    let start = &text[..text.floor_char_boundary(TEXT_BYTES - MARKER_BYTES)];
    let (shown, (line, offset)) = match start.rfind('\n') {
        Some(end) => (&start[..end], (total_lines(start), 0)),
        None => (start, (1, start.len())),
    };
    let and_offset = if offset > 0 { format!(" and offset={offset}") } else { String::new() };
    let marker = format!(
        "[Cut at 1 MiB. For the rest, call get_wiki_page with start_line={line}{and_offset}.]"
    );
    (format!("{shown}\n\n{marker}"), Portion { rest: Some((line, offset)), ..Portion::WHOLE })
}
