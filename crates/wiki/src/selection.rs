//! Choosing pages by their front matter and their age, and putting them in order.

use std::cmp::Reverse;
use std::str::FromStr;

use jiff::Timestamp;

use crate::wiki::dates::Dates;
use crate::{Error, IndexedPage, PageRef, Result, Space, Wiki};

/// `key=value`, `key` or `!key`, in any letter case.
#[derive(Debug, Clone)]
pub struct Condition {
    key: String,
    test: Test,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Test {
    /// A list needs only one such item.
    Equals(String),
    Present,
    Absent,
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain = |part: &str| part.trim().trim_matches(['"', '\'']).to_lowercase();
        let (key, test) = match (text.split_once('='), text.trim().strip_prefix('!')) {
            (Some((key, value)), _) => (plain(key), Test::Equals(plain(value))),
            (None, Some(key)) => (plain(key), Test::Absent),
            (None, None) => (plain(text), Test::Present),
        };
        // `a!=b`, `a>b` and `a: b` would otherwise find nothing, and look like an answer.
        let is_sound = match &test {
            Test::Equals(value) => !value.is_empty() && !value.starts_with('='),
            Test::Present | Test::Absent => !key.contains(": ") && !key.starts_with("tag:"),
        };
        if !is_sound || key.is_empty() || key.contains(['!', '<', '>', '~']) {
            let hint = "Write each as key=value, such as tag=ops or status=draft. `status` takes the pages that have that key, and `!status` those that lack it.";
            return Err(Error::invalid(format!("{text:?} is no condition"), hint));
        }
        Ok(Self { key, test })
    }
}

impl Condition {
    fn is_about_tags(&self) -> bool {
        matches!(&*self.key, "tag" | "tags")
    }

    /// `project/alpha` lies within the tag `project`.
    fn takes_tag(&self, tag: &str) -> bool {
        let Test::Equals(wanted) = &self.test else { return true };
        let tag = tag.trim_start_matches('#').to_lowercase();
        let rest = tag.strip_prefix(wanted.trim_start_matches('#'));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    fn holds_for(&self, page: &IndexedPage) -> bool {
        let is_found = match (&*self.key, &self.test) {
            _ if self.is_about_tags() => page.tags.iter().any(|tag| self.takes_tag(tag)),
            ("title", Test::Equals(wanted)) => page.title.to_lowercase() == *wanted,
            (key, Test::Equals(wanted)) => page.properties.iter().any(|pair| pair == (key, wanted)),
            (key, Test::Present | Test::Absent) => page.properties.has(key),
        };
        is_found != (self.test == Test::Absent)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Id,
    Title,
    /// The newest first.
    Updated,
}

#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// All must hold.
    pub conditions: Vec<Condition>,
    pub updated_since: Option<Timestamp>,
    /// `None` leaves the pages in the order that the operation has for them.
    pub order: Option<Order>,
}

impl Selection {
    pub const ALL: &Self = &Self { conditions: Vec::new(), updated_since: None, order: None };

    pub fn takes_all(&self) -> bool {
        self.conditions.is_empty() && self.updated_since.is_none()
    }

    /// Whether it needs no more of a page than its id and title.
    pub(crate) fn needs_only_names(&self) -> bool {
        self.takes_all() && self.order != Some(Order::Updated)
    }

    pub(crate) fn takes(&self, dates: &Dates<'_>, page: &IndexedPage) -> bool {
        let is_recent =
            |since: Timestamp| dates.updated(page).is_some_and(|at| at >= since.as_second());
        self.conditions.iter().all(|condition| condition.holds_for(page))
            && self.updated_since.is_none_or(is_recent)
    }

    /// The pages that it takes in a wiki on a server, which can only be asked for tags. `None` if
    /// it takes all.
    pub(crate) fn on_server(&self, wiki: &Wiki, space: &Space) -> Result<Option<Vec<PageRef>>> {
        let uses_dates = self.updated_since.is_some() || self.order == Some(Order::Updated);
        let can_be_asked = |one: &Condition| one.is_about_tags() && one.test != Test::Absent;
        if uses_dates || !self.conditions.iter().all(can_be_asked) {
            return Err(cannot_select());
        }
        let mut taken: Option<Vec<PageRef>> = None;
        for condition in &self.conditions {
            let mut pages = wiki.pages().tagged(&|tag| condition.takes_tag(tag), space)?;
            pages.retain(|page| taken.as_ref().is_none_or(|others| others.contains(page)));
            taken = Some(pages);
        }
        Ok(taken)
    }

    /// When the pages in `space` were updated. Nothing is looked up unless it goes by that.
    pub(crate) fn dates<'a>(&self, wiki: &'a Wiki, space: &Space) -> Result<Dates<'a>> {
        let uses_dates = self.updated_since.is_some() || self.order == Some(Order::Updated);
        Ok(Dates::of(wiki, &if uses_dates { wiki.pages().entries(space)? } else { Vec::new() }))
    }
}

impl Order {
    /// Equal items keep their order.
    pub(crate) fn sort<T>(
        self,
        dates: &Dates<'_>,
        items: &mut [T],
        page_of: impl Fn(&T) -> &IndexedPage,
    ) {
        match self {
            Self::Id => items.sort_by(|a, b| page_of(a).id.cmp(&page_of(b).id)),
            Self::Title => items.sort_by_cached_key(|item| page_of(item).title.to_lowercase()),
            Self::Updated => items.sort_by_cached_key(|item| Reverse(dates.updated(page_of(item)))),
        }
    }
}

/// For a wiki of whose pages we keep nothing.
pub(crate) fn cannot_select() -> Error {
    let hint = "Leave out `updated_since`, `sort`, and each `where` but `tag=NAME`.";
    Error::unsupported("choose or sort pages by what they hold").with_hint(hint)
}
