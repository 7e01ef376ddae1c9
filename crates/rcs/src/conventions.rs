//! Opening a project's wiki, and what RCS expects to happen around each write.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use wikismith_folder::FolderStore;
use wikismith_markup::front_matter::{Value, has_block};
use wikismith_markup::lines::{line_ending, with_line_ending};
use wikismith_markup::{Link, LinkRole, Syntax};
use wikismith_wiki::{
    Backend, Catalog, ChangeSet, Commit, Conventions, FollowLinks, Layout, LintRules, PageId,
    PageRef, Result, TargetKind,
};

use crate::config::Config;
use crate::derived::Derived;
use crate::finder::Finder;
use crate::front_matter::{set, unique};
use crate::index_page;
use crate::labels::Labels;
use crate::layout::LocalLayout;
use crate::links::{LocalLinks, parse_link};
use crate::lint::Rules;
use crate::log::Log;
use crate::names::{ENVIRONMENT, check_not_reserved, file_name, normalise};
use crate::project::WIKI_FOLDER;

#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    pub store: wikismith_folder::Options,
    /// Only the session-start hook may write `environment.md`.
    pub writes_environment: bool,
}

/// The wiki of the project at `root`. Nothing is read or created yet.
pub fn open(root: &Path, options: Options) -> Arc<Backend> {
    let folder = root.join(WIKI_FOLDER);
    let log = Log::of_wiki(&folder);
    let store = Arc::new(FolderStore::open(folder, Arc::new(LocalLayout), options.store));
    let index_folder = store.state().index_folder();
    let catalog = Arc::new(Catalog::new(store.clone(), Arc::new(LocalLinks), index_folder));
    let finder = Finder { store: Arc::clone(&store), catalog: Arc::clone(&catalog) };
    let derived = Derived::new(Arc::clone(&store), Arc::clone(&catalog));
    let conventions = Rcs { root: root.to_owned(), log, derived, options };
    let backend = Backend::new(store, Arc::new(finder)).with_catalog(catalog);
    Arc::new(backend.with_conventions(Arc::new(conventions)))
}

pub(crate) struct Rcs {
    root: PathBuf,
    pub log: Log,
    pub derived: Arc<Derived>,
    options: Options,
}

impl Conventions for Rcs {
    fn new_page(&self, page: &PageRef, content: &str, links: &dyn FollowLinks) -> Result<String> {
        new_page(page, &Labels::default(), content, links)
    }

    fn check_changes(&self, changes: &ChangeSet) -> Result<()> {
        let is_allowed = |id: &str| self.options.writes_environment && id == ENVIRONMENT;
        let ids = changes.ids().map(PageId::as_str);
        ids.filter(|id| !is_allowed(id)).try_for_each(check_not_reserved)
    }

    fn retitle(&self, text: String, title: &str) -> Result<String> {
        if has_block(&text) { set(&text, "title", Value::Text(title)) } else { Ok(text) }
    }

    fn title_notice(&self, moved: &PageRef, text: &str) -> Option<String> {
        let title = LocalLayout.title(&moved.id, text);
        (normalise(&title) != normalise(&moved.title)).then(|| {
            format!(
                "The page has no front matter, so its title is {title:?}, from its first heading \
                 or its file's name."
            )
        })
    }

    fn after_commit(&self, commit: &Commit<'_>) -> Option<String> {
        // A message may quote a heading, and the log is for all to read.
        let is_private = commit.changes.ids().any(|id| self.derived.store.is_private(id));
        let summary = if is_private { commit.note.action() } else { commit.note.message() };
        self.log.add(commit.note.action(), commit.changes.ids(), summary);
        self.derived.after(commit.changes)
    }

    fn with_upkeep_of(&self, current: &str, text: String) -> String {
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

    fn lint_rules(&self) -> Result<Option<Box<dyn LintRules>>> {
        let limits = Config::load(&self.root)?.lint;
        let has_hand_written_index = index_page::is_hand_written(&self.derived.store);
        Ok(Some(Box::new(Rules { limits, has_hand_written_index })))
    }

    fn close(&self) {
        self.derived.update();
    }
}

/// A new page's source. Content that brings front matter of its own keeps that.
pub(crate) fn new_page(
    page: &PageRef,
    labels: &Labels,
    body: &str,
    links: &dyn FollowLinks,
) -> Result<String> {
    if has_block(body) {
        return set(body, "title", Value::Text(&page.title));
    }
    let block = labels.block(&page.title, &linked_files(&page.id, body, links)?, Timestamp::now());
    let body = body.trim_start_matches('\u{feff}');
    Ok([&*with_line_ending(&block, line_ending(body)), body].concat())
}

/// The value of the key `links`: the files that the text links to, whether or not they exist.
pub(crate) fn linked_files(
    from: &PageId,
    text: &str,
    wiki: &dyn FollowLinks,
) -> Result<Vec<String>> {
    let mut links = Syntax::Markdown.survey(text).links;
    let asks_for_a_page =
        |link: &Link| parse_link(from, link).is_some_and(|parsed| parsed.kind == TargetKind::Page);
    links.retain(|link| link.role != LinkRole::Property && asks_for_a_page(link));
    if links.is_empty() {
        return Ok(Vec::new());
    }
    let files =
        links.iter().zip(wiki.targets(from, &links)?).filter_map(|(link, target)| match target {
            Some(page) => Some(file_name(page.as_str())),

            None => parse_link(from, link)?.wanted,
        });
    Ok(unique(files))
}
