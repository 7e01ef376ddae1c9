//! Findings about a wiki's health.

mod missing;
mod report;
mod served;
mod stale;
mod tally;

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashSet, HashSetExt};
use wikismith_markup::{LinkRole, LinkStyle};

use self::missing::Missing;
pub use self::report::LintReport;
pub use self::tally::ReferenceCounts;
use self::tally::Tally;
use crate::indexed_page::{LinkRef, Problem};
use crate::links::addresses::Addresses;
use crate::links::faults::{Fault, Verdict};
use crate::links::graph::{Graph, Resolution, WholeGraph};
use crate::links::partials::{Partials, listed_by};
use crate::links::paths::{self, Href};
use crate::links::referrers::{Listed, Referrer};
use crate::links::suggest::Suggester;
use crate::workers::drop_later;
use crate::{
    Doubt, Error, ErrorKind, FilePath, IndexedPage, Issue, IssueKind, LinkRules, Listing, PageId,
    Permissions, Result, Severity, Space, Spelling, Strictness, TargetKind, Wiki,
};

pub fn lint(wiki: &Wiki, space: &Space) -> Result<LintReport> {
    wiki.check_has_spaces(space)?;
    let mut report = wiki.read_together(|| match &wiki.conventions().served_links {
        Some(rules) => served::lint(wiki, &**rules, space),
        None => lint_catalog(wiki, space),
    })?;

    let is_blank = report.issues.is_empty() && report.total_pages.is_none_or(|count| count == 0);
    if is_blank && wiki.pages().lack(space) {
        let message = format!("The wiki has no space {:?} with pages in it", space.as_str());
        let hint = "List the wiki to see how its spaces are spelled.";
        return Err(Error::new(ErrorKind::NotFound, message, hint));
    }
    report.issues.sort_by_key(|issue| issue.severity);
    Ok(report)
}

/// A clause that says why a wiki has no page to check.
pub fn why_no_pages(wiki: &Wiki) -> Result<String> {
    let Ok(catalog) = wiki.catalog() else {
        return Ok("lists no page for this account".to_owned());
    };
    if catalog.pages()?.count() > 0 {
        return Ok("has no page that --only-pages allows".to_owned());
    }
    let files =
        wiki.pages().only_files(wiki.files().by_name().values().flatten().cloned().collect());
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    files.iter().for_each(|path| *counts.entry(paths::extension(path)).or_default() += 1);
    Ok(match counts.into_iter().max_by_key(|(_, count)| *count) {
        None => "has no page, and no other file that git or its settings do not ignore".to_owned(),
        Some((extension, _)) if paths::is_markdown(&format!("page.{extension}")) => {
            "has only Markdown that git or its settings ignore".to_owned()
        }
        Some((extension, count)) => {
            format!("has no Markdown, but other files, {count} of them ending in .{extension}")
        }
    })
}

fn lint_catalog(wiki: &Wiki, space: &Space) -> Result<LintReport> {
    let catalog = wiki.catalog()?;
    // The second job may run on the stack of the first, and so must not wait for the catalog's lock.
    let (entries, files) = wiki.workers().both(|| catalog.entries(), || Referrer::all_alone(wiki));
    let entries = entries?;
    let report = lint_entries(wiki, catalog.rules(), &entries, files?, space);
    // The reply need not wait while the links of every page are freed.
    drop_later(entries);
    report
}

