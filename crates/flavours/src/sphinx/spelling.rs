//! Writing a reference of Sphinx anew, in the form that it has.

use wikismith_markup::{Link, LinkRole, LinkStyle};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{Destination, Node};

use super::{Sphinx, split_pattern};
use crate::builder::source_path;

/// The way to `path` in the form of `old`.
fn way_to(base: &str, path: &str, old: &str) -> String {
    let way = paths::relative(base, path);
    match old.starts_with("./") && !paths::is_above_top(&way) {
        _ if old.starts_with('/') => format!("/{path}"),
        true => format!("./{way}"),
        false => way,
    }
}

impl Sphinx {
    pub(super) fn spellings(
        &self,
        from: Node<'_>,
        link: &Link,
        to: Destination<'_>,
    ) -> Option<Vec<String>> {
        let (base, file, old) = (self.folder_of(from, link), source_path(to), &*link.target);
        let name = paths::without_extension(file);
        let [whole_base, whole_file] = [base, file].map(|path| self.project.in_project(path));
        Some(match link.style {
            LinkStyle::Doc if link.role == LinkRole::Entry && self.is_page(paths::name(old)) => {
                vec![way_to(base, file, old)]
            }
            LinkStyle::Doc => vec![way_to(base, name, old)],
            LinkStyle::Label => vec![format!("{name}:{}", old.split_once(':')?.1)],
            LinkStyle::Glob => {
                let (folder, rest) = (way_to(base, file, old), split_pattern(old).1);
                vec![if folder.is_empty() {
                    rest.to_owned()
                } else {
                    format!("{}/{rest}", folder.trim_end_matches('/'))
                }]
            }
            LinkStyle::Path | LinkStyle::Include(_) => {
                // A way to a file beside the pages is found from the project's root.
                let is_outside = paths::is_above_top(file) && !old.starts_with('/');
                let way = if is_outside {
                    paths::relative(&whole_base?, &whole_file?)
                } else {
                    way_to(base, file, old)
                };
                vec![if old.ends_with(".*") {
                    format!("{}.*", paths::without_extension(&way))
                } else {
                    way
                }]
            }
            LinkStyle::Markdown => {
                let href = Href::parse(old)?;
                let has_extension = href.path.is_empty()
                    || href.rest.contains('#')
                    || !paths::extension(&href.path).is_empty();
                vec![
                    href.leading_to(base, if has_extension { file } else { name }),
                    href.leading_to(base, file),
                ]
            }
            LinkStyle::Html => {
                let in_static = self
                    .config
                    .static_folders
                    .iter()
                    .find_map(|folder| paths::inside(folder, file));
                vec![Href::parse(old)?.leading_to(
                    base,
                    &in_static.map_or(format!("{name}.html"), |rest| paths::join("_static", rest)),
                )]
            }
            _ => return None,
        })
    }
}
