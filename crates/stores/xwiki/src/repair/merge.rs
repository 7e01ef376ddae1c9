//! The three-way merge of two changes to a page.

use wikismith_markup::OnOverlap;

use crate::model::Document;

/// What a PUT of ours can overwrite.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct State {
    pub content: String,
    pub title: Option<String>,
    pub syntax: String,
    pub hidden: bool,
}

impl From<Document> for State {
    fn from(page: Document) -> Self {
        Self {
            content: page.content,
            title: page.raw_title,
            syntax: page.syntax,
            hidden: page.hidden,
        }
    }
}

impl State {
    /// This state with the change from `base` to `later`. Where both changed the same lines, the
    /// error holds both versions of them.
    pub fn merge(&self, base: &Self, later: &Self) -> Result<Self, Self> {
        fn pick<T: Clone + PartialEq>(own: &T, base: &T, later: &T) -> T {
            if later == base { own } else { later }.clone()
        }
        let with = |content| Self {
            content,
            title: pick(&self.title, &base.title, &later.title),
            syntax: pick(&self.syntax, &base.syntax, &later.syntax),
            hidden: pick(&self.hidden, &base.hidden, &later.hidden),
        };
        merge(&base.content, &self.content, &later.content).map(with).map_err(with)
    }
}

fn merge(base: &str, earlier: &str, later: &str) -> Result<String, String> {
    let merged = |on_overlap| wikismith_markup::merge(base, earlier, later, on_overlap);
    merged(OnOverlap::Fail).ok_or_else(|| merged(OnOverlap::KeepBoth).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::merge;

    #[test]
    fn changes_to_different_lines_are_both_made() {
        let merged = merge("a\r\n= B =\r\nb", "A\r\n= B =\r\nb", "a\r\n= B =\r\nb\r\nc");
        assert_eq!(merged.unwrap(), "A\r\n= B =\r\nb\r\nc");
    }

    #[test]
    fn a_conflict_keeps_both_texts_and_no_marker() {
        let merged = merge("======== A\nx", "======== A\none", "======== A\ntwo");
        assert_eq!(merged.unwrap_err(), "======== A\none\ntwo");
    }
}
