//! The references in `mkdocs.yml`, and in the files that list one folder's pages.

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::lines::{line_end, line_ending, line_start};
use wikismith_markup::{Directive, Link, LinkRole, LinkStyle};
use wikismith_wiki::{NewEntry, Node as Page, Result, paths};

use super::plain_patterns;
use crate::languages::Languages;
use crate::patterns::Patterns;
use crate::project::Project;
use crate::settings::{Document, Editor, Format, Leaf, Node, Value};
use crate::site_files::{SiteFiles, needs_plugin, place_for};

#[derive(Debug)]
pub(super) struct Navigation {
    pub project: Project,
    /// `mkdocs.yml`, and the files that it inherits from.
    pub settings: Vec<String>,
    /// The one whose `nav` is in force.
    pub nav_file: Option<String>,
    /// Whether that has to list every page.
    pub lists_all: bool,
    pub redirects_file: Option<String>,
    pub has_folder_files: bool,
    pub exempt: Patterns,
    pub blogs: Vec<String>,
    pub languages: Languages,
}

/// Whether a plugin puts other entries in the place of this one.
fn is_wildcard(leaf: &Leaf<'_>) -> bool {
    leaf.text.starts_with("...")
        || leaf.text.contains('*')
        || leaf.text.starts_with("!")
        || !leaf.node.tag.is_empty()
        || leaf.trail.iter().any(|step| !step.container.tag.is_empty())
}

fn entries(file: &Document) -> Vec<Leaf<'_>> {
    let aliased = file.root.get("nav").map(Node::aliased).unwrap_or_default();
    let may_have_globs = paths::name(&file.path) == ".nav.yml";
    let is_entry = |leaf: &Leaf<'_>| {
        // Beside a `glob` stand its options.
        let is_option =
            may_have_globs && leaf.parent().is_some_and(|one| one.get("glob").is_some());
        let is_in_nav = matches!(leaf.keys().first(), Some(&"nav" | &"arrange"))
            || aliased.iter().any(|span| span.contains(&leaf.node.span.start));
        is_in_nav && !leaf.is_key && !is_option && !is_wildcard(leaf)
    };
    file.root.leaves().into_iter().filter(is_entry).collect()
}

impl Navigation {
    pub const FOLDER_FILES: [&str; 2] = [".pages", ".nav.yml"];

    pub fn is_explicit(nav: &Node) -> bool {
        let leaves = nav.leaves();
        !leaves.is_empty() && !leaves.iter().any(|leaf| !leaf.is_key && is_wildcard(leaf))
    }
}

impl SiteFiles for Navigation {
    fn paths(&self) -> Vec<String> {
        let is_folder_file = |name: &str| Self::FOLDER_FILES.contains(&name);
        let in_folders = self.has_folder_files.then(|| self.project.find("", &is_folder_file));
        self.settings.iter().cloned().chain(in_folders.unwrap_or_default()).collect()
    }

    fn references(&self, file: &Document) -> Vec<Link> {
        let path = self.project.below_root(&file.path);
        let is_in_force = self.nav_file.as_ref() == Some(&path) || self.is_for_own_folder(&path);
        let entries = if is_in_force { entries(file) } else { Vec::new() };
        let mut links: Vec<Link> =
            entries.iter().map(|leaf| leaf.link(LinkStyle::Path, LinkRole::Entry)).collect();
        for leaf in file.root.leaves() {
            match (&leaf.keys()[..], leaf.is_key) {
                (["plugins", .., "redirect_maps", _], true) => {
                    links.push(leaf.link(LinkStyle::Path, LinkRole::Redirected))
                }
                (
                    ["plugins", .., "redirect_maps", _]
                    | ["extra_css" | "extra_javascript"]
                    | ["extra_javascript", "path"]
                    | ["theme", "logo" | "favicon"],
                    false,
                ) => {
                    links.push(leaf.link(LinkStyle::Path, LinkRole::Setting));
                }
                (["markdown_extensions", .., "pymdownx.snippets", "auto_append"], false) => {
                    links
                        .push(leaf.link(LinkStyle::Include(Directive::Snippet), LinkRole::Setting));
                }
                (["INHERIT"], false) if leaf.trail.len() == 1 && leaf.node.tag.is_empty() => {
                    let parent = paths::join(paths::folder(&file.path), leaf.text);
                    let link = leaf.link(LinkStyle::Path, LinkRole::Setting);
                    let as_link = || Link { target: self.project.below_root(&parent), ..link };
                    links.extend((!paths::is_above_top(&parent)).then(as_link));
                }
                ([key], false) if plain_patterns::KEYS.contains(key) => {
                    links.extend(plain_patterns::links(&self.project, file, &leaf))
                }
                _ => {}
            }
        }
        links.sort_by_key(|link| link.span.start);
        links
    }

    fn written(&self, file: &Document, link: &Link, target: &str) -> String {
        match link.style {
            LinkStyle::Ref => plain_patterns::written(&self.project, file, link, target),
            _ => Editor(file).string(target, &link.target_span),
        }
    }

