//! Where VitePress serves a page.

use regex::Regex;
use wikismith_wiki::paths;

use crate::settings::{Node, Value};

/// The `rewrites`, which serve a page at another path than its own.
#[derive(Debug, Clone, Default)]
pub(super) struct Routes {
    rules: Vec<(Regex, String)>,
    /// Whether a function makes them.
    pub are_computed: bool,
}

impl Routes {
    pub fn new(rewrites: Option<&Node>) -> Self {
        let rule = |(from, to): &(Node, Node)| {
            let parameter = Regex::new(r":(\w+)(\*|\+|\(\.\*\))?").ok()?;
            let from = from.text()?.replace(".md", r"\.md");
            let from = parameter.replace_all(&from, |found: &regex::Captures<'_>| {
                format!("(?<{}>{})", &found[1], if found.get(2).is_some() { ".*" } else { "[^/]+" })
            });
            let to = parameter.replace_all(to.text()?, "$${$1}").into_owned();
            Some((Regex::new(&format!("^{from}$")).ok()?, to))
        };
        let pairs = rewrites.map_or(&[][..], Node::pairs);
        let rules: Vec<_> = pairs.iter().filter_map(rule).collect();
        Self {
            are_computed: rules.len() < pairs.len()
                || rewrites
                    .is_some_and(|all| pairs.is_empty() && !matches!(all.value, Value::Map(_))),
            rules,
        }
    }

    /// The page's address without `.html`.
    pub fn of(&self, path: &str) -> String {
        let rule = self.rules.iter().find(|(from, _)| from.is_match(path));
        paths::without_extension(&rule.map_or(path.into(), |(from, to)| from.replace(path, to)))
            .to_owned()
    }
}
