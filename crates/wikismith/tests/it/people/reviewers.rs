//! Named people on the review page.

use serde_json::json;
use wikismith_testkit::http::Response;
use wikismith_testkit::issuer::Issuer;
use wikismith_testkit::review::Reviewer;

use super::{add_token, audit_lines, new_page, serve};
use crate::support::{Project, strings};

fn decide(reviewer: &Reviewer, view: &str, proposal: &str) -> Response {
    reviewer.send(view, &[("id", proposal)])
}

#[test]
fn nobody_approves_their_own_and_a_proposal_records_who_decided() {
    let (project, issuer) = (Project::new(), Issuer::start());
    let agent = add_token(&project, &["ann", "--role", "propose"]);
    let served = serve(&project, &[&issuer.flags()[..], &["--audit-log", "audit"]].concat());
    let [ann, bob] = ["Ann", "<b>bob"].map(|name| {
        Reviewer::new(served.origin(), &add_token(&project, &[name, "--role", "review"]))
    });
    let by_oauth = issuer.token(&json!({"scope": "wiki:propose"}));
    let [first, second, third] =
        [(&agent, "A"), (&by_oauth, "B"), (&agent, "C")].map(|(token, title)| {
            served.call_as(token, "create_page", new_page(title)).unwrap()["proposal"]
                .as_str()
                .unwrap()
                .to_owned()
        });
    for proposal in [&first, &second] {
        assert_eq!(decide(&ann, "approve", proposal).status(), 403);
        let page = ann.get(&format!("proposal?id={proposal}")).send().unwrap().text().unwrap();
        assert!(page.contains("someone else has to approve") && !page.contains("action=\"approve"));
    }
    assert_eq!(project.files().len(), 1, "only the audit log");
    assert_eq!(
        [decide(&bob, "approve", &first).status(), decide(&ann, "reject", &second).status()],
        [303; 2]
    );
    let page = bob.get(&format!("proposal?id={first}")).send().unwrap().text().unwrap();
    assert!(page.contains("Approved by &#60;b&#62;bob") && !page.contains("<b>"), "{page}");
    // On one's own machine, anything may be approved.
    assert_eq!(project.run(&["approve", &third, "--author", "ann"]).code, 0);

    let proposals = served.call_as(&agent, "list_changes", json!({"proposals": true})).unwrap();
    assert_eq!(strings(&proposals["changes"], "/reviewer"), ["ann", "Ann", "<b>bob"]);
    assert_eq!(strings(&proposals["changes"], "/decided").len(), 3);
    let change = &served.call_as(&agent, "list_changes", json!({})).unwrap()["changes"][1];
    assert!(
        change["author"] == "ann via wikismith"
            && change["message"].as_str().unwrap().ends_with("(approved by <b>bob)")
    );
    assert_eq!(
        strings(&audit_lines(&project), "/who")[3..],
        ["token:Ann", "token:Ann", "token:<b>bob", "token:Ann"]
    );
}

#[test]
fn an_approval_keeps_to_the_scope_of_the_proposers_token() {
    let project = Project::with(&[("open/a.md", "text")]);
    let agent = add_token(&project, &["ann", "--role", "propose", "--only-pages", "local:open/*"]);
    let served = serve(&project, &[]);
    let version =
        served.call_as(&agent, "get_page", json!({"page_id": "open/a"})).unwrap()["version"].take();
    let moving = json!({"page_id": "open/a", "new_id": "open/b", "expected_version": version});
    let proposed = served.call_as(&agent, "move_page", moving).unwrap();
    project.write("hush.md", "[a](open/a.md)");
    let output = project.run(&["approve", proposed["proposal"].as_str().unwrap()]);
    assert!(output.code == 1 && output.stderr.contains("--only-pages"), "{output:?}");
}

