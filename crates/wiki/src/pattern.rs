//! What a search for text looks for. No pattern can take more than linear time.

use regex::{Regex, RegexBuilder};
use wikismith_markup::lines::one_line;

use crate::{Error, Result, limits};

/// The most bytes that a compiled pattern may take.
const COMPILED_BYTES: usize = 2 << 20;

#[derive(Debug, Clone, Copy, Default)]
pub struct PatternOptions {
    pub is_regex: bool,
    pub ignore_case: bool,
    pub whole_words: bool,
}

#[derive(Debug, Clone)]
pub struct Pattern {
    pub(crate) regex: Regex,
    pub(crate) options: PatternOptions,
}

impl Pattern {
    pub fn new(text: &str, options: PatternOptions) -> Result<Self> {
        limits::check_chars("pattern", text, limits::QUERY_CHARS)?;
        if text.is_empty() {
            return Err(Error::invalid("The pattern is empty", "Give the text to look for."));
        }
        let literal = || regex::escape(&text.replace("\r\n", "\n")).replace('\n', r"\r?\n");
        let source = if options.is_regex { text.to_owned() } else { literal() };
        let source = if options.whole_words {
            format!(r"\b{{start-half}}(?:{source})\b{{end-half}}")
        } else {
            source
        };
        let built = RegexBuilder::new(&source)
            .case_insensitive(options.ignore_case)
            .multi_line(true)
            .crlf(true)
            .size_limit(COMPILED_BYTES)
            .build();
        let regex = built.map_err(|fault| {
            let cause = one_line(fault.to_string().lines().next_back().unwrap_or_default(), 200);
            let hint = "Correct or shorten it. There is no look-around and no back-reference. Without `regex`, the text is taken as it is.";
            Error::invalid(format!("The pattern cannot be used: {}", cause.trim_start_matches("error: ")), hint)
        })?;
        Ok(Self { regex, options })
    }
}
