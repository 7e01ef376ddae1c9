//! The ids that docutils gives, in reStructuredText and in MyST.

use foldhash::HashSet;
use unicode_normalization::UnicodeNormalization;

/// The ids given so far on one page.
#[derive(Default)]
pub(crate) struct DocutilsIds {
    used: HashSet<String>,
    counter: usize,
}

impl DocutilsIds {
    /// Uses up the id of something that is no heading.
    pub fn take(&mut self, name: &str) {
        self.next(name);
    }

    /// What has no name, or one whose id is taken, gets `id` and a number, as in Sphinx.
    pub fn next(&mut self, name: &str) -> String {
        let mut id = docutils_id(name);
        while id.is_empty() || self.used.contains(&id) {
            self.counter += 1;
            id = format!("id{}", self.counter);
        }
        self.used.insert(id.clone());
        id
    }
}

/// A name's letters and digits in ASCII, from its first letter on, with hyphens between the words.
pub fn docutils_id(name: &str) -> String {
    let spelled: String = name.to_lowercase().chars().map(without_stroke).collect();
    let ascii: String = spelled.nfkd().filter(char::is_ascii).collect();
    let words = ascii.split(|c: char| !c.is_ascii_lowercase() && !c.is_ascii_digit());
    let id = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    id.trim_start_matches(|c: char| !c.is_ascii_lowercase()).to_owned()
}

/// Unicode does not take these letters apart.
fn without_stroke(letter: char) -> String {
    const STROKED: &str = "øđħıłŧƀƃƈƌƒƙƚƞƥƫƭƴƶǥȥȴȵȶȷȼȿɀɇɉɋɍɏ";
    const PLAIN: &str = "odhiltbbcdfklnpttyzgzlntjcszejqry";
    match letter {
        'ß' => "sz".to_owned(),
        'æ' => "ae".to_owned(),
        'œ' => "oe".to_owned(),
        'ȸ' => "db".to_owned(),
        'ȹ' => "qp".to_owned(),
        _ if letter.is_ascii() => letter.into(),
        _ => STROKED
            .chars()
            .zip(PLAIN.chars())
            .find(|(own, _)| *own == letter)
            .map_or(letter, |(_, plain)| plain)
            .into(),
    }
}
