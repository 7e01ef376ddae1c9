//! `index.md`, the generated list of all pages.

use std::fs::{self, OpenOptions};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use wikismith_folder::files::{if_found, open};
use wikismith_folder::{FileAccess, FolderStore};
use wikismith_markup::Syntax;
use wikismith_markup::markdown::escape;
use wikismith_wiki::{
    Catalog, Change, Deadline, Error, IndexedPage, PageId, Result, digest, paths,
};

use crate::front_matter::{category_of, timestamp};
use crate::names::{file_name, id_of_file};

const HEADING: &str = "# Wiki Index";
const FILE: &str = "index.md";
/// A page's line comes from its start.
const START_BYTES: usize = 8 << 10;

pub(crate) const HAND_WRITTEN: &str = "index.md was written by hand, so it is left alone and lists no new pages. \
    `wikismith refresh` replaces it with the generated one, and keeps a copy.";

/// A page's line in the index, after its category and its file, by which the lines sort. A large
/// wiki has many, so the three are one string with NUL between them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Line(Box<str>);

impl Line {
    fn of(page: &IndexedPage) -> Self {
        let (file, title, summary) =
            (file_name(page.id.as_str()), escape(&page.title), escape(&page.summary));
        let dash = if summary.is_empty() { "" } else { " — " };
        let text = ["- [", &title, "](", &paths::encode(&file), ")", dash, &summary, "\n"].concat();
        Self([category_of(page), &file, &text].join("\0").into())
    }

    fn part(&self, position: usize) -> &str {
        self.0.splitn(3, '\0').nth(position).unwrap_or_default()
    }

    fn category(&self) -> &str {
        self.part(0)
    }

    fn file(&self) -> &str {
        self.part(1)
    }

    fn text(&self) -> &str {
        self.part(2)
    }
}

/// The text of an index of `pages`, in a wiki that has `total`.
pub fn render_index(pages: &[Arc<IndexedPage>], total: usize) -> String {
    render(pages.iter().map(|page| Line::of(page)).collect(), total)
}

fn render(mut lines: Vec<Line>, total: usize) -> String {
    lines.sort_unstable();
    let now = timestamp(jiff::Timestamp::now());
    let mut text = format!("{HEADING}\n\n> {total} pages | Last updated: {now}\n");
    // So that a large index is never copied as it grows.
    text.reserve(lines.iter().map(|line| line.0.len()).sum());
    for category in lines.chunk_by(|a, b| a.category() == b.category()) {
        text.extend(["\n## ", &escape(category[0].category()), "\n\n"]);
        text.extend(category.iter().map(Line::text));
    }
    text
}

/// Whether a change shows in the index, as far as the start of its page tells.
pub(crate) fn changes_a_line(change: &Change) -> bool {
    let Change::Update { page, text } = change else { return true };
    let line = |text: &str| {
        let (metadata, survey) = (Syntax::Markdown.metadata(text), Syntax::Markdown.survey(text));
        (
            metadata.text("title").map(str::to_owned),
            metadata.word("category"),
            survey.title,
            survey.summary,
        )
    };
    let [old, new] = [&page.text, text].map(|text| &text[..text.floor_char_boundary(START_BYTES)]);
    old != new && line(old) != line(new)
}

fn is_count_line(line: &str) -> bool {
    let count = line.strip_prefix("> ").and_then(|rest| rest.split_once(" pages | Last updated: "));
    count.is_some_and(|(count, time)| count.parse::<usize>().is_ok() && !time.contains(' '))
}

/// Whether every line is one that we or RCS write. A merge may have put its markers among them.
fn is_generated(text: &str) -> bool {
    let mut lines = text.trim_start_matches('\u{feff}').lines().filter(|line| !line.is_empty());
    let is_ours = |line: &str| {
        is_count_line(line)
            || line.starts_with("- [") && line.contains("](")
            || ["## ", "<<<<<<< ", "||||||| ", "=======", ">>>>>>> "]
                .iter()
                .any(|start| line.starts_with(start))
    };
    lines.next().is_none_or(|first| {
        first == HEADING && text.lines().any(is_count_line) && lines.all(is_ours)
    })
}

/// What stands where the index belongs.
enum Existing {
    Nothing,
    Generated(String),
    HandWritten(Vec<u8>),
    Link,
}

fn find(path: &Path) -> io::Result<Existing> {
    if path.is_symlink() {
        return Ok(Existing::Link);
    }
    let Some(mut file) = if_found(open(path, OpenOptions::new().read(true)))? else {
        return Ok(Existing::Nothing);
    };
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(match String::from_utf8(bytes) {
        Ok(text) if is_generated(&text) => Existing::Generated(text),
        Ok(text) => Existing::HandWritten(text.into_bytes()),
        Err(other) => Existing::HandWritten(other.into_bytes()),
    })
}

pub(crate) fn is_hand_written(store: &FolderStore) -> bool {
    matches!(find(&store.path().join(FILE)), Ok(Existing::HandWritten(_) | Existing::Link))
}

/// What to do with an `index.md` that is not generated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum HandWritten {
    Leave,
    /// A copy is kept in the state folder.
    Replace,
}

/// Brings `index.md` up to date. Returns the number of pages.
pub(crate) fn write(
    store: &FolderStore,
    catalog: &Catalog,
    hand_written: HandWritten,
) -> Result<usize> {
    // The pages are listed under the lock, so an older list never replaces a newer one.
    let lock = store.state().lock("index", &Deadline::after(store.options().lock_wait))?;
    let mut lines: Vec<_> = catalog.pages()?.scan().map(|page| Line::of(&page)).collect();
    lines
        .retain(|line| !PageId::new(id_of_file(line.file())).is_ok_and(|id| store.is_private(&id)));
    let count = lines.len();
    let (text, path) = (render(lines, count), store.path().join(FILE));
    let write = || {
        match find(&path)? {
            // A new time alone would only make git see a change.
            Existing::Generated(old) if without_time(&old).eq(without_time(&text)) => return Ok(()),
            Existing::Nothing | Existing::Generated(_) => {}
            _ if hand_written == HandWritten::Leave => return Ok(()),
            Existing::Link => fs::remove_file(&path)?,
            Existing::HandWritten(bytes) => {
                let copy = store.state().path.join(format!("replaced-index-{}.md", digest(&bytes)));
                lock.stage(&bytes, FileAccess::LikeFile(&path))?.rename_to(&copy)?;
                tracing::warn!("the index.md that was written by hand is now {}", copy.display());
            }
        }
        lock.stage(text.as_bytes(), FileAccess::LikeFile(&path))?.rename_to(&path)
    };
    write().map(|()| count).map_err(|cause| Error::io("write index.md", &cause))
}

fn without_time(index: &str) -> impl Iterator<Item = &str> {
    index
        .lines()
        .map(|line| if is_count_line(line) { line.split('|').next().unwrap_or(line) } else { line })
}
