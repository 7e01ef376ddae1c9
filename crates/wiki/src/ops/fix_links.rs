//! Repairing the broken links that have exactly one evident target.

use std::collections::{BTreeMap, HashSet};

use crate::change::{Change, ChangeSet};
use crate::error::Result;
use crate::indexed_page::LinkRef;
use crate::issue::Issue;
use crate::links::faults::Fault;
use crate::links::files::Files;
use crate::links::graph::{Graph, WholeGraph};
use crate::links::relink::respelled;
use crate::links::suggest::Suggester;
use crate::names::{PageId, Space};
use crate::wiki::Wiki;
use crate::write::{Done, Mode};

impl Wiki {
    /// Repairs, as one change, the fixable findings of lint that `is_wanted` accepts. What it
    /// plans is the number of links repaired.
    pub fn fix_links(
        &self,
        space: &Space,
        mode: Mode<'_>,
        is_wanted: impl Fn(&Issue) -> bool,
    ) -> Result<Done<usize>> {
        self.write(mode, None, || {
            let mut targets: BTreeMap<PageId, HashSet<String>> = BTreeMap::new();
            for issue in self
                .lint(space)?
                .issues
                .into_iter()
                .filter(|issue| issue.is_fixable && is_wanted(issue))
            {
                targets.entry(issue.page).or_default().extend(issue.target);
            }
            if targets.is_empty() {
                Ok((ChangeSet::default(), 0))
            } else {
                self.plan_fixes(&targets)
            }
        })
    }

    fn plan_fixes(
        &self,
        targets: &BTreeMap<PageId, HashSet<String>>,
    ) -> Result<(ChangeSet, usize)> {
        let catalog = self.backend.catalog()?;
        let (rules, entries) = (catalog.rules(), catalog.entries()?);
        let graph = WholeGraph::new(&entries, Files::new(&*self.backend.store));
        let sees = |name: &str| self.sees_name(name);
        let suggester = Suggester::new(rules, &graph, &sees);
        let (mut changes, mut count) = (ChangeSet::default(), 0);
        for (id, targets) in targets {
            let page = self.read(id)?;
            let entry = catalog.entry_for(id, None, &page.text);
            let links = page.syntax.survey(&page.text).links;
            let fixes = links.iter().filter_map(|link| {
                let known = LinkRef::new(link, rules.parse_link(entry.node(), link)?);
                targets.get(&known.target)?;
                let fault = Fault::of(rules, &entry, &known, &graph.follow(&entry, &known.parsed))?;
                let suggestion = suggester.suggest(&entry, &known, link, &fault)?;
                suggestion.is_evident.then_some((link, suggestion.spelling))
            });
            let fixes: Vec<_> = fixes.collect();
            count += fixes.len();
            let text = respelled(&page.text, fixes);
            changes.push(Change::Update { page, text });
        }
        Ok((changes, count))
    }
}
