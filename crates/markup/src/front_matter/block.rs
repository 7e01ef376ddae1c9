//! Where front matter starts and ends.

use std::ops::Range;

use crate::lines::{bom_len, line_end, next_line};

/// Where the page's text starts, after a BOM and front matter.
pub fn body_start(page: &str) -> usize {
    Block::find(page).map_or(bom_len(page), |block| block.end)
}

pub fn has_block(page: &str) -> bool {
    Block::find(page).is_some()
}

pub(super) struct Block {
    /// The lines between the fences.
    pub lines: Range<usize>,
    /// The offset after the closing fence's line.
    pub end: usize,
}

impl Block {
    pub fn find(page: &str) -> Option<Self> {
        let line = |at: usize| page[at..line_end(page, at)].trim_end_matches([' ', '\t']);
        if !page[bom_len(page)..].starts_with("---") || line(bom_len(page)) != "---" {
            return None;
        }
        let start = next_line(page, 0);
        let starts = std::iter::successors(Some(start), |&at| Some(next_line(page, at)));
        let fence = starts
            .take_while(|&at| at < page.len())
            .find(|&at| matches!(line(at), "---" | "..."))?;
        Some(Self { lines: start..fence, end: next_line(page, fence) })
    }
}
