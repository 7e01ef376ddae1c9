//! A repository's address, checked so that git can only fetch from it and push to it.

use std::fmt;
use std::path::Path;

use wikismith_wiki::{Error, Result, paths};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Https,
    Http,
    Ssh,
    File,
}

impl Protocol {
    /// As `GIT_ALLOW_PROTOCOL` takes it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Https => "https",
            Self::Http => "http",
            Self::Ssh => "ssh",
            Self::File => "file",
        }
    }
}

/// It displays without any login for HTTP, so it can be shown anywhere.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GitUrl {
    pub protocol: Protocol,
    text: String,
    /// With its port. It is empty for a path on this machine.
    host: String,
    path: String,
    /// The name before the `@` of an HTTP address. People put tokens there too.
    pub(crate) user: Option<String>,
}

impl GitUrl {
    /// A relative path starts in `folder`. No error quotes the address, which may hold a secret.
    pub fn parse(text: &str, folder: &Path) -> Result<Self> {
        let text = text.trim();
        let names_helper =
            text.split_once("::").is_some_and(|(name, _)| !name.contains(['/', '[']));
        if text.is_empty() || text.starts_with('-') || text.contains(char::is_control) {
            return Err(refusal("is empty, starts with a dash or holds a control character"));
        } else if names_helper {
            return Err(refusal("names a program for git to run"));
        }
        let (protocol, rest, separator) = match text.split_once("://") {
            Some(("https", rest)) => (Protocol::Https, rest, '/'),
            Some(("http", rest)) => (Protocol::Http, rest, '/'),
            Some(("ssh", rest)) => (Protocol::Ssh, rest, '/'),
            Some(("file", rest)) => return Ok(Self::on_disk(text.to_owned(), rest)),
            Some(_) => return Err(refusal("has a scheme other than https, http, ssh or file")),
            None if is_short_ssh(text) => (Protocol::Ssh, text, ':'),
            None => return Self::of_path(&folder.join(text)),
        };
        let (authority, path) = rest.split_once(separator).unwrap_or((rest, ""));
        let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
        let is_http = protocol != Protocol::Ssh;
        if user.contains(':')
            || (separator == ':' && path.split('/').any(|part| part.contains('@')))
        {
            let hint = "Leave it out. Git's credential helper is used, or the variable that \
                        `token_env` names.";
            return Err(refusal("holds a password").with_hint(hint));
        } else if host.is_empty() || [user, host, path].iter().any(|part| part.starts_with('-')) {
            return Err(refusal("has no host, or a part that starts with a dash"));
        } else if is_http && rest.contains(['?', '#']) {
            return Err(refusal("has a query or a fragment"));
        }
        Ok(Self {
            protocol,
            text: if is_http {
                format!("{}://{host}/{path}", protocol.name())
            } else {
                text.into()
            },
            host: host.to_lowercase(),
            path: path.trim_matches('/').to_owned(),
            user: (is_http && !user.is_empty()).then(|| paths::decode(user)),
        })
    }

    /// Git leaves out blobs only for a path that is written as a URL.
    fn of_path(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path).map_err(|cause| Error::io("find the path", &cause))?;
        let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let url = format!("file:///{}", path.trim_start_matches('/').replace('%', "%25"));
        Ok(Self::on_disk(url, &path))
    }

    fn on_disk(text: String, path: &str) -> Self {
        let path = path.trim_end_matches('/').to_owned();
        Self { protocol: Protocol::File, text, host: String::new(), path, user: None }
    }

    /// The server's name, without a port.
    pub fn server(&self) -> &str {
        self.host.split(':').next().unwrap_or_default()
    }

    /// The repository's path on its server, without `.git`.
    pub fn repository(&self) -> &str {
        self.path.strip_suffix(".git").unwrap_or(&self.path).trim_end_matches('/')
    }

    /// The last part of the path, without `.wiki` and `.git`.
    pub fn short_name(&self) -> &str {
        paths::name(self.repository().trim_end_matches(".wiki"))
    }

    /// The path on its server of the project that a wiki belongs to.
    pub(crate) fn project(&self) -> &str {
        self.repository().trim_end_matches(".wiki").trim_start_matches('/')
    }

    /// Where a browser finds the server, as far as the address tells.
    pub(crate) fn server_address(&self) -> String {
        match self.protocol {
            Protocol::Ssh => format!("https://{}", self.server()),
            protocol => format!("{}://{}", protocol.name(), self.host),
        }
    }

    /// Where a browser finds the project.
    pub fn project_address(&self) -> String {
        format!("{}/{}", self.server_address(), self.project())
    }
}

impl fmt::Display for GitUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// As in `git@host:path`. A single letter before the colon is a drive of Windows.
fn is_short_ssh(text: &str) -> bool {
    text.split_once(':').is_some_and(|(host, _)| host.len() > 1 && !host.contains(['/', '\\']))
}

fn refusal(fault: &str) -> Error {
    let hint = "Give the address that you would clone, such as https://HOST/OWNER/REPO.wiki.git.";
    Error::invalid(format!("The git address {fault}"), hint)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_that_could_run_something_or_show_a_secret_is_refused() {
        for text in [
            "ext::sh -c hunter2",
            "helper::https://example.com/hunter2",
            "--upload-pack=hunter2",
            "ssh://-oProxyCommand=hunter2/x",
            "git@-host:hunter2",
            "git://example.com/hunter2",
            "https://me:hunter2@example.com/x",
            "me:hunter2@example.com:x",
            "https://example.com/x?token=hunter2",
            "https://example.com/\nhunter2",
        ] {
            let error = GitUrl::parse(text, Path::new("/")).unwrap_err();
            assert!(!error.message.contains("hunter2"), "{error}");
        }
    }

    #[test]
    fn every_spelling_names_the_same_project() {
        for text in [
            "https://token@example.com/team/docs.wiki.git",
            "git@example.com:team/docs.wiki.git",
            "ssh://git@example.com:2222/team/docs.wiki.git/",
        ] {
            let url = GitUrl::parse(text, Path::new("/")).unwrap();
            assert_eq!(url.project_address(), "https://example.com/team/docs");
            assert!(url.short_name() == "docs" && !url.to_string().contains("token"));
        }
    }
}
