//! What a flavour must say about its builder's own files: settings, navigation and redirects.

use wikismith_markup::Link;
use wikismith_markup::front_matter::{self, Metadata, Value};
use wikismith_wiki::{Error, ErrorKind, NewEntry, Node, Result};

use crate::settings::{Document, Editor, Leaf, Step};

/// Paths are the builder's, except those of documents, which start at the project's root. A method
/// that has a namesake in [`Navigation`](wikismith_wiki::Navigation) is explained there.
pub(crate) trait SiteFiles {
    /// The files that may hold references.
    fn paths(&self) -> Vec<String>;

    /// In the text's order.
    fn references(&self, file: &Document) -> Vec<Link>;

    /// The source of `target`, to take the place of that of `link`.
    fn written(&self, file: &Document, link: &Link, target: &str) -> String {
        Editor(file).string(target, &link.target_span)
    }

    /// The same for all targets that one change writes into the file.
    fn written_together(&self, file: &Document, links: &[(&Link, String)]) -> Vec<String> {
        links.iter().map(|(link, target)| self.written(file, link, target)).collect()
    }

    /// `new` is `old` with targets written anew. This is its text once the relative targets whose
    /// start has moved are written anew too, or `None` if there are none.
    fn rebased(&self, _old: &Document, _new: &str) -> Option<String> {
        None
    }

    /// `file` is the path of the one that has this `text`.
    fn entry_for(&self, _file: (&str, &str), _path: &str, _metadata: &Metadata) -> Option<String> {
        None
    }

    fn entry_beside_source(&self, _path: &str, _metadata: &Metadata) -> Option<String> {
        None
    }

    fn is_for_own_folder(&self, _path: &str) -> bool {
        false
    }

    fn with_entry(&self, _file: &Document, _entry: NewEntry<'_>) -> Option<String> {
        None
    }

    fn without(&self, file: &Document, link: &Link) -> Option<String>;

    fn redirects_file(&self) -> Result<Option<String>> {
        Err(Error::no_redirects())
    }

    /// `path` starts at the project's root.
    fn with_redirect(
        &self,
        _path: &str,
        _text: &str,
        _old: Node<'_>,
        _new: Node<'_>,
    ) -> Option<String> {
        None
    }
}

/// The item that a new entry is to follow, with the entry in it: its source's, its last neighbour's,
/// or else the last of the outermost list. `entries` are all that the file has.
pub(crate) fn place_for<'a>(
    entries: &[Leaf<'a>],
    new: NewEntry<'_>,
) -> Option<(Step<'a>, Leaf<'a>)> {
    let leaf_of = |link: &Link| entries.iter().find(|leaf| leaf.node.span == link.target_span);
    let beside =
        new.source.into_iter().chain(new.neighbours.iter().rev().copied()).find_map(leaf_of);
    let leaf = beside.or(entries.last())?;
    let mut lists = leaf.trail.iter().copied().filter(|step| step.is_in_list());
    let step = match beside {
        Some(_) => lists.next_back()?,
        None => lists.next().map(|step| Step { position: step.count() - 1, ..step })?,
    };
    Some((step, leaf.clone()))
}

/// The file without the item that `leaf` is the link of. An item that has others below it loses only that link.
pub(crate) fn without_link(file: &Document, leaf: &Leaf<'_>) -> Option<String> {
    let pair = *leaf.trail.last()?;
    let has_children = pair.container.pairs().iter().any(|(_, value)| !value.items().is_empty());
    if has_children { Editor(file).remove(pair) } else { Editor(file).remove_item(leaf, true) }
}

pub(crate) fn needs_plugin(plugin: &str) -> Error {
    let message = format!("This site can redirect an old address only with the plugin {plugin}");
    let hint = "Nothing was written. Install it and name it in the site's settings, or leave `redirect` out.";
    Error::new(ErrorKind::Unsupported, message, hint)
}

/// A page's text with `old` in the list `key`, and without its own `new` name.
pub(crate) fn with_alias(text: &str, key: &str, old: &str, new: &str) -> Option<String> {
    let mut aliases = Metadata::parse(text).list(key).to_vec();
    aliases.retain(|alias| {
        ![old, new].map(|name| name.trim_matches('/')).contains(&alias.trim_matches('/'))
    });
    aliases.push(old.to_owned());
    front_matter::set(text, key, Value::List(&aliases)).ok()
}
