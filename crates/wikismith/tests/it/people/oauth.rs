//! Access tokens of a stand-in issuer. `scripts/test-review` signs in at a real one.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};
use wikismith_testkit::http::{Response, Served};
use wikismith_testkit::issuer::{Issuer, PUBLIC_URL, SigningKey, now};

use super::{add_token, audit_lines, list_tools, new_page, serve, try_to_write};
use crate::support::{Project, run, strings};

fn start(flags: &[&str]) -> (Project, Issuer, Served) {
    let (project, issuer) = (Project::new(), Issuer::start());
    let served = serve(&project, &[&issuer.flags(), flags].concat());
    (project, issuer, served)
}

fn challenge(answer: &Response) -> (u16, &str) {
    (answer.status().as_u16(), answer.headers()["www-authenticate"].to_str().unwrap())
}

#[test]
fn a_refusal_leads_to_the_metadata_and_that_to_the_issuer() {
    let (_project, issuer, served) = start(&[]);
    let (path, scopes) =
        ("/.well-known/oauth-protected-resource", "wiki:read wiki:propose wiki:write");
    assert_eq!(
        challenge(&served.request("tools/list", &json!({})).send().unwrap()),
        (401, &*format!("Bearer resource_metadata=\"{PUBLIC_URL}{path}/mcp\", scope=\"{scopes}\""))
    );
    for ending in ["", "/mcp"] {
        let metadata: Value = served
            .http
            .get(format!("{}{path}{ending}", served.origin()))
            .send()
            .unwrap()
            .json()
            .unwrap();
        assert_eq!(metadata["resource"], format!("{PUBLIC_URL}/mcp"));
        assert_eq!(metadata["authorization_servers"], json!([issuer.url]));
        assert_eq!(strings(&metadata["scopes_supported"], "").join(" "), scopes);
    }
    // The public URL's host is one of the server's names, and a token counts only in the header.
    let token = issuer.token(&json!({}));
    let request = || served.request("tools/list", &json!({})).header("host", "wiki.example.com");
    assert_eq!(request().bearer_auth(&token).send().unwrap().status(), 200);
    assert_eq!(request().query(&[("access_token", &token)]).send().unwrap().status(), 401);
}

#[test]
fn a_token_with_any_fault_writes_nothing() {
    let (project, issuer, served) = start(&[]);
    let (good, claims, own_key) =
        (issuer.token(&json!({})), issuer.claims(&json!({})), issuer.state().keys[0].clone());
    let part = |value: &Value| BASE64_URL_SAFE_NO_PAD.encode(value.to_string());
    let (signed, signature) = good.rsplit_once('.').unwrap();
    let with_header = |header| format!("{}.{}.{signature}", part(&header), part(&claims));
    let as_bob = part(&issuer.claims(&json!({"preferred_username": "bob"})));
    for (token, cause) in [
        (format!("{}.{}.", part(&json!({"alg": "none"})), part(&claims)), "no signed JWT"),
        (format!("{signed}."), "signature"),
        (format!("{}.{as_bob}.{signature}", good.split('.').next().unwrap()), "signature"),
        (own_key.sign_with_hmac(&claims), "algorithm"),
        (with_header(json!({"alg": "RS256", "kid": "first"})), "algorithm"),
        (with_header(json!({"alg": "ES384", "kid": "first"})), "algorithm"),
        (SigningKey::new("first").sign(&claims), "signature"),
        (SigningKey::new("other").sign(&claims), "No key"),
        (issuer.token(&json!({"iss": "https://other.example.com"})), "another issuer"),
        (issuer.token(&json!({"aud": PUBLIC_URL})), "audience"),
        (issuer.token(&json!({"aud": ["https://other.example.com/mcp"]})), "audience"),
        (issuer.token(&json!({"aud": null})), "lacks"),
        (issuer.token(&json!({"iss": null})), "lacks"),
        (issuer.token(&json!({"exp": null})), "lacks"),
        (issuer.token(&json!({"exp": now() - 10})), "expired"),
        (issuer.token(&json!({"nbf": now() + 600})), "not valid yet"),
        (issuer.token(&json!({"iat": now() + 600})), "not valid yet"),
        (issuer.token(&json!({"cnf": {"jkt": "x"}})), "bound"),
        (issuer.token(&json!({"preferred_username": null, "sub": " "})), "nobody"),
        (add_token(&project, &["ann", "--role", "review"]), "review page"),
    ] {
        let answer = try_to_write(&served, &token);
        let (status, asked) = challenge(&answer);
        assert!(
            status == 401 && asked.contains("invalid_token") && asked.contains(cause),
            "{cause}: {asked}"
        );
    }
    assert!(project.files().is_empty());
    served.call_as(&good, "create_page", new_page("New")).unwrap();
}

#[test]
fn a_token_that_was_accepted_is_refused_once_it_has_expired() {
    let (_project, issuer, served) = start(&[]);
    assert_eq!(list_tools(&served, &issuer.token(&json!({}))).status(), 200);
    let token = issuer.token(&json!({"exp": now() + 2}));
    assert_eq!(list_tools(&served, &token).status(), 200);
    std::thread::sleep(std::time::Duration::from_secs(9));
    assert_eq!(list_tools(&served, &token).status(), 401);
}

