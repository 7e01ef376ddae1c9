//! Opening a project's wiki, and what RCS expects to happen around each write.

use std::path::Path;
use std::sync::Arc;

use wikismith_folder::FolderStore;
use wikismith_markup::Syntax;
use wikismith_wiki::{Backend, Catalog, Commit, Conventions, PageId, Result, Upkeep};

use crate::authoring::LocalAuthoring;
use crate::derived::Derived;
use crate::finder::Finder;
use crate::layout::LocalLayout;
use crate::links::LocalLinks;
use crate::lint::Rules;
use crate::log::Log;
use crate::names::{ENVIRONMENT, check_not_reserved, file_name};
use crate::project::WIKI_FOLDER;

#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    pub store: wikismith_folder::Options,
    /// Only the session-start hook may write `environment.md`.
    pub writes_environment: bool,
}

/// The wiki of one project, opened once and shared by all callers.
#[derive(Clone)]
pub struct Project {
    pub backend: Arc<Backend>,
    pub(crate) rcs: Arc<Rcs>,
}

impl Project {
    /// Whether the project's folder is still the one that this was opened in.
    pub fn is_in_place(&self) -> bool {
        self.rcs.derived.store.is_in_place()
    }
}

/// The wiki of the project at `root`. Nothing is read or created yet.
pub fn open(root: &Path, options: Options) -> Project {
    let folder = root.join(WIKI_FOLDER);
    let log = Log::of_wiki(&folder);
    let store = Arc::new(FolderStore::open(root, folder, Arc::new(LocalLayout), options.store));
    let index_folder = store.state().index_folder().map(Into::into);
    let catalog = Arc::new(Catalog::new(store.clone(), Arc::new(LocalLinks), index_folder));
    let finder = Finder { store: Arc::clone(&store), catalog: Arc::clone(&catalog) };
    let derived = Derived::new(Arc::clone(&store), Arc::clone(&catalog));
    let rcs = Arc::new(Rcs { log, derived, options });
    let conventions = Conventions {
        authoring: Arc::new(LocalAuthoring),
        upkeep: rcs.clone(),
        lint: Some(Arc::new(Rules { root: root.to_owned(), store: Arc::clone(&store) })),
        ..Conventions::default()
    };
    let backend = Backend::new(store, Arc::new(finder)).with_catalog(catalog);
    Project { backend: Arc::new(backend.with_conventions(conventions)), rcs }
}

pub(crate) struct Rcs {
    pub log: Log,
    pub derived: Arc<Derived>,
    options: Options,
}

impl Upkeep for Rcs {
    fn check_page(&self, id: &PageId) -> Result<()> {
        let is_allowed = self.options.writes_environment && id.as_str() == ENVIRONMENT;
        if is_allowed { Ok(()) } else { check_not_reserved(id.as_str()) }
    }

    fn after_commit(&self, commit: &Commit<'_>) -> Option<String> {
        // A message may quote a heading, and the log is for all to read.
        let is_private = commit.changes.ids().any(|id| self.derived.store.is_private(id));
        let summary = if is_private { commit.note.action() } else { commit.note.message() };
        if let ("add", Some(id)) = (commit.note.action(), commit.changes.ids().next()) {
            // RCS logs a page that is added as an ingest too.
            let created = format!("Created wiki page {}", file_name(id.as_str()));
            self.log.add([id], &[("ingest", summary), ("add", &created)]);
        } else {
            self.log.add(commit.changes.ids(), &[(commit.note.action(), summary)]);
        }
        self.derived.after(commit.changes)
    }

    fn with_values_of(&self, current: &str, text: String) -> String {
        let line_of = |text: &str, key: &str| {
            let block = &text[..Syntax::Markdown.body_start(text)];
            let start = block.find(&format!("\n{key}:"))? + 1;
            Some(start..start + block[start..].find('\n')?)
        };
        ["updated", "links", "sources"].into_iter().fold(text, |mut text, key| {
            if let (Some(own), Some(now)) = (line_of(&text, key), line_of(current, key)) {
                text.replace_range(own, &current[now]);
            }
            text
        })
    }

    fn close(&self) {
        self.derived.update();
    }
}
