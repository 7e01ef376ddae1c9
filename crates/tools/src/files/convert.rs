//! A file, or another wiki's page, as a text in the syntax of the wiki that it goes to.

use std::path::{Path, PathBuf};

use wikismith_convert::{Conversion, Format, Surroundings};
use wikismith_markup::markdown::{Extension, as_mdx};
use wikismith_markup::{LinkRole, LinkStyle, Splice, Syntax, splice};
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{Base64, Incoming, Page, Reference, Result, Wiki, decode, limits, read};

use super::disk;
use crate::call::Call;

/// A file that has been read, and whose title is known.
pub(super) struct Document<'a> {
    pub title: String,
    beside: Beside<'a>,
    bytes: Vec<u8>,
    /// Markdown needs none, unless it goes into a wiki of another syntax.
    conversion: Option<Conversion>,
}

impl<'a> Document<'a> {
    pub fn read(call: &'a Call<'a>, file: &str, title: Option<&str>) -> Result<Self> {
        let path = disk::path_of(call, file)?;
        let (bytes, format) = (disk::read(call, &path)?, Format::of_file(file)?);
        let conversion =
            (format != Format::Markdown).then(|| Conversion::read(format, &bytes)).transpose()?;
        let own = match &conversion {
            Some(conversion) => conversion.title(),
            None => {
                let text = decode(file, bytes.clone())?;
                let in_front = Syntax::Markdown.metadata(&text).text("title").map(str::to_owned);
                in_front.or_else(|| Syntax::Markdown.title(&text))
            }
        };
        let by_name = || path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let title = title.map(str::to_owned).or(own).unwrap_or_else(by_name).trim().to_owned();
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        Ok(Self { title, beside: Beside { call, folder }, bytes, conversion })
    }

    pub fn incoming(self, syntax: Syntax) -> Result<Incoming> {
        let mut incoming = Incoming::new(&self.title, &self.bytes);
        if let Some(conversion) = self.conversion {
            return conversion.write(incoming, syntax, &self.beside);
        }
        let text = decode(&self.title, self.bytes)?;
        let mut marks = Vec::new();
        for link in Syntax::Markdown.survey(&text).links {
            let href = Href::parse(&link.target).filter(|href| !href.path.is_empty());
            let Some(href) = href.filter(|_| link.style != LinkStyle::Wiki) else { continue };
            match self.beside.find(&href, link.role == LinkRole::Embed) {
                Ok(Some(file)) => {
                    marks.push(Splice { span: link.target_span, text: incoming.mark(file) })
                }
                Ok(None) => incoming.warn(format!("The link {:?} is left as it is.", link.target)),
                Err(error) => {
                    incoming.warn(format!("{error}, so the link to it is left as it is."))
                }
            }
            limits::check_incoming(incoming.file_bytes())?;
        }
        marks.sort_by_key(|mark| mark.span.start);
        let incoming = fitted(incoming.with_text(splice(&text, &marks)), Syntax::Markdown, syntax);
        converted(incoming, Format::Markdown, syntax, &Nothing)
    }
}

pub(super) fn incoming_page(
    source: &Wiki,
    page: &Page,
    title: &str,
    syntax: Syntax,
) -> Result<Incoming> {
    let format = Format::of_page(page.syntax, &page.syntax_name)?;
    let mut incoming = read::export(source, page)?;
    title.clone_into(&mut incoming.title);
    match format {
        Format::Wikitext => converted(incoming, format, syntax, &PagesOf(source)),
        _ => converted(fitted(incoming, page.syntax, syntax), format, syntax, &Nothing),
    }
}

/// Not all Markdown is valid MDX.
fn fitted(incoming: Incoming, from: Syntax, to: Syntax) -> Incoming {
    let is_mdx = |syntax| matches!(syntax, Syntax::MarkdownWith(markdown) if markdown.extension == Extension::Mdx);
    if Format::of_syntax(from) != Some(Format::Markdown) || is_mdx(from) || !is_mdx(to) {
        return incoming;
    }
    let text = as_mdx(&incoming.text);
    incoming.with_text(text)
}

/// Within one syntax the bytes are copied.
fn converted(
    incoming: Incoming,
    from: Format,
    to: Syntax,
    around: &dyn Surroundings,
) -> Result<Incoming> {
    if Format::of_syntax(to) == Some(from) {
        return Ok(incoming);
    }
    Conversion::read(from, incoming.text.as_bytes())?.write(incoming, to, around)
}

/// The files beside a document.
struct Beside<'a> {
    call: &'a Call<'a>,
    folder: PathBuf,
}

impl Surroundings for Beside<'_> {
    fn find(&self, href: &Href<'_>, is_picture: bool) -> Result<Option<Reference>> {
        if !is_picture && !paths::is_attachment(&href.path) {
            return Ok(None);
        }
        let bytes = disk::read(self.call, &self.folder.join(&href.path))?;
        Ok(Some(Reference::File {
            name: paths::name(&href.path).into(),
            bytes: Base64(bytes),
            is_shown: is_picture,
        }))
    }
}

/// The pages of a wiki whose links hold titles.
struct PagesOf<'a>(&'a Wiki);

impl Surroundings for PagesOf<'_> {
    fn find(&self, href: &Href<'_>, is_picture: bool) -> Result<Option<Reference>> {
        let heading = href.fragment().map(|anchor| anchor.replace('_', " "));
        let id = if is_picture { None } else { self.0.find(&href.path)? };
        Ok(id.map(|id| Reference::Page { id: Some(id), heading }))
    }
}

/// For a text whose links are marked already.
struct Nothing;

impl Surroundings for Nothing {
    fn find(&self, _href: &Href<'_>, _is_picture: bool) -> Result<Option<Reference>> {
        Ok(None)
    }
}
