//! The behaviour suite on a plain folder and on a vault.

use std::sync::Arc;

use wikismith_flavours::{Flavour, Site};
use wikismith_folder::{FolderStore, Options, Plain};
use wikismith_markup::Syntax;
use wikismith_registry::OnDisk;
use wikismith_testkit::behaviour::Subject;

fn subject(flavour: Flavour) -> Option<Subject> {
    let scratch = tempfile::tempdir().unwrap();
    let home = scratch.path().canonicalize().unwrap();
    let (project, folder) = (home.join("project"), home.join("project/docs"));
    std::fs::create_dir_all(&folder).unwrap();
    let site = Arc::new(
        Site::open(Some(flavour), Arc::new(OnDisk::new(project.clone())), "docs").unwrap(),
    );
    let plain =
        Plain { folder: &folder, project: &project, states: &Ok(home.join("state")), ignore: &[] };
    let store = Arc::new(FolderStore::open_plain(plain, site.clone(), Options::default()).unwrap());
    let backend = wikismith_flavours::backend(site, store.clone(), store, None);
    let mut subject = Subject::new(backend.into(), Syntax::Markdown, scratch);
    subject.titles_are_file_names = flavour == Flavour::Obsidian;
    subject.link_extension = if flavour == Flavour::Obsidian { "" } else { ".md" };
    Some(subject)
}

mod plain {
    wikismith_testkit::behaviour_suite!(super::subject(super::Flavour::GitHub));
}

mod vault {
    wikismith_testkit::behaviour_suite!(super::subject(super::Flavour::Obsidian));
}
