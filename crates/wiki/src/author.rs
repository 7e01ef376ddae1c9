//! Who makes a change. Each name is one short line, so that it cannot forge an entry in any history.

use std::fmt;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};
use wikismith_markup::lines::one_line;

use crate::names::{BadName, check_filled};
use crate::text::digest;

const AUTHOR_CHARS: usize = 100;
const CLIENT_CHARS: usize = 30;
/// It stands between a caller of a shared server and its client.
const VIA: &str = " via ";

/// Someone whom a shared server knows by name. A proposal stores it, so its keys are a format.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Person {
    name: String,
    /// Only one that the identity provider has verified.
    email: Option<String>,
}

impl Person {
    pub const NAME_CHARS: usize = AUTHOR_CHARS - VIA.len() - CLIENT_CHARS;

    pub fn new(name: &str, email: Option<&str>) -> Result<Self, BadName> {
        // An invisible character would make a second person who looks like the first. Only some
        // scripts need the two that join and part letters.
        let is_latin = name.contains(|c: char| c.is_ascii_alphabetic());
        let is_invisible = |c: char| {
            c.general_category() == GeneralCategory::Format
                && (is_latin || !matches!(c, '\u{200c}' | '\u{200d}'))
        };
        let mut name = one_line(name, usize::MAX).replace(is_invisible, "\u{fffd}");
        check_filled("person's name", &name)?;
        if Self::key_of(&name) == Author::SHARED_TOKEN {
            return Err(BadName { what: "person's name", fault: "is reserved" });
        }
        if name.chars().count() > Self::NAME_CHARS {
            // Two long names that start alike must not become one.
            name = one_line(&name, Self::NAME_CHARS - 8) + &digest(&name)[..8];
        }
        Ok(Self { name, email: email.map(|email| one_line(email, AUTHOR_CHARS)) })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn email(&self) -> Option<&str> {
        self.email.as_deref()
    }

    /// What is equal for one person, however they have signed in.
    pub fn key(&self) -> String {
        Self::key_of(&self.name)
    }

    pub fn key_of(name: &str) -> String {
        name.trim().nfkc().collect::<String>().to_lowercase()
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Author {
    /// As history shows it.
    text: String,
    person: Option<Person>,
}

impl Author {
    /// What history calls the holders of a token that has no name.
    pub const SHARED_TOKEN: &str = "shared token";

    pub fn new(text: &str) -> Result<Self, BadName> {
        let text = one_line(text, AUTHOR_CHARS);
        check_filled("author's name", &text)?;
        Ok(Self { text, person: None })
    }

    /// Such as `ann via claude-code`. A client names itself, so its name comes last, and is made
    /// one plain word that cannot pass for anything else.
    pub fn via(caller: &str, client: &str) -> Self {
        let plain = |c: char| if c.is_ascii_alphanumeric() || "._".contains(c) { c } else { '-' };
        let client: String = client.trim().chars().take(CLIENT_CHARS).map(plain).collect();
        Self {
            text: format!("{}{VIA}{client}", one_line(caller, Person::NAME_CHARS)),
            person: None,
        }
    }

    #[must_use]
    pub fn with_person(self, person: Option<Person>) -> Self {
        Self { person, ..self }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn person(&self) -> Option<&Person> {
        self.person.as_ref()
    }

    /// Whether `wanted` is all of an author's `text`, or a part of it: `cli` or `ann` for
    /// `cli (ann)`, and `ann` or `via codex` for `ann via codex`.
    pub(crate) fn is_named(text: &str, wanted: &str) -> bool {
        let parts = match text.strip_suffix(')') {
            Some(local) => local.split_once(" ("),
            None => text.rfind(VIA).map(|at| (&text[..at], &text[at + 1..])),
        };
        let mut names = std::iter::once(text).chain(parts.into_iter().flat_map(<[&str; 2]>::from));
        let wanted = Person::key_of(wanted);
        names.any(|name| Person::key_of(name) == wanted)
    }
}

impl Default for Author {
    fn default() -> Self {
        Self { text: "wikismith".to_owned(), person: None }
    }
}

impl fmt::Display for Author {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_one_line_and_long_ones_stay_apart() {
        assert_eq!(Author::new("a\nb").unwrap().as_str(), "a b");
        let [one, other] =
            ["1", "2"].map(|end| Person::new(&("a".repeat(200) + end), None).unwrap());
        assert!(one.key() != other.key() && one.name().chars().count() == Person::NAME_CHARS);
    }

    #[test]
    fn names_that_look_alike_are_one_person_or_are_made_to_differ() {
        let person = |name| Person::new(name, None);
        assert_eq!(person("José").unwrap().key(), person("JOSE\u{301}").unwrap().key());
        assert_eq!(person("ann\u{200b}\u{202e}").unwrap().name(), "ann\u{fffd}\u{fffd}");
        assert_eq!(person("علی\u{200c}رضا").unwrap().name(), "علی\u{200c}رضا");
        person("Shared  Token").unwrap_err();
    }

    #[test]
    fn no_client_can_pass_for_a_person() {
        for client in ["bob", "x via bob", "x (bob)", "bob via x", "\nbob"] {
            let author = Author::via("ann", client);
            assert!(
                Author::is_named(author.as_str(), "Ann")
                    && !Author::is_named(author.as_str(), "bob")
            );
        }
        assert!(Author::is_named("ann via codex", "via codex"));
    }
}
