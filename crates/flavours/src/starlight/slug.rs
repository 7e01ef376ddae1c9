//! Where Starlight serves a page.

use wikismith_markup::front_matter::Metadata;
use wikismith_wiki::paths;

/// A page's address below the site's, without a `/` at either end.
pub(super) fn slug_of(path: &str, metadata: &Metadata) -> String {
    let part = |name: &str| {
        name.to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    let by_path =
        || paths::without_extension(path).split('/').map(part).collect::<Vec<_>>().join("/");
    let slug = metadata.text("slug").map_or_else(by_path, |slug| paths::join("", slug));
    if paths::name(&slug) == "index" { paths::folder(&slug).to_owned() } else { slug }
}
