//! Where in a page a query matches best.

use std::collections::BTreeMap;
use std::ops::Range;

use wikismith_markup::lines::one_line;
use wikismith_markup::{SectionId, SectionMap};
use wikismith_search::{Match, Matcher};

const SNIPPET_BYTES: usize = 180;
/// How much of a snippet comes before its first match.
const SNIPPET_LEAD: usize = 50;

/// The section that matches the most of the query, and a line of its text.
pub(crate) fn best_passage(text: &str, map: &SectionMap, matcher: &Matcher) -> (SectionId, String) {
    let body_start = map.body_start();
    let mut matches = matcher.matches(&text[body_start..]);
    for found in &mut matches {
        found.span = found.span.start + body_start..found.span.end + body_start;
    }
    weigh_by_rarity(&mut matches);
    let section_of = |found: &Match| map.section_at(found.span.start);
    let has_text = |section: SectionId| !map.body(section).is_empty();
    let by_section = matches.chunk_by(|a, b| section_of(a) == section_of(b));
    // A title that matches is no reason to point to the empty section under it.
    let best = best_of(by_section.filter(|run| has_text(section_of(&run[0])))).unwrap_or_default();
    let section = best.first().map(section_of).or_else(|| {
        let first = matches.first().map_or(SectionId::TOP, section_of);
        map.ids().find(|&section| section >= first && has_text(section)).or(Some(first))
    });
    let section = section.unwrap_or(SectionId::TOP);
    let body = map.body(section);
    let in_body = &best[best.partition_point(|found| found.span.start < body.start)..];
    let focus = focus(in_body).unwrap_or(body.start..body.start);
    let in_text = |at: usize| at.min(body.end) - body.start;
    (section, snippet(&text[body.clone()], in_text(focus.start)..in_text(focus.end)))
}

/// The stretch of a plain text that matches the most of the query.
pub(crate) fn best_line(text: &str, matcher: &Matcher) -> String {
    let mut matches = matcher.matches(text);
    weigh_by_rarity(&mut matches);
    snippet(text, focus(&matches).unwrap_or_default())
}

/// The pieces of `text`, each with whether it matches.
pub(crate) fn marked(text: &str, matcher: &Matcher) -> Vec<(bool, String)> {
    let (mut pieces, mut done) = (Vec::new(), 0);
    for Match { span, .. } in matcher.matches(text) {
        let (start, end) = (span.start.max(done), span.end.max(done));
        pieces.extend([(false, &text[done..start]), (true, &text[start..end])]);
        done = end;
    }
    pieces.push((false, &text[done..]));
    let filled = pieces.into_iter().filter(|(_, piece)| !piece.is_empty());
    filled.map(|(is_match, piece)| (is_match, piece.to_owned())).collect()
}

/// The first match of those that are best shown together.
fn focus(matches: &[Match]) -> Option<Range<usize>> {
    let windows = (0..matches.len()).map(|at| {
        let reach = matches[at].span.start + SNIPPET_BYTES - SNIPPET_LEAD;
        &matches[at..matches.partition_point(|found| found.span.start <= reach)]
    });
    best_of(windows).map(|window| window[0].span.clone())
}

/// A word that is all over the page says little about where to look.
fn weigh_by_rarity(matches: &mut [Match]) {
    let mut counts: BTreeMap<usize, f32> = BTreeMap::new();
    matches.iter().for_each(|found| *counts.entry(found.part).or_default() += 1.0);
    matches.iter_mut().for_each(|found| found.weight /= 1.0 + counts[&found.part].ln());
}

/// The first of the runs that match the most of the query. Repeats count for little.
fn best_of<'a>(runs: impl Iterator<Item = &'a [Match]>) -> Option<&'a [Match]> {
    let mut parts: Vec<(usize, f32)> = Vec::new();
    let scored = runs.map(|run| {
        parts.clear();
        for found in run {
            match parts.iter_mut().find(|(part, _)| *part == found.part) {
                Some((_, weight)) => *weight = found.weight.max(*weight),
                None => parts.push((found.part, found.weight)),
            }
        }
        let repeats = 0.01 * (run.len() as f32).ln();
        let score = parts.iter().fold(repeats, |score, (_, weight)| score + weight);
        (score, run)
    });
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, run)| run)
}

/// A stretch of `text` that holds `focus`, cut between words where the script has spaces.
fn snippet(text: &str, focus: Range<usize>) -> String {
    let lead_start = focus.start.saturating_sub(SNIPPET_LEAD);
    let mut start =
        text.ceil_char_boundary(lead_start.min(text.len().saturating_sub(SNIPPET_BYTES)));
    let mut end = text.floor_char_boundary(start + SNIPPET_BYTES);
    if start > 0 {
        let lead = &text[start..focus.start];
        start += lead.find(char::is_whitespace).filter(|&at| at < SNIPPET_LEAD).unwrap_or(0);
    }
    if end < text.len() {
        let kept = focus.end.min(end);
        end = text[kept..end].rfind(char::is_whitespace).map_or(end, |blank| kept + blank);
    }
    let mark = |is_cut: bool| if is_cut { "…" } else { "" };
    [mark(start > 0), &one_line(&text[start..end], usize::MAX), mark(end < text.len())].concat()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use wikismith_markup::{Outline, Syntax};
    use wikismith_search::Query;

    use super::*;

    fn snippet_for(body: &str, query: &str) -> String {
        let map = SectionMap::of(&Outline::parse(body, Syntax::Markdown));
        best_passage(body, &map, &Matcher::new(&Query::parse(query, &[]))).1
    }

    #[test]
    fn a_match_at_the_end_of_unspaced_text_is_shown() {
        for end in ["の上限は 5", "の上限は5"] {
            assert!(snippet_for(&("設定".repeat(60) + end), "5").ends_with(end));
        }
    }

    #[test]
    fn the_word_itself_is_shown_rather_than_its_look_alikes() {
        let page = "## A\n\nC# and C, and C again.\n\n## B\n\nFrom C to C++.\n";
        assert_eq!(snippet_for(page, "c++"), "From C to C++.");
    }

    /// Letters of one to four bytes, with and without spaces, and marks that join them.
    fn any_script() -> impl Strategy<Value = String> {
        let scripts = [
            "[a-y ]{0,120}",
            "[а-яά-ώא-תء-ي ]{0,120}",
            "[一-龥ぁ-んァ-ン가-힣]{0,120}",
            "[ก-๛ऀ-ॿᄀ-ᇿ\u{300}-\u{36f}]{0,120}",
            "[𠀀-𠀐😀-😎\u{3000}\u{a0}\u{200d}]{0,60}",
            "[^\\p{ASCII}]{0,60}",
        ];
        let run = prop::sample::select(scripts.to_vec()).prop_flat_map(|script| script);
        prop::collection::vec(run, 0..3).prop_map(|runs| runs.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_snippet_is_short_and_holds_the_match_in_any_script(
            before in any_script(),
            after in any_script(),
            word in prop::sample::select(vec!["5", "zebra", "ёжик", "ヴ", "𠮷"]),
            gap in prop::sample::select(vec![" ", "、", "\u{3000}"]),
        ) {
            let snippet = snippet_for(&format!("x{before}{gap}{word}{gap}{after}"), word);
            prop_assert!(snippet.contains(word), "{snippet}");
            prop_assert!(snippet.len() <= SNIPPET_BYTES + 2 * "…".len(), "{snippet}");
        }
    }
}
