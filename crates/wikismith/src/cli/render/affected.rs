//! The sections that a change bears on, for a terminal or for GitHub Actions.

use std::path::Path;

use serde::Serialize;
use wikismith_tools::pages::AffectedList;
use wikismith_wiki::{Error, Reason};

use super::annotation;
use super::findings::FindingsFormat;
use super::readable::{Readable, Rendered};
use crate::cli::output::{BOLD, CYAN, DIM, GREEN, YELLOW, counted, plain};

/// The sections, and what to make of them.
#[derive(Serialize)]
pub struct Affected {
    #[serde(flatten)]
    pub list: AffectedList,
    #[serde(skip)]
    pub format: FindingsFormat,
    #[serde(skip)]
    pub check: bool,
}

/// A section of a page or of another file.
struct Line<'a> {
    /// The file as an editor can open it from here, or else the page's id.
    path: String,
    number: usize,
    section: &'a str,
    is_likely: bool,
    is_edited: bool,
    because: &'a [Reason],
}

/// Such as "max_retries removed in src/client.rs".
pub fn reasons(because: &[Reason]) -> String {
    let reason = |Reason { name, file, change }: &Reason| {
        let change = wikismith_reply::word(change);
        match file.as_deref() {
            Some(file) if Path::new(file).ends_with(name) => format!("{file} {change}"),
            Some(file) => format!("{name} {change} in {file}"),
            None => format!("{name} {change}"),
        }
    };
    plain(Vec::from_iter(because.iter().map(reason)).join(", "))
}

/// A failure as an annotation, since a pull request is never failed for its docs.
pub fn not_compared(error: &Error) -> String {
    let message = plain(format!(
        "The docs were not compared with the change. {}. {}",
        error.message, error.hint
    ));
    annotation::general_warning("affected", &message)
}

impl Line<'_> {
    fn text(&self) -> String {
        let (style, state) = match (self.is_edited, self.is_likely) {
            (true, _) => (GREEN, "edited"),
            (false, true) => (YELLOW, "likely"),
            (false, false) => (DIM, "maybe"),
        };
        let (Self { path, number, .. }, section) = (self, plain(self.section));
        format!(
            "{BOLD}{path}:{number}:{BOLD:#} {style}{state}{style:#} {CYAN}#{section}{CYAN:#}: {}\n",
            reasons(self.because)
        )
    }

    fn annotation(&self) -> String {
        let message = format!(
            "The section #{} may no longer be true: {}",
            plain(self.section),
            reasons(self.because)
        );
        annotation::command("warning", (&self.path, self.number), "affected", &message)
    }
}

impl Affected {
    /// The likely ones first.
    fn lines(&self) -> Vec<Line<'_>> {
        let here = self.format.start_of_paths();
        let shown = |file: &Path| {
            plain(
                here.as_ref()
                    .and_then(|here| file.strip_prefix(here).ok())
                    .unwrap_or(file)
                    .display(),
            )
        };
        let own = self.list.sections.iter().map(|row| Line {
            path: row.path.as_deref().map_or_else(|| plain(&row.page_id), shown),
            number: row.line,
            section: &row.section,
            is_likely: row.likely,
            is_edited: row.edited,
            because: &row.because,
        });
        let outside = self.list.outside.iter().map(|row| Line {
            path: shown(&row.path),
            number: row.line,
            section: &row.section,
            is_likely: true,
            is_edited: false,
            because: &row.because,
        });
        let mut lines: Vec<Line<'_>> = own.chain(outside).collect();
        lines.sort_by_key(|line| !line.is_likely);
        lines
    }
}

impl Readable for Affected {
    fn render(&self, _wiki: &str) -> Rendered<'_> {
        let (list, lines) = (&self.list, self.lines());
        let is_text = self.format == FindingsFormat::Text;
        let open = lines.iter().filter(|line| line.is_likely && !line.is_edited);
        let text: String = if is_text {
            lines.iter().map(Line::text).collect()
        } else {
            open.map(Line::annotation).collect()
        };
        let (files, sections) =
            (counted(list.files_changed, "file"), counted(list.unedited, "likely section"));
        Rendered {
            notice: list.notice.as_deref(),
            next_cursor: list.next_cursor.as_deref().filter(|_| is_text),
            ..Rendered::of(format!("{text}{files} changed, {sections} not edited\n"))
        }
    }

    fn is_failure(&self) -> bool {
        self.check && self.list.unedited > 0
    }
}
