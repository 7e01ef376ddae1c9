//! The id and the address that Docusaurus gives a page.

use wikismith_markup::front_matter::Metadata;
use wikismith_wiki::paths;

#[derive(Debug, Clone, Copy)]
pub(super) struct Ids {
    /// Whether `01-guide` is `guide`, unless a page says otherwise.
    pub drops_numbers: bool,
}

impl Ids {
    /// A date or a version keeps its numbers.
    pub fn without_numbers(self, path: &str) -> String {
        let plain = |name| {
            let after_number = str::trim_start_matches(name, |c: char| c.is_ascii_digit());
            let rest = after_number.trim_start().trim_start_matches(['-', '_', '.']);
            let has_prefix =
                after_number.len() < name.len() && rest.len() < after_number.trim_start().len();
            let is_kept = rest.is_empty() || rest.starts_with(|c: char| c.is_ascii_digit());
            if self.drops_numbers && has_prefix && !is_kept { rest.trim_start() } else { name }
        };
        path.split('/').map(plain).collect::<Vec<_>>().join("/")
    }

    fn for_page(self, metadata: &Metadata) -> Self {
        Self {
            drops_numbers: self.drops_numbers
                && metadata.text("parse_number_prefixes") != Some("false"),
        }
    }

    /// What sidebars call a page.
    pub fn id(self, path: &str, metadata: &Metadata) -> String {
        let stem = self.for_page(metadata).without_numbers(paths::without_extension(path));
        metadata.text("id").map_or_else(|| stem.clone(), |id| paths::join(paths::folder(&stem), id))
    }

    /// From the docs' route on.
    pub fn address(self, path: &str, metadata: &Metadata) -> String {
        let folder = self.for_page(metadata).without_numbers(paths::folder(path));
        let name = paths::name(paths::without_extension(path)).to_lowercase();
        let folder_name = paths::name(paths::folder(path)).to_lowercase();
        match metadata.text("slug") {
            Some(slug) if slug.starts_with('/') => slug[1..].to_owned(),
            Some(slug) => paths::join(&folder, slug),
            None if ["index", "readme", &folder_name].contains(&&*name) => format!("{folder}/"),
            None => self.id(path, metadata),
        }
    }
}
