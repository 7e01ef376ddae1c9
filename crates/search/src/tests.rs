//! The index as a whole.

use std::path::Path;

use crate::{Damaged, Index, Indexed, Matcher, Query, Ranking, Text};

impl Indexed for String {
    type Status = usize;

    fn id(&self) -> &str {
        self
    }

    fn status(&self) -> usize {
        self.len()
    }

    fn keys(&self) -> Vec<u32> {
        vec![(self.parse::<u32>().unwrap() % 2) << 31]
    }
}

fn put(index: &mut Index<String>, id: usize, body: &str) {
    let document = index.analyser().analyse(Text { body, ..Text::default() });
    index.put_all(vec![(id.to_string().into(), document)]);
}

fn index_of(texts: &[&str]) -> Index<String> {
    let mut index = Index::default();
    let page = |(id, body): (usize, &&str)| {
        (id.to_string().into(), index.analyser().analyse(Text { body, ..Text::default() }))
    };
    index.put_all(texts.iter().enumerate().map(page).collect());
    index
}

fn search(index: &Index<String>, query: &str) -> Ranking<String> {
    index.search(&Query::parse(query, &[]), 10, |_| true).unwrap()
}

fn ranked(index: &Index<String>, query: &str) -> Vec<(usize, f32)> {
    search(index, query).hits.iter().map(|hit| (hit.entry.parse().unwrap(), hit.score)).collect()
}

fn reopened(index: &Index<String>) -> Index<String> {
    let folder = tempfile::tempdir().unwrap();
    index.snapshot().write(folder.path()).unwrap();
    open(folder.path()).unwrap()
}

fn open(folder: &Path) -> Option<Index<String>> {
    Index::open(folder, Box::new(|id| Some(id.to_owned()))).ok()
}

fn with_odd_ids(index: &Index<String>) -> Vec<String> {
    let mut ids: Vec<String> = index.with_key(1 << 31).map(|id| id.to_string()).collect();
    ids.sort();
    ids
}

