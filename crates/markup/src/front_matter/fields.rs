//! The keys and values of a block, however they were read.

use std::collections::BTreeMap;

/// Up to this many keys are quicker to go through than to look up.
const FEW_KEYS: usize = 16;

/// Keys are matched in any letter case, and the last of equal keys wins.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Fields {
    /// In the page's order.
    all: Vec<Field>,
    /// The positions of those after the first few, by their keys in lower case.
    later: BTreeMap<String, usize>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Field {
    /// The key as the page spells it.
    pub key: String,
    /// A single value is a list of one.
    pub values: Vec<String>,
    /// A list with its brackets, for a caller that expects text: `title: [Draft]` is a title.
    pub bracketed: Option<String>,
    /// The items of a list that was typed as one value, such as `a, b` or `#a #b`.
    pub items: Option<Vec<String>>,
}

impl Fields {
    fn position(&self, key: &str) -> Option<usize> {
        let mut first = self.all.iter().take(FEW_KEYS);
        let later = || self.later.get(&key.to_ascii_lowercase()).copied();
        let found = first.position(|field| field.key.eq_ignore_ascii_case(key));
        found.or_else(|| (!self.later.is_empty()).then(later)?)
    }

    pub fn get(&self, key: &str) -> Option<&Field> {
        self.position(key).map(|at| &self.all[at])
    }

    pub fn put(&mut self, key: &str, mut values: Vec<String>, bracketed: Option<String>) {
        values.retain(|value| !value.trim().is_empty());
        let items =
            values.first().filter(|_| bracketed.is_none()).and_then(|text| typed_items(text));
        let field = Field { key: key.to_owned(), values, bracketed, items };
        if let Some(at) = self.position(key) {
            self.all[at] = field;
            return;
        }
        if self.all.len() >= FEW_KEYS {
            self.later.insert(key.to_ascii_lowercase(), self.all.len());
        }
        self.all.reserve(FEW_KEYS.saturating_sub(self.all.len()));
        self.all.push(field);
    }

    /// Adds an item to the list of a key that is already there.
    pub fn push(&mut self, key: &str, item: String) {
        if let Some(at) = self.position(key) {
            self.all[at].values.push(item);
        }
    }

    pub fn in_page_order(&self) -> &[Field] {
        &self.all
    }

    /// Whether both have the same keys with the same values, however these are spelled.
    pub fn means_the_same(&self, other: &Self) -> bool {
        let is_in_other =
            |field: &Field| other.get(&field.key).is_some_and(|same| same.values == field.values);
        self.all.len() == other.all.len() && self.all.iter().all(is_in_other)
    }
}

fn typed_items(text: &str) -> Option<Vec<String>> {
    memchr::memchr2(b',', b'#', text.as_bytes())?;
    let words = || text.split([' ', ',']).filter(|word| !word.is_empty());
    if words().all(|word| word.len() > 1 && word.starts_with('#')) {
        return Some(words().map(|word| word[1..].to_owned()).collect());
    }
    let items = text.split(',').map(str::trim).filter(|item| !item.is_empty());
    text.contains(',').then(|| items.map(str::to_owned).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_of_equal_keys_wins_however_many_there_are() {
        let (mut fields, count) = (Fields::default(), 2 * FEW_KEYS);
        for spelling in ["key", "KEY"] {
            (0..count)
                .for_each(|n| fields.put(&format!("{spelling}{n}"), vec![spelling.into()], None));
        }
        assert_eq!(fields.in_page_order().len(), count);
        assert!((0..count).all(|n| fields.get(&format!("Key{n}")).unwrap().values == ["KEY"]));
    }
}
