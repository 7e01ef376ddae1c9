//! `list_affected`.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_reply::Rows;
use wikismith_wiki::paths::with_slashes;
use wikismith_wiki::read::{Affected, AffectedSection, Holder, Question};
use wikismith_wiki::{Access, PageId, Reason, Result, SectionVersion, Since, Space, limits, read};

use super::space::Within;
use crate::call::Call;
use crate::operation::Operation;
use crate::paging::{Cursor, Paging, SEARCH_LIMIT, counting_from};
use crate::read::around;
use crate::toolset::Effect;

/// How many sections outside the wiki a reply within a budget names.
const MOST_OUTSIDE: usize = 10;

/// After changing code: list the sections that the git diff may have made untrue. Check the likely
/// ones; edit as after grep_pages.
///
/// The best come first. Each section_version permits replace_text and append. Bounded by limit (10,
/// at most 50) and cursor.
#[derive(Debug, Default, Deserialize, JsonSchema, clap::Args)]
pub struct ListAffected {
    /// A git revision, such as origin/main. Default: HEAD
    #[schemars(title = "Git revision; default HEAD")]
    #[arg(long, value_name = "REVISION")]
    pub since: Option<String>,
    /// Only the changes to these files, folders or globs
    #[serde(default)]
    pub paths: Vec<String>,
    #[serde(flatten)]
    #[command(flatten)]
    pub within: Within,
    #[serde(flatten)]
    #[command(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Default, Serialize)]
pub struct AffectedList {
    pub sections: Rows<AffectedRow>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outside: Vec<OutsideRow>,
    pub files_changed: usize,
    /// How many sections are likely and not edited, on all pages of the list and outside.
    pub unedited: usize,
    pub notice: Option<String>,
    pub next_cursor: Option<Cursor>,
}

#[derive(Debug, Serialize)]
pub struct AffectedRow {
    pub page_id: PageId,
    pub section: String,
    pub line: usize,
    pub likely: bool,
    pub because: Vec<Reason>,
    /// The line that has the first of those names.
    pub text: Option<String>,
    pub edited: bool,
    pub section_version: SectionVersion,
    /// The page's file, where it has one on this machine.
    #[serde(skip)]
    pub path: Option<PathBuf>,
}

#[derive(Debug, Serialize)]
pub struct OutsideRow {
    pub file: String,
    pub section: String,
    pub line: usize,
    pub because: Vec<Reason>,
    #[serde(skip)]
    pub path: PathBuf,
}

impl Call<'_> {
    /// The sections of the call's wiki that a change bears on.
    pub fn affected(&self, since: Since<'_>, paths: &[String], space: &Space) -> Result<Affected> {
        let everything = Access::default().with_tops(self.wikis.tops(|| self.project()));
        let is_in_a_wiki = |file: &Path| everything.sees_in_owner(&with_slashes(file)).is_some();
        read::affected(self.wiki()?, &Question { since, paths, space, is_in_a_wiki: &is_in_a_wiki })
    }
}

impl Operation for ListAffected {
    const NAME: &str = "list_affected";
    const EFFECT: Effect = Effect::Reads;
    type Reply = AffectedList;

    fn run(self, call: &Call<'_>) -> Result<AffectedList> {
        let (skip, limit) = (self.paging.skip()?, call.limit(self.paging.limit, SEARCH_LIMIT)?);
        let revision = self.since.as_deref().map(str::trim).filter(|since| !since.is_empty());
        limits::check_chars("revision", revision.unwrap_or_default(), limits::TITLE_CHARS)?;
        let Affected { sections, files_changed, mut notice, root, .. } = call.affected(
            revision.map_or(Since::Head, Since::Revision),
            &self.paths,
            &self.within.space()?,
        )?;
        let unedited =
            sections.iter().filter(|section| section.is_likely && !section.is_edited).count();
        let (sections, mut outside) = rows(sections, &root);
        let is_paged = call.client.budget.is_paged;
        if is_paged && outside.len() > MOST_OUTSIDE {
            notice.add(format!(
                "`outside` has the first {MOST_OUTSIDE} of {}. Edit those, and ask again.",
                outside.len()
            ));
            outside.truncate(MOST_OUTSIDE);
        }
        outside.retain(|_| skip == 0);
        let advice = match (files_changed == 0 && sections.is_empty(), &self.paths[..], revision) {
            (true, [_, ..], _) => Some("No changed code is among `paths`."),
            (true, [], None) => Some(
                "No code differs from HEAD. For committed work, name an earlier revision in `since`.",
            ),
            _ => None,
        };
        notice.extend(no_pages(call)?.into_iter().chain(advice.map(str::to_owned)));
        // A person at a terminal gets all that are likely.
        let likely = sections
            .iter()
            .filter(|row| row.likely && !is_paged && self.paging.limit.is_none())
            .count();
        let reply = AffectedList {
            outside,
            files_changed,
            unedited,
            notice: notice.text(),
            ..AffectedList::default()
        };
        let (sections, next_cursor) = call.rows(
            sections.into_iter().skip(skip),
            limit.max(likely),
            &reply,
            counting_from(skip),
        );
        Ok(AffectedList { sections, next_cursor, ..reply })
    }
}

/// An empty answer must not pass for a clean one.
fn no_pages(call: &Call<'_>) -> Result<Option<String>> {
    let wiki = call.wiki()?;
    let why = || call.docs_notice(wiki).unwrap_or_else(|| "The wiki has no page.".to_owned());
    Ok(wiki.pages().are_none().then(why))
}

/// A section outside the wiki is named until it has been edited.
fn rows(sections: Vec<AffectedSection>, root: &Path) -> (Vec<AffectedRow>, Vec<OutsideRow>) {
    let (mut own, mut outside) = (Vec::new(), Vec::new());
    for AffectedSection { holder, file, section, line, is_likely, is_edited, because, quote } in
        sections
    {
        match (holder, file) {
            (Holder::Page(page_id, section_version), file) => own.push(AffectedRow {
                page_id,
                section,
                line,
                likely: is_likely,
                because,
                text: quote
                    .filter(|_| is_likely && !is_edited)
                    .map(|(line, found)| around(&line, found)),
                edited: is_edited,
                section_version,
                path: file.map(|file| root.join(file)),
            }),
            (Holder::Outside, Some(file)) if !is_edited => {
                outside.push(OutsideRow { path: root.join(&file), file, section, line, because });
            }
            (Holder::Outside, _) => {}
        }
    }
    (own, outside)
}
