//! Finding a project's own documents, naming them in its `wikismith.toml`, and saying what they hold.

use wikismith_rcs::WIKI_FOLDER;
use wikismith_registry::{Docs, Wikis, find_docs, is_language};
use wikismith_reply::Budget;
use wikismith_settings::{Config, PROJECT_FILE, Settings, WikiFlags};
use wikismith_tools::pages::LintPages;
use wikismith_tools::{Address, App, Client};
use wikismith_wiki::Result;

use super::file;
use super::report::Report;

const SUBJECT: &str = "Wikismith";
const DOCS: &str = "Docs";
const MOST_CANDIDATES: usize = 10;

#[derive(Default)]
pub struct Found {
    /// Those that become wikis.
    pub chosen: Vec<Docs>,
    /// Those of the project's parts, or those among which none stands out.
    others: Vec<Docs>,
}

impl Found {
    /// Nothing is looked for where a file or a flag names the folders already.
    pub fn in_project(settings: &Settings, is_removing: bool) -> Self {
        let has_flag = settings.config.folders().any(|(_, entry)| entry.place == "--folder");
        if is_removing || has_flag || settings.root.join(PROJECT_FILE).symlink_metadata().is_ok() {
            return Self::default();
        }
        let (chosen, others) = find_docs(&settings.root).into_iter().partition(|docs| docs.is_main);
        Self { chosen, others }
    }

    pub fn name_them(
        &self,
        settings: &Settings,
        wikis: &Wikis,
        is_dry_run: bool,
        report: &mut Report,
    ) {
        if self.chosen.is_empty() {
            return;
        }
        // Whoever has used a wiki here expects their commands to go on meaning that one.
        let is_first_wiki =
            wikis.default_name() == wikismith_rcs::NAME && !has_local_pages(settings);
        let (mut taken, mut text) = (wikis.names(), String::new());
        for docs in &self.chosen {
            let translations = docs
                .translations
                .iter()
                .map(|(code, folder)| (code.as_str(), folder, docs.flavour));
            for (name, folder, flavour) in
                [(own_name(&docs.folder), &docs.folder, None)].into_iter().chain(translations)
            {
                let name = free_name(name, &taken);
                if text.is_empty() && is_first_wiki {
                    text = format!("default = \"{name}\"\n");
                }
                let folder = toml_edit::value(if folder.is_empty() { "." } else { folder });
                text += &format!("\n[wikis.{name}]\nfolder = {folder}\n");
                // A translation may be built with the original's settings, and have no marker of its own.
                text.extend(flavour.map(|flavour| format!("flavour = \"{flavour}\"\n")));
                taken.push(name);
            }
        }
        let folders =
            self.chosen.iter().map(|docs| shown(&docs.folder)).collect::<Vec<_>>().join(", ");
        match file::update(&settings.root.join(PROJECT_FILE), is_dry_run, |_| {
            Ok(text.trim_start().to_owned())
        }) {
            Ok(_) => report.say(
                SUBJECT,
                if is_dry_run { "to create" } else { "created" },
                format!("{PROJECT_FILE}, for the pages in {folders}"),
            ),
            Err(error) => report.left_alone(SUBJECT, PROJECT_FILE, error),
        }
    }

    /// A folder that would have the name of a chosen one is named for the folder above it.
    fn flag_value(&self, folder: &str) -> String {
        let taken: Vec<String> =
            self.chosen.iter().map(|docs| free_name(own_name(&docs.folder), &[])).collect();
        match folder.rsplit_once('/') {
            Some((above, name)) if taken.iter().any(|other| other == name) => {
                format!("{}={folder}", free_name(own_name(above), &taken))
            }
            _ => folder.to_owned(),
        }
    }

