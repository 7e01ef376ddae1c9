//! TLS, slow clients, and what `doctor` says of a shared server.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use serde_json::Value;
use wikismith_testkit::http::{Served, client_trusting};
use wikismith_testkit::issuer::Issuer;
use wikismith_testkit::tunnel::SelfSigned;

use super::{add_token, list_tools, serve};
use crate::support::{Project, run};

const TLS: [&str; 4] = ["--tls-cert", "cert.pem", "--tls-key", "key.pem"];

fn put_certificate(project: &Project) -> SelfSigned {
    let certificate = SelfSigned::new("127.0.0.1", false, 2099);
    project.put("cert.pem", format!("\u{feff}{}", certificate.pem.replace('\n', "\r\n")));
    project.put("key.pem", &certificate.key_pem);
    certificate
}

/// What the server sends before it hangs up on a client that says this, and then nothing.
fn answer_to(served: &Served, said: &str) -> String {
    let mut client = TcpStream::connect(served.origin().rsplit('/').next().unwrap()).unwrap();
    client.set_read_timeout(Some(Duration::from_secs(25))).unwrap();
    client.write_all(said.as_bytes()).unwrap();
    let mut answer = String::new();
    client.read_to_string(&mut answer).unwrap();
    answer
}

#[test]
fn it_serves_tls_with_a_pair_that_fits() {
    let project = Project::new();
    let (certificate, token) = (put_certificate(&project), add_token(&project, &["ann"]));
    let reviewer = add_token(&project, &["ann", "--role", "review"]);
    let mut served = serve(&project, &TLS);
    served.http = client_trusting(&certificate.pem);
    assert!(served.url.starts_with("https://") && list_tools(&served, &token).status() == 200);
    let signed_in =
        served.http.get(format!("{}/review?token={reviewer}", served.origin())).send().unwrap();
    assert!(signed_in.headers()["set-cookie"].to_str().unwrap().contains("; Secure"));
    assert_eq!(answer_to(&serve(&project, &[&TLS[..], &["--idle-timeout", "1"]].concat()), ""), "");

    for (key, cause) in
        [(SelfSigned::new("a", false, 2099).key_pem, "pair"), (certificate.pem, "no usable key")]
    {
        project.put("key.pem", key);
        let output = run(project.command().args(["serve", "--http"]).args(TLS), b"");
        assert!(output.code == 1 && output.stderr.contains(cause), "{output:?}");
    }
}

#[test]
fn slow_and_idle_connections_are_dropped() {
    let project = Project::new();
    let token = add_token(&project, &["ann"]);
    let served = serve(&project, &["--idle-timeout", "1"]);
    let head = "HTTP/1.1\r\nHost: localhost\r\nOrigin: http://localhost\r\n";
    let half_a_body = format!("{head}Authorization: Bearer {token}\r\nContent-Length: 9\r\n\r\n{{");
    for (said, start) in [
        (String::new(), ""),
        (format!("POST /mcp {head}"), ""),
        (format!("GET /health {head}\r\n"), "HTTP/1.1 200"),
        (format!("POST /mcp {half_a_body}"), "HTTP/1.1 408"),
        (format!("POST /review/sign-in {half_a_body}"), "HTTP/1.1 408"),
    ] {
        let answer = answer_to(&served, &said);
        assert!(answer.starts_with(start), "{said}: {answer}");
    }
}

/// Each as `subject: status`.
fn doctor(project: &Project, flags: &[&str]) -> Vec<String> {
    let report: Value =
        project.run(&[&["doctor", "--json"], flags].concat()).stdout.parse().unwrap();
    let lines = report["lines"].as_array().unwrap().iter();
    let own = lines.filter(|line| {
        ["Tokens", "TLS", "OAuth", "Public URL"].iter().any(|subject| line["subject"] == *subject)
    });
    own.map(|line| format!("{}: {}", line["subject"], line["status"]).replace('"', "")).collect()
}

#[test]
fn doctor_checks_the_tokens_the_issuer_and_the_public_url() {
    let (project, issuer) = (Project::new(), Issuer::start());
    assert_eq!(doctor(&project, &[]), ["Tokens: off"]);
    put_certificate(&project);
    project.put("ca.pem", project.text("cert.pem"));
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let url = format!("https://127.0.0.1:{port}/mcp");
    let own = [
        "--tokens",
        "tokens.json",
        "--oauth-issuer",
        &issuer.url,
        "--public-url",
        &url,
        "--ca-file",
        "ca.pem",
    ];
    let flags = [&own[..], &TLS].concat();
    assert_eq!(
        doctor(&project, &flags),
        ["Tokens: problem", "TLS: ok", "OAuth: ok", "Public URL: problem"]
    );

    add_token(&project, &["ann", "--tokens", "tokens.json"]);
    let _served = Served::spawn(
        project.command().env("MCP_BIND_PORT", port).args(["serve", "--http"]).args(&flags),
    );
    assert_eq!(doctor(&project, &flags), ["Tokens: ok", "TLS: ok", "OAuth: ok", "Public URL: ok"]);

    let other = Issuer::start();
    let with_other: Vec<&str> =
        flags.iter().map(|word| if **word == issuer.url { &*other.url } else { word }).collect();
    assert_eq!(doctor(&project, &with_other)[2..], ["OAuth: ok", "Public URL: problem"]);

    issuer.state().keys.clear();
    assert_eq!(doctor(&project, &flags)[2], "OAuth: problem");
    add_token(&project, &["bob", "--tokens", "other.json", "--only-pages", "dcos:*"]);
    assert_eq!(doctor(&project, &["--tokens", "other.json"]), ["Tokens: ok", "Tokens: problem"]);
    #[cfg(unix)]
    {
        crate::support::set_mode(&project.root().join("tokens.json"), 0o666);
        assert_eq!(doctor(&project, &flags)[1], "Tokens: problem");
    }
}
