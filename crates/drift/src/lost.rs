//! The names that sections show as code, and that the changed files no longer have. One that the
//! rest of the project lacks too has vanished, and what is said of it is very likely untrue.

use aho_corasick::AhoCorasick;

use crate::change::{Change, Name};
use crate::files::{is_generated, is_prose, is_test};
use crate::profile::{Mention, Profile};
use crate::words::{Term, Token, tokens};

pub struct LostNames<'a> {
    names: Vec<(Term, &'a Name<'a>)>,
    /// Finds any of them in a text in lower case, though also within longer names.
    sieve: Option<AhoCorasick>,
}

impl<'a> LostNames<'a> {
    pub fn new(change: &'a Change<'a>, profiles: &[Profile]) -> Self {
        let mentions = profiles.iter().flat_map(|profile| &profile.mentions);
        let named = mentions.map(|mention| (mention, &change.names[&mention.name]));
        let lost = named.filter(|(mention, name)| shows(mention, name));
        let mut names: Vec<_> = lost.map(|(mention, name)| (mention.name, name)).collect();
        names.sort_unstable_by_key(|(key, _)| *key);
        names.dedup_by_key(|(key, _)| *key);
        let parts = names
            .iter()
            .map(|(_, name)| Vec::from_iter(tokens(name.spelling).flat_map(Token::parts)));
        let spellings = parts
            .flat_map(|parts| ["", "_", "-"].map(|joiner| parts.join(joiner).to_ascii_lowercase()));
        Self { sieve: AhoCorasick::new(spellings).ok(), names }
    }

    /// A file that has lost one of them. `None` once there is nothing to look for.
    pub fn origin(&self) -> Option<&'a str> {
        self.names.first().map(|(_, name)| name.file)
    }

    /// Whether a name in this file would show that the code still has it.
    pub fn is_source(path: &str) -> bool {
        !is_prose(path) && !is_generated(path) && !is_test(path)
    }

    /// The lines of a source that may have one of them.
    pub fn sift(&self, source: &str) -> String {
        let Some(sieve) = &self.sieve else { return source.to_owned() };
        let lower = source.to_ascii_lowercase();
        if !sieve.is_match(&lower) {
            return String::new();
        }
        let lines = source.split_inclusive('\n').zip(lower.split_inclusive('\n'));
        lines.filter(|(_, lower)| sieve.is_match(lower)).map(|(line, _)| line).collect()
    }

    /// Forgets those that this source still has.
    pub fn forget_those_in(&mut self, source: &str) {
        for token in tokens(source) {
            let key = token.name();
            // Of a name that was only spelled anew, the old spelling is what is looked for.
            self.names.retain(|(own, name)| {
                key != Some(*own) || name.is_present && token.text != name.spelling
            });
        }
    }

    pub(crate) fn has(&self, mention: &Mention) -> bool {
        self.names.iter().any(|(key, name)| *key == mention.name && shows(mention, name))
    }
}

/// Any file can lose a plain word, so that has to have been defined there.
fn shows(mention: &Mention, name: &Name<'_>) -> bool {
    let is_same = if name.is_present { mention.is_exact } else { mention.is_named };
    name.is_lost && is_same && (name.is_compound || name.was_defined)
}
