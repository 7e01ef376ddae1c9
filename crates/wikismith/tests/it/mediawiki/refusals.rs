//! Logins, filters and limits: each refusal gets a true answer, and nothing is saved anonymously.

use serde_json::json;
use wikismith_testkit::gitea::Fault;
use wikismith_testkit::mcp::Client;
use wikismith_testkit::mediawiki::{EDITOR, PASSWORD};

use super::{PAGE, SAVE, Site};
use crate::forgejo::{append, assert_says};
use crate::support::run;

#[track_caller]
fn assert_refused(site: &Site, client: &mut Client, kind: &str, cause: &str) {
    let before = site.wiki.revisions("Home");
    let failure = append(client, "Home", "One", "added").unwrap_err();
    assert_eq!(failure["kind"], kind, "{failure}");
    assert_says(&failure["error"], cause);
    assert_eq!(site.wiki.revisions("Home"), before);
}

pub(super) fn as_editor(site: &Site) -> Client {
    site.serve_with(&[("MEDIAWIKI_USER", EDITOR)])
}

#[test]
fn a_session_that_lapses_just_before_the_save_is_renewed() {
    let Some(site) = Site::new() else { return };
    let (mut client, _proxy) = site.behind(SAVE, |wiki| {
        wiki.configure("$wgCookiePrefix = 'renamed';");
        Fault::None
    });
    append(&mut client, "Home", "One", "added").unwrap();
    let page = client.ok("page_history", json!({"page_id": "Home"}));
    assert_eq!(crate::support::strings(&page["revisions"], "/author"), ["Admin", "Admin"]);
}

#[test]
fn without_an_accepted_login_nothing_is_saved() {
    let Some(site) = Site::new() else { return };
    let wrong = "ffffffffffffffffffffffffffffffff";
    let mut client = site.serve_with(&[("MEDIAWIKI_PASSWORD", wrong)]);
    // A sixth attempt would lock the login, and the right password would then fail too.
    for _ in 0..7 {
        let failure = client.fails("unauthorized", "get_page", json!({"page_id": "Home"}));
        assert!(!failure.to_string().contains(wrong));
    }
    site.serve().ok("get_page", json!({"page_id": "Home"}));

    let no_password = [("MEDIAWIKI_USER", ""), ("MEDIAWIKI_PASSWORD", "")];
    assert_refused(&site, &mut site.serve_with(&no_password), "unauthorized", "only be read");
    let ignored_token = [&no_password[..], &[("MEDIAWIKI_TOKEN", "secret-token")]].concat();
    let create = json!({"title": "New", "content": "x"});
    site.serve_with(&ignored_token).fails("unauthorized", "create_page", create);
    assert!(site.wiki.revisions("New").is_empty());
}

#[test]
fn the_password_is_in_no_address_log_or_file() {
    let Some(site) = Site::new() else { return };
    let proxy = wikismith_testkit::gitea::Proxy::before(site.wiki.host(), |_, path| {
        assert!(!path.contains(PASSWORD));
        Fault::None
    });
    let mut command = site.command();
    command.env("MEDIAWIKI_URL", site.wiki.url_behind(&proxy.url) + "/api.php");
    let output = run(command.args(["--audit-log", "audit", "doctor", "--try-writing"]), b"");
    assert!(output.code == 0 && output.stdout.contains("MediaWiki 1."), "{output:?}");
    let files = [site.project.files(), crate::support::files_in(&site.project.home())];
    let texts =
        files.iter().flatten().map(|(_, bytes)| String::from_utf8_lossy(bytes).into_owned());
    let all: String = texts.chain([output.stdout, output.stderr]).collect();
    assert!(all.contains("create_page") && !all.contains(PASSWORD), "{all}");
}

#[test]
fn a_captcha_a_protection_and_a_read_only_wiki_are_named() {
    let Some(site) = Site::new() else { return };
    let mut client = as_editor(&site);
    site.wiki.configure("wfLoadExtension('ConfirmEdit'); $wgCaptchaTriggers['edit'] = true;");
    assert_refused(&site, &mut client, "forbidden", "CAPTCHA");
    site.wiki.configure("$wgReadOnly = 'Back at noon';");
    assert_refused(&site, &mut client, "locked", "read-only");
    site.wiki.configure("");
    site.wiki.maintain("protect", &["--user", "Admin", "Home"]);
    assert_refused(&site, &mut client, "forbidden", "protected");
}

#[test]
fn an_abuse_filters_warning_is_passed_on_and_not_overridden() {
    let Some(site) = Site::new() else { return };
    site.wiki.configure("wfLoadExtension('AbuseFilter');");
    site.wiki.maintain("update", &["--quick", "--skip-external-dependencies"]);
    // Newer versions name a filter's author by an actor.
    let has_actors = site
        .wiki
        .maintain("sql", &["--query", "SELECT sql FROM sqlite_master WHERE name = 'abuse_filter'"])
        .contains("af_actor");
    let (columns, author) =
        if has_actors { ("af_actor", "1") } else { ("af_user, af_user_text", "1, 'Admin'") };
    let filter = &format!(
        "INSERT INTO abuse_filter (af_id, af_pattern, {columns}, af_timestamp, af_enabled, \
         af_public_comments, af_actions) VALUES (1, 'added_lines contains \"added\"', {author}, \
         '20200101000000', 1, 'No additions', 'warn')"
    );
    let action = "INSERT INTO abuse_filter_action VALUES (1, 'warn', 'abusefilter-warning')";
    for statement in [filter.as_str(), action] {
        site.wiki.maintain("sql", &["--query", statement]);
    }
    assert_refused(&site, &mut as_editor(&site), "forbidden", "No additions");
}

#[test]
fn a_wiki_that_asks_to_wait_is_waited_for_and_a_rate_limit_is_reported() {
    let Some(site) = Site::new() else { return };
    let (mut client, _proxy) = site.behind(SAVE, |_| Fault::Answer(429, String::new()));
    append(&mut client, "Home", "Two", "once").unwrap();
    assert_eq!(site.wiki.text("Home"), format!("{PAGE}\n\nonce"));

    // The lag is gone once it has been asked for.
    site.wiki.configure(
        "$wgHooks['ApiMaxLagInfo'][] = function (&$info) use ($folder) {
            if (!is_file(\"$folder/asked\")) { touch(\"$folder/asked\"); $info['lag'] = 9; }
        };",
    );
    let mut client = as_editor(&site);
    append(&mut client, "Home", "Two", "after the lag").unwrap();
    site.wiki.configure("$wgMainCacheType = CACHE_DB; $wgRateLimits['edit']['user'] = [2, 3600];");
    append(&mut client, "Home", "Two", "within the limit").unwrap();
    // Newer versions count each edit twice.
    if let Err(refusal) = append(&mut client, "Home", "Two", "at the limit") {
        assert_eq!(refusal["kind"], "rate_limited");
    }
    assert_refused(&site, &mut client, "rate_limited", "ratelimited");
}

#[test]
fn script_and_interface_pages_are_refused() {
    let Some(site) = Site::new() else { return };
    let mut client = site.serve();
    for title in ["MediaWiki:Sidebar", "mediawiki:Common.js", "User:Admin/common.css"] {
        client.fails("unsafe_edit", "create_page", json!({"title": title, "content": "x"}));
        let expected = super::version(&mut client, "Home");
        let request = json!({"page_id": "Home", "new_title": title, "expected_version": expected});
        client.fails("unsafe_edit", "move_page", request);
    }
    client.ok("create_page", json!({"title": "Node.js", "content": "x"}));
}
