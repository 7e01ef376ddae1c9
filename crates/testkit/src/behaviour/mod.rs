//! One suite for every store. A case asks what the store can do, never what it is called, and
//! where a capability is missing it asserts the refusal.

pub mod edits;
pub mod pages;

use std::sync::Arc;

use wikismith_markup::edit::Operation;
use wikismith_markup::{Outline, Reach, Syntax};
use wikismith_wiki::{
    Access, Applied, Edit, ErrorKind, Result, SectionVersion, Store, Wiki, find_section,
};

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
    };
    ($subject:expr; $module:ident: $($case:ident),*) => {$(
        #[test]
        fn $case() {
            let subject: Option<$crate::behaviour::Subject> = $subject;
            subject.inspect($crate::behaviour::$module::$case);
        }
    )*};
}

/// A store under test.
pub struct Subject {
    pub wiki: Wiki,
    /// The syntax of new pages.
    pub syntax: Syntax,
    /// Where new pages go. Empty by default.
    pub space: &'static str,
    /// What must outlive the store, such as its folder or its server.
    _home: Box<dyn Send + Sync>,
}

impl Subject {
    pub fn new(store: Arc<dyn Store>, syntax: Syntax, home: impl Send + Sync + 'static) -> Self {
        let wiki =
            Wiki { name: "test".to_owned(), store, access: Access::default(), reply_bytes: 30_000 };
        Self { wiki, syntax, space: "", _home: Box::new(home) }
    }

    /// Markdown headings and fences in the subject's syntax.
    fn markup(&self, markdown: &str) -> String {
        let line = |line: &str| match line.trim_end().split_once(' ') {
            Some((run, title)) if run.starts_with('#') => {
                let run = "=".repeat(run.len());
                format!("{run} {title} {run}{}", &line[line.trim_end().len()..])
            }
            _ => line.replace("```", "{{code}}"),
        };
        if self.syntax == Syntax::XWiki {
            markdown.split_inclusive('\n').map(line).collect()
        } else {
            markdown.to_owned()
        }
    }

    /// Returns the new page's id.
    fn create(&self, title: &str, markdown: &str) -> String {
        self.wiki.create(title, self.space, &self.markup(markdown), None).unwrap().id.to_string()
    }

    fn text(&self, id: &str) -> String {
        self.wiki.get(id).unwrap().text
    }

    fn version(&self, id: &str) -> String {
        self.wiki.get(id).unwrap().version.to_string()
    }

    fn section_version(&self, id: &str, section: &str) -> String {
        let page = self.wiki.get(id).unwrap();
        let outline = Outline::parse(&*page.text, page.syntax);
        SectionVersion::of(
            &page.id,
            &outline,
            find_section(&outline, section).unwrap(),
            Reach::Body,
        )
        .as_str()
        .to_owned()
    }

    fn apply(
        &self,
        id: &str,
        section: &str,
        operation: Operation<'_, &str>,
        version: &str,
    ) -> Result<Applied> {
        self.wiki.apply_edit(id, &edit(section, operation, version), None)
    }

    /// An edit of the page as it is now.
    fn change(&self, id: &str, section: &str, operation: Operation<'_, &str>) -> Applied {
        self.apply(id, section, operation, &self.version(id)).unwrap()
    }
}

fn edit<'a>(section: &'a str, operation: Operation<'a, &'a str>, version: &'a str) -> Edit<'a> {
    Edit {
        section,
        operation,
        reach: Reach::Body,
        allow_shrink: false,
        expected_version: Some(version),
    }
}

#[track_caller]
fn refused<T: std::fmt::Debug>(kind: ErrorKind, result: Result<T>) -> wikismith_wiki::Error {
    let error = result.unwrap_err();
    assert_eq!(error.kind, kind, "{error:?}");
    error
}
