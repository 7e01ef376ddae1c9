//! Paths within a wiki's folder, with `/` between their parts.

use wikismith_wiki::{Error, Result};

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, "/", name].concat() }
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
            || (cfg!(windows) && !suits_windows(part))
    };
    if path.split('/').any(is_bad) { Err(outside(name)) } else { Ok(path) }
}

pub fn outside(name: &str) -> Error {
    let hint = if cfg!(windows) {
        "Use a path such as `guides/setup`, with no part that starts with a dot or that Windows reserves."
    } else {
        "Use a path inside the wiki, such as `guides/setup`, with no part that starts with a dot."
    };
    Error::invalid(format!("{name:?} is not a path inside the wiki folder"), hint)
}

/// Windows takes some names for devices, drops a last dot or space, and forbids some characters.
fn suits_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    let is_device = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem)
        || port.is_some_and(|digit| digit.chars().count() == 1 && "123456789¹²³".contains(digit));
    let is_forbidden = |c: char| c < ' ' || r#"<>:"\|?*"#.contains(c);
    !is_device && !name.ends_with(['.', ' ']) && !name.contains(is_forbidden)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_windows_would_change_or_take_for_a_device_are_known() {
        for name in
            ["con.md", "NUL", "aux .md", "com1.md", "lpt².md", "a:b.md", "why?.md", "a.", "a "]
        {
            assert!(!suits_windows(name), "{name}");
        }
        for name in ["console.md", "com10.md", "com.md", "a.b.md", "Über uns.md"] {
            assert!(suits_windows(name), "{name}");
        }
    }
}
