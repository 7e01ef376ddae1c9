//! The names under which this server may be addressed. Any other is a foreign site's.

use std::net::IpAddr;

use axum::http::header::{HOST, ORIGIN};
use axum::http::{HeaderMap, Uri};
use wikismith_wiki::{Error, Result};

/// Holds the names that pass beside those of loopback.
#[derive(Debug, Clone, Default)]
pub struct Hosts(Vec<String>);

impl Hosts {
    pub fn new<'a>(names: impl Iterator<Item = &'a String>) -> Result<Self> {
        let hosts = names.map(|name| {
            let hint = "Give each name that clients use, such as wiki.example.com. There are no wildcards.";
            host_of(name.trim()).filter(|host| !host.contains('*')).ok_or_else(|| Error::invalid(format!("{name:?} is not a host's name"), hint))
        });
        hosts.collect::<Result<_>>().map(Self)
    }

    pub fn accept(&self, headers: &HeaderMap) -> bool {
        let is_ours = |host: String| {
            host == "localhost"
                || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
                || self.0.contains(&host)
        };
        let mut names = headers.get_all(HOST).iter().chain(headers.get_all(ORIGIN));
        headers.contains_key(HOST)
            && names.all(|name| name.to_str().ok().and_then(host_of).is_some_and(is_ours))
    }
}

pub fn is_addressed_to(headers: &HeaderMap, name: &str) -> bool {
    let host = headers.get(HOST).and_then(|host| host_of(host.to_str().ok()?));
    host.is_some() && host == host_of(name)
}

/// The host in a name, an address or an origin, without its port.
fn host_of(name: &str) -> Option<String> {
    if let Ok(ip) = name.parse::<IpAddr>() {
        return Some(ip.to_string());
    }
    let uri: Uri = name.parse().ok().filter(|_| !name.contains('@'))?;
    Some(uri.host()?.trim_matches(['[', ']']).to_ascii_lowercase())
}
