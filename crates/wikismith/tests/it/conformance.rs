//! The scenarios of the MCP conformance suite that apply to any server. `scripts/conformance` runs this.

use serde_json::Value;
use wikismith_testkit::gitea::Gitea;
use wikismith_testkit::http::Served;

use crate::support::{Project, run};

const BOTH: [&str; 4] =
    ["tools-list", "resources-list", "dns-rebinding-protection", "server-sse-multiple-streams"];
const OLDER: [&str; 2] = ["server-initialize", "ping"];
const CURRENT: [&str; 3] =
    ["server-stateless", "http-header-validation", "sep-2164-resource-not-found"];

/// The first asks for a session. The others call tools that only the suite's sample server has.
const NOT_FOR_US: [&str; 5] = [
    "server-sse-multiple-streams-session",
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
];

#[test]
#[ignore = "needs the suite, which scripts/conformance installs"]
fn the_scenarios_for_any_server_pass_in_both_eras() {
    let modules = std::path::PathBuf::from(std::env::var_os("WIKISMITH_TEST_CONFORMANCE").unwrap());
    // Resources are offered only along with a forge.
    let (project, gitea) = (Project::new(), Gitea::shared().unwrap());
    let served = Served::start(project.command().envs(gitea.env()).arg("serve"));
    let (url, _proxy) = served.behind_token_proxy();
    let mut failed = Vec::new();
    for (version, own) in [("2025-11-25", &OLDER[..]), ("2026-07-28", &CURRENT)] {
        for scenario in own.iter().chain(&BOTH) {
            let results = tempfile::tempdir().unwrap();
            let mut node = project.program(modules.join("node/bin/node"));
            node.arg(modules.join("@modelcontextprotocol/conformance/dist/index.js"));
            node.args(["server", "--url", &url, "--scenario", scenario, "--spec-version", version]);
            let output = run(node.arg("--output-dir").arg(results.path()), b"");
            let files = crate::support::files_in(results.path());
            let checks = files.iter().find(|(path, _)| path.ends_with("checks.json"));
            let checks: Vec<Value> =
                serde_json::from_slice(checks.unwrap_or_else(|| panic!("{output:?}")).1).unwrap();
            let with =
                |status: &'static str| checks.iter().filter(move |check| check["status"] == status);
            let (passed, warned) = (with("SUCCESS").count(), with("WARNING").count());
            println!(
                "{version} {scenario}: {passed} passed, {warned} warnings, {} failed",
                with("FAILURE").count()
            );
            assert!(!checks.is_empty(), "{output:?}");
            let faults = with("FAILURE")
                .chain(with("WARNING"))
                .filter(|check| !NOT_FOR_US.iter().any(|id| check["id"] == *id));
            failed.extend(
                faults.map(|check| format!("{version} {}: {}", check["id"], check["errorMessage"])),
            );
        }
    }
    assert!(failed.is_empty(), "{}", failed.join("\n"));
}
