//! The pictures that a diff adds or removes.

use std::collections::HashSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use wikismith_markup::{LinkRole, Syntax};
use wikismith_wiki::{Comparison, Landing, PageId, Result, Wiki, is_picture};

use crate::visit::Visit;

/// A proposal's or a deleted picture has no address, so its bytes go into the view.
const BYTES_OF_A_VIEW: usize = 12 << 20;
const MOST_OF_A_PAGE: usize = 12;

pub struct Picture {
    pub caption: String,
    pub is_removed: bool,
    /// `None` for one that the view has no room for.
    pub source: Option<String>,
}

pub struct Pictures<'a> {
    visit: &'a Visit,
    bytes_left: usize,
}

impl<'a> Pictures<'a> {
    pub fn new(visit: &'a Visit) -> Self {
        Self { visit, bytes_left: BYTES_OF_A_VIEW }
    }

    /// A picture's own file, before and after.
    pub fn of_file(&mut self, one: &Comparison<'_>) -> Vec<Picture> {
        let media_type = mime_guess::from_path(one.name.as_ref()).first_or_octet_stream();
        let captions = if one.old.is_some() && one.new.is_some() {
            ["Before", "After"]
        } else {
            ["Removed", "Added"]
        };
        let sides =
            [one.old.as_deref(), one.new.as_deref()].into_iter().zip(captions).zip([true, false]);
        let pictures = sides.filter_map(|((bytes, caption), is_removed)| {
            let fits = self.bytes_left.checked_sub(bytes?.len()).map(|left| self.bytes_left = left);
            let encoded = fits.and(bytes).map(|bytes| BASE64_STANDARD.encode(bytes));
            let source = encoded.map(|encoded| format!("data:{media_type};base64,{encoded}"));
            Some(Picture { caption: caption.to_owned(), is_removed, source })
        });
        pictures.collect()
    }

    /// The pictures of the wiki that only the old or only the new text of a page shows.
    pub fn of_page(
        &self,
        wiki: &Wiki,
        id: &PageId,
        syntax: Syntax,
        texts: [&str; 2],
    ) -> Result<Vec<Picture>> {
        let [old, new] = texts.map(|text| {
            let mut links = syntax.survey(text).links;
            links.retain(|link| link.role == LinkRole::Embed);
            links
        });
        if old.iter().map(|link| &link.target).eq(new.iter().map(|link| &link.target)) {
            return Ok(Vec::new());
        }
        let files = |text, links| -> Result<Vec<String>> {
            let found =
                wiki.landings(id, text, links)?.into_iter().filter_map(|one| match one.landing {
                    Landing::File(path) if is_picture(&path) => Some(path),
                    _ => None,
                });
            Ok(found.collect())
        };
        let (was, is) = (files(texts[0], &old)?, files(texts[1], &new)?);
        // A link that was only spelled anew may find nothing in one of the two texts.
        let name = |target: &str| {
            target
                .rsplit('/')
                .next()
                .unwrap_or_default()
                .split(['|', '#', '?'])
                .next()
                .map(wikismith_wiki::paths::decode)
        };
        let mut pictures = Vec::new();
        for (own, others, is_removed) in [(was, &new, true), (is, &old, false)] {
            let mut known: HashSet<_> = others.iter().map(|link| name(&link.target)).collect();
            pictures.extend(
                own.iter().filter(|path| known.insert(name(path))).take(MOST_OF_A_PAGE).map(
                    |path| Picture {
                        caption: format!(
                            "{} {path}",
                            if is_removed { "No longer shows" } else { "Now shows" }
                        ),
                        is_removed,
                        source: Some(self.visit.url("file").with("path", path).to_string()),
                    },
                ),
            );
        }
        Ok(pictures)
    }
}
