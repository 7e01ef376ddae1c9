//! Taking one change out of a text that may have been edited since.

use std::borrow::Cow;
use std::collections::HashSet;

use wikismith_markup::lines::{line_ending, with_line_ending};
use wikismith_markup::{OnOverlap, Outline, Syntax, merge};

const BOM: char = '\u{feff}';

/// The texts `before` and `after` a change as they would be if they had been converted like the
/// file, which is `now`: to other line endings, or to having a BOM or none.
pub(super) fn saved_like<'a>([before, after]: [&'a str; 2], now: &str) -> [Cow<'a, str>; 2] {
    let eol = line_ending(now);
    let has_one_ending = |text: &str| with_line_ending(text, eol) == text;
    // `sed` ends a last line that has no line feed with a carriage return alone.
    let lines = now.strip_suffix('\r').filter(|_| eol == "\r\n").unwrap_or(now);
    let has_new_endings = now.contains(eol) && has_one_ending(lines) && !has_one_ending(after);
    [before, after].map(|text| {
        let mut text = if has_new_endings { with_line_ending(text, eol) } else { text.into() };
        if has_new_endings && lines != now && !text.ends_with('\n') {
            text.to_mut().push('\r');
        }
        match (after.starts_with(BOM), now.starts_with(BOM)) {
            (false, true) if !text.starts_with(BOM) => format!("{BOM}{text}").into(),
            (true, false) => text.trim_start_matches(BOM).to_owned().into(),
            _ => text,
        }
    })
}

/// `now` without the change from `before` to `after`. `None` if a later edit overlaps that, or if
/// its text would come to stand under another heading.
pub(super) fn reverted(syntax: Syntax, [before, after, now]: [&str; 3]) -> Option<String> {
    if now == after {
        return Some(before.to_owned());
    }
    let [before, after] = saved_like([before, after], now);
    let gained = |old: &str, new: &str| -> HashSet<String> {
        let counts = Outline::parse(new, syntax).lines_changed_since(&Outline::parse(old, syntax));
        counts.into_iter().filter(|(_, count)| *count > 0).map(|((_, line), _)| line).collect()
    };
    // Where both add lines at one place, either's may have to come first.
    let orders = [(&*before, now), (now, &*before)].into_iter();
    let mut texts =
        orders.filter_map(|(first, second)| merge(&after, first, second, OnOverlap::Fail));
    let headings = |text: &str| syntax.headings(text).into_iter().map(|heading| heading.text);
    let keeps_headings = headings(&before).eq(headings(&after));
    texts.find(|text| keeps_headings || gained(now, text).is_subset(&gained(&after, &before)))
}

/// The same for a file that is no page. Each `None` among `bytes` stands for no file.
pub(super) fn reverted_file(bytes: [&Option<Vec<u8>>; 3]) -> Option<Option<Vec<u8>>> {
    if let [before, after, now] = bytes
        && now == after
    {
        return Some(before.clone());
    }
    let [before, after, now] = bytes.map(|bytes| str::from_utf8(bytes.as_ref()?).ok());
    let [before, after] = saved_like([before?, after?], now?);
    merge(&after, &before, now?, OnOverlap::Fail).map(|text| Some(text.into_bytes()))
}
