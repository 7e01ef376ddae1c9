//! One suite for every store. A case asks what the store can do, never what it is called, and
//! where a capability is missing it asserts the refusal.

mod calls;
pub mod edits;
pub mod jobs;
pub mod pages;

use std::sync::Arc;

use wikismith_markup::edit::Operation;
use wikismith_markup::{Reach, Syntax};
use wikismith_wiki::{
    Access, Author, Backend, Caller, Cancel, ErrorKind, Result, SectionVersion, Space, Wiki,
    WikiName, find_section,
};

pub use self::calls::{Applied, Calls, edit};

/// Makes a test of each case. `$subject` is evaluated for each, and gives an `Option<Subject>`
/// with an empty wiki; `None` skips the case, and must have said so.
#[macro_export]
macro_rules! behaviour_suite {
    ($subject:expr) => {
        $crate::behaviour_suite!($subject; edits: an_edit_changes_only_its_section, a_preview_shows_the_applied_diff,
            writing_back_makes_no_revision, a_stale_version_writes_nothing, a_section_version_outlives_other_edits,
            a_section_version_fits_nothing_else, unsafe_edits_write_nothing, a_stale_commit_is_refused_or_repaired,
            parallel_writers_lose_nothing, restore_gives_back_the_exact_bytes);
        $crate::behaviour_suite!($subject; pages: a_page_is_found_by_id_and_title, create_never_overwrites,
            search_names_the_section, history_comes_in_pages, a_deleted_page_comes_back, a_move_repairs_links,
            lint_finds_a_broken_link, spaces_hold_pages, access_is_enforced);
        $crate::behaviour_suite!($subject; jobs: a_batch_is_refused_whole, a_replacement_is_what_was_planned,
            an_undo_keeps_later_edits_to_other_lines, a_section_becomes_a_page_and_comes_back, a_message_is_only_text);
    };
    ($subject:expr; $module:ident: $($case:ident),*) => {$(
        #[test]
        fn $case() {
            let subject: Option<$crate::behaviour::Subject> = $subject;
            subject.inspect($crate::behaviour::$module::$case);
        }
    )*};
}

/// A caller with an agent's usual reply budget.
pub fn caller(access: Access) -> Caller {
    Caller {
        access,
        author: Author::default(),
        is_remote: false,
        project: None,
        sees_commits: true,
        patience: std::time::Duration::from_secs(60),
        reply_bytes: 30_000,
        cancel: Cancel::default(),
        started: std::time::Instant::now(),
        on_progress: None,
    }
}

pub fn open(name: &str, backend: Arc<Backend>, access: Access) -> Wiki {
    Wiki::open(WikiName::new(name).unwrap(), backend, caller(access)).unwrap()
}

/// Given a page's id, an old text and a new one, has someone else make that replacement after the
/// store's next check of the page and before its save.
pub type SaveInBetween = Box<dyn Fn(&str, &'static str, &'static str) + Send + Sync>;

/// A store under test.
pub struct Subject {
    backend: Arc<Backend>,
    /// The syntax of new pages.
    pub syntax: Syntax,
    /// Where new pages go. It is the top by default.
    pub space: Space,
    /// What a link needs after a page's id. Where it is not empty, `[[links]]` are plain text.
    pub link_extension: &'static str,
    /// Whether a title loses the characters that a file's name cannot have.
    pub titles_are_file_names: bool,
    /// Another space that can hold pages.
    pub other_space: Space,
    /// Whether the wiki saves every text with LF, and without the white space at its end.
    pub tidies_white_space: bool,
    /// Whether `[[links]]` are plain text although a link needs no extension.
    pub lacks_wiki_links: bool,
    /// A store without an atomic write must have this.
    pub save_in_between: Option<SaveInBetween>,
    /// What must outlive the store, such as its folder or its server.
    _home: Box<dyn Send + Sync>,
}

impl Subject {
    pub fn new(backend: Arc<Backend>, syntax: Syntax, home: impl Send + Sync + 'static) -> Self {
        Self {
            backend,
            syntax,
            space: Space::default(),
            link_extension: "",
            titles_are_file_names: false,
            other_space: Space::new("Team").unwrap(),
            tidies_white_space: false,
            lacks_wiki_links: false,
            save_in_between: None,
            _home: Box::new(home),
        }
    }

    /// The wiki as a call that starts now sees it.
    pub fn wiki(&self) -> Wiki {
        self.with_access(false, &[])
    }

    /// The same wiki, as a caller with this access sees it. Its name in patterns is `test`.
    pub fn with_access(&self, read_only: bool, only_pages: &[String]) -> Wiki {
        open("test", Arc::clone(&self.backend), Access::new(read_only, only_pages).unwrap())
    }

    /// Markdown headings and fences in the subject's syntax.
    pub fn markup(&self, markdown: &str) -> String {
        let line = |line: &str| match line.trim_end().split_once(' ') {
            Some((run, title)) if run.starts_with('#') => {
                let run = "=".repeat(run.len());
                format!("{run} {title} {run}{}", &line[line.trim_end().len()..])
            }
            _ if self.syntax == Syntax::XWiki => line.replace("```", "{{code}}"),
            _ => line.replace("```", "<!--"),
        };
        if matches!(self.syntax, Syntax::XWiki | Syntax::Wikitext(_)) {
            markdown.split_inclusive('\n').map(line).collect()
        } else {
            markdown.to_owned()
        }
    }

    /// What becomes of a text that ends a page.
    pub fn as_saved(&self, text: &str) -> String {
        if self.tidies_white_space { text.replace('\r', "").trim_end().into() } else { text.into() }
    }

    /// Returns the new page's id.
    pub fn create(&self, title: &str, markdown: &str) -> String {
        self.wiki().create(title, &self.space, &self.markup(markdown)).unwrap().id.to_string()
    }

    pub fn text(&self, id: &str) -> String {
        self.wiki().get(id).unwrap().text
    }

    pub fn version(&self, id: &str) -> String {
        self.wiki().get(id).unwrap().version.to_string()
    }

    pub fn section_version(&self, id: &str, section: &str) -> String {
        let page = self.wiki().get(id).unwrap();
        let outline = page.outline();
        SectionVersion::of(
            &page.id,
            &outline,
            find_section(&outline, section).unwrap(),
            Reach::Body,
        )
        .as_str()
        .to_owned()
    }

    pub fn apply(
        &self,
        id: &str,
        section: &str,
        operation: Operation<'_, &str>,
        version: &str,
    ) -> Result<Applied> {
        self.wiki().apply(id, section, operation, version)
    }

    /// An edit of the page as it is now.
    pub fn change(&self, id: &str, section: &str, operation: Operation<'_, &str>) -> Applied {
        self.apply(id, section, operation, &self.version(id)).unwrap()
    }
}

#[track_caller]
pub fn refused<T: std::fmt::Debug>(kind: ErrorKind, result: Result<T>) -> wikismith_wiki::Error {
    let error = result.unwrap_err();
    assert_eq!(error.kind, kind, "{error:?}");
    error
}
