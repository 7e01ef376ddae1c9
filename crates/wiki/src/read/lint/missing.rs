//! The verdicts on the targets that are missing. Each takes several looks at the disk, and many
//! links may name one target.

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::indexed_page::LinkRef;
use crate::links::faults::Verdict;

#[derive(Default)]
pub(super) struct Missing<'a>(Mutex<HashMap<String, Vec<(&'a LinkRef, Verdict<'a>)>>>);

impl<'a> Missing<'a> {
    /// `judge` is asked unless a link that differs only in its fragment has been judged.
    pub fn verdict(&self, link: &'a LinkRef, judge: impl FnOnce() -> Verdict<'a>) -> Verdict<'a> {
        const MOST_ALIKE: usize = 8;
        let path = link.target.split('#').next().unwrap_or_default();
        let asks_for = |link: &'a LinkRef| {
            (
                link.style,
                link.role,
                &link.parsed.keys,
                &link.parsed.files,
                link.parsed.if_missing,
                link.parsed.is_on_host,
            )
        };
        let is_alike = |(other, _): &&(&'a LinkRef, _)| asks_for(other) == asks_for(link);
        let known =
            self.0.lock().get(path).and_then(|all| Some(all.iter().find(is_alike)?.1.clone()));
        known.unwrap_or_else(|| {
            let (verdict, mut all) = (judge(), self.0.lock());
            let alike = all.entry(path.to_owned()).or_default();
            alike.extend((alike.len() < MOST_ALIKE).then(|| (link, verdict.clone())));
            verdict
        })
    }
}
