//! The next step after an error, in words that each front end can make its own.

use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Hint {
    /// Shown as it is. Any text of a user's belongs in this kind.
    Plain(String),
    /// A sentence of ours, in which each name of a tool or an argument stands in braces. The
    /// command line shows its own commands and flags in their place.
    Naming(&'static str),
    /// The arguments that an operation takes.
    Takes(Vec<&'static str>),
}

impl Hint {
    /// The sentence, with `spell` giving the word for each tool or argument.
    pub fn spelled(&self, spell: impl Fn(&str) -> String) -> String {
        match self {
            Self::Plain(text) => text.clone(),
            Self::Takes(names) => {
                let names: Vec<String> = names.iter().map(|name| spell(name)).collect();
                format!("It takes: {}.", names.join(", "))
            }
            Self::Naming(sentence) => {
                let pieces = sentence.split(['{', '}']).enumerate();
                pieces
                    .map(|(at, piece)| if at % 2 == 1 { spell(piece) } else { piece.into() })
                    .collect()
            }
        }
    }
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(str::to_owned))
    }
}

impl From<&str> for Hint {
    fn from(text: &str) -> Self {
        Self::Plain(text.to_owned())
    }
}

impl From<String> for Hint {
    fn from(text: String) -> Self {
        Self::Plain(text)
    }
}

#[cfg(test)]
mod tests {
    use super::Hint;

    #[test]
    fn only_marked_names_are_spelled_anew() {
        let as_flag = |name: &str| format!("--{name}");
        assert_eq!(Hint::Naming("Set {level} by level.").spelled(as_flag), "Set --level by level.");
        assert_eq!(Hint::from("Read {level}.").spelled(as_flag), "Read {level}.");
    }
}
