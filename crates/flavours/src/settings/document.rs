//! One parsed settings file, and several that add to one another.

use wikismith_markup::Link;
use wikismith_markup::lines::{line_number, one_line};
use wikismith_wiki::{Error, Result, paths};

use super::node::{Fault, Leaf, Node, Value};
use super::{python, script, toml, yaml};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Yaml,
    Toml,
    Json,
    /// JavaScript or TypeScript.
    Script,
    Python,
}

#[derive(Debug, Clone)]
pub(crate) struct Document {
    /// From the project's root.
    pub path: String,
    pub text: String,
    pub format: Format,
    pub root: Node,
}

impl Document {
    /// The extension of `path` tells the format.
    pub fn parse(path: &str, text: String) -> Result<Self> {
        let extension = paths::extension(path);
        let (format, name) = match extension {
            "toml" => (Format::Toml, "TOML"),
            "json" => (Format::Json, "JSON"),
            "js" | "cjs" | "mjs" | "jsx" => (Format::Script, "JavaScript"),
            "ts" | "cts" | "mts" | "tsx" => (Format::Script, "TypeScript"),
            "py" => (Format::Python, "Python"),
            _ => (Format::Yaml, "YAML"),
        };
        let parsed = match format {
            _ if text.trim_start_matches('\u{feff}').trim().is_empty() => {
                Ok(Node::new(0..0, Value::Null))
            }
            Format::Yaml => yaml::parse(&text),
            // All of Zensical's settings lie in one table, and are those of MkDocs.
            Format::Toml if paths::name(path) == "zensical.toml" => {
                toml::parse(&text).map(|all| all.get("project").cloned().unwrap_or(all))
            }
            Format::Toml => toml::parse(&text),
            Format::Python => python::parse(&text),
            Format::Json => script::parse_json(&text),
            Format::Script => script::parse(&text, extension),
        };
        let root = parsed.map_err(|Fault { at, cause }| {
            let (line, cause) =
                (line_number(&text, text.floor_char_boundary(at)), one_line(&cause, 200));
            let message = format!("{path}:{line}: these settings are not valid {name}: {cause}");
            Error::invalid(
                message,
                "Correct that file. Without it, the site's links cannot be followed.",
            )
        })?;
        Ok(Self { path: path.to_owned(), text, format, root })
    }

    /// The text that `link` was made of.
    pub fn leaf_of(&self, link: &Link) -> Option<Leaf<'_>> {
        self.root.leaves().into_iter().find(|leaf| leaf.node.span == link.target_span)
    }
}

/// Settings in several files. Of two that have a setting, the earlier counts.
#[derive(Debug, Default)]
pub(crate) struct Layers(pub Vec<Node>);

impl Layers {
    /// Adds a file that holds only the settings below `key`.
    pub fn add_below(&mut self, key: &str, node: Node) {
        let key = Node::new(0..0, Value::Text(key.to_owned()));
        self.0.push(Node::new(0..0, Value::Map(vec![(key, node)])));
    }

    pub fn at(&self, path: &[&str]) -> Option<&Node> {
        self.0.iter().find_map(|root| root.at(path))
    }

    pub fn text(&self, path: &[&str]) -> Option<&str> {
        self.at(path)?.text().filter(|text| !text.is_empty())
    }

    pub fn switch(&self, path: &[&str]) -> Option<bool> {
        self.at(path)?.switch()
    }

    pub fn texts(&self, path: &[&str]) -> Vec<&str> {
        self.at(path).map(Node::texts).unwrap_or_default()
    }
}
