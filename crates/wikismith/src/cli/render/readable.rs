//! What a reply needs in order to be shown to a person.

use wikismith_wiki::{LinkWarning, Mention, Result};

use crate::cli::output::{DIM, YELLOW, plain, print, print_aside, print_styled};

pub trait Readable {
    /// `wiki` is the name of the wiki that the reply is about.
    fn render(&self, wiki: &str) -> Rendered<'_>;

    /// Whether the command is to end with a failure although it ran.
    fn is_failure(&self) -> bool {
        false
    }
}

/// The text of a reply, and what is said beside it on standard error.
#[derive(Default)]
pub struct Rendered<'a> {
    pub text: String,
    /// Page text goes out as it is, with no colour added or taken away.
    pub is_verbatim: bool,
    pub link_warnings: &'a [LinkWarning],
    pub unrepaired: &'a [Mention],
    pub notice: Option<&'a str>,
    pub next_cursor: Option<&'a String>,
}

impl Rendered<'_> {
    pub fn of(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn print(&self) -> Result<()> {
        if self.is_verbatim {
            print(&self.text)?;
        } else {
            print_styled(&self.text)?;
        }
        for LinkWarning { page, line, target, cause } in self.link_warnings {
            let text = plain(format!("{page}:{line}: link to \"{target}\": {cause}"));
            print_aside(&format!("{YELLOW}warning{YELLOW:#}: {text}\n"))?;
        }
        for Mention { file, line, text } in self.unrepaired {
            let text = plain(format!("{file}:{line}: {}", text.as_deref().unwrap_or_default()));
            print_aside(&format!("{YELLOW}not repaired{YELLOW:#}: {text}\n"))?;
        }
        let more = self.next_cursor.map(|cursor| format!("There is more: --cursor {cursor:?}"));
        let lines = self.notice.map(plain).into_iter().chain(more);
        print_aside(&lines.map(|line| format!("{DIM}{line}{DIM:#}\n")).collect::<String>())
    }
}
