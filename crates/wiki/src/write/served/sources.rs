//! Finding the pages on a server whose links may need repair.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use crate::links::served::fetched::{Fetch, PAGES_FROM_A_SERVER};
use crate::links::served::repair::Repairer;
use crate::{Notice, Page, PageId, Result, ServedLinks};

#[derive(Default)]
pub(super) struct Sources {
    pub pages: Vec<Arc<Page>>,
    /// Those that the server says have such a link.
    pub named: HashSet<PageId>,
    /// Those beyond the limit.
    pub unread: Vec<PageId>,
    /// Those whose text the server does not give.
    pub withheld: Vec<PageId>,
}

impl Sources {
    /// With the translations of each, and with the sources of a redirect to one of the `targets`.
    pub fn find(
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
                let page = match repairer.before.get(&id)? {
                    Fetch::Page(page) => page,
                    Fetch::Withheld if is_wanted(&id) && all.named.contains(&id) => {
                        all.withheld.push(id);
                        continue;
                    }
                    Fetch::Withheld | Fetch::Missing => continue,
                };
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
