//! Which values of the front matter people read, judged by their keys and their looks.

use super::Protected;
use crate::front_matter::parse_date;

/// A key is known by its last word, so `sidebar_label` and `linkTitle` are among these.
const READ: &str = "title linktitle subtitle label description summary excerpt abstract tagline \
    caption alt text heading headline lead tag tags keyword keywords categories series";
const ADDRESSES: &str = "slug id ids uid identifier key url urls uri permalink link links href src \
    path paths file files filename dir folder image images img icon logo cover thumbnail banner \
    favicon canonical redirect redirects ref pageref route alias aliases";
const SETTINGS: &str = "layout template type theme class classes cssclass cssclasses style css \
    lang language locale format outputs component";
/// The addresses whose last word says too little.
const WHOLE_ADDRESSES: [&str; 4] =
    ["redirect_from", "redirect_to", "pagination_next", "pagination_prev"];

/// What a key says about the values below it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Read,
    Protected(Protected),
    Unknown,
}

impl Role {
    /// The role of `key` below a key with this role. On a site an alias is an old address, and
    /// elsewhere another name.
    pub fn of_member(self, key: &str, is_site: bool) -> Self {
        let key = key.trim().trim_matches(['"', '\'']);
        let word = last_word(key).to_lowercase();
        let is_in = |list: &str| list.split(' ').any(|known| known == word);
        if is_in(READ) || !is_site && word.starts_with("alias") {
            Self::Read
        } else if is_in(ADDRESSES) || WHOLE_ADDRESSES.contains(&key) {
            Self::Protected(Protected::Address)
        } else if is_in(SETTINGS) || key.ends_with("class_name") || key.ends_with("className") {
            Self::Protected(Protected::Setting)
        } else if self == Self::Read {
            Self::Unknown
        } else {
            self
        }
    }

    /// Why `value` must stay as it is, if it must.
    pub fn protects(self, value: &str) -> Option<Protected> {
        let value = value.trim().trim_matches(['"', '\'']);
        let is_one_word = !value.contains(char::is_whitespace);
        let is_path = value.starts_with('/') || value.starts_with("./") || value.starts_with("../");
        // A letter that is not in lower case is a capital, or of a script that has none.
        let starts_as_prose = value.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase());
        match self {
            Self::Protected(why) => Some(why),
            _ if parse_date(value).is_some() => Some(Protected::Date),
            _ if is_path && is_one_word => Some(Protected::Address),
            Self::Read => None,
            Self::Unknown
                if is_path
                    || has_extension(value)
                    || is_one_word && value.contains(['/', '\\']) =>
            {
                Some(Protected::Address)
            }
            Self::Unknown => (is_one_word && (!starts_as_prose || value.contains('_')))
                .then_some(Protected::Setting),
        }
    }
}

fn last_word(key: &str) -> &str {
    let part =
        key.rsplit(|c: char| !c.is_alphanumeric()).find(|part| !part.is_empty()).unwrap_or(key);
    let starts_word = |at: &usize| {
        part[*at..].starts_with(char::is_uppercase) && part[..*at].ends_with(char::is_lowercase)
    };
    &part[part.char_indices().map(|(at, _)| at).rfind(starts_word).unwrap_or(0)..]
}

fn has_extension(value: &str) -> bool {
    value.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.len() <= 5
            && extension.starts_with(|c: char| c.is_ascii_alphabetic())
            && extension.chars().all(|c| c.is_ascii_alphanumeric())
    })
}
