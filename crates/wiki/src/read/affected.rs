//! The sections that a change to the project's code may have made untrue.

mod candidates;
mod copies;
mod documents;
mod vanished;

use std::ops::Range;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use wikismith_drift::{
    Change, Declared, LostNames, Profile, Ranked, Reason, Sections, find_name, lists_releases, rank,
};
use wikismith_markup::{Outline, Reach, SectionId};

use self::candidates::Candidate;
use self::documents::{Before, Document};
use crate::wiki::code_change::{CodeChange, no_repository};
use crate::workers::both;
use crate::{Error, Extent, Notice, PageId, Provider, Result, SectionVersion, Since, Space, Wiki};

/// How many sections are listed beyond the likely ones.
const MOST_OTHERS: usize = 50;

pub struct Question<'a> {
    pub since: Since<'a>,
    /// The files, folders and globs that the change is limited to.
    pub paths: &'a [String],
    pub space: &'a Space,
    /// Whether another wiki has this file, which then answers for it.
    pub is_in_a_wiki: &'a dyn Fn(&Path) -> bool,
}

#[derive(Debug, Default)]
pub struct Affected {
    /// Best first. Those of files outside the wiki are all likely.
    pub sections: Vec<AffectedSection>,
    /// The id of the commit at which the change starts.
    pub base: String,
    /// The folder of the project.
    pub root: PathBuf,
    pub files_changed: usize,
    pub notice: Notice,
}

#[derive(Debug)]
pub enum Holder {
    Page(PageId, SectionVersion),
    /// The project's README or `AGENTS.md`.
    Outside,
}

#[derive(Debug)]
pub struct AffectedSection {
    pub holder: Holder,
    /// From the project's root, where the section is in a file.
    pub file: Option<String>,
    pub section: String,
    pub line: usize,
    pub is_likely: bool,
    pub is_edited: bool,
    pub because: Vec<Reason>,
    /// The line that has the first of those names, and where in it.
    pub quote: Option<(String, Range<usize>)>,
}

/// A text that is being compared.
struct Compared<'a> {
    document: &'a Document,
    /// `None` outside the wiki.
    page: Option<&'a Candidate>,
    /// The text as it was, or as it is if it is new.
    old: Outline<'a>,
    /// The positions of its profiles.
    profiles: Range<usize>,
}

pub fn affected(wiki: &Wiki, question: &Question<'_>) -> Result<Affected> {
    if wiki.capabilities().search != Provider::Catalog {
        let hint = "Name a folder, the local wiki or a wiki in git.";
        return Err(Error::unsupported("be compared with the code, since it has no index here")
            .with_hint(hint));
    }
    wiki.pages().check_space(question.space)?;
    let since = question.since;
    let project = wiki.project().ok_or_else(no_repository)?;
    let (entries, code) =
        both(|| wiki.pages().entries(Space::TOP), || CodeChange::list(&project, since));
    let (mut code, entries) = (code?, entries?);
    let page_files: HashSet<String> =
        entries.iter().filter_map(|page| project.path_from_wiki(&page.path)).collect();
    // With globs, a caller could spell out the names of the project's files letter by letter.
    if wiki.hides_code() && question.paths.iter().any(|path| path.contains(['*', '?'])) {
        return Err(Error::invalid(
            "This access takes no globs in `paths`",
            "Name whole files or folders.",
        ));
    }
    code.read(question.paths, !wiki.hides_code(), |path| page_files.contains(path))?;
    let mut affected = Affected {
        base: code.base.to_string(),
        root: project.whole_path(""),
        files_changed: code.files.len(),
        ..Affected::default()
    };
    if code.passed_over > 0 {
        affected.notice.add(format!(
            "Binary, generated and lock files are passed over: {} here.",
            code.passed_over
        ));
    }
    if wiki.pages().lack(question.space) {
        affected.notice.extend(question.space.emptiness());
    }
    if code.touched.is_empty() {
        return Ok(affected);
    }

    let change = Change::new(&code.files);
    let candidates =
        candidates::choose(wiki, &entries, question.space, (&code, &change), &mut affected.notice)?;
    let ids = Vec::from_iter(candidates.iter().map(|one| &one.entry.id));
    let mut names = if wiki.hides_code() || !question.space.is_top() {
        Vec::new()
    } else {
        documents::names_at_root(&code)
    };
    names.retain(|name| !(question.is_in_a_wiki)(&project.whole_path(name)));
    let (pages, outside) =
        both(|| documents::of_pages(wiki, &code, &ids), || documents::at_root(&code, names));
    let (pages, mut outside) = (pages?, outside?);
    // A page may be a symbolic link to the README.
    outside.retain(|file| pages.iter().flatten().all(|page| page.file != file.file));
    if let Some((first, _)) = candidates.iter().zip(&pages).find(|(_, page)| page.is_none()) {
        affected.notice.add(format!(
            "Pages that cannot be read, such as {}, were not compared. Lint says why.",
            first.entry.id
        ));
    }
    let own = pages
        .iter()
        .zip(&candidates)
        .filter_map(|(document, page)| Some((document.as_ref()?, Some(page))));
    let texts: Vec<_> = own.chain(outside.iter().map(|document| (document, None))).collect();

    let (compared, sections) = compare(wiki, &change, &texts);
    let mut lost = LostNames::new(&change, &sections.profiles);
    vanished::keep_vanished(wiki, &code, &mut lost)?;
    let rows = rank(&change, &sections, &lost, MOST_OTHERS).into_iter().filter_map(|ranked| {
        let text = &compared[compared.partition_point(|text| text.profiles.end <= ranked.position)];
        text.row(wiki, sections.profiles[ranked.position].section, ranked)
    });
    Ok(Affected { sections: rows.collect(), ..affected })
}

