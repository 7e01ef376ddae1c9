//! Saves that come between our read and our write.

use wikismith_testkit::xwiki::{Call, Trap, Wiki, XWiki};
use wikismith_wiki::{Detail, Error, ErrorKind, Outcome, RevisionId, Written};
use wikismith_xwiki::{Config, Scripts, XWikiStore};

use crate::support::*;

/// Someone else's edit lands just before this request of ours.
fn slip(xwiki: &XWiki, call: Call, is_minor: bool, old: &'static str, new: &'static str) {
    xwiki.trap(call, Trap::before(move |wiki| wiki.replace(ID, is_minor, old, new)));
}

/// Another Wikismith saves `content`, with a stamp that ends in `origin`.
fn rival(wiki: &mut Wiki, origin: &str, content: &str) {
    wiki.edit(ID, true, |page| content.clone_into(&mut page.content));
    let save = wiki.pages.get_mut(ID).unwrap().last_mut().unwrap();
    save.comment = format!("A message [wikismith 00000000 {origin}]");
}

/// 1.3 displaces 1.2, and 1.5 puts both back. It overwrites 1.4, so it is no proof of a repair.
fn collide_and_repair(wiki: &mut Wiki) {
    collide(wiki);
    rival(wiki, "repairs 1.2", &TEXT.replace("beta", "one"));
    rival(wiki, "repairs 1.3", &TEXT.replace("beta", "one").replace("gamma", "two"));
}

/// 1.3 displaces 1.2, and nobody repairs that.
fn collide(wiki: &mut Wiki) {
    rival(wiki, "on 1.1", &TEXT.replace("beta", "one"));
    rival(wiki, "on 1.1", &TEXT.replace("gamma", "two"));
}

/// Dates the saves so far, up to the first `count`, `seconds` earlier.
fn age(wiki: &mut Wiki, count: usize, seconds: u64) {
    for save in wiki.pages.get_mut(ID).unwrap().iter_mut().take(count) {
        save.modified -= seconds * 1_000;
    }
}

#[track_caller]
fn assert_displaced(error: &Error, revisions: &[&str]) {
    assert_eq!(error.kind, ErrorKind::VersionConflict, "{error}");
    assert_eq!(error.written, Written::Something);
    let displaced = Detail::DisplacedRevisions(revisions.iter().map(RevisionId::new).collect());
    assert!(error.details.contains(&displaced), "{error:?}");
}

#[test]
fn a_save_in_another_section_is_merged() {
    for (is_minor, version) in [(true, "1.4"), (false, "2.3")] {
        let (xwiki, store) = start();
        slip(&xwiki, Call::Edit, is_minor, "gamma", "theirs");
        let saved = saved(replace(&store, "alpha", "ours").unwrap());
        let both = TEXT.replace("alpha", "ours").replace("gamma", "theirs");
        assert_eq!((xwiki.wiki().text(ID), saved.merged_text), (both.clone(), Some(both)));
        assert_eq!(saved.version.unwrap().as_str(), version);
    }
}

#[test]
fn a_save_in_our_section_wins() {
    for (is_minor, theirs) in [(true, "1.2"), (false, "2.1")] {
        let (xwiki, store) = start();
        slip(&xwiki, Call::Edit, is_minor, "alpha", "theirs");
        assert_displaced(&replace(&store, "alpha", "ours").unwrap_err(), &[theirs]);
        assert_eq!(xwiki.wiki().text(ID), TEXT.replace("alpha", "theirs"));
    }
}

#[test]
fn another_save_before_the_repair_is_kept_too() {
    for (first, is_conflict) in [("beta", false), ("alpha", true)] {
        for second_before in [Call::History, Call::Repair] {
            let (xwiki, store) = start();
            slip(&xwiki, Call::Edit, true, first, "one");
            slip(&xwiki, second_before, false, "gamma", "two");
            assert_eq!(replace(&store, "alpha", "ours").is_err(), is_conflict);
            let expected =
                TEXT.replace(first, "one").replace("gamma", "two").replace("alpha", "ours");
            assert_eq!(xwiki.wiki().text(ID), expected);
        }
    }
}

