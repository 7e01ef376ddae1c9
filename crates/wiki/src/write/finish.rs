//! All that follows from a draft's steps, done once for every kind of write: the repairs, the checks
//! and the warnings.

use crate::links::relocations::Repairs;
use crate::links::warnings::link_warnings;
use crate::write::checks::{check_and_prepare, check_file, check_plan, check_scope};
use crate::write::draft::Terms;
use crate::write::unrepaired::Known;
use crate::write::{
    built, companions, message, navigation, redirects, references, served, unrepaired,
};
use crate::{
    Change, ChangeSet, Done, Draft, Error, ErrorKind, Hint, Note, Page, PageId, PageOrFile, Result,
};

const WITHOUT_REPAIRS: Hint = Hint::Naming(
    "Set {repair_links} to false to leave the links as they are, or ask the user to make the change.",
);

pub(super) fn finish(mut draft: Draft<'_>) -> Result<(Done, Terms)> {
    let wiki = draft.wiki;
    let served = wiki.conventions().served_links.as_deref();
    companions::take_along(&mut draft)?;
    served.map_or(Ok(()), |rules| served::companions::take_along(&mut draft, rules))?;
    navigation::update(&mut draft)?;
    draft.moved.pages.extend(draft.pages.moves());
    let restored = draft.pages.restored();
    let (mut pages, mut unchanged) = (std::mem::take(&mut draft.pages).into_changes(), None);
    drop_unchanged(&mut pages, draft.description.page.as_ref(), &mut unchanged);
    // Only then is there a way to make the change without its repairs.
    let only_moves_anchors = draft.moved.only_moves_anchors();
    let with_hint = |error: Error| match error.kind {
        ErrorKind::Forbidden if only_moves_anchors => error.with_hint(WITHOUT_REPAIRS),
        _ => error,
    };
    let (links_repaired, left) = match served {
        _ if matches!(draft.repairs, Repairs::None) => (Vec::new(), None),
        Some(rules) => served::references::repair(&mut draft, rules, &mut pages)?,
        None => (references::repair(&mut draft, &mut pages).map_err(with_hint)?, None),
    };
    let redirects = redirects::record(&mut draft, &mut pages)?;
    unchanged.take_if(|page| links_repaired.contains(&page.id));

    let Draft { files, description, mut notice, mut refused, terms, .. } = draft;
    let (files, moved_folder) = (files.into_changes()?, draft.moved_folder);
    let wants_redirects = draft.wants_redirects;
    let mut changes = ChangeSet { pages, files, moved_folder, restored, wants_redirects };
    check_scope(wiki, &changes).map_err(with_hint)?;
    changes.files.iter().try_for_each(|change| check_file(wiki, change))?;
    for mut change in std::mem::take(&mut changes.pages) {
        // The wiki itself brings such a page back, and nothing of ours is saved.
        let checked = match changes.restored(change.id()) {
            Some(_) => Ok(()),
            None => check_and_prepare(wiki, &mut change, &mut notice),
        };
        match checked {
            Ok(()) => changes.pages.push(change),
            Err(error) if terms.allows_failures && error.concerns_one_page() => {
                refused.push((PageOrFile::Page(change.id().clone()), error));
            }
            Err(error) => return Err(error),
        }
    }
    drop_unchanged(&mut changes.pages, description.page.as_ref(), &mut unchanged);
    draft.expected_plan.map_or(Ok(()), |expected| check_plan(&expected, &changes))?;
    wiki.store().check_changes(&changes)?;

    if matches!(draft.repairs, Repairs::All) {
        notice.extend(built::check(wiki, &changes, description.page.as_ref())?);
    }

    let default_message = message::default_for(wiki, &description, &changes);
    let note = Note::new(description.action, description.message.as_deref(), &default_message);
    let link_warnings = link_warnings(wiki, &changes, &draft.moved, &links_repaired)?;
    let known = Known { warnings: &link_warnings, redirects: &redirects };
    let unrepaired = match draft.repairs {
        _ if served.is_some() => left,
        Repairs::All => unrepaired::find(wiki, (&changes, &draft.moved), &known, &mut notice)?,
        Repairs::None | Repairs::WrittenSince { .. } => None,
    };
    let done = Done {
        link_warnings,
        unrepaired,
        changes,
        note: note
            .undoing(draft.undoes, draft.undoes_by_name)
            .with_older_links(draft.older_links.into_iter().collect()),
        page: description.page,
        change: None,
        proposed: None,
        notice,
        links_repaired,
        refused,
        saved: Vec::new(),
        unchanged,
    };
    Ok((done, terms))
}

/// Text that comes back the same makes no revision. The page `named` is kept in `unchanged`.
fn drop_unchanged(changes: &mut Vec<Change>, named: Option<&PageId>, unchanged: &mut Option<Page>) {
    for change in changes.extract_if(.., |change| change.changes_nothing()) {
        if let Change::Update { page, .. } = change
            && Some(&page.id) == named
        {
            *unchanged = Some(page);
        }
    }
}
