//! What the target of a link, an image or an include means, by the rules of XWiki's resolvers.

use wikismith_markup::xwiki::ReferenceKind;

use crate::names::{HOME, Reference, SpacePath, escapes_next, split_names};

/// The types of reference that lead to no page of a wiki.
const OTHER_TYPES: [&str; 8] =
    ["data", "icon", "interwiki", "mailto", "path", "unc", "url", "user"];

/// How a target names its page.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Notation {
    /// As in `A.B`, which is the terminal page if that exists, and else the nested one.
    Loose,
    /// As in `doc:A.B`, which is just that document.
    Document,
    /// As in `space:A.B`, which is the nested page.
    Space,
    /// As in `page:A/B` or `page:../B`.
    Page,
}

/// A target, taken apart.
pub(crate) struct Target<'a> {
    /// Its type with the colon, if it has one.
    prefix: &'a str,
    notation: Notation,
    page: &'a str,
    /// As it is written.
    file: Option<&'a str>,
    /// In Syntax 2.0, the anchor and the query string follow the page's name.
    pub anchor: Option<&'a str>,
    query: &'a str,
}

/// The place of the last `separator` that no backslash escapes.
fn last_unescaped(text: &str, separator: char) -> Option<usize> {
    text.rmatch_indices(separator).map(|(at, _)| at).find(|at| !escapes_next(&text[..*at]))
}

fn split_last(text: &str, separator: char) -> Option<(&str, &str)> {
    last_unescaped(text, separator).map(|at| (&text[..at], &text[at + 1..]))
}

/// `text` without the backslashes before these characters.
fn unescaped(text: &str, special: &str) -> String {
    let mut chars = text.chars().peekable();
    let next = || {
        chars
            .next()
            .map(|c| chars.next_if(|next| c == '\\' && special.contains(*next)).unwrap_or(c))
    };
    std::iter::from_fn(next).collect()
}

fn is_url(target: &str) -> bool {
    target.split_once("://").is_some_and(|(scheme, _)| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+.-:".contains(c))
    })
}

impl<'a> Target<'a> {
    /// `None` if it leads to no page or attachment. `is_old` stands for Syntax 2.0.
    pub fn parse(target: &'a str, kind: ReferenceKind, is_old: bool) -> Option<Self> {
        let whole = Self {
            prefix: "",
            notation: Notation::Loose,
            page: target,
            file: None,
            anchor: None,
            query: "",
        };
        if let ReferenceKind::Include { is_page } = kind {
            return Some(Self {
                notation: if is_page { Notation::Page } else { Notation::Document },
                ..whole
            });
        }
        let (name, rest) = target.split_once(':').unwrap_or_default();
        let typed =
            |notation| Self { prefix: &target[..=name.len()], notation, page: rest, ..whole };
        let is_image = kind == ReferenceKind::Image;
        match name {
            _ if is_url(target) => None,
            "mailto" if !is_image => None,
            "attach" if !(is_old && is_image) => Some(typed(Notation::Loose).with_file('@')),
            _ if is_old && is_image => Some(whole.with_file('@')),
            _ if is_old => whole.with_old_endings(),
            "pageAttach" => Some(typed(Notation::Page).with_file('/')),
            name if OTHER_TYPES.contains(&name) => None,
            _ if is_image => Some(whole.with_file('@')),
            "doc" => Some(typed(Notation::Document)),
            "space" => Some(typed(Notation::Space)),
            "page" => Some(typed(Notation::Page)),
            _ => Some(whole),
        }
    }

    fn with_file(self, separator: char) -> Self {
        let (page, file) = split_last(self.page, separator).unwrap_or(("", self.page));
        Self { page, file: Some(file), ..self }
    }

    /// `Page#anchor?query`. With `@wiki` at its end, it leads to another site.
    fn with_old_endings(self) -> Option<Self> {
        let start = last_unescaped(self.page, '?').unwrap_or(self.page.len());
        let (rest, query) = self.page.split_at(start);
        let (page, anchor) =
            split_last(rest, '#').map_or((rest, None), |(page, anchor)| (page, Some(anchor)));
        last_unescaped(self.page, '@').is_none().then_some(Self { page, anchor, query, ..self })
    }

    pub fn file_name(&self) -> Option<String> {
        self.file.map(|name| unescaped(name, "\\@/;"))
    }

    /// The documents that it can mean in the page `from`, best first. Empty for another wiki's.
    pub fn documents(&self, from: &Reference, wiki: &str, is_old: bool) -> Vec<Reference> {
        if self.page.is_empty() {
            return vec![from.clone()];
        }
        let page = if is_old { unescaped(self.page, "#?@") } else { self.page.to_owned() };
        let found = match self.notation {
            Notation::Page => by_page_path(&page, from, wiki),
            Notation::Space => spaces(&page, from, wiki)
                .and_then(SpacePath::new)
                .map(|space| Vec::from_iter(space.home())),
            Notation::Loose | Notation::Document => {
                by_dots(&page, from, wiki, self.notation == Notation::Loose)
            }
        };
        found.unwrap_or_default()
    }

