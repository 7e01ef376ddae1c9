//! A picture or an attachment. Whatever it holds, it cannot run as this page.

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::IntoResponse;
use wikismith_wiki::{Error, ErrorKind, FilePath, Result, paths};

use crate::frame::Shown;
use crate::request::Visit;

/// An SVG that is opened by itself gets an origin of its own, and no scripts.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; sandbox";

fn picture_type(extension: &str) -> Option<&'static str> {
    Some(match extension {
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        "avif" => "image/avif",
        "svg" => "image/svg+xml",
        _ => return None,
    })
}

pub fn bytes(visit: &Visit<'_>) -> Result<Shown> {
    let path = FilePath::new(visit.arguments.require("path")?)?;
    let extension = paths::extension(path.as_str()).to_ascii_lowercase();
    let picture = picture_type(&extension);
    // A site keeps its pictures beside its pages. Nothing else there, and no page's file, is for this view.
    let is_attachment = picture.is_some()
        || !paths::is_above_top(path.as_str()) && !paths::is_markdown(path.as_str());
    let bytes =
        if is_attachment { visit.look(|wiki| wiki.links().read_file(None, &path))? } else { None };
    let missing = || {
        let message = format!("The wiki has no attachment {path}");
        Error::new(ErrorKind::NotFound, message, "Open that file in the project itself.")
    };
    let name: String =
        form_urlencoded::byte_serialize(paths::name(path.as_str()).as_bytes()).collect();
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
    Ok(Shown::Other((headers, bytes.ok_or_else(missing)?).into_response()))
}
