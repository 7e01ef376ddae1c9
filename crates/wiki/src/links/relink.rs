//! Writing one link anew, so that it leads where it should.

use wikismith_markup::sphinx::anchor_name;
use wikismith_markup::{Directive, Link, LinkRole, LinkStyle, Splice, Syntax};

use super::graph::{Graph, Guess, Resolution};
use super::paths;
use super::rules::{Destination, LinkRules, Spelling};
use super::target::LinkTarget;
use crate::IndexedPage;

/// The links of one page, in one state of the wiki.
pub(crate) struct Relinker<'a> {
    pub rules: &'a dyn LinkRules,
    pub graph: &'a dyn Graph,
    pub page: &'a IndexedPage,
    pub syntax: Syntax,
}

impl Relinker<'_> {
    /// Whether `link` leads to `to` by this `guess`, and to nothing else unless `may_have_rival`.
    pub fn leads_to(
        &self,
        link: &Link,
        (to, guess): (Destination<'_>, Guess),
        may_have_rival: bool,
    ) -> bool {
        let Some(parsed) = self.rules.parse_link(self.page.node(), link) else { return false };
        let mut parsed = parsed.into_hashed();
        // Earlier guesses may find something too, but it is this one that the site goes by.
        if let Some(from_last) = guess {
            let is_page = matches!(to, Destination::Page(_));
            let key = parsed.keys.iter().rev().nth(from_last).filter(|_| is_page).copied();
            let file = parsed.files.iter().rev().nth(from_last).filter(|_| !is_page).cloned();
            (parsed.keys, parsed.files) = (Vec::from_iter(key), Vec::from_iter(file));
            parsed.guesses = (0, 0);
        }
        let end = self.graph.follow(self.page, &parsed);
        match (&end, to) {
            _ if end.guess(&parsed).is_some() => false,
            (Resolution::Page { entry, rival, .. }, Destination::Page(page)) => {
                entry.id == *page.id && (may_have_rival || rival.is_none())
            }
            (Resolution::File { path, rival }, Destination::File(file)) => {
                path == file && (may_have_rival || rival.is_none())
            }
            _ => false,
        }
    }

    /// The first spelling of `link` that, read again, leads to `to` by this `guess`.
    pub fn spell(
        &self,
        link: &Link,
        key: &str,
        (to, guess): (Destination<'_>, Guess),
    ) -> Option<Spelling> {
        let read_again = |spelling: &Spelling| match spelling {
            Spelling::Target(target) => (!breaks_out(link.style, target))
                .then(|| Link { target: target.clone(), ..link.clone() }),
            Spelling::WholeLink(source) => self.syntax.survey(source).links.pop(),
        };
        let spellings = self.rules.spellings(self.page.node(), link, key, to).into_iter();
        let mut working = spellings.filter_map(|spelling| {
            let new = read_again(&spelling).filter(|new| self.leads_to(new, (to, guess), false))?;
            Some((spelling, new))
        });
        let best = match guess {
            None => working.next(),
            // One that needs no guess has most likely changed its form, as by gaining `.md`.
            Some(_) => working.min_by_key(|(_, new)| self.leads_to(new, (to, None), false)),
        };
        best.map(|(spelling, _)| spelling)
    }
}

/// Whether `target` has a character that would end a link of this style.
pub(crate) fn breaks_out(style: LinkStyle, target: &str) -> bool {
    match style {
        LinkStyle::Wiki => target.contains(['[', ']', '\n', '\r']),
        LinkStyle::Include(Directive::Book) => target.contains(char::is_whitespace),
        LinkStyle::Include(Directive::Import) => target.contains(['"', '\'', '\n']),
        LinkStyle::Ref | LinkStyle::Include(_) => target.contains(['"', '\n', '\r']),
        LinkStyle::Doc | LinkStyle::Glob | LinkStyle::Label | LinkStyle::Name => {
            target.contains(['`', '<', '>', '\n', '\r'])
        }
        LinkStyle::Markdown | LinkStyle::Html | LinkStyle::Path | LinkStyle::Liquid => false,
    }
}

/// `link` with another fragment, or with none.
pub(crate) fn with_fragment<Key>(
    link: &Link,
    parsed: &LinkTarget<Key>,
    fragment: Option<&str>,
) -> Link {
    if matches!(link.style, LinkStyle::Name | LinkStyle::Label) {
        // The name is the fragment. A label may have its page's name and a colon before it.
        let old = parsed.fragment.as_deref().and_then(anchor_name).unwrap_or_default();
        let page = link.target.strip_suffix(old).unwrap_or_default();
        let name = fragment.map_or(old, |name| anchor_name(name).unwrap_or(name));
        return Link { target: [page, name].concat(), ..link.clone() };
    }
    let written = parsed.written.as_deref().unwrap_or(&link.target);
    let start = link.target.find(written).unwrap_or_default();
    let end = start + written.len();
    let hash = written.find('#').filter(|_| parsed.fragment.is_some()).map_or(end, |at| start + at);
    // In Liquid, it may stand within a string's quotes.
    let quote =
        link.target[hash..end].find(['"', '\'']).filter(|_| link.style == LinkStyle::Liquid);
    let end = quote.map_or(end, |length| hash + length);
    let new = match (fragment, link.style) {
        (None, _) => String::new(),
        (Some(name), LinkStyle::Wiki | LinkStyle::Ref | LinkStyle::Path) => format!("#{name}"),
        (Some(name), _) => {
            name.split('#').map(|part| format!("#{}", paths::encode(part))).collect()
        }
    };
    let target = [&link.target[..hash], &new, link.target.get(end..).unwrap_or_default()].concat();
    Link { target, ..link.clone() }
}

/// `text` with these of its links written anew. They come in page order.
pub(crate) fn respelled(syntax: Syntax, text: &str, links: Vec<(&Link, Spelling)>) -> String {
    let as_splice = |(link, spelling): (&Link, Spelling)| match spelling {
        Spelling::WholeLink(source) => Splice { span: link.span.clone(), text: source },
        Spelling::Target(target) => {
            Splice { span: link.target_span.clone(), text: fitted(text, link, target) }
        }
    };
    let mut splices: Vec<Splice> = links.into_iter().map(as_splice).collect();
    splices.sort_by_key(|splice| splice.span.start);
    splices.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    syntax.splice(text, &splices)
}

/// Escapes what would end the table cell, quoted value or destination that the link stands in.
fn fitted(text: &str, link: &Link, target: String) -> String {
    let before = &text[..link.span.start];
    let line = before.rsplit('\n').next().unwrap_or_default();
    let is_in_table = line.trim_start_matches([' ', '>']).starts_with('|');
    let is_bare_destination = !text[..link.target_span.start].ends_with('<');
    match link.style {
        LinkStyle::Wiki if link.role == LinkRole::Property && before.ends_with('\'') => {
            target.replace('\'', "''")
        }
        LinkStyle::Wiki if link.role == LinkRole::Property => target.replace('"', "\\\""),
        LinkStyle::Path | LinkStyle::Ref if link.role == LinkRole::Property => {
            match before.chars().next_back() {
                Some('\'') => target.replace('\'', "''"),
                Some('"') => target.replace('"', "\\\""),
                _ if target.contains([':', '#', ',', '[', ']']) => format!("{target:?}"),
                _ => target,
            }
        }
        LinkStyle::Name
            if !text[link.span.clone()].contains('`')
                && !target.chars().all(char::is_alphanumeric) =>
        {
            format!("`{target}`")
        }
        LinkStyle::Wiki if is_in_table && !link.target.contains('|') => target.replace('|', "\\|"),
        LinkStyle::Markdown if is_bare_destination => target.replace(' ', "%20"),
        LinkStyle::Markdown if !link.target.contains("%20") => target.replace("%20", " "),
        _ => target,
    }
}
