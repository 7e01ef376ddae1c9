//! Making references follow what a draft moves, in a wiki on a server. The server names the pages
//! that may have such references, and each of those is read.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use jiff::Timestamp;
use wikismith_markup::lines::{line_number, one_line};

use crate::links::served::fetched::{Fetched, PAGES_FROM_A_SERVER};
use crate::links::served::repair::{Repaired, Repairer};
use crate::{
    Change, Draft, Error, ErrorKind, Hint, Mention, Mentions, Notice, Page, PageId, Provider,
    Result, ServedLinks, Wiki,
};

const MOST_NAMED: usize = 50;
const TEXT_CHARS: usize = 160;

/// `changes` are the draft's pages, and get the repairs. Returns the pages that this adds to them,
/// and the lines that are left, if any were looked for.
pub(super) fn repair(
    draft: &mut Draft<'_>,
    rules: &dyn ServedLinks,
    changes: &mut Vec<Change>,
) -> Result<(Vec<PageId>, Option<Mentions>)> {
    let (wiki, moved, repairs) = (draft.wiki, &draft.moved, &draft.repairs);
    // Such a wiki leaves a redirect, and has no way to save a text with the move.
    let is_redirected = wiki.capabilities().moves == Provider::Store
        && changes.iter().any(|change| change.moved_from().is_some());
    if !moved.concerns_links() || is_redirected {
        return Ok((Vec::new(), None));
    }
    let mut repairer = Repairer::new(rules, Fetched::new(wiki), moved, changes);
    let own: HashSet<PageId> =
        changes.iter().filter_map(|one| Some(one.old()?.id.clone())).collect();
    let is_wanted = |id: &PageId| repairs.apply_to(id.as_str(), || None);
    // A link to where a page has been moved is newer than the move, and so follows its undo.
    let wanted_source =
        |id: &PageId| !own.contains(id) && repairs.apply_to(id.as_str(), || Some(Timestamp::MAX));
    let left_pages = moved.pages.keys().chain(moved.followed_anchors().map(|one| &one.page));
    let left_pages: BTreeSet<PageId> = left_pages.cloned().collect();
    let sources =
        Sources::find(rules, &mut repairer, left_pages, wanted_source, &mut draft.notice)?;
    if !sources.unread.is_empty() && !moved.pages.is_empty() && !draft.wants_redirects {
        return Err(too_many(sources.pages.len() + sources.unread.len()));
    }

    let mut left = Left::new(wiki, rules, draft);
    for change in changes.iter_mut() {
        let old = change.old().map(|page| page.id.clone());
        let Some(page) = as_changed(wiki, change)? else { continue };
        if !is_wanted(&page.id) && !old.as_ref().is_some_and(is_wanted) {
            continue;
        }
        let repaired = repairer.page(&page, old.as_ref())?;
        if let (Some(text), Some(new)) =
            (left.take(change.old(), &page, repaired), change.new_text_mut())
        {
            *new = text;
        }
    }
    let mut repaired_pages = Vec::new();
    for page in &sources.pages {
        let repaired = repairer.page(page, Some(&page.id))?;
        let has_link = repaired.as_ref().is_some_and(|found| found.has_concerned);
        let is_unread = repaired.is_none() && sources.named.contains(&page.id);
        let text = left.take(Some(page), page, repaired);
        left.add_mentions(
            page,
            text.as_deref(),
            !has_link && sources.named.contains(&page.id),
            is_unread,
        );
        if let Some(text) = text {
            repaired_pages.push(page.id.clone());
            changes.push(Change::Update { page: Page::clone(page), text });
        }
    }
    sources.unread.iter().for_each(|id| left.add(id, 1, None));
    if !sources.unread.is_empty() {
        left.notice.add(format!(
            "Only {PAGES_FROM_A_SERVER} of the pages that link here were read. The others are under `unrepaired`."
        ));
    }
    let (mentions, notice) = (left.mentions, left.notice);
    draft.notice.extend(notice);
    Ok((repaired_pages, Some(mentions)))
}

/// The page as a change leaves it. `None` if it is deleted.
fn as_changed(wiki: &Wiki, change: &Change) -> Result<Option<Page>> {
    let Some(text) = change.new_text() else { return Ok(None) };
    let page = match change.old() {
        Some(old) => old.with_text(text.to_owned()),
        None => {
            let place =
                crate::PageRef { id: change.id().clone(), title: change.title().to_owned() };
            Page { syntax: wiki.syntax_for(change.id())?, ..Page::unsaved(place, text.to_owned()) }
        }
    };
    Ok(Some(Page { id: change.id().clone(), ..page }))
}

fn too_many(count: usize) -> Error {
    let message = format!(
        "Repairing the links would read {count} pages from the server, and {PAGES_FROM_A_SERVER} is the most"
    );
    let hint = "Nothing was written. A move with {redirect} keeps the other links working.";
    Error::new(ErrorKind::TooLarge, message, Hint::Naming(hint))
}

/// The pages whose links may need repair.
#[derive(Default)]
struct Sources {
    pages: Vec<Arc<Page>>,
    /// Those that the server says have such a link.
    named: HashSet<PageId>,
    /// Those beyond the limit.
    unread: Vec<PageId>,
}

