//! Getting the lock among writers, with the wiki settled after any crash.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use wikismith_wiki::{Commit, Deadline, ErrorKind, Notice, Outcome, Result, Stamp};

use super::{FolderStore, Plain};
use crate::holder::Holder;
use crate::journal::{Journal, Stage};
use crate::lock::Lock;
use crate::prepare::{Step, reach, single_item};
use crate::stamp::{settled_stamp, stamp};
use crate::state::{Reach, STAGING};
use crate::writers::Purpose;

impl FolderStore {
    fn holder(&self, lock: Lock) -> Holder<'_> {
        let (writer, is_read_only) = (&self.writer, self.options.is_read_only);
        Holder { tree: &self.tree, state: &self.state, lock, writer, is_read_only }
    }

    pub(super) fn lock_deadline(&self) -> Deadline {
        Deadline::after(self.options.lock_wait)
    }

    /// Runs `work` under the lock among writers, and after any unfinished change is settled.
    pub(super) fn locked<T>(
        &self,
        purpose: Purpose<'_>,
        deadline: &Deadline,
        work: impl FnOnce(&Holder<'_>) -> Result<T>,
    ) -> Result<T> {
        let deadline = deadline.within(self.options.lock_wait);
        let take = || self.take_lock(purpose, &deadline);
        let done = self.writers.with_lock(purpose, &deadline, take, |lock| {
            // Other writers may have been at work until now, and this one is next.
            self.expire();
            work(&self.holder(lock))
        });
        self.expire();
        done
    }

    /// Commits under the lock, once the changes of any wiki around or inside this one are settled
    /// too. Their rollback would otherwise take what is written now for their own.
    pub(super) fn commit_steps(
        &self,
        commit: &Commit<'_>,
        mut steps: Vec<Step<'_>>,
    ) -> Result<Outcome> {
        let reach = reach(steps.iter().map(|step| &step.item));
        let replaced = single_item(&self.tree, &steps).filter(|_| reach == Reach::Wiki);
        let replaced = replaced
            .and_then(|item| item.from.as_ref().and(item.to.as_ref()))
            .map(|to| to.path.clone());
        let purpose = replaced.as_deref().map_or(Purpose::Anything(reach), Purpose::Replace);
        let mut tried = BTreeSet::new();
        loop {
            let mut unsettled = BTreeSet::new();
            let outcome = self.locked(purpose, commit.deadline, |holder| {
                unsettled = &self.other_wikis_staging(&steps) - &tried;
                unsettled
                    .is_empty()
                    .then(|| holder.commit(commit, std::mem::take(&mut steps)))
                    .transpose()
            })?;
            if let Some(outcome) = outcome {
                return Ok(outcome);
            }
            unsettled.iter().try_for_each(|folder| self.settle_other(folder))?;
            tried.append(&mut unsettled);
        }
    }

    /// The other folders above the files of `steps` that have staged files in them.
    fn other_wikis_staging(&self, steps: &[Step<'_>]) -> BTreeSet<PathBuf> {
        let sides =
            steps.iter().flat_map(|step| step.item.sides()).filter(|_| !self.state.is_inside());
        let files: Vec<PathBuf> =
            sides.filter_map(|side| self.tree.whole_path(&side.path)).collect();
        let folders: BTreeSet<&Path> =
            files.iter().flat_map(|file| file.ancestors().skip(1)).collect();
        let is_staging = |folder: &&Path| *folder != self.path() && folder.join(STAGING).exists();
        folders.into_iter().filter(is_staging).map(Path::to_owned).collect()
    }

    fn settle_other(&self, folder: &Path) -> Result<()> {
        let states = Ok(self.state.path.parent().unwrap_or(&self.state.path).to_owned());
        let project =
            if folder.starts_with(&self.tree.project) { &self.tree.project } else { folder };
        let plain = Plain { folder, project, states: &states, ignore: &[] };
        if self.state.project_state().is_some()
            && let Ok(other) = Self::open_plain(plain, Arc::clone(&self.tree.layout), self.options)
        {
            let notice = other.settle()?;
            self.findings.lock().notice.extend(notice);
        }
        Ok(())
    }

    fn take_lock(&self, purpose: Purpose<'_>, deadline: &Deadline) -> Result<Lock> {
        let mut lock = self.state.lock_pages(purpose.reach(), deadline)?;
        let may_need_more = purpose.reach() == Reach::Wiki && !self.state.is_inside();
        if may_need_more && self.reach_of_unfinished() == Reach::Project {
            drop(lock);
            lock = self.state.lock_pages(Reach::Project, deadline)?;
        }
        let holder = self.holder(lock);
        let (settled, mut findings) = (holder.settle(), self.findings.lock());
        match settled {
            Ok(found) => {
                findings.notice.extend(found.notice);
                findings.unlisted = found.unlisted;
            }
            // The pages can be read as they are.
            Err(error) if matches!(purpose, Purpose::Read | Purpose::Settle) => {
                findings.notice.add(format!("{error}, so some pages may hold half of it."));
            }
            Err(error) => return Err(error),
        }
        Ok(holder.lock)
    }

    fn reach_of_unfinished(&self) -> Reach {
        let read = |record| Journal::at(&self.tree, &self.state, record).read().ok().flatten();
        let changes: Vec<_> = self.state.records().into_iter().filter_map(read).collect();
        match self.state.staging().symlink_metadata() {
            Ok(_) if changes.is_empty() => Reach::Project,
            _ => reach(changes.iter().flat_map(|change| &change.entry.items)),
        }
    }

    /// Each call asks this, and one look at the folder is quicker than listing it.
    fn records_unless_known_empty(&self) -> Vec<PathBuf> {
        let started = SystemTime::now();
        let Ok(folder) = self.state.journals().metadata() else { return Vec::new() };
        if *self.no_records_at.lock() == stamp(&folder) {
            return Vec::new();
        }
        let records = self.state.records();
        if records.is_empty() {
            *self.no_records_at.lock() = settled_stamp(&folder, started);
        }
        records
    }

    /// Waits for a change of several files that is under way, or settles one after a crash.
    /// Returns what the caller should know of that.
    pub(super) fn settle(&self) -> Result<Notice> {
        let is_single = |record: &Path| Stage::of(record) == Some(Stage::Single);
        let is_own = |record: &Path| {
            record.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&self.writer))
        };
        let mut records = self.records_unless_known_empty();
        records.retain(|record| !(is_single(record) && is_own(record)));
        let is_staged = self.state.staging().symlink_metadata().is_ok();
        if is_staged || !records.iter().all(|record| is_single(record)) {
            self.locked(Purpose::Settle, &self.lock_deadline(), |_| Ok(()))?;
        } else if records.is_empty() {
            self.findings.lock().unlisted.clear();
        } else {
            // A change of one file is never half done, so one that is under way is not waited for.
            match self.locked(Purpose::Settle, &Deadline::after(Duration::ZERO), |_| Ok(())) {
                Err(error) if error.kind != ErrorKind::Locked => return Err(error),
                _ => {}
            }
        }
        Ok(std::mem::take(&mut self.findings.lock().notice))
    }

    /// It is another after each change of several files, and `None` during one.
    pub(super) fn generation(&self) -> Option<[Stamp; 2]> {
        let staging = self.state.staging();
        let stamp_of = |path: &Path| path.metadata().map_or(Stamp::UNKNOWN, |found| stamp(&found));
        let stamps = [stamp_of(staging.parent()?), stamp_of(&self.state.change_log())];
        staging.symlink_metadata().is_err().then_some(stamps)
    }
}
