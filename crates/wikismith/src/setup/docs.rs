//! Naming a project's own documents in its `wikismith.toml`.

use wikismith_rcs::WIKI_FOLDER;
use wikismith_registry::{Wikis, find_docs};
use wikismith_settings::{PROJECT_FILE, Settings};

use super::file;
use super::report::Report;

const SUBJECT: &str = "Wikismith";

/// Returns whether the project has documents to serve. A file that is there stays as it is.
pub fn name_them(
    settings: &Settings,
    wikis: &Wikis,
    is_dry_run: bool,
    report: &mut Report,
) -> bool {
    let path = settings.root.join(PROJECT_FILE);
    let found =
        if path.symlink_metadata().is_ok() { Vec::new() } else { find_docs(&settings.root) };
    if found.is_empty() {
        return !settings.config.wikis.is_empty();
    }
    let mut taken = wikis.names();
    let mut text = String::new();
    for folder in &found {
        let name = free_name(folder, &taken);
        // Whoever has used a wiki here expects their commands to go on meaning that one.
        let is_first_wiki = text.is_empty()
            && wikis.default_name() == wikismith_rcs::NAME
            && !has_local_pages(settings);
        if is_first_wiki {
            text = format!("default = \"{name}\"\n");
        }
        let folder = toml_edit::value(if folder.is_empty() { "." } else { folder });
        text += &format!("\n[wikis.{name}]\nfolder = {folder}\n");
        taken.push(name);
    }
    let folders = found
        .iter()
        .map(|folder| if folder.is_empty() { "this folder" } else { folder })
        .collect::<Vec<_>>()
        .join(", ");
    match file::update(&path, is_dry_run, |_| Ok(text.trim_start().to_owned())) {
        Ok(_) => report.say(
            SUBJECT,
            if is_dry_run { "to create" } else { "created" },
            format!("{PROJECT_FILE}, for the pages in {folders}"),
        ),
        Err(error) => report.left_alone(SUBJECT, PROJECT_FILE, error),
    }
    true
}

fn has_local_pages(settings: &Settings) -> bool {
    let mut entries = settings.root.join(WIKI_FOLDER).read_dir().into_iter().flatten().flatten();
    entries.any(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
}

/// The folder's own name, unless that only says what a builder keeps there.
fn free_name(folder: &str, taken: &[String]) -> String {
    let own =
        folder.rsplit('/').find(|name| !["src", "content", ""].contains(name)).unwrap_or_default();
    let own: String = own
        .to_lowercase()
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '-' })
        .collect();
    let own = Some(own.trim_matches('-'))
        .filter(|name| !["", "xwiki", "mediawiki"].contains(name))
        .unwrap_or("docs");
    let numbered = (2..).map(|number| format!("{own}-{number}"));
    std::iter::once(own.to_owned())
        .chain(numbered)
        .find(|name| !taken.iter().any(|other| other.eq_ignore_ascii_case(name)))
        .unwrap_or_default()
}