    /// Says what each wiki holds, and how to pick each folder that has become none.
    pub fn describe(&self, settings: &Settings, report: &mut Report) {
        let of_flag = |docs: &Docs| {
            let flags = WikiFlags {
                folder: vec![format!("found={}", settings.root.join(&docs.folder).display())],
                ..WikiFlags::default()
            };
            let config = Config::load(&flags, &settings.root)?;
            summary(
                Settings { config, default_wiki: None, ..settings.clone() },
                shown(&docs.folder),
            )
        };
        for docs in &self.chosen {
            say(report, of_flag(docs));
            if !docs.translations.is_empty() {
                let codes: Vec<&str> = docs.translations.iter().map(|(code, _)| &**code).collect();
                report.say(
                    DOCS,
                    "found",
                    format!("Its translations are wikis of their own: {}", codes.join(", ")),
                );
            }
        }
        let named = settings.config.folders().find(|(_, entry)| {
            entry.path.as_ref().is_ok_and(|path| path.starts_with(&settings.root))
        });
        if let Some((name, _)) = named.filter(|_| self.chosen.is_empty()) {
            say(
                report,
                summary(
                    Settings { default_wiki: Some(name.to_string()), ..settings.clone() },
                    &format!("The wiki {name}"),
                ),
            );
        } else if self.chosen.is_empty() {
            let text = match self.others[..] {
                [] => {
                    "No docs were found. To name a folder of pages: wikismith setup --folder FOLDER"
                }
                _ => {
                    "None of these stands out, so none was named. Pick one by running setup with its flag"
                }
            };
            report.say(DOCS, "note", text);
        }
        for Docs { folder, flavour, page_count, .. } in self.others.iter().take(MOST_CANDIDATES) {
            let builder = flavour.map(|flavour| format!("{flavour}, ")).unwrap_or_default();
            let value = self.flag_value(folder);
            let flag = shlex::try_quote(&value).unwrap_or(value.as_str().into());
            report.say(
                DOCS,
                "candidate",
                format!("--folder {flag} ({builder}{})", counted(*page_count, "page")),
            );
        }
        if let Some(more @ 1..) = self.others.len().checked_sub(MOST_CANDIDATES) {
            report.say(DOCS, "note", format!("There are {more} more."));
        }
    }
}

fn shown(folder: &str) -> &str {
    if folder.is_empty() { "this folder" } else { folder }
}

fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

fn say(report: &mut Report, summary: Result<String>) {
    match summary {
        Ok(text) => report.say(DOCS, "found", text),
        Err(error) => report.problem(DOCS, error.message, error.hint),
    }
}

/// The builder, the pages and the references of the default wiki, which is called `name`.
fn summary(settings: Settings, name: &str) -> Result<String> {
    let app = App::new(Settings { audit_log: None, ..settings })?;
    let flavour =
        app.wikis.folders.describe_one(app.wikis.default_name())?.flavour.unwrap_or_default();
    let client = Client { budget: Budget::UNBOUNDED, ..app.local_client("cli") };
    let stats = app.run(&client, &Address::default(), LintPages::default())?.stats;
    let (checked, unchecked) =
        stats.references.map_or((0, 0), |counts| (counts.checked, counts.unchecked));
    let errors = match stats.error_count {
        0 => "no errors".to_owned(),
        1 => "1 error, which `wikismith lint` shows".to_owned(),
        count => format!("{count} errors, which `wikismith lint` lists"),
    };
    Ok(format!(
        "{name}: {flavour}, {}; {} checked, {unchecked} unchecked; {errors}",
        counted(stats.total_pages.unwrap_or_default(), "page"),
        counted(checked, "reference"),
    ))
}

fn has_local_pages(settings: &Settings) -> bool {
    let mut entries = settings.root.join(WIKI_FOLDER).read_dir().into_iter().flatten().flatten();
    entries.any(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
}

/// The folder's own name, unless that only says what a builder keeps there.
fn own_name(folder: &str) -> &str {
    let is_telling = |name: &&str| {
        !["src", "source", "content", "html", ""].contains(name) && !is_language(name)
    };
    folder.rsplit('/').find(is_telling).unwrap_or_default()
}

fn free_name(own: &str, taken: &[String]) -> String {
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
