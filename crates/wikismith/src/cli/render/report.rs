//! What `setup` or `doctor` found.

use super::readable::{Readable, Rendered};
use crate::cli::output::{BOLD, CYAN, RED, YELLOW};
use crate::setup::report::Report;

impl Readable for Report {
    fn render(&self, _wiki: &str) -> Rendered<'_> {
        let mut text = String::new();
        for lines in self.lines.chunk_by(|a, b| a.subject == b.subject) {
            text += &format!("{BOLD}{}{BOLD:#}\n", lines[0].subject);
            for line in lines {
                let style = if line.fix.is_some() { RED } else { CYAN };
                text += &format!("  {style}{:<10}{style:#} {}\n", line.status, line.text);
                if let Some(fix) = &line.fix {
                    text += &format!("  {YELLOW}{:<10}{YELLOW:#} {fix}\n", "fix");
                }
            }
        }
        Rendered::of(text)
    }

    fn is_failure(&self) -> bool {
        self.has_problem()
    }
}
