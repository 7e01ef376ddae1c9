//! Jekyll.

use serde_json::json;

use super::{NONE, Site};
use crate::support::strings;

const CONFIG: &str = "baseurl: /site\nrepository: https://example.org/a\nplugins: [jekyll-redirect-from]\ncollections:\n  guide:\n    output: true\n    permalink: /:collection/:path/\n";
const NAVIGATION: &str = "- title: Pump\n  url: /guide/pump/\n";
const HOME: &str = "---\n---\n[a]({% link _guide/pump.md %}#own) [b]({{ '/guide/pump/#own' | relative_url }}) [c]({{ site.baseurl }}/guide/pump/) \
    [d](/site/guide/pump/) [e][f] [g]({% post_url 2026-01-31-news %}) [h](/site/2026/01/31/news.html) [i](/site/about/)\n\
    [j]({{ site.repository }}/issues) [k]({{ page.next }}) [l](/site/gone/) {% raw %}{% link no.md %}{% endraw %} {% include no.html %}\n\n\
    [f]: {{ \"/guide/pump/\" | absolute_url }}\n\n{% highlight sh %}\n# [m](no.md)\n{% endhighlight %}\n";

fn site() -> Site {
    Site::new(&[
        ("docs/_config.yml", CONFIG),
        ("docs/Gemfile", "gem 'jekyll'"),
        ("docs/_data/nav.yml", NAVIGATION),
        ("docs/_layouts/page.html", "<a href=\"{% link _guide/pump.md %}\">"),
        ("docs/about.html", "---\npermalink: /about/\n---\n"),
        ("docs/index.md", HOME),
        (
            "docs/_guide/pump.md",
            "---\ntitle: Pump\nlayout: page\n---\n## Usage\n{: #own}\n\nText.\n",
        ),
        ("docs/_posts/2026-01-31-news.md", "---\ntitle: News\n---\n"),
    ])
}

#[test]
fn liquid_is_followed_and_keeps_its_form_in_a_move() {
    let site = site();
    assert_eq!(site.flavour(), "jekyll");
    site.check_move(&["/site/gone/", "no.html"], "_guide/pump", "_guide/engine");
    assert_eq!(site.read("docs/index.md"), HOME.replace("pump", "engine"));
    assert_eq!(site.read("docs/_data/nav.yml"), NAVIGATION.replace("/pump", "/engine"));
    assert!(site.read("docs/_layouts/page.html").contains("_guide/engine.md"));
    assert!(site.run(&["move", "_guide/", "--to", "other/"]).stderr.contains("by that name"));
}

#[test]
fn a_new_page_is_like_its_neighbours_and_a_post_keeps_its_date() {
    let site = site();
    site.extract("_guide/pump", "own", "Using it");
    assert_eq!(
        site.read("docs/_guide/using-it.md"),
        "---\ntitle: \"Using it\"\nlayout: \"page\"\n---\n\nText.\n"
    );
    assert_eq!(
        site.read("docs/_data/nav.yml"),
        format!("{NAVIGATION}- title: Using it\n  url: /guide/using-it/\n")
    );
    site.write(
        "move_page",
        "_posts/2026-01-31-news",
        json!({"new_title": "Big day", "redirect": true}),
    );
    assert!(site.read("docs/_posts/2026-01-31-big-day.md").contains("/2026/01/31/news.html"));
    assert!(site.read("docs/index.md").contains("{% post_url 2026-01-31-big-day %}"));
}

#[test]
fn an_attachment_is_linked_by_its_address() {
    let site = site();
    site.0.put("a b.png", "picture");
    let attached = site.run(&["attach", "_guide/pump", "a b.png"]).stdout;
    assert!(
        attached.contains("({{ '/assets/a%20b.png' | relative_url }})")
            && site.has("docs/assets/a b.png"),
        "{attached}"
    );
}

#[test]
fn an_excluded_readme_does_not_hide_the_home_page() {
    let site = Site::new(&[
        ("docs/_config.yml", "exclude: [README.md]\n"),
        ("docs/README.md", "# R\n"),
        ("docs/index.html", "---\n---\n"),
        ("docs/a.md", "[home](/)\n"),
    ]);
    assert_eq!(site.findings(), NONE);
}

#[test]
fn folders_for_languages_give_one_hit_and_a_retitle_names_the_children() {
    let site = Site::new(&[
        ("docs/_config.yml", "title: A\n"),
        ("docs/child.md", "---\nparent: Pump\n---\n"),
    ]);
    for folder in ["", "de/", "es/", "fr/"] {
        site.0.put(&format!("docs/{folder}pump.md"), "---\ntitle: Pump\n---\nRun acme.\n");
    }
    let found = site.serve().ok("search_pages", json!({"query": "acme"}));
    assert_eq!(strings(&found["results"], "/page_id"), ["pump"]);
    let moved = site.run(&["move", "pump", "Engine"]);
    assert!(format!("{moved:?}").contains("such as: child."), "{moved:?}");
}

#[test]
fn notes_with_links_by_name_stay_a_vault() {
    let site = Site::new(&[
        ("docs/_config.yml", ""),
        ("docs/.obsidian/app.json", "{}"),
        ("docs/a.md", "[[b]]\n"),
        ("docs/b.md", "[[a]]\n"),
    ]);
    assert_eq!(site.flavour(), "obsidian");
}

#[test]
fn an_extracted_page_is_listed_beside_its_source_wherever_that_is_served() {
    let list = "- title: Pump\n  url: /the-pump.html\n";
    let pump = "---\npermalink: /the-pump.html\n---\n## Usage\n\nText.\n";
    let site = Site::new(&[
        ("docs/_config.yml", "title: A\n"),
        ("docs/_data/nav.yml", list),
        ("docs/parts/pump.md", pump),
    ]);
    site.extract("parts/pump", "usage", "Using it");
    assert_eq!(
        site.read("docs/_data/nav.yml"),
        format!("{list}- title: Using it\n  url: /parts/using-it.html\n")
    );
}
