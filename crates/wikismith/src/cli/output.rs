//! Writing to the terminal. Colours reach only a terminal.

use std::io::{self, Write};

use anstream::ColorChoice;
use anstream::adapter::strip_str;
use anstyle::{AnsiColor, Style};
use wikismith_markup::lines::one_line;
use wikismith_wiki::{Error, Result};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

fn write(mut out: impl Write, text: &str) -> Result<()> {
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        // A broken pipe means that the reader has seen enough, as `head` does.
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::io("print the result", &cause))
        }
        _ => Ok(()),
    }
}

/// Prints the text as it is, with no colour added or taken away.
pub fn print(text: &str) -> Result<()> {
    write(io::stdout(), text)
}

pub fn print_styled(text: &str) -> Result<()> {
    match anstream::stdout() {
        // The stream would remove the styles too, but it makes a write of each line.
        plain if plain.current_choice() == ColorChoice::Never => {
            print(&strip_str(text).to_string())
        }
        styled => write(styled, text),
    }
}

/// For what is no part of the result, so that it stays out of a pipe.
pub fn print_aside(text: &str) -> Result<()> {
    write(anstream::stderr(), text)
}

/// On one line and without control characters, since it may come from any page.
pub fn plain(text: impl ToString) -> String {
    one_line(&text.to_string(), usize::MAX)
}

/// Without the control characters that a terminal would act on, but with its tabs and spaces.
pub fn printable(line: &str) -> String {
    line.replace(|c: char| c.is_control() && c != '\t', "")
}

/// The text of each row, or `none` if there are no rows.
pub fn each_or<T>(rows: &[T], text: impl Fn(&T) -> String, none: &str) -> String {
    if rows.is_empty() { none.to_owned() } else { rows.iter().map(text).collect() }
}

/// A line with a label and some names, or nothing if there are none.
pub fn listed(label: &str, names: impl IntoIterator<Item = impl ToString>) -> String {
    let names: Vec<String> = names.into_iter().map(plain).collect();
    if names.is_empty() { String::new() } else { format!("{label}: {}\n", names.join(", ")) }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
