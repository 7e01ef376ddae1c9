//! An error, with its hint in the command line's own words.

use wikismith_tools::{Operation, local, pages};
use wikismith_wiki::{Detail, Error};

use super::reading::outline;
use crate::cli::output::{CYAN, RED, listed, plain};

/// The tools that hints name, and the command that does the work of each.
const COMMANDS: [(&str, &str); 8] = [
    (pages::ListChanges::NAME, "log"),
    (local::WikiRead::NAME, "read"),
    (local::WikiIngest::NAME, "ingest"),
    (pages::ApplyEdit::NAME, "edit"),
    (pages::GetPage::NAME, "read"),
    (pages::ListPages::NAME, "list"),
    (pages::PageHistory::NAME, "history"),
    (pages::SearchPages::NAME, "search"),
];

/// The command or flag for the name of a tool or an argument.
fn spell(command_line: &clap::Command, name: &str) -> String {
    if let Some((_, command)) = COMMANDS.iter().find(|(tool, _)| *tool == name) {
        return format!("`{command}`");
    } else if name == "new_text" {
        return "the text".to_owned();
    }
    let mut arguments = command_line.get_subcommands().flat_map(clap::Command::get_arguments);
    let flag = arguments.find(|argument| argument.get_id() == name).and_then(clap::Arg::get_long);
    flag.map_or_else(|| name.to_owned(), |flag| format!("--{flag}"))
}

fn detail_lines(detail: &Detail) -> String {
    match detail {
        Detail::Candidates(names) | Detail::Anchors(names) => listed("one of", names),
        Detail::SimilarPages(pages) => listed("one of", pages.iter().map(|page| &page.id)),
        Detail::Sections(sections) => outline(sections),
        Detail::SectionVersion(version) => format!("section_version: {version}\n"),
        Detail::NearestText(text) => format!("nearest_text:\n{text}\n"),
        Detail::NearestSection(section) => format!("nearest_section: {}\n", plain(section)),
        Detail::CurrentText(text) => format!("current text:\n{text}\n"),
        Detail::Change(change) => format!("change: {}\n", plain(change)),
        Detail::Notice(text) => format!("{}\n", plain(text)),
        Detail::SavedPages(pages) => listed("saved_pages", pages),
        Detail::PerhapsSavedPages(pages) => listed("perhaps_saved_pages", pages),
        Detail::UnsavedPages(pages) => listed("unsaved_pages", pages),
        _ => String::new(),
    }
}

pub fn text(error: &Error, command_line: &clap::Command) -> String {
    let (message, kind) = (plain(&error.message), wikismith_reply::word(&error.kind));
    let hint = plain(error.hint.spelled(|name| spell(command_line, name)));
    let details: String = error.details.iter().map(detail_lines).collect();
    format!("{RED}error{RED:#}: {message} ({kind})\n{CYAN}hint{CYAN:#}: {hint}\n{details}")
}
