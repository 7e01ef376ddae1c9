//! Files as GitHub shows them: a link is a path to any file or folder of the repository.

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::markdown::Markdown;
use wikismith_markup::{Link, LinkStyle};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{Destination, Doubt, IfMissing, LinkTarget, Node, Strictness};

use crate::builder::{Builder, aim_of, file_key, source_path};
use crate::coverage::Coverage;
use crate::includes::Include;
use crate::project::Project;

pub(crate) const COVERAGE: Coverage = Coverage {
    marker: "None",
    links: "A path to any file or folder of the repository; `/x` starts at its root",
    includes: "An MDX `import`",
    navigation: "",
    translations: "",
    redirects: "",
    unchecked: "A path above the repository's root, and a missing import",
    unseen: "Links to the repository by its full address",
};

#[derive(Debug)]
pub(crate) struct GitHub(pub Project);

impl Builder for GitHub {
    fn markdown(&self) -> Markdown {
        Markdown::GITHUB
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md", "mdx", "markdown", "mdown", "mdwn", "mkd", "mkdn"]
    }

    fn keys(&self, _page: Node<'_>, _metadata: &Metadata) -> Vec<String> {
        Vec::new()
    }

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        if let Some(import) = Include::of(link) {
            let file = self.0.shortest(&paths::join(paths::folder(from.path), import.path))?;
            let if_missing = IfMissing::Unchecked(Doubt::Bundler);
            return Some(LinkTarget { if_missing, ..import.aim(vec![file]) });
        }
        let href = Href::parse(&link.target)
            .filter(|_| matches!(link.style, LinkStyle::Markdown | LinkStyle::Html))?;
        let mut parsed = aim_of(link, &href);
        parsed.fragment = parsed.fragment.filter(|fragment| !is_built_in(fragment));
        let path = if href.is_absolute() {
            Some(self.0.below_root(&href.path))
        } else {
            self.0.shortest(&href.from(paths::folder(from.path)))
        };
        // Above the repository's root lie its issues, its wiki and its releases.
        let Some(path) = path else {
            return Some(LinkTarget {
                if_missing: IfMissing::Unchecked(Doubt::Elsewhere),
                ..parsed
            });
        };
        Some(LinkTarget { keys: vec![file_key(&path)], files: vec![path], ..parsed })
    }

    fn targets(&self, from: Node<'_>, link: &Link, to: Destination<'_>) -> Option<Vec<String>> {
        let href = Href::parse(&link.target)?;
        // Both ends may lie outside the pages' folder, so the way is found from the root.
        let folder = self.0.in_project(paths::folder(from.path))?;
        let file = self.0.in_project(source_path(to))?;
        Some(vec![match Include::of(link) {
            Some(import) => import.with_path(&paths::relative(&folder, &file)),
            None => href.leading_to(&folder, &file),
        }])
    }

    fn anchor_key(&self, fragment: &str) -> String {
        fragment.strip_prefix("user-content-").unwrap_or(fragment).to_lowercase()
    }

    fn strictness(&self) -> Strictness {
        Strictness::Documents
    }

    fn served_path(&self, _page: Node<'_>) -> Option<String> {
        None
    }
}

/// GitHub has `#readme`, and `#L10` for a line.
fn is_built_in(fragment: &str) -> bool {
    let is_line = fragment
        .strip_prefix('L')
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    is_line || fragment == "readme"
}