fn lint_entries(
    wiki: &Wiki,
    rules: &dyn LinkRules,
    Listing { pages: entries, files: all_files }: &Listing<Arc<IndexedPage>>,
    files: Vec<Referrer>,
    space: &Space,
) -> Result<LintReport> {
    let graph = WholeGraph::new(entries, wiki.files().with_list(all_files.as_deref()));
    let (permissions, all) = (wiki.permissions(), || entries.iter().map(|entry| &**entry));
    let listing = rules.listing().and_then(|id| all().find(|page| page.id == id));
    let listed = listing.map(|listing| listed_by(&graph, listing));
    let partials = Partials::among(&graph, listed.as_ref(), all());
    let as_read: Vec<IndexedPage> =
        all().filter_map(|page| partials.as_read(rules, page)).collect();
    let pages = all().filter(|page| partials.reader_of(&page.id).is_none()).chain(&as_read);
    let mut checked = wiki.pages().only(pages.collect(), |page| &page.id);
    checked.sort_by_cached_key(|page| &page.id);

    let listing_pages = Referrer::of_pages(wiki, all())?;
    let navigation = Listed::by(wiki, files.iter().chain(&listing_pages), &graph)?;
    let unlisted = checked.iter().filter(|page| graph.is_built(page) && navigation.lacks(page));
    let out_of_navigation = unlisted.map(|page| &page.id).collect();
    let files = if space.is_top() { wiki.links().only_visible(files) } else { Vec::new() };
    let suggester = Suggester::new(rules, &graph, permissions);
    let mut checker = Checker {
        wiki,
        graph: &graph,
        rules,
        listed,
        partials,
        out_of_navigation,
        space,
        tally: Tally::default(),
        suggester,
        permissions,
        linked: HashSet::new(),
    };
    let followed = checked.iter().zip(follow_all(wiki, rules, &graph, &checked));
    let of_links: Vec<Vec<Issue>> =
        followed.map(|(page, followed)| checker.links((page, &page.id), followed)).collect();

    let mut issues = Vec::new();
    let mut addresses = Addresses::new(rules);
    for (page, of_links) in
        checked.iter().zip(of_links).filter(|(page, _)| space.contains(&page.id))
    {
        let rival = addresses.claim(&graph, page);
        issues.extend(name_clash(page, &checked).or_else(|| Some(address_clash(page, rival?))));
        if let Some(Problem::Unreadable(cause)) = &page.problem {
            issues.push(issue(page, Severity::Error, IssueKind::UNREADABLE, cause.clone()));
            continue;
        }
        issues.extend(checker.page(page));
        issues.extend(of_links);
    }
    let entries: Vec<&IndexedPage> = files.iter().map(|file| &file.entry).collect();
    for (file, followed) in entries.iter().zip(follow_all(wiki, rules, &graph, &entries)) {
        issues.extend(checker.links_of_file(file, followed)?);
    }
    checked.retain(|page| space.contains(&page.id));
    issues.extend(stale::findings(wiki, &checked));
    if let Some(own_rules) = &wiki.conventions().lint {
        issues.extend(own_rules.check_each(&checked)?);
        issues.sort_by(|a, b| a.page.cmp(&b.page));
        issues.extend(own_rules.check_together(&checked)?);
    }
    let references = Some(checker.tally.counts());
    issues.extend(checker.tally.into_issues());
    Ok(LintReport { issues, total_pages: Some(checked.len()), references })
}

fn issue(page: &IndexedPage, severity: Severity, kind: IssueKind, message: String) -> Issue {
    Issue { path: Some(page.path.clone()), ..Issue::new(&page.id, severity, kind, message) }
}

fn address_clash(page: &IndexedPage, other: &IndexedPage) -> Issue {
    let message = format!(
        "{} and {} have the same address, and the site can show only one. Rename or merge them",
        other.path, page.path
    );
    issue(page, Severity::Warning, IssueKind::NAME_CLASH, message)
}

/// A page has its path for an id where another file has the same name but for its extension.
/// `pages` are in the order of their ids.
fn name_clash(page: &IndexedPage, pages: &[&IndexedPage]) -> Option<Issue> {
    let id = (page.id.as_str() == page.path).then(|| paths::without_extension(&page.path))?;
    let other = pages[pages.binary_search_by(|other| other.id.as_str().cmp(id)).ok()?];
    let message = format!(
        "{} and {} have the same name. The id {id:?} means the first, and a site can show only one. Rename or merge them",
        other.path, page.path
    );
    Some(issue(page, Severity::Warning, IssueKind::NAME_CLASH, message))
}

/// The other page that a link has found, if any, and the verdict on the link.
type Followed<'a> = (Option<&'a IndexedPage>, Verdict<'a>);

