//! `wikismith doctor --try-writing`: the life of one page on the user's own wiki, through the same
//! operations that an agent calls. It is the test for servers that we cannot run.

use std::time::{Duration, SystemTime};

use wikismith_reply::Budget;
use wikismith_settings::Settings;
use wikismith_tools::edit::EditOptions;
use wikismith_tools::pages::{
    ApplyEdit, CreatePage, DeletePage, GetPage, ListPages, PageEdited, RestorePage, SearchPages,
    SectionEdit, Within,
};
use wikismith_tools::read::{Part, View};
use wikismith_tools::{Address, App, Client, Operation, Toolset, WriteReply};
use wikismith_wiki::{
    Attempt, Deadline, Error, ErrorKind, PageId, Pause, Result, Version, Written, digest,
};

use super::report::{OK, Report};

const OLD_WORDS: &str = "first words";
const NEW_WORDS: &str = "new words, é and 語";
/// How long a server's search index may lag behind a save.
const INDEX_LAG: Duration = Duration::from_secs(60);
const INDEX_PAUSE: Pause =
    Pause::Doubling { first: Duration::from_millis(200), longest: Duration::from_secs(3) };

struct Trial<'a> {
    app: &'a App,
    client: Client,
    space: Option<String>,
    /// It holds the characters that servers and proxies most often get wrong.
    title: String,
    /// A word that no other page has.
    mark: String,
}

/// The page at one moment.
struct Snapshot {
    id: PageId,
    title: String,
    version: Version,
    text: String,
}

pub fn run(settings: Settings, space: Option<String>) -> Result<Report> {
    settings.access.check_writable()?;
    if settings.require_approval {
        return Err(Error::needs_approval());
    }
    let app = App::new(settings)?;
    let unique = digest(format!("{:?} {}", SystemTime::now(), std::process::id()));
    let trial = Trial {
        app: &app,
        client: Client { budget: Budget::UNBOUNDED, ..app.local_client("doctor") },
        space,
        title: format!("Wikismith test {} v1.2? C++ Q&A 100% 語", &unique[..8]),
        mark: format!("wikismith{unique}"),
    };
    let mut report = Report::default();
    trial.all_steps(&mut report);
    app.close();
    Ok(report)
}

