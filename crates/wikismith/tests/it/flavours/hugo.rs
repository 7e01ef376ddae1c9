//! What only Hugo has.

use serde_json::json;

use super::{NONE, Site};

const HUGO: (&str, &str) = ("hugo.toml", "contentDir = 'docs'\n");

#[test]
fn front_matter_may_be_json() {
    let draft = "{\n  \"title\": \"A\",\n  \"draft\": true\n}\n\n## S\n\nsecret\n";
    let site = Site::new(&[
        HUGO,
        ("docs/a.md", draft),
        ("docs/b.md", "{\"title\": \"B\", \"slug\": \"jay\"}\n[b](/jay/)\n"),
        ("docs/c.md", "{\n\t\"title\": \"C\"\n}\ntext\n"),
    ]);
    assert_eq!(site.findings(), NONE);
    site.refuses("unsafe_edit", "delete_page", "a", json!({"merge_into": "b"}));
    site.extract("a", "S", "Ex");
    assert!(site.read("docs/ex.md").contains("draft: true"));
    site.write("move_page", "c", json!({"new_title": "D", "redirect": true}));
    assert_eq!(
        site.read("docs/d.md"),
        "{\n\t\"aliases\": [\"/c/\"],\n\t\"title\": \"D\"\n}\ntext\n"
    );
}

#[test]
fn a_bundles_files_are_served_below_its_address() {
    let site = Site::new(&[
        HUGO,
        ("docs/a.md", "![good](/big-pump/Img/P.png)\n![dead](/Big%20Pump/Img/P.png)\n"),
        ("docs/Big Pump/index.md", ""),
        ("docs/Big Pump/Img/P.png", ""),
    ]);
    assert_eq!(site.findings(), ["a:2 error broken-file"]);
    site.0.put("docs/Big Pump/Q.png", "");
    site.0.put("docs/a.md", "![good](/big-pump/Q.png)\n");
    assert_eq!(site.run(&["move", "Big Pump/", "--to", "Old Gear/"]).code, 0);
    assert_eq!(site.read("docs/a.md"), "![good](/old-gear/Q.png)\n");
}

#[test]
fn terms_hooks_figures_and_dates_follow_the_settings() {
    let config = "contentDir = 'docs'\nmarkup.goldmark.parser.autoDefinitionTermID = true\npermalinks.blog = '/:year/:slug/'\n";
    let links = "[t](#locale) [g](g) [d](/1/undated/)\n{{< figure src=\"/p.png\" link=\"/gone/\" >}}\n\nLocale\n: text\n";
    let site = Site::new(&[
        ("hugo.toml", config),
        ("layouts/_markup/render-link.html", "{{ if eq .Destination \"g\" }}{{ end }}"),
        ("static/p.png", ""),
        ("docs/a.md", links),
        ("docs/blog/b.md", "---\ntitle: Undated\n---\n"),
    ]);
    assert_eq!(site.findings(), ["a:2 error broken-ref"]);
}

#[test]
fn a_relative_alias_keeps_its_address() {
    let site = Site::new(&[HUGO, ("docs/g/e.md", "---\naliases: [olde]\n---\n")]);
    site.write("move_page", "g/e", json!({"new_id": "k/e"}));
    assert_eq!(site.read("docs/k/e.md"), "---\naliases: [\"/g/olde\"]\n---\n");
}

#[test]
fn terms_and_headings_are_numbered_together() {
    let config = "contentDir = 'docs'\nmarkup.goldmark.parser.autoDefinitionTermID = true\n";
    let page =
        "[h](#size-1) [t](#size-2) [none](#size-3)\n\n`size`\n: One.\n\n## Size\n\nSize\n: Two.\n";
    let site = Site::new(&[("hugo.toml", config), ("docs/a.md", page)]);
    assert_eq!(site.findings(), ["a:1 error broken-anchor"]);
    assert!(site.run(&["read", "a", "--section", "size-1"]).stdout.contains("Two."));
}

#[test]
fn a_lone_markdown_shortcode_may_bring_any_anchor() {
    let site = Site::new(&[
        HUGO,
        ("docs/a.md", "[term](/lone/#term)\n[term](/pair/#term)\n"),
        ("docs/lone.md", "{{% glossary %}}\n"),
        ("docs/pair.md", "{{% note %}}\nSee {{% version %}}\n{{% /note %}}\n"),
    ]);
    assert_eq!(site.findings(), ["a:2 error broken-anchor"]);
}

#[test]
fn the_builtin_hook_finds_no_page_by_its_name_alone() {
    let config = "contentDir = 'docs'\nmarkup.goldmark.renderHooks.link.useEmbedded = 'always'\n";
    let links = "[b](b.md) [b]({{< ref \"b.md\" >}})\n";
    let site = Site::new(&[("hugo.toml", config), ("docs/g/a.md", links), ("docs/g/b.md", "")]);
    site.write("move_page", "g/a", json!({"new_id": "a"}));
    assert_eq!(site.read("docs/a.md"), "[b](g/b.md) [b]({{< ref \"b.md\" >}})\n");
}

#[test]
fn aliases_on_lines_of_their_own_keep_their_order() {
    let page = "---\naliases:\n  - olde\n  - /kept # note\n  - older\n---\n";
    let site = Site::new(&[HUGO, ("docs/g/e.md", page)]);
    site.write("move_page", "g/e", json!({"new_id": "k/e"}));
    let moved = "---\naliases:\n  - \"/g/olde\"\n  - /kept # note\n  - \"/g/older\"\n---\n";
    assert_eq!(site.read("docs/k/e.md"), moved);
}

#[test]
fn a_folder_moves_with_translations_that_lie_outside_the_wiki() {
    let config = "baseURL = '/'\n[languages.en]\ncontentDir = 'content/en'\n[languages.de]\ncontentDir = 'content/de'\n";
    let site = Site::new(&[
        ("hugo.toml", config),
        ("content/en/g/a.md", "A\n"),
        ("content/de/g/a.md", "B\n"),
    ]);
    let mut client = site.0.serve_with(&["--folder", "content/en"]);
    let ask = json!({"page_id": "g/", "new_id": "h/", "dry_run": true});
    let version = client.ok("move_page", ask)["version"].clone();
    client.ok("move_page", json!({"page_id": "g/", "new_id": "h/", "expected_version": version}));
    assert!(site.has("content/de/h/a.md"));
}
