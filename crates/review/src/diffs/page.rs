//! The diff of one page or file.

use std::ops::Range;

use wikismith_markup::Syntax;
use wikismith_markup::lines::with_line_ending;
use wikismith_markup::render::Extent;
use wikismith_markup::section_diff::{Name, Part, SectionDiff, section_diffs};
use wikismith_markup::word_diff::Line;
use wikismith_wiki::{Comparison, PageId, PageOrFile, Result, Wiki, is_picture};

use super::fate::Fate;
use super::pictures::{Picture, Pictures};
use crate::render::{Age, Renderer};
use crate::url::Url;
use crate::visit::Visit;
use crate::words::counted;

/// Each takes a parse of the whole page, so further ones are shown as lines.
const SECTIONS_RENDERED: usize = 20;

pub struct PageDiff {
    /// Its position in the whole diff.
    pub at: usize,
    pub name: PageOrFile,
    /// That of the page as it is now.
    pub url: Option<Url>,
    pub fate: Fate,
    /// What there is to say in place of lines.
    pub remark: Option<String>,
    pub pictures: Vec<Picture>,
    pub sections: Vec<Section>,
    /// The address that shows it the other way, as lines or rendered, and the name of that way.
    pub other_way: Option<(Url, &'static str)>,
    /// Whether more of its lines follow.
    pub is_cut: bool,
}

pub struct Section {
    pub title: String,
    pub hunks: Vec<Vec<Line>>,
    /// Its HTML before and after, which is shown in place of its lines.
    pub rendered: Option<[Option<String>; 2]>,
}

impl PageDiff {
    pub fn bytes(&self) -> usize {
        let lines = self.sections.iter().flat_map(|section| &section.hunks).flatten();
        lines.flat_map(|line| &line.parts).map(|(_, text)| text.len()).sum()
    }

    pub fn line_count(&self) -> usize {
        self.sections.iter().flat_map(|section| &section.hunks).map(Vec::len).sum()
    }
}

/// Makes the diffs of one view.
pub struct PageDiffer<'a> {
    visit: &'a Visit,
    wiki: Option<&'a Wiki>,
    pictures: Pictures<'a>,
}

impl<'a> PageDiffer<'a> {
    pub fn new(visit: &'a Visit, wiki: Option<&'a Wiki>) -> Self {
        Self { visit, wiki, pictures: Pictures::new(visit) }
    }

    /// `here` is the address of the view, and `lines` are those of the diff that it has room for.
    pub fn page_diff(
        &mut self,
        here: &Url,
        at: usize,
        one: &Comparison<'_>,
        lines: Range<usize>,
    ) -> Result<PageDiff> {
        let mut diff = PageDiff {
            at,
            name: one.name.clone(),
            url: None,
            fate: Fate::of(one),
            remark: None,
            pictures: Vec::new(),
            sections: Vec::new(),
            other_way: None,
            is_cut: false,
        };
        let texts =
            [&one.old, &one.new].map(|bytes| str::from_utf8(bytes.as_deref().unwrap_or_default()));
        let (page, mut syntax) = (self.page_of(one), Syntax::Other);
        if let Some((wiki, id)) = page {
            // A page that is gone, or that cannot be read now, is only not linked to.
            let now = wiki.read_if_there(id).ok().flatten();
            syntax = now
                .as_ref()
                .map_or_else(|| wiki.syntax_for(id).unwrap_or(Syntax::Other), |page| page.syntax);
            diff.url = now
                .filter(|_| diff.fate != Fate::Deleted)
                .map(|_| self.visit.url("page").with("id", id));
        } else if matches!(&one.name, PageOrFile::File(path) if is_picture(path.as_str())) {
            diff.pictures = self.pictures.of_file(one);
        }
        let [Ok(old), Ok(new)] = texts else {
            let bytes = one.new.as_ref().or(one.old.as_ref()).map_or(0, |bytes| bytes.len());
            return Ok(PageDiff {
                remark: Some(format!("A file of {}.", counted(bytes, "byte"))),
                ..diff
            });
        };
        diff.remark = remark(&diff.fate, old, new).map(str::to_owned);
        if diff.remark.is_some() {
            return Ok(diff);
        }
        let mut sections = section_diffs(old, new, syntax);
        diff.is_cut = keep_lines(&mut sections, lines);
        let mut rendered = Vec::new();
        if let Some((wiki, id)) = page.filter(|_| syntax.can_be_rendered()) {
            diff.pictures = self.pictures.of_page(wiki, id, syntax, [old, new])?;
            diff.other_way = Some((here.with("rendered", at), "Rendered"));
            if self.visit.paging.rendered == Some(at) {
                diff.other_way = Some((here.clone(), "Lines"));
                rendered = self.rendered(wiki, one, syntax, [old, new], &sections)?;
            }
        }
        let mut rendered = rendered.into_iter();
        let section = |one: SectionDiff| Section {
            title: if syntax == Syntax::Other { String::new() } else { title(&one) },
            rendered: rendered.next().flatten(),
            hunks: one.hunks,
        };
        Ok(PageDiff { sections: sections.into_iter().map(section).collect(), ..diff })
    }

