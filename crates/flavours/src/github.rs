//! Files as GitHub shows them: a link is a path to any file or folder of the repository.

use wikismith_markup::Link;
use wikismith_markup::markdown::Markdown;
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{Destination, IfMissing, LinkTarget, Node, Strictness};

use crate::builder::{Builder, aim_of, file_key, source_path};
use crate::project::Project;

pub(crate) struct GitHub(pub Project);

impl Builder for GitHub {
    fn markdown(&self) -> Markdown {
        Markdown::GITHUB
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md", "mdx", "markdown", "mdown", "mdwn", "mkd", "mkdn"]
    }

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        let href = Href::parse(&link.target)?;
        let mut parsed = aim_of(link, &href);
        parsed.fragment = parsed.fragment.filter(|fragment| !is_built_in(fragment));
        let path = if href.is_absolute() {
            Some(self.0.below_root(&href.path))
        } else {
            self.0.shortest(&href.from(paths::folder(from.path)))
        };
        // Above the repository's root lie its issues, its wiki and its releases.
        let Some(path) = path else {
            return Some(LinkTarget { if_missing: IfMissing::Unknown, ..parsed });
        };
        Some(LinkTarget { keys: vec![file_key(&path)], files: vec![path], ..parsed })
    }

    fn targets(&self, from: Node<'_>, link: &Link, to: Destination<'_>) -> Option<Vec<String>> {
        let href = Href::parse(&link.target)?;
        // Both ends may lie outside the pages' folder, so the way is found from the root.
        let folder = self.0.in_project(paths::folder(from.path))?;
        Some(vec![href.leading_to(&folder, &self.0.in_project(source_path(to))?)])
    }

    fn anchor_key(&self, fragment: &str) -> String {
        fragment.strip_prefix("user-content-").unwrap_or(fragment).to_lowercase()
    }

    fn strictness(&self) -> Strictness {
        Strictness::Documents
    }

    fn is_linked_from_outside(&self) -> bool {
        true
    }
}

/// GitHub has `#readme`, and `#L10` for a line.
fn is_built_in(fragment: &str) -> bool {
    let is_line = fragment
        .strip_prefix('L')
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    is_line || fragment == "readme"
}
