//! Creating, finding, moving and deleting pages.

use wikismith_markup::edit::Operation::Replace;
use wikismith_wiki::ErrorKind::{AlreadyExists, Forbidden, NotFound, Unsupported};
use wikismith_wiki::{ExpectedVersion, IssueKind, Provider, Restore, Search, Space, Wiki};

use super::{Subject, edit, refused};

fn ids(wiki: &Wiki, space: &Space, deleted: bool) -> Vec<String> {
    wiki.list(space, deleted).unwrap().iter().map(|page| page.id.to_string()).collect()
}

pub fn a_page_is_found_by_id_and_title(subject: &Subject) {
    let title =
        if subject.titles_are_file_names { "Q&A 設計 v1.2" } else { "Q&A: 100% 設計 v1.2?" };
    let id = subject.create(title, "text\n");
    assert_eq!(ids(&subject.wiki, &subject.space, false), [&*id]);
    let page = subject.wiki.get(&id).unwrap();
    assert!(page.title == title && page.text.ends_with(&subject.as_saved("text\n")), "{page:?}");
    assert_eq!(subject.wiki.get(title).unwrap(), page);
    refused(NotFound, subject.wiki.get("Missing"));
}

pub fn create_never_overwrites(subject: &Subject) {
    let id = subject.create("Diary", "first\n");
    refused(AlreadyExists, subject.wiki.create("Diary", &subject.space, "second\n", None));
    assert!(subject.text(&id).ends_with(&subject.as_saved("first\n")));
}

pub fn search_names_the_section(subject: &Subject) {
    let id = subject.create("Zoo", "# Birds\n\nA heron.\n\n# Mammals\n\nAn okapi lives here.\n");
    subject.create("Farm", "Cows.\n");
    let found =
        subject.wiki.search(&Search { query: "okapi", limit: 10, ..Search::default() }).unwrap();
    let [hit] = &found.hits[..] else { panic!("{found:?}") };
    assert_eq!((hit.page.id.as_str(), hit.snippet.as_str()), (&*id, "An okapi lives here."));
    assert_eq!(subject.section_version(&id, &hit.section), subject.section_version(&id, "Mammals"));
}

pub fn history_comes_in_pages(subject: &Subject) {
    let id = subject.create("Notes", "# A\n\n0\n");
    for text in ["1", "2"] {
        let message = format!("Set\n{text}");
        subject
            .wiki
            .apply_edit(&id, &edit("A", Replace { text }, &subject.version(&id)), Some(&message))
            .unwrap();
    }
    let (all, second) =
        (subject.wiki.history(&id, 0, 9).unwrap().1, subject.wiki.history(&id, 1, 1).unwrap().1);
    assert!(
        all.len() == 3 && all[0].message.starts_with("Set 2") && second == all[1..2],
        "{all:?}"
    );
    assert!(
        subject
            .wiki
            .get_revision(&id, all[1].revision.as_str())
            .unwrap()
            .text
            .ends_with(&subject.as_saved("\n1\n"))
    );
    refused(NotFound, subject.wiki.history("Missing", 0, 9));
}

pub fn a_deleted_page_comes_back(subject: &Subject) {
    let id = subject.create("Notes", "text\r\n");
    subject.create("Other", "stays\n");
    let text = subject.text(&id);
    let deleted = subject.wiki.delete(&id, &subject.version(&id).as_str().into(), None).unwrap();
    refused(NotFound, subject.wiki.get(&id));
    if !subject.wiki.capabilities().keeps_deleted {
        refused(Unsupported, subject.wiki.list(Space::TOP, true));
        return;
    }
    assert_eq!(ids(&subject.wiki, Space::TOP, true), [&*id]);
    let revision = deleted.previous_revision.unwrap();
    assert!(
        subject.wiki.history(&id, 0, 9).unwrap().1.iter().any(|kept| kept.revision == revision)
    );
    let restore = Restore {
        revision: revision.as_str(),
        expected_version: None,
        section: None,
        dry_run: false,
        message: None,
    };
    subject.wiki.restore(&id, &restore).unwrap();
    assert_eq!(subject.text(&id), text);
    assert!(ids(&subject.wiki, Space::TOP, true).is_empty());
}

