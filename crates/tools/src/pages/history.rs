//! `page_history`, and what only the command line does with history.

use std::io::Write;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_reply::Rows;
use wikismith_wiki::{Error, PageId, Result, Revision, Space, Wiki, read};

use crate::call::Call;
use crate::edit::PAGE_HELP;
use crate::operation::Operation;
use crate::paging::{Cursor, LIST_LIMIT, Paging, counting_from};
use crate::toolset::Effect;

/// List one page's revisions and git commits, newest first.
///
/// It goes across moves, and works for a deleted page too. Bounded by limit (30, at most 50) and
/// cursor.
#[derive(Debug, Default, Deserialize, JsonSchema, clap::Args)]
pub struct PageHistory {
    #[arg(value_name = "PAGE", help = PAGE_HELP)]
    pub page_id: String,
    #[serde(flatten)]
    #[command(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Serialize)]
pub struct Revisions {
    pub revisions: Rows<Revision>,
    pub page_id: PageId,
    pub notice: Option<String>,
    pub next_cursor: Option<Cursor>,
}

impl Operation for PageHistory {
    const NAME: &str = "page_history";
    const EFFECT: Effect = Effect::Reads;
    type Reply = Revisions;

    fn run(self, call: &Call<'_>) -> Result<Revisions> {
        let (skip, limit) = (self.paging.skip()?, call.limit(self.paging.limit, LIST_LIMIT)?);
        // One revision beyond the limit tells whether there are more.
        let (page_id, found, notice) = read::revisions_and_commits(
            call.wiki()?,
            &self.page_id,
            skip,
            limit.saturating_add(1),
        )?;
        let reply = Revisions {
            revisions: Rows::default(),
            page_id,
            notice: notice.text(),
            next_cursor: None,
        };
        let (revisions, next_cursor) = call.rows(found, limit, &reply, counting_from(skip));
        Ok(Revisions { revisions, next_cursor, ..reply })
    }
}

/// Writes each kept revision of one page, or of all, as a plain file below `folder`.
pub struct ExportHistory {
    pub page_id: Option<String>,
    pub folder: PathBuf,
}

#[derive(Debug, Serialize)]
pub struct Exported {
    pub folder: PathBuf,
    pub pages: usize,
    pub revisions: usize,
}

impl Operation for ExportHistory {
    const NAME: &str = "history --export";
    const EFFECT: Effect = Effect::Reads;
    type Reply = Exported;

    fn run(self, call: &Call<'_>) -> Result<Exported> {
        let wiki = call.wiki()?;
        let ids = match &self.page_id {
            Some(name) => vec![wiki.history().locate_without_git(name)?],
            None => {
                let mut pages = wiki.pages().list(Space::TOP)?;
                if wiki.capabilities().keeps_deleted {
                    pages.extend(wiki.pages().deleted(Space::TOP)?);
                }
                pages.into_iter().map(|page| page.id).collect()
            }
        };
        let revisions =
            ids.iter().map(|id| export(wiki, id, &self.folder)).sum::<Result<usize>>()?;
        Ok(Exported { folder: self.folder, pages: ids.len(), revisions })
    }
}

/// Returns the number of files. They end in `.txt`, so that no wiki takes them for pages.
fn export(wiki: &Wiki, id: &PageId, top: &Path) -> Result<usize> {
    let plain = |name: &str| {
        name.trim_start_matches('.')
            .replace(|c: char| c.is_control() || r#"<>:"\|?*"#.contains(c), "_")
    };
    let folder =
        id.as_str().split('/').fold(top.to_owned(), |folder, name| folder.join(plain(name)));
    let mut count = 0;
    for Revision { revision, .. } in wiki.history().revisions(id, 0, usize::MAX)? {
        let page = match wiki.history().revision(id, &revision) {
            // A deletion has no text, and the page may have been out of scope then.
            Err(error)
                if matches!(
                    error.kind,
                    wikismith_wiki::ErrorKind::NotFound | wikismith_wiki::ErrorKind::Forbidden
                ) =>
            {
                continue;
            }
            Ok((page, _)) if page.check_has_text().is_err() => continue,
            page => page?.0,
        };
        let path = folder.join(format!("{}.txt", plain(revision.as_str())));
        let mut options = std::fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = std::fs::create_dir_all(&folder)
            .and_then(|()| options.write(true).create(true).truncate(true).open(&path));
        let written = file.and_then(|mut file| file.write_all(page.text.as_bytes()));
        written.map_err(|cause| Error::io(format_args!("write {}", path.display()), &cause))?;
        count += 1;
    }
    Ok(count)
}

/// Gives a folder wiki the history that it had under the path `old`.
pub struct AdoptHistory {
    pub old: PathBuf,
}

impl Operation for AdoptHistory {
    const NAME: &str = "history --adopt";
    const EFFECT: Effect = Effect::Changes;
    type Reply = ();

    fn run(self, call: &Call<'_>) -> Result<()> {
        call.check_needs_no_approval()?;
        // The folder is gone, so only what is left of its path can be made canonical.
        let old = std::path::absolute(&self.old)
            .map_err(|cause| Error::io("find the current folder", &cause))?;
        let canonical = |above: &Path| {
            Some(above.canonicalize().ok()?.iter().chain(old.strip_prefix(above).ok()?).collect())
        };
        let old: PathBuf = old.ancestors().find_map(canonical).unwrap_or_else(|| old.clone());
        call.wikis.folders.adopt(call.wiki_name, &old)
    }
}
