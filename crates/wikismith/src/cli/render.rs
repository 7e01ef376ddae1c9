//! Tools' replies as text for a person. Colours reach only a terminal.

use std::io::{self, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use serde_json::Value;
use wikismith_markup::lines::one_line;
use wikismith_wiki::Error;

use super::session::{Failure, Outcome};
use crate::setup::Report;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const CYAN: Style = AnsiColor::Cyan.on_default();

fn write(mut out: impl Write, text: &str) -> Outcome {
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        // The reader has seen enough, as `head` does.
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::io("print the result", &cause).into())
        }
        _ => Ok(ExitCode::SUCCESS),
    }
}

pub fn print(text: &str) -> Outcome {
    write(io::stdout(), text)
}

pub fn styled(text: &str, reply: &Value) -> Outcome {
    write(anstream::stdout(), text)?;
    notices(reply)
}

pub fn content(reply: &Value) -> Outcome {
    let text = reply["content"].as_str().unwrap_or_default();
    print(&[text, if text.ends_with('\n') || text.is_empty() { "" } else { "\n" }].concat())?;
    notices(reply)
}

fn notices(reply: &Value) -> Outcome {
    let more = reply.get("next_cursor").map(|cursor| format!("There is more: --cursor {cursor}"));
    let lines = reply
        .get("notice")
        .map(text)
        .into_iter()
        .chain(more)
        .map(|line| format!("{DIM}{line}{DIM:#}\n"));
    write(anstream::stderr(), &lines.collect::<String>())
}

pub fn failure(failure: &Failure, json: bool) -> ExitCode {
    let error = &failure.0;
    let choices = ["candidates", "anchors", "similar_pages"].map(|key| names(&error[key]));
    let choices: String = choices
        .iter()
        .filter(|names| !names.is_empty())
        .map(|names| format!("one of: {names}\n"))
        .collect();
    let (message, kind, hint) =
        (text(&error["error"]), text(&error["kind"]), in_our_terms(text(&error["hint"])));
    let current = error["current_text"]
        .as_str()
        .map(|current| format!("current text:\n{current}\n"))
        .unwrap_or_default();
    let version = error["section_version"]
        .as_str()
        .map(|version| format!("section_version: {version}\n"))
        .unwrap_or_default();
    let readable = format!(
        "{RED}error{RED:#}: {message} ({kind})\n{CYAN}hint{CYAN:#}: {hint}\n{choices}{}{version}{current}",
        rows(error)
    );
    // There is nowhere left to report a failure to print this one.
    drop(if json { print(&format!("{error}\n")) } else { write(anstream::stderr(), &readable) });
    ExitCode::FAILURE
}

/// Hints are written for a caller of tools.
fn in_our_terms(hint: String) -> String {
    let terms = [
        ("wiki_read", "`read`"),
        ("wiki_ingest", "`ingest`"),
        ("apply_edit", "`edit`"),
        ("new_text", "the text"),
        ("old_text", "--old-text"),
        ("target_anchor", "--target"),
        ("include_subsections", "--include-subsections"),
        ("allow_shrink", "--allow-shrink"),
        ("expected_version", "--expected-version"),
        ("outline_only", "--outline"),
    ];
    terms.into_iter().fold(hint, |hint, (theirs, ours)| hint.replace(theirs, ours))
}

/// On one line and without control characters, since it may come from any page.
fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| one_line(text, usize::MAX))
}

fn each(list: &Value, line: impl Fn(&Value) -> String) -> String {
    list.as_array().into_iter().flatten().map(line).collect()
}

fn names(list: &Value) -> String {
    let names =
        list.as_array().into_iter().flatten().map(|item| text(item.get("page_id").unwrap_or(item)));
    names.collect::<Vec<_>>().join(", ")
}

fn named(label: &str, list: &Value) -> String {
    Some(names(list))
        .filter(|names| !names.is_empty())
        .map(|names| format!("{label}: {names}\n"))
        .unwrap_or_default()
}

