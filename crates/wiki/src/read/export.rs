//! A page on its way to another wiki, with the files that it shows.

use wikismith_markup::{Link, LinkRole, LinkStyle, Syntax};

use crate::attachment::{is_page_file, is_picture};
use crate::links::paths;
use crate::links::relink::respelled;
use crate::read::attachments::attachments;
use crate::{
    Base64, ErrorKind, FilePath, FollowedLink, Incoming, LinkEnd, Page, PageId, Reference, Result,
    Spelling, Wiki, limits,
};

/// In a wiki whose links we do not read, they stay as they are, and the attachments come along.
pub fn export(wiki: &Wiki, page: &Page) -> Result<Incoming> {
    let mut incoming = Incoming::new(&page.title, page.text.as_bytes());
    if wiki.catalog().is_err() {
        for file in attachments(wiki, page)? {
            // The text names it in its own wiki's way, so a converter finds the mark by its name.
            if let Some(file) = export_file(wiki, page, &file.path, &mut incoming)? {
                incoming.mark(file);
            }
        }
        return Ok(incoming.with_text(page.text.clone()));
    }
    let mut links = page.syntax.survey(&page.text).links;
    // The `!` of an embed is written anew with the rest of it.
    for link in links.iter_mut().filter(|link| link.style == LinkStyle::Wiki) {
        link.span.start -= usize::from(page.text[..link.span.start].ends_with('!'));
    }
    links.retain(|link| {
        link.role != LinkRole::Property
            && !matches!(link.style, LinkStyle::Include(_) | LinkStyle::Ref)
    });
    let (followed, mut marked) = (wiki.links().follow(&page.id, &page.text, links)?, Vec::new());
    for FollowedLink { link, end, .. } in &followed {
        let reference = match end.clone() {
            LinkEnd::Page { id, fragment } => {
                let heading = fragment.map(|name| heading_of(wiki, &id, &name)).transpose()?;
                let id = Some(id).filter(|id| *id != page.id);
                Some(Reference::Page { id, heading: heading.flatten() })
            }
            // Another wiki would take such a file for a page.
            LinkEnd::File(path) if is_page_file(path.as_str()) => {
                incoming.warn(format!(
                    "The link {:?} leaves the wiki, and is left as it is.",
                    link.target
                ));
                continue;
            }
            LinkEnd::File(path) => export_file(wiki, page, &path, &mut incoming)?,
            LinkEnd::Missing => None,
        };
        match reference {
            Some(reference) => marked.push((link, spelled(link, reference, &mut incoming))),
            None => incoming
                .warn(format!("The link {:?} finds nothing, and is left as it is.", link.target)),
        }
    }
    let text = respelled(page.syntax, &page.text, marked);
    Ok(incoming.with_text(text))
}

/// The text of the heading that a fragment names, if it names one.
fn heading_of(wiki: &Wiki, id: &PageId, fragment: &str) -> Result<Option<String>> {
    let (rules, page) = (wiki.catalog()?.rules(), wiki.read(id)?);
    let is_wanted = |name: &String| rules.anchor_key(name) == rules.anchor_key(fragment);
    let anchors = page.syntax.survey(&page.text).anchors;
    let found = anchors.iter().find(|anchor| rules.anchor_names(anchor).iter().any(is_wanted));
    let mut headings = page.syntax.headings(&page.text).into_iter();
    let heading = headings.find(|heading| found.is_some_and(|found| found.id == heading.anchor));
    Ok(heading.map(|heading| heading.text))
}

fn export_file(
    wiki: &Wiki,
    page: &Page,
    path: &FilePath,
    incoming: &mut Incoming,
) -> Result<Option<Reference>> {
    let bytes = match wiki.links().read_file(Some(&page.id), path) {
        Err(error) if error.kind == ErrorKind::Unavailable => return Err(error),
        Err(error) => {
            incoming.warn(format!("{error}."));
            None
        }
        Ok(bytes) => bytes,
    };
    limits::check_incoming(incoming.file_bytes())?;
    let name = paths::name(path.as_str());
    // MediaWiki's files go by a title such as `File:Name.png`.
    let name = name.split_once(':').map_or(name, |(_, name)| name).to_owned();
    Ok(bytes.map(|bytes| Reference::File {
        is_shown: is_picture(&name),
        name,
        bytes: Base64(bytes),
    }))
}

/// Wikis disagree on what `[[…]]` means, so such a link becomes an ordinary one.
fn spelled(link: &Link, mut reference: Reference, incoming: &mut Incoming) -> Spelling {
    let mut shows_picture = false;
    if let Reference::File { is_shown, .. } = &mut reference {
        *is_shown &= link.role == LinkRole::Embed;
        shows_picture = *is_shown;
    }
    if link.style != LinkStyle::Wiki {
        return Spelling::Target(incoming.mark(reference));
    }
    let name = match &reference {
        Reference::Page { id, .. } => id.as_ref().map_or("", |id| paths::name(id.as_str())),
        Reference::File { name, .. } => name,
    };
    let label = Syntax::Markdown.escape(label_of(&link.target, name));
    let mark = if shows_picture { "!" } else { "" };
    Spelling::WholeLink(format!("{mark}[{label}]({})", incoming.mark(reference)))
}

/// The label may stand on either side of the `|`. It is the side that does not name the target.
fn label_of<'t>(target: &'t str, name: &str) -> &'t str {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let names_target = |side: &str| {
        letters(paths::name(side.split('#').next().unwrap_or_default()))
            == letters(&paths::decode(name))
    };
    match target.split_once('|') {
        Some((first, second)) if names_target(second) && !names_target(first) => first,
        // A number after a picture's name is its width.
        Some((first, second)) if second.parse::<u32>().is_ok() => first,
        Some((_, second)) => second,
        None => target,
    }
    .trim_end_matches('\\')
    .trim()
}
