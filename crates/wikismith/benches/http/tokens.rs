//! What checking a token adds to the read of a section, for one client, whose reads are the quickest.
//!
//! No server reads without a token. So each check is timed by itself, and reads with each kind of
//! token are compared as well.

use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use clap::Parser;
use serde_json::json;
use wikismith_auth::oauth::{self, PublicUrl, Verifier};
use wikismith_auth::{Identity, Keyring, Role, TokenFile};
use wikismith_settings::{Flags, Settings};
use wikismith_testkit::http::{Served, TOKEN};
use wikismith_testkit::issuer::{Issuer, PUBLIC_URL};

const PEOPLE: usize = 100;
const ROUNDS: usize = 10_000;

#[derive(Parser)]
struct CommandLine {
    #[command(flatten)]
    flags: Flags,
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    black_box(work());
    start.elapsed()
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}

pub fn run(program: &str, project: &Path) {
    let (file, issuer) = (project.join("tokens.json"), Issuer::start());
    let command = || {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", project)
            .env("WIKISMITH_TOKENS", &file)
            .current_dir(project);
        command
    };
    let add =
        |number| command().args(["token", "add", &format!("p{number}")]).output().unwrap().stdout;
    let named =
        String::from_utf8((0..PEOPLE).map(add).collect::<Vec<_>>().remove(PEOPLE - 1)).unwrap();
    let (named, jwt) = (named.trim(), issuer.token(&json!({})));
    let served = Served::start(command().arg("serve").args(issuer.flags()));

    let flags = CommandLine::parse_from(["wikismith", "--tokens", file.to_str().unwrap()]).flags;
    let keyring =
        Keyring::shared(Some(TokenFile::of(&Settings::new(&flags).unwrap()).unwrap())).unwrap();
    let fixed = Keyring::of_one(TOKEN, Identity::unnamed(String::new(), Role::Write));
    let verifier = Verifier::start(
        oauth::Issuer::new(&issuer.url, None).unwrap(),
        PublicUrl::parse(PUBLIC_URL).unwrap(),
    );
    verifier.verify_with_new_keys(&jwt).unwrap();
    let kinds: [(&str, &str, &dyn Fn() -> bool); 3] = [
        ("MCP_BEARER_TOKEN", TOKEN, &|| fixed.holder_of_token(TOKEN).unwrap().is_some()),
        ("the last of 100 named", named, &|| keyring.holder_of_token(named).unwrap().is_some()),
        ("OAuth, seen before", &jwt, &|| {
            fixed.holder_of_token(&jwt).unwrap().is_none() && verifier.verify(&jwt).is_ok()
        }),
    ];

    let (mut reads, mut checks): ([Vec<_>; 3], [Vec<_>; 3]) = Default::default();
    for round in 0..ROUNDS {
        for at in (0..kinds.len()).map(|turn| (round + turn) % kinds.len()) {
            let (_, token, check) = kinds[at];
            let page = json!({"page_id": format!("p{}", (3 * round + at) % super::PAGES), "section": "s1"});
            reads[at].push(timed(|| served.call_as(token, "get_page", page).unwrap()));
            checks[at].push(timed(|| assert!(check())));
        }
    }
    let (reads, checks) = (reads.map(median), checks.map(median));
    for (((name, ..), read), check) in kinds.iter().zip(reads).zip(checks) {
        println!(
            "{name:22} check {check:.1?}, {:.1}% of a read; read {read:.1?}, {:.3} times the first",
            100.0 * check.div_duration_f64(reads[0]),
            read.div_duration_f64(reads[0])
        );
    }
    let new_tokens = (0..100).map(|number| issuer.token(&json!({"jti": number})));
    let first =
        median(new_tokens.map(|token| timed(|| verifier.verify(&token).unwrap())).collect());
    println!(
        "OAuth, at first sight  check {first:.1?} (ES256), {:.0}% of a read",
        100.0 * first.div_duration_f64(reads[0])
    );
}
