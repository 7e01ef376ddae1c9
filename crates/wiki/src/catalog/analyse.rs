//! A page's text, turned into its entry and its searchable words.

use wikismith_markup::front_matter::{Metadata, parse_date};
use wikismith_markup::lines::{line_number, total_lines};
use wikismith_markup::{FRONT_MATTER, LinkRole, Survey, Syntax, TOP};
use wikismith_search::{Document, Text};

use crate::entry::{Entry, LinkRef, Problem, Properties};
use crate::links::aim::LinkKey;
use crate::links::rules::{LinkRules, Node, Strictness};
use crate::names::PageId;
use crate::store::{Loaded, Stamp};

/// A page that has been read and parsed.
pub(super) struct Analysis {
    pub entry: Entry,
    headings: String,
    text: String,
    body_start: usize,
}

impl Analysis {
    /// `None` if the page is gone.
    pub fn of(rules: &dyn LinkRules, id: &PageId, path: &str, loaded: Loaded) -> Option<Self> {
        let (stamp, syntax, text, unreadable) = match loaded {
            Loaded::Gone => return None,
            Loaded::Text { stamp, syntax, text } => (stamp, syntax, text, None),
            Loaded::Unreadable { stamp, cause } => {
                let problem = Problem::Unreadable(format!("{}. {}", cause.message, cause.hint));
                (stamp, Syntax::Other, String::new(), Some(problem))
            }
        };
        let (mut entry, headings) = describe(rules, id, path, syntax, &text);
        entry.stamp = under_rules(stamp, rules);
        entry.problem = unreadable.or(entry.problem);
        Some(Self { entry, headings, body_start: syntax.body_start(&text), text })
    }

    pub fn with_words(self) -> (Entry, Document) {
        let Self { entry, headings, text, body_start } = self;
        let (title, tags, body) = (&entry.title, &entry.tags, &text[body_start..]);
        let document = Document::new(Text { title, tags, headings: &headings, body });
        (entry, document)
    }
}

/// An entry is out of date when its page has changed, and also when the rules have.
pub(super) fn under_rules(stamp: Stamp, rules: &dyn LinkRules) -> Stamp {
    if stamp == Stamp::UNKNOWN { stamp } else { Stamp(stamp.0 ^ rules.fingerprint()) }
}

/// The page's entry, and the text of its headings.
pub(super) fn describe(
    rules: &dyn LinkRules,
    id: &PageId,
    path: &str,
    syntax: Syntax,
    text: &str,
) -> (Entry, String) {
    let (metadata, survey) = (syntax.metadata(text), syntax.survey(text));
    let title = rules.title(id, metadata.text("title"), survey.title.as_deref());
    let address = rules.address(path, &metadata);
    let node = Node { id, title: &title, path, address: &address };
    let mut keys = LinkKey::all(&rules.page_keys(node, &metadata));
    keys.sort_unstable();
    keys.dedup();
    let names = survey.anchors.iter().flat_map(|anchor| rules.anchor_names(anchor));
    let mut anchors: Vec<String> = names.map(|name| rules.anchor_key(&name)).collect();
    anchors.sort_unstable();
    anchors.dedup();
    let entry = Entry {
        id: id.clone(),
        stamp: Stamp::UNKNOWN,
        links: links(rules, node, &survey, text),
        keys,
        anchors,
        title,
        path: path.to_owned(),
        address,
        is_published: rules.is_published(path, &metadata),
        has_generated_text: survey.has_generated_text,
        conflict_line: survey.conflict.map(|at| line_number(text, at)),
        tags: metadata.list("tags").to_vec(),
        properties: Properties::of(&metadata),
        updated: metadata.text("updated").and_then(parse_date).map(|date| date.as_second()),
        summary: survey.summary,
        body_bytes: (text.len() - syntax.body_start(text)) as u64,
        problem: problem(&metadata, rules.strictness()).map(Problem::FrontMatter),
    };
    (entry, survey.headings)
}

fn links(rules: &dyn LinkRules, node: Node<'_>, survey: &Survey, text: &str) -> Vec<LinkRef> {
    let sections: Vec<(usize, &str)> = survey
        .anchors
        .iter()
        .filter_map(|anchor| Some((anchor.section_start?, &*anchor.id)))
        .collect();
    let (mut line, mut counted) = (1, 0);
    let known = survey.links.iter().filter_map(|link| {
        let aim = rules.aim(node, link)?;
        let at = link.target_span.start;
        line += total_lines(&text[counted..at]) - 1;
        counted = at;
        let section = match sections[..sections.partition_point(|(start, _)| *start <= at)].last() {
            Some((_, anchor)) => anchor,
            None if link.role == LinkRole::Property => FRONT_MATTER,
            None => TOP,
        };
        Some(LinkRef { line, section: section.to_owned(), ..LinkRef::new(link, aim) })
    });
    known.collect()
}

fn problem(metadata: &Metadata, strictness: Strictness) -> Option<String> {
    if let Some(cause) = &metadata.problem {
        return Some(format!("it is not valid YAML or TOML and was read line by line: {cause}"));
    }
    // In a folder of documents, `updated` means whatever its authors want.
    let date = metadata.text("updated").filter(|_| strictness == Strictness::Notes)?;
    parse_date(date).is_none().then(|| {
        format!(
            "`updated: {date}` is no date, or could be read in two ways; write it as 2026-01-31"
        )
    })
}
