use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wikismith_markup::front_matter::{Metadata, Value, has_block, parse_date, render, set};

fn strings(items: &[&str]) -> Vec<String> {
    items.iter().map(|item| (*item).to_owned()).collect()
}

#[test]
fn hand_written_forms_read_alike() {
    for page in [
        "---\ntitle: \"1.10\"\ntags: [\"a\", \"b\"]\n---\n",
        "\u{feff}--- \r\nTitle : 1.10 # note\r\nTAGS:\r\n  - a\r\n  - 'b'\r\nother: {x: 1}\r\n...",
        "---\ntitle: 1.10\ntags:\n- a\n- b\nbroken: a: b\n---\n",
        "---\ntitle: 1.10\ntags: a, b\n---\n",
        "---\ntitle: 1.10\ntags: #a #b\n---\n",
        "+++\n# note\ntitle = '1.10'\ntags = ['a', 'b']\n+++\n",
    ] {
        let metadata = Metadata::parse(page);
        assert_eq!(
            (metadata.text("title"), metadata.list("tags")),
            (Some("1.10"), &strings(&["a", "b"])[..])
        );
        assert_eq!(metadata.problem.is_some(), page.contains("broken"), "{metadata:?}");
    }
}

#[test]
fn every_top_level_key_is_read_as_it_is_written() {
    let page = "---\nZ: no\nm: {k: v}\ntitle: [Draft]\nl: [1.10, {k: v}, ~, x]\ne:\n---\n";
    let metadata = Metadata::parse(page);
    let found: Vec<String> =
        metadata.iter().map(|(key, values)| format!("{key}={}", values.join("+"))).collect();
    assert_eq!(found, ["Z=no", "m=", "title=Draft", "l=1.10+x", "e="]);
    assert_eq!((metadata.text("title"), &metadata.problem), (Some("[Draft]"), &None));
    let empty = Metadata::parse("---\n# only a comment\n---\n");
    assert_eq!((empty.iter().count(), empty.is_present, empty.problem), (0, true, None));
}

#[test]
fn text_between_two_rules_is_no_front_matter() {
    for between in [
        "Just prose.\n",
        "\n# Title\n\nText.\n\n",
        "# Title\n\n- a list\n",
        "\n## Notes\n\nStatus: open\n\n",
        "Note: read this.\n\nThen go on.\n",
        "See https://example.com\n",
    ] {
        assert!(!has_block(&format!("---\n{between}---\nMore.\n")), "{between:?}");
    }
    for between in ["", "\ntitle: T\n", "# why\nk: v\n", "date created: x\r\nbroken\r\n"] {
        assert!(has_block(&format!("---\n{between}---\nMore.\n")), "{between:?}");
    }
}

#[test]
fn setting_a_key_rewrites_only_its_value() {
    for (page, expected) in [
        (
            "---\r\ntags: [a] # mine\r\nz: 1\r\n---\r\n",
            "---\r\ntags: [\"a\", \"b\"] # mine\r\nz: 1\r\n---\r\n",
        ),
        (
            "---\nTags:\n  # why\n  - a # one\n  - c\n# next\nz: 1\n---\n",
            "---\nTags:\n  # why\n  - a # one\n  - \"b\"\n# next\nz: 1\n---\n",
        ),
        ("---\nz:\n  tags: inner\n---\n", "---\nz:\n  tags: inner\ntags: [\"a\", \"b\"]\n---\n"),
        (
            "+++\r\ntags = ['a'] # mine\r\n[t]\r\n+++\r\n",
            "+++\r\ntags = [\"a\", \"b\"] # mine\r\n[t]\r\n+++\r\n",
        ),
        ("\u{feff}hi", "\u{feff}---\ntags: [\"a\", \"b\"]\n---\nhi"),
    ] {
        assert_eq!(set(page, "tags", Value::List(&strings(&["a", "b"]))).as_deref(), Ok(expected));
    }
}

#[test]
fn an_alias_bomb_is_a_problem_and_not_a_hang() {
    let levels =
        (1..30).map(|n| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(",")));
    let page = format!("---\ntitle: T\na0: &a0 x\n{}tags: *a29\n---\n", levels.collect::<String>());
    let metadata = Metadata::parse(&page);
    assert!(metadata.problem.is_some());
    assert_eq!(metadata.text("title"), Some("T"));
}

#[test]
fn dates_are_read_unless_ambiguous() {
    let expected = "2026-01-31T00:00:00Z".parse().ok();
    for text in [
        "2026-01-31",
        "2026-01-31 00:00",
        "2026/1/31",
        "31.01.2026",
        "January 31, 2026",
        "31 Jan 2026",
        "1/31/2026",
        "2026-01-31T01:00:00+01:00",
    ] {
        assert_eq!(parse_date(text), expected, "{text}");
    }
    assert_eq!(parse_date("01/02/2026"), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_string_comes_back_equal(text in "[a-z]([\\\\\"'n:#,\\[\\]\r\n\t\u{7} -]|\\PC){0,12}") {
        let values = vec![text];
        let metadata = Metadata::parse(&render(&[("title", Value::Text(&values[0])), ("tags", Value::List(&values))]));
        prop_assert_eq!((metadata.text("title"), metadata.list("tags")), (Some(&*values[0]), &values[..]));
        prop_assert_eq!(metadata.problem, None);
    }
}
