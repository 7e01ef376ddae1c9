//! Dates in front matter.

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;

/// A date or time as people write it. `None` where day and month could be swapped.
pub fn parse_date(text: &str) -> Option<jiff::Timestamp> {
    const SPELLINGS: [&str; 9] = [
        "%Y/%m/%d",
        "%Y.%m.%d",
        "%Y-%m-%d",
        "%d.%m.%Y",
        "%B %d, %Y",
        "%b %d, %Y",
        "%d %B %Y",
        "%d %b %Y",
        "%d-%b-%Y",
    ];
    let text = text.trim();
    let spelled = |spelling: &str| Date::strptime(spelling, text).ok();
    let date = || match (spelled("%m/%d/%Y"), spelled("%d/%m/%Y")) {
        (Some(one), Some(other)) if one != other => None,
        (one, other) => one
            .or(other)
            .or_else(|| SPELLINGS.into_iter().filter_map(spelled).find(|date| date.year() > 999)),
    };
    text.parse().ok().or_else(|| {
        let civil = text.parse::<DateTime>().ok().or_else(|| date().map(DateTime::from))?;
        TimeZone::UTC.to_timestamp(civil).ok()
    })
}
