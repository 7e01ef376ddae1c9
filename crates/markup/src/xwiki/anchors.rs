//! The ids that XWiki gives to headings.

use std::collections::HashMap;

/// The ids in use on one page, each with the last suffix that was tried for it.
#[derive(Default)]
pub(super) struct Anchors(HashMap<String, usize>);

impl Anchors {
    pub fn claim(&mut self, text: &str) -> String {
        let base = id(text);
        let mut anchor = base.clone();
        while self.0.contains_key(&anchor) {
            let tried = self.0.entry(base.clone()).or_default();
            *tried += 1;
            anchor = format!("{base}-{tried}");
        }
        self.0.insert(anchor.clone(), 0);
        anchor
    }
}

fn id(text: &str) -> String {
    let mut id = String::from("H");
    for unit in text.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii_alphanumeric() || b":_.-".contains(&byte) => {
                id.push(byte.into());
            }
            _ if is_java_whitespace(unit) => {}
            _ => id.push_str(&format!("{unit:X}")),
        }
    }
    id
}

fn is_java_whitespace(unit: u16) -> bool {
    matches!(
        unit,
        0x09..=0x0D | 0x1C..=0x20 | 0x1680 | 0x2000..=0x2006 | 0x2008..=0x200A | 0x2028 | 0x2029
            | 0x205F | 0x3000
    )
}
