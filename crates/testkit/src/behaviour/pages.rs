//! Creating, finding, moving and deleting pages.

use wikismith_markup::Syntax;
use wikismith_markup::edit::Operation::Replace;
use wikismith_wiki::ErrorKind::{AlreadyExists, Forbidden, NotFound, Unsupported};
use wikismith_wiki::read::{self, Search};
use wikismith_wiki::steps::{self, Restore};
use wikismith_wiki::{ExpectedVersion, IssueKind, Provider, Selection, Space, Wiki};

use super::{Calls, Subject, edit, refused};

fn ids(wiki: &Wiki, space: &Space, deleted: bool) -> Vec<String> {
    read::list(wiki, space, deleted, Selection::ALL)
        .unwrap()
        .pages
        .iter()
        .map(|row| row.page.id.to_string())
        .collect()
}

pub fn a_page_is_found_by_id_and_title(subject: &Subject) {
    let title =
        if subject.titles_are_file_names { "Q&A 設計 v1.2" } else { "Q&A: 100% 設計 v1.2?" };
    let id = subject.create(title, "text\n");
    assert_eq!(ids(&subject.wiki(), &subject.space, false), [&*id]);
    let page = subject.wiki().get(&id).unwrap();
    assert!(page.title == title && page.text.ends_with(&subject.as_saved("text\n")), "{page:?}");
    assert_eq!(subject.wiki().get(title).unwrap(), page);
    refused(NotFound, subject.wiki().get("Missing"));
}

pub fn create_never_overwrites(subject: &Subject) {
    let id = subject.create("Diary", "first\n");
    refused(AlreadyExists, subject.wiki().create("Diary", &subject.space, "second\n"));
    assert!(subject.text(&id).ends_with(&subject.as_saved("first\n")));
}

pub fn search_names_the_section(subject: &Subject) {
    let id = subject.create("Zoo", "# Birds\n\nA heron.\n\n# Mammals\n\nAn okapi lives here.\n");
    subject.create("Farm", "Cows.\n");
    let found =
        read::search(&subject.wiki(), &Search { query: "okapi", limit: 10, ..Search::default() })
            .unwrap();
    let [hit] = &found.hits[..] else { panic!("{found:?}") };
    assert_eq!((hit.page.id.as_str(), hit.snippet.as_str()), (&*id, "An okapi lives here."));
    assert_eq!(subject.section_version(&id, &hit.section), subject.section_version(&id, "Mammals"));
}

pub fn history_comes_in_pages(subject: &Subject) {
    let id = subject.create("Notes", "# A\n\n0\n");
    for text in ["1", "2"] {
        let message = format!("Set\n{text}");
        let saved = subject.wiki().save(|draft| {
            draft.set_message(Some(&message));
            let page = draft.open(&id)?;
            steps::edit(draft, &page, &edit("A", Replace { text }, &ExpectedVersion::Latest))
        });
        saved.unwrap();
    }
    let all = read::revisions(&subject.wiki(), &id, 0, 9).unwrap().1;
    let second = read::revisions(&subject.wiki(), &id, 1, 1).unwrap().1;
    assert!(
        all.len() == 3 && all[0].message.starts_with("Set 2") && second == all[1..2],
        "{all:?}"
    );
    assert!(
        read::revision(&subject.wiki(), &id, all[1].revision.as_str())
            .unwrap()
            .text
            .ends_with(&subject.as_saved("\n1\n"))
    );
    refused(NotFound, read::revisions(&subject.wiki(), "Missing", 0, 9));
}

pub fn a_deleted_page_comes_back(subject: &Subject) {
    let id = subject.create("Notes", "text\r\n");
    subject.create("Other", "stays\n");
    let text = subject.text(&id);
    let deleted = subject.wiki().delete(&id, &subject.version(&id)).unwrap().1;
    refused(NotFound, subject.wiki().get(&id));
    if !subject.wiki().capabilities().keeps_deleted {
        refused(Unsupported, subject.wiki().pages().deleted(Space::TOP));
        return;
    }
    assert_eq!(ids(&subject.wiki(), Space::TOP, true), [&*id]);
    let revision = deleted.previous_revision().cloned().unwrap();
    assert!(
        read::revisions(&subject.wiki(), &id, 0, 9)
            .unwrap()
            .1
            .iter()
            .any(|kept| kept.revision == revision)
    );
    let restore = Restore { revision: revision.as_str(), expected_version: None, section: None };
    subject.wiki().save(|draft| steps::restore(draft, &id, &restore)).unwrap();
    assert_eq!(subject.text(&id), text);
    assert!(ids(&subject.wiki(), Space::TOP, true).is_empty());
}