/// For each page, what becomes of each of its links.
fn follow_all<'a>(
    wiki: &Wiki,
    rules: &dyn LinkRules,
    graph: &'a WholeGraph<'a>,
    pages: &[&'a IndexedPage],
) -> Vec<Vec<Followed<'a>>> {
    // Listing the files needs the shared threads, so none of those may wait for that list.
    let needs_list =
        |page: &&IndexedPage| page.links.iter().any(|link| link.parsed.file_ending.is_some());
    // One page is checked sooner than it is handed to another thread, so they go in large lots.
    if wiki.workers().map(pages, 256, needs_list).contains(&true) {
        graph.files.by_name();
    }
    let missing = Missing::default();
    let follow = |page: &'a IndexedPage, link: &'a LinkRef| {
        let target = graph.follow(page, &link.parsed);
        let found = match target {
            Resolution::Page { entry, key: Some(_), .. } => Some(entry),
            _ => None,
        };
        let judge = || Verdict::of(rules, graph, (page, link), &target);
        let verdict = match target {
            Resolution::Missing => missing.verdict(link, judge),
            _ => judge(),
        };
        let verdict = match (verdict, &link.parsed.part) {
            (Verdict::Good, Some(part)) => match wiki.links().included_text(&target) {
                Some(text) if part.is_in(&text) => Verdict::Good,
                Some(_) => Verdict::Broken(Fault::NoPart),
                None => Verdict::Unchecked(Doubt::InsideFile),
            },
            (Verdict::Good, None) if link.style == LinkStyle::Glob => {
                let (pattern, mut pages) = (link.to_link(), graph.entries.iter());
                match pages.any(|other| rules.matches(page.node(), &pattern, &other.path)) {
                    true => Verdict::Good,
                    false => Verdict::of_missing(rules, page, link),
                }
            }
            (verdict, _) => verdict,
        };
        (found, verdict)
    };
    wiki.workers().map(pages, 16, |page| page.links.iter().map(|link| follow(page, link)).collect())
}

struct Checker<'a> {
    wiki: &'a Wiki,
    graph: &'a WholeGraph<'a>,
    rules: &'a dyn LinkRules,
    listed: Option<HashSet<&'a PageId>>,
    partials: Partials<'a>,
    /// The pages that a site's navigation would have to list, and does not.
    out_of_navigation: HashSet<&'a PageId>,
    space: &'a Space,
    tally: Tally,
    suggester: Suggester<'a>,
    permissions: &'a Permissions,
    /// The pages that the links checked so far lead to.
    linked: HashSet<&'a PageId>,
}

impl<'a> Checker<'a> {
    fn is_lenient(&self) -> bool {
        self.rules.strictness() == Strictness::Notes
    }

    fn is_listed(&self, page: &IndexedPage) -> bool {
        let is_outside = paths::is_above_top(&page.path);
        is_outside || self.listed.as_ref().is_none_or(|listed| listed.contains(&page.id))
    }

    /// The findings about a page as a whole. All links must have been checked before.
    fn page(&self, page: &IndexedPage) -> Vec<Issue> {
        let (title, mut issues) = (&page.title, Vec::new());
        if let Some(Problem::FrontMatter(cause)) = &page.problem {
            let message = format!("Front matter of \"{title}\": {cause}");
            issues.push(issue(page, Severity::Warning, IssueKind::BROKEN_FRONT_MATTER, message));
        }
        if let Some(line) = page.conflict_line {
            let severity = if self.is_lenient() { Severity::Warning } else { Severity::Error };
            let message = format!("\"{title}\" holds the markers of an unfinished merge");
            issues.push(Issue {
                line: Some(line),
                ..issue(page, severity, IssueKind::CONFLICT_MARKERS, message)
            });
        }
        if !self.is_listed(page) {
            let message = format!("\"{title}\" is not listed, so it is not published");
            issues.push(issue(page, Severity::Info, IssueKind::ORPHAN, message));
        } else if self.out_of_navigation.contains(&page.id) {
            let message = format!("No navigation lists \"{title}\"");
            issues.push(issue(page, Severity::Info, IssueKind::ORPHAN, message));
        } else if !self.linked.contains(&page.id) && self.rules.strictness() != Strictness::Site {
            let message = format!("No other pages link to \"{title}\"");
            issues.push(issue(page, Severity::Info, IssueKind::ORPHAN, message));
        }
        issues
    }

    /// The findings in a file that is no page.
    fn links_of_file(
        &mut self,
        file: &IndexedPage,
        followed: Vec<Followed<'a>>,
    ) -> Result<Vec<Issue>> {
        let name = self.wiki.name_of_file(&file.path)?;
        let issues = self.links((file, &name), followed).into_iter();
        // A repair must not list a page twice.
        let entries = file.links.iter().filter(|link| link.role == LinkRole::Entry);
        let mut listed: HashSet<String> = entries.map(|link| link.target.clone()).collect();
        let of_file = |issue: Issue| {
            let is_entry = issue.target.as_ref().is_some_and(|target| listed.contains(target));
            let is_new = |target: &String| listed.insert(target.clone());
            let is_fixable =
                issue.is_fixable && (!is_entry || issue.suggestion.as_ref().is_some_and(is_new));
            Issue { page: name.clone(), section: None, is_fixable, ..issue }
        };
        Ok(issues.map(of_file).collect())
    }

