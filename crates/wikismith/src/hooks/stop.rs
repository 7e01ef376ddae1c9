//! At the end of a turn, tells the agent of the sections that its work has likely made untrue.

use wikismith_markup::lines::one_line;
use wikismith_tools::App;
use wikismith_wiki::read::{AffectedSection, Holder};
use wikismith_wiki::{ErrorKind, Result, Since, Space};

use super::event::Event;
use super::told::Told;
use crate::cli::output::counted;
use crate::cli::render::affected::reasons;
use crate::setup::clients::Client;

/// With its first and last line, a reminder has ten at most.
const MOST_SECTIONS: usize = 8;
const LINE_CHARS: usize = 300;

pub struct Reminder {
    text: String,
    told: Told,
}

impl Reminder {
    /// Its text, once it is on record. One that could not be recorded would come at every turn.
    pub fn deliver(self) -> Result<String> {
        self.told.save().map(|()| self.text)
    }
}

/// It asks the wikis on this machine, since a hook cannot wait for a server.
pub fn reminder(app: &App, event: &Event, client: Client) -> Result<Option<Reminder>> {
    let since = event.began().map_or(Since::Head, Since::WorkFrom);
    let folders = app.settings.config.folders().map(|(name, _)| name.as_str());
    let (mut told, mut lines, mut base) =
        (Told::of_project(&app.settings.root)?, Vec::new(), String::new());
    for wiki in folders.chain([wikismith_rcs::NAME]) {
        let affected = match app.look_at("hook", wiki, |call| call.affected(since, &[], Space::TOP))
        {
            Ok(affected) => affected,
            // A project outside git, or without a commit, has no change to speak of.
            Err(error) if matches!(error.kind, ErrorKind::Unsupported | ErrorKind::NotFound) => {
                continue;
            }
            Err(error) => {
                tracing::warn!("the wiki {wiki} was not compared with the change: {error}");
                continue;
            }
        };
        for section in
            affected.sections.iter().filter(|section| section.is_likely && !section.is_edited)
        {
            let place = place(wiki, section);
            let keys = section
                .because
                .iter()
                .map(|reason| format!("{client:?} {} {place} {}", affected.base, reason.name));
            if keys.filter(|key| told.add(key)).count() > 0 {
                lines.push(one_line(
                    &format!("- {place}: {}", reasons(&section.because)),
                    LINE_CHARS,
                ));
            }
        }
        base = affected.base;
    }
    if lines.is_empty() {
        return Ok(None);
    }
    let head = format!(
        "The change to the code may have made {} of the docs untrue:",
        counted(lines.len(), "section")
    );
    let foot = format!(
        "Correct what is untrue, and leave what still holds. For all of them, call list_affected with since={base:.12}, or run `wikismith affected` with that as --since."
    );
    lines.truncate(MOST_SECTIONS);
    Ok(Some(Reminder { text: [head, lines.join("\n"), foot].join("\n"), told }))
}

fn place(wiki: &str, AffectedSection { holder, file, section, .. }: &AffectedSection) -> String {
    match holder {
        Holder::Page(id, _) => format!("wiki {wiki}, page {id}, section {section}"),
        Holder::Outside => {
            format!("file {}, section {section}", file.as_deref().unwrap_or_default())
        }
    }
}
