//! Making a page of a draft, together with its attachments.

use std::collections::HashMap;

use wikismith_markup::{Link, LinkRole, LinkStyle, Syntax};

use crate::attachment::{Placement, is_odd};
use crate::change::{Change, ChangeSet, FileChange, Note};
use crate::error::{Error, ErrorKind, Result};
use crate::incoming::{Incoming, Reference};
use crate::limits;
use crate::links::paths;
use crate::links::rules::{Destination, Spelling, Strictness};
use crate::names::{ChangeId, PageId, Space, Version};
use crate::page::{Page, PageRef};
use crate::text::digest;
use crate::wiki::Wiki;
use crate::write::{Mode, Notice};

pub struct Import<'a> {
    pub draft: &'a Incoming,
    pub page: &'a PageRef,
    /// For each page of the source, the id that it has or would get here.
    pub ids: &'a dyn Fn(&PageId) -> Result<PageId>,
    /// Whether a page that is there already is taken for an earlier copy, whose missing attachments
    /// are added. Otherwise it is an error.
    pub resumes: bool,
    pub is_dry_run: bool,
}

#[derive(Debug, Clone)]
pub struct Imported {
    pub is_new: bool,
    pub version: Option<Version>,
    pub change: Option<ChangeId>,
    pub attachments: Vec<String>,
    pub diff: String,
    pub notice: Notice,
}

impl Wiki {
    /// The syntax that a new page with this id gets.
    pub fn syntax_for(&self, id: &PageId) -> Result<Syntax> {
        let by_file = self.backend.catalog().map(|catalog| catalog.syntax_for(id, None));
        by_file.or_else(|_| self.backend.conventions.new_page_syntax())
    }

    /// The id that a page with this title has or would get. Call [`Wiki::refresh`] first.
    pub fn id_for_title(&self, title: &str, space: &Space) -> Result<PageId> {
        self.check_has_spaces(space)?;
        limits::check_title(title)?;
        self.backend.names.id_for_title(title.trim(), space)
    }

    /// The id that `name` spells, whether or not such a page exists.
    pub fn parse_id(&self, name: &str) -> Result<PageId> {
        self.backend.names.parse_id(name)
    }

    /// Starts an operation that names no page.
    pub fn refresh(&self) -> Result<()> {
        self.backend.store.refresh()
    }

    /// Never overwrites a page or a file.
    pub fn import(&self, import: &Import<'_>) -> Result<Imported> {
        let Import { draft, page, .. } = *import;
        let note = Note::new("import", None, || format!("Import \"{}\"", page.title));
        let done = self.write(Mode::of(import.is_dry_run, &note), None, || {
            let existing = self.read_if_there(&page.id)?;
            if existing.is_some() && !import.resumes {
                return Err(Error::already_exists(&page.id));
            }
            let (mut text, mut files) = (draft.text.clone(), Placed::default());
            for (mark, reference) in &draft.references {
                let destination = match reference {
                    Reference::File { name, bytes, is_shown } => {
                        let placed = files.place(self, &page.id, name, bytes)?;
                        if *is_shown { placed.picture_target } else { placed.link_target }
                    }
                    Reference::Page { id, heading } => {
                        let to = id.as_ref().map_or_else(|| Ok(page.id.clone()), import.ids)?;
                        self.link_destination(&page.id, &to, heading.as_deref())?
                    }
                };
                text = text.replace(mark, &destination);
            }
            let (mut changes, mut names) = (ChangeSet::default(), Vec::new());
            for (placed, new) in files.0.into_values() {
                let is_named = |page: &Page| {
                    page.text.contains(&placed.picture_target) || page.text.trim() == text.trim()
                };
                if let Some(new) = new.filter(|_| existing.as_ref().is_none_or(is_named)) {
                    let (path, new) = (placed.path, Some(new.to_vec()));
                    changes.push_file(FileChange::Write { path, old: None, new });
                }
                names.push(placed.name);
            }
            names.sort_unstable();
            if existing.is_none() {
                let mut text = self.backend.conventions.new_page(page, &text, self)?;
                if draft.is_converted {
                    text = self.with_title_shown(page, text);
                }
                changes.push(Change::Create { page: page.clone(), text });
                self.listed(page)?.into_iter().for_each(|listing| changes.push(listing));
            }
            Ok((changes, (existing.is_none(), names)))
        })?;
        let (version, diff) = (done.first_saved().version, done.changes.diff());
        let (is_new, attachments) = done.planned;
        Ok(Imported {
            is_new,
            version,
            change: done.change,
            attachments,
            diff,
            notice: done.notice,
        })
    }