pub fn a_move_repairs_links(subject: &Subject) {
    let id = subject.create("Old", "## Keys\n\ntext\n");
    let extension = subject.link_extension;
    let links_to = |page: &str| match subject.syntax {
        Syntax::XWiki => format!("[[label>>{page}||anchor=HKeys]] and {{{{{{[[{id}]]}}}}}}\n"),
        _ => format!("[label]({page}{extension}#keys) and `[code]({id})`\n"),
    };
    let linking = subject.create("Home page", &links_to(&id));
    let version = subject.version(&id);
    refused(AlreadyExists, subject.wiki().move_page(&id, "Home page", None, &version));
    let [one, _] = ["Stub one", "Stub two"].map(|title| subject.create(title, "to do\n"));
    refused(
        AlreadyExists,
        subject.wiki().move_page(&one, "Stub two", None, &subject.version(&one)),
    );
    let (text, linking_text) = (subject.text(&id), subject.text(&linking));
    let (new, moved) = subject.wiki().move_page(&id, "New", None, &version).unwrap();
    // XWiki saves the move and the new title one after the other.
    let count = if subject.wiki().capabilities().moves == Provider::PageByPage { 3 } else { 2 };
    assert_eq!(read::revisions(&subject.wiki(), new.as_str(), 0, 9).unwrap().1.len(), count);
    if subject.wiki().capabilities().moves == Provider::Store {
        // Such a wiki leaves a redirect, which links to the new name.
        assert_eq!((subject.text(new.as_str()), subject.text(&linking)), (text, linking_text));
        assert_eq!(subject.wiki().links().sources(&new).unwrap()[0].as_str(), id);
        return;
    }
    assert_eq!(
        moved.links_repaired.iter().map(|page| page.as_str()).collect::<Vec<_>>(),
        [&*linking]
    );
    assert!(subject.text(&linking).ends_with(&links_to(new.as_str())));
    refused(NotFound, subject.wiki().get(&id));
    let repeated = subject.wiki().move_page(&id, "New", None, &version);
    if subject.wiki().capabilities().moves == Provider::PageByPage {
        // Its history does not record a move.
        refused(NotFound, repeated);
        return;
    }
    assert_eq!(repeated.unwrap().0, new);
}

pub fn lint_finds_a_broken_link(subject: &Subject) {
    let id = subject.create("Target", "text\n");
    let link = match subject.link_extension {
        "" if !subject.lacks_wiki_links => "[[Target]]".to_owned(),
        extension => format!("[it]({id}{extension})"),
    };
    let linking = subject.create("Source", &format!("See {link}.\n"));
    assert_eq!(read::lint(&subject.wiki(), Space::TOP).unwrap().error_count(), 0);
    assert_eq!(subject.wiki().delete(&id, &subject.version(&id)).unwrap().0[0].as_str(), linking);
    let first = read::lint(&subject.wiki(), Space::TOP).unwrap().issues.remove(0);
    assert_eq!((first.page.as_str(), first.kind), (&*linking, IssueKind::BROKEN_REF));
}

pub fn spaces_hold_pages(subject: &Subject) {
    subject.create("Outside", "okapi\n");
    let team = subject.other_space.clone();
    let created = subject.wiki().create("Inside", &team, "okapi\n");
    if !subject.wiki().capabilities().spaces {
        refused(Unsupported, created);
        return;
    }
    let id = created.unwrap().id;
    assert_eq!(ids(&subject.wiki(), &team, false), [id.as_str()]);
    let found = read::search(
        &subject.wiki(),
        &Search { query: "okapi", space: &team, limit: 10, ..Search::default() },
    )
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
        refused(Forbidden, wiki.apply(id, "A", Replace { text: "x" }, &version));
        refused(Forbidden, wiki.delete(id, &version));
        refused(Forbidden, wiki.create("Another", &subject.space, "x"));
    }
    refused(Forbidden, scoped.get(&secret));
    assert_eq!(ids(&scoped, &subject.space, false), [&*open]);
    assert_eq!(
        read::search(&scoped, &Search { query: "okapi", limit: 10, ..Search::default() })
            .unwrap()
            .hits
            .len(),
        1
    );
}