impl Trial<'_> {
    fn all_steps(&self, report: &mut Report) {
        let name = self.app.wikis.default_name();
        let subject = &format!("Wiki {name}");
        let here = || format!("this machine, with Wikismith {}", env!("CARGO_PKG_VERSION"));
        let server = self.app.wikis.server(name);
        let server = server.map(|server| format!("It is on {}", server.unwrap_or_else(here)));
        if !report.check(subject, server) {
            return;
        }
        let mut step = |step: &str, result: Result<String>| match result {
            Ok(text) => report.say(subject, OK, format!("{step}: {text}")),
            Err(error) => report.problem(subject, format!("{step}: {error}"), error.hint),
        };
        let id = match self.create() {
            Ok(id) => id,
            Err(error) => {
                // Such a page is known only by its title, which the index may not have yet.
                let may_exist = error.written != Written::Nothing;
                let hint = format!("If there is a page {:?} now, delete it.", self.title);
                return step("create", Err(if may_exist { error.with_hint(hint) } else { error }));
            }
        };
        match self.read_new_page(&id) {
            Err(error) => step("create", Err(error)),
            Ok(original) => {
                step("create", Ok(format!("{id} reads back as it was sent")));
                let lags = self.app.is_remote(Toolset::Pages, &Address::default());
                let index = Deadline::after(if lags { INDEX_LAG } else { Duration::ZERO });
                step("list", wait_until_found(&index, || self.is_listed(&id)));
                step("search", wait_until_found(&index, || self.is_found(&id)));
                match self.edit(&original) {
                    Err(error) => step("edit", Err(error)),
                    Ok(edited) => {
                        step("edit", Ok("only the words named have changed".to_owned()));
                        step("conflict", self.meet_conflict(&original));
                        step("restore", self.restore(&original, &edited));
                    }
                }
            }
        }
        let left = format!("Delete the page {id} in the wiki itself.");
        step(
            "delete",
            self.delete(&id).map_err(|error| {
                let hint = format!("{left} {}", error.hint);
                error.with_hint(hint)
            }),
        );
    }

    fn create(&self) -> Result<PageId> {
        let created = self.call(CreatePage {
            page_id: None,
            title: self.title.clone(),
            content: self.content(),
            space: self.space.clone(),
            message: None,
        });
        Ok(created?.keys.page_id)
    }

    /// It means the same in every syntax.
    fn content(&self) -> String {
        format!("This test page, {}, may be deleted.\n\nIt has {OLD_WORDS} in it.", self.mark)
    }

    fn read_new_page(&self, id: &PageId) -> Result<Snapshot> {
        let page = self.read(id)?;
        expect(page.title == self.title, &format!("the title reads back as {:?}", page.title))?;
        expect(page.text.contains(&self.content()), "the text does not read back as it was sent")?;
        Ok(page)
    }

    fn is_listed(&self, id: &PageId) -> Result<bool> {
        let list = self.call(ListPages { within: self.within(), ..ListPages::default() })?;
        Ok(list.pages.iter().any(|page| page.page.id == *id))
    }

    fn is_found(&self, id: &PageId) -> Result<bool> {
        let (query, within) = (self.mark.clone(), self.within());
        let hits = self.call(SearchPages { query, within, ..SearchPages::default() })?;
        Ok(hits.results.iter().any(|hit| hit.page_id == *id))
    }

    fn edit(&self, original: &Snapshot) -> Result<WriteReply<PageEdited>> {
        let edited = self.replace(original, OLD_WORDS, NEW_WORDS)?;
        let wanted = original.text.replace(OLD_WORDS, NEW_WORDS);
        expect(
            self.read(&original.id)?.text == wanted,
            "the page is not as the edit should leave it",
        )?;
        Ok(edited)
    }

    fn meet_conflict(&self, stale: &Snapshot) -> Result<String> {
        let before = self.read(&stale.id)?;
        match self.replace(stale, NEW_WORDS, "lost words") {
            Err(error) if error.kind != ErrorKind::VersionConflict => return Err(error),
            outcome => expect(outcome.is_err(), "an edit of an old version was taken")?,
        }
        expect(self.read(&stale.id)?.text == before.text, "a refused edit changed the page")?;
        Ok("an edit of an old version is refused".to_owned())
    }

    fn restore(&self, original: &Snapshot, edited: &WriteReply<PageEdited>) -> Result<String> {
        let revision = edited.shared.previous_revision.as_ref();
        let revision =
            revision.ok_or_else(|| failure("the edit named no revision to go back to"))?;
        self.call(RestorePage {
            page_id: original.id.to_string(),
            revision: revision.to_string(),
            expected_version: Some(self.read(&original.id)?.version.as_str().into()),
            section_anchor: None,
            dry_run: false,
        })?;
        expect(self.read(&original.id)?.text == original.text, "the old text did not come back")?;
        Ok("the first text is back".to_owned())
    }

    fn delete(&self, id: &PageId) -> Result<String> {
        let expected_version = Some(self.read(id)?.version.as_str().into());
        self.call(DeletePage {
            merge_into: None,
            dry_run: false,
            page_id: id.to_string(),
            expected_version,
        })?;
        match self.read(id) {
            Err(error) if error.kind == ErrorKind::NotFound => Ok("the page is gone".to_owned()),
            outcome => outcome.and(Err(failure("the page is still there"))),
        }
    }

    /// Replaces text in whichever section has it, expecting the page to be as in `page`.
    fn replace(&self, page: &Snapshot, old: &str, new: &str) -> Result<WriteReply<PageEdited>> {
        let (page_id, view) =
            (page.id.to_string(), View { find: Some(old.into()), ..View::default() });
        let section_anchor =
            match self.call(GetPage { page_id: page_id.clone(), view, backlinks: false })?.part {
                Part::Matches { matches, .. } if !matches.is_empty() => matches[0].section.clone(),
                _ => return Err(failure("the text to replace was not found")),
            };
        let options = EditOptions { old_text: Some(old.into()), ..EditOptions::default() };
        self.call(ApplyEdit {
            edit: SectionEdit { page_id, section_anchor, new_text: Some(new.into()), options },
            expected_version: Some(page.version.as_str().into()),
            message: None,
        })
    }

    fn read(&self, id: &PageId) -> Result<Snapshot> {
        let reading = self.call(GetPage { page_id: id.to_string(), ..GetPage::default() })?;
        let Part::Page { content, .. } = reading.part else {
            return Err(failure("the page came without its text"));
        };
        let (about, version) = (reading.head.about, reading.head.version);
        Ok(Snapshot { id: about.page_id, title: about.title, version, text: content.content.0 })
    }

    fn within(&self) -> Within {
        Within { space: self.space.clone() }
    }

    fn call<O: Operation>(&self, request: O) -> Result<O::Reply> {
        self.app.run(&self.client, &Address::default(), request)
    }
}

fn wait_until_found(deadline: &Deadline, has_page: impl Fn() -> Result<bool>) -> Result<String> {
    let found = deadline.retry(INDEX_PAUSE, || Ok(Attempt::from(has_page()?.then_some(()))))?;
    let hint = "The wiki's search index may be far behind. Ask its operator, then try again.";
    found.ok_or_else(|| failure("the new page is missing").with_hint(hint))?;
    Ok("it has the new page".to_owned())
}

fn expect(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(failure(otherwise)) }
}

fn failure(what: &str) -> Error {
    let hint =
        "Do not trust Wikismith with this wiki yet. Please report this, with the lines above.";
    Error::new(ErrorKind::Internal, what, hint)
}
