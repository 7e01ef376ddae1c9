//! What a flavour adds to a write: the shape of a new page, its title, and the place of its files.

use wikismith_markup::front_matter::{self, Metadata, Value};
use wikismith_markup::lines::line_ending;
use wikismith_markup::{Outline, Syntax};
use wikismith_wiki::{
    Attachments, Authoring, Error, ErrorKind, Layout, Page, PageId, PageRef, Placement, Result,
    WriteContext, paths,
};

use crate::builder::{AttachmentPlace, TitlePlace};
use crate::new_page::Neighbours;
use crate::site::Site;

fn with_title(text: &str, title: &str) -> Result<String> {
    with_value(text, "title", Value::Text(title))
}

fn with_value(text: &str, key: &str, value: Value<'_>) -> Result<String> {
    front_matter::set(text, key, value).map_err(|cause| {
        let hint = "Edit the section (front matter) first.";
        Error::new(ErrorKind::UnsafeEdit, cause.to_string(), hint)
    })
}

/// A page of reStructuredText that starts with its title.
fn with_rst_title(page: &PageRef, content: &str) -> Result<String> {
    let (syntax, eol) = (Syntax::Rst, line_ending(content));
    let outline = Outline::parse(content, syntax);
    let is_markdown = |line: &str| {
        line.starts_with("```") && line.trim_end() != "`".repeat(line.trim_end().len())
            || line.starts_with("## ")
    };
    if content.lines().any(is_markdown) && outline.ids().count() == 1 {
        let message = format!(
            "{} would be a page of reStructuredText, and the text looks like Markdown",
            page.id
        );
        return Err(Error::invalid(
            message,
            "Write it in reStructuredText, as the pages beside it are.",
        ));
    }
    let title = page.title.replace(['\n', '\r'], " ");
    Ok(wikismith_markup::rst::with_title(content, &title).replace("\r\n", "\n").replace('\n', eol))
}

impl Site {
    fn titled(&self, page: &PageRef, content: &str) -> Result<String> {
        let syntax = self.syntax(&self.new_file(&page.id));
        match syntax {
            Syntax::Rst => return with_rst_title(page, content),
            Syntax::Other => return Ok(content.to_owned()),
            _ => {}
        }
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
                let title = syntax.escape_heading(&page.title.replace(['\n', '\r'], " "));
                Ok(format!(
                    "{}# {title}{eol}{eol}{}",
                    &content[..body_start],
                    &content[body_start..]
                ))
            }
        }
    }
}

impl Authoring for Site {
    fn new_page(&self, page: &PageRef, content: &str, _write: &dyn WriteContext) -> Result<String> {
        let mut text = self.titled(page, content)?;
        for key in self.builder.shared_keys() {
            let usual = Neighbours::of(self, paths::folder(page.id.as_str())).usual_value(key);
            if let Some(value) = usual.filter(|_| !Metadata::parse(&text).has(key)) {
                text = with_value(&text, key, Value::Text(&value))?;
            }
        }
        Ok(text)
    }

    fn file_for_new(&self, id: &PageId) -> Option<String> {
        self.builder.root_page().map(|_| self.new_file(id))
    }

    fn retitle(&self, text: String, title: &str) -> Result<String> {
        let has_key = self.builder.title_place() != TitlePlace::FileName
            && Metadata::parse(&text).has("title");
        if has_key { with_title(&text, title) } else { Ok(text) }
    }

    fn shows_heading_as_title(&self, text: &str) -> bool {
        match self.builder.title_place() {
            TitlePlace::FileName => false,
            TitlePlace::FrontMatter => !Metadata::parse(text).has("title"),
            TitlePlace::Heading | TitlePlace::Either => true,
        }
    }

    /// A page of another syntax keeps that.
    fn id_when_moved(&self, old: &PageId, wanted: PageId) -> Result<PageId> {
        let is_foreign = self.is_page_file(old.as_str()) && !self.is_own_page(old.as_str());
        if !is_foreign || self.is_page_file(wanted.as_str()) {
            return Ok(wanted);
        }
        Ok(PageId::new(format!("{wanted}.{}", paths::extension(old.as_str())))?)
    }