    /// The same target with another page, and in Syntax 2.0 with this anchor. `None` if its notation
    /// cannot name that page.
    pub fn respelled(
        &self,
        page: Option<&Reference>,
        anchor: Option<&str>,
        is_old: bool,
    ) -> Option<String> {
        let page = match (page, self.notation) {
            (None, _) => self.page.to_owned(),
            (Some(page), Notation::Page) => page.as_page_path(),
            (Some(page), Notation::Space) => page.is_nested().then(|| page.space().to_string())?,
            (Some(page), _) if is_old && self.file.is_none() => page
                .written()
                .chars()
                .flat_map(|c| "#?@".contains(c).then_some('\\').into_iter().chain([c]))
                .collect(),
            (Some(page), _) => page.written(),
        };
        let separator = if self.notation == Notation::Page { "/" } else { "@" };
        let file =
            self.file.map(|name| format!("{}{name}", if page.is_empty() { "" } else { separator }));
        let anchor = anchor.map(|anchor| format!("#{anchor}"));
        Some(
            [
                self.prefix,
                &page,
                &file.unwrap_or_default(),
                &anchor.unwrap_or_default(),
                self.query,
            ]
            .concat(),
        )
    }
}

/// The names of the spaces in `wiki:A.B`. An empty first one stands for those of `from`.
fn spaces(text: &str, from: &Reference, wiki: &str) -> Option<Vec<String>> {
    let (named_wiki, local) = split_last(text, ':').unwrap_or((wiki, text));
    let mut names = split_names(local);
    if names.first().is_some_and(String::is_empty) {
        names.splice(..1, from.space().names().iter().cloned());
    }
    (named_wiki == wiki).then_some(names)
}

fn by_dots(text: &str, from: &Reference, wiki: &str, is_loose: bool) -> Option<Vec<Reference>> {
    let (space, name) =
        split_last(text, '.').map_or((None, text), |(space, name)| (Some(space), name));
    let name = if name.is_empty() { HOME.to_owned() } else { unescaped(name, ".\\") };
    let within = |space: &[String]| SpacePath::new([space, std::slice::from_ref(&name)].concat());
    let names = within(
        &space.map_or(Some(from.space().names().to_vec()), |space| spaces(space, from, wiki))?,
    )?;
    if !is_loose || name == HOME {
        return Some(Vec::from_iter(names.terminal()));
    }
    // A bare name in a nested page means its child, or else its sibling.
    let sibling = within(from.parent().names()).filter(|_| space.is_none() && from.is_nested());
    Some([Some(names), sibling].iter().flatten().flat_map(SpacePath::meanings).collect())
}

fn by_page_path(text: &str, from: &Reference, wiki: &str) -> Option<Vec<Reference>> {
    let (mut rest, mut parts) = (text, Vec::new());
    while let Some((start, last)) = split_last(rest, '/') {
        parts.insert(0, last);
        rest = start;
    }
    let (named_wiki, first) = split_last(rest, ':').unwrap_or((wiki, rest));
    let is_relative = matches!(first, "" | "." | "..");
    let mut names = if is_relative { from.page_names() } else { Vec::new() };
    for part in [first].into_iter().chain(parts) {
        // A name may have parameters, such as a language, after a semicolon.
        match split_last(part, ';').map_or(part, |(name, _)| name) {
            "" | "." => {}
            ".." => drop(names.pop()),
            name => names.push(unescaped(name, "\\/;:")),
        }
    }
    let names = SpacePath::new(names).filter(|_| named_wiki == wiki)?;
    Some(names.home().into_iter().chain(names.terminal()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn meanings(target: &str, from: &str) -> String {
        let from = Reference::parse(from, "xwiki").unwrap();
        let target = Target::parse(target, ReferenceKind::Link, false).unwrap();
        let all = target.documents(&from, "xwiki", false);
        all.iter().map(Reference::to_string).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_notation_means_what_xwikis_resolvers_make_of_it() {
        for (target, from, expected) in [
            ("C", "A.B.WebHome", "A.B.C A.B.C.WebHome A.C A.C.WebHome"),
            ("C", "A.WebHome", "A.C A.C.WebHome C.WebHome"),
            ("C", "A.B", "A.C A.C.WebHome"),
            ("doc:C", "A.B.WebHome", "A.B.C"),
            ("X.Y", "A.WebHome", "X.Y X.Y.WebHome"),
            (".C.WebHome", "A.B", "A.C.WebHome"),
            (r"doc:xwiki:v1\.2.", "A.B", r"v1\.2.WebHome"),
            ("other:X.Y", "A.B", ""),
            ("space:X.Y", "A.B", "X.Y.WebHome"),
            ("page:../C", "A.B.WebHome", "A.C.WebHome A.C"),
            ("page:X;fr", "A.B", "X.WebHome"),
            (r"attach:X.Y@a\@b.png", "A.B", "X.Y X.Y.WebHome"),
            ("attach:a.png", "A.B", "A.B"),
            ("pageAttach:./C/a.png", "A.WebHome", "A.C.WebHome A.C"),
        ] {
            assert_eq!(meanings(target, from), expected, "{target}");
        }
    }
}
