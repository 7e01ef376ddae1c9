//! The ids that builders give to headings.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use super::options::{Extension, HeadingIds, Markdown};
use crate::docutils_ids::{DocutilsIds, docutils_id};

/// The ids given so far on one page, each with the last suffix tried for it.
pub(super) struct Ids {
    rule: HeadingIds,
    separator: char,
    used: HashMap<String, usize>,
    of_docutils: DocutilsIds,
}

impl Ids {
    pub fn new(markdown: Markdown) -> Self {
        Self {
            rule: markdown.ids,
            separator: markdown.separator,
            used: HashMap::default(),
            of_docutils: DocutilsIds::default(),
        }
    }

    pub fn make_room(&mut self, count: usize) {
        self.used.reserve(count);
    }

    /// Keeps later headings from getting this id.
    pub fn reserve(&mut self, id: &str) {
        self.used.entry(id.to_owned()).or_default();
    }

    pub fn next(&mut self, text: &str) -> String {
        if self.rule == HeadingIds::Docutils {
            return self.of_docutils.next(text);
        }
        let (mut id, is_python) =
            (slug_with(text, self.rule, self.separator), self.rule.is_python());
        let length = id.len();
        while self.used.contains_key(&id) || is_python && id.is_empty() {
            let base = &id[..length];
            let tried = self.used.entry(base.to_owned()).or_default();
            *tried += 1;
            id = format!("{base}{}{tried}", if is_python { '_' } else { '-' });
        }
        self.reserve(&id);
        id
    }
}

pub(super) fn slug(text: &str, rule: HeadingIds) -> String {
    slug_with(text, rule, '-')
}

fn slug_with(text: &str, rule: HeadingIds, separator: char) -> String {
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    let lower = || text.to_lowercase();
    let id = match rule {
        HeadingIds::GitHub | HeadingIds::Hugo if text.is_ascii() && text.trim() == text => {
            let mut id = joined(text, '-', is_github_char);
            id.make_ascii_lowercase();
            id
        }
        HeadingIds::GitHub => joined(&lower(), '-', is_github_char),
        HeadingIds::MdBook => {
            joined(&lower().trim().replace(char::is_whitespace, " "), '-', is_word)
        }
        HeadingIds::Docutils => docutils_id(text),
        HeadingIds::VitePress => vitepress_slug(text),
        HeadingIds::Hugo => joined(&hugo_lower_case(text.trim()), '-', is_hugo_char),
        HeadingIds::HugoAscii => {
            let unaccented: String = text.trim().nfd().collect();
            joined(&unaccented.to_ascii_lowercase(), '-', |c| c.is_ascii() && is_word(c))
        }
        HeadingIds::Blackfriday => blackfriday_slug(&hugo_lower_case(text)),
        HeadingIds::PythonAscii if text.is_ascii() => python_slug(lower().chars(), separator),
        HeadingIds::PythonAscii => python_slug(lower().nfkd().filter(char::is_ascii), separator),
        HeadingIds::PythonUnicode => python_slug(lower().chars(), separator),
        HeadingIds::PyMdown { lower_case: true } => joined(lower().trim(), separator, is_word),
        HeadingIds::PyMdown { lower_case: false } => joined(text.trim(), separator, is_word),
    };
    if id.is_empty() && rule.is_hugo() { "heading".to_owned() } else { id }
}

/// The characters that a rule `keeps`, with `separator` for each space.
fn joined(text: &str, separator: char, keeps: impl Fn(char) -> bool) -> String {
    let mut id = String::with_capacity(text.len());
    id.extend(
        text.chars().filter_map(|c| if c == ' ' { Some(separator) } else { keeps(c).then_some(c) }),
    );
    id
}

/// Hugo lowers each letter by itself, so a final sigma is like any other.
fn hugo_lower_case(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars().filter_map(|c| c.to_lowercase().next()).collect()
}

fn is_hugo_char(c: char) -> bool {
    if c.is_ascii() {
        return is_github_char(c);
    }
    c.general_category_group() == GeneralCategoryGroup::Letter
        || c.general_category() == GeneralCategory::DecimalNumber
}

fn vitepress_slug(text: &str) -> String {
    let is_dropped = |c: &char| matches!(c, '\u{300}'..='\u{36f}' | '\0'..='\u{1f}');
    let text: String = text.nfkd().filter(|c| !is_dropped(c)).collect();
    let words =
        text.split(|c: char| c.is_whitespace() || c.is_ascii_punctuation() || "“”‘’".contains(c));
    let id = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").to_lowercase();
    if id.starts_with(|c: char| c.is_ascii_digit()) { format!("_{id}") } else { id }
}

fn blackfriday_slug(text: &str) -> String {
    use GeneralCategoryGroup::{Letter, Number};
    let words = text.split(|c: char| !matches!(c.general_category_group(), Letter | Number));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

/// Drops punctuation, and writes each run of spaces and separators as one separator.
fn python_slug(text: impl Iterator<Item = char>, separator: char) -> String {
    let kept = |c: &char| c.is_alphanumeric() || c.is_whitespace() || matches!(c, '_' | '-');
    let text: String = text.filter(kept).collect();
    let mut slug = String::with_capacity(text.len());
    for c in text.trim().chars() {
        if c != separator && !c.is_whitespace() {
            slug.push(c);
        } else if !slug.ends_with(separator) {
            slug.push(separator);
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

/// Splits Docusaurus's `Text <!-- #id -->` into the text and the id.
pub(super) fn split_comment(title: &str, markdown: Markdown) -> Option<(&str, &str)> {
    if markdown.extension != Extension::Mdx {
        return None;
    }
    let (text, comment) = title.trim_end().strip_suffix("-->")?.rsplit_once("<!--")?;
    let id = comment.split_whitespace().next()?.strip_prefix('#')?;
    (!id.is_empty() && !text.ends_with('\\')).then_some((text.trim_end(), id))
}

/// The ids that GitHub gives to these headings, of which each is a line.
pub fn github_ids(headings: &str) -> Vec<String> {
    let mut ids = Ids::new(Markdown::GITHUB);
    headings.lines().map(|heading| ids.next(heading)).collect()
}
