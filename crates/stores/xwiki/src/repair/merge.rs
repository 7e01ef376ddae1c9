//! The three-way merge of two changes to a page.

use diffy::{ConflictStyle, IncompleteHunkStyle, MergeOptions};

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
    let sides = [base, earlier, later];
    // Markers longer than any line that starts like one can be told from the page's own text.
    let lines = sides.iter().flat_map(|text| text.lines());
    let longest =
        lines.map(|line| line.len() - line.trim_start_matches(['<', '=', '>']).len()).max();
    let length = longest.unwrap_or(0) + 1;
    let markers = ["<", "=", ">"].map(|mark| mark.repeat(length));
    let mut options = MergeOptions::new();
    options.set_conflict_marker_length(length).set_conflict_style(ConflictStyle::Merge);
    options.set_incomplete_hunk_style(IncompleteHunkStyle::Git);
    options.merge(base, earlier, later).map_err(|marked| {
        let is_text = |line: &&str| !markers.iter().any(|marker| line.starts_with(marker));
        marked.split_inclusive('\n').filter(is_text).collect()
    })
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
        assert_eq!(merged.unwrap_err(), "======== A\none\ntwo\n");
    }
}