    fn entry_for(&self, (file, text): (&str, &str), path: &str, _: &Metadata) -> Option<String> {
        // A translation is listed as its page is, and a blog lists its posts itself.
        let page =
            self.languages.locate(path).filter(|page| self.languages.is_default(page.language))?;
        let is_post = self
            .blogs
            .iter()
            .any(|blog| paths::inside(&paths::join(blog, "posts"), &page.path).is_some());
        if is_post || self.exempt.has(&page.path) {
            return None;
        } else if !self.is_for_own_folder(file) {
            return (self.lists_all && self.nav_file.as_deref() == Some(file)).then_some(page.path);
        }
        let child = paths::inside(paths::folder(file), &page.like(&page.path))?
            .split('/')
            .next()?
            .to_owned();
        let list = Document::parse(file, text.to_owned()).ok()?;
        list.root.get("nav").is_some_and(Self::is_explicit).then_some(child)
    }

    fn is_for_own_folder(&self, path: &str) -> bool {
        Self::FOLDER_FILES.contains(&paths::name(path))
    }

    fn with_entry(&self, file: &Document, entry: NewEntry<'_>) -> Option<String> {
        let editor = Editor(file);
        if let Some(pattern) = entry.source.filter(|source| source.style == LinkStyle::Ref) {
            return plain_patterns::with_another(file, pattern, entry.target);
        }
        let (place, model) = place_for(&entries(file), entry)?;
        let path = editor.string(entry.target, &model.node.span);
        // A title is written where its neighbours have theirs.
        let source = match place.value().pairs().first().filter(|_| entry.target.contains('.')) {
            Some(_) if file.format == Format::Toml => {
                format!("{{ {} = {path} }}", editor.string(entry.title, &model.node.span))
            }
            Some((title, _)) => format!("{}: {path}", editor.string(entry.title, &title.span)),
            None => path,
        };
        editor.insert_after(place, &source)
    }

    fn without(&self, file: &Document, link: &Link) -> Option<String> {
        if link.style == LinkStyle::Ref {
            return plain_patterns::without(file, link);
        }
        let (editor, leaf) = (Editor(file), file.leaf_of(link)?);
        match link.role {
            LinkRole::Entry => editor.remove_item(&leaf, true),
            _ => editor
                .remove(*leaf.trail.last().filter(|_| leaf.keys().contains(&"redirect_maps"))?),
        }
    }

    fn redirects_file(&self) -> Result<Option<String>> {
        self.redirects_file.clone().map(Some).ok_or_else(|| needs_plugin("mkdocs-redirects"))
    }

    fn with_redirect(
        &self,
        path: &str,
        text: &str,
        old: Page<'_>,
        new: Page<'_>,
    ) -> Option<String> {
        // The plugin knows nothing of languages.
        let [Some(old_page), Some(new_page)] =
            [old, new].map(|page| self.languages.locate(page.path))
        else {
            return None;
        };
        if old.address == new.address || !self.languages.is_default(old_page.language) {
            return Some(text.to_owned());
        }
        let file = Document::parse(path, text.to_owned()).ok()?;
        if file.format == Format::Toml {
            return with_redirect_in_toml(&file, [&old_page.path, &new_page.path]);
        }
        let (editor, leaves) = (Editor(&file), file.root.leaves());
        let plugin = leaves.iter().find(|leaf| {
            leaf.text == "redirects"
                && matches!(leaf.keys()[..], ["plugins"] | ["plugins", "redirects"])
        })?;
        let options = plugin.trail.last().filter(|_| plugin.is_key).map(|pair| pair.value());
        let table = options.and_then(|options| options.get("redirect_maps"));
        let like =
            table.and_then(|table| table.pairs().last()).map_or(0..0, |(key, _)| key.span.clone());
        let pair = format!(
            "{}: {}",
            editor.string(&old_page.path, &like),
            editor.string(&new_page.path, &like)
        );
        if let Some(table) = table.filter(|table| matches!(table.value, Value::Map(_))) {
            return editor.append(table, &pair);
        }
        // The plugin is only named so far, or its table is blank.
        if editor.has_brackets(plugin.parent()?) {
            return None;
        }
        let blank_table = leaves.iter().find(|leaf| leaf.is_key && leaf.text == "redirect_maps");
        let key = blank_table.unwrap_or(plugin).node.span.clone();
        let (eol, end) = (line_ending(text), line_end(text, key.end));
        let indent = " ".repeat(key.start - line_start(text, key.start) + 2);
        let lines = match blank_table {
            Some(_) => format!("{eol}{indent}{pair}"),
            None if options.is_some_and(|options| !options.pairs().is_empty()) => return None,
            None => format!("{eol}{indent}redirect_maps:{eol}{indent}  {pair}"),
        };
        let rest = &text[key.end..end];
        let comment = rest.find(" #").map_or("", |at| &rest[at..]);
        editor.replace(key.end..end, &format!(":{comment}{lines}"))
    }
}

fn with_redirect_in_toml(file: &Document, paths: [&str; 2]) -> Option<String> {
    let (editor, eol) = (Editor(file), line_ending(&file.text));
    let pair = paths.map(|path| editor.string(path, &(0..0))).join(" = ");
    match file.root.at(&["plugins", "redirects", "redirect_maps"]) {
        Some(table) if editor.has_brackets(table) || !table.pairs().is_empty() => {
            editor.append(table, &pair)
        }
        Some(table) => editor.replace(table.span.end..table.span.end, &format!("{eol}{pair}")),
        None => {
            let end = file.text.len();
            editor.replace(
                end..end,
                &format!("{eol}[project.plugins.redirects.redirect_maps]{eol}{pair}{eol}"),
            )
        }
    }
}
