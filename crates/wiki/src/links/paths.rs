//! Paths and addresses as links write them. Their parts are joined by `/`.

use percent_encoding::percent_decode_str;

const ATTACHMENT_TYPES: [&str; 28] = [
    "png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "bmp", "ico", "mp4", "webm", "mov", "mkv",
    "ogv", "mp3", "ogg", "wav", "flac", "m4a", "pdf", "docx", "xlsx", "pptx", "zip", "gz", "csv",
    "txt", "canvas",
];

/// Paths are short, and looking at each character is sooner done than the search that a bare `char` starts.
const SLASH: [char; 1] = ['/'];
const DOT: [char; 1] = ['.'];

/// Whether the name has one of the extensions that every builder takes for Markdown.
pub fn is_markdown(path: &str) -> bool {
    let given = extension(path);
    ["md", "mdx", "markdown"].iter().any(|known| given.eq_ignore_ascii_case(known))
}

/// Whether a link to this name means a file beside the pages, and not a page.
pub fn is_attachment(name: &str) -> bool {
    let given = extension(name.trim());
    ATTACHMENT_TYPES.iter().any(|known| given.eq_ignore_ascii_case(known))
}

/// All before the last `/`. It is empty at the top.
pub fn folder(path: &str) -> &str {
    path.rsplit_once(SLASH).map_or("", |(folder, _)| folder)
}

/// All after the last `/`.
pub fn name(path: &str) -> &str {
    path.rsplit_once(SLASH).map_or(path, |(_, name)| name)
}

/// Without its dot. It is empty where the name has none.
pub fn extension(path: &str) -> &str {
    path.rfind(['.', '/']).and_then(|at| path[at..].strip_prefix('.')).unwrap_or_default()
}

pub fn without_extension(path: &str) -> &str {
    path.rsplit_once(DOT).filter(|(_, after)| !after.contains('/')).map_or(path, |(stem, _)| stem)
}

/// Where `path` leads from `folder`, with no `/` at either end. It starts with `..` if that is
/// above the top.
pub fn join(folder: &str, path: &str) -> String {
    let mut joined = String::with_capacity(folder.len() + path.len() + 1);
    for part in folder.split(SLASH).chain(path.split(SLASH)) {
        match part {
            "" | "." => {}
            ".." if !["", ".."].contains(&name(&joined)) => {
                joined.truncate(self::folder(&joined).len())
            }
            _ => {
                if !joined.is_empty() {
                    joined.push('/');
                }
                joined.push_str(part);
            }
        }
    }
    joined
}

/// A path on this machine, with `/` between its parts.
pub fn with_slashes(path: &std::path::Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

pub fn is_above_top(path: &str) -> bool {
    path == ".." || path.starts_with("../")
}

/// The way from `folder` to `path`. It is empty where they are the same.
pub fn relative(folder: &str, path: &str) -> String {
    let [mut from, mut to] = [folder, path].map(|path| path.split_terminator(SLASH).peekable());
    while from.next_if(|part| to.peek() == Some(part)).is_some() {
        to.next();
    }
    let mut way = String::with_capacity(folder.len() + path.len());
    way.extend(from.map(|_| "..").chain(to).flat_map(|part| [part, "/"]));
    way.pop();
    way
}

/// What is left of `path` inside `folder`, if it is that folder or lies in it.
pub fn inside<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Escapes what would end or change a destination in Markdown or HTML.
pub fn encode(path: &str) -> String {
    let mut encoded = String::with_capacity(path.len());
    for c in path.chars() {
        if c.is_ascii_control() || " %#?()<>\\:&\"'|".contains(c) {
            encoded.push_str(&format!("%{:02X}", c as u8));
        } else {
            encoded.push(c);
        }
    }
    encoded
}

pub fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// A link's destination on the same site.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Href<'a> {
    /// Decoded. It is empty for a link within the page.
    pub path: String,
    /// The query and the fragment as written, with their `?` or `#`.
    pub rest: &'a str,
}

impl<'a> Href<'a> {
    /// `None` for a destination on another site.
    pub fn parse(target: &'a str) -> Option<Self> {
        let target = target.trim();
        let (path, rest) = target.split_at(target.find(['#', '?']).unwrap_or(target.len()));
        let has_scheme = path.split('/').next().is_some_and(|first| first.contains(':'));
        (!has_scheme && !path.starts_with("//")).then(|| Self { path: decode(path), rest })
    }

    pub fn is_absolute(&self) -> bool {
        self.path.starts_with('/')
    }

    /// The anchor that it names. A browser finds the top, and quoted text, without one.
    pub fn fragment(&self) -> Option<String> {
        let (_, fragment) = self.rest.split_once('#')?;
        let anchor = fragment.split(":~:").next().unwrap_or_default();
        (!anchor.is_empty() && !anchor.eq_ignore_ascii_case("top")).then(|| decode(anchor))
    }

    /// Where it leads from `folder`, or from the top if it is absolute.
    pub fn from(&self, folder: &str) -> String {
        join(if self.is_absolute() { "" } else { folder }, &self.path)
    }

    /// A destination in this one's form that leads from `folder` to `path`.
    pub fn leading_to(&self, folder: &str, path: &str) -> String {
        let way = if self.is_absolute() { format!("/{path}") } else { relative(folder, path) };
        self.with_path(&way)
    }

    /// This destination with another path. A `./` before the old path and a `/` after it stay.
    pub fn with_path(&self, path: &str) -> String {
        let looks_like_scheme = path.split('/').next().is_some_and(|first| first.contains(':'));
        let is_dotted = self.path.starts_with("./") && self.path != "./";
        let is_here = path.is_empty() || looks_like_scheme || is_dotted && !is_above_top(path);
        let is_folder = self.path.ends_with('/') || name(path) == "..";
        let before = if is_here { "./" } else { "" };
        let after = if is_folder && !name(path).is_empty() { "/" } else { "" };
        let (path, rest) = (encode(path).replace("%3A", ":"), self.rest.replace(' ', "%20"));
        format!("{before}{path}{after}{rest}")
    }

    /// The destination that leads from the folder `to` where this one leads from `from`.
    pub fn rebased(&self, from: &str, to: &str) -> Option<String> {
        let stays = self.path.is_empty() || self.is_absolute() || self.from(from) == self.from(to);
        (!stays).then(|| self.leading_to(to, &self.from(from)))
    }
}

/// The path itself, and then each folder that it lies in.
pub fn with_folders(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once(SLASH)?.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rebased_destination_keeps_its_form() {
        for (target, from, to, expected) in [
            ("./a%20b.png?x#y", "", "g", Some("../a%20b.png?x#y")),
            ("./g/a.md", "", "g", Some("./a.md")),
            ("../../src/", "g", "", Some("../src/")),
            ("g/", "", "g", Some("./")),
            ("../x.md", "g", "h", None),
            ("/x.md", "g", "", None),
        ] {
            assert_eq!(Href::parse(target).unwrap().rebased(from, to).as_deref(), expected);
        }
        assert_eq!(Href::parse("mailto:a@example.com").or(Href::parse("//example.com")), None);
    }
}
