//! Titles that are alike.

use crate::forms::{Spelling, is_stop_word};
use crate::vocabulary::Label;
use crate::words::{Shape, words};

/// The telling words of a title, and last all of its letters as one.
pub(crate) fn title_labels(title: &str) -> Vec<Label> {
    let telling = words(title)
        .into_iter()
        .filter(|word| word.shape != Shape::Character && !is_stop_word(word.text));
    let mut stems: Vec<String> = telling.map(|word| Spelling::of(word.text).stem()).collect();
    stems.sort_unstable();
    stems.dedup();
    let letters = title.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    stems.push(format!("={letters}"));
    stems.iter().map(|stem| Label::in_title(stem)).collect()
}

/// Whether two titles have the same letters, or share at least half of their words.
pub fn is_similar_title(one: &str, other: &str) -> bool {
    let (mut one, mut other) = (title_labels(one), title_labels(other));
    if one.pop() == other.pop() {
        return true;
    }
    let shared = one.iter().filter(|label| other.contains(label)).count();
    shared > 0 && 4 * shared >= one.len() + other.len()
}
