//! Whole pages by REST, with a guard against each trap that the API answers with a success.
//!
//! What REST cannot serve comes from the mirror: a page above the server's size limit, a file
//! that was pushed under an unusual name, a page behind a proxy that rejects `%2F`.

mod paging;
mod write;

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use wikismith_markup::lines::one_line;
use wikismith_wiki::{Access, Error, ErrorKind, PageId, Result, decode};

pub use paging::{PageSummary, Paged, Paging, RevisionSummary};
pub use write::{Removed, Stored, Update};

use crate::api::{Api, WikiPage};
use crate::git::{File, Tree};
use crate::{ForgejoStore, names};

/// One wiki as one caller may use it. Cheap to make.
pub struct RestWiki {
    pub store: Arc<ForgejoStore>,
    pub access: Access,
    /// The caller's reply budget. It cannot have read a larger text in one piece.
    pub reply_bytes: usize,
}

/// How a caller names a page.
#[derive(Debug, Clone, Copy)]
pub enum PageName<'a> {
    /// A `sub_url` or a title. An exact `sub_url` wins.
    Plain(&'a str),
    /// The last segment of a URI: a `sub_url` as it stands, or else a plain name once decoded.
    Segment(&'a str),
}

#[derive(Debug, Clone, Serialize)]
pub struct PageContent {
    pub title: String,
    pub page_name: String,
    pub commit_sha: String,
    #[serde(skip)]
    pub text: String,
}

/// An existing page, and the way to it.
enum Located {
    Rest(WikiPage),
    Mirror(Mirrored),
}

struct Mirrored {
    id: PageId,
    file: File,
    tree: Arc<Tree>,
}

impl RestWiki {
    pub fn get(&self, name: PageName<'_>) -> Result<PageContent> {
        self.content(&self.locate(name)?)
    }

    fn api(&self) -> &Api {
        &self.store.api
    }

    fn wiki_name(&self) -> String {
        self.api().repo.to_string()
    }

    fn sees(&self, id: &str) -> bool {
        self.access.sees(&self.wiki_name(), id)
    }

    /// Pages out of scope are as if they were not there, and no request names them.
    fn locate(&self, name: PageName<'_>) -> Result<Located> {
        let (exact, plain) = match name {
            PageName::Plain(name) => (None, name.to_owned()),
            PageName::Segment(text) => {
                (names::is_sub_url(text).then(|| text.to_owned()), names::unescape(text))
            }
        };
        if plain.trim().is_empty() {
            return Err(Error::invalid(
                "The page's name is empty",
                "Give a `page_name` from list_wiki_pages, or a title.",
            ));
        }
        wikismith_wiki::limits::check_chars(
            "page's name",
            &plain,
            wikismith_wiki::limits::QUERY_CHARS,
        )?;
        let mut readings: Vec<String> = exact.into_iter().chain(names::readings(&plain)).collect();
        readings.dedup();
        if !readings.iter().any(|sub_url| self.sees(sub_url)) {
            self.access.check_read(&self.wiki_name(), &readings[0])?;
        }
        readings.retain(|sub_url| self.sees(sub_url));
        for sub_url in &readings {
            if let Some(page) = self.api().page(sub_url)? {
                return Ok(Located::Rest(page));
            }
        }
        self.api().repository()?;
        let mirrored = self.mirrored_if_possible(|tree| {
            let by_sub_url = readings.iter().map(PageId::new).find(|id| tree.get(id).is_some());
            by_sub_url
                .or_else(|| tree.find(&plain).into_iter().filter(|id| self.sees(id.as_str())).min())
        });
        mirrored.map(Located::Mirror).ok_or_else(|| self.not_found(&plain))
    }

    /// Where git cannot be had, REST's word stands.
    fn tree_if_possible(&self) -> Option<Arc<Tree>> {
        let tree = self.store.mirror.refresh(None);
        tree.inspect_err(|cause| tracing::debug!("no second look by git: {cause}")).ok()
    }

    /// Looks for a page that REST has denied.
    fn mirrored_if_possible(&self, choose: impl Fn(&Tree) -> Option<PageId>) -> Option<Mirrored> {
        let tree = self.tree_if_possible()?;
        let id = choose(&tree)?;
        Some(Mirrored { file: tree.get(&id)?.clone(), id, tree })
    }

    fn mirrored(&self, sub_url: &str) -> Result<Mirrored> {
        let (tree, id) = (self.store.mirror.refresh(None)?, PageId::new(sub_url));
        let file = tree.get(&id).cloned().ok_or_else(|| self.not_found(sub_url))?;
        Ok(Mirrored { id, file, tree })
    }

    fn content(&self, page: &Located) -> Result<PageContent> {
        let page = match page {
            Located::Rest(page) => page,
            Located::Mirror(page) => return self.mirrored_content(page),
        };
        // No content looks the same for an empty page and for one above the server's limit.
        let Some(encoded) = page.content_base64.as_deref().filter(|encoded| !encoded.is_empty())
        else {
            return self.mirrored_content(&self.mirrored(&page.sub_url).map_err(|cause| Error {
                message: format!("REST gave no content for {}, so git must tell whether it is empty or too large. {cause}", page.sub_url),
                ..cause
            })?);
        };
        Ok(PageContent {
            title: page.title.clone(),
            page_name: page.sub_url.clone(),
            commit_sha: page.last_commit.sha.clone(),
            text: self.decoded(&page.sub_url, encoded)?,
        })
    }

    fn decoded(&self, sub_url: &str, encoded: &str) -> Result<String> {
        let bytes = BASE64_STANDARD.decode(encoded).map_err(|cause| {
            self.api().connection.strange(&format!("the content is not base64: {cause}"))
        })?;
        decode(sub_url, bytes)
    }

    fn mirrored_content(&self, page: &Mirrored) -> Result<PageContent> {
        Ok(PageContent {
            title: names::title(page.id.as_str()),
            page_name: page.id.to_string(),
            commit_sha: self
                .store
                .mirror
                .newest(None, &page.tree, &["--", &page.file.path])?
                .unwrap_or_default(),
            text: self.store.text(&page.id, &page.file.blob)?,
        })
    }

    fn not_found(&self, name: &str) -> Error {
        let message = format!(
            "Page not found: the wiki of {} has no page {:?}",
            self.api().repo,
            one_line(name, 300)
        );
        Error::new(
            ErrorKind::NotFound,
            message,
            "Take a `page_name` from list_wiki_pages, or make the page with create_wiki_page.",
        )
    }
}

impl Located {
    fn id(&self) -> &str {
        match self {
            Self::Rest(page) => &page.sub_url,
            Self::Mirror(page) => page.id.as_str(),
        }
    }
}
