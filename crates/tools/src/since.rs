//! A moment in the past, as people give it.

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use wikismith_markup::front_matter::parse_date;
use wikismith_markup::lines::one_line;
use wikismith_wiki::{Error, Result};

/// A date, a time, or how long ago it was, such as `2h`.
pub fn parse_since(text: &str) -> Result<Timestamp> {
    let ago = || {
        let span = text.trim().trim_end_matches("ago").trim().parse::<Span>().ok()?.abs();
        Some(Timestamp::now().to_zoned_datetime(TimeZone::UTC).checked_sub(span).ok()?.timestamp())
    };
    parse_date(text).or_else(ago).ok_or_else(|| {
        let hint = "Give a date such as 2026-01-31, or a time ago such as 90m, 2h or 7d.";
        Error::invalid(format!("{:?} is no date and no length of time", one_line(text, 80)), hint)
    })
}
