//! VitePress.

use serde_json::json;

use super::{NONE, Site};

const CONFIG: &str = "docs/.vitepress/config.ts";
const SIDEBAR: &str = "export default {
  themeConfig: {
    nav: [{ text: 'Guide', link: '/guide/pump', activeMatch: '/guide/' }],
    sidebar: { '/guide/': { base: '/guide/', items: guide() } },
  },
}
function guide() {
  return [
    { text: 'Pump', link: 'pump' },
    { text: 'Valve', link: 'valve' },
  ]
}
";

fn site(home: &str) -> Site {
    Site::new(&[
        (CONFIG, SIDEBAR),
        ("docs/index.md", home),
        ("docs/guide/pump.md", "# Pump\n\n## 1. Set-up?\n\nText.\n"),
        ("docs/guide/valve.md", "# Valve\n"),
    ])
}

#[test]
fn links_keep_their_form_in_a_move() {
    let home = "---\nhero:\n  actions:\n    - link: /guide/pump\n---\n[a](./guide/pump.md#_1-set-up) [b](/guide/pump.html) [c](guide/pump) [d](/guide/pump/) \
        ![e](/logo.png) [f](/gone.pdf)\n\n<!--@include: ./guide/pump.md-->\n\n<<< @/code.js#part{1}\n\n<<< @/code.js#other\n";
    let site = site(home);
    site.0.put("docs/public/logo.png", "");
    site.0.put("docs/code.js", "// #region part\n");
    assert_eq!(site.flavour(), "vitepress");
    site.check_move(
        &["/gone.pdf", "/guide/pump/", "@/code.js#other"],
        "guide/pump",
        "guide/gear/engine",
    );
    let moved = home.replace("guide/pump", "guide/gear/engine").replace("gear/engine/)", "pump/)");
    assert_eq!(site.read("docs/index.md"), moved);
    assert_eq!(site.read(CONFIG), SIDEBAR.replace("pump'", "gear/engine'"));
}

#[test]
fn the_sidebar_follows_every_job() {
    let site = site("");
    site.extract("guide/pump", "_1-set-up", "First steps");
    assert!(
        site.read(CONFIG)
            .contains("'pump' },\n    { text: 'First steps', link: 'first-steps' },\n")
    );
    site.write("delete_page", "guide/first-steps", json!({}));
    assert_eq!(site.run(&["move", "guide/", "--to", "manual/"]).code, 0);
    assert_eq!(site.read(CONFIG), SIDEBAR.replace("/guide/", "/manual/"));
    site.write("move_page", "manual/valve", json!({"new_id": "valve"}));
    assert!(site.read(CONFIG).contains("{ text: 'Valve', link: 'valve', base: '/' }"));
}

#[test]
fn rewrites_and_locales_decide_the_addresses() {
    let site = Site::new(&[
        (
            CONFIG,
            "export default { rewrites: { 'en/:rest*': ':rest*' }, locales: { root: {}, de: {} } }",
        ),
        ("docs/en/index.md", "[a](/pump) [b](/de/pump)"),
        ("docs/en/pump.md", ""),
        ("docs/de/pump.md", ""),
    ]);
    site.write("move_page", "en/pump", json!({"new_id": "en/engine"}));
    assert_eq!(site.read("docs/en/index.md"), "[a](/engine) [b](/de/engine)");
    assert_eq!(site.findings(), NONE);
}

#[test]
fn the_sidebar_of_a_language_follows_its_folder() {
    let config = "export default { title: 'A', locales: { root: {}, es: { themeConfig: { sidebar: { '/es/guide/': { base: '/es/guide/', items: [{ text: 'A', link: 'a' }] } } } } } }\n";
    let site = Site::new(&[
        ("docs/.vitepress/config.js", config),
        ("docs/guide/a.md", "# A\n"),
        ("docs/es/guide/a.md", "# A\n"),
    ]);
    assert_eq!(site.run(&["move", "guide/", "--to", "manual/"]).code, 0);
    assert_eq!(site.read("docs/.vitepress/config.js"), config.replace("guide", "manual"));
    assert!(site.run(&["move", "manual", "--to", "guide"]).stderr.contains("It is a folder"));
}

#[test]
fn settings_at_the_top_count_where_every_language_has_a_folder() {
    let config = "export default { title: 'A', rewrites: { 'en/:rest*': ':rest*' } }\n";
    let own = "export default { themeConfig: { sidebar: [{ text: 'A', link: '/a' }] } }\n";
    let site = Site::new(&[
        ("docs/.vitepress/config.js", config),
        ("docs/config.ts", own),
        ("docs/en/a.md", "# A\n"),
    ]);
    site.write("move_page", "en/a", json!({"new_id": "en/b"}));
    assert_eq!(site.read("docs/config.ts"), own.replace("/a", "/b"));
}

#[test]
fn a_picture_in_html_keeps_a_dot_before_its_path() {
    let site = Site::new(&[
        ("docs/.vitepress/config.js", "export default {}"),
        ("docs/g/a.md", "<img src=\"../a.png\">\n"),
        ("docs/a.png", ""),
    ]);
    site.write("move_page", "g/a", json!({"new_id": "a"}));
    assert_eq!(site.read("docs/a.md"), "<img src=\"./a.png\">\n");
}
