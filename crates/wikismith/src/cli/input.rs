//! A command's text: an argument, a file or standard input.

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

use wikismith_wiki::{Error, Result, decode, limits};

#[derive(Debug, clap::Args)]
pub struct Text {
    /// The text; `-`, or none in a pipe, reads standard input
    #[arg(allow_hyphen_values = true, value_parser = not_a_flag)]
    text: Option<String>,
    /// Read the text from this file
    #[arg(short, long, value_name = "PATH", conflicts_with = "text")]
    file: Option<PathBuf>,
}

/// A text may start with a hyphen, as `- item` does, so a mistyped flag would pass for one.
fn not_a_flag(text: &str) -> std::result::Result<String, String> {
    let name = text.strip_prefix("--").or(text.strip_prefix('-')).unwrap_or_default();
    let name = name.split('=').next().unwrap_or_default();
    let is_flag = name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    let is_meant = || std::env::args_os().skip_while(|word| word != "--").any(|word| word == text);
    if is_flag && !is_meant() {
        return Err("there is no such flag. If it is the text, put `--` before it".to_owned());
    }
    Ok(text.to_owned())
}

impl Text {
    /// Without a file, standard input.
    pub fn in_file(file: Option<PathBuf>) -> Self {
        Self { text: None, file }
    }

    /// Standard input is read unasked only where `is_needed`. Then nothing in it is no text, so
    /// that a script's closed input cannot empty a section.
    pub fn read(self, is_needed: bool) -> Result<Option<String>> {
        let text = self.read_any_length(is_needed)?;
        text.as_deref().map_or(Ok(()), |text| limits::check_text("text", text))?;
        Ok(text)
    }

    fn read_any_length(self, is_needed: bool) -> Result<Option<String>> {
        match (self.text, self.file) {
            (Some(text), _) if text != "-" => Ok(Some(text)),
            (_, Some(path)) if path.as_os_str() != "-" => {
                let name = path.display().to_string();
                let file = std::fs::File::open(&path)
                    .map_err(|cause| Error::io(format_args!("read {name}"), &cause))?;
                read_all(&name, file).map(Some)
            }
            (None, None) if !is_needed || std::io::stdin().is_terminal() => Ok(None),
            (None, None) => {
                Ok(Some(read_all("Standard input", std::io::stdin())?)
                    .filter(|text| !text.is_empty()))
            }
            _ => read_all("Standard input", std::io::stdin()).map(Some),
        }
    }

    pub fn require(self) -> Result<String> {
        self.read(true)?.ok_or_else(|| {
            let hint = "Give it as an argument, with --file, or on standard input.";
            Error::invalid("No text was given", hint)
        })
    }
}

fn read_all(name: &str, source: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    source
        .take(limits::PAGE_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| Error::io(format_args!("read {name}"), &cause))?;
    // A saved file's BOM and last line break are not a part of what it says.
    Ok(decode(name, bytes)?
        .trim_start_matches('\u{feff}')
        .trim_end_matches(['\r', '\n'])
        .to_owned())
}

/// A tool's paths start at the project's root, and a command's in the current folder.
pub fn from_here(path: &Path) -> Result<String> {
    let whole = std::path::absolute(path).map_err(|cause| Error::io("find the file", &cause))?;
    Ok(whole.display().to_string())
}
