//! Choosing pages by their front matter and their age, and putting them in order.

use std::cmp::Reverse;
use std::str::FromStr;

use jiff::Timestamp;

use crate::wiki::dates::Dates;
use crate::{Error, IndexedPage, PageRef, Result, Space, Wiki};

/// `key=value`, in any letter case. A list needs only one such item.
#[derive(Debug, Clone)]
pub struct Condition {
    key: String,
    value: String,
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain = |part: &str| part.trim().trim_matches(['"', '\'']).to_lowercase();
        let parts =
            text.split_once('=').map(|(key, value)| Self { key: plain(key), value: plain(value) });
        // `a!=b` and `a>=b` would otherwise find nothing, and look like an answer.
        let is_sound = |Self { key, value }: &Self| {
            !key.is_empty()
                && !key.ends_with(['!', '<', '>', '~'])
                && !value.is_empty()
                && !value.starts_with('=')
        };
        parts.filter(is_sound).ok_or_else(|| {
            let hint = "Write each as key=value, such as tag=ops or status=draft.";
            Error::invalid(format!("{text:?} is no condition"), hint)
        })
    }
}

impl Condition {
    fn is_about_tags(&self) -> bool {
        matches!(&*self.key, "tag" | "tags")
    }

    /// `project/alpha` lies within the tag `project`.
    fn takes_tag(&self, tag: &str) -> bool {
        let tag = tag.trim_start_matches('#').to_lowercase();
        let rest = tag.strip_prefix(self.value.trim_start_matches('#'));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    fn holds_for(&self, page: &IndexedPage) -> bool {
        match &*self.key {
            _ if self.is_about_tags() => page.tags.iter().any(|tag| self.takes_tag(tag)),
            "title" => page.title.to_lowercase() == self.value,
            _ => page.properties.iter().any(|(key, value)| key == self.key && value == self.value),
        }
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
        if uses_dates || !self.conditions.iter().all(Condition::is_about_tags) {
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
    let hint = "Leave out `updated_since`, `sort`, and each `where` but those for tags.";
    Error::unsupported("choose or sort pages by what they hold").with_hint(hint)
}