    /// A folder's index and a translation keep their names, and a bundle has its folder renamed.
    fn id_when_retitled(&self, path: &str, by_title: &PageId) -> Option<PageId> {
        let (own, languages) = (self.builder_path(path), self.builder.languages());
        // A page keeps its syntax, and a post its date.
        let (prefix, name) = (self.builder.name_prefix(&own), paths::name(by_title.as_str()));
        let ending =
            if self.is_own_page(path) { "" } else { &path[paths::without_extension(path).len()..] };
        if !prefix.is_empty() || !ending.is_empty() {
            return PageId::new(paths::join(
                paths::folder(by_title.as_str()),
                &format!("{prefix}{name}{ending}"),
            ))
            .ok();
        }
        let located = languages.and_then(|all| all.locate(&own));
        let is_translation = languages
            .zip(located.as_ref())
            .is_some_and(|(all, page)| !all.is_default(page.language));
        let (plain, language) =
            languages.map_or((path.to_owned(), None), |all| all.split_suffix(path));
        let name = paths::without_extension(paths::name(&plain));
        let suffix = language.map(|language| format!(".{}", language.code)).unwrap_or_default();
        let is_bundle = name == "index" && self.builder.is_bundle(paths::folder(&own));
        let is_index = ["index", "_index", "README"].contains(&name)
            && self.builder.title_place() != TitlePlace::FileName;
        let folder = paths::folder(path);
        let stays = paths::folder(by_title.as_str())
            == if is_bundle { paths::folder(folder) } else { folder };
        if stays && (is_translation || is_index && !is_bundle) {
            self.page_of(path)
        } else if is_bundle {
            PageId::new(format!("{by_title}/index{suffix}")).ok()
        } else {
            language.and_then(|_| {
                PageId::new(format!("{}{suffix}", by_title.as_str().trim_end_matches(&suffix))).ok()
            })
        }
    }

    /// Text of a translation stays in its language.
    fn id_when_extracted(&self, path: &str, by_title: PageId) -> Result<PageId> {
        match self.builder.languages().and_then(|all| all.split_suffix(path).1) {
            Some(language) => Ok(PageId::new(format!("{by_title}.{}", language.code))?),
            None => Ok(by_title),
        }
    }

    fn with_redirects_kept(&self, paths: [&str; 2], text: &str) -> Result<Option<String>> {
        let metadata = Metadata::parse(text);
        let [old, new] =
            paths.map(|path| self.builder.aliases(&self.builder_path(path), &metadata));
        (old != new)
            .then(|| with_value(text, self.builder.alias_key(), Value::List(&old)))
            .transpose()
    }

    fn with_redirects_of(&self, merged: &Page, text: &str) -> Result<Option<String>> {
        let path = merged.file.as_ref().map_or("", |file| file.path.as_str());
        let brought =
            self.builder.aliases(&self.builder_path(path), &Metadata::parse(&merged.text));
        let mut aliases = Metadata::parse(text).list(self.builder.alias_key()).to_vec();
        let count = aliases.len();
        for alias in brought {
            aliases.extend((!aliases.contains(&alias)).then_some(alias));
        }
        (aliases.len() > count)
            .then(|| with_value(text, self.builder.alias_key(), Value::List(&aliases)))
            .transpose()
    }

    fn title_notice(&self, moved: &PageRef, text: &str) -> Option<String> {
        let title = Layout::title(self, &moved.id, &self.new_file(&moved.id), text);
        (title != moved.title).then(|| {
            format!("The page's title is {title:?}, from its first heading or its file's name.")
        })
    }
}

impl Attachments for Site {
    fn place(&self, _page: &PageId, page_path: &str, name: &str) -> Result<Placement> {
        let placed = match self.builder.attachment_place(&self.builder_path(page_path), name) {
            None => Placement::beside(page_path, name),
            Some(AttachmentPlace::Folder(folder)) => {
                Placement::relative(&self.wiki_path(folder), name, page_path)
            }
            Some(AttachmentPlace::Served { folder, before, after }) => {
                let encoded = paths::encode(name).replace('\'', "%27");
                Placement::with_target(
                    &self.wiki_path(folder),
                    name,
                    [&before, &encoded, after].concat(),
                )
            }
        }?;
        if self.syntax(page_path) != Syntax::Rst {
            return Ok(placed);
        }
        let way = paths::decode(&placed.link_target);
        let markup = if wikismith_wiki::is_picture(name) {
            format!(".. image:: {way}")
        } else {
            format!(":download:`{name} <{way}>`")
        };
        Ok(Placement { markup, picture_target: way, ..placed })
    }
}