#[test]
fn two_foreign_saves_of_one_line_are_both_kept_and_reported() {
    let (xwiki, store) = start();
    slip(&xwiki, Call::Edit, true, "beta", "one");
    slip(&xwiki, Call::Repair, true, "beta", "two");
    assert_displaced(&replace(&store, "alpha", "ours").unwrap_err(), &["1.2", "1.4"]);
    assert_eq!(xwiki.wiki().text(ID), TEXT.replace("alpha", "ours").replace("beta", "one\ntwo"));
}

#[test]
fn when_the_rounds_run_out_the_reply_says_so_and_the_next_writer_repairs() {
    let (xwiki, store) = start();
    let sections: String = (0..7).map(|n| format!("= S{n} =\n\nold{n}\n\n")).collect();
    xwiki.wiki().save(ID, &format!("{TEXT}{sections}"));
    for n in 0..6 {
        xwiki.trap(
            if n == 0 { Call::Edit } else { Call::Repair },
            Trap::before(move |wiki| wiki.replace(ID, false, &format!("old{n}"), "new")),
        );
    }
    assert_displaced(
        &replace(&store, "alpha", "ours").unwrap_err(),
        &["3.1", "4.1", "5.1", "6.1", "7.1", "8.1"],
    );
    assert_eq!(xwiki.requests("PUT").len(), 6);
    assert_eq!(xwiki.wiki().text(ID).matches("new").count(), 5);
    replace(&store, "beta", "later").unwrap();
    assert_eq!(xwiki.wiki().text(ID).matches("new").count(), 6);
}

#[test]
fn a_repaired_collision_stays_repaired_however_many_edits_follow() {
    let (xwiki, store) = start();
    collide_and_repair(&mut xwiki.wiki());
    let mut expected = xwiki.wiki().text(ID);
    for _ in 0..60 {
        saved(replace(&store, "alpha", "alpha!").unwrap());
        expected = expected.replace("alpha", "alpha!");
        assert_eq!(xwiki.wiki().text(ID), expected);
    }
}

#[test]
fn a_repaired_collision_stays_repaired_as_it_ages() {
    let (xwiki, store) = start();
    collide_and_repair(&mut xwiki.wiki());
    age(&mut xwiki.wiki(), 3, 40);
    age(&mut xwiki.wiki(), 5, 40);
    let expected = xwiki.wiki().text(ID).replace("alpha", "ours");
    saved(replace(&store, "alpha", "ours").unwrap());
    assert_eq!(xwiki.wiki().text(ID), expected);
}

#[test]
fn a_collision_from_before_a_pause_is_left_alone() {
    let (xwiki, store) = start();
    collide(&mut xwiki.wiki());
    age(&mut xwiki.wiki(), 3, 70);
    saved(replace(&store, "alpha", "ours").unwrap());
    assert_eq!(xwiki.wiki().text(ID), TEXT.replace("alpha", "ours").replace("gamma", "two"));
}

#[test]
fn a_collision_that_many_saves_bury_is_repaired_or_reported() {
    for (saves, is_repaired) in [(19, true), (20, false), (60, false)] {
        let (xwiki, store) = start();
        slip(&xwiki, Call::Edit, true, "beta", "theirs");
        let bury = move |wiki: &mut Wiki| {
            (0..saves).for_each(|_| wiki.replace(ID, true, "gamma", "gamma!"));
        };
        xwiki.trap(Call::History, Trap::before(bury));
        let reply = replace(&store, "alpha", "ours");
        assert_eq!(xwiki.wiki().text(ID).contains("theirs"), is_repaired, "{saves}");
        if is_repaired {
            saved(reply.unwrap());
        } else {
            assert_displaced(&reply.unwrap_err(), &["1.2"]);
        }
    }
}

#[test]
fn our_edit_that_many_saves_bury_is_not_acknowledged() {
    let (xwiki, store) = start();
    collide(&mut xwiki.wiki());
    let bury = |wiki: &mut Wiki| {
        rival(wiki, "repairs 1.3", &TEXT.replace("beta", "one").replace("gamma", "two"));
        (0..20).for_each(|_| wiki.replace(ID, true, "two", "two!"));
    };
    xwiki.trap(Call::Edit, Trap::after(bury));
    let error = replace(&store, "alpha", "ours").unwrap_err();
    assert_displaced(&error, &[]);
    assert!(error.message.contains("may still lack this change"), "{error}");
    assert!(!xwiki.wiki().text(ID).contains("ours"));
}

