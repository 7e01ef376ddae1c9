//! The keys and values of a block, however they were read.

use std::collections::BTreeMap;

/// Keys are matched in any letter case, and the last of equal keys wins.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Fields(BTreeMap<String, Field>);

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
    position: usize,
}

impl Fields {
    pub fn get(&self, key: &str) -> Option<&Field> {
        if key.bytes().any(|byte| byte.is_ascii_uppercase()) {
            self.0.get(&key.to_ascii_lowercase())
        } else {
            self.0.get(key)
        }
    }

    pub fn put(&mut self, key: &str, mut values: Vec<String>, bracketed: Option<String>) {
        values.retain(|value| !value.trim().is_empty());
        let folded = key.to_ascii_lowercase();
        let position = self.0.get(&folded).map_or(self.0.len(), |field| field.position);
        let items =
            values.first().filter(|_| bracketed.is_none()).and_then(|text| typed_items(text));
        self.0.insert(folded, Field { key: key.to_owned(), values, bracketed, items, position });
    }

    /// Adds an item to the list of a key that is already there.
    pub fn push(&mut self, key: &str, item: String) {
        if let Some(field) = self.0.get_mut(&key.to_ascii_lowercase()) {
            field.values.push(item);
        }
    }

    pub fn in_page_order(&self) -> Vec<&Field> {
        let mut fields: Vec<&Field> = self.0.values().collect();
        fields.sort_by_key(|field| field.position);
        fields
    }

    /// Whether both have the same keys with the same values, however these are spelled.
    pub fn means_the_same(&self, other: &Self) -> bool {
        let ours = self.0.iter().map(|(key, field)| (key, &field.values));
        ours.eq(other.0.iter().map(|(key, field)| (key, &field.values)))
    }
}

fn typed_items(text: &str) -> Option<Vec<String>> {
    if !text.contains([',', '#']) {
        return None;
    }
    let words = || text.split([' ', ',']).filter(|word| !word.is_empty());
    if words().all(|word| word.len() > 1 && word.starts_with('#')) {
        return Some(words().map(|word| word[1..].to_owned()).collect());
    }
    let items = text.split(',').map(str::trim).filter(|item| !item.is_empty());
    text.contains(',').then(|| items.map(str::to_owned).collect())
}