/// New words and saved ones are looked up in different ways, so both are tried.
#[track_caller]
fn check(texts: &[&str], query: &str, expected: &[usize]) {
    for index in [index_of(texts), reopened(&index_of(texts))] {
        assert_eq!(ranked(&index, query).iter().map(|hit| hit.0).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn english_is_stemmed_and_punctuation_is_no_operator() {
    check(&["deployed", "other", "x"], "-deploying* AND (\"other", &[0, 1]);
    check(&["a"], "?!", &[]);
    check(&["to be", "c"], "to be", &[0]);
    check(&["C#", "C++"], "c++", &[1, 0]);
}

#[test]
fn a_long_page_with_the_word_comes_before_any_with_a_look_alike() {
    let long = |word: &str| format!("{word} {}", "filler ".repeat(2_000));
    check(&["appropriate appropriate", &long("approaches"), "other"], "approach", &[1, 0]);
    check(&["C C C", &long("C++"), "other"], "C++", &[1, 0]);
}

#[test]
fn a_prefix_in_quotes_still_matches() {
    check(&["progress", "progress bar", "other"], "\"progress ba*\"", &[1, 0]);
}

#[test]
fn accents_are_folded_and_the_exact_form_ranks_higher() {
    check(&["cafe", "café"], "CAFE\u{301}", &[1, 0]);
    check(&["café", "cafe"], "cafe", &[1, 0]);
}

#[test]
fn inflected_words_match_in_a_wiki_that_mixes_languages() {
    let texts = [
        "die Rechnungen",
        "новыми серверами",
        "sunucularımızda",
        "των ανθρώπων",
        "المدرسة",
        "tietokannassa",
    ];
    for (page, query) in ["Rechnung", "сервер", "sunucular", "άνθρωπος", "مدرسة", "tietokanta"]
        .into_iter()
        .enumerate()
    {
        check(&texts, query, &[page]);
    }
    check(&["Rechnungen", "Rechnung"], "Rechnung", &[1, 0]);
}

#[test]
fn a_wikis_common_words_tell_which_stemmer_its_queries_need() {
    check(&["Tag", "Tagen", "der die und"], "Tag", &[0, 1]);
    check(&["Tag", "Tagen", "other words"], "Tag", &[0]);
    check(&["घरों", "पानी"], "घर", &[0]);
}

#[test]
fn in_vietnamese_another_accent_is_nearly_another_word() {
    let often = "bàn ".repeat(6);
    check(&[&often, "bán x y z a b", "của và các"], "bán", &[1, 0]);
    check(&[&often, "bán x y z a b", "của và các"], "ban", &[0, 1]);
    let lead = |other| {
        let scores = ranked(&index_of(&[&often, "bán x y z a b", other]), "bán");
        scores[0].1 / scores[1].1
    };
    assert!(lead("của và các") > 2.0 * lead("one two three"));
}

#[test]
fn unspaced_scripts_match_down_to_one_character() {
    check(&["毎晩バックアップを確認する", "正確"], "確認", &[0]);
    check(&["毎晩バックアップ", "朝"], "晩", &[0]);
    check(&["\u{1107}\u{1162}\u{1111}\u{1169}", "절차"], "배포", &[0]);
    check(&["確認する", "する確認"], "\"確認する\"", &[0]);
}

#[test]
fn a_missing_word_matches_near_spellings_and_completions() {
    check(&["kubernetes", "other"], "kuberentes", &[0]);
    check(&["kubernetes", "other"], "cuberentes", &[0]);
    check(&["résumé", "other"], "rezume", &[0]);
    check(&["PostgreSQL", "other"], "postg", &[0]);
    check(&["cache", "other"], "cahce other", &[1, 0]);
    check(&["ticket1234", "cat"], "ticket1235 car", &[]);
    // A part of an identifier is there already, so nothing is matched in its place.
    check(&["PostgreSQL", "other"], "postgre", &[0]);
    assert_eq!(search(&index_of(&["PostgreSQL"]), "postgre").substitutions, []);
    let found = search(&index_of(&["postgresql"]), "postgre").substitutions;
    assert_eq!(
        (&*found[0].word, &found[0].matched[..]),
        ("postgre", &["postgresql".to_owned()][..])
    );
}

#[test]
fn a_word_that_is_there_is_not_guessed_at() {
    check(&["form form", "farm and much else besides", "form"], "farm", &[1]);
    check(&["server server", "servez and much else", "server"], "servez", &[1, 0, 2]);
}

#[test]
fn only_the_searched_pages_supply_a_guess() {
    let mut index = index_of(&["secret", "public"]);
    let hidden =
        index.search(&Query::parse("secrte", &[]), 10, |slot| index.id(slot) == "1").unwrap();
    assert!(hidden.hits.is_empty() && hidden.substitutions.is_empty());
    index.remove("0");
    assert_eq!(search(&index, "secrte").substitutions, []);
}

#[test]
fn a_star_makes_a_prefix() {
    check(&["con", "connect", "icon"], "con*", &[0, 1]);
    check(&["con", "connect", "icon"], "con", &[0]);
}

#[test]
fn identifiers_match_whole_and_by_their_parts() {
    let texts = ["flushInvoiceQueue", "parseHTTPReply", "queue the invoice flush", "send_mail_now"];
    check(&texts, "invoice", &[0, 2]);
    check(&texts, "http", &[1]);
    check(&texts, "flushinvoicequeue", &[0]);
    check(&texts, "sendMail", &[3]);
    let long = format!("{} v1.8.2 OPS-77", "filler ".repeat(200));
    check(&["v1.2.8 v1.2.8 v1.8.3 2", &long], "v1.8.2", &[1, 0]);
    check(&["OPS-7 OPS-78 took 77", &long], "OPS-77", &[1, 0]);
}

#[test]
fn a_phrase_matches_only_words_that_stand_together() {
    check(&["token refresh", "a refresh, token", "other"], "\"refresh token\"", &[1]);
    check(&["token refresh", "refresh tokens", "other"], "\"refresh token\" other", &[2, 1]);
}

#[test]
fn a_phrase_is_not_found_inside_the_number_of_another_word() {
    // The bytes of the number 129 end in the byte of the number 1.
    let many: String = (0..300).map(|number| format!("w{number} ")).collect();
    let all_before_w1: String = (1..300).map(|number| format!("w{number} w1 gap ")).collect();
    check(&[&many, &(all_before_w1 + "w0")], "\"w0 w1\"", &[0]);
}

#[test]
fn words_that_stand_close_rank_higher() {
    check(&["token a b c d e f refresh", "a b c d e f token refresh"], "refresh token", &[1, 0]);
}

#[test]
fn a_smaller_limit_gives_the_start_of_the_same_ranking() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut words = |count| {
        Vec::from_iter((0..count).map(|_| format!("w{}", random.u8(..6) * random.u8(..6))))
            .join(" ")
    };
    let texts: Vec<String> = (0..200).map(|n| words(5 + n % 20)).collect();
    let index = index_of(&Vec::from_iter(texts.iter().map(String::as_str)));
    for query in (0..100).map(|_| Query::parse(&words(3), &[])) {
        let [few, all] = [3, 30].map(|limit| {
            let hits = index.search(&query, limit, |_| true).unwrap().hits;
            Vec::from_iter(hits.into_iter().take(3).map(|hit| (hit.entry, hit.score)))
        });
        assert_eq!(few, all);
    }
}

#[test]
fn a_page_ranks_the_same_however_the_index_came_to_hold_it() {
    let texts = ["red red fish", "blue fish", "red wine", "one red fish"];
    let mut changed = reopened(&index_of(&["red herring"; 5]));
    assert_eq!(with_odd_ids(&changed), ["1", "3"]);
    (0..400).for_each(|round| put(&mut changed, round % 4, texts[round % 4]));
    changed.remove("4");
    assert!(changed.entries.len() < 200, "it was never compacted");
    assert_eq!(with_odd_ids(&changed), ["1", "3"]);
    assert_eq!(with_odd_ids(&reopened(&changed)), ["1", "3"]);
    for query in ["red fish", "\"red fish\"", "fisch herring", "wi*"] {
        let expected = ranked(&index_of(&texts), query);
        assert_eq!(ranked(&changed, query), expected);
        assert_eq!(ranked(&reopened(&changed), query), expected);
    }
}

#[test]
fn a_match_is_placed_whatever_its_case_accents_or_ending() {
    let text = "Other Écoles, ecole, DYING 確認 myEcole kubernetes";
    let places = |matcher: Matcher| {
        Vec::from_iter(matcher.matches(text).into_iter().map(|found| &text[found.span]))
    };
    let matcher = Matcher::new(&Query::parse("école die 確認", &[]));
    assert_eq!(places(matcher), ["Écoles", "ecole", "DYING", "確認", "myEcole"]);
    assert_eq!(places(search(&index_of(&[text]), "kuberentes").matcher), ["kubernetes"]);
}

#[test]
fn a_save_keeps_the_saved_pages_that_were_never_read() {
    let texts: Vec<String> = (0..300).map(|n| format!("fish w{n} {}", "red ".repeat(n))).collect();
    let mut texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let mut changed = reopened(&index_of(&texts));
    texts[7] = "blue fish";
    put(&mut changed, 7, texts[7]);
    changed.remove("299");
    let (again, fresh) = (reopened(&changed), index_of(&texts[..299]));
    for query in ["fish red", "\"blue fish\"", "w7", "w8", "\"w298 red\"", "w299"] {
        assert_eq!(ranked(&again, query), ranked(&fresh, query), "{query}");
    }
    assert_eq!(with_odd_ids(&again), with_odd_ids(&fresh));
    assert_eq!(again.status(again.slot_of("298").unwrap()), 3);
}

/// The file is damaged before it is opened, and also after.
#[test]
fn damage_at_any_byte_is_noticed_and_never_changes_an_answer() {
    let (folder, index) = (tempfile::tempdir().unwrap(), index_of(&["red fish", "blue fish", "x"]));
    index.snapshot().write(folder.path()).unwrap();
    let path = folder.path().join("snapshot");
    let (whole, query) = (std::fs::read(&path).unwrap(), Query::parse("red fish", &[]));
    let answer = |index: &Index<String>| -> Result<Vec<(String, f32)>, Damaged> {
        assert_eq!(with_odd_ids(index), ["1"]);
        assert_eq!(index.scan().count(), 3);
        let hits = index.search(&query, 10, |_| true)?.hits;
        Ok(hits.iter().map(|hit| (hit.entry.to_string(), hit.score)).collect())
    };
    for at in 0..whole.len() {
        let mut garbled = whole.clone();
        garbled[at] ^= 0x81;
        for damaged in [&garbled, &whole[..at]] {
            std::fs::write(&path, &whole).unwrap();
            let running = open(folder.path()).unwrap();
            std::fs::write(&path, damaged).unwrap();
            let found = answer(&running);
            assert!(found == answer(&index) || found == Err(Damaged), "at {at}");
            assert!(open(folder.path()).is_none_or(|later| answer(&later).is_err()), "at {at}");
        }
    }
}
