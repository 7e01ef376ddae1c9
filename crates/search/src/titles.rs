//! Titles that are alike.

use crate::forms::{Spelling, is_stop_word};
use crate::vocabulary::Label;
use crate::words::{Shape, words};

/// The telling words of a title, and last all of its letters as one.
pub(crate) fn title_labels(title: &str) -> Vec<Label> {
    let mut labels: Vec<Label> = telling_words(title).map(word_label).collect();
    labels.sort_unstable();
    labels.dedup();
    labels.push(letters_label(title));
    labels
}

pub(crate) fn telling_words(title: &str) -> impl Iterator<Item = &str> {
    let all = words(title).into_iter().filter(|word| word.shape != Shape::Character);
    all.map(|word| word.text).filter(|word| !is_stop_word(word))
}

pub(crate) fn word_label(word: &str) -> Label {
    Label::in_title(&Spelling::of(word).stem())
}

pub(crate) fn letters_label(title: &str) -> Label {
    Label::in_title(&["=", &letters(title)].concat())
}

/// The letters and digits of a title, in lower case.
pub fn letters(title: &str) -> String {
    let mut letters = title.to_lowercase();
    letters.retain(char::is_alphanumeric);
    letters
}

/// A test for the titles that have the same letters as `title`, or share at least half of their words.
pub fn similar_to_title(title: &str) -> impl Fn(&str) -> bool {
    let mut words = title_labels(title);
    let all_letters = words.pop();
    move |other| {
        let mut other = title_labels(other);
        if other.pop() == all_letters {
            return true;
        }
        let shared = words.iter().filter(|label| other.contains(label)).count();
        shared > 0 && 4 * shared >= words.len() + other.len()
    }
}
