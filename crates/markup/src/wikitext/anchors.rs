//! The ids that MediaWiki gives to headings.

use std::collections::HashMap;

const LONGEST_ID: usize = 1_024;

/// The ids in use on one page, in lower case, each with the last suffix that was tried for it.
#[derive(Default)]
pub(super) struct Anchors(HashMap<String, usize>);

impl Anchors {
    pub fn claim(&mut self, text: &str) -> String {
        let id = id(text);
        let old_form = old_form(&id);
        let has_old_form = old_form != id;
        let anchor = self.first_free(id);
        // MediaWiki keeps this one too, for links from before it allowed Unicode in ids.
        if has_old_form {
            self.first_free(old_form);
        }
        anchor
    }

    fn first_free(&mut self, id: String) -> String {
        let (key, mut suffix) = (id.to_ascii_lowercase(), String::new());
        while self.0.contains_key(&format!("{key}{suffix}")) {
            let tried = self.0.entry(key.clone()).or_default();
            *tried += 1;
            suffix = format!("_{tried}");
        }
        self.0.insert(key + &suffix, 1);
        id + &suffix
    }
}

/// The id for a heading with this text, or for a link's fragment.
pub fn id(text: &str) -> String {
    let (mut id, text) = (String::new(), text.trim_start_matches([' ', '_']));
    for c in
        text.chars().filter(|c| !matches!(c, '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}'))
    {
        match c {
            _ if !is_space(c) => id.push(c),
            _ if id.ends_with('_') => {}
            _ => id.push('_'),
        }
    }
    let id = id.trim_end_matches('_').chars().take(LONGEST_ID);
    id.map(|c| if c.is_ascii_whitespace() { '_' } else { c }).collect()
}

fn is_space(c: char) -> bool {
    let others = " _\u{A0}\u{1680}\u{180E}\u{2028}\u{2029}\u{202F}\u{205F}\u{3000}";
    others.contains(c) || ('\u{2000}'..='\u{200A}').contains(&c)
}

/// The same id as MediaWiki wrote it before it allowed Unicode. Links may still use that.
pub fn old_form(id: &str) -> String {
    let written = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"-_.:".contains(&byte) => char::from(byte).into(),
        _ => format!(".{byte:02X}"),
    };
    id.bytes().map::<String, _>(written).collect()
}