    /// Where a page goes by its first heading, a document's first chapter must not pass for that.
    fn with_title_shown(&self, page: &PageRef, text: String) -> String {
        let Ok(catalog) = self.backend.catalog() else { return text };
        let has_title = |text: &str| catalog.entry_for(&page.id, None, text).title == page.title;
        let headed = format!("# {}\n\n{text}", Syntax::Markdown.escape(&page.title));
        if !has_title(&text) && has_title(&headed) { headed } else { text }
    }

    /// What a link in the page `from` has to hold to lead to `to`.
    fn link_destination(
        &self,
        from: &PageId,
        to: &PageId,
        heading: Option<&str>,
    ) -> Result<String> {
        let syntax = self.syntax_for(to)?;
        let anchor = heading.and_then(|text| syntax.anchor_for(text));
        let Ok(catalog) = self.backend.catalog() else {
            return Ok(self.backend.conventions.link_to(to, anchor.as_deref()));
        };
        let (rules, is_own) = (catalog.rules(), from == to);
        let [from, to] = [from, to].map(|id| catalog.entry_for(id, None, ""));
        let named = anchor.map(|id| wikismith_markup::Anchor {
            id,
            heading: heading.map(str::to_owned),
            section_start: None,
        });
        let name = named.and_then(|anchor| rules.anchor_names(&anchor).into_iter().next());
        let fragment = name.map_or(String::new(), |name| format!("#{}", paths::encode(&name)));
        if is_own && !fragment.is_empty() {
            return Ok(fragment);
        }
        // A spelling keeps the form of its link: wikis link to a page's name, and sites to its file.
        let forms =
            if rules.strictness() == Strictness::Notes { ["x", "x.md"] } else { ["x.md", "x"] };
        let link = |target: &str| {
            let (style, role, span) = (LinkStyle::Markdown, LinkRole::Link, 0..0);
            Link { style, role, target: target.to_owned(), target_span: span.clone(), span }
        };
        let spell =
            |form| rules.spellings(from.node(), &link(form), "", Destination::Page(to.node()));
        let found = forms.into_iter().flat_map(spell).find_map(|spelling| {
            let Spelling::Target(target) = spelling else { return None };
            let keys = rules.parse_link(from.node(), &link(&target))?.into_hashed().keys;
            keys.iter().any(|key| to.keys.contains(key)).then(|| target.replace(' ', "%20"))
        });
        let by_file = || paths::encode(&paths::relative(paths::folder(&from.path), &to.path));
        Ok(found.unwrap_or_else(by_file) + &fragment)
    }
}

/// The attachments of one import by their paths, each with its bytes unless the wiki has them.
#[derive(Default)]
struct Placed<'a>(HashMap<String, (Placement, Option<&'a [u8]>)>);

impl<'a> Placed<'a> {
    /// A file of the same name and bytes is used again. Beside another, ours gets a longer name.
    fn place(
        &mut self,
        wiki: &Wiki,
        page: &PageId,
        name: &str,
        bytes: &'a [u8],
    ) -> Result<Placement> {
        let name = name.trim().trim_start_matches('.').replace(is_odd, "-");
        let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, "bin"));
        let stem = &stem[..stem.floor_char_boundary(150)];
        for name in
            [format!("{stem}.{extension}"), format!("{stem}-{}.{extension}", &digest(bytes)[..8])]
        {
            let placed = wiki.place_attachment(page, &name)?;
            wiki.permissions.to_read(placed.path.as_id())?;
            let planned = self.0.get(placed.path.as_str()).and_then(|(_, planned)| *planned);
            let stored =
                if planned.is_none() { wiki.backend.store.read_file(&placed.path)? } else { None };
            if planned.or(stored.as_deref()).is_none_or(|there| there == bytes) {
                let new = stored.is_none().then_some(bytes);
                self.0.insert(placed.path.to_string(), (placed.clone(), new));
                return Ok(placed);
            }
        }
        let message = format!("Another attachment has the name {name:?}");
        Err(Error::new(ErrorKind::AlreadyExists, message, "Rename the file in the source."))
    }
}
