//! Writing a new text in the letter case of the one that it replaces.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::capitalised;

/// Code, a link's target and an address mean something else in another case.
static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"`[^`]*`|\]\([^)]*\)|\w+://\S+").expect("the expression is valid")
});

/// `text` with `change` made to each piece of its prose, which is told whether it is the first.
fn in_prose(text: &str, change: impl Fn(&str, bool) -> String) -> String {
    let literals = LITERAL.find_iter(text).map(|found| found.as_str()).chain([""]);
    let pieces = LITERAL.split(text).zip(literals).enumerate();
    pieces.map(|(at, (prose, literal))| change(prose, at == 0) + literal).collect()
}

fn is_all_capitals(text: &str) -> bool {
    !text.contains(char::is_lowercase) && text.matches(char::is_uppercase).count() > 1
}

/// `new` as `zenith`, `Zenith` or `ZENITH`, as `old` is written. Beside an `old` such as `iPhone` it
/// stays as it is, and so do its own inner capitals beside a capitalised one.
pub(super) fn in_case_of(old: &str, new: &str) -> String {
    let words = || old.split_whitespace().filter(|word| word.contains(char::is_alphabetic));
    let is_capitalised = |word: &str| capitalised(&word.to_lowercase()) == word;
    in_prose(new, |prose, is_first| {
        if is_all_capitals(old) {
            prose.to_uppercase()
        } else if !old.contains(char::is_uppercase) && old.contains(char::is_lowercase) {
            prose.to_lowercase()
        } else if !old.contains(char::is_uppercase) {
            prose.to_owned()
        } else if words().count() > 1 && words().all(is_capitalised) {
            prose.split_inclusive(char::is_whitespace).map(capitalised).collect()
        } else if is_capitalised(old) && is_first {
            capitalised(prose)
        } else {
            prose.to_owned()
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_new_text_follows_the_old_one() {
        for (old, new, wanted) in [
            ("acme", "Zenith", "zenith"),
            ("Acme", "zenith", "Zenith"),
            ("ACME", "Zenith", "ZENITH"),
            ("Acme", "OpenZen", "OpenZen"),
            ("Interface", "API", "API"),
            ("AcMe", "zenith", "zenith"),
            ("Élan", "über", "Über"),
            ("A", "the", "The"),
            ("Work Queue", "job list", "Job List"),
            ("Work queue", "job list", "Job list"),
            (
                "acme",
                "[Zen](Zen.md) `Zen` https://x.org/Zen",
                "[zen](Zen.md) `Zen` https://x.org/Zen",
            ),
            ("Acme", "`zen` tool", "`zen` tool"),
            ("数据", "Data", "Data"),
        ] {
            assert_eq!(in_case_of(old, new), wanted, "{old}");
        }
    }
}
