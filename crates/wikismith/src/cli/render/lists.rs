//! Hits, pages and revisions.

use wikismith_tools::local::{LocalHit, Refreshed};
use wikismith_tools::pages::{Hit, Hits, PageList, Revisions};
use wikismith_wiki::{Revision, StaleSource, Substitution};

use super::readable::{Readable, Rendered};
use crate::cli::output::{BOLD, CYAN, YELLOW, counted, plain};

trait HitLines {
    fn lines(&self) -> String;
}

fn hit_lines(
    page: &str,
    section: &str,
    title: &str,
    snippet: &str,
    stale: &[StaleSource],
) -> String {
    let [page, section, title, snippet] = [page, section, title, snippet].map(plain);
    let warning = (!stale.is_empty()).then(|| {
        format!(
            "    {YELLOW}may be out of date{YELLOW:#}: {}\n",
            plain(StaleSource::describe(stale))
        )
    });
    format!(
        "{BOLD}{page}{BOLD:#} {CYAN}#{section}{CYAN:#}  {title}\n    {snippet}\n{}",
        warning.unwrap_or_default()
    )
}

impl HitLines for Hit {
    fn lines(&self) -> String {
        hit_lines(
            self.page_id.as_str(),
            &self.section,
            &self.title,
            &self.snippet,
            &self.stale_sources,
        )
    }
}

impl HitLines for LocalHit {
    fn lines(&self) -> String {
        hit_lines(
            &self.page.filename,
            &self.section,
            &self.page.frontmatter.title,
            &self.snippet,
            &self.stale_sources,
        )
    }
}

impl<H: HitLines> Readable for Hits<H> {
    fn render(&self, _wiki: &str) -> Rendered<'_> {
        let instead = |Substitution { word, matched }: &Substitution| {
            plain(format!("No page has \"{word}\"; matched instead: {}", matched.join(", "))) + "\n"
        };
        let hits = match self.pages_searched {
            _ if !self.results.is_empty() => self.results.iter().map(H::lines).collect(),
            Some(count) => format!("No match in {}.\n", counted(count, "page")),
            None => "No match.\n".to_owned(),
        };
        Rendered {
            notice: self.notice.as_deref(),
            next_cursor: self.next_cursor.as_deref(),
            ..Rendered::of(hits + &self.substitutions.iter().map(instead).collect::<String>())
        }
    }
}

impl Readable for PageList {
    fn render(&self, _wiki: &str) -> Rendered<'_> {
        let line = |id, title| format!("{BOLD}{id}{BOLD:#}  {title}\n");
        let lines = self.pages.iter().map(|row| line(plain(&row.page.id), plain(&row.page.title)));
        Rendered {
            notice: self.notice.as_deref(),
            next_cursor: self.next_cursor.as_deref(),
            ..Rendered::of(lines.collect())
        }
    }
}

impl Readable for Revisions {
    fn render(&self, _wiki: &str) -> Rendered<'_> {
        let line = |entry: &Revision| {
            let (id, date) = (plain(&entry.revision), entry.date.strftime("%F %T"));
            let (author, message) = (plain(&entry.author), plain(&entry.message));
            format!("{YELLOW}{id}{YELLOW:#}  {date}  {author}  {message}\n")
        };
        let text = self.revisions.iter().map(line).collect();
        Rendered {
            notice: self.notice.as_deref(),
            next_cursor: self.next_cursor.as_deref(),
            ..Rendered::of(text)
        }
    }
}

impl Readable for Refreshed {
    fn render(&self, _wiki: &str) -> Rendered<'_> {
        Rendered::of(format!("index.md lists {}\n", counted(self.pages, "page")))
    }
}