#[test]
fn an_edit_that_closes_the_collision_of_others_succeeds() {
    let (xwiki, store) = start();
    collide(&mut xwiki.wiki());
    (0..19).for_each(|_| xwiki.wiki().replace(ID, true, "two", "two!"));
    let expected = xwiki.wiki().text(ID).replace("alpha", "ours");
    saved(replace(&store, "alpha", "ours").unwrap());
    assert_eq!(xwiki.wiki().text(ID), expected);
}

#[test]
fn a_repair_that_lands_after_a_pause_counts() {
    for (ours, is_kept) in [("alpha", true), ("beta", false)] {
        let (xwiki, store) = start();
        collide(&mut xwiki.wiki());
        xwiki.trap(Call::Repair, Trap::before(|wiki| age(wiki, 4, 61)));
        let reply = replace(&store, ours, "ours");
        let expected = TEXT.replace("beta", "one").replace("gamma", "two").replace(ours, "ours");
        assert_eq!(xwiki.wiki().text(ID), expected);
        if is_kept {
            saved(reply.unwrap());
        } else {
            assert!(reply.unwrap_err().message.contains("not on the page"));
        }
    }
}

#[test]
fn a_collision_that_a_pause_and_a_save_close_is_reported() {
    let (xwiki, store) = start();
    slip(&xwiki, Call::Edit, true, "beta", "theirs");
    let close = |wiki: &mut Wiki| {
        age(wiki, 3, 61);
        wiki.replace(ID, true, "gamma", "later");
    };
    xwiki.trap(Call::History, Trap::before(close));
    assert_displaced(&replace(&store, "alpha", "ours").unwrap_err(), &["1.2"]);
    assert_eq!(xwiki.wiki().text(ID), TEXT.replace("alpha", "ours").replace("gamma", "later"));
}

#[test]
fn a_save_is_acknowledged_only_once_the_history_is_read() {
    for failures in [1, 2] {
        let (xwiki, store) = start();
        (0..failures).for_each(|_| xwiki.trap(Call::History, Trap::Page(500)));
        let reply = replace(&store, "alpha", "ours");
        assert_eq!(xwiki.wiki().text(ID), TEXT.replace("alpha", "ours"));
        if failures == 1 {
            saved(reply.unwrap());
        } else {
            let error = reply.unwrap_err();
            assert_eq!(error.kind, ErrorKind::Unavailable);
            assert_eq!(error.written, Written::Something);
        }
    }
}

#[test]
fn a_repair_that_cannot_be_checked_is_reported() {
    let (xwiki, store) = start();
    collide(&mut xwiki.wiki());
    slip(&xwiki, Call::Repair, true, "= C =", "= Theirs =");
    let is_repaired = |wiki: &Wiki| wiki.page(ID).unwrap().comment.contains("repairs");
    (0..2).for_each(|_| xwiki.trap_when(Call::History, is_repaired, Trap::Page(500)));
    assert_displaced(&replace(&store, "alpha", "ours").unwrap_err(), &[]);
    assert_eq!(xwiki.requests("PUT").len(), 2);
}

#[test]
fn doubled_lines_that_the_page_already_had_are_no_conflict() {
    let (xwiki, store) = start();
    collide(&mut xwiki.wiki());
    xwiki.wiki().replace(ID, true, "beta", "uno");
    let text = TEXT.replace("gamma", "two");
    rival(&mut xwiki.wiki(), "repairs 1.3", &text.replace("beta", "one"));
    rival(&mut xwiki.wiki(), "repairs 1.4", &text.replace("beta", "one\nuno"));
    saved(replace(&store, "alpha", "ours").unwrap());
    slip(&xwiki, Call::Edit, true, "two", "theirs");
    saved(replace(&store, "ours", "more").unwrap());
}

#[test]
fn a_change_of_metadata_is_kept_and_costs_no_needless_repair() {
    let (xwiki, store) = start();
    xwiki.trap(
        Call::Edit,
        Trap::before(|wiki| wiki.edit(ID, true, |page| page.tags.push("t".into()))),
    );
    assert_eq!(saved(replace(&store, "alpha", "ours").unwrap()).merged_text, None);
    assert_eq!(xwiki.requests("PUT").len(), 1);
    xwiki.trap(Call::Edit, Trap::before(|wiki| wiki.edit(ID, true, |page| page.hidden = true)));
    replace(&store, "beta", "more").unwrap();
    assert!(xwiki.wiki().page(ID).unwrap().hidden);
}