fn counted(count: &Value, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn hits(reply: &Value) -> String {
    let hits = each(&reply["results"], |hit| {
        let page = text(hit.get("page_id").unwrap_or(&hit["page"]["filename"]));
        let title = text(hit.get("title").unwrap_or(&hit["page"]["frontmatter"]["title"]));
        format!(
            "{BOLD}{page}{BOLD:#} {CYAN}#{}{CYAN:#}  {title}\n    {}\n",
            text(&hit["section"]),
            text(&hit["snippet"])
        )
    });
    match reply.get("pages_searched") {
        _ if !hits.is_empty() => hits,
        Some(count) => format!("No match in {}.\n", counted(count, "page")),
        None => "No match.\n".to_owned(),
    }
}

pub fn pages(reply: &Value) -> String {
    each(&reply["pages"], |page| {
        format!("{BOLD}{}{BOLD:#}  {}\n", text(&page["page_id"]), text(&page["title"]))
    })
}

/// An outline, or the lines that `find` matched.
pub fn rows(reply: &Value) -> String {
    let outline = each(&reply["sections"], |entry| {
        let indent = "  ".repeat(entry["level"].as_u64().unwrap_or(0).saturating_sub(1) as usize);
        format!(
            "{DIM}{:>5}{DIM:#}  {indent}{} {CYAN}#{}{CYAN:#}\n",
            text(&entry["line"]),
            text(&entry["heading"]),
            text(&entry["anchor"])
        )
    });
    outline
        + &each(&reply["matches"], |found| {
            format!(
                "{DIM}{:>5}{DIM:#}  {CYAN}#{}{CYAN:#}  {}\n",
                text(&found["line"]),
                text(&found["section"]),
                text(&found["text"])
            )
        })
}

pub fn created(reply: &Value) -> String {
    let page = text(reply.get("page_id").unwrap_or(&reply["created"][0]));
    format!("Created {BOLD}{page}{BOLD:#}\n{}", named("Similar pages", &reply["similar_pages"]))
}

pub fn ingested(reply: &Value) -> String {
    if reply["created"][0].is_null() { written(reply) } else { created(reply) }
}

fn undo(reply: &Value) -> String {
    let Some(revision) = reply.get("previous_revision") else { return String::new() };
    let page = text(reply.get("page_id").unwrap_or(&reply["updated"][0]));
    let is_plain = page.chars().all(|c| c.is_alphanumeric() || "-_./%+".contains(c));
    let page = if is_plain { page } else { format!("'{}'", page.replace('\'', "'\\''")) };
    let wiki = reply
        .get("wiki")
        .filter(|wiki| *wiki != "local")
        .map(|wiki| format!(" --wiki {}", text(wiki)))
        .unwrap_or_default();
    format!("{DIM}To undo: wikismith restore {page} {}{wiki}{DIM:#}\n", text(revision))
}

pub fn written(reply: &Value) -> String {
    if reply["changed"] == false {
        return "Unchanged.\n".to_owned();
    }
    let lines = reply["diff"].as_str().unwrap_or_default().lines().enumerate().map(|(at, line)| {
        let style = match line.chars().next() {
            _ if at < 2 => BOLD,
            Some('+') => GREEN,
            Some('-') => RED,
            Some('@') => CYAN,
            _ => Style::new(),
        };
        format!("{style}{}{style:#}\n", line.replace(|c: char| c.is_control() && c != '\t', ""))
    });
    lines.collect::<String>()
        + &if reply["dry_run"] == true { "Nothing was written.\n".to_owned() } else { undo(reply) }
}

pub fn deleted(reply: &Value) -> String {
    format!(
        "Deleted {BOLD}{}{BOLD:#}\n{}{}",
        text(&reply["page_id"]),
        named("Links now broken in", &reply["broken_links"]),
        undo(reply)
    )
}

pub fn moved(reply: &Value) -> String {
    format!(
        "Moved to {BOLD}{}{BOLD:#}\n{}",
        text(&reply["page_id"]),
        named("Links repaired in", &reply["links_repaired"])
    )
}

pub fn revisions(reply: &Value) -> String {
    each(&reply["revisions"], |entry| {
        let date: String = text(&entry["date"])
            .replace('T', " ")
            .chars()
            .take("2026-01-31 09:05:00".len())
            .collect();
        format!(
            "{YELLOW}{}{YELLOW:#}  {date}  {}  {}\n",
            text(&entry["revision"]),
            text(&entry["author"]),
            text(&entry["message"])
        )
    })
}

pub fn findings(reply: &Value) -> String {
    let issues = each(&reply["issues"], |issue| {
        let severity = text(&issue["severity"]);
        let style = [("error", RED), ("warning", YELLOW)]
            .into_iter()
            .find(|(name, _)| *name == severity)
            .map_or(DIM, |(_, style)| style);
        format!(
            "{style}{severity}{style:#}  {BOLD}{}{BOLD:#}  {}: {}\n",
            text(&issue["page"]),
            text(&issue["type"]),
            text(&issue["message"])
        )
    });
    format!(
        "{issues}{}, {}\n",
        counted(&reply["stats"]["totalPages"], "page"),
        counted(&reply["stats"]["errorCount"], "error")
    )
}

pub fn refreshed(reply: &Value) -> String {
    format!("index.md lists {}\n", counted(&reply["pages"], "page"))
}

/// Prints what `setup` or `doctor` found, and fails if that includes a problem.
pub fn report(report: &Report, json: bool) -> Outcome {
    let mut text = String::new();
    for lines in report.lines.chunk_by(|a, b| a.subject == b.subject) {
        text += &format!("{BOLD}{}{BOLD:#}\n", lines[0].subject);
        for line in lines {
            let style = if line.fix.is_some() { RED } else { CYAN };
            text += &format!("  {style}{:<10}{style:#} {}\n", line.status, line.text);
            text.extend(
                line.fix.as_ref().map(|fix| format!("  {YELLOW}{:<10}{YELLOW:#} {fix}\n", "fix")),
            );
        }
    }
    if json {
        print(&format!("{}\n", serde_json::json!(report)))
    } else {
        write(anstream::stdout(), &text)
    }?;
    Ok(if report.has_problem() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
