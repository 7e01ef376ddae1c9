//! Hits, pages and revisions.

use wikismith_tools::local::{LocalHit, Refreshed};
use wikismith_tools::pages::{Hit, Hits, PageList, Revisions};
use wikismith_wiki::{Revision, Substitution};

use super::readable::Readable;
use crate::cli::output::{BOLD, CYAN, YELLOW, counted, plain};

trait HitLines {
    fn lines(&self) -> String;
}

fn hit_lines(page: &str, section: &str, title: &str, snippet: &str) -> String {
    let [page, section, title, snippet] = [page, section, title, snippet].map(plain);
    format!("{BOLD}{page}{BOLD:#} {CYAN}#{section}{CYAN:#}  {title}\n    {snippet}\n")
}

impl HitLines for Hit {
    fn lines(&self) -> String {
        hit_lines(self.page_id.as_str(), &self.section, &self.title, &self.snippet)
    }
}

impl HitLines for LocalHit {
    fn lines(&self) -> String {
        hit_lines(&self.page.filename, &self.section, &self.page.frontmatter.title, &self.snippet)
    }
}

impl<H: HitLines> Readable for Hits<H> {
    fn text(&self, _wiki: &str) -> String {
        let instead = |found: &Substitution| {
            plain(format!(
                "No page has \"{}\"; matched instead: {}",
                found.word,
                found.matched.join(", ")
            )) + "\n"
        };
        let hits = match self.pages_searched {
            _ if !self.results.is_empty() => self.results.iter().map(H::lines).collect(),
            Some(count) => format!("No match in {}.\n", counted(count, "page")),
            None => "No match.\n".to_owned(),
        };
        hits + &self.substitutions.iter().map(instead).collect::<String>()
    }

    fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }

    fn next_cursor(&self) -> Option<&str> {
        Some(self.next_cursor.as_ref()?)
    }
}

impl Readable for PageList {
    fn text(&self, _wiki: &str) -> String {
        let line = |id, title| format!("{BOLD}{id}{BOLD:#}  {title}\n");
        self.pages.iter().map(|page| line(plain(&page.id), plain(&page.title))).collect()
    }

    fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }

    fn next_cursor(&self) -> Option<&str> {
        Some(self.next_cursor.as_ref()?)
    }
}

impl Readable for Revisions {
    fn text(&self, _wiki: &str) -> String {
        let line = |entry: &Revision| {
            let (id, date) = (plain(&entry.revision), entry.date.strftime("%F %T"));
            format!(
                "{YELLOW}{id}{YELLOW:#}  {date}  {}  {}\n",
                plain(&entry.author),
                plain(&entry.message)
            )
        };
        self.revisions.iter().map(line).collect()
    }

    fn next_cursor(&self) -> Option<&str> {
        Some(self.next_cursor.as_ref()?)
    }
}

impl Readable for Refreshed {
    fn text(&self, _wiki: &str) -> String {
        format!("index.md lists {}\n", counted(self.pages, "page"))
    }
}
