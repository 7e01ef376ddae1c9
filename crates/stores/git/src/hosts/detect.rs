//! Finding a wiki's host where the settings name none.

use wikismith_wiki::{Error, ErrorKind, paths};

use super::kind::HostKind;
use crate::tree::Tree;
use crate::url::{GitUrl, Protocol};

/// The length of the random name of a folder in GitLab's `uploads/`.
const UPLOAD_NAME_LENGTH: usize = 32;

/// The host whose traces the repository has, if only one has left any. A wiki on this machine
/// without traces is plain, since no host shows it. `folder` is where the paths of `tree` start.
pub(super) fn by_contents(url: &GitUrl, tree: &Tree, folder: &str) -> Option<HostKind> {
    let branch = tree.head.iter().filter(|head| ["wikiMaster", "wikiMain"].contains(&head.name()));
    let of_files = tree.files().filter_map(|file| of_file(&paths::join(folder, &file.path)));
    let mut hosts = branch.map(|_| HostKind::Azure).chain(of_files);
    match hosts.next() {
        Some(first) => hosts.all(|other| other == first).then_some(first),
        None => (url.protocol == Protocol::File).then_some(HostKind::Plain),
    }
}

/// The only host that would write a file at `path`.
fn of_file(path: &str) -> Option<HostKind> {
    let is_random = |name: &str| {
        name.len() == UPLOAD_NAME_LENGTH && name.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    match path.split('/').collect::<Vec<_>>()[..] {
        [".order"] | [".attachments", _] => Some(HostKind::Azure),
        [".gitlab", "redirects.yml"] => Some(HostKind::GitLab),
        ["uploads", folder, _] if is_random(folder) => Some(HostKind::GitLab),
        // The mark of a title that has a dash of its own.
        [name] if name.ends_with(".-.md") => Some(HostKind::Gitea),
        _ => None,
    }
}

/// Under the wrong host's rules, a write would give pages names and links that its readers cannot use.
pub(super) fn unknown_host() -> Error {
    let message = "This wiki's `host` is not set and cannot be found, so it is read as plain files and cannot be written";
    let hosts = HostKind::ALL.map(HostKind::name).join(", ");
    let hint = format!(
        "Ask the user to give the wiki an entry in their own settings file, with `host` set to one of {hosts}. Forgejo is gitea."
    );
    Error::new(ErrorKind::InvalidArgument, message, hint)
}
