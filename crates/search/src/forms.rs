//! The forms under which a word is found.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashSet;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

/// English words that say nothing about a page. They count only in a phrase, or when alone.
const STOP_WORDS: &str = "\
    a about also am an and any are as at be been being but by can could did do does for from had \
    has have he her him his how i if in into is it its me might my of on or our s she should so \
    some such than that the their them then there these they this those to was we were what when \
    where which who whom why will with would you your";

pub(crate) fn is_stop_word(word: &str) -> bool {
    static ALL: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
    ALL.contains(&*word.to_ascii_lowercase())
}

/// A word as it is spelled, in lower case.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Spelling {
    /// Without accents, and without the signs of `C++` and `C#`.
    pub plain: String,
    /// With those, if it has any.
    pub marked: Option<String>,
}

impl Spelling {
    pub fn of(word: &str) -> Self {
        if word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Self { plain: word.to_ascii_lowercase(), marked: None };
        }
        let exact = if word.is_ascii() {
            word.to_ascii_lowercase()
        } else {
            word.nfkc().collect::<String>().to_lowercase()
        };
        let plain = if exact.is_ascii() {
            exact.trim_end_matches(['+', '#']).to_owned()
        } else {
            without_accents(&exact)
        };
        Self { marked: (plain != exact).then_some(exact), plain }
    }

    /// Its key in the dictionary of words, where marked forms sort right after the plain one.
    pub fn key(&self) -> Cow<'_, str> {
        match &self.marked {
            Some(marked) => format!("{}\0{marked}", self.plain).into(),
            None => Cow::Borrowed(&self.plain),
        }
    }

    pub fn from_key(key: &str) -> Self {
        match key.split_once('\0') {
            Some((plain, marked)) => Self { plain: plain.into(), marked: Some(marked.into()) },
            None => Self { plain: key.into(), marked: None },
        }
    }

    pub fn exact(&self) -> &str {
        self.marked.as_ref().unwrap_or(&self.plain)
    }

    /// Whether it ends like `C++` or `C#`.
    pub fn has_sign(&self) -> bool {
        self.exact().ends_with(['+', '#'])
    }

    /// The script picks the stemmer, so that a page may mix languages. For those that share a
    /// script with English, see [`crate::languages`].
    pub fn stem(&self) -> String {
        let algorithm = match self.plain.chars().next() {
            Some('\u{370}'..='\u{3ff}') => Algorithm::Greek,
            Some('\u{400}'..='\u{52f}') => Algorithm::Russian,
            Some('\u{600}'..='\u{6ff}') => Algorithm::Arabic,
            Some('\u{900}'..='\u{97f}') => {
                // The other library has no Hindi.
                let hindi = pagefind_stem::Stemmer::create(pagefind_stem::Algorithm::Hindi);
                return hindi.stem(&self.plain).into_owned();
            }
            Some('\u{b80}'..='\u{bff}') => Algorithm::Tamil,
            // No English ending has a digit.
            _ if self.plain.ends_with(|c: char| c.is_ascii_digit()) => return self.plain.clone(),
            _ => return Stemmer::create(Algorithm::English).stem(&self.plain).into_owned(),
        };
        let stem =
            without_accents(&Stemmer::create(algorithm).stem(&self.exact().replace('ё', "е")));
        if stem.is_empty() { self.plain.clone() } else { stem }
    }
}

pub(crate) fn without_accents(word: &str) -> String {
    let mut plain = String::with_capacity(word.len());
    for c in word.nfd() {
        match c {
            '\u{300}'..='\u{36f}' => {}
            'ß' => plain.push_str("ss"),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'đ' | 'ð' => plain.push('d'),
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'ı' => plain.push('i'),
            _ => plain.push(c),
        }
    }
    plain.nfc().collect()
}