    fn links(
        &mut self,
        (page, name): (&IndexedPage, &PageId),
        followed: Vec<Followed<'a>>,
    ) -> Vec<Issue> {
        let (mut issues, mut reported) = (Vec::new(), HashSet::new());
        let wiki = self.wiki;
        let linked_file = LazyCell::new(|| wiki.linked_file(&page.id));
        for (link, (found, mut verdict)) in page.links.iter().zip(followed) {
            if let Some(entry) = found {
                self.linked.insert(&entry.id);
                let is_on_site = link.is_followed() && !link.parsed.is_on_host;
                if is_on_site && self.is_listed(page) && !self.is_listed(entry) {
                    verdict = Verdict::Broken(Fault::Unpublished);
                }
            }
            if self.space.contains(&page.id) {
                self.tally.add(&verdict, (page, name), link);
            }
            let Some(fault) = verdict.fault().filter(|fault| !fault.is_hidden(self.permissions))
            else {
                continue;
            };
            if !self.is_lenient() || reported.insert(link.wanted()) {
                let issue = self.link_issue(page, link, &fault);
                match linked_file.as_ref().filter(|file| self.works_in(file, link)) {
                    None => issues.push(issue),
                    // A builder reads the page where its link is, and a repository's host where its file is.
                    Some(file) if self.rules.strictness() == Strictness::Site => {
                        issues.push(Issue {
                            severity: Severity::Warning,
                            message: format!(
                                "{}. It works only in {file}, which this page links to",
                                issue.message
                            ),
                            suggestion: None,
                            is_fixable: false,
                            ..issue
                        })
                    }
                    Some(_) => {}
                }
            }
        }
        issues
    }

    /// Whether a link was written for `file`, which is behind a page that is a symbolic link.
    fn works_in(&self, file: &FilePath, link: &LinkRef) -> bool {
        let href = Href::parse(&link.target).filter(|href| !href.path.is_empty());
        let end = href.map(|href| paths::join(paths::folder(file.as_str()), &href.path));
        end.is_some_and(|end| self.graph.files.has(&end))
    }

    fn link_issue(&self, page: &IndexedPage, link: &LinkRef, fault: &Fault<'_>) -> Issue {
        let is_minor = self.is_lenient() && fault.kind() != IssueKind::BROKEN_REF;
        // A page that is not published may be a part that others include, from other folders.
        let is_unseen = !self.graph.is_built(page) || !self.is_listed(page);
        let is_read_elsewhere =
            self.partials.reader_of(&page.id).is_some() && link.parsed.kind != TargetKind::OwnPage;
        let is_warning = is_minor || is_unseen && !is_read_elsewhere;
        let what = match link.role {
            _ if link.style.is_include() => "include of",
            LinkRole::Entry => "navigation entry",
            LinkRole::Setting => "reference to",
            _ => "link to",
        };
        let message = match fault {
            Fault::NoPage if self.is_lenient() => {
                format!("Broken link to \"{}\" from \"{}\"", link.wanted(), page.title)
            }
            Fault::Ambiguous(..) => {
                format!("Ambiguous {what} \"{}\": {}", link.target, fault.cause(self.permissions))
            }
            _ => format!("Broken {what} \"{}\": {}", link.target, fault.cause(self.permissions)),
        };
        let from = self.partials.reader_of(&page.id).filter(|_| is_read_elsewhere).unwrap_or(page);
        let suggestion = self.suggester.suggest(from, link, &link.to_link(), fault);
        let severity = if is_warning { Severity::Warning } else { Severity::Error };
        Issue {
            line: Some(link.line),
            section: Some(link.section.clone()),
            target: Some(link.target.clone()),
            is_fixable: !is_unseen && suggestion.as_ref().is_some_and(|found| found.is_evident),
            suggestion: suggestion.map(|found| match found.spelling {
                Spelling::Target(text) | Spelling::WholeLink(text) => text,
            }),
            ..issue(page, severity, fault.kind(), message)
        }
    }
}
