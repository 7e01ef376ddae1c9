//! Paths within a wiki's folder, with `/` between their parts.

use wikismith_wiki::{Error, Result};

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// Whether a name, taken as a path, would lead out of the wiki.
pub fn climbs_out(name: &str) -> bool {
    name.split(['/', '\\']).any(|part| part.trim() == "..")
}

/// Accepts a relative path with no hidden part, which therefore can neither reach our state nor
/// leave the wiki. Returns it without a leading `./`.
pub fn inside(name: &str) -> Result<&str> {
    let path = name.strip_prefix("./").unwrap_or(name);
    let is_bad = |part: &str| {
        part.is_empty()
            || part.starts_with('.')
            || part.contains('\0')
            || (cfg!(windows) && part.contains(['\\', ':']))
    };
    if path.split('/').any(is_bad) { Err(outside(name)) } else { Ok(path) }
}

pub fn outside(name: &str) -> Error {
    let hint =
        "Use a path inside the wiki, such as `guides/setup`, with no part that starts with a dot.";
    Error::invalid(format!("{name:?} is not a path inside the wiki folder"), hint)
}