#[test]
fn a_page_made_just_before_our_create_is_put_back() {
    let (xwiki, store) = start();
    let id = "Team.New.WebHome";
    xwiki.trap(
        Call::Edit,
        Trap::before(move |wiki| {
            wiki.edit(id, false, |page| {
                (page.content, page.title) = ("theirs".into(), "Theirs".into());
                (page.syntax, page.hidden) = ("markdown/1.2".into(), true);
            });
        }),
    );
    assert_displaced(&create(&store, "New", "Team", "ours").unwrap_err(), &["1.1"]);
    let now = xwiki.wiki().page(id).unwrap().clone();
    assert_eq!(
        (&*now.content, &*now.title, &*now.syntax, now.hidden),
        ("theirs", "Theirs", "markdown/1.2", true)
    );
}

#[test]
fn a_delete_stays_and_so_does_a_page_made_in_its_place() {
    let (xwiki, store) = start();
    xwiki.trap(
        Call::Edit,
        Trap::before(|wiki| {
            wiki.delete(ID);
            wiki.save(ID, "anew");
        }),
    );
    assert_displaced(&replace(&store, "alpha", "ours").unwrap_err(), &["1.1"]);
    assert_eq!(xwiki.wiki().text(ID), "anew");
    xwiki.trap(Call::Edit, Trap::before(|wiki| wiki.delete(ID)));
    assert_displaced(&replace(&store, "anew", "ours").unwrap_err(), &[]);
    assert_eq!(xwiki.wiki().page(ID), None);
}

#[test]
fn a_save_that_xwiki_acknowledged_and_lost_is_not_acknowledged() {
    let (xwiki, store) = start();
    xwiki.trap(
        Call::Edit,
        Trap::after(|wiki| {
            wiki.pages.get_mut(ID).unwrap().pop();
            wiki.replace(ID, true, "beta", "theirs");
        }),
    );
    assert!(matches!(replace(&store, "alpha", "ours").unwrap(), Outcome::Stale));
}

#[test]
fn without_a_history_a_collision_is_still_reported() {
    let (xwiki, store) = start();
    xwiki.wiki().keeps_no_history = true;
    saved(replace(&store, "alpha", "ours").unwrap());
    slip(&xwiki, Call::Edit, true, "gamma", "theirs");
    assert_displaced(&replace(&store, "beta", "more").unwrap_err(), &[]);
}

#[test]
fn a_repair_does_not_save_someone_elses_script_under_our_account() {
    for allow_scripts in [false, true] {
        let (xwiki, _) = start();
        let scripts = if allow_scripts { Scripts::Written } else { Scripts::Kept };
        let store = XWikiStore::new(Config { scripts, ..config(&xwiki) }).unwrap();
        slip(&xwiki, Call::Edit, true, "gamma", "{{groovy}}1{{/groovy}}");
        let reply = replace(&store, "alpha", "ours");
        assert_eq!(xwiki.wiki().text(ID).contains("{{"), allow_scripts);
        if allow_scripts {
            saved(reply.unwrap());
        } else {
            let error = reply.unwrap_err();
            assert_displaced(&error, &["1.2"]);
            assert!(error.message.contains("`groovy`"), "{error}");
        }
    }
}

#[test]
fn a_repair_keeps_a_script_that_the_page_had() {
    let (xwiki, store) = start();
    xwiki.wiki().replace(ID, true, "beta", "{{groovy}}1{{/groovy}}");
    slip(&xwiki, Call::Edit, true, "gamma", "theirs");
    saved(replace(&store, "alpha", "ours").unwrap());
    assert!(["ours", "groovy", "theirs"].iter().all(|word| xwiki.wiki().text(ID).contains(word)));
}

#[test]
fn a_repair_does_not_put_back_a_title_that_is_code() {
    let (xwiki, store) = start();
    let (id, code) = ("Team.New.WebHome", "$xwiki.getDocument('A')");
    let make = move |wiki: &mut Wiki| wiki.edit(id, false, |page| page.title = code.into());
    xwiki.trap(Call::Edit, Trap::before(make));
    assert_displaced(&create(&store, "New", "Team", "ours").unwrap_err(), &["1.1"]);
    assert_eq!(xwiki.wiki().page(id).unwrap().title, "New");
}
