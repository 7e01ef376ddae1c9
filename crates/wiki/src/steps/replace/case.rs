//! Writing a new text in the letter case of the one that it replaces.

fn is_all_capitals(text: &str) -> bool {
    !text.contains(char::is_lowercase) && text.matches(char::is_uppercase).count() > 1
}

fn capitalised(word: &str) -> String {
    let Some((at, first)) = word.char_indices().find(|(_, c)| c.is_alphanumeric()) else {
        return word.to_owned();
    };
    format!("{}{}{}", &word[..at], first.to_uppercase(), &word[at + first.len_utf8()..])
}

/// `new` as `zenith`, `Zenith` or `ZENITH`, as `old` is written. Beside an `old` such as `iPhone` it
/// stays as it is, and so do its own inner capitals beside a capitalised one.
pub(super) fn in_case_of(old: &str, new: &str) -> String {
    let words = || old.split_whitespace().filter(|word| word.contains(char::is_alphabetic));
    let is_capitalised = |word: &str| capitalised(&word.to_lowercase()) == word;
    if is_all_capitals(old) {
        new.to_uppercase()
    } else if !old.contains(char::is_uppercase) && old.contains(char::is_lowercase) {
        new.to_lowercase()
    } else if !old.contains(char::is_uppercase) {
        new.to_owned()
    } else if words().count() > 1 && words().all(is_capitalised) {
        new.split_inclusive(char::is_whitespace).map(capitalised).collect()
    } else if is_capitalised(old) {
        capitalised(new)
    } else {
        new.to_owned()
    }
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
            ("数据", "Data", "Data"),
        ] {
            assert_eq!(in_case_of(old, new), wanted, "{old}");
        }
    }
}
