//! Where the wiki's branch stands on the server.
//!
//! This is the request that `git ls-remote --symref` makes. Made on our own connection it starts
//! no process, so that a wiki which has not changed costs one round trip.

use reqwest::StatusCode;
use wikismith_wiki::{Error, ErrorKind, Result};

use crate::api::Api;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Head {
    /// Such as `refs/heads/main`.
    pub branch: String,
    pub commit: String,
}

impl Head {
    /// `None` if the wiki has never had a page.
    pub fn ask(api: &Api) -> Result<Option<Self>> {
        let path = format!("/{}.wiki.git/info/refs?service=git-upload-pack", api.repo);
        let answer = api.connection.get(&path)?;
        if answer.status.is_server_error() || answer.status == StatusCode::TOO_MANY_REQUESTS {
            return Err(api.connection.refusal(&answer));
        }
        let lines = packet_lines(&answer.body).filter(|_| answer.status.is_success());
        if let Some(head) = lines.as_deref().and_then(Self::find) {
            return Ok(Some(head));
        }
        // Git's answer for a new wiki is that for a broken one, and its refusals name no cause.
        if api.window(1, 2)?.entries == 0
            && (lines.is_some() || answer.status == StatusCode::NOT_FOUND)
        {
            return Ok(None);
        }
        let message = format!(
            "The wiki of {} answers by REST, but not by git ({})",
            api.repo,
            api.connection.refusal(&answer)
        );
        let hint = "Ask the server's operator to allow git over HTTP. Until then, get_wiki_page and update_wiki_page work on whole pages.";
        Err(Error::new(ErrorKind::Unsupported, message, hint))
    }

    fn find(lines: &[&str]) -> Option<Self> {
        let refs =
            lines.iter().filter_map(|line| line.split('\0').next()?.trim_end().split_once(' '));
        let mut branches =
            refs.filter(|(commit, name)| name.starts_with("refs/heads/") && is_object_id(commit));
        let named = lines
            .iter()
            .flat_map(|line| line.split([' ', '\0', '\n']))
            .find_map(|word| word.strip_prefix("symref=HEAD:"));
        let (commit, branch) = match named {
            Some(named) => branches.find(|(_, name)| *name == named)?,
            // HEAD names a branch that was never made. A sole branch is the wiki all the same.
            None => branches.next().filter(|_| branches.next().is_none())?,
        };
        Some(Self { branch: branch.to_owned(), commit: commit.to_owned() })
    }
}

fn is_object_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Splits git's packet format: four hex digits of length, then the line.
fn packet_lines(mut bytes: &[u8]) -> Option<Vec<&str>> {
    let mut lines = Vec::new();
    while !bytes.is_empty() {
        let length = usize::from_str_radix(str::from_utf8(bytes.get(..4)?).ok()?, 16).ok()?;
        let (packet, rest) = bytes.split_at_checked(length.max(4))?;
        lines.extend(str::from_utf8(&packet[4..]));
        bytes = rest;
    }
    Some(lines)
}