fn compare<'a>(
    wiki: &Wiki,
    change: &Change<'_>,
    texts: &[(&'a Document, Option<&'a Candidate>)],
) -> (Vec<Compared<'a>>, Sections) {
    let profiled = wiki.workers().map(texts, 1, |(document, page)| {
        let text = if let Before::Text(old) = &document.before { old } else { &document.text };
        let (outline, path) =
            (Outline::parse(&**text, document.syntax), page.map_or("", |page| &page.entry.path));
        let is_left_out =
            lists_releases(&outline) && page.is_none_or(|page| page.sources.is_empty());
        let profiles =
            if is_left_out { Vec::new() } else { Profile::of_page(change, path, &outline) };
        (outline, profiles)
    });
    let (mut compared, mut sections) = (Vec::new(), Sections::default());
    for (&(document, page), (old, profiles)) in texts.iter().zip(profiled) {
        let all = sections.profiles.len()..sections.profiles.len() + profiles.len();
        if let Some(Candidate { sources, includes, .. }) = page {
            sections.own = all.end;
            let of_page = sources
                .iter()
                .map(|reason| Declared { among: all.clone(), reason: reason.clone() });
            let of_sections = includes.iter().filter_map(|(anchor, reason)| {
                let at = all.start
                    + profiles.iter().position(|one| old.anchor(one.section) == anchor)?;
                Some(Declared { among: at..at + 1, reason: reason.clone() })
            });
            sections.declared.extend(of_page.chain(of_sections));
        }
        sections.profiles.extend(profiles);
        compared.push(Compared { document, page, old, profiles: all });
    }
    (compared, sections)
}

impl Compared<'_> {
    /// `None` for a section that has been deleted since.
    fn row(
        &self,
        wiki: &Wiki,
        was: SectionId,
        Ranked { is_likely, mut because, .. }: Ranked,
    ) -> Option<AffectedSection> {
        let Document { file, syntax, text, before } = self.document;
        let parsed = matches!(before, Before::Text(_)).then(|| Outline::parse(&**text, *syntax));
        let now = parsed.as_ref().unwrap_or(&self.old);
        let section = if parsed.is_some() { counterpart(&self.old, was, now)? } else { was };
        let own = &text[now.span(section, Reach::Body)];
        // `sources` speak for a whole page, so an edit anywhere in it answers them.
        let is_for_page = self
            .page
            .is_some_and(|page| because.iter().any(|reason| page.sources.contains(reason)));
        let is_edited = match before {
            Before::Same => false,
            Before::Nothing => true,
            Before::Text(old) if is_for_page => differs(old, text),
            Before::Text(old) => differs(&old[self.old.span(was, Reach::Body)], own),
        };
        if wiki.hides_code() {
            let front_matter = &text[..syntax.body_start(text)];
            let is_said =
                |words: &str| own.contains(words) || is_for_page && front_matter.contains(words);
            because.retain_mut(|reason| {
                reason.file.take_if(|file| !is_said(file));
                let spelling = find_name(own, &reason.name).map(|span| own[span].to_owned());
                is_said(&reason.name) || spelling.map(|spelling| reason.name = spelling).is_some()
            });
        }
        let holder = self.page.map_or(Holder::Outside, |Candidate { entry, .. }| {
            let version = SectionVersion::of(&entry.id, now, section, Reach::Body);
            Holder::Page(entry.id.clone(), version.covering(Extent::Line))
        });
        Some(AffectedSection {
            holder,
            file: file.clone(),
            section: now.anchor(section).to_owned(),
            line: now.line(section),
            is_likely,
            is_edited,
            quote: because
                .iter()
                .find_map(|reason| quote(now.body(section, Reach::Body), &reason.name)),
            because,
        })
    }
}

/// The section as it is now. One whose heading has been renamed is found by its place.
fn counterpart(old: &Outline<'_>, was: SectionId, now: &Outline<'_>) -> Option<SectionId> {
    let by_place = || {
        let is_new = |section: &SectionId| now.counterpart(*section, old).is_none();
        Some(was).filter(|_| old.ids().count() == now.ids().count()).filter(is_new)
    };
    old.counterpart(was, now).or_else(|| now.with_anchor(old.anchor(was))).or_else(by_place)
}

/// Other line ends, and blank lines at the end, are no edit.
fn differs(old: &str, new: &str) -> bool {
    !old.trim_end().lines().eq(new.trim_end().lines())
}

fn quote(body: &str, name: &str) -> Option<(String, Range<usize>)> {
    body.lines().find_map(|line| Some((line.to_owned(), find_name(line, name)?)))
}
