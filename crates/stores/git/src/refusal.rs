//! What git's complaints about a server mean, and what to do about each.

use wikismith_remote::StatusCode;
use wikismith_wiki::{Error, ErrorKind};

use crate::process::Output;
use crate::remote::Remote;

const NO_REPOSITORY: [&str; 5] = [
    "' not found",
    "Repository not found",
    "does not appear to be a git repository",
    "Cannot find repository",
    "could not be found",
];
const NO_WRITE_ACCESS: [&str; 4] =
    ["not authorized to", "denied for writing", "Permission to ", "not allowed to push"];
/// Hosts tell a protected branch from a hook's refusal only in their own words.
const PROTECTED: [&str; 4] = ["protected branch", "GH006", "GH013", "TF402455"];

/// For a server that the user logs in to with their own set-up. `None` if the fault is not its.
pub(crate) fn of_server(remote: &Remote, output: &Output) -> Option<Error> {
    remote.user_setup.as_ref()?;
    let status = output.http_status();
    let (kind, fault, hint) = if output.says(&["Host key verification failed"]) {
        let hint = "Connect once with ssh yourself, and check the server's key.";
        (ErrorKind::Unavailable, "has an SSH key that is not known here", hint)
    } else if output.says(&["Permission denied ("]) {
        let hint = "Add your public key to your account there, and a key with a passphrase to \
                    ssh-agent.";
        (ErrorKind::Unauthorized, "accepts none of your SSH keys", hint)
    } else if status == Some(StatusCode::UNAUTHORIZED) && remote.credential.is_some() {
        let hint = "Put a valid token into the variable that `token_env` names.";
        (ErrorKind::Unauthorized, "refuses the token", hint)
    } else if status == Some(StatusCode::UNAUTHORIZED) {
        let hint = "Wikismith never prompts. Clone the repository once, so that git's credential \
                    helper keeps the login, or name a token's variable as `token_env`.";
        (ErrorKind::Unauthorized, "needs a login, and git has none that it accepts", hint)
    } else if status == Some(StatusCode::FORBIDDEN) || output.says(&NO_WRITE_ACCESS) {
        let hint = "Ask for access to the repository, and check that it is not archived.";
        (ErrorKind::Forbidden, "does not let this account do that", hint)
    } else if status.is_some_and(|status| status.is_redirection()) {
        let hint = "No redirect is followed. Use the repository's present address, with `.git`.";
        (ErrorKind::NotFound, "has moved", hint)
    } else if output.says(&NO_REPOSITORY) || is_unborn_wiki(remote, output) {
        let hint = "Check the address and your access to it. A project's wiki may exist only once \
                    its first page was saved on the web.";
        (ErrorKind::NotFound, "is no repository that this account can see", hint)
    } else {
        return None;
    };
    let message = format!("{} {fault}: {}", remote.url, remote.quote(&output.stderr));
    Some(Error::new(kind, message, hint))
}

/// Some servers answer over HTTP with an empty list, in place of an error.
fn is_unborn_wiki(remote: &Remote, output: &Output) -> bool {
    remote.url.starts_with("http") && output.says(&["Could not read from remote repository"])
}

/// `verdict` is git's own, such as `[remote rejected] (pre-receive hook declined)`. `None` if it is
/// no refusal for good.
pub(crate) fn of_push(remote: &Remote, verdict: &str, output: &Output) -> Option<Error> {
    let said = format!("{verdict} {}", output.stderr);
    let is_protected = PROTECTED.iter().any(|sign| said.contains(sign));
    let (fault, hint) = if verdict.contains("currently checked out") {
        (
            "has that branch checked out",
            "Use --folder for a working copy, or name a bare repository.",
        )
    } else if verdict.contains("remote rejected") && is_protected {
        let hint = "Nothing was written. Set `branch` to one that you may push to, and merge that.";
        ("protects the branch", hint)
    } else if verdict.contains("declined") {
        ("declined the push", "Nothing was written. Ask the server's operator.")
    } else {
        return None;
    };
    let message = format!("The server {fault}: {}", remote.quote(&said));
    Some(Error::new(ErrorKind::Forbidden, message, hint))
}

/// Git can have no branch `a/b` beside a branch `a`. Its verdict on that is the one on a lost race.
pub(crate) fn of_new_branch(remote: &Remote, verdict: &str, output: &Output) -> Option<Error> {
    let said = format!("{verdict} {}", output.stderr);
    ["exists; cannot create", "refname conflict"].iter().any(|sign| said.contains(sign)).then(
        || {
            let message =
                format!("Another branch is in the way of the new one: {}", remote.quote(&said));
            let hint = "Nothing was written. Set `branch` to another name.";
            Error::new(ErrorKind::AlreadyExists, message, hint)
        },
    )
}
