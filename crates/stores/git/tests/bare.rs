//! The store on a bare repository, with a host that is nothing but git and keeps pages in folders.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use wikismith_git::{GitStore, Head, Host, Naming, Pushed, Remote};
use wikismith_markup::front_matter::Metadata;
use wikismith_markup::{Link, Syntax};
use wikismith_remote::StatusCode;
use wikismith_wiki::{Aim, Destination, Node, Spelling};
use wikismith_wiki::{
    Author, Change, ChangeSet, Commit, Deadline, Error, History, Layout, LinkRules, Note, Outcome,
    PageId, PageRef, Queries, Reader, Result, Space, WRITE_TIMEOUT, Writer,
};

const BRANCH: &str = "refs/heads/docs";

#[derive(Clone)]
struct Bare(PathBuf);

impl Bare {
    /// A repository with one empty commit.
    fn new(folder: &Path) -> Self {
        let bare = Self(folder.join("remote.git"));
        bare.git(&["init", "--bare", "--template="]);
        let first = bare.git(&["commit-tree", "-m", "Start", &bare.git(&["mktree"])]);
        bare.git(&["update-ref", BRANCH, &first]);
        bare
    }

    fn git(&self, args: &[&str]) -> String {
        let mut git = Command::new("git");
        git.env("HOME", &self.0).env("GIT_DIR", &self.0);
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(args);
        let output = git.output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    fn store(&self, mirror: PathBuf) -> GitStore {
        let (url, name) = (self.0.display().to_string(), "docs".to_owned());
        let remote =
            Remote { url, name, credential: None, credential_variable: None, ca_file: None };
        GitStore::new(remote, Arc::new(self.clone()), mirror)
    }
}

impl Host for Bare {
    fn naming(&self) -> Arc<dyn Naming> {
        Arc::new(Paths)
    }

    fn link_rules(&self) -> Arc<dyn LinkRules> {
        Arc::new(Paths)
    }

    fn head(&self) -> Result<Option<Head>> {
        Ok(Some(Head { branch: BRANCH.to_owned(), commit: self.git(&["rev-parse", BRANCH]) }))
    }

    fn start_wiki(&self, _: &PageId, _: &str, _: &str) -> Result<Pushed> {
        panic!("the branch exists")
    }

    fn explain_status(&self, status: StatusCode, _: &str) -> Error {
        panic!("{status} from a path")
    }
}

/// A page's id is its path without `.md`, and a link names a page by its id.
struct Paths;

impl Layout for Paths {
    fn page_of(&self, path: &str) -> Option<PageId> {
        PageId::new(path.strip_suffix(".md")?).ok()
    }

    fn files_of(&self, id: &PageId) -> Vec<String> {
        vec![format!("{id}.md")]
    }

    fn syntax(&self, _: &str) -> Syntax {
        Syntax::Markdown
    }

    fn title(&self, id: &PageId, _: &str) -> String {
        id.to_string()
    }
}

impl Naming for Paths {
    fn has_spaces(&self) -> bool {
        true
    }

    fn path_id(&self, path: &str) -> Option<PageId> {
        self.page_of(path)
    }

    fn parse_id(&self, name: &str) -> Result<PageId> {
        Ok(PageId::new(name)?)
    }

    fn loose_ids(&self, _: &str) -> Vec<PageId> {
        Vec::new()
    }

    fn id_for_title(&self, title: &str, space: &Space) -> Result<PageId> {
        self.parse_id(&space.join(title))
    }
}

impl LinkRules for Paths {
    fn page_keys(&self, page: Node<'_>, _: &Metadata) -> Vec<String> {
        vec![page.id.to_string()]
    }

    fn aim(&self, _from: Node<'_>, link: &Link) -> Option<Aim> {
        Some(Aim { keys: vec![link.target.clone()], ..Aim::default() })
    }

    fn spellings(&self, _: Node<'_>, link: &Link, _: &str, to: Destination<'_>) -> Vec<Spelling> {
        let Destination::Page(page) = to else { return Vec::new() };
        let fragment = link.target.find('#').map_or("", |at| &link.target[at..]);
        vec![Spelling::Target(format!("{}{fragment}", page.id))]
    }

    fn title(&self, id: &PageId, _: Option<&str>, _: Option<&str>) -> String {
        id.to_string()
    }
}

fn page(id: &str) -> PageRef {
    PageRef { id: PageId::new(id).unwrap(), title: id.to_owned() }
}

fn is_saved(store: &GitStore, changes: impl IntoIterator<Item = Change>) -> bool {
    let outcome = store.commit(&Commit {
        changes: &ChangeSet::from_iter(changes),
        note: &Note::new("edit", Some("A message"), String::new),
        author: &Author::default(),
        deadline: &Deadline::after(WRITE_TIMEOUT),
    });
    matches!(outcome.unwrap(), Outcome::Saved(_))
}

#[test]
fn changes_to_pages_in_folders_land_together_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let bare = Bare::new(folder.path());
    let [ours, theirs] = ["ours", "theirs"].map(|name| bare.store(folder.path().join(name)));
    let create = |id: &str| Change::Create { page: page(id), text: format!("{id}\n") };
    assert!(is_saved(&ours, [create("guides/a"), create("b")]));
    assert_eq!(ours.list(&Space::new("guides").unwrap()).unwrap(), [page("guides/a")]);

    theirs.refresh().unwrap();
    let read = |id| theirs.read(&page(id).id).unwrap().unwrap();
    let (a, b) = (read("guides/a"), read("b"));
    let rename = Change::Rename { page: a, to: page("ops/a"), text: "all new\n".into() };
    assert!(is_saved(&ours, [Change::Update { page: b.clone(), text: "ours\n".into() }]));
    assert!(!is_saved(&theirs, [rename.clone(), Change::Delete { page: b }]));
    assert!(is_saved(&theirs, [rename]));

    assert_eq!(bare.git(&["ls-tree", "-r", "--name-only", BRANCH]), "b.md\nops/a.md");
    let history = theirs.revisions(&page("ops/a").id, 0, 9).unwrap();
    let moves: Vec<_> = history.into_iter().map(|revision| revision.moved_from).collect();
    assert_eq!(moves, [Some(page("guides/a").id), None]);
}
