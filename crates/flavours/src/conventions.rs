//! What a flavour adds to a write: the shape of a new page, and the files that name pages.

use wikismith_markup::front_matter::{self, Metadata, Value};
use wikismith_markup::lines::line_ending;
use wikismith_markup::markdown;
use wikismith_wiki::{
    Attachments, Authoring, Error, ErrorKind, FileEdit, Layout, Navigation, NavigationRepairs,
    PageId, PageRef, Placement, Result, WriteContext, paths,
};

use crate::builder::{AttachmentPlace, Move, TitlePlace};
use crate::listing;
use crate::new_page::Neighbours;
use crate::project::own_children;
use crate::site::Site;

/// How deep into the rest of the project a move looks for Markdown that links to the pages.
const OUTSIDE_DEPTH: usize = 4;

fn with_title(text: &str, title: &str) -> Result<String> {
    front_matter::set(text, "title", Value::Text(title)).map_err(|cause| {
        let hint = "Edit the section (front matter) first.";
        Error::new(ErrorKind::UnsafeEdit, cause.to_string(), hint)
    })
}

impl Authoring for Site {
    fn new_page(&self, page: &PageRef, content: &str, _write: &dyn WriteContext) -> Result<String> {
        let syntax = self.syntax(page.id.as_str());
        let has_title = syntax.metadata(content).has("title");
        let has_heading = syntax.headings(content).first().is_some_and(|first| first.level == 1);
        let neighbours = Neighbours::of(self, paths::folder(page.id.as_str()));
        let (eol, body_start) = (line_ending(content), syntax.body_start(content));
        match (self.builder.title_place(), neighbours.front_matter_fence()) {
            (TitlePlace::FileName, _) => Ok(content.to_owned()),
            _ if has_title => Ok(content.to_owned()),
            (TitlePlace::FrontMatter, fence) | (TitlePlace::Either, fence @ Some(_)) => {
                let fence = fence.unwrap_or("---");
                let block = if front_matter::has_block(content) {
                    String::new()
                } else {
                    format!("{fence}{eol}{fence}{eol}{eol}")
                };
                with_title(&(block + content.trim_start_matches('\u{feff}')), &page.title)
            }
            _ if has_heading => Ok(content.to_owned()),
            _ => {
                let title = markdown::escape_heading(&page.title.replace(['\n', '\r'], " "), false);
                Ok(format!(
                    "{}# {title}{eol}{eol}{}",
                    &content[..body_start],
                    &content[body_start..]
                ))
            }
        }
    }

    fn retitle(&self, text: String, title: &str) -> Result<String> {
        let has_key = self.builder.title_place() != TitlePlace::FileName
            && Metadata::parse(&text).has("title");
        if has_key { with_title(&text, title) } else { Ok(text) }
    }

    fn title_notice(&self, moved: &PageRef, text: &str) -> Option<String> {
        let title = Layout::title(self, &moved.id, text);
        (title != moved.title).then(|| {
            format!("The page's title is {title:?}, from its first heading or its file's name.")
        })
    }
}

impl Attachments for Site {
    fn place(&self, _page: &PageId, page_path: &str, name: &str) -> Result<Placement> {
        match self.builder.attachment_place(&self.builder_path(page_path)) {
            None => Placement::beside(page_path, name),
            Some(AttachmentPlace::Folder(folder)) => {
                Placement::relative(&self.wiki_path(folder), name, page_path)
            }
            Some(AttachmentPlace::Served(folder)) => {
                Placement::in_folder(&self.wiki_path(folder), name, &format!("/{name}"))
            }
        }
    }
}

impl Navigation for Site {
    fn list_page(&self, listing: &str, page: &PageRef) -> String {
        let file = self.files_of(&page.id).into_iter().next().unwrap_or_default();
        listing::with_page(listing, &page.title, &self.builder_path(&file))
    }

    fn follow_moves(&self, moves: &[(String, String)]) -> NavigationRepairs {
        let as_builder = |path: &String| self.builder_path(path).into_owned();
        let moves: Vec<Move> =
            moves.iter().map(|(old, new)| (as_builder(old), as_builder(new))).collect();
        let mut edits = self.builder.navigation(&moves);
        edits.retain(|edit| edit.old != edit.new);
        let mut notices = Vec::new();
        for path in self.builder.unrepairable_files() {
            let edited = edits.iter().find(|edit| edit.path == path).map(|edit| edit.new.clone());
            let Some(text) = edited.or_else(|| self.project.read(&path)) else { continue };
            let mut names = moves.iter().flat_map(|(old, _)| self.builder.mentions(old));
            if let Some(name) = names.find(|name| mentions(&text, name)) {
                let file = self.project.in_project(&path).unwrap_or(path);
                notices
                    .push(format!("{file} still names {name:?}, and has to be changed by hand."));
            }
        }
        let edits =
            edits.into_iter().map(|edit| FileEdit { path: self.wiki_path(edit.path), ..edit });
        NavigationRepairs { edits: edits.collect(), notices }
    }

    fn outside_pages(&self) -> Vec<(String, String)> {
        let (files, mut found) = (&*self.project.files, Vec::new());
        let mut folders = Vec::from_iter(self.builder.is_linked_from_outside().then(String::new));
        while let Some(folder) = folders.pop().filter(|_| !self.folder.is_empty()) {
            for path in own_children(files, &folder).into_iter().filter(|path| *path != self.folder)
            {
                if self.is_page_file(&path) {
                    found.extend(
                        files.read(&path).map(|text| (paths::relative(&self.folder, &path), text)),
                    );
                } else if paths::extension(&path).is_empty()
                    && path.matches('/').count() < OUTSIDE_DEPTH
                {
                    folders.push(path);
                }
            }
        }
        found
    }
}

/// Whether `text` has `name` as a whole path, or as the start of one.
fn mentions(text: &str, name: &str) -> bool {
    let is_inner = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
    text.match_indices(name).any(|(at, _)| {
        let before = text[..at].strip_suffix('/').unwrap_or(&text[..at]);
        !before.ends_with(is_inner) && !text[at + name.len()..].starts_with(is_inner)
    })
}