#[test]
fn scopes_give_roles_and_too_few_get_a_403() {
    let (project, issuer, served) = start(&["--audit-log", "audit"]);
    let reader = issuer.token(&json!({"scope": "wiki:read"}));
    served.call_as(&reader, "list_pages", json!({})).unwrap();
    let none = issuer.token(&json!({"scope": "openid wiki:writer wiki:review"}));
    for answer in [try_to_write(&served, &reader), list_tools(&served, &none)] {
        let (status, asked) = challenge(&answer);
        let parts = ["error=\"insufficient_scope\"", "resource_metadata=", "wiki:write"];
        assert!(status == 403 && parts.iter().all(|part| asked.contains(part)), "{asked}");
    }
    let proposer = issuer.token(&json!({"scope": null, "scp": ["wiki:read", "wiki:propose"]}));
    assert_eq!(served.call_as(&proposer, "create_page", new_page("New")).unwrap()["pending"], true);
    assert_eq!(project.files().len(), 1, "only the audit log");
    let lines = audit_lines(&project);
    assert_eq!(
        (strings(&lines, "/outcome"), strings(&lines, "/who")),
        (vec!["forbidden", "pending"], vec!["oauth:ann"; 2])
    );

    // No scope would help on a server that only reads.
    let reading = serve(&project, &[&issuer.flags()[..], &["--read-only"]].concat());
    assert_eq!(
        reading.call_as(&reader, "create_page", new_page("New")).unwrap_err()["kind"],
        "forbidden"
    );
}

#[test]
fn a_name_is_the_username_or_else_the_email_or_else_the_subject() {
    let (_project, issuer, served) = start(&[]);
    for (claims, name) in [
        (json!({"email": "a@example.com"}), "ann"),
        (json!({"preferred_username": "", "email": "a@example.com"}), "a@example.com"),
        (json!({"preferred_username": null}), "u-1"),
    ] {
        let token = issuer.token(&claims);
        served.call_as(&token, "create_page", new_page(name)).unwrap();
        let changes = served.call_as(&token, "list_changes", json!({"author": name})).unwrap();
        assert_eq!(strings(&changes["changes"], "/author"), [format!("{name} via wikismith")]);
    }
}

#[test]
fn keys_rotate_and_unknown_ones_do_not_hammer_the_issuer() {
    let (_project, issuer, served) = start(&[]);
    let old = issuer.token(&json!({}));
    assert_eq!(list_tools(&served, &old).status(), 200);
    issuer.state().keys = vec![SigningKey::new("second")];
    assert_eq!(
        [&issuer.token(&json!({})), &old].map(|token| list_tools(&served, token).status()),
        [200, 401]
    );
    issuer.state().keys = vec![SigningKey::new("second")];
    assert_eq!(
        list_tools(&served, &issuer.token(&json!({}))).status(),
        200,
        "a new key under an old name"
    );

    let (claims, began) = (issuer.claims(&json!({"iat": now() - 60})), now());
    for number in 0..100 {
        assert_eq!(
            list_tools(&served, &SigningKey::new(&format!("k{number}")).sign(&claims)).status(),
            401
        );
    }
    // One at the start, three in a row, and then one in ten seconds.
    assert!(issuer.state().key_fetches <= 5 + (now() - began) as usize / 10);
    // While the issuer may not be asked, a token that is newer than its keys is not called bad.
    let newer = SigningKey::new("third").sign(&issuer.claims(&json!({"iat": now() + 3})));
    assert!((0..2).any(|_| list_tools(&served, &newer).status() == 503));
}

#[test]
fn while_the_issuer_is_down_known_keys_work_and_others_get_a_503() {
    let (project, issuer, served) = start(&[]);
    assert_eq!(list_tools(&served, &issuer.token(&json!({}))).status(), 200);
    issuer.state().is_down = true;
    let (known, named) = (issuer.token(&json!({"sub": "u-2"})), add_token(&project, &["bob"]));
    issuer.state().keys.push(SigningKey::new("second"));
    let new = issuer.token(&json!({}));
    assert_eq!(
        [&new, &known, &named].map(|token| list_tools(&served, token).status()),
        [503, 200, 200]
    );

    let late = serve(&project, &issuer.flags());
    assert_eq!(list_tools(&late, &known).status(), 503);
    issuer.state().is_down = false;
    assert_eq!([&served, &late].map(|served| list_tools(served, &new).status()), [200, 200]);
}

#[test]
fn an_issuer_that_cannot_be_trusted_is_not() {
    let project = Project::new();
    for (flags, cause) in [
        (
            &["--oauth-issuer", "http://id.example.com", "--public-url", PUBLIC_URL][..],
            "must be https",
        ),
        (&["--oauth-issuer", "https://id.example.com"], "--public-url"),
        (
            &[
                "--oauth-issuer",
                "https://id.example.com",
                "--public-url",
                "http://wiki.example.com",
            ],
            "https",
        ),
    ] {
        let output = run(project.command().args(["serve", "--http"]).args(flags), b"");
        assert!(output.code == 1 && output.stderr.contains(cause), "{output:?}");
    }
    let issuer = Issuer::start();
    issuer.state().name = "https://other.example.com".to_owned();
    let token = issuer.token(&json!({"iss": "https://other.example.com"}));
    assert_eq!(list_tools(&serve(&project, &issuer.flags()), &token).status(), 503);
}
