//! A host of which we know nothing but git.

use wikismith_wiki::{Error, ErrorKind, Result};

use crate::head::Head;
use crate::host::{Committer, FirstPage, Host, ListBranches};

pub(super) struct RemoteHost {
    pub url: String,
    pub branch: Option<String>,
    /// What is read until a write has made `branch` from it.
    pub base: Option<String>,
    /// The branch of a first page, where an empty repository names none.
    pub usual_branch: &'static str,
    pub committer: Option<Committer>,
}

impl RemoteHost {
    fn first_of(&self, [branch, base]: [&str; 2], list: ListBranches<'_>) -> Result<Head> {
        for name in [branch, base] {
            if let Some(head) = list(&format!("refs/heads/{name}"))?.named(name) {
                return Ok(head.clone());
            }
        }
        let message = format!("{} has no branch {base:?} to make {branch:?} from", self.url);
        Err(Error::new(ErrorKind::NotFound, message, "Set `base` to a branch that exists."))
    }
}

impl Host for RemoteHost {
    fn head(&self, list: ListBranches<'_>) -> Result<Option<Head>> {
        if let (Some(branch), Some(base)) = (&self.branch, &self.base) {
            return self.first_of([branch, base], list).map(Some);
        }
        // A large repository has thousands of branches, so all are asked for only as a last resort.
        let pattern =
            self.branch.as_ref().map_or("HEAD".into(), |name| format!("refs/heads/{name}"));
        for pattern in [&*pattern, "refs/heads/*"] {
            let branches = list(pattern)?;
            let found = match &self.branch {
                Some(name) => branches.named(name),
                None => branches.default_branch(),
            };
            if found.is_some() || (pattern.ends_with('*') && branches.is_empty()) {
                return Ok(found.cloned());
            }
        }
        let wanted =
            self.branch.as_ref().map_or("default branch".into(), |name| format!("branch {name:?}"));
        let hint = "Set `branch` to one that exists, or set `base` to the branch that it is to be made from.";
        Err(Error::new(ErrorKind::NotFound, format!("{} has no {wanted}", self.url), hint))
    }

    fn first_page(&self) -> FirstPage<'_> {
        match &self.branch {
            Some(branch) => FirstPage::PushTo(branch),
            None => FirstPage::PushToDefault { otherwise: self.usual_branch },
        }
    }

    fn branch_to_make(&self, head: &Head) -> Option<&str> {
        self.branch.as_deref().filter(|name| *name != head.name())
    }

    fn committer(&self) -> Result<Option<Committer>> {
        Ok(self.committer.clone())
    }
}