    fn page_of<'c>(&self, one: &'c Comparison<'_>) -> Option<(&'a Wiki, &'c PageId)> {
        if let PageOrFile::Page(id) = &one.name { self.wiki.zip(Some(id)) } else { None }
    }

    /// For each section, its HTML before and after. Readers do not see front matter, so that has none.
    fn rendered(
        &self,
        wiki: &Wiki,
        one: &Comparison<'_>,
        syntax: Syntax,
        [old, new]: [&str; 2],
        sections: &[SectionDiff],
    ) -> Result<Vec<Option<[Option<String>; 2]>>> {
        let renderer = Renderer::new(self.visit, wiki);
        let document = |name: &PageOrFile, text| {
            renderer.document(&PageId::new(name.as_ref())?, syntax, text, Age::Other)
        };
        let (old, new) = (
            document(one.moved_from.as_ref().unwrap_or(&one.name), old)?,
            document(&one.name, new)?,
        );
        let both = |section: &SectionDiff| {
            let is_seen = section.new.as_ref().is_none_or(|part| part.name != Name::FrontMatter);
            is_seen.then(|| {
                [(&old, &section.old), (&new, &section.new)].map(|(document, part)| {
                    let span =
                        part.as_ref().map(|part| part.span.clone()).filter(|span| !span.is_empty());
                    span.map(|span| document.html(Extent::Part(span)))
                })
            })
        };
        Ok(sections.iter().take(SECTIONS_RENDERED).map(both).collect())
    }
}

/// What to say where lines would show nothing.
fn remark(fate: &Fate, old: &str, new: &str) -> Option<&'static str> {
    let plain =
        |text: &str| with_line_ending(text.trim_start_matches('\u{feff}'), "\n").into_owned();
    Some(match fate {
        _ if plain(old) != plain(new) => return None,
        _ if old != new => "Only its line endings or its byte order mark differ.",
        Fate::MovedFrom(_) => "Only its place has changed.",
        Fate::New | Fate::Deleted => "It is empty.",
        Fate::Edited => "Its text is the same.",
    })
}

/// Keeps only the lines at these positions. Returns whether more follow.
fn keep_lines(sections: &mut Vec<SectionDiff>, kept: Range<usize>) -> bool {
    let mut count = 0;
    sections.retain_mut(|section| {
        section.hunks.retain_mut(|hunk| {
            hunk.retain(|_| {
                count += 1;
                kept.contains(&(count - 1))
            });
            !hunk.is_empty()
        });
        !section.hunks.is_empty()
    });
    count > kept.end
}

fn title(section: &SectionDiff) -> String {
    let name = |part: &Part| match &part.name {
        Name::FrontMatter => "Front matter".to_owned(),
        Name::Top => "Top of the page".to_owned(),
        Name::Heading { text, .. } if text.is_empty() => "A section without a title".to_owned(),
        Name::Heading { text, .. } => text.clone(),
    };
    match [&section.old, &section.new].map(|part| part.as_ref().map(name)) {
        [Some(old), Some(new)] if old != new => format!("{old} → {new}"),
        [old, new] => new.or(old).unwrap_or_default(),
    }
}
