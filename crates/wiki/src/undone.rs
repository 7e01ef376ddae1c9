//! Which changes have been undone. An undo counts unless it has been undone itself.

use std::collections::HashMap;

use crate::{ChangeId, ChangeRecord, PageOrFile, Touched};

/// It is given a wiki's changes newest first.
#[derive(Default)]
pub(crate) struct Undone {
    /// For each change, the undo that took it back.
    by: HashMap<ChangeId, ChangeId>,
    runs: Vec<UndoneRun>,
}

/// All changes to some pages from one to another, which an undo has named by [`ChangeId::run`].
struct UndoneRun {
    /// `None` once it has come.
    newest: Option<ChangeId>,
    oldest: ChangeId,
    pages: Vec<PageOrFile>,
    by: ChangeId,
}

fn names(record: &ChangeRecord) -> impl Iterator<Item = PageOrFile> {
    record.touched.iter().flat_map(Touched::names)
}

impl Undone {
    /// Takes in the next change, and returns the undo that took it back.
    pub fn follow(&mut self, record: &ChangeRecord) -> Option<ChangeId> {
        let undone_by = self.pass(record);
        // An undo that was interrupted has not taken back all of any change for certain.
        for id in record.undoes.iter().filter(|_| undone_by.is_none() && !record.is_partial) {
            let by = record.id.clone();
            match id.as_run() {
                Some((newest, oldest)) => {
                    self.runs.push(UndoneRun {
                        newest: Some(newest),
                        oldest,
                        pages: names(record).collect(),
                        by,
                    });
                }
                None => drop(self.by.insert(id.clone(), by)),
            }
        }
        undone_by
    }

    /// The same for a change that is about to be undone, so that what it took back counts again.
    pub fn pass(&mut self, record: &ChangeRecord) -> Option<ChangeId> {
        let mut undone_by = self.by.get(&record.id).cloned();
        self.runs.retain_mut(|run| {
            run.newest.take_if(|newest| *newest == record.id);
            if run.newest.is_none() && names(record).any(|name| run.pages.contains(&name)) {
                undone_by = Some(run.by.clone());
            }
            run.oldest != record.id
        });
        undone_by
    }
}
