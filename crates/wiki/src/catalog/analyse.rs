//! A page's text, turned into its entry and its searchable words.

use std::collections::HashSet;
use std::sync::Arc;

use wikismith_markup::front_matter::{Metadata, parse_date};
use wikismith_markup::lines::{line_number, total_lines};
use wikismith_markup::{
    FRONT_MATTER, Heading, LinkRole, LinkStyle, Outline, SectionMap, Survey, Syntax, TOP,
};
use wikismith_search::{Analyser, Document, Text, letters};

use crate::indexed_page::{LinkRef, Problem};
use crate::links::faults::ON_HOST;
use crate::links::suggest::page_name;
use crate::{
    Doubt, IfMissing, IndexedPage, LinkKey, LinkRules, LinkTarget, Loaded, Node, PageId,
    Properties, Stamp, Strictness,
};
use wikismith_markup::markdown::github_ids;

/// A page that has been read and parsed.
pub(super) struct Analysis {
    pub entry: IndexedPage,
    metadata: Metadata,
    headings: Headings,
    syntax: Syntax,
    text: String,
}

/// What a survey has found of a page's headings.
pub(super) struct Headings {
    /// A line for each.
    text: String,
    parsed: Option<Vec<Heading>>,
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
        let metadata = syntax.metadata(&text);
        let (mut entry, headings) = describe(rules, id, path, syntax, &text, &metadata);
        entry.stamp = under_rules(stamp, rules.fingerprint());
        entry.problem = unreadable.or(entry.problem);
        Some(Self { entry, metadata, headings, syntax, text })
    }

    pub fn with_words(
        self,
        rules: &dyn LinkRules,
        analyser: &Analyser,
    ) -> (Arc<IndexedPage>, Document) {
        let Self { mut entry, metadata, headings, syntax, text } = self;
        let body_start = text.len() - entry.body_bytes as usize;
        let outline =
            |parsed| Outline::with_headings(text.as_str().into(), syntax, body_start, parsed);
        entry.sections = headings.parsed.map(|parsed| SectionMap::of(&outline(parsed)));
        entry.links.pack();
        entry.anchors.pack();
        let (file_name, mut names, mut properties) =
            (page_name(entry.id.as_str()), Vec::new(), Vec::new());
        // A file that is named after its title would make that count twice.
        if letters(&entry.title) != letters(&file_name) {
            names.push(&*file_name);
        }
        for (key, values) in metadata.iter() {
            match &*key.to_lowercase() {
                "tags" => {}
                "title" if values.first().is_some_and(|title| title.trim() == entry.title) => {}
                "title" | "aliases" | "alias" => names.extend(values.iter().map(String::as_str)),
                key if rules.is_bookkeeping(key) => {}
                _ => properties
                    .extend(values.iter().map(String::as_str).filter(|value| has_words(value))),
            }
        }
        let document = analyser.analyse(Text {
            title: &entry.title,
            names: &names,
            tags: &entry.tags,
            properties: &properties,
            headings: &headings.text,
            body: &text[body_start..],
        });
        (Arc::new(entry), document)
    }
}

/// Switches and dates are found with a filter. As words they would only add noise.
fn has_words(value: &str) -> bool {
    let is_date = || value.starts_with(|c: char| c.is_ascii_digit()) && parse_date(value).is_some();
    !["true", "false"].contains(&value) && !is_date()
}

/// An entry is out of date when its page has changed, and also when the rules have.
pub(super) fn under_rules(stamp: Stamp, fingerprint: u64) -> Stamp {
    if stamp == Stamp::UNKNOWN { stamp } else { Stamp(stamp.0 ^ fingerprint) }
}

