//! An Obsidian vault: a link names a note in any letter case, wherever that note is.

use unicode_normalization::UnicodeNormalization;
use wikismith_markup::front_matter::Metadata;
use wikismith_markup::markdown::{Extension, Markdown};
use wikismith_markup::{Anchor, Link, LinkRole, LinkStyle};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{
    Destination, Doubt, IfMissing, LinkTarget, Node, Result, Strictness, TargetKind,
};

use crate::builder::{AttachmentPlace, Builder, TitlePlace, source_path};
use crate::coverage::Coverage;
use crate::project::{Marker, Project};
use crate::settings::Document;
use crate::site_files::{SiteFiles, with_alias};
use crate::watched::Files;

pub(crate) const COVERAGE: Coverage = Coverage {
    marker: "`.obsidian/`",
    links: "A note's name or path in any letter case, with a heading's text or `^block`",
    includes: "`![[Note]]`",
    navigation: "",
    translations: "",
    redirects: "The note's `aliases`, for Obsidian Publish",
    unchecked: "A missing target in HTML, or outside the vault",
    unseen: "Canvases and bookmarks",
};

pub(crate) fn markers(files: &Files, home: &str) -> Vec<Marker> {
    Vec::from_iter(files.exists(&paths::join(home, ".obsidian")).then(|| Marker::new(home, "")))
}

#[derive(Debug)]
pub(crate) struct Obsidian(pub Project);

/// The key of the note at `path` from the vault's top.
fn path_key(path: &str) -> String {
    fold(["path:", path].concat())
}

/// The key of every note whose path ends so.
fn ending_key(ending: &str) -> String {
    fold(["ending:", ending].concat())
}

fn fold(mut path: String) -> String {
    path.truncate(path.strip_suffix(".md").unwrap_or(&path).len());
    path.make_ascii_lowercase();
    if path.is_ascii() { path } else { path.to_lowercase().nfc().collect() }
}

/// What stands between the gaps, with one space for each gap.
fn words_of(text: &str, is_gap: impl Fn(char) -> bool) -> String {
    let mut words = String::with_capacity(text.len() + 1);
    for word in text.split(is_gap).filter(|word| !word.is_empty()) {
        words.push_str(word);
        words.push(' ');
    }
    words.pop();
    words
}

/// A link in pieces.
struct Parts<'a> {
    /// Decoded.
    path: String,
    /// The target as it is written, without the label.
    written: &'a str,
    /// With its `#`, as it is written.
    fragment: &'a str,
    /// With its `|`.
    label: &'a str,
}

impl<'a> Parts<'a> {
    fn of(link: &'a Link) -> Option<Self> {
        let target = &*link.target;
        if link.style != LinkStyle::Wiki {
            let Href { path, rest } = Href::parse(target)?;
            return Some(Self { path, written: target, fragment: rest, label: "" });
        }
        // In a table the bar is written `\|`.
        let written =
            target.split_once('|').map_or(target, |(name, _)| name.trim_end_matches('\\'));
        let (path, fragment) = written.split_at(written.find('#').unwrap_or(written.len()));
        let label = &target[written.len()..];
        Some(Self { path: path.trim().to_owned(), written: written.trim(), fragment, label })
    }

    fn is_relative(&self) -> bool {
        self.path.starts_with("./") || self.path.starts_with("../")
    }
}

impl Builder for Obsidian {
    fn markdown(&self) -> Markdown {
        Markdown { extension: Extension::Obsidian, ..Markdown::WIKI }
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md"]
    }

    fn attachment_place(&self, page_path: &str, _name: &str) -> Option<AttachmentPlace> {
        let settings = self.0.read(".obsidian/app.json").unwrap_or_default();
        let settings: serde_json::Value =
            serde_json::from_str(settings.trim_start_matches('\u{feff}')).unwrap_or_default();
        let folder = settings["attachmentFolderPath"].as_str().unwrap_or_default();
        let start = if folder.starts_with("./") { paths::folder(page_path) } else { "" };
        let folder = paths::join(start, folder);
        let is_hidden = folder.split('/').any(|name| name.starts_with('.'));
        (!is_hidden).then_some(AttachmentPlace::Folder(folder))
    }

