//! A site whose builder is not known.

use serde_json::json;

use super::Site;
use crate::support::strings;

#[test]
fn a_site_of_an_unknown_builder_keeps_its_links() {
    let links = "[a](/guide/a/) [b](/guide/b.html#top) [c](guide/a) [home](/)\n";
    for marker in ["eleventy.config.js", "package.json"] {
        let site = Site::new(&[
            (marker, ""),
            ("docs/index.md", links),
            ("docs/guide/a.md", "[b](../b/)\n"),
            ("docs/guide/b.md", "# Top\n"),
        ]);
        let before = site.0.files();
        assert_eq!(site.flavour(), "generic");
        assert_eq!((site.run(&["lint", "--fix"]).code, site.0.files()), (0, before));
        site.check_move(&[], "guide/a", "start/deep/c");
        assert_eq!(site.read("docs/index.md"), links.replace("guide/a", "start/deep/c"));
        assert_eq!(site.read("docs/start/deep/c.md"), "[b](../../../guide/b/)\n");
    }
}

#[test]
fn a_site_that_serves_pages_as_files_keeps_its_habits() {
    let site = Site::new(&[
        ("docs/.vuepress/config.ts", "export default { link: '/guide/a' }"),
        ("docs/.vuepress/dist/app.js", "'/guide/a'"),
        ("docs/index.md", "[a](/guide/a#resolve-alias) [g](/guide/)"),
        ("docs/guide/index.md", "<!--@include: ./a.md-->\n"),
        ("docs/guide/a.md", "[start](./) [home](../)\n\n## resolve.alias\n"),
    ]);
    site.rename("guide/a", "resolve.alias", "resolve.map");
    let moved = site.write("move_page", "guide/a", json!({"new_id": "other/a"}));
    let named = strings(&moved["unrepaired"], "/file");
    assert_eq!(named, ["docs/.vuepress/config.ts", "docs/guide/index.md"]);
    assert!(site.read("docs/other/a.md").starts_with("[start](../guide/) [home](../)"));
    site.write("move_page", "guide/index", json!({"new_id": "guide/start"}));
    assert_eq!(site.read("docs/index.md"), "[a](/other/a#resolve-map) [g](/guide/start)");
}