pub(super) fn describe(
    rules: &dyn LinkRules,
    id: &PageId,
    path: &str,
    syntax: Syntax,
    text: &str,
    metadata: &Metadata,
) -> (IndexedPage, Headings) {
    let survey = syntax.survey(text);
    let title = rules.title(id, metadata.text("title"), survey.title.as_deref());
    let address = rules.address(path, metadata);
    let builder_id = rules.builder_id(path, metadata);
    let node = Node { id, title: &title, path, address: &address, builder_id: &builder_id };
    let mut keys = LinkKey::all(&rules.page_keys(node, metadata));
    keys.extend(LinkKey::all(&rules.keys_of_text(node, &survey)));
    keys.sort_unstable();
    keys.dedup();
    let names = survey.anchors.iter().flat_map(|anchor| rules.anchor_names(anchor));
    let mut anchors: Vec<String> = names.map(|name| rules.anchor_key(&name)).collect();
    // Docutils numbers repeated headings in a way that says nothing of the ids on the repository's host.
    if syntax.has_labels() {
        anchors.extend(github_ids(&survey.headings).into_iter().map(|id| format!("{ON_HOST}{id}")));
    }
    anchors.sort_unstable();
    anchors.dedup();
    let is_unread = syntax == Syntax::Other && !text.is_empty();
    let links =
        if is_unread { vec![unread_links(path)] } else { links(rules, node, &survey, text) };
    let entry = IndexedPage {
        id: id.clone(),
        stamp: Stamp::UNKNOWN,
        links: links.into(),
        keys,
        anchors: anchors.into(),
        title,
        path: path.to_owned(),
        address,
        builder_id: builder_id.into(),
        is_published: rules.is_published(path, metadata),
        hidden_by: LinkKey::all(&rules.hidden_by(path)).into(),
        has_generated_text: survey.has_generated_text || is_unread,
        conflict_line: survey.conflict.map(|at| line_number(text, at)),
        tags: tags(metadata, survey.tags),
        properties: Properties::of(metadata),
        sources: metadata.list("sources").into(),
        updated: metadata.text("updated").and_then(parse_date).map(|date| date.as_second()),
        summary: survey.summary,
        sections: None,
        body_bytes: (text.len() - syntax.body_start(text)) as u64,
        problem: problem(metadata, rules.strictness()).map(Problem::FrontMatter),
    };
    (entry, Headings { text: survey.headings, parsed: survey.parsed_headings })
}

/// What lets lint say that a page's links are not checked.
fn unread_links(path: &str) -> LinkRef {
    let parsed =
        LinkTarget { if_missing: IfMissing::Unchecked(Doubt::Syntax), ..LinkTarget::default() }
            .into_hashed();
    let (style, role, target) = (LinkStyle::Path, LinkRole::Link, path.to_owned());
    LinkRef { parsed, style, role, target, line: 1, section: TOP.to_owned() }
}

/// Those of the front matter, and then any others that the text has.
fn tags(metadata: &Metadata, in_text: Vec<String>) -> Vec<String> {
    let listed = metadata.list("tags");
    let mut seen: HashSet<String> =
        listed.iter().filter(|_| !in_text.is_empty()).map(|tag| tag.to_lowercase()).collect();
    let others = in_text.into_iter().filter(|tag| seen.insert(tag.to_lowercase()));
    listed.iter().cloned().chain(others).collect()
}

pub(super) fn links(
    rules: &dyn LinkRules,
    node: Node<'_>,
    survey: &Survey,
    text: &str,
) -> Vec<LinkRef> {
    let sections: Vec<(usize, &str)> = survey
        .anchors
        .iter()
        .filter_map(|anchor| Some((anchor.section_start?, &*anchor.id)))
        .collect();
    let (mut line, mut counted) = (1, 0);
    let if_missing = IfMissing::Unchecked(Doubt::Template);
    let unknown = LinkTarget { if_missing, ..LinkTarget::default() };
    let parsed = survey.links.iter().filter_map(|link| Some((link, rules.parse_link(node, link)?)));
    let mut all: Vec<_> =
        parsed.chain(survey.templated.iter().map(|link| (link, unknown.clone()))).collect();
    all.sort_by_key(|(link, _)| link.target_span.start);
    let known = all.into_iter().map(|(link, parsed)| {
        let at = link.target_span.start;
        line += total_lines(&text[counted..at]) - 1;
        counted = at;
        let section = match sections[..sections.partition_point(|(start, _)| *start <= at)].last() {
            Some((_, anchor)) => anchor,
            None if link.role == LinkRole::Property => FRONT_MATTER,
            None => TOP,
        };
        LinkRef { line, section: section.to_owned(), ..LinkRef::new(link, parsed) }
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
