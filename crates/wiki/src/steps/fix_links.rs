//! Repairing the broken links that have exactly one evident target.

use std::collections::{BTreeMap, HashSet};

use crate::indexed_page::LinkRef;
use crate::links::faults::Verdict;
use crate::links::graph::{Graph, WholeGraph};
use crate::links::relink::respelled;
use crate::links::suggest::Suggester;
use crate::read::lint;
use crate::{Draft, Issue, PageId, Result, Space};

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
    let (rules, entries) = (catalog.rules(), catalog.entries()?.pages);
    let graph = WholeGraph::new(&entries, wiki.files());
    let suggester = Suggester::new(rules, &graph, wiki.permissions());
    let mut count = 0;
    for (id, targets) in &targets {
        let page = draft.read(id)?;
        let entry = catalog.entry_for(id, &page.text);
        let links = page.syntax.survey(&page.text).links;
        let fixes = links.iter().filter_map(|link| {
            let known = LinkRef::new(link, rules.parse_link(entry.node(), link)?);
            targets.get(&known.target)?;
            let end = graph.follow(&entry, &known.parsed);
            let fault = Verdict::of(rules, &graph, (&entry, &known), &end).fault()?;
            let suggestion = suggester.suggest(&entry, &known, link, &fault)?;
            suggestion.is_evident.then_some((link, suggestion.spelling))
        });
        let fixes: Vec<_> = fixes.collect();
        count += fixes.len();
        draft.set_text(id, respelled(page.syntax, &page.text, fixes));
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
