//! What lint found, for a terminal or for GitHub Actions.

use std::path::{Path, PathBuf};

use serde::Serialize;
use wikismith_tools::pages::Findings;
use wikismith_wiki::read::ReferenceCounts;
use wikismith_wiki::{Issue, Severity, paths};

use super::annotation;
use super::readable::{Readable, Rendered};
use crate::cli::output::{BOLD, DIM, RED, YELLOW, counted, plain};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum FindingsFormat {
    /// path:line: message
    #[default]
    Text,
    /// Annotations for GitHub Actions
    Github,
}

impl FindingsFormat {
    /// Annotations name files from the repository's root, wherever the step runs.
    pub(super) fn start_of_paths(self) -> Option<PathBuf> {
        let here = std::env::current_dir().ok();
        let top =
            || Some(here.as_ref()?.ancestors().find(|top| top.join(".git").exists())?.to_owned());
        let workspace = || std::env::var_os("GITHUB_WORKSPACE").map(PathBuf::from).or_else(top);
        (self == Self::Github).then(workspace).flatten().or(here)
    }
}

/// Findings, and how to print them.
#[derive(Serialize)]
pub struct Formatted {
    #[serde(flatten)]
    pub findings: Findings,
    #[serde(skip)]
    pub format: FindingsFormat,
}

impl Formatted {
    /// The page's file as an editor can open it from here, or else the page's id.
    fn path(&self, issue: &Issue, here: Option<&Path>) -> String {
        let (Some(folder), Some(path)) = (&self.findings.folder, &issue.path) else {
            return plain(&issue.page);
        };
        let inside = path.trim_start_matches("../");
        let start = folder.ancestors().nth((path.len() - inside.len()) / "../".len());
        let file = start.unwrap_or(folder).join(paths::join("", inside));
        plain(here.and_then(|here| file.strip_prefix(here).ok()).unwrap_or(&file).display())
    }
}

fn message(issue: &Issue) -> String {
    let target =
        issue.target.as_ref().filter(|target| !issue.message.contains(&format!("\"{target}\"")));
    let written = target.map(|target| format!(", written \"{target}\"")).unwrap_or_default();
    let suggestion = issue.suggestion.as_ref().map(|text| format!(". Did you mean \"{text}\"?"));
    plain(format!("{}{written}{}", issue.message, suggestion.unwrap_or_default()))
}

fn text_line(path: &str, issue: &Issue) -> String {
    let (style, severity) = match issue.severity {
        Severity::Error => (RED, "error"),
        Severity::Warning => (YELLOW, "warning"),
        Severity::Info => (DIM, "info"),
    };
    let (line, kind) = (issue.line.unwrap_or(1), issue.kind.0);
    format!("{BOLD}{path}:{line}:{BOLD:#} {style}{severity}{style:#} {kind}: {}\n", message(issue))
}

fn annotation_line(path: &str, issue: &Issue) -> String {
    let command = match issue.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "notice",
    };
    annotation::command(command, (path, issue.line.unwrap_or(1)), issue.kind.0, &message(issue))
}

impl Readable for Formatted {
    fn render(&self, _wiki: &str) -> Rendered<'_> {
        let Findings { issues, stats, .. } = &self.findings;
        let here = self.format.start_of_paths();
        let line = if self.format == FindingsFormat::Github { annotation_line } else { text_line };
        let lines: String =
            issues.iter().map(|issue| line(&self.path(issue, here.as_deref()), issue)).collect();
        let pages = stats.total_pages.map(|count| counted(count, "page") + ", ");
        let advice = match issues.iter().filter(|issue| issue.is_fixable).count() {
            0 => String::new(),
            count => format!("; --fix repairs {}", counted(count, "link")),
        };
        let errors = counted(stats.error_count, "error");
        let references = stats.references.map(|ReferenceCounts { checked, unchecked }| {
            format!("; {} checked, {unchecked} unchecked", counted(checked, "reference"))
        });
        let (pages, references) = (pages.unwrap_or_default(), references.unwrap_or_default());
        let text = format!("{lines}{pages}{errors}{references}{advice}\n");
        Rendered { next_cursor: self.findings.next_cursor.as_deref(), ..Rendered::of(text) }
    }

    fn is_failure(&self) -> bool {
        self.findings.stats.error_count > 0
    }
}