pub fn a_move_repairs_links(subject: &Subject) {
    let id = subject.create("Old", "# Keys\n\ntext\n");
    let extension = subject.link_extension;
    let linking =
        subject.create("Home page", &format!("[label]({id}{extension}#keys) and `[code]({id})`\n"));
    let version = ExpectedVersion::from(&*subject.version(&id));
    if subject.wiki.capabilities().moves == Provider::Nobody {
        refused(Unsupported, subject.wiki.move_page(&id, "New", None, &version));
        return;
    }
    refused(AlreadyExists, subject.wiki.move_page(&id, "Home page", None, &version));
    let [one, _] = ["Stub one", "Stub two"].map(|title| subject.create(title, "to do\n"));
    refused(
        AlreadyExists,
        subject.wiki.move_page(&one, "Stub two", None, &subject.version(&one).as_str().into()),
    );
    let (text, linking_text) = (subject.text(&id), subject.text(&linking));
    let moved = subject.wiki.move_page(&id, "New", None, &version).unwrap();
    assert_eq!(subject.wiki.history(moved.id.as_str(), 0, 9).unwrap().1.len(), 2);
    if subject.wiki.capabilities().moves == Provider::Store {
        // Such a wiki leaves a redirect, which links to the new name.
        assert_eq!((subject.text(moved.id.as_str()), subject.text(&linking)), (text, linking_text));
        assert_eq!(subject.wiki.backlinks(&moved.id).unwrap()[0].as_str(), id);
        return;
    }
    assert_eq!(
        moved.links_repaired.iter().map(|page| page.as_str()).collect::<Vec<_>>(),
        [&*linking]
    );
    assert!(
        subject
            .text(&linking)
            .ends_with(&format!("[label]({}{extension}#keys) and `[code]({id})`\n", moved.id))
    );
    refused(NotFound, subject.wiki.get(&id));
    assert_eq!(subject.wiki.move_page(&id, "New", None, &version).unwrap().id, moved.id);
}

pub fn lint_finds_a_broken_link(subject: &Subject) {
    let id = subject.create("Target", "text\n");
    let link = match subject.link_extension {
        "" if !subject.lacks_wiki_links => "[[Target]]".to_owned(),
        extension => format!("[it]({id}{extension})"),
    };
    let linking = subject.create("Source", &format!("See {link}.\n"));
    if subject.wiki.capabilities().lint == Provider::Nobody {
        refused(Unsupported, subject.wiki.lint(Space::TOP));
        return;
    }
    assert_eq!(subject.wiki.lint(Space::TOP).unwrap().error_count(), 0);
    assert_eq!(
        subject.wiki.delete(&id, &ExpectedVersion::Latest, None).unwrap().broken_links[0].as_str(),
        linking
    );
    let first = subject.wiki.lint(Space::TOP).unwrap().issues.remove(0);
    assert_eq!((first.page.as_str(), first.kind), (&*linking, IssueKind::BROKEN_REF));
}

pub fn spaces_hold_pages(subject: &Subject) {
    subject.create("Outside", "okapi\n");
    let team = subject.other_space.clone();
    let created = subject.wiki.create("Inside", &team, "okapi\n", None);
    if !subject.wiki.capabilities().spaces {
        refused(Unsupported, created);
        return;
    }
    let id = created.unwrap().id;
    assert_eq!(ids(&subject.wiki, &team, false), [id.as_str()]);
    let found = subject
        .wiki
        .search(&Search { query: "okapi", space: &team, limit: 10, ..Search::default() })
        .unwrap();
    assert_eq!(found.hits.iter().map(|hit| &hit.page.id).collect::<Vec<_>>(), [&id]);
}

pub fn access_is_enforced(subject: &Subject) {
    let (open, secret) =
        (subject.create("Open", "# A\n\nokapi\n"), subject.create("Secret", "# A\n\nokapi\n"));
    let reader = subject.with_access(true, &[]);
    let scoped = subject.with_access(false, &[format!("Test:{open}")]);
    for (wiki, id) in [(&reader, &open), (&scoped, &secret)] {
        let version = subject.version(id);
        refused(Forbidden, wiki.apply_edit(id, &edit("A", Replace { text: "x" }, &version), None));
        refused(Forbidden, wiki.delete(id, &version.as_str().into(), None));
        refused(Forbidden, wiki.create("Another", &subject.space, "x", None));
    }
    refused(Forbidden, scoped.get(&secret));
    assert_eq!(ids(&scoped, &subject.space, false), [&*open]);
    assert_eq!(
        scoped
            .search(&Search { query: "okapi", limit: 10, ..Search::default() })
            .unwrap()
            .hits
            .len(),
        1
    );
}
