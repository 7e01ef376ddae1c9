//! Uploaded files. A wiki keeps them all in one namespace, and a file's path is its title there.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use wikismith_markup::Syntax;
use wikismith_remote::Upload;
use wikismith_wiki::{
    Attachment, Attachments, Authoring, Comment, Commit, Error, ErrorKind, FilePath, Outcome,
    PageId, Placement, Result, Saved, Written, is_picture, limits, paths,
};

use crate::client::Client;
use crate::model::{FileInfo, PageInfo, Pages};
use crate::store::MediaWikiStore;
use crate::transport::{Effect, Parameters, Request};

const ABOUT_FILE: [(&str, &str); 2] = [("prop", "imageinfo"), ("iiprop", "size|url|timestamp")];
const MOST_LISTED: usize = 2_000;
/// These warn of a file with the same bytes or of an earlier one, and not of one in the way.
const HARMLESS: [&str; 6] = [
    "duplicate",
    "duplicate-archive",
    "was-deleted",
    "large-file",
    "exists-normalized",
    "bad-prefix",
];

impl Authoring for MediaWikiStore {
    fn new_page_syntax(&self) -> Result<Syntax> {
        Ok(self.client.site()?.syntax)
    }

    fn link_to(&self, page: &PageId, anchor: Option<&str>) -> String {
        // Without the colon, a link to a file would show it. Other namespaces do not mind one.
        let colon = if page.as_str().contains(':') { ":" } else { "" };
        let anchor =
            anchor.map(|anchor| anchor.replace('[', "%5B").replace(']', "%5D").replace('|', "%7C"));
        format!("{colon}{page}{}", anchor.map_or(String::new(), |anchor| format!("#{anchor}")))
    }
}

impl Attachments for MediaWikiStore {
    fn list(&self, page: &PageId) -> Result<Option<Vec<Attachment>>> {
        let used = [("generator", "images"), ("gimlimit", "max"), ("titles", page.as_str())];
        let (parameters, action) =
            ([&used[..], &ABOUT_FILE].concat(), format!("list the files of {page}"));
        let files =
            self.client.collect(&parameters, &action, MOST_LISTED, |reply: Option<Pages>| {
                reply.unwrap_or_default().pages
            })?;
        let attachment = |file: PageInfo| {
            let name = file.title.split_once(':')?.1.to_owned();
            Some(Attachment {
                name,
                bytes: Some(file.imageinfo.first()?.size),
                path: FilePath::new(file.title).ok()?,
            })
        };
        Ok(Some(files.into_iter().filter_map(attachment).collect()))
    }

    fn place(&self, _page: &PageId, _page_path: &str, name: &str) -> Result<Placement> {
        let title = self.client.about(&format!("File:{name}"), &[])?.title;
        let name = title.split_once(':').map_or(name, |(_, name)| name).to_owned();
        let link_target = format!("Media:{name}");
        Ok(Placement {
            markup: if is_picture(&name) {
                format!("[[{title}]]")
            } else {
                format!("[[{link_target}|{name}]]")
            },
            path: FilePath::new(title)?,
            picture_target: name.clone(),
            link_target,
            name,
        })
    }
}

/// A file's description page has its path for a title.
pub(crate) fn page_of(path: &FilePath) -> Result<PageId> {
    Ok(PageId::new(path.as_str())?)
}

impl Client {
    pub fn check_upload(&self, path: &FilePath) -> Result<()> {
        let (site, extension) = (self.site()?, paths::extension(path.as_str()).to_lowercase());
        if !site.general.uploadsenabled {
            let hint = "Ask the wiki's operator to set $wgEnableUploads.";
            return Err(Error::new(ErrorKind::Unsupported, "This wiki takes no uploads", hint));
        } else if !site.file_extensions.contains(&extension) {
            let hint = format!("It takes: {}.", site.file_extensions.join(", "));
            return Err(Error::invalid(format!("This wiki takes no file such as {path}"), hint));
        }
        Ok(())
    }

    pub fn file_info(&self, path: &FilePath) -> Result<Option<FileInfo>> {
        Ok(self
            .about(path.as_str(), &ABOUT_FILE)?
            .imageinfo
            .into_iter()
            .find(|file| !file.url.is_empty()))
    }

    pub fn download(&self, path: &FilePath, file: &FileInfo) -> Result<Vec<u8>> {
        limits::check_file(path.as_str(), file.size)?;
        let session = self.connection.session(None)?;
        self.connection.transport.download(&file.url, &session.cookies)
    }

    pub fn read_file(&self, path: &FilePath) -> Result<Option<Vec<u8>>> {
        self.file_info(path)?.map(|file| self.download(path, &file)).transpose()
    }
}

#[derive(Deserialize)]
struct Reply {
    upload: Verdict,
}

#[derive(Deserialize)]
struct Verdict {
    result: String,
    #[serde(default)]
    warnings: BTreeMap<String, IgnoredAny>,
    #[serde(default)]
    filekey: String,
}

/// Never overwrites: the wiki first holds the file back and warns, if it has anything to say.
pub(crate) fn upload(
    client: &Client,
    path: &FilePath,
    bytes: &[u8],
    commit: &Commit<'_>,
) -> Result<Outcome> {
    let name = path.as_str().split_once(':').map_or(path.as_str(), |(_, name)| name);
    let (page, comment) = (page_of(path)?, Comment::text_for(commit));
    let send = |more: &Parameters<'_>, upload| -> Result<Verdict> {
        let common = [
            ("action", "upload"),
            ("filename", name),
            ("comment", &comment),
            ("watchlist", "nochange"),
        ];
        let (parameters, action) = (&[&common, more].concat(), &format!("upload {name}"));
        let request = Request {
            effect: Effect::Write,
            parameters,
            upload,
            action,
            deadline: commit.deadline,
        };
        Ok(client.connection.send::<Reply>(&request)?.upload)
    };
    let verdict = send(&[], Some(Upload { field: "file", bytes })).and_then(|first| {
        let is_harmless = first.result == "Warning"
            && first.warnings.keys().all(|code| HARMLESS.contains(&&**code));
        if is_harmless {
            send(&[("filekey", &first.filekey), ("ignorewarnings", "1")], None)
        } else {
            Ok(first)
        }
    });
    match verdict {
        Ok(verdict) if verdict.result == "Success" => {}
        Ok(verdict) if verdict.warnings.contains_key("exists") => return Ok(Outcome::Stale),
        Ok(verdict) => {
            let warnings = Vec::from_iter(verdict.warnings.into_keys()).join(", ");
            let message = format!("MediaWiki holds {name} back: {warnings}");
            return Err(Error::invalid(message, "Give another `name`."));
        }
        Err(failure) if failure.written == Written::Perhaps => {
            if !client.read_file(path).is_ok_and(|there| there.as_deref() == Some(bytes)) {
                return Err(failure);
            }
        }
        Err(failure) => return Err(failure),
    }
    Ok(Outcome::Saved(Saved { change: client.last_event("upload", &page), ..Saved::default() }))
}
