//! Whether text would be shown to more people in another place. XWiki's rights cannot be worked
//! out from here, so this asks only whether the rules about viewing are the same there, or stricter.

use std::collections::BTreeSet;

use wikismith_wiki::{Error, ErrorKind, Result};

use crate::client::Client;
use crate::model::ViewRule;
use crate::names::{Reference, SpacePath};

/// The classes of the objects that hold the rights of one page, and of a space with all below it.
const PAGE_RIGHTS: &str = "XWiki.XWikiRights";
const SPACE_RIGHTS: &str = "XWiki.XWikiGlobalRights";

/// The page that holds the rights and settings of its space.
const PREFERENCES: &str = "WebPreferences";

type Rules = BTreeSet<ViewRule>;

impl Client {
    /// Refuses to give text of the page `from` to the page `into`, which need not exist.
    pub fn check_text_stays_hidden(&self, from: &Reference, into: &Reference) -> Result<()> {
        let own = |page: &Reference| {
            let found = self.page(&page.in_language(None))?;
            let rules = found.iter().flat_map(|page| page.view_rules(PAGE_RIGHTS)).collect();
            Ok::<(Rules, bool), Error>((rules, found.is_some_and(|page| page.hidden)))
        };
        let ((mut left, was_hidden), (mut kept, is_hidden)) = (own(from)?, own(into)?);
        left.extend(self.rules_in(from.space())?);
        kept.extend(self.rules_in(into.space())?);
        if was_hidden && !is_hidden {
            return Err(would_show(format!("{from} is a hidden page, unlike {into}")));
        }
        check_rules((from, &left), (into, &kept))
    }

    /// Refuses a move from under a parent with rules about viewing. The page's own go with it.
    pub fn check_page_stays_hidden(&self, from: &Reference, to: &Reference) -> Result<()> {
        check_rules((from, &self.rules_in(&from.parent())?), (to, &self.rules_in(&to.parent())?))
    }

    /// The rules of `space` and of those around it.
    fn rules_in(&self, space: &SpacePath) -> Result<Rules> {
        let mut rules = Rules::new();
        for depth in 1..=space.names().len() {
            let path =
                SpacePath::new([&space.names()[..depth], &[PREFERENCES.to_owned()]].concat());
            let Some(page) = path.and_then(|path| path.terminal()) else { continue };
            match self.page(&page) {
                Ok(found) => {
                    rules.extend(found.iter().flat_map(|one| one.view_rules(SPACE_RIGHTS)))
                }
                // What cannot be read may be any rule.
                Err(error) if error.kind == ErrorKind::Forbidden => {
                    rules.insert(ViewRule { allows: true, whom: page.to_string() });
                }
                Err(error) => return Err(error),
            }
        }
        Ok(rules)
    }
}

/// Where there are rules, the new place must have them all, and let nobody else in.
fn check_rules((from, old): (&Reference, &Rules), (to, new): (&Reference, &Rules)) -> Result<()> {
    if old.is_empty() || old.is_subset(new) && new.difference(old).all(|rule| !rule.allows) {
        return Ok(());
    }
    Err(would_show(format!("{from} is under other rules about who may view it than {to}")))
}

fn would_show(cause: String) -> Error {
    let hint = "Nothing was written. Choose a place that is as hidden, or ask the user to make the change in XWiki.";
    Error::new(ErrorKind::UnsafeEdit, format!("This may show hidden text: {cause}"), hint)
}
