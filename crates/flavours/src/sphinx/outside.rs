//! The text that gets into a Sphinx site from docstrings, and from included files that are no pages.

use std::collections::HashSet;

use wikismith_markup::lines::line_start;
use wikismith_markup::sphinx::fold_name;
use wikismith_markup::{Link, LinkRole, LinkStyle, Syntax};
use wikismith_wiki::paths;

use super::Sphinx;
use crate::builder::Builder;
use crate::project::is_sample;

/// Whether the offset lies in a docstring or in a comment for autodoc, and so in no value of the program.
fn is_documentation(code: &str, at: usize) -> bool {
    let head = |at: usize| code[line_start(code, at)..at].trim_start();
    head(at).starts_with("#:")
        || ["\"\"\"", "'''"].into_iter().any(|quotes| {
            let last = code[..at].match_indices(quotes).enumerate().last();
            last.is_some_and(|(count, (opener, _))| {
                count % 2 == 0 && ["", "r", "u"].contains(&head(opener))
            })
        })
}

impl Sphinx {
    /// The labels in all such text.
    pub(super) fn labels_outside(&self) -> HashSet<String> {
        let files = &self.project.files.unwatched;
        let is_wanted = |path: &str, is_folder: bool| match is_folder {
            true => !paths::name(path).starts_with('.') && !is_sample(paths::name(path)),
            false => {
                ["py", "rst", "inc", "txt", "md"].contains(&paths::extension(path))
                    && !self.is_page(&self.project.below_root(path))
            }
        };
        let texts = files.read_all(&files.walk(&is_wanted), &|_, text| {
            text.contains(".. _") || text.contains(")=")
        });
        let lines = texts.iter().flat_map(|(_, text)| text.lines().map(str::trim));
        let names = lines.filter_map(|line| {
            line.strip_prefix(".. _").map_or_else(
                || line.strip_prefix('(')?.strip_suffix(")="),
                |rest| rest.strip_suffix(':'),
            )
        });
        names.map(|name| fold_name(name.trim_matches('`'))).collect()
    }

    /// The references in one such file. `None` for a file of another kind.
    pub(super) fn links_outside(&self, path: &str, text: &str) -> Option<Vec<Link>> {
        let whole = self.project.in_project(path)?;
        if !self.text_types().contains(&paths::extension(path))
            || path == self.project.below_home("conf.py")
        {
            return None;
        }
        // Files further off may belong to other sites. A docstring can be shown on any page.
        let is_code = paths::extension(path) == "py";
        let is_near = !paths::is_above_top(path)
            || paths::inside(paths::folder(&whole), &self.project.marker.top).is_some();
        let is_read = if is_code { !whole.split('/').any(is_sample) } else { is_near };
        if !is_read || !text.contains(":doc:`") && !text.contains(":ref:`") {
            return Some(Vec::new());
        }
        let mut links = Syntax::Rst.survey(text).links;
        links.retain(|link| {
            let names_page =
                link.style == LinkStyle::Doc && (!is_code || link.target.starts_with('/'));
            link.role == LinkRole::Link
                && (link.style == LinkStyle::Label || names_page)
                && (!is_code || is_documentation(text, link.span.start))
        });
        Some(links)
    }
}
