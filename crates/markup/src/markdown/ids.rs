//! The ids that builders give to headings.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use super::options::HeadingIds;

/// The ids given so far on one page, each with the last suffix tried for it.
pub(super) struct Ids {
    rule: HeadingIds,
    used: HashMap<String, usize>,
}

impl Ids {
    pub fn new(rule: HeadingIds) -> Self {
        Self { rule, used: HashMap::default() }
    }

    pub fn is_python(&self) -> bool {
        !matches!(self.rule, HeadingIds::GitHub | HeadingIds::MdBook | HeadingIds::Hugo)
    }

    /// Keeps later headings from getting this id.
    pub fn reserve(&mut self, id: &str) {
        self.used.entry(id.to_owned()).or_default();
    }

    pub fn next(&mut self, text: &str) -> String {
        let base = slug(text, self.rule);
        let (is_python, mut id) = (self.is_python(), base.clone());
        while self.used.contains_key(&id) || is_python && id.is_empty() {
            let tried = self.used.entry(base.clone()).or_default();
            *tried += 1;
            id = format!("{base}{}{tried}", if is_python { '_' } else { '-' });
        }
        self.reserve(&id);
        id
    }
}

pub(super) fn slug(text: &str, rule: HeadingIds) -> String {
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    let hyphenated = |text: &str, keeps: &dyn Fn(char) -> bool| -> String {
        let mut id = String::with_capacity(text.len());
        id.extend(
            text.chars().filter_map(|c| if c == ' ' { Some('-') } else { keeps(c).then_some(c) }),
        );
        id
    };
    let lower = text.to_lowercase();
    match rule {
        HeadingIds::GitHub => hyphenated(&lower, &is_github_char),
        HeadingIds::MdBook => hyphenated(&lower.trim().replace(char::is_whitespace, " "), &is_word),
        HeadingIds::Hugo => {
            let id = hyphenated(lower.trim(), &is_word);
            if id.is_empty() { "heading".to_owned() } else { id }
        }
        HeadingIds::PythonAscii => python_slug(lower.nfkd().filter(char::is_ascii)),
        HeadingIds::PythonUnicode => python_slug(lower.chars()),
        HeadingIds::PyMdown { lower_case } => {
            hyphenated(if lower_case { &lower } else { text }.trim(), &is_word)
        }
    }
}

/// Drops punctuation, and writes each run of spaces and hyphens as one hyphen.
fn python_slug(text: impl Iterator<Item = char>) -> String {
    let kept = |c: &char| c.is_alphanumeric() || c.is_whitespace() || matches!(c, '_' | '-');
    let text: String = text.filter(kept).collect();
    let mut slug = String::with_capacity(text.len());
    for c in text.trim().chars() {
        if c != '-' && !c.is_whitespace() {
            slug.push(c);
        } else if !slug.ends_with('-') {
            slug.push('-');
        }
    }
    slug
}

fn is_github_char(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric() || c == '-' || c == '_';
    }
    c.is_alphabetic()
        || c.general_category_group() == GeneralCategoryGroup::Mark
        || matches!(
            c.general_category(),
            GeneralCategory::DecimalNumber | GeneralCategory::ConnectorPunctuation
        )
}

/// Splits `Text {#id .class}` into the text and the id, which is empty if the list has none.
pub(super) fn split_attributes(title: &str) -> Option<(&str, &str)> {
    let (text, list) = title.trim_end().strip_suffix('}')?.rsplit_once('{')?;
    let list = list.trim_start_matches([':', '/', '*']).trim_end_matches(['/', '*']).trim();
    let is_attribute = list.starts_with(['#', '.']) || list.contains('=');
    if !is_attribute || text.ends_with(['\\', '{']) {
        return None;
    }
    let id = list.split_whitespace().find_map(|attribute| {
        attribute
            .strip_prefix('#')
            .or_else(|| Some(attribute.strip_prefix("id=")?.trim_matches('"')))
    });
    Some((text.trim_end(), id.unwrap_or_default()))
}