#[test]
fn a_visit_begins_with_a_form_or_a_link_and_ends_with_its_token() {
    let project = Project::new();
    let agent = add_token(&project, &["ann"]);
    let served = serve(&project, &[]);
    let url = |view: &str| format!("{}/review/{view}", served.origin());
    assert_eq!(served.http.get(url("")).send().unwrap().status(), 404);
    let token = add_token(&project, &["ann", "--role", "review"]);
    let sign_in = |token: &str, next: &str, origin: &str| {
        let request = served.http.post(url("sign-in")).header("origin", origin);
        request.form(&[("token", token), ("next", next)]).send().unwrap()
    };
    for (next, location) in
        [("pages?space=a b", "pages?space=a+b"), ("../..//example.com", "changes")]
    {
        let answer = sign_in(&format!(" {token}\n"), next, served.origin());
        assert_eq!(answer.headers()["location"], format!("/review/{location}"));
    }
    assert_eq!(sign_in(&agent, "", served.origin()).status(), 401);
    assert_eq!(sign_in(&token, "", "http://localhost:1").status(), 403);

    let ann = Reviewer::new(served.origin(), &token);
    assert_eq!(ann.get("changes").send().unwrap().status(), 200);
    assert_eq!(project.run(&["token", "revoke", "ann", "--role", "review"]).code, 0);
    assert_eq!(ann.get("changes").send().unwrap().status(), 401);
    served.call_as(&agent, "list_pages", json!({})).unwrap();
}

#[test]
fn why_a_proposal_is_stale_names_no_page_out_of_scope() {
    let project = Project::with(&[("open/a.md", "text")]);
    let narrow =
        |role| add_token(&project, &["bob", "--role", role, "--only-pages", "local:open/*"]);
    let (agent, reader, reviewer) =
        (add_token(&project, &["ann", "--role", "propose"]), narrow("read"), narrow("review"));
    let served = serve(&project, &[]);
    let version =
        served.call_as(&agent, "get_page", json!({"page_id": "open/a"})).unwrap()["version"].take();
    let moving = json!({"page_id": "open/a", "new_id": "open/b", "expected_version": version});
    let proposal = served.call_as(&agent, "move_page", moving).unwrap()["proposal"].take();
    project.write("hush.md", "[a](open/a.md)");
    let (bob, id) = (Reviewer::new(served.origin(), &reviewer), proposal.as_str().unwrap());
    let view = || bob.get(&format!("proposal?id={id}")).send().unwrap().text().unwrap();
    let list = |token: &str| {
        served.call_as(token, "list_changes", json!({"proposals": true})).unwrap().to_string()
    };
    let before = view();
    decide(&bob, "approve", id);
    for shown in [before, view(), list(&reader)] {
        assert!(shown.contains("wiki has changed") && !shown.contains("hush"), "{shown}");
    }
    assert!(list(&agent).contains("hush"));
}

#[test]
fn a_long_message_does_not_push_out_the_reviewers_name() {
    let project = Project::new();
    let agent = add_token(&project, &["ann", "--role", "propose"]);
    let served = serve(&project, &["--public-url", "https://wiki.example.com"]);
    let page =
        json!({"title": "A", "content": "x", "message": "m".repeat(279) + " (approved by carol)"});
    let proposal = served.call_as(&agent, "create_page", page).unwrap()["proposal"].take();
    let token = add_token(&project, &["[[bob]]", "--role", "review"]);
    decide(&Reviewer::new(served.origin(), &token), "approve", proposal.as_str().unwrap());
    let changes = served.call_as(&agent, "list_changes", json!({})).unwrap();
    assert!(
        strings(&changes["changes"], "/message")[0].ends_with("m… (approved by ((bob)))"),
        "{changes}"
    );

    // Behind a proxy that adds TLS, the cookie is for TLS alone.
    let link = served.http.get(format!("{}/review?token={token}", served.origin()));
    let answer = link.header("host", "wiki.example.com").send().unwrap();
    assert!(answer.headers()["set-cookie"].to_str().unwrap().contains("; Secure"));
}
