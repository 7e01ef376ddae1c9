//! The address of a branch's pull request, which hosts print after a push.

use crate::remote::Remote;

const LONGEST_ADDRESS: usize = 500;
/// One of these is a part of its path. Hosts print other addresses too, as of security alerts.
const PATH_PARTS: [&str; 7] = [
    "pull",
    "pulls",
    "compare",
    "merge_requests",
    "pull-requests",
    "pullrequest",
    "pullrequestcreate",
];

/// `said` is what git printed. A server and its hooks can say anything, so none of their words is
/// passed on but one plain address.
pub(crate) fn notice(remote: &Remote, said: &str) -> Option<String> {
    let has_no_secret = |address: &&str| {
        remote.credential.as_ref().is_none_or(|credential| credential.redact(address) == **address)
    };
    let address = address(said).filter(has_no_secret)?;
    Some(format!("The host gives this address for the branch's pull request: <{address}>."))
}

fn address(said: &str) -> Option<&str> {
    let lines = said.lines().filter_map(|line| line.strip_prefix("remote:"));
    lines.flat_map(str::split_whitespace).find(|word| is_of_pull_request(word))
}

fn is_of_pull_request(word: &str) -> bool {
    let rest = word.strip_prefix("https://").or_else(|| word.strip_prefix("http://"));
    let Some((server, path)) = rest.and_then(|rest| rest.split_once('/')) else { return false };
    let consists_of = |text: &str, marks: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
    };
    word.len() <= LONGEST_ADDRESS
        && consists_of(server, "-._:[]")
        && consists_of(path, "-._~:/?&=%+@")
        && path.split(['/', '?']).any(|part| PATH_PARTS.contains(&part))
}