impl Sources {
    /// With the translations of each, and with the sources of a redirect to one of the `targets`.
    fn find(
        rules: &dyn ServedLinks,
        repairer: &mut Repairer<'_>,
        targets: BTreeSet<PageId>,
        is_wanted: impl Fn(&PageId) -> bool,
        notice: &mut Notice,
    ) -> Result<Self> {
        let (mut all, mut seen) = (Self::default(), HashSet::new());
        let mut targets = Vec::from_iter(targets);
        while !targets.is_empty() {
            let found = rules.sources(&targets)?;
            notice.extend(found.caveat.map(str::to_owned));
            all.named.extend(found.linking.iter().cloned());
            let mut waiting: Vec<PageId> =
                found.linking.into_iter().chain(found.others).rev().collect();
            let mut redirects = Vec::new();
            while let Some(id) = waiting.pop() {
                if !seen.insert(id.clone()) {
                    continue;
                } else if all.pages.len() >= PAGES_FROM_A_SERVER {
                    all.unread
                        .extend(Some(id).filter(|id| is_wanted(id) && all.named.contains(id)));
                    continue;
                }
                let Some(page) = repairer.before.page(&id)? else { continue };
                waiting.extend(page.facts.translations.iter().cloned());
                let leads_to =
                    |target: &PageId| page.facts.redirects_to.as_deref() == Some(target.as_str());
                if targets.iter().any(leads_to) && repairer.concerned.insert(id.clone()) {
                    redirects.push(id.clone());
                }
                all.pages.extend(is_wanted(&id).then_some(page));
            }
            targets = redirects;
        }
        Ok(all)
    }
}

/// What is not repaired.
struct Left<'a> {
    wiki: &'a Wiki,
    /// What the pages are called that leave their place, in lower case.
    names: Vec<String>,
    /// Each anchor that is gone from its page, after the page's name and a `#`.
    anchors: Vec<String>,
    mentions: Mentions,
    notice: Notice,
}

/// A text in the form in which names are looked for in it.
fn folded(text: &str) -> String {
    text.to_lowercase().replace('_', " ")
}

impl<'a> Left<'a> {
    fn new(wiki: &'a Wiki, rules: &dyn ServedLinks, draft: &Draft<'_>) -> Self {
        let names = draft.moved.pages.keys().map(|id| folded(&rules.short_name(id))).collect();
        let anchors = draft.moved.followed_anchors().filter_map(|one| {
            let is_gone = one.new_page != one.page || one.new_anchor != one.anchor;
            let anchor = one.anchor.as_ref().filter(|_| is_gone)?;
            Some(folded(&format!("{}#{anchor}", rules.short_name(&one.page))))
        });
        let (mentions, notice) = Default::default();
        Self { wiki, names, anchors: anchors.collect(), mentions, notice }
    }

    /// Notes the links that are left in `page`, which is `stored` so. Returns its text with the
    /// repairs, if there are any and the wiki takes them.
    fn take(
        &mut self,
        stored: Option<&Page>,
        page: &Page,
        repaired: Option<Repaired>,
    ) -> Option<String> {
        let Repaired { text, respelled, mut left, .. } = repaired?;
        let refusal =
            (!respelled.is_empty()).then(|| self.wiki.store().check_text(stored, &text).err());
        let is_taken = matches!(refusal, Some(None));
        if let Some(Some(refusal)) = refusal {
            left.extend(respelled);
            if self.wiki.permissions().sees(&page.id) {
                self.notice.add(format!("Links were not repaired: {}.", refusal.cause()));
            }
        }
        let lines: BTreeSet<usize> = left.iter().map(|at| line_number(&page.text, *at)).collect();
        for line in lines {
            self.add(&page.id, line, page.text.lines().nth(line - 1));
        }
        is_taken.then_some(text)
    }

    /// A reference that is no link, as in a template's argument or a script, shows only as text.
    fn add_mentions(
        &mut self,
        page: &Page,
        new_text: Option<&str>,
        lacks_link: bool,
        is_unread: bool,
    ) {
        let names = self.names.iter().filter(|_| lacks_link).chain(&self.anchors);
        let names: Vec<String> = names.cloned().collect();
        let mut has_any = false;
        for (line, number) in new_text.unwrap_or(&page.text).lines().zip(1..) {
            let folded = folded(line);
            let ends_there = |at: usize| !folded[at..].starts_with(|c: char| c.is_alphanumeric());
            let is_in_it = |name: &String| {
                folded.match_indices(name).any(|(at, _)| ends_there(at + name.len()))
            };
            if names.iter().any(is_in_it) {
                has_any = true;
                self.add(&page.id, number, Some(line));
            }
        }
        if is_unread && !has_any {
            self.add(&page.id, 1, None);
        }
    }

    fn add(&mut self, page: &PageId, line: usize, text: Option<&str>) {
        let Mentions { lines, count } = &mut self.mentions;
        if lines.iter().any(|known| known.file == page.as_str() && known.line == line) {
            return;
        }
        *count += 1;
        if self.wiki.permissions().sees(page) && lines.len() < MOST_NAMED {
            let text = text.map(|text| one_line(text, TEXT_CHARS));
            lines.push(Mention { file: page.to_string(), line, text });
        }
    }
}

/// The lines of `page` that a repair would have changed, had the wiki taken it.
pub(super) fn lines_left(change: &Change) -> Vec<Mention> {
    let (Some(old), Some(new)) = (change.old(), change.new_text()) else { return Vec::new() };
    let pairs = old.text.lines().zip(new.lines()).zip(1..);
    let mention = |((old_line, _), line)| Mention {
        file: old.id.to_string(),
        line,
        text: Some(one_line(old_line, TEXT_CHARS)),
    };
    pairs.filter(|((old, new), _)| old != new).map(mention).collect()
}
