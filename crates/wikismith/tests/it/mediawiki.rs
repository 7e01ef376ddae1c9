//! MediaWiki, on a real one.

mod links;
mod refusals;
mod saves;

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use wikismith_markup::Syntax;
use wikismith_markup::wikitext::Wikitext;
use wikismith_mediawiki::{Config, Login, MediaWikiStore};
use wikismith_testkit::behaviour::Subject;
use wikismith_testkit::gitea::{Fault, Proxy};
use wikismith_testkit::mcp::Client;
use wikismith_testkit::mediawiki::{ADMIN, MediaWiki, PASSWORD};
use wikismith_wiki::Space;

use crate::support::{Project, strings};

const PAGE: &str = "intro\n\n== One ==\n\nfirst\n\nmore\n\n== Two ==\n\nsecond";
const SAVE: &str = "action=edit";

/// A wiki with the page `Home`, and a user of it.
pub struct Site {
    pub wiki: Arc<MediaWiki>,
    pub project: Project,
}

impl Site {
    pub fn new() -> Option<Self> {
        let wiki = Arc::new(MediaWiki::start()?);
        wiki.save("Home", PAGE);
        Some(Self { wiki, project: Project::new() })
    }

    pub fn command(&self) -> Command {
        let mut command = self.project.command();
        command.envs(self.wiki.env());
        command
    }

    pub fn serve_with(&self, env: &[(&str, &str)]) -> Client {
        Client::start(self.command().envs(env.iter().copied()).arg("serve"))
    }

    pub fn serve(&self) -> Client {
        self.serve_with(&[])
    }

    /// A client whose first request with `sign` in its address meets `fault`.
    fn behind(
        &self,
        sign: &'static str,
        fault: impl Fn(&MediaWiki) -> Fault + Send + Sync + 'static,
    ) -> (Client, Proxy) {
        let (wiki, seen) = (Arc::clone(&self.wiki), AtomicUsize::new(0));
        let proxy = Proxy::before(self.wiki.host(), move |_, path| {
            let is_first = path.contains(sign) && seen.fetch_add(1, Ordering::SeqCst) == 0;
            if is_first { fault(&wiki) } else { Fault::None }
        });
        (self.serve_with(&[("MEDIAWIKI_URL", &self.wiki.url_behind(&proxy.url))]), proxy)
    }
}

fn version(client: &mut Client, page: &str) -> Value {
    client.ok("get_page", json!({"page_id": page}))["version"].take()
}

mod behaviour {
    use std::sync::Mutex;

    use super::*;

    fn subject() -> Option<Subject> {
        let wiki = MediaWiki::start()?;
        let (url, host) = (wiki.url_behind(""), wiki.host());
        let planned = Arc::new(Mutex::new(None::<(String, &str, &str)>));
        let due = Arc::clone(&planned);
        let proxy = Proxy::before(host, move |_, path| {
            if let Some((id, old, new)) = due.lock().unwrap().take_if(|_| path.contains(SAVE)) {
                wiki.save(&id, &wiki.text(&id).replace(old, new));
            }
            Fault::None
        });
        let login = Some(Login::Password { user: ADMIN.into(), password: PASSWORD.into() });
        let config =
            Config { url: format!("{}{url}", proxy.url), login, contact: None, ca_file: None };
        let backend = Arc::new(MediaWikiStore::new(config).unwrap()).backend();
        let mut subject =
            Subject::new(Arc::new(backend), Syntax::Wikitext(Wikitext::COMMON), proxy);
        subject.other_space = Space::new("Help").unwrap();
        subject.tidies_white_space = true;
        subject.save_in_between = Some(Box::new(move |id, old, new| {
            *planned.lock().unwrap() = Some((id.to_owned(), old, new))
        }));
        Some(subject)
    }

    wikismith_testkit::behaviour_suite!(subject());
}

#[test]
fn a_title_is_spelled_as_the_wiki_does_and_never_means_another_page() {
    let Some(site) = Site::new() else { return };
    let mut client = site.serve();
    let made = client.ok("create_page", json!({"title": "a_b/c", "space": "help", "content": "x"}));
    assert_eq!(made["page_id"], "Help:A b/c");
    assert_eq!(client.ok("get_page", json!({"page_id": "HELP:a__b/c"}))["content"], "x");
    assert_eq!(client.ok("get_page", json!({"page_id": "Home#One"}))["section"], "One");
    client.fails("invalid_argument", "create_page", json!({"title": "Home#One", "content": "x"}));
    for title in ["Home|Other", "Home&num;One", "Special:Version", "a[b]", "mw:Home"] {
        client.fails("invalid_argument", "get_page", json!({"page_id": title}));
        client.fails("invalid_argument", "create_page", json!({"title": title, "content": "x"}));
    }
    let failure = client.fails("not_found", "list_pages", json!({"space": "Nowhere"}));
    assert!(failure["hint"].as_str().unwrap().contains("Help"));
    assert_eq!(site.wiki.revisions("Home").len(), 1);
}

