//! What a link finds that is no page: a picture, an attachment, a folder or a file of the project.
//! Whatever it holds, it cannot run as this page.

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::IntoResponse;
use serde::Deserialize;
use wikismith_wiki::{Error, ErrorKind, FilePath, Result, Space, Wiki, is_picture, paths, read};

use super::page::Source;
use crate::frame::Shown;
use crate::visit::Visit;

/// An SVG that is opened by itself gets an origin of its own, and no scripts.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; sandbox";
const NOT_SHOWN: &str = "It is a folder, or is hidden, ignored, gone or outside the wiki. \
                         Open it in the project itself.";
const LONGEST_TEXT: usize = 1 << 20;

#[derive(Deserialize)]
pub struct FileArguments {
    /// From the wiki's top, which itself has an empty one.
    #[serde(default)]
    path: String,
}

pub fn show(visit: &Visit, FileArguments { path }: FileArguments) -> Result<Shown> {
    visit.look(|wiki| match bytes_of(visit, wiki, &path) {
        Ok(Some(bytes)) => match str::from_utf8(&bytes) {
            Ok(text)
                if paths::is_above_top(&path)
                    && !is_picture(&path)
                    && text.len() <= LONGEST_TEXT =>
            {
                let (head, kind) = (String::new(), "beside the wiki");
                Shown::page(&path, &Source { head, title: &path, kind, text, address: None })
            }
            _ => Ok(download(&path, bytes)),
        },
        _ if holds_pages(wiki, &path) => Ok(Shown::GoTo(visit.url("pages").with("space", &path))),
        Err(error) if error.kind != ErrorKind::InvalidArgument => Err(error),
        _ => Err(Error::new(ErrorKind::NotFound, format!("{path} is not shown here"), NOT_SHOWN)),
    })
}

/// `None` unless it is a file that the visitor may see. No page's file is for this view.
fn bytes_of(visit: &Visit, wiki: &Wiki, path: &str) -> Result<Option<Vec<u8>>> {
    let file = FilePath::new(path)?;
    let may_be_shown = match paths::is_above_top(path) {
        false => !paths::is_markdown(path),
        // A site keeps its pictures beside its pages.
        true => visit.sees_project() || is_picture(path) && wiki.links().is_linked(&file)?,
    };
    if may_be_shown { wiki.links().read_file(None, &file) } else { Ok(None) }
}

fn holds_pages(wiki: &Wiki, path: &str) -> bool {
    let first =
        Space::new(path).ok().and_then(|space| read::folder_contents(wiki, &space, "", 1).ok());
    first.is_some_and(|folder| !folder.folders.is_empty() || !folder.pages.is_empty())
}

fn download(path: &str, bytes: Vec<u8>) -> Shown {
    let picture = mime_guess::from_path(path).first_raw().filter(|_| is_picture(path));
    let name: String = form_urlencoded::byte_serialize(paths::name(path).as_bytes()).collect();
    let disposition = format!(
        "{}; filename*=UTF-8''{}",
        if picture.is_some() { "inline" } else { "attachment" },
        name.replace('+', "%20")
    );
    let headers = [
        (CONTENT_TYPE, picture.unwrap_or("application/octet-stream")),
        (CONTENT_SECURITY_POLICY, POLICY),
        (CONTENT_DISPOSITION, &disposition),
    ];
    Shown::Other((headers, bytes).into_response())
}
