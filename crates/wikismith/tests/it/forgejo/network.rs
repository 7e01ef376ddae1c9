//! Certificates and proxies, for our own requests and for git's.

use serde_json::json;
use wikismith_testkit::tunnel::{SelfSigned, Tunnel};

use super::site::{Site, append, assert_says};

const FUTURE: i32 = 2999;

#[test]
fn a_self_signed_certificate_is_named_as_the_cause_and_trusted_by_ca_file() {
    let Some(site) = Site::quick() else { return };
    for is_authority in [false, true] {
        let certificate = SelfSigned::new("127.0.0.1", is_authority, FUTURE);
        let tunnel = Tunnel::tls(site.repo.gitea().url(), &certificate);
        let mut untrusting = site.serve_with(&[("FORGEJO_URL", &tunnel.url)]);
        let failure = untrusting.fails("unavailable", "get_page", json!({"page_id": "Home"}));
        assert_says(&failure["error"], "certificate");
        assert_says(&failure["hint"], "--ca-file");

        let as_saved = format!("\u{feff}{}", certificate.pem.replace('\n', "\r\n"));
        std::fs::write(site.project.root().join("ca.pem"), as_saved).unwrap();
        let env = [("FORGEJO_URL", &*tunnel.url), ("WIKISMITH_CA_FILE", "ca.pem")];
        append(&mut site.serve_with(&env), "Home", "one", "added").unwrap();
    }
    assert_eq!(site.text("Home.md").matches("added").count(), 2);
}

#[test]
fn ca_file_trusts_no_certificate_that_is_expired_or_of_another_host_or_not_in_it() {
    let Some(site) = Site::quick() else { return };
    for (host, last_year, is_in_file, cause) in [
        ("127.0.0.1", 2001, true, "expired"),
        ("wiki.example.com", FUTURE, true, "not valid for name"),
        ("127.0.0.1", FUTURE, false, "certificate"),
    ] {
        let [served, other] = [(); 2].map(|()| SelfSigned::new(host, true, last_year));
        let tunnel = Tunnel::tls(site.repo.gitea().url(), &served);
        let trusted = if is_in_file { served } else { other };
        std::fs::write(site.project.root().join("ca.pem"), trusted.pem).unwrap();
        let env = [("FORGEJO_URL", &*tunnel.url), ("WIKISMITH_CA_FILE", "ca.pem")];
        let failure =
            site.serve_with(&env).fails("unavailable", "get_wiki_page", site.page("Home"));
        assert_says(&failure["error"], cause);
    }
}

#[test]
fn a_socks_proxy_carries_our_requests_and_gits() {
    let Some(site) = Site::quick() else { return };
    let proxy = Tunnel::socks(site.repo.gitea().url());
    // This port is ours, and answers nothing: only the proxy leads to the server.
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", silent.local_addr().unwrap());
    for variable in ["ALL_PROXY", "HTTP_PROXY"] {
        let env =
            [("FORGEJO_URL", &*url), (variable, &proxy.url), ("NO_PROXY", ""), ("no_proxy", "")];
        append(&mut site.serve_with(&env), "Home", "one", "added").unwrap();
    }
    assert_eq!(site.text("Home.md").matches("added").count(), 2);
}

#[test]
fn plain_http_needs_no_certificates() {
    let Some(site) = Site::quick() else { return };
    let nothing = site.project.home().join("no-certificates").display().to_string();
    let env = [("SSL_CERT_FILE", &*nothing), ("SSL_CERT_DIR", &nothing)];
    append(&mut site.serve_with(&env), "Home", "one", "added").unwrap();
}
