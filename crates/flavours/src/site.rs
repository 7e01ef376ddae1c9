//! A folder of pages under one flavour's rules, in the terms of the wiki crate.
//!
//! A wiki's paths start at its own folder, and a builder's at the folder of its pages. The two are
//! nearly always the same, and this file translates where they are not.

use std::borrow::Cow;
use std::sync::Arc;

use parking_lot::Mutex;
use wikismith_markup::Syntax;
use wikismith_markup::markdown::Markdown;
use wikismith_wiki::{Layout, PageId, Result, paths};
use xxhash_rust::xxh3::xxh3_64;

use crate::builder::{Builder, TitlePlace};
use crate::detect::{self, Rules};
use crate::flavour::Flavour;
use crate::generic::Generic;
use crate::github::GitHub;
use crate::project::Project;
use crate::project_files::ProjectFiles;
use crate::watched::{Files, Seen};

/// The extensions of the other files that are pages in any folder, so that none is invisible.
pub(crate) const OTHER_SYNTAXES: [&str; 8] =
    ["rst", "adoc", "asciidoc", "org", "textile", "qmd", "rmd", "mdoc"];

/// It is the wiki's [`Layout`], its [`LinkRules`](wikismith_wiki::LinkRules) and its
/// [`Conventions`](wikismith_wiki::Conventions).
pub struct Site {
    flavour: Flavour,
    /// The one that the user's settings name.
    given: Option<Flavour>,
    pub(crate) builder: Box<dyn Builder>,
    /// See [`Rules::fallback`].
    pub(crate) fallback: Option<Generic>,
    /// The rules for Markdown that is read on the repository's host.
    pub(crate) on_host: GitHub,
    pub(crate) project: Project,
    /// The wiki's folder, from the project's root.
    pub(crate) folder: String,
    pub(crate) fingerprint: u64,
    seen: Mutex<Seen>,
}

impl Site {
    /// The rules for the pages in `folder`, which is a path from the project's root. Without a
    /// `flavour`, that is found by its marker, or else by the pages' links.
    pub fn open(
        flavour: Option<Flavour>,
        files: Arc<dyn ProjectFiles>,
        folder: &str,
    ) -> Result<Self> {
        let rules = detect::rules(flavour, Files::new(files), folder)?;
        let fingerprint = xxh3_64(format!("{rules:?}").as_bytes());
        let Rules { flavour: found, builder, fallback, project } = rules;
        Ok(Self {
            flavour: found,
            given: flavour,
            builder,
            fallback,
            on_host: GitHub(project.clone()),
            folder: project.folder.clone(),
            fingerprint,
            seen: Mutex::new(project.files.take_seen()),
            project,
        })
    }

    /// Whether opening it now would give other rules, or fail. Most changes to settings, such as a
    /// new entry of the navigation, leave the rules as they are.
    pub(crate) fn is_outdated(&self) -> bool {
        let (mut seen, files) = (self.seen.lock(), &self.project.files.unwatched);
        if seen.still_holds(&**files) {
            return false;
        }
        let now = Self::open(self.given, Arc::clone(files), &self.folder).ok();
        let same = now.filter(|now| now.fingerprint == self.fingerprint);
        same.map(|now| *seen = now.seen.into_inner()).is_none()
    }

    /// The title that a page shows, given that of its front matter and its first heading.
    pub(crate) fn title_of(
        &self,
        id: &PageId,
        front_matter: Option<&str>,
        heading: Option<&str>,
    ) -> String {
        let given = front_matter.or(heading).filter(|title| !title.is_empty());
        let given = given.filter(|_| self.builder.title_place() != TitlePlace::FileName);
        let name = paths::name(id.as_str());
        given
            .unwrap_or(if has_extension(name, &OTHER_SYNTAXES) {
                paths::without_extension(name)
            } else {
                name
            })
            .trim()
            .to_owned()
    }

    pub fn flavour(&self) -> Flavour {
        self.flavour
    }

    pub(crate) fn builder_path<'a>(&self, wiki_path: &'a str) -> Cow<'a, str> {
        if self.folder == self.project.marker.top {
            return wiki_path.into();
        }
        self.project.below_root(&paths::join(&self.folder, wiki_path)).into()
    }

    pub(crate) fn wiki_path(&self, builder_path: String) -> String {
        if self.folder == self.project.marker.top {
            return builder_path;
        }
        paths::relative(&self.folder, &paths::join(&self.project.marker.top, &builder_path))
    }

    pub(crate) fn is_page_file(&self, path: &str) -> bool {
        self.is_own_page(path) || has_extension(path, &OTHER_SYNTAXES)
    }

    /// Whether the flavour has rules for the file's syntax.
    pub(crate) fn is_own_page(&self, path: &str) -> bool {
        has_extension(path, self.builder.extensions())
    }

    /// Whether it is a page of another syntax, which the builder at most copies.
    pub(crate) fn is_passed_over(&self, path: &str) -> bool {
        has_extension(path, &OTHER_SYNTAXES)
            && !self.is_own_page(path)
            && !self.builder.builds(paths::extension(path))
    }

    /// A file's path without its extension. That stays where another file could have the same id.
    pub(crate) fn id_of<'a>(&self, path: &'a str) -> &'a str {
        let stem = paths::without_extension(path);
        let is_usual = self.builder.extensions().contains(&paths::extension(path));
        if is_usual && !self.is_page_file(stem) { stem } else { path }
    }
}

fn has_extension(path: &str, known: &[&str]) -> bool {
    let given = paths::extension(path);
    known.iter().any(|known| given.eq_ignore_ascii_case(known))
}

impl Layout for Site {
    fn page_of(&self, path: &str) -> Option<PageId> {
        let is_foreign =
            path.split('/').any(|name| name.starts_with('.') || name == "node_modules");
        PageId::new(self.id_of(path)).ok().filter(|_| self.is_page_file(path) && !is_foreign)
    }

    fn files_of(&self, id: &PageId) -> Vec<String> {
        if self.is_page_file(id.as_str()) {
            return vec![id.to_string()];
        }
        self.builder.extensions().iter().map(|extension| format!("{id}.{extension}")).collect()
    }

    fn is_first_file(&self, path: &str) -> bool {
        self.builder.extensions().first() == Some(&paths::extension(path))
    }

    fn syntax(&self, path: &str) -> Syntax {
        if !self.is_own_page(path) && has_extension(path, &OTHER_SYNTAXES) {
            return if has_extension(path, &["rst"]) { Syntax::Rst } else { Syntax::Other };
        }
        match self.builder.syntax(path) {
            Syntax::MarkdownWith(own) if self.fallback.is_some() && own != Markdown::MDX => {
                Syntax::MarkdownWith(Markdown { wiki_links: true, ..own })
            }
            own => own,
        }
    }

    fn title(&self, id: &PageId, path: &str, text: &str) -> String {
        let (syntax, place) = (self.syntax(path), self.builder.title_place());
        let metadata = syntax.metadata(text);
        let needs_heading = place != TitlePlace::FileName && metadata.text("title").is_none();
        let heading = if needs_heading { syntax.title(text) } else { None };
        self.title_of(id, metadata.text("title"), heading.as_deref())
    }
}
