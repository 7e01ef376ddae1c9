//! One conversion, from the source's bytes to a draft in the wiki's syntax.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use wikismith_markup::Syntax;
use wikismith_wiki::paths::{self, Href};
use wikismith_wiki::{Base64, Error, ErrorKind, Incoming, Reference, Result, decode, limits};

use crate::builders::{Builder, MERGED_CELLS};
use crate::format::Format;
use crate::pandoc::Pandoc;
use crate::tree::{element, kind, no_attributes, plain_text, unwrap_groups, walk};
use crate::{archive, tables};

/// Where pandoc puts the pictures that a document holds.
const MEDIA: &str = "media";
/// Pandoc takes these out of a document's text.
const FRONT_PAGE: [&str; 4] = ["subtitle", "author", "date", "abstract"];

/// What a document's links and pictures can name outside it.
pub trait Surroundings {
    /// What a relative destination leads to. `None` leaves it as it is.
    fn find(&self, href: &Href<'_>, is_picture: bool) -> Result<Option<Reference>>;
}

/// A document that has been read.
pub struct Conversion {
    pandoc: Pandoc,
    tree: Value,
    warnings: Vec<String>,
}

impl Conversion {
    pub fn read(format: Format, bytes: &[u8]) -> Result<Self> {
        if format == Format::XWiki {
            let hint = "Export the page from XWiki as .odt or .html, and import that file.";
            let message = "Pandoc cannot read XWiki's syntax";
            return Err(Error::new(ErrorKind::Unsupported, message, hint));
        } else if format.is_archive() {
            archive::check_size(bytes)?;
        } else if !format.holds_pictures() {
            decode("The file", bytes.to_vec())?;
        }
        let (pandoc, media) = (Pandoc::new()?, format!("--extract-media={MEDIA}"));
        let mut arguments = vec!["--from", format.name(), "--to", "json"];
        arguments.extend(format.holds_pictures().then_some(&*media));
        let output = pandoc.run(&arguments, bytes)?;
        let tree = serde_json::from_slice(&output.bytes).map_err(|cause| {
            Error::invalid(format!("The document is nested too deeply: {cause}"), "Simplify it.")
        })?;
        Ok(Self { pandoc, tree, warnings: output.warnings })
    }

    /// The title that the document gives itself.
    pub fn title(&self) -> Option<String> {
        Some(plain_text(&self.tree["meta"]["title"]).trim().to_owned())
            .filter(|title| !title.is_empty())
    }

    /// Gives `draft` the document as its text, in `syntax`.
    pub fn write(
        mut self,
        mut incoming: Incoming,
        syntax: Syntax,
        around: &dyn Surroundings,
    ) -> Result<Incoming> {
        let format =
            Format::of_syntax(syntax).ok_or_else(|| Error::unsupported("take an imported page"))?;
        self.keep_front_page(&incoming.title);
        let (mut blocks, mut headings) = (self.tree["blocks"].take(), HashMap::new());
        walk(&mut blocks, &mut |node| {
            if kind(node) == "Header" { note_heading(node, &mut headings) } else { Ok(()) }
        })?;
        let builder = Builder::of(syntax);
        let mut marker = Marker { pandoc: &self.pandoc, incoming: &mut incoming, headings, around };
        walk(&mut blocks, &mut |node| {
            marker.mark(node)?;
            simplify(node, syntax, format);
            if format == Format::XWiki && kind(node) == "Table" && tables::has_merged_cells(node) {
                marker.incoming.warn(MERGED_CELLS.to_owned());
            }
            builder.fit(node, marker.incoming)
        })?;
        unwrap_groups(&mut blocks);
        self.tree["blocks"] = blocks;
        let writer = [format.name(), if builder.takes_html() { "" } else { "-raw_html" }].concat();
        let arguments = ["--from", "json", "--to", &writer, "--wrap=none", "--eol=lf"];
        let output = self.pandoc.run(&arguments, self.tree.to_string().as_bytes())?;
        self.warnings.into_iter().chain(output.warnings).for_each(|warning| incoming.warn(warning));
        incoming.is_converted = true;
        Ok(incoming.with_text(decode("Pandoc's output", output.bytes)?))
    }

    /// A title that does not become the page's stays in the text too.
    fn keep_front_page(&mut self, page_title: &str) {
        let title = self.title().filter(|title| title != page_title);
        let texts = FRONT_PAGE.iter().flat_map(|key| match &self.tree["meta"][key] {
            list if kind(list) == "MetaList" => {
                list["c"].as_array().into_iter().flatten().map(plain_text).collect()
            }
            one => vec![plain_text(one)],
        });
        let texts = title.into_iter().chain(texts).filter(|text| !text.is_empty());
        let paragraphs: Vec<_> =
            texts.map(|text| element("Para", vec![element("Str", text)])).collect();
        if let Some(blocks) = self.tree["blocks"].as_array_mut() {
            blocks.splice(..0, paragraphs);
        }
    }
}

/// Notes a heading's text under each name that a link may use: its id, a bookmark in it, or its words.
fn note_heading(heading: &mut Value, headings: &mut HashMap<String, String>) -> Result<()> {
    let text = plain_text(&heading["c"][2]);
    headings.entry(as_words(&text)).or_insert_with(|| text.clone());
    walk(heading, &mut |node| {
        let id = match kind(node) {
            "Header" => node["c"][1][0].as_str(),
            "Span" => node["c"][0][0].as_str(),
            _ => None,
        };
        headings.extend(id.filter(|id| !id.is_empty()).map(|id| (id.to_owned(), text.clone())));
        Ok(())
    })
}

/// The same for a heading's text and for the anchor that a wiki makes of it.
fn as_words(text: &str) -> String {
    text.trim().replace('_', " ").to_lowercase()
}

struct Marker<'a> {
    pandoc: &'a Pandoc,
    incoming: &'a mut Incoming,
    /// The texts of the headings, by their names in the document.
    headings: HashMap<String, String>,
    around: &'a dyn Surroundings,
}

