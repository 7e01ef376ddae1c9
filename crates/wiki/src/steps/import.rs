//! Making a page of a text from elsewhere, together with its attachments.

use std::collections::BTreeMap;

use wikismith_markup::{Link, LinkRole, LinkStyle, Syntax};

use crate::attachment::is_odd;
use crate::links::paths;
use crate::text::digest;
use crate::{
    Change, Destination, Draft, Error, ErrorKind, FilePath, Incoming, Page, PageId, PageRef, Place,
    Placement, Reference, Result, Spelling, Strictness, Wiki,
};

#[derive(Debug, Clone)]
pub struct Imported {
    pub is_new: bool,
    pub attachments: Vec<String>,
}

/// The attachments of one page by their paths: each one's place, and its bytes unless they are there.
type Placed<'a> = BTreeMap<FilePath, (Placement, Option<&'a [u8]>)>;

/// Makes `page` of `incoming`, whose references name this wiki's pages. Never overwrites a page or a
/// file, and leaves the draft as it was if it fails. With `resumes`, a page that the wiki has
/// is taken for an earlier copy, whose missing attachments are added.
pub fn import(
    draft: &mut Draft<'_>,
    incoming: &Incoming,
    page: &PageRef,
    resumes: bool,
) -> Result<Imported> {
    let (wiki, existing) = (draft.wiki, draft.get(&page.id)?);
    if existing.is_some() && (!resumes || draft.has_created(&page.id)) {
        return Err(Error::already_exists(&page.id));
    }
    let (mut text, mut files) = (incoming.text.clone(), Placed::new());
    for (mark, reference) in &incoming.references {
        let destination = match reference {
            Reference::File { name, bytes, is_shown } => {
                let placed = place(draft, &mut files, &page.id, name, &bytes.0)?;
                if *is_shown { placed.picture_target } else { placed.link_target }
            }
            Reference::Page { id, heading } => {
                let to = id.as_ref().unwrap_or(&page.id);
                link_destination(wiki, &page.id, to, heading.as_deref())?
            }
        };
        text = text.replace(mark, &destination);
    }
    let is_named = |placed: &Placement, page: &Page| {
        page.text.contains(&placed.picture_target) || page.text.trim() == text.trim()
    };
    let wanted = files
        .iter()
        .filter(|(_, (placed, _))| existing.as_deref().is_none_or(|page| is_named(placed, page)));
    let new_files: Vec<(&FilePath, &[u8])> =
        wanted.filter_map(|(path, (_, new))| Some((path, (*new)?))).collect();
    let mut source = existing
        .is_none()
        .then(|| wiki.conventions().authoring.new_page(page, &text, draft))
        .transpose()?;
    if incoming.is_converted {
        let syntax = wiki.syntax_for(&page.id)?;
        source = source.map(|source| with_title_shown(wiki, page, syntax, source));
    }
    let place = Place { id: page.id.clone(), title: page.title.clone(), file: None };
    let change = source.clone().map(|text| Change::Create { page: place, text });
    draft.check_early(change.as_ref(), new_files.iter().copied())?;

    source.map_or(Ok(()), |source| draft.create(Page::unsaved(page.clone(), source)))?;
    new_files
        .into_iter()
        .for_each(|(path, bytes)| draft.files.write(path, Some(bytes.to_vec()), None));
    let mut attachments: Vec<String> = files.into_values().map(|(placed, _)| placed.name).collect();
    attachments.sort_unstable();
    draft.describe("import", Some(&page.id), format!("Import \"{}\"", page.title));
    Ok(Imported { is_new: existing.is_none(), attachments })
}

/// A file of the same name and bytes is used again. Beside another, ours gets a longer name.
fn place<'a>(
    draft: &mut Draft<'_>,
    files: &mut Placed<'a>,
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
        let placed = draft.wiki.links().place_file(page, &name)?;
        let planned = files.get(&placed.path).and_then(|(_, planned)| *planned);
        let there = if planned.is_none() { draft.files.read(&placed.path)? } else { None };
        if planned.or(there.as_deref()).is_none_or(|there| there == bytes) {
            files.insert(placed.path.clone(), (placed.clone(), there.is_none().then_some(bytes)));
            return Ok(placed);
        }
    }
    let message = format!("Another attachment has the name {name:?}");
    Err(Error::new(ErrorKind::AlreadyExists, message, "Rename the file in the source."))
}

/// Where a page goes by its first heading, a document's first chapter must not pass for that.
fn with_title_shown(wiki: &Wiki, page: &PageRef, syntax: Syntax, text: String) -> String {
    let Ok(catalog) = wiki.catalog() else { return text };
    let has_title = |text: &str| catalog.entry_for(&page.id, text).title == page.title;
    let headed =
        format!("{}\n\n{text}", syntax.heading(&syntax.escape(&page.title)).unwrap_or_default());
    if !has_title(&text) && has_title(&headed) { headed } else { text }
}

/// What a link in the page `from` has to hold to lead to `to`.
fn link_destination(
    wiki: &Wiki,
    from: &PageId,
    to: &PageId,
    heading: Option<&str>,
) -> Result<String> {
    let syntax = wiki.syntax_for(to)?;
    let anchor = heading.and_then(|text| syntax.anchor_for(text));
    let Ok(catalog) = wiki.catalog() else {
        return Ok(wiki.conventions().authoring.link_to(to, anchor.as_deref()));
    };
    let (rules, is_own) = (catalog.rules(), from == to);
    let [from, to] = [from, to].map(|id| catalog.entry_for(id, ""));
    let named = anchor.map(|id| wikismith_markup::Anchor {
        heading: heading.map(str::to_owned),
        ..wikismith_markup::Anchor::other(id)
    });
    let name = named.and_then(|anchor| rules.anchor_names(&anchor).into_iter().next());
    let fragment = name.map_or(String::new(), |name| format!("#{}", paths::encode(&name)));
    if is_own && !fragment.is_empty() {
        return Ok(fragment);
    }
    // A spelling keeps the form of its link: wikis link to a page's name, and sites to its file.
    let forms = if rules.strictness() == Strictness::Notes { ["x", "x.md"] } else { ["x.md", "x"] };
    let link = |target: &str| {
        let (style, role, span) = (LinkStyle::Markdown, LinkRole::Link, 0..0);
        Link { style, role, target: target.to_owned(), target_span: span.clone(), span }
    };
    let spell = |form| rules.spellings(from.node(), &link(form), "", Destination::Page(to.node()));
    let found = forms.into_iter().flat_map(spell).find_map(|spelling| {
        let Spelling::Target(target) = spelling else { return None };
        let keys = rules.parse_link(from.node(), &link(&target))?.into_hashed().keys;
        keys.iter().any(|key| to.keys.contains(key)).then(|| target.replace(' ', "%20"))
    });
    let by_file = || paths::encode(&paths::relative(paths::folder(&from.path), &to.path));
    Ok(found.unwrap_or_else(by_file) + &fragment)
}
