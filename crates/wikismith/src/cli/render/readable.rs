//! What a reply needs in order to be shown to a person.

use wikismith_wiki::{LinkWarning, Result};

use crate::cli::output::{DIM, YELLOW, plain, print_aside, print_styled};

pub trait Readable {
    /// `wiki` is the name of the wiki that the reply is about.
    fn text(&self, wiki: &str) -> String;

    fn notice(&self) -> Option<&str> {
        None
    }

    fn link_warnings(&self) -> &[LinkWarning] {
        &[]
    }

    fn next_cursor(&self) -> Option<&str> {
        None
    }

    /// Whether the command is to end with a failure although it ran.
    fn is_failure(&self) -> bool {
        false
    }

    fn print(&self, wiki: &str) -> Result<()> {
        print_styled(&self.text(wiki))
    }
}

pub fn show(reply: &impl Readable, wiki: &str) -> Result<()> {
    reply.print(wiki)?;
    for LinkWarning { page, line, target, cause } in reply.link_warnings() {
        let text = plain(format!("{page}:{line}: link to \"{target}\": {cause}"));
        print_aside(&format!("{YELLOW}warning{YELLOW:#}: {text}\n"))?;
    }
    let more = reply.next_cursor().map(|cursor| format!("There is more: --cursor {cursor:?}"));
    let lines = reply.notice().map(plain).into_iter().chain(more);
    print_aside(&lines.map(|line| format!("{DIM}{line}{DIM:#}\n")).collect::<String>())
}