impl Marker<'_> {
    /// Puts a mark in place of the destination of a link or picture that comes along.
    fn mark(&mut self, node: &mut Value) -> Result<()> {
        let is_picture = kind(node) == "Image";
        let target = node["c"][2][0].as_str().filter(|_| is_picture || kind(node) == "Link");
        let Some(target) = target.filter(|target| !self.incoming.is_mark(target)) else {
            return Ok(());
        };
        let known = self.incoming.mark_of(target).filter(|_| is_picture);
        let mark = match (known, self.reference(target, is_picture)) {
            (Some(mark), _) => mark,
            (None, Ok(Some(reference))) => self.incoming.mark(reference),
            // Only headings keep their ids, so a link to any other bookmark would lead nowhere.
            (None, Ok(None)) if target.starts_with('#') && !is_picture => {
                self.incoming
                    .warn("A link to a place that is no heading became plain text.".to_owned());
                *node = element("Span", vec![no_attributes(), node["c"][1].take()]);
                return Ok(());
            }
            (None, Ok(None)) => return Ok(()),
            (None, Err(error)) if error.kind == ErrorKind::TooLarge => return Err(error),
            (None, Err(error)) => {
                self.incoming.warn(format!("{error}, so the link to it is left as it is."));
                return Ok(());
            }
        };
        node["c"][2] = vec![mark, String::new()].into();
        limits::check_incoming(self.incoming.file_bytes())
    }

    fn reference(&self, target: &str, is_picture: bool) -> Result<Option<Reference>> {
        // Documents call their pictures `image1.png`, and a wiki may keep all files in one place.
        let file = |name: &str, bytes: Vec<u8>| {
            limits::check_file(name, bytes.len() as u64)?;
            let name = format!("{}-{name}", self.incoming.title.replace(' ', "-"));
            Ok(Some(Reference::File { name, bytes: Base64(bytes), is_shown: true }))
        };
        let inline =
            target.strip_prefix("data:image/").and_then(|rest| rest.split_once(";base64,"));
        let held = paths::inside(MEDIA, target)
            .filter(|_| is_picture && paths::join("", target) == target);
        if let Some(id) = target.strip_prefix('#') {
            let by_words = || self.headings.get(&as_words(&Href::parse(target)?.fragment()?));
            let heading = self.headings.get(id).or_else(by_words).cloned();
            Ok(heading.map(|heading| Reference::Page { id: None, heading: Some(heading) }))
        } else if let Some((subtype, data)) = inline.filter(|_| is_picture) {
            let bytes = BASE64_STANDARD.decode(data.replace(char::is_whitespace, ""));
            let bytes =
                bytes.map_err(|_| Error::invalid("A picture in the document is damaged", ""))?;
            file(&format!("picture.{}", subtype.trim_end_matches("+xml")), bytes)
        } else if let Some(Ok(bytes)) =
            held.map(|_| std::fs::read(self.pandoc.folder().join(target)))
        {
            file(paths::name(target), bytes)
        } else {
            let href = Href::parse(target).unwrap_or(Href { path: String::new(), rest: "" });
            if href.path.is_empty() { Ok(None) } else { self.around.find(&href, is_picture) }
        }
    }
}

/// Leaves out what a writer would turn into HTML, and escapes what it would let become markup.
fn simplify(node: &mut Value, syntax: Syntax, format: Format) {
    match kind(node) {
        "Header" => node["c"][1] = no_attributes(),
        "Image" | "Link" => node["c"][0] = no_attributes(),
        "Figure" => {
            let parts = [node["c"][2].take(), node["c"][1][1].take()];
            let mut blocks: Vec<Value> =
                parts.iter().filter_map(Value::as_array).flatten().cloned().collect();
            for block in blocks.iter_mut().filter(|block| kind(block) == "Plain") {
                block["t"] = "Para".into();
            }
            *node = element("Div", vec![no_attributes(), blocks.into()]);
        }
        "Str" if format != Format::Markdown => {
            let text = node["c"].as_str().unwrap_or_default();
            if text.contains(|c| "{}[]|=<>~%".contains(c))
                || text.contains("((")
                || text.contains("''")
            {
                *node = element("RawInline", vec![format.name().to_owned(), syntax.escape(text)]);
            }
        }
        _ => {}
    }
}
