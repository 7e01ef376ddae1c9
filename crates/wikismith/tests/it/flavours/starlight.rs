//! Starlight.

use serde_json::json;
use wikismith_testkit::mcp::Client;

use super::Site;
use crate::links::{broken, write};
use crate::support::strings;

const FILE: &str = "astro.config.mjs";
const CONFIG: &str = "import starlight from '@astrojs/starlight';
export default {
  base: '/manual',
  integrations: [starlight({
    locales: { root: { lang: 'en' }, de: { lang: 'de' } },
    sidebar: ['pump', { label: 'Parts', items: [{ autogenerate: { directory: 'parts' } }] }],
  })],
};
";

fn site() -> (Site, Client) {
    let site = Site::new(&[
        (FILE, CONFIG),
        (
            "src/content/docs/index.mdx",
            "<LinkCard href=\"/manual/pump/#usage\" /> [a](./pump.md) [b](/manual/the-valve/) ![c](../../assets/a.png)",
        ),
        (
            "src/content/docs/pump.md",
            "---\ntitle: Pump\n---\n## Usage\n\nRun `acme start` to get some water out of it.\n",
        ),
        (
            "src/content/docs/de/pump.md",
            "---\ntitle: Pumpe\n---\n`acme start` liefert Wasser. [Ventil](/manual/de/the-valve/)\n",
        ),
        ("src/content/docs/parts/valve.md", "---\ntitle: Valve\nslug: the-valve\n---\n"),
        ("src/assets/a.png", ""),
    ]);
    let client = site.0.serve_with(&["--folder", "src/content/docs"]);
    (site, client)
}

#[test]
fn a_move_repairs_addresses_and_the_sidebar_and_can_redirect() {
    let (site, mut client) = site();
    assert_eq!(broken(&mut client), ["./pump.md"]);
    write(&mut client, "move_page", "pump", json!({"new_id": "Big Engine", "redirect": true}));
    assert!(site.read("src/content/docs/index.mdx").contains("\"/manual/big-engine/#usage\""));
    assert!(site.read(FILE).contains("['big-engine', {") && site.read(FILE).contains("redirects: { '/pump/': '/manual/big-engine/', '/de/pump/': '/manual/de/big-engine/' }"), "{}", site.read(FILE));
    assert!(site.has("src/content/docs/de/Big Engine.md"));

    write(&mut client, "move_page", "Big Engine", json!({"new_id": "parts/engine"}));
    assert!(
        site.read(FILE).contains("sidebar: [{ label: 'Parts'")
            && site.read(FILE).contains("'/manual/parts/engine/'")
    );
    assert_eq!(broken(&mut client), ["./pump.md"]);
}

#[test]
fn a_page_and_its_translations_give_one_hit() {
    let (_site, mut client) = site();
    for (query, page) in [("acme start", "pump"), ("acme Wasser", "de/pump")] {
        let found = client.ok("search_pages", json!({"query": query}));
        assert_eq!(strings(&found["results"], "/page_id"), [page], "{query}");
    }
}

#[test]
fn a_page_that_git_ignores_may_be_generated() {
    let (site, mut client) = site();
    site.0.put(".gitignore", "cli.mdx\n");
    site.0.put("src/content/docs/a.md", "[a](/manual/cli/) [b](/manual/gone/)\n");
    assert_eq!(broken(&mut client), ["./pump.md", "/manual/gone/"]);
}
