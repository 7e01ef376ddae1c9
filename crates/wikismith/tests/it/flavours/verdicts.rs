//! Each reference is good, broken or unchecked.

use serde_json::json;

use super::Site;

#[test]
fn one_doubtful_setting_excuses_no_other_link() {
    let site = Site::new(&[
        ("hugo.toml", "contentDir = 'docs'\n[languages.en]\n[languages.de]\n"),
        ("docs/a.md", "[good](/b/)\n[dead](/c/)\n[made](/tags/x/)\n"),
        ("docs/b.md", ""),
    ]);
    assert_eq!(site.findings(), ["a:2 error broken-ref"]);
    let lint = site.run(&["lint"]);
    assert!(lint.stdout.ends_with("1 error; 2 references checked, 1 unchecked\n"), "{lint:?}");
}

#[test]
fn each_cause_of_doubt_has_a_count_and_an_example() {
    let site = Site::new(&[
        ("mkdocs.yml", "plugins: [macros]\n"),
        ("docs/index.md", "[a]({{ config.page }}) [b]({{ other }})\n"),
    ]);
    let lint = site.serve().ok("lint_pages", json!({}));
    let message = lint["issues"][0]["message"].as_str().unwrap();
    assert!(message.starts_with("2 references") && message.contains("config.page"), "{message}");
    assert_eq!(lint["issues"][0]["type"], "unchecked");
    assert_eq!(lint["stats"]["references"], json!({"checked": 0, "unchecked": 2}));
}

#[test]
fn a_lint_without_pages_fails_and_names_the_docs_that_there_are() {
    let site = Site::new(&[("docs/index.tex", "Title\n"), ("wiki/a.md", "# A\n")]);
    let lint = site.run(&["lint"]);
    assert_eq!(lint.code, 1);
    assert!(lint.stdout.contains(".tex") && lint.stdout.contains("--folder ./wiki"), "{lint:?}");
}