    fn keys(&self, page: Node<'_>, _metadata: &Metadata) -> Vec<String> {
        let endings = page.path.match_indices('/').map(|(at, _)| ending_key(&page.path[at + 1..]));
        endings.chain([path_key(page.path)]).collect()
    }

    fn parse_link(&self, from: Node<'_>, link: &Link) -> Option<LinkTarget> {
        let parts = Parts::of(link)?;
        let fragment = parts.fragment.split_once('#').map(|(_, fragment)| fragment.trim());
        let decode = |fragment: &str| {
            if link.style == LinkStyle::Wiki {
                fragment.to_owned()
            } else {
                paths::decode(fragment)
            }
        };
        let fragment = fragment.filter(|fragment| !fragment.is_empty()).map(decode);
        let written = (parts.written != link.target).then(|| parts.written.to_owned());
        if parts.path.is_empty() {
            return Some(LinkTarget { written, ..LinkTarget::own_page(fragment) });
        }
        let from_top = || paths::join("", &parts.path);
        let from_here = || paths::join(paths::folder(from.path), &parts.path);
        let is_by_name = !parts.is_relative() && !parts.path.starts_with('/');
        let exact = match (is_by_name, parts.is_relative()) {
            (true, _) => vec![from_top(), from_here()],
            (false, true) => vec![from_here()],
            (false, false) => vec![from_top()],
        };
        let by_name = is_by_name.then(|| ending_key(&parts.path));
        let keys = exact.iter().map(|path| path_key(path)).chain(by_name).collect();
        // Obsidian follows no link in HTML, and none out of the vault.
        let is_unknown = link.style == LinkStyle::Html || paths::is_above_top(&exact[0]);
        let if_missing =
            if is_unknown { IfMissing::Unchecked(Doubt::Elsewhere) } else { IfMissing::Broken };
        let parsed = LinkTarget { keys, fragment, written, if_missing, ..LinkTarget::default() };
        if matches!(paths::extension(&parts.path), "" | "md") {
            return Some(parsed);
        }
        let is_file = paths::is_attachment(&parts.path) || link.role == LinkRole::Embed;
        let kind = if is_file { TargetKind::File } else { TargetKind::Page };
        Some(LinkTarget { kind, file_ending: Some(exact[0].clone()), files: exact, ..parsed })
    }