#[test]
fn a_move_keeps_its_namespace_leaves_a_redirect_and_can_be_moved_back() {
    let Some(site) = Site::new() else { return };
    site.wiki.save("Help:Old/Part", "text");
    let mut client = site.serve();
    for (from, title) in [("Help:Old/Part", "New"), ("Help:New", "Old/Part")] {
        let expected = version(&mut client, from);
        let request = json!({"page_id": from, "new_title": title, "expected_version": expected});
        let moved = client.ok("move_page", request);
        assert_eq!(moved["page_id"], format!("Help:{title}"));
        assert_eq!(moved["version"], version(&mut client, &format!("Help:{title}")));
        assert_eq!(site.wiki.text(from), format!("#REDIRECT [[Help:{title}]]"));
    }
    let edited = crate::forgejo::append(&mut client, "Help:New", "(top)", "unseen").unwrap();
    assert!(edited["notice"].as_str().unwrap().contains("redirect"), "{edited}");
    assert_eq!(site.wiki.text("Help:Old/Part"), "text");
}

#[test]
fn lint_says_when_a_report_is_not_current() {
    let Some(site) = Site::new() else { return };
    site.wiki.save("Links", "[[Missing]] [[Home]]");
    site.wiki.save("Detour", "#REDIRECT [[Gone]]");
    let errors = site.serve().ok("lint_pages", json!({"severity": "error"}));
    assert_eq!(strings(&errors["issues"], "/page"), ["Detour", "Links"]);
    site.wiki.configure("$wgMiserMode = true;");
    let report = site.serve().ok("lint_pages", json!({}));
    assert!(strings(&report["issues"], "/type").contains(&"partial-report"), "{report}");
}

#[test]
fn only_pages_holds_however_a_title_is_spelled() {
    let Some(site) = Site::new() else { return };
    site.wiki.save("Help:Open", "first [[Home]]");
    let mut client = site.serve_with(&[("WIKISMITH_ONLY_PAGES", "mediawiki:Help:*")]);
    assert_eq!(strings(&client.ok("list_pages", json!({}))["pages"], "/page_id"), ["Help:Open"]);
    let hits = client.ok("search_pages", json!({"query": "first"}));
    assert_eq!(strings(&hits["results"], "/page_id"), ["Help:Open"]);
    client.fails("forbidden", "get_page", json!({"page_id": ":home"}));
    let hidden = site.wiki.revisions("Home")[0]["revid"].to_string();
    client.fails("not_found", "get_page", json!({"page_id": "Help:Open", "revision": hidden}));
}

#[test]
fn the_wikis_own_tags_hide_headings() {
    let Some(site) = Site::new() else { return };
    site.wiki.save("Verse", "<poem>\n== A ==\n</poem>\n== B ==");
    for (settings, anchors) in [("", &["A", "B"][..]), ("wfLoadExtension('Poem');", &["B"])] {
        site.wiki.configure(settings);
        let page = site.serve().ok("get_page", json!({"page_id": "Verse"}));
        assert_eq!(strings(&page["sections"], "/anchor")[1..], *anchors);
    }
}

#[test]
fn the_wikis_recent_changes_are_listed_and_a_delete_is_undone() {
    let Some(site) = Site::new() else { return };
    site.wiki.save("Help:A", "[[Home]]");
    let mut client = site.serve();
    let read = client.ok("get_page", json!({"page_id": "Home", "backlinks": true}));
    assert_eq!(strings(&read["backlinks"], "/page_id"), ["Help:A"]);
    let deleted =
        client.ok("delete_page", json!({"page_id": "Home", "expected_version": read["version"]}));
    let listed = client.ok("list_changes", json!({}));
    assert_eq!(listed["changes"][0]["change"], deleted["change"]);
    let in_help = client.ok("list_changes", json!({"space": "Help"}));
    assert_eq!(strings(&in_help["changes"], "/pages/0"), ["Help:A"]);
    client.ok("undo_changes", json!({"changes": [deleted["change"]]}));
    assert_eq!(site.wiki.text("Home"), PAGE);
}
