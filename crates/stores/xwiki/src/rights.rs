//! Whether text would be shown to more people in another place. XWiki's rights cannot be worked
//! out from here, so this asks only whether a rule about viewing would be left behind.

use std::collections::BTreeSet;

use wikismith_wiki::{Error, ErrorKind, Result};

use crate::client::Client;
use crate::names::{Reference, SpacePath};
use crate::tree::PREFERENCES;

/// The classes of the objects that hold the rights of one page, and of a space with all below it.
const PAGE_RIGHTS: &str = "XWiki.XWikiRights";
const SPACE_RIGHTS: &str = "XWiki.XWikiGlobalRights";

type Rules = BTreeSet<String>;

impl Client {
    /// Refuses to give text of the page `from` to the page `into`, which need not exist.
    pub fn check_text_stays_hidden(&self, from: &Reference, into: &Reference) -> Result<()> {
        let own = |page: &Reference| {
            let found = self.page(&page.in_language(None))?;
            let rules = found.iter().flat_map(|page| page.view_rules(PAGE_RIGHTS)).collect();
            Ok::<(Rules, bool), Error>((rules, found.is_some_and(|page| page.hidden)))
        };
        let ((mut left, was_hidden), (mut kept, is_hidden)) = (own(from)?, own(into)?);
        left.extend(self.rules_apart(from.space(), into.space())?);
        kept.extend(self.rules_apart(into.space(), from.space())?);
        if was_hidden && !is_hidden {
            Err(would_show(format!("{from} is a hidden page, unlike {into}")))
        } else if !left.is_subset(&kept) {
            Err(leaves_rules(from, into))
        } else {
            Ok(())
        }
    }

    /// Refuses a move from under a parent with rules about viewing. The page's own go with it.
    pub fn check_page_stays_hidden(&self, from: &Reference, to: &Reference) -> Result<()> {
        let left = self.rules_apart(&from.parent(), &to.parent())?;
        if left.is_empty() || left.is_subset(&self.rules_apart(&to.parent(), &from.parent())?) {
            return Ok(());
        }
        Err(leaves_rules(from, to))
    }

    /// The rules of `space` and of those around it, as far as `other` does not lie in them too.
    fn rules_apart(&self, space: &SpacePath, other: &SpacePath) -> Result<Rules> {
        let mut rules = Rules::new();
        for depth in 1..=space.names().len() {
            let names = &space.names()[..depth];
            let path = SpacePath::new([names, &[PREFERENCES.to_owned()]].concat());
            let page = path.and_then(|path| path.terminal());
            let Some(page) = page.filter(|_| !other.names().starts_with(names)) else { continue };
            match self.page(&page) {
                Ok(found) => {
                    rules.extend(found.iter().flat_map(|one| one.view_rules(SPACE_RIGHTS)))
                }
                // What cannot be read may be any rule.
                Err(error) if error.kind == ErrorKind::Forbidden => {
                    rules.extend([page.to_string()])
                }
                Err(error) => return Err(error),
            }
        }
        Ok(rules)
    }
}

fn leaves_rules(from: &Reference, to: &Reference) -> Error {
    would_show(format!("{from} is under rules about who may view it that {to} lacks"))
}

fn would_show(cause: String) -> Error {
    let hint = "Nothing was written. Choose a place that is as hidden, or ask the user to make the change in XWiki.";
    Error::new(ErrorKind::UnsafeEdit, format!("This may show hidden text: {cause}"), hint)
}