    fn base<'a>(&self, from: Node<'a>, link: &Link) -> Option<&'a str> {
        let is_path = link.style != LinkStyle::Wiki && Parts::of(link)?.is_relative();
        is_path.then(|| paths::folder(from.path))
    }

    fn targets(&self, from: Node<'_>, link: &Link, to: Destination<'_>) -> Option<Vec<String>> {
        let (parts, file) = (Parts::of(link)?, source_path(to));
        let is_wiki = link.style == LinkStyle::Wiki;
        let keeps_extension = parts.path.ends_with(".md") || parts.path.is_empty() && !is_wiki;
        let path = file.strip_suffix(".md").filter(|_| !keeps_extension).unwrap_or(file);
        let (folder, name) = (paths::folder(from.path), paths::name(path));
        let way = paths::relative(folder, path);
        let dotted = if paths::is_above_top(&way) { way.clone() } else { format!("./{way}") };
        let forms = if parts.path.starts_with('/') {
            vec![format!("/{path}")]
        } else if parts.path.starts_with("./") || is_wiki && parts.is_relative() {
            vec![dotted]
        } else if !is_wiki && !self.is_from_top(&parts.path) {
            // Other programs read a Markdown link as a relative path, unless it plainly is none.
            vec![way, dotted]
        } else if parts.path.contains('/') {
            vec![path.to_owned(), dotted]
        } else {
            vec![name.to_owned(), path.to_owned(), dotted]
        };
        let written = |form: String| {
            if !is_wiki {
                return paths::encode(&form) + parts.fragment;
            }
            // A name that has to gain a folder goes on showing what it showed.
            let gains_folder = form.contains('/') && parts.path.eq_ignore_ascii_case(name);
            let needs_label =
                gains_folder && parts.label.is_empty() && link.role != LinkRole::Embed;
            let label = if needs_label { &format!("|{}", parts.written) } else { parts.label };
            format!("{form}{}{label}", parts.fragment)
        };
        Some(forms.into_iter().map(written).collect())
    }

    /// A link quotes the heading, without the characters that would end the link.
    fn anchor_names(&self, anchor: &Anchor) -> Vec<String> {
        let Some(heading) = &anchor.heading else { return vec![anchor.id.clone()] };
        let ends_a_link = |c| matches!(c, '#' | '|' | '^' | ':' | '[' | ']' | '\\');
        vec![words_of(heading, |c| c.is_whitespace() || ends_a_link(c))]
    }

    /// `A#B` names the heading B below A. Of several that fit, the first counts.
    fn find_anchor(&self, anchors: &[Anchor], fragment: &str) -> Option<usize> {
        let wanted: Vec<String> = fragment.rsplit('#').map(|name| self.anchor_key(name)).collect();
        (0..anchors.len()).find(|position| {
            let mut keys =
                self.names_upwards(anchors, *position).map(|name| self.anchor_key(&name));
            keys.next().as_ref() == wanted.first()
                && wanted[1..].iter().all(|above| keys.any(|key| key == *above))
        })
    }

    fn longer_anchor_names(&self, anchors: &[Anchor], position: usize, like: &str) -> Vec<String> {
        let mut names: Vec<String> = self.names_upwards(anchors, position).collect();
        names.reverse();
        let shortest = like.split('#').count().clamp(1, names.len());
        (shortest..=names.len()).map(|length| names[names.len() - length..].join("#")).collect()
    }

    fn anchor_key(&self, fragment: &str) -> String {
        let fragment = fragment.rsplit('#').next().unwrap_or_default().trim();
        if fragment.starts_with('^') {
            return fragment.to_lowercase();
        }
        let is_ignored = |c: char| {
            c.is_whitespace() || c.is_ascii_punctuation() && !matches!(c, '-' | '_' | '\'')
        };
        fold(words_of(fragment, is_ignored))
    }

    fn strictness(&self) -> Strictness {
        Strictness::Documents
    }

    fn title_place(&self) -> TitlePlace {
        TitlePlace::FileName
    }

    fn served_path(&self, _page: Node<'_>) -> Option<String> {
        None
    }

    fn site_files(&self) -> Option<&dyn SiteFiles> {
        Some(self)
    }
}

/// Obsidian keeps its bookmarks itself, so they are only searched. Its Publish redirects the paths among a note's `aliases`.
impl SiteFiles for Obsidian {
    fn paths(&self) -> Vec<String> {
        vec![".obsidian/bookmarks.json".to_owned()]
    }

    fn references(&self, _file: &Document) -> Vec<Link> {
        Vec::new()
    }

    fn without(&self, _file: &Document, _link: &Link) -> Option<String> {
        None
    }

    fn redirects_file(&self) -> Result<Option<String>> {
        Ok(None)
    }

    fn with_redirect(
        &self,
        _path: &str,
        text: &str,
        old: Node<'_>,
        new: Node<'_>,
    ) -> Option<String> {
        with_alias(
            text,
            "aliases",
            paths::without_extension(old.path),
            paths::without_extension(new.path),
        )
    }
}

impl Obsidian {
    /// The name of the anchor at `position`, and then those of the headings that it lies below.
    fn names_upwards(&self, anchors: &[Anchor], position: usize) -> impl Iterator<Item = String> {
        let parent =
            |at: &usize| anchors[..*at].iter().rposition(|above| above.level < anchors[*at].level);
        std::iter::successors(Some(position), parent).flat_map(|at| self.anchor_names(&anchors[at]))
    }

    fn is_from_top(&self, path: &str) -> bool {
        path.split_once('/').is_some_and(|(first, _)| first != ".." && self.0.exists(first))
    }
}
