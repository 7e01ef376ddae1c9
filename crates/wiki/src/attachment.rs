//! Files that belong to pages, and the way that a page names one.

use wikismith_markup::Syntax;

use crate::links::paths;
use crate::{Error, FilePath, Result};

const LONGEST_NAME: usize = 200;
/// A file with one of these would be a page, and pass by the checks for pages.
const PAGE_EXTENSIONS: [&str; 7] = ["md", "mdx", "markdown", "mdown", "mdwn", "mkd", "mkdn"];
const PICTURE_EXTENSIONS: [&str; 8] = ["png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "bmp"];

#[derive(Debug, Clone)]
pub struct Attachment {
    pub name: String,
    pub path: FilePath,
    /// `None` for a file that is too large to read.
    pub bytes: Option<u64>,
}

/// Where a new attachment goes, and how its page refers to it.
#[derive(Debug, Clone)]
pub struct Placement {
    pub path: FilePath,
    /// The wiki's spelling of the name.
    pub name: String,
    /// The destination of a picture that shows it.
    pub picture_target: String,
    /// The destination of a link to it.
    pub link_target: String,
    /// The whole picture or link.
    pub markup: String,
}

impl Placement {
    /// A file in `folder`, which a Markdown page reaches by the destination `way`.
    pub fn in_folder(folder: &str, name: &str, way: &str) -> Result<Self> {
        Self::with_target(folder, name, paths::encode(way))
    }

    /// The same for a destination that is written as it is.
    pub fn with_target(folder: &str, name: &str, target: String) -> Result<Self> {
        let mark = if is_picture(name) { "!" } else { "" };
        Ok(Self {
            path: FilePath::new(paths::join(folder, name))?,
            name: name.to_owned(),
            markup: format!("{mark}[{}]({target})", Syntax::Markdown.escape(name)),
            picture_target: target.clone(),
            link_target: target,
        })
    }

    /// A file in the folder `attachments` beside the page's own.
    pub fn beside(page_path: &str, name: &str) -> Result<Self> {
        Self::relative(&paths::join(paths::folder(page_path), "attachments"), name, page_path)
    }

    /// A file in `folder`, with the way from the page's own file.
    pub fn relative(folder: &str, name: &str, page_path: &str) -> Result<Self> {
        let way = paths::relative(paths::folder(page_path), &paths::join(folder, name));
        Self::in_folder(folder, name, &way)
    }
}

pub fn is_picture(name: &str) -> bool {
    PICTURE_EXTENSIONS.contains(&&*paths::extension(name).to_lowercase())
}

pub(crate) fn is_page_file(name: &str) -> bool {
    PAGE_EXTENSIONS.contains(&&*paths::extension(name).to_lowercase())
}

/// A character that some wiki or disk cannot have in a file's name.
pub(crate) fn is_odd(c: char) -> bool {
    c.is_control() || r#"/\:*?"<>|#[]{}^"#.contains(c)
}

pub(crate) fn check_name(name: &str) -> Result<()> {
    let (fault, hint) = if name.contains(is_odd) || name.starts_with('.') || name.trim() != name {
        ("is no plain name of a file", "Give a `name` with no folder, bracket or leading dot.")
    } else if paths::extension(name).is_empty() || name.len() > LONGEST_NAME {
        ("has no extension, or over 200 bytes", "Give a `name` such as diagram.png.")
    } else if is_page_file(name) {
        ("would be a page", "Import it as a page instead.")
    } else {
        return Ok(());
    };
    Err(Error::invalid(format!("{:?} {fault}", wikismith_markup::lines::one_line(name, 220)), hint))
}
