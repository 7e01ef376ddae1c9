//! Repairing the broken links that have exactly one evident target.

use std::collections::{BTreeMap, HashSet};

use wikismith_markup::Link;

use crate::indexed_page::LinkRef;
use crate::links::faults::Verdict;
use crate::links::graph::{Graph, WholeGraph};
use crate::links::referrers::Referrer;
use crate::links::relink::respelled;
use crate::links::suggest::Suggester;
use crate::read::lint;
use crate::{Draft, FilePath, IndexedPage, Issue, PageId, Result, Space};

/// Repairs the fixable findings of lint that `is_wanted` accepts. Returns the number of links.
pub fn fix_links(
    draft: &mut Draft<'_>,
    space: &Space,
    is_wanted: impl Fn(&Issue) -> bool,
) -> Result<usize> {
    let wiki = draft.wiki;
    draft.describe("fix", None, "Repair broken links".to_owned());
    let mut targets: BTreeMap<PageId, HashSet<String>> = BTreeMap::new();
    for issue in
        lint(wiki, space)?.issues.into_iter().filter(|issue| issue.is_fixable && is_wanted(issue))
    {
        targets.entry(issue.page).or_default().extend(issue.target);
    }
    if targets.is_empty() {
        return Ok(0);
    }
    let catalog = wiki.catalog()?;
    let (rules, mut entries) = (catalog.rules(), catalog.entries()?.pages);
    entries.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    let graph = WholeGraph::new(&entries, wiki.files());
    let suggester = Suggester::new(rules, &graph, wiki.permissions());
    let fix_of = |entry: &IndexedPage, link: &Link, targets: &HashSet<String>| {
        let known = LinkRef::new(link, rules.parse_link(entry.node(), link)?);
        targets.get(&known.target)?;
        let end = graph.follow(entry, &known.parsed);
        let fault = Verdict::of(rules, &graph, (entry, &known), &end).fault()?;
        let suggestion = suggester.suggest(entry, &known, link, &fault)?;
        suggestion.is_evident.then_some(suggestion.spelling)
    };
    let mut count = 0;
    for (id, targets) in entries.iter().filter_map(|entry| targets.get_key_value(&entry.id)) {
        let page = draft.read(id)?;
        let entry = catalog.entry_for(id, &page.text);
        let links = page.syntax.survey(&page.text).links;
        let fixes = links.iter().filter_map(|link| Some((link, fix_of(&entry, link, targets)?)));
        let fixes: Vec<_> = fixes.collect();
        count += fixes.len();
        draft.set_text(id, respelled(page.syntax, &page.text, fixes));
    }
    for referrer in wiki.links().only_visible(Referrer::all_alone(wiki)?) {
        let Referrer { file, entry, links, .. } = &referrer;
        let Some(targets) = targets.get(&wiki.name_of_file(&file.path)?) else { continue };
        let fixes = links.iter().filter_map(|link| Some((link, fix_of(entry, link, targets)?)));
        let fixes: Vec<_> = fixes.collect();
        count += fixes.len();
        let text = referrer.respelled(&*wiki.conventions().surroundings, fixes);
        let path = FilePath::new(&*file.path)?;
        draft.files.note_stored(&path, file.text.clone().into_bytes());
        draft.files.write(&path, Some(text.into_bytes()), None);
    }
    let message = match (count, targets.first_key_value()) {
        (1, Some((page, targets))) => {
            format!(
                "Repair the link to \"{}\" in {page}",
                targets.iter().next().map_or("", String::as_str)
            )
        }
        _ => format!("Repair {count} broken links"),
    };
    draft.describe("fix", None, message);
    Ok(count)
}
